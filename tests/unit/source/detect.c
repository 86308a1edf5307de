#include "backend/detect.h"

#include "shell.h"

TestSuite(backend_detect, .init = shell_set_up, .fini = shell_tear_down, .timeout = 60);

static const struct cs_backend first = {
    .name = "first",
    .title = "First",
    .probe = &(const struct cs_query){.name = "first.probe",
                                      .argv = (const char *const[]){"first-ping", NULL}},
    .recognise = cs_answer_check,
};
static const struct cs_backend second = {
    .name = "second",
    .title = "Second",
    .probe = &(const struct cs_query){.name = "second.probe",
                                      .argv = (const char *const[]){"second-ping", NULL}},
    .recognise = cs_answer_check,
};

static const struct cs_backend *detect(struct cs_source *source)
{
    return cs_backend_detect_among((const struct cs_backend *[]){&first, &second}, 2, source,
                                   &shell_fixture->error);
}

/* NULL: that client is not installed. */
static struct cs_source *with_clients(const char *first_script, const char *second_script,
                                      double timeout)
{
    if (first_script)
        fixture_script(shell_fixture, "first-ping", first_script);
    if (second_script)
        fixture_script(shell_fixture, "second-ping", second_script);
    return shell_live(
        (struct cs_source_options){.command_dir = ".", .capture_dir = "c", .timeout = timeout});
}

Test(backend_detect, a_dead_client_holds_nobody_up_and_is_ended)
{
    struct cs_source *source = with_clients("echo $$ >pid; sleep 100",
                                            "until test -s pid; do sleep 0.01; done; echo $$", 100);
    cr_expect_eq(detect(source), &second);
    cr_expect(shell_dies(shell_pid_in("pid")));
    const struct cs_answer *kept = cs_source_answer(source, 0);
    cr_expect_eq(cs_source_ask(source, second.probe), kept);
    cr_expect_null(cs_source_answer(source, 1));
}

Test(backend_detect, the_preferred_one_waits_for_no_other)
{
    cr_expect_eq(detect(with_clients("true", "sleep 100", 100)), &first);
}

Test(backend_detect, the_preferred_one_wins_though_a_little_later)
{
    /* The second takes long enough to earn the first a grace that a busy machine can keep. */
    cr_expect_eq(detect(with_clients("until test -e done; do sleep 0.01; done; sleep 0.05",
                                     "sleep 0.8; touch done", 100)),
                 &first);
}

Test(backend_detect, a_refusal_does_not_end_the_search)
{
    cr_expect_eq(detect(with_clients("exit 1", "sleep 0.3", 100)), &second);
}

Test(backend_detect, says_what_was_looked_for)
{
    cr_expect_null(detect(with_clients(NULL, NULL, 100)));
    cr_expect_str_eq(shell_fixture->error.text, "no scheduler's commands were found\n"
                                                "  First: first-ping is not on the PATH\n"
                                                "  Second: second-ping is not on the PATH");
}

Test(backend_detect, quotes_each_client_that_fails_and_so_does_a_replay)
{
    struct cs_source *source =
        with_clients("echo retrying >&2; sleep 100", "echo no master >&2; exit 1", 1);
    cr_expect_null(detect(source));
    cr_assert_eq(cs_source_finish_capture(source, NULL, &shell_fixture->error), 0);
    for (int replayed = 0; replayed < 2; replayed++) {
        EXPECT_CONTAINS(shell_fixture->error.text,
                        "no scheduler answers\n  First: first-ping: timed out");
        EXPECT_CONTAINS(shell_fixture->error.text, "retrying\n  Second: second-ping: no master");
        shell_fixture->error.text[0] = '\0';
        cr_expect_null(detect(shell_replay("c")));
    }
}

Test(backend_detect, a_replay_uses_the_recorded_scheduler)
{
    static const char head[] = "clusterstat-capture 1\nclock 1\nuser a\nquery first.probe\n";
    fixture_write(shell_fixture, "index.txt", head);
    cr_expect_eq(detect(shell_replay(".")), &first);
    fixture_write(shell_fixture, "index.txt",
                  cs_format(shell_fixture->arena, "%sscheduler second", head));
    cr_expect_eq(detect(shell_replay(".")), &second);
    fixture_write(shell_fixture, "index.txt",
                  cs_format(shell_fixture->arena, "%sscheduler third", head));
    cr_expect_null(detect(shell_replay(".")));
    EXPECT_CONTAINS(shell_fixture->error.text,
                    "'third', a scheduler that this clusterstat does not know");
}

Test(backend_detect, the_table_finds_each_backend_by_its_name)
{
    cr_expect_eq(cs_backend_find("slurm"), &cs_slurm);
    cr_expect_eq(cs_backend_find("sge"), &cs_sge);
    cr_expect_null(cs_backend_find("Slurm "));
    size_t count = 0;
    for (const struct cs_backend *backend; (backend = cs_backend_at(count)); count++)
        cr_expect_eq(cs_backend_find(backend->name), backend);
    cr_expect_geq(count, 2);
}
