/* Complex values as the model's resources, GPUs and memory. */
#ifndef CLUSTERSTAT_SGE_RESOURCES_H
#define CLUSTERSTAT_SGE_RESOURCES_H

#include "listing.h"
#include "site.h"

/* `capacities` is the complex_values of their level, or NULL. Gives `like` if that is equal. */
struct cs_resources sge_resources(struct sge_site *site, struct sge_values values,
                                  const char *capacities, struct cs_resources like);
/* Whether a job holds these values' exclusive resource, given that something runs there. */
bool sge_held_exclusively(struct sge_site *site, struct sge_values values, const char *capacities);

void sge_fill_gpus(struct sge_site *site, const struct sge_listed_host *listed,
                   struct cs_host *host);
void sge_fill_memory(struct sge_site *site, const struct sge_listed_host *listed,
                     struct cs_host *host);
/* Of a host's resources: what has a field of its own, and measurements that few jobs ask for. */
bool sge_is_left_out(const char *name);
/* The quantity called `name`, or CS_UNKNOWN. */
int64_t sge_value_quantity(struct sge_values values, const char *name);

#endif
