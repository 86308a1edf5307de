/* New jobs where the queues' rules are hidden, and a dry run gives the scheduler's own match. It
 * says whether some queue has room, but not which. So the figures propose queues, a survey strikes
 * out those that hidden rules bar, and the best of the rest are asked about one by one. */
#include "clusterstat/base/text.h"
#include "clusterstat/model/own_jobs.h"
#include "fits.h"

enum {
    MOST_OWN_REQUESTS = 5 /* among the viewer's waiting jobs, that are looked at */
};

static const struct cs_ruling no_objection = {.verdict = CS_UNSURE, .runnable = true};

static struct cs_dry_run ask(struct cs_question *question, const struct cs_fit *fit, bool surveys)
{
    struct cs_dry_run run = {.outcome = CS_DRY_RUN_FAILED};
    struct cs_dry_run_order order = {.request = fit ? fit->request : question->request,
                                     .surveys = surveys};
    if (!cs_begin_dry_run(question, fit ? fit->submit : (struct cs_names){0}, &order, &run))
        return run;
    run = question->job_ops->rule(question->arena, question->source, question->occupancy->snapshot,
                                  &order);
    if (run.outcome == CS_DRY_RUN_FAILED && !surveys)
        question->plan.obstacle = run.message;
    return run;
}

struct cs_dry_run cs_rule_on_script(struct cs_question *question)
{
    return ask(question, NULL, false);
}

/* What a spec asks for in words, and not as an option, is left out of a dry run. */
static bool can_be_asked(const struct cs_question *question, const struct cs_fit *fit)
{
    CS_EACH (text, fit->request->unevaluated)
        if (question->is_spec && **text != '-')
            return false;
    return true;
}

static void judge_under(const struct cs_question *question, struct cs_fits fits,
                        const struct cs_ruling *ruling)
{
    CS_EACH (fit, fits)
        fit->ruling = can_be_asked(question, fit) ? ruling : NULL;
    cs_judge_fits(question, fits);
}

static bool is_supposed(const struct cs_fit *fit)
{
    return fit->ruling && fit->ruling->verdict == CS_UNSURE;
}

static size_t count_supposed(struct cs_fits fits, enum cs_verdict worst)
{
    size_t count = 0;
    CS_EACH (fit, fits)
        count += is_supposed(fit) && fit->match.verdict <= worst;
    return count;
}

/* The first that is yet to be asked about, or NULL. */
static struct cs_fit *best_supposed(struct cs_fits fits, enum cs_verdict worst)
{
    CS_EACH (fit, fits)
        if (is_supposed(fit) && fit->match.verdict <= worst)
            return fit;
    return NULL;
}

static bool survey(struct cs_question *question, struct cs_fits fits)
{
    struct cs_dry_run run = ask(question, best_supposed(fits, CS_NEVER), true);
    if (run.ruling)
        judge_under(question, fits, run.ruling);
    return run.ruling != NULL;
}

static void doubt_never(const struct cs_question *question, struct cs_fit *fit)
{
    if (fit->match.verdict == CS_NEVER && fit->ruling && fit->ruling->runnable)
        cs_fit_overrule(question->arena, fit, CS_UNSURE,
                        "the scheduler says that it can run, though the figures say otherwise");
}

/* False if no dry run was made. The fits are sorted again. */
static bool confirm(struct cs_question *question, struct cs_fits fits, struct cs_fit *fit)
{
    struct cs_dry_run run = ask(question, fit, false);
    if (run.outcome == CS_DRY_RUN_FAILED)
        return false;
    judge_under(question, (struct cs_fits){fit, 1}, run.ruling);
    cs_apply_dry_run(question, fit, &run);
    cs_fits_sort(fits);
    return true;
}

/* A survey tells nothing of a PE's rules, or of the quotas of a job that has one. */
static bool survey_suffices(const struct cs_fit *fit)
{
    return !fit->request->pe && !fit->request->unevaluated.count && !fit->request->conditions.count;
}

static void doubt_supposed(const struct cs_question *question, struct cs_fits fits, bool trusted)
{
    const char *why = question->plan.obstacle ? question->plan.obstacle
                                              : "it is asked only about the best choices";
    CS_EACH (fit, fits)
        if (is_supposed(fit) && fit->match.verdict == CS_NOW && !(trusted && survey_suffices(fit)))
            cs_fit_overrule(question->arena, fit, CS_UNSURE,
                            cs_format(question->arena,
                                      "there is room for it, but the scheduler has not said that "
                                      "the queue takes it: %s",
                                      why));
    cs_fits_sort(fits);
}

