/* Running and finished jobs. bjobs forgets a job an hour after its end; bhist reads the event logs,
 * which is slow, and possible only on a host that has them. */
#include <string.h>
#include <time.h>

#include "lsf.h"

struct history {
    struct cs_collection *collection;
    struct cs_arena *arena;
    struct cs_life_reading *reading;
    struct lsf_job_texts listed, logged;
    struct {
        struct lsf_entry *at;
        size_t count;
    } entries;
};

static const char *status_of(struct cs_arena *scratch, const struct lsf_job_text *text)
{
    return lsf_field(scratch, strstr(text->head, ", User <"), "Status");
}

static int read_listed(struct history *history, const char *name, size_t (*redact)(char *),
                       struct cs_names arguments, struct cs_error *error)
{
    struct cs_arena *scratch = history->collection->scratch;
    const char *form = "-UF";
    struct lsf_job_texts texts = {0};
    if (lsf_ask_long(history->collection, name, redact, &form, arguments, scratch, &texts, error) <
        0)
        return -1;
    CS_EACH (text, texts)
        if (!text->submission || !status_of(scratch, text))
            return cs_fail(error, "bjobs %s: job %s cannot be read", form, text->id);
    history->listed = texts;
    return 0;
}

static void read_logged(struct history *history, const char *name, const char *logs,
                        struct cs_names arguments)
{
    struct cs_arena *scratch = history->collection->scratch;
    const struct cs_answer *answer = lsf_ask_events(history->collection, name, logs, arguments);
    struct lsf_job_texts texts = {0};
    struct cs_error why;
    if (lsf_says(answer, "No matching job") && !strstr(answer->out, "Job <"))
        return;
    char *output = cs_whole_output(scratch, answer, &why);
    if (output) {
        lsf_split_jobs(scratch, output, &texts);
        cs_fail(&why, "%s: it describes no job", answer->command);
    }
    bool is_whole = texts.count > 0;
    CS_EACH (text, texts)
        if (text->submission && strstr(text->head, ", User <")) {
            *CS_PUSH(scratch, history->logged) = *text;
        } else {
            cs_fail(&why, "%s: job %s cannot be read", answer->command, text->id);
            is_whole = false;
        }
    if (is_whole)
        return;
    history->reading->no_accounting =
        cs_format(history->arena, "LSF's event log cannot be read (%s)", why.text);
    history->reading->accounting_may_return = !output && !cs_answer_is_refusal(answer) &&
                                              !lsf_says(answer, "No such file") &&
                                              !lsf_says(answer, "permission denied");
}

/* Ids are reused, so a logged job is a listed one only if it lasted until that was submitted. */
static void pair_up(struct history *history)
{
    struct cs_source *source = history->collection->source;
    struct cs_arena *scratch = history->collection->scratch;
    struct cs_map unpaired = {0};
    CS_EACH (text, history->listed) {
        /* A job that is rerun after its host was lost leaves a zombie of the same id. */
        if (!cs_map_get(&unpaired, text->id) || !cs_equal(status_of(scratch, text), "ZOMBI"))
            cs_map_put(scratch, &unpaired, text->id, text);
    }
    CS_EACH (text, history->logged) {
        struct lsf_entry *entry = CS_PUSH(scratch, history->entries);
        const struct lsf_job_text *listed = cs_map_get(&unpaired, text->id);
        *entry = (struct lsf_entry){.text = text,
                                    .logged = text,
                                    .run = lsf_read_events(source, scratch, text),
                                    .submitted = lsf_event_time(source, text->submission)};
        if (listed && entry->run.last_event >= lsf_event_time(source, listed->submission)) {
            entry->text = listed;
            cs_map_put(scratch, &unpaired, text->id, NULL);
        }
    }
    CS_EACH (text, history->listed)
        if (cs_map_get(&unpaired, text->id) == text)
            *CS_PUSH(scratch, history->entries) =
                (struct lsf_entry){.text = text,
                                   .run = lsf_read_events(source, scratch, text),
                                   .submitted = lsf_event_time(source, text->submission)};
}

