/* Where a job would go: arithmetic on scratch copies of the hosts' free resources, with no wording.
 * "Does it fit", "when is there room" and advice are loops over cs_place(), cs_take() and
 * cs_release(). */
#ifndef CLUSTERSTAT_MATCH_PLACEMENT_H
#define CLUSTERSTAT_MATCH_PLACEMENT_H

#include "clusterstat/occupancy/occupancy.h"

/* Each stage offers no more than the one before it. */
enum cs_stage {
    CS_STAGE_EVER,    /* if it were idle and open */
    CS_STAGE_REOPENS, /* it needs no administrator */
    CS_STAGE_SERVICE,
    CS_STAGE_ROOM,
    CS_STAGE_UNRESERVED, /* for as long as the job may run */
    CS_STAGE_UNPLANNED,
    CS_STAGE_ALLOWED, /* by the limits */
    CS_STAGE_PROBE,   /* for asking "what if" */
    CS_STAGE_COUNT
};

enum cs_dimension {
    CS_BY_CORES,
    CS_BY_GPUS,
    CS_BY_MEMORY,
    CS_BY_EXCLUSIVE,
    CS_BY_NEEDS,
    CS_DIMENSION_COUNT
};

#define CS_ALL_DIMENSIONS ((1U << CS_DIMENSION_COUNT) - 1)

/* What a host has to give. Where it is not known, `sure` is less than `most`. */
struct cs_range {
    int64_t sure, most;
};

struct cs_supply {
    struct cs_range cores, memory, gpus;
    bool idle;    /* of all jobs */
    bool in_full; /* consumables count by their totals */
};

struct cs_offer {
    struct cs_range tasks, gpus;
};

struct cs_candidate {
    const struct cs_host_use *use;
    const struct cs_instance *instance;
    enum cs_cause closure; /* other than by being busy */
    enum cs_tristate access;
    const char *unknown_reason; /* why an offer's `sure` is less than its `most` */
    struct cs_supply ever, now;
    struct cs_offer offers[CS_STAGE_COUNT];
    bool required;
    bool unsuited_now; /* it fails the request's selection at present */
    int64_t reserved;  /* its cores in the job's reservation: 0, some or CS_UNLIMITED */
    int64_t given;     /* tasks, in the last placement that chose it */
};

struct cs_candidates {
    struct cs_candidate *at;
    size_t count;
};

struct cs_chosen {
    struct cs_candidate **at; /* the caller gives it room for all candidates */
    size_t count;
};

/* A request as one queue and PE would lay it out. */
struct cs_shape {
    const struct cs_request *request;
    int64_t tasks, hosts_min, hosts_max;
    int64_t tasks_fixed; /* on each host, or 0 */
    size_t required;     /* hosts that it names */
    int64_t time;        /* seconds that it may run */
    struct cs_handout handout;
    bool spans_islands; /* for asking "what if" */
};

/* What one job or reservation has of one host. An amount that is not known counts as none. */
struct cs_held {
    int64_t cores, memory, gpus;
};

/* placement.c */
/* Whether the offers at `stage` hold the job. `chosen` is then where it would go. */
bool cs_place(const struct cs_shape *shape, struct cs_candidates candidates, enum cs_stage stage,
              bool surely, struct cs_chosen *chosen);
void cs_take(struct cs_supply *supply, struct cs_held held);
/* The supply grows no further than `ever`. */
void cs_release(struct cs_supply *supply, const struct cs_supply *ever, struct cs_held held);
/* Whether a host could take part at that stage. */
bool cs_can_use(const struct cs_shape *shape, const struct cs_candidate *candidate,
                enum cs_stage stage);
/* An amount that is asked for per task, core or node, added up over the chosen hosts. */
int64_t cs_amount_in_all(const struct cs_shape *shape, struct cs_chosen chosen, int64_t amount,
                         enum cs_per per);

/* capacity.c */
/* How many tasks a supply holds, counting only the `dimensions` whose bits are set. */
struct cs_offer cs_offer_of(const struct cs_shape *shape, const struct cs_candidate *candidate,
                            const struct cs_supply *supply, unsigned dimensions);
struct cs_offer cs_offer_least(struct cs_offer a, struct cs_offer b);
/* The GPUs that so many tasks have on one host; of a job's, their even share. */
int64_t cs_gpus_on(const struct cs_shape *shape, const struct cs_host *host, int64_t tasks);
/* What so many tasks take on one host. */
int64_t cs_cores_on(const struct cs_shape *shape, const struct cs_host *host, int64_t tasks);
int64_t cs_amount_on(const struct cs_shape *shape, const struct cs_host *host, int64_t amount,
                     enum cs_per per, int64_t tasks);
/* The tightest consumable of this name on a host and its instance, or NULL. */
const struct cs_resource *cs_tightest_resource(const struct cs_candidate *candidate,
                                               const char *name, bool in_full);

#endif
