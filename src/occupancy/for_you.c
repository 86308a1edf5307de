/* What is available in the queues that the viewer may use, and the limits that allow less. */
#include <inttypes.h>

#include "clusterstat/access/limit_use.h"
#include "clusterstat/base/text.h"
#include "stages.h"

struct reachable {
    int64_t sure, unsure; /* cores */
    bool uncounted;       /* there may be some, of a number that is not known */
};

static struct reachable judge_access(struct cs_occupancy *occupancy, struct cs_host_use *use)
{
    struct reachable cores = {0};
    CS_EACH (instance, use->host->instances) {
        struct cs_queue_use *queue = &occupancy->queues.at[instance->queue];
        enum cs_tristate access =
            cs_may_use(&occupancy->credentials, queue->queue, use->host, instance);
        use->access = CS_MAX(use->access, access);
        queue->access = CS_MAX(queue->access, access);
        if (queue->hidden)
            continue;
        int64_t available = cs_instance_available(occupancy, use, instance);
        cores.uncounted = cores.uncounted || (access != CS_NO && available < 0);
        if (access != CS_NO && available > 0)
            *(access == CS_YES ? &cores.sure : &cores.unsure) += available;
    }
    int64_t most = CS_MAX(use->cores.available, 0);
    cores.sure = CS_MIN(cores.sure, most);
    cores.unsure = CS_MIN(cores.unsure, most - cores.sure);
    return cores;
}

static struct reachable add_host(struct cs_occupancy *occupancy, struct cs_environment *environment,
                                 struct cs_host_use *use)
{
    struct cs_for_you *you = &occupancy->for_you;
    struct reachable cores = judge_access(occupancy, use);
    use->cores_for_you = cores.sure;
    you->cores += cores.sure;
    you->cores_unsure += cores.unsure;
    environment->cores_for_you += cores.sure;
    if (cores.sure) {
        you->gpus = cs_sum(you->gpus, use->gpus.available);
        you->memory = cs_sum(you->memory, use->memory_available);
        you->empty_nodes += use->empty;
        environment->gpus_for_you = cs_sum(environment->gpus_for_you, use->gpus.available);
    } else if (cores.unsure || cores.uncounted) {
        you->gpus_unsure += CS_MAX(use->gpus.available, 0);
    }
    return cores;
}

/* The cores or GPUs that are free for the viewer only under this limit; `place` is one such. */
static int64_t free_under(const struct cs_occupancy *occupancy, const struct cs_user_limits *limits,
                          const struct cs_user_limit *user_limit, bool gpus,
                          struct cs_limit_scope *place)
{
    int64_t total = 0;
    CS_EACH (use, occupancy->hosts) {
        int64_t cores = 0;
        for (size_t i = 0; use->cores_for_you && i < use->host->instances.count; i++) {
            const struct cs_instance *instance = &use->host->instances.at[i];
            const struct cs_queue_use *queue = &occupancy->queues.at[instance->queue];
            struct cs_limit_scope here = {queue->queue, use->host, NULL};
            if (!queue->hidden && cs_limit_binds(limits, user_limit, here) == CS_YES &&
                cs_association_may_use(limits->credentials, &limits->association, here.queue,
                                       use->host, instance, NULL) == CS_YES) {
                cores += cs_instance_available(occupancy, use, instance);
                *place = here;
            }
        }
        if (cores > 0)
            total += gpus ? CS_MAX(use->gpus.available, 0) : CS_MIN(cores, use->cores_for_you);
    }
    return total;
}

static void note_limit(struct cs_occupancy *occupancy, const struct cs_user_limits *limits,
                       const struct cs_user_limit *user_limit)
{
    struct cs_arena *arena = occupancy->arena;
    const struct cs_limit *limit = user_limit->limit;
    bool gpus = cs_equal(limit->resource, CS_GPUS), jobs = cs_equal(limit->resource, CS_JOBS);
    bool is_budget = limit->kind == CS_LIMIT_BUDGET;
    if ((limit->kind != CS_LIMIT_RUNNING && !is_budget) || limit->most < 0 ||
        limit->most == CS_UNLIMITED || limit->each_host ||
        !(gpus || jobs || cs_equal(limit->resource, CS_CORES) ||
          (is_budget && cs_equal(limit->resource, CS_BILLING))))
        return;
    struct cs_limit_scope place = {0};
    int64_t free = free_under(occupancy, limits, user_limit, gpus, &place);
    if (!free)
        return;
    int64_t used = limit->each_queue && limit->queues.count != 1
                       ? CS_UNKNOWN
                       : cs_limit_used(limits, user_limit, place);
    int64_t left = CS_MAX(limit->most - CS_MAX(used, 0), 0);
    if (left >= (jobs || is_budget ? 1 : free))
        return;

    const char *noun = gpus ? "GPU" : jobs ? "job" : cs_core_noun(occupancy->snapshot);
    const char *where = limit->queues.count
                            ? cs_format(arena, " in %s", cs_names_join(arena, limit->queues, ", "))
                            : "";
    const char *note;
    if (is_budget)
        note = cs_format(arena, "%s is spent%s", limit->label, where);
    else if (used <= 0)
        note = cs_format(arena, "%s allows you at most %s%s", limit->label,
                         cs_counted(arena, left, noun), where);
    else
        note = cs_format(arena, "%s allows you %s more%s (%" PRId64 " of %" PRId64 " in use)",
                         limit->label, cs_counted(arena, left, noun), where, used, limit->most);
    cs_names_add_once(arena, &occupancy->for_you.limit_notes, note);
}

void cs_find_free_for_you(struct cs_occupancy *occupancy)
{
    struct cs_for_you *you = &occupancy->for_you;
    bool uncounted = false;
    CS_EACH (environment, occupancy->environments) {
        bool unsure = false;
        CS_EACH (use, environment->hosts) {
            struct reachable cores =
                add_host(occupancy, environment, &occupancy->hosts.at[*use - occupancy->hosts.at]);
            uncounted = uncounted || cores.uncounted;
            unsure = unsure || cores.unsure || cores.uncounted;
        }
        if (unsure && !environment->cores_for_you)
            environment->cores_for_you = environment->gpus_for_you = CS_UNKNOWN;
    }
    CS_EACH (use, occupancy->queues)
        if (!use->tally.nodes || use->queue->routes_to.count)
            use->access = cs_may_use(&occupancy->credentials, use->queue, NULL, NULL);

    /* Nothing certain is not the same as nothing. */
    if (!you->cores && (you->cores_unsure || uncounted))
        you->cores = you->empty_nodes = you->memory = CS_UNKNOWN;
    if (!you->gpus && (you->gpus_unsure || occupancy->totals.gpus.available < 0))
        you->gpus = CS_UNKNOWN;
}

void cs_note_limits(struct cs_occupancy *occupancy)
{
    CS_EACH (association, occupancy->credentials.associations) {
        if (!association->is_default)
            continue;
        struct cs_user_limits limits =
            cs_user_limits_for(occupancy->arena, &occupancy->credentials, association);
        CS_EACH (user_limit, limits.all)
            note_limit(occupancy, &limits, user_limit);
    }
}
