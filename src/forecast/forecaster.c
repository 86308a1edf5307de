/* Joins the replay of a live cluster to its hosts, its scheduler's order and the matcher's
 * findings. */
#include <string.h>

#include "clusterstat/base/text.h"
#include "clusterstat/forecast/forecast.h"
#include "examples.h"
#include "replay.h"

enum {
    LONG_LIST = 20000,  /* submissions; past that, fewer examples keep the cost down */
    MOST_PASSED = 1000, /* jobs that are looked at for a new one's place */
    FEWEST_SAMPLES = 5  /* for a forecast without a plan */
};

/* A waiting job, by what the scheduler orders it. */
struct turn {
    int64_t tier;
    double priority;
    int64_t eligible;
    struct cs_replayed *job; /* NULL: a new one */
};

struct cs_forecaster {
    const struct cs_occupancy *occupancy;
    struct cs_replay replay;
    struct cs_queue_state *queues; /* as in the occupancy */
    struct cs_examples *examples;
    bool sees_all; /* nobody's jobs are hidden */
    CS_LIST(struct turn) line;
    const struct cs_replayed **by_row; /* as in the job list; NULL for one that is not in line */
    struct cs_map latest;              /* by user, as latest_of() has found them */
};

/* Of a host that is out of service, only the part that jobs still hold counts. */
static void host_capacity(const struct cs_host_use *use, double *capacity)
{
    const struct cs_host *host = use->host;
    double cores = (double)CS_MAX(use->cores.total, 0), part = 1;
    if (use->cause >= CS_CAUSE_ADMIN)
        part = cores > 0 ? CS_MIN((double)CS_MAX(use->cores.used, 0) / cores, 1) : 0;
    capacity[CS_AXIS_CORES] = part * cores;
    capacity[CS_AXIS_GPUS] = part * (double)CS_MAX(use->gpus.total, 0);
    capacity[CS_AXIS_MEMORY] =
        host->memory_free >= 0 ? part * (double)CS_MAX(host->memory_total, 0) : 0;
}

static void add_queues(struct cs_arena *arena, struct cs_forecaster *forecaster)
{
    const struct cs_occupancy *occupancy = forecaster->occupancy;
    size_t count = occupancy->queues.count;
    struct cs_queue_state *queues = forecaster->queues =
        CS_NEW(arena, struct cs_queue_state, count);
    double(*shared)[CS_AXES] = cs_alloc(arena, count * count, sizeof *shared);
    CS_EACH (use, occupancy->hosts) {
        double capacity[CS_AXES];
        host_capacity(use, capacity);
        CS_EACH (one, use->host->instances)
            CS_EACH (other, use->host->instances)
                for (int axis = 0; axis < CS_AXES; axis++)
                    shared[one->queue * count + other->queue][axis] += capacity[axis];
    }
    for (size_t i = 0; i < count; i++) {
        cs_map_put(arena, &forecaster->replay.queues, occupancy->queues.at[i].queue->name,
                   &queues[i]);
        memcpy(queues[i].capacity, shared[i * count + i], sizeof *shared);
        for (size_t other = 0; other < count; other++) {
            const double *both = shared[i * count + other], *all = shared[other * count + other];
            if (both[CS_AXIS_CORES] <= 0)
                continue;
            struct cs_overlap *overlap = CS_PUSH(arena, queues[i].overlaps);
            overlap->queue = &queues[other];
            for (int axis = 0; axis < CS_AXES; axis++)
                overlap->part[axis] = all[axis] > 0 ? (float)(both[axis] / all[axis]) : 0;
        }
    }
}

/* Before the first recorded end, the list lacks the jobs that have gone since, so no plan can be
 * made for those times. A long list gives examples evenly from all of its length. */
static void learn(struct cs_forecaster *forecaster)
{
    struct cs_replay *replay = &forecaster->replay;
    size_t seen = 0, kept = 0, count = replay->submissions.count;
    size_t most = count > LONG_LIST ? CS_MOST_EXAMPLES / 3 : CS_MOST_EXAMPLES;
    cs_replay_begin(replay, forecaster->occupancy->now);
    for (const struct cs_replayed *job; (job = cs_replay_next(replay)); seen++) {
        if (!cs_is_worth_keeping(job) || kept * count > seen * most || !job->queue->overlaps.count)
            continue;
        bool is_whole = forecaster->sees_all && replay->state.runs.seconds.count > 0;
        struct cs_plan plan = is_whole ? cs_plan_for(&replay->state, job) : (struct cs_plan){0};
        cs_examples_add(forecaster->examples, &replay->state, job, is_whole ? &plan : NULL, true);
        kept++;
    }
    replay->state.now = forecaster->occupancy->now;
}

