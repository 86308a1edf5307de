/* The dashboard's loop: draw, sleep until something happens, act on it. */
#include "clusterstat/tui/tui.h"

#include <math.h>
#include <signal.h>
#include <time.h>

#include "clusterstat/base/text.h"
#include "clusterstat/occupancy/job_changes.h"
#include "mouse.h"
#include "refresh.h"
#include "terminal.h"

#define MOST_NAMED 3 /* jobs in the news; more are only counted */
#define NEWS_LASTS (10 * CS_MINUTE)

struct dashboard {
    struct cs_session *session; /* holds the last good snapshot */
    struct cs_tui_options options;
    struct cs_refresh refresh;
    struct cs_trends trends;
    bool failed; /* the last load did, with `failure` */
    struct cs_error failure;
    uint64_t generation;
    struct cs_news news;
    bool outdated; /* the snapshot is an old one that stood in for the first load */
    struct cs_stack stack;
    bool paused, ended;
};

static const char *failure_of(const struct dashboard *board)
{
    if (board->failed)
        return board->failure.text;
    const char *stale = board->session->occupancy ? board->session->occupancy->stale : NULL;
    return cs_equal(stale, CS_BEING_REFRESHED) ? NULL : stale;
}

static struct cs_scene scene_of(const struct dashboard *board)
{
    return (struct cs_scene){.session = board->session,
                             .occupancy = board->session->occupancy,
                             .trends = &board->trends,
                             .generation = board->generation,
                             .paused = board->paused,
                             .mouse = board->options.mouse,
                             .failure = failure_of(board),
                             .news = *board->news.text ? &board->news : NULL,
                             .recording = board->session->replay != NULL,
                             .loading = board->refresh.child.pid != 0,
                             .loading_for =
                                 (int64_t)(cs_monotonic_seconds() - board->refresh.since),
                             .now = time(NULL)};
}

static void start_load(struct dashboard *board)
{
    if (cs_refresh_start(&board->refresh, &board->failure) < 0)
        board->failed = true;
}

static void hold_snapshot(struct dashboard *board, struct cs_snapshot *snapshot)
{
    cs_session_adopt(board->session, snapshot);
    cs_trends_add(&board->trends, board->session->occupancy);
    board->generation++;
}

static void tell(struct cs_arena *arena, struct cs_names *clauses, struct cs_names ids,
                 const char *verb)
{
    if (ids.count > MOST_NAMED)
        cs_names_add(arena, clauses, cs_format(arena, "%zu jobs %s", ids.count, verb));
    else if (ids.count)
        cs_names_add(arena, clauses,
                     cs_format(arena, "%s %s %s", ids.count == 1 ? "job" : "jobs",
                               cs_names_join(arena, ids, ", "), verb));
}

/* Replaces the news if a job has started or ended, and otherwise drops it once it is old. */
static void update_news(struct cs_news *news, const struct cs_occupancy *before,
                        const struct cs_snapshot *after, int64_t now)
{
    struct cs_arena *arena = cs_arena_new();
    struct cs_job_changes changes =
        cs_job_changes(arena, before->snapshot, after, before->credentials.viewer.name);
    struct cs_names clauses = {0};
    tell(arena, &clauses, changes.started, "started");
    tell(arena, &clauses, changes.ended, "ended");
    tell(arena, &clauses, changes.left, "left the queue");
    if (clauses.count) {
        snprintf(news->text, sizeof news->text, "%s", cs_names_join(arena, clauses, "; "));
        news->at = now;
    } else if (now - news->at >= NEWS_LASTS) {
        *news->text = '\0';
    }
    cs_arena_free(arena);
}

static void finish_load(struct dashboard *board)
{
    struct cs_snapshot *snapshot = cs_refresh_finish(&board->refresh, &board->failure);
    board->failed = !snapshot;
    if (!snapshot)
        return;
    if (board->session->occupancy && !board->outdated)
        update_news(&board->news, board->session->occupancy, snapshot, time(NULL));
    hold_snapshot(board, snapshot);
    board->outdated = board->outdated && board->session->occupancy->stale;
}

static void begin(struct dashboard *board)
{
    struct cs_snapshot *snapshot = cs_refresh_recall(&board->refresh);
    if (snapshot)
        hold_snapshot(board, snapshot);
    board->outdated = snapshot && board->session->occupancy->stale;
    if (!snapshot || cs_refresh_due_in(&board->refresh) <= 0)
        start_load(board);
}

enum {
    JOBS_TAB = 4
};

