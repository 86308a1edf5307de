/* What a job's PENDING REASONS mean, and which of its dependencies are unmet. */
#include <string.h>

#include "lsf.h"

/* Each pattern is a list of fragments between '|', since the wording drifts between releases. These
 * reasons hold the whole job, and the first row that any reason matches counts. */
static const struct cs_reason of_job[] = {
    {"no longer satisfies", CS_PROOF(IMPOSSIBLE, NEVER, "its size is outside its queue's limits")},
    {"job array has reached", CS_PROOF(ARRAY_LIMIT, WAIT, "its array runs as many jobs as it may")},
    {"specified start time", CS_HINT(BEGIN_TIME, WAIT, "its begin time has not come")},
    {"inactivated by the admin",
     CS_HINT(QUEUE_CLOSED, ACTION, "an administrator has stopped its queue")},
    {"inactivated by its time",
     CS_HINT(QUEUE_CLOSED, WAIT, "its queue is outside its time window")},
    {"finish before queue's run window",
     CS_PROOF(QUEUE_CLOSED, WAIT, "it would not end before its queue's run window closes")},
    {"per-user job slot limit of the queue|per-user job slots of the queue",
     CS_HINT(LIMIT, WAIT, "its owner is at the queue's slot limit for one user")},
    {"his/her job slot limit|user has not enough job slots",
     CS_HINT(LIMIT, WAIT, "its owner is at their slot limit (see busers)")},
    {"groups has reached|groups has not enough",
     CS_HINT(LIMIT, WAIT, "one of its owner's groups is at its slot limit (see busers)")},
    {"queue has reached|queue has not enough",
     CS_HINT(LIMIT, WAIT, "its queue is at its slot limit")},
    {"job group has reached|job group's limit",
     CS_HINT(LIMIT, WAIT, "its job group is at its limit (see bjgroup)")},
    {"limit defined", CS_HINT(LIMIT, WAIT, "a resource limit has been reached (see blimits)")},
    {"pre-exec command exited|unable to access job file|job's environment variables|home/working "
     "directories|job's I/O buffers|initialization failed",
     CS_PROOF(ERROR, ACTION, "it failed as it was being started, and LSF keeps trying")},
    {"waiting for scheduling|waiting for rescheduling|waiting for re-scheduling|is postponed|not "
     "ready for scheduling",
     CS_HINT(PRIORITY, WAIT, "LSF has yet to look at it")},
};

/* LSF gives these for groups of hosts. The one that holds for most hosts counts, and of equals the
 * earlier. Reasons such as "Not specified in job submission" have no row, since those hosts were
 * never eligible. */
static const struct cs_reason of_hosts[] = {
    {"resource (mem)|(Resource: mem)",
     CS_HINT(RESOURCES, WAIT, "too little memory is free on its hosts")},
    {"resource (ngpus|(Resource: ngpus|enough GPU",
     CS_HINT(RESOURCES, WAIT, "too few GPUs are free on its hosts")},
    {"reserving resource|reservation not satisfied",
     CS_HINT(RESOURCES, WAIT, "too little is free of a resource that it reserves")},
    {"per-CPU job slot|per-host job slot|per-user job slot",
     CS_HINT(LIMIT, WAIT, "a slot limit for one host has been reached")},
    {"spanning requirement",
     CS_HINT(RESOURCES, WAIT, "the free slots are too scattered for its span")},
    {"affinity resource", CS_HINT(RESOURCES, WAIT, "there are no free cores to bind it to")},
    {"exclusive execution", CS_HINT(RESOURCES, WAIT, "it needs empty hosts")},
    {"job slot limit reached|not enough job slot|running an exclusive job",
     CS_HINT(RESOURCES, WAIT, "its hosts have too few free slots")},
    {"advance reservation", CS_HINT(RESERVATION, WAIT, "a reservation holds its hosts")},
    {"load threshold|) is low|) is high|is too high|is not long enough",
     CS_PROOF(HOSTS_CLOSED, WAIT, "its hosts are over a load threshold")},
    {"just started a job",
     CS_HINT(PRIORITY, WAIT, "its hosts pause between the jobs that they start")},
    {"dispatch windows closed|will not finish",
     CS_HINT(HOSTS_CLOSED, WAIT, "its hosts are outside their time window, or too near its end")},
};

