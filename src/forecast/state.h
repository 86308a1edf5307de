/* A cluster's jobs, replayed event by event. The state holds only what had happened by its `now`,
 * so nothing that reads it can look ahead. */
#ifndef CLUSTERSTAT_FORECAST_STATE_H
#define CLUSTERSTAT_FORECAST_STATE_H

#include <math.h>

#include "clusterstat/base/map.h"
#include "clusterstat/model/waits.h"

enum cs_axis {
    CS_AXIS_CORES,
    CS_AXIS_GPUS,
    CS_AXIS_MEMORY,
    CS_AXES
};

struct cs_moving_mean {
    float value, count;
};

/* Over jobs that have ended. */
struct cs_run_times {
    struct cs_moving_mean seconds, part; /* of the time limit */
};

/* One user's jobs in one queue. */
struct cs_user_state {
    struct cs_run_times runs;
    struct cs_replayed *oldest, *newest; /* the first that still waits; the last submitted */
    int64_t waiting, running, last_wait;
};

/* A user's jobs of one size and time limit. */
struct cs_series {
    struct cs_run_times runs;
    int64_t last_submitted, burst; /* how many have come with hardly a pause */
};

struct cs_replayed {
    struct cs_queue_state *queue;
    struct cs_user_state *user;
    struct cs_series *series;
    struct cs_replayed *next; /* its user's */
    int64_t eligible, started, ended;
    float size[CS_AXES];
    float limit;       /* seconds; 0: it has none */
    uint32_t copies;   /* the waiting tasks of an array are one job */
    bool is_untimed;   /* it started after a wait that is not known */
    uint32_t place;    /* in the scheduler's order; a lower one is served first */
    int64_t own_ahead; /* its user's waiting jobs with a lower place */
};

/* Jobs that have left are swept out only now and then. */
struct cs_replayed_list {
    struct cs_replayed **at;
    size_t count, left;
};

struct cs_overlap {
    const struct cs_queue_state *queue;
    float part[CS_AXES]; /* of that queue's capacity, which lies on the shared hosts */
};

struct cs_queue_state {
    double capacity[CS_AXES]; /* 0: it has none of that, or does not schedule it */
    double used[CS_AXES];
    CS_LIST(struct cs_overlap) overlaps;      /* the queues on its hosts, itself included */
    struct cs_replayed_list running, waiting; /* the latter by place */
    struct cs_map users;
    float usual_wait; /* a moving mean of cs_log_wait() */
};

struct cs_state {
    struct cs_arena *arena;
    int64_t now;
    struct cs_run_times runs;
    struct cs_numbering series_numbers;
    CS_LIST(struct cs_series *) series;
    uint32_t submitted;
};

/* A job that has yet to be submitted. */
struct cs_replayed cs_state_job(struct cs_state *state, struct cs_queue_state *queue,
                                const struct cs_submission *submission);
/* These happen at the state's `now`. A job may end without having started. */
void cs_state_submit(struct cs_state *state, struct cs_replayed *job);
void cs_state_start(struct cs_state *state, struct cs_replayed *job);
void cs_state_end(struct cs_state *state, struct cs_replayed *job);

/* The part of its limit for which anybody's job is expected to run. */
float cs_usual_part(const struct cs_state *state);
/* The seconds for which a job is expected to run from now, or from its start if it waits. */
float cs_time_left(const struct cs_state *state, const struct cs_replayed *job);

static inline bool cs_still_waits(const struct cs_replayed *job)
{
    return !job->started && !job->ended;
}

/* When its user's own jobs ahead of it will have started, if no more of them run at once than now.
 */
static inline float cs_own_backlog(const struct cs_state *state, const struct cs_replayed *job)
{
    return (float)job->own_ahead * cs_time_left(state, job) / (float)CS_MAX(job->user->running, 1);
}

/* Waits are compared by their ratio, with a minute added so that 1 s and 10 s are alike. */
static inline float cs_log_wait(double seconds)
{
    return logf(1 + (float)seconds / CS_MINUTE);
}

#endif
