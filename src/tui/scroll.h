/* Which rows of a list or a text are on the screen, and which one is selected. */
#ifndef CLUSTERSTAT_TUI_SCROLL_H
#define CLUSTERSTAT_TUI_SCROLL_H

#include "keys.h"

struct cs_scroll {
    size_t count, height; /* rows in all and on the screen, when last drawn */
    size_t top;
    bool has_cursor; /* without one, moving moves `top` */
    size_t cursor;
};

/* Before drawing: takes in the sizes, and brings the cursor into sight. */
void cs_scroll_fit(struct cs_scroll *window, size_t count, size_t height);
/* Ignores an action that is no movement. */
void cs_scroll_move(struct cs_scroll *window, enum cs_action action);
bool cs_scroll_can_move(const struct cs_scroll *window);
/* "4-9 of 12", or "" if all or nothing is on the screen. */
const char *cs_scroll_position(struct cs_arena *arena, const struct cs_scroll *window);

#endif
