/* The view that explains the keys and the columns. */
#include "environments.h"
#include "view.h"

#define EXPLANATION_AT 18

static void draw(struct cs_view *view, const struct cs_scene *scene, struct cs_canvas *canvas)
{
    (void)scene;
    struct cs_page page = {.arena = canvas->arena};
    cs_keys_help(&page, EXPLANATION_AT);
    cs_page_end_line(&page);
    cs_environments_help(&page, EXPLANATION_AT);
    page = cs_view_fold(canvas, &page);
    cs_view_pane(canvas, "Help", &page, &view->main);
}

const struct cs_view_ops cs_help_view = {.title = "Help", .draw = draw, .without_data = true};
