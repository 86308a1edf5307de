/* The stanzas that every PBS client prints, and the values in them. */
#include <string.h>
#include <strings.h>

#include "pbs.h"

enum {
    USUAL_ATTRIBUTES = 64
};

const char *pbs_get_in(const struct pbs_stanza *stanza, const char *prefix, const char *name)
{
    for (size_t i = 0; stanza && i < stanza->count; i++) {
        const char *rest = cs_after(stanza->at[i].key, prefix);
        if (rest && *rest == *name && strcmp(rest, name) == 0)
            return stanza->at[i].value;
    }
    return NULL;
}

const char *pbs_get(const struct pbs_stanza *stanza, const char *key)
{
    for (size_t i = 0; stanza && i < stanza->count; i++)
        if (*stanza->at[i].key == *key && strcmp(stanza->at[i].key, key) == 0)
            return stanza->at[i].value;
    return NULL;
}

void pbs_set(struct cs_arena *arena, struct pbs_stanza *stanza, const char *key, const char *value)
{
    CS_EACH (attribute, *stanza)
        if (cs_equal(attribute->key, key)) {
            attribute->value = value;
            return;
        }
    *CS_PUSH(arena, *stanza) = (struct cs_setting){key, value};
}

static bool is_header(const struct pbs_reader *reader, const char *line)
{
    if (*reader->header)
        return cs_after(line, reader->header);
    /* A comment may spill over a line, so a node's name needs an attribute under it. */
    const char *end = line + strcspn(line, " \t\r\n");
    return end > line && cs_after(end + strspn(end, " \r"), "\n  ");
}

size_t pbs_continuation(const char *line)
{
    if (*line == '\t')
        return 1;
    return cs_after(line, "        ") && !strchr(" \r\n", line[8]) ? 8 : 0;
}

/* The next line with its continuations joined to it. */
static char *unwrapped_line(struct pbs_reader *reader)
{
    char *line = reader->cursor, *end = line;
    for (size_t mark = 0; *reader->cursor; reader->cursor += mark) {
        char *piece = reader->cursor;
        size_t length = (size_t)(strchrnul(piece, '\n') - piece);
        reader->cursor += length + (piece[length] != '\0');
        reader->line++;
        length -= length && piece[length - 1] == '\r';
        if (end != piece)
            memmove(end, piece, length);
        end += length;
        mark = pbs_continuation(reader->cursor);
        if (!mark)
            break;
    }
    *end = '\0';
    return line;
}

static void add_attribute(struct pbs_reader *reader, char *line)
{
    struct pbs_stanza *stanza = &reader->stanza;
    char *key = line + pbs_indent(line), *end = strchrnul(key, ' ');
    if (!cs_after(end, " ="))
        return;
    *end = '\0';
    if (stanza->count == reader->capacity) {
        reader->capacity *= 2;
        stanza->at = memcpy(CS_NEW(reader->arena, struct cs_setting, reader->capacity), stanza->at,
                            stanza->count * sizeof *stanza->at);
    }
    stanza->at[stanza->count++] = (struct cs_setting){key, cs_trim(end + 2)};
}

int pbs_reader_open(struct pbs_reader *reader, struct cs_arena *arena,
                    const struct cs_answer *answer, char *text, const char *header,
                    struct cs_error *error)
{
    *reader = (struct pbs_reader){
        .arena = arena,
        .header = header,
        .cursor = text,
        .capacity = USUAL_ATTRIBUTES,
        .stanza.at = CS_NEW(arena, struct cs_setting, USUAL_ATTRIBUTES),
    };
    if (cs_answer_check(answer, error) < 0)
        return -1;
    size_t length = strlen(text);
    while (length && text[length - 1] == ' ')
        length--;
    /* Blanks at the end are an attribute's indentation, unless the stanza has ended. */
    bool in_stanza = text[length] && length >= 2 && text[length - 2] != '\n';
    if (length && (text[length - 1] != '\n' || in_stanza))
        return cs_fail(error, "%s: the output is cut off", answer->command);

    /* A site's wrapper may print a notice first. */
    bool has_text = text[strspn(text, " \t\r\n")];
    while (*reader->cursor && !is_header(reader, reader->cursor))
        unwrapped_line(reader);
    if (has_text && !*reader->cursor)
        return cs_fail(error, "%s: the answer is not PBS's", answer->command);
    return 0;
}

const struct pbs_stanza *pbs_reader_next(struct pbs_reader *reader)
{
    struct pbs_stanza *stanza = &reader->stanza;
    if (!*reader->cursor)
        return NULL;
    stanza->line = reader->line + 1;
    stanza->name = cs_trim(unwrapped_line(reader) + strlen(reader->header));
    stanza->count = 0;
    while (*reader->cursor && !is_header(reader, reader->cursor))
        add_attribute(reader, unwrapped_line(reader));
    return stanza;
}

