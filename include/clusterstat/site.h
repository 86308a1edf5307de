/* What a site says about its cluster that the scheduler does not. All of it is optional. */
#ifndef CLUSTERSTAT_SITE_H
#define CLUSTERSTAT_SITE_H

#include "clusterstat/names.h"

/* A host belongs to the first definition that names it, one of its groups or one of its features.
 */
struct cs_environment_definition {
    const char *name;
    struct cs_names hosts, hostgroups, features;
};

struct cs_site {
    const char *cluster;
    CS_LIST(struct cs_environment_definition) environments;
    struct cs_names hidden_queues;
    struct cs_names named_queues; /* by --queue: these count as free for you even if hidden */
    struct cs_names motd;         /* its lines */
};

#endif
