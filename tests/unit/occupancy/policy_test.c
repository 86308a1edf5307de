/* A condominium's policy, on a fixed clock: CLUSTER_NOW is 2027-01-15 08:00 UTC. */
#include "clusterstat/policy/policy.h"

#include <string.h>

#include "clusterstat/base/text.h"
#include "clusterstat/config/settings.h"
#include "clusterstat/match/why.h"
#include "support/expect.h"

#define MIDNIGHT (CLUSTER_NOW - 8 * CS_HOUR)

/* Of 16 cores each: p1 is in the pool; c1 and c2 are those that physics may buy. alice, the viewer,
 * and bob are in physics; carol is in the account chem; erin is in nothing. */
static void begin(void)
{
    cluster_begin();
    cluster_partition("work");
    cluster_host("c1", 16, 0, "work");
    cluster_host("c2", 16, 0, "work");
    cluster_host("p1", 16, 0, "work");
    struct cs_user_list *list = CS_PUSH(test_arena(), cluster.snapshot->config.user_lists);
    list->name = "physics";
    cluster_rule(&list->members, false, CS_USER, "bob");
    *CS_PUSH(test_arena(), cluster.snapshot->access.accounts) =
        (struct cs_account){.name = "chem", .parent = NULL};
    *CS_PUSH(test_arena(), cluster.snapshot->access.accounts) =
        (struct cs_account){.name = "dft", .parent = "chem"};
    cluster_membership("carol", "dft", "normal");
}

TestSuite(policy, .init = begin, .fini = cluster_end);

static void state(const char *contributors)
{
    const char *text = cs_format(test_arena(), "policy: {contributors: [%s]}", contributors);
    struct cs_settings_file file = {"policy.yaml", NULL, text, strlen(text)};
    struct cs_settings settings = {0};
    struct cs_error error;
    cr_assert(cs_settings_parse(test_arena(), &file, (struct cs_names){0}, &settings, &error) == 0,
              "%s", error.text);
    cluster.site = settings.site;
}

static const char *entry(const char *group, const char *hosts, const char *size, const char *since,
                         bool sharing)
{
    return cs_format(
        test_arena(),
        "{group: %s, hosts: '%s', node_equivalents: %s, in_production: %s, sharing: %s},", group,
        hosts, size, since, sharing ? "true" : "false");
}

static void state_two(const char *first, const char *second)
{
    state(cs_format(test_arena(), "%s%s", first, second));
}

static void physics_is_active(void)
{
    state(entry("physics", "c[1-2]", "6", "2025-01-01", true));
}

static void view_as(const char *name)
{
    cluster.viewer = (struct cs_viewer){.name = name, .groups_known = true};
}

static const char *tier(void)
{
    return cs_tier_name(cluster_analyse()->person->tier);
}

static const char *tier_at(int64_t now)
{
    cluster_analyse();
    struct cs_occupancy *then =
        cs_occupancy_new(cluster.snapshot, &cluster.site, &cluster.viewer, now);
    const char *name = cs_tier_name(then->person->tier);
    cs_occupancy_free(then);
    return name;
}

static const struct cs_for_you *you(void)
{
    return &cluster_analyse()->for_you;
}

static struct cs_job *occupy(const char *user, const char *queue, int64_t cores, const char *name)
{
    CS_EACH (host, cluster.snapshot->hosts.hosts)
        if (cs_equal(host->name, name))
            host->cores_used += cores;
    return cluster_job(user, queue, cores, name);
}

static struct cs_match fit(int64_t cores)
{
    struct cs_request *request = cs_request_new(test_arena());
    request->cores_per_task = cores;
    struct cs_fit one = {.queue = "work", .request = request};
    cs_fit_all(cs_matcher_new(test_arena(), cluster_analyse()), (struct cs_fits){&one, 1});
    return one.match;
}

