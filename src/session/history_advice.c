/* Puts a finished job, or a script, to the history's advice. */
#include <stdlib.h>

#include "clusterstat/access/limits.h"
#include "clusterstat/base/text.h"
#include "clusterstat/history/advice.h"
#include "clusterstat/history/history.h"
#include "clusterstat/session/history.h"
#include "inquiry.h"

/* False in an outage: the latest jobs may be the ones that needed most. */
static bool read_past(struct cs_arena *arena, const struct cs_session *session,
                      struct cs_lives *past)
{
    struct cs_life_reading reading;
    struct cs_error unused;
    if (cs_read_history(arena, session, CS_ADVICE_WINDOW, true, &reading, &unused) < 0)
        return false;
    *past = reading.lives;
    return !reading.accounting_may_return;
}

static void cap(int64_t *ceiling, int64_t limit)
{
    if (limit > 0)
        *ceiling = CS_MIN(*ceiling, limit);
}

/* What the job's queue, its hosts and the viewer's quotas there allow. */
static void find_ceilings(struct cs_arena *arena, const struct cs_occupancy *occupancy,
                          struct cs_advice_question *question)
{
    const struct cs_hosts_part *hosts = &occupancy->snapshot->hosts;
    const struct cs_queue *queue = cs_queue_find(hosts, question->job.queue);
    int64_t nodes = CS_MAX(question->job.requested.nodes, 1), memory = 0, seconds = 0;
    CS_EACH (host, hosts->hosts)
        CS_EACH (instance, host->instances)
            if (!queue || &hosts->queues.at[instance->queue] == queue) {
                memory = CS_MAX(memory, host->memory_total);
                seconds = CS_MAX(seconds, instance->time_limit);
            }
    question->most_memory = question->most_seconds = CS_UNLIMITED;
    cap(&question->most_memory, cs_product(memory, nodes));
    cap(&question->most_seconds, seconds);
    if (!queue)
        return;
    cap(&question->most_memory, cs_product(queue->max_node_memory, nodes));
    cap(&question->most_seconds, queue->time_limit);
    struct cs_limit_uses uses = cs_viewer_limits(arena, &occupancy->credentials,
                                                 (struct cs_names){&question->job.queue, 1});
    CS_EACH (use, uses) {
        const struct cs_limit *limit = use->limit;
        bool is_per_job = limit->kind == CS_LIMIT_PER_JOB || limit->kind == CS_LIMIT_RUNNING;
        if (use->binds != CS_YES || (!is_per_job && limit->kind != CS_LIMIT_PER_NODE))
            continue;
        if (cs_equal(limit->resource, CS_TIME))
            cap(&question->most_seconds, limit->most);
        else if (cs_equal(limit->resource, CS_MEMORY))
            cap(&question->most_memory,
                cs_product(limit->most, is_per_job && !limit->each_host ? 1 : nodes));
    }
}

static struct cs_life_advices advise(struct cs_arena *arena, const struct cs_session *session,
                                     struct cs_lives past, struct cs_advice_question question)
{
    question.life_ops = cs_session_backend(session)->life_ops;
    question.snapshot = session->occupancy->snapshot;
    find_ceilings(arena, session->occupancy, &question);
    return cs_advise_from_history(arena, past, &question);
}

/* The job or, of an array, the task that tells most. NULL unless it is the viewer's and has run. */
static const struct cs_life *advised_life(const struct cs_session *session, struct cs_lives lives)
{
    const struct cs_life *best = NULL;
    CS_EACH (life, lives) {
        bool was_killed =
            life->ending == CS_ENDED_OUT_OF_MEMORY || life->ending == CS_ENDED_TIMEOUT;
        if (life->ending && life->started && cs_equal(life->user, session->viewer.name) &&
            (!best || was_killed))
            best = life;
    }
    return best;
}

static struct cs_lives lives_of(struct cs_job_page *page)
{
    return page->job.tasks.count ? page->job.tasks : (struct cs_lives){&page->job.life, 1};
}

