/* Usage: forecast <LOG. Prints "JOB LIKELY BY" for each job of a log in the Standard Workload
 * Format: the seconds of waiting that are forecast at its submission. See
 * doc/developers/accuracy.md. */
#include <inttypes.h>

#include "forecast/examples.h"
#include "forecast/replay.h"
#include "swf.h"

enum {
    MOST_QUEUES = 1000
};

struct queues {
    struct cs_queue_state **at;
    size_t count;
};

/* A log does not tell which hosts a queue has, so all queues share all of them. */
static void add_queue(struct cs_replay *replay, struct queues *queues, const char *name)
{
    struct cs_arena *arena = replay->state.arena;
    struct cs_queue_state *queue = CS_MAP_ITEM(arena, &replay->queues, name, struct cs_queue_state);
    *CS_PUSH(arena, *queues) = queue;
    CS_EACH (other, *queues) {
        *CS_PUSH(arena, queue->overlaps) = (struct cs_overlap){*other, {1, 1, 1}};
        if (*other != queue)
            *CS_PUSH(arena, (*other)->overlaps) = (struct cs_overlap){queue, {1, 1, 1}};
    }
}

static void forecast_all(struct cs_arena *arena, const struct swf_log *log)
{
    struct cs_replay replay = {.state.arena = arena};
    struct queues queues = {0};
    int64_t last = 0;
    CS_EACH (job, log->jobs) {
        int64_t eligible = job->submit + CS_DAY; /* since a time of 0 is none */
        const char *queue = cs_format(arena, "%" PRId64, job->queue % MOST_QUEUES);
        if (!cs_map_get(&replay.queues, queue))
            add_queue(&replay, &queues, queue);
        *CS_PUSH_MOVING(arena, replay.submissions) =
            (struct cs_submission){.user = cs_format(arena, "%" PRId64, job->user),
                                   .queue = queue,
                                   .cores = job->cores,
                                   .seconds = job->limit,
                                   .eligible = eligible,
                                   .started = eligible + job->wait,
                                   .ended = eligible + job->wait + job->run};
        last = CS_MAX(last, eligible);
    }
    struct cs_examples *examples = cs_examples_new(arena);
    double most_used = 1; /* stands in for a size that the log does not give */
    cs_replay_begin(&replay, last);
    for (const struct cs_replayed *job; (job = cs_replay_next(&replay));) {
        double used = 0;
        CS_EACH (queue, queues)
            used += (*queue)->used[CS_AXIS_CORES];
        most_used = CS_MAX(most_used, used);
        job->queue->capacity[CS_AXIS_CORES] = log->cores > 0 ? (double)log->cores : most_used;
        struct cs_plan plan = cs_plan_for(&replay.state, job);
        struct cs_estimate wait =
            cs_is_worth_keeping(job) ? cs_examples_add(examples, &replay.state, job, &plan, false)
                                     : cs_estimate_wait(examples, &replay.state, job, &plan, false);
        printf("%" PRId64 " %.0f %.0f\n", log->jobs.at[job - replay.jobs].number, wait.likely,
               wait.by);
    }
}

int main(void)
{
    struct cs_arena *arena = cs_arena_new();
    struct swf_log log;
    struct cs_error error;
    int status = swf_read(arena, stdin, &log, &error);
    if (status < 0)
        fprintf(stderr, "forecast: %s\n", error.text);
    else
        forecast_all(arena, &log);
    cs_arena_free(arena);
    return status < 0;
}