static struct cs_job_detail *waiting(const char *user, int64_t cores)
{
    struct cs_job_detail *detail = CS_NEW(test_arena(), struct cs_job_detail, 1);
    struct cs_job *job = cluster_job(user, "work", 1, NULL);
    cluster_request(job)->cores_per_task = cores;
    detail->job = *job;
    detail->asked = job->id;
    return detail;
}

static const struct cs_explanation *why(struct cs_job_detail *detail)
{
    struct cs_job_details details = {.jobs = {detail, 1}};
    return cs_explain(test_arena(), cluster_analyse(), &details, NULL).at;
}

static const char *contradictions(void)
{
    return cs_names_join(test_arena(), cs_policy_contradictions(test_arena(), cluster_analyse()),
                         "\n");
}

Test(policy, exactly_five_node_equivalents_are_active)
{
    state(entry("physics", "c1", "5", "2025-01-01", true));
    EXPECT_TEXT(tier(), "active-contributor");
    state(entry("physics", "c1", "4.999", "2025-01-01", true));
    EXPECT_TEXT(tier(), "contributor");
    /* In binary fractions, 4.1 + 0.9 need not reach 5. */
    state_two(entry("physics", "c1", "4.1", "2025-01-01", true),
              entry("physics", "c2", "0.9", "2026-01-01", true));
    EXPECT_TEXT(tier(), "active-contributor");
    view_as("erin");
    EXPECT_TEXT(tier(), "standard");
}

Test(policy, hardware_joins_the_pool_at_midnight_on_its_anniversary)
{
    state(entry("physics", "c1", "6", "2023-01-15", false));
    EXPECT_TEXT(tier_at(MIDNIGHT - 1), "active-contributor");
    EXPECT_TEXT(tier_at(MIDNIGHT), "contributor");
    EXPECT_NUMBER(cluster_analyse()->policy->holdings.at[0].expires, MIDNIGHT);
    EXPECT_NUMBER(you()->cores, 48);
    view_as("erin");
    EXPECT_NUMBER(you()->cores, 48);
    state(entry("physics", "c1", "6", "2023-01-16", false));
    EXPECT_NUMBER(you()->cores, 32);
}

Test(policy, a_leap_day_and_a_purchase_to_come)
{
    state(entry("physics", "c1", "6", "2024-02-29", true));
    EXPECT_TEXT(cs_date_text(test_arena(), cluster_analyse()->policy->holdings.at[0].expires),
                "2028-02-29");
    cluster.site.policy.active_years = 3;
    EXPECT_TEXT(cs_date_text(test_arena(), cluster_analyse()->policy->holdings.at[0].expires),
                "2027-03-01");
    state(entry("physics", "c1", "6", "2027-01-16", true));
    EXPECT_TEXT(tier(), "contributor");
    EXPECT_TEXT(tier_at(MIDNIGHT + CS_DAY), "active-contributor");
}

Test(policy, of_two_purchases_only_the_current_one_counts)
{
    occupy("erin", "work", 16, "c1");
    occupy("erin", "work", 10, "c2");
    state_two(entry("physics", "c1", "3", "2020-06-01", true),
              entry("physics", "c2", "3", "2025-06-01", true));
    EXPECT_TEXT(tier(), "contributor");
    EXPECT_NUMBER(you()->reclaimable, 0);
    state_two(entry("physics", "c1", "3", "2020-06-01", true),
              entry("physics", "c2", "5", "2025-06-01", true));
    EXPECT_TEXT(tier(), "active-contributor");
    EXPECT_NUMBER(you()->reclaimable, 10);
    EXPECT_NUMBER(judged("c1")->ownership, CS_EQUAL);
    EXPECT_NUMBER(judged("c2")->ownership, CS_OWNER);
}

Test(policy, a_member_of_several_groups_has_the_highest_tier)
{
    state_two(entry("staff", "c1", "1", "2025-01-01", true),
              entry("physics", "c2", "6", "2025-01-01", true));
    EXPECT_TEXT(tier(), "active-contributor");
}

