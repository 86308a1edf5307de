/* The job list as people read it: a row for each job or array, and how each stands. */
#ifndef CLUSTERSTAT_TUI_JOB_ROWS_H
#define CLUSTERSTAT_TUI_JOB_ROWS_H

#include "clusterstat/report/table.h"
#include "job_notes.h"

/* In the order of the title. */
enum cs_standing {
    CS_RUNS,
    CS_WAITS,
    CS_IS_HELD,
    CS_IS_STUCK, /* it will never start, or not before somebody mends something */
    CS_IS_SUSPENDED,
    CS_IS_OTHER,
    CS_STANDING_COUNT
};

/* An array's row is a copy of that of the task which matters most. */
struct cs_job_row {
    const struct cs_job *job;
    enum cs_standing standing;
    struct cs_brief brief;          /* of a pending job */
    const char *awaits;             /* the job that it waits for, or NULL */
    const struct cs_job_note *note; /* may be NULL */
    struct cs_array_row *array;     /* NULL for a single job or task */
};

struct cs_array_row {
    const char *id;   /* "9_*" */
    const char *name; /* without the index that a task's may end in */
    CS_LIST(struct cs_job_row) tasks;
    int64_t counts[CS_STANDING_COUNT];
    const struct cs_job_row *waiter;    /* the worst off of those that wait, or NULL */
    const struct cs_job_note *progress; /* may be NULL */
};

struct cs_job_rows {
    struct cs_arena *arena;
    const struct cs_occupancy *occupancy;
    struct cs_rows rows;               /* of cs_job_row */
    int64_t counts[CS_STANDING_COUNT]; /* each task counts */
    size_t unexamined;                 /* waiting jobs that may yet turn out to be stuck */
    size_t unexplained;                /* and those that have been examined in vain */
    bool has_own, has_others;          /* jobs of the viewer, and of anybody else */
    struct cs_matcher *matcher;        /* made on first need */
};

static inline const char *cs_job_row_name(const struct cs_job_row *row)
{
    return row->array ? row->array->name : row->job->name;
}

static inline bool cs_waits_for_job(const struct cs_job_row *row)
{
    return row->awaits && row->brief.kind == CS_BLOCKER_DEPENDENCY && row->standing == CS_WAITS;
}

/* The viewer's come first. The list of cs_jobs is overwritten with the rows. They last as long as
 * `arena`, the occupancy and `notes` all do. */
struct cs_job_rows *cs_job_rows_new(struct cs_arena *arena, const struct cs_scene *scene,
                                    const struct cs_job_notes *notes, struct cs_rows jobs);
/* Has the matcher look at a row for which the scheduler's word is not enough. On a large cluster
 * that is left until the row is on the screen. */
void cs_job_row_examine(struct cs_job_rows *rows, struct cs_job_row *row);

/* job_cells.c */

extern const struct cs_table_kind cs_job_rows_table;

/* "3 running, 3 waiting, 1 stuck" */
const char *cs_job_rows_tally(struct cs_arena *arena, const struct cs_job_rows *rows);
/* For an array whose tasks are not all alike: its progress, in place of its cells. Else NULL. */
const char *cs_job_row_banner(const struct cs_cell_context *context, const void *row);
/* The whole of what its cells may only begin, as a sentence. */
const char *cs_job_row_sentence(const struct cs_cell_context *context,
                                const struct cs_job_row *row);

#endif
