/* A job as its user thinks of it: one life, or the tasks of an array summed up. */
#ifndef CLUSTERSTAT_MODEL_WHOLE_JOB_H
#define CLUSTERSTAT_MODEL_WHOLE_JOB_H

#include "clusterstat/model/life.h"

/* Run times are whole seconds, so a shorter one gives no useful ratio to the CPU time. */
#define CS_LEAST_MEASURED_RUN 10

/* What was used of what was given, as fractions that may exceed 1. Negative: not known. */
struct cs_efficiency {
    double cpu, memory, time;
};

struct cs_whole_job {
    /* An array has ended once all its tasks have, and then as most of those did that did not
     * complete. Its `requested` and `used` are the most of any one task. */
    struct cs_life life;
    struct cs_efficiency efficiency; /* an array's `cpu` is over all its tasks */
    struct cs_lives tasks;           /* empty unless it is an array */
    /* How many tasks have not ended, by state, and how many have, by ending. */
    int64_t in_state[CS_JOB_STATE_COUNT], ended_as[CS_ENDING_COUNT];
};

struct cs_indices {
    int64_t *at;
    size_t count;
};

struct cs_whole_job cs_whole_job_of(const struct cs_life *life);
/* Keeps `tasks`, of which there is at least one. */
struct cs_whole_job cs_whole_array(const char *id, struct cs_lives tasks);

/* Whether a job that ended so is known not to have completed. */
bool cs_ending_is_bad(enum cs_ending ending);
/* The sorted indices of the tasks that ended so or, for CS_NOT_ENDED, in any bad way. None if
 * there are over a million. */
struct cs_indices cs_task_indices(struct cs_arena *arena, struct cs_lives tasks,
                                  enum cs_ending ending);

#endif
