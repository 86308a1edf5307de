/* Jobs' lives: from qstat while they are listed, and from accounting once they have ended. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "history.h"

#define ASKED_RECORDS "sge.asked-records"
#define ASKED_FINISHED "sge.asked-finished"
#define USER_JOBS "sge.user-jobs"

enum {
    MOST_TASKS = 1000000 /* of one array that are gone through one by one */
};

/* One job, and all that the sources have of it. */
struct subject {
    const char *number;
    const char *tasks; /* those asked for; NULL: all */
    const struct sge_job_row *listed, *finished;
    const struct sge_live_record *record;
    const struct sge_trail *trail;
    struct cs_map runs;        /* from a task's number, "0" outside an array, to struct sge_runs */
    struct cs_names run_tasks; /* its keys that have a run of the job itself */
};

static void group_runs(struct cs_arena *scratch, struct subject *job)
{
    struct cs_map seen = {0};
    CS_EACH (run, job->trail->runs) {
        const char *task = cs_format(scratch, "%" PRId64, run->task);
        struct sge_runs *runs = CS_MAP_ITEM(scratch, &job->runs, task, struct sge_runs);
        *CS_PUSH(scratch, *runs) = run;
        if (!run->is_pe_task && cs_map_mark(scratch, &seen, task))
            cs_names_add(scratch, &job->run_tasks, task);
    }
}

static bool is_listed(const struct subject *job, int64_t task)
{
    for (const struct sge_job_row *row = job->listed; row; row = row->next)
        if (!row->tasks || cs_ranges_have(row->tasks, task))
            return true;
    return false;
}

/* Those of `tasks` that were asked for and, with `unaccounted`, are in neither source. NULL if
 * there are none. */
static const char *select_tasks(struct cs_arena *scratch, const struct subject *job,
                                const char *tasks, bool unaccounted)
{
    if (sge_count_tasks(tasks) > MOST_TASKS || !(job->tasks || unaccounted))
        return !unaccounted && sge_tasks_meet(job->tasks, tasks) ? tasks : NULL;
    CS_LIST(int64_t) indices = {0};
    for (struct cs_range range; cs_range_next(&tasks, &range);)
        for (int64_t task = range.first; task <= range.last; task += range.step) {
            char key[24];
            snprintf(key, sizeof key, "%" PRId64, task);
            if ((!job->tasks || cs_ranges_have(job->tasks, task)) &&
                !(unaccounted && (cs_map_get(&job->runs, key) || is_listed(job, task))))
                *CS_PUSH(scratch, indices) = task;
        }
    struct cs_names ranges = {0};
    for (size_t done = 0, taken; done < indices.count; done += taken)
        cs_names_add(scratch, &ranges,
                     sge_first_range(scratch, indices.at + done, indices.count - done, &taken));
    return cs_join_or_null(scratch, ranges, ",");
}

static struct cs_life *add_life(struct sge_lives_reader *reader, const struct subject *job,
                                const char *tasks)
{
    struct cs_arena *arena = reader->arena;
    struct cs_life *life = cs_life_add(arena, &reader->reading->lives);
    life->id = tasks ? cs_format(arena, "%s.%s", job->number, tasks) : cs_copy(arena, job->number);
    life->submitted = job->trail->submitted;
    if (tasks) {
        life->array_id = cs_intern(arena, job->number);
        life->tasks = life->id + strlen(job->number) + 1;
        life->copies = CS_MAX(sge_count_tasks(tasks), 1);
    }
    return life;
}

static struct cs_life *add_row(struct sge_lives_reader *reader, const struct subject *job,
                               const struct sge_job_row *row, const char *tasks)
{
    struct cs_life *life = add_life(reader, job, tasks);
    life->name = cs_intern(reader->arena, row->job->name);
    life->user = cs_intern(reader->arena, row->job->user);
    life->script = job->record ? cs_intern(reader->arena, job->record->script) : NULL;
    return life;
}