Test(policy, a_group_is_also_an_access_list_or_an_account_with_those_below_it)
{
    state_two(entry("physics", "c1", "6", "2025-01-01", true),
              entry("chem", "c2", "1", "2025-01-01", true));
    view_as("bob");
    EXPECT_TEXT(tier(), "active-contributor");
    view_as("carol");
    EXPECT_TEXT(tier(), "contributor");
}

Test(policy, an_unknown_membership_gives_no_tier_and_nothing_free)
{
    state(entry("astro", "c[1-2]", "6", "2025-01-01", false));
    cluster.viewer.groups_known = false;
    cr_expect_null(tier());
    EXPECT_NUMBER(you()->cores, CS_UNKNOWN);
    EXPECT_NUMBER(you()->cores_unsure, 48);
    EXPECT_NUMBER(fit(1).verdict, CS_UNSURE);
}

Test(policy, a_group_that_does_not_share_has_its_own_nodes_and_no_others)
{
    state(entry("physics", "c[1-2]", "6", "2025-01-01", false));
    EXPECT_NUMBER(you()->cores, 32);
    EXPECT_NUMBER(judged("p1")->ownership, CS_BARRED);
    EXPECT_NUMBER((int64_t)fit(16).hosts.count, 2);
    view_as("erin");
    EXPECT_NUMBER(you()->cores, 16);
    EXPECT_NUMBER(you()->empty_nodes, 1);
    EXPECT_NUMBER(judged("c1")->ownership, CS_BARRED);
    EXPECT_NUMBER(cluster_analyse()->totals.cores.available, 48);
    occupy("erin", "work", 1, "p1");
    EXPECT_NUMBER(fit(16).verdict, CS_WAIT);
    state(entry("physics", "c[1-2],p1", "6", "2025-01-01", false));
    EXPECT_NUMBER(fit(1).verdict, CS_NEVER);
    EXPECT_CONTAINS(fit(1).blockers.at[0].text, "physics has sole use");
    /* The scheduler does not know the policy, and will start what it has taken. */
    cr_expect_neq(why(waiting("erin", 1))->verdict, CS_NEVER);
}

Test(policy, an_outsider_is_a_guest_only_of_an_active_group)
{
    view_as("erin");
    physics_is_active();
    EXPECT_NUMBER(you()->cores, 48);
    EXPECT_NUMBER(you()->guest_cores, 32);
    EXPECT_NAMES(fit(4).guest_hosts, "c1 c2");
    state(entry("physics", "c[1-2]", "4", "2025-01-01", true));
    EXPECT_NUMBER(you()->guest_cores, 0);
    EXPECT_NAMES(fit(4).guest_hosts, "");
}

Test(policy, an_owner_reclaims_only_outsiders_cores_on_open_nodes_of_its_own)
{
    physics_is_active();
    occupy("erin", "work", 6, "c1");
    occupy("bob", "work", 10, "c1");
    occupy("carol", "work", 5, "c2");
    occupy("erin", "work", 16, "p1");
    EXPECT_NUMBER(you()->cores, 11);
    EXPECT_NUMBER(you()->reclaimable, 11);
    const struct cs_holding_use *use = cs_holding_uses(test_arena(), cluster_analyse());
    EXPECT_NUMBER(use->by_owners, 10);
    EXPECT_NUMBER(use->by_guests, 11);
    cluster.snapshot->hosts.hosts.at[1].cause = CS_CAUSE_ADMIN;
    EXPECT_NUMBER(you()->reclaimable, 6);
    view_as("erin");
    EXPECT_NUMBER(you()->reclaimable, 0);
}

