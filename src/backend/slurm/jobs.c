#include <string.h>

#include "clusterstat/hostlist.h"
#include "clusterstat/text.h"
#include "records.h"
#include "request.h"

enum holding {
    HOLDS_ALL, /* or asks for all, while it waits */
    HOLDS_ALL_BUT_CORES,
    HOLDS_NOTHING,
    HOLDS_UNKNOWN
};

static const struct job_state {
    const char *name;
    enum cs_job_state state;
    enum holding holding;
} states[] = {
    {"PENDING", CS_JOB_PENDING, HOLDS_ALL},
    {"RUNNING", CS_JOB_RUNNING, HOLDS_ALL},
    {"CONFIGURING", CS_JOB_RUNNING, HOLDS_ALL},
    {"RESIZING", CS_JOB_RUNNING, HOLDS_ALL},
    {"SIGNALING", CS_JOB_RUNNING, HOLDS_ALL},
    {"SUSPENDED", CS_JOB_SUSPENDED, HOLDS_ALL_BUT_CORES},
    {"STOPPED", CS_JOB_SUSPENDED, HOLDS_ALL},
    {"COMPLETING", CS_JOB_OTHER, HOLDS_NOTHING},
    {"STAGE_OUT", CS_JOB_OTHER, HOLDS_NOTHING},
    {"REQUEUED", CS_JOB_PENDING, HOLDS_ALL},
    {"REQUEUE_FED", CS_JOB_PENDING, HOLDS_ALL},
    {"REQUEUE_HOLD", CS_JOB_PENDING, HOLDS_ALL},
    {"RESV_DEL_HOLD", CS_JOB_PENDING, HOLDS_ALL},
    {"SPECIAL_EXIT", CS_JOB_PENDING, HOLDS_ALL},
    {NULL, CS_JOB_OTHER, HOLDS_UNKNOWN},
};

struct reader {
    struct cs_collection *collection;
    struct cs_arena *arena;
    struct cs_jobs_part *part;
    const char *command;
    size_t line_number;
    struct slurm_demands demands;
    struct cs_map hosts; /* struct cs_host by name; empty if the snapshot has no hosts */
};

static void leave_out(struct reader *reader, const char *why)
{
    cs_part_warn(reader->collection->snapshot, CS_JOB_LIST, "%s, line %zu: %s", reader->command,
                 reader->line_number, why);
    reader->part->partial = true;
}

static const struct job_state *find_state(const char *name)
{
    const struct job_state *state = states;
    while (state->name && !cs_equal(state->name, name))
        state++;
    return state;
}

/* The waiting tasks of an array are one row: 4-20%3, or 1-9:2,100. */
static bool read_id(struct cs_arena *arena, const struct slurm_row *row, struct cs_job *job)
{
    const char *const *at = row->at;
    const char *tasks = at[COLUMN_ARRAY_TASKS];
    if (tasks) {
        struct slurm_indexes indexes;
        const char *end = cs_slurm_indexes(tasks, &indexes);
        if (!end || (*end && *end != '%') || !at[COLUMN_ARRAY_ID])
            return false;
        job->array_id = cs_intern(arena, at[COLUMN_ARRAY_ID]);
        job->copies = indexes.count;
        job->id = indexes.count == 1 && !*end ? cs_format(arena, "%s_%s", job->array_id, tasks)
                                              : cs_format(arena, "%s_[%s]", job->array_id, tasks);
    } else if (at[COLUMN_HET_ID] && at[COLUMN_HET_OFFSET]) {
        job->id = cs_format(arena, "%s+%s", at[COLUMN_HET_ID], at[COLUMN_HET_OFFSET]);
    } else {
        job->id = cs_copy_n(arena, at[COLUMN_ID], strlen(at[COLUMN_ID]));
    }
    return true;
}

/* squeue does not tell how a job's cores are split between its nodes. */
static bool read_shares(struct cs_arena *arena, const char *list, struct cs_job *job)
{
    struct cs_names names = {0};
    struct cs_error error;
    if (list && cs_hostlist_expand(arena, list, &names, &error) < 0)
        return false;
    CS_EACH (name, names)
        *CS_PUSH(arena, job->shares) =
            (struct cs_share){*name, names.count == 1 || !job->cores ? job->cores : CS_UNKNOWN};
    return true;
}

struct equipment {
    int64_t cards; /* CS_UNKNOWN if one of the hosts is */
    bool has_slices;
};

