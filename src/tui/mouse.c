#include "mouse.h"

#define WHEEL_ROWS 3

static void turn_wheel(bool down, const struct cs_canvas_row *row, const struct cs_scene *scene,
                       struct cs_view *view)
{
    bool in_detail = row->pane == &view->detail && cs_scroll_can_move(&view->detail);
    enum cs_action action =
        in_detail ? (down ? CS_DO_DETAIL_DOWN : CS_DO_DETAIL_UP) : (down ? CS_DO_DOWN : CS_DO_UP);
    for (int step = 0; step < (in_detail ? 1 : WHEEL_ROWS); step++)
        cs_view_act(view, scene, action, &(struct cs_destination){0});
}

static void click(const struct cs_target *target, const struct cs_scene *scene,
                  struct cs_stack *stack)
{
    struct cs_view *view = cs_stack_top(stack);
    switch (target->kind) {
    case CS_TARGET_TAB:
        cs_stack_show_tab(stack, target->index);
        break;
    case CS_TARGET_DEPTH:
        cs_stack_pop_to(stack, target->index);
        break;
    case CS_TARGET_ROW:
        cs_view_select(view, scene, target->index);
        break;
    case CS_TARGET_COLUMN:
        view->ops->sort(view, scene, target->index);
        cs_view_select(view, scene, 0);
        break;
    }
}

void cs_mouse_act(struct cs_mouse mouse, const struct cs_canvas *canvas,
                  const struct cs_scene *scene, struct cs_stack *stack)
{
    if (mouse.y >= canvas->height)
        return;
    const struct cs_canvas_row *row = &canvas->rows[mouse.y];
    struct cs_view *view = cs_stack_top(stack);
    if (mouse.kind != CS_MOUSE_CLICK) {
        turn_wheel(mouse.kind == CS_MOUSE_WHEEL_DOWN, row, scene, view);
        return;
    }
    /* An open prompt keeps the keys, so the user must not be led away from it. */
    CS_EACH (target, row->targets)
        if (target->from <= mouse.x && mouse.x < target->to &&
            (!view->prompt.label || target->kind == CS_TARGET_ROW)) {
            click(target, scene, stack);
            return;
        }
}
