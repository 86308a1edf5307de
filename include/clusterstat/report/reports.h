/* The reports that are neither a table nor the summary. Callers own the JSON that they get. */
#ifndef CLUSTERSTAT_REPORT_REPORTS_H
#define CLUSTERSTAT_REPORT_REPORTS_H

#include "clusterstat/match/why.h"
#include "clusterstat/report/json.h"

/* Jobs that wait for one cause share an entry: any with `group_all`, else those of one id.
 * `group_all` is for all of somebody's jobs, and opens with a count by cause. */
void cs_why_report(struct cs_page *page, const struct cs_occupancy *occupancy,
                   struct cs_explanations explanations, bool group_all);
json_t *cs_why_json(struct cs_arena *arena, struct cs_explanations explanations);

void cs_fit_report(struct cs_page *page, const struct cs_occupancy *occupancy,
                   const struct cs_fit_answer *answer);
json_t *cs_fit_json(struct cs_arena *arena, const struct cs_fit_answer *answer);

/* The jobs known to be on a host, as rows of cs_jobs_table. */
struct cs_rows cs_node_jobs(struct cs_arena *arena, const struct cs_occupancy *occupancy,
                            const struct cs_host_use *use);

/* The cores in use that those jobs cannot account for; 0 where we cannot tell. */
int64_t cs_unlisted_cores(const struct cs_occupancy *occupancy, const struct cs_host_use *use,
                          struct cs_rows jobs);

void cs_node_report(struct cs_page *page, const struct cs_occupancy *occupancy,
                    const struct cs_host_use *use);
json_t *cs_node_json(struct cs_arena *arena, const struct cs_occupancy *occupancy,
                     const struct cs_host_use *use);

/* Of cs_holding_use. It has no rows where the site states no policy. */
extern const struct cs_table_kind cs_contributors_table;

void cs_policy_report(struct cs_page *page, const struct cs_table *contributors);
json_t *cs_policy_json(const struct cs_table *contributors);

/* In Prometheus's text format. The caller checks the stream for errors. */
void cs_prometheus_write(struct cs_arena *arena, const struct cs_occupancy *occupancy,
                         FILE *stream);

#endif
