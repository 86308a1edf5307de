/* What limits a job wherever it runs: limits, the slots of its PE, and pools such as licences. */
#include <string.h>
#include <strings.h>

#include "clusterstat/base/scan.h"
#include "clusterstat/base/text.h"
#include "ledger.h"

enum {
    MOST_PLACEMENTS = 8 /* to try, where limits rule some hosts out */
};

/* What the job's share of one host counts for; an amount for the whole job goes with the first. */
static int64_t share_of(const struct cs_trial *trial, const char *resource,
                        const struct cs_candidate *candidate, bool first)
{
    const struct cs_request *request = trial->request;
    const struct cs_host *host = candidate->use->host;
    int64_t amount = 0;
    enum cs_per per = CS_PER_JOB;
    if (request->parts.count && cs_is_one_of(resource, CS_CORES " " CS_MEMORY " " CS_GPUS)) {
        struct cs_held sum = first ? cs_sum_of_parts(request) : (struct cs_held){0};
        return cs_equal(resource, CS_CORES)  ? sum.cores
               : cs_equal(resource, CS_GPUS) ? sum.gpus
                                             : sum.memory;
    }
    if (cs_equal(resource, CS_CORES))
        return request->exclusive && !trial->queue->queue->owns_slots
                   ? candidate->ever.cores.sure
                   : cs_cores_on(&trial->shape, host, candidate->given);
    if (cs_equal(resource, CS_NODES))
        return 1;
    if (cs_equal(resource, CS_MEMORY) && request->memory == CS_UNLIMITED)
        return CS_MAX(host->memory_total, 0);
    if (cs_equal(resource, CS_JOBS)) {
        amount = 1;
    } else if (cs_equal(resource, CS_TIME)) {
        /* With neither its own nor a default, the job is given the limit. */
        amount = request->time_limit >= 0 ? request->time_limit : trial->queue->queue->default_time;
    } else if (cs_equal(resource, CS_MEMORY)) {
        amount = request->memory;
        per = request->memory_per;
    } else if (cs_equal(resource, CS_GPUS) ||
               (cs_starts_with(resource, CS_GPUS ":") && request->gpu_type &&
                strcasecmp(resource + strlen(CS_GPUS ":"), request->gpu_type) == 0)) {
        amount = request->gpus;
        per = request->gpus_per;
    }
    CS_EACH (need, request->needs)
        if (cs_equal(need->name, resource)) {
            amount = need->amount;
            per = need->per;
        }
    if (amount <= 0 || (per == CS_PER_JOB && !first))
        return 0;
    return cs_amount_on(&trial->shape, host, amount, per, candidate->given);
}

static int64_t amount_in_all(const void *untyped, const char *resource)
{
    const struct cs_trial *trial = untyped;
    int64_t amount = 0;
    CS_EACH (each, trial->chosen)
        amount = cs_sum(amount, share_of(trial, resource, *each, each == trial->chosen.at));
    return amount;
}

/* It is rounded for the whole job, and not for each host. */
static int64_t billing_of(const struct cs_trial *trial, bool by_host)
{
    int64_t billing = cs_billing_in(trial->queue->queue, amount_in_all, trial);
    return by_host ? billing / (int64_t)trial->chosen.count : billing;
}

/* A host that the limit's jobs are on already costs nothing more, but the scheduler does not pick
 * one for that. Gives the hosts that it would surely add, and in *may_share whether it might get
 * by with fewer. */
static int64_t hosts_added(const struct cs_trial *trial, const struct cs_limit *limit,
                           const struct cs_limit_load *load, int64_t need, bool *may_share)
{
    int64_t in_use = 0, others = 0;
    CS_EACH (candidate, trial->candidates)
        if (cs_can_use(&trial->shape, candidate, CS_STAGE_ALLOWED) &&
            candidate->offers[CS_STAGE_ROOM].tasks.most)
            ++*(load->hosts[candidate->use - trial->occupancy->hosts.at] ? &in_use : &others);
    if (need > limit->most || in_use + others < need)
        return need;
    *may_share = in_use && load->used + CS_MAX(need - in_use, 0) <= limit->most;
    return CS_MIN(need, others);
}

