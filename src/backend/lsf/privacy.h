#ifndef CLUSTERSTAT_BACKEND_LSF_PRIVACY_H
#define CLUSTERSTAT_BACKEND_LSF_PRIVACY_H

#include "clusterstat/backend/privacy.h"

extern const struct cs_privacy lsf_privacy;
extern const char lsf_words[], lsf_other_words[];

/* commands_redact.c: the names in the rows of bjobs -w. */
void lsf_mark_table(struct cs_marked out);
#endif
