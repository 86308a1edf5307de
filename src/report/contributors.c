/* The table of a policy's purchases. */
#include "clusterstat/policy/policy.h"
#include "clusterstat/report/reports.h"
#include "columns.h"

static const char *const terms[] = {
    [CS_TERM_TO_COME] = "future", [CS_TERM_RUNNING] = "current", [CS_TERM_OVER] = "expired"};

DEFINE_GETTER(group, cs_holding_use, text, row->holding->contributor->name)
DEFINE_GETTER(tier, cs_holding_use, text, cs_tier_name(row->holding->contributor->tier))
DEFINE_GETTER(hosts, cs_holding_use, names, row->holding->purchase->hosts)
DEFINE_GETTER(size, cs_holding_use, real,
              (double)row->holding->purchase->node_equivalents / CS_NODE_EQUIVALENT)
DEFINE_GETTER(sharing, cs_holding_use, number, YES_IF(row->holding->purchase->sharing))
DEFINE_GETTER(since, cs_holding_use, number, row->holding->purchase->in_production)
DEFINE_GETTER(expires, cs_holding_use, number, row->holding->expires)
DEFINE_GETTER(status, cs_holding_use, text, terms[row->holding->term])

static const char *date(const struct cs_cell_context *context, const void *row, int64_t time)
{
    (void)row;
    return cs_date_text(context->arena, time);
}

/* clang-format off */
static const struct cs_column columns[] = {
    {GETTER("group", "GROUP", TEXT, ALWAYS, group, "who funded it")},
    {GETTER("tier", "TIER", TEXT, ALWAYS, tier, "the group's, by all its purchases")},
    {GETTER("node_equivalents", "SIZE", REAL, ALWAYS, size, "node equivalents")},
    {GETTER("sharing", "SHARING", TRISTATE, ALWAYS, sharing, "whether others may borrow it")},
    {GETTER("status", "STATUS", TEXT, ALWAYS, status, "future, current, or expired into the general pool")},
    {GETTER("in_production", "SINCE", TIME, ON_REQUEST, since, "when its years began"), .text = date},
    {GETTER("expires", "EXPIRES", TIME, ALWAYS, expires, "when it joins the general pool"), .text = date},
    {FIELD("cores.total", "{CORE}S", COUNT, ALWAYS, cs_holding_use, cores, "{core}s that the scheduler can hand out")},
    {FIELD("cores.owners", "OWNERS", COUNT, ALWAYS, cs_holding_use, by_owners, "{core}s that the group's jobs hold")},
    {FIELD("cores.guests", "GUESTS", COUNT, ALWAYS, cs_holding_use, by_guests, "{core}s that outsiders' jobs hold")},
    {FIELD("cores.available", "FREE", COUNT, ALWAYS, cs_holding_use, available, "{core}s that a job could have")},
    {GETTER("hosts", "HOSTS", HOSTS, ALWAYS, hosts, "as the file names them")},
};
/* clang-format on */

static struct cs_rows contributor_rows(const struct cs_cell_context *context,
                                       const struct cs_filter *filter)
{
    (void)filter;
    struct cs_rows rows = {0};
    const struct cs_policy *policy = context->occupancy->policy;
    if (!policy)
        return rows;
    const struct cs_holding_use *uses = cs_holding_uses(context->arena, context->occupancy);
    for (size_t i = 0; i < policy->holdings.count; i++)
        *CS_PUSH(context->arena, rows) = &uses[i];
    return rows;
}

const struct cs_table_kind cs_contributors_table = {
    .name = "contributors",
    .columns = columns,
    .column_count = CS_COUNT_OF(columns),
    .rows = contributor_rows,
};
