/* Our own fixed text in a scheduler's words. In it "{queue}", "{core}" and "{slot}" stand for the
 * nouns of model/snapshot.h, and "{Queue}" and "{QUEUE}" for the same with capitals. */
#ifndef CLUSTERSTAT_MODEL_WORDS_H
#define CLUSTERSTAT_MODEL_WORDS_H

#include "clusterstat/model/snapshot.h"

/* Never for text that holds somebody's names, and never for a format. Without a snapshot the words
 * are the plain ones. May return `text` itself. */
const char *cs_worded(struct cs_arena *arena, const struct cs_snapshot *snapshot, const char *text);
/* Whether `typed` is that text, in any case and in any scheduler's words. */
bool cs_is_wording_of(const char *typed, const char *text);

#endif