/* These count only if no host is merely busy, and in this order. */
static const struct cs_reason of_lost_hosts[] = {
    /* A selection may test the load, so these need not last. */
    {"resource requirements not satisfied|not the same type|no suitable hosts",
     CS_HINT(UNKNOWN, UNSURE, "no open host meets its resource requirements at present")},
    {"closed by LSF admin|host is locked",
     CS_HINT(HOSTS_CLOSED, ACTION, "an administrator has closed its hosts")},
    {"load information unavailable|unable to reach|LIM is unreachable",
     CS_HINT(HOSTS_CLOSED, ACTION, "its hosts are down")},
};

static bool mentions(const char *reasons, const char *fragments)
{
    for (char fragment[64]; *fragments; fragments += *fragments == '|') {
        size_t length = CS_MIN(strcspn(fragments, "|"), sizeof fragment - 1);
        memcpy(fragment, fragments, length);
        fragment[length] = '\0';
        if (strcasestr(reasons, fragment))
            return true;
        fragments += length;
    }
    return false;
}

static const struct cs_reason *first_row(const struct cs_reason *rows, size_t count,
                                         const char *text)
{
    for (size_t i = 0; i < count; i++)
        if (mentions(text, rows[i].pattern))
            return &rows[i];
    return NULL;
}

/* A reason ends in ": 3 hosts". */
static const struct cs_reason *commonest_row(struct cs_names reasons)
{
    int64_t hosts[CS_COUNT_OF(of_hosts)] = {0};
    CS_EACH (reason, reasons) {
        const struct cs_reason *row = first_row(of_hosts, CS_COUNT_OF(of_hosts), *reason);
        const char *tail = cs_after(strrchr(*reason, ':'), ": ");
        int64_t count = 1;
        cs_scan_integer(&tail, CS_MAX_COUNT, &count);
        if (row)
            hosts[row - of_hosts] += count;
    }
    size_t best = 0;
    for (size_t i = 1; i < CS_COUNT_OF(hosts); i++)
        best = hosts[i] > hosts[best] ? i : best;
    return hosts[best] ? &of_hosts[best] : NULL;
}

void lsf_read_reasons(struct cs_arena *arena, struct cs_names reasons, struct cs_job_detail *detail,
                      struct lsf_native *native)
{
    const char *all = cs_names_join(arena, reasons, "; ");
    detail->job.reason = reasons.count ? all : NULL;
    if (cs_equal(detail->job.state_text, "PSUSP")) {
        detail->held_by_admin = mentions(all, "suspended by LSF admin|suspended by the admin");
        detail->held_by_owner = !detail->held_by_admin;
    }
    native->waits_for_job = mentions(all, "dependency condition");
    native->waits_in_vain = mentions(all, "never satisfied");
    const struct cs_reason *row = first_row(of_job, CS_COUNT_OF(of_job), all);
    detail->hint_is_specific = row && row->kind == CS_BLOCKER_LIMIT;
    if (!row && !(row = commonest_row(reasons)))
        row = first_row(of_lost_hosts, CS_COUNT_OF(of_lost_hosts), all);
    if (row)
        cs_set_hint(detail, *row);
    else if (reasons.count) /* whatever the room, no start is promised against it */
        cs_set_hint(detail,
                    (struct cs_reason){
                        NULL, CS_HINT(UNKNOWN, UNSURE, cs_format(arena, "LSF says: %.200s", all))});
}

/* A part of the condition of bsub -w. LSF prints the whole expression, not which part is unmet. */
struct term {
    const char *condition, *job; /* the job is NULL for a name, or beside further arguments */
};

/* "done(12)", or "12" for the same. */
static struct term term_of(struct cs_arena *arena, const char *text)
{
    struct cs_names words = cs_names_split(arena, text, "() \t");
    if (words.count == 1 && lsf_is_job_id(words.at[0]))
        return (struct term){"done", words.at[0]};
    if (words.count == 2 && lsf_is_job_id(words.at[1]))
        return (struct term){words.at[0], words.at[1]};
    return (struct term){cs_trim(cs_copy(arena, text)), NULL};
}

