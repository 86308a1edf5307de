#include "clusterstat/backend/job_ops.h"
#include "small_site.h"

TestSuite(slurm_details, .init = small_site, .fini = end_site);

/* Without ids, alice's waiting jobs. */
static struct cs_job_details details_of(const char *ids)
{
    struct cs_collection collection = {.snapshot = fixture_collect(site, &cs_slurm, CS_ALL_PARTS),
                                       .scratch = cs_arena_new()};
    collection.source = fixture_source(site);
    struct cs_inquiry inquiry = {cs_names_split(site->arena, ids, " "), "alice"};
    struct cs_job_details details = {0};
    struct cs_error error;
    cr_assert_eq(
        cs_slurm.job_ops->read_details(&collection, &inquiry, site->arena, &details, &error), 0,
        "%s", error.text);
    cs_arena_free(collection.scratch);
    return details;
}

/* One that was not asked for is in parentheses. */
static const char *found(const char *ids)
{
    struct cs_job_details details = details_of(ids);
    struct cs_names names = {0};
    CS_EACH (detail, details.jobs)
        cs_names_add(site->arena, &names,
                     detail->asked ? detail->job.id
                                   : cs_format(site->arena, "(%s)", detail->job.id));
    return cs_names_join(site->arena, names, " ");
}

static const struct cs_job_detail *only(const char *changes)
{
    answer("slurm.jobs", "");
    add_job(changes);
    return details_of("1").jobs.at;
}

static const char *command(const struct cs_job_detail *detail, unsigned changes)
{
    return cs_names_join(site->arena,
                         cs_slurm.job_ops->format_change(site->arena, collect(), detail, changes,
                                                         detail->job.request),
                         " ");
}

static void add_array(void)
{
    add_job("JobID=9;ArrayJobID=9;ArrayTaskID=4-8:2,20-22%1");
    add_job("JobID=30;ArrayJobID=9;ArrayTaskID=2;State=RUNNING;NodeList=n1");
}

Test(slurm_details, ids_as_users_write_them)
{
    struct cs_names good = cs_names_split(site->arena, "47 9_0 9_[4-20%3] 9_[1,3-9:2] 10+0", " ");
    struct cs_names bad = cs_names_split(
        site->arena, "-1 --all 0 +1 1,2 9_ 9_[ 9_[] 9_[3-1] 9_[1]x 1+ 1+x 99999999999999999999",
        " ");
    CS_EACH (id, good)
        cr_expect(cs_slurm.job_ops->is_job_id(*id), "%s", *id);
    CS_EACH (id, bad)
        cr_expect(!cs_slurm.job_ops->is_job_id(*id), "%s", *id);
}

Test(slurm_details, an_id_finds_its_tasks_and_components)
{
    add_array();
    add_job("JobID=10;HetJobID=10;HetJobOffset=0");
    add_job("JobID=11;HetJobID=10;HetJobOffset=1");
    cr_expect_str_eq(found("9"), "9_[4-8:2,20-22%1] 9_2");
    cr_expect_str_eq(found("9_6 9_21"), "9_[4-8:2,20-22%1] 9_[4-8:2,20-22%1]");
    cr_expect_str_eq(found("9_[1-3] 30"), "9_2 9_2");
    cr_expect_str_eq(found("9_5 9_[5-19:2] 10+2 10_1 12"), "");
    cr_expect_str_eq(found("10"), "10+0 10+1");
    cr_expect_str_eq(found("10+1 10+1"), "10+1");
    cr_expect_str_eq(found(NULL), "9_[4-8:2,20-22%1] 10+0 10+1");
    const struct cs_job_detail *waiting = details_of("9_4").jobs.at;
    cr_expect(waiting->array_limit == 1 && waiting->array_running == 1);
}

