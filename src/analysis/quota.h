/* The limits that bind one user under one charge, and how much of each is used. */
#ifndef CLUSTERSTAT_ANALYSIS_QUOTA_H
#define CLUSTERSTAT_ANALYSIS_QUOTA_H

#include "clusterstat/occupancy.h"

struct cs_quota {
    const struct cs_limit *limit;
    enum cs_tristate *in_queue; /* by queue: whether it binds this user there */
    bool *on_host;              /* by host; NULL: on all */
};

struct cs_quotas {
    const struct cs_occupancy *occupancy;
    const struct cs_credentials *credentials;
    struct cs_charge charge;
    CS_LIST(struct cs_quota) all;
};

/* Where a job runs or would run. `host` and `pe` may be NULL. */
struct cs_quota_place {
    const struct cs_queue_use *queue;
    const struct cs_host_use *host;
    const char *pe;
};

struct cs_quotas cs_quotas_for(struct cs_arena *arena, const struct cs_occupancy *occupancy,
                               const struct cs_credentials *credentials,
                               const struct cs_charge *charge);
/* Whether its filters pass, and those of no limit that ranks before it in its set. */
enum cs_tristate cs_quota_binds(const struct cs_quotas *quotas, const struct cs_quota *quota,
                                struct cs_quota_place place);
/* May be CS_UNKNOWN. `place` matters only where each queue or host has its own allowance. */
int64_t cs_quota_used(const struct cs_quotas *quotas, const struct cs_quota *quota,
                      struct cs_quota_place place);

#endif
