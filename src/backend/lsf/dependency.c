/* The conditions of bsub -w. LSF prints the whole expression, and not which part is unmet. */
#include <string.h>

#include "dialect.h"

struct term {
    const char *condition, *job; /* the job is NULL for a name, or beside further arguments */
};

/* "done(12)", or "12" for the same. */
static struct term term_of(struct cs_arena *arena, const char *text)
{
    struct cs_names words = cs_names_split(arena, text, "() \t");
    if (words.count == 1 && cs_lsf_is_job_id(words.at[0]))
        return (struct term){"done", words.at[0]};
    if (words.count == 2 && cs_lsf_is_job_id(words.at[1]))
        return (struct term){words.at[0], words.at[1]};
    return (struct term){cs_trim(cs_copy(arena, text)), NULL};
}

struct cs_names cs_lsf_awaited(struct cs_arena *arena, const char *condition)
{
    struct cs_names ids = {0}, terms = cs_names_split(arena, condition, "&|");
    CS_EACH (text, terms) {
        const char *id = term_of(arena, *text).job;
        if (id)
            cs_names_add(arena, &ids, id);
    }
    return ids;
}

/* Of a job, or of all the elements of an array. */
struct progress {
    bool waits, runs, done, exited;
};

static void note_progress(struct cs_arena *arena, struct cs_map *jobs, const char *id,
                          const struct cs_job *job)
{
    struct progress *progress = cs_map_get(jobs, id);
    if (!progress)
        cs_map_put(arena, jobs, id, progress = CS_NEW(arena, struct progress, 1));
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
                (struct cs_dependency){term.job, term.condition, failed};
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
        *CS_PUSH(arena, detail->dependencies) =
            (struct cs_dependency){NULL, text ? text : "its condition", native->waits_in_vain};
}

void cs_lsf_read_dependencies(struct cs_arena *arena, struct cs_job_details *details)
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
