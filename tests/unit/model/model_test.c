#include <pwd.h>
#include <unistd.h>

#include "support/cluster.h"

TestSuite(model, .init = cluster_begin, .fini = cluster_end);

Test(model, new_records_claim_nothing)
{
    struct cs_host *host = cs_host_add(test_arena(), &cluster.snapshot->hosts, "c1");
    EXPECT_NUMBER(host->cores, CS_UNKNOWN);
    EXPECT_NUMBER(host->memory_free, CS_UNKNOWN);
    EXPECT_NUMBER(cs_instance_add(test_arena(), host, 0)->used, CS_UNKNOWN);
    EXPECT_NUMBER(cluster_partition("cpu")->pending_jobs, CS_UNKNOWN);
    struct cs_job *job = cs_job_add(test_arena(), &cluster.snapshot->jobs);
    EXPECT_NUMBER(job->cores, CS_UNKNOWN);
    EXPECT_NUMBER(job->request->tasks, 1);
    EXPECT_NUMBER(job->request->memory, CS_UNKNOWN);
}

Test(model, gpus_of_one_type_add_up)
{
    struct cs_host *host = cluster_host("g1", 8, 0, NULL);
    cs_gpus_add(test_arena(), host, "a100", 2, 1);
    EXPECT_TEXT(cs_gpus_add(test_arena(), host, NULL, 1, 0)->type, "gpu");
    struct cs_gpus *gpus = cs_gpus_add(test_arena(), host, "a100", 2, 0);
    EXPECT_NUMBER(host->gpus.count, 2);
    EXPECT_NUMBER(gpus->total, 4);
    EXPECT_NUMBER(gpus->idle, 3);
    EXPECT_NUMBER(cs_gpus_add(test_arena(), host, "a100", 0, 9)->idle, 0);
    EXPECT_NUMBER(cs_gpus_add(test_arena(), host, "a100", 1, CS_UNKNOWN)->idle, CS_UNKNOWN);
}

Test(model, tells_slices_from_cards)
{
    struct cs_names slices = test_names("1g.10gb a100_3g.20gb nvidia_h100_80gb_1g.10gb+me");
    struct cs_names cards = test_names("a100 a100_80gb g.10gb big.10gb 1g.gb 1g.10");
    CS_EACH (type, slices)
        cr_expect(cs_gpu_type_is_slice(*type), "%s", *type);
    CS_EACH (type, cards)
        cr_expect(!cs_gpu_type_is_slice(*type), "%s", *type);
}

Test(model, names_are_short_unless_that_makes_two_alike)
{
    struct cs_names names = test_names("n10.x n9.x t.x t.y t.z 10.0.0.1"), short_names = {0};
    CS_EACH (name, names)
        cluster_host(*name, 1, 0, NULL);
    cs_hosts_finish(test_arena(), &cluster.snapshot->hosts);
    CS_EACH (host, cluster.snapshot->hosts.hosts)
        cs_names_add(test_arena(), &short_names, host->short_name);
    EXPECT_NAMES(short_names, "10.0.0.1 n9 n10 t.x t.y t.z");
}

Test(model, dropping_a_part_leaves_the_others)
{
    cluster_host("c1", 1, 0, NULL);
    cluster_job("bob", "cpu", 1, "c1");
    cs_part_drop(cluster.snapshot, CS_HOSTS);
    cr_expect(!cs_snapshot_has(cluster.snapshot, CS_HOSTS));
    EXPECT_NUMBER(cluster.snapshot->hosts.hosts.count, 0);
    EXPECT_NUMBER(cluster.snapshot->jobs.jobs.count, 1);
}

Test(model, warnings_are_not_repeated_and_are_capped)
{
    const struct cs_names *warnings = &cluster.snapshot->info[CS_HOSTS].warnings;
    for (int i = 0; i < 40; i++)
        cs_part_warn(cluster.snapshot, CS_HOSTS, "w%d", i / 2);
    EXPECT_NUMBER(warnings->count, 20);
    for (int i = 0; i < 5; i++)
        cs_part_warn(cluster.snapshot, CS_HOSTS, "more%d", i);
    cr_assert(warnings->count == 21);
    EXPECT_CONTAINS(warnings->at[20], "left out");
}

Test(model, finds_records_by_kind_and_name)
{
    struct cs_config_part *config = &cluster.snapshot->config;
    cs_record_set(test_arena(), cs_record_add(test_arena(), config, "pe", "x"), "slots", "1");
    cs_record_set(test_arena(), cs_record_add(test_arena(), config, "queue", "x"), "slots", "2");
    EXPECT_TEXT(cs_record_get(cs_record_find(config, "queue", "x"), "slots"), "2");
    EXPECT_TEXT(cs_record_get(cs_record_find(config, "queue", "x"), "other"), NULL);
    EXPECT_TEXT(cs_record_get(cs_record_find(config, "queue", "y"), "slots"), NULL);
}

Test(model, causes_are_in_order_of_precedence)
{
    struct cs_names names = {0};
    for (int cause = CS_CAUSE_COUNT - 1; cause > CS_OPEN; cause--) {
        cs_names_add(test_arena(), &names, cs_cause_name(cause));
        cr_expect(*cs_cause_clears(cause));
    }
    EXPECT_NAMES(names, "down error unknown admin window reserved transition asleep full load "
                        "exclusive memory");
}

Test(model, looks_up_viewers)
{
    struct cs_viewer caller = cs_viewer_lookup(test_arena(), NULL);
    cr_expect(caller.groups_known && caller.groups.count);
    const struct passwd *user = getpwuid(getuid());
    if (user) {
        EXPECT_TEXT(caller.name, user->pw_name);
        cr_expect(cs_viewer_lookup(test_arena(), caller.name).groups_known);
    }
    struct cs_viewer stranger = cs_viewer_lookup(test_arena(), "no such user");
    EXPECT_TEXT(stranger.name, "no such user");
    cr_expect(!stranger.groups_known);
}
