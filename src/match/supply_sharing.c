/* What a job can have of a host, given whose jobs are on it and through which queues. */
#include "clusterstat/base/text.h"
#include "supply.h"

static enum cs_tristate is_of_queue(const struct cs_host_job *host_job, const void *queue)
{
    return host_job->queue == queue ? CS_YES : CS_NO;
}

static enum cs_tristate is_of_user(const struct cs_host_job *host_job, const void *user)
{
    return cs_equal(host_job->job->user, user) ? CS_YES : CS_NO;
}

static void shut_out(struct cs_candidate *candidate)
{
    candidate->now.cores = (struct cs_range){0};
    candidate->now.idle = false;
}

static bool shares_cores(const struct cs_queue *queue, const struct cs_request *request)
{
    return queue->handout.forces_sharing ||
           (queue->handout.jobs_per_core > 1 && request->shares_cores);
}

static bool keeps_off(const struct cs_trial *trial, const struct cs_host_job *host_job)
{
    const struct cs_queue *own = trial->queue->queue, *other = host_job->queue;
    if (!other)
        return false;
    bool it_shares = shares_cores(other, host_job->job->request);
    if (shares_cores(own, trial->request))
        return !it_shares && own->handout.jobs_per_core > 1;
    return other->handout.jobs_per_core > 1 &&
           (own->handout.parts_by_queue ? other != own : it_shares);
}

/* The jobs of a queue lie in layers, one for each job that a core may have. A new job must fit in
 * one layer, and the thinnest has no more than the average. */
static void share_cores(const struct cs_trial *trial, struct cs_candidate *candidate)
{
    const struct cs_host_jobs *host_jobs = cs_supply_jobs(trial->matcher);
    const struct cs_host_use *use = candidate->use;
    int64_t layers = trial->shape.handout.jobs_per_core;
    int64_t jobs = 0, own = 0, others = 0, smallest = CS_UNLIMITED, used = use->cores.used;
    CS_EACH (host_job, host_jobs->by_host[use - trial->occupancy->hosts.at]) {
        if (!host_job->cores)
            continue;
        if (keeps_off(trial, host_job)) {
            shut_out(candidate);
            return;
        }
        int64_t cores = host_job->cores < 0 ? CS_MIN(used, INT32_MAX) : host_job->cores;
        bool is_own = host_job->queue && host_job->queue == trial->queue->queue;
        *(is_own ? &own : &others) += cores;
        jobs += is_own;
        smallest = is_own ? CS_MIN(smallest, CS_MAX(host_job->cores, 0)) : smallest;
    }
    if (layers <= 1 || !shares_cores(trial->queue->queue, trial->request) ||
        use->host->cause == CS_CAUSE_EXCLUSIVE)
        return;
    int64_t room = CS_MAX(cs_unused_cores(use) + used - CS_MIN(others, used), 0);
    struct cs_range cores = {room, room};
    if (jobs >= layers) {
        cores.sure = room - own / layers;
        if (smallest > room / 2) /* then each layer has one */
            cores.most = room - smallest;
    }
    if (host_jobs->partial)
        cores.sure = 0;
    struct cs_range *now = &candidate->now.cores;
    *now = (struct cs_range){CS_MAX(now->sure, cores.sure), CS_MAX(now->most, cores.most)};
    cs_supply_cap(candidate, now, *now, "how the jobs there share their nodes is not known");
    candidate->now.idle = now->sure >= use->cores.total;
}

static bool has_sharing_queue(const struct cs_trial *trial, const struct cs_host *host)
{
    const struct cs_queue *queues = trial->occupancy->snapshot->hosts.queues.at;
    CS_EACH (instance, host->instances)
        if (queues[instance->queue].handout.jobs_per_core > 1)
            return true;
    return false;
}

static void keep_to_queues_share(const struct cs_trial *trial, struct cs_candidate *candidate)
{
    int64_t most = candidate->instance->max_cores;
    int64_t own = cs_host_jobs_cores(cs_supply_jobs(trial->matcher), trial->occupancy,
                                     candidate->use, is_of_queue, trial->queue->queue);
    bool may_be_all = own < 0 || (!own && trial->shape.handout.may_count_all);
    cs_supply_cap(candidate, &candidate->ever.cores, (struct cs_range){most, most}, NULL);
    cs_supply_cap(candidate, &candidate->now.cores,
                  (struct cs_range){most - (may_be_all ? candidate->use->cores.used : own),
                                    most - CS_MAX(own, 0)},
                  "which jobs count against the share of a node that it may use is not known");
}

void cs_supply_beside_others(const struct cs_trial *trial, struct cs_candidate *candidate)
{
    const struct cs_host_use *use = candidate->use;
    const struct cs_host *host = use->host;
    const char *user = trial->applicant->credentials->viewer.name;
    bool is_owner = host->owner && cs_equal(host->owner, user);
    bool is_capped = candidate->instance->max_cores > 0;
    int64_t unused = cs_unused_cores(use);
    if (unused < 0)
        return;
    if (!trial->reservation && (is_owner || (is_capped && host->cause != CS_CAUSE_EXCLUSIVE)))
        candidate->now.cores = (struct cs_range){unused, unused};
    if (host->cores_used > 0 && !trial->reservation && has_sharing_queue(trial, host))
        share_cores(trial, candidate);
    if (is_capped)
        keep_to_queues_share(trial, candidate);
    if (host->cores_used > 0 && !is_owner &&
        (trial->request->exclusive_user || trial->shape.handout.exclusive_user) &&
        cs_host_jobs_cores(cs_supply_jobs(trial->matcher), trial->occupancy, use, is_of_user,
                           user) < use->cores.used)
        shut_out(candidate);
}
