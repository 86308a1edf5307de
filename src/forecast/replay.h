/* Takes a state through a list of submissions, in the order in which things happened. */
#ifndef CLUSTERSTAT_FORECAST_REPLAY_H
#define CLUSTERSTAT_FORECAST_REPLAY_H

#include "state.h"

/* The caller sets the first three, and leaves the rest zeroed. */
struct cs_replay {
    struct cs_state state; /* its arena */
    struct cs_map queues;  /* cs_queue_state by name; jobs of other queues are left out */
    struct cs_submissions submissions;

    struct cs_replayed *jobs; /* one for each submission */
    CS_LIST(uint64_t) events;
    size_t next;
    int64_t origin;
    struct cs_replayed *arriving;
};

/* Leaves out what happens after `until`. */
void cs_replay_begin(struct cs_replay *replay, int64_t until);
/* Goes on to the moment before the next submission, and gives that job; NULL at the end. */
const struct cs_replayed *cs_replay_next(struct cs_replay *replay);
/* As an example. Most jobs of a burst of equal ones are not: they would crowd out all others. */
bool cs_is_worth_keeping(const struct cs_replayed *arriving);

#endif
