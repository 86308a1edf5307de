/* Tries a request in each of its queues, under each PE and association, and keeps the best outcome.
 */
#include <fnmatch.h>

#include "clusterstat/base/text.h"
#include "clusterstat/occupancy/routes.h"
#include "trial.h"

static void add_claim(struct cs_matcher *matcher, const char *host, struct cs_claim claim)
{
    const struct cs_host_use *use = cs_occupancy_host(matcher->occupancy, host);
    if (use)
        *CS_PUSH(matcher->arena, matcher->claims[use - matcher->occupancy->hosts.at]) = claim;
}

static void list_members(struct cs_matcher *matcher)
{
    const struct cs_occupancy *occupancy = matcher->occupancy;
    matcher->members = cs_alloc(matcher->arena, occupancy->queues.count, sizeof *matcher->members);
    CS_EACH (use, occupancy->hosts)
        CS_EACH (instance, use->host->instances) {
            __typeof__(matcher->members) members = &matcher->members[instance->queue];
            if (!members->count || members->at[members->count - 1].use != use)
                *CS_PUSH_MOVING(matcher->arena, *members) = (struct cs_member){use, instance};
        }
}

struct cs_matcher *cs_matcher_new(struct cs_arena *arena, const struct cs_occupancy *occupancy)
{
    struct cs_matcher *matcher = CS_NEW(arena, struct cs_matcher, 1);
    matcher->arena = arena;
    matcher->occupancy = occupancy;
    matcher->claims = cs_alloc(arena, occupancy->hosts.count, sizeof *matcher->claims);
    matcher->candidates = CS_NEW(arena, struct cs_candidate, occupancy->hosts.count);
    matcher->chosen = CS_NEW(arena, struct cs_candidate *, occupancy->hosts.count);
    list_members(matcher);
    CS_EACH (reservation, occupancy->snapshot->hosts.reservations)
        if (!reservation->active && (!reservation->end || reservation->end > occupancy->now))
            CS_EACH (reserved, reservation->hosts)
                add_claim(
                    matcher, reserved->host,
                    (struct cs_claim){.at = reservation->start,
                                      .cores = reserved->cores < 0 ? CS_UNLIMITED : reserved->cores,
                                      .reservation = reservation});
    if (occupancy->snapshot->config.scheduling.is_known)
        return matcher; /* plan.c books the hosts */
    CS_EACH (job, occupancy->snapshot->jobs.jobs)
        if (job->state == CS_JOB_PENDING && !job->ineligible && job->start > occupancy->now)
            CS_EACH (share, job->shares)
                add_claim(matcher, share->host,
                          (struct cs_claim){.at = job->start, .cores = CS_UNLIMITED, .job = job});
    return matcher;
}

/* Where it may be impossible for all we know, a lesser obstacle is not the answer. */
void cs_match_make_unknown(struct cs_arena *arena, struct cs_match *match,
                           const char *unknown_reason)
{
    struct cs_blockers blockers = {0};
    *CS_PUSH(arena, blockers) = (struct cs_blocker){
        .kind = CS_BLOCKER_UNKNOWN, .verdict = CS_UNSURE, .text = unknown_reason};
    CS_EACH (blocker, match->blockers)
        if (!cs_equal(blocker->text, unknown_reason)) {
            *CS_PUSH(arena, blockers) = *blocker;
            blockers.at[blockers.count - 1].verdict = CS_UNSURE;
        }
    match->blockers = blockers;
    match->verdict = CS_UNSURE;
    match->hosts.count = 0;
}

/* Whether it is impossible only for want of a queue, host or resource, and not by a rule. */
static bool rests_on_absence(const struct cs_trial *trial)
{
    return !trial->breaks_rule && trial->match.blockers.at[0].kind == CS_BLOCKER_IMPOSSIBLE;
}

