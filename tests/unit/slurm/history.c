/* What the lab cannot stage: cgroups, newer releases, reused ids and failing commands. */
#include "clusterstat/backend/life_ops.h"
#include "small_site.h"

static void accounted_site(void)
{
    small_site();
    set_setting("AccountingStorageType", "accounting_storage/slurmdbd");
    answer("slurm.jobs", "");
    answer("slurm.records", "");
}

TestSuite(slurm_history, .init = accounted_site, .fini = end_site);

/* A record of sacct's: a job that completed, but for `changes`, as in add_job(). The fields for
 * the logs are there only if StdOut is among those. */
static void add_record(const char *query, const char *changes)
{
    static const char plain[] =
        "JobIDRaw=5;JobID=5;User=alice;UID=1000;Partition=p;State=COMPLETED;ExitCode=0:0;"
        "DerivedExitCode=0:0;Submit=1798100000;Eligible=1798100000;Start=1798100000;"
        "End=1798100600;ElapsedRaw=600;TimelimitRaw=60;ReqTRES=cpu=1;"
        "AllocTRES=cpu=4,mem=1024M,node=1;TotalCPU=00:00:00;TRESUsageInTot=;NodeList=n1;"
        "WorkDir=/w;JobName=job";
    struct cs_arena *arena = site->arena;
    struct cs_names changed = cs_names_split(arena, changes, ";");
    struct cs_names fields = cs_names_split(
        arena, cs_format(arena, "%s%s", plain, strstr(changes, "StdOut") ? ";StdOut=;StdErr=" : ""),
        ";");
    const char *row = "";
    CS_EACH (field, fields) {
        size_t length = strcspn(*field, "=") + 1;
        const char *value = *field + length;
        CS_EACH (change, changed)
            if (strncmp(*change, *field, length) == 0)
                value = *change + length;
        row = cs_format(arena, "%s%s~" FIXTURE_TOKEN "~", row, value);
    }
    append(query, cs_format(arena, "%s\n", row));
}

static void add(const char *changes)
{
    add_record("slurm.records", changes);
}

/* Without ids, alice's finished jobs. */
static struct cs_life_reading read_as_asked(const char *ids, enum cs_life_depth depth)
{
    struct cs_collection collection = {.snapshot =
                                           fixture_collect(site, &cs_slurm, CS_PART_BIT(CS_HOSTS)),
                                       .scratch = cs_arena_new()};
    collection.source = fixture_source(site);
    const struct cs_life_ops *ops = cs_slurm.life_ops;
    struct cs_life_reading reading = {0};
    struct cs_error error;
    int result = ids ? ops->read_jobs(&collection, cs_names_split(site->arena, ids, " "), depth,
                                      site->arena, &reading, &error)
                     : ops->read_finished(&collection, "alice", FIXTURE_NOW - 7 * CS_DAY,
                                          site->arena, &reading, &error);
    cr_assert_eq(result, 0, "%s", error.text);
    cs_arena_free(collection.scratch);
    return reading;
}

static struct cs_life_reading read_lives(const char *ids)
{
    return read_as_asked(ids, CS_LIFE_USE);
}

static const struct cs_life *only(const char *id)
{
    struct cs_lives lives = read_lives(id).lives;
    cr_assert_eq(lives.count, 1);
    return lives.at;
}

static const struct cs_life *alone(const char *changes)
{
    answer("slurm.records", "");
    add(changes);
    return only("5");
}

Test(slurm_history, slurms_own_codes_are_no_signals)
{
    const struct cs_life *life = alone("State=OUT_OF_MEMORY;ExitCode=0:125");
    cr_expect(life->ending == CS_ENDED_OUT_OF_MEMORY && !life->ending_inferred);
    cr_expect(life->signal == CS_UNKNOWN && life->exit_code == CS_UNKNOWN);
    life = alone("State=FAILED;ExitCode=0:53");
    cr_expect(life->signal == CS_UNKNOWN && life->exit_code == CS_UNKNOWN);
    assert_has(life->remark, "log");
}

Test(slurm_history, older_releases_lose_128_of_a_status)
{
    assert_has(alone("State=FAILED;ExitCode=11:0")->remark, "139");
    cr_expect_eq(alone("State=FAILED;ExitCode=11:0;DerivedExitCode=139:0")->exit_code, 139);
    set_setting("SLURM_VERSION", "25.11.0");
    cr_expect_null(alone("State=FAILED;ExitCode=11:0;StdOut=")->remark);
}