Test(policy, a_job_whose_split_is_not_told_holds_what_the_others_do_not)
{
    physics_is_active();
    struct cs_share *guest = occupy("erin", "work", 6, "c1")->shares.at;
    struct cs_share *own = occupy("bob", "work", 9, "c1")->shares.at;
    guest->cores = CS_UNKNOWN;
    EXPECT_NUMBER(you()->reclaimable, 6);
    own->cores = CS_UNKNOWN;
    EXPECT_NUMBER(you()->reclaimable, CS_UNKNOWN);
}

Test(policy, hidden_jobs_leave_preemption_unknown)
{
    physics_is_active();
    CS_EACH (host, cluster.snapshot->hosts.hosts)
        host->cores_used = 16;
    cluster.snapshot->jobs.partial = true;
    EXPECT_NUMBER(you()->reclaimable, CS_UNKNOWN);
    EXPECT_NUMBER(cs_holding_uses(test_arena(), cluster_analyse())->by_guests, CS_UNKNOWN);
    EXPECT_NUMBER(why(waiting("alice", 8))->match->reclaim.enough, CS_MAYBE);
}

Test(policy, an_owner_is_told_when_preemption_is_due_and_whom_it_cancels)
{
    physics_is_active();
    occupy("erin", "work", 6, "c1");
    occupy("bob", "work", 10, "c1");
    occupy("carol", "work", 12, "c2");
    occupy("bob", "work", 4, "c2");
    occupy("erin", "work", 16, "p1");
    struct cs_job_detail *twelve = waiting("alice", 12);
    const struct cs_explanation *answer = why(twelve);
    EXPECT_NUMBER(answer->preemption_due, CLUSTER_NOW + CS_HOUR); /* it has waited for one of two */
    EXPECT_NUMBER(answer->match->reclaim.enough, CS_YES);
    EXPECT_NAMES(answer->match->reclaim.hosts, "c2");
    EXPECT_NAMES(answer->match->reclaim.jobs, "3");

    answer = why(waiting("alice", 13));
    EXPECT_NUMBER(answer->match->reclaim.enough, CS_NO);
    EXPECT_NAMES(answer->match->reclaim.jobs, "1 3");
    twelve->held_by_owner = true;
    EXPECT_NUMBER(why(twelve)->preemption_due, 0);
    EXPECT_NUMBER(why(waiting("erin", 12))->preemption_due, 0);
}

Test(policy, a_group_whose_own_jobs_fill_its_nodes_gains_nothing)
{
    physics_is_active();
    occupy("bob", "work", 16, "c1");
    occupy("alice", "work", 16, "c2");
    occupy("erin", "work", 16, "p1");
    EXPECT_NUMBER(you()->reclaimable, 0);
    const struct cs_reclaim *reclaim = &why(waiting("alice", 1))->match->reclaim;
    EXPECT_NUMBER(reclaim->enough, CS_NO);
    EXPECT_NAMES(reclaim->jobs, "");
    EXPECT_NUMBER(reclaim->own_jobs, 2);
}

/* Only c1, with four a100 cards, can hold a job with GPUs. */
static struct cs_gpus *equip(int64_t used)
{
    physics_is_active();
    return cs_gpus_add(test_arena(), &cluster.snapshot->hosts.hosts.at[0], "a100", 4, used);
}

static enum cs_tristate frees_gpus(int64_t gpus, const char *type)
{
    struct cs_request *request = cs_request_new(test_arena());
    request->gpus = gpus;
    request->gpu_type = type;
    struct cs_fit one = {.queue = "work", .request = request};
    cs_fit_all(cs_matcher_new(test_arena(), cluster_analyse()), (struct cs_fits){&one, 1});
    cr_assert(one.match.reclaim.hosts.count);
    return one.match.reclaim.enough;
}

Test(policy, a_guest_on_several_nodes_is_not_taken_to_be_split_evenly)
{
    equip(4);
    occupy("bob", "work", 1, "c1")->gpus = 3;
    occupy("erin", "work", 1, "c1 c2")->gpus = 4;
    cluster.snapshot->hosts.hosts.at[0].cores_used = 2;
    EXPECT_NUMBER(frees_gpus(1, NULL), CS_YES);
    cr_expect_neq(frees_gpus(2, NULL), CS_YES);
}

