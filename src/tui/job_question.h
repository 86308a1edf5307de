/* What a child process sends about one job. */
#ifndef CLUSTERSTAT_TUI_JOB_QUESTION_H
#define CLUSTERSTAT_TUI_JOB_QUESTION_H

#include "clusterstat/session/session.h"

/* The pages of a message. */
enum {
    CS_JOB_TEXT,
    CS_JOB_IS_OVER, /* has a line if the job has ended, so that asking again tells nothing */
    CS_JOB_LOGS     /* and on: each log, with its title as the first line */
};

struct cs_job_question {
    const struct cs_session *session;
    const char *id;
    bool ascii;
};

/* Work for cs_child_start(), with a cs_job_question. The first sends one page. The second goes on
 * to send a message whenever a log has changed. */
bool cs_send_why(const void *context, int fd);
bool cs_send_job_page(const void *context, int fd);

#endif