static void add_listed(struct sge_lives_reader *reader, const struct subject *job,
                       const struct sge_job_row *row, const char *tasks)
{
    struct cs_arena *scratch = reader->config.scratch;
    const struct cs_job *listed = row->job;
    struct cs_life *life = add_row(reader, job, row, tasks);
    struct cs_names hosts = {0};
    CS_EACH (share, listed->shares)
        cs_names_add(scratch, &hosts, share->host);
    const char *master = hosts.count ? hosts.at[0] : NULL;
    life->hosts = sge_fold_hosts(reader, hosts);
    life->queue = cs_intern(reader->arena, listed->queue);
    life->state = listed->state;
    life->started = listed->start;
    sge_set_requested(reader, life, row->request, listed, master);
    const struct sge_runs *runs = cs_map_get(&job->runs, tasks ? tasks : "0");
    if (runs)
        sge_set_requeues(life, *runs);
    if (strchr(listed->state_text, 'R'))
        life->requeues = CS_MAX(life->requeues, 1);
    if (job->record)
        sge_set_log_paths(reader, life, job->record, master);
    if (!life->started)
        return;
    life->used.seconds = CS_MAX(cs_source_now(reader->collection->source) - life->started, 0);
    if (life->requested.seconds > 0)
        life->ends_by = CS_MIN(life->started + life->requested.seconds, CS_MAX_TIME);
    if (strchr(listed->state_text, 'S'))
        life->remark = "Its queue is suspended, as when another queue's jobs take the node.";
    const struct sge_usage *usage =
        job->record ? cs_map_get(&job->record->usage, tasks ? tasks : "1") : NULL;
    /* The record that is kept has only the master's share of a job on several nodes. */
    if (usage && listed->nodes == 1)
        sge_set_used(life, *usage);
}

/* `tasks` have left the list. Those without a record must show, or an array would look complete. */
static void add_unrecorded(struct sge_lives_reader *reader, const struct subject *job,
                           const struct sge_job_row *row, const char *tasks)
{
    if (tasks ? !(tasks = select_tasks(reader->config.scratch, job, tasks, true))
              : job->run_tasks.count > 0)
        return;
    struct cs_life *life = add_row(reader, job, row, tasks);
    life->ending = CS_ENDED_UNKNOWN;
    if (!reader->reading->no_accounting)
        life->remark = "Accounting has no record of it: it was deleted before it started, or has "
                       "only just ended.";
}

static void add_recorded(struct sge_lives_reader *reader, const struct subject *job, int64_t since)
{
    for (size_t i = job->run_tasks.count; i-- > 0;) {
        const char *task = job->run_tasks.at[i];
        const struct sge_runs *runs = cs_map_get(&job->runs, task);
        const struct sge_run *last = runs->at[0];
        if (is_listed(job, last->task) || (last->ended && last->ended < since) ||
            !sge_tasks_meet(job->tasks, last->task ? task : "1"))
            continue;
        struct cs_life *life = add_life(reader, job, last->task ? task : NULL);
        sge_set_ending(reader, life, *runs);
        if (job->record) {
            life->script = cs_intern(reader->arena, job->record->script);
            sge_set_log_paths(reader, life, job->record, last->host);
        }
    }
}

