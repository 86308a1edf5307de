#include "sift.h"

#include <string.h>

static bool is_kept(const struct sge_sieve *sieve, const char *record, const char *end)
{
    size_t length = strlen(sieve->field);
    const char *field = memmem(record, (size_t)(end - record), sieve->field, length);
    return !field || sieve->keeps(sieve->context, field + length, strcspn(field + length, "<"));
}

static char *append(char *to, const char *from, const char *end)
{
    return (char *)memmove(to, from, (size_t)(end - from)) + (end - from);
}

size_t sge_sift(char *to, const char *from, const struct sge_sieve *sieve)
{
    const char *start = to, *record = NULL;
    size_t length = strlen(sieve->record), depth = 0;
    for (const char *name = from; (name = strstr(name, sieve->record)); name += length) {
        const char *after = name + length;
        if (name > from && name[-1] == '<' && (*after == '>' || *after == ' ')) {
            const char *tag_end = after + strcspn(after, "<>");
            if (tag_end[-1] != '/' && depth++ == 0)
                record = name - 1;
        } else if (depth && name[-2] == '<' && name[-1] == '/' && *after == '>' && --depth == 0 &&
                   !is_kept(sieve, record, after)) {
            to = append(to, from, record);
            from = after + 1;
        }
    }
    to = append(to, from, from + strlen(from));
    *to = '\0';
    return (size_t)(to - start);
}
