/* The table of users. */
#include "columns.h"

/* clang-format off */
static const struct cs_column columns[] = {
    {FIELD("name", "USER", TEXT, ALWAYS, cs_user_use, name, "user name")},
    {FIELD("cores", "{CORE}S", COUNT, ALWAYS, cs_user_use, cores, "{core}s that their jobs hold")},
    {FIELD("gpus", "GPUS", COUNT, ALWAYS, cs_user_use, gpus, "whole GPUs that their jobs hold")},
    {FIELD("running", "RUNNING", COUNT, ALWAYS, cs_user_use, running, "running jobs; each task of an array counts")},
    {FIELD("pending", "WAITING", COUNT, ALWAYS, cs_user_use, pending, "pending jobs, likewise")},
};
/* clang-format on */

/* With a queue or an environment, only the jobs there count. */
static struct cs_user_uses users_under(const struct cs_cell_context *context,
                                       const struct cs_filter *filter)
{
    const struct cs_occupancy *occupancy = context->occupancy;
    if (!filter->queues.count && !filter->environments.count)
        return occupancy->users;
    const struct cs_jobs_part *part = &occupancy->snapshot->jobs;
    bool *chosen = CS_NEW(context->arena, bool, part->jobs.count);
    struct cs_rows jobs = cs_jobs_table.rows(context, filter);
    CS_EACH (job, jobs)
        chosen[(const struct cs_job *)*job - part->jobs.at] = true;
    return cs_users_of(context->arena, occupancy, chosen);
}

static struct cs_rows user_rows(const struct cs_cell_context *context,
                                const struct cs_filter *filter)
{
    struct cs_rows rows = {0};
    struct cs_user_uses users = users_under(context, filter);
    CS_EACH (user, users)
        if (cs_filter_passes(filter->users, user->name))
            *CS_PUSH(context->arena, rows) = user;
    return rows;
}

const struct cs_table_kind cs_users_table = {
    .name = "users",
    .columns = columns,
    .column_count = CS_COUNT_OF(columns),
    .filters = CS_FILTER_USER | CS_FILTER_QUEUE | CS_FILTER_ENVIRONMENT,
    .rows = user_rows,
};