static int by_turn(const void *left, const void *right)
{
    const struct turn *a = left, *b = right;
    if (a->tier != b->tier)
        return a->tier > b->tier ? -1 : 1;
    if (a->priority != b->priority)
        return a->priority > b->priority ? -1 : 1;
    if (b->job && a->eligible != b->eligible)
        return a->eligible < b->eligible ? -1 : 1;
    return !b->job || a->job < b->job ? -1 : 1;
}

static int64_t tier_of(const struct cs_forecaster *forecaster, const struct cs_replayed *job)
{
    return forecaster->occupancy->queues.at[job->queue - forecaster->queues].queue->tier;
}

/* The row of a waiting submission, from `*next` on, or NULL. */
static const struct cs_job *next_row(const struct cs_jobs_part *list, size_t *next,
                                     const struct cs_submission *waiting)
{
    for (size_t i = *next; !waiting->started && !waiting->ended && i < list->jobs.count; i++) {
        const struct cs_job *row = &list->jobs.at[i];
        if (row->state == CS_JOB_PENDING && !row->ineligible && cs_equal(row->id, waiting->id)) {
            *next = i + 1;
            return row;
        }
    }
    return NULL;
}

/* The replay had the line in the order of submission, since past priorities are not recorded. */
static void order_line(struct cs_arena *arena, struct cs_forecaster *forecaster)
{
    const struct cs_replay *replay = &forecaster->replay;
    const struct cs_jobs_part *list = &forecaster->occupancy->snapshot->jobs;
    forecaster->by_row = CS_NEW(arena, const struct cs_replayed *, list->jobs.count);
    for (size_t i = 0, next = 0; i < replay->submissions.count; i++) {
        struct cs_replayed *job = &replay->jobs[i];
        if (!job->eligible || !cs_still_waits(job))
            continue;
        const struct cs_job *row = next_row(list, &next, &replay->submissions.at[i]);
        if (row) {
            forecaster->by_row[row - list->jobs.at] = job;
            job->copies = (uint32_t)CS_MIN(CS_MAX(row->copies, 1), CS_MAX_COUNT);
        }
        *CS_PUSH_MOVING(arena, forecaster->line) =
            (struct turn){tier_of(forecaster, job), row ? row->priority : 0, job->eligible, job};
        job->user->waiting = 0;
        job->queue->waiting.count = job->queue->waiting.left = 0;
    }
    CS_SORT(forecaster->line, by_turn);
    CS_EACH (turn, forecaster->line) {
        struct cs_replayed *job = turn->job;
        job->place = (uint32_t)(turn - forecaster->line.at);
        job->own_ahead = job->user->waiting;
        job->user->waiting += job->copies;
        job->queue->waiting.at[job->queue->waiting.count++] = job;
    }
}

struct cs_forecaster *cs_forecaster_new(struct cs_arena *arena,
                                        const struct cs_occupancy *occupancy,
                                        struct cs_submissions submissions)
{
    struct cs_forecaster *forecaster = CS_NEW(arena, struct cs_forecaster, 1);
    forecaster->occupancy = occupancy;
    forecaster->replay = (struct cs_replay){.state.arena = arena, .submissions = submissions};
    forecaster->examples = cs_examples_new(arena);
    forecaster->sees_all = cs_jobs_visible(occupancy->snapshot, NULL);
    add_queues(arena, forecaster);
    learn(forecaster);
    order_line(arena, forecaster);
    return forecaster;
}

