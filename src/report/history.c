/* The table of finished jobs. A row is a cs_life or, where that has an `array_id`, the cs_whole_job
 * that starts with it: a long history is then mostly shown from where it lies. */
#include "clusterstat/base/text.h"
#include "clusterstat/report/life.h"
#include "columns.h"

static struct cs_whole_job job_of(const struct cs_life *row)
{
    return row->array_id ? *(const struct cs_whole_job *)row : cs_whole_job_of(row);
}

/* What the outcome alone does not tell. */
static const char *detail_of(struct cs_arena *arena, const struct cs_life *row)
{
    if (!row->array_id && !row->ending_inferred && !row->cancelled_by &&
        row->ending != CS_ENDED_FAILED && row->ending != CS_ENDED_UNKNOWN)
        return "";
    struct cs_whole_job job = job_of(row);
    return cs_life_words(arena, &job);
}

static const char *summary_of(const struct cs_cell_context *context, const struct cs_life *row)
{
    struct cs_whole_job job = job_of(row);
    return cs_life_summary(context->arena, &job, context->occupancy->now);
}

DEFINE_GETTER(outcome, cs_life, text, cs_ending_name(row->ending))
DEFINE_GETTER(detail, cs_life, text, detail_of(context->arena, row))
DEFINE_GETTER(summary, cs_life, text, summary_of(context, row))
DEFINE_GETTER(signal_number, cs_life, number, row->signal > 0 ? row->signal : CS_UNKNOWN)
DEFINE_GETTER(peak, cs_life, number, row->used.memory ? row->used.memory : CS_UNKNOWN)
DEFINE_GETTER(cpu_share, cs_life, real, job_of(row).efficiency.cpu)
DEFINE_GETTER(memory_share, cs_life, real, job_of(row).efficiency.memory)
DEFINE_GETTER(time_share, cs_life, real, job_of(row).efficiency.time)

static enum cs_role outcome_role(const void *row)
{
    return cs_life_role(row);
}

/* clang-format off */
static const struct cs_column columns[] = {
    {FIELD("id", "JOB", TEXT, ALWAYS, cs_life, id, "job id")},
    {FIELD("name", "NAME", TEXT, ALWAYS, cs_life, name, "job name")},
    {FIELD("user", "USER", TEXT, ON_REQUEST, cs_life, user, "its owner")},
    {FIELD("queue", "{QUEUE}", TEXT, ON_REQUEST, cs_life, queue, "where it ran")},
    {GETTER("outcome", "OUTCOME", TEXT, ALWAYS, outcome, "how it ended; of an array, how most of the tasks did that did not complete"), .role = outcome_role},
    {FIELD("exit_code", "EXIT", COUNT, ON_REQUEST, cs_life, exit_code, "its exit status")},
    {GETTER("signal", "SIGNAL", COUNT, ON_REQUEST, signal_number, "the signal that killed it")},
    {FIELD("requeues", "REQUEUES", COUNT, ON_REQUEST, cs_life, requeues, "how often it was requeued")},
    {FIELD("count", "COUNT", COUNT, ON_REQUEST, cs_life, copies, "array tasks that the row stands for")},
    {FIELD("submitted", "SUBMITTED", TIME, ON_REQUEST, cs_life, submitted, "when it was submitted")},
    {FIELD("started", "STARTED", TIME, ON_REQUEST, cs_life, started, "when it started")},
    {FIELD("ended", "ENDED", TIME, ALWAYS, cs_life, ended, "when it ended")},
    {FIELD("used.seconds", "TIME", DURATION, ALWAYS, cs_life, used.seconds, "how long it ran; of an array, the longest task")},
    {FIELD("requested.seconds", "LIMIT", DURATION, ON_REQUEST, cs_life, requested.seconds, "how long it was allowed to run")},
    {GETTER("efficiency.time", "TIME%", SHARE, ON_REQUEST, time_share, "the share of its limit that it ran for")},
    {FIELD("requested.cores", "{CORE}S", COUNT, ALWAYS, cs_life, requested.cores, "given to it, or to one task of an array")},
    {FIELD("used.cpu_seconds", "CPU_SECONDS", REAL, ON_REQUEST, cs_life, used.cpu_seconds, "the CPU time that it used")},
    {GETTER("efficiency.cpu", "CPU%", SHARE, ALWAYS, cpu_share, "the share of its {core}s that was busy, on average")},
    {FIELD("requested.gpus", "GPUS", COUNT, IF_ANY, cs_life, requested.gpus, "given to it, or to one task of an array")},
    {FIELD("requested.memory", "MEMORY", SIZE, IF_ANY, cs_life, requested.memory, "given to it, or to one task of an array")},
    {GETTER("used.memory", "PEAK", SIZE, IF_ANY, peak, "the most memory that it was seen to use; samples can miss a brief peak")},
    {GETTER("efficiency.memory", "MEMORY%", SHARE, ON_REQUEST, memory_share, "that peak as a share of its memory")},
    {FIELD("hosts", "HOSTS", TEXT, ON_REQUEST, cs_life, hosts, "its nodes")},
    {FIELD("directory", "DIRECTORY", TEXT, ON_REQUEST, cs_life, directory, "its working directory")},
    {FIELD("stdout", "STDOUT", TEXT, ON_REQUEST, cs_life, stdout_path, "its log")},
    {FIELD("stderr", "STDERR", TEXT, ON_REQUEST, cs_life, stderr_path, "the log of its errors")},
    {GETTER("summary", "SUMMARY", TEXT, ON_REQUEST, summary, "the first line of its page")},
    {GETTER("detail", "DETAIL", TEXT, IF_ANY, detail, "its exit status or signal, who cancelled it, or its tasks by outcome")},
};
/* clang-format on */