/* What bjobs has under an id, which may be an array's. */
struct listing {
    bool goes_on, is_suspended, is_array;
};

/* bjobs tells all of a job that waits or runs, but not who ended one, nor for how long it was
 * suspended, and it forgets an array's tasks one by one. Only what it has forgotten can be in the
 * older logs. */
static void log_what_needs_it(struct history *history, struct cs_names ids,
                              enum cs_life_depth depth)
{
    struct cs_arena *scratch = history->collection->scratch;
    struct cs_map listings = {0};
    CS_EACH (text, history->listed) {
        const char *status = status_of(scratch, text);
        const char *names[] = {text->id, cs_before(scratch, text->id, "[")};
        for (size_t i = 0; i < CS_COUNT_OF(names); i++) {
            struct listing *listing = CS_MAP_ITEM(scratch, &listings, names[i], struct listing);
            listing->goes_on |= !cs_is_one_of(status, "DONE EXIT");
            listing->is_suspended |= lsf_state_of(status) == CS_JOB_SUSPENDED;
            listing->is_array = !cs_equal(names[i], text->id);
        }
    }
    struct cs_names wanted = {0};
    const char *logs = "2";
    CS_EACH (id, ids) {
        const struct listing *listing = cs_map_get(&listings, *id);
        if (listing && listing->goes_on &&
            !(depth == CS_LIFE_USE && (listing->is_suspended || listing->is_array)))
            continue;
        cs_names_add(scratch, &wanted, *id);
        if (!listing || listing->is_array)
            logs = "0";
    }
    if (wanted.count)
        read_logged(history, "lsf.life-events", logs, wanted);
    if (depth == CS_LIFE_ALL_TASKS) {
        history->reading->no_accounting = "bhist is too slow to be run for every refresh";
        history->reading->keeps_tasks_for = CS_HOUR; /* the default CLEAN_PERIOD */
    }
}

static int read_jobs(struct cs_collection *collection, struct cs_names ids,
                     enum cs_life_depth depth, struct cs_arena *arena,
                     struct cs_life_reading *reading, struct cs_error *error)
{
    struct cs_arena *scratch = collection->scratch;
    struct history history = {.collection = collection, .arena = arena, .reading = reading};
    struct cs_names arguments = cs_names_split(scratch, "-a", "");
    struct cs_map asked = {0}, newest = {0};
    CS_EACH (id, ids) {
        cs_names_add(scratch, &arguments, *id);
        cs_map_mark(scratch, &asked, *id);
    }
    if (read_listed(&history, "lsf.life", lsf_redact_history, arguments, error) < 0)
        return -1;
    log_what_needs_it(&history, ids, depth);
    pair_up(&history);
    CS_EACH (entry, history.entries) {
        int64_t *time =
            CS_MAP_ITEM(scratch, &newest, cs_before(scratch, entry->text->id, "["), int64_t);
        *time = CS_MAX(*time, entry->submitted);
    }
    struct lsf_life_reader reader = {collection, arena, {.arena = scratch}};
    CS_EACH (entry, history.entries) {
        /* The answers may hold more than was asked for, as a recording does. */
        const char *number = cs_before(scratch, entry->text->id, "[");
        bool is_asked = cs_map_get(&asked, entry->text->id) || cs_map_get(&asked, number);
        if (is_asked && (entry->text != entry->logged ||
                         entry->run.last_event >= *(int64_t *)cs_map_get(&newest, number)))
            lsf_read_life(&reader, entry, cs_life_add(arena, &reading->lives));
    }
    return 0;
}

