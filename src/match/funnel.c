/* The stages of a trial, and the blocker that each gives. */
#include <inttypes.h>

#include "clusterstat/base/hostlist.h"
#include "clusterstat/base/text.h"
#include "line.h"

enum {
    PLAN_MARGIN = 600,   /* seconds; backfill plans in coarse steps */
    CLOSING_MARGIN = 60, /* seconds; a job is allowed that long to start and to clean up */
    PROGRESS_SIZE = 20,  /* beyond the reasons of eligibility.c */
};

/* Gives the rule that shuts the applicant out of some host, or leaves it in doubt. */
static const struct cs_rule *judge_access(struct cs_trial *trial)
{
    const struct cs_applicant *applicant = trial->applicant;
    const struct cs_credentials *credentials = applicant->credentials;
    const struct cs_rule *culprit = NULL;
    enum cs_tristate common = cs_association_may_use(credentials, trial->association,
                                                     trial->queue->queue, NULL, NULL, &culprit);
    /* A queue that has taken a job has checked its own rules. */
    if (common == CS_MAYBE && !applicant->enters && trial->request->queues.count)
        common = CS_YES;
    const struct cs_rules none = {0};
    const struct cs_rules others[] = {
        trial->pe ? trial->pe->access : none,
        trial->reservation && applicant->enters ? trial->reservation->access : none};
    for (size_t i = 0; i < CS_COUNT_OF(others) && common != CS_NO; i++) {
        enum cs_tristate admits =
            cs_rules_admit(others[i], credentials, trial->association, &culprit);
        common = CS_MIN(common, admits);
    }
    CS_EACH (candidate, trial->candidates) {
        const struct cs_rule **blame = common == CS_NO ? NULL : &culprit;
        enum cs_tristate host =
            cs_rules_admit(candidate->use->host->access, credentials, trial->association, blame);
        enum cs_tristate instance =
            cs_rules_admit(candidate->instance->access, credentials, trial->association, blame);
        /* A job that is already queued goes wherever the scheduler lets it, whatever the policy. */
        enum cs_tristate policy =
            applicant->enters ? cs_site_admits(credentials, candidate->use->host, blame) : CS_YES;
        candidate->access = CS_MIN(CS_MIN(common, policy), CS_MIN(host, instance));
        if (candidate->access == CS_MAYBE && applicant->runnable)
            candidate->access = CS_YES;
    }
    return culprit;
}

static bool could_ever_run(struct cs_trial *trial)
{
    const struct cs_rule *culprit = judge_access(trial);
    bool admitted = false;
    CS_EACH (candidate, trial->candidates) {
        cs_trial_supply(trial, candidate);
        struct cs_offer *offers = candidate->offers;
        offers[CS_STAGE_PROBE] = offers[CS_STAGE_EVER] =
            cs_offer_of(&trial->shape, candidate, &candidate->ever, CS_ALL_DIMENSIONS);
        if (candidate->access != CS_YES)
            offers[CS_STAGE_EVER].tasks.sure = 0;
        if (candidate->access == CS_NO)
            offers[CS_STAGE_EVER].tasks.most = 0;
        if (candidate->access == CS_MAYBE)
            candidate->unknown_reason = "whether its user may run jobs there cannot be told";
        admitted = admitted || candidate->access != CS_NO;
    }
    trial->progress = PROGRESS_SIZE;
    bool shaped = cs_trial_check_shape(trial);
    trial->breaks_rule = !shaped;
    if (shaped && cs_trial_place(trial, CS_STAGE_EVER, false))
        return true;
    bool fits = shaped && cs_trial_place(trial, CS_STAGE_PROBE, false);
    trial->progress += fits;
    if (fits || !admitted)
        cs_trial_block(trial, CS_BLOCKER_PERMISSION, CS_NEVER, "%s may not use %s%s%s%s",
                       trial->applicant->credentials->viewer.name, trial->queue->queue->name,
                       culprit && culprit->label ? " (" : "",
                       culprit && culprit->label ? culprit->label : "",
                       culprit && culprit->label ? ")" : "");
    if (shaped && !fits)
        cs_trial_explain_shortage(trial, true);
    return false;
}

