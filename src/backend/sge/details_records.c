/* The records of qstat -j, and which jobs can share one. */
#include <string.h>

#include "jobs.h"

struct reading {
    struct cs_collection *collection;
    struct cs_map *records;
};

int64_t sge_read_time(struct cs_source *source, const char *text)
{
    int64_t time;
    if (!cs_parse_integer(text, CS_MAX_SIZE, &time))
        return cs_read_local_time(source, text);
    return sge_epoch_seconds(time);
}

static const char *optional(struct cs_arena *arena, const char *text)
{
    return sge_is_none(text) || cs_equal(text, "0") ? NULL : cs_intern(arena, text);
}

/* The items of a list change their tag after a qalter, so only the innermost tags count. */
static void visit_record(void *context, const struct sge_element *element)
{
    struct reading *reading = context;
    struct cs_arena *arena = reading->collection->scratch;
    const char *number = sge_child(element, "JB_job_number"), *task = NULL, *resource = NULL;
    if (!number)
        return;
    struct sge_job_record *record = CS_NEW(arena, struct sge_job_record, 1);
    record->reservation = optional(arena, sge_child(element, "JB_ar"));
    record->project = optional(arena, sge_child(element, "JB_project"));
    record->checkpointing = optional(arena, sge_child(element, "JB_checkpoint_name"));
    record->reserves = sge_quantity(sge_child(element, "JB_reserve")) == 1;
    record->not_before =
        sge_read_time(reading->collection->source, sge_child(element, "JB_execution_time"));
    cs_parse_count(sge_child(element, "JB_ja_task_concurrency"), &record->task_limit);
    CS_EACH (field, element->fields) {
        if (field->depth == 1)
            continue;
        if (cs_equal(field->tag, "JAT_task_number"))
            task = field->text;
        else if (cs_equal(field->tag, "CE_name"))
            resource = field->text;
        else if (cs_equal(field->tag, "CE_consumable") && resource && cs_equal(field->text, "2"))
            cs_names_add(arena, &record->per_job, cs_intern(arena, resource));
        else if (cs_equal(field->tag, "QIM_message"))
            *CS_PUSH(arena, record->errors) =
                (struct sge_task_error){cs_intern(arena, task), cs_intern(arena, field->text)};
    }
    cs_map_put(arena, reading->records, cs_intern(arena, number), record);
}

int sge_read_job_records(struct cs_collection *collection, const char *name, struct cs_map *records,
                         struct cs_error *error)
{
    return sge_visit_job_records(collection, name, visit_record,
                                 &(struct reading){collection, records}, error);
}

int sge_visit_job_records(struct cs_collection *collection, const char *name,
                          void (*visit)(void *context, const struct sge_element *element),
                          void *context, struct cs_error *error)
{
    const struct sge_document document = {"detailed_job_info", "element", visit};
    struct cs_answer *answer = sge_wait_optional(collection, name);
    if (cs_answer_check(answer, error) == 0 && strstr(answer->out, "<unknown_jobs"))
        return 0; /* all have ended meanwhile */
    return sge_xml_read(collection->source, answer, &document, context, error);
}

#define DELAYED "sge.delayed-jobs"

enum {
    MANY_JOBS = 200
};

/* No list shows -ar, so the jobs of a user who may use a reservation cannot be grouped. */
static bool may_hold_reservation(const struct cs_hosts_part *part, const char *user)
{
    CS_EACH (reservation, part->reservations) {
        bool is_limited = false;
        CS_EACH (rule, reservation->access) {
            if (rule->deny)
                continue;
            is_limited = true;
            CS_EACH (holder, rule->who)
                if (holder->kind != CS_USER || cs_equal(holder->name, user))
                    return true;
        }
        if (!is_limited)
            return true;
    }
    return part->reservations_hidden;
}

bool sge_job_groups_start(struct cs_collection *collection, const char *user)
{
    size_t waiting = cs_waiting_rows(&collection->snapshot->jobs, user);
    if (waiting <= MANY_JOBS || may_hold_reservation(&collection->snapshot->hosts, user))
        return false;
    sge_start_job_list(collection, DELAYED, user, "ha");
    return true;
}

struct sge_job_groups sge_job_groups_read(struct cs_collection *collection, const char *user)
{
    struct sge_job_groups groups = {.scratch = collection->scratch, .user = user};
    struct cs_error ignored; /* every record is then asked for */
    if (sge_read_job_rows(collection, DELAYED, NULL, groups.scratch, &groups.delayed, &ignored) <
            0 ||
        groups.delayed.warnings.count)
        return (struct sge_job_groups){0};
    return groups;
}

const char *sge_group_leader(struct sge_job_groups *groups, const struct sge_job_row *row)
{
    if (!groups->user || !cs_equal(row->job->user, groups->user) || !row->project || row->tasks ||
        strchr(row->job->state_text, 'E') || cs_map_get(&groups->delayed.by_number, row->number))
        return row->number;
    const char *key = cs_format(groups->scratch, "%p %s", (const void *)row->request, row->project);
    void **first = cs_map_slot(groups->scratch, &groups->firsts, key);
    if (!*first)
        *first = (void *)row->number;
    return *first;
}
