/* How a job ended, or is doing, in words. */
#include <inttypes.h>
#include <signal.h>

#include "clusterstat/base/scan.h"
#include "clusterstat/base/text.h"
#include "clusterstat/report/life.h"

enum {
    NOT_EXECUTABLE = 126, /* a shell's exit statuses */
    NOT_FOUND = 127,
    SIGNALLED = 128
};

/* "SIGSEGV (a segmentation fault)", or NULL. */
static const char *signal_words(int64_t number)
{
    static const char *const words[] = {
        [SIGHUP] = "SIGHUP",
        [SIGINT] = "SIGINT",
        [SIGQUIT] = "SIGQUIT",
        [SIGILL] = "SIGILL (an instruction that this CPU lacks)",
        [SIGTRAP] = "SIGTRAP",
        [SIGABRT] = "SIGABRT (it aborted)",
        [SIGBUS] = "SIGBUS (a bus error)",
        [SIGFPE] = "SIGFPE (an arithmetic error)",
        [SIGKILL] = "SIGKILL",
        [SIGUSR1] = "SIGUSR1",
        [SIGSEGV] = "SIGSEGV (a segmentation fault)",
        [SIGUSR2] = "SIGUSR2",
        [SIGPIPE] = "SIGPIPE (a closed pipe)",
        [SIGALRM] = "SIGALRM",
        [SIGTERM] = "SIGTERM",
        [SIGXCPU] = "SIGXCPU (its limit on CPU time)",
        [SIGXFSZ] = "SIGXFSZ (its limit on a file's size)",
        [SIGSYS] = "SIGSYS (a forbidden system call)",
    };
    return number > 0 && number < (int64_t)CS_COUNT_OF(words) ? words[number] : NULL;
}

const char *cs_ending_words(enum cs_ending ending)
{
    static const char *const words[CS_ENDING_COUNT] = {
        [CS_ENDED_COMPLETED] = "completed",         [CS_ENDED_FAILED] = "failed",
        [CS_ENDED_OUT_OF_MEMORY] = "out of memory", [CS_ENDED_TIMEOUT] = "out of time",
        [CS_ENDED_CANCELLED] = "cancelled",         [CS_ENDED_PREEMPTED] = "preempted",
        [CS_ENDED_NODE_FAILURE] = "lost a node",    [CS_ENDED_UNKNOWN] = "outcome unknown",
    };
    return words[ending];
}

static const char *state_words(enum cs_job_state state)
{
    return state == CS_JOB_PENDING ? "waiting"
           : state == CS_JOB_OTHER ? "changing state"
                                   : cs_job_state_name(state);
}

static const char *verb_of(enum cs_ending ending)
{
    static const char *const verbs[CS_ENDING_COUNT] = {
        [CS_ENDED_COMPLETED] = "completed",
        [CS_ENDED_FAILED] = "failed",
        [CS_ENDED_OUT_OF_MEMORY] = "ran out of memory",
        [CS_ENDED_TIMEOUT] = "ran out of time",
        [CS_ENDED_CANCELLED] = "was cancelled",
        [CS_ENDED_PREEMPTED] = "was preempted",
        [CS_ENDED_NODE_FAILURE] = "was lost when a node failed",
        [CS_ENDED_UNKNOWN] = "ended",
    };
    return verbs[ending];
}

static const char *ending_words(struct cs_arena *arena, const struct cs_life *life)
{
    const char *words = verb_of(life->ending), *signal = signal_words(life->signal);
    bool has_no_cause = life->ending == CS_ENDED_FAILED || life->ending == CS_ENDED_UNKNOWN;
    if (has_no_cause && life->signal > 0)
        return signal ? cs_format(arena, "was killed by %s", signal)
                      : cs_format(arena, "was killed by signal %" PRId64, life->signal);
    if (has_no_cause && life->exit_code > 0)
        return cs_format(arena, "%s with exit status %" PRId64, words, life->exit_code);
    if (life->ending == CS_ENDED_CANCELLED && life->cancelled_by)
        words = cs_format(arena, "%s by %s", words, life->cancelled_by);
    if (!life->ending_inferred)
        return words;
    const char *passive = cs_after(words, "was ");
    return cs_format(arena, "%sprobably %s", passive ? "was " : "", passive ? passive : words);
}

static const char *task_counts(struct cs_arena *arena, const struct cs_whole_job *job)
{
    struct cs_names counts = {0};
    cs_names_add(arena, &counts,
                 cs_format(arena, "%" PRId64 " of %s completed", job->ended_as[CS_ENDED_COMPLETED],
                           cs_count_text(arena, job->life.copies)));
    for (enum cs_job_state state = 0; state < CS_JOB_STATE_COUNT; state++)
        if (job->in_state[state] > 0)
            cs_names_add(
                arena, &counts,
                cs_format(arena, "%" PRId64 " %s", job->in_state[state], state_words(state)));
    for (enum cs_ending ending = CS_ENDED_FAILED; ending < CS_ENDING_COUNT; ending++)
        if (job->ended_as[ending] > 0)
            cs_names_add(
                arena, &counts,
                cs_format(arena, "%" PRId64 " %s", job->ended_as[ending], cs_ending_words(ending)));
    return cs_names_join(arena, counts, ", ");
}

