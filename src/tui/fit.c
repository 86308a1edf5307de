/* The view that answers a --fit spec while it is typed. */
#include <string.h>

#include "clusterstat/base/text.h"
#include "clusterstat/report/reports.h"
#include "view.h"

#define MEANING_AT 28
#define LONGEST_TYPED (sizeof((struct cs_prompt *)0)->text - 1)

/* What has been typed, and the last of it that was a valid spec. */
struct kept {
    struct cs_prompt typed, last_good;
};

struct answer {
    struct cs_page page;
    const char *problem; /* with what was typed, or NULL */
};

static void describe_specs(struct cs_page *page, const struct cs_scene *scene)
{
    static const char *const keys[][2] = {
        {"cores=N  mem=SIZE", "for each node"},
        {"gpus=[TYPE:]N", "for each node"},
        {"nodes=N  tasks=N", "in all"},
        {"time=4h", "how long it may run"},
        {"{queue}=NAME", "only there"},
        {"pe=NAME", "the parallel environment"},
        {"feature=NAME", "only nodes that have it"},
        {"exclusive", "whole nodes"},
        {"account=NAME  qos=NAME", "what it runs under"},
        {"licence=NAME[:N]", "for the whole job"},
        {"resource=NAME[:VALUE]", "anything else that nodes offer"},
    };
    cs_page_text(page, CS_ROLE_PLAIN, "Type what a job needs, such as ");
    cs_page_line(page, CS_ROLE_COMMAND, "cores=8,mem=32G,time=4h");
    cs_page_line(page, CS_ROLE_PLAIN,
                 "The submit command's options work too, and so does its whole line.");
    cs_page_end_line(page);
    for (size_t i = 0; i < CS_COUNT_OF(keys); i++) {
        if (cs_starts_with(keys[i][0], "pe=") && scene->occupancy &&
            !scene->occupancy->snapshot->config.has_pes)
            continue;
        cs_page_label(page, "  ", cs_scene_worded(page->arena, scene, keys[i][0]), MEANING_AT);
        cs_page_line(page, CS_ROLE_QUIET, "%s", keys[i][1]);
    }
}

static int answer_spec(const struct cs_scene *scene, const char *spec, struct cs_page *page,
                       struct cs_error *error)
{
    if (!spec[strspn(spec, " ")]) {
        describe_specs(page, scene);
    } else if (strlen(spec) == LONGEST_TYPED) {
        return cs_fail(error, "the prompt is full, so the line may be cut off; give it to --fit");
    } else if (!scene->occupancy) {
        cs_page_line(page, CS_ROLE_QUIET, "Asking the scheduler...");
    } else {
        struct cs_typed_request request;
        struct cs_fit_answer answer;
        if (cs_typed_request_parse(page->arena, spec, &request, error) < 0 ||
            cs_session_fit_typed(page->arena, scene->session, &request, &answer, error) < 0)
            return -1;
        cs_fit_report(page, scene->occupancy, &answer);
    }
    return 0;
}

static void build(struct cs_view *view, const struct cs_scene *scene)
{
    struct kept *kept = view->kept;
    struct answer *answer = view->state = CS_NEW(view->arena, struct answer, 1);
    struct cs_error error;
    answer->page.arena = view->arena;
    if (answer_spec(scene, kept->typed.text, &answer->page, &error) < 0) {
        answer->problem = cs_intern(view->arena, error.text);
        answer_spec(scene, kept->last_good.text, &answer->page, &error);
    } else if (scene->occupancy) {
        kept->last_good = kept->typed;
    }
}

static void draw(struct cs_view *view, const struct cs_scene *scene, struct cs_canvas *canvas)
{
    (void)scene;
    const struct kept *kept = view->kept;
    const struct answer *answer = view->state;
    if (answer->problem) {
        struct cs_page note = {.arena = canvas->arena};
        cs_page_line(&note, CS_ROLE_QUIET, "%s", answer->problem);
        note = cs_view_fold(canvas, &note);
        struct cs_canvas bottom = cs_canvas_take_bottom(canvas, note.lines.count);
        cs_canvas_page(&bottom, &note, 0);
    }
    struct cs_page page = answer->page;
    page.arena = canvas->arena; /* the folded copy goes with the frame */
    page = cs_view_fold(canvas, &page);
    /* It names the spec that is answered, which may not be the one in the prompt. */
    const char *spec = *kept->last_good.text ? kept->last_good.text : "a job";
    cs_view_pane(canvas, cs_format(canvas->arena, "Where %s fits", spec), &page, &view->main);
}

static bool act(struct cs_view *view, const struct cs_scene *scene, enum cs_action action,
                struct cs_destination *to)
{
    (void)scene, (void)to;
    const struct kept *kept = view->kept;
    if (action == CS_DO_FIT)
        cs_prompt_open(&view->prompt, "Fit: ", kept->typed.text);
    return action == CS_DO_FIT;
}

static void typed(struct cs_view *view, const struct cs_scene *scene, enum cs_typing typing)
{
    struct kept *kept = view->kept;
    size_t length = strlen(kept->typed.text);
    /* A pasted line goes on after a backslash, and its rest must not be taken for keys. */
    if (typing == CS_TYPING_ENTERED && length && kept->typed.text[length - 1] == '\\') {
        kept->typed.text[length - 1] = ' ';
        cs_prompt_open(&view->prompt, "Fit: ", kept->typed.text);
    } else if (typing == CS_TYPING_ENTERED) {
        return;
    }
    kept->typed = typing == CS_TYPING_CANCELLED ? kept->last_good : view->prompt;
    view->main.top = 0;
    cs_view_rebuild(view, scene);
}

const struct cs_view_ops cs_fit_view = {.title = "Fit",
                                        .draw = draw,
                                        .build = build,
                                        .act = act,
                                        .offers = CS_ACTION_BIT(CS_DO_FIT),
                                        .labels = {[CS_DO_FIT] = "edit"},
                                        .typed = typed,
                                        .kept_size = sizeof(struct kept),
                                        .without_data = true};
