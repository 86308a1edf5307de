/* All that is told of one job, in any state. */
#ifndef CLUSTERSTAT_MATCH_JOB_PAGE_H
#define CLUSTERSTAT_MATCH_JOB_PAGE_H

#include "clusterstat/match/why.h"
#include "clusterstat/model/whole_job.h"

/* The end of a file that a job writes. */
struct cs_log {
    const char *path;
    bool is_errors;        /* it is the standard error, apart from the output */
    const char *problem;   /* why there are no lines, as a clause: "it does not exist"; or NULL */
    bool timed_out;        /* that is the problem */
    struct cs_names lines; /* as a terminal would have left them, but not yet printable */
    int64_t modified;
};

struct cs_logs {
    struct cs_log *at;
    size_t count;
};

struct cs_job_page {
    struct cs_whole_job job;
    struct cs_explanations why; /* of it, or of its tasks, where they wait */
    struct cs_names cancel;     /* the command, for the viewer's job that has not ended */
    /* The submit options that run the tasks again that did not complete; one set a submission. */
    CS_LIST(struct cs_names) resubmit;
    struct cs_life_advices advice;
    struct cs_logs logs; /* empty until they are read */
};

struct cs_job_pages {
    struct cs_job_page *at;
    size_t count;
};

#endif
