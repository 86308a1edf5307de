#include "trends.h"

struct record {
    int64_t values[CS_TREND_COUNT][CS_TREND_POINTS];
};

static struct record *carry_over(struct cs_arena *arena, const struct record *old, bool halve)
{
    struct record *record = CS_NEW(arena, struct record, 1);
    for (int trend = 0; trend < CS_TREND_COUNT; trend++)
        for (size_t at = 0; at < CS_TREND_POINTS; at++) {
            size_t from = halve ? 2 * at + 1 : at;
            record->values[trend][at] =
                old && from < CS_TREND_POINTS ? old->values[trend][from] : CS_UNKNOWN;
        }
    return record;
}

/* Makes the last point the one for a new snapshot. True if the points had to be halved. */
static bool advance(struct cs_trends *trends)
{
    if (trends->points && trends->in_last < (size_t)1 << trends->halvings) {
        trends->in_last++;
        return false;
    }
    bool halve = trends->points == CS_TREND_POINTS;
    trends->halvings += halve;
    trends->points = (halve ? CS_TREND_POINTS / 2 : trends->points) + 1;
    trends->in_last = 1;
    return halve;
}

void cs_trends_add(struct cs_trends *trends, const struct cs_occupancy *occupancy)
{
    int64_t taken_at = occupancy->snapshot->info[CS_HOSTS].taken_at;
    if (trends->points && taken_at == trends->last_at)
        return;
    if (!trends->points)
        trends->first_at = taken_at;
    trends->last_at = taken_at;
    bool halve = advance(trends);

    struct cs_arena *arena = cs_arena_new();
    struct cs_map records = {0};
    CS_EACH (environment, occupancy->environments) {
        const char *name = environment->name;
        struct record *record = carry_over(arena, cs_map_get(&trends->by_environment, name), halve);
        record->values[CS_TREND_FREE][trends->points - 1] = environment->tally.cores.available;
        record->values[CS_TREND_WAITING][trends->points - 1] = environment->waiting;
        cs_map_put(arena, &records, cs_intern(arena, name), record);
    }
    cs_arena_free(trends->arena);
    trends->arena = arena;
    trends->by_environment = records;
}

void cs_trends_free(struct cs_trends *trends)
{
    cs_arena_free(trends->arena);
    *trends = (struct cs_trends){0};
}

bool cs_trends_exist(const struct cs_trends *trends)
{
    return trends && trends->points > 1;
}

/* Only zero gets the lowest level. */
static const char *level_of(const struct cs_glyphs *glyphs, int64_t value, int64_t highest)
{
    if (value < 0)
        return " ";
    return glyphs->levels[value ? 1 + value * (CS_LEVELS - 2) / highest : 0];
}

struct cs_span cs_trends_line(struct cs_arena *arena, const struct cs_trends *trends,
                              const struct cs_glyphs *glyphs, const char *environment,
                              enum cs_trend trend)
{
    const struct record *record = cs_map_get(&trends->by_environment, environment);
    size_t points = record ? trends->points : 0;
    int64_t highest = 1;
    for (size_t at = 0; at < points; at++)
        highest = CS_MAX(highest, record->values[trend][at]);
    struct cs_names cells = {0};
    for (size_t at = 0; at < points; at++)
        cs_names_add(arena, &cells, level_of(glyphs, record->values[trend][at], highest));
    return (struct cs_span){.text = cs_names_join(arena, cells, ""),
                            .role = trend == CS_TREND_FREE ? CS_ROLE_FREE : CS_ROLE_WAITING};
}
