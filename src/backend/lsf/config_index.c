/* Looking up settings and names in the configuration part. */
#include <ctype.h>
#include <string.h>

#include "lsf.h"

const char *lsf_setting(const struct cs_snapshot *snapshot, const char *key)
{
    return cs_record_get(cs_record_find(&snapshot->config, LSF_CLUSTER, LSF_CLUSTER), key);
}

static int64_t unit_of(const struct cs_snapshot *snapshot, const char *key)
{
    int64_t unit = 0;
    cs_parse_size(lsf_setting(snapshot, key), 1, &unit);
    return unit;
}

int64_t lsf_memory_unit(const struct cs_snapshot *snapshot)
{
    return unit_of(snapshot, "memory_unit");
}

static bool parse_in(int64_t unit, const char *text, int64_t *bytes)
{
    return (unit || (*text && isalpha((unsigned char)text[strlen(text) - 1]))) &&
           cs_parse_size(text, CS_MAX(unit, 1), bytes);
}

bool lsf_parse_memory(const struct cs_snapshot *snapshot, const char *text, int64_t *bytes)
{
    return parse_in(lsf_memory_unit(snapshot), text, bytes);
}

bool lsf_parse_memory_limit(const struct cs_snapshot *snapshot, const char *text, int64_t *bytes)
{
    return parse_in(unit_of(snapshot, "limit_unit"), text, bytes);
}

enum cs_per lsf_reserved_per(const struct cs_snapshot *snapshot, const char *resource,
                             const char *suffix, enum cs_per usual)
{
    const char *method =
        suffix ? suffix
               : cs_record_get(cs_record_find(&snapshot->config, LSF_USAGE, resource), "method");
    if (!method)
        return lsf_setting(snapshot, "per_task") ? CS_PER_TASK : usual;
    return cs_is_one_of(method, "task slot PER_TASK PER_SLOT") ? CS_PER_TASK
           : cs_is_one_of(method, "job PER_JOB")               ? CS_PER_JOB
                                                               : CS_PER_NODE;
}

bool lsf_is_openlava(const struct cs_snapshot *snapshot)
{
    return cs_equal(lsf_setting(snapshot, "family"), "openlava");
}

struct lsf_config lsf_config_of(struct cs_arena *scratch, const struct cs_config_part *part)
{
    struct lsf_config config = {.has_usergroups =
                                    !cs_record_find(part, LSF_FAILED, LSF_USERGROUPS_QUERY)};
    CS_EACH (group, part->hostgroups)
        cs_map_put(scratch, &config.hostgroups, group->name, group);
    CS_EACH (record, part->records)
        if (cs_equal(record->kind, LSF_QUEUE))
            cs_map_put(scratch, &config.queues, record->name, record);
        else if (cs_equal(record->kind, LSF_USERGROUP))
            cs_map_put(scratch, &config.usergroups, record->name, record);
        else if (cs_equal(record->kind, LSF_UNDESCRIBED))
            cs_map_put(scratch, &config.undescribed, record->name, record);
    return config;
}

struct lsf_config lsf_config_with_hardware(struct cs_arena *scratch,
                                           const struct cs_config_part *part)
{
    struct lsf_config config = lsf_config_of(scratch, part);
    CS_EACH (record, part->records) {
        if (!cs_equal(record->kind, LSF_HOST_KIND))
            continue;
        char *hosts = cs_copy(scratch, cs_record_get(record, "hosts"));
        for (const char *host; hosts && (host = cs_next_word(&hosts));)
            cs_map_put(scratch, &config.hardware, host, record);
    }
    return config;
}