void lsf_add_awaited(struct cs_arena *arena, const char *condition, struct cs_walk *walk)
{
    struct cs_names terms = cs_names_split(arena, condition, "&|");
    CS_EACH (text, terms)
        cs_walk_add(walk, term_of(arena, *text).job);
}

/* Of a job, or of all the elements of an array. */
struct progress {
    bool waits, runs, done, exited;
};

static void note_progress(struct cs_arena *arena, struct cs_map *jobs, const char *id,
                          const struct cs_job *job)
{
    struct progress *progress = CS_MAP_ITEM(arena, jobs, id, struct progress);
    *(job->state == CS_JOB_PENDING        ? &progress->waits
      : cs_equal(job->state_text, "DONE") ? &progress->done
      : cs_equal(job->state_text, "EXIT") ? &progress->exited
                                          : &progress->runs) = true;
}

static void read_terms(struct cs_arena *arena, const struct cs_map *jobs,
                       struct cs_job_detail *detail, const struct lsf_native *native)
{
    struct cs_names terms = cs_names_split(arena, native->dependency, "&|");
    detail->any_dependency = strchr(native->dependency, '|') != NULL;
    CS_EACH (text, terms) {
        struct term term = term_of(arena, *text);
        const struct progress *job = cs_map_get(jobs, term.job);
        bool failed = job && ((cs_equal(term.condition, "done") && job->exited) ||
                              (cs_equal(term.condition, "exit") && job->done));
        bool unmet = job ? job->waits || (job->runs && !cs_equal(term.condition, "started"))
                         : native->waits_for_job;
        if (failed || unmet)
            *CS_PUSH(arena, detail->dependencies) =
                (struct cs_dependency){.job = term.job,
                                       .condition = term.condition,
                                       .failed = failed,
                                       .on_failure = cs_equal(term.condition, "exit"),
                                       .on_start = cs_equal(term.condition, "started")};
    }
    if (detail->any_dependency && detail->dependencies.count < terms.count)
        detail->dependencies.count = 0;
}

static void read_condition(struct cs_arena *arena, const struct cs_map *jobs,
                           struct cs_job_detail *detail)
{
    const struct lsf_native *native = detail->native;
    const char *text = native->dependency;
    /* A hold hides the reason. Any other reason shows that the condition has been met. */
    if (!native->waits_for_job && !detail->held_by_owner && !detail->held_by_admin)
        return;
    if (text && !strchr(text, '!') && !(strchr(text, '&') && strchr(text, '|')))
        read_terms(arena, jobs, detail, native);
    bool explained = false;
    CS_EACH (dependency, detail->dependencies) {
        dependency->failed |=
            native->waits_in_vain && (detail->any_dependency || detail->dependencies.count == 1);
        explained |= dependency->failed || !native->waits_in_vain;
    }
    if (native->waits_for_job && !explained)
        *CS_PUSH(arena, detail->dependencies) = (struct cs_dependency){
            .condition = text ? text : "its condition", .failed = native->waits_in_vain};
}

void lsf_read_dependencies(struct cs_arena *arena, struct cs_job_details *details)
{
    struct cs_map jobs = {0};
    CS_EACH (detail, details->jobs) {
        note_progress(arena, &jobs, detail->job.id, &detail->job);
        if (detail->job.array_id)
            note_progress(arena, &jobs, detail->job.array_id, &detail->job);
    }
    CS_EACH (detail, details->jobs) {
        read_condition(arena, &jobs, detail);
        detail->job.ineligible |= detail->dependencies.count > 0;
    }
}

/* The job list has no reasons: only a hold shows, as a state. */
struct cs_brief lsf_brief(struct cs_arena *arena, const struct cs_job *job)
{
    (void)arena;
    return cs_equal(job->state_text, "PSUSP") ? CS_FINAL_BRIEF(HOLD, ACTION, "on hold")
                                              : CS_NO_BRIEF;
}
