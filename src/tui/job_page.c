/* The views of one job, which a child process asks about: why it waits, and its page with its log.
 */
#include <time.h>

#include "child.h"
#include "job_question.h"
#include "page_pipe.h"
#include "view.h"

enum {
    LEAST_LOG_ROWS = 6 /* with its rule */
};

struct answer {
    struct cs_arena *arena; /* NULL: there is none yet */
    struct cs_pages pages;
};

struct kept {
    struct cs_child child;
    struct answer latest;
    struct answer held; /* whose logs stay while the user has scrolled back, so no line moves */
    bool asked, is_waiting;
    uint64_t generation; /* of the scene that was last asked about */
    double asked_at;     /* by cs_monotonic_seconds() */
    int64_t answered_at;
    size_t log; /* the one that is shown */
};

static void forget(struct answer *answer)
{
    cs_arena_free(answer->arena);
    *answer = (struct answer){0};
}

static bool is_at_end(const struct cs_scroll *window)
{
    return window->top + window->height >= window->count;
}

static void take(struct cs_view *view, struct answer answer)
{
    struct kept *kept = view->kept;
    if (kept->latest.pages.count > CS_JOB_LOGS && !is_at_end(&view->main) && !kept->held.arena)
        kept->held = kept->latest;
    else
        forget(&kept->latest);
    kept->latest = answer;
    if (kept->is_waiting)
        kept->answered_at = time(NULL);
    kept->is_waiting = false;
}

static void take_failure(struct cs_view *view, const struct cs_error *error)
{
    struct answer answer = {.arena = cs_arena_new()};
    struct cs_page page = {.arena = answer.arena};
    cs_page_line(&page, CS_ROLE_BROKEN, "There is no answer: %s", error->text);
    *CS_PUSH(answer.arena, answer.pages) = page;
    take(view, answer);
}

static void readable(struct cs_view *view, const struct cs_scene *scene)
{
    (void)scene;
    struct kept *kept = view->kept;
    struct answer answer = {.arena = cs_arena_new()};
    answer.pages = cs_pages_receive(view->fd, answer.arena);
    if (answer.pages.count) {
        take(view, answer);
        return;
    }
    forget(&answer);
    struct cs_error error;
    if (cs_child_finish(&kept->child, &error) < 0)
        take_failure(view, &error);
    view->fd = -1;
}

/* A job's details are not cached, so this view itself asks at most once a period. */
static bool is_due(const struct kept *kept, const struct cs_scene *scene)
{
    struct cs_pages pages = kept->latest.pages;
    bool is_over = pages.count > CS_JOB_IS_OVER && pages.at[CS_JOB_IS_OVER].lines.count;
    return !kept->asked ||
           (!kept->is_waiting && !is_over && kept->generation != scene->generation &&
            cs_monotonic_seconds() - kept->asked_at >= (double)cs_session_period(scene->session));
}

static void ask(struct cs_view *view, const struct cs_scene *scene, bool ascii)
{
    struct kept *kept = view->kept;
    struct cs_error error;
    cs_child_cancel(&kept->child);
    view->fd = -1;
    kept->asked = kept->is_waiting = true;
    kept->generation = scene->generation;
    kept->asked_at = cs_monotonic_seconds();
    if (cs_child_start(&kept->child, view->ops == &cs_why_view ? cs_send_why : cs_send_job_page,
                       &(struct cs_job_question){scene->session, view->subject, ascii}, &error) < 0)
        take_failure(view, &error);
    else
        view->fd = kept->child.fd;
}

static struct cs_page folded(const struct cs_canvas *canvas, struct cs_page page)
{
    page.arena = canvas->arena; /* the folded copy goes with the frame */
    return cs_view_fold(canvas, &page);
}

/* It follows the file while its end is on the screen. */
static void draw_log(struct cs_view *view, struct cs_canvas *canvas, bool follows)
{
    struct kept *kept = view->kept;
    if (follows) {
        forget(&kept->held);
        view->main.top = SIZE_MAX;
    }
    struct cs_pages pages = kept->held.arena ? kept->held.pages : kept->latest.pages;
    size_t count = pages.count - CS_JOB_LOGS;
    struct cs_page log = pages.at[CS_JOB_LOGS + kept->log % count];
    const char *title =
        cs_format(canvas->arena, "%s%s%s",
                  cs_canvas_fit(canvas, log.lines.at->spans.at->text, canvas->width / 3),
                  !follows          ? "; F follows"
                  : kept->child.pid ? ", following"
                                    : "",
                  count > 1 ? "; Enter switches" : "");
    log.lines.at++;
    log.lines.count--;
    log = folded(canvas, log);
    cs_view_pane(canvas, title, &log, &view->main);
}

static void draw(struct cs_view *view, const struct cs_scene *scene, struct cs_canvas *canvas)
{
    struct kept *kept = view->kept;
    struct cs_arena *arena = canvas->arena;
    if (is_due(kept, scene))
        ask(view, scene, canvas->glyphs == cs_glyphs(true));

    struct cs_pages pages = kept->latest.pages;
    struct cs_page text = {.arena = arena};
    const char *title = cs_format(arena, "Job %s", view->subject);
    if (pages.count)
        text = pages.at[CS_JOB_TEXT];
    else
        cs_page_line(&text, CS_ROLE_QUIET, "Asking the scheduler about this job...");
    if (pages.count && !scene->recording)
        title = cs_format(arena, "%s, as of %s", title,
                          cs_time_text(arena, kept->answered_at, scene->now));
    text = folded(canvas, text);
    bool had_log = view->detail.count;
    if (pages.count <= CS_JOB_LOGS) {
        view->detail.count = 0;
        cs_view_pane(canvas, title, &text, &view->main);
        return;
    }
    size_t rows = CS_MAX(cs_less(canvas->height, LEAST_LOG_ROWS), canvas->height / 2);
    struct cs_canvas top = cs_canvas_take_top(canvas, CS_MIN(text.lines.count + 1, rows));
    cs_view_pane(&top, title, &text, &view->detail);
    draw_log(view, canvas, !had_log || is_at_end(&view->main));
}

static bool act(struct cs_view *view, const struct cs_scene *scene, enum cs_action action,
                struct cs_destination *to)
{
    (void)scene, (void)to;
    struct kept *kept = view->kept;
    if (action != CS_DO_OPEN || kept->latest.pages.count <= CS_JOB_LOGS + 1)
        return false;
    kept->log++;
    cs_scroll_move(&view->main, CS_DO_LAST);
    return true;
}

static void close_view(struct cs_view *view)
{
    struct kept *kept = view->kept;
    cs_child_cancel(&kept->child);
    forget(&kept->latest);
    forget(&kept->held);
}

#define JOB_VIEW(title_)                                                                           \
    {                                                                                              \
        .title = (title_), .draw = draw, .act = act, .readable = readable, .close = close_view,    \
        .kept_size = sizeof(struct kept)                                                           \
    }

const struct cs_view_ops cs_why_view = JOB_VIEW("Why"), cs_job_view = JOB_VIEW("Job");