/* Being full, out of memory or held by one job is a want of room, and no closure. */
static enum cs_cause closure_of(const struct cs_trial *trial, const struct cs_candidate *candidate)
{
    const enum cs_cause causes[] = {
        candidate->use->host->cause, candidate->use->cause,
        cs_instance_cause(&trial->occupancy->snapshot->hosts, candidate->instance)};
    enum cs_cause closure = candidate->unsuited_now ? CS_CAUSE_LOAD : CS_OPEN;
    for (size_t i = 0; i < CS_COUNT_OF(causes); i++) {
        bool is_own = candidate->reserved && trial->reservation->active &&
                      (causes[i] == CS_CAUSE_RESERVED ||
                       (trial->reservation->maintenance && causes[i] == CS_CAUSE_ADMIN));
        if (!is_own && (causes[i] > CS_CAUSE_FULL || causes[i] == CS_CAUSE_LOAD))
            closure = CS_MAX(closure, causes[i]);
    }
    bool reopens = closure == CS_CAUSE_ADMIN && candidate->use->host->in_maintenance;
    return reopens ? CS_CAUSE_RESERVED : closure;
}

static bool stands_in_the_way(const struct cs_trial *trial, const struct cs_claim *claim,
                              int64_t time)
{
    const struct cs_job *own = trial->applicant->job;
    if (cs_sum(cs_sum(trial->occupancy->now, time), claim->job ? PLAN_MARGIN : 0) <= claim->at)
        return false;
    if (!claim->job)
        return cs_trial_yields_to(trial, claim->reservation);
    /* A higher tier is served first, and the plans of lower ones are then made around it. */
    const struct cs_queue *its = cs_index_queue(&trial->occupancy->index, claim->job->queue);
    if (its && its->tier < trial->queue->queue->tier)
        return false;
    if (own && claim->inferred)
        return claim->job->priority > own->priority;
    return !own || !(cs_equal(own->id, claim->job->id) ||
                     (own->start > trial->occupancy->now && own->start <= claim->at));
}

/* What the scheduler plans with for a job that does not say how long it runs, or 0. */
static int64_t assumed_time(const struct cs_trial *trial)
{
    bool says = trial->request->time_limit >= 0 || trial->request->least_time > 0;
    return says ? 0 : CS_MAX(trial->occupancy->snapshot->config.scheduling.assumed_time, 0);
}

static int64_t time_on(const struct cs_trial *trial, const struct cs_candidate *candidate)
{
    if (assumed_time(trial))
        return assumed_time(trial);
    return trial->request->time_limit < 0 && candidate->instance->time_limit >= 0
               ? CS_MIN(trial->shape.time, candidate->instance->time_limit)
               : trial->shape.time;
}

/* The most cores of a host that reservations take at one time before the job would end. */
static int64_t peak_reserved(const struct cs_trial *trial, const struct cs_candidate *candidate)
{
    size_t host = (size_t)(candidate->use - trial->occupancy->hosts.at);
    int64_t peak = 0;
    CS_EACH (claim, trial->matcher->claims[host]) {
        if (claim->job || !stands_in_the_way(trial, claim, time_on(trial, candidate)))
            continue;
        int64_t cores = claim->cores;
        CS_EACH (other, trial->matcher->claims[host])
            if (other != claim && !other->job && other->at <= claim->at &&
                (!other->reservation->end || other->reservation->end > claim->at))
                cores = cs_sum(cores, other->cores);
        peak = CS_MAX(peak, cores);
    }
    return peak;
}

