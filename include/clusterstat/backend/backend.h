/* A backend knows one scheduler. It fills the model and does nothing else. */
#ifndef CLUSTERSTAT_BACKEND_BACKEND_H
#define CLUSTERSTAT_BACKEND_BACKEND_H

#include "clusterstat/backend/identity.h"
#include "clusterstat/model/snapshot.h"
#include "clusterstat/source/source.h"

struct cs_collect_options {
    const char *viewer;       /* whose access to ask about where that takes a query of its own */
    const char *gpu_resource; /* the site's name for GPUs; NULL: the usual ones */
    /* If set, the job list holds only this user's jobs. That is another query, "NAME.own-jobs",
     * which the scheduler answers without listing everybody's. */
    const char *jobs_of;
    bool may_dry_run; /* for the details of the caller's own jobs */
    /* If set, called as soon as each part is complete or, with the reason, has failed. */
    void (*on_part)(void *context, enum cs_part part, const char *failure);
    void *context;
};

struct cs_collection {
    struct cs_source *source;
    struct cs_snapshot *snapshot;
    struct cs_collect_options options;
    unsigned parts;           /* those being collected */
    struct cs_arena *scratch; /* freed when the collection ends */
    size_t members;           /* counted so far in this part; see below */
    /* For a reader to set when answers contradict each other as they would if the cluster changed
     * between two commands. The part is then asked for once more, with those that it rests on,
     * whatever the reader returns. The second result stands. */
    bool saw_change;
    struct cs_names missed; /* for a reader to keep, in `scratch`, what its first try lacked */
};

/* A few bytes can put every host in a queue, group, reservation or job, so what the size of an
 * answer does not bound is counted. False once there are too many: the reader then stops adding
 * any, and the part fails whatever the reader returns. */
bool cs_count_members(struct cs_collection *collection, size_t count);
/* cs_hostlist_expand(), counted. False if the list is malformed, or there are too many. */
bool cs_expand_members(struct cs_collection *collection, struct cs_arena *arena, const char *list,
                       struct cs_names *hosts);

/* The scheduler's names for states, between blanks; each list may be NULL. NAME=A|B means just the
 * statuses A and B, and NAME~A|B only something like them. For jobs, a meaning that is none of our
 * statuses is a `state_text`, and so is a NAME alone. */
struct cs_state_names {
    const char *jobs, *endings, *hosts, *queues;
};

struct cs_backend {
    const char *name;  /* as given to --backend */
    const char *title; /* for people */

    /* The command that reads the configuration, if only some hosts may run it; else NULL. */
    const char *privileged_command;

    /* From files and the environment alone; it keys the cache. */
    void (*identify)(struct cs_identity *identity);
    /* Points this process's commands, and its identity, at the cluster of that name or, for NULL,
     * at the one that the user's environment names. NULL where a name is not enough for that. */
    int (*choose_cluster)(const char *name, struct cs_error *error);

    const struct cs_job_ops *job_ops;   /* see job_ops.h */
    const struct cs_life_ops *life_ops; /* see life_ops.h */
    const struct cs_job_env *job_env;   /* see job_env.h */
    const struct cs_privacy *privacy;   /* see privacy.h */
    struct cs_state_names state_names;

    /* One cheap command that only this scheduler answers rightly. Detection runs all backends'
     * side by side, so a dead client's retries hold nobody up. */
    const struct cs_query *probe;
    /* 0 if the scheduler answered the probe; else -1 and why not. Leaves the answer whole. */
    int (*recognise)(const struct cs_answer *answer, struct cs_error *error);

    /* Starts the commands for these parts that need no other's answer. */
    void (*start)(struct cs_collection *collection, unsigned parts);
    /* Fills one part, which has been begun. CS_CONFIG is read first, then CS_HOSTS, then the other
     * two in either order. CS_CONFIG is always there for the others, though perhaps from an earlier
     * collection: copy what you keep of it. A record that cannot be read is a warning that names
     * the command and line, and counts as closed; output that is cut off fails the part. Where the
     * part can do without a query that failed, see cs_part_lacks(). */
    int (*read[CS_PART_COUNT])(struct cs_collection *collection, struct cs_error *error);
};

extern const struct cs_backend cs_slurm, cs_lsf, cs_sge, cs_pbs;

/* In order of preference; NULL past the last. */
const struct cs_backend *cs_backend_at(size_t index);
const struct cs_backend *cs_backend_find(const char *name);
/* The scheduler that answers, or that a replay was recorded with. Otherwise NULL, and an error
 * of several lines: a headline, then what was looked for or said, one line for each scheduler. */
const struct cs_backend *cs_backend_detect(struct cs_source *source, struct cs_error *error);

/* Collects `parts` into the snapshot, and CS_CONFIG too if that is absent. Fails if CS_CONFIG or
 * CS_HOSTS does. Another part that fails is left absent, with its reason in `missing[part]`
 * (whose text is empty otherwise). */
int cs_backend_collect(const struct cs_backend *backend, struct cs_source *source,
                       const struct cs_collect_options *options, unsigned parts,
                       struct cs_snapshot *snapshot, struct cs_error missing[CS_PART_COUNT],
                       struct cs_error *error);

#endif
