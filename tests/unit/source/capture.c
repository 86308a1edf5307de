#include <glob.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "shell.h"

TestSuite(source_capture, .init = shell_set_up, .fini = shell_tear_down, .timeout = 60);

static struct cs_source *capture(void)
{
    return shell_live((struct cs_source_options){.capture_dir = "c"});
}

static struct cs_source *finish_and_replay(struct cs_source *source)
{
    struct cs_error error;
    cr_assert_eq(cs_source_finish_capture(source, "some", &error), 0, "%s", error.text);
    return shell_replay("c");
}

static struct cs_answer *recall(struct cs_source *source, const char *name)
{
    return shell_ask(source, name, "touch ran");
}

Test(source_capture, a_spent_output_is_whole_for_its_next_reader)
{
    struct cs_source *live = capture();
    *cs_source_spend(live, shell_ask(live, "list", "echo rows")) = '\0';
    cr_expect_str_eq(cs_source_wait(live, "list")->out, "rows\n");
    struct cs_source *replay = finish_and_replay(live);
    *cs_source_spend(replay, recall(replay, "list")) = '\0';
    cr_expect_str_eq(recall(replay, "list")->out, "rows\n");
}

Test(source_capture, a_replay_gives_the_same_answers_and_runs_nothing)
{
    struct cs_source *live = capture();
    shell_ask(live, "bytes", "printf '\\357\\273\\277a\\r\\nb\\0c\\377'");
    shell_ask(live, "failed", "printf ' x\\\\n\\n\\nquery forged\\r\\n\\033[2J\\377 ' >&2; exit 2");
    shell_ask(live, "killed", "kill -9 $$");
    cs_source_read_file(live, "file", fixture_write(shell_fixture, "settings", "-u *\n"));
    cs_source_read_file(live, "no file", "absent");
    shell_start(live, "never waited for", "echo late");
    struct cs_source *replay = finish_and_replay(live);

    size_t count = 0;
    for (const struct cs_answer *then; (then = cs_source_answer(live, count)); count++) {
        const struct cs_answer *now = recall(replay, then->name);
        cr_expect_eq(now->outcome, then->outcome, "%s", then->name);
        cr_expect_eq(now->status, then->status);
        cr_expect_str_eq(now->out, then->out);
        cr_expect_str_eq(now->err, then->err);
    }
    cr_expect_eq(count, 6);
    cr_expect_eq(recall(replay, "forged")->outcome, CS_NOT_FOUND);
    cr_expect_eq(cs_source_read_file(replay, "unrecorded", "settings")->outcome, CS_NOT_FOUND);
    cr_expect_neq(access("ran", F_OK), 0);

    cr_expect(cs_source_is_replay(replay) && !cs_source_is_replay(live));
    cr_expect_str_eq(cs_source_scheduler(replay), "some");
    cr_expect_null(cs_source_scheduler(live));
    cr_expect_eq(cs_source_now(replay), cs_source_now(live));
    cr_expect_str_eq(cs_source_token(replay), cs_source_token(live));
    cr_expect_str_eq(cs_source_caller(replay)->name, cs_source_caller(live)->name);
    cr_expect_str_eq(cs_names_join(shell_fixture->arena, cs_source_caller(replay)->groups, ","),
                     cs_names_join(shell_fixture->arena, cs_source_caller(live)->groups, ","));
}

Test(source_capture, records_output_before_it_is_cut_up_and_nothing_cancelled)
{
    struct cs_source *live = capture();
    shell_ask(live, "cut", "echo a b")->out[1] = '\0';
    cs_source_wait(live, "cut");
    shell_start(live, "cancelled", "sleep 60");
    cs_source_cancel(live, "cancelled");
    struct cs_source *replay = finish_and_replay(live);
    cr_expect_str_eq(recall(replay, "cut")->out, "a b\n");
    EXPECT_CONTAINS(shell_complaint(recall(replay, "cancelled")),
                    "the capture has no query cancelled");
}

