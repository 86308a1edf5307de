/* The lab's captures. Expected values are from tests/lab/slurm/config.sh and cases.sh. */
#include "small_site.h"

TestSuite(slurm_lab, .init = lab_site, .fini = end_site);

static const struct cs_job *job_named(const struct cs_snapshot *snapshot, const char *name)
{
    const struct cs_job *found = NULL;
    CS_EACH (job, snapshot->jobs.jobs)
        if (!found && cs_equal(job->name, name))
            found = job;
    cr_assert(found, "no job is named %s", name);
    return found;
}

static void check_hosts(const struct cs_snapshot *snapshot)
{
    for (int part = 0; part < CS_PART_COUNT; part++)
        cr_expect(!snapshot->info[part].warnings.count && !snapshot->info[part].restricted);
    cr_expect_str_eq(snapshot->config.cluster, "lab");
    cr_expect_eq(fixture_host(snapshot, "c001")->instances.count, 2);
    cr_expect_eq(fixture_host(snapshot, "c006")->memory_free, 0);
    cr_expect_str_eq(fixture_host(snapshot, "c012")->detail, "NHC: disk | State=bad [sdb]");
    cr_expect_str_eq(fixture_host(snapshot, "c012")->closed_by, "root");
    cr_expect_str_eq(fixture_host(snapshot, "c017")->promised_to, "a planned job");
    cr_expect(fixture_host(snapshot, "c019")->occupied);
    cr_expect_str_eq(fixture_host(snapshot, "c020")->promised_to, "a reboot");
    cr_expect_eq(fixture_host(snapshot, "c023")->cores_used, 32);
    cr_expect_eq(fixture_host(snapshot, "c024")->cores_reserved, 8);
    cr_expect_eq(fixture_host(snapshot, "hm04")->cores, 92);
    cr_expect_eq(fixture_host(snapshot, "hm04")->memory_total, (1536000 - 16000) * CS_MIB);
    cr_expect_eq(fixture_host(snapshot, "old01")->instances.at[0].cause, CS_CAUSE_ADMIN);
    cr_expect_eq(gpus_of(fixture_host(snapshot, "h100-03"), "h100")->total, 7);
    cr_expect_eq(gpus_of(fixture_host(snapshot, "viz01"), "gpu")->used, 1);
    cr_expect_eq(gpus_of(fixture_host(snapshot, "viz01"), "shard")->kind, CS_GPU_SHARD);
    cr_expect_eq(cs_resource_find(snapshot->hosts.resources, "matlab")->left, 0);

    cr_expect(cs_queue_find(&snapshot->hosts, "admin")->hidden);
    cr_expect(cs_queue_find(&snapshot->hosts, "batch")->is_default);
    const struct cs_queue *queue = cs_queue_find(&snapshot->hosts, "long");
    cr_expect(queue->max_nodes == 2 && queue->time_limit == 14 * CS_DAY && !queue->owns_slots);
    queue = cs_queue_find(&snapshot->hosts, "scavenge");
    cr_expect(queue->preemptible && queue->yields_to.count == 2 &&
              cs_names_has(queue->yields_to, "condo"));
    cr_expect(!cs_queue_find(&snapshot->hosts, "oversub")->preemptible);
}

static void check_jobs(const struct cs_snapshot *snapshot)
{
    static const char *const hostile[] = {"two  words JobId=7 ", "a|b|c", "one\n999|second line",
                                          "\x1b[31mred\x1b[0m\ttab\x1fus\xff"};
    for (size_t i = 0; i < CS_COUNT_OF(hostile); i++)
        cr_expect_str_eq(job_named(snapshot, hostile[i])->user, "dave");
    cr_expect_eq(fixture_job(snapshot, "9_[4-20%3]")->copies, 17);
    cr_expect_eq(fixture_job(snapshot, "9_3")->request->cores_per_task, 2);
    cr_expect_eq(fixture_job(snapshot, "10+1")->cores, 2);
    cr_expect_eq(job_named(snapshot, "one-thread")->cores, 2);
    cr_expect_eq(job_named(snapshot, "uneven")->shares.at[1].cores, CS_UNKNOWN);
    cr_expect_eq(job_named(snapshot, "suspended")->memory, 100 * CS_GIB);
    cr_expect_eq(job_named(snapshot, "all-memory")->request->memory, CS_UNLIMITED);
    cr_expect_eq(job_named(snapshot, "gpu-per-job")->gpus, 11);
    cr_expect_eq(job_named(snapshot, "gpu-no-memory")->gpus, 1);
    cr_expect_eq(job_named(snapshot, "gpu-mig")->gpus, 0);
    cr_expect_eq(job_named(snapshot, "gpu-shard")->request->needs.at[1].amount, CS_GIB);
    cr_expect_str_eq(job_named(snapshot, "multi-partition")->queue, "batch,long");
    cr_expect(!job_named(snapshot, "mpi")->request->exclusive);

    const struct cs_job *planned = job_named(snapshot, "Resources");
    cr_assert_eq(planned->shares.count, 2);
    cr_expect_str_eq(planned->shares.at[1].host, "c017");
    cr_expect_geq(planned->start, job_named(snapshot, "mpi")->end - 10 * CS_MINUTE);
    cr_expect_str_eq(job_named(snapshot, "BeginTime")->reason, "BeginTime");
}

Test(slurm_lab, on_22_05)
{
    const struct cs_snapshot *snapshot = collect();
    check_hosts(snapshot);
    check_jobs(snapshot);
    cr_expect(job_named(snapshot, "exclusive")->request->exclusive);
    cr_expect_eq(gpus_of(fixture_host(snapshot, "viz01"), "shard")->used, CS_UNKNOWN);
}

Test(slurm_lab, on_26_05)
{
    end_site();
    newer_lab_site();
    const struct cs_snapshot *snapshot = collect();
    check_hosts(snapshot);
    check_jobs(snapshot);
    const struct cs_host *viz = fixture_host(snapshot, "viz01");
    cr_expect_eq(gpus_of(viz, "shard")->used, 3);
    cr_expect_eq(cs_resource_find(viz->resources, "scratch:ssd")->kind, CS_RESOURCE_BOUND);
}

Test(slurm_lab, accounts_and_limits)
{
    const struct cs_access_part *access = &collect()->access;
    cr_expect(access->accounts_required && !access->accounts_hidden && !access->limits_hidden);
    cr_expect_eq(access->memberships.count, 1 + 5 + 1 + 1 + 6);
    cr_assert_eq(access->accounts.count, 8);
    CS_EACH (account, access->accounts)
        if (cs_equal(account->name, "section"))
            cr_expect_str_eq(account->parent, "course");
    struct cs_names limits = {0};
    CS_EACH (limit, access->limits)
        cs_names_add(site->arena, &limits,
                     cs_format(site->arena, "%s %s=%lld", limit->label, limit->resource,
                               (long long)limit->most));
    cs_names_sort(limits);
    cr_expect_str_eq(cs_names_join(site->arena, limits, "\n"), //
                     "QOS brief MaxWall time=3600\n"
                     "QOS fewcpus MaxTRESPerUser cores=4\n"
                     "QOS fewgpus MaxTRESPerUser gpus=1\n"
                     "QOS onejob MaxJobsPerUser jobs=1\n"
                     "QOS pool GrpTRES cores=4\n"
                     "account course GrpTRES cores=4\n"
                     "account spent GrpTRESMins cores=0\n"
                     "account trial MaxJobs jobs=1");
}
