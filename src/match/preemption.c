/* Which running jobs the scheduler would preempt for a request, how, and from when. */
#include "clusterstat/base/text.h"
#include "line.h"

bool cs_trial_may_preempt(const struct cs_trial *trial)
{
    if (trial->reservation)
        return false;
    CS_EACH (other, trial->occupancy->queues)
        if (cs_names_has(other->queue->yields_to, trial->queue->queue->name))
            return true;
    CS_EACH (other, trial->occupancy->snapshot->access.qos)
        if (trial->qos && cs_names_has(other->yields_to, trial->qos->name))
            return true;
    return false;
}

bool cs_trial_might_preempt(const struct cs_trial *trial)
{
    if (!trial->request->may_preempt_below || trial->request->deferral)
        return false;
    if (!cs_jobs_visible(trial->occupancy->snapshot, NULL))
        return true;
    const struct cs_host_jobs *host_jobs = cs_matcher_host_jobs(trial->matcher);
    CS_EACH (candidate, trial->candidates)
        CS_EACH (host_job, host_jobs->by_host[candidate->use - trial->occupancy->hosts.at])
            if (host_job->queue && host_job->queue->tier < trial->request->may_preempt_below &&
                cs_can_use(&trial->shape, candidate, CS_STAGE_SERVICE))
                return true;
    return false;
}

static const struct cs_qos *qos_of(const struct cs_trial *trial, const struct cs_job *job)
{
    return cs_index_qos(&trial->occupancy->index, job->request->qos);
}

/* How the job would give way to the trial's, or NULL if it would not. */
static const struct cs_preemption *preemption_of(const struct cs_trial *trial,
                                                 const struct cs_host_job *host_job)
{
    const struct cs_queue *queue = host_job->queue;
    const struct cs_job *job = host_job->job;
    if (!queue || (queue->exempt_above > 0 && job->priority > (double)queue->exempt_above))
        return NULL;
    if (cs_names_has(queue->yields_to, trial->queue->queue->name))
        return &queue->preemption;
    const struct cs_qos *qos = qos_of(trial, job);
    if (!qos || !trial->qos || !cs_names_has(qos->yields_to, trial->qos->name))
        return NULL;
    return qos != trial->qos || cs_trial_turn(trial).priority > job->priority ? &qos->preemption
                                                                              : NULL;
}

/* The first that is set counts, in the order of the limits. */
static int64_t exempt_time_of(const struct cs_trial *trial, const struct cs_host_job *host_job)
{
    const struct cs_qos *own = qos_of(trial, host_job->job);
    const struct cs_qos *of_queue = cs_index_qos(&trial->occupancy->index, host_job->queue->qos);
    const struct cs_qos *order[] = {own && own->overrides_queue ? own : NULL, of_queue, own};
    for (size_t i = 0; i < CS_COUNT_OF(order); i++)
        if (order[i] && order[i]->sets_exempt_time)
            return order[i]->preemption.exempt_time;
    return host_job->queue->preemption.exempt_time;
}

int64_t cs_trial_preempts_at(const struct cs_trial *trial, const struct cs_host_job *host_job)
{
    const struct cs_preemption *how = preemption_of(trial, host_job);
    int64_t now = trial->occupancy->now;
    if (!how)
        return CS_UNLIMITED;
    /* A queue that suspends a lower one's jobs just overlays them. */
    if (how->suspends && how == &host_job->queue->preemption)
        return now;
    int64_t exempt_time = exempt_time_of(trial, host_job);
    int64_t at = exempt_time > 0 ? CS_MAX(host_job->job->start + exempt_time, now) : now;
    return how->suspends ? at : at + how->grace_time;
}

bool cs_trial_suspends(const struct cs_trial *trial, const struct cs_host_job *host_job)
{
    const struct cs_preemption *how = preemption_of(trial, host_job);
    return how && how->suspends;
}

void cs_trial_note_turns(struct cs_trial *trial)
{
    const struct cs_host_jobs *host_jobs = cs_matcher_host_jobs(trial->matcher);
    CS_EACH (each, trial->chosen)
        CS_EACH (host_job, host_jobs->by_host[(*each)->use - trial->occupancy->hosts.at])
            if (host_job->queue == trial->queue->queue && cs_trial_suspends(trial, host_job))
                cs_names_add_once(trial->arena, &trial->match.caveats,
                                  "It would take turns with the jobs that it suspends.");
}
