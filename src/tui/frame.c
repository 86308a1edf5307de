#include "frame.h"

#include "clusterstat/base/text.h"

#define GAP 2
#define LEAST_FOR_HEADER 3
#define LEAST_FOR_KEY_BAR 4
#define LEAST_FOR_STATUS 8
#define LEAST_FOR_TABS 10

static int64_t age_of(const struct cs_scene *scene)
{
    int64_t age = scene->now - cs_snapshot_taken_at(scene->occupancy->snapshot);
    return CS_MAX(age, 0);
}

/* The age moves in coarse steps, so that a dashboard left open seldom wakes. */
static int64_t age_step(int64_t age)
{
    return age < CS_MINUTE ? 10 : CS_MINUTE;
}

int64_t cs_frame_lasts(const struct cs_scene *scene)
{
    if (!scene->occupancy)
        return 1;
    if (scene->recording)
        return CS_UNLIMITED;
    int64_t age = age_of(scene);
    return age_step(age) - age % age_step(age);
}

static const char *age_text(struct cs_arena *arena, const struct cs_scene *scene)
{
    if (scene->recording)
        return cs_format(
            arena, "recorded %s",
            cs_time_text(arena, cs_snapshot_taken_at(scene->occupancy->snapshot), scene->now));
    int64_t age = age_of(scene);
    age -= age % age_step(age);
    return age ? cs_format(arena, "updated %s ago", cs_duration_text(arena, age))
               : "updated just now";
}

static bool is_stale(const struct cs_scene *scene)
{
    return scene->failure || (scene->occupancy && scene->occupancy->stale);
}

static const char *joined(const struct cs_canvas *canvas, const char *left, const char *right)
{
    if (!left)
        return right;
    return cs_format(canvas->arena, "%s %s %s", left, canvas->glyphs->separator, right);
}

/* Where it is narrow, the program's name goes first, then the viewer's, and the age last. */
static void draw_header(struct cs_canvas *canvas, const struct cs_scene *scene)
{
    static const char program[] = "clusterstat  ";
    const struct cs_occupancy *occupancy = scene->occupancy;
    cs_canvas_tab(canvas, 0, CS_MARGIN);
    if (!occupancy) {
        cs_canvas_add(canvas, 0, CS_ROLE_HEADING, program);
        return;
    }
    const char *cluster = joined(canvas, occupancy->cluster, occupancy->snapshot->scheduler_title);
    const char *state =
        joined(canvas, is_stale(scene) ? "STALE" : NULL, age_text(canvas->arena, scene));
    if (scene->loading || scene->paused)
        state = joined(canvas, state, scene->loading ? "refreshing" : "paused");
    if (scene->mouse)
        state = joined(canvas, state, "mouse");
    const char *right = joined(canvas, occupancy->credentials.viewer.name, state);

    size_t width = cs_less(canvas->width, CS_MARGIN + CS_MARGIN);
    size_t needed = cs_cells(cluster) + GAP + cs_cells(right);
    if (cs_cells(program) + needed <= width)
        cs_canvas_add(canvas, 0, CS_ROLE_HEADING, program);
    right = cs_canvas_fit(canvas, needed <= width ? right : state, width);
    size_t left = width - cs_cells(right);
    cs_canvas_add(canvas, 0, CS_ROLE_PLAIN, cs_canvas_fit(canvas, cluster, cs_less(left, GAP)));
    cs_canvas_tab(canvas, 0, CS_MARGIN + left);
    cs_canvas_add(canvas, 0, is_stale(scene) ? CS_ROLE_BROKEN : CS_ROLE_PLAIN, right);
}

static void add_status_line(struct cs_canvas *canvas, enum cs_role role, const char *label,
                            const char *text)
{
    struct cs_canvas line = cs_canvas_take_bottom(canvas, 1);
    cs_canvas_tab(&line, 0, CS_MARGIN);
    cs_canvas_add(&line, 0, role, label);
    cs_canvas_add(&line, 0, CS_ROLE_PLAIN, text);
}

static size_t warning_count(const struct cs_scene *scene)
{
    return scene->occupancy ? scene->occupancy->warnings.count : 0;
}

/* Takes its rows from the bottom of the canvas. */
static void draw_status(struct cs_canvas *canvas, const struct cs_scene *scene)
{
    size_t count = warning_count(scene);
    if (count > 0)
        add_status_line(canvas, CS_ROLE_WAITING,
                        count == 1 ? "Warning: "
                                   : cs_format(canvas->arena, "Warning 1 of %zu: ", count),
                        scene->occupancy->warnings.at[0]);
    if (scene->failure)
        add_status_line(canvas, CS_ROLE_BROKEN, "Refresh failed: ", scene->failure);
    if (scene->news)
        add_status_line(canvas, CS_ROLE_HEADING,
                        cs_format(canvas->arena, "Your jobs, %s: ",
                                  cs_time_text(canvas->arena, scene->news->at, scene->now)),
                        scene->news->text);
}

static uint64_t offered(const struct cs_scene *scene, const struct cs_view *view, bool nested)
{
    uint64_t actions = cs_view_offers(view);
    if (view->ops != &cs_help_view)
        actions |= CS_ACTION_BIT(CS_DO_HELP);
    if ((scene->failure || warning_count(scene) > 0) && !view->ops->shows_warnings)
        actions |= CS_ACTION_BIT(CS_DO_WARNINGS);
    if (nested)
        return actions | CS_ACTION_BIT(CS_DO_BACK) | CS_ACTION_BIT(CS_DO_QUIT);
    if (!scene->loading && !scene->recording && view->ops == &cs_overview)
        actions |= CS_ACTION_BIT(CS_DO_REFRESH);
    if (scene->occupancy)
        actions |= CS_ACTION_BIT(CS_DO_FIT);
    return actions | CS_ACTION_BIT(CS_DO_CLOSE);
}

void cs_frame_draw(struct cs_canvas canvas, const struct cs_scene *scene, struct cs_stack *stack)
{
    struct cs_view *view = cs_stack_top(stack);
    size_t height = canvas.height;
    /* Stale figures are never shown without the header that says so. */
    struct cs_canvas header =
        cs_canvas_take_top(&canvas, height >= LEAST_FOR_HEADER || is_stale(scene));
    struct cs_canvas key_bar = cs_canvas_take_bottom(&canvas, height >= LEAST_FOR_KEY_BAR);
    struct cs_canvas tabs = cs_canvas_take_top(&canvas, height >= LEAST_FOR_TABS);
    draw_header(&header, scene);
    cs_stack_draw(stack, scene, &tabs);
    if (height >= LEAST_FOR_STATUS && !view->ops->shows_warnings)
        draw_status(&canvas, scene);
    cs_view_draw(view, scene, &canvas);
    if (view->prompt.label)
        cs_prompt_draw(&view->prompt, &key_bar);
    else
        cs_keys_bar(&key_bar, offered(scene, view, stack->depth > 0), view->ops->labels);
}
