/* Jobs' runs from squeue's rows and sacct's records, and the joining of a requeued job's. */
#include <string.h>

#include "history.h"

/* In a signal's place, a higher number is what is left of one of Slurm's errors. */
#define LAST_SIGNAL 31
#define LOG_ERROR 53
#define FULL_EXIT_STATUS_RELEASE 2511

static const char *key_of(struct slurm_history *history, const char *number, int64_t submitted)
{
    return cs_format(history->scratch, "%s %lld", number, (long long)submitted);
}

static struct slurm_run *add_run(struct slurm_history *history, const char *number, const char *id,
                                 int64_t submitted)
{
    struct cs_arena *arena = history->arena, *scratch = history->scratch;
    struct slurm_id parsed;
    if (!slurm_parse_id(id, &parsed))
        return NULL;
    struct slurm_run *run = CS_NEW(scratch, struct slurm_run, 1);
    struct cs_life *life = &run->life;
    *life = *cs_life_add(scratch, &(struct cs_lives){0});
    run->number = number;
    run->leader = cs_before(arena, id, "_+");
    run->submitted = life->submitted = submitted;
    life->id = cs_copy(arena, id);
    if (parsed.tasks) {
        life->array_id = run->leader;
        life->tasks = cs_before(arena, parsed.tasks, "%]");
        life->copies = CS_MAX(cs_ranges_count(life->tasks, NULL), 1);
    }
    *CS_PUSH(scratch, history->runs) = run;
    cs_map_put(scratch, &history->by_run, key_of(history, number, submitted), run);
    const struct slurm_run *newest = cs_map_get(&history->newest, number);
    if (!newest || (!newest->is_listed && newest->submitted < submitted))
        cs_map_put(scratch, &history->newest, number, run);
    return run;
}

/* The state decides, never the code: a job that was killed has 0:0. */
static void read_ending(struct cs_life *life, const char *state, const char *exit_code)
{
    const struct slurm_end *end = slurm_end_of(state);
    if (!end)
        return;
    life->ending = end->ending;
    life->remark = end->remark;
    int64_t status, signal;
    if (life->ending == CS_ENDED_COMPLETED)
        life->exit_code = 0;
    if (life->ending != CS_ENDED_FAILED || !life->started ||
        !slurm_parse_exit_code(exit_code, &status, &signal))
        return;
    if (signal > LAST_SIGNAL)
        life->remark = signal == LOG_ERROR ? "Slurm could not open its log, so it never ran."
                                           : "Slurm could not launch it.";
    else if (signal)
        life->signal = signal;
    else if (status)
        life->exit_code = status;
}

void slurm_read_amounts(const struct slurm_config *config, const char *tres, struct cs_life *life)
{
    int64_t memory = slurm_tres(tres, "mem");
    life->requested.cores = slurm_tres(tres, "cpu");
    life->requested.nodes = slurm_tres(tres, "node");
    life->requested.memory = memory > 0 ? memory : CS_UNKNOWN;
    life->requested.gpus = slurm_tres(tres, "gres/gpu");
    if (life->requested.gpus < 0 && (!config->has_gpus || (tres && config->accounts_for_gpus)))
        life->requested.gpus = 0;
}

/* Only a batch job has a log, and a heterogeneous one only for its first component. */
static void read_files(struct slurm_history *history, const struct slurm_row *row,
                       struct slurm_run *run)
{
    const char *const *extra = row->extra, *offset = row->at[COLUMN_HET_OFFSET];
    run->life.directory = cs_intern(history->arena, extra[LIFE_DIRECTORY]);
    if (!extra[LIFE_IS_BATCH] || cs_equal(extra[LIFE_IS_BATCH], "0") ||
        (offset && !cs_equal(offset, "0")))
        return;
    if (cs_starts_with(extra[LIFE_COMMAND], "/"))
        run->life.script = cs_intern(history->arena, extra[LIFE_COMMAND]);
    run->batch_host = extra[LIFE_BATCH_HOST];
    run->stdout_pattern = extra[LIFE_STDOUT];
    run->stderr_pattern = extra[LIFE_STDERR];
}

