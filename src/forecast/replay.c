#include "replay.h"

#include <stdlib.h>

/* An event has its seconds since the origin in the upper half, and in the lower half its job's
 * number times EVENT_KINDS plus its kind. */
enum {
    SUBMIT,
    START,
    END,
    EVENT_KINDS
};

enum {
    BURST_PAUSE = 10 * CS_MINUTE,
    DIGIT_BITS = 8,
    DIGITS = 1 << DIGIT_BITS
};

/* By time alone, and stable. A radix sort, since qsort() would take longer than all the rest. */
static void sort_events(uint64_t *events, size_t count)
{
    uint64_t *spare = cs_realloc(NULL, count, sizeof *spare), *from = events, *to = spare;
    for (int shift = 32; shift < 64; shift += DIGIT_BITS) {
        size_t places[DIGITS + 1] = {0};
        for (size_t i = 0; i < count; i++)
            places[(from[i] >> shift) % DIGITS + 1]++;
        for (int digit = 0; digit < DIGITS; digit++)
            places[digit + 1] += places[digit];
        for (size_t i = 0; i < count; i++)
            to[places[(from[i] >> shift) % DIGITS]++] = from[i];
        uint64_t *sorted = to;
        to = from;
        from = sorted;
    }
    free(spare);
}

void cs_replay_begin(struct cs_replay *replay, int64_t until)
{
    size_t count = replay->submissions.count;
    replay->jobs = CS_NEW(replay->state.arena, struct cs_replayed, count);
    replay->events.at = CS_NEW(replay->state.arena, uint64_t, count * EVENT_KINDS);
    replay->origin = CS_MAX(until - UINT32_MAX, 0);
    for (size_t i = 0; i < count; i++) {
        const struct cs_submission *job = &replay->submissions.at[i];
        const int64_t times[EVENT_KINDS] = {job->eligible > 0 ? job->eligible : job->started,
                                            job->started, job->ended};
        struct cs_queue_state *queue = cs_map_get(&replay->queues, job->queue);
        if (!queue || times[SUBMIT] <= 0)
            continue;
        replay->jobs[i] = cs_state_job(&replay->state, queue, job);
        int64_t time = replay->origin + 1;
        /* Clocks differ, and a job that is requeued is eligible anew, so the order is enforced. */
        for (int kind = 0; kind < EVENT_KINDS; kind++) {
            time = CS_MAX(time, times[kind]);
            if (times[kind] > 0 && time <= until)
                replay->events.at[replay->events.count++] =
                    (uint64_t)(time - replay->origin) << 32 | (i * EVENT_KINDS + kind);
        }
    }
    sort_events(replay->events.at, replay->events.count);
}

static const struct cs_replayed *arrive(struct cs_replay *replay, struct cs_replayed *job)
{
    struct cs_series *series = job->series;
    int64_t now = replay->state.now;
    series->burst = now - series->last_submitted < BURST_PAUSE ? series->burst + 1 : 1;
    series->last_submitted = now;
    job->own_ahead = job->user->waiting;
    return replay->arriving = job;
}

/* The job of the event that comes so many after the next, or else of the last. */
static struct cs_replayed *job_after(const struct cs_replay *replay, size_t events)
{
    uint64_t event = replay->events.at[CS_MIN(replay->next + events, replay->events.count - 1)];
    return &replay->jobs[(uint32_t)event / EVENT_KINDS];
}

const struct cs_replayed *cs_replay_next(struct cs_replay *replay)
{
    if (replay->arriving)
        cs_state_submit(&replay->state, replay->arriving);
    replay->arriving = NULL;
    while (replay->next < replay->events.count) {
        /* Jobs start and end in no order, and waiting for memory would take most of the time. */
        __builtin_prefetch(job_after(replay, 16));
        __builtin_prefetch(&job_after(replay, 16)->own_ahead);
        __builtin_prefetch(job_after(replay, 8)->series);
        __builtin_prefetch(job_after(replay, 8)->user);
        struct cs_replayed *job = job_after(replay, 0);
        uint64_t event = replay->events.at[replay->next++];
        uint32_t kind = (uint32_t)event % EVENT_KINDS;
        replay->state.now = replay->origin + (int64_t)(event >> 32);
        if (kind == SUBMIT)
            return arrive(replay, job);
        (kind == START ? cs_state_start : cs_state_end)(&replay->state, job);
    }
    return NULL;
}

bool cs_is_worth_keeping(const struct cs_replayed *arriving)
{
    int64_t burst = arriving->series->burst;
    return !arriving->is_untimed && (!(burst & (burst - 1)) || burst % 32 == 0);
}
