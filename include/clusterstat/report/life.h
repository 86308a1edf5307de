/* A job's life in words, as a page and as JSON. Callers own the JSON that they get. */
#ifndef CLUSTERSTAT_REPORT_LIFE_H
#define CLUSTERSTAT_REPORT_LIFE_H

#include "clusterstat/match/job_page.h"
#include "clusterstat/report/json.h"

/* How it ended or is doing, for a table's cell: "ran out of memory", "failed with exit status 3",
 * or for an array "12 of 200 completed, 8 running, 2 failed". Not yet printable. */
const char *cs_life_words(struct cs_arena *arena, const struct cs_whole_job *job);
/* The same in full, as sentences that start "Job 8812 (align) ". */
const char *cs_life_summary(struct cs_arena *arena, const struct cs_whole_job *job, int64_t now);
enum cs_role cs_life_role(const struct cs_life *life);
/* "failed", "out of memory": what a count of tasks is followed by. */
const char *cs_ending_words(enum cs_ending ending);

/* One entry of "jobs". For a bare life, pass a page that has only its `job`. */
json_t *cs_job_page_json(struct cs_arena *arena, const struct cs_job_page *page, int64_t now);
/* With `ascii`, or in a locale that is not UTF-8, the bars are of ASCII characters. */
void cs_job_page_report(struct cs_page *page, const struct cs_occupancy *occupancy,
                        const struct cs_job_page *about, bool ascii);
/* What to say beside a log's path, as a clause; or NULL. */
const char *cs_log_note(const struct cs_life *life, const struct cs_log *log);

/* For cs_table_of_rows() only, with these rows: in the order of `lives`, but an array's tasks as
 * one. Each starts with a cs_life. The filter's queues and statuses count. */
extern const struct cs_table_kind cs_history_table;
struct cs_rows cs_history_rows(struct cs_arena *arena, struct cs_lives lives,
                               const struct cs_filter *filter);

#endif
