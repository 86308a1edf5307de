/* Who holds GPUs, and by when the next comes free. */
#include <criterion/criterion.h>

#include "clusterstat/base/text.h"
#include "clusterstat/occupancy/gpu_holders.h"
#include "support/cluster.h"

static void set_up(void)
{
    cluster_begin();
    cluster_partition("gpu");
}

TestSuite(gpu_holders, .init = set_up, .fini = cluster_end);

static struct cs_host *host(const char *name, int64_t used_cores, int64_t cards, int64_t used)
{
    struct cs_host *added = cluster_host(name, 8, used_cores, "gpu");
    cs_gpus_add(test_arena(), added, "a", cards, used);
    return added;
}

/* With so many GPUs on each host, and so many hours left; 0 for no limit. */
static struct cs_job *job(const char *user, int64_t cores, const char *hosts, int64_t gpus,
                          int64_t hours)
{
    struct cs_job *added = cluster_job(user, "gpu", cores, hosts);
    struct cs_request *request = cluster_request(added);
    request->gpus = gpus;
    request->gpus_per = CS_PER_NODE;
    added->gpus = gpus * added->nodes;
    added->memory = CS_GIB;
    added->end = hours ? CLUSTER_NOW + hours * CS_HOUR : 0;
    return added;
}

static struct cs_gpu_holders holders_on(const char *name, size_t type)
{
    const struct cs_occupancy *occupancy = cluster_analyse();
    const struct cs_host_use *use = cs_occupancy_host(occupancy, name);
    struct cs_gpu_holdings holdings = cs_gpu_holdings_of(test_arena(), occupancy);
    return *cs_gpu_holders_on(&holdings, use, &use->gpus_by_type.at[type]);
}

/* In hours from now; 0 where it is not known. */
static int64_t next_on(const char *name)
{
    int64_t time = holders_on(name, 0).next_free;
    return time ? (time - CLUSTER_NOW) / CS_HOUR : 0;
}

Test(gpu_holders, the_first_holder_to_end_frees_a_card)
{
    host("g1", 4, 2, 2);
    job("ann", 1, "g1", 0, 1);
    job("bob", 1, "g1", 1, 5);
    job("cy", 1, "g1", 1, 3);
    cr_assert_eq(next_on("g1"), 3);
    cr_assert_eq(holders_on("g1", 0).jobs.count, 2);
}

Test(gpu_holders, an_idle_card_on_a_full_host_needs_only_a_core)
{
    host("g1", 8, 2, 1);
    job("ann", 4, "g1", 0, 1);
    job("bob", 4, "g1", 1, 5);
    cr_assert_eq(next_on("g1"), 1);
}

Test(gpu_holders, nothing_comes_free_on_a_closed_or_reserved_host_or_without_a_limit)
{
    host("g1", 1, 1, 1)->cause = CS_CAUSE_ADMIN;
    host("g2", 1, 1, 1);
    host("g3", 1, 1, 1);
    host("g4", 1, 1, 1);
    job("ann", 1, "g1 g2 g4", 1, 2);
    job("bob", 1, "g3", 1, 0);
    cluster_reservation("works", CLUSTER_NOW + CS_HOUR, CLUSTER_NOW + CS_DAY, "g2", CS_UNLIMITED);
    cr_assert(!next_on("g1") && !next_on("g2") && !next_on("g3"));
    cr_assert_eq(next_on("g4"), 2);
}

/* For two hours, from so many hours on. */
static struct cs_job *plan(const char *hosts, int64_t cores, int64_t gpus, int64_t hours)
{
    struct cs_job *added = job("dot", cores, hosts, gpus, 0);
    added->state = CS_JOB_PENDING;
    added->start = CLUSTER_NOW + hours * CS_HOUR;
    cluster_request(added)->time_limit = 2 * CS_HOUR;
    return added;
}

Test(gpu_holders, a_planned_job_comes_first)
{
    const char *const names[] = {"cards", "some", "cores", "whole", "later", "hidden"};
    for (size_t at = 0; at < CS_COUNT_OF(names); at++) {
        host(names[at], 1, 2, 2)->promised_to = "a planned job";
        job("ann", 1, names[at], 2, 1);
    }
    plan("cards", 1, 2, 1);
    plan("some", 1, 1, 1);
    plan("cores", 8, 0, 1);
    cluster_request(plan("whole", 1, 0, 1))->exclusive = true;
    plan("later", 1, 2, 5);
    cr_assert(next_on("cards") == 3 && next_on("cores") == 3 && next_on("whole") == 3);
    cr_assert(next_on("some") == 1 && next_on("later") == 1);
    cr_assert_eq(next_on("hidden"), 0);
    cr_assert_eq(holders_on("cards", 0).jobs.count, 1);
}

Test(gpu_holders, a_card_that_jobs_share_is_free_once_the_last_has_ended)
{
    host("g1", 2, 1, 1);
    job("ann", 1, "g1", 1, 1);
    job("bob", 1, "g1", 1, 4);
    cr_assert_eq(next_on("g1"), 4);
}

Test(gpu_holders, a_type_is_not_guessed)
{
    cs_gpus_add(test_arena(), host("g1", 2, 2, 1), "b", 2, 1);
    job("ann", 1, "g1", 1, 1);
    job("bob", 1, "g1", 1, 4);
    struct cs_gpu_holders holders = holders_on("g1", 1);
    cr_assert(holders.jobs.count == 2 && holders.jobs.at->count == CS_UNKNOWN);
    cr_assert_eq(next_on("g1"), 4);
    struct cs_map users = cs_gpus_by_user(test_arena(), cluster.occupancy, NULL);
    const struct cs_gpus_held *held = cs_map_get(&users, "ann");
    cr_assert(held->types.count == 1 && !held->types.at->type && held->types.at->count == 1);

    cluster_request(&cluster.snapshot->jobs.jobs.at[1])->gpu_type = "b";
    holders = holders_on("g1", 0);
    cr_assert(holders.jobs.count == 1 && holders.jobs.at->count == 1);
    cr_assert_str_eq(holders.jobs.at->job->user, "ann");
}

Test(gpu_holders, a_split_between_hosts_follows_from_their_use_only_if_no_job_is_hidden)
{
    host("g1", 1, 4, 3);
    host("g2", 2, 4, 2);
    job("bob", 1, "g2", 1, 1);
    struct cs_job *spread = job("ann", 1, "g1 g2", 4, 2);
    cluster_request(spread)->gpus_per = CS_PER_JOB;
    spread->gpus = 4;
    cr_assert_eq(holders_on("g1", 0).jobs.at[0].count, 3);
    cr_assert_eq(holders_on("g2", 0).jobs.at[1].count, 1);
    cluster.snapshot->jobs.partial = true;
    cr_assert_eq(holders_on("g1", 0).jobs.at[0].count, CS_UNKNOWN);
    cr_assert_eq(next_on("g1"), 0);
}

Test(gpu_holders, without_a_job_list_nothing_is_known)
{
    host("g1", 1, 1, 1);
    cs_part_drop(cluster.snapshot, CS_JOB_LIST);
    struct cs_gpu_holders holders = holders_on("g1", 0);
    cr_assert(!holders.is_known && holders.unlisted == CS_UNKNOWN);
}
