/* Each job ahead takes the first gap that holds it, as in backfilling. Long lists are sampled, so
 * a plan costs about the same on any cluster. */
#include "plan.h"

#include <string.h>

enum {
    MOST_RUNNING = 128,
    MOST_AHEAD = 48,
    END_GROUPS = 64 /* of running jobs that end at about the same time: five to each doubling */
};

/* A job, with those that it stands for in a sample. Its size is in parts of the planned queue. */
struct load {
    const struct cs_replayed *job;
    float size[CS_AXES], weight;
};

struct sample {
    struct load at[MOST_RUNNING];
    size_t count;
};

/* What is free from each time to the next. In the last step all is free. */
struct profile {
    struct step {
        float from, free[CS_AXES];
    } at[1 + END_GROUPS + MOST_AHEAD];
    size_t count;
};

static float part_of(const struct cs_queue_state *queue, int axis, double amount)
{
    return queue->capacity[axis] > 0 ? (float)(amount / queue->capacity[axis]) : 0;
}

static float largest(const float *size)
{
    return CS_MAX(size[CS_AXIS_CORES], CS_MAX(size[CS_AXIS_GPUS], size[CS_AXIS_MEMORY]));
}

static struct cs_replayed_list rivals_in(const struct cs_queue_state *queue,
                                         const struct cs_replayed *job, bool running)
{
    if (running)
        return queue->running;
    struct cs_replayed_list ahead = {.at = queue->waiting.at};
    for (size_t end = queue->waiting.count; ahead.count < end;) {
        size_t middle = (ahead.count + end) / 2;
        if (ahead.at[middle]->place < job->place)
            ahead.count = middle + 1;
        else
            end = middle;
    }
    return ahead;
}

/* Of the jobs on its hosts: those that run, or else those that wait ahead of it. */
static void take_sample(const struct cs_replayed *job, bool running, struct sample *sample)
{
    size_t total = 0, most = running ? MOST_RUNNING : MOST_AHEAD;
    CS_EACH (overlap, job->queue->overlaps)
        total += rivals_in(overlap->queue, job, running).count;
    size_t stride = CS_MAX((total + most - 1) / most, 1), next = stride / 2;
    sample->count = 0;
    CS_EACH (overlap, job->queue->overlaps) {
        struct cs_replayed_list rivals = rivals_in(overlap->queue, job, running);
        float scale[CS_AXES];
        for (int axis = 0; axis < CS_AXES; axis++)
            scale[axis] = part_of(job->queue, axis, overlap->part[axis]);
        for (; next < rivals.count; next += stride) {
            const struct cs_replayed *rival = rivals.at[next];
            if (running ? rival->ended : !cs_still_waits(rival))
                continue;
            struct load *load = &sample->at[sample->count++];
            *load = (struct load){.job = rival, .weight = (float)stride * (float)rival->copies};
            for (int axis = 0; axis < CS_AXES; axis++)
                load->size[axis] = CS_MIN(rival->size[axis] * scale[axis], 1);
        }
        next -= rivals.count;
    }
}

static int by_place(const void *left, const void *right)
{
    const struct load *a = left, *b = right;
    return (a->job->place > b->job->place) - (a->job->place < b->job->place);
}

static float duration(const struct cs_state *state, const struct cs_replayed *job, bool by_limit)
{
    if (!by_limit || job->limit <= 0)
        return cs_time_left(state, job);
    return CS_MAX(job->limit - (job->started ? (float)(state->now - job->started) : 0), 1);
}

/* The sample tells when the used part comes free; how large that is, is known exactly. */
static void begin_profile(const struct cs_state *state, const struct sample *running,
                          const float *used, bool by_limits, struct profile *profile)
{
    struct step groups[END_GROUPS] = {0};
    float sampled[CS_AXES] = {0};
    CS_EACH (load, *running) {
        float left = duration(state, load->job, by_limits);
        int number = (int)(5 * log2f(1 + left / (2 * CS_MINUTE)));
        struct step *group = &groups[CS_MIN(number, END_GROUPS - 1)];
        group->from = CS_MAX(group->from, left);
        for (int axis = 0; axis < CS_AXES; axis++) {
            group->free[axis] += load->size[axis];
            sampled[axis] += load->size[axis];
        }
    }
    struct step step = {0};
    for (int axis = 0; axis < CS_AXES; axis++)
        step.free[axis] = sampled[axis] > 0 ? 1 - used[axis] : 1;
    profile->at[0] = step;
    profile->count = 1;
    for (int i = 0; i < END_GROUPS; i++) {
        if (groups[i].from <= 0)
            continue;
        step.from = groups[i].from;
        for (int axis = 0; axis < CS_AXES; axis++)
            if (sampled[axis] > 0)
                step.free[axis] += groups[i].free[axis] / sampled[axis] * used[axis];
        profile->at[profile->count++] = step;
    }
}

