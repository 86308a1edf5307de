/* The process's one terminal: curses, and the signals that concern it. */
#ifndef CLUSTERSTAT_TUI_TERMINAL_H
#define CLUSTERSTAT_TUI_TERMINAL_H

#include "canvas.h"
#include "clusterstat/base/error.h"
#include "escape.h"

enum cs_event {
    CS_EVENT_REDRAW, /* the time is up, or the size has changed */
    CS_EVENT_KEY,
    CS_EVENT_MOUSE, /* see cs_terminal_mouse() */
    CS_EVENT_READABLE,
    CS_EVENT_VIEW_READABLE,
    CS_EVENT_END, /* by a signal, or because the terminal has gone */
};

int cs_terminal_open(bool colour, struct cs_error *error);
/* Restores the terminal and the signals. Gives the signal that the process should now die of,
 * or 0. */
int cs_terminal_close(void);
/* In a child process: lets go of the terminal and gives its signals their default actions. */
void cs_terminal_leave(void);

/* Sleeps until something happens. Each descriptor is watched unless negative; `seconds` may be
 * INFINITY. Ctrl-Z is dealt with here. */
enum cs_event cs_terminal_wait(int fd, int view_fd, double seconds, int *key);

struct cs_mouse cs_terminal_mouse(void); /* of the last event */

/* Blank, and of the terminal's size. */
struct cs_canvas cs_terminal_canvas(struct cs_arena *arena, const struct cs_glyphs *glyphs);
/* With `mouse`, the terminal reports that from now on, and not while the shell has it. */
void cs_terminal_paint(const struct cs_canvas *canvas, bool mouse);
/* Makes the next paint send everything, not only what has changed. */
void cs_terminal_invalidate(void);

#endif
