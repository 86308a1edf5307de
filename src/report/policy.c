/* The viewer's tier and rights. */
#include "clusterstat/policy/policy.h"
#include "clusterstat/base/hostlist.h"
#include "clusterstat/base/text.h"
#include "clusterstat/model/words.h"
#include "clusterstat/report/reports.h"
#include "parts.h"

static struct cs_names hosts_as(struct cs_arena *arena, const struct cs_occupancy *occupancy,
                                enum cs_ownership ownership)
{
    struct cs_names names = {0};
    CS_EACH (use, occupancy->hosts)
        if (use->ownership == ownership)
            cs_names_add(arena, &names, use->host->short_name);
    return names;
}

static struct cs_names groups_of(struct cs_arena *arena, const struct cs_person *person,
                                 enum cs_tristate member)
{
    struct cs_names names = {0};
    for (size_t i = 0; person && i < person->policy->contributors.count; i++)
        if (person->member[i] == member)
            cs_names_add(arena, &names, person->policy->contributors.at[i].name);
    return names;
}

static const char *right_to(struct cs_arena *arena, const struct cs_policy *policy,
                            const struct cs_holding *holding)
{
    const char *hosts = cs_hostlist_fold(arena, holding->purchase->hosts);
    if (!holding->purchase->sharing)
        return cs_format(arena, "sole use of %s", hosts);
    if (cs_holding_preempts(holding))
        return cs_format(arena, "outsiders' jobs on %s are cancelled once yours has waited %s",
                         hosts, cs_duration_text(arena, policy->rules->preempt_after));
    return cs_format(
        arena, "no preemption on %s: %s has %.10g of the %.10g node equivalents that it takes",
        hosts, holding->contributor->name,
        (double)holding->contributor->node_equivalents / CS_NODE_EQUIVALENT,
        (double)policy->rules->active_min_node_equivalents / CS_NODE_EQUIVALENT);
}

static struct cs_names rights_of(struct cs_arena *arena, const struct cs_person *person)
{
    struct cs_names rights = {0};
    if (!person)
        return rights;
    enum cs_tier at_large = CS_TIER_STANDARD;
    CS_EACH (contributor, person->policy->contributors)
        if (person->member[contributor->number] == CS_YES && !contributor->confined)
            at_large = CS_MIN(at_large, contributor->tier);
    if (at_large != CS_TIER_STANDARD)
        cs_names_add(arena, &rights,
                     cs_format(arena, "%s priority across the cluster", cs_tier_name(at_large)));
    else if (person->tier == CS_TIER_STANDARD)
        cs_names_add(arena, &rights, "the general pool and shared nodes, after contributors' jobs");
    CS_EACH (holding, person->policy->holdings)
        if (holding->term == CS_TERM_RUNNING && holding->purchase->hosts.count &&
            cs_person_owns(person, holding) == CS_YES)
            cs_names_add(arena, &rights, right_to(arena, person->policy, holding));
    if (person->confined == CS_YES)
        cs_names_add(arena, &rights, "no use of the rest of the cluster");
    return rights;
}

static struct cs_names scheduler_preemption(struct cs_arena *arena,
                                            const struct cs_occupancy *occupancy)
{
    struct cs_names rules = {0};
    CS_EACH (lower, occupancy->queues) {
        struct cs_names higher = {0};
        CS_EACH (name, lower->queue->yields_to) {
            const struct cs_queue_use *use = cs_occupancy_queue(occupancy, *name);
            if (use && cs_queue_preempts(use->queue, lower->queue))
                cs_names_add(arena, &higher, *name);
        }
        if (higher.count)
            cs_names_add(arena, &rules,
                         cs_format(arena, "jobs in %s give way to those in %s", lower->queue->name,
                                   cs_names_join(arena, higher, ", ")));
    }
    return rules;
}

