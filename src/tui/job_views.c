/* The dashboard's tables of jobs. */
#include "clusterstat/base/text.h"
#include "clusterstat/report/reports.h"
#include "job_rows.h"
#include "table_view.h"

enum {
    ABOUT_ROWS = 3,      /* for the selected job's sentence, with its rule */
    LEAST_FOR_ABOUT = 12 /* with fewer rows, the table has them all */
};

struct kept {
    struct cs_table_choices choices; /* first, where the table's functions look for them */
    struct cs_job_notes notes;
};

/* One user's or, for NULL, everyone's. */
static struct cs_rows jobs_of(struct cs_arena *arena, const struct cs_occupancy *occupancy,
                              const char *user)
{
    const struct cs_jobs_part *part = &occupancy->snapshot->jobs;
    struct cs_rows jobs = {CS_NEW(arena, const void *, part->jobs.count), 0};
    CS_EACH (job, part->jobs)
        if (!user || cs_equal(job->user, user))
            jobs.at[jobs.count++] = job;
    return jobs;
}

static const char *scope_of(struct cs_arena *arena, const struct cs_occupancy *occupancy,
                            const char *user)
{
    bool is_whole = cs_jobs_visible(occupancy->snapshot, user);
    if (!user)
        return is_whole ? "Everyone's jobs" : "Everyone's jobs (some may be hidden)";
    const char *scope = cs_equal(user, occupancy->credentials.viewer.name)
                            ? "Your jobs"
                            : cs_format(arena, "Jobs of %s", user);
    return is_whole ? scope : cs_format(arena, "%s (some may be hidden)", scope);
}

static void select_jobs(const struct cs_view *view, const struct cs_scene *scene,
                        struct cs_table_state *state)
{
    const struct kept *kept = view->kept;
    const struct cs_table_choices *choices = &kept->choices;
    const struct cs_occupancy *occupancy = scene->occupancy;
    const char *user = NULL;
    struct cs_rows jobs = {0};
    if (view->ops == &cs_node_jobs_view) {
        const struct cs_host_use *use = cs_occupancy_host(occupancy, view->subject);
        if (use)
            jobs = cs_node_jobs(view->arena, occupancy, use);
        bool unlisted = use && cs_unlisted_cores(occupancy, use, jobs) > 0;
        state->scope =
            cs_format(view->arena, "Jobs on %s%s", view->subject,
                      unlisted ? " (some are hidden, or listed under another node)" : "");
    } else {
        user = view->subject         ? view->subject
               : *choices->user.text ? choices->user.text
               : choices->everyone   ? NULL
                                     : occupancy->credentials.viewer.name;
        jobs = jobs_of(view->arena, occupancy, user);
        state->scope = scope_of(view->arena, occupancy, user);
    }
    struct cs_job_rows *rows = state->own = cs_job_rows_new(view->arena, scene, &kept->notes, jobs);
    state->table.rows = rows->rows;
    state->left_out = user || !rows->has_others ? "user" : NULL;
}

static struct cs_destination open_job(const struct cs_view *view, enum cs_action action,
                                      const void *untyped)
{
    (void)view;
    const struct cs_job_row *row = untyped;
    if (!row || (action != CS_DO_OPEN && action != CS_DO_WHY))
        return (struct cs_destination){0};
    return (struct cs_destination){action == CS_DO_WHY ? &cs_why_view : &cs_job_view,
                                   row->array ? row->job->array_id : row->job->id};
}

static void examine(const struct cs_table_state *state, const void *row)
{
    cs_job_row_examine(state->own, (struct cs_job_row *)row); /* they are all this view's own */
}

static const char *tally(struct cs_arena *arena, const struct cs_table_state *state)
{
    return cs_job_rows_tally(arena, state->own);
}

static void draw_about(struct cs_view *view, struct cs_canvas *canvas)
{
    const struct cs_table *table = &((const struct cs_table_state *)view->state)->table;
    const struct cs_job_row *row = table->rows.at[view->main.cursor];
    struct cs_cell_context context = table->context;
    struct cs_page page = {.arena = context.arena = canvas->arena};
    cs_page_line(&page, CS_ROLE_PLAIN, "%s", cs_job_row_sentence(&context, row));
    page = cs_view_fold(canvas, &page);
    cs_view_pane(canvas, cs_canvas_fit(canvas, cs_job_row_name(row), canvas->width * 2 / 3), &page,
                 &view->detail);
}

static void draw(struct cs_view *view, const struct cs_scene *scene, struct cs_canvas *canvas)
{
    struct kept *kept = view->kept;
    const struct cs_table_state *state = view->state;
    const struct cs_job_rows *rows = state->own;
    struct cs_canvas about = cs_canvas_take_bottom(
        canvas, state->table.rows.count && canvas->height >= LEAST_FOR_ABOUT ? ABOUT_ROWS : 0);
    if (rows->has_own && view->ops != &cs_node_jobs_view) {
        view->fd = cs_job_notes_ask(&kept->notes, scene);
        struct cs_page caveats = kept->notes.caveats;
        caveats.arena = canvas->arena; /* the folded copy goes with the frame */
        caveats = cs_view_fold(canvas, &caveats);
        struct cs_canvas bottom =
            cs_canvas_take_bottom(canvas, CS_MIN(caveats.lines.count, canvas->height / 5));
        cs_canvas_page(&bottom, &caveats, 0);
    }
    cs_table_view_draw(view, scene, canvas);
    if (about.height)
        draw_about(view, &about);
    else
        cs_scroll_fit(&view->detail, 0, 0);
}

static void readable(struct cs_view *view, const struct cs_scene *scene)
{
    struct kept *kept = view->kept;
    if (!kept->notes.arena) /* the first notes replace texts that may have been longer */
        memset(kept->choices.widths, 0, sizeof kept->choices.widths);
    cs_job_notes_take(&kept->notes);
    view->fd = -1;
    cs_view_rebuild(view, scene);
}

static void close_view(struct cs_view *view)
{
    struct kept *kept = view->kept;
    cs_job_notes_free(&kept->notes);
}

static const struct cs_table_details jobs = {
    .kind = &cs_job_rows_table,
    .columns = "id user name state time size where queue memory elapsed time_limit priority",
    .select = select_jobs,
    .open = open_job,
    .last_needed = "where",
    .squeezes = (const struct cs_squeeze[]){{"name", 12},
                                            {"where", 20},
                                            {"user", 8},
                                            {"name", 8},
                                            {"size", 0},
                                            {"name", 6},
                                            {"user", 6},
                                            {0}},
    .prepare = examine,
    .tally = tally,
    .banner_at = "state",
    .banner = cs_job_row_banner};

#define JOBS_VIEW(title_, offers_)                                                                 \
    {                                                                                              \
        .title = (title_),                                                                         \
        CS_TABLE_OPS(jobs, CS_ACTION_BIT(CS_DO_OPEN) | CS_ACTION_BIT(CS_DO_WHY) | (offers_)),      \
        .draw = draw, .readable = readable, .close = close_view, .kept_size = sizeof(struct kept)  \
    }

const struct cs_view_ops cs_jobs_view = JOBS_VIEW("Jobs", CS_ACTION_BIT(CS_DO_EVERYONE));
const struct cs_view_ops cs_node_jobs_view = JOBS_VIEW("Jobs on", 0);
const struct cs_view_ops cs_user_jobs_view = JOBS_VIEW("Jobs of", 0);
