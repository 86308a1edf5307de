#include "clusterstat/occupancy/host_jobs.h"

struct cs_host_jobs cs_host_jobs_of(struct cs_arena *arena, const struct cs_occupancy *occupancy)
{
    struct cs_host_jobs host_jobs = {.partial = !cs_jobs_visible(occupancy->snapshot, NULL)};
    host_jobs.by_host = cs_alloc(arena, occupancy->hosts.count, sizeof *host_jobs.by_host);
    const char *queue_name = NULL; /* mostly interned, and mostly the last job's */
    const struct cs_queue_use *queue = NULL;
    CS_EACH (job, occupancy->snapshot->jobs.jobs) {
        if (job->state == CS_JOB_PENDING)
            continue;
        host_jobs.partial |= job->hosts_partial;
        if (job->queue != queue_name)
            queue = cs_occupancy_queue(occupancy, queue_name = job->queue);
        int64_t limit = queue ? queue->queue->time_limit : CS_UNKNOWN;
        int64_t end = job->end                       ? job->end
                      : job->start > 0 && limit >= 0 ? cs_sum(job->start, limit)
                                                     : CS_UNLIMITED;
        CS_EACH (share, job->shares) {
            const struct cs_host_use *use = cs_occupancy_host(occupancy, share->host);
            if (use)
                *CS_PUSH(arena, host_jobs.by_host[use - occupancy->hosts.at]) =
                    (struct cs_host_job){job, queue ? queue->queue : NULL, share->cores, end};
        }
    }
    return host_jobs;
}

/* On the job's first host, where a queue may have a limit of its own. */
static int64_t queues_limit(const struct cs_occupancy *occupancy, const struct cs_job *job)
{
    const struct cs_queue_use *queue = cs_occupancy_queue(occupancy, job->queue);
    const struct cs_host_use *use =
        job->shares.count ? cs_occupancy_host(occupancy, job->shares.at->host) : NULL;
    if (queue && use)
        CS_EACH (instance, use->host->instances)
            if (&occupancy->queues.at[instance->queue] == queue)
                return CS_MIN(instance->time_limit, queue->queue->time_limit);
    return queue ? queue->queue->time_limit : CS_UNKNOWN;
}

int64_t cs_running_until(const struct cs_occupancy *occupancy, const struct cs_job *job)
{
    if (job->state != CS_JOB_RUNNING || job->request->time_limit == CS_UNLIMITED)
        return 0;
    int64_t end =
        job->end || job->start <= 0 ? job->end : cs_sum(job->start, queues_limit(occupancy, job));
    return end > 0 && end <= CS_MAX_TIME ? end : 0;
}

/* A job's split between hosts is seldom told, but one side's cores follow from the other's. */
int64_t cs_host_jobs_cores(const struct cs_host_jobs *host_jobs,
                           const struct cs_occupancy *occupancy, const struct cs_host_use *use,
                           cs_host_job_test *test, const void *context)
{
    int64_t used = use->cores.used, cores[CS_YES + 1] = {0};
    if (use->host->cores_used <= 0)
        return use->host->cores_used;
    CS_EACH (host_job, host_jobs->by_host[use - occupancy->hosts.at])
        if (host_job->job->state != CS_JOB_SUSPENDED) {
            int64_t *side = &cores[test(host_job, context)];
            *side = cs_sum(*side, host_job->cores);
        }
    int64_t listed = cs_sum(cores[CS_YES], cores[CS_NO]);
    if (cores[CS_MAYBE] || (host_jobs->partial && listed < used))
        return CS_UNKNOWN;
    if (cores[CS_YES] >= 0)
        return CS_MIN(cores[CS_YES], used);
    return cores[CS_NO] >= 0 ? CS_MAX(used - cores[CS_NO], 0) : CS_UNKNOWN;
}
