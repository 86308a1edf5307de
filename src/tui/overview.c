/* The first view: what is free for you, the environments, and the selected one's detail. */
#include <string.h>

#include "clusterstat/report/summary.h"
#include "environments.h"
#include "view.h"

/* With fewer rows than this for both, the table has them all. */
#define LEAST_FOR_TABLE_AND_DETAIL 7
/* A blank row goes above the table if it leaves this many, and one at the top of a tall canvas. */
#define ROOMY 17
#define TALL 26
/* Where the text of the detail's lines starts. */
#define DETAIL_CELL 11

static const char *environment_name(const struct cs_view *view, const struct cs_scene *scene,
                                    size_t row)
{
    (void)view;
    const struct cs_occupancy *occupancy = scene->occupancy;
    return row < occupancy->environments.count ? occupancy->environments.at[row].name : NULL;
}

static bool act(struct cs_view *view, const struct cs_scene *scene, enum cs_action action,
                struct cs_destination *to)
{
    const char *name = environment_name(view, scene, view->main.cursor);
    if (action == CS_DO_OPEN && name)
        *to = (struct cs_destination){&cs_environment_nodes_view, name};
    return to->ops != NULL;
}

/* Takes its rows from the top of the canvas, a third at most. */
static void draw_for_you(struct cs_canvas *canvas, const struct cs_occupancy *occupancy)
{
    struct cs_page page = {.arena = canvas->arena};
    cs_summary_for_you(&page, occupancy);
    page = cs_view_fold(canvas, &page);
    size_t height = CS_MIN(page.lines.count, CS_MAX(canvas->height / 3, 1));
    struct cs_canvas top = cs_canvas_take_top(canvas, height);
    struct cs_canvas more = cs_canvas_take_bottom(&top, 1 < height && height < page.lines.count);
    cs_canvas_page(&top, &page, 0);
    cs_canvas_tab(&more, 0, CS_MARGIN);
    cs_canvas_add(
        &more, 0, CS_ROLE_QUIET,
        cs_format(canvas->arena, "%zu more lines: press !", page.lines.count - top.height));
}

static void add_trends(struct cs_page *page, const struct cs_glyphs *glyphs,
                       const struct cs_trends *trends, const char *environment)
{
    if (!cs_trends_exist(trends))
        return;
    cs_page_label(page, "", "Trend", DETAIL_CELL);
    for (int trend = 0; trend < CS_TREND_COUNT; trend++) {
        struct cs_span line = cs_trends_line(page->arena, trends, glyphs, environment, trend);
        if (!line.text[strspn(line.text, " ")])
            continue;
        cs_page_text(page, CS_ROLE_PLAIN, trend == CS_TREND_FREE ? "free " : "waiting ");
        cs_page_add(page, line.role, "%s   ", line.text);
    }
    cs_page_line(page, CS_ROLE_QUIET, "over %s",
                 cs_duration_text(page->arena, CS_MAX(trends->last_at - trends->first_at, 0)));
}

static void draw_detail(struct cs_canvas *canvas, const struct cs_snapshot *snapshot,
                        const struct cs_trends *trends, const struct cs_environment *environment,
                        struct cs_scroll *window)
{
    struct cs_page page = {.arena = canvas->arena};
    add_trends(&page, canvas->glyphs, trends, environment->name);
    cs_summary_environment(&page, snapshot, environment, "");
    cs_summary_matrix(&page, snapshot, environment);
    page = cs_view_fold(canvas, &page);
    cs_view_pane(canvas, environment->name, &page, window);
}

/* Not by the selected one's detail, or the table would change its size as the cursor moves. */
static size_t table_height(size_t environments, size_t height)
{
    size_t for_detail = height < LEAST_FOR_TABLE_AND_DETAIL ? 0 : height * 2 / 5;
    return CS_MIN(environments + CS_ENVIRONMENTS_TRIM, height - for_detail);
}

static void draw(struct cs_view *view, const struct cs_scene *scene, struct cs_canvas *canvas)
{
    const struct cs_occupancy *occupancy = scene->occupancy;
    cs_canvas_take_top(canvas, canvas->height >= TALL);
    draw_for_you(canvas, occupancy);
    cs_canvas_take_top(canvas, canvas->height > ROOMY);

    size_t count = occupancy->environments.count;
    if (count == 0) {
        cs_scroll_fit(&view->main, 0, 0);
        cs_scroll_fit(&view->detail, 0, 0);
        cs_view_sentence(canvas, "The scheduler lists no nodes that run jobs.");
        return;
    }
    struct cs_canvas table = cs_canvas_take_top(canvas, table_height(count, canvas->height));
    cs_environments_draw(&table, occupancy, scene->trends, &view->main);
    draw_detail(canvas, scene->occupancy->snapshot, scene->trends,
                &occupancy->environments.at[view->main.cursor], &view->detail);
}

const struct cs_view_ops cs_overview = {.title = "Overview",
                                        .draw = draw,
                                        .row_key = environment_name,
                                        .act = act,
                                        .offers = CS_ACTION_BIT(CS_DO_OPEN)};
