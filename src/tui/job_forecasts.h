/* The likely starts of the viewer's waiting jobs, which a child process works out. */
#ifndef CLUSTERSTAT_TUI_JOB_FORECASTS_H
#define CLUSTERSTAT_TUI_JOB_FORECASTS_H

#include "child.h"
#include "clusterstat/report/table.h"
#include "view.h"

/* Starts zeroed. */
struct cs_job_forecasts {
    struct cs_child child;
    struct cs_arena *arena; /* of these two; NULL until there is an answer */
    struct cs_map likely;   /* times, by the id of a job or an array */
    struct cs_page notes;   /* on what they are worth */
    bool asked;
    uint64_t generation; /* of the scene that was last asked in */
    double asked_at;     /* by cs_monotonic_seconds() */
};

/* For rows of cs_job, with a cs_job_forecasts as the context's `own`. */
extern const struct cs_column cs_likely_column;

/* Asks at most once a period. Gives the descriptor on which an answer is awaited, or -1. */
int cs_job_forecasts_ask(struct cs_job_forecasts *forecasts, const struct cs_scene *scene);
/* Once that is readable. A failure leaves no forecasts. */
void cs_job_forecasts_take(struct cs_job_forecasts *forecasts);
void cs_job_forecasts_free(struct cs_job_forecasts *forecasts);

#endif
