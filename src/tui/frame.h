/* The whole screen: the stack of open views, and the header, status lines and key bar round it. */
#ifndef CLUSTERSTAT_TUI_FRAME_H
#define CLUSTERSTAT_TUI_FRAME_H

#include "view.h"

#define CS_TABS 7
#define CS_MOST_NESTED 8

/* The tabs keep their place, sorting and filter while others are shown. */
struct cs_stack {
    struct cs_view tabs[CS_TABS];
    size_t tab;
    struct cs_view nested[CS_MOST_NESTED]; /* opened from the tab, the last on the screen */
    size_t depth;
};

void cs_stack_open(struct cs_stack *stack);
void cs_stack_close(struct cs_stack *stack);
struct cs_view *cs_stack_top(struct cs_stack *stack);
void cs_stack_push(struct cs_stack *stack, struct cs_destination destination);
void cs_stack_pop_to(struct cs_stack *stack, size_t depth);
/* Opens a view or returns to it; if it is on the screen, closes it. */
void cs_stack_toggle(struct cs_stack *stack, const struct cs_view_ops *ops);
void cs_stack_show_tab(struct cs_stack *stack, size_t tab);

/* The tabs or, within one, the trail that led there. */
void cs_stack_draw(const struct cs_stack *stack, const struct cs_scene *scene,
                   struct cs_canvas *canvas);

void cs_frame_draw(struct cs_canvas canvas, const struct cs_scene *scene, struct cs_stack *stack);

/* Seconds until time alone changes the frame; CS_UNLIMITED if it never does. */
int64_t cs_frame_lasts(const struct cs_scene *scene);

#endif
