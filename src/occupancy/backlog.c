/* Pending jobs by queue and by environment. A job waits in the queues that it names or, naming
 * none, in those of its kind: the right PE, the resources that it asks for and no forced one that
 * it does not. One job can so wait in several places, and backlogs are never added. */
#include <fnmatch.h>
#include <stdint.h>

#include "clusterstat/base/text.h"
#include "stages.h"

/* The pending jobs that share a request. */
struct request_group {
    const struct cs_request *request;
    int64_t jobs, slots;
};

struct request_groups {
    struct request_group *at;
    size_t count;
};

static struct request_groups gather_request_groups(struct cs_arena *scratch,
                                                   const struct cs_jobs_part *part)
{
    struct request_groups request_groups = {0};
    struct cs_numbering requests = {0};
    CS_EACH (job, part->jobs) {
        if (job->state != CS_JOB_PENDING)
            continue;
        size_t number = cs_number_of(scratch, &requests, job->request);
        struct request_group *request_group = number < request_groups.count
                                                  ? &request_groups.at[number]
                                                  : CS_PUSH(scratch, request_groups);
        request_group->request = job->request;
        request_group->jobs = cs_sum(request_group->jobs, job->copies);
        request_group->slots = cs_sum(request_group->slots, cs_product(job->cores, job->copies));
    }
    return request_groups;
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
    return cs_need_find(request, name) || cs_names_has(request->flags, name);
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
    CS_EACH (kind, request->kinds)
        if (!cs_names_has(place->instance->takes, *kind))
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
    const struct request_group **last_in_queue; /* to count a group once in each queue */
};

static void count_in_queue(struct counter *counter, size_t queue,
                           const struct request_group *request_group)
{
    struct cs_queue_use *use = &counter->occupancy->queues.at[queue];
    if (counter->last_in_queue[queue] == request_group)
        return;
    counter->last_in_queue[queue] = request_group;
    use->pending_jobs = cs_sum(use->pending_jobs, request_group->jobs);
    use->pending_slots = cs_sum(use->pending_slots, request_group->slots);
}

static void count_request_group(struct counter *counter, const struct request_group *request_group)
{
    struct cs_occupancy *occupancy = counter->occupancy;
    CS_EACH (name, request_group->request->queues) {
        const struct cs_queue_use *use = cs_occupancy_queue(occupancy, *name);
        if (use)
            count_in_queue(counter, (size_t)(use - occupancy->queues.at), request_group);
    }
    CS_EACH (environment, occupancy->environments) {
        bool waits = false;
        CS_EACH (line, environment->queues)
            if (cs_waits_at(occupancy, environment, line, request_group->request)) {
                count_in_queue(counter, line->instance->queue, request_group);
                waits = true;
            }
        if (waits)
            environment->waiting = cs_sum(environment->waiting, request_group->jobs);
    }
}

/* False if some job cannot be placed. */
static bool count_jobs(struct cs_occupancy *occupancy)
{
    struct cs_arena *scratch = cs_arena_new();
    struct counter counter = {
        occupancy, CS_NEW(scratch, const struct request_group *, occupancy->queues.count)};
    struct request_groups request_groups =
        gather_request_groups(scratch, &occupancy->snapshot->jobs);
    bool kinds_hidden = occupancy->snapshot->config.queue_rules_hidden, placed = true;
    CS_EACH (request_group, request_groups) {
        placed = placed && (request_group->request->queues.count || !kinds_hidden);
        count_request_group(&counter, request_group);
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