static struct equipment equipment_of(const struct reader *reader, const struct cs_job *job)
{
    struct equipment equipment = {0};
    CS_EACH (share, job->shares) {
        const struct cs_host *host = cs_map_get(&reader->hosts, share->host);
        if (!host || host->gpus_unknown)
            return (struct equipment){CS_UNKNOWN, false};
        CS_EACH (gpus, host->gpus) {
            equipment.has_slices |= gpus->kind == CS_GPU_SLICE;
            if (gpus->kind == CS_GPU_CARD)
                equipment.cards = cs_sum(equipment.cards, gpus->total);
        }
    }
    return equipment;
}

/* An exclusive job gets every GPU of its nodes, whatever it asked for, and a job that named no
 * type may have been given slices. */
static int64_t cards_of(const struct reader *reader, const struct slurm_demand *demand,
                        const struct cs_job *job)
{
    int64_t cards = cs_sum(demand->cards, demand->untyped_gpus);
    bool has_all = demand->request->exclusive && reader->demands.site->has_gpus;
    if (job->state != CS_JOB_PENDING && (has_all || demand->untyped_gpus)) {
        struct equipment equipment = equipment_of(reader, job);
        if (has_all && (!demand->gpus_accounted || equipment.has_slices))
            return equipment.cards;
        if (equipment.has_slices)
            return equipment.cards ? CS_UNKNOWN : 0;
    }
    return cards > CS_MAX_COUNT ? CS_UNKNOWN : cards;
}

static void read_texts(struct reader *reader, const struct slurm_row *row, struct cs_job *job)
{
    struct cs_source *source = reader->collection->source;
    const char *const *at = row->at;
    job->name = cs_intern(reader->arena, at[COLUMN_NAME]);
    job->user = cs_intern(reader->arena, at[COLUMN_USER]);
    job->queue = cs_intern(reader->arena, at[COLUMN_PARTITION]);
    job->state_text = cs_intern(reader->arena, at[COLUMN_STATE]);
    job->submitted = cs_slurm_time(source, at[COLUMN_SUBMITTED]);
    job->start = cs_slurm_time(source, at[COLUMN_START]);
    if (job->state == CS_JOB_PENDING)
        job->reason = cs_intern(reader->arena, at[COLUMN_REASON]);
    else
        job->end = cs_slurm_time(source, at[COLUMN_END]);
    int64_t priority;
    if (cs_parse_integer(at[COLUMN_PRIORITY], UINT32_MAX, &priority))
        job->priority = (double)priority;
}

/* Returns the column that cannot be read, or COLUMN_COUNT. */
static enum slurm_column read_job(struct reader *reader, const struct slurm_row *row,
                                  struct cs_job *job)
{
    int64_t number;
    if (!cs_parse_integer(row->at[COLUMN_ID], UINT32_MAX, &number))
        return COLUMN_ID;
    if (!row->at[COLUMN_STATE] || !row->at[COLUMN_USER])
        return row->at[COLUMN_STATE] ? COLUMN_USER : COLUMN_STATE;
    if (!read_id(reader->arena, row, job))
        return COLUMN_ARRAY_TASKS;
    enum slurm_column column;
    const struct slurm_demand *demand = cs_slurm_demand(&reader->demands, row, &column);
    if (!demand)
        return column;

    const struct job_state *state = find_state(row->at[COLUMN_STATE]);
    job->state = state->state;
    job->request = demand->request;
    job->nodes = demand->nodes;
    if (state->holding != HOLDS_UNKNOWN)
        job->cores = state->holding == HOLDS_ALL ? demand->cores : 0;
    column = job->state == CS_JOB_PENDING ? COLUMN_PLANNED_HOSTS : COLUMN_HOSTS;
    if (!read_shares(reader->arena, row->at[column], job))
        return column;
    if (state->holding == HOLDS_NOTHING) {
        job->gpus = job->memory = 0;
    } else if (state->holding != HOLDS_UNKNOWN) {
        job->gpus = cards_of(reader, demand, job);
        job->memory = demand->memory;
    }
    read_texts(reader, row, job);
    return COLUMN_COUNT;
}

/* The next `mark`, which starts with a tilde, before `end`. Tildes are rare in fields. */
static char *find_mark(char *at, const char *end, const char *mark, size_t length)
{
    for (; (at = memchr(at, '~', (size_t)(end - at))); at++)
        if ((size_t)(end - at) >= length && memcmp(at, mark, length) == 0)
            return at;
    return NULL;
}

