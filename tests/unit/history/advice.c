/* Advice for one task of 8 cores, 16G and 24 h, with Slurm's options. */
#include "clusterstat/history/advice.h"
#include "support/unit.h"

static struct cs_lives past;
static struct cs_advice_question question;

/* It used one core, 2G and an hour. */
static struct cs_life *ran(int count, enum cs_ending ending)
{
    while (count--) {
        struct cs_life *life = cs_life_add(test_arena(), &past);
        *life = question.job;
        life->ending = ending;
        life->used.cpu_seconds = CS_HOUR;
        life->used.seconds = CS_HOUR;
        life->used.memory = 2 * CS_GIB;
    }
    return &past.at[past.count - 1];
}

static void set_up(void)
{
    static const struct cs_snapshot empty;
    question = (struct cs_advice_question){.job = {.name = "align",
                                                   .queue = "batch",
                                                   .requested = {8, 1, 0, 16 * CS_GIB, CS_DAY},
                                                   .native = "mem 1"},
                                           .most_memory = CS_UNLIMITED,
                                           .most_seconds = CS_UNLIMITED,
                                           .life_ops = cs_slurm.life_ops,
                                           .snapshot = &empty};
}

TestSuite(history_advice, .init = set_up);

static const char *advised(bool with_texts)
{
    struct cs_life_advices advices = cs_advise_from_history(test_arena(), past, &question);
    struct cs_names words = {0};
    CS_EACH (advice, advices)
        if (with_texts || advice->options.count)
            cs_names_add(test_arena(), &words,
                         with_texts ? advice->text
                                    : cs_names_join(test_arena(), advice->options, " "));
    return cs_names_join(test_arena(), words, " / ");
}

Test(history_advice, needs_five_jobs_of_the_name_or_script)
{
    ran(4, CS_ENDED_COMPLETED);
    ran(1, CS_ENDED_COMPLETED)->name = "other";
    EXPECT_TEXT(advised(true), "");
    question.job.script = past.at[4].script = "/home/a/job.sh";
    EXPECT_TEXT(advised(false), "--mem=3G / --cpus-per-task=1 --mem=3G");
    EXPECT_CONTAINS(advised(true), "your 5 align jobs that completed took 1 h; the limit is 24 h");
}

Test(history_advice, says_what_depends_on_a_form_that_is_not_known)
{
    question.job.native = NULL;
    ran(5, CS_ENDED_COMPLETED);
    EXPECT_TEXT(advised(false), "--mem=3G");
    EXPECT_CONTAINS(advised(true), "or --mem-per-cpu=384M, if it asked that way; your 5");
    EXPECT_CONTAINS(advised(true), "if it is one task, --cpus-per-task=1 with as much memory; ");
}

Test(history_advice, is_never_less_than_any_job_needed)
{
    ran(5, CS_ENDED_COMPLETED);
    struct cs_life *failed = ran(1, CS_ENDED_FAILED);
    failed->used.memory = 4 * CS_GIB;
    failed->used.cpu_seconds = 2.5 * CS_HOUR;
    EXPECT_TEXT(advised(false), "--mem=5G / --cpus-per-task=3 --mem=5G");
    EXPECT_CONTAINS(advised(true), "peaked at 2G, and another peaked at 4G");
}

Test(history_advice, unsampled_memory_is_no_evidence_and_threads_are_kept)
{
    ran(5, CS_ENDED_COMPLETED)->least_cores = 2;
    past.at->used.memory = 0;
    EXPECT_TEXT(advised(false), "--cpus-per-task=2 --mem=16G");
}

Test(history_advice, a_kill_is_evidence_of_more_up_to_what_is_possible)
{
    question.keeps_cores = true;
    ran(1, CS_ENDED_OUT_OF_MEMORY);
    EXPECT_TEXT(advised(false), "");
    EXPECT_TEXT(advised(true), "1 of your jobs of this name ran out of memory with 16G");
    ran(4, CS_ENDED_COMPLETED);
    EXPECT_TEXT(advised(false), "--mem=24G");
    question.most_memory = 20 * CS_GIB;
    EXPECT_TEXT(advised(false), "--mem=20G");
    question.most_memory = 16 * CS_GIB;
    EXPECT_TEXT(advised(false), "");
    EXPECT_CONTAINS(advised(true), "more than 16G may not be allowed in batch");
}

