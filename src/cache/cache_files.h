/* One cluster's files in the shared directory and in the viewer's own: their names, and what is
 * fresh. Beside a file for each part there are notes:
 *   seen          this scheduler answered here; its time is the last refresh, its number the period
 *   commands      in a fed directory, where the feed found the scheduler's commands
 *   answers       in a fed directory, those of the backend's privileged command; see loans.c
 *   PART.failed   why the last refresh failed; its number is the timeout that ran out, or 0
 *   PART.private  the part depends on who asks, so each viewer keeps their own */
#ifndef CLUSTERSTAT_CACHE_FILES_H
#define CLUSTERSTAT_CACHE_FILES_H

#include "clusterstat/cache/cache_dir.h"

enum cs_side {
    CS_SHARED,
    CS_OWN,
    CS_SIDE_COUNT
};

/* Bytes of the lock file. The parts that can be slow have their own, and hold no other up. */
enum cs_lock {
    CS_LOCK_STATE,
    CS_LOCK_JOBS,
    CS_LOCK_ACCESS,
    CS_LOCK_OWN_JOBS,
    CS_LOCK_DETECTION, /* in the lock file of no backend */
};

#define CS_JOB_PARTS CS_PART_BIT(CS_JOB_LIST)
#define CS_STATE_PARTS (CS_PART_BIT(CS_CONFIG) | CS_PART_BIT(CS_HOSTS))
#define CS_FAILURE_MEMORY 30 /* seconds until what failed is asked again */

/* The lock of the first of these parts to be read. */
static inline enum cs_lock cs_lock_of(unsigned parts)
{
    return parts & CS_STATE_PARTS ? CS_LOCK_STATE
           : parts & CS_JOB_PARTS ? CS_LOCK_JOBS
                                  : CS_LOCK_ACCESS;
}

/* What a part's freshness depends on. */
struct cs_age {
    int64_t taken_at, stored_at;
    bool incomplete;
};

static inline struct cs_age cs_age_in(const struct cs_store_header *header)
{
    return (struct cs_age){header->taken_at, header->stored_at, header->incomplete != 0};
}

static inline struct cs_age cs_age_of(const struct cs_part_info *info)
{
    return (struct cs_age){info->taken_at, info->stored_at, info->incomplete};
}

struct cs_cache_files {
    struct cs_arena *arena;
    const struct cs_cache_options *options;
    struct cs_cache_dir dirs[CS_SIDE_COUNT];

    /* Set by cs_cache_files_select(). */
    const struct cs_backend *backend; /* NULL: not yet detected */
    const char *keys[CS_SIDE_COUNT];
    const char *command_home, *commands_note; /* see the note "commands" above */
    struct cs_note seen[CS_SIDE_COUNT];
    int64_t configured_at;
    bool config_restricts;
};

struct cs_cache_files cs_cache_files_open(struct cs_arena *arena,
                                          const struct cs_cache_options *options);
void cs_cache_files_close(struct cs_cache_files *files);
void cs_cache_files_select(struct cs_cache_files *files, const struct cs_backend *backend);
/* Selects the backend that was named or has been seen here, if there is one. */
void cs_cache_files_recall(struct cs_cache_files *files);

const char *cs_cache_file_name(const struct cs_cache_files *files, enum cs_side side,
                               const char *what);
/* A file in the viewer's own directory that is about one user. */
const char *cs_cache_user_file_name(const struct cs_cache_files *files, const char *what,
                                    const char *user);
/* `note` is NULL for the part itself. */
const char *cs_cache_part_name(const struct cs_cache_files *files, enum cs_side side,
                               enum cs_part part, const char *note);

/* How long hosts and jobs are fresh. */
int64_t cs_cache_period(const struct cs_cache_files *files, enum cs_side side);
/* The period to leave in the `seen` note. */
int64_t cs_cache_period_to_record(const struct cs_cache_files *files, enum cs_side side,
                                  bool is_feed);
/* Whether it is still fresh `ahead` seconds from now. */
bool cs_cache_is_fresh(const struct cs_cache_files *files, enum cs_side side, enum cs_part part,
                       struct cs_age age, int64_t ahead);
/* Whether somebody else keeps the shared directory up to date. */
bool cs_cache_is_fed(const struct cs_cache_files *files);
/* Why a read-only shared directory does not serve, or NULL. */
const char *cs_cache_feed_trouble(const struct cs_cache_files *files);
bool cs_cache_is_private(const struct cs_cache_files *files, enum cs_part part);
/* The remembered failure that a refresh by this viewer would only repeat, or NULL. */
const char *cs_cache_failure(const struct cs_cache_files *files, enum cs_side side,
                             enum cs_part part);

bool cs_cache_header(const struct cs_cache_files *files, enum cs_side side, enum cs_part part,
                     struct cs_store_header *header);
/* Makes the snapshot hold the best copy of a part, which may be the one that it has.
 * Gives whether that is fresh. */
bool cs_cache_load(const struct cs_cache_files *files, struct cs_snapshot *snapshot,
                   enum cs_part part);

/* loans.c. The first is for a source that has kept its answers while it read the configuration. */
void cs_cache_store_loans(const struct cs_cache_files *files, const struct cs_source *source,
                          const struct cs_snapshot *snapshot);
void cs_cache_files_lend(const struct cs_cache_files *files, struct cs_source *source);

/* own_jobs.c. The viewer's own jobs are asked for apart from the whole list, and kept for seconds.
 * Corrects the snapshot by the last such list, after asking for a new one if `may_ask` and one is
 * due. Gives why the scheduler gave none, or NULL. */
const char *cs_cache_apply_own_jobs(const struct cs_cache_files *files,
                                    struct cs_snapshot *snapshot, bool may_ask);

#endif
