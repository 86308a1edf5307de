/* Asks the scheduler what it would make of a new job, where only it can know. */
#include "clusterstat/access/limit_use.h"
#include "clusterstat/base/text.h"
#include "clusterstat/model/words.h"
#include "fits.h"

enum {
    MOST_DRY_RUNS = 4 /* for one question; each may use up a job id */
};

struct cs_dry_run_plan cs_session_dry_run_plan(struct cs_arena *arena,
                                               const struct cs_session *session)
{
    const struct cs_snapshot *snapshot = session->occupancy->snapshot;
    const struct cs_job_ops *job_ops = cs_backend_find(snapshot->scheduler)->job_ops;
    struct cs_dry_run_plan plan = {0};
    if (job_ops->plan_dry_run)
        plan = job_ops->plan_dry_run(arena, snapshot);
    if (session->replay && !cs_source_has_dry_runs(session->replay))
        plan.obstacle = "this is a replay";
    else if (session->cache.as)
        plan.obstacle = "the question is another user's";
    else if (session->settings.no_dry_run)
        plan.obstacle = "dry_run is false in the YAML file";
    else if (plan.subject && !plan.obstacle && !session->replay && job_ops->dry_run_hazard)
        plan.obstacle = job_ops->dry_run_hazard(arena, &session->cache.source);
    return plan;
}

struct cs_question cs_question_begin(struct cs_arena *arena, const struct cs_session *session,
                                     struct cs_fit_answer *answer, bool is_spec)
{
    if (!answer->matcher)
        answer->matcher = cs_matcher_new(arena, session->occupancy);
    struct cs_question question = {
        .arena = arena,
        .session = session,
        .occupancy = session->occupancy,
        .job_ops = cs_backend_find(session->occupancy->snapshot->scheduler)->job_ops,
        .request = answer->request,
        .is_spec = is_spec,
        .matcher = answer->matcher,
        .plan = cs_session_dry_run_plan(arena, session)};
    if (!question.plan.obstacle && !session->may_dry_run)
        question.plan.obstacle = "only --fit and --check ask it";
    if (!question.plan.obstacle && session->occupancy->stale)
        question.plan.obstacle = "the scheduler is slow to answer";
    return question;
}

void cs_question_end(struct cs_question *question)
{
    if (question->source != question->session->recording)
        cs_source_free(question->source);
}

static struct cs_source *open_source(const struct cs_session *session, struct cs_error *error)
{
    if (session->recording)
        return session->recording;
    return session->replay ? cs_session_open_replay(session, error)
                           : cs_source_live(&session->cache.source, error);
}

static struct cs_dry_run not_made(const char *why)
{
    return (struct cs_dry_run){.outcome = CS_DRY_RUN_FAILED, .message = why};
}

static const struct cs_dry_run passed_over = {.outcome = CS_DRY_RUN_FAILED,
                                              .message = "it is asked only about the best choices"};

bool cs_begin_dry_run(struct cs_question *question, struct cs_names options,
                      struct cs_dry_run_order *order, struct cs_dry_run *run)
{
    struct cs_arena *arena = question->arena;
    struct cs_error error;
    if (!question->plan.subject || question->plan.obstacle) {
        *run = not_made(question->plan.obstacle);
        return false;
    }
    if (question->dry_runs == MOST_DRY_RUNS) {
        *run = passed_over;
        return false;
    }
    if (!question->source && !(question->source = open_source(question->session, &error))) {
        *run = not_made(cs_intern(arena, error.text));
        return false;
    }
    CS_EACH (option, question->options)
        cs_names_add(arena, &order->options, *option);
    CS_EACH (option, options)
        cs_names_add(arena, &order->options, *option);
    order->name = cs_format(arena, "%s" CS_DRY_RUN_QUERY "%d",
                            question->occupancy->snapshot->scheduler, ++question->dry_runs);
    return true;
}

