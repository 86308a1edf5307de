/* Plays a queue's line forward on its pooled cores, GPUs and memory. */
#ifndef CLUSTERSTAT_FORECAST_PLAN_H
#define CLUSTERSTAT_FORECAST_PLAN_H

#include "state.h"

/* Seconds from now, with predicted run times unless said otherwise. */
struct cs_plan {
    float room;       /* until the job would fit, with none ahead of it */
    float wait;       /* until its turn */
    float by_limits;  /* the same if every job ran to its limit */
    float backlog;    /* for which the jobs ahead would fill the queue */
    float size, free; /* parts of the queue, in what the job needs most of */
    float next_end;   /* until the first of the running jobs ends */
    float peer_age;   /* the longest that a job ahead, no larger and no longer, has waited so far */
};

struct cs_plan cs_plan_for(const struct cs_state *state, const struct cs_replayed *job);

#endif
