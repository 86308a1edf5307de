#include "job_rows.h"

#include <string.h>

#include "clusterstat/base/text.h"
#include "clusterstat/session/progress.h"

enum {
    MOST_TRIALS = 20000 /* jobs times hosts that are examined at once: a few milliseconds */
};

struct known_brief {
    const char *state_text;
    struct cs_brief brief;
};

/* The scheduler's reasons are few, interned and slow to read, so each is read once. */
struct briefs {
    struct cs_numbering keys;
    CS_LIST(struct known_brief) known;
};

static struct cs_brief listed_brief(struct cs_arena *arena, const struct cs_session *session,
                                    struct briefs *briefs, const struct cs_job *job)
{
    /* Besides the state, a backend's brief reads only these. The last stands for the number of
     * queues in its request, which lies elsewhere in memory. */
    const bool facts[] = {job->ineligible, job->awaits != NULL, job->priority > 0,
                          job->queue && strchr(job->queue, ',')};
    uint64_t key = (uintptr_t)job->reason;
    for (size_t i = 0; i < CS_COUNT_OF(facts); i++)
        key = key << 1 | facts[i];
    size_t number = cs_number_of_key(arena, &briefs->keys, key);
    bool is_new = number == briefs->known.count;
    struct known_brief *known = is_new ? CS_PUSH(arena, briefs->known) : &briefs->known.at[number];
    if (is_new || known->state_text != job->state_text)
        *known = (struct known_brief){job->state_text, cs_session_brief(arena, session, job)};
    return known->brief;
}

static enum cs_standing standing_of(const struct cs_job *job, const struct cs_brief *brief)
{
    if (job->state != CS_JOB_PENDING)
        return job->state == CS_JOB_RUNNING     ? CS_RUNS
               : job->state == CS_JOB_SUSPENDED ? CS_IS_SUSPENDED
                                                : CS_IS_OTHER;
    if (brief->verdict < CS_ACTION)
        return CS_WAITS;
    return brief->kind == CS_BLOCKER_HOLD ? CS_IS_HELD : CS_IS_STUCK;
}

static bool is_unexamined(const struct cs_job_row *row)
{
    return row->job->state == CS_JOB_PENDING && !row->brief.is_final;
}

static void count(struct cs_job_rows *rows, struct cs_job_row *row)
{
    row->standing = standing_of(row->job, &row->brief);
    rows->counts[row->standing] += row->job->copies;
    rows->unexamined += is_unexamined(row);
    rows->unexplained += row->brief.is_final && !row->brief.text;
}

static void set_brief(struct cs_job_rows *rows, struct cs_job_row *row, struct cs_brief brief)
{
    rows->counts[row->standing] -= row->job->copies;
    rows->unexamined -= is_unexamined(row);
    row->brief = brief;
    count(rows, row);
}

static void sum_up(struct cs_job_row *row)
{
    static const int weights[CS_STANDING_COUNT] = {
        [CS_IS_STUCK] = 5, [CS_RUNS] = 4, [CS_IS_SUSPENDED] = 3, [CS_IS_HELD] = 2, [CS_WAITS] = 1};
    struct cs_array_row *array = row->array;
    const struct cs_job_row *lead = array->tasks.at;
    memset(array->counts, 0, sizeof array->counts);
    array->waiter = NULL;
    CS_EACH (task, array->tasks) {
        array->counts[task->standing] += task->job->copies;
        /* Of running tasks, the last to end. */
        if (weights[task->standing] > weights[lead->standing] ||
            (task->standing == lead->standing && task->job->end > lead->job->end))
            lead = task;
        if (task->job->state == CS_JOB_PENDING &&
            (!array->waiter || task->standing > array->waiter->standing))
            array->waiter = task;
    }
    *row = *lead;
    row->array = array;
}

static void examine(struct cs_job_rows *rows, struct cs_job_row *row)
{
    if (!is_unexamined(row))
        return;
    if (!rows->matcher)
        rows->matcher = cs_matcher_new(rows->arena, rows->occupancy);
    set_brief(rows, row, cs_brief_of_row(rows->matcher, row->job, row->brief));
}

void cs_job_row_examine(struct cs_job_rows *rows, struct cs_job_row *row)
{
    if (!row->array) {
        examine(rows, row);
        return;
    }
    size_t before = rows->unexamined;
    CS_EACH (task, row->array->tasks)
        examine(rows, task);
    if (rows->unexamined < before)
        sum_up(row);
}

/* Marks a row's tasks that wait for a job in `stuck`, and adds the row if none of it will start.
 * That map has rows by the ids of jobs and arrays. */