static bool holds(const struct step *step, const float *size)
{
    const float slack = 1.001F; /* for rounding */
    for (int axis = 0; axis < CS_AXES; axis++)
        if (size[axis] > 0 && size[axis] > step->free[axis] * slack)
            return false;
    return true;
}

static size_t first_gap(const struct profile *profile, const float *size, float seconds)
{
    size_t first = 0;
    for (size_t i = 0;
         i + 1 < profile->count && profile->at[i].from <= profile->at[first].from + seconds; i++)
        if (!holds(&profile->at[i], size))
            first = i + 1;
    return first;
}

static void book(struct profile *profile, size_t first, const float *size, float seconds)
{
    float end = profile->at[first].from + seconds;
    size_t after = first + 1;
    while (after < profile->count && profile->at[after].from < end)
        after++;
    memmove(&profile->at[after], &profile->at[after - 1],
            (profile->count++ - after + 1) * sizeof *profile->at);
    profile->at[after].from = end;
    for (size_t i = first; i < after; i++)
        for (int axis = 0; axis < CS_AXES; axis++)
            profile->at[i].free[axis] -= size[axis];
}

static float play(const struct cs_state *state, struct profile *profile, const struct sample *ahead,
                  const struct load *own, bool by_limits)
{
    CS_EACH (load, *ahead) {
        /* Those that it stands for run side by side on up to a quarter of the queue. */
        float abreast = CS_MAX(CS_MIN(load->weight, 0.25F / largest(load->size)), 1), size[CS_AXES];
        float seconds = duration(state, load->job, by_limits) * load->weight / abreast;
        for (int axis = 0; axis < CS_AXES; axis++)
            size[axis] = load->size[axis] * abreast;
        book(profile, first_gap(profile, size, seconds), size, seconds);
    }
    return profile->at[first_gap(profile, own->size, duration(state, own->job, by_limits))].from;
}

struct cs_plan cs_plan_for(const struct cs_state *state, const struct cs_replayed *job)
{
    struct sample running, ahead;
    take_sample(job, true, &running);
    take_sample(job, false, &ahead);
    CS_SORT(ahead, by_place);
    struct cs_plan plan = {0};
    struct load own = {.job = job};
    float used[CS_AXES] = {0};
    for (int axis = 0; axis < CS_AXES; axis++) {
        CS_EACH (overlap, job->queue->overlaps)
            used[axis] +=
                part_of(job->queue, axis, overlap->queue->used[axis] * overlap->part[axis]);
        used[axis] = CS_MIN(used[axis], 1);
        own.size[axis] = CS_MIN(part_of(job->queue, axis, job->size[axis]), 1);
        if (own.size[axis] > plan.size) {
            plan.size = own.size[axis];
            plan.free = 1 - used[axis];
        }
    }
    CS_EACH (load, ahead) {
        plan.backlog += largest(load->size) * load->weight * cs_time_left(state, load->job);
        if (largest(load->size) <= plan.size && load->job->limit <= job->limit)
            plan.peer_age = CS_MAX(plan.peer_age, (float)(state->now - load->job->eligible));
    }
    struct profile profile;
    begin_profile(state, &running, used, false, &profile);
    plan.room = profile.at[first_gap(&profile, own.size, 0)].from;
    plan.next_end = profile.at[profile.count > 1].from;
    plan.wait = play(state, &profile, &ahead, &own, false);
    begin_profile(state, &running, used, true, &profile);
    plan.by_limits = play(state, &profile, &ahead, &own, true);
    return plan;
}
