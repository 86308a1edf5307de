/* What the jobs ahead in line leave for a request. */
#include "line.h"

#include <inttypes.h>

#include "clusterstat/base/hostlist.h"
#include "clusterstat/base/text.h"

enum {
    NEXT_PASS = 30 /* seconds until a pass looks at a new job, as a rule */
};

static const struct cs_scheduling *scheduling_of(const struct cs_matcher *matcher)
{
    return &matcher->occupancy->snapshot->config.scheduling;
}

int cs_turn_compare(const struct cs_turn *a, const struct cs_turn *b)
{
    if (a->queue->tier != b->queue->tier)
        return a->queue->tier > b->queue->tier ? -1 : 1;
    if (a->priority != b->priority)
        return a->priority > b->priority ? -1 : 1;
    if (a->submitted != b->submitted)
        return a->submitted < b->submitted ? -1 : 1;
    return cs_natural_compare(a->job ? a->job->id : NULL, b->job ? b->job->id : NULL);
}

/* What is not known adds nothing, so a job is never put ahead of its real place. */
static double new_priority(const struct cs_trial *trial, const char *user)
{
    const struct cs_qos *qos = trial->qos;
    int64_t of_membership = 0;
    CS_EACH (membership, trial->occupancy->snapshot->access.memberships)
        if (cs_equal(membership->user, user) &&
            cs_equal(membership->account, trial->association->account) &&
            (!membership->queue || cs_equal(membership->queue, trial->queue->queue->name)))
            of_membership = CS_MAX(of_membership, membership->priority);
    return (double)trial->request->priority + (double)of_membership +
           (qos ? (double)qos->priority : 0);
}

struct cs_turn cs_trial_turn(const struct cs_trial *trial)
{
    const struct cs_job *job = trial->applicant->job;
    const char *user = trial->applicant->credentials->viewer.name;
    return (struct cs_turn){
        .job = job,
        .queue = trial->queue->queue,
        .user = user,
        .account = trial->association->account,
        .priority = job ? job->priority : new_priority(trial, user),
        .submitted = job ? job->submitted : CS_UNLIMITED,
    };
}

static bool is_ahead(const struct cs_turn *other, const struct cs_turn *own)
{
    bool is_itself = own->job && cs_equal(other->job->id, own->job->id);
    return !is_itself && cs_turn_compare(other, own) < 0;
}

struct turns {
    const struct cs_turn **at;
    size_t count;
};

bool cs_line_reaches(struct cs_matcher *matcher, const struct cs_turn *turn, bool counts)
{
    const struct cs_scheduling *scheduling = scheduling_of(matcher);
    const struct {
        int64_t most;
        const char *user, *other;
    } depths[] = {
        {scheduling->depth, NULL, NULL},
        {scheduling->user_depth, turn->user, NULL},
        {scheduling->queue_depth, NULL, turn->queue->name},
        {scheduling->user_queue_depth, turn->user, turn->queue->name},
        {scheduling->account_depth, turn->user, turn->account},
    };
    struct turns *lists[CS_COUNT_OF(depths)] = {NULL};
    for (size_t i = 0; scheduling->backfills && matcher->line && i < CS_COUNT_OF(depths); i++) {
        if (depths[i].most <= 0)
            continue;
        struct cs_pool *pool = &matcher->line->tested;
        cs_pool_key_number(pool, i);
        cs_pool_key(pool, depths[i].user);
        cs_pool_key(pool, depths[i].other);
        if (!(lists[i] = cs_pool_find(pool)))
            cs_pool_keep(pool, lists[i] = CS_NEW(matcher->arena, struct turns, 1));
        if ((int64_t)lists[i]->count >= depths[i].most &&
            (counts || is_ahead(lists[i]->at[depths[i].most - 1], turn)))
            return false;
    }
    for (size_t i = 0; counts && i < CS_COUNT_OF(depths); i++)
        if (lists[i])
            *CS_PUSH(matcher->arena, *lists[i]) = turn;
    return scheduling->backfills;
}

int64_t cs_trial_time_in_line(const struct cs_trial *trial)
{
    const struct cs_qos *qos = trial->qos;
    if (qos && qos->no_reserve)
        return CS_MINUTE;
    return trial->shape.time;
}

/* While the plan is made, all bookings so far are ahead, those of an array's earlier tasks too. */
static bool counts_against(const struct cs_trial *trial, const struct cs_turn *other)
{
    return trial->applicant->plans || is_ahead(other, &trial->turn);
}

static size_t number_of(const struct cs_trial *trial, const struct cs_candidate *candidate)
{
    return (size_t)(candidate->use - trial->occupancy->hosts.at);
}

void cs_line_take(const struct cs_trial *trial, const struct cs_candidate *candidate, int64_t time,
                  struct cs_supply *supply)
{
    CS_EACH (booking, trial->matcher->line->bookings[number_of(trial, candidate)])
        if (booking->starts && booking->until > time && counts_against(trial, booking->turn))
            cs_take(supply, booking->held);
}

/* The job that keeps a trial off a host, and how. */
struct obstacle {
    const struct cs_turn *turn;
    enum {
        TAKES_ROOM,
        HAS_HOST_KEPT,
        STOPS_THE_LINE
    } how;
    int64_t from;
};

