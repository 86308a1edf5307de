/* Where a new job would start: a spec in any queue, or a script as it is written. */
#include "clusterstat/base/text.h"
#include "clusterstat/model/words.h"
#include "fits.h"

enum {
    MOST_ADVICE = 3
};

static const char no_queue[] = "there is no {queue} that you may use";

static struct cs_fit nowhere(const struct cs_question *question, enum cs_verdict verdict,
                             const char *text)
{
    return cs_fit_nowhere(question->arena, verdict,
                          cs_worded(question->arena, question->occupancy->snapshot, text));
}

static void judge_everywhere(struct cs_question *question, struct cs_fit_answer *answer)
{
    struct cs_names queues = cs_fit_queues(question->arena, question->occupancy, question->request);
    CS_EACH (name, queues)
        cs_add_fit(question, &answer->fits, question->request, *name);
    if (cs_asks_for_rulings(question)) {
        cs_rule_on_fits(question, answer->fits, CS_ACTION);
    } else {
        cs_judge_fits(question, answer->fits);
        cs_confirm_fits(question, answer->fits);
    }
    answer->outcome =
        answer->fits.count ? answer->fits.at[0] : nowhere(question, CS_NEVER, no_queue);
}

struct cs_fit_answer cs_session_fit(struct cs_arena *arena, const struct cs_session *session,
                                    const struct cs_request *request)
{
    struct cs_fit_answer answer = {.request = request};
    struct cs_question question = cs_question_begin(arena, session, &answer, true);
    judge_everywhere(&question, &answer);
    cs_question_end(&question);
    cs_note_misspelt_names(arena, session, &answer);
    return answer;
}

static bool takes_any_queue(const struct cs_question *question)
{
    return question->job_ops->takes_any_queue || question->plan.opens_all_queues;
}

/* The queues in which a script would land. `routed` is a dry run's choice, or NULL. */
static struct cs_names destinations(const struct cs_question *question, const char *routed,
                                    struct cs_names *notes)
{
    struct cs_arena *arena = question->arena;
    const struct cs_request *request = question->request;
    /* A dry run names only one of a job's queues. */
    if (request->queues.count ? !routed || cs_names_has(request->queues, routed)
                              : takes_any_queue(question))
        return cs_fit_queues(arena, question->occupancy, request);
    const char *given = routed;
    CS_EACH (reservation, question->occupancy->snapshot->hosts.reservations)
        if (!given && cs_equal(reservation->name, request->reservation))
            given = reservation->queue;
    struct cs_names queues = {0};
    CS_EACH (use, question->occupancy->queues)
        if (given ? cs_equal(use->queue->name, given) : use->queue->is_default)
            cs_names_add(arena, &queues, use->queue->name);
    if (request->queues.count)
        cs_names_add(
            arena, notes,
            cs_format(arena, "It would be moved to %s by %s.", routed, question->plan.subject));
    else if (queues.count)
        cs_names_add(arena, notes,
                     cs_format(arena, "It names no %s, so it goes to %s.",
                               cs_queue_noun(question->occupancy->snapshot),
                               cs_names_join(arena, queues, " or ")));
    return queues;
}

static bool may_be_changed(const struct cs_question *question)
{
    return question->plan.subject && !question->plan.only_refuses;
}

static struct cs_fit without_destination(const struct cs_question *question,
                                         const struct cs_dry_run *run)
{
    struct cs_arena *arena = question->arena;
    struct cs_fit fit;
    if (question->request->refusal)
        fit = cs_fit_nowhere(arena, CS_NEVER, question->request->refusal);
    else if (takes_any_queue(question))
        fit = nowhere(question, CS_NEVER, no_queue);
    else if (question->job_ops->always_shows_default && !may_be_changed(question) &&
             !question->request->unevaluated.count &&
             !question->occupancy->snapshot->info[CS_HOSTS].incomplete)
        fit = nowhere(question, CS_NEVER, "it names no {queue}, and there is no default one");
    else
        fit = nowhere(question, CS_UNSURE, "it names no {queue}, and no default one is known");
    cs_apply_dry_run(question, &fit, run);
    fit.as_written = true;
    return fit;
}

/* Of several default queues the scheduler takes the first that admits the job, in an order that it
 * does not tell. */
static void doubt_order_of_defaults(const struct cs_question *question, struct cs_fits own,
                                    struct cs_fit *outcome)
{
    CS_EACH (fit, own)
        if (outcome->match.verdict == CS_NOW && fit->match.verdict != CS_NOW &&
            fit->match.verdict != CS_NEVER)
            cs_fit_overrule(question->arena, outcome, CS_UNSURE,
                            cs_format(question->arena, "it may go to %s instead", fit->queue));
}

