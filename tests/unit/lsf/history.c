/* Jobs' lives, from text in the forms of IBM's manual, which no lab here prints. */
#include "backend/lsf/lsf.h"
#include "site.h"

TestSuite(lsf_history, .init = lsf_begin, .fini = lsf_end);

#define HEAD "Job <7>, Job Name <j>, User <alice>, Project <p>"
#define AT(clock) "Fri Dec 25 " clock ":00: "
#define SUBMITTED(fields) AT("08:00") "Submitted from host <h>, to Queue <cpu>" fields ";\n"
#define LOGGED(fields) HEAD ", Command <run>\n" SUBMITTED(fields)
#define LISTED(status, fields) HEAD ", Status <" status ">, Queue <cpu>\n" SUBMITTED(fields)
#define RUNS(clock)                                                                                \
    AT(clock)                                                                                      \
    "Dispatched to <c1>;\n" AT(clock) "Running with execution home </h>, Execution CWD "           \
                                      "</w>, Execution Pid <1>;\n"

static struct cs_life_reading reading;
static struct cs_snapshot *snapshot;
static enum cs_life_depth depth = CS_LIFE_USE;

/* What bjobs and bhist say of job 7; NULL for nothing. */
static const struct cs_life *life_of(const char *listed, const char *logged)
{
    fixture_set(lsf, "lsf.life", listed ? 0 : 255, listed,
                listed ? NULL : "Job <7> is not found\n");
    if (logged)
        lsf_answer("lsf.life-events", logged);
    lsf_answer("lsf.conf", "LSF_UNIT_FOR_LIMITS=MB\n");
    snapshot = fixture_collect(lsf, &cs_lsf, CS_ALL_PARTS);
    struct cs_collection collection = {
        .source = fixture_source(lsf), .snapshot = snapshot, .scratch = lsf->arena};
    reading = (struct cs_life_reading){0};
    cr_assert_eq(lsf_life_ops.read_jobs(&collection, cs_names_split(lsf->arena, "7", ""), depth,
                                        lsf->arena, &reading, &lsf->error),
                 0, "%s", lsf->error.text);
    cr_assert_leq(reading.lives.count, 1);
    return reading.lives.at;
}

static const char *options_for(const struct cs_life *life, enum cs_change what, int64_t amount)
{
    return cs_names_join(lsf->arena, lsf_format_amount(lsf->arena, snapshot, life, what, amount),
                         " ");
}

Test(lsf_history, only_the_last_run_counts_and_not_its_suspension)
{
    const struct cs_life *life = life_of(
        NULL,
        LOGGED("") RUNS("08:10") AT("08:20") "Exited with exit code 130;\n" AT(
            "08:20") "Completed <exit>; TERM_PREEMPT: job killed after "
                     "preemption;\n" AT("08:20") "Pending: Job has been "
                                                 "requeued;\n" RUNS("09:00") AT(
                                                     "09:10") "Suspended: by "
                                                              "load;\n" AT("09:40") "Running;\n" AT(
                                                                  "10:00") "Done "
                                                                           "successf"
                                                                           "ully. "
                                                                           "The CPU "
                                                                           "time "
                                                                           "used is "
                                                                           "9.5 "
                                                                           "seconds;"
                                                                           "\n");
    cr_expect_eq(life->ending, CS_ENDED_COMPLETED);
    cr_expect_eq(life->requeues, 1);
    cr_expect_eq(life->requeued_for, CS_ENDED_PREEMPTED);
    cr_expect_eq(life->used.seconds, 30 * CS_MINUTE);
    cr_expect_float_eq(life->used.cpu_seconds, 9.5, 0.001);
    cr_expect_eq(life->used.memory, CS_UNKNOWN);
}

Test(lsf_history, a_job_between_two_runs_has_not_ended)
{
    const struct cs_life *life = life_of(
        LISTED("EXIT", "") AT("08:20") "Exited with exit code 130.\n",
        LOGGED("") RUNS("08:10")
            AT("08:20") "Signal <REQUEUE_PEND> requested by user or "
                        "administrator <alice>;\n" AT("08:20") "Exited with exit code 130;\n");
    cr_expect_eq(life->ending, CS_NOT_ENDED);
    cr_expect_eq(life->state, CS_JOB_PENDING);
}

