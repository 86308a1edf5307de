/* What a backend tells of single jobs, live and never cached; and the changes that it can format.
 */
#ifndef CLUSTERSTAT_MODEL_INQUIRY_H
#define CLUSTERSTAT_MODEL_INQUIRY_H

#include "clusterstat/model/blocker.h"
#include "clusterstat/model/jobs.h"
#include "clusterstat/model/ruling.h"

struct cs_dependency {
    const char *job;       /* its id, or that of its array; NULL where it names none */
    const char *condition; /* as the scheduler writes it: "afterok" */
    bool failed;           /* it can never be met */
    bool on_failure;       /* it is met only if that job fails */
    bool on_start;         /* it is met once that job starts, and not when it ends, */
    int64_t delay;         /* and so many seconds after that */
};

struct cs_snapshot;

struct cs_job_detail {
    const char *asked; /* the id as the user wrote it; NULL for a job that was not asked for */
    /* Its id is the one in the job list, where that has the same row. Its request is complete, with
     * the scheduler's defaults; jobs that ask for the same should share it. */
    struct cs_job job;
    const char *outcome; /* of a finished job: "exit status 1", "out of memory"; else NULL */

    const char *error; /* why it is in an error state */
    bool held_by_owner, held_by_admin;
    CS_LIST(struct cs_dependency) dependencies; /* those not yet met */
    bool any_dependency;                        /* one of them is enough */
    int64_t not_before;
    bool is_component;                  /* it starts only together with other jobs */
    int64_t array_limit, array_running; /* the limit is 0 where there is none */

    /* The scheduler confirms that it would run on an idle cluster, whatever rules are hidden. */
    bool runnable;
    const struct cs_ruling *ruling; /* may be NULL */
    /* What the scheduler's own reason means, if anything (`text` is not NULL). It counts where the
     * figures show nothing in the way or cannot be evaluated; with `hint_is_proof`, always. */
    struct cs_blocker hint;
    bool hint_is_proof;
    bool hint_is_specific; /* it names one cause, so it leads whatever else the figures show */
    bool hint_blames_line; /* it says no more than that other jobs are ahead */
    const char *past;      /* a sentence on its earlier runs: "It was preempted and requeued." */
    const char *priority;  /* for people: "1200: age 100, fair share 1100" */
    const void *native;    /* the backend's own, for formatting changes */
    /* May be NULL. Whether rules that only the backend knows let the job become just `changed`. */
    bool (*may_become)(const struct cs_snapshot *snapshot, const struct cs_job_detail *detail,
                       const struct cs_request *changed);
};

struct cs_job_details {
    /* Several for an id that names an array or a heterogeneous job, and none for an unknown one.
     * Also the jobs that these depend on, as far as a fixed number of commands reaches. */
    CS_LIST(struct cs_job_detail) jobs;
    /* Pending jobs for which the scheduler keeps hosts free, without telling which hosts. */
    struct cs_names reserving;
    struct cs_names warnings;
};

/* Bits. The first three leave the request as it is. */
enum cs_change {
    CS_CHANGE_RELEASE = 1 << 0, /* the owner's hold */
    CS_CHANGE_START_NOW = 1 << 1,
    CS_CHANGE_DROP_DEPENDENCY = 1 << 2,
    CS_CHANGE_QUEUE = 1 << 3,
    CS_CHANGE_TIME = 1 << 4,   /* shorter */
    CS_CHANGE_MEMORY = 1 << 5, /* less, per the same unit */
    CS_CHANGE_CORES = 1 << 6,  /* fewer tasks, cores per task or cores per node */
    CS_CHANGE_NODES = 1 << 7,  /* fewer, with their tasks */
    CS_CHANGE_GPUS = 1 << 8,   /* fewer */
    CS_CHANGE_GPU_TYPE = 1 << 9,
    CS_CHANGE_DROP_HOSTS = 1 << 10, /* those required and those allowed */
    CS_CHANGE_DROP_EXCLUSIVE = 1 << 11,
    CS_CHANGE_DROP_FEATURES = 1 << 12,
    CS_CHANGE_ADD_FLAG = 1 << 13, /* a forced resource, as the last of the needs */
    CS_CHANGE_ACCOUNT = 1 << 14,
    CS_CHANGE_QOS = 1 << 15,
};

/* Who would submit a script, when and how. All may be zero. */
struct cs_submitter {
    const char *user;
    int64_t now;
    bool is_local;  /* this machine is the cluster's: it is no replay */
    bool is_caller; /* and this process's variables and directory are those of the submission */
    const char *command;     /* one of the backend's; NULL: the one for scripts */
    struct cs_names options; /* on its command line, which override the script's */
    bool to_any_queue;       /* unless they name a queue, every one is to be tried */
};

/* What a job script asks for. */
struct cs_script {
    struct cs_submitter submitter;
    struct cs_request *request;
    const char *path;       /* of its file; NULL where there is none */
    const char *name;       /* of its job; NULL where it gives none */
    const char *native;     /* as in the cs_life of its job */
    bool memory_is_virtual; /* it asks for address space */
    /* What the request's `deferral` stands for. With `waits_otherwise` there is more to it: a hold,
     * or a time or job that is not worked out. */
    int64_t not_before;
    CS_LIST(struct cs_dependency) dependencies;
    bool waits_otherwise;
    struct cs_names implied; /* options that would stand in for the submitter's variables */
    struct cs_names notes;   /* sentences on what will surprise its author */
    struct cs_names options; /* for a dry run, rebuilt from what was parsed */
    const char *obstacle;    /* why none may be made for it, as a clause; or NULL */
};

#endif
