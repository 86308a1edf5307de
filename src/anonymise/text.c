/* Goes through a text, and finds its labels, paths, addresses and host patterns. */
#include <arpa/inet.h>
#include <ctype.h>
#include <stdlib.h>

#include "internal.h"

enum {
    FIRST_ID = 1000,
    FEWEST_PHONE_DIGITS = 9, /* with the country's code */
    LONGEST_PATTERN = 1 << 20
};

struct scan {
    struct cs_renamer *renamer;
    struct cs_marked in;
    const char *at;
    const char *end;       /* of the bytes that have the same mark */
    const char *free_end;  /* of the path or address that was last met */
    const char *plain_end; /* of the last pattern that stood for no hosts */
    struct cs_arena *arena;
    struct cs_builder out;
};

struct cs_marked cs_marked_copy(struct cs_arena *arena, const char *text, enum cs_mark mark)
{
    size_t length = strlen(text);
    struct cs_marked copy = {cs_copy(arena, text), CS_NEW(arena, unsigned char, length + 1)};
    memset(copy.marks, (int)mark, length);
    return copy;
}

static size_t same_marks(struct cs_marked in, size_t from)
{
    size_t end = from;
    while (in.text[end] && in.marks[end] == in.marks[from])
        end++;
    return end - from;
}

void cs_renamer_add_phrase(struct cs_renamer *renamer, const char *phrase)
{
    cs_names_add(renamer->arena, &renamer->phrases, phrase);
    renamer->starts_phrase[(unsigned char)*phrase] = true;
}

/* In a100*2 the star multiplies. */
static bool is_wildcard(const char *at)
{
    return *at == '?' || (*at == '*' && !cs_is_digit(at[1]));
}

static void learn_stems(struct cs_renamer *renamer, const char *from, const char *end)
{
    for (const char *at = from; at < end; at++) {
        const char *run = at;
        while (is_wildcard(at) && run > from && cs_is_letter(run[-1]))
            run--;
        if (run < at)
            cs_renamer_add_stem(renamer, run, (size_t)(at - run));
    }
}

void cs_renamer_learn(struct cs_renamer *renamer, struct cs_marked in)
{
    for (size_t at = 0, length; (length = same_marks(in, at)); at += length) {
        char *text = in.text + at, next = text[length];
        text[length] = '\0';
        if (in.marks[at] == CS_MARK_NONE || in.marks[at] == CS_MARK_NAME)
            learn_stems(renamer, text, text + length);
        if (in.marks[at] == CS_MARK_NAME)
            cs_renamer_add(renamer, CS_NAME_OF_PERSON, text);
        else if (in.marks[at] == CS_MARK_JOB)
            cs_renamer_add(renamer, CS_NAME_OF_JOB, text);
        else if (in.marks[at] == CS_MARK_PUBLIC)
            cs_renamer_add(renamer, CS_NAME_RESERVED, text);
        text[length] = next;
    }
}

static void put(struct scan *scan, const char *text)
{
    cs_build(scan->arena, &scan->out, text, strlen(text));
}

static void keep(struct scan *scan, size_t length)
{
    cs_build(scan->arena, &scan->out, scan->at, length);
    scan->at += length;
}

static char lead_of(const struct scan *scan)
{
    return (char)(scan->at > scan->in.text ? scan->at[-1] : '\n');
}

static size_t match_phrase(const char *phrase, const char *text)
{
    const char *at = text;
    for (; *phrase; phrase++) {
        size_t length = *phrase == '*' ? cs_digits_at(at) : *phrase == *at;
        if (!length)
            return 0;
        at += length;
    }
    return cs_starts_label(at[-1]) && cs_label_length(at, at + strnlen(at, 2))
               ? 0
               : (size_t)(at - text);
}

static bool is_free_text(const struct scan *scan, enum cs_mark mark)
{
    return mark == CS_MARK_TEXT || mark == CS_MARK_JOB || scan->at < scan->free_end;
}

/* Of the phrase that starts here, unless it is somebody's name or number; else 0. */
static size_t phrase_length(struct scan *scan, enum cs_mark mark)
{
    struct cs_renamer *renamer = scan->renamer;
    if (!renamer->starts_phrase[(unsigned char)*scan->at])
        return 0;
    CS_EACH (phrase, renamer->phrases) {
        size_t length = match_phrase(*phrase, scan->at), dot = *scan->at == '.';
        if (!length)
            continue;
        if (!cs_starts_label(scan->at[dot]) || !cs_is_digit(scan->at[length - 1]))
            return length;
        if (!dot && is_free_text(scan, mark))
            return 0;
        char *name = cs_copy_n(scan->arena, scan->at + dot, length - dot);
        bool is_name = cs_map_get(&renamer->names, name) || cs_map_get(&renamer->watched, name);
        return is_name ? 0 : length;
    }
    return 0;
}

