/* Puts a job that the matcher has judged to the forecaster. */
#include "forecasting.h"

#include <inttypes.h>

#include "clusterstat/base/text.h"
#include "clusterstat/session/submissions.h"

enum {
    LEAST_GAIN = 15 * CS_MINUTE,
    TELLING_RUNS = 5, /* for the longest of them to stand in for a time limit */
    /* A track record is poor below either share, in per cent. */
    POOR_WITHIN_TWICE = 40,
    POOR_KEPT = 75
};

static void make_forecaster(struct cs_forecasting *forecasting)
{
    struct cs_arena *arena = forecasting->arena;
    if (forecasting->forecaster)
        return;
    forecasting->submissions = cs_session_submissions(arena, forecasting->session, NULL);
    forecasting->forecaster =
        cs_forecaster_new(arena, forecasting->session->occupancy, forecasting->submissions);
    struct cs_track_record record = cs_forecaster_track_record(forecasting->forecaster);
    if (record.forecasts >= CS_TELLING_FORECASTS &&
        (100 * record.within_twice < POOR_WITHIN_TWICE || 100 * record.kept < POOR_KEPT))
        forecasting->caveat =
            cs_format(arena,
                      "Forecasts have lately been poor here: of %" PRId64 ", %.0f%% were within a "
                      "factor of two, and %.0f%% kept their bound.",
                      record.forecasts, 100 * record.within_twice, 100 * record.kept);
}

static int64_t in_all(const struct cs_request *request, const struct cs_submission *job,
                      int64_t amount, enum cs_per per)
{
    const int64_t counts[CS_PER_COUNT] = {[CS_PER_NODE] = CS_MAX(job->nodes, 1),
                                          [CS_PER_CORE] = job->cores,
                                          [CS_PER_TASK] = request->tasks,
                                          [CS_PER_JOB] = 1};
    return amount == CS_UNLIMITED ? CS_UNKNOWN : cs_product(amount, counts[per]);
}

static struct cs_submission sizes_of(const struct cs_request *request, const struct cs_match *match)
{
    struct cs_submission job = {.gpu_type = request->gpu_type, .seconds = request->time_limit};
    job.nodes = CS_MAX(request->nodes, (int64_t)request->hosts_required.count);
    if (!job.nodes)
        job.nodes = request->tasks <= 1 || request->nodes_max == 1 ? 1
                    : match->room_on.count                         ? (int64_t)match->room_on.count
                                                                   : CS_UNKNOWN;
    job.cores = CS_MAX(cs_product(request->tasks, request->cores_per_task),
                       cs_product(request->cores_per_node, job.nodes));
    job.gpus = in_all(request, &job, request->gpus, request->gpus_per);
    job.cores = CS_MAX(job.cores, cs_product(request->cores_per_gpu, job.gpus));
    job.memory = in_all(request, &job, request->memory, request->memory_per);
    int64_t smallest_host = CS_UNKNOWN;
    for (size_t i = 0; request->exclusive && i < match->could_hold.count; i++)
        if (!i || match->could_hold.at[i]->cores.total < smallest_host)
            smallest_host = match->could_hold.at[i]->cores.total;
    job.cores = CS_MAX(CS_MAX(job.cores, cs_product(smallest_host, job.nodes)), 1);
    return job;
}

static struct cs_submission submission_of(const struct cs_session *session,
                                          const struct cs_waiter *waiter,
                                          const struct cs_queue *queue)
{
    struct cs_submission job = sizes_of(waiter->request, waiter->match);
    job.user = waiter->job ? waiter->job->user : session->viewer.name;
    job.queue = queue->name;
    if (job.seconds < 0)
        job.seconds = queue->default_time >= 0 ? queue->default_time : queue->time_limit;
    if (waiter->job) {
        job.id = waiter->job->id;
        const struct cs_job *row = waiter->listed ? waiter->listed : waiter->job;
        job.eligible = row->eligible ? row->eligible : row->submitted;
    }
    return job;
}

/* A closed queue that needs nobody to act waits for a calendar, whose next opening is not told. */
static bool starts_by_itself(const struct cs_waiter *waiter)
{
    CS_EACH (blocker, waiter->blockers)
        if (blocker->verdict > CS_WAIT || blocker->kind == CS_BLOCKER_QUEUE_CLOSED ||
            (blocker->kind == CS_BLOCKER_HOLD && waiter->job))
            return false;
    return waiter->eligible.likely;
}

