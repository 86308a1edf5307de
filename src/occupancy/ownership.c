/* Where the viewer is an owner or a guest, and what preemption would give back. */
#include "clusterstat/occupancy/host_jobs.h"
#include "clusterstat/policy/policy.h"
#include "stages.h"

const char *cs_ownership_name(enum cs_ownership ownership)
{
    static const char *const names[] = {
        [CS_EQUAL] = NULL, [CS_OWNER] = "owner", [CS_GUEST] = "guest", [CS_BARRED] = "barred"};
    return names[ownership];
}

bool cs_queue_preempts(const struct cs_queue *higher, const struct cs_queue *lower)
{
    return lower && cs_names_has(lower->yields_to, higher->name) &&
           !cs_names_has(higher->yields_to, lower->name);
}

static bool is_preempted_on(const struct cs_occupancy *occupancy, const struct cs_host *host,
                            const struct cs_queue *queue)
{
    for (size_t i = 0; queue->preemptible && i < host->instances.count; i++)
        if (cs_queue_preempts(occupancy->queues.at[host->instances.at[i].queue].queue, queue))
            return true;
    return false;
}

static bool preempts_on(const struct cs_occupancy *occupancy, const struct cs_host *host,
                        const struct cs_queue *queue)
{
    CS_EACH (instance, host->instances)
        if (cs_queue_preempts(queue, occupancy->queues.at[instance->queue].queue))
            return true;
    return false;
}

static bool is_outsider(const struct cs_person *person, const struct cs_holding *holder)
{
    return cs_holding_preempts(holder) && cs_person_owns(person, holder) != CS_YES;
}

bool cs_is_guest(const struct cs_occupancy *occupancy, const struct cs_credentials *credentials,
                 const struct cs_host *host, const struct cs_queue *queue)
{
    return is_preempted_on(occupancy, host, queue) ||
           is_outsider(cs_policy_person(occupancy->policy, credentials->viewer.name),
                       cs_holder_of(occupancy->policy, host));
}

static bool lists_people(struct cs_rules rules)
{
    CS_EACH (rule, rules)
        CS_EACH (principal, rule->who)
            if (!rule->deny && principal->kind != CS_QOS && principal->kind != CS_IN_RESERVATION)
                return true;
    return false;
}

/* A queue that anybody may use makes no owners, whatever it preempts. */
static bool is_kept_for_some(const struct cs_queue *queue, const struct cs_instance *instance)
{
    return lists_people(queue->access) || lists_people(instance->access);
}

/* The viewer's ways onto one host. */
struct ways {
    const struct cs_occupancy *occupancy;
    const struct cs_holding *holder;
    bool any, safe, perhaps_safe;
    bool privileged; /* one is kept for some people, and preempts others */
    int64_t safe_cores;
    int64_t most_reclaimed; /* what the open ways could take beyond what is free */
    CS_LIST(const struct cs_queue *) preemptors;
};

static void add_way(struct ways *ways, const struct cs_host_use *use,
                    const struct cs_instance *instance)
{
    const struct cs_occupancy *occupancy = ways->occupancy;
    const struct cs_queue *queue = occupancy->queues.at[instance->queue].queue;
    enum cs_tristate access = cs_may_use(&occupancy->credentials, queue, use->host, instance);
    ways->any = ways->any || access != CS_NO;
    if (access == CS_MAYBE && !is_preempted_on(occupancy, use->host, queue))
        ways->perhaps_safe = true;
    if (access != CS_YES || !queue->accepting || !queue->dispatching)
        return;
    int64_t available = CS_MAX(cs_instance_available(occupancy, use, instance), 0);
    if (!is_preempted_on(occupancy, use->host, queue)) {
        ways->safe = true;
        ways->safe_cores += available;
    }
    bool preempts = preempts_on(occupancy, use->host, queue);
    ways->privileged = ways->privileged || (preempts && is_kept_for_some(queue, instance));
    if (instance->cause > CS_CAUSE_FULL || (!ways->holder && !preempts))
        return;
    /* Cancelling a job frees its slot in the owner's queue too; suspending one does not. */
    int64_t room = ways->holder ? instance->slots : instance->room;
    ways->most_reclaimed = CS_MAX(ways->most_reclaimed, room - available);
    if (!ways->holder)
        *CS_PUSH(occupancy->arena, ways->preemptors) = queue;
}