static void print_tier(struct cs_page *page, const struct cs_occupancy *occupancy)
{
    struct cs_arena *arena = page->arena;
    const struct cs_person *person = occupancy->person;
    const char *name = occupancy->credentials.viewer.name;
    struct cs_names groups = groups_of(arena, person, CS_YES);
    if (!person)
        cs_page_line(page, CS_ROLE_HEADING, "The site states no policy, so this is what %s says.",
                     occupancy->snapshot->scheduler_title);
    else if (person->tier == CS_TIER_UNKNOWN)
        cs_page_line(page, CS_ROLE_HEADING,
                     "The tier of %s is not known: it depends on the members of %s.", name,
                     cs_names_join(arena, groups_of(arena, person, CS_MAYBE), ", "));
    else
        cs_page_line(page, CS_ROLE_HEADING, "The tier of %s is %s%s%s.", name,
                     cs_tier_name(person->tier), groups.count ? ", as a member of " : "",
                     cs_names_join(arena, groups, ", "));
    cs_page_end_line(page);
}

static void print_item(struct cs_page *page, const char *label, const char *text)
{
    if (text)
        cs_print_items(page, label, (struct cs_names){&text, 1});
}

static void print_ownership(struct cs_page *page, const struct cs_occupancy *occupancy,
                            enum cs_ownership ownership, const char *label, const char *meaning)
{
    struct cs_names hosts = hosts_as(page->arena, occupancy, ownership);
    if (hosts.count)
        print_item(page, label,
                   cs_format(page->arena, "%s%s", cs_some_hosts(page->arena, hosts), meaning));
}

void cs_policy_report(struct cs_page *page, const struct cs_table *contributors)
{
    struct cs_arena *arena = page->arena;
    const struct cs_occupancy *occupancy = contributors->context.occupancy;
    struct cs_names preemption = scheduler_preemption(arena, occupancy);
    print_tier(page, occupancy);
    cs_print_items(page, "Rights", rights_of(arena, occupancy->person));
    print_ownership(page, occupancy, CS_OWNER, "Owner", "");
    print_ownership(page, occupancy, CS_GUEST, "Guest", ", where your jobs can be preempted");
    print_ownership(page, occupancy, CS_BARRED, "Barred", "");
    print_item(page, "Reclaim", cs_reclaimable_text(arena, occupancy));
    cs_print_items(page, "Preempt", preemption);
    if (!occupancy->policy) {
        if (!preemption.count)
            print_item(
                page, "Preempt",
                cs_worded(arena, occupancy->snapshot, "no {queue} is known to preempt another"));
        return;
    }
    print_item(page, "Order",
               cs_format(arena, "by tier; within one, by fair share over %s, waiting time and size",
                         cs_duration_text(arena, occupancy->policy->rules->fair_share_window)));
    if (contributors->rows.count) {
        cs_page_end_line(page);
        cs_table_print(contributors, page, true);
    }
}

static json_t *rules_json(const struct cs_policy *policy)
{
    if (!policy)
        return json_null();
    const struct cs_site_policy *rules = policy->rules;
    return json_pack("{sfsososo}", "active_min_node_equivalents",
                     (double)rules->active_min_node_equivalents / CS_NODE_EQUIVALENT,
                     "active_years", json_integer(rules->active_years), "preempt_after",
                     json_integer(rules->preempt_after), "fair_share_window",
                     json_integer(rules->fair_share_window));
}

json_t *cs_policy_json(const struct cs_table *contributors)
{
    struct cs_arena *arena = contributors->context.arena;
    const struct cs_occupancy *occupancy = contributors->context.occupancy;
    const struct cs_person *person = occupancy->person;
    json_t *object = json_object(), *ownership = json_object();
    for (enum cs_ownership each = CS_OWNER; each <= CS_BARRED; each++)
        json_object_set_new(ownership, cs_ownership_name(each),
                            cs_json_names(arena, hosts_as(arena, occupancy, each)));
    json_object_set_new(object, "tier",
                        cs_json_text(arena, person ? cs_tier_name(person->tier) : NULL));
    json_object_set_new(object, "groups", cs_json_names(arena, groups_of(arena, person, CS_YES)));
    json_object_set_new(object, "rights", cs_json_names(arena, rights_of(arena, person)));
    json_object_set_new(object, "standing", ownership);
    json_object_set_new(object, "reclaimable", cs_json_number(occupancy->for_you.reclaimable));
    json_object_set_new(object, "policy", rules_json(occupancy->policy));
    json_object_set_new(object, "preemption",
                        cs_json_names(arena, scheduler_preemption(arena, occupancy)));
    json_object_set_new(object, "contributors", cs_json_table(contributors));
    return object;
}
