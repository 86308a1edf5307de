#include "clusterstat/base/hostlist.h"

#include <stdlib.h>
#include <string.h>

#include "clusterstat/base/units.h"

enum {
    MAX_NAME = 255,
    MAX_DIGITS = 15,
    MAX_BRACKETS = 8
};

static const char digits[] = "0123456789";
static const char separators[] = ", \t\r\n";

struct range {
    int64_t first, last;
    int width; /* to pad to */
};

static bool read_number(const char **cursor, int64_t *value)
{
    *cursor += strspn(*cursor, " ");
    size_t length = strspn(*cursor, digits);
    if (!length || length > MAX_DIGITS)
        return false;
    *value = strtoll(*cursor, NULL, 10);
    *cursor += length;
    *cursor += strspn(*cursor, " ");
    return true;
}

/* Reads "08-10" or "7", and leaves the cursor on the comma or bracket behind it. */
static bool read_range(const char **cursor, struct range *range)
{
    range->width = (int)strspn(*cursor + strspn(*cursor, " "), digits);
    if (!read_number(cursor, &range->first))
        return false;
    range->last = range->first;
    if (**cursor == '-') {
        ++*cursor;
        if (!read_number(cursor, &range->last))
            return false;
    }
    return range->last >= range->first && (**cursor == ',' || **cursor == ']');
}

/* Checks the pattern at *cursor and moves past it. Gives the number of its hosts, or -1. */
static int64_t measure(const char **cursor, struct cs_error *error)
{
    const char *start = *cursor, *at = start;
    int64_t hosts = 1;
    size_t length = 0, brackets = 0;
    while (*at && !strchr(separators, *at)) {
        if (*at == ']')
            return cs_fail(error, "host list '%.80s' has a ']' without a '['", start);
        if (*at != '[') {
            at++;
            length++;
            continue;
        }
        int64_t numbers = 0;
        do {
            struct range range;
            at++;
            if (!read_range(&at, &range))
                return cs_fail(
                    error, "host list '%.80s' needs rising numbers in [ ], as in [01-04,7]", start);
            numbers = cs_sum(numbers, range.last - range.first + 1);
        } while (*at == ',');
        at++;
        brackets++;
        hosts = cs_product(hosts, numbers);
    }
    if (brackets > MAX_BRACKETS || length + brackets * MAX_DIGITS > MAX_NAME)
        return cs_fail(error, "host list '%.80s' makes names that are too long", start);
    *cursor = at;
    return hosts;
}

struct expansion {
    struct cs_arena *arena;
    struct cs_names *hosts;
    const char *end; /* of the pattern */
    char name[MAX_NAME + 1];
};

/* Padded with zeros, and without a NUL. snprintf() would take most of an expansion's time. */
static size_t write_number(char *to, int64_t number, int width)
{
    int length = 1;
    for (int64_t rest = number; rest >= 10; rest /= 10)
        length++;
    length = CS_MAX(length, width);
    for (int at = length; at--; number /= 10)
        to[at] = digits[number % 10];
    return (size_t)length;
}

/* Recurses once for each pair of brackets, of which measure() allows few. */
static void expand(struct expansion *expansion, const char *at, size_t length)
{
    while (at < expansion->end && *at != '[')
        expansion->name[length++] = *at++;
    if (at == expansion->end) {
        cs_names_add(expansion->arena, expansion->hosts,
                     cs_intern_n(expansion->arena, expansion->name, length));
        return;
    }
    const char *rest = strchr(at, ']') + 1;
    while (*at != ']') {
        struct range range = {0};
        at++;
        read_range(&at, &range);
        for (int64_t number = range.first; number <= range.last; number++)
            expand(expansion, rest,
                   length + write_number(expansion->name + length, number, range.width));
    }
}

int cs_hostlist_expand(struct cs_arena *arena, const char *list, struct cs_names *hosts,
                       struct cs_error *error)
{
    int64_t total = (int64_t)hosts->count;
    for (const char *at = list; *(at += strspn(at, separators));) {
        int64_t count = measure(&at, error);
        if (count < 0)
            return -1;
        total = cs_sum(total, count);
        if (total > CS_MAX_HOSTS)
            return cs_fail(error, "host list '%.80s' names more than %d hosts", list, CS_MAX_HOSTS);
    }
    struct expansion expansion = {.arena = arena, .hosts = hosts};
    for (const char *at = list; *(at += strspn(at, separators)); at = expansion.end) {
        expansion.end = at;
        measure(&expansion.end, error);
        expand(&expansion, at, 0);
    }
    return 0;
}

/* A name as a prefix and the number that ends it. */
struct numbered {
    const char *name;
    size_t prefix, width; /* no number: the width is 0 */
    int64_t number;
};

static struct numbered split_number(const char *name)
{
    size_t length = strlen(name), prefix = length;
    while (prefix && length - prefix < MAX_DIGITS && strchr(digits, name[prefix - 1]))
        prefix--;
    return (struct numbered){name, prefix, length - prefix, strtoll(name + prefix, NULL, 10)};
}

static bool same_prefix(struct numbered a, struct numbered b)
{
    return a.width && b.width && a.prefix == b.prefix && memcmp(a.name, b.name, a.prefix) == 0;
}

/* Whether a range from `first` to `last` would expand to `next` if it went one further. */
static bool continues(struct numbered first, struct numbered last, struct numbered next)
{
    return same_prefix(first, next) && next.number == last.number + 1 &&
           (next.width == first.width ||
            (next.width > first.width && next.name[next.prefix] != '0'));
}

const char *cs_hostlist_fold(struct cs_arena *arena, struct cs_names hosts)
{
    if (hosts.count == 1)
        return hosts.at[0];
    struct cs_names patterns = {0};
    for (size_t at = 0; at < hosts.count;) {
        size_t start = at;
        struct numbered leader = split_number(hosts.at[at]);
        struct cs_names ranges = {0};
        do {
            struct numbered first = split_number(hosts.at[at++]), last = first;
            while (at < hosts.count && continues(first, last, split_number(hosts.at[at])))
                last = split_number(hosts.at[at++]);
            cs_names_add(arena, &ranges,
                         last.name == first.name
                             ? first.name + first.prefix
                             : cs_format(arena, "%s-%s", first.name + first.prefix,
                                         last.name + last.prefix));
        } while (at < hosts.count && same_prefix(leader, split_number(hosts.at[at])));
        cs_names_add(arena, &patterns,
                     at == start + 1 ? leader.name
                                     : cs_format(arena, "%.*s[%s]", (int)leader.prefix, leader.name,
                                                 cs_names_join(arena, ranges, ",")));
    }
    return cs_names_join(arena, patterns, ",");
}

const char *cs_hostlist_brief(struct cs_arena *arena, struct cs_names hosts)
{
    enum {
        LONGEST = 60
    };
    struct cs_names named = {hosts.at, CS_MIN(hosts.count, 1)};
    const char *text = cs_hostlist_fold(arena, named);
    while (named.count < hosts.count) {
        struct cs_names more = {hosts.at, CS_MIN(2 * named.count, hosts.count)};
        const char *longer = cs_hostlist_fold(arena, more);
        if (strlen(longer) > LONGEST)
            return cs_format(arena, "%s and %zu more", text, hosts.count - named.count);
        named = more;
        text = longer;
    }
    return text;
}
