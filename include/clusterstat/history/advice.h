/* What to ask for next time, from what jobs of the same name or script have needed.
 * doc/users/jobs.md has the rules, and doc/developers/accuracy.md their back-test. */
#ifndef CLUSTERSTAT_HISTORY_ADVICE_H
#define CLUSTERSTAT_HISTORY_ADVICE_H

#include "clusterstat/backend/life_ops.h"

#define CS_ADVICE_WINDOW (30 * CS_DAY) /* of the past jobs that advice rests on */

struct cs_advice_question {
    /* A finished job, or one that is yet to be submitted and has only its names and `requested`. */
    struct cs_life job;
    bool keeps_cores;                  /* no option would change just their number */
    int64_t most_memory, most_seconds; /* that it could ask for; may be CS_UNLIMITED */
    const struct cs_life_ops *life_ops;
    const struct cs_snapshot *snapshot;
};

/* `past` are the finished jobs of the job's owner, of any kind. */
struct cs_life_advices cs_advise_from_history(struct cs_arena *arena, struct cs_lives past,
                                              const struct cs_advice_question *question);
/* The first of `past` that is of the job's kind and had its cores and GPUs, or NULL. */
const struct cs_life *cs_last_of_same_size(struct cs_lives past, const struct cs_life *job);
/* A sentence for a job of this name that waits for GPUs beside idle cores. NULL unless jobs of that
 * name have completed, and none of them with a GPU. */
const char *cs_hint_at_needless_gpus(struct cs_arena *arena, struct cs_lives past,
                                     const struct cs_advice_question *question);
/* The shorter time limit that is advised for a job, or 0. */
int64_t cs_shorter_time_limit(struct cs_lives past, const struct cs_life *job);

#endif
