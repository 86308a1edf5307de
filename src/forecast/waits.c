/* Recent waits, by queue and kind of job. */
#include "clusterstat/base/text.h"
#include "clusterstat/forecast/forecast.h"

const int64_t cs_wait_bar_ends[CS_WAIT_BARS - 1] = {CS_MINUTE,   10 * CS_MINUTE, CS_HOUR,
                                                    4 * CS_HOUR, 12 * CS_HOUR,   2 * CS_DAY};

static const char *const plain_kinds[] = {"small", "whole node", "several nodes", "GPU"};

struct group {
    const char *kind;
    CS_LIST(int64_t) waits;
};

struct queue_waits {
    int64_t fewest_cores, most_cores; /* of a host */
    CS_LIST(struct group) groups;
};

static const char *kind_of(const struct queue_waits *queue, const struct cs_submission *job)
{
    if (job->gpus > 0)
        return job->gpu_type ? job->gpu_type : plain_kinds[3];
    if (job->nodes > 1 || (queue->most_cores && job->cores > queue->most_cores))
        return plain_kinds[2];
    return plain_kinds[queue->fewest_cores && job->cores >= queue->fewest_cores];
}

static size_t rank_of(const char *kind)
{
    size_t rank = 0;
    while (rank < CS_COUNT_OF(plain_kinds) && kind != plain_kinds[rank])
        rank++;
    return rank;
}

static int by_kind(const void *left, const void *right)
{
    const char *a = ((const struct group *)left)->kind, *b = ((const struct group *)right)->kind;
    int order = (int)rank_of(a) - (int)rank_of(b);
    return order ? order : cs_natural_compare(a, b);
}

static int by_value(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

static struct group *group_of(struct cs_arena *arena, struct queue_waits *queue, const char *kind)
{
    CS_EACH (group, queue->groups)
        if (cs_equal(group->kind, kind))
            return group;
    struct group *group = CS_PUSH(arena, queue->groups);
    group->kind = kind;
    return group;
}

static struct cs_wait_summary summarise(const char *queue, struct group *group)
{
    CS_SORT(group->waits, by_value);
    size_t count = group->waits.count, bar = 0;
    struct cs_wait_summary summary = {.queue = queue,
                                      .kind = group->kind,
                                      .samples = (int64_t)count,
                                      .median = group->waits.at[(count - 1) / 2],
                                      .p90 = group->waits.at[(9 * count - 1) / 10]};
    CS_EACH (wait, group->waits) {
        while (bar < CS_WAIT_BARS - 1 && *wait >= cs_wait_bar_ends[bar])
            bar++;
        summary.bars[bar]++;
    }
    return summary;
}

struct cs_wait_summaries cs_recent_waits(struct cs_arena *arena,
                                         const struct cs_occupancy *occupancy,
                                         struct cs_submissions submissions)
{
    struct cs_arena *scratch = cs_arena_new();
    struct queue_waits *queues = CS_NEW(scratch, struct queue_waits, occupancy->queues.count);
    CS_EACH (use, occupancy->hosts)
        CS_EACH (instance, use->host->instances) {
            struct queue_waits *queue = &queues[instance->queue];
            int64_t cores = use->cores.total;
            if (cores > 0 && (!queue->fewest_cores || cores < queue->fewest_cores))
                queue->fewest_cores = cores;
            queue->most_cores = CS_MAX(queue->most_cores, cores);
        }
    CS_EACH (job, submissions) {
        const struct cs_queue_use *use = cs_occupancy_queue(occupancy, job->queue);
        if (!use || use->hidden || job->eligible <= 0 || job->started <= 0)
            continue;
        struct queue_waits *queue = &queues[use - occupancy->queues.at];
        struct group *group = group_of(scratch, queue, kind_of(queue, job));
        *CS_PUSH(scratch, group->waits) = CS_MAX(job->started - job->eligible, 0);
    }
    struct cs_wait_summaries summaries = {0};
    CS_EACH (use, occupancy->queues) {
        struct queue_waits *queue = &queues[use - occupancy->queues.at];
        CS_SORT(queue->groups, by_kind);
        CS_EACH (group, queue->groups)
            *CS_PUSH(arena, summaries) = summarise(use->queue->name, group);
    }
    cs_arena_free(scratch);
    return summaries;
}
