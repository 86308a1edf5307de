/* The questions about the viewer's finished jobs. They need an occupancy. */
#ifndef CLUSTERSTAT_SESSION_HISTORY_H
#define CLUSTERSTAT_SESSION_HISTORY_H

#include "clusterstat/match/job_page.h"
#include "clusterstat/session/session.h"

#define CS_DEFAULT_SINCE (7 * CS_DAY)

struct cs_history_answer {
    struct cs_lives lives; /* the last to end first */
    struct cs_names warnings;
};

/* The jobs that ended in the last so many seconds. It may take until the timeout. Fails if nothing
 * answered and nothing is stored. */
int cs_session_history(struct cs_arena *arena, const struct cs_session *session, int64_t seconds,
                       struct cs_history_answer *answer, struct cs_error *error);
/* Those of them that are stored. It asks nobody. */
struct cs_lives cs_session_stored_history(struct cs_arena *arena, const struct cs_session *session,
                                          int64_t seconds);

/* These add what the viewer's past jobs advise: to the pages of their finished jobs, and to the
 * answer about a script. They give accounting two seconds, and add
 * nothing in an outage. */
void cs_session_advise_jobs(struct cs_arena *arena, const struct cs_session *session,
                            struct cs_job_pages pages);
void cs_session_advise_script(struct cs_arena *arena, const struct cs_session *session,
                              struct cs_fit_answer *answer);
/* Likewise, a hint for the viewer's jobs that wait for GPUs which their namesakes did without. */
void cs_session_hint_at_gpus(struct cs_arena *arena, const struct cs_session *session,
                             struct cs_explanations explanations);

#endif
