/* What Grid Engine tells a running job. */
#ifndef CLUSTERSTAT_SGE_IN_JOB_H
#define CLUSTERSTAT_SGE_IN_JOB_H

#include "clusterstat/grant.h"

extern const struct cs_job_signs sge_job_signs;

/* One host's slots in lines of "host slots queue binding", which are cut up; or CS_UNKNOWN. */
int64_t sge_hostfile_slots(char *text, const char *host);

#endif
