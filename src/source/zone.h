/* The time zone that a scheduler's clients print their times in. */
#ifndef CLUSTERSTAT_SOURCE_ZONE_H
#define CLUSTERSTAT_SOURCE_ZONE_H

#include <stdbool.h>
#include <stdint.h>

#include "clusterstat/source/recording.h"

/* Fills in what a capture says, for this process's zone. */
void cs_zone_describe(struct cs_arena *arena, struct cs_zone *zone, int64_t clock);
/* The reverse: takes the best description that holds on this machine. False if none does. */
bool cs_zone_adopt(struct cs_arena *arena, struct cs_zone *zone, int64_t clock);

/* When the zone's clocks show `seconds` past midnight on that date; the first time, if twice.
 * 0 unless the date exists and lies in 1970 to 9999. */
int64_t cs_zone_moment(struct cs_arena *arena, struct cs_zone *zone, int year, int month, int day,
                       int64_t seconds);

#endif