Test(policy, a_guests_cards_of_another_type_are_not_enough)
{
    equip(4);
    cs_gpus_add(test_arena(), &cluster.snapshot->hosts.hosts.at[0], "t4", 2, 2);
    occupy("bob", "work", 1, "c1")->gpus = 4;
    occupy("erin", "work", 1, "c1")->gpus = 2;
    EXPECT_NUMBER(frees_gpus(2, NULL), CS_YES);
    cr_expect_neq(frees_gpus(2, "a100"), CS_YES);
}

Test(policy, preemption_does_not_free_a_reserved_card)
{
    equip(3)->reserved = 1;
    occupy("erin", "work", 1, "c1")->gpus = 3;
    EXPECT_NUMBER(frees_gpus(3, NULL), CS_YES);
    EXPECT_NUMBER(frees_gpus(4, NULL), CS_NO);
}

Test(policy, a_guest_whose_gpus_are_not_told_may_free_enough)
{
    equip(4);
    occupy("bob", "work", 1, "c1")->gpus = CS_UNKNOWN;
    occupy("erin", "work", 1, "c1")->gpus = CS_UNKNOWN;
    EXPECT_NUMBER(frees_gpus(1, NULL), CS_MAYBE);
}

Test(policy, cores_that_the_group_also_holds_are_not_reclaimed)
{
    state(entry("physics", "c1", "6", "2025-01-01", true));
    occupy("bob", "work", 12, "c1");
    occupy("erin", "work", 16, "c1");
    occupy("erin", "work", 16, "c2");
    occupy("erin", "work", 16, "p1");
    EXPECT_NUMBER(you()->reclaimable, 4);
    EXPECT_NUMBER(fit(4).reclaim.enough, CS_YES);
    EXPECT_NUMBER(fit(5).reclaim.enough, CS_NO);
}

Test(policy, nobody_is_preempted_for_a_job_over_its_limit)
{
    physics_is_active();
    occupy("erin", "work", 16, "c1");
    occupy("erin", "work", 16, "c2");
    occupy("alice", "work", 16, "p1");
    cluster_limit("twenty each", CS_CORES, 20);
    EXPECT_NAMES(fit(4).reclaim.jobs, "1");
    EXPECT_NAMES(fit(5).reclaim.hosts, "");
}

Test(policy, the_jobs_ahead_are_counted_by_tier)
{
    state_two(entry("physics", "c1", "6", "2025-01-01", true),
              entry("chem", "c2", "1", "2025-01-01", true));
    static const char *const users[] = {"bob", "bob", "carol", "erin"};
    for (int i = 0; i < 4 * 50; i++)
        cluster_job(users[i % 4], "work", 1, NULL)->priority = i < 4 * 35 ? 9 : -1;
    const struct cs_explanation *answer = why(waiting("erin", 1));
    EXPECT_NUMBER(answer->ahead_by_tier[CS_TIER_ACTIVE] +
                      answer->ahead_by_tier[CS_TIER_CONTRIBUTOR] +
                      answer->ahead_by_tier[CS_TIER_STANDARD],
                  answer->jobs_ahead);
    EXPECT_NUMBER(answer->ahead_by_tier[CS_TIER_ACTIVE], 70);
    EXPECT_NUMBER(answer->ahead_by_tier[CS_TIER_CONTRIBUTOR], 35);
    EXPECT_NUMBER(answer->ahead_by_tier[CS_TIER_STANDARD], 35);
}

static struct cs_queue *add_condo_queue(void)
{
    struct cs_queue *condo = cluster_partition("condo"), *work = condo - 1;
    cluster_rule(&condo->access, false, CS_GROUP, "physics");
    work->preemptible = true;
    work->yields_to = test_names("condo");
    cs_instance_add(test_arena(), &cluster.snapshot->hosts.hosts.at[0], 1);
    return condo;
}

