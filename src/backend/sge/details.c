/* Finds the jobs that were asked about and those that they depend on, and fills their details. */
#include <string.h>

#include "jobs.h"

#define OWNERS_JOBS "sge.owners-jobs"
#define RECORDS "sge.job-records"
#define OWNER_HOLDS "sge.owner-holds"
#define ADMIN_HOLDS "sge.admin-holds"
#define FINISHED "sge.finished-jobs"

struct choice {
    struct sge_job_row *row;
    const char *asked;
};

struct detail_reader {
    struct cs_collection *collection;
    struct cs_arena *arena, *scratch;
    struct cs_job_details *details;
    struct sge_job_rows list;
    struct sge_holds holds;
    CS_LIST(struct choice) chosen;
    struct cs_names absent; /* ids that were asked for and are not in the list */
    bool incomplete;        /* the list lacks a job that is asked for or depended on */
    struct sge_job_groups groups;
    struct sge_line line;
    int64_t most_tasks; /* of one array at a time */
    struct cs_walk walk;
    struct cs_map records, running;
    struct cs_pool requests;
};

/* The owners of these jobs, and the caller, whose newest jobs the snapshot may lack. */
static const char *owners_of(struct detail_reader *reader, const struct cs_map *numbers)
{
    struct cs_arena *scratch = reader->scratch;
    struct cs_names owners = {0};
    cs_names_add(scratch, &owners, cs_source_caller(reader->collection->source)->name);
    CS_EACH (job, reader->collection->snapshot->jobs.jobs)
        if (cs_map_get(numbers, sge_job_number(job)))
            cs_names_add_once(scratch, &owners, job->user);
    return cs_names_join(scratch, owners, ",");
}

static void take(struct detail_reader *reader, struct sge_job_row *row, const char *asked)
{
    *CS_PUSH(reader->scratch, reader->chosen) = (struct choice){row, asked};
    row->taken = true;
    CS_EACH (dependency, row->dependencies)
        cs_walk_add(&reader->walk, dependency->job);
}

static bool take_id(struct detail_reader *reader, const struct sge_job_rows *list, const char *id)
{
    const char *dot = strchr(id, '.');
    size_t before = reader->chosen.count;
    struct sge_job_row *row = cs_map_get(&list->by_number, sge_number_in(reader->scratch, id));
    for (; row; row = row->next)
        if (sge_tasks_meet(dot ? dot + 1 : NULL, row->tasks ? row->tasks : "1"))
            take(reader, row, cs_intern(reader->arena, id));
    return reader->chosen.count > before;
}

static bool take_awaited(void *context, const char *number)
{
    struct detail_reader *reader = context;
    struct sge_job_row *first = cs_map_get(&reader->list.by_number, number);
    for (struct sge_job_row *row = first; row; row = row->next)
        if (!row->taken)
            take(reader, row, NULL);
    return first != NULL;
}

/* The rows that are asked for, then those that they depend on, however far. */
static void choose(struct detail_reader *reader, const struct cs_inquiry *inquiry)
{
    reader->walk = (struct cs_walk){.arena = reader->scratch};
    memset(&reader->chosen, 0, sizeof reader->chosen);
    reader->absent = (struct cs_names){0};
    CS_EACH (id, inquiry->ids)
        if (!take_id(reader, &reader->list, *id))
            cs_names_add(reader->scratch, &reader->absent, *id);
    if (!inquiry->ids.count)
        CS_EACH (row, reader->list.rows)
            if (row->job->state == CS_JOB_PENDING && cs_equal(row->job->user, inquiry->user))
                take(reader, row, row->job->id);
    struct cs_names unknown = cs_walk_follow(&reader->walk, take_awaited, reader);
    reader->incomplete = reader->absent.count || unknown.count;
}

/* Whether the asked jobs' own rows are enough, which spares reading thousands of others. */
static bool choose_quickly(struct detail_reader *reader, const struct cs_inquiry *inquiry,
                           const struct cs_map *numbers)
{
    struct cs_error told_by_the_whole_list;
    if (sge_read_job_rows(reader->collection, OWNERS_JOBS, numbers, reader->arena, &reader->list,
                          &told_by_the_whole_list) < 0 ||
        reader->list.warnings.count)
        return false;
    choose(reader, inquiry);
    return !reader->incomplete;
}

