/* qstat -j takes 4 kB a job, and seconds of qmaster's time for thousands. So where a user has many
 * waiting jobs, one record stands for all those that the lists show to be alike. */
#ifndef CLUSTERSTAT_SGE_ALIKE_H
#define CLUSTERSTAT_SGE_ALIKE_H

#include "job_rows.h"

/* All zero: each job stands for itself. */
struct sge_alike {
    struct cs_arena *scratch;
    const char *user;
    struct sge_job_rows delayed; /* the jobs with a start time */
    struct cs_map firsts;
};

/* Whether it is worth it, and safe. If so, it starts a list, and the user's own needs -ext. */
bool sge_alike_start(struct cs_collection *collection, const char *user);
struct sge_alike sge_alike_read(struct cs_collection *collection, const char *user);
/* The number of the job whose record serves for this waiting row. */
const char *sge_stand_in(struct sge_alike *alike, const struct sge_job_row *row);

#endif
