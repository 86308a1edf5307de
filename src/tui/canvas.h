/* A frame in the making: rows of text in roles. It needs no terminal, and drops whatever falls
 * outside it, so those who draw need not check. */
#ifndef CLUSTERSTAT_TUI_CANVAS_H
#define CLUSTERSTAT_TUI_CANVAS_H

#include "theme.h"

/* The cells left of all text, where the cursor goes. */
#define CS_MARGIN 1

/* What a click on some cells of a row chooses. */
struct cs_target {
    enum {
        CS_TARGET_TAB,
        CS_TARGET_DEPTH, /* a view in the trail: how many are nested up to it */
        CS_TARGET_ROW,   /* of the view's main list */
        CS_TARGET_COLUMN
    } kind;
    size_t index;
    size_t from, to; /* its first cell, and the one past its last */
};

struct cs_scroll;

struct cs_canvas_row {
    struct cs_line line;
    size_t cells;
    size_t highlighted; /* this many cells from the left show the selection */
    CS_LIST(struct cs_target) targets;
    const struct cs_scroll *pane; /* that the row is a part of; may be NULL */
};

struct cs_canvas {
    struct cs_arena *arena; /* the caller's; lasts for one frame */
    const struct cs_glyphs *glyphs;
    size_t width, height;
    struct cs_canvas_row *rows;
};

/* What remains of `whole` without `part`: 0 at least. */
static inline size_t cs_less(size_t whole, size_t part)
{
    return whole > part ? whole - part : 0;
}

struct cs_canvas cs_canvas_new(struct cs_arena *arena, const struct cs_glyphs *glyphs, size_t width,
                               size_t height);
/* Cut rows off the canvas, as many as it has, and give them as a canvas of their own. */
struct cs_canvas cs_canvas_take_top(struct cs_canvas *canvas, size_t height);
struct cs_canvas cs_canvas_take_bottom(struct cs_canvas *canvas, size_t height);

/* These add to the end of a row. Text is made printable, and must last for the frame. */
void cs_canvas_add(struct cs_canvas *canvas, size_t row, enum cs_role role, const char *text);
void cs_canvas_repeat(struct cs_canvas *canvas, size_t row, enum cs_role role, const char *glyph,
                      size_t count);
/* Blanks up to this cell. */
void cs_canvas_tab(struct cs_canvas *canvas, size_t row, size_t cell);
/* The cells still free in a row. */
size_t cs_canvas_room(const struct cs_canvas *canvas, size_t row);

void cs_canvas_target(struct cs_canvas *canvas, size_t row, struct cs_target target);
/* The whole row stands for that one of the view's main list. */
void cs_canvas_row_target(struct cs_canvas *canvas, size_t row, size_t index);

/* Printable text in at most `cells`, with a mark at its end if it was cut. */
const char *cs_canvas_fit(const struct cs_canvas *canvas, const char *text, size_t cells);

/* Fills the canvas, right of the margin, with a page's lines from `first` on. */
void cs_canvas_page(struct cs_canvas *canvas, const struct cs_page *page, size_t first);

#endif
