/* The slot limits that bqueues, bhosts and busers show. */
#include "lsf.h"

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
    int64_t most = lsf_limit(table, column);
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
    while (lsf_next_row(table)) {
        int64_t most = lsf_limit(table, "JL/U");
        if (!is_set(most) || lsf_limit(table, "MAX") == 0)
            continue;
        size_t *place = cs_map_get(&places, lsf_cell(table, "JL/U"));
        if (!place) {
            place = CS_NEW(collection->scratch, size_t, 1);
            *place = snapshot->access.limits.count;
            cs_map_put(collection->scratch, &places, lsf_cell(table, "JL/U"), place);
            struct cs_limit *limit = add_limit(snapshot, "host JL/U", most);
            limit->each_user = limit->each_host = true;
        }
        cs_names_add(arena, &snapshot->access.limits.at[*place].hosts,
                     cs_intern(arena, table->cells[0]));
    }
}

/* A user's own row replaces the default one, even where it sets no limit. */
static void add_user_limit(struct cs_snapshot *snapshot, const struct lsf_config *config,
                           const char *name, int64_t most)
{
    struct cs_arena *arena = snapshot->info[CS_ACCESS].arena;
    struct cs_limit *limit = add_limit(snapshot, cs_format(arena, "busers %s MAX", name), most);
    bool is_group = cs_map_get(&config->usergroups, name) != NULL;
    limit->each_user = !is_group;
    limit->set = is_group ? NULL : "busers";
    limit->rank = cs_equal(name, "default");
    if (!limit->rank)
        limit->who = lsf_rules_of(arena, config, name);
}

/* False where some may be missing. */
static bool add_user_limits(struct cs_collection *collection)
{
    const struct cs_answer *answer = lsf_ask(collection, LSF_USERS);
    struct lsf_config config = lsf_config_of(collection->scratch, &collection->snapshot->config);
    struct lsf_table table;
    struct cs_error why;
    struct cs_names unlimited = {0};
    int64_t by_default = CS_UNKNOWN;
    bool understood = true;
    if (lsf_table_open(collection->scratch, answer, "USER/GROUP JL/P MAX", &table, &why) < 0) {
        if (!lsf_is_unavailable(answer))
            cs_part_lacks(collection->snapshot, CS_ACCESS, "the users' limits", why.text);
        return false;
    }
    /* Without the groups, a group's row passes for a user's. */
    if (lsf_failed(collection->snapshot, LSF_USERGROUPS)) {
        collection->snapshot->info[CS_ACCESS].incomplete = true;
        understood = false;
    }
    while (lsf_next_row(&table)) {
        int64_t most = lsf_limit(&table, "MAX");
        understood &= most >= 0 && cs_equal(lsf_cell(&table, "JL/P"), "-");
        if (cs_equal(table.cells[0], "default"))
            by_default = most;
        if (is_set(most))
            add_user_limit(collection->snapshot, &config, table.cells[0], most);
        else if (!cs_map_get(&config.usergroups, table.cells[0]))
            cs_names_add(collection->scratch, &unlimited, table.cells[0]);
    }
    if (is_set(by_default))
        CS_EACH (name, unlimited)
            add_user_limit(collection->snapshot, &config, *name, CS_UNLIMITED);
    return understood && by_default != CS_UNKNOWN;
}

int lsf_read_access(struct cs_collection *collection, struct cs_error *error)
{
    struct cs_snapshot *snapshot = collection->snapshot;
    struct lsf_table queues, hosts;
    if (lsf_queues_table(collection, &queues, error) < 0 ||
        lsf_hosts_table(collection, &hosts, error) < 0)
        return -1;
    while (lsf_next_row(&queues)) {
        struct cs_limit *limit = add_queue_limit(snapshot, &queues, "MAX");
        if (limit)
            limit->used = lsf_queue_use(&queues);
        limit = add_queue_limit(snapshot, &queues, "JL/U");
        if (limit)
            limit->each_user = true;
    }
    add_host_limits(collection, &hosts);
    bool has_all = add_user_limits(collection);
    snapshot->access.limits_hidden = !lsf_add_resource_limits(collection) || !has_all;
    return 0;
}
