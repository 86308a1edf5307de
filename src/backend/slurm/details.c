/* Finds the jobs that were asked about, and those that they depend on. */
#include <string.h>

#include "jobs.h"

static void join_family(struct slurm_details *details, const char *number,
                        struct slurm_entry *entry)
{
    struct slurm_family *family =
        CS_MAP_ITEM(details->scratch, &details->families, number, struct slurm_family);
    *CS_PUSH(details->scratch, family->members) = entry;
    family->running += entry->job.state == CS_JOB_RUNNING || entry->job.state == CS_JOB_SUSPENDED;
}

static struct slurm_entry *new_entry(struct slurm_details *details, const struct slurm_row *row)
{
    struct slurm_entry *entry = CS_NEW(details->scratch, struct slurm_entry, 1);
    struct cs_jobs_part blank = {0};
    entry->row = *row;
    entry->job = *cs_job_add(details->scratch, &blank);
    entry->outcome =
        slurm_outcome(details->arena, row->at[COLUMN_STATE], row->extra[EXTRA_EXIT_CODE]);
    return entry;
}

static void keep(struct slurm_details *details, struct slurm_entry *entry)
{
    const char *const *at = entry->row.at;
    const char *leader = at[COLUMN_ARRAY_TASKS]  ? at[COLUMN_ARRAY_ID]
                         : at[COLUMN_HET_OFFSET] ? at[COLUMN_HET_ID]
                                                 : NULL;
    *CS_PUSH(details->scratch, details->all) = entry;
    cs_map_put(details->scratch, &details->by_number, at[COLUMN_ID], entry);
    cs_map_put(details->scratch, &details->by_id, entry->job.id, entry);
    join_family(details, at[COLUMN_ID], entry);
    if (leader && !cs_equal(leader, at[COLUMN_ID]))
        join_family(details, leader, entry);
}

static void warn(struct slurm_details *details, const char *text)
{
    cs_names_add(details->arena, &details->result->warnings, cs_intern(details->arena, text));
}

static const char *add_row(struct slurm_details *details, const struct slurm_row *row)
{
    if (cs_map_get(&details->by_number, row->at[COLUMN_ID]))
        return NULL;
    struct slurm_entry *entry = new_entry(details, row);
    const char *fault = slurm_read_job(&details->reader, row, &entry->job);
    if (!fault)
        keep(details, entry);
    return fault;
}

static int read_rows(struct slurm_details *details, const struct cs_query *query, bool has_extras,
                     struct cs_error *error)
{
    struct slurm_rows rows;
    struct slurm_row row;
    if (slurm_open_rows(&rows, details->collection, query, false, error) < 0)
        return -1;
    rows.extras = has_extras ? EXTRA_COUNT : 0;
    int found;
    bool has_warned = !has_extras; /* the job list has its own warnings */
    while ((found = slurm_next_row(&rows, &row, error)) > 0) {
        const char *fault = found == SLURM_ROW ? add_row(details, &row) : "not a job's record";
        if (fault && !has_warned)
            warn(details, cs_format(details->scratch, "%s, line %zu: %s", rows.command,
                                    rows.line_number, fault));
        has_warned |= fault != NULL;
    }
    return found;
}

/* squeue fails for a single id that it does not know. */
static int ask(struct slurm_details *details, const char *name, const char *filter,
               struct cs_error *error)
{
    struct cs_source *source = details->collection->source;
    const struct cs_query *query =
        slurm_details_query(details->collection, &details->config, name, filter);
    const struct cs_answer *answer = cs_source_ask(source, query);
    if (answer->outcome == CS_NOT_FOUND && cs_source_is_replay(source))
        return 0;
    if (answer->outcome == CS_EXITED && answer->status && strstr(answer->err, "Invalid job id"))
        return 0;
    return read_rows(details, query, true, error);
}

static const char *number_of(struct slurm_details *details, const char *id)
{
    id += strspn(id, "0");
    return cs_intern_n(details->scratch, id, cs_digits_at(id));
}

static struct slurm_entries entries_named(struct slurm_details *details, const char *text)
{
    struct slurm_id id;
    struct slurm_entries named = {0};
    const struct slurm_family *family = cs_map_get(&details->families, number_of(details, text));
    if (!family || !slurm_parse_id(text, &id))
        return named;
    if (!id.tasks && id.component < 0)
        return family->members;
    struct slurm_entry *exact = cs_map_get(&details->by_id, text);
    if (exact) {
        *CS_PUSH(details->scratch, named) = exact;
        return named;
    }
    CS_EACH (member, family->members) {
        const char *tasks = (*member)->row.at[COLUMN_ARRAY_TASKS];
        if (cs_ranges_meet(id.tasks, tasks))
            *CS_PUSH(details->scratch, named) = *member;
    }
    return named;
}