static void add_job(struct sge_lives_reader *reader, struct subject *job)
{
    struct cs_arena *scratch = reader->config.scratch;
    group_runs(scratch, job);
    size_t before = reader->reading->lives.count;
    add_recorded(reader, job, 0);
    int64_t recorded = (int64_t)(reader->reading->lives.count - before);
    /* qmaster's list of finished jobs has at least the task that ended last. */
    if (recorded && !job->listed && !job->finished && !cs_map_get(&job->runs, "0") &&
        (!job->tasks || sge_count_tasks(job->tasks) > recorded))
        cs_names_add(reader->arena, &reader->reading->unsized_arrays,
                     cs_intern(reader->arena, job->number));
    for (const struct sge_job_row *row = job->listed; row; row = row->next) {
        const char *tasks = row->tasks ? select_tasks(scratch, job, row->tasks, false) : NULL;
        if (row->tasks ? tasks != NULL : sge_tasks_meet(job->tasks, "1"))
            add_listed(reader, job, row, tasks);
    }
    if (job->listed && job->listed->tasks && job->record && job->record->tasks)
        add_unrecorded(reader, job, job->listed, job->record->tasks);
    for (const struct sge_job_row *row = job->finished; row; row = row->next)
        if (row->tasks || sge_tasks_meet(job->tasks, "1"))
            add_unrecorded(reader, job, row, row->tasks);
}

/* A capture that was made for another question may have the same answer under `stand_in`. */
static const char *recorded_as(struct cs_collection *collection, const char *name,
                               const char *stand_in)
{
    if (!cs_source_is_replay(collection->source) ||
        cs_source_wait(collection->source, name)->outcome != CS_NOT_FOUND)
        return name;
    sge_start(collection, stand_in, CS_ARGV("qstat"));
    return stand_in;
}

static int read_rows(struct cs_collection *collection, const char *name, const char *stand_in,
                     const struct cs_map *numbers, struct sge_job_rows *rows,
                     struct cs_error *error)
{
    return sge_read_job_rows(collection, recorded_as(collection, name, stand_in), numbers,
                             collection->scratch, rows, error);
}

struct subjects {
    CS_LIST(struct subject *) jobs;
    struct cs_map by_number;
    struct cs_names numbers;
};

static struct subjects subjects_of(struct cs_arena *scratch, struct cs_names ids)
{
    struct subjects asked = {0};
    CS_EACH (id, ids) {
        const char *number = sge_number_in(scratch, *id), *dot = strchr(*id, '.');
        if (!*number)
            continue;
        struct subject *job = CS_MAP_ITEM(scratch, &asked.by_number, number, struct subject);
        if (job->number) {
            job->tasks =
                dot && job->tasks ? cs_format(scratch, "%s,%s", job->tasks, dot + 1) : NULL;
            continue;
        }
        *job = (struct subject){.number = number, .tasks = dot ? dot + 1 : NULL};
        *CS_PUSH(scratch, asked.jobs) = job;
        cs_names_add(scratch, &asked.numbers, number);
    }
    return asked;
}

/* qstat -j names the owners, whose lists have the jobs' states and hosts. */
static int ask_qmaster(struct cs_collection *collection, const struct subjects *asked,
                       struct cs_error *error)
{
    struct cs_map records = {0};
    struct sge_job_rows listed = {0}, finished = {0};
    struct cs_names owners = {0};
    struct cs_error ignored;
    sge_start_job_records(collection, ASKED_RECORDS, asked->numbers, SGE_EVERY_RECORD);
    if (sge_read_live_records(collection, recorded_as(collection, ASKED_RECORDS, "sge.job-records"),
                              &records, error) < 0 &&
        !cs_source_is_replay(collection->source))
        return -1;
    cs_names_add(collection->scratch, &owners, cs_source_caller(collection->source)->name);
    CS_EACH (job, asked->jobs)
        if (((*job)->record = cs_map_get(&records, (*job)->number)) && (*job)->record->owner)
            cs_names_add_once(collection->scratch, &owners, (*job)->record->owner);
    const char *users = cs_names_join(collection->scratch, owners, ",");
    sge_start_job_list(collection, SGE_ASKED_JOBS, users, "a");
    if (read_rows(collection, SGE_ASKED_JOBS, SGE_ALL_JOBS, &asked->by_number, &listed, error) < 0)
        return -1;
    bool any_left = false;
    CS_EACH (job, asked->jobs)
        if (!((*job)->listed = cs_map_get(&listed.by_number, (*job)->number)))
            any_left = true;
    if (!any_left)
        return 0;
    sge_start_job_list(collection, ASKED_FINISHED, users, "z");
    read_rows(collection, ASKED_FINISHED, "sge.finished-jobs", &asked->by_number, &finished,
              &ignored);
    CS_EACH (job, asked->jobs)
        if (!(*job)->listed)
            (*job)->finished = cs_map_get(&finished.by_number, (*job)->number);
    return 0;
}

