/* Pieces that several reports share. */
#ifndef CLUSTERSTAT_REPORT_PARTS_H
#define CLUSTERSTAT_REPORT_PARTS_H

#include "clusterstat/match/why.h"
#include "clusterstat/report/summary.h"
#include "clusterstat/report/waits.h"

/* summary.c */

/* A sentence for each maintenance to come. */
struct cs_names cs_maintenance_notices(struct cs_arena *arena,
                                       const struct cs_occupancy *occupancy);
/* A hidden queue passes only a filter that names it. */
bool cs_queue_passes(const struct cs_queue *queue, bool hidden, struct cs_names queues);
bool cs_environment_passes(const struct cs_environment *environment, struct cs_names environments,
                           struct cs_names queues);
/* "11 used   6 free   3 idle on a full host", of cores or GPUs. */
void cs_summary_amount(struct cs_page *page, const struct cs_amount *amount);

/* Folded, or only counted where that would be long. */
const char *cs_some_hosts(struct cs_arena *arena, struct cs_names hosts);
/* What the viewer could have by preemption, or NULL. */
const char *cs_reclaimable_text(struct cs_arena *arena, const struct cs_occupancy *occupancy);

/* match_parts.c */

enum {
    CS_LABEL_CELL = 11,
    CS_PAGE_CELLS = 78 /* for a line that can be broken or cut; it fits the dashboard at 80 */
};

/* Starts a line of a labelled list, and empties *label so that it stands on the first only. */
void cs_start_item(struct cs_page *page, const char **label);
void cs_print_items(struct cs_page *page, const char *label, struct cs_names items);
void cs_print_life_advice(struct cs_page *page, const char *label, struct cs_life_advices advices);
/* With the mark of an inference. Ends the line. */
void cs_print_blocker(struct cs_page *page, const struct cs_blocker *blocker);
/* "on n02 it would cancel 1 job (50), and that is enough" */
const char *cs_reclaim_text(struct cs_arena *arena, const struct cs_reclaim *reclaim);
enum cs_role cs_verdict_role(enum cs_verdict verdict);
struct cs_names cs_match_host_names(struct cs_arena *arena, const struct cs_match *match);

/* fit_fold.c */

/* Those of the sorted `fits` to show in full: all that the request names, or else the best one or
 * two. The rest go to *folded. */
struct cs_fits cs_fold_fits(struct cs_arena *arena, struct cs_fits fits,
                            const struct cs_fit_answer *answer, struct cs_fits *folded);
/* A line of names for each verdict. */
void cs_print_folded_fits(struct cs_page *page, const struct cs_snapshot *snapshot,
                          const struct cs_fit_answer *answer, struct cs_fits folded);

/* why_count.c, why_text.c */

/* "7 jobs wait: 6 for room; 1 can never run.", and an empty line. Nothing if none waits. */
void cs_print_count_by_cause(struct cs_page *page, const struct cs_snapshot *snapshot,
                             struct cs_explanations explanations);
/* As cs_why_report(), without that count. */
void cs_print_explanations(struct cs_page *page, const struct cs_occupancy *occupancy,
                           struct cs_explanations explanations, bool group_all);

/* forecast.c */

const char *cs_rough_wait_text(struct cs_arena *arena, int64_t wait); /* "2 h", "25 min" */
/* "16:40 (2 h), and nine times in ten no later than 21:00" */
const char *cs_forecast_text(struct cs_arena *arena, struct cs_forecast forecast, int64_t now);
json_t *cs_forecast_json(struct cs_arena *arena, struct cs_forecast forecast);
/* `submit` are the words that lead to options. */
void cs_print_sooner(struct cs_page *page, struct cs_sooners sooners, const char *submit,
                     int64_t now);

#endif
