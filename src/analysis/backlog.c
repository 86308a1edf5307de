/* Pending jobs by queue and by environment. A job waits in the queues that it names or, naming
 * none, in those of its kind: the right PE, the resources that it asks for and no forced one that
 * it does not. One job can so wait in several places, and backlogs are never added. */
#include <fnmatch.h>
#include <stdint.h>

#include "clusterstat/text.h"
#include "stages.h"

/* The pending jobs that share a request. */
struct demand {
    const struct cs_request *request;
    int64_t jobs, slots;
};

struct demands {
    struct demand *at;
    size_t count;
};

static struct demands gather_demands(struct cs_arena *scratch, const struct cs_jobs_part *part)
{
    struct demands demands = {0};
    struct cs_numbering requests = {0};
    for (size_t i = 0; i < cs_job_count(part); i++) {
        struct cs_waiter job = cs_waiter_at(part, i);
        if (job.like->state != CS_JOB_PENDING)
            continue;
        size_t number = cs_number_of(scratch, &requests, job.like->request);
        struct demand *demand =
            number < demands.count ? &demands.at[number] : CS_PUSH(scratch, demands);
        demand->request = job.like->request;
        demand->jobs = cs_sum(demand->jobs, job.copies);
        demand->slots = cs_sum(demand->slots, cs_product(job.like->cores, job.copies));
    }
    return demands;
}

static bool offers_pe(const struct cs_instance *instance, const char *pattern)
{
    CS_EACH (pe, instance->pes)
        if (fnmatch(pattern, *pe, 0) == 0)
            return true;
    return false;
}

static bool asks_for(const struct cs_request *request, const char *name)
{
    CS_EACH (need, request->needs)
        if (cs_equal(need->name, name))
            return true;
    return cs_names_has(request->flags, name);
}

static bool forces_nothing_else(struct cs_resources resources, const struct cs_request *request)
{
    CS_EACH (resource, resources)
        if (resource->forced && !asks_for(request, resource->name))
            return false;
    return true;
}

static bool is_of_its_kind(const struct cs_snapshot *snapshot, const struct cs_queue_line *place,
                           const struct cs_request *request)
{
    if (request->pe ? !offers_pe(place->instance, request->pe) : place->instance->parallel_only)
        return false;
    CS_EACH (need, request->needs)
        if (cs_need_must_be_listed(need) &&
            !cs_resource_find(place->instance->resources, need->name) &&
            !cs_resource_find(place->host->resources, need->name) &&
            !cs_resource_find(snapshot->hosts.resources, need->name))
            return false;
    return forces_nothing_else(place->instance->resources, request) &&
           forces_nothing_else(place->host->resources, request);
}

static bool has_any_host(const struct cs_occupancy *occupancy,
                         const struct cs_environment *environment, struct cs_names hosts)
{
    CS_EACH (name, hosts) {
        const struct cs_host_use *use = cs_occupancy_host(occupancy, *name);
        if (use && use->environment == environment)
            return true;
    }
    return !hosts.count;
}

static bool has_gpus_for(const struct cs_tally *tally, const struct cs_request *request)
{
    CS_EACH (gpus, tally->gpus_by_type)
        if (!request->gpu_type || cs_equal(gpus->type, request->gpu_type))
            return true;
    return request->gpus <= 0 || tally->gpus.total < 0;
}

bool cs_waits_at(const struct cs_occupancy *occupancy, const struct cs_environment *environment,
                 const struct cs_queue_line *line, const struct cs_request *request)
{
    if (request->queues.count ? !cs_names_has(request->queues, line->queue->name)
                              : !is_of_its_kind(occupancy->snapshot, line, request))
        return false;
    return has_gpus_for(&environment->tally, request) &&
           has_any_host(occupancy, environment, request->hosts_required) &&
           has_any_host(occupancy, environment, request->hosts_allowed);
}

struct counter {
    struct cs_occupancy *occupancy;
    const struct demand **last_in_queue; /* to count a demand once in each queue */
};

static void count_in_queue(struct counter *counter, size_t queue, const struct demand *demand)
{
    struct cs_queue_use *use = &counter->occupancy->queues.at[queue];
    if (counter->last_in_queue[queue] == demand)
        return;
    counter->last_in_queue[queue] = demand;
    use->pending_jobs = cs_sum(use->pending_jobs, demand->jobs);
    use->pending_slots = cs_sum(use->pending_slots, demand->slots);
}

static void count_demand(struct counter *counter, const struct demand *demand)
{
    struct cs_occupancy *occupancy = counter->occupancy;
    CS_EACH (name, demand->request->queues) {
        const struct cs_queue_use *use = cs_occupancy_queue(occupancy, *name);
        if (use)
            count_in_queue(counter, (size_t)(use - occupancy->queues.at), demand);
    }
    CS_EACH (environment, occupancy->environments) {
        bool waits = false;
        CS_EACH (line, environment->queues)
            if (cs_waits_at(occupancy, environment, line, demand->request)) {
                count_in_queue(counter, line->instance->queue, demand);
                waits = true;
            }
        if (waits)
            environment->waiting = cs_sum(environment->waiting, demand->jobs);
    }
}

/* False if some job cannot be placed. */
static bool count_jobs(struct cs_occupancy *occupancy)
{
    struct cs_arena *scratch = cs_arena_new();
    struct counter counter = {occupancy,
                              CS_NEW(scratch, const struct demand *, occupancy->queues.count)};
    struct demands demands = gather_demands(scratch, &occupancy->snapshot->jobs);
    /* Whatever hides the hostgroups hides the queues' PEs and forced resources too. */
    bool kinds_hidden = occupancy->snapshot->config.hostgroups_hidden, placed = true;
    CS_EACH (demand, demands) {
        placed = placed && (demand->request->queues.count || !kinds_hidden);
        count_demand(&counter, demand);
    }
    cs_arena_free(scratch);
    return placed;
}

void cs_count_backlog(struct cs_occupancy *occupancy)
{
    bool countable = cs_jobs_visible(occupancy->snapshot, NULL) && count_jobs(occupancy);
    if (!countable)
        CS_EACH (environment, occupancy->environments)
            environment->waiting = CS_UNKNOWN;
    CS_EACH (use, occupancy->queues) {
        if (!countable || use->queue->pending_jobs >= 0)
            use->pending_jobs = use->queue->pending_jobs;
        if (!countable || use->queue->pending_slots >= 0)
            use->pending_slots = use->queue->pending_slots;
    }
}
