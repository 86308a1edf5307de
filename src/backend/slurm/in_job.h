/* What Slurm tells a running job. */
#ifndef CLUSTERSTAT_SLURM_IN_JOB_H
#define CLUSTERSTAT_SLURM_IN_JOB_H

#include "clusterstat/grant.h"

extern const struct cs_job_signs cs_slurm_job_signs;

#endif
