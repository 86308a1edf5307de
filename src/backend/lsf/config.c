/* The configuration part: the cluster's name and parameters, its groups and its hardware. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "lsf.h"

const char *lsf_conf_path(struct cs_arena *arena)
{
    const char *dir = getenv("LSF_ENVDIR");
    return cs_format(arena, "%s/lsf.conf", dir && *dir ? dir : "/etc");
}

static const char *version_in(struct cs_arena *arena, char *line)
{
    for (const char *word; (word = cs_next_word(&line));)
        if (isdigit((unsigned char)*word))
            return cs_before(arena, word, ",");
    return NULL;
}

int lsf_parse_id(struct cs_arena *arena, const struct cs_answer *answer,
                 struct cs_config_part *config, struct cs_error *error)
{
    static const char naming[] = "My cluster name is ";
    if (cs_answer_check(answer, error) < 0)
        return -1;
    char *text = cs_copy_n(arena, answer->out, answer->out_length);
    bool is_openlava = false;
    for (char *line; !config->cluster && (line = cs_next_line(&text));) {
        if (strcasestr(line, "SchedMD"))
            return cs_fail(error, "%s is Slurm's imitation", answer->command);
        if (cs_starts_with(line, naming)) {
            config->cluster = cs_intern(arena, cs_trim(line + strlen(naming)));
        } else if (!config->version && (strstr(line, "LSF") || strcasestr(line, "lava"))) {
            is_openlava = !strstr(line, "LSF");
            config->version = version_in(arena, line);
        }
    }
    if (!config->cluster)
        return cs_fail(error, "%s: it names no cluster", answer->command);
    cs_record_set(arena, cs_record_add(arena, config, LSF_CLUSTER, LSF_CLUSTER), "family",
                  is_openlava ? "openlava" : "ibm");
    return 0;
}

/* Recorded, so that the parts that are read with this configuration know of it. */
static void note_failure(struct cs_collection *collection, const struct cs_answer *answer,
                         const char *what, const struct cs_error *why)
{
    struct cs_snapshot *snapshot = collection->snapshot;
    if (lsf_is_unavailable(answer))
        return;
    cs_part_lacks(snapshot, CS_CONFIG, what, why->text);
    cs_record_add(snapshot->info[CS_CONFIG].arena, &snapshot->config, LSF_FAILED, answer->name);
}

const char *lsf_parameter(struct cs_collection *collection, const char *name)
{
    struct cs_error ignored;
    char *text = cs_whole_output(collection->scratch, lsf_ask_parameters(collection), &ignored);
    for (char *line; text && (line = cs_next_line(&text));)
        if (cs_equal(cs_trim(strsep(&line, "=")), name) && line)
            return cs_trim(line);
    return NULL;
}

static bool is_on(struct cs_collection *collection, const char *name)
{
    const char *value = lsf_parameter(collection, name);
    return value && toupper((unsigned char)*value) == 'Y';
}

static void read_parameters(struct cs_collection *collection)
{
    struct cs_arena *arena = collection->snapshot->info[CS_CONFIG].arena;
    const struct cs_answer *answer = lsf_ask_parameters(collection);
    struct cs_error why;
    if (cs_check_whole(answer, &why) < 0) {
        note_failure(collection, answer, "the cluster's parameters", &why);
        return;
    }
    struct cs_record *record = &collection->snapshot->config.records.at[0];
    const char *level = lsf_parameter(collection, LSF_SECRECY);
    if (level)
        cs_record_set(arena, record, "job_secrecy", level);
    static const char *const kept[] = {"DEFAULT_QUEUE", "MAX_JOB_ARRAY_SIZE"};
    for (size_t i = 0; i < CS_COUNT_OF(kept); i++) {
        const char *value = lsf_parameter(collection, kept[i]);
        if (value)
            cs_record_set(arena, record, kept[i], value);
    }
    if (is_on(collection, "RESOURCE_RESERVE_PER_TASK") ||
        is_on(collection, "RESOURCE_RESERVE_PER_SLOT"))
        cs_record_set(arena, record, "per_task", "yes");
    if (is_on(collection, "ENABLE_HOST_INTERSECTION"))
        cs_record_set(arena, record, "ENABLE_HOST_INTERSECTION", "yes");
}

