/* What the mouse does. Drawing marks on the canvas what each cell stands for. */
#ifndef CLUSTERSTAT_TUI_MOUSE_H
#define CLUSTERSTAT_TUI_MOUSE_H

#include "escape.h"
#include "frame.h"

/* `canvas` is the frame on the screen, as it was drawn from this stack. */
void cs_mouse_act(struct cs_mouse mouse, const struct cs_canvas *canvas,
                  const struct cs_scene *scene, struct cs_stack *stack);

#endif