/* For bhist -C. A local time that comes twice could be taken for the later one. */
static const char *window_text(struct cs_arena *arena, int64_t since)
{
    struct tm start = {0}, later = {0};
    localtime_r(&(time_t){since - CS_HOUR}, &start);
    localtime_r(&(time_t){since + CS_HOUR}, &later);
    if (start.tm_isdst == later.tm_isdst)
        localtime_r(&(time_t){since}, &start);
    return cs_format(arena, "%d/%02d/%02d/%02d:%02d,", start.tm_year + 1900, start.tm_mon + 1,
                     start.tm_mday, start.tm_hour, start.tm_min);
}

static int read_finished(struct cs_collection *collection, const char *user, int64_t since,
                         struct cs_arena *arena, struct cs_life_reading *reading,
                         struct cs_error *error)
{
    struct cs_arena *scratch = collection->scratch;
    struct history history = {.collection = collection, .arena = arena, .reading = reading};
    const char *ended[] = {"-d", "-u", user};
    const char *window[] = {"-a", "-u", user, "-C", window_text(scratch, since)};
    bool is_recent = cs_source_now(collection->source) - since < CS_HOUR;
    bool is_listed = read_listed(&history, "lsf.finished", lsf_redact_history,
                                 (struct cs_names){ended, CS_COUNT_OF(ended)}, error) == 0;
    read_logged(&history, "lsf.finished-events", is_recent ? "2" : "0",
                (struct cs_names){window, CS_COUNT_OF(window)});
    if (!is_listed && reading->no_accounting)
        return -1;
    pair_up(&history);
    struct lsf_life_reader reader = {collection, arena, {.arena = scratch}};
    CS_EACH (entry, history.entries) {
        struct cs_life *life = cs_life_add(arena, &reading->lives);
        lsf_read_life(&reader, entry, life);
        /* -u also takes the name of a user group. */
        if (!life->ending || life->ended < since || !cs_equal(life->user, user))
            reading->lives.count--;
    }
    return 0;
}

/* bjobs has no window, and writes two kilobytes a job, so only a small cluster is asked. bhist
 * would scan the event logs for everybody, and is not. */
static int read_submissions(struct cs_collection *collection, int64_t since, int64_t until,
                            struct cs_arena *arena, struct cs_submissions *ended,
                            struct cs_error *error)
{
    enum {
        MOST_UNFINISHED = 2000
    };
    struct cs_arena *scratch = collection->scratch;
    struct history history = {.collection = collection};
    (void)since;
    if (until)
        return cs_fail(error, "bjobs keeps a finished job only for CLEAN_PERIOD");
    if (!cs_snapshot_has(collection->snapshot, CS_JOB_LIST))
        return cs_fail(error, "without a job list, LSF is not asked for everybody's finished jobs");
    if (collection->snapshot->jobs.jobs.count > MOST_UNFINISHED)
        return cs_fail(error, "with over %d jobs, LSF is not asked for everybody's finished ones",
                       MOST_UNFINISHED);
    if (read_listed(&history, "lsf.submissions", lsf_redact_submissions,
                    cs_names_split(scratch, "-d -u all", " "), error) < 0)
        return -1;
    pair_up(&history);
    struct lsf_life_reader reader = {collection, scratch, {.arena = scratch}};
    CS_EACH (entry, history.entries) {
        struct cs_life *life = cs_life_add(scratch, &(struct cs_lives){0});
        lsf_read_life(&reader, entry, life);
        cs_add_submission(arena, ended, life, NULL);
    }
    return 0;
}

static struct cs_names format_cancel(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                     const char *id)
{
    struct cs_names words = {0};
    (void)snapshot;
    cs_add_option(arena, &words, "bkill", id);
    return words;
}

const struct cs_life_ops lsf_life_ops = {
    .read_jobs = read_jobs,
    .read_finished = read_finished,
    .read_submissions = read_submissions,
    .accounting_lag = 10,
    .default_names = "NONAME",
    .format_cancel = format_cancel,
    .format_tasks = lsf_format_tasks,
    .format_amount = lsf_format_amount,
    .memory_part = lsf_memory_part,
};
