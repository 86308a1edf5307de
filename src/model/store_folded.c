/* The job list in its shorter forms. */
#include <string.h>
#include <unistd.h>

#include "clusterstat/map.h"
#include "store_image.h"

/* Records that are kept once for each content. Stray padding can only keep two apart. */
struct pool {
    struct cs_numbering hashes;
    CS_LIST(const void *) records;
};

struct folder {
    struct cs_arena *arena;
    struct pool patterns, requests, flags;
    struct cs_numbering holdings; /* requests of started jobs */
    CS_LIST(const struct cs_request *) trimmed;
};

static const void *pooled(struct cs_arena *arena, struct pool *pool, const void *record,
                          size_t size)
{
    size_t number = cs_number_of_key(arena, &pool->hashes, cs_hash(record, size));
    if (number < pool->records.count && memcmp(pool->records.at[number], record, size) == 0)
        return pool->records.at[number];
    const void *copy = memcpy(cs_alloc(arena, 1, size), record, size);
    if (number == pool->records.count)
        *CS_PUSH(arena, pool->records) = copy;
    return copy;
}

static struct cs_names pooled_flags(struct folder *folder, struct cs_names flags)
{
    struct {
        size_t count;
        const char *at[7];
    } key = {.count = flags.count};
    if (!flags.count || flags.count > CS_COUNT_OF(key.at))
        return flags;
    memcpy(key.at, flags.at, flags.count * sizeof *flags.at);
    const __typeof__(key) *kept = pooled(folder->arena, &folder->flags, &key, sizeof key);
    return (struct cs_names){(const char **)kept->at, flags.count};
}

/* What a started job holds is in its row. Of its request, only what it is counted under is left. */
static const struct cs_request *trimmed(struct folder *folder, const struct cs_request *whole)
{
    size_t number = cs_number_of(folder->arena, &folder->holdings, whole);
    if (number < folder->trimmed.count)
        return folder->trimmed.at[number];
    struct cs_request request;
    memset(&request, 0, sizeof request);
    request.memory = request.time_limit = CS_UNKNOWN;
    request.tasks = whole->tasks;
    request.cores_per_task = whole->cores_per_task;
    request.gpus = whole->gpus;
    request.gpus_per = whole->gpus_per;
    request.gpu_type = whole->gpu_type;
    request.needs = whole->needs;
    request.account = whole->account;
    request.qos = whole->qos;
    request.flags = pooled_flags(folder, whole->flags);
    const struct cs_request *kept =
        pooled(folder->arena, &folder->requests, &request, sizeof request);
    return *CS_PUSH(folder->arena, folder->trimmed) = kept;
}

static const struct cs_job *pattern_of(struct folder *folder, const struct cs_job *job,
                                       enum cs_job_form form)
{
    struct cs_job pattern;
    memcpy(&pattern, job, sizeof pattern);
    pattern.id = pattern.name = pattern.user = "";
    pattern.copies = pattern.submitted = 0;
    pattern.priority = 0;
    if (form == CS_JOBS_COUNTED) {
        pattern.array_id = pattern.reason = NULL;
        pattern.start = 0;
    }
    return pooled(folder->arena, &folder->patterns, &pattern, sizeof pattern);
}

/* One that has hosts planned for it holds them, and keeps its row. */
static bool folds(const struct cs_job *job)
{
    return job->state == CS_JOB_PENDING && !job->shares.count;
}

static void add_rows(struct folder *folder, const struct cs_jobs_part *whole,
                     struct cs_jobs_part *part)
{
    CS_EACH (job, whole->jobs) {
        if (folds(job))
            continue;
        struct cs_job *row = CS_PUSH_MOVING(folder->arena, part->jobs);
        *row = *job;
        row->name = "";
        if (job->state != CS_JOB_PENDING)
            row->request = trimmed(folder, job->request);
    }
}

static void add_waiters(struct folder *folder, const struct cs_jobs_part *whole,
                        enum cs_job_form form, struct cs_jobs_part *part)
{
    struct cs_arena *arena = folder->arena;
    struct cs_numbering alike = {0};
    size_t *places = CS_NEW(arena, size_t, form == CS_JOBS_COUNTED ? whole->jobs.count : 0);
    part->waiters.at = CS_NEW(arena, struct cs_waiter, whole->jobs.count - part->jobs.count);
    CS_EACH (job, whole->jobs) {
        if (!folds(job))
            continue;
        struct cs_waiter waiter = cs_waiter_of(job);
        waiter.like = pattern_of(folder, job, form);
        if (form == CS_JOBS_COUNTED) {
            const void *key[] = {waiter.like, waiter.user};
            size_t known = alike.count,
                   number = cs_number_of_key(arena, &alike, cs_hash(key, sizeof key));
            struct cs_waiter *sum = &part->waiters.at[places[number]];
            if (number < known && sum->like == waiter.like && sum->user == waiter.user &&
                CS_MIN(sum->copies, waiter.copies) >= 0 &&
                sum->copies <= CS_MAX_COUNT - waiter.copies) {
                sum->copies += waiter.copies;
                continue;
            }
            places[number] = part->waiters.count;
            waiter.id = "";
        }
        part->waiters.at[part->waiters.count++] = waiter;
    }
}

size_t cs_store_encode_folded(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                              struct cs_image images[CS_JOB_FORM_COUNT])
{
    struct folder folder = {.arena = cs_arena_new()};
    struct cs_jobs_part rows = {.partial = snapshot->jobs.partial};
    add_rows(&folder, &snapshot->jobs, &rows);
    enum cs_job_form form = CS_JOBS_WHOLE + 1;
    for (; form < CS_JOB_FORM_COUNT; form++) {
        struct cs_snapshot view = *snapshot;
        struct cs_error unused;
        view.jobs = rows;
        add_waiters(&folder, &snapshot->jobs, form, &view.jobs);
        if (cs_store_encode(arena, &view, CS_JOB_LIST, &images[form], &unused) < 0)
            break;
    }
    cs_arena_free(folder.arena);
    return form;
}

int cs_store_read_jobs(int fd, enum cs_job_form form, struct cs_snapshot *snapshot,
                       struct cs_error *error)
{
    enum cs_job_form reached = CS_JOBS_WHOLE;
    while (reached < form && cs_store_skip_part(fd, CS_JOB_LIST, error) == 0)
        reached++;
    if (form != CS_JOBS_WHOLE && reached == form &&
        cs_store_read_part(fd, snapshot, CS_JOB_LIST, error) == 0)
        return 0;
    lseek(fd, 0, SEEK_SET);
    return cs_store_read_part(fd, snapshot, CS_JOB_LIST, error);
}
