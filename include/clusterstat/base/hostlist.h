/* Host lists such as r[1-2]n[08-10],a100-[01,03]. */
#ifndef CLUSTERSTAT_BASE_HOSTLIST_H
#define CLUSTERSTAT_BASE_HOSTLIST_H

#include "clusterstat/base/error.h"
#include "clusterstat/base/names.h"

#define CS_MAX_HOSTS 1000000

/* Appends the names, interned. Commas or blanks separate them. A list of more than CS_MAX_HOSTS
 * is refused before any is expanded. */
int cs_hostlist_expand(struct cs_arena *arena, const char *list, struct cs_names *hosts,
                       struct cs_error *error);
/* The reverse, for names in the order given: "c[001-003,007],viz01". A lone name is not copied. */
const char *cs_hostlist_fold(struct cs_arena *arena, struct cs_names hosts);
/* For a sentence: a long list becomes "c[001-003,007] and 96 more". */
const char *cs_hostlist_brief(struct cs_arena *arena, struct cs_names hosts);

#endif