/* A limit that an account's users share shows itself by the jobs that wait for it. */
static void heed_hidden_limits(struct cs_trial *trial)
{
    const struct cs_snapshot *snapshot = trial->occupancy->snapshot;
    bool may_bind = !snapshot->access.only_shared_hidden;
    CS_EACH (job, snapshot->jobs.jobs)
        may_bind |=
            job->at_shared_limit && cs_equal(job->request->account, trial->association->account);
    if (may_bind)
        cs_trial_block(trial, CS_BLOCKER_UNKNOWN, CS_UNSURE,
                       "there is room for it, but not all quotas can be read");
    else
        cs_names_add(trial->arena, &trial->match.caveats,
                     "The limits that its account's users share are hidden, but no listed job "
                     "waits for one.");
}

static void conclude(struct cs_trial *trial)
{
    struct cs_match *match = &trial->match;
    const struct cs_snapshot *snapshot = trial->occupancy->snapshot;
    const struct cs_ruling *ruling = trial->applicant->ruling;
    bool is_vouched = trial->applicant->runnable || ruling;
    if (ruling)
        cs_trial_heed_ruling(trial);
    if (!match->blockers.count && !ruling &&
        (snapshot->access.limits_hidden || !cs_snapshot_has(snapshot, CS_ACCESS)))
        heed_hidden_limits(trial);
    if (!match->blockers.count && snapshot->hosts.reservations_hidden &&
        snapshot->info[CS_HOSTS].incomplete)
        cs_trial_block(trial, CS_BLOCKER_UNKNOWN, CS_UNSURE,
                       "there is room for it, but reservations could not be read");
    struct cs_blockers found = match->blockers;
    match->blockers = (struct cs_blockers){0};
    CS_EACH (blocker, found)
        cs_blockers_add(trial->arena, &match->blockers, *blocker);
    match->verdict = match->blockers.count ? match->blockers.at[0].verdict : CS_NOW;
    match->progress = trial->progress;
    match->breaks_rule =
        match->verdict == CS_NEVER && (trial->breaks_time || !match->queue ||
                                       match->blockers.at[0].kind == CS_BLOCKER_PERMISSION);
    if (found.count)
        match->hosts.count = 0;
    if (snapshot->config.queue_rules_hidden && !is_vouched)
        match->unknown_reason = "the queues' rules cannot be read";
    else if (trial->pe_name && (!trial->pe || trial->pe->rule == CS_ALLOCATE_UNKNOWN) &&
             !is_vouched)
        match->unknown_reason =
            cs_format(trial->arena, "how %s places its slots is not known", trial->pe_name);
    const char *unseen = snapshot->info[CS_HOSTS].incomplete
                             ? "part of the cluster could not be read"
                         : match->queue ? match->queue->queue->other_hosts
                                        : NULL;
    if (match->verdict == CS_NEVER && unseen && rests_on_absence(trial)) {
        match->unknown_reason =
            cs_format(trial->arena, "%s; else %s", unseen, match->blockers.at[0].text);
        match->blockers.count = 0;
        match->verdict = CS_UNSURE;
    }
    if (match->unknown_reason && match->verdict != CS_NEVER)
        cs_match_make_unknown(trial->arena, match, match->unknown_reason);
}

