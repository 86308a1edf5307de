/* What every backend builds on. No other layer needs it. */
#ifndef CLUSTERSTAT_BACKEND_SHARED_H
#define CLUSTERSTAT_BACKEND_SHARED_H

#include "clusterstat/backend/job_env.h"
#include "clusterstat/backend/job_ops.h"
#include "clusterstat/base/pool.h"
#include "clusterstat/base/ranges.h"
#include "clusterstat/base/scan.h"
#include "clusterstat/base/text.h"
#include "clusterstat/model/history.h"

/* parse.c: from commands' output to the model. */

/* Fails if the output stops in mid-line, whatever the exit status. */
int cs_check_last_line(const struct cs_answer *answer, struct cs_error *error);
/* Fails unless the command succeeded and its output ends with a whole line, or is empty. */
int cs_check_whole(const struct cs_answer *answer, struct cs_error *error);
/* A copy of such an output for a parser to cut up; NULL on failure. */
char *cs_whole_output(struct cs_arena *arena, const struct cs_answer *answer,
                      struct cs_error *error);
/* "2026-12-25T19:34:25" and whatever follows, in the zone of the commands; 0 if it is no time. */
int64_t cs_read_local_time(struct cs_source *source, const char *text);
/* A number such as a load, in any locale and rounded down to 1/`parts`; -1 if it is none. */
double cs_read_decimal(const char *text, int64_t parts);
/* Appends a rule about `names`, which are all of one kind. Interns the strings. */
void cs_add_rule(struct cs_arena *arena, struct cs_rules *rules, const char *label, bool deny,
                 enum cs_principal_kind kind, struct cs_names names);
/* Gives a copy of a request `needs` and `unevaluated` of its own, which may then be changed. */
void cs_request_unshare(struct cs_arena *arena, struct cs_request *request);
/* Appends a finished job, unless it tells of neither a wait nor a run. Copies the strings. */
void cs_add_submission(struct cs_arena *arena, struct cs_submissions *list,
                       const struct cs_life *life, const char *gpu_type);

/* A row of a backend's table of pending reasons. See cs_job_detail's `hint`. */
struct cs_reason {
    const char *pattern; /* each backend matches it in its own way */
    enum cs_blocker_kind kind;
    enum cs_verdict verdict;
    const char *text;
    bool is_proof;
};
#define CS_HINT(kind, verdict, text) CS_BLOCKER_##kind, CS_##verdict, text, false
#define CS_PROOF(kind, verdict, text) CS_BLOCKER_##kind, CS_##verdict, text, true
void cs_set_hint(struct cs_job_detail *detail, struct cs_reason reason);

/* format.c: command lines, both those that we run and those that we suggest. */

#define CS_ARGV(...) ((const char *const[]){__VA_ARGS__, NULL})
/* `first`, which ends in NULL, and then `more`, as one list that ends in NULL. */
const char *const *cs_argv(struct cs_arena *arena, const char *const *first, struct cs_names more);
/* Adds an option and its value as two words, or nothing if the value is NULL. */
void cs_add_option(struct cs_arena *arena, struct cs_names *words, const char *option,
                   const char *value);
const char *cs_join_or_null(struct cs_arena *arena, struct cs_names names, const char *separator);
/* In the largest of `units` that divides it. They go up from bytes by 1024, and end in NULL. */
const char *cs_exact_size_text(struct cs_arena *arena, int64_t bytes, const char *const *units);
const char *cs_clock_text(struct cs_arena *arena, int64_t seconds); /* "04:00:00", "100:00:00" */

/* Where an option stands. Neither names line 0, which is the command line. */
int cs_blame_line(struct cs_error *error, size_t line);         /* "line 3: ", and gives -1 */
const char *cs_line_label(struct cs_arena *arena, size_t line); /* "Line 3: " */

static inline int64_t cs_divide_up(int64_t amount, int64_t parts)
{
    return amount / parts + (amount % parts != 0);
}

/* dependencies.c: the walk from the jobs that were asked about to all that they wait for. */

/* Starts zeroed but for its arena. */
struct cs_walk {
    struct cs_arena *arena;
    struct cs_names awaited; /* each id once, in the order met */
    struct cs_map seen;
};

void cs_walk_add(struct cs_walk *walk, const char *id); /* keeps the pointer; ignores NULL */
/* Offers each awaited id to `take`, which tells whether it knows that job, and adds to the walk
 * what the job waits for. Gives the unknown ids. Once those have been fetched, call it again: every
 * id is then offered anew. */
struct cs_names cs_walk_follow(struct cs_walk *walk, bool (*take)(void *context, const char *id),
                               void *context);

#endif