static void pass_on_stuckness(struct cs_job_rows *rows, struct cs_map *stuck,
                              struct cs_job_row *row)
{
    struct cs_job_row *first = row->array ? row->array->tasks.at : row;
    struct cs_job_row *end = first + (row->array ? row->array->tasks.count : 1);
    bool all_stuck = true;
    for (struct cs_job_row *task = first; task < end; task++) {
        const struct cs_job_row *ahead =
            cs_waits_for_job(task) && !task->note ? cs_map_get(stuck, task->awaits) : NULL;
        if (ahead) {
            struct cs_brief brief = CS_FINAL_BRIEF(DEPENDENCY, ACTION, "behind a stuck job");
            brief.inferred = ahead->brief.inferred;
            set_brief(rows, task, brief);
        }
        all_stuck &= task->standing == CS_IS_HELD || task->standing == CS_IS_STUCK;
    }
    if (all_stuck)
        cs_map_put(rows->arena, stuck, row->array ? row->job->array_id : row->job->id, first);
}

/* Its id is in the punctuation of a task's: "9_*", "9.*", "9[*]". */
static void name_array(struct cs_arena *arena, struct cs_array_row *array,
                       const struct cs_job *task)
{
    const char *index =
        cs_starts_with(task->id, task->array_id) ? task->id + strlen(task->array_id) : "";
    size_t stem = cs_less(strlen(task->name), strlen(index));
    array->id = cs_format(arena, "%s%.1s*%s", task->array_id, index, *index == '[' ? "]" : "");
    array->name = *index == '[' && cs_equal(task->name + stem, index)
                      ? cs_copy_n(arena, task->name, stem)
                      : task->name;
}

static void finish(struct cs_job_rows *rows, struct cs_job_row *all, struct cs_job_row *end)
{
    if (rows->unexamined && rows->unexamined * rows->occupancy->hosts.count <= MOST_TRIALS)
        for (struct cs_job_row *row = all; row < end; row++)
            cs_job_row_examine(rows, row);
    /* A job waits for an earlier one, so one pass follows a chain. */
    struct cs_map stuck = {0};
    for (struct cs_job_row *row = all; row < end; row++) {
        pass_on_stuckness(rows, &stuck, row);
        const struct cs_array_row *array = row->array;
        if (!array)
            continue;
        sum_up(row);
        if (array->tasks.count == 1 && row->job->copies == 1 &&
            !(array->progress && array->progress->tasks > 1))
            row->array = NULL;
    }
}

/* `notes` is NULL for a job that is not the viewer's. */
static void read_job(struct cs_job_row *row, const struct cs_job_notes *notes,
                     const struct cs_job *job)
{
    *row = (struct cs_job_row){.job = job, .awaits = job->awaits};
    if (!notes)
        return;
    if (job->state != CS_JOB_PENDING) {
        row->note = cs_map_get(&notes->progress, job->array_id ? job->array_id : job->id);
    } else if ((row->note = cs_note_on_wait(notes, job))) {
        row->brief = row->note->brief;
        row->awaits = row->note->awaits;
    }
}

/* False if its array already has a row. */
static bool join_array(struct cs_arena *arena, struct cs_map *arrays,
                       const struct cs_job_notes *notes, struct cs_job_row *task)
{
    const char *id = task->job->array_id;
    struct cs_array_row *array = CS_MAP_ITEM(arena, arrays, id, struct cs_array_row);
    *CS_PUSH(arena, array->tasks) = *task;
    if (array->tasks.count > 1)
        return false;
    name_array(arena, array, task->job);
    array->progress = notes ? cs_map_get(&notes->progress, id) : NULL;
    task->array = array;
    return true;
}

/* 50,000 jobs are more than the processor's cache holds, so each is visited only once. */
struct cs_job_rows *cs_job_rows_new(struct cs_arena *arena, const struct cs_scene *scene,
                                    const struct cs_job_notes *notes, struct cs_rows jobs)
{
    struct cs_job_rows *rows = CS_NEW(arena, struct cs_job_rows, 1);
    struct cs_job_row *all = CS_NEW(arena, struct cs_job_row, jobs.count), *next = all;
    struct cs_rows own = {0}, others = {jobs.at, 0};
    struct briefs briefs = {0};
    struct cs_map arrays = {0};
    *rows = (struct cs_job_rows){.arena = arena, .occupancy = scene->occupancy};
    CS_EACH (each, jobs) {
        const struct cs_job *job = *each;
        bool is_own = cs_equal(job->user, scene->occupancy->credentials.viewer.name);
        read_job(next, is_own ? notes : NULL, job);
        if (job->state == CS_JOB_PENDING && !next->note)
            next->brief = listed_brief(arena, scene->session, &briefs, job);
        count(rows, next);
        if (job->array_id && !join_array(arena, &arrays, is_own ? notes : NULL, next))
            continue;
        *(is_own ? CS_PUSH(arena, own) : &others.at[others.count++]) = next++;
    }
    rows->has_own = own.count;
    rows->has_others = others.count;
    rows->rows = (struct cs_rows){jobs.at, own.count + others.count};
    if (own.count) {
        memmove(jobs.at + own.count, others.at, others.count * sizeof *others.at);
        memcpy(jobs.at, own.at, own.count * sizeof *own.at);
    }
    finish(rows, all, next);
    return rows;
}
