/* What else bears on waiting jobs: who reserves hosts ahead of them, and qalter's verdict. */
#ifndef CLUSTERSTAT_SGE_SECOND_OPINIONS_H
#define CLUSTERSTAT_SGE_SECOND_OPINIONS_H

#include "clusterstat/dialect.h"

/* Fills `reserving`, and `runnable` where qconf is refused. A failure is at most a warning. */
void sge_add_second_opinions(struct cs_collection *collection, struct cs_arena *arena,
                             struct cs_job_details *details);

#endif
