/* One host's status, and its cores and GPUs as used, available or blocked. */
#include <inttypes.h>
#include <string.h>

#include "amount.h"
#include "clusterstat/base/text.h"
#include "clusterstat/model/words.h"
#include "stages.h"

enum cs_cause cs_instance_cause(const struct cs_hosts_part *part,
                                const struct cs_instance *instance)
{
    const struct cs_queue *queue = &part->queues.at[instance->queue];
    /* A queue that starts nothing because it is outside its window needs no administrator. */
    bool paused = !queue->dispatching && instance->cause != CS_CAUSE_WINDOW;
    if (!queue->accepting || paused || instance->orphaned || instance->slots == 0)
        return CS_MAX(instance->cause, CS_CAUSE_ADMIN);
    if (instance->cause != CS_OPEN)
        return instance->cause;
    return instance->room < 0 ? CS_CAUSE_UNKNOWN : CS_OPEN;
}

int64_t cs_instance_available(const struct cs_occupancy *occupancy, const struct cs_host_use *use,
                              const struct cs_instance *instance)
{
    if (instance->yielding || cs_instance_cause(&occupancy->snapshot->hosts, instance) != CS_OPEN)
        return 0;
    return CS_MIN(instance->room, use->cores.available);
}

/* What a host's queue instances offer together. */
struct offer {
    int64_t slots, room;
    bool any_open;
    enum cs_cause closure; /* the greatest among the closed ones */
    const struct cs_instance *closed;
};

static struct offer offer_of(const struct cs_hosts_part *part, const struct cs_host *host)
{
    struct offer offer = {0};
    int64_t orphans_use = 0;
    const struct cs_instance *without_slots = NULL;
    CS_EACH (instance, host->instances) {
        enum cs_cause cause = cs_instance_cause(part, instance);
        if (instance->orphaned)
            orphans_use += CS_MAX(instance->used, 0);
        else
            offer.slots = cs_sum(offer.slots, instance->slots < 0 ? CS_UNLIMITED : instance->slots);

        if (instance->slots == 0 && cause == CS_CAUSE_ADMIN) {
            /* Sites keep a queue off a host this way, which says nothing of its other queues. */
            without_slots = instance;
        } else if (cause > offer.closure) {
            offer.closure = cause;
            offer.closed = instance;
        } else if (cause == CS_OPEN && !instance->yielding) {
            offer.any_open = true;
            offer.room = cs_sum(offer.room, instance->room);
        }
    }
    if (offer.slots)
        offer.slots = cs_sum(offer.slots, orphans_use);
    else if (offer.closure < CS_CAUSE_ADMIN) {
        offer.closure = CS_CAUSE_ADMIN;
        offer.closed = without_slots;
    }
    return offer;
}

static int64_t total_cores(const struct cs_host *host, const struct offer *offer)
{
    bool capped = offer->slots > 0 && offer->slots != CS_UNLIMITED;
    if (host->cores < 0 || host->cores == CS_UNLIMITED)
        return capped ? offer->slots : CS_UNKNOWN;
    return capped ? CS_MIN(host->cores, offer->slots) : host->cores;
}

/* `idle` is CS_UNKNOWN where the total is. */
static enum cs_cause cause_of(const struct cs_host *host, const struct offer *offer, int64_t idle)
{
    enum cs_cause cause = host->cause;
    if (!offer->any_open)
        cause = CS_MAX(cause, offer->closure);
    if (host->cores_used < 0)
        cause = CS_MAX(cause, CS_CAUSE_UNKNOWN);
    if (host->cores_reserved > 0 && idle >= 0 && host->cores_reserved >= idle)
        cause = CS_MAX(cause, CS_CAUSE_RESERVED);
    if (idle == 0)
        cause = CS_MAX(cause, CS_CAUSE_FULL);
    if (host->memory_free == 0)
        cause = CS_MAX(cause, CS_CAUSE_MEMORY);
    return cause == CS_OPEN && offer->room == 0 ? CS_CAUSE_FULL : cause;
}

