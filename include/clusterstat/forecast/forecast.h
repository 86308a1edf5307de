/* When a job will start: a plan of the line, corrected by how similar jobs lately fared. */
#ifndef CLUSTERSTAT_FORECAST_FORECAST_H
#define CLUSTERSTAT_FORECAST_FORECAST_H

#include "clusterstat/match/match.h"
#include "clusterstat/model/waits.h"

/* The occupancy gives the time, the queues' sizes and shared hosts, and from its job list the
 * scheduler's order. `submissions` are everybody's, finished, running and waiting alike; the
 * waiting ones come in the job list's order. Leave out jobs that are held or wait for another. Both
 * must outlive the forecaster, which lives in `arena`. Making one takes tens of milliseconds on a
 * large cluster, so keep it. */
struct cs_forecaster *cs_forecaster_new(struct cs_arena *arena,
                                        const struct cs_occupancy *occupancy,
                                        struct cs_submissions submissions);

struct cs_forecast_question {
    /* Its user, queue and sizes. A waiting job has its `id` and `eligible` too. */
    struct cs_submission job;
    const struct cs_job *listed;  /* a waiting job's row in the job list; NULL for a new one */
    const struct cs_match *match; /* what the matcher found for it; may be NULL */
    int64_t not_before;           /* its begin time, or when its dependency should end; or 0 */
};

/* Times are not rounded, and now <= likely <= by. There is none for a queue without hosts, or if
 * the match's verdict is CS_NEVER or CS_ACTION. Reservations and calendars are the caller's to
 * heed, through `not_before`. */
struct cs_forecast cs_forecast_start(struct cs_forecaster *forecaster,
                                     const struct cs_forecast_question *question);

/* Of the latest jobs that waited over five minutes, each forecast as of its submission. */
struct cs_track_record cs_forecaster_track_record(struct cs_forecaster *forecaster);

/* A histogram's bars: under 1 min, 10 min, 1 h, 4 h, 12 h and 2 days, and the rest. */
#define CS_WAIT_BARS 7
extern const int64_t cs_wait_bar_ends[CS_WAIT_BARS - 1];

/* The waits of the jobs of one kind that have started in one queue. */
struct cs_wait_summary {
    const char *queue;
    const char *kind;             /* "small", "whole node", "several nodes", "GPU" or a GPU type */
    int64_t samples, median, p90; /* jobs; seconds */
    int64_t bars[CS_WAIT_BARS];
};

struct cs_wait_summaries {
    struct cs_wait_summary *at;
    size_t count;
};

/* In the order of the occupancy's queues, without those that are hidden. */
struct cs_wait_summaries cs_recent_waits(struct cs_arena *arena,
                                         const struct cs_occupancy *occupancy,
                                         struct cs_submissions submissions);

#endif
