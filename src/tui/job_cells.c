/* The columns of the dashboard's tables of jobs, and their words. The filter reads every text of
 * every row, so those getters do little; a number's text is made only for the screen. */
#include <ctype.h>
#include <inttypes.h>
#include <time.h>

#include "clusterstat/base/hostlist.h"
#include "clusterstat/base/text.h"
#include "clusterstat/occupancy/host_jobs.h"
#include "clusterstat/report/waits.h"
#include "job_rows.h"

enum {
    WIDEST_TIME = 16,      /* cells; the table would cut a longer text */
    MOST_HOSTS_NAMED = 64, /* for an array */
    LONGEST_STATE_CODE = 5 /* a longer state is a word */
};

static const char *const standings[CS_STANDING_COUNT] = {
    [CS_RUNS] = "running",   [CS_WAITS] = "waiting",          [CS_IS_HELD] = "held",
    [CS_IS_STUCK] = "stuck", [CS_IS_SUSPENDED] = "suspended", [CS_IS_OTHER] = "other"};

static const char *state_of(struct cs_arena *arena, const struct cs_job_row *row)
{
    const char *written = row->job->state_text;
    if (row->standing != CS_IS_OTHER || !written || strlen(written) <= LONGEST_STATE_CODE)
        return standings[row->standing];
    char *word = cs_copy(arena, written);
    for (char *at = word; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return word;
}

static const char *short_name(const struct cs_occupancy *occupancy, const char *host)
{
    const struct cs_host_use *use = strchr(host, '.') ? cs_occupancy_host(occupancy, host) : NULL;
    return use ? use->host->short_name : host;
}

static const char *hosts_of(const struct cs_cell_context *context, const struct cs_job_row *row,
                            const char *more)
{
    if (!row->array && row->job->shares.count == 1 && !row->job->hosts_partial)
        return short_name(context->occupancy, row->job->shares.at->host);
    struct cs_names hosts = {0};
    bool has_more = false;
    const struct cs_job_row *task = row->array ? row->array->tasks.at : row;
    for (size_t left = row->array ? row->array->tasks.count : 1; left; left--, task++) {
        has_more |= task->job->hosts_partial;
        if (task->job->state == CS_JOB_PENDING)
            continue;
        CS_EACH (share, task->job->shares)
            if (row->array && hosts.count == MOST_HOSTS_NAMED)
                has_more = true;
            else
                (row->array ? cs_names_add_once : cs_names_add)(
                    context->arena, &hosts, short_name(context->occupancy, share->host));
    }
    const char *folded = cs_hostlist_fold(context->arena, hosts);
    return has_more && hosts.count ? cs_format(context->arena, "%s%s", folded, more) : folded;
}

static const char *why_of(struct cs_arena *arena, const struct cs_job_row *row)
{
    if (cs_waits_for_job(row))
        return cs_format(arena, "depends on %s", row->awaits);
    return row->brief.text ? row->brief.text : "not known; press w";
}

static int64_t start_of(const struct cs_job_row *row)
{
    return row->job->start || !row->note ? row->job->start : row->note->start;
}

/* When its time runs out, or when it is expected to start; 0 if that is not known. */
static int64_t time_of(const struct cs_occupancy *occupancy, const struct cs_job_row *row)
{
    const struct cs_job *job = row->job;
    if (row->standing == CS_RUNS)
        return !job->start && row->note ? row->note->end : cs_running_until(occupancy, job);
    if (row->standing != CS_WAITS)
        return row->standing == CS_IS_STUCK ? CS_MAX_TIME : 0;
    if (row->note && row->note->likely)
        return CS_MAX(row->note->likely, occupancy->now);
    return job->start > occupancy->now ? job->start : 0;
}

/* One unit, rounded down. */
static const char *rough_text(struct cs_arena *arena, int64_t seconds)
{
    if (seconds < CS_MINUTE)
        return "<1 min";
    if (seconds < 2 * CS_HOUR)
        return cs_format(arena, "%" PRId64 " min", seconds / CS_MINUTE);
    return seconds < 2 * CS_DAY ? cs_format(arena, "%" PRId64 " h", seconds / CS_HOUR)
                                : cs_format(arena, "%" PRId64 " d", seconds / CS_DAY);
}

/* With its weekday, if that is not today. The hour is left out where the cell has no room. */
static const char *moment_text(struct cs_arena *arena, const char *word, const char *in_full,
                               int64_t time)
{
    if (strlen(word) + 1 + strlen(in_full) <= WIDEST_TIME)
        return cs_format(arena, "%s %s", word, in_full);
    if (isalpha((unsigned char)*in_full))
        return cs_format(arena, "%s %.3s", word, in_full);
    char date[16] = "";
    struct tm local;
    if (localtime_r(&(time_t){(time_t)time}, &local))
        strftime(date, sizeof date, "%b %-d", &local);
    return cs_format(arena, "%s %s", word, date);
}

static const char *waiting_time_text(struct cs_arena *arena, const struct cs_job_row *row,
                                     int64_t time, int64_t now)
{
    const struct cs_job *job = row->job;
    int64_t begin = row->note ? row->note->not_before : job->eligible;
    if (cs_waits_for_job(row))
        return cs_format(arena, "after %s", row->awaits);
    if (row->brief.kind == CS_BLOCKER_BEGIN_TIME && begin > now)
        return moment_text(arena, "from", cs_time_text(arena, begin, now), begin);
    if (row->note && row->note->likely)
        return moment_text(arena, "likely", cs_forecast_time_text(arena, time, now), time);
    if (time)
        return moment_text(arena, "planned", cs_time_text(arena, time, now), time);
    return job->submitted > 0
               ? cs_format(arena, "waited %s", rough_text(arena, CS_MAX(now - job->submitted, 0)))
               : "-";
}

static const char *time_text(const struct cs_cell_context *context, const void *untyped,
                             int64_t time)
{
    const struct cs_job_row *row = untyped;
    struct cs_arena *arena = context->arena;
    int64_t now = context->occupancy->now, start = start_of(row);
    switch (row->standing) {
    case CS_RUNS:
        if (time)
            return time < now ? "overdue"
                              : cs_format(arena, "%s left", rough_text(arena, time - now));
        return start ? cs_format(arena, "ran %s", rough_text(arena, CS_MAX(now - start, 0))) : "-";
    case CS_WAITS:
        return waiting_time_text(arena, row, time, now);
    case CS_IS_HELD:
        return "on release";
    case CS_IS_STUCK:
        return row->brief.verdict != CS_NEVER ? "needs action"
               : row->brief.inferred          ? "likely never"
                                              : "never";
    default:
        return "-";
    }
}

static int64_t cores_of(const struct cs_job_row *row)
{
    return row->job->cores < 0 && row->note ? row->note->cores : row->job->cores;
}

static const char *size_text(const struct cs_cell_context *context, const void *untyped,
                             int64_t cores)
{
    const struct cs_job_row *row = untyped;
    struct cs_arena *arena = context->arena;
    int64_t gpus = row->job->gpus < 0 && row->note ? row->note->gpus : row->job->gpus;
    int64_t tasks = row->array ? row->array->counts[row->standing] : 1;
    if (cores <= 0)
        return tasks > 1 ? cs_format(arena, "%" PRId64 "x?", tasks) : "-";
    const char *text = cs_format(arena, "%" PRId64 "c", cores);
    if (tasks > 1)
        text = cs_format(arena, "%" PRId64 "x%s", tasks, text);
    if (gpus > 0)
        return cs_format(arena, "%s %" PRId64 "gpu", text, gpus);
    /* Slices, or cards whose number is not known. */
    return (row->job->request->gpus > 0 || (row->note && row->note->wants_gpus)) && cores
               ? cs_format(arena, "%s+gpu", text)
               : text;
}

static int64_t time_in_state(const struct cs_job_row *row, int64_t now)
{
    int64_t since = row->job->state == CS_JOB_PENDING ? row->job->submitted : start_of(row);
    return since > 0 ? CS_MAX(now - since, 0) : CS_UNKNOWN;
}

DEFINE_GETTER(get_id, cs_job_row, text, row->array ? row->array->id : row->job->id)
DEFINE_GETTER(get_user, cs_job_row, text, row->job->user)
DEFINE_GETTER(get_name, cs_job_row, text, cs_job_row_name(row))
DEFINE_GETTER(get_state, cs_job_row, text, state_of(context->arena, row))
DEFINE_GETTER(get_time, cs_job_row, number, time_of(context->occupancy, row))
DEFINE_GETTER(get_size, cs_job_row, number, cores_of(row))
DEFINE_GETTER(get_where, cs_job_row, text,
              row->job->state == CS_JOB_PENDING ? why_of(context->arena, row)
                                                : hosts_of(context, row, ",..."))
DEFINE_GETTER(get_queue, cs_job_row, text, row->job->queue)
DEFINE_GETTER(get_memory, cs_job_row, number, row->job->memory)
DEFINE_GETTER(get_elapsed, cs_job_row, number, time_in_state(row, context->occupancy->now))
DEFINE_GETTER(get_limit, cs_job_row, number, row->job->request->time_limit)
DEFINE_GETTER(get_priority, cs_job_row, real, row->job->priority)

static enum cs_role standing_role(const void *row)
{
    enum cs_standing standing = ((const struct cs_job_row *)row)->standing;
    return standing == CS_RUNS       ? CS_ROLE_FREE
           : standing == CS_IS_STUCK ? CS_ROLE_BROKEN
                                     : CS_ROLE_WAITING;
}

#define COLUMN(key_, title_, type_, get_, help_)                                                   \
    .key = (key_), .title = (title_), .type = CS_TYPE_##type_, .get = (get_), .help = (help_)

/* clang-format off */
static const struct cs_column columns[] = {
    {COLUMN("id", "JOB", TEXT, get_id, "job id; a * stands for the tasks of an array")},
    {COLUMN("user", "USER", TEXT, get_user, "its owner")},
    {COLUMN("name", "NAME", TEXT, get_name, "job name")},
    {COLUMN("state", "STATE", TEXT, get_state, "a stuck job will never start, or not before somebody acts"), .role = standing_role},
    {COLUMN("time", "TIME", TIME, get_time, "what is left of its limit, or when it will start: likely is our forecast, and planned the scheduler's"), .text = time_text},
    {COLUMN("size", "SIZE", COUNT, get_size, "16c 2gpu is 16 {core}s and 2 whole GPUs; 8x4c is 8 tasks with 4 each"), .text = size_text},
    {COLUMN("where", "WHERE / WHY", TEXT, get_where, "its nodes, or what it waits for")},
    {COLUMN("queue", "{QUEUE}", TEXT, get_queue, "where it runs, or those that it asks for")},
    {COLUMN("memory", "MEMORY", SIZE, get_memory, "held or asked for, by one task of an array"), .shown = CS_SHOWN_IF_ANY},
    {COLUMN("elapsed", "ELAPSED", DURATION, get_elapsed, "how long it has run or waited")},
    {COLUMN("time_limit", "LIMIT", DURATION, get_limit, "how long it may run"), .shown = CS_SHOWN_IF_ANY},
    {COLUMN("priority", "PRIORITY", REAL, get_priority, "the scheduler's"), .shown = CS_SHOWN_IF_ANY},
};
/* clang-format on */

const struct cs_table_kind cs_job_rows_table = {
    .name = "jobs", .columns = columns, .column_count = CS_COUNT_OF(columns)};

static void add_count(struct cs_arena *arena, struct cs_names *clauses, int64_t count,
                      const char *what)
{
    if (count > 0)
        cs_names_add(arena, clauses, cs_format(arena, "%" PRId64 " %s", count, what));
}

/* The title of everyone's jobs has no room for the rare states beside all the others. */
const char *cs_job_rows_tally(struct cs_arena *arena, const struct cs_job_rows *rows)
{
    struct cs_names clauses = {0};
    const int64_t *counts = rows->counts;
    for (int standing = 0; standing < CS_STANDING_COUNT; standing++)
        if (standing == CS_IS_STUCK && counts[standing] && rows->unexamined + rows->unexplained)
            cs_names_add(arena, &clauses, cs_format(arena, "%" PRId64 "+ stuck", counts[standing]));
        else if (standing <= CS_IS_STUCK || clauses.count < 3 || !rows->has_others)
            add_count(arena, &clauses, counts[standing], standings[standing]);
    return clauses.count ? cs_names_join(arena, clauses, ", ") : "none";
}

const char *cs_job_row_banner(const struct cs_cell_context *context, const void *row)
{
    struct cs_arena *arena = context->arena;
    const struct cs_array_row *array = ((const struct cs_job_row *)row)->array;
    struct cs_names clauses = {0};
    if (!array)
        return NULL;
    const struct cs_job_note *progress = array->progress;
    if (progress && progress->done + progress->failed + progress->cancelled + progress->ended > 0) {
        cs_names_add(
            arena, &clauses,
            cs_format(arena, "%" PRId64 " of %" PRId64 " done", progress->done, progress->tasks));
        add_count(arena, &clauses, progress->failed, "failed");
        add_count(arena, &clauses, progress->cancelled, "cancelled");
        add_count(arena, &clauses, progress->ended, "ended");
    }
    /* Those that wait come last, before their reason. */
    static const enum cs_standing order[] = {CS_RUNS,  CS_IS_SUSPENDED, CS_IS_OTHER,
                                             CS_WAITS, CS_IS_HELD,      CS_IS_STUCK};
    for (size_t at = 0; at < CS_COUNT_OF(order); at++)
        add_count(arena, &clauses, array->counts[order[at]], standings[order[at]]);
    if (clauses.count < 2)
        return NULL;
    const char *text = cs_names_join(arena, clauses, ", ");
    return array->waiter && array->waiter->brief.text
               ? cs_format(arena, "%s: %s", text, why_of(arena, array->waiter))
               : text;
}

static const char *waiting_sentence(const struct cs_cell_context *context,
                                    const struct cs_job_row *row)
{
    struct cs_arena *arena = context->arena;
    const char *scheduler = context->occupancy->snapshot->scheduler_title;
    if (row->note && row->note->summary)
        return row->note->summary;
    const char *text =
        row->brief.text
            ? cs_format(arena, "Job %s is %s%s: %s.", row->job->id,
                        row->brief.inferred ? "probably " : "", standings[row->standing],
                        why_of(arena, row))
            : cs_format(arena, "The job list does not tell why job %s waits.", row->job->id);
    int64_t start = row->job->start;
    if (row->standing == CS_WAITS && start > context->occupancy->now)
        text = cs_format(arena, "%s It is planned for %s.", text,
                         cs_time_text(arena, start, context->occupancy->now));
    return row->job->reason
               ? cs_format(arena, "%s %s says '%s'.", text, scheduler, row->job->reason)
               : cs_format(arena, "%s Press w for more.", text);
}

const char *cs_job_row_sentence(const struct cs_cell_context *context, const struct cs_job_row *row)
{
    struct cs_arena *arena = context->arena;
    const struct cs_job_row *waiter = row->array ? row->array->waiter : row;
    if (waiter && waiter->job->state == CS_JOB_PENDING)
        return waiting_sentence(context, waiter);
    const char *hosts = hosts_of(context, row, " and perhaps others"), *queue = row->job->queue;
    int64_t end = time_of(context->occupancy, row);
    return cs_format(
        arena, "Job %s is %s%s%s%s%s%s%s%s.", get_id(context, row).text,
        row->standing == CS_IS_OTHER && row->job->state_text
            ? cs_format(arena, "in the state %s", row->job->state_text)
            : standings[row->standing],
        queue ? " in " : "", queue ? queue : "", *hosts ? " on " : "", hosts, end ? ", until " : "",
        end ? cs_time_text(arena, end, context->occupancy->now) : "", end ? " at the latest" : "");
}
