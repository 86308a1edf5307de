/* What each user holds and waits for, by the job list. */
#include "clusterstat/base/text.h"
#include "stages.h"

static int compare_users(const void *left, const void *right)
{
    const struct cs_user_use *a = left, *b = right;
    if (a->cores != b->cores)
        return a->cores > b->cores ? -1 : 1;
    return cs_natural_compare(a->name, b->name);
}

static void add_job(struct cs_user_use *user, const struct cs_job *job)
{
    int64_t copies = job->copies;
    if (job->state == CS_JOB_PENDING) {
        user->pending = cs_sum(user->pending, copies);
        return;
    }
    if (job->state == CS_JOB_RUNNING)
        user->running = cs_sum(user->running, copies);
    if (job->state != CS_JOB_OTHER || job->shares.count) {
        user->cores = cs_sum(user->cores, cs_product(job->cores, copies));
        user->gpus = cs_sum(user->gpus, cs_product(job->gpus, copies));
    }
}

struct cs_user_uses cs_users_of(struct cs_arena *arena, const struct cs_occupancy *occupancy,
                                const bool *chosen)
{
    const struct cs_jobs_part *part = &occupancy->snapshot->jobs;
    struct cs_map by_name = {0};
    struct cs_numbering addresses = {0}; /* quicker than the names, which are mostly interned */
    CS_LIST(struct cs_user_use *) users = {0}, by_address = {0};
    CS_EACH (job, part->jobs) {
        if (!job->user || (chosen && !chosen[job - part->jobs.at]))
            continue;
        size_t number = cs_number_of(arena, &addresses, job->user);
        if (number >= by_address.count) {
            void **slot = cs_map_slot(arena, &by_name, job->user);
            if (!*slot) {
                *slot = *CS_PUSH(arena, users) = CS_NEW(arena, struct cs_user_use, 1);
                users.at[users.count - 1]->name = job->user;
            }
            *CS_PUSH(arena, by_address) = *slot;
        }
        add_job(by_address.at[number], job);
    }
    struct cs_user_uses sorted = {0};
    CS_EACH (user, users)
        *CS_PUSH(arena, sorted) = **user;
    CS_SORT(sorted, compare_users);
    return sorted;
}

void cs_count_users(struct cs_occupancy *occupancy)
{
    occupancy->users = cs_users_of(occupancy->arena, occupancy, NULL);
    const struct cs_snapshot *snapshot = occupancy->snapshot;
    const char *viewer = occupancy->credentials.viewer.name;
    const struct cs_user_use *own = NULL;
    CS_EACH (user, occupancy->users)
        if (cs_equal(user->name, viewer))
            own = user;
    if (own) {
        occupancy->for_you.running = own->running;
        occupancy->for_you.pending = own->pending;
    } else if (!cs_jobs_visible(snapshot, viewer)) {
        occupancy->for_you.running = occupancy->for_you.pending = CS_UNKNOWN;
    }
}
