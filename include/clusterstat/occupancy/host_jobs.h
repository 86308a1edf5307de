/* The jobs on each host. */
#ifndef CLUSTERSTAT_OCCUPANCY_HOST_JOBS_H
#define CLUSTERSTAT_OCCUPANCY_HOST_JOBS_H

#include "clusterstat/occupancy/occupancy.h"

struct cs_host_job {
    const struct cs_job *job;
    const struct cs_queue *queue; /* may be NULL */
    int64_t cores;                /* may be CS_UNKNOWN */
    int64_t end;                  /* CS_UNLIMITED: not known */
};

struct cs_host_jobs {
    CS_LIST(struct cs_host_job) *by_host;
    bool partial; /* some hosts' jobs are not all listed */
};

struct cs_host_jobs cs_host_jobs_of(struct cs_arena *arena, const struct cs_occupancy *occupancy);

/* When a running job's time limit, or else its queue's, runs out. 0: not known, or it has none. */
int64_t cs_running_until(const struct cs_occupancy *occupancy, const struct cs_job *job);

typedef enum cs_tristate cs_host_job_test(const struct cs_host_job *host_job, const void *context);

/* Of a host's used cores, those of the jobs that pass the test. May be CS_UNKNOWN. */
int64_t cs_host_jobs_cores(const struct cs_host_jobs *host_jobs,
                           const struct cs_occupancy *occupancy, const struct cs_host_use *use,
                           cs_host_job_test *test, const void *context);

#endif
