/* Where a backend's answers come from: live commands, side by side, or a recording of them.
 * A backend learns of the outside world only through this, so a replay gives the same result. */
#ifndef CLUSTERSTAT_SOURCE_SOURCE_H
#define CLUSTERSTAT_SOURCE_SOURCE_H

#include "clusterstat/base/error.h"
#include "clusterstat/base/units.h"
#include "clusterstat/model/access.h"

struct cs_source;
struct cs_recording;

/* In the name of a query about a new job. A replay finds its answer by the command, since another
 * question gives that name to another job. */
#define CS_DRY_RUN_QUERY ".dry-run-"

struct cs_query {
    /* Logical, and the key in a capture, so it never changes once released: "slurm.nodes". */
    const char *name;
    const char *const *argv; /* ends in NULL; argv[0] is looked for on the PATH */
    /* Ends in NULL; may be NULL. The command gets LC_ALL=C, the few variables that any program
     * needs (PATH, HOME, USER, TZ, LD_LIBRARY_PATH and the like), and these: "NAME=value" sets
     * one, "NAME" or "PREFIX*" passes the caller's on, and "-NAME" takes one back. */
    const char *const *environment;
    /* May be NULL. For a name that several schedulers use: a command that only the right one
     * has. Directories that hold it are searched first; if none does, argv[0] is not found. */
    const char *beside;
    /* May be NULL. Takes what is private out of the output, in place, before that is recorded or
     * parsed, and gives the new length. */
    size_t (*redact)(char *out);
    bool has_long_errors; /* its answer is on standard error, so up to 64 MiB of that are kept */
};

enum cs_outcome {
    CS_EXITED,    /* with `status`, which may not be 0 */
    CS_NOT_FOUND, /* no such command or file; in a replay, not recorded */
    CS_TIMED_OUT,
    CS_TOO_LARGE,
    CS_BROKEN, /* killed by a signal, or could not be started */
};

/* Lives as long as the source. */
struct cs_answer {
    const char *name;
    const char *command; /* for messages: quoted, and shortened if long */
    bool is_file;        /* then `command` is its path */
    enum cs_outcome outcome;
    int status;
    char *out; /* ends in NUL, and holds no other; a parser may cut it up in place */
    size_t out_length;
    size_t earlier;  /* bytes before `out`, which went in pieces */
    bool is_partial; /* one of those pieces: the command still runs */
    const char *err; /* its first 16 KiB; for CS_BROKEN, the cause comes first */
    double seconds;
};

struct cs_source_options {
    double timeout;          /* seconds, for all commands together, from cs_source_live(); 0: 15 */
    double deadline;         /* if longer, it replaces `timeout` for all but optional queries */
    const char *command_dir; /* searched before the PATH; may be NULL */
    struct cs_names passed_variables; /* names that every command gets from our environment */
    const char *capture_dir;          /* record here; may be NULL */
    struct cs_recording *recording;   /* if set, record in this instead */
    size_t size_limit;                /* bytes from one command; 0: 4 GiB */
    /* May be NULL. Called once, just before `timeout` is over, if a command goes on past it. `why`
     * names the command, with what it has complained of so far. */
    void (*on_late)(void *context, const char *why);
    void *context;
};

/* Both return NULL with *error set if the directory will not do. */
struct cs_source *cs_source_live(const struct cs_source_options *options, struct cs_error *error);
struct cs_source *cs_source_replay(const char *dir, struct cs_error *error);
/* The real directory of the command that would be run for this query, or NULL if there is none. */
const char *cs_source_command_home(struct cs_arena *arena, const struct cs_source_options *options,
                                   const struct cs_query *query);
/* Completes a capture, noting the backend that answered (or NULL). It waits for the queries
 * that are still running. Does nothing without a capture. */
int cs_source_finish_capture(struct cs_source *source, const char *scheduler,
                             struct cs_error *error);
/* Ends whatever still runs, with its descendants. Takes NULL. */
void cs_source_free(struct cs_source *source);

/* Starts a command without waiting; the query is copied. A name that was started before is not
 * run again. */
void cs_source_start(struct cs_source *source, const struct cs_query *query);
/* Waits for a started query, reading from the others meanwhile. Never NULL. */
struct cs_answer *cs_source_wait(struct cs_source *source, const char *name);
struct cs_answer *cs_source_ask(struct cs_source *source, const struct cs_query *query); /* both */
/* For a query that the configuration or the hosts can do without. It times out after two thirds of
 * the timeout, so that there is still time for an answer. */