Test(slurm_details, dependencies_are_followed_even_in_a_circle)
{
    add_array();
    add_job("JobID=1;Dependency=after:2+10(unfulfilled)?afterok:77(failed)?singleton(unfulfilled)");
    add_job("JobID=2;UserName=bob;Dependency=afterany:30(unfulfilled),afterok:1(unfulfilled)");
    add_job("JobID=3;Dependency=aftercorr:9_*(unfulfilled)");
    cr_expect_str_eq(found("1"), "1 (2) (9_2)");
    const struct cs_job_detail *jobs = details_of("1").jobs.at;
    const struct cs_dependency *on = jobs->dependencies.at;
    cr_assert(jobs->dependencies.count == 3 && jobs->any_dependency && !jobs[1].any_dependency);
    cr_expect(cs_equal(on[0].job, "2") && cs_equal(on[0].condition, "after") && !on[0].failed);
    cr_expect(cs_equal(on[1].job, "77") && on[1].failed && !on[2].job);
    cr_expect_str_eq(jobs[1].dependencies.at->job, "9_2");
    cr_expect_str_eq(details_of("3").jobs.at->dependencies.at->job, "9");
}

Test(slurm_details, priority_zero_is_a_hold_unless_slurm_has_given_up)
{
    cr_expect(only("PriorityLong=0;Reason=JobHeldUser")->held_by_owner);
    cr_expect(only("PriorityLong=0;Reason=JobHeldAdmin")->held_by_admin);
    cr_expect(only("PriorityLong=0;Reason=launch failed requeued held")->error);
    const struct cs_job_detail *hopeless = only("PriorityLong=0;Reason=BadConstraints");
    cr_expect(!hopeless->held_by_admin && hopeless->hint_is_proof &&
              hopeless->hint.verdict == CS_ACTION);
}

Test(slurm_details, reasons_as_hints)
{
    cr_expect_eq(only("Reason=AssocMaxCpuPerJobLimit")->hint.verdict, CS_NEVER);
    cr_expect_eq(only("Reason=AssocGrpCPUMinutesLimit")->hint.verdict, CS_ACTION);
    cr_expect_eq(only("Reason=AssocGrpCPURunMinutesLimit")->hint.verdict, CS_WAIT);
    cr_expect_eq(only("Reason=QOSMaxJobsPerUserLimit")->hint.verdict, CS_WAIT);
    cr_expect_null(only("Reason=None")->hint.text);
    cr_expect_null(only("Reason=PartitionNodeLimit;Partition=p,q;PriorityLong=5")->hint.text);
}

Test(slurm_details, jobs_that_slurm_passes_over_compete_with_none)
{
    cr_expect(only("PriorityLong=0")->job.ineligible);
    cr_expect(only("Dependency=singleton(unfulfilled)")->job.ineligible);
    cr_expect(only("EligibleTime=1798200600")->job.ineligible);
    cr_expect(only("Reason=QOSGrpCpuLimit")->job.ineligible);
    cr_expect(!only("Reason=Priority;PriorityLong=9")->job.ineligible);
    cr_expect(!only("SubmitTime=1798200003;EligibleTime=1798200003")->job.ineligible);
}

Test(slurm_details, other_commands_complete_a_request_and_a_name_forges_nothing)
{
    add_job("JobID=1;NumTasks=4;NumCPUs=4");
    add_job("JobID=2;Feature=a*2");
    add_job("JobID=3;Feature=a*2");
    answer("slurm.excluded", "1|n[1-2]\n2|\n");
    answer("slurm.priorities", "1|1200|1100|100|0|0|0|0|0|0|\n");
    answer("slurm.job-1", "JobId=1 JobName=x NumNodes=2-2 SubmitTime=1~" FIXTURE_TOKEN
                          " NumNodes=1-1 Comment= NumNodes=3-3\n");
    const struct cs_job_detail *jobs = details_of(NULL).jobs.at;
    cr_expect(jobs->job.request->hosts_excluded.count == 2 && jobs->job.request->nodes_max == 1);
    cr_expect_str_eq(jobs->priority, "1200: fair share 1100, age 100");
    cr_expect_str_eq(jobs[1].job.request->conditions.at[0], "--constraint=a*2");
    cr_expect_eq(jobs[1].job.request, jobs[2].job.request);
}

