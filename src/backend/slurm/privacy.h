#ifndef CLUSTERSTAT_BACKEND_SLURM_PRIVACY_H
#define CLUSTERSTAT_BACKEND_SLURM_PRIVACY_H

#include "clusterstat/backend/privacy.h"

extern const struct cs_privacy slurm_privacy;
extern const char slurm_words[], slurm_other_words[];

#endif
