/* The views that the digits lead to, and the row that shows where the user is. */
#include "frame.h"

static const struct cs_view_ops *const tabs[CS_TABS] = {
    &cs_overview,  &cs_queues_view, &cs_nodes_view,   &cs_gpus_view,
    &cs_jobs_view, &cs_users_view,  &cs_history_view,
};

void cs_stack_open(struct cs_stack *stack)
{
    *stack = (struct cs_stack){0};
    for (size_t tab = 0; tab < CS_TABS; tab++)
        stack->tabs[tab] = cs_view_open((struct cs_destination){.ops = tabs[tab]});
}

void cs_stack_close(struct cs_stack *stack)
{
    cs_stack_pop_to(stack, 0);
    for (size_t tab = 0; tab < CS_TABS; tab++)
        cs_view_close(&stack->tabs[tab]);
}

struct cs_view *cs_stack_top(struct cs_stack *stack)
{
    return stack->depth ? &stack->nested[stack->depth - 1] : &stack->tabs[stack->tab];
}

void cs_stack_pop_to(struct cs_stack *stack, size_t depth)
{
    while (stack->depth > depth)
        cs_view_close(&stack->nested[--stack->depth]);
}

void cs_stack_push(struct cs_stack *stack, struct cs_destination destination)
{
    struct cs_view view = cs_view_open(destination); /* before its subject's owner may close */
    cs_stack_pop_to(stack, CS_MOST_NESTED - 1);
    stack->nested[stack->depth++] = view;
}

void cs_stack_toggle(struct cs_stack *stack, const struct cs_view_ops *ops)
{
    size_t at = 0;
    while (at < stack->depth && stack->nested[at].ops != ops)
        at++;
    if (at < stack->depth)
        cs_stack_pop_to(stack, at + 1 == stack->depth ? at : at + 1);
    else
        cs_stack_push(stack, (struct cs_destination){.ops = ops});
}

void cs_stack_show_tab(struct cs_stack *stack, size_t tab)
{
    cs_stack_pop_to(stack, 0);
    stack->tab = tab % CS_TABS;
}

static size_t cells_drawn(const struct cs_canvas *canvas)
{
    return canvas->width - cs_canvas_room(canvas, 0);
}

static void draw_trail(const struct cs_stack *stack, const struct cs_scene *scene,
                       struct cs_canvas *canvas)
{
    cs_canvas_tab(canvas, 0, CS_MARGIN);
    for (size_t depth = 0; depth <= stack->depth; depth++) {
        const struct cs_view *view = depth ? &stack->nested[depth - 1] : &stack->tabs[stack->tab];
        const char *title = cs_scene_worded(canvas->arena, scene, view->ops->title);
        cs_canvas_add(canvas, 0, CS_ROLE_QUIET, depth ? " > " : "");
        size_t start = cells_drawn(canvas);
        cs_canvas_add(canvas, 0, depth == stack->depth ? CS_ROLE_HEADING : CS_ROLE_QUIET,
                      view->subject ? cs_format(canvas->arena, "%s %s", title, view->subject)
                                    : title);
        cs_canvas_target(canvas, 0,
                         (struct cs_target){CS_TARGET_DEPTH, depth, start, cells_drawn(canvas)});
    }
}

void cs_stack_draw(const struct cs_stack *stack, const struct cs_scene *scene,
                   struct cs_canvas *canvas)
{
    if (stack->depth) {
        draw_trail(stack, scene, canvas);
        return;
    }
    for (size_t tab = 0; tab < CS_TABS; tab++) {
        bool shown = tab == stack->tab;
        size_t start = cells_drawn(canvas);
        cs_canvas_add(canvas, 0, CS_ROLE_HEADING, shown ? "[" : " ");
        cs_canvas_add(canvas, 0, CS_ROLE_COMMAND, cs_format(canvas->arena, "%zu ", tab + 1));
        cs_canvas_add(canvas, 0, shown ? CS_ROLE_HEADING : CS_ROLE_PLAIN,
                      cs_scene_worded(canvas->arena, scene, tabs[tab]->title));
        cs_canvas_add(canvas, 0, CS_ROLE_HEADING, shown ? "] " : "  ");
        cs_canvas_target(canvas, 0,
                         (struct cs_target){CS_TARGET_TAB, tab, start, cells_drawn(canvas)});
    }
}
