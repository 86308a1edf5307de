/* When a new job would start in each queue, and what would start it sooner. */
#include "clusterstat/base/text.h"
#include "fits.h"
#include "forecasting.h"
#include "inquiry.h"

static void forecast_fit(struct cs_forecasting *forecasting, struct cs_times eligible,
                         struct cs_fit *fit)
{
    int64_t now = forecasting->session->occupancy->now;
    fit->forecast = (struct cs_forecast){0};
    if (fit->match.verdict == CS_NOW && !fit->match.preempts)
        fit->forecast = cs_forecast_at_once(now);
    if (fit->match.verdict != CS_WAIT)
        return;
    if (!fit->request->deferral)
        eligible = (struct cs_times){now, now};
    fit->forecast = cs_forecast_waiter(
        forecasting,
        (struct cs_waiter){fit->request, &fit->match, fit->match.blockers, NULL, NULL, eligible});
    fit->forecast_caveat = fit->forecast.basis ? forecasting->caveat : NULL;
}

static bool comes_before(const struct cs_fit *a, const struct cs_fit *b)
{
    return a->match.verdict == CS_WAIT && b->match.verdict == CS_WAIT && a->forecast.basis &&
           (!b->forecast.basis || a->forecast.likely < b->forecast.likely);
}

/* Equal forecasts keep the matcher's order. */
static void forecast_and_sort(struct cs_forecasting *forecasting, struct cs_times eligible,
                              struct cs_fits fits)
{
    for (size_t i = 0; i < fits.count; i++) {
        struct cs_fit fit = fits.at[i];
        forecast_fit(forecasting, eligible, &fit);
        size_t at = i;
        for (; at && comes_before(&fit, &fits.at[at - 1]); at--)
            fits.at[at] = fits.at[at - 1];
        fits.at[at] = fit;
    }
}

struct attempt {
    struct cs_forecasting *forecasting;
    struct cs_matcher *matcher;
    const struct cs_fit *before;
    struct cs_fit changed;
};

static bool limit_helps(void *context, const struct cs_request *shorter)
{
    struct attempt *attempt = context;
    const struct cs_fit *before = attempt->before;
    const struct cs_occupancy *occupancy = attempt->forecasting->session->occupancy;
    struct cs_fit *fit = &attempt->changed;
    *fit = (struct cs_fit){
        .queue = before->queue, .request = shorter, .as_written = before->as_written};
    cs_fit_all(attempt->matcher, (struct cs_fits){fit, 1});
    if (fit->request != shorter) /* it would take another account or QOS too */
        return false;
    forecast_fit(attempt->forecasting, (struct cs_times){0}, fit);
    return fit->match.verdict == CS_NOW ||
           cs_is_sooner(fit->forecast, before->forecast, occupancy->now);
}

/* No dry run is made for this advice. */
static void add_sooner(const struct cs_question *question, const struct cs_fit *fit,
                       const char *change, struct cs_fit_answer *answer)
{
    struct cs_arena *arena = question->arena;
    const char *proviso = cs_advice_proviso(arena, question->occupancy);
    if (!*proviso && question->plan.subject && !question->job_ops->rule)
        proviso = cs_format(arena, ", unless %s refuses or changes it", question->plan.subject);
    *CS_PUSH(arena, answer->sooner) = (struct cs_sooner){.change = change,
                                                         .proviso = proviso,
                                                         .starts_now = fit->match.verdict == CS_NOW,
                                                         .forecast = fit->forecast,
                                                         .submit = fit->submit};
}

static void advise_limit(struct cs_forecasting *forecasting, const struct cs_question *question,
                         struct cs_fit_answer *answer)
{
    struct cs_arena *arena = question->arena;
    const struct cs_fit *outcome = &answer->outcome;
    struct attempt attempt = {
        .forecasting = forecasting, .matcher = question->matcher, .before = outcome};
    /* Another limit may get it routed elsewhere. */
    if (outcome->destinations.count || outcome->request->deferral)
        return;
    const struct cs_request *shorter =
        cs_shorten_limit(arena, outcome->request, limit_helps, &attempt);
    if (!shorter)
        return;
    if (question->is_spec) {
        struct cs_request spec = *question->request;
        spec.time_limit = shorter->time_limit;
        spec.account = shorter->account;
        spec.qos = shorter->qos;
        attempt.changed.submit =
            cs_add_fit(question, &(struct cs_fits){0}, &spec, outcome->queue)->submit;
    } else {
        struct cs_life *like = cs_life_add(arena, &(struct cs_lives){0});
        like->native = answer->script.native;
        const struct cs_submitter *submitter = &answer->script.submitter;
        struct cs_names limit =
            cs_session_backend(question->session)
                ->life_ops->format_amount(arena, question->occupancy->snapshot, like,
                                          CS_CHANGE_TIME, shorter->time_limit);
        attempt.changed.submit =
            cs_change_options(arena, question->occupancy->snapshot, submitter->command,
                              outcome->as_written ? submitter->options : outcome->submit, limit);
    }
    add_sooner(question, &attempt.changed, cs_limit_change_text(arena, shorter), answer);
}

void cs_session_forecast_fits(struct cs_arena *arena, const struct cs_session *session,
                              struct cs_fit_answer *answer)
{
    struct cs_forecasting forecasting = {.arena = arena, .session = session};
    struct cs_fit *outcome = &answer->outcome;
    struct cs_times eligible = {0};
    if (outcome->match.verdict == CS_WAIT && answer->request->deferral)
        eligible = cs_when_script_is_eligible(&forecasting, &answer->script);
    forecast_and_sort(&forecasting, eligible, answer->fits);
    if (outcome->match.verdict != CS_WAIT)
        return;
    CS_EACH (fit, answer->fits)
        if (fit->as_written == outcome->as_written && fit->match.verdict == CS_WAIT) {
            *outcome = *fit;
            break;
        }
    if (answer->advice.count || !outcome->request)
        return;
    struct cs_question question =
        cs_question_begin(arena, session, answer, !answer->script.request);
    forecast_and_sort(&forecasting, eligible, answer->elsewhere);
    const struct cs_fit *other = answer->elsewhere.at;
    if (other && cs_is_sooner(other->forecast, outcome->forecast, session->occupancy->now))
        add_sooner(&question, other, cs_format(arena, "in %s", other->queue), answer);
    advise_limit(&forecasting, &question, answer);
    cs_question_end(&question);
}
