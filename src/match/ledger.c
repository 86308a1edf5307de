#include "ledger.h"

#include "clusterstat/base/text.h"

struct cs_ledger *cs_trial_ledger(const struct cs_trial *trial)
{
    struct cs_matcher *matcher = trial->matcher;
    const struct cs_credentials *credentials = trial->applicant->credentials;
    const struct cs_association *association = trial->association;
    const char *key = cs_format(trial->arena, "%s\n%s\n%s\n%s\n%d%d", credentials->viewer.name,
                                association->group ? association->group : "",
                                association->account ? association->account : "",
                                association->qos ? association->qos : "",
                                association->account_unknown, association->qos_unknown);
    void **slot = cs_map_slot(matcher->arena, &matcher->limits, cs_intern(matcher->arena, key));
    if (!*slot) {
        struct cs_ledger *ledger = *slot = CS_NEW(matcher->arena, struct cs_ledger, 1);
        ledger->limits = cs_user_limits_for(matcher->arena, credentials, association);
        size_t count = ledger->limits.all.count * matcher->occupancy->queues.count;
        ledger->arena = matcher->arena;
        ledger->loads = CS_NEW(matcher->arena, struct cs_limit_load *, count);
    }
    return *slot;
}

struct cs_limit_load cs_ledger_load(const struct cs_ledger *ledger,
                                    const struct cs_user_limit *user_limit,
                                    struct cs_limit_scope place)
{
    /* Without room there is no telling which host it will get, or what will be left running. */
    if (!ledger->loads || (user_limit->limit->each_host && !ledger->has_room))
        return (struct cs_limit_load){0};
    if (user_limit->limit->each_host)
        return cs_limit_load_of(ledger->arena, &ledger->limits, user_limit, place);
    const struct cs_cluster_index *index = ledger->limits.credentials->index;
    size_t queue = user_limit->limit->each_queue ? cs_queue_number(index, place.queue) : 0;
    struct cs_limit_load **load = &ledger->loads[(size_t)(user_limit - ledger->limits.all.at) *
                                                     index->snapshot->hosts.queues.count +
                                                 queue];
    if (!*load) {
        *load = CS_NEW(ledger->arena, struct cs_limit_load, 1);
        **load = cs_limit_load_of(ledger->arena, &ledger->limits, user_limit, place);
    }
    return **load;
}

int64_t cs_trial_time_given(const struct cs_trial *trial)
{
    const struct cs_user_limits *limits = &cs_trial_ledger(trial)->limits;
    struct cs_limit_scope place = {trial->queue->queue, NULL, trial->pe_name};
    int64_t longest = CS_UNLIMITED;
    CS_EACH (user_limit, limits->all) {
        const struct cs_limit *limit = user_limit->limit;
        if (limit->is_given && limit->most > 0 &&
            cs_limit_binds(limits, user_limit, place) == CS_YES)
            longest = CS_MIN(longest, limit->most);
    }
    return longest;
}
