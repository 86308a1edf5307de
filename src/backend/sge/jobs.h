/* Lists of jobs from qstat -r, of everybody or of some users. */
#ifndef CLUSTERSTAT_SGE_JOBS_H
#define CLUSTERSTAT_SGE_JOBS_H

#include "requests.h"

/* The query for every user's jobs. */
#define SGE_ALL_JOBS "sge.jobs"

/* Is shown each row that becomes a job, in the jobs' order. */
struct sge_job_hook {
    void (*visit)(void *context, const struct sge_element *row, const struct sge_request *request);
    void *context;
    const struct cs_map *numbers; /* if not NULL, other jobs may be left out */
};

/* `users` and `states` are the values of -u and -s. */
void sge_start_job_list(struct cs_collection *collection, const char *name, const char *users,
                        const char *states);
/* In every state, and with their projects. */
void sge_start_extended_job_list(struct cs_collection *collection, const char *name,
                                 const char *users);
/* Into the snapshot's jobs part. `hook` may be NULL. A list can be read again only after a
 * reading with the hook's `numbers`. */
int sge_read_job_list(struct cs_collection *collection, const char *name,
                      const struct sge_job_hook *hook, struct cs_error *error);

#endif
