/* What a front end may ask. A session holds one run's settings and its data, and has one function
 * for each question. Nothing here prints: trouble is an error, or a warning in a list. */
#ifndef CLUSTERSTAT_SESSION_SESSION_H
#define CLUSTERSTAT_SESSION_SESSION_H

#include "clusterstat/backend/command_line.h"
#include "clusterstat/cache/cache.h"
#include "clusterstat/config/settings.h"
#include "clusterstat/match/why.h"
#include "clusterstat/occupancy/rank.h"

/* The options of these names, as typed. NULL where one was not given, and "" for a flag. */
struct cs_session_options {
    const char *backend, *cluster, *from, *demo, *capture, *timeout, *as;
    const char *config, *cache_dir, *no_cache;
    struct cs_names queues; /* a hidden queue is shown if it is named */
};

/* Starts zeroed, but for `arena` and `options`. */
struct cs_session {
    struct cs_arena *arena;
    struct cs_session_options options;
    struct cs_names warnings;

    /* Either may be set at the start. A capture goes into the first in place of its directory. The
     * second is replayed in place of the directory of `from`, and with `settings` as they are. */
    struct cs_recording *capture_in_memory;
    const struct cs_recording *replay_from_memory;

    /* Set by cs_session_prepare(). */
    struct cs_settings settings;
    struct cs_cache_options cache; /* how to reach the scheduler, with or without the cache */
    struct cs_source *replay;      /* NULL: the scheduler is asked */
    const char *replay_dir;
    struct cs_viewer viewer;

    /* What the questions are answered from. */
    struct cs_snapshot *snapshot;
    struct cs_occupancy *occupancy;

    /* With `keep_recording`, a capture takes in later questions too, until it is stopped. */
    bool keep_recording;
    struct cs_source *recording;

    /* The user has asked one question explicitly, so a dry run may be made for it. */
    bool may_dry_run;
};

/* Reads the YAML files and checks the options, without asking the scheduler. */
int cs_session_prepare(struct cs_session *session, struct cs_error *error);
/* Sets only the timeout, which is `seconds` unless an option gives it. Reads no file. */
int cs_session_set_timeout(struct cs_session *session, int64_t seconds, struct cs_error *error);
void cs_session_end(struct cs_session *session); /* frees its arena too */
void cs_session_warn(struct cs_session *session, const char *format, ...) CS_PRINTF(2, 3);
/* Another source of the replay's answers, for cs_source_free(). */
struct cs_source *cs_session_open_replay(const struct cs_session *session, struct cs_error *error);
struct cs_names cs_sample_names(struct cs_arena *arena); /* those that `demo` may name */

/* Getting data. */

/* Adds parts to the session's snapshot. One that the request can do without becomes a warning. */
int cs_session_fill(struct cs_session *session, struct cs_cache_request request,
                    struct cs_error *error);
/* Makes the occupancy anew from the snapshot. */
void cs_session_analyse(struct cs_session *session);
/* The same, and adds the occupancy's warnings to the session's. */
void cs_session_update(struct cs_session *session);
/* Adds the job list and updates, if the list can be had in a moment. */
void cs_session_try_for_jobs(struct cs_session *session);
/* Brings the cache up to date, as a site's timer does. Fails if any part stays stale. */
int cs_session_refresh(struct cs_session *session, struct cs_error *error);
/* Completes a capture, if one is open. */
int cs_session_stop_recording(struct cs_session *session, struct cs_error *error);

/* For a front end that reloads, these two give a whole snapshot that is not yet the session's, with
 * the session's warnings in it. The first may take until the timeout, and is NULL on failure. */
struct cs_snapshot *cs_session_fetch(struct cs_session *session, enum cs_own_jobs own_jobs,
                                     struct cs_error *error);
/* What the cache holds, however old, or NULL. It asks the scheduler nothing. */
struct cs_snapshot *cs_session_recall(struct cs_session *session);
/* Takes a snapshot over in place of the session's, and analyses it. */
void cs_session_adopt(struct cs_session *session, struct cs_snapshot *snapshot);
/* The seconds for which data is fresh; 0 in a replay, whose clock stands still. */
int64_t cs_session_period(const struct cs_session *session);

/* Questions. They need an occupancy, and an answer lasts as long as that and `arena` both do. */

/* Where a request from cs_spec_parse() would start. */
struct cs_fit_answer cs_session_fit(struct cs_arena *arena, const struct cs_session *session,
                                    const struct cs_request *request);

/* What is typed for --fit: a spec, a submit command's options, or its whole line. */
struct cs_typed_request {
    const struct cs_request *spec; /* NULL: it is the line */
    struct cs_command_line line;
};

/* This needs no session. */
int cs_typed_request_parse(struct cs_arena *arena, const char *text, struct cs_typed_request *typed,
                           struct cs_error *error);
/* Options alone that name no queue are tried in each, as a spec is. Any other line is judged as it
 * is written, with the script that it names. On failure, the answer has only its notes. */
int cs_session_fit_typed(struct cs_arena *arena, const struct cs_session *session,
                         const struct cs_typed_request *typed, struct cs_fit_answer *answer,
                         struct cs_error *error);
/* The same for a job script's text, with options that override it. `path` may be NULL. */
int cs_session_check(struct cs_arena *arena, const struct cs_session *session, const char *path,
                     const char *text, struct cs_names options, struct cs_fit_answer *answer,
                     struct cs_error *error);
/* For a name that is not known: the queues to offer, and a clause that offers nodes. */
struct cs_names cs_session_queue_names(struct cs_arena *arena, const struct cs_session *session);
const char *cs_session_suggest_node(struct cs_arena *arena, const struct cs_session *session,
                                    const char *name);
/* The backend's plan, with this session's own obstacles. */
struct cs_dry_run_plan cs_session_dry_run_plan(struct cs_arena *arena,
                                               const struct cs_session *session);

struct cs_why_answer {
    struct cs_explanations explanations;  /* their advice has its commands */
    const struct cs_job_details *details; /* with those of the jobs that these depend on */
    struct cs_names unknown;              /* the ids that name no job */
    bool unanswered; /* the scheduler gave no details, so those jobs may exist all the same */
    struct cs_names warnings;
};

/* Why these jobs wait or, with no ids, the viewer's. It asks the scheduler, and may take until the
 * timeout. Where there are no details, the job list stands in. Fails only for a malformed id. */
int cs_session_why(struct cs_arena *arena, const struct cs_session *session, struct cs_names ids,
                   struct cs_why_answer *answer, struct cs_error *error);
/* The same without the hint from earlier jobs' use of GPUs, for which accounting is asked. */
int cs_session_explain(struct cs_arena *arena, const struct cs_session *session,
                       struct cs_names ids, struct cs_why_answer *answer, struct cs_error *error);

/* The order in which to try the queues in `list`, or else the site's, or else all that have GPUs.
 * With `only_first`, just one. It gets its own data, and fails only if there is none and no queue
 * is named. */
int cs_session_rank(struct cs_session *session, const char *list, bool only_first,
                    struct cs_ranking *ranking, struct cs_error *error);

#endif
