/* What the answers of --fit and --check are made with. */
#ifndef CLUSTERSTAT_SESSION_FITS_H
#define CLUSTERSTAT_SESSION_FITS_H

#include "clusterstat/session/session.h"

/* One request that is being answered. */
struct cs_question {
    struct cs_arena *arena;
    const struct cs_session *session;
    const struct cs_occupancy *occupancy;
    const struct cs_job_ops *job_ops;
    const struct cs_request *request; /* as it was read */
    bool is_spec;
    struct cs_matcher *matcher; /* the answer's */
    struct cs_names options;    /* a script's, for dry runs */

    struct cs_dry_run_plan plan;
    struct cs_source *source; /* NULL until the first dry run */
    int dry_runs;
};

/* fit.c */

/* Completes an answer that has its script and request. */
void cs_answer_script(struct cs_arena *arena, const struct cs_session *session,
                      struct cs_fit_answer *answer);

/* misspelt.c */

void cs_note_misspelt_names(struct cs_arena *arena, const struct cs_session *session,
                            struct cs_fit_answer *answer);

/* fits.c */

/* Appends the request as the backend shapes it for that queue, yet to be judged. */
struct cs_fit *cs_add_fit(const struct cs_question *question, struct cs_fits *fits,
                          const struct cs_request *request, const char *queue);
/* The options that submit it to that queue under this account and QOS. */
struct cs_names cs_options_under(const struct cs_question *question, const char *queue,
                                 const char *account, const char *qos);
/* cs_fit_all(), after which the options name an account or QOS that the matcher chose. */
void cs_judge_fits(const struct cs_question *question, struct cs_fits fits);
struct cs_fit cs_fit_nowhere(struct cs_arena *arena, enum cs_verdict verdict, const char *text);

/* dry_run.c */

struct cs_question cs_question_begin(struct cs_arena *arena, const struct cs_session *session,
                                     struct cs_fit_answer *answer, bool is_spec);
void cs_question_end(struct cs_question *question);
/* Counts one, opens the source, and fills the order's name and options: the script's, then these.
 * False where none may be made, and `run` then says why. */
bool cs_begin_dry_run(struct cs_question *question, struct cs_names options,
                      struct cs_dry_run_order *order, struct cs_dry_run *run);
/* With the script's options and then these. Where none is made it has failed, and its message is
 * why. */
struct cs_dry_run cs_make_dry_run(struct cs_question *question, struct cs_names options);
/* Lets the scheduler's word overrule a verdict, or adds a caveat. */
void cs_apply_dry_run(const struct cs_question *question, struct cs_fit *fit,
                      const struct cs_dry_run *run);
/* Makes dry runs for the best of these judged fits, and sorts them again. */
void cs_confirm_fits(struct cs_question *question, struct cs_fits fits);

/* rulings.c: in place of cs_make_dry_run() and cs_confirm_fits(), for a backend that has `rule`. */

static inline bool cs_asks_for_rulings(const struct cs_question *question)
{
    return question->job_ops->rule && question->plan.subject && !question->plan.obstacle;
}

struct cs_dry_run cs_rule_on_script(struct cs_question *question);
/* Both judge the fits and sort them: by a ruling that is about them all, or by asking about each of
 * the best, down to the verdict `worst`. */
void cs_judge_by_ruling(struct cs_question *question, struct cs_fits fits,
                        const struct cs_ruling *ruling);
void cs_rule_on_fits(struct cs_question *question, struct cs_fits fits, enum cs_verdict worst);
/* Whether it lacks room, and the scheduler has not said that it could ever run there. */
bool cs_is_only_supposed_to_run(const struct cs_fit *fit);

#endif
