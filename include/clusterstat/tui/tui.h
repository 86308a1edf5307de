/* The dashboard. It gets its data and its answers from a session, and knows no scheduler. */
#ifndef CLUSTERSTAT_TUI_TUI_H
#define CLUSTERSTAT_TUI_TUI_H

#include "clusterstat/session/session.h"

/* Whether TERM names a known terminal that can move its cursor. */
bool cs_tui_can_draw(void);

struct cs_tui_options {
    bool colour, ascii, mouse;
};

/* Until the user quits. -1 with *error set if the terminal will not do or the first load fails.
 * The caller has prepared the session and set LC_CTYPE. A signal such as SIGTERM is raised again
 * once the terminal is restored. */
int cs_tui_run(struct cs_session *session, struct cs_tui_options options, struct cs_error *error);

#endif
