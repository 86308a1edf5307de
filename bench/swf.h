/* A cluster's job log in the Standard Workload Format of the Parallel Workloads Archive. */
#ifndef CLUSTERSTAT_BENCH_SWF_H
#define CLUSTERSTAT_BENCH_SWF_H

#include <stdio.h>

#include "clusterstat/base/error.h"
#include "clusterstat/base/units.h"

#define SWF_COMPLETED 1 /* a job's status */

/* Times are seconds, `submit` from the log's start. A field that the log lacks is -1. */
struct swf_job {
    int64_t number, submit, wait, run, cores, limit, status, user, queue;
};

struct swf_log {
    CS_LIST(struct swf_job) jobs; /* in the log's order, which is that of submission */
    int64_t cores;                /* of the cluster, or -1 */
};

/* Leaves out the jobs that lack a wait, a run time, cores or a limit. */
int swf_read(struct cs_arena *arena, FILE *stream, struct swf_log *log, struct cs_error *error);

#endif