/* The earliest of the reservations, or of the plans, that take a host before the job would end. */
static const struct cs_claim *first_claim(const struct cs_trial *trial,
                                          const struct cs_candidate *candidate, bool plans)
{
    int64_t time = time_on(trial, candidate);
    const struct cs_claim *first = NULL;
    CS_EACH (claim, trial->matcher->claims[candidate->use - trial->occupancy->hosts.at])
        if ((claim->job != NULL) == plans && stands_in_the_way(trial, claim, time) &&
            (!first || claim->at < first->at))
            first = claim;
    return first;
}

static bool closes_too_soon(const struct cs_trial *trial, const struct cs_candidate *candidate)
{
    int64_t closes_at = candidate->instance->closes_at;
    return closes_at > 0 &&
           cs_sum(trial->occupancy->now + CLOSING_MARGIN, time_on(trial, candidate)) > closes_at;
}

static void make_offers(const struct cs_trial *trial, struct cs_candidate *candidate)
{
    const struct cs_offer nothing = {0};
    struct cs_offer *offers = candidate->offers;
    candidate->closure = closure_of(trial, candidate);
    offers[CS_STAGE_REOPENS] =
        candidate->closure < CS_CAUSE_ADMIN ? offers[CS_STAGE_EVER] : nothing;
    offers[CS_STAGE_SERVICE] = offers[CS_STAGE_ROOM] =
        candidate->closure == CS_OPEN ? offers[CS_STAGE_EVER] : nothing;
    if (offers[CS_STAGE_ROOM].tasks.most)
        offers[CS_STAGE_ROOM] =
            cs_offer_least(offers[CS_STAGE_ROOM], cs_offer_of(&trial->shape, candidate,
                                                              &candidate->now, CS_ALL_DIMENSIONS));
    offers[CS_STAGE_UNPLANNED] = offers[CS_STAGE_UNRESERVED] = offers[CS_STAGE_ROOM];
    if (!offers[CS_STAGE_ROOM].tasks.most)
        return;

    if (first_claim(trial, candidate, false)) {
        struct cs_supply rest = candidate->now;
        cs_take(&rest, (struct cs_held){.cores = peak_reserved(trial, candidate)});
        offers[CS_STAGE_UNRESERVED] = cs_offer_least(
            offers[CS_STAGE_ROOM], cs_offer_of(&trial->shape, candidate, &rest, CS_ALL_DIMENSIONS));
    }
    if (closes_too_soon(trial, candidate))
        offers[CS_STAGE_UNRESERVED] = nothing;
    if (candidate->instance->closes_at < 0) {
        offers[CS_STAGE_UNRESERVED].tasks.sure = 0;
        candidate->unknown_reason = "when its queue's calendar next closes it is not known";
    }
    offers[CS_STAGE_UNPLANNED] =
        first_claim(trial, candidate, true) ? nothing : offers[CS_STAGE_UNRESERVED];
    if (trial->is_in_line) {
        cs_line_restrict(trial, candidate);
    } else if (candidate->use->host->promised_to && !candidate->use->until &&
               !trial->applicant->job) {
        offers[CS_STAGE_UNPLANNED].tasks.sure = 0;
        candidate->unknown_reason =
            cs_format(trial->arena, "%s is open only until %s, at a time that is not known",
                      candidate->use->host->short_name, candidate->use->host->promised_to);
    }
}

static void explain_closure(struct cs_trial *trial, enum cs_stage stage)
{
    struct cs_arena *arena = trial->arena;
    struct cs_names names = {0}, causes = {0};
    const struct cs_candidate *last = NULL;
    CS_EACH (candidate, trial->candidates)
        if (cs_can_use(&trial->shape, candidate, stage - 1) &&
            !cs_can_use(&trial->shape, candidate, stage)) {
            cs_names_add(arena, &names, candidate->use->host->short_name);
            cs_names_add_once(arena, &causes, cs_cause_name(candidate->closure));
            last = candidate;
        }
    bool reserved = last && causes.count == 1 && last->closure == CS_CAUSE_RESERVED;
    const char *detail = names.count == 1 && last && *last->use->detail
                             ? cs_format(arena, ": %s", last->use->detail)
                             : "";
    cs_trial_block(trial, reserved ? CS_BLOCKER_RESERVATION : CS_BLOCKER_HOSTS_CLOSED,
                   stage == CS_STAGE_REOPENS ? CS_ACTION : CS_WAIT,
                   "it cannot do without %s%s, which %s closed (%s%s)",
                   names.count > 1 ? "some of " : "", cs_hostlist_brief(arena, names),
                   names.count > 1 ? "are" : "is", cs_names_join(arena, causes, ", "), detail)
        ->topic = "closed nodes";
}

