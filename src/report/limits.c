/* The table of the viewer's quotas. */
#include "clusterstat/access/limits.h"

#include "clusterstat/base/text.h"
#include "clusterstat/model/words.h"
#include "columns.h"

static bool is_size(const struct cs_occupancy *occupancy, const char *name)
{
    const struct cs_hosts_part *part = &occupancy->snapshot->hosts;
    const struct cs_resource *resource = cs_resource_find(part->resources, name);
    for (size_t i = 0; !resource && i < part->hosts.count; i++)
        resource = cs_resource_find(part->hosts.at[i].resources, name);
    return resource && resource->is_size;
}

static const char *unit_of(const struct cs_occupancy *occupancy, const struct cs_limit *limit)
{
    if (cs_limit_is_in_minutes(limit))
        return "minutes";
    if (cs_equal(limit->resource, CS_TIME))
        return "seconds";
    return cs_equal(limit->resource, CS_MEMORY) || is_size(occupancy, limit->resource) ? "bytes"
                                                                                       : "count";
}

static const char *amount_text(const struct cs_cell_context *context, const void *untyped,
                               int64_t amount)
{
    const struct cs_limit_use *row = untyped;
    struct cs_arena *arena = context->arena;
    const char *unit = unit_of(context->occupancy, row->limit);
    if (cs_equal(unit, "bytes"))
        return cs_size_text(arena, amount);
    if (cs_equal(unit, "seconds"))
        return cs_duration_text(arena, amount);
    return cs_format(arena, "%s%s", cs_count_text(arena, amount),
                     amount >= 0 && cs_equal(unit, "minutes") ? " min" : "");
}

static const char *const kinds[CS_LIMIT_KIND_COUNT] = {
    [CS_LIMIT_RUNNING] = "running",         [CS_LIMIT_SUBMITTED] = "submitted",
    [CS_LIMIT_PER_JOB] = "per_job",         [CS_LIMIT_PER_NODE] = "per_node",
    [CS_LIMIT_BUDGET] = "budget",           [CS_LIMIT_RUNNING_MINUTES] = "running_minutes",
    [CS_LIMIT_JOB_MINUTES] = "job_minutes", [CS_LIMIT_LEAST] = "least",
};

static const char *note_of(struct cs_arena *arena, const struct cs_limit_use *use)
{
    struct cs_names notes = {0};
    if (use->binds != CS_YES)
        cs_names_add(arena, &notes, "may not apply to you");
    if (use->limit->each_host)
        cs_names_add(arena, &notes, "on each node");
    if (use->limit->hosts.count)
        cs_names_add(arena, &notes,
                     cs_format(arena, "only on %s",
                               cs_counted(arena, (long long)use->limit->hosts.count, "node")));
    struct cs_names pes = use->limit->pes, ways = {0};
    if (pes.count && !*pes.at[0]) {
        cs_names_add(arena, &ways, "without a PE");
        pes = (struct cs_names){pes.at + 1, pes.count - 1};
    }
    if (pes.count)
        cs_names_add(arena, &ways, cs_format(arena, "with PE %s", cs_names_join(arena, pes, ", ")));
    if (ways.count)
        cs_names_add(arena, &notes,
                     cs_format(arena, "only %s", cs_names_join(arena, ways, " or ")));
    return cs_names_join(arena, notes, "; ");
}

static const char *resource_text(const struct cs_cell_context *context, const void *untyped,
                                 int64_t unused)
{
    const char *resource = ((const struct cs_limit_use *)untyped)->limit->resource;
    (void)unused;
    if (cs_equal(resource, CS_GPUS))
        return "GPUs";
    return cs_equal(resource, CS_CORES)
               ? cs_worded(context->arena, context->occupancy->snapshot, "{core}s")
               : resource;
}

static enum cs_role room_role(const void *untyped)
{
    const struct cs_limit_use *row = untyped;
    return row->left ? CS_ROLE_PLAIN : CS_ROLE_WAITING;
}

DEFINE_GETTER(label, cs_limit_use, text, row->limit->label)
DEFINE_GETTER(resource, cs_limit_use, text, row->limit->resource)
DEFINE_GETTER(kind, cs_limit_use, text, kinds[row->limit->kind])
DEFINE_GETTER(most, cs_limit_use, number, row->limit->most)
DEFINE_GETTER(unit, cs_limit_use, text, unit_of(context->occupancy, row->limit))
DEFINE_GETTER(queues, cs_limit_use, names, row->everywhere ? (struct cs_names){0} : row->queues)
DEFINE_GETTER(note, cs_limit_use, text, note_of(context->arena, row))

/* clang-format off */
static const struct cs_column columns[] = {
    {GETTER("name", "QUOTA", TEXT, ALWAYS, label, "its name, in the scheduler's words"), .widest = 60},
    {GETTER("resource", "RESOURCE", TEXT, ALWAYS, resource, "what it counts"), .text = resource_text},
    {GETTER("kind", "KIND", TEXT, ALWAYS, kind, "running, submitted, per_job, per_node, budget, running_minutes, job_minutes or least")},
    {GETTER("limit", "LIMIT", COUNT, ALWAYS, most, "the most that it allows"), .text = amount_text},
    {FIELD("used", "USED", COUNT, ALWAYS, cs_limit_use, used, "by all who share it"), .text = amount_text},
    {FIELD("left", "LEFT", COUNT, ALWAYS, cs_limit_use, left, "the room for a new job"), .text = amount_text, .role = room_role},
    {GETTER("unit", "UNIT", TEXT, ON_REQUEST, unit, "of those three: count, bytes, seconds or minutes")},
    {GETTER("queues", "{QUEUE}S", NAMES, IF_ANY, queues, "the only {queue}s in which it binds; none: all")},
    {FIELD("accounts", "ACCOUNTS", NAMES, IF_ANY, cs_limit_use, accounts, "your accounts that draw on it")},
    {FIELD("qos", "QOS", NAMES, IF_ANY, cs_limit_use, qos, "and under which QOS")},
    {FIELD("binds", "BINDS", TRISTATE, ON_REQUEST, cs_limit_use, binds, "whether it is sure to apply to you")},
    {GETTER("note", "NOTE", TEXT, IF_ANY, note, "what else narrows it")},
};
/* clang-format on */

static struct cs_rows limit_rows(const struct cs_cell_context *context,
                                 const struct cs_filter *filter)
{
    struct cs_limit_uses uses =
        cs_viewer_limits(context->arena, &context->occupancy->credentials, filter->queues);
    struct cs_rows rows = {0};
    CS_EACH (use, uses)
        *CS_PUSH(context->arena, rows) = use;
    return rows;
}

const struct cs_table_kind cs_limits_table = {
    .name = "limits",
    .columns = columns,
    .column_count = CS_COUNT_OF(columns),
    .filters = CS_FILTER_QUEUE,
    .rows = limit_rows,
};