Test(slurm_history, a_step_killed_for_memory_explains_a_failure_only_if_it_was_the_last)
{
    alone("State=FAILED;ExitCode=1:0");
    add("JobIDRaw=5.0;State=OUT_OF_MEMORY;End=1798100100");
    cr_expect(only("5")->ending == CS_ENDED_OUT_OF_MEMORY && only("5")->ending_inferred);
    add("JobIDRaw=5.1;State=FAILED;Start=1798100100");
    cr_expect_eq(only("5")->ending, CS_ENDED_FAILED);
    assert_has(only("5")->remark, "Step 0");
}

Test(slurm_history, steps_in_turn_add_their_time_but_not_their_memory)
{
    add("");
    add("JobIDRaw=5.batch;TotalCPU=00:01.500;TRESUsageInTot=cpu=00:00:01,mem=4096K");
    add("JobIDRaw=5.0;End=1798100300;TotalCPU=01:00.000;TRESUsageInTot=cpu=00:02:00,mem=300M");
    add("JobIDRaw=5.1;Start=1798100300;TotalCPU=1-00:00:00;TRESUsageInTot=mem=200M,vmem=9G");
    cr_expect_eq(only("5")->used.memory, 300 * CS_MIB);
    cr_expect_float_eq(only("5")->used.cpu_seconds, 1.5 + 120 + 86400, 1e-6);
}

Test(slurm_history, what_was_not_measured_is_unknown)
{
    add("");
    add("JobIDRaw=5.batch");
    cr_expect(only("5")->used.cpu_seconds < 0 && only("5")->used.memory == CS_UNKNOWN);

    alone("AllocTRES=cpu=8,mem=2G,node=2");
    add("JobIDRaw=5.batch;TotalCPU=09:00.000;TRESUsageInTot=mem=500M");
    cr_expect(only("5")->used.cpu_seconds < 0 && only("5")->used.memory == CS_UNKNOWN);

    alone("ElapsedRaw=50");
    add("JobIDRaw=5.batch;ElapsedRaw=50;TRESUsageInTot=cpu=00:00:00,mem=9M");
    add("JobIDRaw=5.0;ElapsedRaw=25;TRESUsageInTot=cpu=00:00:20,mem=3M");
    add("JobIDRaw=5.1;ElapsedRaw=25;TRESUsageInTot=cpu=00:00:20,mem=3M");
    cr_expect(only("5")->used.cpu_seconds == 40 && only("5")->used.memory == CS_UNKNOWN);
}

Test(slurm_history, newer_releases_keep_logs_and_true_peaks)
{
    set_setting("SLURM_VERSION", "24.11.5");
    set_setting("JobAcctGatherType", "jobacct_gather/cgroup");
    add("JobIDRaw=9;JobID=5_12;ElapsedRaw=3;StdOut=logs/%x-%A_%3a.%j;StdErr=/e/%u%b");
    add("JobIDRaw=9.batch;ElapsedRaw=3;TRESUsageInTot=cpu=00:00:02,mem=700M;StdOut=");
    const struct cs_life *life = only("5_12");
    cr_expect_str_eq(life->stdout_path, "/w/logs/job-5_012.9");
    cr_expect_str_eq(life->stderr_path, "/e/alice2");
    cr_expect(life->used.memory == 700 * CS_MIB && !life->memory_is_sampled);
    cr_expect_str_eq(alone("WorkDir=/5%j;StdOut=/5%j/slurm-%j.out")->stderr_path,
                     "/5%j/slurm-5.out");
    cr_expect_null(alone("StdOut=%S.out")->stdout_path);
    cr_expect_null(alone("StdOut=out%")->stdout_path);
}

Test(slurm_history, a_reused_id_names_only_the_newest_job)
{
    add("JobID=5_1;Submit=1700000000;End=1700000600;State=FAILED");
    add("JobIDRaw=6;JobID=5_2;Submit=1700000000;End=1700000600;State=FAILED");
    add("");
    cr_expect(only("5")->ending == CS_ENDED_COMPLETED && !only("5")->requeues);
    add_job("JobID=5;SubmitTime=1798199000");
    cr_expect(only("5")->state == CS_JOB_PENDING && only("5")->submitted == 1798199000);
}

