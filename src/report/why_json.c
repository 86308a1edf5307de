/* --why, --fit and --check for programs. */
#include "clusterstat/base/text.h"
#include "clusterstat/policy/policy.h"
#include "clusterstat/report/reports.h"
#include "parts.h"

static json_t *blockers_json(struct cs_arena *arena, struct cs_blockers blockers)
{
    json_t *array = json_array();
    CS_EACH (blocker, blockers) {
        json_t *object =
            json_pack("{sssosb}", "kind", cs_blocker_kind_name(blocker->kind), "text",
                      cs_json_text(arena, blocker->text), "inferred", blocker->inferred);
        if (blocker->is_quantity) {
            json_object_set_new(object, "need", cs_json_number(blocker->need));
            json_object_set_new(object, "have", cs_json_number(blocker->have));
        }
        json_array_append_new(array, object);
    }
    return array;
}

static void add_funnel(struct cs_arena *arena, json_t *object, const struct cs_match *match)
{
    json_t *funnel = json_array(), *closest = json_array();
    CS_EACH (step, match->funnel)
        json_array_append_new(funnel, json_pack("{sssoso}", "step", step->step, "hosts",
                                                cs_json_number(step->hosts), "text",
                                                cs_json_text(arena, step->text)));
    CS_EACH (near, match->closest)
        json_array_append_new(closest, json_pack("{soso}", "host",
                                                 cs_json_text(arena, near->host->host->short_name),
                                                 "lacks", cs_json_text(arena, near->lacks)));
    json_object_set_new(object, "funnel", funnel);
    json_object_set_new(object, "closest", closest);
}

static json_t *words_or_null(struct cs_arena *arena, struct cs_names words)
{
    return words.count ? cs_json_names(arena, words) : json_null();
}

static json_t *advice_json(struct cs_arena *arena, const struct cs_explanation *why)
{
    json_t *array = json_array();
    CS_EACH (advice, why->advice) {
        const char *text = advice->submit.count
                               ? cs_format(arena, "%s: submit again with %s", advice->text,
                                           cs_shell_command(arena, advice->submit))
                               : advice->text;
        json_array_append_new(array, json_pack("{sososo}", "text", cs_json_text(arena, text),
                                               "command", words_or_null(arena, advice->command),
                                               "submit", words_or_null(arena, advice->submit)));
    }
    return array;
}

static json_t *sooner_json(struct cs_arena *arena, struct cs_sooners sooners)
{
    json_t *array = json_array();
    CS_EACH (sooner, sooners)
        json_array_append_new(array,
                              json_pack("{sosososo}", "text",
                                        cs_json_text(arena, cs_format(arena, "%s%s", sooner->change,
                                                                      sooner->proviso)),
                                        "command", words_or_null(arena, sooner->command), "submit",
                                        words_or_null(arena, sooner->submit), "forecast",
                                        cs_forecast_json(arena, sooner->forecast)));
    return array;
}

static json_t *caveats_json(struct cs_arena *arena, const struct cs_match *match,
                            const char *of_forecast)
{
    json_t *array = cs_json_names(arena, match->caveats);
    if (of_forecast)
        json_array_append_new(array, cs_json_text(arena, of_forecast));
    return array;
}

static json_t *tiers_json(const int64_t *jobs)
{
    json_t *object = jobs ? json_object() : json_null();
    for (enum cs_tier tier = 0; jobs && tier < CS_TIER_COUNT; tier++)
        json_object_set_new(object, tier == CS_TIER_UNKNOWN ? "unknown" : cs_tier_name(tier),
                            json_integer(jobs[tier]));
    return object;
}

static json_t *reclaim_json(struct cs_arena *arena, const struct cs_reclaim *reclaim, int64_t due)
{
    if (!reclaim->hosts.count)
        return json_null();
    return json_pack(
        "{sosososo}", "due", cs_json_time(arena, due), "hosts",
        cs_json_names(arena, reclaim->hosts), "jobs", cs_json_names(arena, reclaim->jobs), "enough",
        reclaim->enough == CS_MAYBE ? json_null() : json_boolean(reclaim->enough == CS_YES));
}

