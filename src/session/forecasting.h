/* What the forecasts for new jobs and for waiting ones share. */
#ifndef CLUSTERSTAT_SESSION_FORECASTING_H
#define CLUSTERSTAT_SESSION_FORECASTING_H

#include "clusterstat/match/closures.h"
#include "clusterstat/session/forecasts.h"

/* Starts with its arena and session. The first forecast fills in the rest. */
struct cs_forecasting {
    struct cs_arena *arena;
    const struct cs_session *session;
    struct cs_closures *closures;
    struct cs_forecaster *forecaster;
    struct cs_submissions submissions;
    struct cs_map runs; /* for cs_expected_end() */
    const char *caveat; /* for every forecast, where the track record is poor; else NULL */
};

/* When something will likely have happened, and when nine times in ten. 0: not known. */
struct cs_times {
    int64_t likely, by;
};

/* A job that would wait. */
struct cs_waiter {
    const struct cs_request *request;
    const struct cs_match *match;
    struct cs_blockers blockers;
    const struct cs_job *job, *listed; /* NULL for a new one */
    struct cs_times eligible;          /* when nothing of its own holds it back; 0 for a held one */
};

/* For a job that only the scheduler's next passes keep from starting at this time. */
static inline struct cs_forecast cs_forecast_at_once(int64_t time)
{
    return (struct cs_forecast){CS_FROM_PLAN, time, time + 2 * CS_MINUTE, 0};
}

/* forecasting.c */

/* None for a job that waits for somebody to act, or for a time that is not known. */
struct cs_forecast cs_forecast_waiter(struct cs_forecasting *forecasting, struct cs_waiter waiter);
/* Of a job with this start: by its user's recent jobs of the same size and limit, and by that
 * limit. */
struct cs_times cs_expected_end(struct cs_forecasting *forecasting, const struct cs_job *job,
                                struct cs_times start);
/* Whether `changed` gains enough over `before` to be advised. */
bool cs_is_sooner(struct cs_forecast changed, struct cs_forecast before, int64_t now);

/* The longest limit that people would type, from an eighth to a half of the request's, that `helps`
 * accepts; its last call is then for that one. NULL if there is none. */
const struct cs_request *
cs_shorten_limit(struct cs_arena *arena, const struct cs_request *request,
                 bool (*helps)(void *context, const struct cs_request *shorter), void *context);
const char *cs_limit_change_text(struct cs_arena *arena, const struct cs_request *shorter);

/* forecast_jobs.c */

/* For a script whose request has a deferral. It asks about the waiting jobs that it depends on. */
struct cs_times cs_when_script_is_eligible(struct cs_forecasting *forecasting,
                                           const struct cs_script *script);

#endif
