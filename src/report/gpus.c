/* The table of GPUs: a row for each type on each host. Shards are no GPUs, and have no row. */
#include "clusterstat/report/summary.h"
#include "columns.h"

DEFINE_GETTER(host, cs_gpu_row, text, row->host->host->short_name)
DEFINE_GETTER(status, cs_gpu_row, text, row->host->status)
DEFINE_GETTER(is_slice, cs_gpu_row, number, YES_IF(row->gpus.kind == CS_GPU_SLICE))
DEFINE_GETTER(cores, cs_gpu_row, number, row->host->cores.available)
DEFINE_GETTER(memory, cs_gpu_row, number, row->host->memory_available)
DEFINE_GETTER(access, cs_gpu_row, number, row->host->access)

static enum cs_role status_role(const void *row)
{
    return cs_cause_role(((const struct cs_gpu_row *)row)->host->cause);
}

/* clang-format off */
static const struct cs_column columns[] = {
    {GETTER("host", "NODE", TEXT, ALWAYS, host, "node name")},
    {FIELD("type", "TYPE", TEXT, ALWAYS, cs_gpu_row, gpus.type, "the kind of card or slice")},
    {GETTER("slice", "MIG", TRISTATE, IF_ANY, is_slice, "a slice of a card, and not a whole one")},
    {FIELD("available", "FREE", COUNT, ALWAYS, cs_gpu_row, gpus.amount.available, "that a job could have")},
    {FIELD("used", "USED", COUNT, ALWAYS, cs_gpu_row, gpus.amount.used, "that jobs hold")},
    {FIELD("total", "TOTAL", COUNT, ALWAYS, cs_gpu_row, gpus.amount.total, "that the node reports")},
    {GETTER("cores_available", "{CORE}S_FREE", COUNT, ALWAYS, cores, "{core}s that a job could have there")},
    {GETTER("memory_available", "MEM_FREE", SIZE, ALWAYS, memory, "memory that a job could have there")},
    {GETTER("status", "STATUS", TEXT, ALWAYS, status, "the node's"), .role = status_role},
    {GETTER("access", "ACCESS", TRISTATE, ON_REQUEST, access, "whether you may use the node")},
    {FIELD("blocked", "BLOCKED", CAUSES, IF_ANY, cs_gpu_row, gpus.amount.blocked, "idle but not to be had, by cause")},
};
/* clang-format on */

static struct cs_rows gpu_rows(const struct cs_cell_context *context,
                               const struct cs_filter *filter)
{
    struct cs_rows hosts = cs_filtered_hosts(context, filter), rows = {0};
    CS_EACH (each, hosts) {
        const struct cs_host_use *use = *each;
        CS_EACH (gpus, use->gpus_by_type) {
            if (gpus->kind == CS_GPU_SHARD)
                continue;
            struct cs_gpu_row *row = CS_NEW(context->arena, struct cs_gpu_row, 1);
            *row = (struct cs_gpu_row){use, *gpus};
            *CS_PUSH(context->arena, rows) = row;
        }
    }
    return rows;
}

const struct cs_table_kind cs_gpus_table = {
    .name = "gpus",
    .columns = columns,
    .column_count = CS_COUNT_OF(columns),
    .filters = CS_FILTER_USER | CS_FILTER_QUEUE | CS_FILTER_ENVIRONMENT | CS_FILTER_STATUS,
    .statuses = HOST_STATUSES,
    .rows = gpu_rows,
};
