/* The table of finished jobs. It opens with those that are stored, while a child process asks. */
#include "child.h"
#include "clusterstat/report/life.h"
#include "clusterstat/session/history.h"
#include "clusterstat/store/store.h"
#include "table_view.h"

/* What the child sends first. Unless it has failed, a history follows. */
struct outcome {
    bool failed;
    struct cs_error trouble; /* or its warnings */
};

struct kept {
    struct cs_table_choices choices; /* first, where the table's functions look for them */
    struct cs_child child;
    struct cs_arena *arena; /* of `lives`; NULL until the view is opened */
    struct cs_lives lives;
    struct outcome outcome;
    bool answered;
    uint64_t generation; /* of the scene that was last asked in */
    double asked_at;     /* by cs_monotonic_seconds() */
};

static bool ask_and_send(const void *session, int fd)
{
    struct cs_arena *arena = cs_arena_new();
    struct cs_history_answer answer;
    struct cs_image image = {0};
    struct outcome outcome = {0};
    outcome.failed =
        cs_session_history(arena, session, CS_DEFAULT_SINCE, &answer, &outcome.trouble) < 0 ||
        cs_store_encode_history(arena, &(struct cs_history){.lives = answer.lives}, &image,
                                &outcome.trouble) < 0;
    if (!outcome.failed)
        cs_fail(&outcome.trouble, "%s", cs_names_join(arena, answer.warnings, "; "));
    return cs_write_all(fd, (struct cs_image){&outcome, sizeof outcome}) && cs_write_all(fd, image);
}

static void readable(struct cs_view *view, const struct cs_scene *scene)
{
    struct kept *kept = view->kept;
    struct outcome *outcome = &kept->outcome;
    struct cs_arena *arena = cs_arena_new();
    struct cs_history history;
    bool received = cs_read_all(view->fd, outcome, sizeof *outcome, &outcome->trouble) == 0 &&
                    !outcome->failed &&
                    cs_store_read_history(view->fd, arena, &history, &outcome->trouble) == 0;
    outcome->failed = cs_child_finish(&kept->child, &outcome->trouble) < 0 || !received;
    kept->answered = true;
    view->fd = -1;
    if (!received) {
        cs_arena_free(arena);
        return;
    }
    cs_arena_free(kept->arena);
    kept->arena = arena;
    kept->lives = history.lives;
    cs_view_rebuild(view, scene);
}

static void select_jobs(const struct cs_view *view, const struct cs_scene *scene,
                        struct cs_table_state *state)
{
    struct kept *kept = view->kept;
    if (!kept->arena) {
        kept->arena = cs_arena_new();
        kept->lives = cs_session_stored_history(kept->arena, scene->session, CS_DEFAULT_SINCE);
    }
    state->table.rows = cs_history_rows(view->arena, kept->lives, &(struct cs_filter){0});
    state->scope = cs_format(view->arena, "Your jobs that ended in the last %s",
                             cs_duration_text(view->arena, CS_DEFAULT_SINCE));
}

/* Only while the view is shown, and at most once a period. */
static void ask_if_due(struct cs_view *view, const struct cs_scene *scene)
{
    struct kept *kept = view->kept;
    double now = cs_monotonic_seconds();
    if (kept->child.pid ||
        (kept->answered && (kept->generation == scene->generation ||
                            now - kept->asked_at < (double)cs_session_period(scene->session))))
        return;
    kept->generation = scene->generation;
    kept->asked_at = now;
    if (cs_child_start(&kept->child, ask_and_send, scene->session, &kept->outcome.trouble) < 0)
        kept->answered = kept->outcome.failed = true;
    else
        view->fd = kept->child.fd;
}

static void draw(struct cs_view *view, const struct cs_scene *scene, struct cs_canvas *canvas)
{
    struct kept *kept = view->kept;
    ask_if_due(view, scene);
    const char *trouble = kept->outcome.trouble.text;
    struct cs_page note = {.arena = canvas->arena};
    if (!kept->answered)
        cs_page_line(&note, CS_ROLE_QUIET, "Asking for the jobs that have ended...");
    else if (kept->outcome.failed)
        cs_page_line(&note, CS_ROLE_BROKEN, "The history could not be read: %s", trouble);
    else if (*trouble)
        cs_page_line(&note, CS_ROLE_WAITING, "Warning: %s", trouble);
    note = cs_view_fold(canvas, &note);
    /* An empty table must not pass for "there are none". */
    if (!kept->lives.count && (!kept->answered || kept->outcome.failed)) {
        cs_canvas_page(canvas, &note, 0);
        return;
    }
    struct cs_canvas bottom =
        cs_canvas_take_bottom(canvas, CS_MIN(note.lines.count, canvas->height / 3));
    cs_canvas_page(&bottom, &note, 0);
    cs_table_view_draw(view, scene, canvas);
}

static struct cs_destination open_job(const struct cs_view *view, enum cs_action action,
                                      const void *row)
{
    (void)view;
    const struct cs_life *life = row;
    return life && action == CS_DO_OPEN ? (struct cs_destination){&cs_job_view, life->id}
                                        : (struct cs_destination){0};
}

static void close_view(struct cs_view *view)
{
    struct kept *kept = view->kept;
    cs_child_cancel(&kept->child);
    cs_arena_free(kept->arena);
}

static const struct cs_table_details details = {
    .kind = &cs_history_table,
    .columns = "id name outcome ended used.seconds efficiency.cpu used.memory requested.memory "
               "detail requested.cores requested.gpus requested.seconds queue",
    .select = select_jobs,
    .open = open_job};

const struct cs_view_ops cs_history_view = {.title = "History",
                                            CS_TABLE_OPS(details, CS_ACTION_BIT(CS_DO_OPEN)),
                                            .draw = draw,
                                            .readable = readable,
                                            .close = close_view,
                                            .kept_size = sizeof(struct kept)};
