/* Advance reservations, from qrstat. */
#ifndef CLUSTERSTAT_SGE_RESERVATIONS_H
#define CLUSTERSTAT_SGE_RESERVATIONS_H

#include "site.h"

/* What active reservations hold of a host besides slots, which the queues' listing shows. */
struct sge_hold {
    bool whole_host;
    int64_t gpus;
};

/* Adds them to the hosts part, and maps the names of hosts to struct sge_hold in `holds`. */
int sge_read_reservations(struct cs_collection *collection, struct sge_site *site,
                          struct cs_map *holds, struct cs_error *error);

#endif
