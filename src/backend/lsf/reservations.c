/* Advance reservations, from brsvs -w:
 *
 *   RSVID     TYPE  USER  NCPUS  RSV_HOSTS  TIME_WINDOW
 *   ann#0*    user  ann   0/64   n1:0/32    11/12/6/0-11/12/8/0
 *                                n2:0/32 */
#include <string.h>
#include <time.h>

#include "lsf.h"

/* One end of a window: "[year/]month/day/hour/minute", or for one that recurs
 * "[weekday:]hour:minute". A part that is not given is CS_UNKNOWN. */
struct moment {
    int64_t year, month, day, weekday, hour, minute;
};

static bool parse_moment(struct cs_arena *arena, const char *text, struct moment *moment)
{
    *moment = (struct moment){CS_UNKNOWN, CS_UNKNOWN, CS_UNKNOWN, CS_UNKNOWN, 0, 0};
    bool recurs = strchr(text, ':') != NULL;
    int64_t *const parts[] = {&moment->minute, &moment->hour,
                              recurs ? &moment->weekday : &moment->day, &moment->month,
                              &moment->year};
    struct cs_names words = cs_names_split(arena, text, ":/");
    size_t least = recurs ? 2 : 4;
    bool is_valid = words.count == least || words.count == least + 1;
    for (size_t i = 0; is_valid && i < words.count; i++)
        is_valid = cs_parse_integer(words.at[words.count - 1 - i], 9999, parts[i]);
    return is_valid;
}

/* The first such moment after `time`, or else 0. One with a year is given whenever it is. */
static int64_t next_after(struct cs_source *source, struct moment moment, int64_t time)
{
    bool is_dated = moment.month >= 0;
    /* From the day or year before, since the dates are those of another zone. */
    for (int step = -1; step <= 8; step++) {
        struct tm date;
        gmtime_r(&(time_t){time + (is_dated ? 0 : step * CS_DAY)}, &date);
        int year = moment.year >= 0 ? (int)moment.year : 1900 + date.tm_year + is_dated * step;
        int64_t hour = CS_MIN(moment.hour, 23); /* a day may end at 24:0 */
        int64_t at = cs_source_local_time(
            source, year, is_dated ? (int)moment.month : date.tm_mon + 1,
            is_dated ? (int)moment.day : date.tm_mday, (int)hour, (int)moment.minute, 0);
        at += at ? (moment.hour - hour) * CS_HOUR : 0;
        if (moment.year >= 0 ||
            (at > time && (moment.weekday < 0 || moment.weekday == date.tm_wday)))
            return at;
    }
    return 0;
}

/* The window that is open, or else the next. */
static bool read_window(struct cs_collection *collection, const char *text,
                        struct cs_reservation *reservation)
{
    struct cs_source *source = collection->source;
    struct cs_names ends = cs_names_split(collection->scratch, text, "-");
    struct moment first, last;
    if (ends.count != 2 || !parse_moment(collection->scratch, ends.at[0], &first) ||
        !parse_moment(collection->scratch, ends.at[1], &last))
        return false;
    int64_t period = first.month >= 0 ? 365 * CS_DAY : first.weekday >= 0 ? 7 * CS_DAY : CS_DAY;
    reservation->end = next_after(source, last, cs_source_now(source));
    reservation->start = next_after(source, first, reservation->end - period - 1);
    reservation->active |= reservation->start <= cs_source_now(source);
    return reservation->start && reservation->end;
}

/* "n1:4/32" has 4 of its 32 slots in use. */
static bool add_host(struct cs_collection *collection, const struct cs_map *hosts,
                     struct cs_reservation *reservation, const char *text)
{
    struct cs_arena *arena = collection->snapshot->info[CS_HOSTS].arena;
    struct cs_names parts = cs_names_split(arena, text, ":/");
    int64_t used = 0, slots;
    if (parts.count < 2 || !cs_parse_count(parts.at[parts.count - 1], &slots))
        return false;
    if (parts.count > 2)
        cs_parse_count(parts.at[1], &used);
    *CS_PUSH(arena, reservation->hosts) =
        (struct cs_reserved_host){parts.at[0], reservation->maintenance ? CS_UNLIMITED : slots};
    struct cs_host *host = cs_map_get(hosts, parts.at[0]);
    if (!host || !reservation->active)
        return true;
    int64_t idle = CS_MAX(host->cores - CS_MAX(host->cores_used, 0), 0);
    host->cores_reserved = reservation->maintenance
                               ? idle
                               : CS_MIN(host->cores_reserved + CS_MAX(slots - used, 0), idle);
    return true;
}

static bool add_reservation(struct cs_collection *collection, const struct lsf_config *config,
                            const struct lsf_table *table)
{
    struct cs_arena *arena = collection->snapshot->info[CS_HOSTS].arena;
    const char *user = lsf_cell(table, "USER");
    struct cs_reservation reservation = {.name = cs_before(arena, table->cells[0], "*"),
                                         .active = strchr(table->cells[0], '*') != NULL,
                                         .maintenance = cs_equal(lsf_cell(table, "TYPE"), "sys"),
                                         .holders = cs_intern(arena, user)};
    if (!user || !read_window(collection, lsf_cell(table, "TIME_WINDOW"), &reservation))
        return false;
    if (cs_equal(lsf_cell(table, "TYPE"), "group"))
        user = cs_format(arena, "%s/", user);
    reservation.access = lsf_rules_of(arena, config, reservation.maintenance ? "~all" : user);
    *CS_PUSH(arena, collection->snapshot->hosts.reservations) = reservation;
    return true;
}

void lsf_read_reservations(struct cs_collection *collection, const struct lsf_config *config,
                           const struct cs_map *hosts)
{
    struct cs_snapshot *snapshot = collection->snapshot;
    const struct cs_answer *answer = lsf_ask_optional(collection, LSF_RESERVATIONS);
    struct lsf_table table;
    struct cs_error why;
    if (lsf_table_open(collection->scratch, answer, "RSVID TYPE USER RSV_HOSTS TIME_WINDOW", &table,
                       &why) < 0) {
        snapshot->hosts.reservations_hidden =
            !lsf_is_openlava(snapshot) && !lsf_has_none(answer, "reservation");
        if (snapshot->hosts.reservations_hidden && !lsf_is_unavailable(answer))
            cs_part_lacks(snapshot, CS_HOSTS, "reservations", why.text);
        return;
    }
    bool has_head = false;
    for (char *line; (line = lsf_next_line(&table));) {
        bool continues = *line == ' ';
        lsf_split(&table, line, 0);
        if (!continues)
            has_head = add_reservation(collection, config, &table);
        if (!has_head ||
            !add_host(collection, hosts,
                      &snapshot->hosts.reservations.at[snapshot->hosts.reservations.count - 1],
                      continues ? table.cells[0] : lsf_cell(&table, "RSV_HOSTS"))) {
            lsf_warn_row(collection, CS_HOSTS, &table);
            snapshot->hosts.reservations_hidden = snapshot->info[CS_HOSTS].incomplete = true;
        }
    }
}