struct cs_dry_run cs_make_dry_run(struct cs_question *question, struct cs_names options)
{
    struct cs_dry_run_order order = {0};
    struct cs_dry_run run;
    if (!cs_begin_dry_run(question, options, &order, &run))
        return run;
    run = question->job_ops->dry_run(question->arena, question->source, order.name, order.options);
    if (run.outcome == CS_DRY_RUN_FAILED) /* another would fare no better */
        question->plan.obstacle = run.message;
    if (run.queue && !cs_occupancy_queue(question->occupancy, run.queue))
        run.queue = NULL;
    return run;
}

static void add_caveat(struct cs_arena *arena, struct cs_fit *fit, const char *text)
{
    cs_names_add(arena, &fit->match.caveats, text);
}

/* Whether its account or QOS could run no job at all there. A scheduler takes a job that is merely
 * over a limit, so that proves no change. */
static bool is_barred(const struct cs_match *match)
{
    const struct cs_blocker *first = match->blockers.at;
    return first->kind == CS_BLOCKER_PERMISSION ||
           (first->kind == CS_BLOCKER_LIMIT && first->is_quantity && !first->have);
}

/* A dry run that places a job in a queue has found hosts for it there. */
static bool disproves_lack_of_hosts(const struct cs_dry_run *run, const struct cs_fit *fit)
{
    return fit->match.blockers.at[0].kind == CS_BLOCKER_IMPOSSIBLE && !fit->match.breaks_rule &&
           run->queue && cs_equal(run->queue, fit->queue) && !fit->request->refusal &&
           !fit->request->named_with.count;
}

static void doubt_as_changed(const struct cs_question *question, struct cs_fit *fit)
{
    cs_fit_overrule(
        question->arena, fit, CS_UNSURE,
        cs_format(question->arena, "%s accepts it in a dry run, perhaps as changed by %s",
                  question->occupancy->snapshot->scheduler_title, question->plan.subject));
}

static int64_t time_limit_of(struct cs_arena *arena, const struct cs_occupancy *occupancy,
                             const struct cs_association *association)
{
    int64_t least = CS_UNLIMITED;
    struct cs_user_limits limits = cs_user_limits_for(arena, &occupancy->credentials, association);
    CS_EACH (each, limits.all)
        if (cs_equal(each->limit->resource, CS_TIME) && each->limit->most >= 0)
            least = CS_MIN(least, each->limit->most);
    return least;
}

/* The job under each association that admits it. Filters that choose a QOS go by the one that was
 * asked for, and by the job's length: so only those count whose names start with the former, if any
 * do, and of these only the ones with the shortest time limit. */
static struct cs_fits likely_changes(const struct cs_question *question, const struct cs_fit *fit)
{
    const char *asked = fit->match.association ? fit->match.association->qos : NULL;
    struct cs_fits all = {0}, likely = {0};
    CS_EACH (association, question->occupancy->credentials.associations) {
        struct cs_request request = *question->request;
        request.account = request.account ? request.account : association->account;
        request.qos = association->qos;
        cs_add_fit(question, &all, &request, fit->queue)->as_written = true;
    }
    cs_judge_fits(question, all);
    bool any_akin = false;
    int64_t shortest = CS_UNLIMITED;
    CS_EACH (each, all) {
        if (each->match.verdict == CS_NEVER || !each->match.association)
            continue;
        bool is_akin = asked && cs_starts_with(each->match.association->qos, asked);
        int64_t limit =
            time_limit_of(question->arena, question->occupancy, each->match.association);
        if (is_akin == any_akin ? limit > shortest : any_akin)
            continue;
        if (is_akin != any_akin || limit < shortest)
            likely = (struct cs_fits){0};
        any_akin = is_akin;
        shortest = limit;
        *CS_PUSH(question->arena, likely) = *each;
    }
    return likely;
}

/* The job passed although it is barred, so it was given another account or QOS, which a dry run
 * does not tell. If it fares alike under all that are likely, that is the answer. */
