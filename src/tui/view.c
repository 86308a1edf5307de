#include "view.h"

#include <stdlib.h>
#include <string.h>

#include "clusterstat/base/text.h"

static char *owned_copy(char *old, const char *text)
{
    size_t size = strlen(text) + 1;
    return memcpy(cs_realloc(old, size, 1), text, size);
}

struct cs_view cs_view_open(struct cs_destination destination)
{
    const struct cs_view_ops *ops = destination.ops;
    return (struct cs_view){
        .ops = ops,
        .subject = destination.subject ? owned_copy(NULL, destination.subject) : NULL,
        .main = {.has_cursor = ops->row_key != NULL},
        .fd = -1,
        .kept = memset(cs_realloc(NULL, ops->kept_size, 1), 0, ops->kept_size),
    };
}

void cs_view_close(struct cs_view *view)
{
    if (view->ops && view->ops->close)
        view->ops->close(view);
    free(view->selected);
    free(view->subject);
    free(view->kept);
    cs_arena_free(view->arena);
    *view = (struct cs_view){.fd = -1};
}

static void remember_selection(struct cs_view *view, const struct cs_scene *scene)
{
    const char *key =
        view->ops->row_key ? view->ops->row_key(view, scene, view->main.cursor) : NULL;
    if (!key || cs_equal(key, view->selected))
        return;
    view->selected = owned_copy(view->selected, key);
    view->detail.top = 0;
}

/* A refresh or a filter may have moved the selected row. If it is gone, the cursor stays where it
 * was. */
static void find_selection(struct cs_view *view, const struct cs_scene *scene)
{
    if (!view->selected ||
        cs_equal(view->ops->row_key(view, scene, view->main.cursor), view->selected))
        return;
    const char *key;
    for (size_t row = 0; (key = view->ops->row_key(view, scene, row)); row++)
        if (cs_equal(key, view->selected)) {
            view->main.cursor = row;
            return;
        }
}

void cs_view_rebuild(struct cs_view *view, const struct cs_scene *scene)
{
    cs_arena_free(view->arena);
    view->arena = cs_arena_new();
    view->state = NULL;
    view->generation = scene->generation;
    if (view->ops->build)
        view->ops->build(view, scene);
    find_selection(view, scene);
}

/* False while it has nothing to work on. */
static bool make_ready(struct cs_view *view, const struct cs_scene *scene)
{
    if (!scene->occupancy && !view->ops->without_data)
        return false;
    if (!view->arena || view->generation != scene->generation)
        cs_view_rebuild(view, scene);
    find_selection(view, scene);
    return true;
}

void cs_view_sentence(struct cs_canvas *canvas, const char *sentence)
{
    struct cs_page page = {.arena = canvas->arena};
    cs_page_line(&page, CS_ROLE_PLAIN, "%s", sentence);
    page = cs_view_fold(canvas, &page);
    cs_canvas_page(canvas, &page, 0);
}

void cs_view_draw(struct cs_view *view, const struct cs_scene *scene, struct cs_canvas *canvas)
{
    if (make_ready(view, scene)) {
        view->ops->draw(view, scene, canvas);
        remember_selection(view, scene);
        return;
    }
    const char *what = scene->recording ? "Reading the recording" : "Asking the scheduler";
    const char *waited =
        scene->loading_for ? cs_duration_text(canvas->arena, scene->loading_for) : "";
    cs_canvas_take_top(canvas, canvas->height > 1);
    cs_view_sentence(canvas, cs_format(canvas->arena, "%s... %s", what, waited));
}

bool cs_view_act(struct cs_view *view, const struct cs_scene *scene, enum cs_action action,
                 struct cs_destination *to)
{
    if (!make_ready(view, scene))
        return false;
    bool taken = view->ops->act && view->ops->act(view, scene, action, to);
    if (!taken && (action == CS_DO_DETAIL_DOWN || action == CS_DO_DETAIL_UP))
        cs_scroll_move(&view->detail, action == CS_DO_DETAIL_DOWN ? CS_DO_DOWN : CS_DO_UP);
    else if (!taken && action >= CS_DO_DOWN && action <= CS_DO_LAST)
        cs_scroll_move(&view->main, action);
    remember_selection(view, scene);
    return taken;
}

void cs_view_select(struct cs_view *view, const struct cs_scene *scene, size_t row)
{
    view->main.cursor = row;
    remember_selection(view, scene);
}

void cs_view_type(struct cs_view *view, const struct cs_scene *scene, int key)
{
    enum cs_typing typing = cs_prompt_type(&view->prompt, key);
    if (!make_ready(view, scene))
        return;
    view->ops->typed(view, scene, typing);
    remember_selection(view, scene);
}

uint64_t cs_view_offers(const struct cs_view *view)
{
    /* Moving needs no telling where there is more to tell. */
    bool moves =
        cs_scroll_can_move(&view->main) && !(view->ops->offers & CS_ACTION_BIT(CS_DO_SEARCH));
    return (view->arena ? view->ops->offers : 0) | (moves ? CS_ACTION_BIT(CS_DO_DOWN) : 0) |
           (cs_scroll_can_move(&view->detail) ? CS_ACTION_BIT(CS_DO_DETAIL_DOWN) : 0);
}

struct cs_page cs_view_fold(const struct cs_canvas *canvas, const struct cs_page *page)
{
    return cs_wrap(page, cs_less(canvas->width, CS_MARGIN), false);
}

void cs_view_rule(struct cs_canvas *canvas, const char *title, const char *note)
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

bool cs_view_rule_holds(const struct cs_canvas *canvas, const char *title, const char *note)
{
    size_t trim = CS_MARGIN + strlen("- ") + strlen("  ") + strlen(" -") + CS_MARGIN;
    return cs_cells(cs_printable(canvas->arena, title)) + cs_cells(note) + trim <= canvas->width;
}

void cs_view_pane(struct cs_canvas *canvas, const char *title, const struct cs_page *folded,
                  struct cs_scroll *window)
{
    for (size_t row = 0; row < canvas->height; row++)
        canvas->rows[row].pane = window;
    struct cs_canvas rule = cs_canvas_take_top(canvas, 1);
    cs_scroll_fit(window, folded->lines.count, canvas->height);
    cs_view_rule(&rule, title, cs_scroll_position(canvas->arena, window));
    cs_canvas_page(canvas, folded, window->top);
}

void cs_help_entry(struct cs_page *page, const struct cs_scene *scene, size_t cell,
                   const char *word, const char *meaning)
{
    cs_page_text(page, CS_ROLE_COMMAND, cs_scene_worded(page->arena, scene, word));
    cs_page_tab(page, cell, 2);
    cs_page_line(page, CS_ROLE_PLAIN, "%s", cs_scene_worded(page->arena, scene, meaning));
}
