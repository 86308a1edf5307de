#include "clusterstat/base/hostlist.h"
#include "clusterstat/base/text.h"
#include "support/unit.h"

static struct cs_names expand(const char *list)
{
    struct cs_names hosts = {0};
    struct cs_error error;
    if (cs_hostlist_expand(test_arena(), list, &hosts, &error) < 0)
        cr_assert_fail("%s", error.text);
    return hosts;
}

static void expect_refused(const char *list, const char *reason)
{
    struct cs_names hosts = {0};
    struct cs_error error = {0};
    cr_expect(cs_hostlist_expand(test_arena(), list, &hosts, &error) < 0, "%s", list);
    EXPECT_CONTAINS(error.text, reason);
    EXPECT_NUMBER(hosts.count, 0);
}

static const char *fold(const char *hosts)
{
    return cs_hostlist_fold(test_arena(), test_names(hosts));
}

Test(hostlist, expands)
{
    EXPECT_NAMES(expand(""), "");
    EXPECT_NAMES(expand("c[8-11]"), "c8 c9 c10 c11");
    EXPECT_NAMES(expand("a100-[01,03], viz\tc[099-100]\r\n"), "a100-01 a100-03 viz c099 c100");
    EXPECT_NAMES(expand("r[1-2]n[09-10].ib"), "r1n09.ib r1n10.ib r2n09.ib r2n10.ib");
    EXPECT_NAMES(expand("c[ 1 - 2, 5 ]"), "c1 c2 c5");
}

Test(hostlist, refuses_a_bad_list_whole)
{
    struct cs_names bad =
        test_names("ok,c[3-1] c[ c[1 c[] c[1-] c[1,] c[a] c[[1]] c[1234567890123456]");
    CS_EACH (list, bad)
        expect_refused(*list, "rising numbers");
    expect_refused("c1]", "without a '['");
    expect_refused(cs_format(test_arena(), "%0256d", 0), "too long");
    expect_refused("c[0-1000000]", "more than");
    expect_refused("[1-999999999999][1-999999999999]", "more than");
}

Test(hostlist, folds)
{
    EXPECT_TEXT(fold(""), "");
    EXPECT_TEXT(fold("c001 c002 c003 c007 viz01"), "c[001-003,007],viz01");
    EXPECT_TEXT(fold("c9 c10 login"), "c[9-10],login");
    EXPECT_TEXT(fold("c9 c010"), "c[9,010]");
}

Test(hostlist, a_long_list_is_shortened_between_names)
{
    struct cs_names row = {0}, scattered = {0};
    for (int i = 1; i <= 100; i++) {
        cs_names_add(test_arena(), &row, cs_format(test_arena(), "c%03d", i));
        cs_names_add(test_arena(), &scattered, cs_format(test_arena(), "c%03d", 2 * i));
    }
    EXPECT_TEXT(cs_hostlist_brief(test_arena(), row), "c[001-100]");
    EXPECT_TEXT(cs_hostlist_brief(test_arena(), scattered),
                "c[002,004,006,008,010,012,014,016] and 92 more");
    EXPECT_TEXT(cs_hostlist_brief(test_arena(), (struct cs_names){0}), "");
}

Test(hostlist, expanding_undoes_folding)
{
    static const char *const stems[] = {"c", "a100-", "", "r1n", "x0000000000000"};
    test_seed(1);
    for (int round = 0; round < 500; round++) {
        struct cs_names hosts = {0};
        for (int64_t runs = test_below(6); runs; runs--) {
            const char *stem = TEST_PICK(stems), *suffix = test_chance(10) ? ".ib" : "";
            int width = (int)test_below(4), number = (int)test_below(105);
            for (int64_t left = test_below(8); left; left--, number += 1 + test_chance(20)) {
                width = test_chance(10) ? (int)test_below(4) : width;
                cs_names_add(test_arena(), &hosts,
                             cs_format(test_arena(), "%s%0*d%s", stem, width, number, suffix));
            }
        }
        EXPECT_NAMES(expand(cs_hostlist_fold(test_arena(), hosts)),
                     cs_names_join(test_arena(), hosts, " "));
    }
}
