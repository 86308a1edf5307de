/* The dashboard's loop: draw, sleep until something happens, act on it. */
#include "clusterstat/tui.h"

#include <signal.h>
#include <time.h>

#include "frame.h"
#include "refresh.h"
#include "terminal.h"

/* No kind of view is open twice. */
#define MOST_VIEWS 8

struct dashboard {
    const struct cs_tui_options *options;
    struct cs_refresh refresh;
    struct cs_snapshot *snapshot; /* the last good one, or NULL */
    struct cs_occupancy *occupancy;
    bool failed; /* the last load did, with `failure` */
    struct cs_error failure;
    struct cs_view views[MOST_VIEWS]; /* the last is on the screen; none: quit */
    size_t depth;
};

static struct cs_scene scene_of(const struct dashboard *board)
{
    return (struct cs_scene){.occupancy = board->occupancy,
                             .failure = board->failed      ? board->failure.text
                                        : board->occupancy ? board->occupancy->stale
                                                           : NULL,
                             .recording = board->options->period == 0,
                             .loading = board->refresh.child != 0,
                             .loading_for = cs_refresh_elapsed(&board->refresh) / 1000,
                             .now = time(NULL)};
}

static void close_views_to(struct dashboard *board, size_t depth)
{
    while (board->depth > depth)
        cs_view_close(&board->views[--board->depth]);
}

/* The key that opened a view closes it too. */
static void toggle_view(struct dashboard *board, const struct cs_view_ops *ops)
{
    size_t at = 0;
    while (at < board->depth && board->views[at].ops != ops)
        at++;
    if (at < board->depth)
        close_views_to(board, at + 1 == board->depth ? at : at + 1);
    else if (at < MOST_VIEWS)
        board->views[board->depth++] = cs_view_open(ops);
}

static void start_load(struct dashboard *board)
{
    if (cs_refresh_start(&board->refresh, &board->failure) < 0)
        board->failed = true;
}

static void hold_snapshot(struct dashboard *board, struct cs_snapshot *snapshot)
{
    cs_occupancy_free(board->occupancy);
    cs_snapshot_free(board->snapshot);
    board->snapshot = snapshot;
    board->occupancy = snapshot ? board->options->analyse(board->options->context, snapshot) : NULL;
}

static void finish_load(struct dashboard *board)
{
    struct cs_snapshot *snapshot = cs_refresh_finish(&board->refresh, &board->failure);
    board->failed = !snapshot;
    if (snapshot)
        hold_snapshot(board, snapshot);
}

static void act(struct dashboard *board, const struct cs_scene *scene, enum cs_action action)
{
    switch (action) {
    case CS_DO_REFRESH:
        if (!scene->recording)
            start_load(board);
        break;
    case CS_DO_REPAINT:
        cs_terminal_invalidate();
        break;
    case CS_DO_HELP:
        toggle_view(board, &cs_help_view);
        break;
    case CS_DO_WARNINGS:
        toggle_view(board, &cs_warnings_view);
        break;
    case CS_DO_BACK:
        close_views_to(board, CS_MAX(board->depth - 1, 1));
        break;
    case CS_DO_CLOSE:
        close_views_to(board, board->depth - 1);
        break;
    case CS_DO_QUIT:
        close_views_to(board, 0);
        break;
    default:
        cs_view_act(&board->views[board->depth - 1], scene, action);
    }
}

static void draw(struct dashboard *board, const struct cs_scene *scene)
{
    struct cs_arena *arena = cs_arena_new();
    struct cs_canvas canvas = cs_terminal_canvas(arena, cs_glyphs(board->options->ascii));
    cs_frame_draw(canvas, scene, &board->views[board->depth - 1], board->depth > 1);
    cs_terminal_paint(&canvas);
    cs_arena_free(arena);
}

static void step(struct dashboard *board)
{
    struct cs_scene scene = scene_of(board);
    draw(board, &scene);

    int key;
    int64_t until_load = cs_refresh_due_in(&board->refresh);
    int64_t until_change = cs_product(cs_frame_lasts(&scene), 1000);
    switch (cs_terminal_wait(board->refresh.fd, CS_MIN(until_load, until_change), &key)) {
    case CS_EVENT_KEY:
        act(board, &scene, cs_key_action(key));
        break;
    case CS_EVENT_READABLE:
        finish_load(board);
        break;
    case CS_EVENT_REDRAW:
        if (cs_refresh_due_in(&board->refresh) == 0)
            start_load(board);
        break;
    case CS_EVENT_END:
        close_views_to(board, 0);
        break;
    }
}

static bool has_nothing_to_show(const struct dashboard *board)
{
    return board->failed && !board->snapshot;
}

int cs_tui_run(const struct cs_tui_options *options, struct cs_error *error)
{
    if (cs_terminal_open(options->colour, error) < 0)
        return -1;
    struct dashboard board = {.options = options, .refresh = cs_refresh_new(options)};
    toggle_view(&board, &cs_overview);
    start_load(&board);
    while (board.depth > 0 && !has_nothing_to_show(&board))
        step(&board);

    int result = has_nothing_to_show(&board) ? cs_fail(error, "%s", board.failure.text) : 0;
    cs_refresh_cancel(&board.refresh);
    int fatal_signal = cs_terminal_close();
    close_views_to(&board, 0);
    hold_snapshot(&board, NULL);
    if (fatal_signal)
        raise(fatal_signal);
    return result;
}
