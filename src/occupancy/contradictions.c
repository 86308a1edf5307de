/* Where the scheduler's own rules disagree with the policy. Only what is certain is reported. */
#include "clusterstat/base/hostlist.h"
#include "clusterstat/base/text.h"
#include "clusterstat/occupancy/occupancy.h"
#include "clusterstat/policy/policy.h"

struct audit {
    struct cs_arena *arena;
    const struct cs_occupancy *occupancy;
    const struct cs_holding *holding;
    struct cs_names found;
};

typedef bool instance_test(const struct audit *audit, const struct cs_host *host,
                           const struct cs_instance *instance);

static const struct cs_queue *queue_of(const struct audit *audit,
                                       const struct cs_instance *instance)
{
    return audit->occupancy->queues.at[instance->queue].queue;
}

static bool stands_for(const struct cs_principal *principal, const struct cs_contributor *group)
{
    if (principal->kind != CS_USER && cs_equal(principal->name, group->name))
        return true;
    for (size_t i = 0; group->list && i < group->list->members.count; i++)
        CS_EACH (member, group->list->members.at[i].who)
            if (!group->list->members.at[i].deny && member->kind == principal->kind &&
                cs_equal(member->name, principal->name))
                return true;
    return false;
}

static bool admits_only(struct cs_rules rules, const struct cs_contributor *group)
{
    CS_EACH (rule, rules) {
        bool only = !rule->deny && rule->who.count;
        CS_EACH (principal, rule->who)
            only = only && stands_for(principal, group);
        if (only)
            return true;
    }
    return false;
}

static bool is_kept_for(const struct audit *audit, const struct cs_host *host,
                        const struct cs_instance *instance, const struct cs_contributor *group)
{
    return admits_only(queue_of(audit, instance)->access, group) ||
           admits_only(host->access, group) || admits_only(instance->access, group);
}

static bool is_kept_for_owners(const struct audit *audit, const struct cs_host *host,
                               const struct cs_instance *instance)
{
    return is_kept_for(audit, host, instance, audit->holding->contributor);
}

static bool is_kept_for_others(const struct audit *audit, const struct cs_host *host,
                               const struct cs_instance *instance)
{
    CS_EACH (group, audit->occupancy->policy->contributors)
        if (is_kept_for(audit, host, instance, group))
            return !is_kept_for_owners(audit, host, instance);
    return false;
}

/* `group` may be NULL, for somebody who is in none. */
static bool admits(const struct audit *audit, const struct cs_host *host,
                   const struct cs_instance *instance, const char *group)
{
    const struct cs_credentials somebody = {
        .viewer = {.name = "", .groups_known = true, .groups = {&group, group != NULL}},
        .access = audit->occupancy->credentials.access};
    const struct cs_association association = {.account = group, .qos_unknown = true};
    const struct cs_queue *queue = queue_of(audit, instance);
    return queue->accepting && queue->dispatching &&
           cs_association_may_use(&somebody, &association, queue, host, instance, NULL) == CS_YES;
}

static bool admits_strangers(const struct audit *audit, const struct cs_host *host,
                             const struct cs_instance *instance)
{
    return admits(audit, host, instance, NULL);
}

static bool lets_owners_preempt(const struct audit *audit, const struct cs_host *host,
                                const struct cs_instance *instance)
{
    CS_EACH (other, host->instances)
        if (cs_queue_preempts(queue_of(audit, instance), queue_of(audit, other)))
            return is_kept_for_owners(audit, host, instance);
    return false;
}

enum quantifier {
    IN_SOME_QUEUE,
    IN_EVERY_QUEUE
};

/* Reports the holding's hosts that pass the test. `claim` is what the file says of its group. */
static void check(struct audit *audit, const char *claim, enum quantifier quantifier,
                  instance_test *test, const char *fact)
{
    struct cs_arena *arena = audit->arena;
    struct cs_names hosts = {0}, queues = {0};
    CS_EACH (each, audit->holding->hosts) {
        const struct cs_host *host = *each;
        const struct cs_holding *holder = cs_holder_of(audit->occupancy->policy, host);
        size_t passed = 0;
        CS_EACH (instance, host->instances)
            passed += test(audit, host, instance);
        if ((holder && holder != audit->holding) || !passed ||
            (quantifier == IN_EVERY_QUEUE && passed < host->instances.count))
            continue;
        cs_names_add(arena, &hosts, host->short_name);
        CS_EACH (instance, host->instances)
            if (test(audit, host, instance))
                cs_names_add_once(arena, &queues, queue_of(audit, instance)->name);
    }
    if (hosts.count)
        cs_names_add_once(arena, &audit->found,
                          cs_format(arena, "policy: %s %s, but the scheduler %s %s (%.200s)",
                                    audit->holding->contributor->name, claim, fact,
                                    cs_hostlist_brief(arena, hosts),
                                    cs_names_join(arena, queues, ", ")));
}

