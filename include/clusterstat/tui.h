/* The dashboard. It draws what analysis and report compute, and knows no scheduler or cache. */
#ifndef CLUSTERSTAT_TUI_H
#define CLUSTERSTAT_TUI_H

#include "clusterstat/error.h"
#include "clusterstat/occupancy.h"

struct cs_tui_options {
    void *context; /* for the callbacks */
    /* May take until its deadline, so the dashboard calls it in a child process.
     * NULL with *error set on failure. */
    struct cs_snapshot *(*load)(void *context, struct cs_error *error);
    /* Quick, and called in the dashboard's own process. */
    struct cs_occupancy *(*analyse)(void *context, const struct cs_snapshot *snapshot);

    int64_t period; /* seconds between loads; 0: a recording, whose clock stands still */
    bool colour, ascii;
};

/* Until the user quits. -1 with *error set if the terminal will not do or the first load fails.
 * The caller has set LC_CTYPE. A signal such as SIGTERM is raised again once the terminal is
 * restored. */
int cs_tui_run(const struct cs_tui_options *options, struct cs_error *error);

#endif