const char *cs_life_words(struct cs_arena *arena, const struct cs_whole_job *job)
{
    if (job->tasks.count)
        return task_counts(arena, job);
    return job->life.ending ? ending_words(arena, &job->life) : state_words(job->life.state);
}

/* What follows the ending and a colon, or NULL. */
static const char *explanation_of(struct cs_arena *arena, const struct cs_life *life)
{
    int64_t memory = life->requested.memory, limit = life->requested.seconds;
    if (life->ending == CS_ENDED_OUT_OF_MEMORY && memory > 0 && memory != CS_UNLIMITED)
        return cs_format(arena, "it was given %s", cs_size_text(arena, memory));
    if (life->ending == CS_ENDED_TIMEOUT && limit > 0 && limit != CS_UNLIMITED)
        return cs_format(arena, "its limit was %s", cs_duration_text(arena, limit));
    if (life->ending == CS_ENDED_UNKNOWN && !life->remark)
        return life->signal > 0 ? "why is not recorded" : "how is not recorded";
    if (life->ending != CS_ENDED_FAILED || life->signal > 0)
        return NULL;
    if (life->exit_code == NOT_FOUND)
        return "a command was not found";
    if (life->exit_code == NOT_EXECUTABLE)
        return "a command could not be run, as when a file is not executable";
    const char *signal = signal_words(life->exit_code - SIGNALLED);
    return signal ? cs_format(arena, "probably a command in it was killed by %s", signal) : NULL;
}

static const char *post_mortem(struct cs_arena *arena, const struct cs_life *life)
{
    const char *when = "", *explanation = explanation_of(arena, life);
    if (life->started && life->used.seconds >= 0)
        when = life->used.seconds
                   ? cs_format(arena, " after %s", cs_duration_text(arena, life->used.seconds))
                   : " within a second";
    else if (!life->started && !life->hosts && life->used.seconds <= 0 &&
             life->ending == CS_ENDED_CANCELLED)
        when = " before it started";
    return cs_format(arena, "%s%s%s%s.%s", ending_words(arena, life), when, explanation ? ": " : "",
                     explanation ? explanation : "",
                     life->ending_inferred ? " That is inferred." : "");
}

static const char *progress(struct cs_arena *arena, const struct cs_life *life, int64_t now)
{
    if (life->state == CS_JOB_PENDING)
        return "is waiting.";
    struct cs_names times = {0};
    if (life->used.seconds >= 0)
        cs_names_add(arena, &times,
                     cs_format(arena, "%s used", cs_duration_text(arena, life->used.seconds)));
    if (life->state == CS_JOB_RUNNING && life->ends_by > 0)
        cs_names_add(arena, &times,
                     life->ends_by > now
                         ? cs_format(arena, "%s left", cs_duration_text(arena, life->ends_by - now))
                         : "no time left");
    return cs_format(arena, "is %s%s%.200s%s%s.", state_words(life->state),
                     life->hosts ? " on " : "", life->hosts ? life->hosts : "",
                     times.count ? ": " : "", cs_names_join(arena, times, ", "));
}

static const char *requeue_words(struct cs_arena *arena, const struct cs_whole_job *job)
{
    const struct cs_life *life = &job->life;
    if (life->requeues <= 0)
        return "";
    if (job->tasks.count)
        return " Some of its tasks were requeued.";
    const char *times =
        life->requeues == 1 ? "once" : cs_format(arena, "%" PRId64 " times", life->requeues);
    if (!cs_ending_is_bad(life->requeued_for))
        return cs_format(arena, " It was requeued %s.", times);
    return cs_format(arena, " It was requeued %s: its previous run %s.", times,
                     verb_of(life->requeued_for));
}

const char *cs_life_summary(struct cs_arena *arena, const struct cs_whole_job *job, int64_t now)
{
    const struct cs_life *life = &job->life;
    const char *rest =
        job->tasks.count ? cs_format(arena, "is an array%s: %s.",
                                     life->ending ? " that has ended" : "", task_counts(arena, job))
        : life->ending   ? post_mortem(arena, life)
                         : progress(arena, life, now);
    const char *name = life->name && *life->name ? cs_format(arena, " (%s)", life->name) : "";
    return cs_format(arena, "Job %s%s %s%s%s%s", life->id, name, rest, life->remark ? " " : "",
                     life->remark ? life->remark : "", requeue_words(arena, job));
}

enum cs_role cs_life_role(const struct cs_life *life)
{
    if (!life->ending)
        return life->state == CS_JOB_RUNNING ? CS_ROLE_BUSY : CS_ROLE_WAITING;
    if (life->ending == CS_ENDED_COMPLETED)
        return CS_ROLE_FREE;
    return life->ending == CS_ENDED_CANCELLED || life->ending == CS_ENDED_UNKNOWN ? CS_ROLE_WAITING
                                                                                  : CS_ROLE_BROKEN;
}