/* The first place in line behind the jobs of this tier and priority. */
static size_t place_behind(const struct cs_forecaster *forecaster, int64_t tier, double priority)
{
    size_t low = 0, high = forecaster->line.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (by_turn(&forecaster->line.at[middle], &(struct turn){tier, priority, 0, NULL}) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The user's listed job that was submitted last, or NULL. */
static const struct cs_job *latest_of(struct cs_forecaster *forecaster, const char *user)
{
    struct cs_arena *arena = forecaster->replay.state.arena;
    const struct cs_job **latest = cs_map_get(&forecaster->latest, user);
    if (latest || !user)
        return latest ? *latest : NULL;
    latest = CS_MAP_ITEM(arena, &forecaster->latest, cs_copy(arena, user), const struct cs_job *);
    CS_EACH (row, forecaster->occupancy->snapshot->jobs.jobs)
        if (!row->ineligible && cs_equal(row->user, user) &&
            (!*latest || row->submitted >= (*latest)->submitted))
            *latest = row;
    return *latest;
}

/* A new job comes last in its tier, or as late as the priority that the matcher is sure of puts it.
 * If its user's latest job has overtaken an older one, it is taken to do the same. */
static uint32_t place_of_new(struct cs_forecaster *forecaster, const struct cs_replayed *job,
                             const struct cs_forecast_question *question)
{
    const struct cs_job *latest = latest_of(forecaster, question->job.user);
    const struct cs_match *match = question->match;
    int64_t tier = tier_of(forecaster, job);
    size_t last =
        place_behind(forecaster, tier, match && match->priority > 0 ? match->priority : -HUGE_VAL);
    size_t first = latest ? place_behind(forecaster, tier, latest->priority) : last;
    for (size_t place = first; place < CS_MIN(last, first + MOST_PASSED); place++)
        if (forecaster->line.at[place].eligible < latest->submitted)
            return (uint32_t)place;
    return (uint32_t)last;
}

static struct cs_replayed job_in_line(struct cs_forecaster *forecaster,
                                      struct cs_queue_state *queue,
                                      const struct cs_forecast_question *question)
{
    const struct cs_job *rows = forecaster->occupancy->snapshot->jobs.jobs.at;
    const struct cs_replayed *listed =
        question->listed ? forecaster->by_row[question->listed - rows] : NULL;
    struct cs_replayed job = cs_state_job(&forecaster->replay.state, queue, &question->job);
    if (listed) {
        job.eligible = listed->eligible;
        job.place = listed->place;
        job.own_ahead = listed->own_ahead;
    } else {
        job.place = place_of_new(forecaster, &job, question);
    }
    return job;
}

static bool has_blocker(const struct cs_match *match, enum cs_blocker_kind first,
                        enum cs_blocker_kind last)
{
    if (match)
        CS_EACH (blocker, match->blockers)
            if (blocker->kind >= first && blocker->kind <= last && blocker->verdict == CS_WAIT)
                return true;
    return false;
}

/* The pooled plan does not see how the free cores are scattered, which hosts suit the job, or its
 * user's limits. */
static void heed_matcher(const struct cs_state *state, const struct cs_replayed *job,
                         const struct cs_match *match, struct cs_plan *plan)
{
    float least = CS_MAX(plan->next_end, CS_AT_ONCE);
    if (match && match->room_at > state->now) {
        float by_limits = (float)(match->room_at - state->now);
        float room = by_limits * cs_usual_part(state);
        plan->room = CS_MAX(plan->room, room);
        plan->by_limits = CS_MAX(plan->by_limits, by_limits);
        least = CS_MAX(least, room);
    }
    /* The jobs that use up a quota are taken to be like this one. */
    if (has_blocker(match, CS_BLOCKER_LIMIT, CS_BLOCKER_LICENCE) ||
        has_blocker(match, CS_BLOCKER_ARRAY_LIMIT, CS_BLOCKER_ARRAY_LIMIT)) {
        float run = cs_time_left(state, job), turns = cs_own_backlog(state, job) / run;
        least = CS_MAX(least, (turns + 0.5F) * run);
        plan->by_limits = CS_MAX(plan->by_limits, (turns + 1) * job->limit);
    }
    plan->wait = CS_MAX(plan->wait, least);
    plan->by_limits = CS_MAX(plan->by_limits, least);
}

struct cs_forecast cs_forecast_start(struct cs_forecaster *forecaster,
                                     const struct cs_forecast_question *question)
{
    const struct cs_forecast none = {0};
    const struct cs_match *match = question->match;
    struct cs_state *state = &forecaster->replay.state;
    struct cs_queue_state *queue = cs_map_get(&forecaster->replay.queues, question->job.queue);
    int64_t from = CS_MAX(state->now, question->not_before);
    /* A job that goes on waiting although it seems to have room is held by something unseen. */
    bool has_waited = question->listed && question->job.eligible > 0 &&
                      state->now - question->job.eligible > CS_AT_ONCE && from == state->now;
    if (match && match->verdict == CS_NOW && from == state->now && !has_waited)
        return (struct cs_forecast){CS_FROM_PLAN, from, from + CS_AT_ONCE, 0};
    if (!queue || !queue->overlaps.count || (match && match->verdict >= CS_ACTION))
        return none;

    struct cs_replayed job = job_in_line(forecaster, queue, question);
    bool must_wait = has_waited || has_blocker(match, CS_BLOCKER_ARRAY_LIMIT, CS_BLOCKER_UNKNOWN);
    struct cs_plan plan = cs_plan_for(state, &job);
    if (must_wait)
        heed_matcher(state, &job, match, &plan);
    struct cs_estimate wait = cs_estimate_wait(forecaster->examples, state, &job,
                                               forecaster->sees_all ? &plan : NULL, must_wait);
    if (!forecaster->sees_all && wait.samples < FEWEST_SAMPLES)
        return none;
    int64_t likely = from + llround(wait.likely), by = from + llround(wait.by);
    if (by > CS_MAX_TIME)
        return none;
    enum cs_forecast_basis basis = !forecaster->sees_all ? CS_FROM_HISTORY
                                   : wait.samples        ? CS_FROM_BOTH
                                                         : CS_FROM_PLAN;
    return (struct cs_forecast){basis, likely, by, wait.samples};
}

struct cs_track_record cs_forecaster_track_record(struct cs_forecaster *forecaster)
{
    return cs_examples_track_record(forecaster->examples, forecaster->occupancy->now);
}