/* Of an IPv4 or IPv6 address that starts here; else 0. */
static size_t address_length(const struct scan *scan)
{
    char text[INET6_ADDRSTRLEN], lead = lead_of(scan);
    struct in6_addr unused;
    size_t length = 0, dots = 0, colons = 0;
    if (lead == '.')
        return 0;
    for (; length < INET_ADDRSTRLEN && (cs_is_digit(scan->at[length]) || scan->at[length] == '.');
         length++)
        dots += scan->at[length] == '.';
    if (dots >= 3) {
        length -= scan->at[length - 1] == '.';
        *(char *)mempcpy(text, scan->at, length) = '\0';
        return inet_pton(AF_INET, text, &unused) == 1 ? length : 0;
    }
    /* Public and private ones start with four digits, unlike most lists of figures. */
    if (lead == ':' || !strchr("2fF", *scan->at))
        return 0;
    for (length = 0; length < sizeof text - 1 && scan->at[length] &&
                     strchr(CS_DIGITS "abcdefABCDEF:", scan->at[length]);
         length++)
        colons += scan->at[length] == ':';
    *(char *)mempcpy(text, scan->at, length) = '\0';
    return colons > 1 && strcspn(text, ":") == 4 && inet_pton(AF_INET6, text, &unused) == 1 ? length
                                                                                            : 0;
}

/* In `form`, 9 stands for a digit and f for a hexadecimal one. */
static size_t form_length(const char *form, const char *text)
{
    size_t length = 0;
    for (; form[length]; length++)
        if (form[length] == '9'   ? !cs_is_digit(text[length])
            : form[length] == 'f' ? !isxdigit((unsigned char)text[length])
                                  : form[length] != text[length])
            return 0;
    return cs_starts_label(text[length]) ? 0 : length;
}

/* Of a MAC address or a telephone number that starts here; else 0. */
static size_t contact_length(const struct scan *scan)
{
    const char *at = scan->at;
    char lead = lead_of(scan);
    if (lead == '+' && *at != '0' && (at - 1 == scan->in.text || strchr(" (=", at[-2]))) {
        size_t length = strspn(at, CS_DIGITS " -()"), digits = 0;
        for (size_t i = 0; i < length; i++)
            digits += cs_is_digit(at[i]);
        return digits >= FEWEST_PHONE_DIGITS ? length : 0;
    }
    size_t mac = lead == ':' ? 0 : form_length("ff:ff:ff:ff:ff:ff", at);
    return mac ? mac : form_length("999-999-9999", at);
}

/* Of "[01-04,7]" or "[1-9:2%4]"; else 0. */
static size_t range_length(const char *at, const char *end)
{
    size_t length = *at == '[' ? 1 + strspn(at + 1, CS_DIGITS ",-:%") : 0;
    return length && at + length < end && at[length] == ']' ? length + 1 : 0;
}

/* Of a label with the ranges and wildcards in and behind it; 0 if it has none. */
static size_t pattern_length(const struct scan *scan, size_t label_length)
{
    const char *at = scan->at + label_length;
    bool is_pattern = false;
    while (at < scan->end && at - scan->at < LONGEST_PATTERN) {
        size_t length = is_wildcard(at) ? 1 : range_length(at, scan->end);
        is_pattern |= length > 0;
        if (!length && !cs_starts_label(*at) && *at != '-' && *at != '_')
            break;
        at += length ? length : 1;
    }
    return is_pattern ? (size_t)(at - scan->at) : 0;
}

/* The superuser's stays, since parsers know it. */
static void put_id(struct scan *scan, size_t length)
{
    struct cs_renamer *renamer = scan->renamer;
    uint64_t id = strtoull(scan->at, NULL, 10);
    size_t number = id ? FIRST_ID + cs_number_of_key(renamer->arena, &renamer->ids, id) : 0;
    put(scan, cs_format(scan->arena, "%zu", number));
    scan->at += length;
}

