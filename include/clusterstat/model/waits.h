/* How a cluster's recent jobs fared in line, and what that foretells for another. */
#ifndef CLUSTERSTAT_MODEL_WAITS_H
#define CLUSTERSTAT_MODEL_WAITS_H

#include "clusterstat/base/arena.h"
#include "clusterstat/base/units.h"

/* One job or task of anybody's, without its name. A time is 0 until it has come. */
struct cs_submission {
    const char *id; /* as in the job list */
    const char *user;
    const char *queue;    /* where it ran; while it waits, the first that it asks for */
    const char *gpu_type; /* NULL: any, or not known */
    /* In all. `cores` is known; the others may be CS_UNKNOWN, and `seconds` CS_UNLIMITED. */
    int64_t cores, nodes, gpus, memory, seconds;
    /* When nothing of its own held it back, or else when it was submitted. It is 0 for a job that
     * has started after an unknown wait: that takes room, and is no sample of waiting. */
    int64_t eligible;
    int64_t started; /* stays 0 if it was cancelled while it waited */
    int64_t ended;
};

struct cs_submissions {
    struct cs_submission *at;
    size_t count;
};

enum cs_forecast_basis {
    CS_NO_FORECAST,
    CS_FROM_PLAN,
    CS_FROM_HISTORY,
    CS_FROM_BOTH
};

/* All zero where there is none. */
struct cs_forecast {
    enum cs_forecast_basis basis;
    int64_t likely;  /* the median start */
    int64_t by;      /* the start that nine in ten such jobs keep */
    int64_t samples; /* the past jobs that it rests on */
};

#define CS_TELLING_FORECASTS 20 /* a track record of fewer says little */

/* The forecaster replayed over a cluster's recent jobs that waited. */
struct cs_track_record {
    int64_t forecasts;         /* 0: there is no record */
    double within_twice, kept; /* shares of those: near `likely`, and started before `by` */
};

#endif