static void check_names(struct audit *audit)
{
    struct cs_arena *arena = audit->arena;
    const struct cs_holding *holding = audit->holding;
    const char *group = holding->contributor->name;
    if (holding->contributor->exists == CS_NO)
        cs_names_add_once(
            arena, &audit->found,
            cs_format(arena, "policy: %s is no Unix group, account or access list here", group));
    if (holding->term != CS_TERM_RUNNING)
        return;
    if (holding->unlisted.count)
        cs_names_add(arena, &audit->found,
                     cs_format(arena, "policy: %s owns %s, which the scheduler does not list",
                               group, cs_hostlist_brief(arena, holding->unlisted)));
    CS_EACH (host, holding->hosts) {
        const struct cs_holding *holder = cs_holder_of(audit->occupancy->policy, *host);
        if (holder->contributor == holding->contributor)
            continue;
        cs_names_add(arena, &audit->found,
                     cs_format(arena, "policy: %s and %s both own %s; it is taken to be %s's",
                               group, holder->contributor->name, (*host)->short_name,
                               holder->contributor->name));
        break;
    }
}

static void check_holding(struct audit *audit)
{
    const struct cs_holding *holding = audit->holding;
    check_names(audit);
    if (holding->term == CS_TERM_TO_COME)
        return;
    if (holding->term == CS_TERM_OVER) {
        const char *claim = cs_format(audit->arena, "gave its nodes to the pool on %s",
                                      cs_date_text(audit->arena, holding->expires));
        check(audit, claim, IN_EVERY_QUEUE, is_kept_for_owners, "lets nobody else use");
        check(audit, claim, IN_SOME_QUEUE, lets_owners_preempt, "lets it preempt on");
        return;
    }
    check(audit, "owns nodes", IN_EVERY_QUEUE, is_kept_for_others, "lets only other groups use");
    if (!holding->purchase->sharing) {
        check(audit, "has sole use", IN_SOME_QUEUE, admits_strangers, "lets anybody use");
        return;
    }
    check(audit, "shares", IN_EVERY_QUEUE, is_kept_for_owners, "lets nobody else use");
    if (!cs_holding_preempts(holding))
        check(audit, "is not an active contributor", IN_SOME_QUEUE, lets_owners_preempt,
              "lets it preempt on");
}

/* An access list's members are not tried: nobody stands for all of them. */
static void check_confinement(struct audit *audit, const struct cs_contributor *group)
{
    struct cs_arena *arena = audit->arena;
    const struct cs_occupancy *occupancy = audit->occupancy;
    struct cs_names queues = {0};
    CS_EACH (use, occupancy->hosts) {
        const struct cs_holding *holder = cs_holder_of(occupancy->policy, use->host);
        CS_EACH (instance, use->host->instances)
            if ((!holder || holder->contributor != group) &&
                admits(audit, use->host, instance, group->name))
                cs_names_add_once(arena, &queues, queue_of(audit, instance)->name);
    }
    if (queues.count)
        cs_names_add(arena, &audit->found,
                     cs_format(arena,
                               "policy: %s keeps to its own nodes, but the scheduler lets it use "
                               "others (%.200s)",
                               group->name, cs_names_join(arena, queues, ", ")));
}

struct cs_names cs_policy_contradictions(struct cs_arena *arena,
                                         const struct cs_occupancy *occupancy)
{
    struct audit audit = {.arena = arena, .occupancy = occupancy};
    CS_EACH (holding, occupancy->policy->holdings) {
        audit.holding = holding;
        check_holding(&audit);
    }
    CS_EACH (group, occupancy->policy->contributors)
        if (group->confined && !group->list && group->exists != CS_NO)
            check_confinement(&audit, group);
    return audit.found;
}