/* The script in every other queue, and in its own under any account and QOS. */
static struct cs_fits alternatives(const struct cs_question *question, struct cs_names own)
{
    const struct cs_occupancy *occupancy = question->occupancy;
    struct cs_request open = *question->request;
    open.queues = (struct cs_names){0};
    open.account = open.qos = NULL;
    struct cs_names queues = cs_fit_queues(question->arena, occupancy, &open);
    struct cs_fits fits = {0};
    CS_EACH (name, queues)
        if (!cs_names_has(own, *name))
            cs_add_fit(question, &fits, question->request, *name);
    CS_EACH (name, own)
        if (occupancy->credentials.associations.count > 1)
            cs_add_fit(question, &fits, &open, *name);
    cs_judge_fits(question, fits);
    /* The options have to override what the script names, even with a default. */
    CS_EACH (fit, fits)
        if (cs_names_has(own, fit->queue) && fit->match.association)
            fit->submit = cs_options_under(question, fit->queue, fit->match.association->account,
                                           fit->match.association->qos);
    return fits;
}

static bool may_be_advised(const struct cs_fit *fit, const struct cs_fit *outcome)
{
    const struct cs_queue_use *use = fit->match.queue;
    /* Work without GPUs is not sent to GPU nodes. */
    return use && !use->queue->hidden && !cs_is_only_supposed_to_run(fit) &&
           (cs_equal(fit->queue, outcome->queue) || fit->request->gpus > 0 ||
            use->tally.gpus.total < use->tally.nodes);
}

static bool does_better(const struct cs_fit *fit, const struct cs_fit *outcome)
{
    return may_be_advised(fit, outcome) &&
           (fit->match.verdict == CS_NOW ||
            (fit->match.verdict == CS_WAIT && outcome->match.verdict >= CS_ACTION));
}

static const char *advice_text(const struct cs_question *question, const struct cs_fit *fit,
                               const struct cs_fit *outcome)
{
    struct cs_arena *arena = question->arena;
    static const struct cs_association none;
    const struct cs_match *match = &fit->match;
    const struct cs_association *before =
        outcome->match.association ? outcome->match.association : &none;
    const struct cs_association *after = match->association ? match->association : &none;
    struct cs_names words = {0};
    if (!cs_equal(fit->queue, outcome->queue))
        cs_names_add(arena, &words, cs_format(arena, "in %s", fit->queue));
    bool may_differ = before != &none || !words.count || !after->is_default;
    if (may_differ && after->account && !cs_equal(after->account, before->account))
        cs_names_add(arena, &words,
                     cs_format(arena, "under %s %s",
                               cs_account_noun(&question->occupancy->snapshot->access),
                               after->account));
    if (may_differ && after->qos && !cs_equal(after->qos, before->qos))
        cs_names_add(arena, &words, cs_format(arena, "with QOS %s", after->qos));
    if (!words.count)
        cs_names_add(arena, &words, "with these options");
    return cs_format(arena, "%s, it would %s%s%s", cs_names_join(arena, words, " "),
                     match->verdict == CS_NOW ? "start now" : "wait, but can run",
                     match->preempts            ? ", by preempting others"
                     : match->guest_hosts.count ? ", where it can be preempted"
                                                : "",
                     cs_advice_proviso(arena, question->occupancy));
}

/* Moves those of `others` that are worth advising to a list of their own. The script's own queue
 * is sure of a place, since another QOS is the smaller change. */
static struct cs_fits take_better(struct cs_arena *arena, struct cs_fits *others,
                                  const struct cs_fit *outcome)
{
    struct cs_fits better = {0}, rest = {0};
    for (int stays = 1; stays >= 0; stays--)
        CS_EACH (fit, *others) {
            if (cs_equal(fit->queue, outcome->queue) != stays)
                continue;
            struct cs_fits *list =
                better.count < MOST_ADVICE && does_better(fit, outcome) ? &better : &rest;
            *CS_PUSH(arena, *list) = *fit;
        }
    *others = rest;
    return better;
}

static void advise(const struct cs_question *question, struct cs_fits better,
                   struct cs_fit_answer *answer)
{
    CS_EACH (fit, better)
        if (does_better(fit, &answer->outcome) && fit->match.verdict == better.at->match.verdict)
            *CS_PUSH(question->arena, answer->advice) =
                (struct cs_fit_advice){advice_text(question, fit, &answer->outcome), fit->submit};
}

static void list_others(struct cs_arena *arena, struct cs_fits others, struct cs_names own,
                        struct cs_fit_answer *answer)
{
    CS_EACH (fit, others)
        if (!cs_names_has(own, fit->queue))
            *CS_PUSH(arena, answer->fits) = *fit;
}

