/* A log's bytes as the lines that a terminal would have been left with. */
#include "clusterstat/base/text.h"
#include "clusterstat/session/jobs.h"

enum {
    LINE_BYTES = 1000, /* of a longer line, the end is kept */
    TAB_CELLS = 8
};

static const char binary[] = "(binary data)";

/* What follows the escape sequence whose ESC is just before `at`. */
static const char *after_escape(const char *at, const char *end)
{
    if (at < end && *at == ']') { /* a title or a link, up to a bell or the next sequence */
        while (at < end && *at != '\a' && *at != '\033')
            at++;
        return at;
    }
    bool has_parameters = at < end && *at == '[';
    at += has_parameters;
    while (at < end && *at >= ' ' && *at <= (has_parameters ? '?' : '/'))
        at++;
    return at + (at < end && *at >= '0' && *at <= '~');
}

static bool is_continuation(char c)
{
    return ((unsigned char)c & 0xc0) == 0x80;
}

/* `text` has room for TAB_CELLS bytes for each one. */
static const char *clean_line(struct cs_arena *arena, const char *at, const char *end, char *text)
{
    size_t length = 0, controls = 0, bytes = 0;
    bool returned = false;
    while (at < end) {
        char c = *at++;
        bytes += c != '\0'; /* a file that was cut short while open has a hole of them */
        if (c == '\033') {
            at = after_escape(at, end);
        } else if (c == '\r') {
            returned = true;
        } else if (c == '\b') {
            while (length && is_continuation(text[--length])) {
            }
        } else if (c == '\t' || (unsigned char)c >= ' ') {
            length = returned ? 0 : length; /* a progress bar is drawn anew */
            returned = false;
            do
                text[length++] = (char)(c == '\t' ? ' ' : c);
            while (c == '\t' && length % TAB_CELLS);
        } else {
            controls += c && c != '\a' && c != '\f';
        }
    }
    if (controls > 1 && controls * 32 > bytes)
        return binary;
    while (length && text[length - 1] == ' ')
        length--;
    size_t start = length > LINE_BYTES ? length - LINE_BYTES : 0;
    while (start && start < length && is_continuation(text[start]))
        start++;
    return cs_format(arena, "%s%.*s", start ? "..." : "", (int)(length - start), text + start);
}

struct cs_names cs_log_lines(struct cs_arena *arena, const char *bytes, size_t length, size_t lines)
{
    struct cs_arena *scratch = cs_arena_new();
    char *text = cs_alloc(scratch, length + 1, TAB_CELLS);
    struct cs_names backwards = {0}, found = {0};
    for (const char *end = bytes + length; end && backwards.count < lines;) {
        const char *newline = memrchr(bytes, '\n', (size_t)(end - bytes));
        const char *line = clean_line(arena, newline ? newline + 1 : bytes, end, text);
        if (backwards.count ? line != binary || backwards.at[backwards.count - 1] != binary : *line)
            cs_names_add(scratch, &backwards, line);
        end = newline;
    }
    while (backwards.count)
        cs_names_add(arena, &found, backwards.at[--backwards.count]);
    cs_arena_free(scratch);
    return found;
}