/* The numbers, once each, of the ids that name nothing yet. */
static struct cs_names unknown_numbers(struct slurm_details *details, struct cs_names ids)
{
    struct cs_names numbers = {0};
    struct cs_map seen = {0};
    CS_EACH (id, ids) {
        const char *number = number_of(details, *id);
        if (!entries_named(details, *id).count && cs_map_mark(details->scratch, &seen, number))
            cs_names_add(details->scratch, &numbers, number);
    }
    return numbers;
}

static void add_past_job(struct slurm_details *details, const char *line)
{
    struct cs_arena *arena = details->arena;
    struct cs_names fields = cs_names_split(arena, line, "|");
    struct slurm_id id;
    if (fields.count != 6 || cs_map_get(&details->by_number, fields.at[0]) ||
        !slurm_parse_id(fields.at[1], &id))
        return;
    struct slurm_row row = {
        .at = {[COLUMN_ID] = fields.at[0], [COLUMN_STATE] = fields.at[3]},
        .extra = {[EXTRA_EXIT_CODE] = fields.at[4]},
    };
    row.at[COLUMN_ARRAY_ID] = row.at[COLUMN_HET_ID] = number_of(details, fields.at[1]);
    row.at[COLUMN_ARRAY_TASKS] = id.tasks;
    row.at[COLUMN_HET_OFFSET] = strchr(fields.at[1], '+');
    struct slurm_entry *entry = new_entry(details, &row);
    entry->job.id = fields.at[1];
    entry->job.array_id = id.tasks ? cs_intern(arena, row.at[COLUMN_ARRAY_ID]) : NULL;
    entry->job.name = "";
    entry->job.user = fields.at[2];
    entry->job.state_text = fields.at[3];
    entry->job.end = slurm_time(details->collection->source, fields.at[5]);
    entry->job.request = cs_request_new(arena);
    if (entry->outcome)
        keep(details, entry);
}

/* The controller forgets a job soon after its end: MinJobAge is five minutes by default. */
static void read_history(struct slurm_details *details, struct cs_names numbers)
{
    struct cs_source *source = details->collection->source;
    const char *filter = slurm_jobs_filter(details->scratch, numbers);
    if (!numbers.count || !filter || !details->config.has_accounting)
        return;
    struct cs_answer *answer =
        cs_source_ask(source, slurm_history_query(details->collection, &details->config, filter));
    struct cs_error error;
    if (cs_answer_check(answer, &error) < 0) {
        if (answer->outcome != CS_NOT_FOUND)
            warn(details, error.text);
        return;
    }
    for (char *cursor = answer->out, *line; (line = cs_next_line(&cursor));)
        add_past_job(details, line);
}

static void choose(struct slurm_details *details, struct slurm_entry *entry, const char *asked)
{
    if (asked) {
        entry->is_asked = true;
        *CS_PUSH(details->scratch, details->questions) = (struct slurm_question){asked, entry};
    }
    if (entry->is_chosen)
        return;
    entry->is_chosen = true;
    *CS_PUSH(details->scratch, details->chosen) = entry;
    struct cs_job_detail detail = {0};
    if (entry->job.state == CS_JOB_PENDING)
        slurm_read_dependencies(details->scratch, entry->row.at[COLUMN_DEPENDENCY], &detail);
    CS_EACH (dependency, detail.dependencies)
        cs_walk_add(&details->walk, dependency->job);
}

static bool choose_awaited(void *details, const char *id)
{
    struct slurm_entries named = entries_named(details, id);
    CS_EACH (entry, named)
        choose(details, *entry, NULL);
    return named.count > 0;
}

/* Chooses all known jobs that the chosen ones wait for. Gives the numbers of the others. */
static struct cs_names follow_dependencies(struct slurm_details *details)
{
    return unknown_numbers(details, cs_walk_follow(&details->walk, choose_awaited, details));
}