Test(lsf_history, a_reused_id_is_its_newest_job)
{
    static const char old[] =
        HEAD ", Command <run>\nThu Dec 25 08:00:00: Submitted from host <h>;\n"
             "Thu Dec 25 09:00:00: Exited by signal 9;\n";
    const struct cs_life *life = life_of(NULL, old);
    cr_expect_eq(life->ended, FIXTURE_NOW - 365 * CS_DAY - 3 * CS_HOUR); /* a Thursday */
    cr_expect_eq(life->signal, 9);
    cr_expect_eq(life->exit_code, CS_UNKNOWN);
    life = life_of(LISTED("DONE", "") AT("08:20") "Done successfully.\n", old);
    cr_expect_eq(life->ending, CS_ENDED_COMPLETED);
    life = life_of(
        NULL, cs_format(lsf->arena, "%s%s", LOGGED("") AT("08:20") "Done successfully;\n", old));
    cr_expect_eq(life->ending, CS_ENDED_COMPLETED);
}

Test(lsf_history, a_running_job_needs_no_bhist)
{
    const struct cs_life *life = life_of(
        LISTED("RUN", ", CWD <$HOME>, Output File <o.%J.%I>, Error File </e/%H>, 4 Task(s), "
                      "Requested Resources <rusage[mem=100]>, Requested GPU <num=1>")
            AT("11:00") "Started 4 Task(s) on Host(s) <2*c1> <2*c2>, Execution CWD </w>;\n" AT(
                "11:59") "Resource usage collected. The CPU time used is 70 seconds.\n"
                         " RUNLIMIT\n 90.0 min\n MAX MEM: 1.5 Gbytes;  AVG MEM: 1 Gbytes\n",
        NULL);
    cr_expect_null(reading.no_accounting);
    cr_expect_eq(life->ends_by, FIXTURE_NOW + 30 * CS_MINUTE);
    cr_expect_str_eq(life->hosts, "c[1-2]");
    cr_expect_eq(life->requested.memory, 200 * CS_MIB);
    cr_expect_eq(life->requested.gpus, 2);
    cr_expect_eq(life->used.memory, 1536 * CS_MIB);
    cr_expect_float_eq(life->used.cpu_seconds, 70, 0.001);
    cr_expect_str_eq(life->stdout_path, "/w/o.7.0");
    cr_expect_null(life->stderr_path);
    cr_expect(life->log_comes_at_end);
    cr_expect_str_eq(options_for(life, CS_CHANGE_MEMORY, 4 * CS_GIB), "-R rusage[mem=2048]");
    cr_expect_str_eq(options_for(life, CS_CHANGE_CORES, 1), "");
}

Test(lsf_history, progress_owns_up_to_the_tasks_that_bjobs_forgets)
{
    depth = CS_LIFE_ALL_TASKS;
    cr_expect_not_null(life_of(LISTED("RUN", "") RUNS("11:00"), NULL));
    cr_expect_not_null(reading.no_accounting);
    cr_expect_eq(reading.keeps_tasks_for, CS_HOUR);
}

Test(lsf_history, no_such_job_takes_an_answer_from_bhist)
{
    fixture_set(lsf, "lsf.life-events", 255, "No matching job found\n", NULL);
    cr_expect_null(life_of(NULL, NULL));
    cr_expect_null(reading.no_accounting);
    fixture_set(lsf, "lsf.life-events", 255, NULL, "lsb.events: Permission denied\n");
    life_of(NULL, NULL);
    cr_expect(reading.no_accounting && !reading.accounting_may_return);
    cr_expect_null(life_of(NULL, LOGGED("") AT("08:20") "Exited with exit code 1"));
    cr_expect(reading.no_accounting && reading.accounting_may_return);
}

