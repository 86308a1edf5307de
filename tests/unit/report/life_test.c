#include "clusterstat/base/text.h"
#include "clusterstat/report/life.h"
#include "clusterstat/session/jobs.h"
#include "support/unit.h"

static struct cs_life *add(struct cs_lives *lives, enum cs_ending ending, const char *tasks)
{
    struct cs_life *life = cs_life_add(test_arena(), lives);
    life->id = "7";
    life->tasks = tasks;
    life->ending = ending;
    life->started = 1000;
    life->used.seconds = 120;
    return life;
}

static struct cs_life *ended(enum cs_ending ending, int64_t exit_code, int64_t signal)
{
    struct cs_life *life = add(&(struct cs_lives){0}, ending, NULL);
    life->exit_code = exit_code;
    life->signal = signal;
    return life;
}

static const char *summary(const struct cs_life *life)
{
    struct cs_whole_job job = cs_whole_job_of(life);
    return cs_life_summary(test_arena(), &job, 2000);
}

Test(life, a_shells_exit_status_is_explained_and_a_signal_only_guessed_from_it)
{
    EXPECT_CONTAINS(summary(ended(CS_ENDED_FAILED, 126, -1)), "not executable");
    EXPECT_CONTAINS(summary(ended(CS_ENDED_FAILED, 139, -1)),
                    "exit status 139 after 2 min: probably a command in it was killed by SIGSEGV");
    EXPECT_TEXT(summary(ended(CS_ENDED_FAILED, 255, -1)),
                "Job 7 failed with exit status 255 after 2 min.");
    EXPECT_TEXT(summary(ended(CS_ENDED_FAILED, 143, 15)),
                "Job 7 was killed by SIGTERM after 2 min.");
    EXPECT_CONTAINS(summary(ended(CS_ENDED_FAILED, -1, 40)), "by signal 40");
}

Test(life, a_cause_outranks_the_signal_and_says_if_it_is_inferred)
{
    struct cs_life *life = ended(CS_ENDED_OUT_OF_MEMORY, 137, 9);
    life->requested.memory = 16 * CS_GIB;
    EXPECT_TEXT(summary(life), "Job 7 ran out of memory after 2 min: it was given 16G.");
    life->ending_inferred = true;
    EXPECT_CONTAINS(summary(life), "probably ran out of memory");
    EXPECT_CONTAINS(summary(life), "inferred");
}

Test(life, a_cancellation_names_who_and_a_requeue_why)
{
    struct cs_life *life = ended(CS_ENDED_CANCELLED, -1, -1);
    life->cancelled_by = "bob";
    life->started = life->used.seconds = 0;
    EXPECT_TEXT(summary(life), "Job 7 was cancelled by bob before it started.");
    life->requeues = 2;
    life->requeued_for = CS_ENDED_PREEMPTED;
    EXPECT_CONTAINS(summary(life), "requeued 2 times: its previous run was preempted.");
}

Test(life, what_was_not_measured_has_no_efficiency)
{
    struct cs_life *life = ended(CS_ENDED_COMPLETED, 0, -1);
    life->requested.cores = 4;
    life->requested.memory = CS_GIB;
    life->requested.seconds = CS_UNLIMITED;
    life->used.memory = 0;
    struct cs_efficiency efficiency = cs_whole_job_of(life).efficiency;
    cr_expect(efficiency.cpu < 0 && efficiency.memory < 0 && efficiency.time < 0);
    life->used.cpu_seconds = 5;
    life->used.seconds = 0;
    cr_expect(cs_whole_job_of(life).efficiency.cpu < 0);
}

Test(life, an_array_has_completed_only_if_every_task_is_known_to_have)
{
    struct cs_lives tasks = {0};
    add(&tasks, CS_ENDED_COMPLETED, "1");
    EXPECT_NUMBER(cs_whole_array("7", tasks).life.ending, CS_ENDED_COMPLETED);
    add(&tasks, CS_ENDED_UNKNOWN, "2");
    EXPECT_NUMBER(cs_whole_array("7", tasks).life.ending, CS_ENDED_UNKNOWN);
    add(&tasks, CS_ENDED_CANCELLED, "10-14:2%1")->copies = 3;
    add(&tasks, CS_ENDED_FAILED, "3");
    struct cs_whole_job array = cs_whole_array("7", tasks);
    EXPECT_NUMBER(array.life.ending, CS_ENDED_CANCELLED);
    EXPECT_TEXT(cs_life_words(test_arena(), &array),
                "1 of 6 completed, 1 failed, 3 cancelled, 1 outcome unknown");
    static const int64_t expected[] = {3, 10, 12, 14};
    struct cs_indices failed = cs_task_indices(test_arena(), tasks, CS_NOT_ENDED);
    cr_assert_eq(failed.count, CS_COUNT_OF(expected));
    cr_expect_arr_eq(failed.at, expected, sizeof expected);
    add(&tasks, CS_NOT_ENDED, "4")->state = CS_JOB_PENDING;
    EXPECT_NUMBER(cs_whole_array("7", tasks).life.ending, CS_NOT_ENDED);
}

Test(life, an_arrays_cores_are_weighed_by_time_and_leave_out_what_is_unknown)
{
    struct cs_lives tasks = {0};
    static const int64_t seconds[] = {100, 300, 900}, cpu_seconds[] = {200, 0, -1};
    for (size_t i = 0; i < CS_COUNT_OF(seconds); i++) {
        struct cs_life *task = add(&tasks, CS_ENDED_COMPLETED, "1");
        task->requested.cores = 2;
        task->used.seconds = seconds[i];
        task->used.cpu_seconds = (double)cpu_seconds[i];
    }
    cr_expect_float_eq(cs_whole_array("7", tasks).efficiency.cpu, 0.25, 1e-9);
}

Test(life, a_log_from_before_or_after_the_run_may_be_another_jobs)
{
    const struct cs_life life = {.started = 10000, .ended = 20000};
    struct cs_log log = {.lines = cs_names_split(test_arena(), "line", ""), .modified = 15000};
    cr_expect_null(cs_log_note(&life, &log));
    log.modified = 5000;
    EXPECT_CONTAINS(cs_log_note(&life, &log), "before the job started");
    log.modified = 25000;
    EXPECT_CONTAINS(cs_log_note(&life, &log), "after the job ended");
}

#define EXPECT_LINES(bytes, expected)                                                              \
    EXPECT_TEXT(                                                                                   \
        cs_names_join(test_arena(), cs_log_lines(test_arena(), bytes, sizeof(bytes) - 1, 3), "/"), \
        expected)

Test(life, a_log_reads_as_a_terminal_would_have_left_it)
{
    EXPECT_LINES("", "");
    EXPECT_LINES("a\nb\r\n\nd\n\n \n", "b//d");
    EXPECT_LINES("a\tb", "a       b");
    EXPECT_LINES("\r 10%\r100%\r\033[K", "100%");
    EXPECT_LINES("1/9 \xc3\xa9\b\b\b\b\b2/9", "2/9");
    EXPECT_LINES("\033[1;31ma\033(B\033[m\033]8;;file:x\033\\b\033]0;t\ac\033[", "abc");
    EXPECT_LINES("\0\0\0a\n\1\2\3\n\4\5\nb", "a/(binary data)/b");
}
