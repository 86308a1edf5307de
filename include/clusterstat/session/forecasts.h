/* When jobs will start. These read the record of everybody's submissions, which may ask the
 * scheduler, but only if something waits that can be given a forecast. */
#ifndef CLUSTERSTAT_SESSION_FORECASTS_H
#define CLUSTERSTAT_SESSION_FORECASTS_H

#include "clusterstat/forecast/forecast.h"
#include "clusterstat/session/session.h"

/* Each adds forecasts, and what would start sooner. The first also puts the queues in which the
 * job would wait in the order of their forecasts. */
void cs_session_forecast_fits(struct cs_arena *arena, const struct cs_session *session,
                              struct cs_fit_answer *answer);
void cs_session_forecast_jobs(struct cs_arena *arena, const struct cs_session *session,
                              struct cs_why_answer *answer);

struct cs_waits_answer {
    struct cs_wait_summaries waits;
    struct cs_track_record track_record;
    struct cs_names warnings;
};

struct cs_waits_answer cs_session_waits(struct cs_arena *arena, const struct cs_session *session);

#endif