Test(lsf_history, advice_keeps_the_rest_of_a_request)
{
    const struct cs_life *life = life_of(
        NULL,
        LOGGED(
            ", 4 Task(s), Requested Resources <select[avx] span[hosts=1] "
            "rusage[mem=8000]>") " MEMLIMIT\n 8000 M\n" AT("08:10") "Dispatched to 4 "
                                                                    "Hosts/Processors <4*c1>;\n");
    cr_expect_str_eq(options_for(life, CS_CHANGE_MEMORY, CS_GIB),
                     "-R select[avx] rusage[mem=1024] span[hosts=1] -M 1024");
    cr_expect_str_eq(options_for(life, CS_CHANGE_CORES, 2), "-n 2");
    cr_expect_str_eq(options_for(life, CS_CHANGE_TIME, 90 * CS_MINUTE), "-W 1:30");
    struct cs_option_sets sets =
        lsf_format_tasks(lsf->arena, snapshot, life, (int64_t[]){2, 3, 4, 9}, 4);
    cr_assert_eq(sets.count, 1);
    cr_expect_str_eq(cs_names_join(lsf->arena, sets.at[0], " "), "-J j[2-4,9]");
}

Test(lsf_history, limits_from_before_a_bmod_are_not_believed)
{
    const struct cs_life *life =
        life_of(NULL, LOGGED("") " RUNLIMIT\n 1.0 min\n" AT(
                          "08:05") "Parameters of Job are changed:\n" RUNS("08:10")
                          AT("08:20") "Done successfully;\n");
    cr_expect_eq(life->requested.seconds, CS_UNKNOWN);
}

Test(lsf_history, submissions_have_no_names_and_a_dependency_hides_the_wait)
{
    static const char text[] =
        "\nJob <7>, Job Name <secret>, User <bob>, Project <p>, Status <DONE>, Queue <cpu>, "
        "Command <secret.sh -x>\n"
        "Fri Dec 25 08:00:00: Submitted from host <h>, CWD </secret>, Output File <secret.out>, 4 "
        "Task(s);\n"
        "Fri Dec 25 08:10:00: Started 4 Task(s) on Host(s) <4*c1>, Execution Home </secret>, "
        "Execution CWD </secret>;\n"
        "Fri Dec 25 08:30:00: Done successfully. The CPU time used is 1.0 seconds.\n"
        "\nJob <8>, User <bob>, Project <p>, Status <DONE>, Queue <cpu>, Command <secret>\n"
        "Fri Dec 25 08:00:00: Submitted from host <h>, CWD </secret>, Dependency Condition "
        "<done(secret)>;\n"
        "Fri Dec 25 08:31:00: Started on <c1>, Execution Home </secret>;\n"
        "Fri Dec 25 08:31:00: Running with execution home </secret>, Execution CWD </secret>;\n"
        "Fri Dec 25 08:40:00: Done successfully. The CPU time used is 1.0 seconds.\n";
    char *captured = cs_copy(lsf->arena, text);
    lsf_redact_submissions(captured);
    cr_expect_null(strstr(captured, "secret"), "%s", captured);
    lsf_answer("lsf.submissions", captured);
    snapshot = fixture_collect(lsf, &cs_lsf, CS_ALL_PARTS);
    struct cs_collection collection = {
        .source = fixture_source(lsf), .snapshot = snapshot, .scratch = lsf->arena};
    struct cs_submissions ended = {0};
    cr_assert_eq(lsf_life_ops.read_submissions(&collection, 1, 0, lsf->arena, &ended, &lsf->error),
                 0, "%s", lsf->error.text);
    cr_assert_eq(ended.count, 2);
    cr_expect_eq(ended.at[0].started - ended.at[0].eligible, 10 * CS_MINUTE);
    cr_expect_eq(ended.at[0].ended - ended.at[0].started, 20 * CS_MINUTE);
    cr_expect_eq(ended.at[0].cores, 4);
    cr_expect_eq(ended.at[1].eligible, 0);
    snapshot->jobs.jobs.count = 2001;
    cr_expect_eq(lsf_life_ops.read_submissions(&collection, 1, 0, lsf->arena, &ended, &lsf->error),
                 -1);
    cs_part_drop(snapshot, CS_JOB_LIST); /* so the cluster's size is not known */
    cr_expect_eq(lsf_life_ops.read_submissions(&collection, 1, 0, lsf->arena, &ended, &lsf->error),
                 -1);
}