static bool waits_alone_for_reservation(const struct cs_occupancy *occupancy,
                                        const struct cs_waiter *waiter)
{
    const char *name = waiter->request->reservation;
    if (!name || waiter->blockers.count != 1 || waiter->blockers.at->kind != CS_BLOCKER_RESERVATION)
        return false;
    CS_EACH (other, occupancy->snapshot->jobs.jobs)
        if (other != waiter->listed && cs_equal(other->request->reservation, name))
            return false;
    return true;
}

/* What the matcher found, as it will stand in so many seconds. The scheduler's reason counts even
 * where the figures show nothing in the way. */
static struct cs_match match_after(struct cs_arena *arena, const struct cs_waiter *waiter,
                                   int64_t seconds)
{
    struct cs_match match = *waiter->match;
    match.verdict = CS_WAIT;
    match.room_at = CS_MAX(match.room_at - seconds, 0);
    match.blockers = (struct cs_blockers){0};
    CS_EACH (blocker, waiter->blockers)
        if (!seconds || blocker->kind != CS_BLOCKER_RESERVATION)
            *CS_PUSH(arena, match.blockers) = *blocker;
    return match;
}

static struct cs_forecast forecast_from(struct cs_forecasting *forecasting, struct cs_waiter waiter,
                                        int64_t from)
{
    static const struct cs_forecast none;
    const struct cs_occupancy *occupancy = forecasting->session->occupancy;
    const struct cs_queue_use *queue = waiter.match->queue;
    if (!queue && waiter.request->queues.count)
        queue = cs_occupancy_queue(occupancy, waiter.request->queues.at[0]);
    if (!queue || !starts_by_itself(&waiter))
        return none;
    if (!forecasting->closures)
        forecasting->closures = cs_closures_new(forecasting->arena, occupancy);
    const struct cs_closures *closures = forecasting->closures;
    const char *reservation = waiter.request->reservation;
    struct cs_forecast_question question = {
        .job = submission_of(forecasting->session, &waiter, queue->queue), .listed = waiter.listed};
    const struct cs_submission *job = &question.job;
    int64_t opening = cs_first_opening(closures, waiter.match, job, reservation, from);
    if (!opening)
        return none;
    if (opening > occupancy->now) { /* its wait in line begins then */
        if (waits_alone_for_reservation(occupancy, &waiter))
            return cs_forecast_at_once(opening);
        question.not_before = opening;
        question.job.eligible = 0;
    }
    struct cs_match match = match_after(forecasting->arena, &waiter, opening - occupancy->now);
    question.match = &match;
    make_forecaster(forecasting);
    struct cs_forecast forecast = cs_forecast_start(forecasting->forecaster, &question);
    if (!forecast.basis)
        return none;
    /* By then it may be too late to end before a reservation. */
    forecast.likely = cs_first_opening(closures, waiter.match, job, reservation, forecast.likely);
    forecast.by = cs_first_opening(closures, waiter.match, job, reservation, forecast.by);
    return forecast.likely && forecast.by && forecast.by <= CS_MAX_TIME ? forecast : none;
}

struct cs_forecast cs_forecast_waiter(struct cs_forecasting *forecasting, struct cs_waiter waiter)
{
    struct cs_forecast forecast = forecast_from(forecasting, waiter, waiter.eligible.likely);
    if (!forecast.basis || waiter.eligible.by <= waiter.eligible.likely)
        return forecast;
    struct cs_forecast late = forecast_from(forecasting, waiter, waiter.eligible.by);
    forecast.by = CS_MAX(forecast.by, late.by);
    return late.basis ? forecast : late;
}

struct runs {
    int64_t count, seconds, longest;
};

static const char *runs_key(struct cs_arena *arena, const char *user, int64_t cores, int64_t limit)
{
    return cs_format(arena, "%" PRId64 " %" PRId64 " %s", cores, limit < 0 ? CS_UNLIMITED : limit,
                     user ? user : "");
}

