#include "clusterstat/base/units.h"

#include <inttypes.h>
#include <time.h>

static const char *special_text(int64_t quantity)
{
    if (quantity < 0)
        return "-";
    return quantity == CS_UNLIMITED ? "unlimited" : NULL;
}

const char *cs_count_text(struct cs_arena *arena, int64_t count)
{
    const char *special = special_text(count);
    return special ? special : cs_format(arena, "%" PRId64, count);
}

const char *cs_fraction_text(struct cs_arena *arena, int64_t parts)
{
    if (parts < 0 || parts == CS_UNLIMITED)
        return cs_count_text(arena, parts);
    int64_t rest = parts % CS_FRACTION_PARTS;
    int digits = 6;
    for (; rest && rest % 10 == 0; digits--)
        rest /= 10;
    const char *whole = cs_count_text(arena, parts / CS_FRACTION_PARTS);
    return rest ? cs_format(arena, "%s.%0*d", whole, digits, (int)rest) : whole;
}

const char *cs_size_text(struct cs_arena *arena, int64_t bytes)
{
    static const char *const suffixes[] = {"B", "K", "M", "G", "T", "P"};
    if (bytes <= 0 || bytes == CS_UNLIMITED)
        return cs_count_text(arena, bytes);
    /* A node's memory reads as it is asked for, and as the name of its environment has it. */
    if (bytes >= 1000 * CS_GIB && bytes < 10 * CS_KIB * CS_GIB)
        return cs_format(arena, "%" PRId64 "G", bytes / CS_GIB);
    size_t power = 0;
    int64_t unit = 1;
    for (; bytes / unit >= CS_KIB && power + 1 < CS_COUNT_OF(suffixes); power++)
        unit *= CS_KIB;
    int64_t tenths = bytes % unit * 10 / unit;
    if (!tenths)
        return cs_format(arena, "%" PRId64 "%s", bytes / unit, suffixes[power]);
    return cs_format(arena, "%" PRId64 ".%" PRId64 "%s", bytes / unit, tenths, suffixes[power]);
}

const char *cs_duration_text(struct cs_arena *arena, int64_t seconds)
{
    static const struct {
        int64_t from, unit, minor_unit;
        const char *name, *minor_name;
    } scales[] = {
        {2 * CS_DAY, CS_DAY, CS_HOUR, "d", "h"},
        {CS_HOUR, CS_HOUR, CS_MINUTE, "h", "min"},
        {CS_MINUTE, CS_MINUTE, 1, "min", "s"},
        {0, 1, 1, "s", ""},
    };
    const char *special = special_text(seconds);
    if (special)
        return special;
    size_t at = 0;
    while (at + 1 < CS_COUNT_OF(scales) && seconds < scales[at].from)
        at++;
    int64_t major = seconds / scales[at].unit;
    int64_t minor = seconds % scales[at].unit / scales[at].minor_unit;
    if (!minor)
        return cs_format(arena, "%" PRId64 " %s", major, scales[at].name);
    return cs_format(arena, "%" PRId64 " %s %" PRId64 " %s", major, scales[at].name, minor,
                     scales[at].minor_name);
}

const char *cs_time_text(struct cs_arena *arena, int64_t time, int64_t now)
{
    static const char *const weekdays[] = {"Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"};
    time_t then_seconds = time, now_seconds = now;
    struct tm then, today;
    if (time <= 0 || !localtime_r(&then_seconds, &then) || !localtime_r(&now_seconds, &today))
        return "-";
    if (then.tm_year == today.tm_year && then.tm_yday == today.tm_yday)
        return cs_format(arena, "%02d:%02d", then.tm_hour, then.tm_min);
    /* A bare weekday always lies ahead. */
    if (time > now && time - now < 6 * CS_DAY)
        return cs_format(arena, "%s %02d:%02d", weekdays[then.tm_wday], then.tm_hour, then.tm_min);
    return cs_format(arena, "%d-%02d-%02d %02d:%02d", then.tm_year + 1900, then.tm_mon + 1,
                     then.tm_mday, then.tm_hour, then.tm_min);
}

const char *cs_iso_time(struct cs_arena *arena, int64_t time)
{
    time_t seconds = time;
    struct tm fields;
    char text[64];
    if (!gmtime_r(&seconds, &fields))
        return "-";
    return cs_copy_n(arena, text, strftime(text, sizeof text, "%Y-%m-%dT%H:%M:%SZ", &fields));
}

double cs_monotonic_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}
