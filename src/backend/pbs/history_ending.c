/* How a job ended. */
#include <stdlib.h>

#include "pbs.h"

enum {
    SIGNALLED = 256,       /* plus the signal, in an exit status */
    SHELL_SIGNALLED = 128, /* the same, where the login shell outlived the script */
    KILL_SIGNAL = 9,
    TERM_SIGNAL = 15,
    FIRST_TO_KEEP_SUBJOBS = 19, /* a release */
};

/* A negative status is PBS's own, and the two families number them differently. */
static const struct own_status {
    long pro, torque;
    enum cs_ending ending;
    const char *text;
} own_statuses[] = {
    {-27, -10, CS_ENDED_OUT_OF_MEMORY, "out of memory"},
    {-26, 0, CS_ENDED_OUT_OF_MEMORY, "out of virtual memory"},
    {-29, -11, CS_ENDED_TIMEOUT, "time limit"},
    {-28, -12, CS_ENDED_FAILED, "CPU time limit"},
    {-24, 0, CS_ENDED_FAILED, "it used too many CPUs"},
    {-25, 0, CS_ENDED_FAILED, "it used too many CPUs"},
    {-20, 0, CS_ENDED_NODE_FAILURE, "its node failed"},
    {-14, 0, CS_ENDED_NODE_FAILURE, "one of its nodes failed"},
    {-4, -4, CS_ENDED_NODE_FAILURE, "its node was restarted"},
    {-19, 0, CS_ENDED_FAILED, "a hook of the site's deleted it"},
    {0, -9, CS_ENDED_FAILED, "its output files could not be opened"},
};

static const struct own_status *own_status(const struct pbs_config *config, long status)
{
    for (size_t i = 0; status < 0 && i < CS_COUNT_OF(own_statuses); i++)
        if (status == (config->torque ? own_statuses[i].torque : own_statuses[i].pro))
            return &own_statuses[i];
    return NULL;
}

bool pbs_is_placeholder(const struct pbs_config *config, const struct pbs_stanza *job)
{
    return !config->torque && strchr(job->name, '[') && !strstr(job->name, "[]") &&
           !pbs_get(job, "array_index");
}

/* While the history is too young to have dropped one, every subjob that ran has a record. */
static bool keeps_subjobs(const struct pbs_config *config, const struct pbs_stanza *job)
{
    struct cs_source *source = config->collection->source;
    const char *version = pbs_get(config->server, "pbs_version");
    return version && strtol(version, NULL, 10) >= FIRST_TO_KEEP_SUBJOBS &&
           pbs_history_seconds(config) &&
           cs_source_now(source) - pbs_date(source, pbs_get(job, "ctime")) <
               pbs_history_seconds(config);
}

static bool read_status(const struct pbs_config *config, const struct pbs_stanza *job, long *status)
{
    const char *text = pbs_get(job, config->torque ? "exit_status" : "Exit_status");
    char *end = NULL;
    *status = text ? strtol(text, &end, 10) : 0;
    return text && end > text && !*end && *status < 2L * SIGNALLED &&
           !pbs_is_placeholder(config, job);
}

const char *pbs_outcome_text(const struct pbs_config *config, struct cs_arena *arena,
                             const struct pbs_stanza *job)
{
    const char *depend = pbs_get(job, "depend");
    long status;
    if (cs_equal(pbs_get(job, "job_state"), "M"))
        return "moved to another server";
    if (read_status(config, job, &status)) {
        if (own_status(config, status))
            return own_status(config, status)->text;
        if (status < 0)
            return cs_format(arena, "PBS could not run it (exit status %ld)", status);
        if (status > SIGNALLED)
            return cs_format(arena, "killed by signal %ld", status - SIGNALLED);
        return cs_format(arena, "exit status %ld", status);
    }
    if (pbs_get(job, "exec_host") || strchr(job->name, '['))
        return "its exit status is not known";
    if (cs_after(depend, "after"))
        return cs_format(arena, "deleted before it ran, with the dependency %s unmet", depend);
    return "deleted before it ran";
}

/* Releases that keep no subjobs leave a word in the comment. The later ones call them all finished,
 * whatever became of them. */
