/* One node: its resources, queues and jobs, and why it is closed. */
#include "clusterstat/node_report.h"
#include "view.h"

static void build(struct cs_view *view, const struct cs_scene *scene)
{
    const struct cs_host_use *use = cs_occupancy_host(scene->occupancy, view->subject);
    struct cs_page *page = view->state = CS_NEW(view->arena, struct cs_page, 1);
    page->arena = view->arena;
    if (use)
        cs_node_report(page, scene->occupancy, use);
    else
        cs_page_line(page, CS_ROLE_PLAIN, "The scheduler no longer lists %s.", view->subject);
}

static void draw(struct cs_view *view, const struct cs_scene *scene, struct cs_canvas *canvas)
{
    (void)scene;
    /* Cut, for folding would scramble its tables; Enter shows the jobs in full. */
    cs_view_pane(canvas, view->subject, view->state, &view->main);
}

static bool act(struct cs_view *view, const struct cs_scene *scene, enum cs_action action,
                struct cs_destination *to)
{
    (void)scene;
    if (action == CS_DO_OPEN)
        *to = (struct cs_destination){&cs_node_jobs_view, view->subject};
    return action == CS_DO_OPEN;
}

const struct cs_view_ops cs_node_view = {
    .title = "Node", .build = build, .draw = draw, .act = act, .offers = CS_ACTION_BIT(CS_DO_OPEN)};
