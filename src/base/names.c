#include "clusterstat/base/names.h"

#include <stdlib.h>
#include <string.h>

#include "clusterstat/base/text.h"

void cs_names_add(struct cs_arena *arena, struct cs_names *names, const char *name)
{
    *CS_PUSH(arena, *names) = name;
}

void cs_names_add_all(struct cs_arena *arena, struct cs_names *names, struct cs_names more)
{
    CS_EACH (name, more)
        cs_names_add(arena, names, *name);
}

void cs_names_add_once(struct cs_arena *arena, struct cs_names *names, const char *name)
{
    if (!cs_names_has(*names, name))
        cs_names_add(arena, names, name);
}

bool cs_names_has(struct cs_names names, const char *name)
{
    CS_EACH (each, names)
        if (cs_equal(*each, name))
            return true;
    return false;
}

static int compare(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

void cs_names_sort(struct cs_names names)
{
    CS_SORT(names, compare);
}

bool cs_names_sorted_has(struct cs_names names, const char *name)
{
    return name && names.count && bsearch(&name, names.at, names.count, sizeof name, compare);
}

struct cs_names cs_names_split(struct cs_arena *arena, const char *text, const char *separators)
{
    struct cs_names names = {0};
    while (text && *(text += strspn(text, separators))) {
        size_t length = strcspn(text, separators);
        cs_names_add(arena, &names, cs_intern_n(arena, text, length));
        text += length;
    }
    return names;
}

const char *cs_names_join(struct cs_arena *arena, struct cs_names names, const char *separator)
{
    size_t size = 1;
    CS_EACH (name, names)
        size += strlen(*name) + strlen(separator);
    char *text = cs_alloc(arena, size, 1);
    char *end = text;
    CS_EACH (name, names)
        end = stpcpy(name == names.at ? end : stpcpy(end, separator), *name);
    return text;
}