static void put_label(struct scan *scan, enum cs_mark mark)
{
    struct cs_renamer *renamer = scan->renamer;
    if (scan->at >= scan->free_end && isxdigit((unsigned char)*scan->at)) {
        size_t address = address_length(scan);
        scan->free_end = scan->at + (address ? address : contact_length(scan));
    }
    size_t length = cs_label_length(scan->at, scan->end);
    bool is_free = is_free_text(scan, mark);
    if (mark == CS_MARK_ID && !is_free && cs_digits_at(scan->at) == length) {
        put_id(scan, length);
        return;
    }
    size_t pattern = is_free || scan->at < scan->plain_end ? 0 : pattern_length(scan, length);
    if (pattern && cs_is_host_pattern(renamer, scan->at, pattern, lead_of(scan))) {
        struct cs_builder hosts = {0};
        cs_put_host_pattern(renamer, &hosts, scan->at, pattern);
        put(scan, hosts.text);
        scan->at += pattern;
        return;
    }
    if (pattern)
        scan->plain_end = scan->at + pattern;
    enum cs_place place = is_free                          ? CS_IN_FREE_TEXT
                          : is_wildcard(scan->at + length) ? CS_BEFORE_WILDCARD
                          : mark == CS_MARK_NAME           ? CS_IN_NAME_FIELD
                                                           : CS_IN_OUTPUT;
    put(scan, cs_rename_label(renamer, scan->at, length, place));
    scan->at += length;
}

static bool starts_path(const struct scan *scan)
{
    return *scan->at == '/' && scan->at >= scan->free_end &&
           strchr(" \t\n=<>:,;|~([{'\"@", lead_of(scan)) &&
           (cs_starts_label(scan->at[1]) || (scan->at[1] && strchr("._$%/", scan->at[1])));
}

static void step(struct scan *scan, enum cs_mark mark)
{
    const char *at = scan->at;
    size_t length = mark >= CS_MARK_PUBLIC ? (size_t)(scan->end - at) : phrase_length(scan, mark);
    /* In free text only an array's indices are a range, and they follow its name. */
    if (!length && !(lead_of(scan) == ' ' && is_free_text(scan, mark)))
        length = range_length(at, scan->end);
    if (length) {
        keep(scan, length);
    } else if (cs_starts_label(*at)) {
        put_label(scan, mark);
    } else if (*at == '%' && cs_digits_at(at + 1) <= 2 &&
               cs_is_letter(at[length = 1 + cs_digits_at(at + 1)]) && !(at[length] & 0x80)) {
        keep(scan, length + 1); /* as %j in a log's name */
    } else {
        if (starts_path(scan))
            scan->free_end = at + strcspn(at, " \t\n<>:,;~|)'\"");
        keep(scan, *at == ' ' ? CS_MIN(strspn(at, " "), (size_t)(scan->end - at)) : 1);
    }
}

char *cs_rename(struct cs_renamer *renamer, struct cs_arena *arena, struct cs_marked in)
{
    struct scan scan = {renamer, in, in.text, in.text, in.text, in.text, arena, {0}};
    scan.out.capacity = strlen(in.text) * 5 / 4 + 1;
    scan.out.text = CS_NEW(arena, char, scan.out.capacity);
    while (*scan.at) {
        size_t offset = (size_t)(scan.at - in.text);
        if (scan.at >= scan.end)
            scan.end = scan.at + same_marks(in, offset);
        step(&scan, in.marks[offset]);
    }
    return scan.out.text;
}

const char *cs_rename_name(struct cs_renamer *renamer, const char *name)
{
    struct cs_arena *arena = renamer->arena;
    return name ? cs_rename(renamer, arena, cs_marked_copy(arena, name, CS_MARK_NONE)) : NULL;
}

const char *cs_rename_person(struct cs_renamer *renamer, const char *name)
{
    struct cs_arena *arena = renamer->arena;
    return name ? cs_rename(renamer, arena, cs_marked_copy(arena, name, CS_MARK_NAME)) : NULL;
}

void cs_find_survivors(struct cs_renamer *renamer, const char *text, struct cs_names *survivors)
{
    struct cs_builder label = {0};
    for (const char *end = text ? strchr(text, '\0') : NULL; text && text < end;) {
        size_t length = cs_starts_label(*text) ? cs_label_length(text, end) : 0;
        label.length = 0;
        cs_build(renamer->arena, &label, text, length);
        const char *name = length ? cs_map_get(&renamer->watched, label.text) : NULL;
        if (name && !cs_map_get(&renamer->own_names, name)) {
            cs_names_add(renamer->arena, survivors, name);
            cs_map_put(renamer->arena, &renamer->watched, name, NULL);
        }
        text += length ? length : 1;
    }
}
