/* The whole screen: a view, with the header above it and the status lines and key bar below. */
#ifndef CLUSTERSTAT_TUI_FRAME_H
#define CLUSTERSTAT_TUI_FRAME_H

#include "tabs.h"

void cs_frame_draw(struct cs_canvas canvas, const struct cs_scene *scene, struct cs_stack *stack);

/* Seconds until time alone changes the frame; CS_UNLIMITED if it never does. */
int64_t cs_frame_lasts(const struct cs_scene *scene);

#endif