static const char *run_time_text(const struct cs_trial *trial)
{
    int64_t assumed = assumed_time(trial), time = assumed ? assumed : trial->shape.time;
    if (time == CS_UNLIMITED)
        return "it has no time limit";
    return cs_format(trial->arena, "%s %s",
                     assumed ? "without a time limit it is taken to run for" : "it may run for",
                     cs_duration_text(trial->arena, time));
}

static void explain_closing(struct cs_trial *trial)
{
    int64_t latest = 0;
    CS_EACH (candidate, trial->candidates)
        if (cs_can_use(&trial->shape, candidate, CS_STAGE_ROOM) &&
            closes_too_soon(trial, candidate))
            latest = CS_MAX(latest, candidate->instance->closes_at);
    if (latest)
        cs_trial_block(trial, CS_BLOCKER_QUEUE_CLOSED, CS_WAIT,
                       "%s, and a calendar closes %s from %s", run_time_text(trial),
                       trial->queue->queue->name,
                       cs_time_text(trial->arena, latest, trial->occupancy->now))
            ->topic = "its queue's next window";
}

static void explain_claim(struct cs_trial *trial, enum cs_stage stage)
{
    struct cs_arena *arena = trial->arena;
    const struct cs_claim *latest = NULL;
    struct cs_names names = {0};
    CS_EACH (candidate, trial->candidates) {
        const struct cs_claim *claim =
            cs_can_use(&trial->shape, candidate, stage - 1)
                ? first_claim(trial, candidate, stage == CS_STAGE_UNPLANNED)
                : NULL;
        if (!claim)
            continue;
        cs_names_add(arena, &names, candidate->use->host->short_name);
        latest = !latest || claim->at > latest->at ? claim : latest;
    }
    if (stage == CS_STAGE_UNRESERVED)
        explain_closing(trial);
    if (!latest)
        return;
    const char *runs = run_time_text(trial);
    const char *from =
        latest->at > trial->occupancy->now
            ? cs_format(arena, " from %s", cs_time_text(arena, latest->at, trial->occupancy->now))
            : "";
    struct cs_blocker *blocker = cs_trial_block(
        trial, latest->job ? CS_BLOCKER_PRIORITY : CS_BLOCKER_RESERVATION, CS_WAIT,
        "%s, and the room on %s is kept for %s %s%s", runs, cs_hostlist_brief(arena, names),
        latest->job                        ? "job"
        : latest->reservation->maintenance ? "maintenance"
                                           : "reservation",
        latest->job ? latest->job->id : latest->reservation->name, from);
    if (!latest->job && latest->reservation->floats)
        blocker->text = cs_format(arena, "%s, a time that moves on with the clock", blocker->text);
    blocker->topic = latest->job ? "its turn" : "a reservation to pass";
    blocker->inferred = latest->inferred;
}

enum cs_stage cs_trial_first_failing_stage(struct cs_trial *trial)
{
    CS_EACH (candidate, trial->candidates)
        make_offers(trial, candidate);
    enum cs_stage stage = CS_STAGE_REOPENS;
    while (stage < CS_STAGE_ALLOWED && cs_trial_place(trial, stage, false))
        stage++;
    return stage;
}