static bool add_row(struct slurm_history *history, const struct slurm_row *row)
{
    const char *const *at = row->at;
    struct cs_job *job = cs_job_add(history->scratch, &(struct cs_jobs_part){0});
    if (cs_map_get(&history->newest, at[COLUMN_ID]))
        return true;
    history->collection->members = 0; /* each row's hosts are of no further use */
    if (slurm_read_job(&history->reader, row, job))
        return false;
    struct slurm_run *run = add_run(history, at[COLUMN_ID], job->id, job->submitted);
    if (!run)
        return false;
    struct cs_life *life = &run->life;
    run->is_listed = true;
    life->name = cs_intern(history->arena, job->name);
    life->user = cs_intern(history->arena, job->user);
    life->queue = cs_intern(history->arena, job->queue);
    life->state = job->state;
    life->eligible = slurm_time(history->collection->source, at[COLUMN_ELIGIBLE]);
    cs_parse_count(row->restarts, &life->requeues);
    slurm_read_amounts(&history->config, at[COLUMN_TRES], life);
    if (life->requested.gpus < 0)
        life->requested.gpus = job->request->gpus ? job->gpus : 0;
    life->requested.seconds = slurm_duration(at[COLUMN_TIME_LIMIT]);
    life->native =
        cs_intern(history->arena, slurm_sizing_of_row(history->scratch, row, job->request));
    /* A job that is cancelled while it waits gets a start time, but no hosts. */
    if (job->state != CS_JOB_PENDING && at[COLUMN_HOSTS]) {
        life->hosts = cs_intern(history->arena, at[COLUMN_HOSTS]);
        life->started = job->start;
        life->used.seconds = slurm_duration(row->extra[LIFE_TIME_USED]);
    }
    read_ending(life, at[COLUMN_STATE], row->extra[EXTRA_EXIT_CODE]);
    if (life->ending)
        life->ended = job->end;
    else if (job->state == CS_JOB_RUNNING && life->requested.seconds != CS_UNLIMITED)
        life->ends_by = job->end;
    else if (cs_equal(at[COLUMN_STATE], "COMPLETING"))
        life->remark = "It has stopped, and Slurm is cleaning up after it.";
    if (job->state == CS_JOB_RUNNING && life->started && life->used.seconds < 0)
        life->used.seconds = CS_MAX(cs_source_now(history->collection->source) - life->started, 0);
    read_files(history, row, run);
    return true;
}

int slurm_add_listed(struct slurm_history *history, const struct cs_query *query, size_t extras,
                     struct cs_error *error)
{
    struct slurm_rows rows;
    struct slurm_row row;
    if (slurm_open_rows(&rows, history->collection, query, false, error) < 0)
        return -1;
    rows.extras = extras;
    int found;
    while ((found = slurm_next_row(&rows, &row, error)) > 0)
        if (found == SLURM_ROW && !add_row(history, &row) && extras)
            return cs_fail(error, "%s, line %zu: cannot read the job's record", rows.command,
                           rows.line_number);
    return found;
}

/* Older releases take 128 off a status, and only a step's status can bring it back. A remark warns
 * of that where the higher one is common: a shell's for a crashed or killed command, and 255. */
static void doubt_exit_status(struct slurm_history *history, const char *const *at,
                              struct cs_life *life)
{
    int64_t status, signal, higher = life->exit_code + 128;
    if (life->exit_code <= 0 || history->config.release >= FULL_EXIT_STATUS_RELEASE)
        return;
    if (slurm_parse_exit_code(at[ACCT_STEPS_EXIT_CODE], &status, &signal) && status == higher)
        life->exit_code = higher;
    else if (cs_is_one_of(at[ACCT_EXIT_CODE], "4:0 6:0 7:0 8:0 9:0 11:0 15:0 127:0"))
        life->remark = cs_format(
            history->arena,
            "The status may have been %d, since accounting takes 128 off a high one.", (int)higher);
}

static void read_record(struct slurm_history *history, const char *const *at, struct slurm_run *run)
{
    struct cs_source *source = history->collection->source;
    struct cs_life *life = &run->life;
    life->name = cs_intern(history->arena, at[ACCT_NAME] ? at[ACCT_NAME] : "");
    life->user = cs_intern(history->arena, at[ACCT_USER] ? at[ACCT_USER] : at[ACCT_UID]);
    life->queue = cs_intern(history->arena, at[ACCT_PARTITION]);
    life->directory = cs_intern(history->arena, at[ACCT_DIRECTORY]);
    life->eligible = slurm_time(source, at[ACCT_ELIGIBLE]);
    life->ended = slurm_time(source, at[ACCT_END]);
    life->requeues = 0;
    slurm_read_amounts(&history->config, at[ACCT_GIVEN] ? at[ACCT_GIVEN] : at[ACCT_ASKED], life);
    life->requested.seconds = slurm_duration(at[ACCT_TIME_LIMIT]);
    if (at[ACCT_GIVEN] && at[ACCT_HOSTS] && !cs_equal(at[ACCT_HOSTS], "None assigned")) {
        life->hosts = cs_intern(history->arena, at[ACCT_HOSTS]);
        life->started = slurm_time(source, at[ACCT_START]);
        if (life->ended)
            cs_parse_count(at[ACCT_ELAPSED], &life->used.seconds);
    }
    read_ending(life, at[ACCT_STATE], at[ACCT_EXIT_CODE]);
    doubt_exit_status(history, at, life);
    if (!life->ending) {
        life->ending = CS_ENDED_UNKNOWN;
        life->remark = "The controller no longer has it, and accounting has no record of its end.";
    }
    if (!strchr(life->id, '+') || cs_equal(run->number, run->leader)) {
        run->stdout_pattern = at[ACCT_STDOUT];
        run->stderr_pattern = at[ACCT_STDERR];
    }
}

