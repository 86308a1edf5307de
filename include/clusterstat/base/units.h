/* Counts, sizes in bytes, durations in seconds, and times in seconds since the epoch. */
#ifndef CLUSTERSTAT_BASE_UNITS_H
#define CLUSTERSTAT_BASE_UNITS_H

#include <stdbool.h>
#include <stdint.h>

#include "clusterstat/base/arena.h"

/* A quantity is 0 or more, or one of these two. A time that is not known is 0. */
#define CS_UNKNOWN INT64_C(-1)
#define CS_UNLIMITED INT64_MAX

/* Parsers refuse more than these, so that sums over any cluster cannot overflow. */
#define CS_MAX_COUNT INT64_C(2147483647)
#define CS_MAX_SIZE (INT64_C(1) << 60)
#define CS_MAX_TIME INT64_C(253402300799) /* the end of 9999; for durations too */

#define CS_FRACTION_PARTS INT64_C(1000000) /* of one, where an amount need not be whole */

#define CS_KIB INT64_C(1024)
#define CS_MIB (CS_KIB * 1024)
#define CS_GIB (CS_MIB * 1024)
#define CS_MINUTE INT64_C(60)
#define CS_HOUR (60 * CS_MINUTE)
#define CS_DAY (24 * CS_HOUR)

/* Unknown if either is; CS_UNLIMITED on overflow. */
static inline int64_t cs_sum(int64_t a, int64_t b)
{
    int64_t sum;
    if (a < 0 || b < 0)
        return CS_UNKNOWN;
    return __builtin_add_overflow(a, b, &sum) ? CS_UNLIMITED : sum;
}

static inline int64_t cs_product(int64_t a, int64_t b)
{
    int64_t product;
    if (a < 0 || b < 0)
        return CS_UNKNOWN;
    return __builtin_mul_overflow(a, b, &product) ? CS_UNLIMITED : product;
}

/* Parsers take the whole of `text`, refuse NULL, and leave *value alone on failure. */
bool cs_parse_integer(const char *text, int64_t most, int64_t *value); /* digits only */
bool cs_parse_count(const char *text, int64_t *value);                 /* to CS_MAX_COUNT */
/* "200G", "62.50G", "16gb", "1.5 TiB": binary, in any case. A bare number is in `bare_unit`s. */
bool cs_parse_size(const char *text, int64_t bare_unit, int64_t *value);
/* The same with bare bytes, and with "w", "kw" and so on for words of 8 bytes. */
bool cs_parse_bytes_or_words(const char *text, int64_t *value);
/* "90s", "4h", "1h30m", "2 days", "1.5h", "HH:MM:SS" or "D-HH:MM:SS". A bare number other
 * than 0 is in `bare_unit`s, and refused if that is 0. */
bool cs_parse_duration(const char *text, int64_t bare_unit, int64_t *value);

/* For people. CS_UNKNOWN gives "-" and CS_UNLIMITED "unlimited". */
const char *cs_count_text(struct cs_arena *arena, int64_t count);
const char *cs_fraction_text(struct cs_arena *arena, int64_t parts); /* "2", "0.25" */
/* "512M", "187.5G", "1500G", "24.5T": rounded down, so that what is free can be asked for. */
const char *cs_size_text(struct cs_arena *arena, int64_t bytes);
const char *cs_duration_text(struct cs_arena *arena, int64_t seconds); /* "2 h 10 min" */
/* Local time, as short as is clear from `now`: "18:02", "Sat 18:02", "2027-01-04 18:02". */
const char *cs_time_text(struct cs_arena *arena, int64_t time, int64_t now);
const char *cs_iso_time(struct cs_arena *arena, int64_t time); /* "2026-12-25T19:14:31Z" */

/* For deadlines and pauses. It is this machine's clock, in a replay too. */
double cs_monotonic_seconds(void);

#endif
