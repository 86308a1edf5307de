/* What a job asks for, from the fields of qstat -r. */
#ifndef CLUSTERSTAT_SGE_REQUESTS_H
#define CLUSTERSTAT_SGE_REQUESTS_H

#include "site.h"
#include "xml.h"

struct sge_request {
    struct cs_request request;
    const char *queues; /* as asked for, joined by commas; NULL: any */
    /* As written: the items of -q, and the values of -l hostname and -l qname or NULL. */
    struct cs_names places;
    const char *hostname, *qname;
    const char *exclusive; /* the need that makes it so, or NULL */
    /* Where qconf is refused, an amount may be per slot or per job. */
    bool gpus_per_known, memory_per_known;
};

struct sge_requests {
    struct sge_site *site;
    struct cs_map known;
    char *key; /* in the scratch arena */
    size_t key_size;
};

/* Jobs that ask for the same get the same, in the part's arena. */
const struct sge_request *sge_request_of(struct sge_requests *requests,
                                         const struct sge_element *job);

#endif
