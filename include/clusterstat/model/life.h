/* A job's life: what it asked for, how it is doing, and how it ended. */
#ifndef CLUSTERSTAT_MODEL_LIFE_H
#define CLUSTERSTAT_MODEL_LIFE_H

#include "clusterstat/model/jobs.h"

enum cs_ending {
    CS_NOT_ENDED,
    CS_ENDED_COMPLETED,
    CS_ENDED_FAILED, /* by its own exit status, by a signal, or because it could not be started */
    CS_ENDED_OUT_OF_MEMORY,
    CS_ENDED_TIMEOUT,
    CS_ENDED_CANCELLED,
    CS_ENDED_PREEMPTED,
    CS_ENDED_NODE_FAILURE,
    CS_ENDED_UNKNOWN,
    CS_ENDING_COUNT
};

/* One job, one task of an array, or those of its tasks that never started. A requeued job has one
 * of these, for its last run. A text is NULL, a time 0 and a quantity CS_UNKNOWN where not known.
 */
struct cs_life {
    const char *id;       /* as users write it, and as in the job list */
    const char *array_id; /* the array that it belongs to, or NULL */
    const char *tasks;    /* its indices in that array, as base/ranges.h reads them */
    int64_t copies;       /* how many those are; else 1 */
    const char *name, *user, *queue;
    const char *script;    /* its path */
    const char *hosts;     /* folded: "c[001-004]" */
    const char *directory; /* where it runs */
    /* Absolute, with the scheduler's patterns resolved; NULL if one could not be. */
    const char *stdout_path, *stderr_path;
    bool log_comes_at_end; /* until the job ends, the scheduler keeps its output elsewhere */

    enum cs_job_state state; /* where it has not ended */
    enum cs_ending ending;
    bool ending_inferred;     /* from the figures: the scheduler does not record it as such */
    const char *cancelled_by; /* a user's name */
    const char *remark;       /* a sentence: "Step 2 was killed for want of memory." */
    int64_t exit_code;        /* never 0 for a job that was killed */
    int64_t signal;           /* only a real one */
    int64_t requeues;
    enum cs_ending requeued_for; /* how its previous run ended, if that is known */

    int64_t submitted; /* for the first time. With `id` it tells jobs apart, as ids are reused. */
    int64_t eligible;  /* when nothing of its own held it back any more */
    int64_t started, ended;
    int64_t ends_by; /* of a running job: when its time limit runs out */

    /* In all: what it was given or, if it has not started, asked for. `seconds` may be
     * CS_UNLIMITED.
     */
    struct {
        int64_t cores, nodes, gpus, memory, seconds;
    } requested;
    const char
        *native; /* what format_amount() needs of the request as written; kept with the job */
    int64_t least_cores; /* that the scheduler hands out on one node, as with threads; 0: one */
    struct {
        double cpu_seconds; /* negative: not known */
        int64_t memory;     /* the peak, over all its nodes */
        int64_t seconds;    /* of running, without the time that it was suspended */
    } used;
    bool memory_is_sampled; /* so a brief peak may have been missed */
    bool memory_is_virtual; /* both figures are of address space */
};

struct cs_lives {
    struct cs_life *at;
    size_t count;
};

/* What to ask for next time, with what that rests on. */
struct cs_life_advice {
    const char *text;
    struct cs_names options; /* the submit command's; empty where there is only evidence */
};

struct cs_life_advices {
    struct cs_life_advice *at;
    size_t count;
};

/* Appends one job of which nothing is known. The address holds until the next is added. */
struct cs_life *cs_life_add(struct cs_arena *arena, struct cs_lives *lives);
const char *cs_ending_name(enum cs_ending ending); /* as in the JSON; NULL for CS_NOT_ENDED */

#endif
