/* Trend lines, from a made-up run of snapshots. */
#include <criterion/criterion.h>

#include "tui/trends.h"

static struct cs_arena *arena;
static struct cs_trends trends;

static void set_up(void)
{
    arena = cs_arena_new();
}

static void tear_down(void)
{
    cs_trends_free(&trends);
    cs_arena_free(arena);
}

TestSuite(tui_trends, .init = set_up, .fini = tear_down);

static void see(int64_t at, const char *name, int64_t free_cores)
{
    static struct cs_snapshot snapshot;
    snapshot.info[CS_HOSTS].taken_at = at;
    struct cs_environment environment = {.name = name, .tally.cores.available = free_cores};
    struct cs_occupancy occupancy = {.snapshot = &snapshot, .environments = {&environment, 1}};
    cs_trends_add(&trends, &occupancy);
}

static const char *line(const char *name)
{
    return cs_trends_line(arena, &trends, cs_glyphs(true), name, CS_TREND_FREE).text;
}

Test(tui_trends, one_snapshot_is_no_trend_however_often_it_is_seen)
{
    see(1, "a", 5);
    see(1, "a", 5);
    cr_assert_not(cs_trends_exist(&trends));
    see(2, "a", 5);
    cr_assert(cs_trends_exist(&trends));
}

Test(tui_trends, unknown_zero_and_a_few_look_different)
{
    see(1, "a", 1000);
    see(2, "a", CS_UNKNOWN);
    see(3, "a", 0);
    see(4, "a", 1);
    cr_assert_str_eq(line("a"), "# _.");
}

Test(tui_trends, a_long_run_keeps_its_proportions)
{
    for (int64_t at = 0; at < 4096; at++)
        see(at, "a", at < 1024 ? 9 : 0);
    cr_assert_str_eq(line("a"), "####____________");
    see(4096, "a", 9);
    cr_assert_str_eq(line("a"), "##______#");
}

Test(tui_trends, environments_come_and_go)
{
    see(1, "a", 5);
    see(2, "b", 5);
    cr_assert_str_eq(line("a"), "");
    cr_assert_str_eq(line("b"), " #");
}
