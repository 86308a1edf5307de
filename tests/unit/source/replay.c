/* Captures as people write, save and damage them. */
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "shell.h"

TestSuite(source_replay, .init = shell_set_up, .fini = shell_tear_down, .timeout = 60);

#define HEAD "clusterstat-capture 1\nclock 1798200000\nuser alice\n"

static const char *refusal(const char *dir)
{
    cr_assert_null(cs_source_replay(dir, &shell_fixture->error));
    return shell_fixture->error.text;
}

Test(source_replay, a_few_lines_make_an_index)
{
    fixture_write(shell_fixture, "index.txt", HEAD "query q\nstdout my nodes.txt\nquery empty");
    fixture_write(shell_fixture, "my nodes.txt", "n1\n");
    struct cs_source *source = shell_replay(".");
    cr_expect_str_eq(shell_ask(source, "q", "")->out, "n1\n");
    cr_expect_eq(cs_answer_check(shell_ask(source, "empty", ""), &shell_fixture->error), 0);
    cr_expect_null(cs_source_scheduler(source));
    cr_expect_not(cs_source_caller(source)->groups_known);
    cr_expect_eq(cs_source_local_time(source, 2026, 12, 25, 12, 0, 0), FIXTURE_NOW);
}

Test(source_replay, survives_editors_and_mail)
{
    fixture_write(shell_fixture, "index.txt",
                  "\xef\xbb\xbf\r\n# From a friend\r\nclusterstat-capture 1 \r\nsealed\r\n"
                  "clock\t2026-12-25T12:00:00Z\t\r\nuser:  bob \r\ngroups domain\\x20users  ml\r\n"
                  "colour blue\r\n\r\nquery sized \r\n\tstdout a\r\n  size 4\r\n  later key\r\n"
                  "query unsized\r\n stdout a\r\n status: 3\r\n stderr C:\\dir\\n\r\nend");
    fixture_write(shell_fixture, "a", "\xef\xbb\xbfx\r\ny\r\n");
    struct cs_source *source = shell_replay(".");
    cr_expect_eq(cs_source_now(source), FIXTURE_NOW);
    cr_expect_str_eq(cs_source_caller(source)->name, "bob");
    cr_expect_str_eq(cs_names_join(shell_fixture->arena, cs_source_caller(source)->groups, ","),
                     "domain users,ml");
    cr_expect_str_eq(shell_ask(source, "sized", "")->out, "x\ny\n");
    const struct cs_answer *unsized = shell_ask(source, "unsized", "");
    cr_expect_str_eq(unsized->out, "x\ny\n");
    cr_expect_eq(unsized->status, 3);
    cr_expect_str_eq(unsized->err, "C:\\dir\n");
}

Test(source_replay, names_what_is_wrong_and_where)
{
    fixture_write(shell_fixture, "four", "abc\n");
    cr_assert(mkfifo("fifo", 0600) == 0 && symlink("four", "link") == 0);
    static const char *const cases[][2] = {
        {"", "./index.txt: it is empty"},
        {"\xff\xfe", "UTF-16"},
        {"\nhello", "line 2: expected 'clusterstat-capture 1'"},
        {"clusterstat-capture 2\nclock soon", "format 2, which needs a newer clusterstat"},
        {"clusterstat-capture 1\nuser a", "a 'clock' line is needed"},
        {"clusterstat-capture 1\nclock 5", "a 'user' line is needed"},
        {HEAD "clock 2026-02-29T00:00:00Z", "line 4: clock is '2026-02-29T00:00:00Z'"},
        {HEAD "utc-offset 1", "line 4: utc-offset is '1'"},
        {HEAD "token ab", "line 4: token is 'ab'"},
        {HEAD "zone Mars/Olympus", "time zone 'Mars/Olympus' is not known"},
        {HEAD "zone-rule /dev/fd/0", "is not known"},
        {HEAD "status 1", "line 4: status must follow a query line"},
        {HEAD "query", "line 4: query needs a name"},
        {HEAD "query q\nquery q", "line 5: query q is already on line 4"},
        {HEAD "query q\nstatus 256", "line 5: status is '256'"},
        {HEAD "query q\noutcome fine", "line 5: outcome is 'fine'"},
        {HEAD "query q\nsize -1", "line 5: size is '-1'"},
        {HEAD "query q\nstdout ../four", "line 5: stdout is '../four'"},
        {HEAD "query q\nstdout ..\\x2ffour", "line 5: stdout is '../four'"},
        {HEAD "query q\nstdout /four", "line 5: stdout is '/four'"},
        {HEAD "query q\nstdout link", "./link: a symbolic link"},
        {HEAD "query q\nstdout fifo", "./fifo: not a regular file"},
        {HEAD "query q\nstdout lost", "line 4 of index.txt: ./lost: No such file"},
        {HEAD "query q\nstdout four\nsize 5", "./four is cut off: it has 4 bytes, not 5"},
        {HEAD "query q\nstdout four\nsize 3", "./four has changed"},
        {HEAD "query q\nsize 3", "line 4: query q has a size but no stdout"},
        {HEAD "sealed\nquery q", "cut off after line 5"},
    };
    for (size_t i = 0; i < CS_COUNT_OF(cases); i++) {
        fixture_write(shell_fixture, "index.txt", cases[i][0]);
        EXPECT_CONTAINS(refusal("."), cases[i][1]);
    }
}

Test(source_replay, refuses_what_is_no_capture)
{
    EXPECT_CONTAINS(refusal("absent"), "cannot open the capture absent");
    EXPECT_CONTAINS(refusal("."), "is not a capture: it has no index.txt");
    cr_assert_eq(mkfifo("index.txt", 0600), 0);
    EXPECT_CONTAINS(refusal("."), "not a regular file");
    EXPECT_CONTAINS(refusal("index.txt"), "Not a directory");
}

Test(source_replay, no_cut_of_an_index_passes_for_whole)
{
    fixture_set(shell_fixture, "q", 1, "out", "err");
    fixture_source(shell_fixture);
    char *index = fixture_read(shell_fixture, "index.txt");
    for (size_t length = strlen(index) - 1; length--;) {
        index[length] = '\0';
        fixture_write(shell_fixture, "index.txt", index);
        cr_assert_str_not_empty(refusal("."));
    }
}
