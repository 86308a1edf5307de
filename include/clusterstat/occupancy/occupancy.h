/* What is used, what can be had and what is blocked: a snapshot as one viewer sees it at one time.
 * doc/users/numbers.md defines each figure. All but counts of hosts may be CS_UNKNOWN. */
#ifndef CLUSTERSTAT_OCCUPANCY_OCCUPANCY_H
#define CLUSTERSTAT_OCCUPANCY_OCCUPANCY_H

#include "clusterstat/policy/policy.h"

/* total = used + available + blocked */
struct cs_amount {
    int64_t total, used, available;
    int64_t blocked[CS_CAUSE_COUNT];
};

struct cs_gpu_amount {
    const char *type;
    enum cs_gpu_kind kind;
    struct cs_amount amount;
};

struct cs_gpu_amounts {
    struct cs_gpu_amount *at;
    size_t count;
};

struct cs_tally {
    int64_t nodes, empty, partial;
    int64_t closed[CS_CAUSE_COUNT];
    struct cs_amount cores;
    struct cs_amount gpus; /* whole cards */
    struct cs_gpu_amounts gpus_by_type;
    int64_t memory_available; /* on open hosts */
};

/* The viewer's, on one host. */
enum cs_ownership {
    CS_EQUAL,
    CS_OWNER, /* by the site's policy; without one, a queue kept for them preempts others there */
    CS_GUEST, /* their jobs there can be preempted */
    CS_BARRED /* by the site's policy */
};

struct cs_host_use {
    const struct cs_host *host;
    const struct cs_environment *environment;
    enum cs_cause cause; /* CS_OPEN: empty or partial */
    bool empty;
    const char *status; /* "empty", "partial" or the cause's name */
    const char *detail; /* never NULL */
    int64_t until;      /* when an open host is promised to something else, or 0 */
    struct cs_amount cores, gpus;
    struct cs_gpu_amounts gpus_by_type;
    int64_t memory_available; /* 0 on a closed host */
    enum cs_tristate access;  /* through any of its queues */
    int64_t cores_for_you;
    enum cs_ownership ownership;
    int64_t reclaimable; /* used cores that the viewer could have by preemption */
};

/* Its record does not tell how many cores are used, so tallies count them all as blocked. */
static inline bool cs_use_is_unread(const struct cs_host_use *use)
{
    return use->cause == CS_CAUSE_UNKNOWN && use->host->cores_used < 0;
}

/* Slots in use by jobs of one shape. */
struct cs_matrix_row {
    const char *pe;        /* "[serial]", a PE's name, or without PEs "smp" or "mpi" */
    struct cs_names flags; /* sorted */
    int64_t slots;         /* unknown for jobs split between environments in a way not told */
};

/* A queue within one environment. Exempt from the sum that a cs_amount keeps. */
struct cs_queue_line {
    const struct cs_queue *queue;
    bool hidden; /* as its cs_queue_use is */
    /* Its first instance here. Hosts of one kind are set up alike, so it stands for the rest. */
    const struct cs_host *host;
    const struct cs_instance *instance;
    int64_t total, used, available, empty_nodes;
    CS_LIST(struct cs_matrix_row) matrix;
    int64_t unattributed; /* the queue's use less its matrix, either way; 0 if it owns no slots */
};

struct cs_environment {
    const char *name;
    struct cs_tally tally;
    CS_LIST(const struct cs_host_use *) hosts;
    CS_LIST(struct cs_queue_line) queues;
    int64_t cores_for_you, gpus_for_you;
    int64_t waiting; /* pending jobs that name one of its queues; one job may wait in several */
};

struct cs_queue_use {
    const struct cs_queue *queue;
    bool hidden; /* by the site: not listed and not free for you, but in every tally */
    enum cs_tristate access;
    struct cs_tally tally; /* of the hosts that it reaches; available is what it can start */
    int64_t pending_jobs, pending_slots;
};

struct cs_user_use {
    const char *name;
    int64_t cores, gpus, running, pending;
};

struct cs_user_uses {
    struct cs_user_use *at;
    size_t count;
};

