/* What LSF tells a running job. */
#ifndef CLUSTERSTAT_LSF_IN_JOB_H
#define CLUSTERSTAT_LSF_IN_JOB_H

#include "clusterstat/grant.h"

extern const struct cs_job_signs cs_lsf_job_signs;

#endif
