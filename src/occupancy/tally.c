/* Adds hosts up: for the cluster, each environment, each queue, and each queue's totals lines. */
#include "amount.h"
#include "clusterstat/base/hostlist.h"
#include "clusterstat/base/text.h"
#include "clusterstat/occupancy/routes.h"
#include "stages.h"

struct adder {
    struct cs_occupancy *occupancy;
    /* A dead host reports no GPUs, and the total is what hosts report. Only where living hosts
     * do not tell either, or a host's record cannot be read, is the count unknown. */
    bool gpus_untold;
};

/* How one queue reaches a host: it can have `cores`, and the rest is blocked by `cause`. */
struct reach {
    int64_t cores;
    enum cs_cause cause;
};

static struct cs_amount *amount_of_type(struct cs_arena *arena, struct cs_gpu_amounts *amounts,
                                        const struct cs_gpu_amount *like)
{
    CS_EACH (amount, *amounts)
        if (cs_equal(amount->type, like->type))
            return &amount->amount;
    struct cs_gpu_amount *added = CS_PUSH(arena, *amounts);
    added->type = like->type;
    added->kind = like->kind;
    return &added->amount;
}

static void add_gpus(struct cs_amount *sum, struct cs_amount gpus, struct reach reach)
{
    if (reach.cores == 0)
        cs_amount_restrict(&gpus, 0, reach.cause);
    cs_amount_add(sum, &gpus);
}

static void add_host(const struct adder *adder, struct cs_tally *tally,
                     const struct cs_host_use *use, struct reach reach)
{
    enum cs_cause cause = use->cause == CS_OPEN && reach.cores == 0 ? reach.cause : use->cause;
    tally->nodes++;
    if (cause != CS_OPEN)
        tally->closed[cause]++;
    else if (use->empty)
        tally->empty++;
    else
        tally->partial++;

    struct cs_amount cores = use->cores;
    if (cores.total < 0)
        cores = (struct cs_amount){.total = cores.used, .used = cores.used};
    cs_amount_restrict(&cores, reach.cores, reach.cause);
    cs_amount_add(&tally->cores, &cores);
    if (cause == CS_OPEN)
        tally->memory_available = cs_sum(tally->memory_available, use->memory_available);

    bool may_have_gpus = adder->gpus_untold || use->cause == CS_CAUSE_UNKNOWN;
    if (use->host->gpus_unknown ? may_have_gpus : use->gpus_by_type.count > 0)
        add_gpus(&tally->gpus, use->gpus, reach);
    CS_EACH (gpus, use->gpus_by_type)
        if (gpus->kind != CS_GPU_SHARD)
            add_gpus(amount_of_type(adder->occupancy->arena, &tally->gpus_by_type, gpus),
                     gpus->amount, reach);
}

static struct reach reach_of(const struct cs_hosts_part *part, const struct cs_instance *instance)
{
    enum cs_cause cause = cs_instance_cause(part, instance);
    if (cause != CS_OPEN)
        return (struct reach){0, cause};
    return (struct reach){instance->yielding ? 0 : instance->room, CS_CAUSE_FULL};
}

static void add_to_line(const struct cs_occupancy *occupancy, struct cs_queue_line *line,
                        const struct cs_host_use *use, const struct cs_instance *instance)
{
    struct reach reach = reach_of(&occupancy->snapshot->hosts, instance);
    line->empty_nodes += use->empty && reach.cores > 0;
    if (!line->queue->owns_slots) {
        line->total =
            cs_sum(line->total, use->cores.total < 0 ? use->cores.used : use->cores.total);
        line->used = cs_sum(line->used, use->cores.used);
        int64_t available = cs_instance_available(occupancy, use, instance);
        line->available += CS_MAX(available, 0);
        return;
    }
    line->total = cs_sum(line->total, instance->orphaned ? instance->used : instance->slots);
    line->used = cs_sum(line->used, instance->used);
    /* A queue that preempts has room on a full host. */
    if (use->cause == CS_OPEN || use->cause == CS_CAUSE_FULL)
        line->available = cs_sum(line->available, reach.cores);
}

