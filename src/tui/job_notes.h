/* What a child process finds out about the viewer's jobs: why they wait and when they will likely
 * start, how far their arrays have got, and what a scheduler leaves out of its job list. */
#ifndef CLUSTERSTAT_TUI_JOB_NOTES_H
#define CLUSTERSTAT_TUI_JOB_NOTES_H

#include "child.h"
#include "view.h"

/* A time is 0 and a count CS_UNKNOWN where it is not known. */
struct cs_job_note {
    uint64_t listed_as; /* a hash of what was said of its wait; the note holds while that does */
    struct cs_brief brief;
    const char *awaits, *summary; /* may be NULL */
    int64_t likely, not_before, start, end;
    int64_t cores, gpus;
    bool wants_gpus;
    int64_t tasks, done, failed, cancelled; /* of an array */
    int64_t ended;                          /* its tasks whose outcome is not known */
};

/* Starts zeroed. */
struct cs_job_notes {
    struct cs_child child;
    struct cs_arena *arena;          /* of these three; NULL until there is an answer */
    struct cs_map waiting, progress; /* by the id of a job or an array */
    struct cs_page caveats;          /* on what the forecasts are worth */
    bool asked;
    uint64_t generation; /* of the scene that was last asked in */
    double asked_at;     /* by cs_monotonic_seconds() */
};

/* Asks at most once a period. Gives the descriptor on which an answer is awaited, or -1. */
int cs_job_notes_ask(struct cs_job_notes *notes, const struct cs_scene *scene);
/* Once that is readable. It frees the former notes, and a failure leaves none. */
void cs_job_notes_take(struct cs_job_notes *notes);
void cs_job_notes_free(struct cs_job_notes *notes);

/* For a pending row of the viewer's. NULL if there is none, or the row has changed since. */
const struct cs_job_note *cs_note_on_wait(const struct cs_job_notes *notes,
                                          const struct cs_job *job);

#endif
