/* Marking the parts of an output for the anonymiser. */
#include "clusterstat/backend/privacy.h"

#include <string.h>

void cs_mark(struct cs_marked out, const char *from, const char *end, enum cs_mark mark)
{
    if (from < end)
        memset(out.marks + (from - out.text), (int)mark, (size_t)(end - from));
}

/* Gives `end` if it is not there. */
static const char *find(const char *from, const char *end, const char *words)
{
    const char *found = memmem(from, (size_t)(end - from), words, strlen(words));
    return found ? found : end;
}

void cs_mark_spans(struct cs_marked out, const struct cs_span *spans)
{
    const char *last = strchr(out.text, '\0');
    for (; spans->open; spans++) {
        const char *line_end = out.text;
        for (const char *at = out.text; (at = find(at, last, spans->open)) < last;) {
            const char *from = at + strlen(spans->open);
            if (line_end < from)
                line_end = strchrnul(from, '\n');
            at = find(from, line_end, spans->close);
            cs_mark(out, from, at, spans->mark);
        }
    }
}

void cs_mark_values(struct cs_marked out, const char *key, const char *ends, enum cs_mark mark)
{
    for (const char *at = out.text; (at = strstr(at, key));) {
        const char *value = at + strlen(key);
        at = value + strcspn(value, ends);
        cs_mark(out, value, at, mark);
    }
}

void cs_mark_release(struct cs_marked out, const char *from)
{
    if (!from)
        return;
    from += strcspn(from, "0123456789\n");
    size_t length = strspn(from, "0123456789.up"); /* as in 6.2u5 and 2011.11p1 */
    if (from > out.text && from[-1] == ' ' && memchr(from, '.', length))
        cs_mark(out, from, from + length, CS_MARK_SYNTAX);
}

void cs_mark_field(struct cs_marked out, const char *separator, const char *row_end, size_t field,
                   enum cs_mark mark)
{
    const char *last = strchr(out.text, '\0');
    for (const char *at = out.text; at < last;) {
        const char *end = find(at, last, row_end), *next = find(at, end, separator);
        size_t count = 0;
        for (; count < field && next < end; count++) {
            at = next + strlen(separator);
            next = find(at, end, separator);
        }
        if (count == field || (field == CS_LAST_FIELD && count))
            cs_mark(out, at, next, mark);
        at = end < last ? end + strlen(row_end) : last;
    }
}
