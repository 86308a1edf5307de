/* The questions about single jobs in any state: their pages, their logs, and waiting for them. */
#ifndef CLUSTERSTAT_SESSION_JOBS_H
#define CLUSTERSTAT_SESSION_JOBS_H

#include "clusterstat/match/job_page.h"
#include "clusterstat/session/session.h"

/* An id for which there is no page, or whose page may lack tasks. */
struct cs_missing_job {
    const char *id;
    const char *doubt; /* why it may exist all the same, as a clause; NULL: there is no such job */
};

struct cs_jobs_answer {
    /* In the order of the ids. An array has one, and a heterogeneous job one for each part. */
    struct cs_job_pages pages;
    CS_LIST(struct cs_missing_job) missing;
    struct cs_names warnings;
};

/* Asks the scheduler and accounting, and may take a few timeouts. Where those fail, what
 * cs_session_why() knows stands in. Fails only for a malformed id. */
int cs_session_jobs(struct cs_arena *arena, const struct cs_session *session, struct cs_names ids,
                    struct cs_jobs_answer *answer, struct cs_error *error);
/* The same once these jobs have ended, or it is clear that their end cannot be learnt. It needs
 * no job list, and leaves the session's clock behind. */
int cs_session_wait(struct cs_arena *arena, const struct cs_session *session, struct cs_names ids,
                    struct cs_jobs_answer *answer, struct cs_error *error);

/* The last `lines` of a job's output, and of its standard error if that is another file. For an
 * array, those of its first task that failed, or else runs, or else has ended. None unless the job
 * is the real caller's and has started. It asks the scheduler nothing, and gives up on a file
 * system after two seconds. */
struct cs_logs cs_session_logs(struct cs_arena *arena, const struct cs_session *session,
                               const struct cs_whole_job *job, size_t lines);
/* One of those again, to follow it. Only `path` and `is_errors` of `log` count. */
struct cs_log cs_log_read(struct cs_arena *arena, struct cs_log log, size_t lines);
/* The last `lines` in these bytes, without what carriage returns and escape sequences hide. */
struct cs_names cs_log_lines(struct cs_arena *arena, const char *bytes, size_t length,
                             size_t lines);

#endif