/* For the idle units in a closed part of a host. */
static void set_aside(struct cs_amount *amount, int64_t count, enum cs_cause cause)
{
    if (cause != CS_OPEN && count > 0 && amount->available > 0)
        cs_amount_restrict(amount, CS_MAX(amount->available - count, 0), cause);
}

static void judge_cores(struct cs_host_use *use, const struct offer *offer)
{
    const struct cs_host *host = use->host;
    struct cs_amount *cores = &use->cores;
    cores->total = total_cores(host, offer);
    cores->used = CS_MAX(host->cores_used, 0);
    if (cores->total >= 0)
        cores->used = CS_MIN(cores->used, cores->total);
    cores->available = cores->total < 0 ? CS_UNKNOWN : cores->total - cores->used;
    use->cause = cause_of(host, offer, cores->available);

    set_aside(cores, host->cores_closed, host->part_cause);
    if (use->cause < CS_CAUSE_RESERVED && host->cores_reserved > 0 && cores->available > 0)
        cs_amount_restrict(cores, CS_MAX(cores->available - host->cores_reserved, 0),
                           CS_CAUSE_RESERVED);
    if (use->cause != CS_OPEN)
        cs_amount_restrict(cores, 0, use->cause);
    else
        cs_amount_restrict(cores, offer->room, offer->closed ? offer->closure : CS_CAUSE_FULL);
}

static void judge_gpus(struct cs_arena *arena, struct cs_host_use *use)
{
    const struct cs_host *host = use->host;
    if (host->gpus_unknown)
        use->gpus = (struct cs_amount){.total = CS_UNKNOWN,
                                       .used = CS_UNKNOWN,
                                       .available = use->cause == CS_OPEN ? CS_UNKNOWN : 0};
    CS_EACH (gpus, host->gpus) {
        struct cs_amount amount = {
            .total = gpus->total, .used = gpus->used, .available = gpus->idle};
        if (amount.total >= 0 && amount.used >= 0) {
            amount.used = CS_MIN(amount.used, amount.total);
            amount.available = amount.total - amount.used;
        }
        set_aside(&amount, gpus->closed, host->part_cause);
        if (use->cause < CS_CAUSE_RESERVED && gpus->reserved > 0 && amount.available > 0)
            cs_amount_restrict(&amount, CS_MAX(amount.available - gpus->reserved, 0),
                               CS_CAUSE_RESERVED);
        if (use->cause != CS_OPEN)
            cs_amount_restrict(&amount, 0, use->cause);
        *CS_PUSH(arena, use->gpus_by_type) = (struct cs_gpu_amount){gpus->type, gpus->kind, amount};
        if (gpus->kind == CS_GPU_CARD)
            cs_amount_add(&use->gpus, &amount);
    }
}

static bool has_nothing_on_it(const struct cs_host *host)
{
    CS_EACH (gpus, host->gpus)
        if (gpus->used > 0 || gpus->reserved > 0)
            return false;
    return !host->cores_used && host->cores_reserved <= 0 && !host->occupied &&
           host->part_cause == CS_OPEN;
}

/* The next thing that an open host is promised to. */
struct promise {
    const char *to;
    int64_t at;
};

static void note_promise(struct promise *promise, const char *to, int64_t at)
{
    if (!promise->to || (at && (!promise->at || at < promise->at)))
        *promise = (struct promise){to, at};
}

static struct promise *find_promises(const struct cs_occupancy *occupancy)
{
    const struct cs_snapshot *snapshot = occupancy->snapshot;
    struct promise *promises = CS_NEW(occupancy->arena, struct promise, occupancy->hosts.count);
    CS_EACH (job, snapshot->jobs.jobs) {
        if (job->state != CS_JOB_PENDING || job->start <= occupancy->now)
            continue;
        CS_EACH (share, job->shares) {
            const struct cs_host_use *use = cs_occupancy_host(occupancy, share->host);
            if (use)
                note_promise(&promises[use - occupancy->hosts.at],
                             cs_format(occupancy->arena, "planned job %s", job->id), job->start);
        }
    }
    CS_EACH (reservation, snapshot->hosts.reservations) {
        if (reservation->active || reservation->start <= occupancy->now)
            continue;
        const char *to =
            cs_format(occupancy->arena, "%s %s",
                      reservation->maintenance ? "maintenance" : "reservation", reservation->name);
        CS_EACH (reserved, reservation->hosts) {
            const struct cs_host_use *use = cs_occupancy_host(occupancy, reserved->host);
            if (use)
                note_promise(&promises[use - occupancy->hosts.at], to, reservation->start);
        }
    }
    return promises;
}

