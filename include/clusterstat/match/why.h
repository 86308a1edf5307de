/* Why jobs wait, when they may start, and what would start them now. */
#ifndef CLUSTERSTAT_MATCH_WHY_H
#define CLUSTERSTAT_MATCH_WHY_H

#include "clusterstat/match/match.h"
#include "clusterstat/model/brief.h"
#include "clusterstat/model/inquiry.h"

/* A change that the matcher has found to start the job now. */
struct cs_advice {
    const char *text; /* "2 a100 fit on a100-04 now" */
    unsigned changes; /* enum cs_change */
    const struct cs_request *request;
    /* The caller's to fill, through the backend: a command, or else options to submit with. */
    struct cs_names command, submit;
};

struct cs_explanation {
    const struct cs_job_detail *detail;
    const struct cs_job *listed; /* its pending row in the job list, or NULL */
    const char *verdict_name;    /* "wait", "action", "never", "unknown" or "not_pending" */
    const char *summary;         /* a sentence that starts "Job 47 " */
    /* The rest is for a pending job. Jobs with equal `cause` wait for the same reasons. */
    size_t cause;
    enum cs_verdict verdict;
    struct cs_blockers blockers;
    const struct cs_match *match; /* for its funnel and its closest hosts */
    int64_t jobs_ahead;           /* that compete for the same hosts; may be CS_UNKNOWN */
    struct cs_names first_ahead;  /* the ids of a few of them */
    const int64_t *ahead_by_tier; /* by enum cs_tier; NULL without a policy or a count */
    int64_t preemption_due;       /* by the policy, where the match's `reclaim` applies; else 0 */
    const char *priority;         /* with fair share, where that is the cause; else NULL */
    int64_t start;                /* 0: not known */
    bool start_is_schedulers;     /* else it is when room appears if jobs use their limits */
    CS_LIST(struct cs_advice) advice; /* the smallest change first */
    bool advice_was_sought;
    struct cs_names hints; /* sentences */
    /* The session's to fill, as in a cs_fit. */
    struct cs_forecast forecast;
    const char *forecast_caveat;
    struct cs_sooners sooner;
};

struct cs_explanations {
    struct cs_explanation *at;
    size_t count;
};

/* Both take what the scheduler has `said` in the job list, and give a final brief. The first is for
 * a pending row of that list, and the second for the explanation of a pending job. */
struct cs_brief cs_brief_of_row(struct cs_matcher *matcher, const struct cs_job *job,
                                struct cs_brief said);
struct cs_brief cs_brief_of_explanation(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                        const struct cs_explanation *why, struct cs_brief said);
/* Of a job's unmet dependencies, the one that decides; NULL if it has none. */
const struct cs_dependency *cs_awaited(const struct cs_job_detail *detail);

/* How to learn the groups of a job's owner who is not the viewer; NULL leaves them unknown. */
typedef struct cs_viewer cs_viewer_finder(struct cs_arena *arena, const char *name);

/* One for each of the details that was asked for, in their order. Advice is sought for the first
 * job of each cause, and for no more than the first twenty causes. */
struct cs_explanations cs_explain(struct cs_arena *arena, const struct cs_occupancy *occupancy,
                                  const struct cs_job_details *details,
                                  cs_viewer_finder *find_viewer);

#endif
