/* A user's finished jobs, at the least cost to accounting; see doc/admins/cache.md. */
#ifndef CLUSTERSTAT_HISTORY_HISTORY_H
#define CLUSTERSTAT_HISTORY_HISTORY_H

#include "clusterstat/backend/life_ops.h"

#define CS_HISTORY_MOST_JOBS 200000 /* in the store; older ones are dropped */

struct cs_history_order {
    int64_t since, now;
    double patience;  /* the seconds that `ask` may take, and that another's query is waited for */
    bool is_optional; /* so accounting is left alone for minutes after it has failed */
    /* The store's name in the private cache directory. NULL: none is read or written. */
    const char *file;
    /* As `read_finished` of cs_life_ops. */
    int (*ask)(const void *context, int64_t since, struct cs_arena *arena,
               struct cs_life_reading *reading, struct cs_error *error);
    const void *context;
};

/* The jobs that ended from `since` on, the last first. A failure of `ask` counts as an outage.
 * In one, the stored jobs stand in, and the call fails only if there are none. */
int cs_history_read(struct cs_arena *arena, const struct cs_history_order *order,
                    struct cs_life_reading *reading, struct cs_error *error);
/* Those that are stored, whatever may be missing. Only `since` and `file` count. */
struct cs_lives cs_history_stored(struct cs_arena *arena, const struct cs_history_order *order);
/* Tells that a job has just ended, so that the next reading which is not optional asks anew. Only
 * `now` and `file` count. */
void cs_history_note_ending(struct cs_arena *arena, const struct cs_history_order *order);
/* A copy of `known` with the finished ones of `fresh`, which replace older records of themselves.
 * Both `known` and the result have the last to end first. */
struct cs_lives cs_history_merge(struct cs_arena *arena, struct cs_lives known,
                                 struct cs_lives fresh);

#endif
