/* Advance reservations, from qrstat. */
#ifndef CLUSTERSTAT_SGE_RESERVATIONS_H
#define CLUSTERSTAT_SGE_RESERVATIONS_H

#include "site.h"

/* What active reservations hold. */
struct sge_hold {
    int64_t slots; /* of a queue instance */
    int64_t gpus;  /* of a host */
    bool whole_host;
};

/* Adds them to the hosts part, and maps "host" and "queue@host" to struct sge_hold in `holds`. */
int sge_read_reservations(struct cs_collection *collection, struct sge_site *site,
                          struct cs_map *holds, struct cs_error *error);

#endif