/* A chain is nearly always one user's, and the controller can send just that user's jobs. */
static void read_chains(struct slurm_details *details, bool has_owners_jobs)
{
    struct cs_error error;
    struct cs_names missing = follow_dependencies(details);
    if (missing.count && !has_owners_jobs) {
        const char *filter =
            cs_format(details->scratch, "--user=%s", details->chosen.at[0]->job.user);
        if (ask(details, "slurm.details-owner", filter, &error) < 0)
            warn(details, error.text);
        missing = follow_dependencies(details);
    }
    if (!missing.count)
        return;
    const char *filter = slurm_jobs_filter(details->scratch, missing);
    if (ask(details, "slurm.details-others", filter, &error) < 0)
        warn(details, error.text);
    follow_dependencies(details);
}

/* Whether the rows so far name every asked job, and point to no other. */
static bool has_all_rows(struct slurm_details *details, struct cs_names ids)
{
    CS_EACH (entry, details->all) {
        const char *const *at = (*entry)->row.at;
        if (at[COLUMN_DEPENDENCY] || at[COLUMN_ARRAY_TASKS] || at[COLUMN_HET_OFFSET])
            return false;
    }
    return ids.count && !unknown_numbers(details, ids).count;
}

static int choose_asked(struct slurm_details *details, const struct cs_inquiry *inquiry,
                        struct cs_error *error)
{
    struct cs_collection *collection = details->collection;
    const char *filter =
        inquiry->ids.count
            ? slurm_jobs_filter(details->scratch, unknown_numbers(details, inquiry->ids))
            : cs_format(details->scratch, "--user=%s", inquiry->user);
    if (ask(details, "slurm.details", filter, error) < 0)
        return -1;
    /* A capture may have been made for other jobs. Its job list then gives what it can. */
    if (cs_source_is_replay(collection->source) && !has_all_rows(details, inquiry->ids) &&
        cs_snapshot_has(collection->snapshot, CS_JOB_LIST) &&
        read_rows(details, slurm_jobs_query(collection, &details->config), false, error) < 0)
        return -1;
    read_history(details, unknown_numbers(details, inquiry->ids));
    struct cs_map seen = {0};
    CS_EACH (id, inquiry->ids) {
        if (!cs_map_mark(details->scratch, &seen, *id))
            continue;
        struct slurm_entries named = entries_named(details, *id);
        CS_EACH (entry, named)
            choose(details, *entry, *id);
    }
    CS_EACH (entry, details->all) {
        const struct cs_job *job = &(*entry)->job;
        if (!inquiry->ids.count && job->state == CS_JOB_PENDING &&
            cs_equal(job->user, inquiry->user))
            choose(details, *entry, job->id);
    }
    return 0;
}

/* Slurm names a job by its number, which for a task or a component is not its id in a list. */
static void add_dependencies(struct slurm_details *details, const struct slurm_entry *entry,
                             struct cs_job_detail *detail)
{
    slurm_read_dependencies(details->arena, entry->row.at[COLUMN_DEPENDENCY], detail);
    CS_EACH (dependency, detail->dependencies) {
        if (!dependency->job)
            continue;
        struct slurm_entries named = entries_named(details, dependency->job);
        if (named.count && !cs_equal(named.at[0]->job.array_id, dependency->job))
            dependency->job = named.at[0]->job.id;
    }
}

static void add_detail(struct slurm_details *details, const struct slurm_entry *entry,
                       const char *asked)
{
    struct cs_job_detail *detail = CS_PUSH(details->arena, details->result->jobs);
    detail->asked = cs_intern(details->arena, asked);
    slurm_fill_detail(details, entry, detail);
    if (detail->job.state == CS_JOB_PENDING)
        add_dependencies(details, entry, detail);
}

int slurm_read_details(struct cs_collection *collection, const struct cs_inquiry *inquiry,
                       struct cs_arena *arena, struct cs_job_details *result,
                       struct cs_error *error)
{
    struct slurm_details details = {
        .collection = collection,
        .arena = arena,
        .scratch = collection->scratch,
        .result = result,
        .walk.arena = collection->scratch,
        .requests.arena = collection->scratch,
        .config = slurm_config_of(collection->scratch, &collection->snapshot->config),
    };
    details.reader = slurm_job_reader(collection, arena, &details.config);
    if (!inquiry->ids.count)
        slurm_start_extra_details(collection, inquiry->user);
    if (choose_asked(&details, inquiry, error) < 0)
        return -1;
    read_chains(&details, !inquiry->ids.count);
    slurm_read_extra_details(&details, inquiry->ids.count ? NULL : inquiry->user);
    CS_EACH (question, details.questions)
        add_detail(&details, question->entry, question->id);
    CS_EACH (entry, details.chosen)
        if (!(*entry)->is_asked)
            add_detail(&details, *entry, NULL);
    return 0;
}
