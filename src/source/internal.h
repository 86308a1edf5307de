/* What the files of the source layer share. */
#ifndef CLUSTERSTAT_SOURCE_INTERNAL_H
#define CLUSTERSTAT_SOURCE_INTERNAL_H

#include "clusterstat/base/map.h"
#include "clusterstat/source/source.h"
#include "index.h"
#include "process.h"

/* `bytes` is from malloc(), and may be NULL. */
struct cs_buffer {
    char *bytes;
    size_t length, capacity;
};

enum cs_call_state {
    CS_CALL_RUNNING,
    CS_CALL_ENDED,
    CS_CALL_DELIVERED, /* a parser may have cut it up by now */
    CS_CALL_CANCELLED,
};

/* One query, from its start to its answer. */
struct cs_call {
    enum cs_call_state state;
    struct cs_answer answer;
    const char *command; /* in full; may be NULL */
    size_t (*redact)(char *out);
    bool spent; /* a parser has cut up the output */
    bool has_long_errors;
    bool provided; /* no command ran for it */
    struct cs_buffer out, err;
    struct cs_answer piece;      /* the last one given; its `out` is from malloc() */
    double piece_given, parsing; /* when, and the seconds spent on all pieces */
    struct cs_process process;
    struct cs_fate ending;
    bool exited;
    double started;
    double active; /* when it last wrote to standard output, closed it, or was seen to exit */
};

struct cs_source {
    struct cs_arena *arena;
    CS_LIST(struct cs_call *) calls;
    struct cs_map calls_by_name;
    struct cs_index index; /* read for a replay, else built up for a capture */
    bool is_replay;
    size_t size_limit;
    int dir; /* of the capture or the replay, or -1 */
    const char *dir_name;
    struct cs_recording
        *recording; /* where a capture goes in place of `dir`, until it is finished */
    struct cs_error capture_error; /* the first failure to record; its text is empty until then */
    const char *command_dir;
    struct cs_names passed_variables;
    double deadline; /* on cs_monotonic_seconds() */
    double optional_deadline;
    void (*on_late)(void *context, const char *why); /* NULL once it has been called */
    void *context;
    double timeout, late_at; /* the viewer's seconds, and when to call on_late */
    double overdue;          /* when the deadline was first seen to have passed, or 0 */
    const char *kept_program;
    struct cs_buffer kept;
    struct cs_map loans; /* by the name of their query */
    size_t borrowed;
};

/* buffer.c */
void cs_buffer_reserve(struct cs_buffer *buffer, size_t room); /* and a byte more */
/* Reads once, with read()'s result. */
ssize_t cs_buffer_read(struct cs_buffer *buffer, int fd);
/* The bytes as a string, with '?' for each NUL. */
char *cs_buffer_text(struct cs_buffer *buffer);
/* Undoes what editors and mailers do: drops a byte order mark, and the CR of each CRLF. */
void cs_buffer_normalise(struct cs_buffer *buffer);
/* These give -1 with errno, which is EINVAL for what is not a regular file and EFBIG past
 * `limit`. Neither blocks on a FIFO. `flags` are added to open()'s. */
int cs_open_regular(int dir, const char *path, int flags, size_t limit, size_t *size);
int cs_buffer_load(struct cs_buffer *buffer, int dir, const char *path, int flags, size_t limit);
const char *cs_file_problem(int number); /* strerror() for those two */

/* live.c */
void cs_live_start(struct cs_source *source, struct cs_call *call, const struct cs_query *query);
void cs_live_read_file(struct cs_source *source, struct cs_call *call, const char *path);
void cs_live_end_unread(struct cs_source *source, struct cs_call *call, int problem); /* an errno */
/* Moves the first `length` bytes of the output to the call's piece. */
void cs_live_cut_piece(struct cs_call *call, size_t length);
/* Moves the output, up to its last `ending`, to the call's piece, if there is enough of it. */
bool cs_live_take_piece(struct cs_call *call, const char *ending);
void cs_live_time_out(struct cs_call *call);
/* Waits a moment, at most `seconds`, reads what has come, and ends the calls that are over. */
void cs_live_step(struct cs_source *source, double seconds);

/* backwards.c */
void cs_live_read_backwards(struct cs_source *source, struct cs_call *call, const char *path,
                            struct cs_line_filter *filter);

/* answer.c */
void cs_call_end(struct cs_call *call, enum cs_outcome outcome, const char *err);

/* capture.c */
int cs_capture_open(struct cs_source *source, struct cs_error *error);
void cs_capture_record(struct cs_source *source, const struct cs_call *call);
int cs_capture_write_index(struct cs_source *source, struct cs_error *error);
/* Copies all but the outputs, which must be in the recording's arena already. */
void cs_recording_fill(struct cs_recording *recording, const struct cs_index *index);

/* loans.c: for a call that has ended, before a parser has it. */
void cs_loans_keep(struct cs_source *source, const struct cs_call *call);
void cs_loans_replace_refusal(struct cs_source *source, struct cs_call *call);

/* replay.c */
int cs_replay_open(struct cs_source *source, struct cs_error *error);
int cs_replay_load_outputs(struct cs_source *source, struct cs_arena *arena,
                           struct cs_error *error);
void cs_replay_answer(struct cs_source *source, struct cs_call *call);

#endif
