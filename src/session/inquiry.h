/* What the questions about single jobs share. */
#ifndef CLUSTERSTAT_SESSION_INQUIRY_H
#define CLUSTERSTAT_SESSION_INQUIRY_H

#include "clusterstat/backend/life_ops.h"
#include "clusterstat/session/jobs.h"

/* inquiry.c */

const struct cs_backend *cs_session_backend(const struct cs_session *session);
int cs_check_job_ids(const struct cs_session *session, struct cs_names ids, struct cs_error *error);
/* A collection for one question to the backend. Unless it is `patient`, it gives a scheduler that
 * has just been silent only a few seconds. End it if this succeeds. */
int cs_inquiry_begin(const struct cs_session *session, bool patient,
                     struct cs_collection *collection, struct cs_error *error);
void cs_inquiry_end(const struct cs_session *session, struct cs_collection *collection);

/* history.c */

/* The viewer's jobs of the last so many seconds. An optional reading takes two seconds at most. */
int cs_read_history(struct cs_arena *arena, const struct cs_session *session, int64_t seconds,
                    bool is_optional, struct cs_life_reading *reading, struct cs_error *error);
/* Has the next look at the history include a job that has just ended. */
void cs_note_ending(struct cs_arena *arena, const struct cs_session *session);

/* why.c */

/* Fills in the advice's command, or else its options to submit with. */
void cs_format_advice(struct cs_arena *arena, const struct cs_session *session,
                      const struct cs_job_detail *detail, struct cs_advice *advice);

/* jobs.c */

/* CS_LIFE_USE is for a user who is looking, so it is not patient. On failure `reading` is empty. */
int cs_read_lives(struct cs_arena *arena, const struct cs_session *session, struct cs_names ids,
                  enum cs_life_depth depth, struct cs_life_reading *reading,
                  struct cs_error *error);
/* Copies of those that the id names. */
struct cs_lives cs_lives_named(struct cs_arena *arena, struct cs_lives lives, const char *id);
/* Whether it is an array of which tasks may have been forgotten before `first_read`. */
bool cs_may_lack_tasks(const struct cs_life_reading *reading, const struct cs_whole_job *job,
                       int64_t first_read);
/* Adds the pages for what one id names. */
void cs_add_job_pages(struct cs_arena *arena, const struct cs_session *session, const char *id,
                      struct cs_lives lives, struct cs_explanations why,
                      struct cs_job_pages *pages);

#endif