Test(slurm_history, a_task_with_its_own_record_leaves_the_shared_one)
{
    add("JobID=5_[1-4,10-20:2%1];State=CANCELLED by 0;AllocTRES=");
    add("JobIDRaw=6;JobID=5_1");
    add("JobIDRaw=7;JobID=5_14");
    add("JobIDRaw=8;JobID=5_3;Submit=1700000000");
    const struct cs_life *shared = read_lives("5").lives.at;
    cr_expect_str_eq(shared->tasks, "2-4,10-12:2,16-20:2");
    cr_expect_eq(shared->copies, 8);
    cr_expect_eq(only("5_1")->ending, CS_ENDED_COMPLETED);
}

Test(slurm_history, a_record_that_never_ends_is_not_believed)
{
    const struct cs_life *life = alone("State=RUNNING;End=Unknown;ElapsedRaw=99999");
    cr_expect(life->ending == CS_ENDED_UNKNOWN && life->used.seconds == CS_UNKNOWN);
}

Test(slurm_history, a_job_that_waits_again_has_not_finished)
{
    answer("slurm.finished", "");
    add_record("slurm.finished", "State=PREEMPTED");
    cr_expect_eq(read_lives(NULL).lives.count, 1);
    add_job("JobID=5;SubmitTime=1798100601");
    cr_expect_eq(read_lives(NULL).lives.count, 0);
}

Test(slurm_history, a_run_before_the_window_dates_a_requeued_job)
{
    answer("slurm.finished", "");
    answer("slurm.rechecked", "");
    add_record("slurm.finished", "Eligible=1798100121");
    add_record("slurm.rechecked", "State=NODE_FAIL;Submit=1797000000;End=1798099990");
    const struct cs_life *life = only(NULL);
    cr_expect(life->submitted == 1797000000 && life->requeues == 1);
    cr_expect_eq(life->requeued_for, CS_ENDED_NODE_FAILURE);
}

Test(slurm_history, steps_before_the_window_are_asked_for)
{
    answer("slurm.finished", "");
    add_record("slurm.finished", "Start=1797000000");
    add_record("slurm.finished", "JobIDRaw=5.batch;TRESUsageInTot=mem=9M");
    cr_expect_eq(only(NULL)->used.memory, CS_UNKNOWN);
    answer("slurm.rechecked", fixture_output(site, "slurm.finished"));
    add_record("slurm.rechecked", "JobIDRaw=5.0;TRESUsageInTot=mem=800M");
    cr_expect_eq(only(NULL)->used.memory, 800 * CS_MIB);
}

Test(slurm_history, an_outage_is_told_from_a_refusal)
{
    fixture_set(site, "slurm.records", 1, "", "sacct: error: ...: Connection refused\n");
    cr_expect(read_lives("5").no_accounting && read_lives("5").accounting_may_return);
    fixture_set(site, "slurm.records", 1, "", "sacct: error: Access/permission denied\n");
    cr_expect(read_lives("5").no_accounting && !read_lives("5").accounting_may_return);
    answer("slurm.records", "5~" FIXTURE_TOKEN "~5~" FIXTURE_TOKEN "~\n");
    cr_expect(read_lives("5").no_accounting && !read_lives("5").lives.count);
}

Test(slurm_history, a_poll_spares_accounting_while_an_array_goes_on)
{
    add_job("JobID=5;ArrayJobID=5;ArrayTaskID=1-9");
    fixture_set(site, "slurm.records", 1, "", "sacct: error: ...: Connection refused\n");
    cr_expect_null(read_as_asked("5", CS_LIFE_STATE).no_accounting);
    cr_expect_not_null(read_as_asked("5", CS_LIFE_USE).no_accounting);
}

/* The controller forgets a task after MinJobAge, though its array goes on. */
Test(slurm_history, an_arrays_progress_asks_accounting)
{
    add_job("JobID=5;ArrayJobID=5;ArrayTaskID=1-9");
    fixture_set(site, "slurm.records", 1, "", "sacct: error: ...: Connection refused\n");
    cr_expect_not_null(read_as_asked("5", CS_LIFE_ALL_TASKS).no_accounting);
}