static void read_placeholder(const struct pbs_config *config, const struct pbs_stanza *job,
                             struct cs_life *life)
{
    const char *comment = pbs_get(job, "comment");
    if (cs_equal(comment, "Subjob failed")) {
        life->ending = CS_ENDED_FAILED;
    } else if (cs_equal(comment, "Subjob terminated")) {
        life->ending = CS_ENDED_CANCELLED;
    } else if (keeps_subjobs(config, job)) {
        life->ending = CS_ENDED_CANCELLED;
        life->ending_inferred = true;
    } else {
        life->remark = "PBS has kept no record of this subjob.";
    }
}

/* The comment ends "and terminated by alice@login" if the job was running. */
static void read_deletion(struct cs_arena *arena, const struct pbs_stanza *job,
                          struct cs_life *life)
{
    static const char mark[] = " and terminated by ";
    const char *comment = pbs_get(job, "comment");
    const char *who = cs_after(comment ? strstr(comment, mark) : NULL, mark);
    life->ending = cs_after(who, "Scheduler@") ? CS_ENDED_PREEMPTED : CS_ENDED_CANCELLED;
    if (who && life->ending == CS_ENDED_CANCELLED)
        life->cancelled_by = cs_before(arena, who, "@ ");
}

/* The kernel enforces a cgroup's limit, and Moab or Maui the time, by a signal like any other. */
static void explain_kill(const struct pbs_config *config, struct cs_life *life)
{
    int64_t signal = life->signal > 0 ? life->signal : life->exit_code - SHELL_SIGNALLED;
    int64_t memory = life->requested.memory, seconds = life->requested.seconds;
    if (signal != KILL_SIGNAL && signal != TERM_SIGNAL)
        return;
    if (seconds > 0 && life->used.seconds >= seconds)
        life->ending = CS_ENDED_TIMEOUT;
    else if (signal == KILL_SIGNAL && memory > 0 && life->used.memory >= memory - memory / 20)
        life->ending = CS_ENDED_OUT_OF_MEMORY;
    else if (config->torque)
        life->remark = "Torque records a qdel in the same way.";
    life->ending_inferred = life->ending != CS_ENDED_FAILED;
}

static void read_ending(const struct pbs_config *config, struct cs_arena *arena,
                        const struct pbs_stanza *job, struct cs_life *life)
{
    long status;
    bool has_status = read_status(config, job, &status), has_run = pbs_get(job, "exec_host");
    bool is_deleted = !config->torque && cs_equal(pbs_get(job, "substate"), "91");
    const struct own_status *own = own_status(config, status);
    const char *depend = pbs_get(job, "depend");
    if (has_status && has_run && status > SIGNALLED)
        life->signal = status - SIGNALLED;
    else if (has_status && has_run && status >= (is_deleted ? 1 : 0))
        life->exit_code = status;

    if (is_deleted) {
        read_deletion(arena, job, life);
    } else if (has_status && status < 0) {
        life->ending = own ? own->ending : CS_ENDED_FAILED;
        if (life->ending == CS_ENDED_FAILED)
            life->remark =
                own ? cs_format(arena, "PBS ended it: %s.", own->text)
                    : cs_format(arena, "PBS could not run it: its exit status is %ld.", status);
    } else if (!has_run) {
        life->ending = CS_ENDED_CANCELLED;
        if (cs_after(depend, "after"))
            life->remark = cs_format(arena, "Its dependency %s was not met.", depend);
    } else if (has_status) {
        life->ending = status ? CS_ENDED_FAILED : CS_ENDED_COMPLETED;
        explain_kill(config, life);
    }
}

void pbs_read_ending(const struct pbs_config *config, struct cs_arena *arena,
                     const struct pbs_stanza *job, struct cs_life *life)
{
    const char *state = pbs_get(job, "job_state");
    long status;
    if (!pbs_list_has(PBS_ENDED, state)) {
        /* A job that waits to run again still has its last run's status. */
        if (life->requeues > 0 && read_status(config, job, &status) && own_status(config, status))
            life->requeued_for = own_status(config, status)->ending;
        if (!config->torque && cs_equal(pbs_get(job, "substate"), "45"))
            life->remark = "The scheduler has suspended it for a job of higher priority.";
        return;
    }
    life->ending = CS_ENDED_UNKNOWN;
    if (cs_equal(state, "M"))
        life->remark = "It was moved to another server.";
    else if (pbs_is_placeholder(config, job))
        read_placeholder(config, job, life);
    else
        read_ending(config, arena, job, life);
}
