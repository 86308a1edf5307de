/* A job's dated events, in bjobs or bhist: its last run, and how that ended. */
#include <string.h>

#include "lsf.h"

/* IBM's LSF writes TERM_MEMLIMIT, and OpenLava at most "MEMLIMIT was reached". */
static const struct lsf_termination terminations[] = {
    {"MEMLIMIT", CS_ENDED_OUT_OF_MEMORY, "out of memory"},
    {"RUNLIMIT", CS_ENDED_TIMEOUT, "time limit"},
    {"TERM_PREEMPT", CS_ENDED_PREEMPTED, "preempted"},
    {"TERM_REQUEUE", CS_NOT_ENDED, "requeued"},
    {"_OWNER", CS_ENDED_CANCELLED, "cancelled by its owner"},
    {"_ADMIN", CS_ENDED_CANCELLED, "cancelled by an administrator"},
    {"TERM_BUCKET_KILL", CS_ENDED_CANCELLED, "cancelled with bkill -b"},
    {"TERM_ORPHAN", CS_ENDED_CANCELLED, "a dependency that can never be met"},
    {"TERM_ZOMBIE", CS_ENDED_NODE_FAILURE, "its host was lost"},
    {"TERM_REMOVE_HUNG_JOB", CS_ENDED_NODE_FAILURE, "its host was lost"},
    {"TERM_RC", CS_ENDED_NODE_FAILURE, "its cloud host was taken back"},
    {"host unavailable", CS_ENDED_NODE_FAILURE, "its host was lost"},
    {"requeued and rerun", CS_ENDED_NODE_FAILURE, "its host was lost"},
    /* A longer run limit or more memory would not have saved these. */
    {"CPULIMIT", CS_ENDED_FAILED, "CPU time limit"},
    {"TERM_SWAP", CS_ENDED_FAILED, "swap limit"},
    {"PROCESSLIMIT", CS_ENDED_FAILED, "process limit"},
    {"TERM_THREADLIMIT", CS_ENDED_FAILED, "thread limit"},
    {"TERM_DEADLINE", CS_ENDED_FAILED, "its termination time had come"},
    {"TERM_WINDOW", CS_ENDED_FAILED, "its queue's run window closed"},
    {"TERM_LOAD", CS_ENDED_FAILED, "its host's load was too high"},
    {"TERM_CWD_NOTEXIST", CS_ENDED_FAILED, "its directory does not exist"},
    {"TERM_PRE_EXEC_FAIL", CS_ENDED_FAILED, "its pre-execution command failed"},
    {"TERM_EXTERNAL_SIGNAL", CS_ENDED_FAILED, "a signal from outside LSF"},
};

static const struct lsf_termination *termination_in(const char *event)
{
    for (size_t i = 0; event && i < CS_COUNT_OF(terminations); i++)
        if (strstr(event, terminations[i].pattern))
            return &terminations[i];
    return NULL;
}

/* CS_UNKNOWN unless a number above 0 follows `label`. */
static int64_t number_after(const char *event, const char *label)
{
    const char *at = cs_after(event ? strstr(event, label) : NULL, label);
    int64_t number = 0;
    return cs_scan_integer(&at, 255, &number) && number ? number : CS_UNKNOWN;
}

const char *lsf_outcome_text(struct cs_arena *arena, const char *state, const char *ending)
{
    if (!cs_equal(state, "EXIT"))
        return cs_equal(state, "DONE") ? "exit status 0" : NULL;
    const struct lsf_termination *known = termination_in(ending);
    const char *other = ending ? strstr(ending, "TERM_") : NULL;
    int64_t code = number_after(ending, "exit code "), signal = number_after(ending, "signal ");
    return known        ? known->words
           : other      ? cs_before(arena, other, ".;")
           : code > 0   ? cs_format(arena, "exit status %d", (int)code)
           : signal > 0 ? cs_format(arena, "killed by signal %d", (int)signal)
                        : "failed or cancelled";
}

void lsf_read_ending(struct cs_arena *arena, const struct lsf_run *run, struct cs_life *life)
{
    const struct lsf_termination *termination = run->termination;
    life->exit_code = number_after(run->end, "exit code ");
    life->signal = number_after(run->end, "by signal ");
    bool was_signalled = life->signal > 0 || life->exit_code > 128;
    const char *by = run->killed_by ? run->killed_by : was_signalled ? run->interrupted_by : NULL;
    if (termination && termination->ending) {
        life->ending = termination->ending;
        if (life->ending == CS_ENDED_FAILED || (life->ending == CS_ENDED_CANCELLED && !by))
            life->remark = cs_format(arena, "LSF's reason: %s.", termination->words);
    } else if (cs_starts_with(run->end, "Done")) {
        life->ending = CS_ENDED_COMPLETED;
        life->exit_code = 0;
    } else if (by) {
        life->ending = CS_ENDED_CANCELLED;
    } else if (run->lost_host && (run->cpu_seconds < 0 || life->exit_code < 0)) {
        /* A host that was only cut off for a while still reports how the job ended. */
        life->ending = CS_ENDED_NODE_FAILURE;
        life->ending_inferred = true;
    } else {
        life->ending = life->exit_code > 0 || was_signalled ? CS_ENDED_FAILED : CS_ENDED_UNKNOWN;
    }
    if (life->ending == CS_ENDED_CANCELLED && by)
        life->cancelled_by = cs_intern(arena, by);
}

