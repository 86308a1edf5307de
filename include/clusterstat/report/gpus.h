/* Who holds GPUs, in words and as JSON. Callers own the JSON that they get. */
#ifndef CLUSTERSTAT_REPORT_GPUS_H
#define CLUSTERSTAT_REPORT_GPUS_H

#include "clusterstat/occupancy/gpu_holders.h"
#include "clusterstat/report/json.h"

/* By user, each with the last of their ends: "carol 4 until 14:30, erin 1". Without `in_full`, only
 * their names. NULL where there is no job list. */
const char *cs_gpu_holders_text(struct cs_arena *arena, const struct cs_gpu_holders *holders,
                                bool in_full, int64_t now);
/* A line for each job, and one for the next GPU to come free, each from `cell` on. */
void cs_gpu_holders_print(struct cs_page *page, const struct cs_gpu_holders *holders, size_t cell,
                          int64_t now);
json_t *cs_gpu_holders_json(struct cs_arena *arena, const struct cs_gpu_holders *holders);

/* For a table of cs_gpus_table: a sentence for each of its types of which no row has any free, if
 * it is known when one will be. */
struct cs_names cs_next_gpu_sentences(const struct cs_table *table);
/* One host's rows of that table. */
json_t *cs_host_gpus_json(struct cs_arena *arena, const struct cs_occupancy *occupancy,
                          const struct cs_host_use *use);

#endif
