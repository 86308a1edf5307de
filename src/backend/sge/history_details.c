/* What qstat -j tells of a job's files, and of what its tasks have used so far. */
#include "history.h"

struct reading {
    struct cs_collection *collection;
    struct cs_map *records;
};

enum {
    INTERACTIVE_TYPES = 0x1e /* the bits of JB_type for qsh, qlogin, qrsh and qrlogin */
};

static void add_usage(struct sge_usage *usage, const char *name, const char *value)
{
    if (cs_equal(name, "cpu"))
        usage->cpu_seconds = cs_read_decimal(value, 1000);
    else if (cs_equal(name, "maxvmem"))
        usage->maxvmem = sge_quantity(value);
    else if (cs_equal(name, "maxrss"))
        usage->maxrss = CS_MAX(sge_quantity(value), 0);
}

static void read_lists(struct cs_arena *arena, const struct sge_element *element,
                       struct sge_live_record *record)
{
    const char *list = NULL, *name = NULL;
    struct sge_usage *usage = NULL;
    struct cs_names bounds = {0};
    CS_EACH (field, element->fields) {
        const char *tag = field->tag;
        list = field->depth == 1 ? tag : list;
        struct sge_log_paths *paths = cs_equal(list, "JB_stdout_path_list")   ? &record->out
                                      : cs_equal(list, "JB_stderr_path_list") ? &record->err
                                                                              : NULL;
        if (paths && cs_equal(tag, "PN_path")) {
            *CS_PUSH(arena, *paths) = (struct sge_log_path){cs_intern(arena, field->text), ""};
        } else if (paths && paths->count && cs_equal(tag, "PN_host")) {
            paths->at[paths->count - 1].host = cs_intern(arena, field->text);
        } else if (cs_equal(list, "JB_ja_structure") && cs_starts_with(tag, "RN_")) {
            cs_names_add(arena, &bounds, field->text);
        } else if (cs_equal(tag, "JAT_task_number")) {
            usage =
                CS_MAP_ITEM(arena, &record->usage, cs_intern(arena, field->text), struct sge_usage);
            usage->cpu_seconds = -1;
        } else if (cs_equal(tag, "UA_name")) {
            name = field->text;
        } else if (usage && cs_equal(tag, "UA_value")) {
            add_usage(usage, name, field->text);
        }
    }
    if (bounds.count == 3)
        record->tasks = cs_format(arena, "%s-%s:%s", bounds.at[0], bounds.at[1], bounds.at[2]);
}

static void visit_record(void *context, const struct sge_element *element)
{
    const struct reading *reading = context;
    struct cs_arena *arena = reading->collection->scratch;
    const char *number = sge_child(element, "JB_job_number");
    if (!number)
        return;
    struct sge_live_record *record = CS_NEW(arena, struct sge_live_record, 1);
    int64_t type = 0;
    cs_parse_count(sge_child(element, "JB_type"), &type);
    record->is_interactive = (type & INTERACTIVE_TYPES) != 0;
    record->submitted =
        sge_read_time(reading->collection->source, sge_child(element, "JB_submission_time"));
    record->owner = cs_intern(arena, sge_child(element, "JB_owner"));
    record->script = cs_intern(arena, sge_child(element, "JB_script_file"));
    record->directory = cs_intern(arena, sge_child(element, "JB_cwd"));
    record->joins_logs = sge_quantity(sge_child(element, "JB_merge_stderr")) == 1;
    read_lists(arena, element, record);
    cs_map_put(arena, reading->records, cs_intern(arena, number), record);
}

int sge_read_live_records(struct cs_collection *collection, const char *name,
                          struct cs_map *records, struct cs_error *error)
{
    return sge_visit_job_records(collection, name, visit_record,
                                 &(struct reading){collection, records}, error);
}