static void judge_as_changed(const struct cs_question *question, struct cs_fit *fit)
{
    struct cs_arena *arena = question->arena;
    struct cs_fits likely = likely_changes(question, fit);
    bool agree = likely.count > 0;
    CS_EACH (each, likely)
        agree &= each->match.verdict == likely.at->match.verdict;
    if (!agree) {
        doubt_as_changed(question, fit);
        return;
    }
    fit->match = likely.at->match;
    const char *qos = fit->match.association->qos;
    add_caveat(arena, fit,
               cs_format(arena, "It is changed by %s; this supposes that it gets %s%s.",
                         question->plan.subject, qos ? "the QOS " : "another account",
                         qos ? qos : ""));
}

void cs_apply_dry_run(const struct cs_question *question, struct cs_fit *fit,
                      const struct cs_dry_run *run)
{
    struct cs_arena *arena = question->arena;
    const char *title = question->occupancy->snapshot->scheduler_title;
    const struct cs_match *match = &fit->match;
    bool never = match->verdict == CS_NEVER;
    if (!question->plan.subject)
        return;
    switch (run->outcome) {
    case CS_DRY_RUN_FAILED:
        if (!never || (!question->plan.only_refuses && fit->queue && !fit->request->refusal))
            add_caveat(arena, fit,
                       cs_format(arena,
                                 "This leaves out %s, which may refuse or change the job: %s.",
                                 question->plan.subject, run->message));
        break;
    case CS_DRY_RUN_ACCEPTED:
        if (run->message)
            add_caveat(arena, fit,
                       cs_format(arena, "In a dry run, %s says: %s", title, run->message));
        if (never && !question->plan.only_refuses && is_barred(match))
            judge_as_changed(question, fit);
        else if (never && !question->plan.only_refuses && disproves_lack_of_hosts(run, fit))
            doubt_as_changed(question, fit);
        break;
    case CS_DRY_RUN_NO_HOSTS:
        if (match->verdict == CS_NOW)
            cs_fit_overrule(arena, fit, CS_UNSURE,
                            cs_format(arena, "there seems to be room, but in a dry run %s says: %s",
                                      title, run->message));
        break;
    case CS_DRY_RUN_REFUSED:
        cs_fit_overrule(arena, fit, CS_NEVER,
                        cs_format(arena, "%s refuses it in a dry run: %s", title, run->message));
        break;
    }
}

/* As with a routing queue, the fit keeps its name and options and is judged where it ends up. */
static void follow(const struct cs_question *question, struct cs_fit *fit, const char *queue)
{
    struct cs_request request = *question->request;
    struct cs_fits there = {0};
    request.account = fit->request->account;
    request.qos = fit->request->qos;
    cs_add_fit(question, &there, &request, queue)->as_written = true;
    cs_judge_fits(question, there);
    fit->match = there.at->match;
    add_caveat(question->arena, fit,
               cs_format(question->arena, "It would be moved to %s by %s.", queue,
                         question->plan.subject));
}

void cs_confirm_fits(struct cs_question *question, struct cs_fits fits)
{
    enum cs_verdict best = CS_NEVER; /* of those that the scheduler has accepted */
    if (question->job_ops->rule && !question->plan.obstacle)
        return;
    CS_EACH (fit, fits) {
        if (fit->match.verdict == CS_NEVER)
            continue;
        bool matters = fit->match.verdict == CS_NOW || fit->match.verdict < best;
        struct cs_dry_run run = matters || question->plan.obstacle
                                    ? cs_make_dry_run(question, fit->submit)
                                    : passed_over;
        if (run.queue && !cs_equal(run.queue, fit->queue))
            follow(question, fit, run.queue);
        cs_apply_dry_run(question, fit, &run);
        if (run.outcome != CS_DRY_RUN_FAILED)
            best = CS_MIN(best, fit->match.verdict);
        else if (question->dry_runs == MOST_DRY_RUNS && !question->plan.obstacle &&
                 fit->match.verdict == CS_NOW && best != CS_NOW)
            cs_fit_overrule(
                question->arena, fit, CS_UNSURE,
                cs_worded(
                    question->arena, question->occupancy->snapshot,
                    "there is room for it, but the {queue}s that were tried did not take it"));
        else if (question->dry_runs) /* so that it comes behind those that were asked about */
            fit->match.progress--;
    }
    cs_fits_sort(fits);
}
