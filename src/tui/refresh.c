#include "refresh.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "clusterstat/store.h"
#include "terminal.h"

/* For a cancelled load to end its commands, before it is killed. */
#define GRACE_MS 1000

/* What the child sends first; a snapshot follows if it loaded one. It is within PIPE_BUF, so it
 * arrives whole or not at all. */
struct verdict {
    bool loaded;
    struct cs_error error;
};

static int64_t monotonic_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

struct cs_refresh cs_refresh_new(const struct cs_tui_options *options)
{
    return (struct cs_refresh){.options = options, .fd = -1, .since = monotonic_ms()};
}

static _Noreturn void load_and_send(const struct cs_tui_options *options, int fd, pid_t parent)
{
    cs_terminal_leave();
    /* Even a dashboard that is killed outright takes its load with it. */
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != parent)
        _exit(1);

    struct verdict verdict = {0};
    struct cs_snapshot *snapshot = options->load(options->context, &verdict.error);
    verdict.loaded = snapshot != NULL;
    bool sent = write(fd, &verdict, sizeof verdict) == (ssize_t)sizeof verdict &&
                (!snapshot || cs_store_write_snapshot(fd, snapshot, &verdict.error) == 0);
    _exit(sent ? 0 : 1);
}

int cs_refresh_start(struct cs_refresh *state, struct cs_error *error)
{
    if (state->child)
        return 0;
    state->since = monotonic_ms();
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return cs_fail(error, "cannot make a pipe: %s", strerror(errno));

    pid_t parent = getpid(), child = fork();
    if (child == 0) {
        close(ends[0]);
        load_and_send(state->options, ends[1], parent);
    }
    int cause = errno;
    close(ends[1]);
    if (child < 0) {
        close(ends[0]);
        return cs_fail(error, "cannot start a process: %s", strerror(cause));
    }
    state->child = child;
    state->fd = ends[0];
    return 0;
}

/* Gives the child's wait status. */
static int reap(struct cs_refresh *state)
{
    int status = 0;
    close(state->fd);
    waitpid(state->child, &status, 0);
    *state = cs_refresh_new(state->options);
    return status;
}

struct cs_snapshot *cs_refresh_finish(struct cs_refresh *state, struct cs_error *error)
{
    struct verdict verdict;
    struct cs_snapshot *snapshot = NULL;
    bool answered = read(state->fd, &verdict, sizeof verdict) == (ssize_t)sizeof verdict;
    if (answered && verdict.loaded)
        snapshot = cs_store_read_snapshot(state->fd, error);
    else if (answered)
        *error = verdict.error;

    int status = reap(state);
    if (!answered && WIFSIGNALED(status))
        cs_fail(error, "the process that asks the scheduler died: %s", strsignal(WTERMSIG(status)));
    else if (!answered)
        cs_fail(error, "the process that asks the scheduler ended with status %d",
                WEXITSTATUS(status));
    return snapshot;
}

void cs_refresh_cancel(struct cs_refresh *state)
{
    if (!state->child)
        return;
    struct pollfd closing = {.fd = state->fd};
    kill(state->child, SIGTERM);
    poll(&closing, 1, GRACE_MS);
    kill(state->child, SIGKILL);
    reap(state);
}

int64_t cs_refresh_elapsed(const struct cs_refresh *state)
{
    return monotonic_ms() - state->since;
}

int64_t cs_refresh_due_in(const struct cs_refresh *state)
{
    if (state->child || state->options->period == 0)
        return CS_UNLIMITED;
    int64_t left = cs_product(state->options->period, 1000) - cs_refresh_elapsed(state);
    return CS_MAX(left, 0);
}
