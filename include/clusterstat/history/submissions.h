/* Everybody's recent submissions, from accounting and from successive job lists; see
 * doc/admins/cache.md. Lists are as cs_session_submissions() describes them. */
#ifndef CLUSTERSTAT_HISTORY_SUBMISSIONS_H
#define CLUSTERSTAT_HISTORY_SUBMISSIONS_H

#include "clusterstat/backend/life_ops.h"
#include "clusterstat/cache/cache.h"

#define CS_SUBMISSIONS_SPAN (14 * CS_DAY) /* for which a finished job is kept */

/* submissions.c. Both set *no_accounting to why accounting told nothing, or to NULL. */

struct cs_submissions_order {
    const struct cs_cache_options *cache; /* its timeout is for all queries together */
    const struct cs_backend *backend;
    const struct cs_snapshot *snapshot;
    int64_t now;
    bool is_feed; /* a timer's run, which asks for nothing that its readers could not be given */
};

/* From the cache's record, which is brought up to date if that is due. */
struct cs_submissions cs_submissions_read(struct cs_arena *arena,
                                          const struct cs_submissions_order *order,
                                          const char **no_accounting);
/* From one short window of accounting, without any file. */
struct cs_submissions cs_submissions_ask(struct cs_arena *arena, const struct cs_backend *backend,
                                         struct cs_collection *collection,
                                         const char **no_accounting);

/* wait_record.c. These do no I/O, and their results share the strings of their arguments. */

/* Notes which jobs have started, been released or left since the record's last job list. False if
 * the snapshot's list is no newer than that, or is not whole. */
bool cs_wait_record_observe(struct cs_arena *arena, struct cs_wait_record *record,
                            const struct cs_snapshot *snapshot);
/* Adds accounting's jobs, which replace what was only observed of them, and drops the oldest. */
void cs_wait_record_add(struct cs_arena *arena, struct cs_wait_record *record,
                        struct cs_submissions ended, int64_t now);
/* The record's finished jobs and the snapshot's unfinished ones. */
struct cs_submissions cs_wait_record_join(struct cs_arena *arena,
                                          const struct cs_wait_record *record,
                                          const struct cs_snapshot *snapshot);

#endif
