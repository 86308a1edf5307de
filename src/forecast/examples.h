/* Past submissions, each described as things stood when it came. A job is expected to wait as
 * those most like it did. */
#ifndef CLUSTERSTAT_FORECAST_EXAMPLES_H
#define CLUSTERSTAT_FORECAST_EXAMPLES_H

#include "plan.h"

#define CS_MOST_EXAMPLES 1536
#define CS_AT_ONCE (2 * CS_MINUTE) /* a job that starts within this has not had to wait */

/* Seconds from now. */
struct cs_estimate {
    double likely, by;
    int64_t samples;
};

struct cs_examples *cs_examples_new(struct cs_arena *arena);

/* `plan` is NULL where the other jobs are not known. Then only the job's own figures are compared,
 * and without samples the estimate says nothing. With `must_wait`, it is for the case that the job
 * does not start at once. */
struct cs_estimate cs_estimate_wait(const struct cs_examples *examples,
                                    const struct cs_state *state, const struct cs_replayed *job,
                                    const struct cs_plan *plan, bool must_wait);

/* The same for a job that is being submitted, which becomes an example in place of the oldest.
 * Whether it keeps its bound moves later bounds. */
struct cs_estimate cs_examples_add(struct cs_examples *examples, const struct cs_state *state,
                                   const struct cs_replayed *job, const struct cs_plan *plan,
                                   bool must_wait);

struct cs_track_record cs_examples_track_record(const struct cs_examples *examples, int64_t now);

#endif
