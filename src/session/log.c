/* Reads the end of a job's log. A file system can hang, so a child process does it. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clusterstat/base/text.h"
#include "clusterstat/session/jobs.h"

enum {
    DEADLINE = 2, /* seconds */
    TAIL_BYTES = 256 * 1024,
    INHERITED_FDS = 256
};

/* In memory that the child shares. */
struct tail {
    bool is_complete;
    int cause; /* an errno, or 0 */
    struct stat file;
    size_t length;
    char bytes[TAIL_BYTES];
};

static int read_tail(const char *path, struct tail *tail)
{
    /* Only opening a FIFO or a device would already disturb it. */
    if (stat(path, &tail->file) < 0)
        return errno;
    if (!S_ISREG(tail->file.st_mode))
        return 0;
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_NOCTTY);
    if (fd < 0)
        return errno;
    ssize_t length = fstat(fd, &tail->file);
    if (length == 0 && S_ISREG(tail->file.st_mode))
        length = pread(fd, tail->bytes, TAIL_BYTES, CS_MAX(tail->file.st_size - TAIL_BYTES, 0));
    int cause = length < 0 ? errno : 0;
    tail->length = (size_t)CS_MAX(length, 0);
    close(fd);
    return cause;
}

/* Whether the pipe's other end was closed in time. */
static bool closes_in_time(int fd)
{
    double end = cs_monotonic_seconds() + DEADLINE;
    int ready;
    do
        ready = poll(&(struct pollfd){.fd = fd, .events = POLLIN}, 1,
                     (int)CS_MAX(1000 * (end - cs_monotonic_seconds()), 0));
    while (ready < 0 && errno == EINTR);
    return ready > 0;
}

/* 0, or an errno. */
static int read_in_child(const char *path, struct tail *tail)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return errno;
    pid_t child = fork();
    if (child == 0) {
        /* If it is stuck for good, whoever reads our output must not wait for it. */
        for (int fd = 0; fd < INHERITED_FDS; fd++)
            if (fd != ends[1])
                close(fd);
        tail->cause = read_tail(path, tail);
        tail->is_complete = true;
        _exit(0);
    }
    int cause = errno;
    close(ends[1]);
    if (child > 0) {
        bool in_time = closes_in_time(ends[0]);
        if (!in_time)
            kill(child, SIGKILL);
        waitpid(child, NULL, in_time ? 0 : WNOHANG);
        cause = !in_time ? ETIMEDOUT : tail->is_complete ? tail->cause : EIO;
    }
    close(ends[0]);
    return cause;
}

static const char *problem_of(struct cs_arena *arena, int cause, const struct tail *tail)
{
    if (cause == ETIMEDOUT)
        return "its file system does not answer";
    if (cause == ENOENT)
        return "there is no such file on this host";
    if (cause)
        return cs_format(arena, "it cannot be read: %s", strerror(cause));
    if (!S_ISREG(tail->file.st_mode))
        return S_ISDIR(tail->file.st_mode) ? "it is a directory" : "it is not a regular file";
    return NULL;
}

struct cs_log cs_log_read(struct cs_arena *arena, struct cs_log log, size_t lines)
{
    log = (struct cs_log){.path = log.path, .is_errors = log.is_errors};
    struct tail *tail =
        mmap(NULL, sizeof *tail, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (tail == MAP_FAILED) {
        log.problem = "there is no memory to read it";
        return log;
    }
    int cause = read_in_child(log.path, tail);
    log.timed_out = cause == ETIMEDOUT;
    log.problem = problem_of(arena, cause, tail);
    if (!log.problem) {
        log.modified = tail->file.st_mtime;
        log.lines = cs_log_lines(arena, tail->bytes, tail->length, lines);
    }
    munmap(tail, sizeof *tail);
    return log;
}

/* The life whose log tells most, or NULL. One that has not started would show an earlier job's. */
static const struct cs_life *telling_life(const struct cs_whole_job *job)
{
    const struct cs_life *best = NULL;
    int best_rank = 0;
    for (size_t i = 0; i < CS_MAX(job->tasks.count, 1); i++) {
        const struct cs_life *life = job->tasks.count ? &job->tasks.at[i] : &job->life;
        int rank = cs_ending_is_bad(life->ending) ? 3 : !life->ending ? 2 : 1;
        bool waits = !life->ending && life->state == CS_JOB_PENDING;
        if (life->started && !waits && (life->stdout_path || life->stderr_path) &&
            rank > best_rank) {
            best = life;
            best_rank = rank;
        }
    }
    return best;
}

struct cs_logs cs_session_logs(struct cs_arena *arena, const struct cs_session *session,
                               const struct cs_whole_job *job, size_t lines)
{
    struct cs_logs logs = {0};
    const struct cs_life *life = telling_life(job);
    if (!life || session->replay || session->options.as ||
        !cs_equal(life->user, session->viewer.name))
        return logs;
    if (life->stdout_path)
        CS_PUSH(arena, logs)->path = life->stdout_path;
    if (life->stderr_path && !cs_equal(life->stderr_path, life->stdout_path))
        *CS_PUSH(arena, logs) = (struct cs_log){.path = life->stderr_path, .is_errors = true};
    CS_EACH (log, logs)
        if (life->log_comes_at_end && !life->ending)
            log->problem = "the scheduler delivers it when the job ends";
        else
            *log = cs_log_read(arena, *log, lines);
    return logs;
}
