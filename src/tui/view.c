#include "view.h"

#include <stdlib.h>
#include <string.h>

#include "clusterstat/text.h"
#include "wrap.h"

struct cs_view cs_view_open(const struct cs_view_ops *ops)
{
    return (struct cs_view){.ops = ops, .main = {.has_cursor = ops->row_key != NULL}};
}

void cs_view_close(struct cs_view *view)
{
    free(view->selected);
    view->selected = NULL;
}

static void remember_selection(struct cs_view *view, const struct cs_scene *scene)
{
    const char *key = view->ops->row_key ? view->ops->row_key(scene, view->main.cursor) : NULL;
    if (!key || cs_equal(key, view->selected))
        return;
    size_t size = strlen(key) + 1;
    view->selected = memcpy(cs_realloc(view->selected, size, 1), key, size);
    view->detail.top = 0;
}

/* A refresh may have moved the selected row. If it is gone, the cursor stays where it was. */
static void find_selection(struct cs_view *view, const struct cs_scene *scene)
{
    if (!view->selected || cs_equal(view->ops->row_key(scene, view->main.cursor), view->selected))
        return;
    const char *key;
    for (size_t row = 0; (key = view->ops->row_key(scene, row)); row++)
        if (cs_equal(key, view->selected))
            view->main.cursor = row;
}

void cs_view_draw(struct cs_view *view, const struct cs_scene *scene, struct cs_canvas *canvas)
{
    find_selection(view, scene);
    view->ops->draw(view, scene, canvas);
    remember_selection(view, scene);
}

void cs_view_act(struct cs_view *view, const struct cs_scene *scene, enum cs_action action)
{
    if (action == CS_DO_DETAIL_DOWN || action == CS_DO_DETAIL_UP)
        cs_scroll_move(&view->detail, action == CS_DO_DETAIL_DOWN ? CS_DO_DOWN : CS_DO_UP);
    else
        cs_scroll_move(&view->main, action);
    remember_selection(view, scene);
}

unsigned cs_view_offers(const struct cs_view *view)
{
    return (cs_scroll_can_move(&view->main) ? CS_ACTION_BIT(CS_DO_DOWN) : 0) |
           (cs_scroll_can_move(&view->detail) ? CS_ACTION_BIT(CS_DO_DETAIL_DOWN) : 0);
}

struct cs_page cs_view_fold(const struct cs_canvas *canvas, const struct cs_page *page)
{
    return cs_wrap(page, cs_less(canvas->width, CS_MARGIN));
}

static void draw_rule(struct cs_canvas *canvas, const char *title, const char *note)
{
    const char *rule = canvas->glyphs->rule;
    const char *end = *note ? cs_format(canvas->arena, " %s %s", note, rule) : "";
    cs_canvas_tab(canvas, 0, CS_MARGIN);
    cs_canvas_add(canvas, 0, CS_ROLE_QUIET, rule);
    cs_canvas_add(canvas, 0, CS_ROLE_HEADING, cs_format(canvas->arena, " %s ", title));
    size_t room = cs_less(cs_canvas_room(canvas, 0), CS_MARGIN);
    if (cs_cells(end) > room)
        end = "";
    cs_canvas_repeat(canvas, 0, CS_ROLE_QUIET, rule, room - cs_cells(end));
    cs_canvas_add(canvas, 0, CS_ROLE_QUIET, end);
}

void cs_view_pane(struct cs_canvas *canvas, const char *title, const struct cs_page *folded,
                  struct cs_scroll *window)
{
    struct cs_canvas rule = cs_canvas_take_top(canvas, 1);
    cs_scroll_fit(window, folded->lines.count, canvas->height);
    draw_rule(&rule, title, cs_scroll_position(canvas->arena, window));
    cs_canvas_page(canvas, folded, window->top);
}