/* The run to which the steps that follow belong, or NULL. */
static struct slurm_run *add_record(struct slurm_history *history, const char *const *at,
                                    bool is_recheck)
{
    int64_t submitted = slurm_time(history->collection->source, at[ACCT_SUBMITTED]);
    const struct slurm_run *newest = cs_map_get(&history->newest, at[ACCT_NUMBER]);
    slurm_note_task(history, at[ACCT_ID], submitted);
    bool is_earlier = newest && submitted < newest->submitted;
    struct slurm_run *run =
        cs_map_get(&history->by_run, key_of(history, at[ACCT_NUMBER], submitted));
    if (run && run->state && !(is_recheck && run->lacks_steps))
        return NULL;
    if (!run && !is_earlier && (is_recheck || (newest && newest->is_listed)))
        return NULL;
    if (!run && (run = add_run(history, at[ACCT_NUMBER], at[ACCT_ID], submitted)))
        read_record(history, at, run);
    if (run) {
        run->state = at[ACCT_STATE];
        run->uid = at[ACCT_UID];
        run->steps.at = NULL;
        run->steps.count = 0;
        run->lacks_steps = run->life.started && run->life.started < history->window_start;
    }
    return run;
}

/* Names and paths may hold newlines, so a record ends by its count of fields. */
static bool next_record(char **cursor, const char *separator, size_t count, const char **at)
{
    for (size_t i = 0; i < count; i++) {
        char *end = strstr(*cursor, separator);
        if (!end)
            return false;
        *end = '\0';
        /* What comes before the line of the first field is the banner of a site's wrapper. */
        const char *line = i ? NULL : strrchr(*cursor, '\n'), *field = line ? line + 1 : *cursor;
        at[i] = *field ? field : NULL;
        *cursor = end + strlen(separator);
    }
    return **cursor == '\n' && at[ACCT_NUMBER] && at[ACCT_ID] && at[ACCT_STATE];
}

int slurm_add_records(struct slurm_history *history, const struct cs_answer *answer,
                      bool is_recheck, struct cs_error *error)
{
    const char *separator =
        cs_format(history->scratch, SLURM_FIELD_END, cs_source_token(history->collection->source));
    size_t count =
        history->config.release >= SLURM_ACCOUNTS_LOGS_RELEASE ? ACCT_COUNT : ACCT_STDOUT;
    char *cursor = cs_whole_output(history->scratch, answer, error);
    if (!cursor)
        return -1;
    struct slurm_run *run = NULL;
    while (strstr(cursor, separator)) {
        const char *at[ACCT_COUNT] = {0};
        if (!next_record(&cursor, separator, count, at))
            return cs_fail(error, "%s: a record cannot be read", answer->command);
        if (!strchr(at[ACCT_NUMBER], '.'))
            run = at[ACCT_UID] ? add_record(history, at, is_recheck) : NULL;
        else if (run && cs_starts_with(cs_after(at[ACCT_NUMBER], run->number), "."))
            slurm_add_step(history, run, at);
    }
    return 0;
}

static int by_number_and_time(const void *a, const void *b)
{
    const struct slurm_run *x = *(struct slurm_run *const *)a, *y = *(struct slurm_run *const *)b;
    size_t x_length = strlen(x->number), y_length = strlen(y->number);
    if (x_length != y_length)
        return x_length < y_length ? -1 : 1;
    int order = strcmp(x->number, y->number);
    return order ? order : (x->submitted > y->submitted) - (x->submitted < y->submitted);
}

/* Else its number has been used again. A requeue waits for the nodes to finish cleaning up. */
static bool continues(const struct slurm_run *run, const struct slurm_run *earlier)
{
    return cs_equal(run->number, earlier->number) && cs_equal(run->life.user, earlier->life.user) &&
           (!run->is_listed || run->life.requeues || cs_equal(earlier->state, "RESIZING")) &&
           run->submitted - earlier->life.ended < CS_DAY;
}

struct slurm_runs slurm_last_runs(struct slurm_history *history)
{
    struct slurm_runs last = {0};
    CS_SORT(history->runs, by_number_and_time);
    CS_EACH (each, history->runs) {
        struct slurm_run *run = *each, *earlier = last.count ? last.at[last.count - 1] : NULL;
        if (!slurm_trim_tasks(history, run))
            continue;
        if (!earlier || !continues(run, earlier)) {
            *CS_PUSH(history->scratch, last) = run;
            continue;
        }
        last.at[last.count - 1] = run;
        struct cs_life *life = &run->life;
        life->submitted = earlier->life.submitted;
        run->was_resized = cs_equal(earlier->state, "RESIZING");
        life->requeues = CS_MAX(life->requeues, earlier->life.requeues + !run->was_resized);
        if (run->was_resized && !run->is_listed) {
            life->eligible = earlier->life.eligible;
            life->started = earlier->life.started;
            life->used.seconds = cs_sum(life->used.seconds, earlier->life.used.seconds);
        }
        if (earlier->life.ending != CS_ENDED_UNKNOWN)
            life->requeued_for = earlier->life.ending;
    }
    return last;
}
