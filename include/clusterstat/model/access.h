/* Who may use what, and how much. The model holds rules; verdicts are worked out per viewer. */
#ifndef CLUSTERSTAT_MODEL_ACCESS_H
#define CLUSTERSTAT_MODEL_ACCESS_H

#include <stdint.h>

#include "clusterstat/base/names.h"

enum cs_principal_kind {
    CS_USER,
    CS_GROUP,          /* any of the user's Unix groups */
    CS_PRIMARY_GROUP,  /* only the job's: the first of them, unless it names another */
    CS_ACCOUNT,        /* the job's account or project, or an ancestor of it */
    CS_ACCOUNT_ITSELF, /* and no ancestor */
    CS_QOS,
    CS_IN_RESERVATION, /* any job that names one */
    CS_GRANT,   /* the rule is hidden, but the scheduler says whom it admits: see cs_access_part */
    CS_UNCLEAR, /* somebody whom we cannot identify, so a verdict that rests on it is unknown */
    CS_PRINCIPAL_KIND_COUNT
};

struct cs_principal {
    enum cs_principal_kind kind;
    const char *name;
};

struct cs_principals {
    struct cs_principal *at;
    size_t count;
};

/* Admits only those listed or, with `deny`, all but them. */
struct cs_rule {
    const char *label; /* in the scheduler's words: "AllowGroups=physics" */
    bool deny;
    bool refuses_job; /* one that it shuts out is refused, whatever other queues it names */
    struct cs_principals who;
};

/* All must admit. None: open to everyone. */
struct cs_rules {
    struct cs_rule *at;
    size_t count;
};

/* A group of users that the scheduler itself defines. */
struct cs_user_list {
    const char *name;
    struct cs_rules members;
};

struct cs_account {
    const char *name;
    const char *parent; /* NULL at the root, or where hidden */
    /* With `accounts_by_rule`: who may name it, and whose jobs get it unasked. */
    struct cs_rules members, default_for;
};

/* A user may charge jobs to an account. */
struct cs_membership {
    const char *user;
    const char *account;
    const char *queue; /* NULL: in any */
    bool is_default;
    struct cs_names qos;     /* those allowed; empty: not known */
    const char *default_qos; /* NULL: not known */
    double fair_share;       /* 0 to 1; negative: not known */
    int64_t priority;        /* what it adds to a new job's; may be CS_UNKNOWN */
};

/* How a job gives way when it is preempted. Times are in seconds. */
struct cs_preemption {
    bool suspends;       /* so it keeps its memory and GPUs */
    int64_t exempt_time; /* from its start, for which it is safe */
    int64_t grace_time;  /* that it is given to finish */
};

/* A quality of service. */
struct cs_qos {
    const char *name;
    int64_t priority; /* what it adds to a new job's */
    bool no_reserve;  /* its jobs may start on hosts that are kept for jobs ahead of them */
    bool is_hidden;   /* the rest could not be read */

    /* Its jobs are free of these limits of their queue. */
    bool lifts_time_limit, lifts_max_nodes, lifts_min_nodes;
    bool overrides_queue;   /* it comes before the queue's own QOS */
    bool refuses_excess;    /* a job that is by itself over a limit is refused, not kept waiting */
    bool needs_reservation; /* it takes only jobs that name one */
    const char *condition;  /* as a request's: what else may keep its jobs waiting; or NULL */

    bool scales_use;  /* a minute of its jobs counts as `use_factor` minutes, */
    bool scales_need; /* even before they start */
    double use_factor;
    double limit_factor; /* multiplies the limits that are `scalable`; 0 or less: none */

    struct cs_names yields_to; /* QOS whose jobs may preempt its own; itself, by priority */
    struct cs_preemption preemption;
    bool sets_exempt_time; /* in place of the queue's */
};

