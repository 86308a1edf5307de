/* What a new job would wait for whatever the room: a hold, a time, or other jobs. */
#include <time.h>

#include "pbs.h"

/* "[[[[CC]YY]MM]DD]hhmm[.SS]". qsub takes one without a year for the next such time. */
static bool has_passed(const char *time, int64_t now)
{
    char text[sizeof "CCYYMMDDhhmm"];
    size_t digits = cs_digits_at(time), all = sizeof text - 1;
    struct tm local;
    return (digits == all || digits == all - strlen("CC")) && localtime_r(&(time_t){now}, &local) &&
           strftime(text, sizeof text, "%Y%m%d%H%M", &local) &&
           strncmp(time, text + all - digits, digits) <= 0;
}

static const struct cs_job *find_job(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                     const char *id)
{
    const char *number = cs_before(arena, id, "[.@");
    CS_EACH (job, snapshot->jobs.jobs)
        if (cs_equal(job->array_id ? job->array_id : job->id, number))
            return job;
    return NULL;
}

/* "afterok:7:8,after:9". What an ended job means for it depends on how that job ended. */
static void await_jobs(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                       const char *depend, struct cs_request *request)
{
    struct cs_names entries = cs_names_split(arena, depend, ",");
    CS_EACH (entry, entries) {
        struct pbs_stanza ids = pbs_chunk(arena, *entry);
        CS_EACH (id, ids) {
            const struct cs_job *job =
                cs_after(ids.name, "after") ? find_job(arena, snapshot, id->key) : NULL;
            if (!job) {
                cs_names_add_once(arena, &request->conditions,
                                  cs_format(arena, "depend=%s", depend));
                return;
            }
            if (job->state == CS_JOB_PENDING || !cs_equal(ids.name, "after")) {
                request->deferral =
                    cs_format(arena, "it depends on job %s (%s)", id->key, ids.name);
                return;
            }
        }
    }
}

void pbs_defer(struct cs_arena *arena, const struct cs_snapshot *snapshot,
               const struct pbs_stanza *job, struct cs_script *script)
{
    const char *time = pbs_get(job, "Execution_Time");
    if (pbs_get(job, "Hold_Types"))
        script->request->deferral = "-h holds it until qrls releases it";
    else if (time && !has_passed(time, script->submitter.now))
        script->request->deferral = cs_format(arena, "it may not start before -a %s", time);
    else
        await_jobs(arena, snapshot, pbs_get(job, "depend"), script->request);
    struct cs_job_detail detail = {0};
    pbs_read_dependencies(arena, job, &detail);
    CS_EACH (dependency, detail.dependencies)
        *CS_PUSH(arena, script->dependencies) = *dependency;
    script->waits_otherwise =
        pbs_get(job, "Hold_Types") || (time && !has_passed(time, script->submitter.now));
}