/* An array's task has its events in lower case. */
static bool says(const char *words, const char *start)
{
    return strncasecmp(words, start, strlen(start)) == 0;
}

/* A dispatch that fails before the job's command has begun is no requeue. */
static void return_to_queue(struct cs_arena *arena, struct lsf_run *run, const char *words)
{
    struct cs_life before = {0};
    if (run->end && !run->is_being_requeued)
        lsf_read_ending(arena, run, &before);
    else if (strstr(words, "(exit code"))
        before.ending = CS_ENDED_FAILED;
    bool has_run = run->launch && !strcasestr(words, "pre-exec");
    *run = (struct lsf_run){.state = CS_JOB_PENDING,
                            .cpu_seconds = -1,
                            .was_modified = run->was_modified,
                            .requeues = run->requeues + has_run,
                            .requeued_for = has_run ? before.ending : run->requeued_for};
}

static void read_signal(struct cs_arena *arena, struct lsf_run *run, const char *words)
{
    const char *who = lsf_field(arena, words, "administrator");
    if (says(words, "Signal <REQUEUE")) {
        run->is_being_requeued = true;
    } else if (says(words, "Signal <KILL>") || says(words, "Delete")) {
        run->killed_by = who;
        run->is_being_requeued = false;
    } else if (says(words, "Signal <INT>") || says(words, "Signal <TERM>")) {
        run->interrupted_by = who;
    }
}

static void read_end(struct lsf_run *run, const char *words, int64_t time)
{
    const struct lsf_termination *termination = termination_in(words);
    if (termination)
        run->termination = termination;
    if (termination && !termination->ending)
        run->is_being_requeued = true;
    if (!run->end && (says(words, "Done") || says(words, "Exited") || says(words, "Completed") ||
                      says(words, "Execution host"))) {
        run->end = words;
        run->ended = time;
        run->state = CS_JOB_OTHER;
    }
}

static void read_event(struct cs_arena *arena, struct lsf_run *run, const char *words, int64_t time)
{
    static const char cpu_label[] = "The CPU time used is ";
    if (says(words, "Dispatched") || says(words, "Started") || says(words, "The ")) {
        if (run->end)
            return_to_queue(arena, run, words);
        run->state = CS_JOB_RUNNING;
        run->start = words;
        run->started = time;
    } else if (says(words, "Running")) {
        run->state = run->end ? run->state : CS_JOB_RUNNING;
    } else if (says(words, "Pending") || strstr(words, "while pending")) {
        return_to_queue(arena, run, words);
    } else if (says(words, "Suspended")) {
        run->state = CS_JOB_SUSPENDED;
    } else if (says(words, "Unknown")) {
        run->state = CS_JOB_OTHER;
        run->lost_host = true;
    } else if (says(words, "Signal") || says(words, "Delete")) {
        read_signal(arena, run, words);
    } else if (says(words, "Parameters")) {
        run->was_modified = true;
    } else if (!says(words, "Switched")) {
        read_end(run, words, time);
    }
    if (strstr(words, ", Execution CWD <"))
        run->launch = words;
    const char *cpu = cs_after(strstr(words, cpu_label), cpu_label);
    if (cpu)
        run->cpu_seconds = cs_read_decimal(cs_before(arena, cpu, " "), 1000);
}

struct lsf_run lsf_read_events(struct cs_source *source, struct cs_arena *arena,
                               const struct lsf_job_text *text)
{
    struct lsf_run run = {.state = CS_JOB_PENDING,
                          .cpu_seconds = -1,
                          .last_event = lsf_event_time(source, text->submission)};
    CS_EACH (line, text->events) {
        int64_t time = lsf_event_time(source, *line);
        if (run.state == CS_JOB_SUSPENDED)
            run.suspended += CS_MAX(time - run.last_event, 0);
        time = CS_MAX(time, run.last_event);
        read_event(arena, &run, lsf_event_words(strstr(*line, ": ")), time);
        run.last_event = time;
    }
    if (run.state == CS_JOB_SUSPENDED)
        run.suspended += CS_MAX(cs_source_now(source) - run.last_event, 0);
    /* Between the end of one run and the event that says so, a requeued job has not ended. */
    if (run.end && (run.is_being_requeued || strstr(run.end, "will be requeued")) &&
        !cs_starts_with(run.end, "Done")) {
        int64_t last_event = run.last_event;
        return_to_queue(arena, &run, "");
        run.last_event = last_event;
        run.is_being_requeued = true;
    }
    return run;
}
