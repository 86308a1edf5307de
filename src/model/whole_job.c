#include "clusterstat/model/whole_job.h"

#include "clusterstat/base/ranges.h"

enum {
    MOST_INDICES = 1000000
};

static double fraction(double used, int64_t given)
{
    return used < 0 || given <= 0 || given == CS_UNLIMITED ? -1 : used / (double)given;
}

/* The CPU time that it could have used. */
static int64_t core_seconds(const struct cs_life *life)
{
    return cs_product(life->requested.cores, life->used.seconds);
}

static bool is_measurable(const struct cs_life *life)
{
    return life->used.seconds >= CS_LEAST_MEASURED_RUN;
}

struct cs_whole_job cs_whole_job_of(const struct cs_life *life)
{
    struct cs_whole_job job = {.life = *life};
    /* Every process has some memory, so none was sampled. */
    if (!life->used.memory)
        job.life.used.memory = CS_UNKNOWN;
    job.efficiency = (struct cs_efficiency){
        .cpu = is_measurable(life) ? fraction(life->used.cpu_seconds, core_seconds(life)) : -1,
        .memory = fraction((double)job.life.used.memory, life->requested.memory),
        .time = fraction((double)life->used.seconds, life->requested.seconds)};
    return job;
}

bool cs_ending_is_bad(enum cs_ending ending)
{
    return ending != CS_NOT_ENDED && ending != CS_ENDED_COMPLETED && ending != CS_ENDED_UNKNOWN;
}

static int64_t earlier(int64_t a, int64_t b)
{
    return a && b ? CS_MIN(a, b) : CS_MAX(a, b);
}

static void add_task(struct cs_life *all, const struct cs_life *task)
{
    all->copies = cs_sum(all->copies, task->copies);
    all->directory = all->directory ? all->directory : task->directory;
    all->submitted = earlier(all->submitted, task->submitted);
    all->started = earlier(all->started, task->started);
    all->ended = CS_MAX(all->ended, task->ended);
    all->requeues = CS_MAX(all->requeues, task->requeues);
    all->requested.cores = CS_MAX(all->requested.cores, task->requested.cores);
    all->requested.nodes = CS_MAX(all->requested.nodes, task->requested.nodes);
    all->requested.gpus = CS_MAX(all->requested.gpus, task->requested.gpus);
    all->requested.memory = CS_MAX(all->requested.memory, task->requested.memory);
    all->requested.seconds = CS_MAX(all->requested.seconds, task->requested.seconds);
    all->used.cpu_seconds = CS_MAX(all->used.cpu_seconds, task->used.cpu_seconds);
    all->used.memory = CS_MAX(all->used.memory, task->used.memory);
    all->used.seconds = CS_MAX(all->used.seconds, task->used.seconds);
    all->memory_is_sampled |= task->memory_is_sampled;
    all->memory_is_virtual |= task->memory_is_virtual;
}

static void judge_array(struct cs_whole_job *job)
{
    static const enum cs_job_state states[] = {CS_JOB_RUNNING, CS_JOB_SUSPENDED, CS_JOB_PENDING,
                                               CS_JOB_OTHER};
    struct cs_life *all = &job->life;
    for (size_t i = 0; i < CS_COUNT_OF(states); i++)
        if (job->in_state[states[i]]) {
            all->state = states[i];
            all->ended = 0;
            return;
        }
    all->ending = job->ended_as[CS_ENDED_UNKNOWN] ? CS_ENDED_UNKNOWN : CS_ENDED_COMPLETED;
    int64_t most = 0;
    for (enum cs_ending ending = 0; ending < CS_ENDING_COUNT; ending++)
        if (cs_ending_is_bad(ending) && job->ended_as[ending] > most) {
            most = job->ended_as[ending];
            all->ending = ending;
        }
    all->exit_code = all->ending == CS_ENDED_COMPLETED ? 0 : CS_UNKNOWN;
}

struct cs_whole_job cs_whole_array(const char *id, struct cs_lives tasks)
{
    const struct cs_life *first = tasks.at;
    struct cs_life all = {.id = id,
                          .name = first->name,
                          .user = first->user,
                          .queue = first->queue,
                          .script = first->script,
                          .exit_code = CS_UNKNOWN,
                          .signal = CS_UNKNOWN,
                          .requeues = CS_UNKNOWN,
                          .requested = first->requested,
                          .native = first->native,
                          .least_cores = first->least_cores,
                          .used = first->used};
    CS_EACH (task, tasks)
        add_task(&all, task);
    struct cs_whole_job job = cs_whole_job_of(&all);
    job.tasks = tasks;
    double cpu_seconds = 0;
    int64_t given = 0;
    CS_EACH (task, tasks) {
        int64_t *count = task->ending ? &job.ended_as[task->ending] : &job.in_state[task->state];
        *count = cs_sum(*count, task->copies);
        if (task->used.cpu_seconds >= 0 && core_seconds(task) > 0) {
            cpu_seconds += task->used.cpu_seconds;
            given = cs_sum(given, core_seconds(task));
        }
    }
    job.efficiency.cpu = is_measurable(&all) ? fraction(cpu_seconds, given) : -1;
    judge_array(&job);
    return job;
}

static int by_value(const void *a, const void *b)
{
    int64_t x = *(const int64_t *)a, y = *(const int64_t *)b;
    return (x > y) - (x < y);
}

struct cs_indices cs_task_indices(struct cs_arena *arena, struct cs_lives tasks,
                                  enum cs_ending ending)
{
    struct cs_indices indices = {0};
    CS_EACH (task, tasks) {
        if (ending ? task->ending != ending : !cs_ending_is_bad(task->ending))
            continue;
        int64_t count = cs_ranges_count(task->tasks, NULL);
        if (count + (int64_t)indices.count > MOST_INDICES)
            return (struct cs_indices){0};
        const char *list = task->tasks;
        for (struct cs_range range; count > 0 && cs_range_next(&list, &range);)
            for (int64_t index = range.first; index <= range.last; index += range.step)
                *CS_PUSH_MOVING(arena, indices) = index;
    }
    CS_SORT(indices, by_value);
    return indices;
}