static int compare_lines(const void *a, const void *b)
{
    const struct cs_queue *x = ((const struct cs_queue_line *)a)->queue;
    const struct cs_queue *y = ((const struct cs_queue_line *)b)->queue;
    return (x > y) - (x < y);
}

static void add_up_environment(const struct adder *adder, struct cs_environment *environment,
                               size_t *line_of_queue)
{
    struct cs_occupancy *occupancy = adder->occupancy;
    const struct cs_hosts_part *part = &occupancy->snapshot->hosts;
    const struct reach whole = {CS_UNLIMITED, CS_OPEN};
    CS_EACH (each, environment->hosts) {
        const struct cs_host_use *use = *each;
        add_host(adder, &occupancy->totals, use, whole);
        add_host(adder, &environment->tally, use, whole);
        CS_EACH (instance, use->host->instances) {
            const struct cs_queue *queue = &part->queues.at[instance->queue];
            add_host(adder, &occupancy->queues.at[instance->queue].tally, use,
                     reach_of(part, instance));
            size_t *line = &line_of_queue[instance->queue]; /* may be another environment's */
            if (*line >= environment->queues.count ||
                environment->queues.at[*line].queue != queue) {
                *line = environment->queues.count;
                *CS_PUSH(occupancy->arena, environment->queues) =
                    (struct cs_queue_line){.queue = queue,
                                           .hidden = occupancy->queues.at[instance->queue].hidden,
                                           .host = use->host,
                                           .instance = instance};
            }
            add_to_line(occupancy, &environment->queues.at[*line], use, instance);
        }
    }
    CS_SORT(environment->queues, compare_lines);
}

/* A routing queue reaches each host through the best of its destinations. */
static void add_up_route(const struct adder *adder, struct cs_queue_use *route)
{
    const struct cs_occupancy *occupancy = adder->occupancy;
    const bool *reached = cs_destinations(occupancy->arena, occupancy, route);
    bool shut = !route->queue->accepting || !route->queue->dispatching;
    CS_EACH (use, occupancy->hosts) {
        struct reach best = {.cores = -1};
        CS_EACH (instance, use->host->instances) {
            struct reach reach = shut ? (struct reach){0, CS_CAUSE_ADMIN}
                                      : reach_of(&occupancy->snapshot->hosts, instance);
            if (reached[instance->queue] && reach.cores > best.cores)
                best = reach;
        }
        if (best.cores >= 0)
            add_host(adder, &route->tally, use, best);
    }
}

static void warn_of(struct cs_occupancy *occupancy, struct cs_names hosts, const char *which)
{
    struct cs_arena *arena = occupancy->arena;
    if (hosts.count)
        cs_names_add(
            arena, &occupancy->warnings,
            cs_format(arena, "totals leave out the %s %ss of %s, whose number is not known", which,
                      cs_core_noun(occupancy->snapshot), cs_hostlist_brief(arena, hosts)));
}

static void warn_of_uncounted_hosts(struct cs_occupancy *occupancy)
{
    struct cs_names unsized = {0}, unread = {0};
    CS_EACH (use, occupancy->hosts) {
        if (use->cores.total < 0)
            cs_names_add(occupancy->arena, &unsized, use->host->short_name);
        if (cs_use_is_unread(use))
            cs_names_add(occupancy->arena, &unread, use->host->short_name);
    }
    warn_of(occupancy, unsized, "idle");
    warn_of(occupancy, unread, "used");
}

void cs_add_up(struct cs_occupancy *occupancy)
{
    struct adder adder = {.occupancy = occupancy};
    bool any_alive = false;
    CS_EACH (use, occupancy->hosts) {
        bool alive = use->cause < CS_CAUSE_UNKNOWN;
        any_alive = any_alive || alive;
        adder.gpus_untold = adder.gpus_untold || (alive && use->host->gpus_unknown);
    }
    adder.gpus_untold = adder.gpus_untold || !any_alive;

    size_t *line_of_queue = CS_NEW(occupancy->arena, size_t, occupancy->queues.count);
    CS_EACH (environment, occupancy->environments)
        add_up_environment(&adder, environment, line_of_queue);
    CS_EACH (use, occupancy->queues)
        if (use->queue->routes_to.count && !use->tally.nodes)
            add_up_route(&adder, use);
    warn_of_uncounted_hosts(occupancy);
}
