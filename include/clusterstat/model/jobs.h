/* The jobs part of a snapshot: unfinished jobs and what they ask for. */
#ifndef CLUSTERSTAT_MODEL_JOBS_H
#define CLUSTERSTAT_MODEL_JOBS_H

#include "clusterstat/base/names.h"
#include "clusterstat/base/units.h"

/* What an amount is multiplied by. */
enum cs_per {
    CS_PER_NODE,
    CS_PER_CORE,
    CS_PER_TASK,
    CS_PER_JOB,
    CS_PER_COUNT
};

#define CS_MIRRORS_EXCLUSIVE "exclusive"
#define CS_MIRRORS_GPU_TYPE "gpu_type"

/* How a need is held against a resource that is not consumed. */
enum cs_need_test {
    CS_NEED_AT_MOST,        /* a host must have as much; 0 is no need */
    CS_NEED_LISTED,         /* the same, but a host must list it even for 0 */
    CS_NEED_EXACTLY,        /* a host must have it, and just so much, even if that is 0 */
    CS_NEED_UNLESS_LIMITED, /* a host that does not list it has no limit */
    CS_NEED_CONSUMED,       /* a host must count it as a consumable, whatever limit it lists */
    CS_NEED_EXPRESSION,     /* a host's text must match it: see cs_expression_holds() */
    CS_NEED_UNTESTED,       /* the request's `conditions` or `unevaluated` say so */
    CS_NEED_TEST_COUNT
};

/* A request for a cs_resource. */
struct cs_need {
    const char *name;
    const char *text; /* the value as written */
    int64_t amount;   /* CS_UNKNOWN where the value is not a number */
    enum cs_per per;
    /* The field of the request that says the same, or NULL: CS_MEMORY, CS_GPUS or CS_MIRRORS_... */
    const char *mirrors;
    enum cs_need_test test;
    bool by_default; /* the job does not ask for it, and is charged wherever it is a consumable */
};

static inline bool cs_need_must_be_listed(const struct cs_need *need)
{
    return need->test == CS_NEED_AT_MOST
               ? need->amount != 0
               : need->test != CS_NEED_UNLESS_LIMITED && need->test != CS_NEED_UNTESTED;
}

/* Jobs that ask for the same share one request, so it holds nothing of a single job's. */
struct cs_request {
    struct cs_names queues; /* plain names, any of which will do; empty: the scheduler's choice */
    struct cs_names named_with; /* of a new job: its queues whose refusal holds for this one too */
    const char *pe;             /* may be a shell pattern */
    int64_t tasks;              /* in all (slots); the least of a range */
    int64_t tasks_max;          /* 0: not a range */
    int64_t cores_per_task;
    int64_t tasks_per_node; /* at most; 0: any */
    int64_t cores_per_node; /* at least; 0: any */
    int64_t nodes;          /* at least; 0: as the tasks fall */
    int64_t nodes_max;      /* 0: any */
    /* How its tasks lie on a host; 0 is any way. */
    int64_t threads_per_core;          /* that it uses of each physical core, at most */
    int64_t tasks_per_core;            /* at most; 0 leaves it to the queue */
    int64_t tasks_per_socket;          /* at most */
    int64_t sockets, cores_per_socket; /* at least so many, each with so many physical cores free */
    int64_t memory; /* CS_UNKNOWN: not asked for; CS_UNLIMITED: all of each node's */
    enum cs_per memory_per;
    int64_t gpus;
    enum cs_per gpus_per;
    const char *gpu_type;   /* NULL: any */
    int64_t cores_per_gpu;  /* at least, where the GPUs are per job; 0: any */
    int64_t memory_per_gpu; /* that must be free for each GPU, whatever `memory` takes; 0: any */
    bool shares_gpus;       /* it may be given GPUs that other jobs have */
    bool binds_gpus;        /* its cores must be on the sockets of its GPUs */
    int64_t time_limit;     /* CS_UNKNOWN: not asked for */
    bool exclusive;
    bool exclusive_user;            /* it shares its hosts only with its user's jobs */
    bool shares_cores;              /* with other jobs, where the queue allows that */
    const char *features;           /* names joined by & and |, with parentheses */
    struct cs_names hosts_required; /* it must have all of these */
    struct cs_names hosts_allowed;  /* it must keep to these; empty: any */
    struct cs_names hosts_excluded;
    /* A test of hosts that the backend has made, as written; or NULL. Then the hosts that fail it
     * whatever their load, and the others that fail it at present. */
    const char *selection;
    struct cs_names hosts_unsuited, hosts_unsuited_now;
    CS_LIST(struct cs_need) needs;
    /* Where its tasks differ, a request for each kind, in order, of which only the sizes, needs
     * and hosts count. The fields above then hold the least that any task asks for. Empty in the
     * job list. */
    CS_LIST(struct cs_request) parts;
    /* Names of hosts' resources. It keeps to a set of hosts that have the same value for one of
     * them, unless no such set could hold it. */
    struct cs_names grouped_by;
    struct cs_names kinds; /* of job that it is, each of which an instance must take */
    const char *account, *qos, *reservation;
    const char *group;     /* the Unix group that it runs under; NULL: its user's primary one */
    struct cs_names flags; /* sorted: the resource flags of its row in the slot matrix */
    /* What else bears on its start, as written, and is not evaluated. A condition can only keep it
     * from starting, so it turns `now` into unknown and leaves other verdicts alone. What is
     * `unevaluated` may also make it need less, so then only a broken rule is sure. */
    struct cs_names conditions, unevaluated;
    struct cs_names caveats; /* sentences that go with the verdict and do not change it */
    const char *refusal;     /* why the scheduler would not take it, as a clause; or NULL */
    /* Where that is for a maximum: what it asks for, the most allowed, and whether that is one of
     * the listed limits. `refused_need` is 0 for any other refusal. */
    int64_t refused_need, refused_most;
    bool refused_by_limit;
    /* It may preempt the jobs of queues below this tier, by settings that cannot be read; 0: not.
     */
    int64_t may_preempt_below;
    const char *deferral; /* what a new job would wait for whatever the room, as a clause */
    int64_t array_tasks;  /* that a new job has; 0: it is no array */
    int64_t least_time;   /* the scheduler may cut its time limit to this; 0: it may not */
    /* Of a new job, in the units of cs_job's, without what its membership and QOS add. */
    int64_t priority;
    /* In the backend's own terms, for it to shape and format from. Empty in the job list. */
    struct cs_names written;
};

