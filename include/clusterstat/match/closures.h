/* How soon reservations, calendars and closed hosts let a job start, however idle the cluster. */
#ifndef CLUSTERSTAT_MATCH_CLOSURES_H
#define CLUSTERSTAT_MATCH_CLOSURES_H

#include "clusterstat/match/match.h"

struct cs_closures *cs_closures_new(struct cs_arena *arena, const struct cs_occupancy *occupancy);

/* The first time, from `from` on, at which enough of the match's hosts stay open for as long as the
 * job may run. 0 if none is known, as when a calendar would have to reopen them. */
int64_t cs_first_opening(const struct cs_closures *closures, const struct cs_match *match,
                         const struct cs_submission *job, const char *reservation, int64_t from);

#endif
