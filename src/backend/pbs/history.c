/* Finds jobs in any state. The server's job history is all the accounting that users can read. */
#include "pbs.h"

/* A job, or an array with the subjobs that were described. */
struct family {
    const struct pbs_stanza *array;
    struct pbs_stanzas jobs;
    bool is_added;
};

struct search {
    struct pbs_config config;
    struct cs_arena *arena, *scratch;
    struct cs_life_reading *reading;
    struct cs_names numbers; /* in the order read */
    struct cs_map families;  /* by number */
    struct cs_map seen;      /* ids */
};

static int begin(struct search *search, struct cs_collection *collection, struct cs_arena *arena,
                 struct cs_life_reading *reading, struct cs_error *error)
{
    struct cs_arena *scratch = collection->scratch;
    struct pbs_config config = pbs_config_recall(scratch, collection->snapshot);
    config.collection = collection;
    config.server =
        pbs_parse_server(scratch, cs_source_ask(collection->source, &pbs_server_query), error);
    *search = (struct search){config, arena, scratch, reading, {0}, {0}, {0}};
    *reading = (struct cs_life_reading){0};
    if (config.torque)
        reading->no_accounting = "Torque keeps a finished job only for its keep_completed time";
    else if (!pbs_history_seconds(&config))
        reading->no_accounting = "this PBS server keeps no job history (job_history_enable is off, "
                                 "as it is by default)";
    return config.server ? 0 : -1;
}

static int keep(struct search *search, const struct cs_answer *answer, struct cs_error *error)
{
    struct pbs_stanzas stanzas;
    if (pbs_read_all(search->scratch, answer, "Job Id: ", &stanzas, error) < 0)
        return -1;
    CS_EACH (stanza, stanzas) {
        const char *id = cs_before(search->scratch, stanza->name, ".");
        if (!pbs_is_job_id(id) || !pbs_get(stanza, "job_state") || !pbs_get(stanza, "Job_Owner"))
            return cs_fail(error, "%s: cannot read job %s", answer->command, id);
        if (!cs_map_mark(search->scratch, &search->seen, id))
            continue;
        const char *number = cs_before(search->scratch, id, "[");
        struct family *family =
            CS_MAP_ITEM(search->scratch, &search->families, number, struct family);
        if (!family->array && !family->jobs.count)
            cs_names_add(search->scratch, &search->numbers, number);
        if (strstr(id, "[]"))
            family->array = stanza;
        else
            *CS_PUSH(search->scratch, family->jobs) = *stanza;
    }
    return 0;
}

static bool is_replay(const struct search *search)
{
    return cs_source_is_replay(search->config.collection->source);
}

static int fetch(struct search *search, const char *name, struct cs_names ids,
                 struct cs_error *error)
{
    for (size_t done = 0; done < ids.count; done += PBS_MOST_IDS) {
        struct cs_names some = {ids.at + done, CS_MIN(ids.count - done, (size_t)PBS_MOST_IDS)};
        const struct cs_answer *answer = pbs_ask_with_subjobs(
            &search->config, done ? cs_format(search->scratch, "%s.%zu", name, done) : name, some);
        if (answer->outcome == CS_NOT_FOUND && is_replay(search))
            search->reading->no_accounting = "the capture does not hold finished jobs";
        else if (keep(search, answer, error) < 0)
            return -1;
    }
    return 0;
}

static struct cs_life *add(struct search *search, const struct pbs_stanza *stanza)
{
    struct cs_life *life = cs_life_add(search->arena, &search->reading->lives);
    pbs_life_read(&search->config, search->arena, stanza, life);
    return life;
}

static void add_waiting(struct search *search, const struct pbs_stanza *array)
{
    const char *tasks =
        pbs_get(array, search->config.torque ? "job_array_request" : "array_indices_remaining");
    int64_t count = cs_ranges_count(tasks, NULL);
    if (count <= 0)
        return;
    struct cs_life *life = add(search, array);
    life->tasks = cs_before(search->arena, tasks, "%");
    life->copies = count;
    if (count == 1)
        life->id = cs_format(search->arena, "%s[%s]", life->array_id,
                             cs_before(search->scratch, tasks, "-%"));
}

/* A capture's job list only counts the subjobs that have started. */
static void add_counted(struct search *search, const struct pbs_stanza *array, const char *label,
                        enum cs_ending ending)
{
    int64_t count = pbs_labelled_count(pbs_get(array, "array_state_count"), label);
    if (count <= 0)
        return;
    struct cs_life *life = add(search, array);
    life->copies = count;
    life->state = ending ? CS_JOB_OTHER : CS_JOB_RUNNING;
    life->ending = ending;
}

static bool waits(const struct pbs_stanza *job)
{
    return pbs_state_of(pbs_get(job, "job_state")) == CS_JOB_PENDING;
}

