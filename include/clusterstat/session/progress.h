/* What a table of jobs can tell beyond the fields of the job list. */
#ifndef CLUSTERSTAT_SESSION_PROGRESS_H
#define CLUSTERSTAT_SESSION_PROGRESS_H

#include "clusterstat/model/whole_job.h"
#include "clusterstat/session/session.h"

/* The scheduler's own word on a pending row of the job list; see `brief` of cs_job_ops. */
struct cs_brief cs_session_brief(struct cs_arena *arena, const struct cs_session *session,
                                 const struct cs_job *job);

/* One for each id of a job or an array, with no use, advice or explanation. Its life's `id` is NULL
 * where nothing is known of it. An array that may lack some ended tasks has none of them. It asks
 * the scheduler and accounting. */
const struct cs_whole_job *
cs_session_progress(struct cs_arena *arena, const struct cs_session *session, struct cs_names ids);

#endif
