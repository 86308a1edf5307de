/* The hosts part of a snapshot: all that occupancy needs. Backends state facts here; whether a
 * host is empty, partial or full is for analysis to say. A string is NULL where there is none. */
#ifndef CLUSTERSTAT_MODEL_HOSTS_H
#define CLUSTERSTAT_MODEL_HOSTS_H

#include "clusterstat/base/units.h"
#include "clusterstat/model/access.h"
#include "clusterstat/model/cause.h"

enum cs_gpu_kind {
    CS_GPU_CARD,
    CS_GPU_SLICE, /* MIG */
    CS_GPU_SHARD, /* a share of a card that is also counted as a card */
    CS_GPU_KIND_COUNT
};

struct cs_gpus {
    const char *type; /* "gpu" for an untyped card, "shard" for shards */
    enum cs_gpu_kind kind;
    int64_t total; /* may be CS_UNKNOWN */
    int64_t used;  /* may be CS_UNKNOWN; a card that serves shards is used */
    int64_t idle;  /* may be CS_UNKNOWN; total - used where both are known */
    /* Of the idle ones, those that an active reservation holds. */
    int64_t reserved;
    int64_t closed; /* and those that the host's `part_cause` blocks */
};

enum cs_resource_kind {
    CS_RESOURCE_CONSUMABLE, /* jobs take from `left` */
    CS_RESOURCE_BOUND,      /* a job may ask for up to `total`, and takes nothing */
    CS_RESOURCE_TEXT,       /* a job must ask for `text` */
    CS_RESOURCE_KIND_COUNT
};

/* A licence, scratch space, a flag: whatever has no field of its own. A text for which any of
 * several values will do is listed once for each. */
struct cs_resource {
    const char *name;
    enum cs_resource_kind kind;
    bool is_size;
    bool is_fraction;    /* its amounts, and those of needs for it, are in CS_FRACTION_PARTS */
    bool heeds_case;     /* of its text */
    bool forced;         /* only jobs that ask for it may run here */
    int64_t total, left; /* either may be CS_UNKNOWN */
    int64_t reserved;    /* idle besides those left, but held by active reservations */
    const char *text;
};

struct cs_resources {
    struct cs_resource *at;
    size_t count;
};

/* A queue on one host. Its lists are usually shared with its siblings. */
struct cs_instance {
    uint32_t queue;      /* index into cs_hosts_part.queues */
    enum cs_cause cause; /* CS_OPEN, or what closes this instance (a shut queue closes all) */
    bool yielding;       /* suspended because another queue uses the host: not closed, not free */
    bool orphaned;       /* removed from the queue, with jobs still running */
    bool parallel_only;  /* takes only jobs that ask for a PE */
    const char *state;   /* as the scheduler wrote it */
    const char *detail;  /* why it is closed, for people: "disabled" */
    /* Where the queue owns slots: its own, its own use, and what it could start if open,
     * by preemption too. Otherwise `slots` is CS_UNLIMITED, `used` is CS_UNKNOWN, and `room`
     * is CS_UNLIMITED unless the queue has a limit per host. */
    int64_t slots, used, room;
    int64_t max_cores;  /* that the queue's jobs may hold here together; 0: any */
    int64_t time_limit; /* on this host; CS_UNLIMITED leaves it to the queue */
    /* When a calendar next closes it; no job starts that could run past that. 0: it does not.
     * May be CS_UNKNOWN. */
    int64_t closes_at;
    struct cs_names pes;
    struct cs_names takes;  /* kinds of job, for people: "interactive jobs" */
    struct cs_rules access; /* on top of the queue's and the host's */
    struct cs_resources resources;
};

struct cs_host {
    const char *name;       /* as the scheduler writes it; jobs and groups use this one */
    const char *short_name; /* for people; set by cs_hosts_finish() */

