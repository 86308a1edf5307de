/* Who holds the GPUs, and by when more come free. No scheduler's job list names cards, so this
 * joins what jobs asked for with what their hosts have in use. It is worked out on demand. */
#ifndef CLUSTERSTAT_OCCUPANCY_GPU_HOLDERS_H
#define CLUSTERSTAT_OCCUPANCY_GPU_HOLDERS_H

#include "clusterstat/occupancy/occupancy.h"

struct cs_gpu_holder {
    const struct cs_job *job;
    int64_t count;  /* CS_UNKNOWN: it may have some of them, or none */
    int64_t until;  /* by its time limit; 0: not known */
    bool by_shards; /* what it has are shards of cards */
};

/* Of one type on one host. */
struct cs_gpu_holders {
    CS_LIST(struct cs_gpu_holder) jobs;
    bool is_known;    /* there is a job list */
    int64_t unlisted; /* in use by none of `jobs`; may be CS_UNKNOWN */
    /* By when a job could have one more than now, if the running jobs and those that the scheduler
     * plans there use their limits, and no other takes it first. 0: not known, or the host stays
     * closed. */
    int64_t next_free;
    bool after_plan; /* that is the end of a planned job */
};

struct cs_gpu_holdings {
    const struct cs_occupancy *occupancy;
    struct cs_gpu_holders **by_host; /* each as the host's `gpus_by_type` */
};

struct cs_gpu_holdings cs_gpu_holdings_of(struct cs_arena *arena,
                                          const struct cs_occupancy *occupancy);

static inline const struct cs_gpu_holders *cs_gpu_holders_on(const struct cs_gpu_holdings *holdings,
                                                             const struct cs_host_use *use,
                                                             const struct cs_gpu_amount *gpus)
{
    return &holdings->by_host[use - holdings->occupancy->hosts.at][gpus - use->gpus_by_type.at];
}

struct cs_next_gpu {
    int64_t by; /* 0: not known */
    const struct cs_host_use *on;
    bool may_be_free_now;
};

/* The first of a type to come free, on the hosts that the viewer is not barred from. */
struct cs_next_gpu cs_next_gpu_of(const struct cs_gpu_holdings *holdings,
                                  const struct cs_gpu_amount *type);

/* gpu_users.c */

struct cs_type_held {
    const char *type; /* NULL: the scheduler tells the number of cards, but not their type */
    int64_t count;
};

/* Cards and slices. */
struct cs_gpus_held {
    CS_LIST(struct cs_type_held) types;
    bool is_unknown; /* some job's number is not told */
};

/* A cs_gpus_held by the name of each user who may have any. `chosen` is as for cs_users_of(). */
struct cs_map cs_gpus_by_user(struct cs_arena *arena, const struct cs_occupancy *occupancy,
                              const bool *chosen);

#endif
