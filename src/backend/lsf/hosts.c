/* The hosts part: statuses, slots and GPUs from bhosts, joined with the queues and the hardware. */
#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "clusterstat/base/hostlist.h"
#include "lsf.h"

static void read_card(struct cs_collection *collection, const struct lsf_table *table,
                      struct cs_host *host)
{
    int64_t jobs = lsf_count(table, "NJOBS"), reserved = lsf_count(table, "RSV");
    if (jobs < 0 || reserved < 0) {
        lsf_warn_row(collection, CS_HOSTS, table);
        host->gpus_unknown = true;
        return;
    }
    /* A shared card counts once, however many jobs it carries. MUSED is no sign of use. */
    const char *model = lsf_cell(table, "MODEL");
    cs_gpus_add(collection->snapshot->info[CS_HOSTS].arena, host,
                cs_equal(model, "-") ? NULL : model, 1, jobs > 0 || reserved > 0);
}

/* The cards of a condensed group cannot be told apart by host. */
static void mark_gpus_unknown(const struct cs_hostgroup *group, const struct cs_map *hosts)
{
    CS_EACH (name, group->hosts) {
        struct cs_host *member = cs_map_get(hosts, *name);
        if (member)
            member->gpus_unknown = true;
    }
}

/* bhosts -gpu -w has one row for each card, and knows nothing of a host's status. */
static void read_gpus(struct cs_collection *collection, const struct lsf_config *config,
                      const struct cs_map *hosts)
{
    const struct cs_answer *answer = lsf_ask_optional(collection, LSF_GPUS);
    struct lsf_table table;
    struct cs_error why;
    if (lsf_table_open(collection->scratch, answer, "HOST_NAME MODEL NJOBS RSV", &table, &why) <
        0) {
        /* A cluster without GPUs says for ever that it waits for GPU information. */
        bool has_none = lsf_says(answer, "GPU info") || lsf_says(answer, "no GPU") ||
                        (answer->outcome == CS_EXITED && !answer->status && !*answer->out);
        if (!has_none && !lsf_is_unavailable(answer))
            cs_part_lacks(collection->snapshot, CS_HOSTS, "GPUs", why.text);
        CS_EACH (host, collection->snapshot->hosts.hosts)
            host->gpus_unknown = true;
        return;
    }
    struct cs_host *host = NULL;
    for (char *line; (line = lsf_next_line(&table));) {
        bool continues = isblank((unsigned char)*line);
        lsf_split(&table, line, continues);
        if (!continues) {
            const struct cs_hostgroup *group = cs_map_get(&config->hostgroups, table.cells[0]);
            if (group)
                mark_gpus_unknown(group, hosts);
            host = cs_map_get(hosts, table.cells[0]);
        }
        if (host)
            read_card(collection, &table, host);
    }
}

static const struct status {
    const char *word;
    enum cs_cause cause;
    const char *detail;
} statuses[] = {
    {"ok", CS_OPEN, NULL},
    /* The counts cannot replace it: where jobs are bound to cores, it shows at half of MAX. */
    {"closed_Full", CS_CAUSE_FULL, NULL},
    {"closed_Excl", CS_CAUSE_EXCLUSIVE, "held by an exclusive job"},
    {"closed_cu_excl", CS_CAUSE_EXCLUSIVE, "its compute unit is held by an exclusive job"},
    {"closed_Busy", CS_CAUSE_LOAD, "over a load threshold"},
    {"closed_Wind", CS_CAUSE_WINDOW, "outside its dispatch window"},
    {"closed_Adm", CS_CAUSE_ADMIN, "closed by an administrator"},
    {"closed_Lock", CS_CAUSE_ADMIN, "locked by an administrator"},
    {"closed_LockM", CS_CAUSE_ADMIN, "locked by the master"},
    {"closed_LIM", CS_CAUSE_DOWN, "its load daemon does not answer"},
    {"unreach", CS_CAUSE_DOWN, "its batch daemon does not answer"},
    {"unavail", CS_CAUSE_DOWN, "neither of its daemons answers"},
    {"unlicensed", CS_CAUSE_DOWN, "it has no LSF licence"},
    {"closed_RC", CS_CAUSE_ASLEEP, "given back to the cloud"},
    {"closed_EGO", CS_CAUSE_ASLEEP, "not allocated to LSF by EGO"},
    {"closed_Power", CS_CAUSE_ASLEEP, "saving power"},
    {"ok_Powered", CS_CAUSE_ASLEEP, "saving power"},
};

static void read_status(struct cs_host *host)
{
    host->cause = CS_CAUSE_UNKNOWN;
    for (size_t i = 0; i < CS_COUNT_OF(statuses); i++)
        if (strcasecmp(host->state, statuses[i].word) == 0) {
            host->cause = statuses[i].cause;
            host->detail = statuses[i].detail;
            return;
        }
}