Test(slurm_history, the_controller_keeps_tasks_for_min_job_age)
{
    set_setting("MinJobAge", "10 sec");
    cr_expect_eq(read_lives("5").keeps_tasks_for, 10);
    set_setting("MinJobAge", "0 sec");
    cr_expect_eq(read_lives("5").keeps_tasks_for, CS_UNLIMITED);
}

static const struct cs_snapshot *hosts_only(void)
{
    return fixture_collect(site, &cs_slurm, CS_PART_BIT(CS_HOSTS));
}

static const char *options(const struct cs_life *like, enum cs_change what, int64_t amount)
{
    return cs_names_join(
        site->arena,
        cs_slurm.life_ops->format_amount(site->arena, hosts_only(), like, what, amount), " ");
}

Test(slurm_history, advice_on_memory_is_for_each_node)
{
    const struct cs_life *like = alone("AllocTRES=cpu=8,mem=64G,node=2");
    cr_expect_str_eq(options(like, CS_CHANGE_MEMORY, 3 * CS_GIB), "--mem=1536M");
    cr_expect_str_eq(options(like, CS_CHANGE_CORES, 2), "");
    cr_expect_str_eq(options(like, CS_CHANGE_TIME, 25 * CS_HOUR), "--time=1-01:00:00");
}

/* A job that the controller still has, with 8 CPUs and 800M on one node but for `changes`. */
static const struct cs_life *listed(const char *changes)
{
    answer("slurm.jobs", "");
    add_job(cs_format(site->arena,
                      "JobID=5;State=COMPLETED;NodeList=n1;NumCPUs=8;NumTasks=1;cpus-per-task=8;"
                      "MinCpus=8;MinMemory=800M;tres-alloc=cpu=8,mem=800M,node=1;%s",
                      changes));
    return only("5");
}

/* The rows are as Slurm 22.05 printed them. */
Test(slurm_history, advice_on_memory_is_in_the_form_that_the_controller_shows)
{
    cr_expect_str_eq(options(listed(""), CS_CHANGE_MEMORY, 256 * CS_MIB), "--mem=256M");
    cr_expect_str_eq(options(listed("MinMemory=100M"), CS_CHANGE_MEMORY, 256 * CS_MIB),
                     "--mem-per-cpu=32M");
    const struct cs_life *like = listed("MinMemory=0;mem-per-tres=gres:gpu:400;"
                                        "tres-alloc=cpu=8,mem=800M,node=1,gres/gpu=2");
    cr_expect_str_eq(options(like, CS_CHANGE_MEMORY, 256 * CS_MIB), "--mem-per-gpu=128M");
    like = listed("NumCPUs=1;cpus-per-task=1;MinCpus=1;tres-alloc=cpu=1,mem=800M,node=1");
    assert_has(cs_slurm.life_ops->other_forms(site->arena, hosts_only(), like, CS_CHANGE_MEMORY,
                                              256 * CS_MIB),
               "--mem-per-cpu=256M");
}

static const char *for_one_cpu(const char *changes)
{
    return options(listed(changes), CS_CHANGE_CORES, 1);
}

Test(slurm_history, advice_on_cpus_keeps_the_tasks_and_the_memory)
{
    cr_expect_str_eq(for_one_cpu(""), "--cpus-per-task=1 --mem=800M");
    cr_expect_str_eq(for_one_cpu("NumTasks=2;cpus-per-task=4;MinCpus=4;MinMemory=100M"),
                     "--cpus-per-task=1 --mem-per-cpu=400M");
    cr_expect_str_eq(for_one_cpu("NumTasks=8;cpus-per-task=1;MinCpus=1"), "");
    cr_expect_str_eq(for_one_cpu("cpus-per-task=1"), ""); /* --mincpus=8 */
    cr_expect_str_eq(for_one_cpu("cpus-per-task=1;MinCpus=1;cpus-per-tres=gres:gpu:8"), "");
    cr_expect_str_eq(for_one_cpu("cpus-per-task=2;MinCpus=2;OverSubscribe=NO"), "");
    set_setting("MaxMemPerCPU", "400");
    cr_expect_str_eq(for_one_cpu(""), "");
    cr_expect_str_eq(options(listed(""), CS_CHANGE_CORES, 2), "--cpus-per-task=2 --mem=800M");
}
