/* The table of GPUs: a row for each type on each host. Shards are no GPUs, and have no row. */
#include "clusterstat/report/gpus.h"

#include "clusterstat/base/text.h"
#include "clusterstat/report/summary.h"
#include "columns.h"

struct gpu_row {
    const struct cs_host_use *host;
    struct cs_gpu_amount gpus;
    struct cs_gpu_holders holders;
    const struct cs_gpu_holdings *holdings; /* the whole cluster's, which all rows share */
};

DEFINE_GETTER(host, gpu_row, text, row->host->host->short_name)
DEFINE_GETTER(status, gpu_row, text, row->host->status)
DEFINE_GETTER(is_slice, gpu_row, number, YES_IF(row->gpus.kind == CS_GPU_SLICE))
DEFINE_GETTER(cores, gpu_row, number, row->host->cores.available)
DEFINE_GETTER(memory, gpu_row, number, row->host->memory_available)
DEFINE_GETTER(access, gpu_row, number, row->host->access)
DEFINE_GETTER(holders, gpu_row, text,
              cs_gpu_holders_text(context->arena, &row->holders, true, context->occupancy->now))

static json_t *holders_json(const struct cs_cell_context *context, const void *row)
{
    return cs_gpu_holders_json(context->arena, &((const struct gpu_row *)row)->holders);
}

static const char *next_free_text(const struct cs_cell_context *context, const void *row,
                                  int64_t time)
{
    (void)row;
    return time ? cs_format(context->arena, "by %s",
                            cs_time_text(context->arena, time, context->occupancy->now))
                : "-";
}

static enum cs_role status_role(const void *row)
{
    return cs_cause_role(((const struct gpu_row *)row)->host->cause);
}

/* clang-format off */
static const struct cs_column columns[] = {
    {GETTER("host", "NODE", TEXT, ALWAYS, host, "node name")},
    {FIELD("type", "TYPE", TEXT, ALWAYS, gpu_row, gpus.type, "the kind of card or slice")},
    {GETTER("slice", "MIG", TRISTATE, IF_ANY, is_slice, "a slice of a card, and not a whole one")},
    {FIELD("available", "FREE", COUNT, ALWAYS, gpu_row, gpus.amount.available, "that a job could have")},
    {FIELD("used", "USED", COUNT, ALWAYS, gpu_row, gpus.amount.used, "that jobs hold")},
    {FIELD("total", "TOTAL", COUNT, ALWAYS, gpu_row, gpus.amount.total, "that the node reports")},
    {GETTER("cores_available", "{CORE}S_FREE", COUNT, ALWAYS, cores, "{core}s that a job could have there")},
    {GETTER("memory_available", "MEM_FREE", SIZE, ALWAYS, memory, "memory that a job could have there")},
    {GETTER("status", "STATUS", TEXT, ALWAYS, status, "the node's"), .role = status_role},
    {GETTER("access", "ACCESS", TRISTATE, ON_REQUEST, access, "whether you may use the node")},
    {FIELD("blocked", "BLOCKED", CAUSES, IF_ANY, gpu_row, gpus.amount.blocked, "idle but not to be had, by cause")},
    {FIELD("next_free", "NEXT_FREE", TIME, IF_ANY, gpu_row, holders.next_free, "by when one more comes free, by jobs' time limits"), .text = next_free_text},
    {FIELD("unlisted", "UNLISTED", COUNT, ON_REQUEST, gpu_row, holders.unlisted, "held by jobs that are hidden, or not listed on this node")},
    {GETTER("holders", "HELD_BY", TEXT, IF_ANY, holders, "who holds how many, and until when at the latest"), .json = holders_json},
};
/* clang-format on */

static struct cs_rows rows_of(struct cs_arena *arena, const struct cs_occupancy *occupancy,
                              struct cs_rows hosts)
{
    struct cs_gpu_holdings *holdings = CS_NEW(arena, struct cs_gpu_holdings, 1);
    *holdings = cs_gpu_holdings_of(arena, occupancy);
    struct cs_rows rows = {0};
    CS_EACH (each, hosts) {
        const struct cs_host_use *use = *each;
        CS_EACH (gpus, use->gpus_by_type) {
            if (gpus->kind == CS_GPU_SHARD)
                continue;
            struct gpu_row *row = CS_NEW(arena, struct gpu_row, 1);
            *row = (struct gpu_row){use, *gpus, *cs_gpu_holders_on(holdings, use, gpus), holdings};
            *CS_PUSH(arena, rows) = row;
        }
    }
    return rows;
}

static struct cs_rows gpu_rows(const struct cs_cell_context *context,
                               const struct cs_filter *filter)
{
    return rows_of(context->arena, context->occupancy, cs_filtered_hosts(context, filter));
}

const struct cs_table_kind cs_gpus_table = {
    .name = "gpus",
    .columns = columns,
    .column_count = CS_COUNT_OF(columns),
    .filters = CS_FILTER_USER | CS_FILTER_QUEUE | CS_FILTER_ENVIRONMENT | CS_FILTER_STATUS,
    .statuses = HOST_STATUSES,
    .rows = gpu_rows,
};

/* A filter chooses the types, but what is said of each holds for the whole cluster. */
struct cs_names cs_next_gpu_sentences(const struct cs_table *table)
{
    struct cs_arena *arena = table->context.arena;
    const struct cs_occupancy *occupancy = table->context.occupancy;
    struct cs_names sentences = {0};
    struct cs_map types = {0};
    CS_EACH (each, table->rows) {
        const struct gpu_row *row = *each;
        if (!cs_map_mark(arena, &types, row->gpus.type))
            continue;
        struct cs_next_gpu next = cs_next_gpu_of(row->holdings, &row->gpus);
        if (next.by && !next.may_be_free_now)
            cs_names_add(arena, &sentences,
                         cs_format(arena,
                                   "No %s is free for you; the next comes free by %s, on %s.",
                                   row->gpus.type, cs_time_text(arena, next.by, occupancy->now),
                                   next.on->host->short_name));
    }
    return sentences;
}

json_t *cs_host_gpus_json(struct cs_arena *arena, const struct cs_occupancy *occupancy,
                          const struct cs_host_use *use)
{
    const void *host = use;
    struct cs_table table = cs_table_of_rows(arena, &cs_gpus_table, occupancy,
                                             rows_of(arena, occupancy, (struct cs_rows){&host, 1}));
    return cs_json_table(&table);
}