Test(slurm_details, accounting_remembers_how_jobs_ended)
{
    set_setting("AccountingStorageType", "accounting_storage/slurmdbd");
    answer("slurm.associations",
           "Current Association Manager state\nAssociation Records\nQOS Records\n");
    answer("slurm.history", "5|5|bob|FAILED|3:0|1798100000\n6|6|bob|OUT_OF_MEMORY|0:125|1\n"
                            "7|7|bob|RUNNING|0:0|Unknown\n8|8_[1-4]|bob|CANCELLED by 7|0:0|1\n");
    struct cs_job_details details = details_of("5 6 7 8_2");
    cr_assert_eq(details.jobs.count, 3);
    cr_expect_str_eq(details.jobs.at[0].outcome, "exit status 3");
    cr_expect_str_eq(details.jobs.at[1].outcome, "out of memory");
    cr_expect_str_eq(details.jobs.at[2].outcome, "cancelled");
}

Test(slurm_details, accounting_tells_why_a_job_was_requeued)
{
    set_setting("AccountingStorageType", "accounting_storage/slurmdbd");
    answer("slurm.associations",
           "Current Association Manager state\nAssociation Records\nQOS Records\n");
    cr_expect_null(only("Reason=None")->past);
    const struct cs_query jobs = {.name = "slurm.jobs", .argv = (const char *[]){"squeue", NULL}};
    const char *row = cs_source_ask(fixture_source(site), &jobs)->out;
    for (int extra = 0; extra < 13; extra++)
        row = cs_format(site->arena, "0~" FIXTURE_TOKEN "~%s", row);
    answer("slurm.details", row); /* as an older capture has it */
    cr_expect_null(details_of("1").jobs.at->past);
    answer("slurm.details", cs_format(site->arena, "1/%s", row));
    cr_expect_str_eq(details_of("1").jobs.at->past, "It was requeued.");
    answer("slurm.runs", "1|PREEMPTED\n1|PENDING\n");
    cr_expect_str_eq(details_of("1").jobs.at->past, "It was preempted and requeued.");
}

Test(slurm_details, a_layout_and_a_least_time_complete_a_request)
{
    static const char *const extras[] = {"0", "0",   "10:00", "N/A", "1", "4", "2",
                                         "*", "N/A", "0",     "0",   "0", ""};
    only("Reason=None");
    const struct cs_query jobs = {.name = "slurm.jobs", .argv = (const char *[]){"squeue", NULL}};
    const char *row = cs_source_ask(fixture_source(site), &jobs)->out;
    for (size_t i = CS_COUNT_OF(extras); i-- > 0;)
        row = cs_format(site->arena, "%s~" FIXTURE_TOKEN "~%s", extras[i], row);
    answer("slurm.details", row);
    const struct cs_request *request = details_of("1").jobs.at->job.request;
    cr_expect(request->least_time == 10 * CS_MINUTE && request->time_limit == 30 * CS_MINUTE);
    cr_expect(request->threads_per_core == 1 && request->tasks_per_socket == 4);
    cr_expect(request->sockets == 2 && !request->cores_per_socket && !request->tasks_per_core);
    cr_expect(!request->conditions.count && !request->unevaluated.count);
}

Test(slurm_details, a_change_spares_the_tasks_that_run)
{
    add_array();
    cr_expect_str_eq(command(details_of("9").jobs.at, CS_CHANGE_TIME),
                     "scontrol update JobId=9_[4,6,8,20-22] TimeLimit=0:30:00");
    cr_expect_str_eq(command(details_of("9_6").jobs.at, CS_CHANGE_RELEASE), "scontrol release 9_6");
}

Test(slurm_details, no_command_where_an_edit_would_ruin_the_job)
{
    const struct cs_job_detail *job = only("tres-per-node=gres/gpu:a100:2");
    cr_expect_str_eq(command(job, CS_CHANGE_GPUS), "scontrol update JobId=1 Gres=gpu:a100:2");
    cr_expect_str_eq(command(job, CS_CHANGE_GPU_TYPE), "");
    cr_expect_str_eq(command(job, CS_CHANGE_DROP_EXCLUSIVE), "");
    cr_expect_str_eq(command(job, CS_CHANGE_RELEASE | CS_CHANGE_TIME), "");
    cr_expect_str_eq(command(only("tres-per-node=gres/gpu:2,gres/nic:1"), CS_CHANGE_GPUS), "");
}
