/* The dashboard's tables of jobs. */
#include "clusterstat/base/text.h"
#include "clusterstat/occupancy/job_list.h"
#include "clusterstat/report/reports.h"
#include "table_view.h"

static void select_jobs(const struct cs_view *view, const struct cs_scene *scene,
                        struct cs_table_state *state)
{
    const struct cs_table_choices *choices = view->kept;
    const struct cs_occupancy *occupancy = scene->occupancy;
    const char *viewer = occupancy->credentials.viewer.name;
    const char *user = view->subject         ? view->subject
                       : *choices->user.text ? choices->user.text
                       : choices->everyone   ? NULL
                                             : viewer;
    if (view->ops == &cs_node_jobs_view) {
        const struct cs_host_use *use = cs_occupancy_host(occupancy, view->subject);
        state->table.rows = use ? cs_node_jobs(view->arena, occupancy, use) : (struct cs_rows){0};
        bool unlisted = use && cs_unlisted_cores(occupancy, use, state->table.rows) > 0;
        state->scope =
            cs_format(view->arena, "Jobs on %s%s", view->subject,
                      unlisted ? " (some are hidden, or listed under another node)" : "");
        return;
    }
    struct cs_job_rows jobs = cs_folded_jobs(view->arena, occupancy, user);
    state->table.rows = (struct cs_rows){jobs.at, jobs.count};
    state->scope = !user                    ? "Everyone's jobs"
                   : cs_equal(user, viewer) ? "Your jobs"
                                            : cs_format(view->arena, "Jobs of %s", user);
    if (!cs_jobs_visible(occupancy->snapshot, user))
        state->scope = cs_format(view->arena, "%s (some may be hidden)", state->scope);
}

static struct cs_destination open_job(const struct cs_view *view, enum cs_action action,
                                      const void *row)
{
    (void)view;
    const struct cs_job *job = row;
    return job && (action == CS_DO_OPEN || action == CS_DO_WHY)
               ? (struct cs_destination){action == CS_DO_WHY ? &cs_why_view : &cs_job_view, job->id}
               : (struct cs_destination){0};
}

/* Some schedulers give no reason, so the matcher's stands in, for the rows on the screen only. */
static const char *fill_in_reason(struct cs_view *view, const struct cs_scene *scene,
                                  const struct cs_column *column, const void *row)
{
    const struct cs_job *job = row;
    struct cs_table_state *state = view->state;
    if (job->state != CS_JOB_PENDING || !cs_equal(column->key, "where"))
        return "";
    if (!state->matcher)
        state->matcher = cs_matcher_new(view->arena, scene->occupancy);
    const char *reason = cs_short_reason(state->matcher, job);
    return cs_equal(reason, "-") ? "(press w)" : reason;
}

static const struct cs_table_details jobs = {
    &cs_jobs_table,
    "id user state name where count cores gpus queue elapsed time_limit memory priority",
    select_jobs, open_job, fill_in_reason};

#define ON_JOBS (CS_ACTION_BIT(CS_DO_OPEN) | CS_ACTION_BIT(CS_DO_WHY))

const struct cs_view_ops cs_jobs_view =
    CS_TABLE_VIEW("Jobs", jobs, ON_JOBS | CS_ACTION_BIT(CS_DO_EVERYONE));
const struct cs_view_ops cs_node_jobs_view = CS_TABLE_VIEW("Jobs on", jobs, ON_JOBS);
const struct cs_view_ops cs_user_jobs_view = CS_TABLE_VIEW("Jobs of", jobs, ON_JOBS);
