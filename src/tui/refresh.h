/* Loading snapshots in a child process, so that keys answer while a scheduler hangs, and so that
 * whatever a load allocates ends with it. One load runs at a time. */
#ifndef CLUSTERSTAT_TUI_REFRESH_H
#define CLUSTERSTAT_TUI_REFRESH_H

#include <sys/types.h>

#include "clusterstat/tui.h"

struct cs_refresh {
    const struct cs_tui_options *options;
    pid_t child;   /* 0: no load is running */
    int fd;        /* readable when the load has ended; -1 without one */
    int64_t since; /* milliseconds, monotonic: when the last load began or, if it has, ended */
};

struct cs_refresh cs_refresh_new(const struct cs_tui_options *options);

/* Does nothing while a load is running. */
int cs_refresh_start(struct cs_refresh *state, struct cs_error *error);
/* Waits for the running load. NULL with *error set if it failed. */
struct cs_snapshot *cs_refresh_finish(struct cs_refresh *state, struct cs_error *error);
/* Ends the running load, if there is one. */
void cs_refresh_cancel(struct cs_refresh *state);

/* Milliseconds since `since`. */
int64_t cs_refresh_elapsed(const struct cs_refresh *state);
/* Milliseconds until the next load should start, or CS_UNLIMITED. The period counts from a load's
 * end, so a slow scheduler gets its rest too. */
int64_t cs_refresh_due_in(const struct cs_refresh *state);

#endif