static const char *closure_detail(const struct cs_occupancy *occupancy, const struct cs_host *host,
                                  const struct offer *offer)
{
    if (!offer->closed)
        return host->instances.count
                   ? NULL
                   : cs_worded(occupancy->arena, occupancy->snapshot, "in no {queue}");
    if (offer->closed->detail)
        return offer->closed->detail;
    const struct cs_queue *queue = &occupancy->snapshot->hosts.queues.at[offer->closed->queue];
    if (offer->closed->slots == 0)
        return cs_format(occupancy->arena, "%s has no %ss here", queue->name,
                         cs_slot_noun(occupancy->snapshot));
    const char *state = offer->closed->state ? offer->closed->state : queue->state;
    return cs_format(occupancy->arena, "%s is %s", queue->name, state ? state : "closed");
}

static void describe(const struct cs_occupancy *occupancy, struct cs_host_use *use,
                     const struct offer *offer, struct promise promise)
{
    struct cs_arena *arena = occupancy->arena;
    const struct cs_host *host = use->host;
    struct cs_names remarks = {0};
    if (host->detail)
        cs_names_add(arena, &remarks, host->detail);
    if (host->cause == CS_CAUSE_UNKNOWN && host->state &&
        !(host->detail && strstr(host->detail, host->state)))
        cs_names_add(arena, &remarks, host->state);
    if (use->cause != CS_OPEN && use->cause == offer->closure && !offer->any_open &&
        !(host->detail && host->cause == use->cause)) {
        const char *detail = closure_detail(occupancy, host, offer);
        if (detail)
            cs_names_add_once(arena, &remarks, detail);
    }
    if (use->cores.total >= 0 && host->cores_used > use->cores.total)
        cs_names_add(
            arena, &remarks,
            cs_format(arena, "%s in use on %s",
                      cs_counted(arena, host->cores_used, cs_slot_noun(occupancy->snapshot)),
                      cs_counted(arena, use->cores.total, cs_core_noun(occupancy->snapshot))));
    if (use->cause == CS_OPEN && use->cores.blocked[CS_CAUSE_RESERVED])
        cs_names_add(arena, &remarks,
                     cs_format(arena, "%s reserved",
                               cs_counted(arena, use->cores.blocked[CS_CAUSE_RESERVED],
                                          cs_core_noun(occupancy->snapshot))));

    if (host->promised_to)
        note_promise(&promise, host->promised_to, host->promised_at);
    if (use->cause == CS_OPEN && promise.to) {
        use->until = promise.at;
        cs_names_add(arena, &remarks,
                     promise.at
                         ? cs_format(arena, "until %s (%s)",
                                     cs_time_text(arena, promise.at, occupancy->now), promise.to)
                         : cs_format(arena, "until %s", promise.to));
    }
    use->detail = remarks.count ? cs_names_join(arena, remarks, "; ") : "";
}

void cs_judge_hosts(struct cs_occupancy *occupancy)
{
    const struct promise *promises = find_promises(occupancy);
    CS_EACH (use, occupancy->hosts) {
        struct offer offer = offer_of(&occupancy->snapshot->hosts, use->host);
        judge_cores(use, &offer);
        judge_gpus(occupancy->arena, use);
        bool open = use->cause == CS_OPEN;
        use->empty = open && has_nothing_on_it(use->host);
        use->status = !open ? cs_cause_name(use->cause) : use->empty ? "empty" : "partial";
        use->memory_available = open ? use->host->memory_free : 0;
        describe(occupancy, use, &offer, promises[use - occupancy->hosts.at]);
    }
}
