/* What keeps a pending job back, whatever room there is: an error, a hold or a dependency. */
#include <string.h>

#include "jobs.h"

/* The state says "h" for a hold of any kind, and for a dependency too. */
bool sge_is_held(const struct cs_job *job)
{
    return job->state == CS_JOB_PENDING && strchr(job->state_text, 'h');
}

/* Whether the list has this row of another list, though perhaps with its tasks grouped anew. */
static bool is_among(const struct sge_job_rows *rows, const struct sge_job_row *row)
{
    if (cs_map_get(&rows->by_id, row->job->id))
        return true;
    const struct sge_job_row *other = cs_map_get(&rows->by_number, row->number);
    while (other && !sge_tasks_meet(other->tasks, row->tasks))
        other = other->next;
    return other != NULL;
}

static const char *error_of(const struct sge_job_row *row, const struct sge_job_record *record)
{
    if (record)
        CS_EACH (error, record->errors)
            if (sge_tasks_meet(error->task, row->tasks))
                return error->text;
    return "Grid Engine gives no reason";
}

void sge_read_reasons(struct cs_arena *arena, const struct sge_job_row *row,
                      const struct sge_job_record *record, const struct sge_holds *holds,
                      struct cs_job_detail *detail)
{
    if (strchr(row->job->state_text, 'E'))
        detail->job.reason = detail->error = cs_intern(arena, error_of(row, record));
    if (!sge_is_held(row->job))
        return;
    detail->held_by_owner = is_among(&holds->by_owner, row);
    detail->held_by_admin = is_among(&holds->by_admin, row);
    detail->dependencies.at = row->dependencies.at;
    detail->dependencies.count = row->dependencies.count;
    if (!detail->held_by_owner && !detail->held_by_admin && !row->dependencies.count)
        cs_set_hint(detail, (struct cs_reason){
                                NULL, CS_PROOF(HOLD, ACTION,
                                               "it is held, and qstat does not say by whom")});
}

struct cs_brief sge_brief(struct cs_arena *arena, const struct cs_job *job)
{
    (void)arena;
    if (strchr(job->state_text, 'E'))
        return CS_FINAL_BRIEF(ERROR, ACTION, "in an error state");
    if (!sge_is_held(job))
        return CS_NO_BRIEF;
    return job->awaits ? CS_FINAL_BRIEF(DEPENDENCY, WAIT, "another job")
                       : CS_FINAL_BRIEF(HOLD, ACTION, "on hold");
}
