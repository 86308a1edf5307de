#ifndef CLUSTERSTAT_BACKEND_PBS_PRIVACY_H
#define CLUSTERSTAT_BACKEND_PBS_PRIVACY_H

#include "clusterstat/backend/privacy.h"

extern const struct cs_privacy pbs_privacy;
extern const char pbs_words[], pbs_other_words[];

#endif
