#include "clusterstat/match/closures.h"

#include "clusterstat/base/text.h"

struct reserved_part {
    const struct cs_reservation *reservation;
    int64_t cores;
};

struct cs_closures {
    const struct cs_occupancy *occupancy;
    CS_LIST(struct reserved_part) *by_host;
    struct cs_host_uses *by_queue;
};

struct cs_closures *cs_closures_new(struct cs_arena *arena, const struct cs_occupancy *occupancy)
{
    struct cs_closures *closures = CS_NEW(arena, struct cs_closures, 1);
    closures->occupancy = occupancy;
    closures->by_host = cs_alloc(arena, occupancy->hosts.count, sizeof *closures->by_host);
    closures->by_queue = CS_NEW(arena, struct cs_host_uses, occupancy->queues.count);
    CS_EACH (use, occupancy->hosts)
        CS_EACH (instance, use->host->instances) {
            struct cs_host_uses *uses = &closures->by_queue[instance->queue];
            if (!uses->count || uses->at[uses->count - 1] != use)
                *CS_PUSH(arena, *uses) = use;
        }
    CS_EACH (reservation, occupancy->snapshot->hosts.reservations)
        CS_EACH (reserved, reservation->hosts) {
            const struct cs_host_use *use = cs_occupancy_host(occupancy, reserved->host);
            if (use)
                *CS_PUSH(arena, closures->by_host[use - occupancy->hosts.at]) =
                    (struct reserved_part){reservation,
                                           reserved->cores < 0 ? CS_UNLIMITED : reserved->cores};
        }
    return closures;
}

/* A job's run, as it is tried. */
struct run {
    const struct cs_closures *closures;
    size_t queue;
    int64_t start, seconds;
};

static bool overlaps(const struct run *run, const struct cs_reservation *reservation)
{
    if (reservation->floats)
        return run->seconds > reservation->start - run->closures->occupancy->now;
    return reservation->start < cs_sum(run->start, run->seconds) &&
           (!reservation->end || reservation->end > run->start);
}

static bool stays_open(const struct run *run, const struct cs_host *host)
{
    CS_EACH (instance, host->instances)
        if (instance->queue == run->queue)
            return instance->cause < CS_CAUSE_WINDOW &&
                   (instance->closes_at <= 0 ||
                    cs_sum(run->start, run->seconds) <= instance->closes_at);
    return false;
}

/* The cores that a host has for the whole run. */
static int64_t cores_on(const struct run *run, const struct cs_host_use *use)
{
    const struct cs_closures *closures = run->closures;
    int64_t cores = use->cores.total < 0 ? CS_MAX_COUNT : use->cores.total, reserved = 0;
    bool is_reserved_now = false;
    CS_EACH (part, closures->by_host[use - closures->occupancy->hosts.at]) {
        is_reserved_now |= part->reservation->active;
        if (overlaps(run, part->reservation))
            reserved = CS_MAX(reserved, part->cores);
    }
    enum cs_cause cause = use->host->in_maintenance ? CS_CAUSE_RESERVED : use->host->cause;
    bool reopens = cause < CS_CAUSE_RESERVED || (cause == CS_CAUSE_RESERVED && is_reserved_now);
    return reopens && stays_open(run, use->host) ? CS_MAX(cores - reserved, 0) : 0;
}

static bool has_hosts(const struct run *run, const struct cs_match *match,
                      const struct cs_submission *job)
{
    /* A match that was cut short names no hosts, so all of its queue's count. */
    struct cs_host_uses uses =
        match->could_hold.count ? match->could_hold : run->closures->by_queue[run->queue];
    int64_t hosts = 0, cores = 0, least = job->nodes == 1 ? job->cores : 1;
    CS_EACH (use, uses) {
        int64_t own = cores_on(run, *use);
        if (!own || own < CS_MIN(least, (*use)->cores.total))
            continue;
        cores += own;
        if (++hosts >= job->nodes && (cores >= job->cores || job->nodes == 1))
            return true;
    }
    return false;
}

static int64_t opening_of(const struct cs_hosts_part *part, const char *name, int64_t from)
{
    CS_EACH (own, part->reservations) {
        if (!cs_equal(own->name, name) && !cs_equal(own->id, name))
            continue;
        if (own->any_time)
            return from;
        return own->end && own->end <= from ? 0 : CS_MAX(from, own->start);
    }
    return 0;
}

int64_t cs_first_opening(const struct cs_closures *closures, const struct cs_match *match,
                         const struct cs_submission *job, const char *reservation, int64_t from)
{
    const struct cs_occupancy *occupancy = closures->occupancy;
    const struct cs_queue_use *queue = cs_occupancy_queue(occupancy, job->queue);
    if (reservation)
        return opening_of(&occupancy->snapshot->hosts, reservation, from);
    if (!queue)
        return 0;
    int64_t assumed = occupancy->snapshot->config.scheduling.assumed_time;
    struct run run = {closures, (size_t)(queue - occupancy->queues.at), from, job->seconds};
    if (run.seconds < 0 || run.seconds == CS_UNLIMITED)
        run.seconds = assumed > 0 ? assumed : CS_UNLIMITED;
    while (!has_hosts(&run, match, job)) {
        int64_t next = CS_UNLIMITED;
        CS_EACH (other, occupancy->snapshot->hosts.reservations)
            if (other->end > run.start && !other->floats)
                next = CS_MIN(next, other->end);
        if (next > CS_MAX_TIME)
            return 0;
        run.start = next;
    }
    return run.start;
}