    /* What the scheduler says closes the whole host, or CS_OPEN. Leave out what follows from
     * the counts (full, memory) and from the instances (all of them closed). */
    enum cs_cause cause;
    const char *state;  /* as the scheduler wrote it */
    const char *detail; /* the reason, or a remark on an open host */
    const char *closed_by;
    int64_t closed_at;
    /* An open host that is promised to something later. `promised_at` is 0 if we know no time. */
    const char *promised_to; /* "a planned job", "a reboot"; reservations are added by analysis */
    int64_t promised_at;

    int64_t cpus; /* installed threads; may be CS_UNKNOWN */
    int64_t threads_per_core;
    int64_t sockets;       /* 0: not known */
    int64_t gpu_sockets;   /* those that its GPUs are attached to; 0: not known, or all alike */
    int64_t cores_per_gpu; /* that are kept for the job that has that GPU */
    int64_t island;        /* no job spans hosts of different ones: no network joins them */
    const char *owner; /* with CS_CAUSE_EXCLUSIVE: the user whose jobs may still have the rest */
    /* What the scheduler can hand out, after host slots; analysis caps it by the queues' slots.
     * May be CS_UNKNOWN. */
    int64_t cores;
    int64_t cores_used;     /* may exceed `cores` */
    int64_t cores_reserved; /* idle, but held by an active reservation */
    /* Where a part of an open host is closed: why, and the idle, unreserved cores there. */
    enum cs_cause part_cause;
    int64_t cores_closed;
    bool occupied; /* not empty, whatever `cores_used` says: a suspended job's memory */

    int64_t memory_installed; /* these three may be CS_UNKNOWN */
    int64_t memory_total;     /* what jobs can be given */
    int64_t memory_free;      /* of that, not given out; unknown where memory is not scheduled */
    bool memory_hidden;       /* it is scheduled, but what is free of it is not told */
    /* By how much `memory_total` and `memory_free` may fall short, as the scheduler rounds them. */
    int64_t total_rounding, free_rounding;
    double load;       /* negative: not known */
    const char *terms; /* what a job may choose it by, in words that only the backend reads */

    bool gpus_unknown;   /* it may have GPUs that the scheduler does not tell us of */
    bool in_maintenance; /* closed only by a reservation for that, so it reopens by itself */
    CS_LIST(struct cs_gpus) gpus;
    struct cs_names features;
    struct cs_resources resources;
    struct cs_rules access;
    CS_LIST(struct cs_instance) instances;
};

/* The least that a queue hands out. With any but the first, an exclusive job gets all the cores of
 * its hosts. Memory that is asked for per core counts for all that a job gets. */
enum cs_unit {
    CS_UNIT_SLOT,
    CS_UNIT_THREAD, /* though no two jobs share a physical core */
    CS_UNIT_CORE,
    CS_UNIT_SOCKET,
    CS_UNIT_COUNT
};

/* How a queue hands out a host. */
struct cs_handout {
    enum cs_unit unit;
    int64_t tasks_per_core; /* for a job that does not say; 0: any */
    int64_t jobs_per_core;  /* above 1, jobs that offer to share cores do so, */
    bool forces_sharing;    /* or all jobs */
    bool exclusive_user;    /* every job is, as in cs_request */
    /* Where memory is not scheduled, the figure that a job gives must still fit in a host. */
    bool checks_memory;
    /* A job takes only the kinds of memory that are among its needs, where a host counts those. */
    bool memory_by_needs;
    /* A job that shares no cores keeps off hosts with jobs that do or, with this, off those with
     * any job of another queue that allows sharing. */
    bool parts_by_queue;
    bool gpus_need_cores; /* GPUs per task or job may each need a free core on their socket */
    bool may_count_all;   /* until it has a job on a host, all jobs may count against `max_cores` */
};

/* What one unit of a resource adds to a job's CS_BILLING. */
struct cs_weight {
    const char *resource; /* as a limit's */
    double weight;
    bool competes; /* of these, only the one that adds most counts */
};