/* Whether something other than its hosts stops it, so that their state is beside the point. */
static bool is_shut_out(struct cs_trial *trial)
{
    const struct cs_queue *queue = trial->queue->queue;
    const struct cs_reservation *reservation = trial->reservation;
    if (reservation && !reservation->active && !reservation->any_time) {
        cs_trial_block(trial, CS_BLOCKER_RESERVATION, CS_WAIT, "reservation %s begins %s",
                       reservation->name,
                       cs_time_text(trial->arena, reservation->start, trial->occupancy->now))
            ->topic = "its reservation";

        return true;
    }
    bool refuses = !queue->accepting && trial->applicant->enters;
    if (refuses || !queue->dispatching) {
        bool reopens = !refuses && trial->candidates.at[0].instance->cause == CS_CAUSE_WINDOW;
        cs_trial_block(trial, CS_BLOCKER_QUEUE_CLOSED, reopens ? CS_WAIT : CS_ACTION,
                       "%s %s no jobs%s", queue->name, refuses ? "takes" : "starts",
                       reopens ? " outside its window" : "")
            ->topic = cs_trial_worded(trial, "its {queue}");
    } else if (!queue->accepting) {
        cs_trial_block(trial, CS_BLOCKER_UNKNOWN, CS_UNSURE,
                       "%s is draining, and the room in it is not known", queue->name);
    }
    return !queue->accepting || !queue->dispatching;
}

static const char *unknown_reason_at(struct cs_trial *trial, enum cs_stage stage)
{
    if (cs_trial_place(trial, stage, true) || !cs_trial_place(trial, stage, false))
        return NULL;
    CS_EACH (each, trial->chosen)
        if ((*each)->unknown_reason)
            return (*each)->unknown_reason;
    return "some of its nodes' figures are not known";
}

static void count_funnel(struct cs_trial *trial, enum cs_stage last)
{
    static const struct {
        enum cs_stage stage;
        const char *step, *text;
    } steps[] = {
        {CS_STAGE_EVER, "could_hold", "could hold it"},
        {CS_STAGE_SERVICE, "in_service", "in service"},
        {CS_STAGE_ROOM, "has_room", "with room"},
        {CS_STAGE_UNPLANNED, "free_long_enough", "free for long enough"},
    };
    int64_t before = 0;
    for (size_t i = 0; i < CS_COUNT_OF(steps) && steps[i].stage <= last; i++) {
        int64_t hosts = 0;
        CS_EACH (candidate, trial->candidates)
            hosts += cs_can_use(&trial->shape, candidate, steps[i].stage);
        if (steps[i].stage <= CS_STAGE_ROOM || hosts != before)
            *CS_PUSH(trial->arena, trial->match.funnel) =
                (struct cs_funnel_step){steps[i].step, steps[i].text, hosts};
        before = hosts;
    }
}

