/* The job list again, with waiting jobs that no total tells apart as one row. */
#include <string.h>
#include <unistd.h>

#include "clusterstat/map.h"
#include "store_image.h"

enum {
    LEAST_SAVED = 1000 /* rows, for a second image to be worth its while */
};

struct fold {
    struct cs_job *row;
    struct fold *next; /* with the same request */
};

static bool counts_alike(const struct cs_job *a, const struct cs_job *b)
{
    return a->user == b->user && a->queue == b->queue && a->pe == b->pe &&
           a->ineligible == b->ineligible && a->hosts_partial == b->hosts_partial &&
           a->cores == b->cores && a->gpus == b->gpus && a->memory == b->memory &&
           a->nodes == b->nodes && a->copies <= CS_MAX_COUNT - b->copies;
}

static struct cs_jobs_part folded(struct cs_arena *arena, const struct cs_jobs_part *whole)
{
    enum {
        LONGEST_SEARCH = 64 /* beyond it a job keeps a row of its own, which is just as right */
    };
    struct cs_jobs_part part = {.partial = whole->partial};
    part.jobs.at = CS_NEW(arena, struct cs_job, whole->jobs.count);
    struct cs_numbering requests = {0};
    CS_LIST(struct fold *) by_request = {0};
    CS_EACH (job, whole->jobs) {
        /* One that has hosts planned for it holds them. */
        if (job->state != CS_JOB_PENDING || job->shares.count || job->copies < 0) {
            part.jobs.at[part.jobs.count++] = *job;
            continue;
        }
        size_t number = cs_number_of(arena, &requests, job->request);
        struct fold **first =
            number < by_request.count ? &by_request.at[number] : CS_PUSH(arena, by_request);
        struct fold *fold = *first;
        for (int tries = 1; fold && !counts_alike(fold->row, job); tries++)
            fold = tries < LONGEST_SEARCH ? fold->next : NULL;
        if (fold) {
            fold->row->copies += job->copies;
            continue;
        }
        fold = CS_NEW(arena, struct fold, 1);
        *fold = (struct fold){&part.jobs.at[part.jobs.count], *first};
        *first = fold;
        part.jobs.at[part.jobs.count++] = *job;
    }
    return part;
}

struct cs_image cs_store_add_folded(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                    struct cs_image whole)
{
    struct cs_snapshot view = *snapshot;
    view.jobs = folded(arena, &snapshot->jobs);
    size_t saved = snapshot->jobs.jobs.count - view.jobs.jobs.count;
    struct cs_image image;
    struct cs_error unused;
    if (saved < CS_MAX(LEAST_SAVED, view.jobs.jobs.count / 4) ||
        cs_store_encode(arena, &view, CS_JOB_LIST, &image, &unused) < 0)
        return whole;
    char *both = cs_alloc(arena, whole.length + image.length, 1);
    memcpy(mempcpy(both, whole.bytes, whole.length), image.bytes, image.length);
    return (struct cs_image){both, whole.length + image.length};
}

int cs_store_read_folded(int fd, struct cs_snapshot *snapshot, struct cs_error *error)
{
    if (cs_store_skip_part(fd, CS_JOB_LIST, error) == 0 &&
        cs_store_read_part(fd, snapshot, CS_JOB_LIST, error) == 0)
        return 0;
    lseek(fd, 0, SEEK_SET);
    return cs_store_read_part(fd, snapshot, CS_JOB_LIST, error);
}