/* The rows of bresources -s, such as "mem PER_JOB Y", override RESOURCE_RESERVE_PER_TASK. */
static void read_usage_methods(struct cs_collection *collection)
{
    struct cs_arena *arena = collection->snapshot->info[CS_CONFIG].arena;
    struct cs_error has_none;
    char *text =
        cs_whole_output(collection->scratch, lsf_ask_optional(collection, LSF_USAGES), &has_none);
    for (char *line; text && (line = cs_next_line(&text));) {
        const char *name = cs_next_word(&line), *method = cs_next_word(&line);
        if (cs_starts_with(method, "PER_"))
            cs_record_set(arena,
                          cs_record_add(arena, &collection->snapshot->config, LSF_USAGE, name),
                          "method", method);
    }
}

/* The last value of `name` in lsf.conf, without quotes or a comment; NULL if it is not set. */
static const char *conf_value(struct cs_arena *scratch, const char *conf, const char *name)
{
    const char *value = NULL;
    char *text = cs_copy(scratch, conf);
    for (char *line; (line = cs_next_line(&text));)
        if (cs_equal(cs_trim(strsep(&line, "=")), name) && line) {
            struct cs_names words =
                cs_names_split(scratch, cs_before(scratch, line, "#"), " \t\"'");
            value = words.count ? words.at[0] : NULL;
        }
    return value;
}

/* Without LSF_UNIT_FOR_LIMITS, sizes are in megabytes, but IBM's -M is in kilobytes. In OpenLava's
 * -R, a GB is 1000 MB. */
static void set_units(struct cs_collection *collection, struct cs_record *record, const char *name)
{
    struct cs_arena *arena = collection->snapshot->info[CS_CONFIG].arena;
    bool is_openlava = lsf_is_openlava(collection->snapshot);
    const char *unit = cs_format(collection->scratch, "1%s", name ? name : "MB");
    cs_record_set(arena, record, "limit_unit", name || is_openlava ? unit : "1KB");
    if (is_openlava && strchr("GgTt", unit[1]))
        unit = strchr("Gg", unit[1]) ? "1000MB" : "1000000MB";
    cs_record_set(arena, record, "memory_unit", unit);
}

/* No command prints these. That the unit is not set shows only in a whole file with settings. */
static void read_conf(struct cs_collection *collection, struct cs_record *record)
{
    struct cs_arena *arena = collection->snapshot->info[CS_CONFIG].arena;
    struct cs_arena *scratch = collection->scratch;
    const struct cs_answer *answer =
        cs_source_read_file(collection->source, "lsf.conf", lsf_conf_path(scratch));
    struct cs_error ignored;
    if (cs_answer_check(answer, &ignored) < 0) {
        /* Older captures of OpenLava have no lsf.conf, and are read in megabytes. */
        if (answer->outcome == CS_NOT_FOUND && cs_source_is_replay(collection->source) &&
            lsf_is_openlava(collection->snapshot))
            set_units(collection, record, NULL);
        return;
    }
    const char *unit = conf_value(scratch, answer->out, "LSF_UNIT_FOR_LIMITS");
    if (unit || (strchr(answer->out, '=') && cs_check_whole(answer, &ignored) == 0))
        set_units(collection, record, unit);
    const char *gpus = conf_value(scratch, answer->out, "LSB_GPU_REQ");
    if (gpus)
        cs_record_set(arena, record, "LSB_GPU_REQ", gpus);
    if (cs_is_one_of(conf_value(scratch, answer->out, "LSB_STDOUT_DIRECT"), "y Y"))
        cs_record_set(arena, record, "direct_logs", "yes");
    if (conf_value(scratch, answer->out, "LSB_ESUB_METHOD"))
        collection->snapshot->config.unseen_filter = cs_intern(arena, "the site's esub");
}

