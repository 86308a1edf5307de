/* The part of a backend that tells how jobs are doing and how they ended. */
#ifndef CLUSTERSTAT_BACKEND_LIFE_OPS_H
#define CLUSTERSTAT_BACKEND_LIFE_OPS_H

#include "clusterstat/backend/backend.h"
#include "clusterstat/model/history.h"
#include "clusterstat/model/inquiry.h"

struct cs_option_sets {
    struct cs_names *at;
    size_t count;
};

struct cs_life_reading {
    struct cs_lives lives;
    /* Why accounting did not answer, as a clause: "accounting is turned off". `lives` then has only
     * what the scheduler still remembers. NULL if it answered. */
    const char *no_accounting;
    bool accounting_may_return; /* that is an outage, so asking again could help */
    /* Seconds for which the scheduler itself keeps a task that has ended; 0 if that is not known.
     */
    int64_t keeps_tasks_for;
    /* Where accounting lags or omits jobs: the highest number that may have been given out. Up to
     * it, a job that is in neither place cannot be denied. Else 0. */
    int64_t highest_number;
    /* Arrays of which only accounting tells, where that lags and does not record their size. */
    struct cs_names unsized_arrays;
    struct cs_names warnings;
};

/* Who may read everybody's jobs in accounting. */
enum cs_readers {
    CS_ALL_READ,
    CS_SOME_READ,      /* or this user cannot find out */
    CS_READERS_UNKNOWN /* in an outage */
};

/* How much is wanted of a job that has not ended. Each costs more than the one before. */
enum cs_life_depth {
    CS_LIFE_STATE,     /* only that it goes on, for a poll */
    CS_LIFE_ALL_TASKS, /* an array's ended tasks too; `no_accounting` says if some may be missing */
    CS_LIFE_USE        /* also what it has used, which may call its nodes */
};

/* The collection's snapshot has the configuration and the hosts, and is not to be changed. All
 * results live in `arena`. */
struct cs_life_ops {
    /* The jobs with these ids, which have passed `is_job_id`, in any state. An array's id gives its
     * tasks, and of an id that was reused only the newest job counts. The scheduler is asked first,
     * and accounting only about what needs it, in a number of commands that does not grow with the
     * jobs. Fails if the scheduler did not answer. */
    int (*read_jobs)(struct cs_collection *collection, struct cs_names ids,
                     enum cs_life_depth depth, struct cs_arena *arena,
                     struct cs_life_reading *reading, struct cs_error *error);
    /* A user's jobs that ended from `since` on, in any order, without asking for older ones. Fails
     * if neither accounting nor the scheduler answered. */
    int (*read_finished)(struct cs_collection *collection, const char *user, int64_t since,
                         struct cs_arena *arena, struct cs_life_reading *reading,
                         struct cs_error *error);
    /* Adds everybody's jobs that ended between these times, and perhaps others, in any order; an
     * `until` of 0 is now. The answers that a capture keeps have no job's name, path or command.
     * Fails if accounting did not answer, or the query would be too heavy for the scheduler. */
    int (*read_submissions)(struct cs_collection *collection, int64_t since, int64_t until,
                            struct cs_arena *arena, struct cs_submissions *ended,
                            struct cs_error *error);
    /* Whatever the caller's own rights. NULL where it is those who may read the job list. */
    enum cs_readers (*find_readers)(struct cs_collection *collection);
    int64_t accounting_lag;    /* seconds for which a job that has ended may be in neither place */
    const char *default_names; /* that it gives jobs with no name or script file, between blanks */

    /* These give words to print, and nothing runs them. */
    struct cs_names (*format_cancel)(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                     const char *id);
    /* The submit options that run these tasks of an array again. There are several sets where one
     * cannot name them all. `indices` are sorted, and there is at least one. */
    struct cs_option_sets (*format_tasks)(struct cs_arena *arena,
                                          const struct cs_snapshot *snapshot,
                                          const struct cs_life *task, const int64_t *indices,
                                          size_t count);
    /* The submit options by which a job like this one asks for `amount` in all. `what` is
     * CS_CHANGE_TIME, CS_CHANGE_MEMORY or CS_CHANGE_CORES. Empty if no option does just that. */
    struct cs_names (*format_amount)(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                     const struct cs_life *like, enum cs_change what,
                                     int64_t amount);
    /* Where those options state memory for each of several parts of the job, what such a part is
     * called: "slot". Else NULL. */
    const char *(*memory_part)(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                               const struct cs_life *like);
    /* Where it is not known in which form the job asked, a clause with the options for the forms
     * that format_amount() does not cover. Else NULL. It may be NULL itself. */
    const char *(*other_forms)(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                               const struct cs_life *like, enum cs_change what, int64_t amount);
};

#endif
