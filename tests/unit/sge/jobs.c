#include <string.h>

#include "lab.h"

TestSuite(sge_jobs, .init = sge_lab_on_master, .fini = sge_lab_free);

/* A list of job 7 alone. These fields come first, and so replace the usual ones. */
static const struct cs_snapshot *with_job(const char *fields)
{
    fixture_set(sge_lab, "sge.jobs", 0,
                cs_format(sge_lab->arena,
                          "<job_info><job_info>\n<job_list>%s<JB_job_number>7</JB_job_number>"
                          "<JB_owner>bob</JB_owner><state>qw</state><slots>1</slots></job_list>"
                          "</job_info></job_info>",
                          fields),
                NULL);
    return sge_lab_collect();
}

Test(sge_jobs, long_and_escaped_names_are_whole)
{
    const struct cs_snapshot *lab = sge_lab_collect();
    cr_expect_str_eq(sge_lab_job_named(lab, "a_rather_long_job_name_for_a_sweep")->user,
                     "maximiliana.featherstone");
    cr_expect_str_eq(sge_lab_job_named(lab, "held\"&<>")->state_text, "hqw");
}

Test(sge_jobs, bytes_that_xml_forbids_spoil_only_the_name)
{
    const struct cs_snapshot *lab = with_job("<JB_name>a\001\033[2J\377\xef\xbf\xbf\xed\xa0\x80 é"
                                             "\n&lt;/JB_name&gt;</JB_name>");
    cr_assert_eq(lab->jobs.jobs.count, 1);
    const char *name = fixture_job(lab, "7")->name;
    cr_expect(cs_starts_with(name, "a??[2J\xef\xbf\xbd\xef\xbf\xbd"));
    cr_expect(strstr(name, " é\n</JB_name>"));
}

Test(sge_jobs, a_suspended_job_keeps_its_slots)
{
    const struct cs_job *job = sge_lab_job_named(sge_lab_collect(), "paused");
    cr_expect(job->state == CS_JOB_SUSPENDED && job->cores == 1);
    cr_expect_str_eq(job->queue, "short.q");
}

Test(sge_jobs, waiting_tasks_share_a_row)
{
    const struct cs_snapshot *lab = sge_lab_collect();
    cr_expect_str_eq(fixture_job(lab, "115.4")->array_id, "115");
    const struct cs_job *rest = fixture_job(lab, "115.7-100:3");
    cr_expect(rest->copies == 32 && rest->cores == 1 && rest->state == CS_JOB_PENDING);
}

Test(sge_jobs, a_pe_may_be_a_range_or_a_pattern)
{
    const struct cs_snapshot *lab = sge_lab_collect();
    const struct cs_request *range = sge_lab_job_named(lab, "range")->request;
    cr_expect(range->tasks == 24 && range->tasks_max == 64);
    cr_expect_str_eq(sge_lab_job_named(lab, "wildcard")->request->pe, "orte-12*");
    cr_expect_eq(sge_lab_job_named(lab, "ib_first")->request,
                 sge_lab_job_named(lab, "ib_second")->request);
    lab = with_job("<slots>64</slots><requested_pe name='smp.pe'>8,4-6</requested_pe>");
    cr_expect(fixture_job(lab, "7")->cores == 4 && fixture_job(lab, "7")->request->tasks_max == 8);
}

Test(sge_jobs, consumables_are_per_slot_or_per_job)
{
    const struct cs_snapshot *lab = sge_lab_collect();
    const struct cs_job *job = sge_lab_job_named(lab, "per_slot_gpus");
    cr_expect_eq(job->gpus, 4);
    cr_expect_str_eq(sge_lab_join(job->request->flags), "gpu");
    const struct cs_need *scratch = &job->request->needs.at[1];
    cr_expect(scratch->per == CS_PER_JOB && scratch->amount == 400 * CS_GIB);

    job = sge_lab_job_named(lab, "all_memory");
    cr_expect_eq(job->memory, 500 * CS_GIB);
    cr_expect_str_eq(sge_lab_join(job->request->flags), "highmem");
    cr_expect(sge_lab_job_named(lab, "whole_node")->request->exclusive);
    job = sge_lab_job_named(lab, "llm");
    cr_expect_eq(job->end - job->start, 48 * CS_HOUR);
}