struct cs_for_you {
    int64_t cores, gpus, empty_nodes, memory;
    int64_t cores_unsure, gpus_unsure; /* more, where we cannot tell if the viewer has access */
    int64_t running, pending;          /* the viewer's jobs */
    struct cs_names limit_notes;       /* a sentence for each limit that allows less */
    int64_t guest_cores;               /* of `cores`, those where a job can be preempted */
    int64_t reclaimable;               /* apart from `cores` */
    int64_t reclaim_after;             /* how long a job waits for some of those */
    struct cs_names guest_hosts, reclaimable_hosts;
};

struct cs_occupancy {
    struct cs_arena *arena;             /* owns all but the snapshot and the site */
    const struct cs_snapshot *snapshot; /* must outlive this */
    const struct cs_site *site;
    const struct cs_policy *policy; /* NULL: the site states none */
    const struct cs_person *person; /* the viewer, under that policy */
    struct cs_credentials credentials;
    int64_t now;
    const char *cluster; /* NULL: not known */
    const char *stale;   /* why the data is older than it should be, or NULL */

    CS_LIST(struct cs_host_use) hosts;   /* in the snapshot's order */
    CS_LIST(struct cs_queue_use) queues; /* likewise */
    CS_LIST(struct cs_environment) environments;
    struct cs_user_uses users; /* busiest first */
    struct cs_tally totals;
    struct cs_for_you for_you;
    struct cs_names warnings; /* the snapshot's, and those of analysis */

    struct cs_cluster_index index;
};

/* Needs CS_CONFIG and CS_HOSTS. What rests on an absent part is unknown. */
struct cs_occupancy *cs_occupancy_new(const struct cs_snapshot *snapshot,
                                      const struct cs_site *site, const struct cs_viewer *viewer,
                                      int64_t now);
void cs_occupancy_free(struct cs_occupancy *occupancy); /* takes NULL */

/* By the scheduler's name or the short one. NULL where there is none. */
static inline const struct cs_host_use *cs_occupancy_host(const struct cs_occupancy *occupancy,
                                                          const char *name)
{
    const struct cs_host *host = cs_index_host(&occupancy->index, name);
    return host ? &occupancy->hosts.at[cs_host_number(&occupancy->index, host)] : NULL;
}

static inline const struct cs_queue_use *cs_occupancy_queue(const struct cs_occupancy *occupancy,
                                                            const char *name)
{
    const struct cs_queue *queue = cs_index_queue(&occupancy->index, name);
    return queue ? &occupancy->queues.at[cs_queue_number(&occupancy->index, queue)] : NULL;
}

/* The users of some jobs, busiest first. `chosen` has a flag for each row of the job list; NULL
 * stands for all. */
struct cs_user_uses cs_users_of(struct cs_arena *arena, const struct cs_occupancy *occupancy,
                                const bool *chosen);

/* Whether a pending job counts towards this queue's backlog in this environment. */
bool cs_waits_at(const struct cs_occupancy *occupancy, const struct cs_environment *environment,
                 const struct cs_queue_line *line, const struct cs_request *request);

/* Queues that only take turns on a host do not preempt each other. `lower` may be NULL. */
bool cs_queue_preempts(const struct cs_queue *higher, const struct cs_queue *lower);
/* Whether that user's job in this queue could be preempted on this host. */
bool cs_is_guest(const struct cs_occupancy *occupancy, const struct cs_credentials *credentials,
                 const struct cs_host *host, const struct cs_queue *queue);
const char *cs_ownership_name(enum cs_ownership ownership); /* as in the JSON; NULL for CS_EQUAL */

/* Who holds the used cores of a purchase's hosts. Either may be CS_UNKNOWN. */
struct cs_holding_use {
    const struct cs_holding *holding;
    int64_t cores, available, by_owners, by_guests;
};

/* One for each holding of the policy. */
const struct cs_holding_use *cs_holding_uses(struct cs_arena *arena,
                                             const struct cs_occupancy *occupancy);
/* A sentence for each place where the scheduler and the file disagree. */
struct cs_names cs_policy_contradictions(struct cs_arena *arena,
                                         const struct cs_occupancy *occupancy);

int64_t cs_amount_blocked(const struct cs_amount *amount);
/* What closes an instance, its queue's state included. */
enum cs_cause cs_instance_cause(const struct cs_hosts_part *part,
                                const struct cs_instance *instance);
/* The cores that a job could have through this instance now, without preemption. */
int64_t cs_instance_available(const struct cs_occupancy *occupancy, const struct cs_host_use *use,
                              const struct cs_instance *instance);

#endif