void cs_session_advise_jobs(struct cs_arena *arena, const struct cs_session *session,
                            struct cs_job_pages pages)
{
    struct cs_lives shown = {0}, past;
    CS_EACH (page, pages) {
        struct cs_lives lives = lives_of(page);
        if (advised_life(session, lives))
            CS_EACH (life, lives)
                *CS_PUSH_MOVING(arena, shown) = *life;
    }
    if (!shown.count || !read_past(arena, session, &past))
        return;
    /* These jobs may be too old or too new for the history. */
    past = cs_history_merge(arena, past, shown);
    CS_EACH (page, pages) {
        const struct cs_life *life = advised_life(session, lives_of(page));
        if (!life)
            continue;
        struct cs_advice_question question = {.job = *life};
        /* The history may still have the form of its request. */
        CS_EACH (same, past)
            if (!question.job.native && same->submitted == life->submitted &&
                cs_equal(same->id, life->id))
                question.job.native = same->native;
        page->advice = advise(arena, session, past, question);
    }
}

static int64_t in_all(const struct cs_request *request, const struct cs_life *job, int64_t amount,
                      enum cs_per per)
{
    const int64_t counts[CS_PER_COUNT] = {[CS_PER_NODE] = job->requested.nodes,
                                          [CS_PER_CORE] = job->requested.cores,
                                          [CS_PER_TASK] = request->tasks,
                                          [CS_PER_JOB] = 1};
    return amount ? cs_product(amount, counts[per]) : 0;
}

static void size_job(const struct cs_fit *fit, struct cs_lives past, struct cs_life *job)
{
    const struct cs_request *request = fit->request;
    job->requested.nodes = CS_MAX(request->nodes, 1);
    job->requested.cores = CS_MAX(cs_product(request->tasks, request->cores_per_task),
                                  cs_product(request->cores_per_node, job->requested.nodes));
    job->requested.gpus = in_all(request, job, request->gpus, request->gpus_per);
    job->requested.seconds = request->time_limit < 0 && fit->match.queue
                                 ? fit->match.queue->queue->default_time
                                 : request->time_limit;
    /* What a script leaves to the scheduler will be as it was the last time. */
    const struct cs_life *last = cs_last_of_same_size(past, job);
    if (last) {
        job->requested.cores = last->requested.cores;
        job->requested.nodes = request->nodes ? request->nodes : last->requested.nodes;
    } else if (!request->nodes && request->tasks > 1) {
        job->requested.nodes = CS_UNKNOWN;
    }
    job->requested.memory = in_all(request, job, request->memory, request->memory_per);
}

void cs_session_advise_script(struct cs_arena *arena, const struct cs_session *session,
                              struct cs_fit_answer *answer)
{
    const struct cs_submitter *submitter = &answer->script.submitter;
    const char *path = answer->script.path;
    const struct cs_fit *fit = &answer->outcome;
    struct cs_lives new = {0}, past;
    struct cs_life *job = cs_life_add(arena, &new);
    job->queue = fit->queue;
    job->name = answer->script.name ? answer->script.name : path ? basename(path) : NULL;
    job->native = answer->script.native;
    job->memory_is_virtual = answer->script.memory_is_virtual;
    if (!job->name || !fit->as_written || !fit->request || fit->request->parts.count ||
        fit->request->tasks_max || !read_past(arena, session, &past))
        return;
    char *real_path = path && !session->replay ? realpath(path, NULL) : NULL;
    job->script = cs_copy(arena, real_path);
    free(real_path);
    size_job(fit, past, job);
    answer->from_history =
        advise(arena, session, past,
               (struct cs_advice_question){.job = *job, .keeps_cores = fit->request->exclusive});
    CS_EACH (advice, answer->from_history)
        advice->options = cs_change_options(arena, session->occupancy->snapshot, submitter->command,
                                            submitter->options, advice->options);
}

static bool waits_only_for_gpus(const struct cs_session *session, const struct cs_explanation *why)
{
    return why->match && why->match->idle_cores_beside && why->advice_was_sought &&
           cs_equal(why->detail->job.user, session->viewer.name);
}

void cs_session_hint_at_gpus(struct cs_arena *arena, const struct cs_session *session,
                             struct cs_explanations explanations)
{
    struct cs_lives past;
    bool is_read = false;
    CS_EACH (why, explanations) {
        if (!waits_only_for_gpus(session, why))
            continue;
        if (!is_read && !(is_read = read_past(arena, session, &past)))
            return;
        const struct cs_advice_question question = {.job.name = why->detail->job.name,
                                                    .life_ops =
                                                        cs_session_backend(session)->life_ops,
                                                    .snapshot = session->occupancy->snapshot};
        const char *hint = cs_hint_at_needless_gpus(arena, past, &question);
        if (hint)
            cs_names_add(arena, &why->hints, hint);
    }
}