/* A row of bmgroup or bugroup, less the administrators that may trail in parentheses. */
static bool next_group(struct lsf_table *table, const char **name, const char **members)
{
    for (char *line; (line = lsf_next_line(table));) {
        line[strcspn(line, "(")] = '\0';
        if ((*name = cs_next_word(&line))) {
            *members = cs_trim(line);
            return true;
        }
    }
    return false;
}

/* A cluster without groups answers with an error: "No host group defined in the system". */
static bool open_groups(struct cs_collection *collection, enum lsf_command command,
                        const char *titles, const char *what, struct lsf_table *table)
{
    const struct cs_answer *answer = lsf_ask_optional(collection, command);
    struct cs_error why;
    if (lsf_table_open(collection->scratch, answer, titles, table, &why) == 0)
        return true;
    if (!lsf_has_none(answer, "group"))
        note_failure(collection, answer, what, &why);
    return false;
}

static void read_hostgroups(struct cs_collection *collection)
{
    struct cs_snapshot *snapshot = collection->snapshot;
    struct cs_arena *arena = snapshot->info[CS_CONFIG].arena;
    struct lsf_table table;
    if (!open_groups(collection, LSF_HOSTGROUPS, "GROUP_NAME", "hostgroups", &table)) {
        snapshot->config.hostgroups_hidden = snapshot->config.queue_rules_hidden =
            lsf_failed(snapshot, LSF_HOSTGROUPS);
        return;
    }
    for (const char *name, *members; next_group(&table, &name, &members);)
        *CS_PUSH(arena, snapshot->config.hostgroups) =
            (struct cs_hostgroup){cs_intern(arena, name), cs_names_split(arena, members, " \t")};
}

static void read_usergroups(struct cs_collection *collection)
{
    struct cs_arena *arena = collection->snapshot->info[CS_CONFIG].arena;
    struct lsf_table table;
    if (!open_groups(collection, LSF_USERGROUPS, "GROUP_NAME USERS", "user groups", &table))
        return;
    for (const char *name, *members; next_group(&table, &name, &members);)
        cs_record_set(arena,
                      cs_record_add(arena, &collection->snapshot->config, LSF_USERGROUP, name),
                      "members", members);
}

struct host_kind {
    const char *cpus, *memory, *resources, *terms;
    struct cs_names hosts;
};

static struct host_kind split_hardware(struct cs_arena *scratch, struct lsf_table *table,
                                       char *line)
{
    char *resources = strchr(line, '(');
    if (resources) {
        *resources++ = '\0';
        resources[strcspn(resources, ")")] = '\0';
    }
    lsf_split(table, line, 0);
    const char *terms = "";
    for (size_t i = 1; i < table->width; i++)
        if (table->cells[i] && !cs_equal(table->cells[i], "-") &&
            !cs_equal(table->titles[i], "server"))
            terms = cs_format(scratch, "%s %s=%s", terms, table->titles[i], table->cells[i]);
    return (struct host_kind){.terms = terms,
                              .cpus = lsf_cell(table, "ncpus"),
                              .memory = lsf_cell(table, "maxmem"),
                              .resources = resources ? resources : ""};
}