struct cs_answer *cs_source_ask_optional(struct cs_source *source, const struct cs_query *query);
/* Lets the queries that have been waited for be asked anew. Their answers stay valid. */
void cs_source_forget(struct cs_source *source);
/* Waits until this query has ended (true), or else all the others have (false). */
bool cs_source_ends_before_the_rest(struct cs_source *source, const char *name);
/* Answers a query, which has not been started, with its share of another's output: a copy of `out`.
 * It counts as no command, and only the other is recorded. */
void cs_source_provide(struct cs_source *source, const struct cs_query *query, int status,
                       const char *out, const char *err);
/* Like cs_source_wait(), for an output's only reader, who can then parse while the command writes.
 * Until it has ended, this gives pieces that end in `ending` and last until the next call; then its
 * answer, with the rest. A short, redacted, captured or replayed output comes whole. */
struct cs_answer *cs_source_next_piece(struct cs_source *source, const char *name,
                                       const char *ending);
/* An output or a piece, for its last reader to cut up. It is copied only while a capture is made,
 * which --why goes on to read. Waited for again, a replay's is loaded anew; a live one is broken.
 */
char *cs_source_spend(struct cs_source *source, const struct cs_answer *answer);
/* Frees spent outputs, but not a failed command's. `out` is then NULL, and `out_length` stays. */
void cs_source_free_spent(struct cs_source *source);
/* Waits until one of these started queries has ended, and gives its index. */
size_t cs_source_wait_any(struct cs_source *source, const char *const *names, size_t count);
/* The same, but gives `count` once `seconds` have passed. */
size_t cs_source_wait_any_for(struct cs_source *source, const char *const *names, size_t count,
                              double seconds);
/* Ends and forgets a query that is no longer needed, unless it has been waited for. */
void cs_source_cancel(struct cs_source *source, const char *name);
/* A small regular file, recorded under `name` like a command's output. `path` may be NULL. */
struct cs_answer *cs_source_read_file(struct cs_source *source, const char *name, const char *path);

struct cs_line_filter {
    /* Gives what to record of a line, which it may cut up; NULL for nothing. */
    const char *(*keep)(struct cs_line_filter *filter, char *line);
    bool has_enough; /* for `keep` to set */
};

/* Offers the whole lines of a regular file of any size, from the last one up, until the filter has
 * enough or the time is over. The answer holds only what was kept, and a replay offers that. Each
 * call reads anew. */
struct cs_answer *cs_source_read_backwards(struct cs_source *source, const char *name,
                                           const char *path, struct cs_line_filter *filter);

/* Keeps this program's answers from now on, to be lent on a host that is refused it. */
void cs_source_keep(struct cs_source *source, const char *program);
const char *cs_source_kept(const struct cs_source *source, size_t *length);
/* Takes a copy of such bytes, which are untrusted. A query that is refused then gets the answer of
 * its name from them, and a capture records that. */
void cs_source_lend(struct cs_source *source, const char *bytes, size_t length);
size_t cs_source_borrowed(const struct cs_source *source); /* answers, so far */

static inline int64_t cs_answer_bytes(const struct cs_answer *answer)
{
    return (int64_t)(answer->earlier + answer->out_length);
}

/* 0 if it exited with 0. Otherwise -1, and the command with its own words or its fate. */
int cs_answer_check(const struct cs_answer *answer, struct cs_error *error);

/* Whether the command is missing or kept from this user, so that asking again would not help. */
bool cs_answer_is_refusal(const struct cs_answer *answer);

/* As they were when a replay was recorded. */
int64_t cs_source_now(const struct cs_source *source);
const struct cs_viewer *cs_source_caller(const struct cs_source *source);
/* A wall-clock time in the zone that the commands ran in, in seconds since the epoch; 0 if it
 * is no date. Quick enough to call for every job. */
int64_t cs_source_local_time(struct cs_source *source, int year, int month, int day, int hour,
                             int minute, int second);
/* Six random letters and digits, a letter first, for separators that no user can guess. */
const char *cs_source_token(const struct cs_source *source);
/* The backend that a replay was recorded with, else NULL. */
const char *cs_source_scheduler(const struct cs_source *source);
bool cs_source_is_replay(const struct cs_source *source);
bool cs_source_has_dry_runs(const struct cs_source *source); /* among those recorded */
bool cs_source_is_capturing(const struct cs_source *source);
/* The answers so far, in the order asked; NULL past the last. */
const struct cs_answer *cs_source_answer(const struct cs_source *source, size_t index);

#endif
