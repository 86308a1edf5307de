#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <time.h>
#include <unistd.h>

#include "clusterstat/base/text.h"
#include "clusterstat/base/units.h"
#include "internal.h"

/* PBS and Grid Engine write over 1 GiB for 500,000 jobs, or for 50,000 hosts in ten queues. */
#define DEFAULT_SIZE_LIMIT ((size_t)CS_MIN(4 * (uint64_t)CS_GIB, SIZE_MAX / 8))

enum {
    DEFAULT_TIMEOUT = 15,
    COMMAND_BYTES = 72,
};

/* Seconds. After that an output is only gathered, so that an endless one soon meets its limit. */
static const double most_parsing = 2;
static const double least_optional = 1; /* seconds */

static struct cs_source *source_new(const char *dir)
{
    struct cs_arena *arena = cs_arena_new();
    struct cs_source *source = CS_NEW(arena, struct cs_source, 1);
    source->arena = arena;
    source->dir = -1;
    source->dir_name = cs_intern(arena, dir);
    source->size_limit = DEFAULT_SIZE_LIMIT;
    return source;
}

/* The kernel gives each program 16 random bytes; the clock tells its sources apart. */
static const char *random_token(struct cs_arena *arena)
{
    static const char symbols[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789";
    struct {
        char secret[16];
        double time;
    } seed = {.time = cs_monotonic_seconds()};
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the value is an address */
    memcpy(seed.secret, (const void *)getauxval(AT_RANDOM), sizeof seed.secret);
    uint64_t bits = cs_hash(&seed, sizeof seed);
    char *token = cs_alloc(arena, CS_TOKEN_LENGTH + 1, 1);
    for (int i = 0; i < CS_TOKEN_LENGTH; i++) {
        size_t choices = i ? strlen(symbols) : strcspn(symbols, "0");
        token[i] = symbols[bits % choices];
        bits /= choices;
    }
    return token;
}

struct cs_source *cs_source_live(const struct cs_source_options *options, struct cs_error *error)
{
    struct cs_source *source = source_new(options->capture_dir);
    double now = cs_monotonic_seconds();
    double timeout = options->timeout > 0 ? options->timeout : DEFAULT_TIMEOUT;
    source->deadline = now + CS_MAX(timeout, options->deadline);
    source->optional_deadline = now + timeout * 2 / 3;
    source->on_late = options->deadline > timeout ? options->on_late : NULL;
    source->context = options->context;
    source->timeout = timeout;
    source->late_at = now + timeout * 0.9;
    source->command_dir = cs_intern(source->arena, options->command_dir);
    CS_EACH (name, options->passed_variables)
        cs_names_add(source->arena, &source->passed_variables, cs_intern(source->arena, *name));
    if (options->size_limit)
        source->size_limit = options->size_limit;
    source->index.clock = time(NULL);
    source->index.token = random_token(source->arena);
    source->index.caller = cs_viewer_lookup(source->arena, NULL);
    source->recording = options->recording;
    if ((options->capture_dir || options->recording) && cs_capture_open(source, error) < 0) {
        cs_source_free(source);
        return NULL;
    }
    return source;
}

const char *cs_source_command_home(struct cs_arena *arena, const struct cs_source_options *options,
                                   const struct cs_query *query)
{
    struct cs_launch launch =
        cs_launch_prepare(arena, options->command_dir, (struct cs_names){0}, query);
    char real[PATH_MAX];
    CS_EACH (path, launch.paths) {
        if (access(*path, X_OK) < 0 || !realpath(*path, real))
            continue;
        /* A link to a wrapper of another name may act by the directory that it is called from. */
        const char *slash = strrchr(*path, '/');
        if (cs_equal(slash, strrchr(real, '/')))
            *strrchr(real, '/') = '\0';
        else if (!realpath(cs_copy_n(arena, *path, (size_t)(slash - *path) + 1), real))
            continue;
        return cs_intern(arena, real);
    }
    return NULL;
}

struct cs_source *cs_source_replay(const char *dir, struct cs_error *error)
{
    struct cs_source *source = source_new(dir);
    source->is_replay = true;
    if (cs_replay_open(source, error) < 0) {
        cs_source_free(source);
        return NULL;
    }
    return source;
}

struct cs_source *cs_source_replay_recording(const struct cs_recording *recording)
{
    struct cs_source *source = source_new(NULL);
    source->is_replay = true;
    source->index = recording->index;
    cs_zone_adopt(source->arena, &source->index.zone, source->index.clock);
    return source;
}

void cs_source_free(struct cs_source *source)
{
    if (!source)
        return;
    CS_EACH (each, source->calls) {
        struct cs_call *call = *each;
        if (call->state == CS_CALL_RUNNING)
            cs_process_end(&call->process);
        free(call->out.bytes);
        free(call->err.bytes);
        free(call->piece.out);
    }
    if (source->dir >= 0)
        close(source->dir);
    free(source->kept.bytes);
    cs_arena_free(source->arena);
}

static struct cs_call *find(const struct cs_source *source, const char *name)
{
    struct cs_call *call = cs_map_get(&source->calls_by_name, name);
    return call && call->state != CS_CALL_CANCELLED ? call : NULL;
}

static struct cs_call *add_call(struct cs_source *source, const char *name, const char *command)
{
    struct cs_call *call = CS_NEW(source->arena, struct cs_call, 1);
    call->answer.name = cs_intern(source->arena, name);
    call->answer.command = cs_intern(source->arena, command);
    *CS_PUSH(source->arena, source->calls) = call;
    cs_map_put(source->arena, &source->calls_by_name, call->answer.name, call);
    return call;
}

/* What makes a command long is a format or a list at its end, which tells a reader nothing. */
static const char *shortened(struct cs_arena *arena, const char *command)
{
    if (strlen(command) <= COMMAND_BYTES)
        return command;
    const char *blank = memrchr(command, ' ', COMMAND_BYTES);
    return cs_format(arena, "%.*s ...", blank ? (int)(blank - command) : COMMAND_BYTES, command);
}

static struct cs_call *add_query(struct cs_source *source, const struct cs_query *query)
{
    struct cs_names arguments = {0};
    for (const char *const *argument = query->argv; argument && *argument; argument++)
        cs_names_add(source->arena, &arguments, *argument);
    const char *command = cs_shell_command(source->arena, arguments);
    struct cs_call *call = add_call(source, query->name, shortened(source->arena, command));
    call->command = command;
    return call;
}

void cs_source_start(struct cs_source *source, const struct cs_query *query)
{
    if (find(source, query->name))
        return;
    struct cs_call *call = add_query(source, query);
    call->redact = query->redact;
    call->has_long_errors = query->has_long_errors;
    if (source->is_replay)
        cs_replay_answer(source, call);
    else
        cs_live_start(source, call, query);
}

void cs_source_provide(struct cs_source *source, const struct cs_query *query, int status,
                       const char *out, const char *err)
{
    struct cs_call *call = add_query(source, query);
    size_t length = strlen(out);
    call->out = (struct cs_buffer){cs_realloc(NULL, length + 1, 1), length, length + 1};
    memcpy(call->out.bytes, out, length + 1);
    cs_call_end(call, CS_EXITED, cs_intern(source->arena, err));
    call->answer.status = status;
    call->state = CS_CALL_DELIVERED;
    call->provided = true;
    cs_loans_keep(source, call);
}

static struct cs_answer *deliver(struct cs_source *source, struct cs_call *call)
{
    if (call->spent) {
        call->spent = false;
        call->out.length = 0;
        if (source->is_replay)
            cs_replay_answer(source, call);
        else
            cs_call_end(call, CS_BROKEN, "has been read already");
    }
    while (call->state == CS_CALL_RUNNING)
        cs_live_step(source, INFINITY);
    if (call->state == CS_CALL_ENDED) {
        cs_loans_replace_refusal(source, call);
        cs_loans_keep(source, call);
    }
    if (call->state == CS_CALL_ENDED && call->redact && call->answer.out_length)
        call->answer.out_length = call->redact(call->answer.out);
    if (call->state == CS_CALL_ENDED && cs_source_is_capturing(source))
        cs_capture_record(source, call);
    call->state = CS_CALL_DELIVERED;
    return &call->answer;
}

struct cs_answer *cs_source_wait(struct cs_source *source, const char *name)
{
    struct cs_call *call = find(source, name);
    if (!call) {
        call = add_call(source, name, name);
        cs_call_end(call, CS_BROKEN, "was not started");
    }
    return deliver(source, call);
}

struct cs_answer *cs_source_ask(struct cs_source *source, const struct cs_query *query)
{
    cs_source_start(source, query);
    return cs_source_wait(source, query->name);
}

struct cs_answer *cs_source_ask_optional(struct cs_source *source, const struct cs_query *query)
{
    cs_source_start(source, query);
    struct cs_call *call = find(source, query->name);
    /* One that starts late, after a slow one, still gets its chance. */
    double end = CS_MAX(source->optional_deadline, call->started + least_optional);
    if (cs_source_wait_any_for(source, &query->name, 1, end - cs_monotonic_seconds()) != 0)
        cs_live_time_out(call);
    return deliver(source, call);
}

void cs_source_forget(struct cs_source *source)
{
    CS_EACH (call, source->calls)
        if ((*call)->state == CS_CALL_DELIVERED)
            (*call)->state = CS_CALL_CANCELLED;
}

static bool runs_beside(const struct cs_source *source, const struct cs_call *call)
{
    CS_EACH (other, source->calls)
        if (*other != call && (*other)->state == CS_CALL_RUNNING)
            return true;
    return false;
}

bool cs_source_ends_before_the_rest(struct cs_source *source, const char *name)
{
    const struct cs_call *call = find(source, name);
    while (call && call->state == CS_CALL_RUNNING && runs_beside(source, call))
        cs_live_step(source, INFINITY);
    return call && runs_beside(source, call);
}

struct cs_answer *cs_source_next_piece(struct cs_source *source, const char *name,
                                       const char *ending)
{
    struct cs_call *call = find(source, name);
    if (!call || source->is_replay || cs_source_is_capturing(source) || call->redact)
        return cs_source_wait(source, name);
    /* The command may have had to wait for the parser, which is not its own time. */
    double parsed = call->piece.out ? cs_monotonic_seconds() - call->piece_given : 0;
    source->deadline += parsed;
    call->parsing += parsed;
    while (call->state == CS_CALL_RUNNING && call->parsing < most_parsing) {
        if (cs_live_take_piece(call, ending)) {
            call->piece_given = cs_monotonic_seconds();
            return &call->piece;
        }
        cs_live_step(source, INFINITY);
    }
    return cs_source_wait(source, name);
}

char *cs_source_spend(struct cs_source *source, const struct cs_answer *answer)
{
    if (answer->is_partial)
        return answer->out;
    if (cs_source_is_capturing(source))
        return cs_copy_n(source->arena, answer->out, answer->out_length);
    find(source, answer->name)->spent = true;
    return answer->out;
}

void cs_source_free_spent(struct cs_source *source)
{
    CS_EACH (each, source->calls) {
        struct cs_call *call = *each;
        if (!call->spent || call->answer.outcome != CS_EXITED || call->answer.status)
            continue;
        free(call->out.bytes);
        call->out = (struct cs_buffer){0};
        call->answer.out = NULL;
    }
}

size_t cs_source_wait_any_for(struct cs_source *source, const char *const *names, size_t count,
                              double seconds)
{
    double end = cs_monotonic_seconds() + seconds;
    for (bool last_look = !count;;) {
        for (size_t i = 0; i < count; i++) {
            const struct cs_call *call = find(source, names[i]);
            if (!call || call->state != CS_CALL_RUNNING)
                return i;
        }
        if (last_look)
            return count;
        double left = end - cs_monotonic_seconds();
        last_look = left <= 0;
        cs_live_step(source, left);
    }
}

size_t cs_source_wait_any(struct cs_source *source, const char *const *names, size_t count)
{
    return cs_source_wait_any_for(source, names, count, INFINITY);
}

void cs_source_cancel(struct cs_source *source, const char *name)
{
    struct cs_call *call = find(source, name);
    if (!call || call->state == CS_CALL_DELIVERED)
        return;
    if (call->state == CS_CALL_RUNNING)
        cs_process_end(&call->process);
    call->state = CS_CALL_CANCELLED;
}

static struct cs_call *add_file(struct cs_source *source, const char *name, const char *path)
{
    struct cs_call *call = add_call(source, name, path ? path : name);
    call->command = call->answer.command;
    call->answer.is_file = true;
    return call;
}

struct cs_answer *cs_source_read_file(struct cs_source *source, const char *name, const char *path)
{
    if (find(source, name))
        return cs_source_wait(source, name);
    struct cs_call *call = add_file(source, name, path);
    if (source->is_replay)
        cs_replay_answer(source, call);
    else
        cs_live_read_file(source, call, path);
    return deliver(source, call);
}

struct cs_answer *cs_source_read_backwards(struct cs_source *source, const char *name,
                                           const char *path, struct cs_line_filter *filter)
{
    struct cs_call *call = add_file(source, name, path);
    if (!source->is_replay) {
        cs_live_read_backwards(source, call, path, filter);
        return deliver(source, call);
    }
    cs_replay_answer(source, call);
    char *cursor = cs_copy(source->arena, call->answer.out);
    for (char *line; !filter->has_enough && (line = cs_next_line(&cursor));)
        filter->keep(filter, line);
    return deliver(source, call);
}

int cs_source_finish_capture(struct cs_source *source, const char *scheduler,
                             struct cs_error *error)
{
    if (!cs_source_is_capturing(source))
        return 0;
    /* After a parser has given up, the other answers still belong in the bug report. */
    CS_EACH (call, source->calls)
        if ((*call)->state != CS_CALL_CANCELLED)
            deliver(source, *call);
    source->index.scheduler = cs_intern(source->arena, scheduler);
    return cs_capture_write_index(source, error);
}

int64_t cs_source_now(const struct cs_source *source)
{
    return source->index.clock;
}

const struct cs_viewer *cs_source_caller(const struct cs_source *source)
{
    return &source->index.caller;
}

int64_t cs_source_local_time(struct cs_source *source, int year, int month, int day, int hour,
                             int minute, int second)
{
    if (hour < 0 || hour > 23 || minute < 0 || minute > 59 || second < 0 || second > 60)
        return 0;
    return cs_zone_moment(source->arena, &source->index.zone, year, month, day,
                          hour * CS_HOUR + minute * CS_MINUTE + second);
}

const char *cs_source_token(const struct cs_source *source)
{
    return source->index.token;
}

const char *cs_source_scheduler(const struct cs_source *source)
{
    return source->is_replay ? source->index.scheduler : NULL;
}

bool cs_source_is_replay(const struct cs_source *source)
{
    return source->is_replay;
}

bool cs_source_has_dry_runs(const struct cs_source *source)
{
    CS_EACH (entry, source->index.entries)
        if (strstr((*entry)->name, CS_DRY_RUN_QUERY))
            return true;
    return false;
}

bool cs_source_is_capturing(const struct cs_source *source)
{
    return !source->is_replay && (source->dir >= 0 || source->recording);
}

const struct cs_answer *cs_source_answer(const struct cs_source *source, size_t index)
{
    CS_EACH (call, source->calls)
        if (((*call)->state == CS_CALL_ENDED || (*call)->state == CS_CALL_DELIVERED) &&
            !(*call)->provided && !index--)
            return &(*call)->answer;
    return NULL;
}