Test(source_capture, any_name_gets_a_private_file_of_its_own)
{
    umask(0);
    cr_assert_eq(mkdir("c", 0777), 0);
    const char *const names[] = {"../up",
                                 "a/b",
                                 "a b",
                                 "a\nb",
                                 "-rf",
                                 " \xff ",
                                 "index.txt",
                                 cs_format(shell_fixture->arena, "%0400d", 1),
                                 cs_format(shell_fixture->arena, "%0400d", 2)};
    struct cs_source *live = capture();
    for (size_t i = 0; i < CS_COUNT_OF(names); i++)
        shell_ask(live, names[i], cs_format(shell_fixture->arena, "printf %zu", i));
    struct cs_source *replay = finish_and_replay(live);
    for (size_t i = 0; i < CS_COUNT_OF(names); i++)
        cr_expect_str_eq(recall(replay, names[i])->out, cs_format(shell_fixture->arena, "%zu", i));

    struct stat file;
    cr_expect(stat("c", &file) == 0 && (file.st_mode & 07777) == 0700);
    glob_t found;
    cr_assert_eq(glob("c/[!-]*", 0, NULL, &found), 0);
    cr_expect_eq(found.gl_pathc, CS_COUNT_OF(names) + 1);
    for (size_t i = 0; i < found.gl_pathc; i++)
        cr_expect(stat(found.gl_pathv[i], &file) == 0 && (file.st_mode & 07777) == 0600);
    globfree(&found);
}

Test(source_capture, refuses_a_place_that_is_taken)
{
    umask(0);
    cr_assert_eq(mkdir("c", 0755), 0);
    fixture_write(shell_fixture, "c/.thesis", "mine");
    static const char *const cases[][2] = {
        {"c", "not empty"}, {"c/.thesis", "Not a directory"}, {"no/parent", "No such file"}};
    for (size_t i = 0; i < CS_COUNT_OF(cases); i++) {
        struct cs_error error;
        cr_assert_null(
            cs_source_live(&(struct cs_source_options){.capture_dir = cases[i][0]}, &error));
        EXPECT_CONTAINS(error.text, cases[i][1]);
    }
    struct stat dir;
    cr_expect(stat("c", &dir) == 0 && (dir.st_mode & 0777) == 0755);
    cr_expect_str_eq(fixture_read(shell_fixture, "c/.thesis"), "mine");
}

Test(source_capture, a_failed_write_is_an_error_and_leaves_no_index)
{
    struct cs_source *live = capture();
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){.rlim_cur = 5000, .rlim_max = limit.rlim_max});
    size_t length = shell_ask(live, "big", "head -c 20000 /dev/zero")->out_length;
    setrlimit(RLIMIT_FSIZE, &limit);
    cr_expect_eq(length, 20000);
    struct cs_error error;
    cr_assert_eq(cs_source_finish_capture(live, NULL, &error), -1);
    cr_expect_str_eq(error.text, "cannot write c/big.out: File too large");
    cr_expect_neq(access("c/index.txt", F_OK), 0);
}

/* capture-v1 was written by the first release, and is never to be edited. */
Test(source_capture, format_1_still_opens)
{
    struct cs_source *source = shell_replay(CS_TEST_SRCDIR "/tests/unit/source/capture-v1");
    cr_expect_str_eq(cs_source_scheduler(source), "slurm");
    cr_expect_str_eq(cs_source_token(source), "rdzOdH");
    cr_expect_eq(cs_source_now(source), 1798228643);
    cr_expect_str_eq(cs_source_caller(source)->name, "alice");
    cr_expect_str_eq(cs_names_join(shell_fixture->arena, cs_source_caller(source)->groups, " "),
                     "alice");
    cr_expect_eq(cs_source_local_time(source, 2027, 7, 1, 13, 0, 0), 1814443200); /* 12:00 UTC */
    EXPECT_CONTAINS(recall(source, "ping")->out, "is UP");
    cr_expect_eq(recall(source, "job 999999")->status, 1);
    EXPECT_CONTAINS(recall(source, "job 999999")->err, "Invalid job id specified\n");
    cr_expect_eq(recall(source, "absent")->outcome, CS_NOT_FOUND);
    cr_expect_str_empty(recall(source, "absent")->err);
    cr_expect_eq(recall(source, "hung")->outcome, CS_TIMED_OUT);
}
