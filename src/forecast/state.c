#include "state.h"

enum {
    ASSUMED_JOBS = 5
};

static struct cs_series *series_of(struct cs_state *state, const struct cs_user_state *user,
                                   const struct cs_submission *job)
{
    int64_t key[] = {(intptr_t)user, job->cores, CS_MAX(job->gpus, 0), job->seconds};
    size_t number =
        cs_number_of_key(state->arena, &state->series_numbers, cs_hash(key, sizeof key));
    if (number == state->series.count)
        *CS_PUSH_MOVING(state->arena, state->series) = CS_NEW(state->arena, struct cs_series, 1);
    return state->series.at[number];
}

struct cs_replayed cs_state_job(struct cs_state *state, struct cs_queue_state *queue,
                                const struct cs_submission *submission)
{
    const char *name = submission->user ? submission->user : "";
    struct cs_user_state *user = cs_map_get(&queue->users, name);
    if (!user)
        user = CS_MAP_ITEM(state->arena, &queue->users, cs_copy(state->arena, name),
                           struct cs_user_state);
    struct cs_replayed job = {
        .queue = queue,
        .user = user,
        .series = series_of(state, user, submission),
        .limit = submission->seconds > CS_MAX_TIME ? 0 : (float)CS_MAX(submission->seconds, 0),
        .copies = 1,
        .is_untimed = submission->started > 0 && submission->eligible <= 0,
        .place = UINT32_MAX,
        .own_ahead = user->waiting};
    const int64_t size[CS_AXES] = {CS_MAX(submission->cores, 1), submission->gpus,
                                   submission->memory};
    for (int axis = 0; axis < CS_AXES; axis++)
        job.size[axis] = size[axis] > 0 && size[axis] <= CS_MAX_SIZE ? (float)size[axis] : 0;
    return job;
}

void cs_state_submit(struct cs_state *state, struct cs_replayed *job)
{
    struct cs_user_state *user = job->user;
    job->eligible = state->now;
    job->place = state->submitted++;
    *CS_PUSH(state->arena, job->queue->waiting) = job;
    if (user->newest)
        user->newest->next = job;
    user->newest = job;
    if (!user->waiting++)
        user->oldest = job;
}

static void note_departure(struct cs_replayed_list *list, bool of_waiting)
{
    if (++list->left * 4 < list->count)
        return;
    size_t kept = 0;
    CS_EACH (job, *list)
        if (of_waiting ? cs_still_waits(*job) : !(*job)->ended)
            list->at[kept++] = *job;
    list->count = kept;
    list->left = 0;
}

static void stop_waiting(struct cs_replayed *job)
{
    struct cs_user_state *user = job->user;
    user->waiting--;
    while (user->oldest && !cs_still_waits(user->oldest))
        user->oldest = user->oldest->next;
    note_departure(&job->queue->waiting, true);
}

void cs_state_start(struct cs_state *state, struct cs_replayed *job)
{
    struct cs_queue_state *queue = job->queue;
    struct cs_user_state *user = job->user;
    job->started = state->now;
    stop_waiting(job);
    *CS_PUSH(state->arena, queue->running) = job;
    user->running++;
    for (int axis = 0; axis < CS_AXES; axis++)
        queue->used[axis] += job->size[axis];
    if (job->is_untimed)
        return;
    user->last_wait = job->started - job->eligible;
    queue->usual_wait += (cs_log_wait((double)user->last_wait) - queue->usual_wait) / 10;
}

static void move_mean(struct cs_moving_mean *mean, float value, float step)
{
    mean->count++;
    mean->value += (value - mean->value) * CS_MAX(step, 1 / mean->count);
}

static void note_run(struct cs_run_times *runs, const struct cs_replayed *job, float step)
{
    float seconds = (float)CS_MAX(job->ended - job->started, 1);
    move_mean(&runs->seconds, seconds, step);
    if (job->limit > 0)
        move_mean(&runs->part, CS_MIN(seconds / job->limit, 1), step);
}

void cs_state_end(struct cs_state *state, struct cs_replayed *job)
{
    job->ended = state->now;
    if (!job->started) {
        stop_waiting(job);
        return;
    }
    note_departure(&job->queue->running, false);
    job->user->running--;
    for (int axis = 0; axis < CS_AXES; axis++)
        job->queue->used[axis] -= job->size[axis];
    note_run(&job->series->runs, job, 0.3F);
    note_run(&job->user->runs, job, 0.3F);
    note_run(&state->runs, job, 0.02F);
}

/* What is assumed counts as so many jobs, so that a few which failed at once decide little. */
static float mean_from(float assumed, float jobs, struct cs_moving_mean mean)
{
    return (jobs * assumed + mean.count * mean.value) / (jobs + mean.count);
}

float cs_usual_part(const struct cs_state *state)
{
    return mean_from(0.5F, ASSUMED_JOBS, state->runs.part);
}

/* With nothing to go by, a job runs for half its limit, or an hour. */
static float run_time(const struct cs_state *state, const struct cs_replayed *job)
{
    if (job->series->runs.seconds.count > 0)
        return job->series->runs.seconds.value;
    if (job->limit > 0)
        return job->limit * mean_from(cs_usual_part(state), 1, job->user->runs.part);
    return mean_from(mean_from(CS_HOUR, ASSUMED_JOBS, state->runs.seconds), 1,
                     job->user->runs.seconds);
}

float cs_time_left(const struct cs_state *state, const struct cs_replayed *job)
{
    float run = job->started ? (float)(state->now - job->started) : 0;
    /* One that outlasts its prediction goes on for longer, the longer it has run. */
    float expected = run_time(state, job), left = CS_MAX(expected - run, run / 3);
    if (job->limit > 0)
        left = CS_MIN(left, job->limit - run);
    return CS_MAX(left, 1);
}
