/* Reads from all running commands at once, and decides when each is over. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "internal.h"

enum {
    ERR_LIMIT = 16 << 10,
    LONG_ERR_LIMIT = 64 << 20,
    FILE_LIMIT = 16 << 20,
    LEAST_PIECE = 256 << 10,
    BYTES_PER_TURN = 4 << 20, /* more than a pipe holds, yet a flood cannot starve the others */
};

/* In seconds. An exit wakes no poll() while a descendant holds the pipes, hence the tick. */
static const double tick = 0.02, shortest_nap = 0.0001;
/* A client that writes line by line would wake us for each of 50,000, so a long output is left to
 * gather in its pipe. */
static const struct timespec gathering = {.tv_nsec = 1000000};
static const size_t long_output = 64 << 10;
/* How long standard output must be silent to count as complete, or as stuck, without its end. */
static const double silence = 0.25;
/* Past the deadline, for output that still flows: it may have waited for us to read it. */
static const double overtime = 1;

static void end_unstarted(struct cs_source *source, struct cs_call *call, int problem)
{
    cs_call_end(call, CS_BROKEN, cs_format(source->arena, "could not run: %s", strerror(problem)));
}

void cs_live_start(struct cs_source *source, struct cs_call *call, const struct cs_query *query)
{
    call->started = cs_monotonic_seconds();
    if (call->started >= source->deadline) {
        cs_call_end(call, CS_TIMED_OUT, "earlier commands had used up the time");
        return;
    }
    struct cs_launch launch =
        cs_launch_prepare(source->arena, source->command_dir, source->passed_variables, query);
    int problem = cs_process_start(&call->process, &launch);
    if (problem)
        end_unstarted(source, call, problem);
}

void cs_live_read_file(struct cs_source *source, struct cs_call *call, const char *path)
{
    size_t limit = CS_MIN(source->size_limit, (size_t)FILE_LIMIT);
    if (path && cs_buffer_load(&call->out, AT_FDCWD, path, 0, limit) == 0) {
        cs_call_end(call, CS_EXITED, "");
        return;
    }
    call->out.length = 0;
    cs_live_end_unread(source, call, path ? errno : ENOENT);
}

void cs_live_end_unread(struct cs_source *source, struct cs_call *call, int problem)
{
    if (problem == ENOENT || problem == ENOTDIR)
        cs_call_end(call, CS_NOT_FOUND, "");
    else if (problem == EFBIG)
        cs_call_end(call, CS_TOO_LARGE, "");
    else
        cs_call_end(call, CS_BROKEN, cs_intern(source->arena, cs_file_problem(problem)));
}

/* Keeps no more than `most` bytes in all. True if anything came, the end included. */
static bool drain(int *fd, struct cs_buffer *buffer, size_t most)
{
    size_t taken = 0;
    while (*fd >= 0 && taken < BYTES_PER_TURN) {
        ssize_t got = cs_buffer_read(buffer, *fd);
        if (got < 0)
            break;
        buffer->length = CS_MIN(buffer->length, most);
        taken += got;
        if (got == 0) {
            close(*fd);
            *fd = -1;
            return true;
        }
    }
    return taken > 0;
}

static void stop(struct cs_call *call, enum cs_outcome outcome, double now)
{
    cs_process_end(&call->process);
    call->answer.seconds = now - call->started;
    if (outcome == CS_TOO_LARGE) {
        free(call->out.bytes);
        call->out = (struct cs_buffer){0};
    }
    cs_call_end(call, outcome, cs_buffer_text(&call->err));
}

void cs_live_time_out(struct cs_call *call)
{
    stop(call, CS_TIMED_OUT, cs_monotonic_seconds());
}

static void conclude(struct cs_source *source, struct cs_call *call, double now)
{
    const struct cs_fate *ending = &call->ending;
    stop(call, ending->not_found ? CS_NOT_FOUND : CS_EXITED, now);
    call->answer.status = ending->status;
    if (ending->start_error)
        end_unstarted(source, call, ending->start_error);
    else if (ending->signal)
        cs_call_end(
            call, CS_BROKEN,
            cs_format(source->arena, "killed by signal %d\n%s", ending->signal, call->answer.err));
}

static bool is_out_of_time(struct cs_source *source, const struct cs_call *call, double now)
{
    if (now < source->deadline)
        return false;
    if (source->overdue <= 0)
        source->overdue = now;
    return now - call->active >= silence || now - source->overdue >= overtime;
}

