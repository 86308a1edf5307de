/* The table of queues. They overlap, so it has no total. */
#include "clusterstat/base/text.h"
#include "columns.h"
#include "parts.h"

static const char *status_of(const struct cs_queue *queue)
{
    if (queue->accepting)
        return queue->dispatching ? "open" : "paused";
    return queue->dispatching ? "draining" : "closed";
}

DEFINE_GETTER(name, cs_queue_use, text, row->queue->name)
DEFINE_GETTER(status, cs_queue_use, text, status_of(row->queue))
DEFINE_GETTER(state, cs_queue_use, text, row->queue->state)
DEFINE_GETTER(accepting, cs_queue_use, number, YES_IF(row->queue->accepting))
DEFINE_GETTER(dispatching, cs_queue_use, number, YES_IF(row->queue->dispatching))
DEFINE_GETTER(is_default, cs_queue_use, number, YES_IF(row->queue->is_default))
DEFINE_GETTER(time_limit, cs_queue_use, number, row->queue->time_limit)

static enum cs_role status_role(const void *row)
{
    const struct cs_queue *queue = ((const struct cs_queue_use *)row)->queue;
    return queue->accepting && queue->dispatching ? CS_ROLE_PLAIN : CS_ROLE_BROKEN;
}

/* clang-format off */
static const struct cs_column columns[] = {
    {GETTER("name", "{QUEUE}", TEXT, ALWAYS, name, "its name")},
    {GETTER("status", "STATUS", TEXT, ALWAYS, status, "open, paused (starts no job), draining (takes none) or closed"), .role = status_role},
    {GETTER("accepting", "ACCEPTING", TRISTATE, ON_REQUEST, accepting, "whether it takes new jobs")},
    {GETTER("dispatching", "DISPATCHING", TRISTATE, ON_REQUEST, dispatching, "whether it starts them")},
    {GETTER("state", "STATE", TEXT, ON_REQUEST, state, "as the scheduler wrote it")},
    {GETTER("default", "DEFAULT", TRISTATE, ON_REQUEST, is_default, "whether jobs that name no {queue} go here")},
    {FIELD("access", "ACCESS", TRISTATE, ALWAYS, cs_queue_use, access, "whether you may use it")},
    {FIELD("cores.available", "FREE", COUNT, ALWAYS, cs_queue_use, tally.cores.available, "{core}s that a job could have through it")},
    {FIELD("memory.available", "MEM_FREE", SIZE, IF_ANY, cs_queue_use, tally.memory_available, "memory that jobs could have on its open nodes")},
    {FIELD("cores.used", "USED", COUNT, ON_REQUEST, cs_queue_use, tally.cores.used, "{core}s in use on its nodes, through any {queue}")},
    {FIELD("cores.total", "{CORE}S", COUNT, ALWAYS, cs_queue_use, tally.cores.total, "{core}s of its nodes")},
    {FIELD("cores.blocked", "BLOCKED", CAUSES, ON_REQUEST, cs_queue_use, tally.cores.blocked, "idle {core}s that it cannot give, by cause")},
    {FIELD("gpus.available", "GPU_FREE", COUNT, ALWAYS, cs_queue_use, tally.gpus.available, "whole GPUs that a job could have through it")},
    {FIELD("gpus.used", "GPU_USED", COUNT, ON_REQUEST, cs_queue_use, tally.gpus.used, "whole GPUs in use on its nodes")},
    {FIELD("gpus.total", "GPUS", COUNT, ON_REQUEST, cs_queue_use, tally.gpus.total, "whole GPUs of its nodes")},
    {FIELD("gpus.blocked", "GPU_BLOCKED", CAUSES, ON_REQUEST, cs_queue_use, tally.gpus.blocked, "idle GPUs that it cannot give, by cause")},
    {FIELD("gpus.by_type", "GPU_TYPES", GPU_TYPES, ON_REQUEST, cs_queue_use, tally.gpus_by_type, "type:available/total")},
    {FIELD("nodes.empty", "EMPTY", COUNT, ALWAYS, cs_queue_use, tally.empty, "its nodes with nothing on them")},
    {FIELD("nodes.partial", "PARTIAL", COUNT, ON_REQUEST, cs_queue_use, tally.partial, "its other nodes with room")},
    {FIELD("nodes.total", "NODES", COUNT, ALWAYS, cs_queue_use, tally.nodes, "nodes that it reaches")},
    {FIELD("nodes.closed", "CLOSED", CAUSES, ON_REQUEST, cs_queue_use, tally.closed, "nodes closed to it, by cause")},
    {FIELD("pending_jobs", "WAIT_JOBS", COUNT, ALWAYS, cs_queue_use, pending_jobs, "jobs that wait for it")},
    {FIELD("pending_slots", "WAIT_{SLOT}S", COUNT, ALWAYS, cs_queue_use, pending_slots, "{slot}s that they ask for")},
    {GETTER("time_limit", "MAX_TIME", DURATION, ALWAYS, time_limit, "the longest job that it runs")},
};
/* clang-format on */

static bool reaches(const struct cs_occupancy *occupancy, const struct cs_queue *queue,
                    struct cs_names environments)
{
    CS_EACH (environment, occupancy->environments)
        CS_EACH (line, environment->queues)
            if (line->queue == queue && cs_names_has(environments, environment->name))
                return true;
    return false;
}

static struct cs_rows queue_rows(const struct cs_cell_context *context,
                                 const struct cs_filter *filter)
{
    struct cs_rows rows = {0};
    CS_EACH (use, context->occupancy->queues)
        if (cs_queue_passes(use->queue, use->hidden, filter->queues) &&
            cs_filter_passes(filter->statuses, status_of(use->queue)) &&
            (!filter->environments.count ||
             reaches(context->occupancy, use->queue, filter->environments)))
            *CS_PUSH(context->arena, rows) = use;
    return rows;
}

const struct cs_table_kind cs_queues_table = {
    .name = "queues",
    .columns = columns,
    .column_count = CS_COUNT_OF(columns),
    .filters = CS_FILTER_QUEUE | CS_FILTER_ENVIRONMENT | CS_FILTER_STATUS,
    .statuses = "open, paused, draining, closed",
    .rows = queue_rows,
};
