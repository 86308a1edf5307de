/* The job list, from squeue. */
#include "jobs.h"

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
        const char *end;
        job->copies = cs_ranges_count(tasks, &end);
        if (job->copies < 0 || (*end && *end != '%') || !at[COLUMN_ARRAY_ID])
            return false;
        job->array_id = cs_intern(arena, at[COLUMN_ARRAY_ID]);
        job->id = job->copies == 1 && !*end ? cs_format(arena, "%s_%s", job->array_id, tasks)
                                            : cs_format(arena, "%s_[%s]", job->array_id, tasks);
    } else if (at[COLUMN_HET_ID] && at[COLUMN_HET_OFFSET]) {
        job->id = cs_format(arena, "%s+%s", at[COLUMN_HET_ID], at[COLUMN_HET_OFFSET]);
    } else {
        job->id = cs_copy(arena, at[COLUMN_ID]);
    }
    return true;
}

/* squeue does not tell how a job's cores are split between its nodes. */
static bool read_shares(struct slurm_job_reader *reader, const char *list, struct cs_job *job)
{
    struct cs_arena *arena = reader->arena;
    struct cs_names names = {0};
    if (list && !cs_expand_members(reader->collection, arena, list, &names))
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

static struct equipment equipment_of(const struct slurm_job_reader *reader,
                                     const struct cs_job *job)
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
static int64_t cards_of(const struct slurm_job_reader *reader, const struct slurm_request *totals,
                        const struct cs_job *job)
{
    int64_t cards = cs_sum(totals->cards, totals->untyped_gpus);
    bool has_all = totals->request->exclusive && reader->config->has_gpus;
    if (job->state != CS_JOB_PENDING && (has_all || totals->untyped_gpus)) {
        struct equipment equipment = equipment_of(reader, job);
        if (has_all && (!totals->gpus_accounted || equipment.has_slices))
            return equipment.cards;
        if (equipment.has_slices)
            return equipment.cards ? CS_UNKNOWN : 0;
    }
    return cards > CS_MAX_COUNT ? CS_UNKNOWN : cards;
}

/* The job of the first condition that is unmet, as in "afterok:7_*(unfulfilled),singleton". NULL
 * also where any of several is enough. */
static const char *awaited(struct cs_arena *arena, const char *dependency)
{
    const char *end =
        dependency && !strchr(dependency, '?') ? strstr(dependency, "(unfulfilled)") : NULL;
    const char *id = end;
    while (id && id > dependency && !strchr(":,", id[-1]))
        id--;
    if (!id || !cs_digits_at(id))
        return NULL;
    size_t length = strcspn(id, "+*(");
    return cs_intern_n(arena, id, length - (id[length] == '*'));
}

static void read_texts(struct slurm_job_reader *reader, const struct slurm_row *row,
                       struct cs_job *job)
{
    struct cs_source *source = reader->collection->source;
    const char *const *at = row->at;
    job->name = cs_copy(reader->arena, at[COLUMN_NAME]);
    job->user = cs_intern(reader->arena, at[COLUMN_USER]);
    job->queue = cs_intern(reader->arena, at[COLUMN_PARTITION]);
    job->state_text = cs_intern(reader->arena, at[COLUMN_STATE]);
    job->submitted = slurm_time(source, at[COLUMN_SUBMITTED]);
    job->eligible = slurm_time(source, at[COLUMN_ELIGIBLE]);
    job->start = slurm_time(source, at[COLUMN_START]);
    if (job->state == CS_JOB_PENDING) {
        job->reason = cs_intern(reader->arena, at[COLUMN_REASON]);
        job->awaits = awaited(reader->arena, at[COLUMN_DEPENDENCY]);
    } else {
        job->end = slurm_time(source, at[COLUMN_END]);
    }
    int64_t priority;
    if (cs_parse_integer(at[COLUMN_PRIORITY], UINT32_MAX, &priority))
        job->priority = (double)priority;
}

static bool is_ineligible(struct slurm_job_reader *reader, const struct slurm_row *row,
                          const struct cs_job *job)
{
    if (cs_equal(row->at[COLUMN_PRIORITY], "0") || row->at[COLUMN_DEPENDENCY] ||
        slurm_not_before(reader->collection->source, row))
        return true;
    const struct cs_reason *reason = slurm_reason(job->reason);
    return reason && reason->kind != CS_BLOCKER_HOSTS_CLOSED &&
           reason->kind < CS_BLOCKER_RESERVATION;
}

/* Returns the column that cannot be read, or COLUMN_COUNT. */
static enum slurm_column read_job(struct slurm_job_reader *reader, const struct slurm_row *row,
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
    const struct slurm_request *totals = slurm_request_of(reader, row, &column);
    if (!totals)
        return column;

    const struct job_state *state = find_state(row->at[COLUMN_STATE]);
    job->state = state->state;
    job->request = totals->request;
    job->nodes = totals->nodes;
    if (state->holding != HOLDS_UNKNOWN)
        job->cores = state->holding == HOLDS_ALL ? totals->cores : 0;
    column = job->state == CS_JOB_PENDING ? COLUMN_PLANNED_HOSTS : COLUMN_HOSTS;
    if (!read_shares(reader, row->at[column], job))
        return column;
    if (state->holding == HOLDS_NOTHING) {
        job->gpus = job->memory = 0;
    } else if (state->holding != HOLDS_UNKNOWN) {
        job->gpus = cards_of(reader, totals, job);
        job->memory = totals->memory;
    }
    read_texts(reader, row, job);
    job->ineligible = job->state == CS_JOB_PENDING && is_ineligible(reader, row, job);
    job->at_shared_limit = cs_starts_with(job->reason, "AssocGrp");
    return COLUMN_COUNT;
}

const char *slurm_read_job(struct slurm_job_reader *reader, const struct slurm_row *row,
                           struct cs_job *job)
{
    enum slurm_column column = read_job(reader, row, job);
    if (column == COLUMN_COUNT)
        return NULL;
    return cs_format(reader->collection->scratch, "cannot read the %s '%.60s'",
                     slurm_column_names[column], row->at[column] ? row->at[column] : "");
}

/* An ordinary job is eligible from its submission, which a fast clock on the controller may put
 * in the future. So only a later time is a begin time. */
int64_t slurm_not_before(struct cs_source *source, const struct slurm_row *row)
{
    int64_t eligible = slurm_time(source, row->at[COLUMN_ELIGIBLE]);
    bool is_later = eligible > cs_source_now(source) &&
                    eligible > slurm_time(source, row->at[COLUMN_SUBMITTED]) + 1;
    return is_later ? eligible : 0;
}

struct slurm_job_reader slurm_job_reader(struct cs_collection *collection, struct cs_arena *arena,
                                         const struct slurm_config *config)
{
    struct slurm_job_reader reader = {
        .collection = collection,
        .arena = arena,
        .config = config,
        .requests.arena = collection->scratch,
    };
    CS_EACH (host, collection->snapshot->hosts.hosts)
        cs_map_put(collection->scratch, &reader.hosts, host->name, host);
    return reader;
}

static void leave_out(struct cs_snapshot *snapshot, const struct slurm_rows *rows, const char *why)
{
    cs_part_warn(snapshot, CS_JOB_LIST, "%s, line %zu: %s", rows->command, rows->line_number, why);
    snapshot->jobs.partial = true;
}

static int read_rows(struct slurm_job_reader *reader, struct slurm_rows *rows,
                     struct cs_error *error)
{
    struct cs_snapshot *snapshot = reader->collection->snapshot;
    struct cs_jobs_part *part = &snapshot->jobs;
    const char *user = reader->collection->options.jobs_of;
    struct slurm_row row;
    int found;
    while ((found = slurm_next_row(rows, &row, error)) > 0) {
        if (found == SLURM_STRAY_TEXT) {
            leave_out(snapshot, rows, "not a job's record");
            continue;
        }
        /* squeue may drop a filter whose user it does not know. */
        if (user && row.at[COLUMN_USER] && !cs_equal(row.at[COLUMN_USER], user))
            continue;
        if (part->jobs.count == CS_MAX_JOBS)
            return cs_fail(error, "%s: more than %d jobs", rows->command, CS_MAX_JOBS);
        const char *fault = slurm_read_job(reader, &row, cs_job_add(reader->arena, part));
        if (fault) {
            part->jobs.count--;
            leave_out(snapshot, rows, fault);
        }
    }
    if (!found && part->partial && !part->jobs.count)
        return cs_fail(error, "%s", snapshot->info[CS_JOB_LIST].warnings.at[0]);
    return found;
}

int slurm_read_jobs(struct cs_collection *collection, struct cs_error *error)
{
    struct cs_snapshot *snapshot = collection->snapshot;
    struct slurm_config config = slurm_config_of(collection->scratch, &snapshot->config);
    struct slurm_rows rows;
    if (slurm_open_rows(&rows, collection, slurm_jobs_query(collection, &config), true, error) < 0)
        return -1;
    struct slurm_job_reader reader =
        slurm_job_reader(collection, snapshot->info[CS_JOB_LIST].arena, &config);
    if (read_rows(&reader, &rows, error) < 0) {
        if (rows.running) /* how the command ends may tell more */
            cs_answer_check(cs_source_wait(collection->source, rows.running), error);
        return -1;
    }
    if (!config.hides_jobs || !slurm_restrict(collection, CS_JOB_LIST, &config))
        return 0;
    const char *user = collection->options.jobs_of;
    if (user) {
        snapshot->jobs.partial |= !cs_equal(user, cs_source_caller(collection->source)->name);
    } else {
        snapshot->jobs.partial = true;
        cs_part_warn(snapshot, CS_JOB_LIST, "other users' jobs are hidden (%s)",
                     config.private_data);
    }
    return 0;
}
