/* Each environment's free cores and waiting jobs since the dashboard opened, in a fixed number of
 * points: when they run out, every second one goes, and each then stands for twice as long. */
#ifndef CLUSTERSTAT_TUI_TRENDS_H
#define CLUSTERSTAT_TUI_TRENDS_H

#include "clusterstat/occupancy/occupancy.h"
#include "theme.h"

#define CS_TREND_POINTS 16

enum cs_trend {
    CS_TREND_FREE,
    CS_TREND_WAITING,
    CS_TREND_COUNT
};

/* Starts zeroed. */
struct cs_trends {
    struct cs_arena *arena;
    struct cs_map by_environment;
    size_t points;
    size_t halvings; /* a point stands for 2 to this power of snapshots, and holds their last */
    size_t in_last;  /* the snapshots that the last point stands for so far */
    int64_t first_at, last_at;
};

/* Ignores a snapshot that it has just had, and forgets environments that are gone. */
void cs_trends_add(struct cs_trends *trends, const struct cs_occupancy *occupancy);
void cs_trends_free(struct cs_trends *trends);

/* Whether there are two points yet. Takes NULL. */
bool cs_trends_exist(const struct cs_trends *trends);
/* A cell a point, from zero to the highest of them; blank where a figure is unknown. */
struct cs_span cs_trends_line(struct cs_arena *arena, const struct cs_trends *trends,
                              const struct cs_glyphs *glyphs, const char *environment,
                              enum cs_trend trend);

#endif
