/* The pieces of the default report, which the dashboard's overview shows too. */
#ifndef CLUSTERSTAT_REPORT_SUMMARY_H
#define CLUSTERSTAT_REPORT_SUMMARY_H

#include "clusterstat/occupancy/occupancy.h"
#include "clusterstat/report/page.h"

enum cs_role cs_cause_role(enum cs_cause cause);

/* "Free for you ... Yours ...", then a line for each quota that allows less, each
 * maintenance to come and each line of the message of the day. */
void cs_summary_for_you(struct cs_page *page, const struct cs_occupancy *occupancy);
/* An environment's closures by cause, GPUs and free memory; nothing for what it lacks. */
void cs_summary_environment(struct cs_page *page, const struct cs_snapshot *snapshot,
                            const struct cs_environment *environment, const char *indent);
/* The slot matrix in a line or so a queue, without its empty rows. */
void cs_summary_matrix(struct cs_page *page, const struct cs_snapshot *snapshot,
                       const struct cs_environment *environment);

/* The whole of --show-default, for the environments given (none: all). */
void cs_summary_report(struct cs_page *page, const struct cs_occupancy *occupancy,
                       struct cs_names environments, struct cs_names queues);

#endif