/* What no view has taken. */
static void act(struct dashboard *board, const struct cs_scene *scene, int key)
{
    struct cs_stack *stack = &board->stack;
    enum cs_action action = cs_key_action(key);
    switch (action) {
    case CS_DO_REFRESH:
        board->refresh.requested = !scene->recording;
        if (!scene->recording)
            start_load(board);
        break;
    case CS_DO_PAUSE:
        board->paused = !board->paused && !scene->recording;
        break;
    case CS_DO_MOUSE:
        board->options.mouse = !board->options.mouse;
        break;
    case CS_DO_REPAINT:
        cs_terminal_invalidate();
        break;
    case CS_DO_HELP:
    case CS_DO_WARNINGS:
        cs_stack_toggle(stack, action == CS_DO_HELP ? &cs_help_view : &cs_warnings_view);
        break;
    case CS_DO_FIT: /* the view itself knows the key, as the one that opens its prompt */
        cs_stack_toggle(stack, &cs_fit_view);
        cs_view_act(cs_stack_top(stack), scene, action, &(struct cs_destination){0});
        break;
    case CS_DO_TAB:
    case CS_DO_WHY:
        cs_stack_show_tab(stack, action == CS_DO_TAB ? (size_t)(key - '1') : JOBS_TAB);
        break;
    case CS_DO_NEXT_TAB:
    case CS_DO_PREVIOUS_TAB:
        cs_stack_show_tab(stack, stack->tab + (action == CS_DO_NEXT_TAB ? 1 : CS_TABS - 1));
        break;
    case CS_DO_MAP: /* a view that has a map has opened it, so this is the map or has none */
        if (cs_stack_top(stack)->ops->offers & CS_ACTION_BIT(CS_DO_MAP))
            cs_stack_pop_to(stack, cs_less(stack->depth, 1));
        break;
    case CS_DO_BACK:
    case CS_DO_CLOSE:
    case CS_DO_QUIT:
        board->ended = action == CS_DO_QUIT || (action == CS_DO_CLOSE && !stack->depth);
        cs_stack_pop_to(stack, cs_less(stack->depth, 1));
        break;
    default:
        break;
    }
}

static void take_key(struct dashboard *board, const struct cs_scene *scene, int key)
{
    struct cs_view *view = cs_stack_top(&board->stack);
    struct cs_destination to = {0};
    if (view->prompt.label && key != CS_CONTROL('C'))
        cs_view_type(view, scene, key);
    else if (!cs_view_act(view, scene, cs_key_action(key), &to))
        act(board, scene, key);
    else if (to.ops)
        cs_stack_push(&board->stack, to);
}

static void step(struct dashboard *board)
{
    struct cs_scene scene = scene_of(board);
    struct cs_arena *arena = cs_arena_new();
    struct cs_canvas canvas = cs_terminal_canvas(arena, cs_glyphs(board->options.ascii));
    cs_frame_draw(canvas, &scene, &board->stack);
    cs_terminal_paint(&canvas, board->options.mouse);

    int key;
    struct cs_view *view = cs_stack_top(&board->stack);
    double until_load = board->paused ? INFINITY : cs_refresh_due_in(&board->refresh);
    double until_change = (double)cs_frame_lasts(&scene);
    switch (cs_terminal_wait(board->refresh.child.fd, view->fd, CS_MIN(until_load, until_change),
                             &key)) {
    case CS_EVENT_KEY:
        take_key(board, &scene, key);
        break;
    case CS_EVENT_MOUSE:
        if (board->options.mouse)
            cs_mouse_act(cs_terminal_mouse(), &canvas, &scene, &board->stack);
        break;
    case CS_EVENT_READABLE:
        finish_load(board);
        break;
    case CS_EVENT_VIEW_READABLE:
        view->ops->readable(view, &scene);
        break;
    case CS_EVENT_REDRAW:
        if (!board->paused && cs_refresh_due_in(&board->refresh) <= 0)
            start_load(board);
        break;
    case CS_EVENT_END:
        board->ended = true;
        break;
    }
    cs_arena_free(arena);
}

static bool has_nothing_to_show(const struct dashboard *board)
{
    return board->failed && !board->session->snapshot;
}

int cs_tui_run(struct cs_session *session, struct cs_tui_options options, struct cs_error *error)
{
    if (cs_terminal_open(options.colour, error) < 0)
        return -1;
    struct dashboard board = {.session = session,
                              .options = options,
                              .refresh = {.session = session, .child = CS_NO_CHILD}};
    cs_stack_open(&board.stack);
    begin(&board);
    while (!board.ended && !has_nothing_to_show(&board))
        step(&board);

    int result = has_nothing_to_show(&board) ? cs_fail(error, "%s", board.failure.text) : 0;
    cs_child_cancel(&board.refresh.child);
    int fatal_signal = cs_terminal_close();
    cs_stack_close(&board.stack);
    cs_trends_free(&board.trends);
    if (fatal_signal)
        raise(fatal_signal);
    return result;
}
