/* The dashboard's tables of jobs. */
#include "clusterstat/base/text.h"
#include "clusterstat/occupancy/job_list.h"
#include "clusterstat/report/reports.h"
#include "job_forecasts.h"
#include "table_view.h"

struct kept {
    struct cs_table_choices choices; /* first, where the table's functions look for them */
    struct cs_job_forecasts forecasts;
};

static void select_jobs(const struct cs_view *view, const struct cs_scene *scene,
                        struct cs_table_state *state)
{
    const struct kept *kept = view->kept;
    const struct cs_table_choices *choices = &kept->choices;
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
    if (kept->forecasts.likely.count && (!user || cs_equal(user, viewer)))
        state->table.context.own = &kept->forecasts;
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

/* Whether the table has a waiting job of the viewer's. Theirs come first. */
static bool shows_own_waiting(const struct cs_view *view, const struct cs_scene *scene)
{
    const struct cs_table_state *state = view->state;
    const struct cs_job *first = state->unfiltered ? state->selected[0] : NULL;
    return view->ops != &cs_node_jobs_view && scene->occupancy->for_you.pending > 0 && first &&
           cs_equal(first->user, scene->occupancy->credentials.viewer.name);
}

static void draw(struct cs_view *view, const struct cs_scene *scene, struct cs_canvas *canvas)
{
    struct kept *kept = view->kept;
    if (shows_own_waiting(view, scene)) {
        view->fd = cs_job_forecasts_ask(&kept->forecasts, scene);
        struct cs_page notes = kept->forecasts.notes;
        notes.arena = canvas->arena; /* the folded copy goes with the frame */
        notes = cs_view_fold(canvas, &notes);
        struct cs_canvas bottom =
            cs_canvas_take_bottom(canvas, CS_MIN(notes.lines.count, canvas->height / 6));
        cs_canvas_page(&bottom, &notes, 0);
    }
    cs_table_view_draw(view, scene, canvas);
}

static void readable(struct cs_view *view, const struct cs_scene *scene)
{
    struct kept *kept = view->kept;
    cs_job_forecasts_take(&kept->forecasts);
    view->fd = -1;
    cs_view_rebuild(view, scene);
}

static void close_view(struct cs_view *view)
{
    struct kept *kept = view->kept;
    cs_job_forecasts_free(&kept->forecasts);
}

static const struct cs_table_details jobs = {
    &cs_jobs_table,
    "id user state likely name where count cores gpus queue elapsed time_limit memory priority",
    select_jobs,
    open_job,
    fill_in_reason,
    &cs_likely_column};

#define JOBS_VIEW(title_, offers_)                                                                 \
    {                                                                                              \
        .title = (title_),                                                                         \
        CS_TABLE_OPS(jobs, CS_ACTION_BIT(CS_DO_OPEN) | CS_ACTION_BIT(CS_DO_WHY) | (offers_)),      \
        .draw = draw, .readable = readable, .close = close_view, .kept_size = sizeof(struct kept)  \
    }

const struct cs_view_ops cs_jobs_view = JOBS_VIEW("Jobs", CS_ACTION_BIT(CS_DO_EVERYONE));
const struct cs_view_ops cs_node_jobs_view = JOBS_VIEW("Jobs on", 0);
const struct cs_view_ops cs_user_jobs_view = JOBS_VIEW("Jobs of", 0);
