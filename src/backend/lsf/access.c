/* The access part: the slot limits that bqueues and bhosts show. */
#include "rows.h"

static struct cs_limit *add_limit(struct cs_snapshot *snapshot, const char *label, int64_t most)
{
    struct cs_limit *limit = CS_PUSH(snapshot->info[CS_ACCESS].arena, snapshot->access.limits);
    *limit = (struct cs_limit){.label = label,
                               .kind = CS_LIMIT_RUNNING,
                               .resource = CS_CORES,
                               .most = most,
                               .used = CS_UNKNOWN};
    return limit;
}

static bool is_set(int64_t most)
{
    return most >= 0 && most != CS_UNLIMITED;
}

static struct cs_limit *add_queue_limit(struct cs_snapshot *snapshot, const struct lsf_table *table,
                                        const char *column)
{
    struct cs_arena *arena = snapshot->info[CS_ACCESS].arena;
    int64_t most = cs_lsf_limit(table, column);
    if (!is_set(most))
        return NULL;
    const char *queue = cs_intern(arena, table->cells[0]);
    struct cs_limit *limit =
        add_limit(snapshot, cs_format(arena, "queue %s %s", queue, column), most);
    cs_names_add(arena, &limit->queues, queue);
    return limit;
}

/* Hosts with the same JL/U share one limit, which each has to itself. */
static void add_host_limits(struct cs_collection *collection, struct lsf_table *table)
{
    struct cs_snapshot *snapshot = collection->snapshot;
    struct cs_arena *arena = snapshot->info[CS_ACCESS].arena;
    struct cs_map places = {0};
    while (cs_lsf_next_row(table)) {
        int64_t most = cs_lsf_limit(table, "JL/U");
        if (!is_set(most) || cs_lsf_limit(table, "MAX") == 0)
            continue;
        size_t *place = cs_map_get(&places, cs_lsf_cell(table, "JL/U"));
        if (!place) {
            place = CS_NEW(collection->scratch, size_t, 1);
            *place = snapshot->access.limits.count;
            cs_map_put(collection->scratch, &places, cs_lsf_cell(table, "JL/U"), place);
            struct cs_limit *limit = add_limit(snapshot, "host JL/U", most);
            limit->each_user = limit->each_host = true;
        }
        cs_names_add(arena, &snapshot->access.limits.at[*place].hosts,
                     cs_intern(arena, table->cells[0]));
    }
}

int cs_lsf_read_access(struct cs_collection *collection, struct cs_error *error)
{
    struct cs_snapshot *snapshot = collection->snapshot;
    struct lsf_table queues, hosts;
    if (cs_lsf_queues_table(collection, &queues, error) < 0 ||
        cs_lsf_hosts_table(collection, &hosts, error) < 0)
        return -1;
    while (cs_lsf_next_row(&queues)) {
        struct cs_limit *limit = add_queue_limit(snapshot, &queues, "MAX");
        if (limit)
            limit->used = cs_lsf_queue_use(&queues);
        limit = add_queue_limit(snapshot, &queues, "JL/U");
        if (limit)
            limit->each_user = true;
    }
    add_host_limits(collection, &hosts);
    snapshot->access.limits_hidden = true; /* those of blimits and busers */
    return 0;
}
