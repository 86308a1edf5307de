/* What is kept of past jobs from one run to the next. */
#ifndef CLUSTERSTAT_MODEL_HISTORY_H
#define CLUSTERSTAT_MODEL_HISTORY_H

#include "clusterstat/model/life.h"
#include "clusterstat/model/waits.h"

/* One user's finished jobs. */
struct cs_history {
    struct cs_lives lives; /* the last to end first */
    /* Accounting has told of all that ended between these; both are 0 if it has never answered. */
    int64_t since, until;
};

/* The finished ones in a record; older ones are dropped. */
#define CS_MOST_SUBMISSIONS ((size_t)30000)

/* Everybody's recent submissions. */
struct cs_wait_record {
    struct cs_submissions ended; /* the last to end first */
    int64_t since, until;        /* as in a history */
    /* Of the last job list, what the next one will not tell: the jobs that had started, and those
     * that waited without an eligible time. A held one has no time at all, and an array's waiting
     * tasks go by its id. */
    struct cs_submissions listed;
    int64_t listed_at;
};

#endif