static void run_stages(struct cs_trial *trial)
{
    struct cs_match *match = &trial->match;
    enum cs_stage stage = cs_trial_first_failing_stage(trial);
    if (stage == CS_STAGE_ROOM && cs_trial_preempt(trial)) {
        stage = cs_trial_first_failing_stage(trial);
        match->preempts = stage == CS_STAGE_ALLOWED;
    }
    trial->progress = CS_PROGRESS_STAGES + (int)stage;
    if (stage <= CS_STAGE_SERVICE)
        explain_closure(trial, stage);
    else if (stage == CS_STAGE_ROOM && trial->applicant->brief)
        cs_trial_block(trial, CS_BLOCKER_RESOURCES, CS_WAIT, "there is no room");
    else if (stage == CS_STAGE_ROOM)
        cs_trial_explain_shortage(trial, false);
    else if (stage == CS_STAGE_UNPLANNED && trial->is_in_line)
        cs_line_explain(trial);
    else if (stage < CS_STAGE_ALLOWED)
        explain_claim(trial, stage);
    cs_trial_check_limits(trial, stage == CS_STAGE_ALLOWED ? CS_STAGE_UNPLANNED : CS_STAGE_EVER);

    if (stage == CS_STAGE_ROOM && match->blockers.count == 1 && cs_trial_might_preempt(trial))
        match->unknown_reason = cs_trial_worded(
            trial, "it lacks room, but its {queue}'s priority may let it preempt other jobs");

    const char *unknown_reason =
        match->blockers.count ? NULL : unknown_reason_at(trial, CS_STAGE_ALLOWED);
    if (unknown_reason)
        cs_trial_block(trial, CS_BLOCKER_UNKNOWN, CS_UNSURE, "%s", unknown_reason);
    if (!match->blockers.count)
        CS_EACH (each, trial->chosen)
            *CS_PUSH(trial->arena, match->placed) = (*each)->use;
    if (!match->blockers.count)
        CS_EACH (candidate, trial->candidates) {
            struct cs_offer *offer = &candidate->offers[CS_STAGE_ALLOWED];
            *offer = (struct cs_offer){{offer->tasks.sure, offer->tasks.sure},
                                       {offer->gpus.sure, offer->gpus.sure}};
            if (!cs_can_use(&trial->shape, candidate, CS_STAGE_ALLOWED))
                continue;
            *CS_PUSH(trial->arena, match->hosts) = candidate->use;
            if ((trial->qos && trial->qos->yields_to.count) ||
                cs_is_guest(trial->occupancy, trial->applicant->credentials, candidate->use->host,
                            trial->queue->queue))
                cs_names_add(trial->arena, &match->guest_hosts, candidate->use->host->short_name);
        }
    if (trial->applicant->brief)
        return;
    count_funnel(trial, CS_STAGE_UNPLANNED);
    if (stage <= CS_STAGE_ROOM)
        cs_trial_find_closest(trial);
    if (stage == CS_STAGE_ROOM) {
        match->room_at = cs_trial_room_at(trial);
        cs_trial_preempt_later(trial);
        cs_trial_reclaim(trial);
    }
}

bool cs_trial_begin(struct cs_trial *trial)
{
    cs_trial_settle_shape(trial);
    if (!cs_trial_find_candidates(trial) || !could_ever_run(trial))
        return false;
    trial->is_in_line =
        trial->occupancy->snapshot->config.scheduling.is_known && !trial->reservation;
    if (trial->is_in_line) {
        struct cs_turn *turn = CS_NEW(trial->arena, struct cs_turn, 1);
        *turn = trial->turn = cs_trial_turn(trial);
        trial->match.turn = turn;
        trial->match.priority = turn->priority;
        trial->is_reached = cs_line_reaches(trial->matcher, turn, false);
        trial->time_in_line = cs_trial_time_in_line(trial);
    }
    return true;
}

void cs_trial_run(struct cs_trial *trial)
{
    struct cs_match *match = &trial->match;
    match->queue = trial->queue;
    match->association = trial->association;
    *CS_PUSH(trial->arena, match->funnel) = (struct cs_funnel_step){
        "in_queue", cs_format(trial->arena, "in %s", trial->queue->queue->name),
        trial->queue->tally.nodes};
    if (!cs_trial_begin(trial)) {
        *CS_PUSH(trial->arena, match->funnel) =
            (struct cs_funnel_step){"could_hold", "could hold it", 0};
        return;
    }
    match->unknown_reason =
        trial->applicant->runnable ? NULL : unknown_reason_at(trial, CS_STAGE_EVER);
    if (!trial->applicant->brief)
        CS_EACH (candidate, trial->candidates)
            if (cs_can_use(&trial->shape, candidate, CS_STAGE_EVER) &&
                (candidate->required || (int64_t)trial->shape.required < trial->shape.hosts_min))
                *CS_PUSH(trial->arena, match->could_hold) = candidate->use;
    trial->progress = CS_PROGRESS_STAGES;
    if (!is_shut_out(trial)) {
        run_stages(trial);
        return;
    }
    cs_trial_check_limits(trial, CS_STAGE_EVER);
    count_funnel(trial, CS_STAGE_EVER);
}