/* Everybody's jobs cost far more than the owners', so they are listed only if those won't do. */
static int find_rows(struct detail_reader *reader, const struct cs_inquiry *inquiry,
                     struct cs_error *error)
{
    struct cs_collection *collection = reader->collection;
    if (inquiry->ids.count) {
        struct cs_map numbers = {0};
        CS_EACH (id, inquiry->ids)
            cs_map_put(reader->scratch, &numbers, sge_number_in(reader->scratch, *id), id);
        sge_start_job_list(collection, OWNERS_JOBS, owners_of(reader, &numbers), "a");
        /* The records may have been recorded for all of the caller's jobs. */
        const char *caller = cs_source_caller(collection->source)->name;
        if (cs_source_is_replay(collection->source) && sge_job_groups_start(collection, caller))
            reader->groups = sge_job_groups_read(collection, caller);
        else if (choose_quickly(reader, inquiry, &numbers))
            return 0;
    } else if (sge_job_groups_start(collection, inquiry->user)) {
        sge_start_extended_job_list(collection, OWNERS_JOBS, inquiry->user);
        /* With this many jobs some surely wait, so the jobs ahead are asked for meanwhile. */
        reader->line = sge_start_jobs_ahead(collection);
        reader->groups = sge_job_groups_read(collection, inquiry->user);
    } else {
        sge_start_job_list(collection, OWNERS_JOBS, inquiry->user, "a");
    }
    if (sge_read_job_rows(collection, OWNERS_JOBS, NULL, reader->arena, &reader->list, error) ==
        0) {
        choose(reader, inquiry);
        /* A replay may have recorded another user's list. */
        if (!reader->incomplete &&
            (reader->chosen.count || !cs_source_is_replay(collection->source)))
            return 0;
    } else if (!cs_source_is_replay(collection->source)) {
        return -1;
    }
    sge_start_job_list(collection, SGE_ALL_JOBS, "*", "a");
    if (sge_read_job_rows(collection, SGE_ALL_JOBS, NULL, reader->arena, &reader->list, error) < 0)
        return -1;
    choose(reader, inquiry);
    return 0;
}

static void warn(struct detail_reader *reader, const struct cs_error *error)
{
    cs_names_add_once(reader->arena, &reader->details->warnings,
                      cs_intern(reader->arena, error->text));
}

static void read_list(struct detail_reader *reader, const char *name, struct sge_job_rows *rows)
{
    struct cs_error error;
    if (sge_read_job_rows(reader->collection, name, NULL, reader->arena, rows, &error) < 0)
        warn(reader, &error);
}

static void read_records_and_holds(struct detail_reader *reader)
{
    struct cs_collection *collection = reader->collection;
    struct cs_names numbers = {0}, held_users = {0};
    struct cs_map seen = {0};
    CS_EACH (row, reader->list.rows) /* so that each group is led by its first in the list */
        if (row->job->state == CS_JOB_PENDING)
            sge_group_leader(&reader->groups, row);
    CS_EACH (choice, reader->chosen) {
        const struct sge_job_row *row = choice->row;
        if (row->job->state != CS_JOB_PENDING)
            continue;
        if (sge_is_held(row->job))
            cs_names_add_once(reader->scratch, &held_users, row->job->user);
        const char *number = sge_group_leader(&reader->groups, row);
        if (cs_map_mark(reader->scratch, &seen, number))
            cs_names_add(reader->scratch, &numbers, number);
    }
    if (!numbers.count) {
        reader->line = (struct sge_line){0};
        return;
    }
    sge_start_job_records(collection, RECORDS, numbers, SGE_EVERY_RECORD);
    if (held_users.count) {
        const char *users = cs_names_join(reader->scratch, held_users, ",");
        sge_start_job_list(collection, OWNER_HOLDS, users, "hu");
        sge_start_job_list(collection, ADMIN_HOLDS, users, "hsho");
    }
    if (!reader->line.count)
        reader->line = sge_start_jobs_ahead(collection);
    if (held_users.count) {
        read_list(reader, OWNER_HOLDS, &reader->holds.by_owner);
        read_list(reader, ADMIN_HOLDS, &reader->holds.by_admin);
    }
    struct cs_error error;
    if (sge_read_job_records(collection, RECORDS, &reader->records, &error) < 0)
        warn(reader, &error);
}

/* Where qconf is refused, consumables have been taken to be per slot. */
static void set_per_job(struct detail_reader *reader, struct cs_request *request,
                        struct cs_names names)
{
    CS_EACH (need, request->needs) {
        if (need->per != CS_PER_CORE || !cs_names_has(names, need->name))
            continue;
        need->per = CS_PER_JOB;
        if (cs_equal(need->name, reader->list.gpu))
            request->gpus_per = CS_PER_JOB;
        if (sge_memory_rank(need->name) && need->amount == request->memory)
            request->memory_per = CS_PER_JOB;
    }
}

