/* Terms, tiers, and whose each host is. */
#include "clusterstat/policy/policy.h"

#include <time.h>

#include "clusterstat/base/hostlist.h"
#include "clusterstat/base/text.h"
#include "people.h"

const char *cs_tier_name(enum cs_tier tier)
{
    static const char *const names[CS_TIER_COUNT] = {[CS_TIER_ACTIVE] = "active-contributor",
                                                     [CS_TIER_CONTRIBUTOR] = "contributor",
                                                     [CS_TIER_STANDARD] = "standard"};
    return names[tier];
}

const char *cs_date_text(struct cs_arena *arena, int64_t time)
{
    return cs_format(arena, "%.10s", cs_iso_time(arena, time));
}

/* That of 29 February is 1 March, in a year without one. */
static int64_t anniversary(int64_t day, int64_t years)
{
    time_t start = (time_t)day;
    struct tm date;
    gmtime_r(&start, &date);
    date.tm_year += (int)years;
    return timegm(&date);
}

static struct cs_contributor *contributor_named(struct cs_policy *policy, const char *name)
{
    CS_EACH (contributor, policy->contributors)
        if (cs_equal(contributor->name, name))
            return contributor;
    size_t number = policy->contributors.count++;
    policy->contributors.at[number] =
        (struct cs_contributor){.name = name, .number = number, .tier = CS_TIER_CONTRIBUTOR};
    return &policy->contributors.at[number];
}

/* Of two purchases that name a host, the later one has it. */
static void claim_hosts(struct cs_arena *arena, struct cs_policy *policy,
                        struct cs_holding *holding)
{
    struct cs_numbering named = {0};
    CS_EACH (name, holding->purchase->hosts) {
        const struct cs_host *host = cs_index_host(policy->index, *name);
        if (!host) {
            cs_names_add(arena, &holding->unlisted, *name);
            continue;
        }
        if (cs_number_of(arena, &named, host) < holding->hosts.count)
            continue;
        *CS_PUSH(arena, holding->hosts) = host;
        const struct cs_holding **holder = &policy->holders[cs_host_number(policy->index, host)];
        if (holding->term == CS_TERM_RUNNING &&
            (!*holder || (*holder)->purchase->in_production <= holding->purchase->in_production))
            *holder = holding;
    }
}

static void add_holding(struct cs_arena *arena, struct cs_policy *policy, int64_t now,
                        const struct cs_purchase *purchase)
{
    struct cs_holding *holding = &policy->holdings.at[policy->holdings.count++];
    holding->purchase = purchase;
    holding->contributor = contributor_named(policy, purchase->group);
    holding->expires = anniversary(purchase->in_production, policy->rules->active_years);
    holding->term = now < purchase->in_production ? CS_TERM_TO_COME
                    : now < holding->expires      ? CS_TERM_RUNNING
                                                  : CS_TERM_OVER;
    if (!purchase->sharing)
        holding->sole_use.label =
            cs_format(arena, "site policy: %s has sole use of %s", purchase->group,
                      cs_hostlist_brief(arena, purchase->hosts));
    claim_hosts(arena, policy, holding);
}

static void rank_contributor(const struct cs_policy *policy, struct cs_contributor *contributor)
{
    bool holds = false, shares = false;
    CS_EACH (holding, policy->holdings) {
        if (holding->contributor != contributor || holding->term != CS_TERM_RUNNING)
            continue;
        contributor->node_equivalents += holding->purchase->node_equivalents;
        holds = true;
        shares = shares || holding->purchase->sharing;
    }
    contributor->confined = holds && !shares;
    if (holds && contributor->node_equivalents >= policy->rules->active_min_node_equivalents)
        contributor->tier = CS_TIER_ACTIVE;
}

const struct cs_policy *cs_policy_new(struct cs_arena *arena, const struct cs_site_policy *rules,
                                      const struct cs_credentials *viewer, int64_t now)
{
    if (!rules->stated)
        return NULL;
    struct cs_policy *policy = CS_NEW(arena, struct cs_policy, 1);
    policy->rules = rules;
    policy->index = viewer->index;
    policy->contributors.at = CS_NEW(arena, struct cs_contributor, rules->purchases.count);
    policy->holdings.at = CS_NEW(arena, struct cs_holding, rules->purchases.count);
    policy->holders =
        CS_NEW(arena, const struct cs_holding *, viewer->index->snapshot->hosts.hosts.count);
    CS_EACH (purchase, rules->purchases)
        add_holding(arena, policy, now, purchase);
    CS_EACH (contributor, policy->contributors)
        rank_contributor(policy, contributor);
    cs_find_people(arena, policy, viewer);
    return policy;
}

const struct cs_holding *cs_holder_of(const struct cs_policy *policy, const struct cs_host *host)
{
    return policy ? policy->holders[cs_host_number(policy->index, host)] : NULL;
}

bool cs_holding_preempts(const struct cs_holding *holding)
{
    return holding && holding->term == CS_TERM_RUNNING && holding->purchase->sharing &&
           holding->contributor->tier == CS_TIER_ACTIVE;
}

enum cs_tristate cs_person_owns(const struct cs_person *person, const struct cs_holding *holding)
{
    return person && holding ? person->member[holding->contributor->number] : CS_NO;
}

const struct cs_site_access *cs_site_access_of(struct cs_arena *arena,
                                               const struct cs_person *person)
{
    static const struct cs_rule confinement = {
        .label = "site policy: a group that does not share keeps to its own nodes"};
    if (!person)
        return NULL;
    size_t count = person->policy->index->snapshot->hosts.hosts.count;
    struct cs_site_access *access = CS_NEW(arena, struct cs_site_access, count);
    for (size_t i = 0; i < count; i++) {
        const struct cs_holding *holder = person->policy->holders[i];
        enum cs_tristate owns = cs_person_owns(person, holder);
        if (holder && !holder->purchase->sharing)
            access[i] = (struct cs_site_access){owns, &holder->sole_use};
        else
            access[i] =
                (struct cs_site_access){CS_MAX(owns, cs_not(person->confined)), &confinement};
    }
    return access;
}