int cs_match_compare(const struct cs_match *a, const struct cs_match *b)
{
    const int64_t keys[][2] = {
        {a->verdict, b->verdict},
        {a->preempts, b->preempts},
        {b->progress, a->progress},
        {(int64_t)a->blockers.count, (int64_t)b->blockers.count},
        {a->room_at ? a->room_at : CS_UNLIMITED, b->room_at ? b->room_at : CS_UNLIMITED},
    };
    for (size_t i = 0; i < CS_COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

struct search {
    struct cs_trial blank; /* what all its trials have in common */
    struct cs_match best;
    bool any;
    size_t
        too_small; /* queues of its kind, each of which is too small for a job that may span them */
};

static void consider(struct search *search, struct cs_trial *trial)
{
    conclude(trial);
    if (!search->any || cs_match_compare(&trial->match, &search->best) < 0)
        search->best = trial->match;
    search->any = true;
}

static void refuse(struct search *search, const struct cs_queue_use *queue,
                   enum cs_blocker_kind kind, enum cs_verdict verdict, const char *text)
{
    struct cs_trial trial = search->blank;
    trial.match.queue = queue;
    cs_trial_block(&trial, kind, verdict, "%s", text);
    consider(search, &trial);
}

static void note_partial_offers(struct cs_trial *trial)
{
    if (!trial->pe || trial->shape.hosts_max == 1 || trial->applicant->job ||
        trial->applicant->brief || !trial->match.blockers.count || trial->breaks_rule ||
        !trial->candidates.count)
        return;
    enum cs_blocker_kind kind = trial->match.blockers.at[0].kind;
    if (kind != CS_BLOCKER_IMPOSSIBLE && kind != CS_BLOCKER_RESOURCES)
        return;
    cs_trial_first_failing_stage(trial);
    CS_EACH (candidate, trial->candidates)
        *CS_PUSH(trial->arena, trial->match.partial_offers) =
            (struct cs_host_offer){candidate->use, candidate->offers[CS_STAGE_EVER].tasks.most,
                                   candidate->offers[CS_STAGE_UNPLANNED].tasks.most};
}

static void try_pe(struct search *search, struct cs_trial trial, const char *name,
                   const struct cs_pe *pe)
{
    trial.pe_name = name;
    trial.pe = pe;
    cs_trial_run(&trial);
    note_partial_offers(&trial);
    if (pe && trial.shape.hosts_max > 1 && trial.candidates.count &&
        !trial.match.could_hold.count && trial.match.blockers.count &&
        trial.match.blockers.at[0].is_quantity && !trial.applicant->brief)
        search->too_small++;
    consider(search, &trial);
}

static void try_association(struct search *search, const struct cs_queue_use *queue,
                            const struct cs_association *association)
{
    struct cs_trial trial = search->blank;
    trial.queue = queue;
    trial.association = association;
    bool tried = false;
    CS_EACH (pe, trial.occupancy->snapshot->config.pes)
        if (trial.request->pe && fnmatch(trial.request->pe, pe->name, 0) == 0) {
            try_pe(search, trial, pe->name, pe);
            tried = true;
        }
    if (!tried)
        try_pe(search, trial, trial.request->pe, NULL);
    CS_EACH (reservation, trial.occupancy->snapshot->hosts.reservations)
        if (search->best.verdict != CS_NOW && cs_trial_is_attracted(&trial, reservation)) {
            trial.reservation = reservation;
            try_pe(search, trial, trial.request->pe, NULL);
        }
}

/* A copy of one of the applicant's associations with what the request names, or NULL if they
 * differ. */
static const struct cs_association *association_for(struct cs_arena *arena,
                                                    const struct cs_association *own,
                                                    const struct cs_request *request,
                                                    bool any_will_do)
{
    if ((request->account && !cs_equal(request->account, own->account) && !own->account_unknown &&
         !any_will_do) ||
        (request->qos && !cs_equal(request->qos, own->qos) && !own->qos_unknown && !any_will_do))
        return NULL;
    struct cs_association *association = CS_NEW(arena, struct cs_association, 1);
    *association = *own;
    association->unconfirmed |= request->qos && own->qos_unknown;
    association->account = request->account ? request->account : own->account;
    association->qos = request->qos ? request->qos : own->qos;
    association->group = request->group;
    association->in_reservation = request->reservation;
    association->account_unknown &= !request->account;
    association->qos_unknown &= !request->qos;
    return association;
}

static const char *lack_of_association(struct cs_arena *arena,
                                       const struct cs_credentials *credentials,
                                       const struct cs_request *request)
{
    const char *user = credentials->viewer.name, *noun = cs_account_noun(credentials->access);
    if (!credentials->access->accounts_by_rule || !request->account)
        return cs_format(arena, "%s has no %s", user,
                         credentials->associations.count ? "such account or QOS" : noun);
    if (!cs_map_get(&credentials->accounts, request->account))
        return cs_format(arena, "there is no %s %s", noun, request->account);
    return cs_format(arena, "%s may not use the %s %s", user, noun, request->account);
}

static void try_queue(struct search *search, const struct cs_queue_use *queue)
{
    struct cs_arena *arena = search->blank.arena;
    const struct cs_request *request = search->blank.request;
    const struct cs_credentials *credentials = search->blank.applicant->credentials;
    if (search->blank.applicant->job) {
        try_association(
            search, queue,
            association_for(arena, &(struct cs_association){.is_default = true}, request, true));
        return;
    }
    const struct cs_viewer *viewer = &credentials->viewer;
    if (request->group && viewer->groups_known && !cs_names_has(viewer->groups, request->group)) {
        refuse(search, queue, CS_BLOCKER_PERMISSION, CS_NEVER,
               cs_format(arena, "%s is not in the group %s", viewer->name, request->group));
        return;
    }
    bool tried = false;
    for (int defaults = 1; defaults >= 0; defaults--)
        CS_EACH (own, credentials->associations) {
            if (own->is_default != defaults || (tried && search->best.verdict == CS_NOW))
                continue;
            const struct cs_association *association =
                association_for(arena, own, request,
                                !own->account && !credentials->access->accounts_required &&
                                    !credentials->access->accounts_by_rule);
            if (association)
                try_association(search, queue, association);
            tried = tried || association;
        }
    if (!tried)
        refuse(search, queue, CS_BLOCKER_PERMISSION, CS_NEVER,
               lack_of_association(arena, credentials, request));
}

static void follow_route(struct search *search, const struct cs_queue_use *route, bool is_shut)
{
    struct cs_arena *arena = search->blank.arena;
    const struct cs_occupancy *occupancy = search->blank.occupancy;
    struct search beyond = {.blank = search->blank};
    const bool *reached = cs_destinations(arena, occupancy, route);
    CS_EACH (destination, occupancy->queues)
        if (reached[destination - occupancy->queues.at] && !destination->queue->routes_to.count)
            try_queue(&beyond, destination);
    if (is_shut && !(beyond.any && beyond.best.verdict == CS_NEVER)) {
        refuse(search, route, CS_BLOCKER_QUEUE_CLOSED, CS_ACTION,
               cs_format(arena, "the routing queue %s passes no jobs on", route->queue->name));
    } else if (beyond.any && (!search->any || cs_match_compare(&beyond.best, &search->best) < 0)) {
        search->best = beyond.best;
        search->any = true;
    }
}

static void try_named_queue(struct search *search, const struct cs_queue_use *use)
{
    struct cs_arena *arena = search->blank.arena;
    const struct cs_queue *queue = use->queue;
    bool enters = search->blank.applicant->enters;
    if (enters && queue->routed_only && !search->blank.applicant->is_routed) {
        refuse(search, use, CS_BLOCKER_PERMISSION, CS_NEVER,
               cs_format(arena, "%s takes jobs only from a routing queue", queue->name));
    } else if (!queue->routes_to.count) {
        try_queue(search, use);
    } else {
        follow_route(search, use, !queue->dispatching || (enters && !queue->accepting));
    }
}

static const struct cs_reservation *find_reservation(const struct cs_hosts_part *part,
                                                     const char *name)
{
    CS_EACH (reservation, part->reservations)
        if (cs_equal(reservation->id, name) || cs_equal(reservation->name, name))
            return reservation;
    return NULL;
}

static void try_all_queues(struct search *search)
{
    const struct cs_trial *blank = &search->blank;
    const struct cs_request *request = blank->request;
    if (request->reservation && !blank->reservation) {
        bool hidden =
            blank->occupancy->snapshot->hosts.reservations_hidden || blank->applicant->job;
        refuse(search, NULL, hidden ? CS_BLOCKER_UNKNOWN : CS_BLOCKER_IMPOSSIBLE,
               hidden ? CS_UNSURE : CS_NEVER,
               cs_format(blank->arena, "no reservation %s is listed", request->reservation));
        return;
    }
    CS_EACH (name, request->queues) {
        const struct cs_queue_use *queue = cs_occupancy_queue(blank->occupancy, *name);
        if (queue)
            try_named_queue(search, queue);
        else
            refuse(search, NULL, CS_BLOCKER_IMPOSSIBLE, CS_NEVER,
                   cs_format(blank->arena, "there is no %s %s",
                             cs_queue_noun(blank->occupancy->snapshot), *name));
    }
    CS_EACH (queue, blank->occupancy->queues)
        if (!request->queues.count && !queue->queue->routes_to.count)
            try_queue(search, queue);
    if (!search->any)
        refuse(search, NULL, CS_BLOCKER_UNKNOWN, CS_UNSURE,
               cs_trial_worded(blank, "it has no {queue} on this cluster"));
}

static void add_filter_caveat(struct search *search)
{
    struct cs_arena *arena = search->blank.arena;
    const char *filter = search->blank.occupancy->snapshot->config.unseen_filter;
    if (filter && !search->blank.applicant->job)
        cs_names_add(
            arena, &search->best.caveats,
            cs_format(arena, "This leaves out %s, which may refuse or change the job.", filter));
}

struct cs_match cs_match_request(struct cs_matcher *matcher, struct cs_arena *arena,
                                 const struct cs_applicant *applicant,
                                 const struct cs_request *request)
{
    struct search search = {.blank = {.matcher = matcher,
                                      .arena = arena,
                                      .occupancy = matcher->occupancy,
                                      .applicant = applicant,
                                      .request = request}};
    if (request->reservation)
        search.blank.reservation =
            find_reservation(&matcher->occupancy->snapshot->hosts, request->reservation);
    if (request->refusal) {
        search.blank.breaks_rule = true;
        refuse(&search, NULL, request->refused_by_limit ? CS_BLOCKER_LIMIT : CS_BLOCKER_IMPOSSIBLE,
               CS_NEVER, request->refusal);
        if (request->refused_need)
            cs_blocker_quantify(search.best.blockers.at, NULL, request->refused_need,
                                request->refused_most);
        add_filter_caveat(&search);
        return search.best;
    }
    try_all_queues(&search);
    add_filter_caveat(&search);
    CS_EACH (caveat, request->caveats)
        cs_names_add_once(arena, &search.best.caveats, *caveat);
    if (request->deferral && (search.best.verdict == CS_NOW || search.best.verdict == CS_WAIT)) {
        cs_blockers_add(arena, &search.best.blockers,
                        (struct cs_blocker){.kind = CS_BLOCKER_HOLD,
                                            .verdict = CS_WAIT,
                                            .text = request->deferral});
        search.best.verdict = CS_WAIT;
        search.best.hosts.count = 0;
    }
    bool is_settled = cs_ruling_settles(applicant, &search.best);
    if (is_settled && (request->unevaluated.count || request->conditions.count))
        search.best.hosts.count = 0; /* it may not suit them all */
    if (request->conditions.count && !is_settled && search.best.verdict == CS_NOW)
        cs_match_make_unknown(arena, &search.best,
                              cs_format(arena,
                                        "there is room for it, but clusterstat cannot evaluate %s",
                                        cs_names_join(arena, request->conditions, ", ")));
    else if (request->unevaluated.count && !is_settled && !search.best.breaks_rule)
        cs_match_make_unknown(arena, &search.best,
                              cs_format(arena, "clusterstat cannot evaluate %s",
                                        cs_names_join(arena, request->unevaluated, ", ")));
    else if (search.best.verdict == CS_NEVER && search.too_small > 1 && !applicant->ruling)
        cs_match_make_unknown(
            arena, &search.best,
            cs_trial_worded(&search.blank,
                            "no one {queue} is large enough, though it might span several"));
    else if (search.best.verdict == CS_NEVER && applicant->runnable &&
             (applicant->job || !applicant->ruling) &&
             search.best.blockers.at[0].kind != CS_BLOCKER_LIMIT)
        cs_match_make_unknown(
            arena, &search.best,
            "the scheduler says that it can run, though the figures say otherwise");
    return search.best;
}