/* The row's request with what qstat -j adds, still shared among jobs that ask for the same. */
static const struct cs_request *complete(struct detail_reader *reader,
                                         const struct cs_request *listed,
                                         const struct sge_job_record *record)
{
    struct cs_arena *arena = reader->arena;
    cs_pool_key_number(&reader->requests, (uintptr_t)listed);
    if (record) {
        cs_pool_key(&reader->requests, record->reservation);
        cs_pool_key(&reader->requests, record->project);
        cs_pool_key(&reader->requests, record->checkpointing);
    }
    struct cs_request *request = cs_pool_find(&reader->requests);
    if (request)
        return request;
    cs_pool_keep(&reader->requests, request = CS_NEW(arena, struct cs_request, 1));
    *request = *listed;
    cs_request_unshare(arena, request);
    if (!record) {
        cs_names_add(arena, &request->unevaluated,
                     "any start time, task limit, project or reservation");
        return request;
    }
    request->reservation = cs_intern(arena, record->reservation);
    request->account = cs_intern(arena, record->project);
    if (record->checkpointing)
        sge_set_kinds(arena, request, record->checkpointing, false,
                      reader->collection->snapshot->config.queue_rules_hidden);
    set_per_job(reader, request, record->per_job);
    return request;
}

static int64_t running_tasks(struct detail_reader *reader, const char *number)
{
    void **known = cs_map_slot(reader->scratch, &reader->running, number);
    if (!*known) {
        int64_t *count = *known = CS_NEW(reader->scratch, int64_t, 1);
        const struct sge_job_row *row = cs_map_get(&reader->list.by_number, number);
        for (; row; row = row->next)
            *count += row->job->state != CS_JOB_PENDING;
    }
    return *(int64_t *)*known;
}

/* The lower of its own -tc and the site's limit, where 0 is none. */
static int64_t array_limit(const struct detail_reader *reader, const struct sge_job_record *record)
{
    int64_t own = record ? record->task_limit : 0, site = reader->most_tasks;
    return site > 0 && site <= CS_MAX_COUNT && (!own || site < own) ? site : own;
}

static void fill_pending(struct detail_reader *reader, const struct sge_job_row *row,
                         struct cs_job_detail *detail)
{
    struct cs_arena *arena = reader->arena;
    const struct sge_job_record *record =
        cs_map_get(&reader->records, sge_group_leader(&reader->groups, row));
    struct cs_job *job = &detail->job;
    job->request = complete(reader, job->request, record);
    sge_read_reasons(arena, row, record, &reader->holds, detail);

    if (record && record->not_before > cs_source_now(reader->collection->source)) {
        detail->not_before = record->not_before;
        job->ineligible = true;
    }
    if (row->tasks) {
        detail->array_limit = array_limit(reader, record);
        detail->array_running = running_tasks(reader, row->number);
    }
    if (job->priority > 0) /* 0 until the scheduler has looked at it */
        detail->priority = cs_format(arena, "%.5f", job->priority);
    struct sge_native *native = CS_NEW(arena, struct sge_native, 1);
    *native = (struct sge_native){row->number, row->request};
    detail->native = native;
}

/* qmaster remembers the last few jobs, but not how they ended. */
static void take_finished(struct detail_reader *reader)
{
    struct sge_job_rows finished;
    struct cs_error ignored;
    sge_start_job_list(reader->collection, FINISHED, "*", "z");
    if (sge_read_job_rows(reader->collection, FINISHED, NULL, reader->arena, &finished, &ignored) ==
        0)
        CS_EACH (id, reader->absent)
            take_id(reader, &finished, *id);
}

int sge_read_details(struct cs_collection *collection, const struct cs_inquiry *inquiry,
                     struct cs_arena *arena, struct cs_job_details *details, struct cs_error *error)
{
    struct detail_reader reader = {
        .collection = collection,
        .arena = arena,
        .scratch = collection->scratch,
        .details = details,
        .most_tasks = sge_quantity(cs_record_get(
            cs_record_find(&collection->snapshot->config, SGE_CLUSTER, ""), "max_aj_instances")),
        .requests.arena = collection->scratch,
    };
    sge_start_scheduler_config(collection);
    if (find_rows(&reader, inquiry, error) < 0)
        return -1;
    CS_EACH (warning, reader.list.warnings)
        if (!cs_names_has(collection->snapshot->info[CS_JOB_LIST].warnings, *warning))
            cs_names_add(arena, &details->warnings, *warning);
    if (reader.absent.count)
        take_finished(&reader);
    read_records_and_holds(&reader);
    CS_EACH (choice, reader.chosen) {
        struct cs_job_detail *detail = CS_PUSH(arena, details->jobs);
        detail->asked = choice->asked;
        detail->job = *choice->row->job;
        if (detail->job.state == CS_JOB_PENDING)
            fill_pending(&reader, choice->row, detail);
        else if (cs_equal(detail->job.state_text, "z"))
            detail->outcome = cs_format(arena, "qacct -j %s tells how", choice->row->number);
    }
    sge_add_extra_details(collection, reader.line, arena, details);
    return 0;
}
