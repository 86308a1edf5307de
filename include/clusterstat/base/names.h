/* Lists of strings. */
#ifndef CLUSTERSTAT_BASE_NAMES_H
#define CLUSTERSTAT_BASE_NAMES_H

#include <stdbool.h>

#include "clusterstat/base/arena.h"

struct cs_names {
    const char **at;
    size_t count;
};

/* These keep the pointer: `name` must live as long as the list. */
void cs_names_add(struct cs_arena *arena, struct cs_names *names, const char *name);
void cs_names_add_all(struct cs_arena *arena, struct cs_names *names, struct cs_names more);
void cs_names_add_once(struct cs_arena *arena, struct cs_names *names, const char *name);

bool cs_names_has(struct cs_names names, const char *name); /* linear */
void cs_names_sort(struct cs_names names);                  /* by strcmp() */
bool cs_names_sorted_has(struct cs_names names, const char *name);

/* The non-empty pieces of `text` (or NULL) between any of `separators`, interned. */
struct cs_names cs_names_split(struct cs_arena *arena, const char *text, const char *separators);
const char *cs_names_join(struct cs_arena *arena, struct cs_names names, const char *separator);

#endif
