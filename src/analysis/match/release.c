/* What running jobs give back when they end, or when they are preempted. */

#include "trial.h"

static const struct cs_tenants *tenants_of(struct cs_matcher *matcher)
{
    if (!matcher->tenants.by_host)
        matcher->tenants = cs_tenants_of(matcher->arena, matcher->occupancy);
    return &matcher->tenants;
}

static bool departs(const struct cs_trial *trial, const struct cs_tenant *tenant,
                    struct cs_departure departure)
{
    if (departure.for_group)
        return cs_job_is_of(trial->occupancy->policy, tenant->job, departure.for_group) <=
               (departure.at_best ? CS_MAYBE : CS_NO);
    if (departure.for_queue)
        return tenant->queue && cs_names_has(tenant->queue->yields_to, departure.for_queue);
    return tenant->end <= departure.by;
}

static void give_back(struct cs_range *range, struct cs_range ever, int64_t amount)
{
    range->sure = CS_MIN(cs_sum(range->sure, CS_MAX(amount, 0)), ever.sure);
    range->most = CS_MIN(cs_sum(range->most, CS_MAX(amount, 0)), ever.most);
}

/* Where a job's split is not told, an even one stands in until the host's last job has gone. */
struct cs_supply cs_trial_supply_after(const struct cs_trial *trial,
                                       const struct cs_candidate *candidate,
                                       struct cs_departure departure)
{
    const struct cs_tenants *tenants = tenants_of(trial->matcher);
    struct cs_supply supply = candidate->now;
    bool any = false, all = true,
         shut_out = candidate->instance->yielding || candidate->use->cause == CS_CAUSE_EXCLUSIVE;
    int64_t listed = 0, staying = 0;
    CS_EACH (tenant, tenants->by_host[candidate->use - trial->occupancy->hosts.at]) {
        const struct cs_job *job = tenant->job;
        int64_t hosts = (int64_t)job->shares.count;
        if (!departs(trial, tenant, departure)) {
            all = false;
            staying = cs_sum(staying, CS_MAX(tenant->cores, 0));
            continue;
        }
        any = true;
        listed = cs_sum(listed, CS_MAX(tenant->cores, 0));
        if (shut_out || job->hosts_partial)
            continue;
        give_back(&supply.cores, candidate->ever.cores,
                  tenant->cores >= 0 ? tenant->cores : job->cores / hosts);
        give_back(&supply.memory, candidate->ever.memory, job->memory / hosts);
        give_back(&supply.gpus, candidate->ever.gpus, job->gpus / hosts);
    }
    if (departure.at_best && tenants->partial &&
        listed + staying < candidate->use->host->cores_used) {
        supply = candidate->ever;
        supply.cores.most = CS_MAX(supply.cores.most - staying, 0);
        supply.cores.sure = CS_MIN(supply.cores.sure, supply.cores.most);
        return supply;
    }
    bool all_listed = !tenants->partial || listed >= candidate->use->host->cores_used;
    return any && all && all_listed && !candidate->use->host->cores_reserved ? candidate->ever
                                                                             : supply;
}

bool cs_trial_preempt(struct cs_trial *trial)
{
    const struct cs_queue *queue = trial->queue->queue;
    bool preempts = false;
    CS_EACH (other, trial->occupancy->queues)
        preempts = preempts || cs_names_has(other->queue->yields_to, queue->name);
    if (!preempts || trial->reservation)
        return false;

    CS_EACH (candidate, trial->candidates) {
        const struct cs_instance *instance = candidate->instance;
        enum cs_cause cause = candidate->use->cause;
        if (!queue->owns_slots)
            candidate->now = cs_trial_supply_after(trial, candidate,
                                                   (struct cs_departure){.for_queue = queue->name});
        else if (!instance->yielding && instance->room > 0 &&
                 (cause == CS_OPEN || cause == CS_CAUSE_FULL) &&
                 candidate->use->host->cores_reserved <= 0)
            candidate->now.cores = (struct cs_range){instance->room, instance->room};
    }
    return true;
}

static int compare_times(const void *a, const void *b)
{
    int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

static bool has_room_at(struct cs_trial *trial, int64_t time)
{
    CS_EACH (candidate, trial->candidates) {
        struct cs_offer *offer = &candidate->offers[CS_STAGE_PROBE];
        *offer = candidate->offers[CS_STAGE_SERVICE];
        if (offer->tasks.most) {
            struct cs_supply supply =
                cs_trial_supply_after(trial, candidate, (struct cs_departure){.by = time});
            *offer = cs_offer_least(*offer,
                                    cs_trial_offer(trial, candidate, &supply, CS_ALL_DIMENSIONS));
        }
    }
    return cs_trial_place(trial, CS_STAGE_PROBE, false);
}

int64_t cs_trial_room_at(struct cs_trial *trial)
{
    const struct cs_tenants *tenants = tenants_of(trial->matcher);
    CS_LIST(int64_t) ends = {0};
    CS_EACH (candidate, trial->candidates)
        CS_EACH (tenant, tenants->by_host[candidate->use - trial->occupancy->hosts.at])
            if (tenant->end <= CS_MAX_TIME &&
                !(ends.count && ends.at[ends.count - 1] == tenant->end))
                *CS_PUSH(trial->arena, ends) = tenant->end;
    CS_SORT(ends, compare_times);
    size_t low = 0, high = ends.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (has_room_at(trial, ends.at[middle]))
            high = middle;
        else
            low = middle + 1;
    }
    if (low == ends.count)
        return 0;
    has_room_at(trial, ends.at[low]);
    CS_EACH (each, trial->chosen)
        *CS_PUSH(trial->arena, trial->match.room_on) = (*each)->use;
    return CS_MAX(ends.at[low], trial->occupancy->now + 1);
}