int pbs_read_all(struct cs_arena *arena, const struct cs_answer *answer, const char *header,
                 struct pbs_stanzas *stanzas, struct cs_error *error)
{
    struct pbs_reader reader;
    *stanzas = (struct pbs_stanzas){0};
    if (pbs_reader_open(&reader, arena, answer, cs_copy_n(arena, answer->out, answer->out_length),
                        header, error) < 0)
        return -1;
    for (const struct pbs_stanza *stanza; (stanza = pbs_reader_next(&reader));) {
        struct pbs_stanza *kept = CS_PUSH(arena, *stanzas);
        *kept = *stanza;
        kept->at = memcpy(CS_NEW(arena, struct cs_setting, stanza->count + 1), stanza->at,
                          stanza->count * sizeof *stanza->at);
    }
    return 0;
}

int64_t pbs_count(const char *text, int64_t absent)
{
    int64_t value = text ? CS_UNKNOWN : absent;
    cs_parse_count(text, &value);
    return value;
}

int64_t pbs_size(const char *text, int64_t absent)
{
    int64_t value = text ? CS_UNKNOWN : absent;
    cs_parse_bytes_or_words(text, &value);
    return value;
}

int64_t pbs_duration(const char *text, int64_t absent)
{
    if (!text)
        return absent;
    /* [[hours:]minutes:]seconds; Torque also takes days in front. No field may be empty. */
    bool has_gap = !*text || *text == ':' || text[strlen(text) - 1] == ':' || strstr(text, "::");
    return has_gap ? CS_UNKNOWN : cs_clock_seconds(text);
}

bool pbs_is_size(const char *text)
{
    return text && *text && strchr("bBwW", text[strlen(text) - 1]) && pbs_size(text, 0) >= 0;
}

const char *pbs_size_text(struct cs_arena *arena, int64_t bytes)
{
    return cs_exact_size_text(arena, bytes, CS_ARGV("b", "kb", "mb", "gb", "tb"));
}

int64_t pbs_amount(const char *text)
{
    return pbs_is_size(text) ? pbs_size(text, CS_UNKNOWN) : pbs_count(text, CS_UNKNOWN);
}

bool pbs_is_true(const char *text)
{
    return text && strcasecmp(text, "true") == 0;
}

/* "Fri Dec 25 19:34:25 2026" */
int64_t pbs_date(struct cs_source *source, const char *text)
{
    if (!text || strlen(text) < sizeof "Fri Dec ")
        return 0;
    int month = cs_month_number(text + strlen("Fri ")), numbers[5];
    text += strlen("Fri Dec");
    for (size_t i = 0; i < CS_COUNT_OF(numbers); i++) {
        int64_t number;
        text += strspn(text, " :");
        if (!cs_scan_integer(&text, 9999, &number))
            return 0;
        numbers[i] = (int)number;
    }
    return cs_source_local_time(source, numbers[4], month, numbers[0], numbers[1], numbers[2],
                                numbers[3]);
}

int64_t pbs_labelled_count(const char *text, const char *label)
{
    const char *at = cs_after(text ? strstr(text, label) : NULL, label);
    int64_t count = at ? CS_UNKNOWN : 0;
    cs_scan_integer(&at, CS_MAX_COUNT, &count);
    return count;
}

bool pbs_list_has(const char *list, const char *item)
{
    for (; list && item && *list; list = strchrnul(list, ',')) {
        while (*list == ',' || *list == ' ')
            list++;
        const char *rest = cs_after(list, item);
        if (rest && strchr(",", rest[pbs_indent(rest)]))
            return true;
    }
    return false;
}

struct pbs_stanza pbs_chunk(struct cs_arena *arena, const char *text)
{
    struct pbs_stanza chunk = {0};
    struct cs_names words = cs_names_split(arena, text, ":");
    CS_EACH (word, words) {
        const char *value = cs_after(strchr(*word, '='), "=");
        if (!value && word == words.at)
            chunk.name = *word;
        else
            *CS_PUSH(arena, chunk) = (struct cs_setting){cs_before(arena, *word, "="), value};
    }
    return chunk;
}

struct pbs_stanzas pbs_chunks(struct cs_arena *arena, const char *text)
{
    struct pbs_stanzas chunks = {0};
    struct cs_names pieces = cs_names_split(arena, text, "+()");
    CS_EACH (piece, pieces)
        *CS_PUSH(arena, chunks) = pbs_chunk(arena, *piece);
    return chunks;
}

bool pbs_next_slots(const char **cursor, bool torque, struct pbs_slots *slots)
{
    if (!*cursor)
        return false;
    const char *entry = *cursor + strspn(*cursor, ", "), *slash = strchr(entry, '/');
    if (!slash)
        return false;
    slots->job = torque ? slash + 1 : entry;
    slots->length = strcspn(slots->job, "./,");
    slots->count = torque ? cs_ranges_count(entry, NULL) : 1;
    if (slots->count < 0)
        return false;
    *cursor = strchrnul(slash, ',');
    return true;
}

enum {
    MOST_DIGITS = 12
};

bool pbs_is_job_id(const char *text)
{
    static const char in_server[] =
        CS_DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-_@:";
    size_t digits = cs_digits_at(text);
    if (!digits || digits > MOST_DIGITS)
        return false;
    text += digits;
    if (*text == '[') {
        digits = cs_digits_at(++text);
        if (digits > MOST_DIGITS || text[digits] != ']')
            return false;
        text += digits + 1;
    }
    return !*text || (strchr(".@", *text) && text[1] && !text[strspn(text, in_server)]);
}
