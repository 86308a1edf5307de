#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "shell.h"

TestSuite(source_zone, .init = shell_set_up, .fini = shell_tear_down, .timeout = 60);

#define CENTRAL_EUROPE "CET-1CEST,M3.5.0,M10.5.0/3"

static int64_t utc(int year, int month, int day, int hour, int minute)
{
    return timegm(&(struct tm){.tm_year = year - 1900,
                               .tm_mon = month - 1,
                               .tm_mday = day,
                               .tm_hour = hour,
                               .tm_min = minute});
}

static struct cs_source *replay_with(const char *lines)
{
    fixture_write(shell_fixture, "index.txt",
                  cs_format(shell_fixture->arena,
                            "clusterstat-capture 1\nclock 2026-12-25T12:00:00Z\nuser a\n%s",
                            lines));
    return shell_replay(".");
}

static struct cs_source *capture_in(const char *tz)
{
    setenv("TZ", tz, 1);
    struct cs_source *live = shell_live((struct cs_source_options){.capture_dir = "c"});
    cr_assert_eq(cs_source_finish_capture(live, NULL, &shell_fixture->error), 0);
    setenv("TZ", "JST-9", 1);
    return live;
}

static void expect_central_europe(struct cs_source *source)
{
    cr_expect_eq(cs_source_local_time(source, 2026, 12, 25, 13, 0, 0), FIXTURE_NOW);
    cr_expect_eq(cs_source_local_time(source, 2027, 3, 28, 1, 59, 0), utc(2027, 3, 28, 0, 59));
    cr_expect_eq(cs_source_local_time(source, 2027, 3, 28, 3, 0, 0), utc(2027, 3, 28, 1, 0));
    /* 02:30 comes twice on this day. */
    cr_expect_eq(cs_source_local_time(source, 2026, 10, 25, 2, 30, 0), utc(2026, 10, 25, 0, 30));
    cr_expect_eq(cs_source_local_time(source, 2026, 10, 25, 3, 0, 0), utc(2026, 10, 25, 2, 0));
}

Test(source_zone, a_replay_keeps_the_recorded_rule_and_leaves_ours_alone)
{
    capture_in(CENTRAL_EUROPE);
    expect_central_europe(shell_replay("c"));
    cr_expect_str_eq(getenv("TZ"), "JST-9");
    struct tm fields;
    cr_expect_eq(localtime_r(&(time_t){FIXTURE_NOW}, &fields)->tm_hour, 21);
}

Test(source_zone, a_named_zone_replays_with_or_without_zone_files)
{
    if (access("/usr/share/zoneinfo/Europe/Berlin", R_OK) < 0)
        cr_skip_test("tzdata is not installed");
    capture_in(":Europe/Berlin");
    struct cs_source *named = shell_replay("c");
    expect_central_europe(named);
    /* Summer time ended in September then, which only the name can tell. */
    cr_expect_eq(cs_source_local_time(named, 1995, 10, 10, 13, 0, 0), utc(1995, 10, 10, 12, 0));
    setenv("TZDIR", shell_fixture->dir, 1);
    expect_central_europe(shell_replay("c"));
}

Test(source_zone, the_offset_stands_in_for_a_zone_that_is_unknown_or_disagrees)
{
    cr_expect_eq(cs_source_local_time(replay_with("zone Mars/Olympus\nutc-offset -03:30"), 2026, 12,
                                      25, 8, 30, 0),
                 FIXTURE_NOW);
    cr_expect_eq(
        cs_source_local_time(replay_with("zone-rule " CENTRAL_EUROPE "\nutc-offset +05:45"), 2026,
                             12, 25, 17, 45, 0),
        FIXTURE_NOW);
}

Test(source_zone, inverts_localtime)
{
    static const char *const rules[] = {"UTC0", CENTRAL_EUROPE, "EST5EDT,M3.2.0,M11.1.0",
                                        "<+1030>-10:30<+11>-11,M10.1.0,M4.1.0"};
    unsigned short seed[3] = {1, 2, 3};
    for (size_t i = 0; i < CS_COUNT_OF(rules); i++) {
        setenv("TZ", rules[i], 1);
        tzset();
        struct cs_source *source = shell_live((struct cs_source_options){0});
        for (int round = 0; round < 20000; round++) {
            time_t moment = CS_DAY + 2 * nrand48(seed);
            struct tm then, again;
            localtime_r(&moment, &then);
            time_t found =
                cs_source_local_time(source, then.tm_year + 1900, then.tm_mon + 1, then.tm_mday,
                                     then.tm_hour, then.tm_min, then.tm_sec);
            localtime_r(&found, &again);
            if (found > moment || timegm(&again) != timegm(&then))
                cr_assert_fail("%s: %lld came back as %lld", rules[i], (long long)moment,
                               (long long)found);
        }
    }
}

Test(source_zone, what_is_no_date_gives_zero)
{
    struct cs_source *source = replay_with("");
    static const int dates[][4] = {{2027, 2, 29, 0}, {2100, 2, 29, 0},  {2027, 4, 31, 0},
                                   {2027, 13, 1, 0}, {2027, 0, 1, 0},   {2027, 1, 0, 0},
                                   {2027, 1, 1, 24}, {1969, 12, 31, 0}, {10000, 1, 1, 0}};
    for (size_t i = 0; i < CS_COUNT_OF(dates); i++)
        cr_expect_eq(
            cs_source_local_time(source, dates[i][0], dates[i][1], dates[i][2], dates[i][3], 0, 0),
            0);
    cr_expect_eq(cs_source_local_time(source, 2028, 2, 29, 0, 0, 0), utc(2028, 2, 29, 0, 0));
    cr_expect_eq(cs_source_local_time(source, 9999, 12, 31, 23, 59, 59), CS_MAX_TIME);
}