enum cs_limit_kind {
    CS_LIMIT_RUNNING,   /* on the sum over running jobs */
    CS_LIMIT_SUBMITTED, /* on the sum over running and pending jobs */
    CS_LIMIT_PER_JOB,
    CS_LIMIT_PER_NODE,        /* on one job's share of one node */
    CS_LIMIT_BUDGET,          /* on resource-minutes ever spent */
    CS_LIMIT_RUNNING_MINUTES, /* on the resource-minutes that running jobs have left */
    CS_LIMIT_JOB_MINUTES,     /* on one job's amount times its time limit */
    CS_LIMIT_LEAST,           /* `most` is the least that one job must ask for */
    CS_LIMIT_KIND_COUNT
};

/* What a limit counts: one of these, "gpus:TYPE", or the name of a cs_resource. */
#define CS_CORES "cores"
#define CS_GPUS "gpus"
#define CS_MEMORY "memory"
#define CS_NODES "nodes"
#define CS_JOBS "jobs"
#define CS_TIME "time"
#define CS_BILLING "billing" /* by the weights of a job's queue */

/* One quota. It covers the jobs that pass all of its filters; an empty filter passes all. */
struct cs_limit {
    const char *label; /* "QOS fewcpus MaxTRESPerUser", "quota gpu_per_user" */
    enum cs_limit_kind kind;
    const char *resource;
    int64_t most; /* may be CS_UNKNOWN, for a formula that we cannot work out */
    /* As the scheduler reported it when this part was collected, or CS_UNKNOWN. It stands in
     * where adding up jobs cannot tell: for a budget, or when jobs are hidden. */
    int64_t used;
    bool used_is_bound; /* no more than that is used, and it may be less */
    bool is_percent;    /* `most` is a share of what its queues, or else the cluster, have */
    bool scalable;      /* by the job's QOS */
    bool is_given;      /* on time: a job with none is given this, even above its queue's limit */
    bool must_cover;    /* a budget starts only jobs that it could pay for to their end */
    bool counts_hosts_once;   /* a limit on nodes, however many of the jobs share one */
    bool counts_arrays_once;  /* a limit on jobs, however many tasks one has */
    bool counts_waiting_only; /* a limit on submitted jobs, which those that start leave */
    bool is_fraction;         /* as a cs_resource is */

    struct cs_rules who;                /* by user, group, account and QOS */
    struct cs_names queues, hosts, pes; /* a first PE of "" stands for jobs without one */
    /* Each of these has the limit to itself, where otherwise all share it. */
    bool each_user, each_group, each_account, each_queue, each_host;

    /* Limits with the same `set` are alternatives: of those whose filters pass, only the ones
     * with the lowest `rank` apply. NULL: it stands alone. */
    const char *set;
    int64_t rank;
    bool charges_first; /* and a job draws on those alone */
};

struct cs_limits {
    struct cs_limit *at;
    size_t count;
};

static inline bool cs_limit_is_in_minutes(const struct cs_limit *limit)
{
    return limit->kind == CS_LIMIT_BUDGET || limit->kind == CS_LIMIT_RUNNING_MINUTES ||
           limit->kind == CS_LIMIT_JOB_MINUTES;
}

/* Whether other jobs draw on it too. */
static inline bool cs_limit_has_use(const struct cs_limit *limit)
{
    return limit->kind != CS_LIMIT_PER_JOB && limit->kind != CS_LIMIT_PER_NODE &&
           limit->kind != CS_LIMIT_JOB_MINUTES && limit->kind != CS_LIMIT_LEAST;
}

/* The person whose view of the cluster is shown. */
struct cs_viewer {
    const char *name;
    bool groups_known;
    struct cs_names groups; /* the primary one first */
    bool is_local;          /* this machine's user database is the cluster's: it is no replay */
};

/* Looks `name` up in the system's user database; NULL is the caller, with this process's groups. */
struct cs_viewer cs_viewer_lookup(struct cs_arena *arena, const char *name);
bool cs_group_exists(const char *name);

#endif
