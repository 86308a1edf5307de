/* #PBS lines, as PBS Pro takes them. */
#include "clusterstat/backend/script.h"
#include "server.h"

TestSuite(pbs_directives, .init = server_begin, .fini = server_end);

static struct cs_script script(const char *options)
{
    struct cs_script read;
    struct cs_error error;
    int result = cs_script_read(
        test_arena(), cs_backend_find("pbs"), server_collect(), (struct cs_submitter){0},
        cs_format(test_arena(), "#!/bin/sh\n#PBS %s\n", options), &read, &error);
    cr_assert_eq(result, 0, "%s", error.text);
    return read;
}

static const struct cs_request *request(const char *options)
{
    return script(options).request;
}

static const char *notes(const char *options)
{
    return cs_names_join(test_arena(), script(options).notes, "\n");
}

Test(pbs_directives, amounts_are_for_each_chunk)
{
    const char *options = "-l select=3:ncpus=4:mpiprocs=2:mem=2GW:ngpus=1";
    const struct cs_request *asked = request(options);
    cr_expect(asked->tasks == 3 && asked->cores_per_task == 4 && !asked->unevaluated.count);
    cr_expect(asked->memory == 16 * CS_GIB && asked->memory_per == CS_PER_TASK);
    cr_expect(asked->gpus == 1 && asked->gpus_per == CS_PER_TASK);
    EXPECT_CONTAINS(notes(options), "3 chunks take 48G");
}

Test(pbs_directives, bare_numbers_are_bytes_and_seconds)
{
    EXPECT_NUMBER(request("-l mem=4096")->memory, 4096);
    EXPECT_CONTAINS(notes("-l mem=4096"), "bytes");
    EXPECT_NUMBER(request("-l walltime=90")->time_limit, 90);
    EXPECT_NUMBER(request("-l walltime=2:30")->time_limit, 150);
    EXPECT_CONTAINS(notes("-l walltime=2:30"), "means 2 min");
}

Test(pbs_directives, chunks_share_hosts_unless_they_are_placed)
{
    const struct cs_request *asked = request("-l select=3");
    cr_expect(asked->nodes <= 1 && !asked->nodes_max && !asked->exclusive);
    EXPECT_NUMBER(request("-l select=3,place=scatter")->nodes, 3);
    EXPECT_NUMBER(request("-l select=3,place=pack")->nodes_max, 1);
    cr_expect(request("-l select=3,place=free:excl")->exclusive);
    EXPECT_NAMES(request("-l select=3,place=group=rack")->grouped_by, "rack");
}

Test(pbs_directives, the_default_chunk_of_the_queue_comes_before_that_of_the_server)
{
    server_set("default_chunk.ncpus = 2; default_chunk.mem = 1gb");
    server_queue("wide", "default_chunk.ncpus = 6");
    const struct cs_request *asked = request("-q wide -l select=1");
    cr_expect(asked->cores_per_task == 6 && asked->memory == CS_GIB);
    EXPECT_NUMBER(request("-q workq -l select=1")->cores_per_task, 2);
    EXPECT_NUMBER(request("-q wide -l select=1:ncpus=1")->cores_per_task, 1);
}

Test(pbs_directives, only_a_host_in_every_chunk_keeps_a_job_to_those_hosts)
{
    EXPECT_NAMES(request("-l select=2:host=n1")->hosts_allowed, "n1");
    const struct cs_request *asked = request("-l select=1:host=n1+1:ncpus=1");
    EXPECT_NAMES(asked->hosts_required, "n1");
    EXPECT_NAMES(asked->hosts_allowed, "");
}

Test(pbs_directives, a_pool_of_the_server_is_asked_for_once_for_the_job)
{
    server_set("resources_available.matlab = 5");
    const struct cs_request *asked = request("-l select=4 -l matlab=2");
    cr_assert_eq(asked->needs.count, 1);
    EXPECT_TEXT(asked->needs.at[0].name, "matlab");
    cr_expect(asked->needs.at[0].amount == 2 && asked->needs.at[0].per == CS_PER_JOB);
}

Test(pbs_directives, a_queue_may_name_its_server_and_flags_may_be_joined)
{
    EXPECT_NAMES(request("-Vq workq@head")->queues, "workq");
}

Test(pbs_directives, what_else_a_job_will_wait_for_defers_it)
{
    server_job("7", "job_state = R");
    EXPECT_CONTAINS(request("-h")->deferral, "qrls");
    EXPECT_CONTAINS(request("-a 1800")->deferral, "-a 1800");
    EXPECT_CONTAINS(request("-W depend=afterok:7.head")->deferral, "job 7");
    cr_expect_null(request("-W depend=after:7")->deferral);
    EXPECT_NAMES(request("-W depend=afterok:6")->conditions, "depend=afterok:6");
}

Test(pbs_directives, a_backslash_continues_a_line_as_often_as_it_stands)
{
    const struct cs_request *asked = request("-l select=2:\\\nncpus=3:\\ \nmem=1gb \\\n  -q workq");
    cr_expect(asked->tasks == 2 && asked->cores_per_task == 3 && asked->memory == CS_GIB);
    EXPECT_NAMES(asked->queues, "workq");
}

Test(pbs_directives, chunks_that_differ_are_parts)
{
    const struct cs_request *asked = request("-l select=1:ncpus=1:mem=9gb+4:ncpus=8:mem=1gb");
    cr_assert_eq(asked->parts.count, 2);
    cr_expect(asked->tasks == 5 && asked->cores_per_task == 1 && asked->memory == CS_GIB);
    cr_expect(asked->parts.at[0].tasks == 1 && asked->parts.at[0].memory == 9 * CS_GIB);
    cr_expect(asked->parts.at[1].tasks == 4 && asked->parts.at[1].cores_per_task == 8);
}

Test(pbs_directives, default_arguments_fill_only_what_the_script_leaves_open)
{
    server_set("default_qsub_arguments = -q workq -l walltime=600,place=scatter");
    const struct cs_request *asked = request("-l select=2,walltime=60");
    cr_expect(asked->nodes == 2 && asked->time_limit == 60);
    EXPECT_NAMES(asked->queues, "workq");
}

Test(pbs_directives, bounds_hold_for_sums_text_and_fractions_but_not_for_what_a_job_lacks)
{
    server_set("resources_max.cput = 01:00:00; resources_max.mem = 1gb");
    server_queue("q", "resources_max.mem = 8gb; resources_max.share = 0.5; resources_min.ngpus = 1;"
                      "resources_min.class = b; resources_max.class = b");
    cr_expect_null(request("-q q -l select=2:mem=4gb,share=0.5,class=b,cput=3600")->refusal);
    EXPECT_CONTAINS(request("-q q -l select=3:mem=4gb")->refusal, "mem=12gb");
    EXPECT_CONTAINS(request("-q q -l share=0.75")->refusal, "resources_max.share");
    EXPECT_CONTAINS(request("-q q -l class=a")->refusal, "resources_min.class");
    EXPECT_CONTAINS(request("-q q -l select=1:ngpus=0")->refusal, "resources_min.ngpus");
    EXPECT_CONTAINS(request("-q q -l cput=3601")->refusal, "the server");
}
