/* The words of command lines. */
#include <inttypes.h>

#include "clusterstat/backend/shared.h"

const char *const *cs_argv(struct cs_arena *arena, const char *const *first, struct cs_names more)
{
    struct cs_names all = {0};
    for (; *first; first++)
        cs_names_add(arena, &all, *first);
    CS_EACH (word, more)
        cs_names_add(arena, &all, *word);
    cs_names_add(arena, &all, NULL);
    return all.at;
}

void cs_add_option(struct cs_arena *arena, struct cs_names *words, const char *option,
                   const char *value)
{
    if (!value)
        return;
    cs_names_add(arena, words, option);
    cs_names_add(arena, words, value);
}

const char *cs_join_or_null(struct cs_arena *arena, struct cs_names names, const char *separator)
{
    return names.count ? cs_names_join(arena, names, separator) : NULL;
}

const char *cs_exact_size_text(struct cs_arena *arena, int64_t bytes, const char *const *units)
{
    for (; bytes && bytes % CS_KIB == 0 && units[1]; units++)
        bytes /= CS_KIB;
    return cs_format(arena, "%" PRId64 "%s", bytes, *units);
}

const char *cs_clock_text(struct cs_arena *arena, int64_t seconds)
{
    return cs_format(arena, "%02" PRId64 ":%02" PRId64 ":%02" PRId64, seconds / CS_HOUR,
                     seconds / CS_MINUTE % 60, seconds % 60);
}

int cs_blame_line(struct cs_error *error, size_t line)
{
    return line ? cs_error_prefix(error, "line %zu", line) : -1;
}

const char *cs_line_label(struct cs_arena *arena, size_t line)
{
    return line ? cs_format(arena, "Line %zu: ", line) : "";
}