/* An array passes by the outcome of any of its tasks. */
static bool passes(const struct cs_life *row, const struct cs_filter *filter)
{
    bool has_outcome = cs_filter_passes(filter->statuses, cs_ending_name(row->ending));
    for (enum cs_ending ending = 0; row->array_id && ending < CS_ENDING_COUNT; ending++)
        has_outcome |= ((const struct cs_whole_job *)row)->ended_as[ending] &&
                       cs_names_has(filter->statuses, cs_ending_name(ending));
    return has_outcome && cs_filter_passes(filter->queues, row->queue);
}

struct array {
    struct cs_whole_job job; /* first, so that it is a row */
    struct cs_lives tasks;
    struct array *earlier; /* of the same id, which has been reused */
};

static struct array *array_of(struct cs_arena *arena, struct cs_map *arrays,
                              const struct cs_life *task)
{
    void **slot = cs_map_slot(arena, arrays, task->array_id);
    struct array *array = *slot;
    while (array && !cs_equal(array->job.life.name, task->name))
        array = array->earlier;
    if (array)
        return array;
    array = CS_NEW(arena, struct array, 1);
    array->job.life = *task;
    array->earlier = *slot;
    return *slot = array;
}

struct cs_rows cs_history_rows(struct cs_arena *arena, struct cs_lives lives,
                               const struct cs_filter *filter)
{
    struct cs_rows all = {CS_NEW(arena, const void *, lives.count), 0}, rows = {all.at, 0};
    CS_LIST(struct array *) arrays = {0};
    struct cs_map by_id = {0};
    CS_EACH (life, lives) {
        struct array *array = life->array_id ? array_of(arena, &by_id, life) : NULL;
        if (!array || !array->tasks.count)
            all.at[all.count++] = array ? &array->job.life : life;
        if (array && !array->tasks.count)
            *CS_PUSH(arena, arrays) = array;
        if (array)
            *CS_PUSH_MOVING(arena, array->tasks) = *life;
    }
    CS_EACH (each, arrays) {
        struct array *array = *each;
        array->job = cs_whole_array(array->tasks.at->array_id, array->tasks);
        array->job.life.array_id = array->job.life.id;
    }
    CS_EACH (row, all)
        if (passes(*row, filter))
            rows.at[rows.count++] = *row;
    return rows;
}

static json_t *row_json(const struct cs_cell_context *context, const void *row)
{
    return cs_job_page_json(context->arena, &(struct cs_job_page){.job = job_of(row)},
                            context->occupancy->now);
}

const struct cs_table_kind cs_history_table = {
    .name = "jobs",
    .columns = columns,
    .column_count = CS_COUNT_OF(columns),
    .filters = CS_FILTER_USER | CS_FILTER_QUEUE | CS_FILTER_STATUS,
    .statuses =
        "completed, failed, out_of_memory, timeout, cancelled, preempted, node_failure, unknown",
    .json = row_json,
};