/* Looks at the clock first, the exit next and the pipes last. So all that a command wrote before
 * it exited is read, and one that ended while we were busy is not taken for late. */
static void attend(struct cs_source *source, struct cs_call *call)
{
    double now = cs_monotonic_seconds();
    if (!call->exited && cs_process_has_exited(&call->process, &call->ending)) {
        call->exited = true;
        call->active = now;
    }
    if (drain(&call->process.out, &call->out, SIZE_MAX))
        call->active = now;
    drain(&call->process.err, &call->err, call->has_long_errors ? LONG_ERR_LIMIT : ERR_LIMIT);

    if (call->answer.earlier + call->out.length > source->size_limit)
        stop(call, CS_TOO_LARGE, now);
    else if (call->exited && (call->process.out < 0 || now - call->active >= silence))
        conclude(source, call, now);
    else if (is_out_of_time(source, call, now))
        stop(call, CS_TIMED_OUT, now);
}

void cs_live_cut_piece(struct cs_call *call, size_t length)
{
    struct cs_buffer *out = &call->out;
    free(call->piece.out);
    struct cs_buffer piece = {cs_realloc(NULL, length + 1, 1), length, length + 1};
    memcpy(piece.bytes, out->bytes, length);
    out->length -= length;
    memmove(out->bytes, out->bytes + length, out->length);

    call->piece = call->answer;
    call->piece.outcome = CS_EXITED;
    call->piece.out = cs_buffer_text(&piece);
    call->piece.out_length = length;
    call->piece.err = "";
    call->piece.is_partial = true;
    call->answer.earlier += length;
}

bool cs_live_take_piece(struct cs_call *call, const char *ending)
{
    const struct cs_buffer *out = &call->out;
    if (out->length < LEAST_PIECE)
        return false;
    /* Only the end is searched, so that a flood without any ending costs little. */
    size_t length = out->length, least = length - LEAST_PIECE / 2, size = strlen(ending);
    while (length > least && memcmp(out->bytes + length - size, ending, size) != 0)
        length--;
    if (length == least)
        return false;
    cs_live_cut_piece(call, length);
    return true;
}

static void tell_of_late_call(struct cs_source *source)
{
    struct cs_call *late = NULL;
    CS_EACH (call, source->calls)
        if ((*call)->state == CS_CALL_RUNNING &&
            (!late || (!late->err.length && (*call)->err.length)))
            late = *call;
    if (!late)
        return;
    struct cs_error error;
    cs_answer_check(&(struct cs_answer){.command = late->answer.command,
                                        .outcome = CS_TIMED_OUT,
                                        .err = cs_buffer_text(&late->err),
                                        .seconds = source->timeout},
                    &error);
    source->on_late(source->context, error.text);
    source->on_late = NULL;
}

void cs_live_step(struct cs_source *source, double seconds)
{
    struct pollfd *pipes = cs_realloc(NULL, 2 * source->calls.count + 1, sizeof *pipes);
    size_t count = 0;
    bool is_streaming = false;
    double now = cs_monotonic_seconds(), nap = CS_MIN(seconds, tick);
    CS_EACH (each, source->calls) {
        const struct cs_call *call = *each;
        if (call->state != CS_CALL_RUNNING)
            continue;
        pipes[count++] = (struct pollfd){.fd = call->process.out, .events = POLLIN};
        pipes[count++] = (struct pollfd){.fd = call->process.err, .events = POLLIN};
        is_streaming = is_streaming || (call->process.out >= 0 &&
                                        call->answer.earlier + call->out.length > long_output);
        /* An exit mostly follows the end of the output within microseconds. */
        if (call->process.out < 0)
            nap = CS_MIN(nap, shortest_nap + (now - call->active));
    }
    if (is_streaming)
        nanosleep(&gathering, NULL);
    ppoll(pipes, count, &(struct timespec){.tv_nsec = (long)(CS_MAX(nap, 0) * 1e9)}, NULL);
    free(pipes);
    CS_EACH (each, source->calls)
        if ((*each)->state == CS_CALL_RUNNING)
            attend(source, *each);
    if (source->on_late && cs_monotonic_seconds() >= source->late_at)
        tell_of_late_call(source);
}