static struct cs_limit_scope place_of(const struct cs_trial *trial,
                                      const struct cs_candidate *candidate)
{
    return (struct cs_limit_scope){trial->queue->queue, candidate->use->host, trial->pe_name};
}

/* The most tasks, fewer than it was given there, that `room` in a limit leaves it on a host. */
static int64_t tasks_within(const struct cs_trial *trial, const struct cs_limit *limit,
                            struct cs_candidate candidate, int64_t room)
{
    int64_t fits = 0,
            fails = trial->shape.hosts_max > 1 && !trial->shape.tasks_fixed ? candidate.given : 0;
    while (fails - fits > 1) {
        candidate.given = (fits + fails) / 2;
        if (share_of(trial, limit->resource, &candidate, true) <= room)
            fits = candidate.given;
        else
            fails = candidate.given;
    }
    return fits;
}

/* What is surely used of a limit on each host. */
static int64_t least_used(const struct cs_trial *trial, const struct cs_ledger *ledger,
                          const struct cs_user_limit *user_limit,
                          const struct cs_candidate *candidate)
{
    if (!ledger->loads || !ledger->has_room)
        return 0;
    int64_t used = cs_limit_plainly_used(&ledger->limits, user_limit, place_of(trial, candidate));
    return CS_MAX(used, 0);
}

/* Gives the host at which the limit stands in the way, or NULL. */
static struct cs_candidate *check_limit(struct cs_trial *trial, const struct cs_ledger *ledger,
                                        const struct cs_user_limit *user_limit)
{
    const struct cs_limit *limit = user_limit->limit;
    struct cs_blockers *blockers = &trial->match.blockers;
    if (limit->most == CS_UNLIMITED)
        return NULL;
    bool by_host = limit->each_host || limit->kind == CS_LIMIT_PER_NODE;
    enum cs_tristate binds = CS_NO;
    struct cs_candidate *at = NULL;
    int64_t need = 0, fullest = 0;
    CS_EACH (each, trial->chosen) {
        enum cs_tristate here = cs_limit_binds(&ledger->limits, user_limit, place_of(trial, *each));
        if (here == CS_NO)
            continue;
        int64_t share = share_of(trial, limit->resource, *each, !at);
        int64_t filled = by_host ? cs_sum(share, least_used(trial, ledger, user_limit, *each)) : 0;
        if (!at || filled > fullest) {
            at = *each;
            fullest = filled;
            need = share;
        } else if (!by_host) {
            need = cs_sum(need, share);
        }
        binds = CS_MAX(binds, here);
    }
    if (at && cs_equal(limit->resource, CS_BILLING))
        need = billing_of(trial, by_host);
    if (!at || (need <= 0 && limit->kind != CS_LIMIT_LEAST))
        return NULL;
    size_t before = blockers->count;
    struct cs_limit_load load = cs_ledger_load(ledger, user_limit, place_of(trial, at));
    bool may_share = false;
    if (load.hosts && load.used > 0 && ledger->has_room)
        need = hosts_added(trial, limit, &load, need, &may_share);
    cs_trial_judge_limit(trial, limit, need, &load);
    if (blockers->count == before)
        return NULL;
    struct cs_blocker *blocker = &blockers->at[before];
    if (by_host)
        blocker->text =
            cs_format(trial->arena, "on %s, %s", at->use->host->short_name, blocker->text);
    /* A scheduler checks such a limit against the hosts that it has picked, and does not spread a
     * job for its sake. */
    if (limit->kind == CS_LIMIT_PER_NODE && blocker->verdict == CS_NEVER &&
        cs_product(tasks_within(trial, limit, *at, limit->most), trial->shape.hosts_max) >=
            trial->shape.tasks) {
        blocker->verdict = CS_UNSURE;
        blocker->text =
            cs_format(trial->arena, "%s, unless it is spread more thinly", blocker->text);
    }
    if (may_share) {
        blocker->verdict = CS_UNSURE;
        blocker->text = cs_format(trial->arena, "%s, unless it is put on nodes that count already",
                                  blocker->text);
    }
    if (binds == CS_MAYBE) {
        blocker->verdict = CS_UNSURE;
        blocker->text = cs_format(trial->arena, "%s, if that quota applies to it", blocker->text);
    }
    return at;
}