/* Where a filter that was not asked may choose the queue, the default one proves nothing. */
static void doubt_destination(const struct cs_question *question, struct cs_fits others,
                              struct cs_names own, struct cs_fit *outcome)
{
    CS_EACH (fit, others)
        if (outcome->match.verdict == CS_NEVER && fit->match.verdict != CS_NEVER &&
            !cs_names_has(own, fit->queue))
            cs_fit_overrule(question->arena, outcome, CS_UNSURE,
                            cs_format(question->arena, "it cannot run there, but %s may move it",
                                      question->plan.subject));
}

static void judge_script(struct cs_question *question, struct cs_fit_answer *answer)
{
    struct cs_arena *arena = question->arena;
    bool names_none = !question->request->queues.count;
    struct cs_dry_run run = cs_asks_for_rulings(question)
                                ? cs_rule_on_script(question)
                                : cs_make_dry_run(question, (struct cs_names){0});
    struct cs_names own = destinations(question, run.queue, &answer->notes);
    CS_EACH (name, own)
        cs_add_fit(question, &answer->fits, question->request, *name)->as_written = true;
    if (run.ruling)
        cs_judge_by_ruling(question, answer->fits, run.ruling);
    else
        cs_judge_fits(question, answer->fits);
    CS_EACH (fit, answer->fits)
        cs_apply_dry_run(question, fit, &run);
    cs_fits_sort(answer->fits);
    struct cs_fit *outcome = own.count ? answer->fits.at : &answer->outcome;
    if (!own.count)
        *outcome = without_destination(question, &run);
    if (names_none && !takes_any_queue(question))
        doubt_order_of_defaults(question, answer->fits, outcome);

    bool starts = outcome->match.verdict == CS_NOW;
    struct cs_fits others =
        names_none || !starts ? alternatives(question, own) : (struct cs_fits){0};
    if (names_none && may_be_changed(question) && run.outcome == CS_DRY_RUN_FAILED)
        doubt_destination(question, others, own, outcome);
    /* Where it has room and waits all the same, it would in any queue. */
    if (run.ruling && run.ruling->verdict != CS_NOW)
        cs_rule_on_fits(question, others,
                        outcome->match.verdict >= CS_ACTION ? CS_WAIT : CS_UNSURE);
    answer->outcome = *outcome;
    struct cs_fits better =
        starts ? (struct cs_fits){0} : take_better(arena, &others, &answer->outcome);
    if (!run.ruling)
        cs_confirm_fits(question, better);
    advise(question, better, answer);
    CS_EACH (fit, others)
        if (fit->match.verdict == CS_WAIT && !cs_names_has(own, fit->queue) &&
            may_be_advised(fit, &answer->outcome))
            *CS_PUSH(arena, answer->elsewhere) = *fit;
    if (!names_none)
        return;
    if ((starts || answer->advice.count) && !question->plan.obstacle)
        question->plan.obstacle = "it is asked only about the best choices";
    cs_confirm_fits(question, others);
    list_others(arena, better, own, answer);
    list_others(arena, others, own, answer);
    cs_fits_sort(answer->fits);
}

static void keep_given(const struct cs_question *question, const struct cs_submitter *submitter,
                       struct cs_names *options)
{
    *options = cs_change_options(question->arena, question->occupancy->snapshot, submitter->command,
                                 submitter->options, *options);
}

/* The options to submit with stand in for the command line's, so they repeat the rest of it. This
 * comes after the dry runs, which get nothing as it was typed. */
static void keep_given_options(const struct cs_question *question, struct cs_fit_answer *answer)
{
    const struct cs_submitter *submitter = &answer->script.submitter;
    keep_given(question, submitter, &answer->outcome.submit);
    CS_EACH (fit, answer->fits)
        keep_given(question, submitter, &fit->submit);
    CS_EACH (fit, answer->elsewhere)
        keep_given(question, submitter, &fit->submit);
    CS_EACH (advice, answer->advice)
        keep_given(question, submitter, &advice->submit);
}

void cs_answer_script(struct cs_arena *arena, const struct cs_session *session,
                      struct cs_fit_answer *answer)
{
    const struct cs_script *script = &answer->script;
    struct cs_question question = cs_question_begin(arena, session, answer, false);
    question.options = script->options;
    if (script->obstacle && !question.plan.obstacle)
        question.plan.obstacle = script->obstacle;
    /* Without these, such as its cluster, a dry run would be about another job. */
    if (script->request->unevaluated.count && !question.plan.obstacle && !question.job_ops->rule)
        question.plan.obstacle =
            cs_format(arena, "a dry run cannot be given %s", script->request->unevaluated.at[0]);
    if (script->submitter.to_any_queue && !script->request->queues.count)
        judge_everywhere(&question, answer);
    else
        judge_script(&question, answer);
    cs_question_end(&question);
    keep_given_options(&question, answer);
    cs_note_misspelt_names(arena, session, answer);
}