static void read_host(struct cs_collection *collection, const struct lsf_config *config,
                      const struct lsf_table *table)
{
    struct cs_arena *arena = collection->snapshot->info[CS_HOSTS].arena;
    int64_t slots = lsf_limit(table, "MAX"), used = lsf_count(table, "NJOBS");
    if (slots == 0) /* a management host */
        return;
    struct cs_host *host = cs_host_add(arena, &collection->snapshot->hosts, table->cells[0]);
    bool is_condensed_group = cs_map_get(&config->hostgroups, host->name) != NULL;
    if (slots < 0 || used < 0 || is_condensed_group) {
        lsf_warn_row(collection, CS_HOSTS, table);
        host->cause = CS_CAUSE_UNKNOWN;
        host->cores_used = CS_UNKNOWN;
        host->detail = "its row of bhosts cannot be read";
        return;
    }
    host->state = cs_intern(arena, lsf_cell(table, "STATUS"));
    read_status(host);
    host->cores = slots;
    host->cores_used = used;
    int64_t reserved = lsf_count(table, "RSV");
    if (reserved > 0 && !host->detail)
        host->detail =
            cs_format(arena, "%s held for waiting jobs", cs_counted(arena, reserved, "slot"));
}

/* `features` keeps one list for all the hosts that have the same. */
static void add_hardware(struct cs_collection *collection, const struct cs_record *kind,
                         struct cs_map *features, struct cs_host *host)
{
    cs_parse_count(cs_record_get(kind, "cpus"), &host->cpus);
    if (host->cores == CS_UNLIMITED)
        host->cores = host->cpus;
    host->memory_total = host->memory_installed =
        lsf_rounded_size(cs_record_get(kind, "memory"), &host->total_rounding);
    host->terms =
        cs_intern(collection->snapshot->info[CS_HOSTS].arena, cs_record_get(kind, "terms"));
    host->memory_hidden = true;

    const char *resources = cs_record_get(kind, "resources");
    const struct cs_host *earlier = cs_map_get(features, resources);
    if (earlier) {
        host->features = earlier->features;
    } else if (resources) {
        host->features =
            cs_names_split(collection->snapshot->info[CS_HOSTS].arena, resources, " \t");
        cs_map_put(collection->scratch, features, resources, host);
    }
}

static void join(struct cs_collection *collection, const struct lsf_config *config,
                 struct lsf_queue_rooms rooms)
{
    struct cs_snapshot *snapshot = collection->snapshot;
    struct cs_map hosts = {0}, features = {0};
    CS_EACH (host, snapshot->hosts.hosts) {
        cs_map_put(collection->scratch, &hosts, host->name, host);
        add_hardware(collection, cs_map_get(&config->hardware, host->name), &features, host);
    }
    CS_EACH (queue, snapshot->hosts.queues)
        lsf_describe_queue(snapshot->info[CS_HOSTS].arena, config, queue);
    read_gpus(collection, config, &hosts);
    lsf_read_loads(collection, &hosts);
    lsf_read_counted(collection, &hosts);
    lsf_read_reservations(collection, config, &hosts);
    lsf_place_queues(collection, config, &hosts, rooms);
}

int lsf_read_hosts(struct cs_collection *collection, struct cs_error *error)
{
    struct cs_snapshot *snapshot = collection->snapshot;
    struct lsf_config config = lsf_config_with_hardware(collection->scratch, &snapshot->config);
    struct lsf_table table;
    struct lsf_queue_rooms rooms = {0};
    if (lsf_hosts_table(collection, &table, error) < 0 ||
        lsf_read_queues(collection, &rooms, error) < 0)
        return -1;
    struct cs_map seen = {0};
    while (lsf_next_row(&table)) {
        if (seen.count > CS_MAX_HOSTS)
            return cs_fail(error, "%s: more hosts than the %zu that clusterstat takes",
                           table.command, (size_t)CS_MAX_HOSTS);
        if (cs_map_mark(collection->scratch, &seen, table.cells[0]))
            read_host(collection, &config, &table);
    }
    if (!seen.count)
        return cs_fail(error, "%s: it lists no host", table.command);

    if (!(collection->parts & CS_PART_BIT(CS_CONFIG)))
        collection->saw_change = lsf_undescribed(collection, &config).count > 0;
    join(collection, &config, rooms);
    snapshot->info[CS_HOSTS].incomplete |= lsf_failed(snapshot, LSF_HOSTGROUPS) ||
                                           lsf_failed(snapshot, LSF_HARDWARE) ||
                                           lsf_failed(snapshot, LSF_USERGROUPS);
    return 0;
}