static void withdraw(struct cs_trial *trial, const struct cs_ledger *ledger,
                     const struct cs_user_limit *user_limit, struct cs_candidate *at)
{
    const struct cs_limit *limit = user_limit->limit;
    if (!limit->each_host) {
        CS_EACH (candidate, trial->candidates)
            if (user_limit->on_host[candidate->use - trial->occupancy->hosts.at])
                candidate->offers[CS_STAGE_ALLOWED] = (struct cs_offer){0};
        return;
    }
    int64_t used = cs_ledger_load(ledger, user_limit, place_of(trial, at)).used;
    int64_t tasks = used < 0 ? 0 : tasks_within(trial, limit, *at, limit->most - used);
    struct cs_range *offered = &at->offers[CS_STAGE_ALLOWED].tasks;
    *offered = (struct cs_range){CS_MIN(offered->sure, tasks), tasks};
}

/* From all hosts at once, since there may be thousands that are alike. */
static void withdraw_plain_excess(struct cs_trial *trial, const struct cs_ledger *ledger,
                                  const struct cs_user_limit *user_limit)
{
    const struct cs_limit *limit = user_limit->limit;
    CS_EACH (candidate, trial->candidates) {
        struct cs_range *offered = &candidate->offers[CS_STAGE_ALLOWED].tasks;
        if (!offered->most ||
            cs_limit_binds(&ledger->limits, user_limit, place_of(trial, candidate)) != CS_YES)
            continue;
        int64_t room = limit->most - least_used(trial, ledger, user_limit, candidate);
        struct cs_candidate filled = *candidate;
        filled.given = offered->most;
        if (share_of(trial, limit->resource, &filled, true) <= CS_MAX(room, 0))
            continue;
        int64_t tasks = tasks_within(trial, limit, filled, room);
        *offered = (struct cs_range){CS_MIN(offered->sure, tasks), tasks};
    }
}

/* False if other hosts may do, with what a limit rules out withdrawn from CS_STAGE_ALLOWED. */
static bool check_limits(struct cs_trial *trial, const struct cs_ledger *ledger)
{
    bool settled = true;
    CS_EACH (user_limit, ledger->limits.all) {
        if (user_limit->limit->kind == CS_LIMIT_SUBMITTED)
            continue;
        struct cs_candidate *at = check_limit(trial, ledger, user_limit);
        if (!at || (!user_limit->on_host && !user_limit->limit->each_host))
            continue;
        settled = false;
        withdraw(trial, ledger, user_limit, at);
    }
    CS_EACH (user_limit, ledger->limits.all)
        if (!settled && user_limit->limit->each_host && user_limit->limit->most >= 0)
            withdraw_plain_excess(trial, ledger, user_limit);
    return settled;
}

static void check_pools(struct cs_trial *trial, struct cs_resources pools)
{
    CS_EACH (need, trial->request->needs) {
        const struct cs_resource *pool = cs_resource_find(pools, need->name);
        int64_t amount = cs_amount_in_all(&trial->shape, trial->chosen, need->amount, need->per);
        if (!pool || pool->kind != CS_RESOURCE_CONSUMABLE || amount <= 0)
            continue;
        int64_t left = cs_trial_pool_left(trial, pool);
        if (amount <= left)
            continue;
        bool never = pool->total >= 0 && amount > pool->total;
        int64_t have = never ? pool->total : left;
        if (have < 0)
            cs_trial_block(trial, CS_BLOCKER_UNKNOWN, CS_UNSURE,
                           "how much of %s is left is not known", pool->name);
        else
            cs_blocker_quantify(
                cs_trial_block(trial, never ? CS_BLOCKER_IMPOSSIBLE : CS_BLOCKER_LICENCE,
                               never ? CS_NEVER : CS_WAIT, "it needs %s of %s, which has %s %s",
                               cs_resource_text(trial->arena, pool, amount), pool->name,
                               cs_resource_text(trial->arena, pool, have),
                               never                                ? "in all"
                               : left < pool->left + pool->reserved ? "left outside reservations"
                                                                    : "left"),
                pool->name, cs_whole_need(pool->is_fraction, amount),
                cs_whole_supply(pool->is_fraction, have));
    }
}

