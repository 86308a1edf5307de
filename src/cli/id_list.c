/* Job ids as they are typed. */
#include "clusterstat/base/text.h"
#include "options.h"

struct cs_names cs_split_ids(struct cs_arena *arena, const char *text)
{
    char *list = cs_copy(arena, text);
    bool bracketed = false;
    for (char *at = list; *at; at++) {
        bracketed = *at == '[' || (bracketed && *at != ']');
        if (*at == ',' && !bracketed)
            *at = ' ';
    }
    return cs_names_split(arena, list, " \t\r\n");
}
