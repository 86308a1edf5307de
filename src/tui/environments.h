/* The overview's table: a meter and the main figures for each environment. */
#ifndef CLUSTERSTAT_TUI_ENVIRONMENTS_H
#define CLUSTERSTAT_TUI_ENVIRONMENTS_H

#include "view.h"

/* The rows that the table takes beyond one an environment: its heading and its legend. */
#define CS_ENVIRONMENTS_TRIM 2

/* `trends` may be NULL. */
void cs_environments_draw(struct cs_canvas *canvas, const struct cs_occupancy *occupancy,
                          const struct cs_trends *trends, struct cs_scroll *window);
/* A line for each column, starting its explanation at `cell`. */
void cs_environments_help(struct cs_page *page, const struct cs_scene *scene, size_t cell);

#endif
