/* The jobs on each host. */
#ifndef CLUSTERSTAT_ANALYSIS_TENANTS_H
#define CLUSTERSTAT_ANALYSIS_TENANTS_H

#include "clusterstat/occupancy.h"

struct cs_tenant {
    const struct cs_job *job;
    const struct cs_queue *queue; /* may be NULL */
    int64_t cores;                /* may be CS_UNKNOWN */
    int64_t end;                  /* CS_UNLIMITED: not known */
};

struct cs_tenants {
    CS_LIST(struct cs_tenant) *by_host;
    bool partial; /* some hosts' jobs are not all listed */
};

struct cs_tenants cs_tenants_of(struct cs_arena *arena, const struct cs_occupancy *occupancy);

typedef enum cs_tristate cs_tenant_test(const struct cs_tenant *tenant, const void *context);

/* Of a host's used cores, those of the jobs that pass the test. May be CS_UNKNOWN. */
int64_t cs_tenants_cores(const struct cs_tenants *tenants, const struct cs_occupancy *occupancy,
                         const struct cs_host_use *use, cs_tenant_test *test, const void *context);

#endif
