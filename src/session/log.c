/* Which of a job's logs may be read, and the reading of their ends. */
#include <errno.h>

#include "clusterstat/base/text.h"
#include "clusterstat/session/jobs.h"
#include "clusterstat/source/guarded_file.h"

enum {
    DEADLINE = 2 /* seconds */
};

static const char *problem_of(struct cs_arena *arena, int cause, mode_t mode)
{
    if (cause == ETIMEDOUT)
        return "its file system does not answer";
    if (cause == ENOENT)
        return "there is no such file on this host";
    if (cause == EINVAL && !S_ISREG(mode))
        return S_ISDIR(mode) ? "it is a directory" : "it is not a regular file";
    return cs_format(arena, "it cannot be read: %s", strerror(cause));
}

struct cs_log cs_log_read(struct cs_arena *arena, struct cs_log log, size_t lines)
{
    log = (struct cs_log){.path = log.path, .is_errors = log.is_errors};
    struct cs_guarded_file file;
    int cause = cs_guarded_open(&file, log.path, cs_monotonic_seconds() + DEADLINE);
    if (!cause)
        cause = cs_guarded_read(&file, CS_MAX(file.status.st_size - CS_GUARDED_BLOCK, 0),
                                CS_GUARDED_BLOCK);
    if (cause) {
        log.timed_out = cause == ETIMEDOUT;
        log.problem = problem_of(arena, cause, file.status.st_mode);
    } else {
        log.modified = file.status.st_mtime;
        log.lines = cs_log_lines(arena, file.bytes, file.length, lines);
    }
    cs_guarded_close(&file);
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