static json_t *explanation_json(struct cs_arena *arena, const struct cs_explanation *why)
{
    static const struct cs_match none;
    const struct cs_job *job = &why->detail->job;
    bool pending = !cs_equal(why->verdict_name, "not_pending");
    const char *source = !why->start ? NULL : why->start_is_schedulers ? "scheduler" : "inferred";
    json_t *object = json_object();
    json_object_set_new(object, "id", cs_json_text(arena, job->id));
    json_object_set_new(object, "asked", cs_json_text(arena, why->detail->asked));
    json_object_set_new(object, "verdict", json_string(why->verdict_name));
    json_object_set_new(object, "summary", cs_json_text(arena, why->summary));
    json_object_set_new(object, "scheduler_reason", cs_json_text(arena, job->reason));
    json_object_set_new(object, "blockers", blockers_json(arena, why->blockers));
    json_object_set_new(object, "caveats",
                        caveats_json(arena, why->match ? why->match : &none, why->forecast_caveat));
    add_funnel(arena, object, why->match ? why->match : &none);
    json_object_set_new(object, "jobs_ahead",
                        cs_json_number(pending ? why->jobs_ahead : CS_UNKNOWN));
    json_object_set_new(object, "jobs_ahead_by_tier", tiers_json(why->ahead_by_tier));
    json_object_set_new(
        object, "preemption",
        reclaim_json(arena, &(why->match && why->preemption_due ? why->match : &none)->reclaim,
                     why->preemption_due));
    json_object_set_new(object, "priority", cs_json_text(arena, why->priority));
    json_object_set_new(object, "start", cs_json_time(arena, why->start));
    json_object_set_new(object, "start_source", cs_json_text(arena, source));
    json_object_set_new(object, "forecast", cs_forecast_json(arena, why->forecast));
    json_object_set_new(object, "advice", advice_json(arena, why));
    json_object_set_new(object, "sooner", sooner_json(arena, why->sooner));
    json_object_set_new(object, "hints", cs_json_names(arena, why->hints));
    return object;
}

json_t *cs_why_json(struct cs_arena *arena, struct cs_explanations explanations)
{
    json_t *array = json_array();
    CS_EACH (why, explanations)
        json_array_append_new(array, explanation_json(arena, why));
    return array;
}

static json_t *queues_json(struct cs_arena *arena, struct cs_fits fits)
{
    json_t *array = json_array();
    CS_EACH (fit, fits) {
        const struct cs_match *match = &fit->match;
        json_t *object = json_pack("{sosssosososbso}", "name", cs_json_text(arena, fit->queue),
                                   "verdict", cs_fit_verdict(match->verdict), "hosts",
                                   cs_json_names(arena, match->verdict == CS_NOW
                                                            ? cs_match_host_names(arena, match)
                                                            : (struct cs_names){0}),
                                   "blockers", blockers_json(arena, match->blockers), "submit",
                                   cs_json_names(arena, fit->submit), "preempts", match->preempts,
                                   "room_at", cs_json_time(arena, match->room_at));
        json_object_set_new(object, "as_written", json_boolean(fit->as_written));
        json_object_set_new(object, "caveats", caveats_json(arena, match, fit->forecast_caveat));
        json_object_set_new(object, "forecast", cs_forecast_json(arena, fit->forecast));
        json_object_set_new(object, "guest_hosts",
                            cs_json_names(arena, match->verdict == CS_NOW ? match->guest_hosts
                                                                          : (struct cs_names){0}));
        json_object_set_new(object, "preemption", reclaim_json(arena, &match->reclaim, 0));
        add_funnel(arena, object, match);
        json_array_append_new(array, object);
    }
    return array;
}

json_t *cs_fit_json(struct cs_arena *arena, const struct cs_fit_answer *answer)
{
    const struct cs_match *outcome = &answer->outcome.match;
    json_t *advice = json_array();
    CS_EACH (each, answer->advice)
        json_array_append_new(advice, json_pack("{soso}", "text", cs_json_text(arena, each->text),
                                                "submit", cs_json_names(arena, each->submit)));
    /* Scripts take `advice` for ways to start, which these are not. */
    json_t *from_history = json_array();
    CS_EACH (each, answer->from_history)
        json_array_append_new(
            from_history,
            json_pack("{soso}", "text", cs_json_text(arena, each->text), "command",
                      each->options.count ? cs_json_names(arena, each->options) : json_null()));
    return json_pack("{sssosososososo}", "verdict", cs_fit_verdict(outcome->verdict), "blockers",
                     blockers_json(arena, outcome->blockers), "queues",
                     queues_json(arena, answer->fits), "advice", advice, "sooner",
                     sooner_json(arena, answer->sooner), "history_advice", from_history, "notes",
                     cs_json_names(arena, answer->notes));
}
