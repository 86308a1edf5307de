/* A job's page for programs. */
#include "clusterstat/report/life.h"
#include "clusterstat/report/reports.h"

static json_t *real_json(double value)
{
    return value >= 0 && value < 1e300 ? json_real(value) : json_null();
}

static json_t *words_json(struct cs_arena *arena, struct cs_names words)
{
    return words.count ? cs_json_names(arena, words) : json_null();
}

static json_t *tasks_json(const struct cs_whole_job *job)
{
    if (!job->tasks.count)
        return json_null();
    json_t *object = json_object();
    for (enum cs_job_state state = 0; state < CS_JOB_STATE_COUNT; state++)
        if (job->in_state[state])
            json_object_set_new(object, cs_job_state_name(state),
                                cs_json_number(job->in_state[state]));
    for (enum cs_ending ending = CS_ENDED_COMPLETED; ending < CS_ENDING_COUNT; ending++)
        if (job->ended_as[ending])
            json_object_set_new(object, cs_ending_name(ending),
                                cs_json_number(job->ended_as[ending]));
    return object;
}

static void add_figures(json_t *object, const struct cs_whole_job *job)
{
    const struct cs_life *life = &job->life;
    json_object_set_new(object, "requested",
                        json_pack("{sosososo}", "cores", cs_json_number(life->requested.cores),
                                  "memory", cs_json_number(life->requested.memory), "gpus",
                                  cs_json_number(life->requested.gpus), "seconds",
                                  cs_json_number(life->requested.seconds)));
    json_object_set_new(object, "used",
                        json_pack("{sososo}", "cpu_seconds", real_json(life->used.cpu_seconds),
                                  "memory", cs_json_number(life->used.memory), "seconds",
                                  cs_json_number(life->used.seconds)));
    json_object_set_new(object, "efficiency",
                        json_pack("{sososo}", "cpu", real_json(job->efficiency.cpu), "memory",
                                  real_json(job->efficiency.memory), "time",
                                  real_json(job->efficiency.time)));
    json_object_set_new(object, "memory_is_sampled", json_boolean(life->memory_is_sampled));
    json_object_set_new(object, "tasks", tasks_json(job));
}

static void add_next_steps(struct cs_arena *arena, json_t *object, const struct cs_job_page *page)
{
    json_t *advice = json_array(), *resubmit = json_array();
    CS_EACH (each, page->advice)
        json_array_append_new(advice, json_pack("{soso}", "text", cs_json_text(arena, each->text),
                                                "command", words_json(arena, each->options)));
    CS_EACH (options, page->resubmit)
        json_array_append_new(resubmit, cs_json_names(arena, *options));
    json_object_set_new(object, "advice", advice);
    json_object_set_new(object, "resubmit", resubmit);
    json_object_set_new(object, "cancel", words_json(arena, page->cancel));
    json_t *why = cs_why_json(arena, (struct cs_explanations){page->why.at, page->why.count > 0});
    json_object_set(object, "why", page->why.count ? json_array_get(why, 0) : json_null());
    json_decref(why);
}

json_t *cs_job_page_json(struct cs_arena *arena, const struct cs_job_page *page, int64_t now)
{
    const struct cs_life *life = &page->job.life;
    const char *summary = page->why.count && !page->job.tasks.count
                              ? page->why.at->summary
                              : cs_life_summary(arena, &page->job, now);
    const struct {
        const char *key;
        json_t *value;
    } members[] = {
        {"id", cs_json_text(arena, life->id)},
        {"name", cs_json_text(arena, life->name)},
        {"user", cs_json_text(arena, life->user)},
        {"queue", cs_json_text(arena, life->queue)},
        {"state", json_string(life->ending ? "finished" : cs_job_state_name(life->state))},
        {"outcome", cs_json_text(arena, cs_ending_name(life->ending))},
        {"exit_code", cs_json_number(life->exit_code)},
        {"signal", cs_json_number(life->signal > 0 ? life->signal : CS_UNKNOWN)},
        {"cancelled_by", cs_json_text(arena, life->cancelled_by)},
        {"requeues", cs_json_number(life->requeues)},
        {"summary", cs_json_text(arena, summary)},
        {"submitted", cs_json_time(arena, life->submitted)},
        {"started", cs_json_time(arena, life->started)},
        {"ended", cs_json_time(arena, life->ended)},
        {"ends_by", cs_json_time(arena, life->ending ? 0 : life->ends_by)},
        {"hosts", cs_json_text(arena, life->hosts)},
        {"directory", cs_json_text(arena, life->directory)},
        {"stdout", cs_json_text(arena, life->stdout_path)},
        {"stderr", cs_json_text(arena, life->stderr_path)},
    };
    json_t *object = json_object();
    for (size_t i = 0; i < CS_COUNT_OF(members); i++)
        json_object_set_new(object, members[i].key, members[i].value);
    add_figures(object, &page->job);
    add_next_steps(arena, object, page);
    return object;
}
