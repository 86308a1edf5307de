/* Finds jobs' records in the accounting file. qacct reads all of it for any question. Records are
 * appended as jobs end, so this reads from the end, back to where the jobs were submitted. */
#include <string.h>

#include "history.h"

enum {
    CLOCK_SLACK = 10 * 60, /* seconds by which the hosts' clocks and a requeue's times may differ */
    MOST_FOR_UNKNOWN_JOB = 512 << 20, /* bytes: over a million records */
    /* The numbers in so many of the newest records show how far the job numbers have come. Jobs
     * that were too brief to be listed or recorded yet may have the next ones. */
    NEWEST_RECORDS = 1000,
    UNSEEN_NUMBERS = 100,
    BEFORE_UNDATED_RUN = 7 * 24 * 3600,
};

const char *const sge_accounting_files[] = {"accounting.jsonl", "accounting"};

struct scan {
    struct cs_line_filter filter; /* first, so that it leads to the rest */
    struct sge_search *search;
    int64_t reach;    /* the earliest of the window and of the trails */
    int64_t position; /* the last end that was read */
    size_t unfound, old_in_a_row, bytes, unreadable, records;
};

struct sge_trail *sge_add_trail(struct sge_search *search, const char *number,
                                const struct cs_job *known)
{
    struct cs_arena *scratch = search->collection->scratch;
    struct sge_trail *trail = CS_NEW(scratch, struct sge_trail, 1);
    *trail = (struct sge_trail){.number = cs_intern(scratch, number), .reach = CS_MAX_TIME};
    if (known && known->submitted) {
        trail->owner = known->user;
        trail->submitted = trail->reach = known->submitted;
    }
    *CS_PUSH(scratch, search->trails) = trail;
    cs_map_put(scratch, &search->by_number, trail->number, trail);
    return trail;
}

static bool is_owner(const struct sge_run_key *key, const char *user)
{
    return strlen(user) == key->owner_length && memcmp(user, key->owner, key->owner_length) == 0;
}

/* The job that this record belongs to, if it is wanted. One that ended before a job was submitted
 * is of an earlier job with that number. */
static struct sge_trail *trail_of(struct scan *scan, const struct sge_run_key *key)
{
    struct sge_search *search = scan->search;
    char number[24];
    if (key->number_length >= sizeof number || (search->user && !is_owner(key, search->user)))
        return NULL;
    *(char *)mempcpy(number, key->number, key->number_length) = '\0';
    struct sge_trail *trail = cs_map_get(&search->by_number, number);
    if (trail && (!trail->owner ||
                  (is_owner(key, trail->owner) && scan->position >= trail->reach - CLOCK_SLACK)))
        return trail;
    return search->user && scan->position >= search->since ? sge_add_trail(search, number, NULL)
                                                           : NULL;
}

/* A requeue resets the time of submission, and the record of the run before has the earlier one.
 * A forced requeue's record has no times at all. */
static void add_run(struct scan *scan, struct sge_trail *trail, const struct sge_run *run)
{
    if (!trail->owner && !scan->search->user)
        scan->unfound--;
    trail->owner = run->owner;
    *CS_PUSH(scan->search->collection->scratch, trail->runs) = *run;
    if (run->is_pe_task && trail->submitted)
        return;
    if (run->submitted && (!trail->submitted || run->submitted < trail->submitted))
        trail->submitted = run->submitted;
    int64_t reach = run->submitted ? run->submitted : scan->position - BEFORE_UNDATED_RUN;
    trail->reach = CS_MIN(trail->reach, reach);
    scan->reach = CS_MIN(scan->reach, reach);
}

static void note_number(struct sge_search *search, const char *text)
{
    int64_t number;
    if (cs_scan_integer(&text, UINT32_MAX, &number))
        search->highest_number = CS_MAX(search->highest_number, number);
}

static const char *keep(struct cs_line_filter *filter, char *line)
{
    struct scan *scan = (struct scan *)filter;
    struct sge_run_key key;
    struct sge_run run;
    scan->bytes += strlen(line);
    if (!sge_read_run_key(line, &key)) {
        scan->unreadable += *line && *line != '#';
        return NULL;
    }
    if (scan->records++ < NEWEST_RECORDS)
        note_number(scan->search, key.number);
    if (key.ended) {
        scan->position = key.ended;
        scan->old_in_a_row = key.ended < scan->reach - CLOCK_SLACK ? scan->old_in_a_row + 1 : 0;
    }
    struct sge_trail *trail = trail_of(scan, &key);
    const char *kept = trail ? sge_read_run(scan->search->collection->scratch, line, &run) : NULL;
    if (kept) {
        add_run(scan, trail, &run);
        scan->old_in_a_row = 0;
    }
    scan->unreadable += trail && !kept;
    filter->has_enough = scan->old_in_a_row >= SGE_OLD_IN_A_ROW &&
                         (!scan->unfound || scan->bytes > MOST_FOR_UNKNOWN_JOB);
    return kept;
}

static const struct cs_answer *scan_file(struct sge_search *search, const char *file,
                                         struct cs_arena *arena, struct cs_names *warnings)
{
    struct cs_collection *collection = search->collection;
    struct scan scan = {.filter.keep = keep,
                        .search = search,
                        .reach = search->user ? search->since : CS_MAX_TIME,
                        .position = cs_source_now(collection->source)};
    CS_EACH (trail, search->trails) {
        scan.unfound += !(*trail)->owner && !search->user;
        scan.reach = CS_MIN(scan.reach, (*trail)->reach);
    }
    const struct cs_answer *answer = cs_source_read_backwards(
        collection->source,
        cs_format(collection->scratch, "sge.%s-%s", search->user ? "user" : "job", file),
        sge_cell_file(collection->scratch, file), &scan.filter);
    if (scan.unreadable)
        cs_names_add(arena, warnings,
                     cs_format(arena, "%s: %s could not be read", answer->command,
                               cs_counted(arena, (long long)scan.unreadable, "line")));
    if (scan.unfound && scan.filter.has_enough)
        search->given_up_at = scan.position;
    return answer;
}

void sge_search_accounting(struct sge_search *search, struct cs_arena *arena,
                           struct cs_life_reading *reading)
{
    bool exists = false;
    for (size_t i = 0; i < CS_COUNT_OF(sge_accounting_files) && !reading->no_accounting; i++) {
        const struct cs_answer *answer =
            scan_file(search, sge_accounting_files[i], arena, &reading->warnings);
        struct cs_error why;
        exists = exists || answer->outcome != CS_NOT_FOUND;
        if (answer->outcome != CS_NOT_FOUND && cs_answer_check(answer, &why) < 0) {
            reading->no_accounting = cs_format(arena, "accounting cannot be read (%s)", why.text);
            reading->accounting_may_return = !strstr(answer->err, "denied");
        }
    }
    if (!exists)
        reading->no_accounting = cs_source_is_replay(search->collection->source)
                                     ? "the capture has no accounting records"
                                     : "this host has no accounting file";
    CS_EACH (job, search->collection->snapshot->jobs.jobs)
        note_number(search, job->id);
    reading->highest_number = search->highest_number + UNSEEN_NUMBERS;
    bool is_unread = reading->no_accounting != NULL;
    CS_EACH (trail, search->trails)
        if (is_unread)
            (*trail)->runs.count = 0;
        else if (search->given_up_at && !(*trail)->owner)
            reading->no_accounting =
                cs_format(arena, "accounting was searched only back to %.10s (qacct -j reads on)",
                          cs_iso_time(arena, search->given_up_at));
}
