#include "clusterstat/limits.h"

#include "quota.h"

struct listing {
    struct cs_arena *arena;
    struct cs_names wanted;
    struct cs_limit_uses uses;
    struct cs_map places; /* by allowance: its index in `uses` */
};

/* Where in one queue a quota binds, if it does. */
struct reach {
    bool usable;
    enum cs_tristate binds;
    struct cs_quota_place place;
};

static void find_reach(const struct cs_quotas *quotas, const struct cs_quota *quota,
                       struct reach *by_queue)
{
    const struct cs_occupancy *occupancy = quotas->occupancy;
    const char *pe = quota->limit->pes.count ? quota->limit->pes.at[0] : NULL;
    CS_EACH (use, occupancy->hosts)
        CS_EACH (instance, use->host->instances) {
            struct reach *reach = &by_queue[instance->queue];
            struct cs_quota_place place = {&occupancy->queues.at[instance->queue], use, pe};
            if ((reach->usable && reach->binds >= quota->in_queue[instance->queue]) ||
                cs_charge_may_use(quotas->credentials, &quotas->charge, place.queue->queue,
                                  use->host, instance, NULL) == CS_NO)
                continue;
            enum cs_tristate binds = cs_quota_binds(quotas, quota, place);
            reach->usable = true;
            if (binds > reach->binds)
                *reach = (struct reach){true, binds, place};
        }
}

static struct cs_limit_use measure(const struct cs_quotas *quotas, const struct cs_quota *quota,
                                   struct cs_quota_place place)
{
    const struct cs_limit *limit = quota->limit;
    struct cs_limit_use use = {.limit = limit, .used = CS_UNKNOWN, .left = CS_UNKNOWN};
    if (limit->kind == CS_LIMIT_PER_JOB || limit->kind == CS_LIMIT_PER_NODE) {
        use.left = limit->most;
    } else if (!limit->each_host) { /* for which there is no one figure */
        use.used = cs_quota_used(quotas, quota, place);
        if (limit->most >= 0 && use.used >= 0)
            use.left = CS_MAX(limit->most - use.used, 0);
    }
    return use;
}

static struct cs_limit_use *allowance(struct listing *listing, const struct cs_quotas *quotas,
                                      const struct cs_quota *quota, struct cs_quota_place place)
{
    struct cs_arena *arena = listing->arena;
    const struct cs_limit *limit = quota->limit;
    const char *account = limit->each_account ? quotas->charge.account : NULL;
    const char *key =
        cs_format(arena, "%p %p %s", (const void *)limit,
                  limit->each_queue ? (const void *)place.queue : NULL, account ? account : "");
    size_t *index = cs_map_get(&listing->places, key);
    if (!index) {
        index = CS_NEW(arena, size_t, 1);
        *index = listing->uses.count;
        cs_map_put(arena, &listing->places, key, index);
        *CS_PUSH(arena, listing->uses) = measure(quotas, quota, place);
    }
    return &listing->uses.at[*index];
}

static void list_quota(struct listing *listing, const struct cs_quotas *quotas,
                       const struct cs_quota *quota)
{
    struct cs_arena *arena = listing->arena;
    size_t count = quotas->occupancy->queues.count;
    struct reach *by_queue = CS_NEW(arena, struct reach, count);
    find_reach(quotas, quota, by_queue);
    bool everywhere = !quota->limit->each_queue && !quota->limit->queues.count;
    for (size_t i = 0; i < count; i++)
        everywhere = everywhere && (!by_queue[i].usable || by_queue[i].binds != CS_NO);
    for (size_t i = 0; i < count; i++) {
        const char *queue = quotas->occupancy->queues.at[i].queue->name;
        if (by_queue[i].binds == CS_NO ||
            (listing->wanted.count && !cs_names_has(listing->wanted, queue)))
            continue;
        struct cs_limit_use *use = allowance(listing, quotas, quota, by_queue[i].place);
        use->binds = CS_MAX(use->binds, by_queue[i].binds);
        if (quotas->charge.account)
            cs_names_add_once(arena, &use->accounts, quotas->charge.account);
        if (quotas->charge.qos)
            cs_names_add_once(arena, &use->qos, quotas->charge.qos);
        use->everywhere = use->everywhere || (everywhere && !quotas->charge.queue);
        cs_names_add_once(arena, &use->queues, queue);
    }
}

static void list_charges(struct listing *listing, const struct cs_occupancy *occupancy,
                         bool defaults)
{
    CS_EACH (charge, occupancy->credentials.charges) {
        if (charge->is_default != defaults)
            continue;
        struct cs_quotas quotas =
            cs_quotas_for(listing->arena, occupancy, &occupancy->credentials, charge);
        CS_EACH (quota, quotas.all)
            if (quota->limit->most != CS_UNLIMITED)
                list_quota(listing, &quotas, quota);
    }
}

struct cs_limit_uses cs_viewer_limits(struct cs_arena *arena, const struct cs_occupancy *occupancy,
                                      struct cs_names queues)
{
    struct listing listing = {.arena = arena, .wanted = queues};
    list_charges(&listing, occupancy, true);
    list_charges(&listing, occupancy, false);
    return listing.uses;
}
