/* Escape sequences that the terminal's description lacks. Emulators call themselves xterm and send
 * other keys than xterm's, so the common ones are known here whatever TERM says. So are the
 * mouse's reports, of which curses before version 6 loses the wheel's way down. */
#ifndef CLUSTERSTAT_TUI_ESCAPE_H
#define CLUSTERSTAT_TUI_ESCAPE_H

#include <stdbool.h>
#include <stddef.h>

/* The left button going down, or a step of the wheel. */
struct cs_mouse {
    enum {
        CS_MOUSE_CLICK,
        CS_MOUSE_WHEEL_UP,
        CS_MOUSE_WHEEL_DOWN
    } kind;
    size_t x, y; /* from 0 */
};

/* What has come of a sequence, after its ESC. Starts zeroed. */
struct cs_escape {
    char text[24];         /* longer than any known one; the rest of a long sequence is not kept */
    size_t length;         /* 0 between sequences */
    struct cs_mouse mouse; /* once KEY_MOUSE has been given */
};

/* Whether the key after an ESC starts a sequence: CSI or SS3. */
bool cs_escape_starts(int key);
/* Takes the byte that starts a sequence, then each key while `length` is above 0. Gives a key as
 * curses would, or ERR if the sequence is unfinished or unknown. What cannot be part of a sequence
 * ends it, and is given back. */
int cs_escape_take(struct cs_escape *escape, int key);

#endif