/* One record for all the hosts that are alike keeps the part small. */
static void read_hardware(struct cs_collection *collection)
{
    struct cs_snapshot *snapshot = collection->snapshot;
    struct cs_arena *arena = snapshot->info[CS_CONFIG].arena, *scratch = collection->scratch;
    struct lsf_table table;
    struct cs_error why;
    const struct cs_answer *answer = lsf_ask_optional(collection, LSF_HARDWARE);
    if (lsf_table_open(scratch, answer, "HOST_NAME ncpus maxmem", &table, &why) < 0) {
        note_failure(collection, answer, "the hosts' CPUs, memory and features", &why);
        return;
    }
    struct cs_map by_key = {0};
    CS_LIST(struct host_kind *) kinds = {0};
    for (char *line; (line = lsf_next_line(&table));) {
        struct host_kind row = split_hardware(scratch, &table, line);
        if (!row.cpus || !row.memory) {
            lsf_warn_row(collection, CS_CONFIG, &table);
            continue;
        }
        const char *key = cs_format(scratch, "%s %s", row.terms, row.resources);
        struct host_kind *kind = CS_MAP_ITEM(scratch, &by_key, key, struct host_kind);
        if (!kind->hosts.count) {
            *kind = row;
            *CS_PUSH(scratch, kinds) = kind;
        }
        cs_names_add(scratch, &kind->hosts, table.cells[0]);
    }
    CS_EACH (each, kinds) {
        const struct host_kind *kind = *each;
        struct cs_record *record =
            cs_record_add(arena, &snapshot->config, LSF_HOST_KIND, kind->hosts.at[0]);
        cs_record_set(arena, record, "cpus", kind->cpus);
        cs_record_set(arena, record, "memory", kind->memory);
        cs_record_set(arena, record, "resources", kind->resources);
        cs_record_set(arena, record, "terms", kind->terms);
        cs_record_set(arena, record, "hosts", cs_names_join(scratch, kind->hosts, " "));
    }
}

static void list_usergroups(struct cs_collection *collection)
{
    struct cs_config_part *part = &collection->snapshot->config;
    struct cs_arena *arena = collection->snapshot->info[CS_CONFIG].arena;
    struct lsf_config config = lsf_config_of(collection->scratch, part);
    CS_EACH (record, part->records)
        if (cs_equal(record->kind, LSF_USERGROUP))
            *CS_PUSH(arena, part->user_lists) = (struct cs_user_list){
                record->name, lsf_rules_of(arena, &config, cs_format(arena, "%s/", record->name))};
}

struct cs_names lsf_undescribed(struct cs_collection *collection, const struct lsf_config *config)
{
    struct cs_names names = {0};
    struct lsf_table table;
    struct cs_error reported_when_read;
    bool has_table = lsf_queues_table(collection, &table, &reported_when_read) == 0;
    while (has_table && lsf_next_row(&table))
        if (table.fits && !cs_map_get(&config->queues, table.cells[0]) &&
            !cs_map_get(&config->undescribed, table.cells[0]))
            cs_names_add(collection->scratch, &names, table.cells[0]);
    has_table =
        config->hardware.count && lsf_hosts_table(collection, &table, &reported_when_read) == 0;
    while (has_table && lsf_next_row(&table))
        if (table.fits && !cs_map_get(&config->hardware, table.cells[0]) &&
            !cs_map_get(&config->hostgroups, table.cells[0]) &&
            !cs_map_get(&config->undescribed, table.cells[0]))
            cs_names_add(collection->scratch, &names, table.cells[0]);
    return names;
}

/* A name that stays undescribed, as a host leased from another cluster may, must not look like a
 * newcomer at each refresh of the hosts. */
static void note_undescribed(struct cs_collection *collection)
{
    struct cs_snapshot *snapshot = collection->snapshot;
    struct lsf_config config = lsf_config_with_hardware(collection->scratch, &snapshot->config);
    struct cs_names names = lsf_undescribed(collection, &config);
    collection->saw_change = names.count > 0;
    CS_EACH (name, names)
        cs_record_add(snapshot->info[CS_CONFIG].arena, &snapshot->config, LSF_UNDESCRIBED, *name);
}

int lsf_read_config(struct cs_collection *collection, struct cs_error *error)
{
    struct cs_config_part *config = &collection->snapshot->config;
    struct cs_arena *arena = collection->snapshot->info[CS_CONFIG].arena;
    if (lsf_parse_id(arena, lsf_ask(collection, LSF_ID), config, error) < 0 ||
        lsf_read_queue_settings(collection, error) < 0)
        return -1;
    read_hostgroups(collection);
    read_hardware(collection);
    read_usergroups(collection);
    list_usergroups(collection);
    read_parameters(collection);
    read_conf(collection, &config->records.at[0]); /* lsid's */
    read_usage_methods(collection);
    if (collection->parts & CS_PART_BIT(CS_HOSTS))
        note_undescribed(collection);
    return 0;
}