/* The ids of a few of the viewer's jobs that wait although the figures show room for them. */
static struct cs_names own_jobs_with_room(const struct cs_question *question)
{
    struct cs_arena *arena = question->arena;
    const struct cs_occupancy *occupancy = question->occupancy;
    CS_LIST(const struct cs_job *) waiting = {0};
    struct cs_numbering requests = {0};
    CS_EACH (job, occupancy->snapshot->jobs.jobs) {
        if (!cs_equal(job->user, occupancy->credentials.viewer.name))
            continue;
        /* An array has limits of its own, and a job with a priority is in the line. */
        if (job->state == CS_JOB_PENDING && !job->ineligible && !job->array_id &&
            job->priority <= 0 && waiting.count < MOST_OWN_REQUESTS &&
            cs_number_of(arena, &requests, job->request) == waiting.count)
            *CS_PUSH(arena, waiting) = job;
    }
    struct cs_names ids = {0};
    if (!waiting.count ||
        !cs_running_if_most(arena, &occupancy->snapshot->jobs, occupancy->credentials.viewer.name))
        return ids;
    for (size_t i = 0; i < waiting.count; i++) {
        const struct cs_request *request = waiting.at[i]->request;
        struct cs_names queues = cs_fit_queues(arena, occupancy, request);
        struct cs_fits fits = {0};
        CS_EACH (queue, queues)
            *CS_PUSH(arena, fits) =
                (struct cs_fit){.queue = *queue, .request = request, .ruling = &no_objection};
        cs_fit_all(question->matcher, fits);
        if (fits.count && fits.at->match.verdict == CS_NOW)
            cs_names_add(arena, &ids, waiting.at[i]->id);
    }
    return ids;
}

/* A limit that the scheduler's match does not see shows itself by the jobs that it holds back. */
static void heed_own_jobs(const struct cs_question *question, struct cs_fits fits)
{
    struct cs_arena *arena = question->arena;
    struct cs_why_answer answer;
    struct cs_error unused;
    struct cs_names ids = fits.count && fits.at->match.verdict == CS_NOW
                              ? own_jobs_with_room(question)
                              : (struct cs_names){0};
    if (!ids.count || cs_session_why(arena, question->session, ids, &answer, &unused) < 0)
        return;
    CS_EACH (why, answer.explanations) {
        const struct cs_ruling *ruling = why->detail->ruling;
        if ((ruling && ruling->verdict != CS_NOW) || !why->blockers.count ||
            why->blockers.at->kind != CS_BLOCKER_LIMIT || !why->blockers.at->inferred)
            continue;
        struct cs_blocker blocker = *why->blockers.at;
        blocker.verdict = ruling ? CS_WAIT : CS_UNSURE;
        blocker.text =
            cs_format(arena, "job %s waits already: %s", why->detail->job.id, blocker.text);
        CS_EACH (fit, fits) {
            if (fit->match.verdict > CS_UNSURE)
                continue;
            cs_fit_overrule(arena, fit, blocker.verdict, blocker.text);
            *fit->match.blockers.at = blocker;
            fit->match.caveats = (struct cs_names){0};
        }
        return;
    }
}

void cs_judge_by_ruling(struct cs_question *question, struct cs_fits fits,
                        const struct cs_ruling *ruling)
{
    if (!fits.count)
        return;
    if (ruling->verdict != CS_NOW) {
        judge_under(question, fits, ruling);
        doubt_never(question, fits.at);
        return;
    }
    struct cs_ruling *supposed = CS_NEW(question->arena, struct cs_ruling, 1);
    *supposed = *ruling;
    supposed->verdict = CS_UNSURE;
    judge_under(question, fits, supposed);
    bool surveyed = count_supposed(fits, CS_ACTION) > 1 && survey(question, fits);
    while (is_supposed(fits.at) && count_supposed(fits, CS_UNSURE) > 1 &&
           !(surveyed && survey_suffices(fits.at)) && confirm(question, fits, fits.at))
        continue;
    /* Some queue has room, and this one is left or is the likeliest. */
    if (is_supposed(fits.at) && fits.at->match.verdict != CS_NEVER)
        judge_under(question, (struct cs_fits){fits.at, 1}, ruling);
    doubt_never(question, fits.at);
    doubt_supposed(question, fits, surveyed);
    heed_own_jobs(question, fits);
}

void cs_rule_on_fits(struct cs_question *question, struct cs_fits fits, enum cs_verdict worst)
{
    judge_under(question, fits, &no_objection);
    bool surveyed = count_supposed(fits, worst) > 1 && survey(question, fits);
    enum cs_verdict best = CS_NEVER; /* of those that were asked about */
    for (struct cs_fit *fit; (fit = best_supposed(fits, worst));) {
        bool is_vouched = fit->match.verdict > CS_UNSURE || (surveyed && survey_suffices(fit));
        if ((is_vouched && best <= fit->match.verdict) || !confirm(question, fits, fit))
            break;
        CS_EACH (each, fits)
            if (each->ruling && !is_supposed(each))
                best = CS_MIN(best, each->match.verdict);
    }
    if (best == CS_NEVER && question->plan.obstacle) {
        judge_under(question, fits, NULL);
        CS_EACH (fit, fits)
            cs_apply_dry_run(question, fit,
                             &(struct cs_dry_run){.outcome = CS_DRY_RUN_FAILED,
                                                  .message = question->plan.obstacle});
        return;
    }
    doubt_supposed(question, fits, surveyed && best == CS_NOW);
    heed_own_jobs(question, fits);
}

bool cs_is_only_supposed_to_run(const struct cs_fit *fit)
{
    return fit->ruling && fit->match.verdict != CS_NOW &&
           (is_supposed(fit) || !fit->ruling->runnable);
}
