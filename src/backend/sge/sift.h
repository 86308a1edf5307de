/* Leaves records out of an XML answer before it is parsed, which takes ten times as long.
 * Grid Engine escapes every '<' in a value, so no user can forge a tag. */
#ifndef CLUSTERSTAT_SGE_SIFT_H
#define CLUSTERSTAT_SGE_SIFT_H

#include <stdbool.h>
#include <stddef.h>

struct sge_sieve {
    const char *record; /* the name of the elements to judge; those inside one are part of it */
    const char *field;  /* the start tag of what tells; a record without one stays */
    bool (*keeps)(const void *context, const char *value, size_t length);
    const void *context;
};

/* `to` has room for all of `from`, and may be the same. Gives the new length. */
size_t sge_sift(char *to, const char *from, const struct sge_sieve *sieve);

#endif
