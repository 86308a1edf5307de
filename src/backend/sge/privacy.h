#ifndef CLUSTERSTAT_BACKEND_SGE_PRIVACY_H
#define CLUSTERSTAT_BACKEND_SGE_PRIVACY_H

#include "clusterstat/backend/privacy.h"

extern const struct cs_privacy sge_privacy;
extern const char sge_words[], sge_other_words[];

#endif
