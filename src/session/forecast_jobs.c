/* When waiting jobs will start, counted from what each of them waits for. */
#include "clusterstat/base/text.h"
#include "forecasting.h"
#include "inquiry.h"

enum {
    LONGEST_CHAIN = 64 /* of dependencies */
};

/* The rows of a job, or of an array, that others wait for. */
struct awaited {
    CS_LIST(const struct cs_job *) rows;
};

struct line {
    struct cs_forecasting *forecasting;
    const struct cs_job_details *details;
    struct cs_map awaited;   /* by id */
    struct cs_map explained; /* by id: the explanations of waiting jobs */
    struct cs_map begun;     /* the ids whose forecast has been worked out, or is being */
};

static void forecast_job(struct line *line, struct cs_explanation *why, int depth);

/* That of a job which was not asked about is made on demand. */
static struct cs_explanation *explanation_of(struct line *line, const struct cs_job *row)
{
    struct cs_arena *arena = line->forecasting->arena;
    const struct cs_session *session = line->forecasting->session;
    struct cs_explanation *why = cs_map_get(&line->explained, row->id);
    if (why)
        return why;
    struct cs_job_details others = *line->details;
    others.jobs.at = CS_NEW(arena, struct cs_job_detail, others.jobs.count);
    for (size_t i = 0; i < others.jobs.count; i++) {
        struct cs_job_detail *detail = &others.jobs.at[i];
        *detail = line->details->jobs.at[i];
        bool is_new =
            detail->job.state == CS_JOB_PENDING && !cs_map_get(&line->explained, detail->job.id);
        detail->asked = is_new ? detail->job.id : NULL;
    }
    struct cs_explanations found =
        cs_explain(arena, session->occupancy, &others, session->replay ? NULL : cs_viewer_lookup);
    CS_EACH (each, found)
        cs_map_put(arena, &line->explained, each->detail->job.id, each);
    line->details = CS_NEW(arena, struct cs_job_details, 1); /* none is left to explain */
    return cs_map_get(&line->explained, row->id);
}

static struct cs_times start_of(struct line *line, const struct cs_job *row, int depth)
{
    if (row->state == CS_JOB_RUNNING)
        return (struct cs_times){row->start, row->start};
    /* The forecast for an array's row is that of its first task only. */
    struct cs_explanation *why =
        row->state == CS_JOB_PENDING && row->copies == 1 ? explanation_of(line, row) : NULL;
    if (!why)
        return (struct cs_times){0};
    forecast_job(line, why, depth + 1);
    return (struct cs_times){why->forecast.likely, why->forecast.by};
}

static struct cs_times end_of(struct line *line, const struct cs_job *row, int depth)
{
    struct cs_times start = start_of(line, row, depth);
    return start.likely ? cs_expected_end(line->forecasting, row, start) : start;
}

static struct cs_times later(struct cs_times a, struct cs_times b)
{
    return a.likely && b.likely ? (struct cs_times){CS_MAX(a.likely, b.likely), CS_MAX(a.by, b.by)}
                                : (struct cs_times){0};
}

static struct cs_times earlier(struct cs_times a, struct cs_times b)
{
    return !a.likely   ? b
           : !b.likely ? a
                       : (struct cs_times){CS_MIN(a.likely, b.likely), CS_MIN(a.by, b.by)};
}

static struct cs_times when_met(struct line *line, const struct cs_dependency *dependency,
                                int depth)
{
    const struct awaited *awaited = cs_map_get(&line->awaited, dependency->job);
    if (dependency->failed || dependency->on_failure || !awaited || !awaited->rows.count)
        return (struct cs_times){0};
    struct cs_times met = {1, 1};
    CS_EACH (row, awaited->rows)
        met = later(met, (dependency->on_start ? start_of : end_of)(line, *row, depth));
    return met.likely
               ? (struct cs_times){met.likely + dependency->delay, met.by + dependency->delay}
               : met;
}

/* When nothing of its own will hold it back any more. */
static struct cs_times when_eligible(struct line *line, const struct cs_job_detail *detail,
                                     int depth)
{
    int64_t from = CS_MAX(detail->not_before, line->forecasting->session->occupancy->now);
    struct cs_times all = {from, from}, any = {0};
    CS_EACH (dependency, detail->dependencies)
        if (detail->any_dependency)
            any = earlier(any, when_met(line, dependency, depth));
        else
            all = later(all, when_met(line, dependency, depth));
    return detail->any_dependency && detail->dependencies.count ? later(all, any) : all;
}

static struct cs_waiter waiter_of(const struct cs_explanation *why, struct cs_times eligible)
{
    const struct cs_job *job = &why->detail->job;
    return (struct cs_waiter){job->request, why->match, why->blockers, job, why->listed, eligible};
}

static void forecast_job(struct line *line, struct cs_explanation *why, int depth)
{
    struct cs_forecasting *forecasting = line->forecasting;
    if (!why->match || why->verdict != CS_WAIT || why->detail->is_component ||
        depth > LONGEST_CHAIN ||
        (!cs_map_mark(forecasting->arena, &line->begun, why->detail->job.id) &&
         (depth || why->forecast.basis)))
        return;
    struct cs_times eligible = when_eligible(line, why->detail, depth);
    why->forecast = cs_forecast_waiter(forecasting, waiter_of(why, eligible));
    why->forecast_caveat = why->forecast.basis ? forecasting->caveat : NULL;
}