static struct obstacle obstacle_on(const struct cs_trial *trial,
                                   const struct cs_candidate *candidate)
{
    const struct cs_line *line = trial->matcher->line;
    CS_EACH (instance, candidate->use->host->instances) {
        const struct cs_turn *first = line->first_waiting[instance->queue];
        if (!trial->is_reached && first && counts_against(trial, first))
            return (struct obstacle){first, STOPS_THE_LINE, 0};
    }
    int64_t end = cs_sum(trial->occupancy->now + NEXT_PASS, trial->time_in_line);
    struct obstacle found = {0};
    CS_EACH (booking, line->bookings[number_of(trial, candidate)]) {
        if (booking->from > end || !counts_against(trial, booking->turn))
            continue;
        if (booking->starts ? !found.turn
                            : found.how != HAS_HOST_KEPT || booking->from < found.from)
            found = (struct obstacle){booking->turn, booking->starts ? TAKES_ROOM : HAS_HOST_KEPT,
                                      booking->from};
    }
    return found;
}

/* A host's state may tell that it is kept for a job that we cannot see, or did not get to. */
static const char *hidden_obstacle(const struct cs_trial *trial, const struct cs_host_use *use)
{
    const struct cs_scheduling *scheduling = scheduling_of(trial->matcher);
    const struct cs_line *line = trial->matcher->line;
    bool is_hidden = !cs_jobs_visible(trial->occupancy->snapshot, NULL);
    if (use->host->promised_to && !use->until && (is_hidden || (line && line->work_left <= 0)))
        return cs_format(trial->arena, "%s is open only until %s, at a time that is not known",
                         use->host->short_name, use->host->promised_to);
    if (is_hidden && (!scheduling->backfills || !(use->empty || scheduling->marks_busy_hosts)))
        return "there is room for it, but other users' jobs are not listed, and one may be ahead "
               "for it";
    return NULL;
}

void cs_line_restrict(const struct cs_trial *trial, struct cs_candidate *candidate)
{
    struct cs_offer *offer = &candidate->offers[CS_STAGE_UNPLANNED];
    const char *hidden = trial->applicant->job ? NULL : hidden_obstacle(trial, candidate->use);
    if (hidden) {
        offer->tasks.sure = 0;
        candidate->unknown_reason = hidden;
    }
    struct obstacle obstacle =
        trial->matcher->line ? obstacle_on(trial, candidate) : (struct obstacle){0};
    if (obstacle.turn && obstacle.how == TAKES_ROOM) {
        struct cs_supply rest = candidate->now;
        cs_line_take(trial, candidate, trial->occupancy->now, &rest);
        *offer =
            cs_offer_least(*offer, cs_offer_of(&trial->shape, candidate, &rest, CS_ALL_DIMENSIONS));
    } else if (obstacle.turn) {
        *offer = (struct cs_offer){0};
    }
}

static const char *obstacle_text(const struct cs_trial *trial, struct obstacle obstacle,
                                 const char *hosts)
{
    struct cs_arena *arena = trial->arena;
    const char *id = obstacle.turn->job->id;
    if (obstacle.how == TAKES_ROOM)
        return cs_format(arena, "job %s is ahead of it, and is about to take the room on %s", id,
                         hosts);
    if (obstacle.how == STOPS_THE_LINE)
        return cs_format(arena, "there is room on %s, but job %s is ahead of it, and %s", hosts, id,
                         scheduling_of(trial->matcher)->backfills
                             ? "backfill does not look so far down the line"
                             : "this scheduler does not backfill");
    const char *runs =
        trial->shape.time == CS_UNLIMITED
            ? "it has no time limit"
            : cs_format(arena, "it may run for %s", cs_duration_text(arena, trial->shape.time));
    int64_t now = trial->occupancy->now;
    return cs_format(arena, "%s, and the room on %s is kept for job %s from %s", runs, hosts, id,
                     cs_time_text(arena, CS_MAX(obstacle.from, now), now));
}

void cs_line_explain(struct cs_trial *trial)
{
    struct obstacle latest = {0};
    struct cs_names hosts = {0};
    CS_EACH (candidate, trial->candidates) {
        struct obstacle obstacle = cs_can_use(&trial->shape, candidate, CS_STAGE_UNRESERVED)
                                       ? obstacle_on(trial, candidate)
                                       : (struct obstacle){0};
        if (!obstacle.turn)
            continue;
        cs_names_add(trial->arena, &hosts, candidate->use->host->short_name);
        if (!latest.turn || obstacle.from > latest.from)
            latest = obstacle;
    }
    const char *text = latest.turn
                           ? obstacle_text(trial, latest, cs_hostlist_brief(trial->arena, hosts))
                           : "jobs that are ahead of it need the same nodes";
    struct cs_blocker *blocker = cs_trial_block(trial, CS_BLOCKER_PRIORITY, CS_WAIT, "%s", text);
    blocker->topic = "its turn";
    blocker->inferred =
        !latest.turn || (latest.how != STOPS_THE_LINE && !latest.turn->job->shares.count);
}
