/* The table of ranked queues. */
#include "clusterstat/base/text.h"
#include "clusterstat/model/words.h"
#include "clusterstat/occupancy/rank.h"
#include "columns.h"

static const char *const states[] = {
    [CS_RANK_ACCEPTING] = "accepting", [CS_RANK_UNKNOWN] = "unknown", [CS_RANK_CLOSED] = "closed"};

DEFINE_GETTER(state, cs_ranked_queue, text, states[row->state])

static enum cs_role state_role(const void *row)
{
    static const enum cs_role roles[] = {[CS_RANK_ACCEPTING] = CS_ROLE_FREE,
                                         [CS_RANK_UNKNOWN] = CS_ROLE_WAITING,
                                         [CS_RANK_CLOSED] = CS_ROLE_BROKEN};
    return roles[((const struct cs_ranked_queue *)row)->state];
}

static const char *unit_text(const struct cs_cell_context *context, const void *row, int64_t unused)
{
    bool in_jobs = cs_equal(((const struct cs_ranked_queue *)row)->pending_unit, "jobs");
    (void)unused;
    return in_jobs ? "jobs" : cs_worded(context->arena, context->occupancy->snapshot, "{slot}s");
}

/* clang-format off */
static const struct cs_column columns[] = {
    {FIELD("name", "{QUEUE}", TEXT, ALWAYS, cs_ranked_queue, name, "{queue}")},
    {GETTER("state", "STATE", TEXT, ALWAYS, state, "accepting, unknown or closed"), .role = state_role},
    {FIELD("free_gpus", "GPU_FREE", COUNT, ALWAYS, cs_ranked_queue, free_gpus, "whole GPUs that you could have through it")},
    {FIELD("pending", "WAITING", COUNT, ALWAYS, cs_ranked_queue, pending, "its backlog")},
    {FIELD("pending_unit", "UNIT", TEXT, ALWAYS, cs_ranked_queue, pending_unit, "what the backlog counts: jobs or {slot}s"), .text = unit_text},
    {FIELD("note", "NOTE", TEXT, IF_ANY, cs_ranked_queue, note, "why it is closed, or what to know of it")},
};
/* clang-format on */

const struct cs_table_kind cs_ranking_table = {
    .name = "queues", .columns = columns, .column_count = CS_COUNT_OF(columns)};