static bool split_row(char *text, char *end, const char *separator, struct slurm_row *row)
{
    *row = (struct slurm_row){0};
    size_t length = strlen(separator), count = 0;
    for (char *mark; (mark = find_mark(text, end, separator, length)); text = mark + length) {
        *mark = '\0';
        if (count < COLUMN_NAME && !cs_slurm_is_nothing(text))
            row->at[count] = text;
        count++;
    }
    *end = '\0';
    row->at[COLUMN_NAME] = text;
    return count >= COLUMN_FIRST_OPTIONAL && count <= COLUMN_NAME;
}

static void read_row(struct reader *reader, char *text, char *end, const char *separator)
{
    struct slurm_row row;
    if (!split_row(text, end, separator, &row)) {
        leave_out(reader, "not a job's record");
        return;
    }
    enum slurm_column column = read_job(reader, &row, cs_job_add(reader->arena, reader->part));
    if (column == COLUMN_COUNT)
        return;
    reader->part->jobs.count--;
    leave_out(reader,
              cs_format(reader->collection->scratch, "cannot read the %s '%.60s'",
                        cs_slurm_column_names[column], row.at[column] ? row.at[column] : ""));
}

static size_t count_newlines(const char *at, const char *end)
{
    size_t count = 0;
    for (; (at = memchr(at, '\n', (size_t)(end - at))); at++)
        count++;
    return count;
}

/* A row starts with a number, so a line before its first separator is not part of it: the banner
 * of a site's wrapper, perhaps. */
static char *skip_stray_lines(struct reader *reader, char *at)
{
    for (size_t length; at[length = strcspn(at, "~\n")] == '\n'; at += length + 1) {
        if (strspn(at, " \r") < length)
            leave_out(reader, "not a job's record");
        reader->line_number++;
    }
    return at;
}

static int read_rows(struct reader *reader, struct cs_answer *answer, struct cs_error *error)
{
    struct cs_arena *scratch = reader->collection->scratch;
    const char *token = cs_source_token(reader->collection->source);
    const char *separator = cs_format(scratch, SLURM_FIELD_END, token);
    const char *row_end = cs_format(scratch, SLURM_ROW_END, token);
    size_t row_end_length = strlen(row_end);
    char *at = answer->out, *end = at + answer->out_length;
    while ((at = skip_stray_lines(reader, at)) < end) {
        char *mark = memmem(at, (size_t)(end - at), row_end, row_end_length);
        if (!mark)
            return cs_fail(error, "%s, line %zu: the output is cut off", reader->command,
                           reader->line_number);
        if (reader->part->jobs.count == CS_MAX_JOBS)
            return cs_fail(error, "%s: more than %d jobs", reader->command, CS_MAX_JOBS);
        size_t newlines = count_newlines(at, mark);
        read_row(reader, at, mark, separator);
        reader->line_number += newlines;
        at = mark + row_end_length;
    }
    if (reader->part->partial && !reader->part->jobs.count)
        return cs_fail(error, "%s", reader->collection->snapshot->info[CS_JOB_LIST].warnings.at[0]);
    return 0;
}

int cs_slurm_read_jobs(struct cs_collection *collection, struct cs_error *error)
{
    struct cs_snapshot *snapshot = collection->snapshot;
    struct cs_arena *arena = snapshot->info[CS_JOB_LIST].arena;
    struct slurm_site site = cs_slurm_site(collection->scratch, &snapshot->config);
    struct cs_answer *answer =
        cs_source_ask(collection->source, cs_slurm_jobs_query(collection, &site));
    if (cs_answer_check(answer, error) < 0)
        return -1;
    struct reader reader = {
        .collection = collection,
        .arena = arena,
        .part = &snapshot->jobs,
        .command = answer->command,
        .line_number = 1,
        .demands = {.arena = arena, .scratch = collection->scratch, .site = &site},
    };
    CS_EACH (host, snapshot->hosts.hosts)
        cs_map_put(collection->scratch, &reader.hosts, host->name, host);
    if (read_rows(&reader, answer, error) < 0)
        return -1;
    if (site.hides_jobs && cs_slurm_restrict(collection, CS_JOB_LIST, &site)) {
        snapshot->jobs.partial = true;
        cs_part_warn(snapshot, CS_JOB_LIST, "other users' jobs are hidden (%s)", site.private_data);
    }
    return 0;
}