static void check_pe(struct cs_trial *trial)
{
    const struct cs_pe *pe = trial->pe;
    if (!pe || pe->slots < 0 || pe->slots == CS_UNLIMITED)
        return;
    void **slot = cs_map_slot(trial->matcher->arena, &trial->matcher->pe_use, pe->name);
    if (!*slot) {
        int64_t *used = *slot = CS_NEW(trial->matcher->arena, int64_t, 1);
        CS_EACH (job, trial->occupancy->snapshot->jobs.jobs)
            if (job->state != CS_JOB_PENDING && cs_equal(job->pe, pe->name))
                *used = cs_sum(*used, job->cores);
    }
    struct cs_limit limit = {.label = cs_format(trial->arena, "the PE %s", pe->name),
                             .resource = CS_CORES,
                             .most = pe->slots};
    int64_t used = *(int64_t *)*slot;
    cs_trial_judge_limit(trial, &limit, trial->shape.tasks,
                         &(struct cs_limit_load){.used = used, .at_most = used});
}

/* Looks for a placement that the limits allow. True if those in the way can never be met by it. */
static bool place_within_limits(struct cs_trial *trial, const struct cs_ledger *ledger,
                                enum cs_stage stage)
{
    struct cs_blockers *blockers = &trial->match.blockers;
    size_t before = blockers->count;
    CS_EACH (candidate, trial->candidates)
        candidate->offers[CS_STAGE_ALLOWED] = candidate->offers[stage];
    for (int tries = 1;
         !check_limits(trial, ledger) && cs_trial_place(trial, CS_STAGE_ALLOWED, false); tries++) {
        blockers->count = before;
        if (tries == MOST_PLACEMENTS) {
            cs_trial_block(trial, CS_BLOCKER_LIMIT, CS_UNSURE,
                           "quotas rule out the first %d nodes that were tried", tries);
            break;
        }
    }
    for (size_t i = before; i < blockers->count; i++)
        if (blockers->at[i].verdict == CS_NEVER)
            return true;
    return false;
}

/* A limit on submitted jobs is checked once, as the job comes in. */
static void check_submission(struct cs_trial *trial, const struct cs_ledger *ledger)
{
    CS_EACH (user_limit, ledger->limits.all)
        if (user_limit->limit->kind == CS_LIMIT_SUBMITTED && !trial->applicant->job)
            check_limit(trial, ledger, user_limit);
}

static void check_placement(struct cs_trial *trial, struct cs_ledger ledger, enum cs_stage stage)
{
    struct cs_blockers *blockers = &trial->match.blockers;
    size_t before = blockers->count;
    ledger.has_room = stage > CS_STAGE_ROOM;
    if (!place_within_limits(trial, &ledger, stage))
        return;
    /* It is impossible only if it would be so on an empty cluster. */
    size_t found = blockers->count;
    ledger.loads = NULL;
    cs_trial_place(trial, CS_STAGE_EVER, false);
    bool never = place_within_limits(trial, &ledger, CS_STAGE_EVER);
    blockers->count = found;
    for (size_t i = before; i < found && !never; i++)
        if (blockers->at[i].verdict == CS_NEVER)
            blockers->at[i].verdict = CS_WAIT;
}

void cs_trial_check_limits(struct cs_trial *trial, enum cs_stage stage)
{
    cs_trial_place(trial, stage, false);
    check_pools(trial, trial->queue->queue->resources);
    check_pools(trial, trial->occupancy->snapshot->hosts.resources);
    check_pe(trial);
    const struct cs_ledger *ledger = cs_trial_ledger(trial);
    check_submission(trial, ledger);
    check_placement(trial, *ledger, stage);
    cs_trial_check_terms(trial);
    if (trial->reservation)
        cs_trial_check_reservation(trial);
}
