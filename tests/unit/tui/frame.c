/* Whole frames, drawn without a terminal from a made-up occupancy. */
#include <criterion/criterion.h>
#include <locale.h>
#include <string.h>

#include "clusterstat/base/text.h"
#include "support/cluster.h"
#include "tui/frame.h"

#define TAKEN_AT 1800000000

static struct cs_arena *arena;
static struct cs_snapshot *snapshot;
static struct cs_occupancy occupancy;
static struct cs_scene scene;
static struct cs_stack stack;

static struct cs_environment *add_environment(const char *name)
{
    struct cs_environment *environment = CS_PUSH(arena, occupancy.environments);
    environment->name = name;
    environment->tally.cores = (struct cs_amount){.total = 100, .used = 70, .available = 30};
    environment->cores_for_you = 30;
    return environment;
}

static void set_up(void)
{
    cr_assert(setlocale(LC_CTYPE, "C.UTF-8"));
    arena = cs_arena_new();
    snapshot = cs_snapshot_new();
    snapshot->scheduler_title = "Batch";
    cs_part_begin(snapshot, CS_HOSTS);
    snapshot->info[CS_HOSTS].taken_at = TAKEN_AT;
    static const struct cs_site site;
    occupancy =
        (struct cs_occupancy){.site = &site, .arena = arena, .snapshot = snapshot, .now = TAKEN_AT};
    occupancy.credentials.viewer.name = "ann";
    scene = (struct cs_scene){.occupancy = &occupancy, .now = TAKEN_AT};
    cs_stack_open(&stack);
}

static void tear_down(void)
{
    cs_stack_close(&stack);
    cs_snapshot_free(snapshot);
    cs_arena_free(arena);
}

TestSuite(tui_frame, .init = set_up, .fini = tear_down);

/* In ASCII. Checks that no row is too wide. */
static const char *frame(size_t width, size_t height)
{
    struct cs_arena *scratch = cs_arena_new();
    struct cs_canvas canvas = cs_canvas_new(scratch, cs_glyphs(true), width, height);
    cs_frame_draw(canvas, &scene, &stack);
    char *text = cs_alloc(arena, height + 1, 4 * width + 1);
    char *end = text;
    for (size_t row = 0; row < height; row++) {
        const char *start = end;
        CS_EACH (span, canvas.rows[row].line.spans)
            end = stpcpy(end, span->text);
        if (cs_cells(start) > width)
            cr_assert_fail("too wide at %zux%zu: %s", width, height, start);
        *end++ = '\n';
    }
    cs_arena_free(scratch);
    return text;
}

static bool shows(const char *text)
{
    return strstr(frame(80, 24), text) != NULL;
}

static void draw_at_every_size(void)
{
    for (size_t width = 1; width <= 130; width += 1 + width / 10)
        for (size_t height = 1; height <= 30; height += 1 + height / 10)
            frame(width, height);
}

Test(tui_frame, every_view_fits_every_size)
{
    add_environment("計算ノード with a very long name that goes on and on")->tally.gpus.total = 8;
    add_environment("small");
    cs_names_add(arena, &occupancy.warnings, "something could not be read");
    scene.failure = "no answer";
    const struct cs_view_ops *all[] = {&cs_help_view, &cs_warnings_view, &cs_node_view,
                                       &cs_node_jobs_view, &cs_node_map_view};
    for (size_t at = 0; at < CS_TABS + CS_COUNT_OF(all); at++) {
        cs_stack_show_tab(&stack, at);
        if (cs_stack_top(&stack)->ops == &cs_history_view)
            cs_stack_show_tab(&stack, 0); /* it needs a session */
        if (at >= CS_TABS)
            cs_stack_push(&stack, (struct cs_destination){all[at - CS_TABS], "gone"});
        draw_at_every_size();
    }
}

Test(tui_frame, the_map_and_the_gpus_fit_every_size)
{
    cluster_begin();
    cluster_partition("batch");
    cluster_host("plain", 8, 8, "batch");
    struct cs_host *host = cluster_host("計算ノード-with-a-very-long-name", 8, 2, "batch");
    *CS_PUSH(test_arena(), host->gpus) =
        (struct cs_gpus){.type = "big", .kind = CS_GPU_CARD, .total = 4, .used = 1, .idle = 3};
    *CS_PUSH(test_arena(), host->gpus) = (struct cs_gpus){
        .type = "shard", .kind = CS_GPU_SHARD, .total = 400, .used = 100, .idle = 300};
    for (int i = 0; i < 60; i++)
        cluster_host(cs_format(test_arena(), "n%d", i), 16, i % 17, "batch");
    scene.occupancy = cluster_analyse();

    cs_stack_show_tab(&stack, 3);
    cr_assert(shows("3 / 4") && shows("300 / 400"));
    draw_at_every_size();
    cs_stack_push(&stack, (struct cs_destination){.ops = &cs_node_map_view});
    cr_assert(shows("4 empty"));
    draw_at_every_size();
    cluster_end();
}

Test(tui_frame, other_peoples_text_cannot_reach_the_terminal)
{
    add_environment("a\033[2Jb");
    occupancy.cluster = "c\033]0;d\a";
    scene.failure = "e\033[31m\xff";
    cr_assert_null(strpbrk(frame(80, 24), "\033\a\xff"));
    cr_assert(shows(">a?[2Jb"));
}

Test(tui_frame, the_cursor_follows_its_environment)
{
    add_environment("first");
    add_environment("second");
    frame(80, 24);
    cs_view_act(cs_stack_top(&stack), &scene, CS_DO_DOWN, &(struct cs_destination){0});
    add_environment("second");
    occupancy.environments.at[1].name = "inserted";
    cr_assert(shows(">second"));
    occupancy.environments.count = 2;
    cr_assert(shows(">inserted"));
    occupancy.environments.count = 0;
    cr_assert(shows("no nodes"));
}

Test(tui_frame, columns_appear_when_they_say_something)
{
    struct cs_environment *environment = add_environment("only");
    cr_assert_not(shows("FOR YOU") || shows("GPUS FREE"));
    environment->cores_for_you = 0;
    environment->tally.gpus = (struct cs_amount){.total = 8, .available = CS_UNKNOWN};
    cr_assert(shows("FOR YOU") && shows("- / 8"));
}

Test(tui_frame, the_bar_offers_only_keys_that_work)
{
    add_environment("first");
    cr_assert_not(shows("move") || shows("! warnings") || shows("scroll"));
    cr_assert(shows("R refresh"));
    add_environment("second");
    cs_names_add(arena, &occupancy.warnings, "careful");
    scene.loading = true;
    cr_assert(shows("j/k move") && shows("! warnings"));
    cr_assert_not(shows("R refresh"));
    scene.loading = false;
    scene.recording = true;
    cr_assert_not(shows("R refresh"));
}

Test(tui_frame, a_frame_lasts_until_its_age_reads_differently)
{
    cr_assert(shows("ann - updated just now"));
    scene.now = TAKEN_AT + 27;
    cr_assert(shows("updated 20 s ago"));
    cr_assert_eq(cs_frame_lasts(&scene), 3);
    scene.now = TAKEN_AT + 130;
    cr_assert(shows("updated 2 min ago"));
    cr_assert_eq(cs_frame_lasts(&scene), 50);
    scene.recording = true;
    cr_assert_eq(cs_frame_lasts(&scene), CS_UNLIMITED);
}