/* A running job's row has no time of submission. */
static struct cs_job known_of(const struct subject *job)
{
    const struct sge_job_row *row = job->listed ? job->listed : job->finished;
    struct cs_job known = row ? *row->job : (struct cs_job){0};
    if (row && job->record && job->record->submitted)
        known.submitted = job->record->submitted;
    else if (!known.submitted)
        known.submitted = known.start;
    return known;
}

static int read_jobs(struct cs_collection *collection, struct cs_names ids,
                     enum cs_life_depth depth, struct cs_arena *arena,
                     struct cs_life_reading *reading, struct cs_error *error)
{
    struct subjects asked = subjects_of(collection->scratch, ids);
    if (!asked.jobs.count)
        return 0;
    if (ask_qmaster(collection, &asked, error) < 0)
        return -1;
    struct sge_search search = {.collection = collection}, unneeded = search;
    CS_EACH (each, asked.jobs) {
        struct subject *job = *each;
        const struct sge_job_row *row = job->listed;
        bool has_records = !row || row->tasks || strchr(row->job->state_text, 'R');
        /* While the job is listed, qmaster tells which tasks have ended. Only a page, or a question
         * about certain tasks, needs to know how. */
        if (row && depth != CS_LIFE_USE && !job->tasks)
            has_records = false;
        struct cs_job known = known_of(job);
        job->trail = sge_add_trail(has_records ? &search : &unneeded, job->number, &known);
    }
    if (search.trails.count)
        sge_search_accounting(&search, arena, reading);
    struct sge_lives_reader reader = {.collection = collection, .arena = arena, .reading = reading};
    sge_lives_reader_open(&reader);
    CS_EACH (job, asked.jobs)
        add_job(&reader, *job);
    sge_find_logs(&reader);
    return 0;
}

/* qmaster's own list of finished jobs has no times or outcomes, so only accounting can answer. */
static int read_finished(struct cs_collection *collection, const char *user, int64_t since,
                         struct cs_arena *arena, struct cs_life_reading *reading,
                         struct cs_error *error)
{
    struct sge_search search = {.collection = collection, .user = user, .since = since};
    sge_search_accounting(&search, arena, reading);
    if (!search.trails.count || reading->no_accounting)
        return 0;
    /* A job that was requeued or could not start has a record, and has not ended. */
    struct sge_job_rows listed = {0};
    sge_start_job_list(collection, USER_JOBS, user, "a");
    if (read_rows(collection, USER_JOBS, SGE_ALL_JOBS, &search.by_number, &listed, error) < 0)
        return -1;
    struct sge_lives_reader reader = {.collection = collection, .arena = arena, .reading = reading};
    sge_lives_reader_open(&reader);
    CS_EACH (trail, search.trails) {
        struct subject job = {.number = (*trail)->number,
                              .listed = cs_map_get(&listed.by_number, (*trail)->number),
                              .trail = *trail};
        group_runs(collection->scratch, &job);
        add_recorded(&reader, &job, since);
    }
    return 0;
}

const struct cs_life_ops sge_life_ops = {
    .read_jobs = read_jobs,
    .read_finished = read_finished,
    .read_submissions = sge_read_submissions,
    .find_readers = sge_find_readers,
    .accounting_lag = 30, /* records are written every 15 s, unless the site has changed that */
    .default_names = "STDIN INTERACTIVE QLOGIN QRLOGIN QRSH",
    .format_cancel = sge_format_cancel,
    .format_tasks = sge_format_tasks,
    .format_amount = sge_format_amount,
    .memory_part = sge_memory_part,
};
