/* A new job's options, put together as qstat -r would list them, so that they are read alike. */
#ifndef CLUSTERSTAT_SGE_ASKING_H
#define CLUSTERSTAT_SGE_ASKING_H

#include "requests.h"

struct sge_asking {
    struct sge_site site;
    struct sge_element job;
    struct cs_names unevaluated;
    const char *reservation;
};

/* The last request for a resource, or for a PE, replaces those before it. Queues add up. */
void sge_ask_resource(struct sge_asking *asking, const char *name, const char *value);
void sge_ask_pe(struct sge_asking *asking, const char *name, const char *range);
void sge_ask_queue(struct sge_asking *asking, const char *place);
struct cs_request sge_asked(struct sge_asking *asking);

/* An amount of this complex as qsub reads it back exactly: "2G", "04:00:00", "3". */
const char *sge_amount_text(struct sge_site *site, const char *complex, int64_t amount);

#endif
