/* Everybody's recent submissions, which forecasts rest on; see doc/admins/cache.md. */
#ifndef CLUSTERSTAT_SESSION_SUBMISSIONS_H
#define CLUSTERSTAT_SESSION_SUBMISSIONS_H

#include "clusterstat/model/waits.h"
#include "clusterstat/session/session.h"

/* Finished, running and waiting jobs, in no order. Those that are held, or wait for a job or a
 * time, are left out, and an array's waiting tasks are one. It needs an occupancy with the job
 * list, and lasts as long as that and `arena` both do. Once in `config_ttl` it asks accounting,
 * for two seconds at most. Unless it is NULL, `no_accounting` is set to why that told nothing, as
 * a clause, or to NULL. */
struct cs_submissions cs_session_submissions(struct cs_arena *arena,
                                             const struct cs_session *session,
                                             const char **no_accounting);
/* For a timer's run, after the snapshot has been refreshed. */
void cs_session_feed_submissions(const struct cs_session *session);

#endif
