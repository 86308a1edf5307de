/* The table of nodes. */
#include "clusterstat/base/text.h"
#include "clusterstat/report/summary.h"
#include "columns.h"

static struct cs_names queues_of(const struct cs_cell_context *context, const struct cs_host *host)
{
    struct cs_names names = {0};
    CS_EACH (instance, host->instances)
        cs_names_add(context->arena, &names,
                     context->occupancy->queues.at[instance->queue].queue->name);
    return names;
}

DEFINE_GETTER(name, cs_host_use, text, row->host->short_name)
DEFINE_GETTER(environment, cs_host_use, text, row->environment->name)
DEFINE_GETTER(state, cs_host_use, text, row->host->state)
DEFINE_GETTER(memory_total, cs_host_use, number, row->host->memory_total)
DEFINE_GETTER(used, cs_host_use, number, row->host->cores_used < 0 ? CS_UNKNOWN : row->cores.used)
DEFINE_GETTER(load, cs_host_use, real, row->host->load)
DEFINE_GETTER(features, cs_host_use, names, row->host->features)
DEFINE_GETTER(ownership, cs_host_use, text, cs_ownership_name(row->ownership))
DEFINE_GETTER(queues, cs_host_use, names, queues_of(context, row->host))

static enum cs_role status_role(const void *row)
{
    return cs_cause_role(((const struct cs_host_use *)row)->cause);
}

/* clang-format off */
static const struct cs_column columns[] = {
    {GETTER("name", "NODE", TEXT, ALWAYS, name, "node name")},
    {GETTER("environment", "ENVIRONMENT", TEXT, ALWAYS, environment, "its kind of node")},
    {FIELD("status", "STATUS", TEXT, ALWAYS, cs_host_use, status, "empty, partial, or why it is closed"), .role = status_role},
    {FIELD("cores.available", "FREE", COUNT, ALWAYS, cs_host_use, cores.available, "{core}s that a job could have")},
    {FIELD("memory.available", "MEM_FREE", SIZE, ALWAYS, cs_host_use, memory_available, "memory that a job could have")},
    {GETTER("cores.used", "USED", COUNT, ALWAYS, used, "{core}s that jobs hold")},
    {FIELD("cores.total", "{CORE}S", COUNT, ALWAYS, cs_host_use, cores.total, "{core}s that the scheduler can hand out")},
    {FIELD("cores.blocked", "BLOCKED", CAUSES, ON_REQUEST, cs_host_use, cores.blocked, "idle {core}s that cannot be had, by cause")},
    {GETTER("memory.total", "MEMORY", SIZE, ALWAYS, memory_total, "memory that the scheduler can hand out")},
    {FIELD("gpus.by_type", "GPUS_FREE", GPU_TYPES, IF_ANY, cs_host_use, gpus_by_type, "type:available/total")},
    {FIELD("gpus.available", "GPU_FREE", COUNT, ON_REQUEST, cs_host_use, gpus.available, "whole GPUs that a job could have")},
    {FIELD("gpus.used", "GPU_USED", COUNT, ON_REQUEST, cs_host_use, gpus.used, "whole GPUs in use")},
    {FIELD("gpus.total", "GPUS", COUNT, ON_REQUEST, cs_host_use, gpus.total, "whole GPUs")},
    {FIELD("gpus.blocked", "GPU_BLOCKED", CAUSES, ON_REQUEST, cs_host_use, gpus.blocked, "idle GPUs that cannot be had, by cause")},
    {FIELD("access", "ACCESS", TRISTATE, ON_REQUEST, cs_host_use, access, "whether you may use it")},
    {GETTER("standing", "YOU", TEXT, IF_ANY, ownership, "owner, guest (you can be preempted) or barred")},
    {FIELD("reclaimable", "RECLAIMABLE", COUNT, ON_REQUEST, cs_host_use, reclaimable, "used {core}s that you could have by preemption")},
    {GETTER("queues", "{QUEUE}S", NAMES, ON_REQUEST, queues, "the {queue}s that reach it")},
    {GETTER("features", "FEATURES", NAMES, ON_REQUEST, features, "what a job may ask of it")},
    {GETTER("load", "LOAD", REAL, ON_REQUEST, load, "load average")},
    {GETTER("state", "STATE", TEXT, ON_REQUEST, state, "as the scheduler wrote it")},
    {FIELD("until", "UNTIL", TIME, ON_REQUEST, cs_host_use, until, "when it is promised to something else")},
    {FIELD("detail", "DETAIL", TEXT, IF_ANY, cs_host_use, detail, "the reason, or a condition")},
};
/* clang-format on */

static bool is_in_a_queue(const struct cs_occupancy *occupancy, const struct cs_host *host,
                          struct cs_names queues)
{
    CS_EACH (instance, host->instances)
        if (cs_names_has(queues, occupancy->queues.at[instance->queue].queue->name))
            return true;
    return false;
}

static const bool *hosts_used_by(const struct cs_cell_context *context, struct cs_names users)
{
    const struct cs_occupancy *occupancy = context->occupancy;
    bool *used = CS_NEW(context->arena, bool, occupancy->hosts.count);
    CS_EACH (job, occupancy->snapshot->jobs.jobs) {
        if (job->state == CS_JOB_PENDING || !cs_names_has(users, job->user))
            continue;
        CS_EACH (share, job->shares) {
            const struct cs_host_use *use = cs_occupancy_host(occupancy, share->host);
            if (use)
                used[use - occupancy->hosts.at] = true;
        }
    }
    return used;
}

struct cs_rows cs_filtered_hosts(const struct cs_cell_context *context,
                                 const struct cs_filter *filter)
{
    const struct cs_occupancy *occupancy = context->occupancy;
    const bool *used = filter->users.count ? hosts_used_by(context, filter->users) : NULL;
    struct cs_rows rows = {0};
    CS_EACH (use, occupancy->hosts)
        if (cs_filter_passes(filter->environments, use->environment->name) &&
            (cs_filter_passes(filter->statuses, use->status) ||
             cs_names_has(filter->statuses, use->cause == CS_OPEN ? "open" : "closed")) &&
            (!filter->queues.count || is_in_a_queue(occupancy, use->host, filter->queues)) &&
            (!used || used[use - occupancy->hosts.at]))
            *CS_PUSH(context->arena, rows) = use;
    return rows;
}

const struct cs_table_kind cs_nodes_table = {
    .name = "nodes",
    .columns = columns,
    .column_count = CS_COUNT_OF(columns),
    .filters = CS_FILTER_USER | CS_FILTER_QUEUE | CS_FILTER_ENVIRONMENT | CS_FILTER_STATUS,
    .statuses = HOST_STATUSES,
    .rows = cs_filtered_hosts,
};