/* Only those rows are indexed that are waited for, since there can be half a million. */
static void index_awaited(struct line *line)
{
    struct cs_arena *arena = line->forecasting->arena;
    CS_EACH (detail, line->details->jobs)
        CS_EACH (dependency, detail->dependencies)
            if (dependency->job)
                CS_MAP_ITEM(arena, &line->awaited, dependency->job, struct awaited);
    if (!line->awaited.count)
        return;
    CS_EACH (job, line->forecasting->session->occupancy->snapshot->jobs.jobs) {
        struct awaited *by_id = cs_map_get(&line->awaited, job->id),
                       *by_array = cs_map_get(&line->awaited, job->array_id);
        if (by_id)
            *CS_PUSH(arena, by_id->rows) = job;
        if (by_array && by_array != by_id)
            *CS_PUSH(arena, by_array->rows) = job;
    }
}

static void take_in(struct line *line, const struct cs_why_answer *answer)
{
    line->details = answer->details;
    index_awaited(line);
    CS_EACH (why, answer->explanations)
        if (why->match)
            cs_map_put(line->forecasting->arena, &line->explained, why->detail->job.id, why);
}

struct cs_times cs_when_script_is_eligible(struct cs_forecasting *forecasting,
                                           const struct cs_script *script)
{
    struct cs_arena *arena = forecasting->arena;
    if (script->waits_otherwise || (!script->not_before && !script->dependencies.count))
        return (struct cs_times){0};
    struct cs_job_detail own = {.not_before = script->not_before};
    struct cs_names waiting = {0};
    CS_EACH (dependency, script->dependencies)
        *CS_PUSH(arena, own.dependencies) = *dependency;
    struct line line = {.forecasting = forecasting,
                        .details = &(struct cs_job_details){.jobs = {&own, 1}}};
    index_awaited(&line);
    CS_EACH (dependency, own.dependencies) {
        const struct awaited *awaited = cs_map_get(&line.awaited, dependency->job);
        for (size_t i = 0; awaited && i < awaited->rows.count; i++)
            if (awaited->rows.at[i]->state == CS_JOB_PENDING)
                cs_names_add_once(arena, &waiting, dependency->job);
    }
    struct cs_why_answer answer;
    struct cs_error unused;
    if (waiting.count) {
        if (cs_session_why(arena, forecasting->session, waiting, &answer, &unused) < 0)
            return (struct cs_times){0};
        take_in(&line, &answer);
    }
    return when_eligible(&line, &own, 0);
}

struct attempt {
    struct cs_forecasting *forecasting;
    const struct cs_explanation *why;
    struct cs_forecast forecast;
};

static bool limit_helps(void *context, const struct cs_request *shorter)
{
    struct attempt *attempt = context;
    const struct cs_job_detail *detail = attempt->why->detail;
    const struct cs_occupancy *occupancy = attempt->forecasting->session->occupancy;
    if (detail->may_become && !detail->may_become(occupancy->snapshot, detail, shorter))
        return false;
    struct cs_waiter waiter =
        waiter_of(attempt->why, (struct cs_times){occupancy->now, occupancy->now});
    waiter.request = shorter;
    attempt->forecast = cs_forecast_waiter(attempt->forecasting, waiter);
    return cs_is_sooner(attempt->forecast, attempt->why->forecast, occupancy->now);
}

/* Only for a job that waits for room or its turn. */
static void advise_limit(struct cs_forecasting *forecasting, struct cs_explanation *why)
{
    struct cs_arena *arena = forecasting->arena;
    const struct cs_session *session = forecasting->session;
    CS_EACH (blocker, why->blockers)
        if (blocker->kind < CS_BLOCKER_RESERVATION)
            return;
    struct attempt attempt = {.forecasting = forecasting, .why = why};
    struct cs_advice advice = {
        .changes = CS_CHANGE_TIME,
        .request = cs_shorten_limit(arena, why->detail->job.request, limit_helps, &attempt)};
    if (!advice.request)
        return;
    cs_format_advice(arena, session, why->detail, &advice);
    *CS_PUSH(arena, why->sooner) =
        (struct cs_sooner){.change = cs_limit_change_text(arena, advice.request),
                           .proviso = cs_advice_proviso(arena, session->occupancy),
                           .forecast = attempt.forecast,
                           .command = advice.command,
                           .submit = advice.submit};
}

void cs_session_forecast_jobs(struct cs_arena *arena, const struct cs_session *session,
                              struct cs_why_answer *answer)
{
    struct line line = {.forecasting =
                            &(struct cs_forecasting){.arena = arena, .session = session}};
    if (!answer->explanations.count)
        return;
    take_in(&line, answer);
    CS_EACH (why, answer->explanations) {
        forecast_job(&line, why, 0);
        if (why->forecast.basis && why->advice_was_sought && !why->advice.count)
            advise_limit(line.forecasting, why);
    }
}