Test(sge_jobs, a_default_is_charged_though_not_asked_for)
{
    const struct cs_snapshot *lab =
        with_job("<def_hard_request name='h_vmem'>3G</def_hard_request>");
    cr_expect_eq(fixture_job(lab, "7")->memory, 3 * CS_GIB);
    fixture_edit_after(sge_lab, "sge.complexes", "\nh_vmem", " 0 ", " 2G ");
    cr_expect_eq(fixture_job(with_job(""), "7")->memory, 2 * CS_GIB);
}

Test(sge_jobs, only_the_master_host_is_told)
{
    const struct cs_snapshot *lab = sge_lab_collect();
    const struct cs_job *job = sge_lab_job_named(lab, "gaussian");
    cr_expect(!job->hosts_partial && job->shares.at[0].cores == 12 && job->nodes == 1);
    job = sge_lab_job_named(lab, "namd");
    cr_expect(job->hosts_partial && job->shares.at[0].cores == 12 && job->nodes == job->cores / 12);
    job = sge_lab_job_named(lab, "mpi64");
    cr_expect(job->hosts_partial && job->shares.at[0].cores == CS_UNKNOWN && job->cores == 64);
}

Test(sge_jobs, a_queue_request_splits_into_queues_and_hosts)
{
    const struct cs_request *request = sge_lab_job_named(sge_lab_collect(), "capped")->request;
    cr_expect(request->queues.count == 0 && request->hosts_allowed.count == 2);
    const struct cs_job *job =
        fixture_job(with_job("<hard_req_queue>gp*@@a100</hard_req_queue>"), "7");
    cr_expect_str_eq(job->queue, "gpu.q");
    cr_expect_str_eq(sge_lab_join(job->request->hosts_allowed),
                     "gpu04.hpc.example.org,gpu05.hpc.example.org");
    job = fixture_job(with_job("<hard_request name='hostname'>pre0?</hard_request>"), "7");
    cr_expect_eq(job->request->hosts_allowed.count, 2);
}

Test(sge_jobs, a_row_for_each_slot_is_one_job)
{
    const char *row = "<job_list><JB_job_number>7</JB_job_number><JB_owner>bob</JB_owner>"
                      "<state>r</state><slots>1</slots><granted_pe name='smp.pe'>2</granted_pe>"
                      "</job_list>";
    fixture_set(sge_lab, "sge.jobs", 0,
                cs_format(sge_lab->arena,
                          "<job_info><Queue-List><name>a.q@b</name>%s%s%s</Queue-List></job_info>",
                          row, row, row),
                NULL);
    const struct cs_snapshot *lab = sge_lab_collect();
    cr_assert_eq(lab->jobs.jobs.count, 1);
    cr_expect_eq(lab->jobs.jobs.at[0].cores, 2);
    cr_expect_str_eq(lab->jobs.jobs.at[0].queue, "a.q");
}

Test(sge_jobs, times_are_local_and_newer_spellings_are_read)
{
    fixture_set_clock(sge_lab, FIXTURE_NOW, "CET-1CEST,M3.5.0,M10.5.0/3");
    const struct cs_snapshot *lab =
        with_job("<JAT_submission_time>2026-12-25T13:00:00.092345</JAT_submission_time>");
    cr_expect_eq(fixture_job(lab, "7")->submitted, FIXTURE_NOW);
}

Test(sge_jobs, an_unknown_state_is_kept_and_an_unreadable_job_reported)
{
    const struct cs_job *job = fixture_job(with_job("<state>Xy</state>"), "7");
    cr_expect(job->state == CS_JOB_OTHER && cs_equal(job->state_text, "Xy"));
    const struct cs_snapshot *lab = with_job("<slots>many</slots>");
    cr_expect(lab->jobs.partial && !lab->jobs.jobs.count);
    cr_expect(fixture_warns(lab, "-s a: line 2: cannot read a job"));
}

Test(sge_jobs, no_character_is_split_where_the_parser_takes_a_new_piece)
{
    enum {
        COUNT = 300000
    };
    char *name = cs_alloc(sge_lab->arena, COUNT + 1, strlen("模"));
    char *end = name;
    for (int i = 0; i < COUNT; i++)
        end = stpcpy(end, "模");
    const char *field = cs_format(sge_lab->arena, "<JB_name>%s</JB_name>", name);
    cr_expect(cs_equal(fixture_job(with_job(field), "7")->name, name));
}
