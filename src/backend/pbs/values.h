/* PBS's ways of writing numbers, dates and lists. All of these take NULL. */
#ifndef CLUSTERSTAT_PBS_VALUES_H
#define CLUSTERSTAT_PBS_VALUES_H

#include "stanzas.h"

/* These give `absent` for NULL, and CS_UNKNOWN for what they cannot read. */
int64_t pbs_count(const char *text, int64_t absent);
int64_t pbs_size(const char *text, int64_t absent);
int64_t pbs_duration(const char *text, int64_t absent);
/* A count, or a size with its unit; else CS_UNKNOWN. No client tells a resource's type. */
int64_t pbs_amount(const char *text);
bool pbs_is_size(const char *text);

bool pbs_is_true(const char *text);
int64_t pbs_date(struct cs_source *source, const char *text); /* 0 if it is none */
/* One figure of "Queued:7 Running:3", by its label "Queued:"; 0 if that is missing. */
int64_t pbs_labelled_count(const char *text, const char *label);
/* Whether a list with commas, and perhaps blanks after them, has this item. */
bool pbs_list_has(const char *list, const char *item);
/* How many numbers "0-8,18-26" or "1-9:2" stands for. It stops at any other character. */
int64_t pbs_range_size(const char *text);
/* `text` up to the first of `ends`, interned. */
const char *pbs_before(struct cs_arena *arena, const char *text, const char *ends);

/* "2:ncpus=4:mem=1gb" as a stanza: what comes before the first colon is its name, unless that
 * has a value, and a word without a value has NULL. */
struct pbs_stanza pbs_chunk(struct cs_arena *arena, const char *text);
/* The chunks of a select or nodes request, or the vnodes of "(a:ncpus=1+b:ncpus=2)+(c)". */
struct pbs_stanzas pbs_chunks(struct cs_arena *arena, const char *text);

/* The jobs on a node, in either family's form. */
struct pbs_slots {
    const char *job; /* points into the list; its number and index are `length` bytes */
    size_t length;
    int64_t count;
};
bool pbs_next_slots(const char **cursor, bool torque, struct pbs_slots *slots);

#endif