enum cs_job_state {
    CS_JOB_OTHER,
    CS_JOB_RUNNING,
    CS_JOB_PENDING,
    CS_JOB_SUSPENDED,
    CS_JOB_STATE_COUNT
};

/* A job's part of one host. */
struct cs_share {
    const char *host;
    int64_t cores; /* may be CS_UNKNOWN */
};

struct cs_job {
    const char *id;       /* as users write it: "47", "9_3", "9_[4-20%3]", "10+1", "12.7" */
    const char *array_id; /* the array that it belongs to, or NULL */
    const char *name;     /* raw: anybody's bytes */
    const char *user;
    const char *group; /* the Unix group that it runs under; NULL: not known */
    const char *queue; /* where it runs; while pending, those asked for, joined by commas */
    enum cs_job_state state;
    bool hosts_partial; /* it may have hosts besides `shares`: only the first is told */
    bool ineligible; /* pending, but held or waiting for a job or a time: it competes with none */
    bool at_shared_limit;   /* the scheduler says that it waits for a limit of its account */
    const char *state_text; /* as the scheduler wrote it */
    const char *reason;     /* the scheduler's own, for a pending job */
    const char *awaits;     /* the id of a job that it waits for; NULL: none, or not told */
    const char *pe;         /* the one granted */
    int64_t copies;         /* jobs that this row stands for: the waiting tasks of an array */
    /* Of one copy, in all: held if it has started (0 where suspension frees them), else asked
     * for. `gpus` counts whole cards. Each may be CS_UNKNOWN. */
    int64_t cores, gpus, memory, nodes;
    double priority;
    int64_t submitted;
    int64_t eligible; /* when nothing of its own held it back any more; 0: not told */
    int64_t start;    /* while pending, the scheduler's estimate */
    int64_t end;      /* when its time limit runs out */
    CS_LIST(struct cs_share) shares;
    const struct cs_request *request; /* never NULL */
};

struct cs_jobs_part {
    CS_LIST(struct cs_job) jobs;
    bool partial; /* other users' jobs, or some of them, are hidden */
};

/* One task of one core, and nothing else. */
struct cs_request *cs_request_new(struct cs_arena *arena);
const struct cs_need *cs_need_find(const struct cs_request *request, const char *name);
/* Appends one copy with unknown quantities. The address holds until the next is added. */
struct cs_job *cs_job_add(struct cs_arena *arena, struct cs_jobs_part *part);
size_t cs_waiting_rows(const struct cs_jobs_part *part, const char *user);
const char *cs_job_state_name(enum cs_job_state state); /* as in the JSON */

#endif
