/* Hands out a fresh enough snapshot at the least cost to the scheduler; see doc/admins/cache.md. */
#ifndef CLUSTERSTAT_CACHE_CACHE_H
#define CLUSTERSTAT_CACHE_CACHE_H

#include "clusterstat/backend/backend.h"

#define CS_DEFAULT_TTL 60
#define CS_DEFAULT_CONFIG_TTL 600
/* Seconds for which a refresh goes on, unless the timeout is longer. */
#define CS_REFRESH_DEADLINE 180

struct cs_cache_options {
    const struct cs_backend *backend; /* NULL: the one remembered, or else detected */
    const char *cluster;              /* the site's name for it; may be NULL */
    const char *as;                   /* the viewer, where that is not the caller */
    struct cs_source_options source;
    struct cs_collect_options collect;

    bool disabled;           /* ask the scheduler, and neither read nor write a file */
    const char *shared_dir;  /* may be NULL */
    int64_t ttl, config_ttl; /* seconds; 0: the defaults */
    int64_t site_ttl;        /* the least for a shared directory; 0: what its users have used */
    bool private_jobs;       /* keep the job list out of a shared directory */
};

/* Whether a cached snapshot is corrected by the viewer's own jobs. */
enum cs_own_jobs {
    CS_OWN_JOBS_IGNORED,
    CS_OWN_JOBS_STORED, /* as they were last asked for */
    CS_OWN_JOBS_ASKED,  /* afresh, unless that was done seconds ago */
    /* The same, unless only the scheduler's own match can give a verdict: that counts them. */
    CS_OWN_JOBS_FOR_VERDICT
};

struct cs_cache_request {
    unsigned parts;
    bool needs_jobs; /* there is no answer without the job list */
    enum cs_own_jobs own_jobs;
    double patience; /* seconds to wait for a refresh, which then goes on alone; 0: the timeout */
    bool is_feed;    /* a timer's run: refresh whatever this user may, however fresh it is */
    /* Take what is stored, however old, and neither ask nor wait: the caller will refresh. Only
     * CS_CONFIG and CS_HOSTS must be there. */
    bool stored_only;
};

/* Adds the parts to the snapshot, and CS_CONFIG too. Where a refresh fails or is someone else's,
 * an older part stands in, with its `stale` set. Without one, CS_ACCESS and a job list that is not
 * needed are left absent with a warning, and any other part fails the call. Trouble with the cache
 * itself is added to `warnings`, in `arena`, and fails only a feed. */
int cs_cache_fill(const struct cs_cache_options *options, struct cs_cache_request request,
                  struct cs_snapshot *snapshot, struct cs_arena *arena, struct cs_names *warnings,
                  struct cs_error *error);

/* For a part that could not be had: a warning if the request can do without it, else -1. */
int cs_cache_do_without(struct cs_cache_request request, enum cs_part part, const char *reason,
                        struct cs_arena *arena, struct cs_names *warnings, struct cs_error *error);

/* Lends the source what a feed was told by the backend's privileged command in the last week. */
void cs_cache_lend(const struct cs_cache_options *options, const struct cs_backend *backend,
                   struct cs_arena *arena, struct cs_source *source);

/* The name, in the private directory, of this cluster's file about the viewer. */
const char *cs_cache_viewer_file(const struct cs_cache_options *options,
                                 const struct cs_backend *backend, struct cs_arena *arena,
                                 const char *what);

enum cs_cache_mode {
    CS_CACHE_UNUSABLE,
    CS_CACHE_PRIVATE,
    CS_CACHE_FED,        /* only its owner writes */
    CS_CACHE_COOPERATIVE /* a group does */
};

struct cs_cache_part_status {
    int64_t taken_at; /* 0: there is none that can be read */
    int64_t bytes;
    bool fresh;
    const char *collector;
    const char *restricted; /* NULL: it is not */
    const char *failure;    /* that of the last refresh, while it is remembered */
};

struct cs_cache_dir_status {
    const char *path; /* NULL: none is named */
    enum cs_cache_mode mode;
    bool writable;
    const char *problem;      /* or NULL */
    const char *lock_problem; /* why a lock could not be taken there, or NULL */
    int64_t ttl;
    int64_t fed_at; /* when it was last refreshed, or tried to be; 0: never */
    struct cs_cache_part_status parts[CS_PART_COUNT];
};

struct cs_cache_status {
    const struct cs_backend *backend; /* named or remembered, else NULL */
    struct cs_cache_dir_status shared, own;
    const char *feed_trouble; /* why a read-only shared directory does not serve, or NULL */
    bool feed_is_refused;     /* its host may not run the backend's privileged command */
};

/* Looks and tries a lock, and asks the scheduler nothing. */
struct cs_cache_status cs_cache_inspect(const struct cs_cache_options *options,
                                        struct cs_arena *arena);

#endif
