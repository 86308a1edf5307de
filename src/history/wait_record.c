/* What accounting and successive job lists tell together of each job's wait. */
#include "clusterstat/base/map.h"
#include "clusterstat/base/scan.h"
#include "clusterstat/base/text.h"
#include "clusterstat/history/submissions.h"

enum {
    /* Seconds. A start or an end between two lists is put halfway, if they are no further apart
     * than this, or than the wait or the run had lasted until the first. */
    START_GAP = 3 * CS_MINUTE,
    END_GAP = 15 * CS_MINUTE,
    CLOCK_SLACK = 15 * CS_MINUTE,
    MOST_LISTED = 100000 /* rows to remember; a longer list teaches nothing */
};

static int last_first(const void *left, const void *right)
{
    const struct cs_submission *a = left, *b = right;
    return a->ended != b->ended ? (a->ended > b->ended ? -1 : 1) : strcmp(b->id, a->id);
}

static struct cs_map index_by_id(struct cs_arena *arena, struct cs_submissions jobs)
{
    struct cs_map by_id = {0};
    CS_EACH (job, jobs)
        cs_map_put(arena, &by_id, job->id, job);
    return by_id;
}

static struct cs_submissions ended_since(struct cs_submissions jobs, int64_t since)
{
    size_t count = 0;
    while (count < jobs.count && jobs.at[count].ended >= since)
        count++;
    return (struct cs_submissions){jobs.at, count};
}

static size_t *count_for(struct cs_arena *arena, struct cs_map *counts, const char *user)
{
    return CS_MAP_ITEM(arena, counts, user ? user : "", size_t);
}

/* The oldest jobs go, but first those of a user who has over half of the record's room, so that
 * one huge array does not push out everybody else. */
static struct cs_submissions trimmed(struct cs_arena *arena, struct cs_submissions jobs)
{
    if (jobs.count <= CS_MOST_SUBMISSIONS)
        return jobs;
    struct cs_map counts = {0};
    CS_EACH (job, jobs)
        ++*count_for(arena, &counts, job->user);
    size_t first = jobs.count, left = jobs.count; /* those that stay are moved to the end */
    for (size_t i = jobs.count; i-- > 0;) {
        size_t *own = count_for(arena, &counts, jobs.at[i].user);
        if (left > CS_MOST_SUBMISSIONS && *own > CS_MOST_SUBMISSIONS / 2) {
            --*own;
            left--;
        } else {
            jobs.at[--first] = jobs.at[i];
        }
    }
    return (struct cs_submissions){jobs.at + first, CS_MOST_SUBMISSIONS};
}

/* Both in one, within the record's bounds. A job in `better` replaces one of its id in `rough`,
 * but for a later eligible time: some accounting knows nothing of a hold that a list has shown. */
static struct cs_submissions merge(struct cs_arena *arena, struct cs_submissions rough,
                                   struct cs_submissions better, int64_t now)
{
    struct cs_submissions all = {CS_NEW(arena, struct cs_submission, rough.count + better.count),
                                 0};
    CS_EACH (job, better)
        all.at[all.count++] = *job;
    struct cs_map by_id = index_by_id(arena, all);
    CS_EACH (job, rough) {
        struct cs_submission *same = cs_map_get(&by_id, job->id);
        if (!same)
            all.at[all.count++] = *job;
        else if (same->eligible && job->eligible <= same->started)
            same->eligible = CS_MAX(same->eligible, job->eligible);
    }
    CS_SORT(all, last_first);
    return trimmed(arena, ended_since(all, now - CS_SUBMISSIONS_SPAN));
}

void cs_wait_record_add(struct cs_arena *arena, struct cs_wait_record *record,
                        struct cs_submissions ended, int64_t now)
{
    record->ended = merge(arena, record->ended, ended, now);
}

/* A job list, held against the record. */
struct comparison {
    struct cs_arena *arena;
    int64_t before, now; /* when the record's list and this one were taken */
    struct cs_map listed, just_ended;
};

static struct comparison compare(struct cs_arena *arena, const struct cs_wait_record *record,
                                 const struct cs_snapshot *snapshot)
{
    int64_t now = snapshot->info[CS_JOB_LIST].taken_at;
    return (struct comparison){arena, record->listed_at, now, index_by_id(arena, record->listed),
                               index_by_id(arena, ended_since(record->ended, now - CLOCK_SLACK))};
}

/* Accounting may be newer than the list. */
static bool goes_on(const struct comparison *lists, const struct cs_job *job)
{
    const struct cs_submission *ended = cs_map_get(&lists->just_ended, job->id);
    return job->state != CS_JOB_OTHER &&
           !(ended && (ended->ended > lists->now || (job->start && ended->started == job->start)));
}

/* `seen` is the job in the earlier list, or NULL. One that was held or running there has become
 * free to start since, and this list may not tell when. */
static bool is_newly_free(const struct cs_job *job, const struct cs_submission *seen)
{
    return !job->eligible && seen && (!seen->eligible || seen->started);
}

