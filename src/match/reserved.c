/* What a reservation gives its own jobs, and what reservations leave of a pool for others. */
#include "clusterstat/base/text.h"
#include "trial.h"

bool cs_trial_is_attracted(const struct cs_trial *trial, const struct cs_reservation *reservation)
{
    return reservation->attracts && reservation->active && !trial->request->reservation &&
           cs_rules_admit(reservation->access, trial->applicant->credentials, trial->association,
                          NULL) != CS_NO;
}

bool cs_trial_yields_to(const struct cs_trial *trial, const struct cs_reservation *other)
{
    const struct cs_reservation *own = trial->reservation;
    return !own || !(own == other || (own->overlaps && (own->maintenance || !other->maintenance)));
}

static bool is_in(const struct cs_job *job, const struct cs_reservation *reservation)
{
    const char *name = job->request->reservation;
    return name && (cs_equal(name, reservation->name) || cs_equal(name, reservation->id));
}

/* Of the cores that its reservation has on a host that it shares with others. */
static struct cs_range idle_in_part(const struct cs_trial *trial,
                                    const struct cs_candidate *candidate)
{
    const struct cs_host_jobs *host_jobs = cs_matcher_host_jobs(trial->matcher);
    int64_t in_use = CS_MAX(candidate->use->host->cores_used, 0), inside = 0, outside = 0;
    CS_EACH (host_job, host_jobs->by_host[candidate->use - trial->occupancy->hosts.at])
        *(is_in(host_job->job, trial->reservation) ? &inside : &outside) +=
            CS_MAX(host_job->cores, 0);
    int64_t untold = CS_MAX(in_use - inside - outside, 0);
    return (struct cs_range){CS_MAX(candidate->reserved - inside - untold, 0),
                             CS_MAX(candidate->reserved - inside, 0)};
}

void cs_trial_supply_reserved(const struct cs_trial *trial, struct cs_candidate *candidate)
{
    const struct cs_reservation *reservation = trial->reservation;
    const struct cs_host_use *use = candidate->use;
    bool keeps_to_part = candidate->reserved != CS_UNLIMITED && !reservation->any_time;
    if (keeps_to_part) {
        struct cs_range *ever = &candidate->ever.cores;
        *ever = (struct cs_range){CS_MIN(ever->sure, candidate->reserved),
                                  CS_MIN(ever->most, candidate->reserved)};
    }
    if (!reservation->active || use->cores.total < 0)
        return;
    int64_t idle = use->cores.total - use->cores.used;
    struct cs_range own =
        keeps_to_part ? idle_in_part(trial, candidate) : (struct cs_range){idle, idle};
    candidate->now.cores = (struct cs_range){CS_MIN(own.sure, idle), CS_MIN(own.most, idle)};
    candidate->now.idle = use->host->cores_used == 0;
    if (own.sure < own.most && !candidate->unknown_reason)
        candidate->unknown_reason = "how much of its reservation is in use is not known";
}

int64_t cs_trial_pool_left(const struct cs_trial *trial, const struct cs_resource *pool)
{
    int64_t now = trial->occupancy->now, end = cs_sum(now, trial->shape.time);
    int64_t active = 0, coming = 0;
    bool has_own = false;
    CS_EACH (reservation, trial->occupancy->snapshot->hosts.reservations) {
        const struct cs_resource *part = cs_resource_find(reservation->resources, pool->name);
        if (!part || (reservation->end && reservation->end <= now) || reservation->start >= end)
            continue;
        if (reservation == trial->reservation)
            has_own = true;
        else
            *(reservation->active ? &active : &coming) += part->total;
    }
    if (pool->left < 0)
        return pool->left;
    return CS_MAX((has_own ? pool->left + pool->reserved - active : pool->left) - coming, 0);
}

void cs_trial_check_reservation(struct cs_trial *trial)
{
    struct cs_arena *arena = trial->arena;
    const struct cs_reservation *reservation = trial->reservation;
    struct cs_names *caveats = &trial->match.caveats;
    int64_t now = trial->occupancy->now;
    if (reservation->floats)
        cs_trial_block(trial, CS_BLOCKER_PERMISSION, CS_NEVER,
                       "reservation %s moves on with the clock, and takes no jobs",
                       reservation->name);
    else if (reservation->condition && !trial->match.blockers.count)
        cs_trial_block(trial, CS_BLOCKER_UNKNOWN, CS_UNSURE,
                       "there is room for it, but clusterstat cannot evaluate %s",
                       reservation->condition);
    if (!trial->request->reservation)
        cs_names_add(arena, caveats,
                     cs_format(arena, "It would be drawn into reservation %s.", reservation->name));
    if (reservation->end && !reservation->any_time &&
        cs_sum(CS_MAX(now, reservation->start), trial->shape.time) > reservation->end)
        cs_names_add(arena, caveats,
                     cs_format(arena,
                               "Reservation %s ends %s, before the job's time limit, and the job "
                               "may be killed then.",
                               reservation->name, cs_time_text(arena, reservation->end, now)));
}
