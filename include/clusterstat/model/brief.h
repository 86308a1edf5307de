/* Why a job waits, in the few words that a row of a table has room for. */
#ifndef CLUSTERSTAT_MODEL_BRIEF_H
#define CLUSTERSTAT_MODEL_BRIEF_H

#include "clusterstat/model/blocker.h"

struct cs_brief {
    enum cs_blocker_kind kind;
    enum cs_verdict verdict;
    const char *text; /* about twenty cells: "over the time limit". NULL: no cause is known. */
    bool is_final;    /* the figures have nothing to add to it */
    bool inferred;    /* as a blocker's */
};

/* The scheduler's word, where that settles the matter and where it does not. */
#define CS_FINAL_BRIEF(kind_, verdict_, text_)                                                     \
    ((struct cs_brief){CS_BLOCKER_##kind_, CS_##verdict_, (text_), true, false})
#define CS_OPEN_BRIEF(kind_, text_)                                                                \
    ((struct cs_brief){CS_BLOCKER_##kind_, CS_WAIT, (text_), false, false})
#define CS_NO_BRIEF ((struct cs_brief){CS_BLOCKER_UNKNOWN, CS_UNSURE, NULL, false, false})

#endif
