/* A view fills the screen between the header and the key bar. It supplies the drawing; moving,
 * scrolling and keeping the selection across a refresh are written once, in view.c. */
#ifndef CLUSTERSTAT_TUI_VIEW_H
#define CLUSTERSTAT_TUI_VIEW_H

#include "clusterstat/occupancy.h"
#include "scroll.h"

/* All that a frame shows. */
struct cs_scene {
    const struct cs_occupancy *occupancy; /* NULL until the first load ends */
    const char *failure;                  /* of the last load, or NULL */
    bool recording, loading;
    int64_t loading_for; /* seconds */
    int64_t now;         /* by this machine's clock */
};

struct cs_view;

struct cs_view_ops {
    void (*draw)(struct cs_view *view, const struct cs_scene *scene, struct cs_canvas *canvas);
    /* What tells a row from the others in any snapshot; NULL past the last row.
     * A view without it has no cursor. */
    const char *(*row_key)(const struct cs_scene *scene, size_t row);
    bool shows_warnings; /* so the frame need not */
};

struct cs_view {
    const struct cs_view_ops *ops;
    struct cs_scroll main, detail; /* `draw` fits those that it uses */
    char *selected;                /* the key of the cursor's row; owned */
};

extern const struct cs_view_ops cs_overview, cs_help_view, cs_warnings_view;

struct cs_view cs_view_open(const struct cs_view_ops *ops);
void cs_view_close(struct cs_view *view);

void cs_view_draw(struct cs_view *view, const struct cs_scene *scene, struct cs_canvas *canvas);
void cs_view_act(struct cs_view *view, const struct cs_scene *scene, enum cs_action action);
/* The CS_ACTION_BITs of the movements that would do something, as it was last drawn. */
unsigned cs_view_offers(const struct cs_view *view);

/* For views: a page folded to the canvas's width, and such a page under a titled rule. */
struct cs_page cs_view_fold(const struct cs_canvas *canvas, const struct cs_page *page);
void cs_view_pane(struct cs_canvas *canvas, const char *title, const struct cs_page *folded,
                  struct cs_scroll *window);

#endif