Test(policy, without_one_the_schedulers_preemption_marks_owners_and_guests)
{
    struct cs_queue *condo = add_condo_queue();
    occupy("erin", "work", 6, "c1");
    occupy("bob", "condo", 2, "c1");
    occupy("erin", "work", 3, "c2");
    EXPECT_NUMBER(judged("c1")->ownership, CS_OWNER);
    EXPECT_NUMBER(judged("c2")->ownership, CS_EQUAL);
    EXPECT_NUMBER(you()->reclaimable, 6);
    EXPECT_NUMBER(you()->guest_cores, 0);
    EXPECT_NAMES(fit(1).guest_hosts, "c1");
    view_as("erin");
    EXPECT_NUMBER(judged("c1")->ownership, CS_GUEST);
    EXPECT_NUMBER(you()->guest_cores, 8);
    EXPECT_NUMBER(you()->reclaimable, 0);
    /* Queues that suspend each other only take turns. */
    condo->yields_to = test_names("work");
    EXPECT_NUMBER(judged("c1")->ownership, CS_EQUAL);
}

Test(policy, a_queue_that_anybody_may_use_preempts_but_makes_no_owner)
{
    struct cs_queue *condo = add_condo_queue();
    condo->access.count = 0;
    cluster_rule(&condo->access, true, CS_USER, "erin");
    occupy("erin", "work", 6, "c1");
    EXPECT_NUMBER(judged("c1")->ownership, CS_EQUAL);
    EXPECT_NUMBER(you()->reclaimable, 6);
}

Test(policy, with_one_only_a_purchase_makes_an_owner)
{
    add_condo_queue();
    state_two(entry("physics", "c1", "3", "2020-06-01", true),
              entry("physics", "c2", "5", "2025-06-01", true));
    EXPECT_NUMBER(judged("c1")->ownership, CS_EQUAL);
    EXPECT_NUMBER(judged("c2")->ownership, CS_OWNER);
}

Test(policy, the_scheduler_contradicts_the_file)
{
    struct cs_queue *work = add_condo_queue() - 1;
    physics_is_active();
    EXPECT_TEXT(contradictions(), "");
    state(entry("physics", "c[1-3]", "6", "2025-01-01", false));
    EXPECT_CONTAINS(contradictions(),
                    "physics has sole use, but the scheduler lets anybody use c[1-2] (work)");
    EXPECT_CONTAINS(contradictions(), "physics owns c3, which the scheduler does not list");
    state(entry("physics", "c[1-2]", "4", "2025-01-01", true));
    EXPECT_CONTAINS(contradictions(),
                    "not an active contributor, but the scheduler lets it preempt on c1 (condo)");
    state(entry("physics", "c[1-2]", "6", "2020-01-01", true));
    EXPECT_CONTAINS(contradictions(), "on 2024-01-01, but the scheduler lets it preempt on c1");
    state_two(entry("chem", "c2", "1", "2025-01-01", false),
              entry("physics", "c[1-2]", "6", "2026-01-01", true));
    EXPECT_CONTAINS(contradictions(), "chem and physics both own c2; it is taken to be physics's");
    EXPECT_CONTAINS(contradictions(),
                    "chem keeps to its own nodes, but the scheduler lets it use others (work)");

    cluster_rule(&work->access, false, CS_USER, "bob");
    state_two(entry("chem", "p1", "1", "2025-01-01", true),
              entry("physics", "c[1-2]", "6", "2026-01-01", true));
    EXPECT_CONTAINS(contradictions(),
                    "physics shares, but the scheduler lets nobody else use c[1-2]");
    EXPECT_CONTAINS(contradictions(),
                    "chem owns nodes, but the scheduler lets only other groups use p1");
}