static int64_t eligible_of(const struct comparison *lists, const struct cs_job *job,
                           const struct cs_submission *seen)
{
    if (job->eligible)
        return job->eligible;
    if (is_newly_free(job, seen))
        return lists->now;
    return seen ? CS_MAX(seen->eligible, job->submitted) : job->submitted;
}

static void infer_start(const struct comparison *lists, struct cs_submission *job)
{
    int64_t earliest = CS_MIN(CS_MAX(job->eligible, lists->before), lists->now);
    if (lists->now - earliest > CS_MAX(START_GAP, earliest - job->eligible))
        job->eligible = 0;
    job->started = job->eligible ? (earliest + lists->now) / 2 : lists->now;
}

static struct cs_submission submission_of(const struct comparison *lists, const struct cs_job *job)
{
    const struct cs_request *request = job->request;
    int64_t asked = CS_MIN(cs_product(request->tasks, request->cores_per_task), CS_MAX_COUNT);
    struct cs_submission row = {
        .id = job->id,
        .user = job->user,
        .queue = job->queue && strchr(job->queue, ',') ? cs_before(lists->arena, job->queue, ",")
                                                       : job->queue,
        .gpu_type = request->gpu_type,
        .cores = job->cores > 0 ? job->cores : CS_MAX(asked, 1),
        .nodes = job->nodes,
        .gpus = job->gpus,
        .memory = job->memory,
        .seconds = request->time_limit,
    };
    if (job->ineligible)
        return row;
    bool waits = job->state == CS_JOB_PENDING;
    const struct cs_submission *seen =
        waits && job->eligible ? NULL : cs_map_get(&lists->listed, job->id);
    if (!waits && seen && seen->started && (!job->start || job->start == seen->started)) {
        row.eligible = seen->eligible;
        row.started = seen->started;
        return row;
    }
    seen = seen ? seen : cs_map_get(&lists->listed, job->array_id);
    row.eligible = eligible_of(lists, job, seen);
    if (waits) {
        row.eligible = row.eligible ? row.eligible : lists->now;
        return row;
    }
    row.started = job->start;
    if (!row.started)
        infer_start(lists, &row);
    bool is_vague = is_newly_free(job, seen) && row.started - lists->before > START_GAP;
    row.eligible = is_vague ? 0 : CS_MIN(row.eligible, row.started);
    return row;
}

/* A waiting job that leaves may have run meanwhile or not, so only those that ran tell anything. */
static struct cs_submissions departed(const struct comparison *lists, struct cs_submissions before,
                                      const struct cs_map *present)
{
    struct cs_submissions ended = {0};
    int64_t gap = lists->now - lists->before;
    CS_EACH (job, before) {
        if (!job->started || !job->eligible || cs_map_get(present, job->id) ||
            gap > CS_MAX(END_GAP, lists->before - job->started))
            continue;
        struct cs_submission *gone = CS_PUSH_MOVING(lists->arena, ended);
        *gone = *job;
        gone->ended = lists->before + gap / 2;
        if (job->seconds > 0)
            gone->ended = CS_MIN(gone->ended, cs_sum(job->started, job->seconds));
        gone->ended = CS_MAX(gone->ended, CS_MAX(lists->before, job->started));
    }
    return ended;
}

bool cs_wait_record_observe(struct cs_arena *arena, struct cs_wait_record *record,
                            const struct cs_snapshot *snapshot)
{
    if (!cs_jobs_visible(snapshot, NULL) ||
        snapshot->info[CS_JOB_LIST].taken_at <= record->listed_at)
        return false;
    struct comparison lists = compare(arena, record, snapshot);
    struct cs_submissions listed = {0};
    struct cs_map present = {0};
    /* Where an array has both, its free tasks come first and stand for it. */
    for (int is_held = 0; is_held <= 1; is_held++)
        CS_EACH (job, snapshot->jobs.jobs) {
            bool waits = job->state == CS_JOB_PENDING;
            const char *id = waits && job->array_id ? job->array_id : job->id;
            if (job->ineligible != is_held || (waits && job->eligible) || !goes_on(&lists, job) ||
                !cs_map_mark(arena, &present, id))
                continue;
            struct cs_submission *row = CS_PUSH_MOVING(arena, listed);
            *row = submission_of(&lists, job);
            row->id = id;
        }
    record->ended =
        merge(arena, departed(&lists, record->listed, &present), record->ended, lists.now);
    record->listed = listed.count <= MOST_LISTED ? listed : (struct cs_submissions){0};
    record->listed_at = listed.count <= MOST_LISTED ? lists.now : 0;
    return listed.count <= MOST_LISTED;
}

struct cs_submissions cs_wait_record_join(struct cs_arena *arena,
                                          const struct cs_wait_record *record,
                                          const struct cs_snapshot *snapshot)
{
    struct comparison lists = compare(arena, record, snapshot);
    struct cs_submissions all = {
        CS_NEW(arena, struct cs_submission, record->ended.count + snapshot->jobs.jobs.count), 0};
    CS_EACH (job, record->ended)
        all.at[all.count++] = *job;
    CS_EACH (job, snapshot->jobs.jobs)
        if (!job->ineligible && goes_on(&lists, job))
            all.at[all.count++] = submission_of(&lists, job);
    return all;
}
