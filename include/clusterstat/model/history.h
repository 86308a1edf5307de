/* One user's finished jobs, as they are kept from one run to the next. */
#ifndef CLUSTERSTAT_MODEL_HISTORY_H
#define CLUSTERSTAT_MODEL_HISTORY_H

#include "clusterstat/model/life.h"

struct cs_history {
    struct cs_lives lives; /* the last to end first */
    /* Accounting has told of all that ended between these; both are 0 if it has never answered. */
    int64_t since, until;
};

#endif