Test(history_advice, a_time_limit_is_halved_after_twenty_short_jobs)
{
    ran(19, CS_ENDED_COMPLETED);
    EXPECT_NUMBER(cs_shorter_time_limit(past, &question.job), 0);
    ran(1, CS_ENDED_COMPLETED);
    EXPECT_CONTAINS(advised(false), "--time=12:00:00");
    struct cs_life *other = ran(1, CS_ENDED_CANCELLED);
    other->used.seconds = 6 * CS_HOUR;
    EXPECT_NUMBER(cs_shorter_time_limit(past, &question.job), 0);
    other->used.seconds = other->requested.seconds = CS_HOUR;
    other->ending = CS_ENDED_TIMEOUT;
    EXPECT_NUMBER(cs_shorter_time_limit(past, &question.job), 0);
}

Test(history_advice, names_that_unrelated_jobs_share_get_none)
{
    const char *const names[] = {"wrap", "sbatch", "interactive", "bash", "/bin/sh", "python", ""};
    for (size_t i = 0; i < CS_COUNT_OF(names); i++) {
        question.job.name = names[i];
        ran(5, CS_ENDED_COMPLETED);
        EXPECT_TEXT(advised(true), "");
    }
    question.life_ops = cs_sge.life_ops;
    question.job.script = "STDIN";
    question.job.name = "plot";
    ran(5, CS_ENDED_COMPLETED);
    question.job.name = "align";
    EXPECT_TEXT(advised(true), "");
}

Test(history_advice, any_node_may_have_had_the_whole_peak)
{
    question.job.requested.nodes = 2;
    ran(5, CS_ENDED_COMPLETED);
    EXPECT_TEXT(advised(false), "--mem=3G");
    EXPECT_CONTAINS(advised(true), "that is for each node, so 6G in all; your 5");
    question.job.requested.nodes = CS_UNKNOWN;
    CS_EACH (life, past)
        life->requested.nodes = CS_UNKNOWN;
    EXPECT_TEXT(advised(true), "your 5 align jobs that completed took 1 h; the limit is 24 h");
}

Test(history_advice, less_is_not_advised_where_a_job_may_have_lacked_memory)
{
    question.keeps_cores = true;
    ran(5, CS_ENDED_COMPLETED);
    question.job.ending = CS_ENDED_FAILED;
    EXPECT_TEXT(advised(true), "");
    question.job.ending = CS_ENDED_COMPLETED;
    EXPECT_TEXT(advised(false), "--mem=3G");
    past.at->remark = "One of its processes was killed for want of memory.";
    EXPECT_TEXT(advised(false), "");
}

Test(history_advice, fewer_cores_need_time_to_spare)
{
    question.job.requested.seconds = 90 * CS_MINUTE;
    ran(5, CS_ENDED_COMPLETED);
    EXPECT_TEXT(advised(false), "--mem=3G");
    EXPECT_CONTAINS(advised(true), "kept 1.0 cores busy");
}

Test(history_advice, no_cpu_time_is_evidence_only_where_some_is_recorded)
{
    ran(5, CS_ENDED_COMPLETED);
    CS_EACH (life, past)
        life->used.cpu_seconds = 0;
    EXPECT_TEXT(advised(false), "--mem=3G");
    past.at->used.cpu_seconds = 1;
    EXPECT_CONTAINS(advised(true), "kept under 0.1 cores busy");
    past.at->used.cpu_seconds = CS_HOUR;
    EXPECT_CONTAINS(advised(true), "kept at most 1.0 cores busy");
}

Test(history_advice, a_gpu_is_called_needless_only_if_all_that_completed_did_without)
{
    cr_expect_null(cs_hint_at_needless_gpus(test_arena(), past, &question));
    ran(1, CS_ENDED_FAILED);
    cr_expect_null(cs_hint_at_needless_gpus(test_arena(), past, &question));
    struct cs_life *last = ran(2, CS_ENDED_COMPLETED);
    EXPECT_CONTAINS(cs_hint_at_needless_gpus(test_arena(), past, &question),
                    "Your 2 past jobs of the name align completed without a GPU");
    last->requested.gpus = 1;
    cr_expect_null(cs_hint_at_needless_gpus(test_arena(), past, &question));
    last->requested.gpus = CS_UNKNOWN;
    cr_expect_null(cs_hint_at_needless_gpus(test_arena(), past, &question));
    last->name = "train";
    EXPECT_CONTAINS(cs_hint_at_needless_gpus(test_arena(), past, &question), "Your 1 past job of");
    question.job.name = last->name = "wrap";
    last->requested.gpus = 0;
    cr_expect_null(cs_hint_at_needless_gpus(test_arena(), past, &question));
}