struct cs_queue {
    const char *name;
    const char *state; /* as the scheduler wrote it */
    bool accepting;    /* takes new jobs */
    bool dispatching;  /* starts them */
    bool is_default;
    bool routed_only; /* takes new jobs only from a routing queue */
    bool hidden;      /* the site keeps it out of ordinary listings */
    bool owns_slots;  /* its instances have slots of their own */
    int64_t tier;     /* a higher one is served first */
    bool preemptible;
    struct cs_names yields_to; /* queues whose jobs may suspend or cancel this one's */
    struct cs_preemption preemption;
    int64_t exempt_above; /* the priority above which its jobs are not preempted; 0: none */
    bool refuses_misfits; /* a job that it could never run is refused, whatever else it names */
    CS_LIST(struct cs_weight) weights; /* none: a job is billed for its cores */
    /* Per job; CS_UNLIMITED or CS_UNKNOWN where there is none or it is hidden. */
    int64_t time_limit, default_time, max_nodes;
    int64_t min_nodes, max_node_memory; /* per job too; 0 where there is none */
    struct cs_handout handout;
    struct cs_names terms; /* for new jobs, in words that only the backend reads */
    /* The backlog where the scheduler counts it, else CS_UNKNOWN: analysis then counts jobs. */
    int64_t pending_jobs, pending_slots;
    const char *qos; /* one whose limits cover every job in the queue */
    struct cs_rules access;
    struct cs_resources resources; /* pools that the whole queue shares */
    struct cs_names hostgroups;    /* those named directly in its host list */
    /* Why its jobs may get hosts that are not listed, as a clause; or NULL. */
    const char *other_hosts;
    struct cs_names routes_to; /* of a queue that only forwards jobs */
};

struct cs_reserved_host {
    const char *host;
    int64_t cores; /* CS_UNLIMITED: all of them */
};

struct cs_reservation {
    const char *name;
    const char *id; /* what a job asks for, where that is not the name */
    int64_t start, end;
    bool active;
    bool maintenance;
    bool attracts;         /* jobs that it admits may use it without asking */
    bool any_hosts;        /* its jobs may use other hosts too, */
    bool any_time;         /* and run before and after it */
    bool overlaps;         /* other reservations, but for maintenance, do not keep its jobs out */
    bool floats;           /* its start moves on with the clock, so no job runs in it */
    const char *queue;     /* of its jobs that name none, or NULL */
    const char *condition; /* as a request's: what else may keep its jobs waiting; or NULL */
    struct cs_resources resources; /* its part of the cluster's pools, in `total` */
    const char *holders;           /* for people: "dave", "accounts ml" */
    struct cs_rules access;
    CS_LIST(struct cs_reserved_host) hosts;
};

struct cs_hosts_part {
    CS_LIST(struct cs_host) hosts;
    CS_LIST(struct cs_queue) queues;
    CS_LIST(struct cs_reservation) reservations;
    struct cs_resources resources; /* cluster-wide pools, such as licences */
    bool reservations_hidden;      /* there may be others */
};

/* Each appends a record whose quantities are unknown or unlimited, and whose name is interned.
 * The address holds until the next is added to the same list. */
struct cs_host *cs_host_add(struct cs_arena *arena, struct cs_hosts_part *part, const char *name);
struct cs_queue *cs_queue_add(struct cs_arena *arena, struct cs_hosts_part *part, const char *name);
struct cs_instance *cs_instance_add(struct cs_arena *arena, struct cs_host *host, size_t queue);
/* Adds to the host's count of `type` (NULL: untyped), and tells slices from cards by its name. */
struct cs_gpus *cs_gpus_add(struct cs_arena *arena, struct cs_host *host, const char *type,
                            int64_t total, int64_t used);
bool cs_gpu_type_is_slice(const char *type);

/* Sorts the hosts by name and gives them their short names. Called for the backend, after it. */
void cs_hosts_finish(struct cs_arena *arena, struct cs_hosts_part *part);

const struct cs_queue *cs_queue_find(const struct cs_hosts_part *part, const char *name);
const struct cs_resource *cs_resource_find(struct cs_resources resources, const char *name);
/* An amount of it, for people. Takes a NULL resource as a count. */
const char *cs_resource_text(struct cs_arena *arena, const struct cs_resource *resource,
                             int64_t amount);

#endif
