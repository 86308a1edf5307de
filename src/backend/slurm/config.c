/* The configuration part, from `scontrol show config`. */
#include <string.h>
#include <strings.h>

#include "slurm.h"

#define MOST_SETTINGS 2000 /* about ten times as many as there are */

int slurm_parse_config(struct cs_arena *arena, const struct cs_answer *answer,
                       struct cs_config_part *config, struct cs_error *error)
{
    if (cs_answer_check(answer, error) < 0)
        return slurm_blame_cluster(answer, error);
    struct cs_record *record = cs_record_add(arena, config, "settings", "slurm.conf");
    struct cs_arena *scratch = cs_arena_new();
    char *cursor = cs_copy_n(scratch, answer->out, answer->out_length);
    /* The plugins' own settings follow an empty line. */
    for (char *line; (line = cs_next_line(&cursor)) && (*line || !record->settings.count);) {
        const char *key = cs_trim(strsep(&line, "="));
        if (line && record->settings.count < MOST_SETTINGS)
            cs_record_set(arena, record, key, cs_trim(line));
    }
    cs_arena_free(scratch);

    /* The settings come sorted, and the version is near their end. */
    config->version = cs_record_get(record, "SLURM_VERSION");
    config->cluster = cs_record_get(record, "ClusterName");
    config->queue_noun = cs_intern(arena, "partition");
    config->core_noun = cs_intern(arena, "CPU");
    if (!config->version || answer->out[answer->out_length - 1] != '\n')
        return cs_fail(error, "%s: the output is cut off, or is not Slurm's", answer->command);
    return slurm_confirm_cluster(arena, config, error);
}

const char *slurm_setting(const struct cs_config_part *config, const char *key)
{
    const char *value = cs_record_get(cs_record_find(config, "settings", "slurm.conf"), key);
    return slurm_is_nothing(value) ? NULL : value;
}

const char *slurm_option(const char *list, const char *name)
{
    size_t length = strlen(name);
    for (const char *at = list; at; at = strchr(at, ',')) {
        at += strspn(at, ", ");
        if (strncasecmp(at, name, length) == 0 && strchr(",= ", at[length]))
            return at + length + (at[length] == '=');
    }
    return NULL;
}

static bool lists(struct cs_arena *arena, const struct cs_record *record, const char *key,
                  const char *word)
{
    struct cs_names words = cs_names_split(arena, cs_record_get(record, key), ",_");
    CS_EACH (each, words)
        if (strcasecmp(*each, word) == 0)
            return true;
    return false;
}

static int release_of(const char *version)
{
    int64_t year, month;
    bool is_read = cs_scan_integer(&version, 99, &year) && cs_scan_char(&version, '.') &&
                   cs_scan_integer(&version, 99, &month);
    return is_read && year && month ? (int)(year * 100 + month) : 0;
}

struct slurm_config slurm_config_of(struct cs_arena *arena, const struct cs_config_part *part)
{
    const struct cs_record *record = cs_record_find(part, "settings", "slurm.conf");
    const char *private_data = cs_record_get(record, "PrivateData");
    struct slurm_config config = {
        .release = release_of(part->version),
        .schedules_memory = lists(arena, record, "SelectTypeParameters", "memory"),
        .has_gpus = lists(arena, record, "GresTypes", "gpu"),
        .accounts_for_gpus = lists(arena, record, "AccountingStorageTRES", "gres/gpu"),
        .has_accounting = lists(arena, record, "AccountingStorageType", "storage/slurmdbd"),
        .enforces_associations = lists(arena, record, "AccountingStorageEnforce", "associations"),
        .enforces_limits = lists(arena, record, "AccountingStorageEnforce", "limits"),
        .enforces_qos = lists(arena, record, "AccountingStorageEnforce", "qos"),
        .enforces_safe = lists(arena, record, "AccountingStorageEnforce", "safe"),
        .preempts_by_qos = cs_equal(cs_record_get(record, "PreemptType"), "preempt/qos"),
        .preempts_by_partition =
            cs_equal(cs_record_get(record, "PreemptType"), "preempt/partition_prio"),
        .default_memory_per_core = CS_UNKNOWN,
        .hides_hosts = lists(arena, record, "PrivateData", "nodes") ||
                       lists(arena, record, "PrivateData", "partitions"),
        .hides_reservations = lists(arena, record, "PrivateData", "reservations"),
        .hides_jobs = lists(arena, record, "PrivateData", "jobs"),
        .hides_usage = lists(arena, record, "PrivateData", "usage") ||
                       lists(arena, record, "PrivateData", "users"),
        .private_data = cs_format(arena, "PrivateData=%s", private_data ? private_data : "none"),
    };
    cs_parse_size(cs_record_get(record, "DefMemPerCPU"), CS_MIB, &config.default_memory_per_core);
    return config;
}

bool slurm_restrict(struct cs_collection *collection, enum cs_part part,
                    const struct slurm_config *config)
{
    struct cs_part_info *info = &collection->snapshot->info[part];
    info->restricted = cs_intern(info->arena, config->private_data);
    return !cs_equal(cs_source_caller(collection->source)->name, "root");
}

/* From this release a node that has jobs is marked PLANNED too. */
#define PLANNED_MIXED_RELEASE 2411

static int64_t number_in(const char *list, const char *name, int64_t otherwise)
{
    const char *text = slurm_option(list, name);
    int64_t number;
    return cs_scan_integer(&text, CS_MAX_COUNT / CS_MINUTE, &number) ? number : otherwise;
}

static struct cs_scheduling scheduling_of(struct cs_arena *scratch,
                                          const struct cs_config_part *config)
{
    const char *type = slurm_setting(config, "SchedulerType");
    const char *list = slurm_setting(config, "SchedulerParameters");
    int release = slurm_config_of(scratch, config).release;
    struct cs_scheduling scheduling = {
        .is_known = cs_is_one_of(type, "sched/backfill sched/builtin"),
        .backfills = cs_equal(type, "sched/backfill") &&
                     !cs_starts_with(slurm_option(list, "bf_interval"), "-1"),
        .marks_busy_hosts = release >= PLANNED_MIXED_RELEASE,
        .window = number_in(list, "bf_window", CS_DAY / CS_MINUTE) * CS_MINUTE,
        .resolution = CS_MAX(number_in(list, "bf_resolution", CS_MINUTE), 1),
        .depth = number_in(list, "bf_max_job_test", release >= 2108 ? 500 : 100),
        .user_depth = number_in(list, "bf_max_job_user", 0),
        .queue_depth = number_in(list, "bf_max_job_part", 0),
        .user_queue_depth = number_in(list, "bf_max_job_user_part", 0),
        .account_depth = number_in(list, "bf_max_job_assoc", 0),
        .array_depth = number_in(list, "bf_max_job_array_resv", 20),
        .queue_plans = number_in(list, "bf_job_part_count_reserve", 0),
        .least_wait = number_in(list, "bf_min_age_reserve", 0),
    };
    const char *least = slurm_option(list, "bf_min_prio_reserve");
    cs_scan_integer(&least, UINT32_MAX, &scheduling.least_priority);
    return scheduling;
}

int slurm_read_config(struct cs_collection *collection, struct cs_error *error)
{
    struct cs_snapshot *snapshot = collection->snapshot;
    if (slurm_parse_config(snapshot->info[CS_CONFIG].arena,
                           cs_source_ask(collection->source, &slurm_config_query),
                           &snapshot->config, error) < 0)
        return -1;
    slurm_warn_of_clusters(snapshot);
    snapshot->config.scheduling = scheduling_of(collection->scratch, &snapshot->config);
    return 0;
}