static enum cs_tristate gives_way(const struct cs_host_job *host_job, const void *context)
{
    const struct ways *ways = context;
    if (ways->holder)
        return cs_not(
            cs_job_is_of(ways->occupancy->policy, host_job->job, ways->holder->contributor));
    CS_EACH (queue, ways->preemptors)
        if (cs_queue_preempts(*queue, host_job->queue))
            return CS_YES;
    return CS_NO;
}

static enum cs_tristate stays(const struct cs_host_job *host_job, const void *context)
{
    return cs_not(gives_way(host_job, context));
}

static int64_t reclaimable(const struct ways *ways, const struct cs_host_use *use,
                           struct cs_host_jobs *host_jobs)
{
    const struct cs_occupancy *occupancy = ways->occupancy;
    enum cs_tristate owns = cs_person_owns(occupancy->person, ways->holder);
    if (use->cause > CS_CAUSE_FULL || !ways->most_reclaimed || !use->cores.used ||
        (ways->holder && (owns == CS_NO || !cs_holding_preempts(ways->holder))))
        return 0;
    if (!host_jobs->by_host)
        *host_jobs = cs_host_jobs_of(occupancy->arena, occupancy);
    int64_t cores = cs_host_jobs_cores(host_jobs, occupancy, use, gives_way, ways);
    /* On an oversubscribed host, the group's own jobs may hold the same cores. */
    int64_t kept = ways->holder ? cs_host_jobs_cores(host_jobs, occupancy, use, stays, ways) : 0;
    if (cores > 0 && kept > 0)
        cores = CS_MIN(cores, use->cores.used - kept);
    return cores && ways->holder && owns == CS_MAYBE ? CS_UNKNOWN
                                                     : CS_MIN(cores, ways->most_reclaimed);
}

static bool has_preemptible_queue(const struct cs_occupancy *occupancy, const struct cs_host *host)
{
    CS_EACH (instance, host->instances)
        if (is_preempted_on(occupancy, host, occupancy->queues.at[instance->queue].queue))
            return true;
    return false;
}

static void judge_host(struct cs_occupancy *occupancy, struct cs_host_use *use,
                       struct cs_host_jobs *host_jobs)
{
    const struct cs_person *person = occupancy->person;
    struct cs_for_you *you = &occupancy->for_you;
    struct ways ways = {.occupancy = occupancy,
                        .holder = cs_holder_of(occupancy->policy, use->host)};
    if (cs_site_admits(&occupancy->credentials, use->host, NULL) == CS_NO) {
        use->ownership = CS_BARRED;
        return;
    }
    bool has_preemption = has_preemptible_queue(occupancy, use->host);
    if (!ways.holder && !has_preemption)
        return;
    CS_EACH (instance, use->host->instances)
        if (!occupancy->queues.at[instance->queue].hidden)
            add_way(&ways, use, instance);
    bool outsider = is_outsider(person, ways.holder);
    bool owns = cs_person_owns(person, ways.holder) == CS_YES;
    if (ways.any && (outsider || (has_preemption && !ways.safe && !(owns && ways.perhaps_safe))))
        use->ownership = CS_GUEST;
    else if (occupancy->policy ? owns : ways.privileged)
        use->ownership = CS_OWNER;

    int64_t borrowed = use->cores_for_you - (outsider ? 0 : ways.safe_cores);
    if (borrowed > 0) {
        you->guest_cores += borrowed;
        cs_names_add(occupancy->arena, &you->guest_hosts, use->host->short_name);
    }
    use->reclaimable = reclaimable(&ways, use, host_jobs);
    you->reclaimable = cs_sum(you->reclaimable, use->reclaimable);
    if (use->reclaimable)
        cs_names_add(occupancy->arena, &you->reclaimable_hosts, use->host->short_name);
    if (use->reclaimable && ways.holder)
        you->reclaim_after = occupancy->policy->rules->preempt_after;
}

void cs_find_ownership(struct cs_occupancy *occupancy)
{
    struct cs_host_jobs host_jobs = {0};
    CS_EACH (use, occupancy->hosts)
        judge_host(occupancy, use, &host_jobs);
}