static void add_family(struct search *search, struct family *family)
{
    const struct pbs_stanza *array = family->array;
    bool torque = search->config.torque;
    if (family->is_added)
        return;
    family->is_added = true;
    CS_EACH (job, family->jobs)
        if (!array || !waits(job) || !pbs_is_placeholder(&search->config, job))
            add(search, job);
    if (array && !family->jobs.count) {
        add_counted(search, array, "Running:", CS_NOT_ENDED);
        add_counted(search, array, "Exiting:", CS_NOT_ENDED);
        add_counted(search, array, "Expired:", CS_ENDED_UNKNOWN);
    }
    /* Torque tells only which members were asked for. */
    if (array && (!torque || (!family->jobs.count && waits(array))))
        add_waiting(search, array);
}

static void add_asked(struct search *search, const char *asked)
{
    struct family *family = cs_map_get(&search->families, cs_before(search->scratch, asked, "[.@"));
    if (!family)
        return;
    const struct pbs_stanza *any = family->array ? family->array : family->jobs.at;
    if (pbs_is_here(&search->config, asked, any) && (!strchr(asked, '[') || strchr(any->name, '[')))
        add_family(search, family);
}

static int read_jobs(struct cs_collection *collection, struct cs_names ids,
                     enum cs_life_depth depth, struct cs_arena *arena,
                     struct cs_life_reading *reading, struct cs_error *error)
{
    (void)depth; /* the server always tells all */
    struct search search;
    struct cs_names wanted = {0};
    if (begin(&search, collection, arena, reading, error) < 0)
        return -1;
    CS_EACH (id, ids) {
        const char *own = cs_before(search.scratch, *id, ".@");
        cs_names_add(search.scratch, &wanted, own);
        if (!strchr(own, '['))
            cs_names_add(search.scratch, &wanted, cs_format(search.scratch, "%s[]", own));
    }
    if (fetch(&search, "pbs.lives", wanted, error) < 0)
        return -1;
    /* What was recorded may be about other jobs. */
    if (is_replay(&search)) {
        const struct cs_answer *listing = pbs_ask_jobs(&search.config);
        if (listing->outcome != CS_NOT_FOUND && keep(&search, listing, error) < 0)
            return -1;
    }
    CS_EACH (id, ids)
        add_asked(&search, *id);
    return 0;
}

static int read_finished(struct cs_collection *collection, const char *user, int64_t since,
                         struct cs_arena *arena, struct cs_life_reading *reading,
                         struct cs_error *error)
{
    struct search search;
    struct cs_names ids;
    if (begin(&search, collection, arena, reading, error) < 0)
        return -1;
    if (!search.config.torque && reading->no_accounting)
        return 0;
    if (pbs_ask_finished_ids(&search.config, user, since, &ids, error) < 0 ||
        fetch(&search, "pbs.finished", ids, error) < 0)
        return -1;
    if (pbs_hides_jobs(&search.config) && !ids.count &&
        !cs_equal(user, cs_source_caller(collection->source)->name))
        reading->no_accounting = "other users' jobs are hidden (query_other_jobs is off)";
    CS_EACH (number, search.numbers)
        add_family(&search, cs_map_get(&search.families, *number));
    size_t kept = 0;
    CS_EACH (life, reading->lives)
        if (life->ending && life->ended >= since && cs_equal(life->user, user))
            reading->lives.at[kept++] = *life;
    reading->lives.count = kept;
    return 0;
}

/* The server does nothing else while it describes jobs, so it gets one command's worth of ids, and
 * is not asked for subjobs. */
static int read_submissions(struct cs_collection *collection, int64_t since, int64_t until,
                            struct cs_arena *arena, struct cs_submissions *ended,
                            struct cs_error *error)
{
    struct search search;
    struct cs_life_reading reading;
    struct cs_names ids;
    struct pbs_stanzas jobs;
    if (begin(&search, collection, collection->scratch, &reading, error) < 0)
        return -1;
    if (reading.no_accounting && (until || !search.config.torque))
        return cs_fail(error, "%s", reading.no_accounting);
    if (pbs_ask_finished_ids(&search.config, NULL, since, &ids, error) < 0)
        return -1;
    if (ids.count > PBS_MOST_IDS)
        return cs_fail(error, "%zu finished jobs are too many to ask PBS about", ids.count);
    if (!ids.count)
        return 0;
    if (pbs_read_all(search.scratch, pbs_ask_submissions(&search.config, ids), "Job Id: ", &jobs,
                     error) < 0)
        return -1;
    CS_EACH (job, jobs)
        if (pbs_get(job, "job_state") && pbs_get(job, "Job_Owner"))
            cs_add_submission(
                arena, ended, add(&search, job),
                pbs_request_read(&search.config, search.scratch, job).request->gpu_type);
    return 0;
}

const struct cs_life_ops pbs_life_ops = {
    .read_jobs = read_jobs,
    .read_finished = read_finished,
    .read_submissions = read_submissions,
    .default_names = "STDIN",
    .format_cancel = pbs_format_cancel,
    .format_tasks = pbs_format_tasks,
    .format_amount = pbs_format_amount,
    .memory_part = pbs_memory_part,
};