static void add_runs_of(struct cs_forecasting *forecasting, const char *user)
{
    CS_EACH (past, forecasting->submissions)
        if (past->started && past->ended >= past->started && cs_equal(past->user, user)) {
            const char *key = runs_key(forecasting->arena, user, past->cores, past->seconds);
            struct runs *runs =
                CS_MAP_ITEM(forecasting->arena, &forecasting->runs, key, struct runs);
            int64_t run = past->ended - past->started;
            *runs = (struct runs){runs->count + 1, runs->seconds + run, CS_MAX(runs->longest, run)};
        }
}

struct cs_times cs_expected_end(struct cs_forecasting *forecasting, const struct cs_job *job,
                                struct cs_times start)
{
    struct cs_arena *arena = forecasting->arena;
    int64_t now = forecasting->session->occupancy->now, limit = job->request->time_limit;
    make_forecaster(forecasting);
    if (cs_map_mark(arena, &forecasting->runs, job->user ? job->user : ""))
        add_runs_of(forecasting, job->user);
    const struct runs *runs =
        cs_map_get(&forecasting->runs, runs_key(arena, job->user, job->cores, limit));
    if (job->state == CS_JOB_RUNNING && job->end)
        limit = job->end - job->start;
    if (limit < 0 || limit > CS_MAX_TIME) {
        if (!runs || runs->count < TELLING_RUNS || start.by + runs->longest < now)
            return (struct cs_times){0};
        limit = runs->longest;
    }
    int64_t usual = runs ? CS_MIN(runs->seconds / runs->count, limit) : limit;
    /* One that has outlasted the usual run is taken to use its limit. */
    return (struct cs_times){start.likely + (start.likely + usual < now ? limit : usual),
                             start.by + limit};
}

bool cs_is_sooner(struct cs_forecast changed, struct cs_forecast before, int64_t now)
{
    return changed.basis && before.basis && changed.by <= before.by &&
           before.likely - changed.likely >= CS_MAX(LEAST_GAIN, (before.likely - now) / 3);
}

const struct cs_request *
cs_shorten_limit(struct cs_arena *arena, const struct cs_request *request,
                 bool (*helps)(void *context, const struct cs_request *shorter), void *context)
{
    static const int64_t limits[] = {7 * CS_DAY,   4 * CS_DAY,     2 * CS_DAY,    CS_DAY,
                                     12 * CS_HOUR, 6 * CS_HOUR,    4 * CS_HOUR,   2 * CS_HOUR,
                                     CS_HOUR,      30 * CS_MINUTE, 15 * CS_MINUTE};
    CS_LIST(struct cs_request) shorter = {0};
    for (size_t i = 0; i < CS_COUNT_OF(limits); i++)
        if (2 * limits[i] <= request->time_limit && 8 * limits[i] >= request->time_limit) {
            struct cs_request *copy = CS_PUSH(arena, shorter);
            *copy = *request;
            copy->time_limit = limits[i];
            copy->least_time = CS_MIN(copy->least_time, limits[i]);
        }
    /* Mostly none does, which the shortest alone shows. */
    if (!shorter.count || !helps(context, &shorter.at[shorter.count - 1]))
        return NULL;
    CS_EACH (each, shorter)
        if (helps(context, each))
            return each;
    return NULL;
}

const char *cs_limit_change_text(struct cs_arena *arena, const struct cs_request *shorter)
{
    return cs_format(arena, "with a limit of %s", cs_duration_text(arena, shorter->time_limit));
}

struct cs_waits_answer cs_session_waits(struct cs_arena *arena, const struct cs_session *session)
{
    const char *no_accounting;
    struct cs_submissions submissions = cs_session_submissions(arena, session, &no_accounting);
    struct cs_waits_answer answer = {
        .waits = cs_recent_waits(arena, session->occupancy, submissions),
        .track_record =
            cs_forecaster_track_record(cs_forecaster_new(arena, session->occupancy, submissions))};
    if (cs_snapshot_has(session->occupancy->snapshot, CS_JOB_LIST) &&
        !cs_jobs_visible(session->occupancy->snapshot, NULL))
        cs_names_add(arena, &answer.warnings,
                     "other users' jobs are hidden, so their waits may be missing");
    if (no_accounting)
        cs_names_add(
            arena, &answer.warnings,
            cs_format(arena, "only jobs that were seen in the job list count: %s", no_accounting));
    return answer;
}
