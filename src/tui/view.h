/* A view fills the screen between the header and the key bar. It supplies the drawing; moving,
 * scrolling and keeping the selection across a refresh are written once, in view.c. */
#ifndef CLUSTERSTAT_TUI_VIEW_H
#define CLUSTERSTAT_TUI_VIEW_H

#include "clusterstat/model/words.h"
#include "clusterstat/session/session.h"
#include "prompt.h"
#include "scroll.h"
#include "trends.h"

/* What the status line says of the viewer's jobs. */
struct cs_news {
    char text[512]; /* empty: there is none */
    int64_t at;
};

/* All that a frame shows. */
struct cs_scene {
    const struct cs_session *session;
    const struct cs_occupancy *occupancy; /* the session's; NULL until the first load ends */
    uint64_t generation;                  /* changes with the occupancy */
    const struct cs_trends *trends;       /* may be NULL */
    const char *failure;                  /* of the last load, or NULL */
    const struct cs_news *news;           /* may be NULL */
    bool recording, loading, paused, mouse;
    int64_t loading_for; /* seconds */
    int64_t now;         /* by this machine's clock */
};

/* Our own text in the scheduler's words, or in the plain ones until the first load ends. */
static inline const char *cs_scene_worded(struct cs_arena *arena, const struct cs_scene *scene,
                                          const char *text)
{
    return cs_worded(arena, scene->occupancy ? scene->occupancy->snapshot : NULL, text);
}

struct cs_view;

/* Where a key leads. The subject is copied. */
struct cs_destination {
    const struct cs_view_ops *ops; /* NULL: nowhere */
    const char *subject;           /* the environment, node, job or user; may be NULL */
};

/* Only `draw` is required. Unless `without_data`, none is called before there is an occupancy. */
struct cs_view_ops {
    const char *title; /* in the row of tabs, or the trail that leads to it; to be worded */
    void (*draw)(struct cs_view *view, const struct cs_scene *scene, struct cs_canvas *canvas);
    /* Makes `state` anew, in a new `arena`, before the first use and whenever the occupancy has
     * changed or cs_view_rebuild() was called. */
    void (*build)(struct cs_view *view, const struct cs_scene *scene);
    /* What tells a row from the others in any snapshot; NULL past the last row.
     * A view without it has no cursor. */
    const char *(*row_key)(const struct cs_view *view, const struct cs_scene *scene, size_t row);
    /* Gets each action first, and gives false to leave it to others. It may set *to. */
    bool (*act)(struct cs_view *view, const struct cs_scene *scene, enum cs_action action,
                struct cs_destination *to);
    uint64_t offers;                 /* the CS_ACTION_BITs that `act` knows, for the key bar */
    const char *labels[CS_DO_COUNT]; /* in the key bar, where the usual one would mislead */
    /* After each key that `prompt` takes while it is open. */
    void (*typed)(struct cs_view *view, const struct cs_scene *scene, enum cs_typing typing);
    /* For a click on a column that `draw` has marked: sorts by it, or else reverses the order. */
    void (*sort)(struct cs_view *view, const struct cs_scene *scene, size_t column);
    /* When `fd` has become readable. */
    void (*readable)(struct cs_view *view, const struct cs_scene *scene);
    void (*close)(struct cs_view *view); /* ends what `kept` holds; the memory is then freed */
    size_t kept_size;
    const void *details; /* for views that share their functions */
    bool without_data;
    bool shows_warnings; /* so the frame need not */
};

struct cs_view {
    const struct cs_view_ops *ops;
    char *subject;                 /* owned; may be NULL */
    struct cs_scroll main, detail; /* `draw` fits those that it uses */
    char *selected;                /* the key of the cursor's row; owned */
    struct cs_prompt prompt;       /* while it is open, it takes the keys and the bar's place */
    int fd;                        /* to be watched, or -1 */

    void *kept; /* ops->kept_size bytes, zeroed at first, that last as long as the view */
    struct cs_arena *arena;
    void *state;
    uint64_t generation; /* of the scene that `state` was built from */
};

extern const struct cs_view_ops cs_overview, cs_help_view, cs_warnings_view, cs_node_view;
/* The map's subject, if it has one, is the environment that it keeps to. */
extern const struct cs_view_ops cs_node_map_view, cs_gpus_view;
extern const struct cs_view_ops cs_fit_view, cs_history_view;
extern const struct cs_view_ops cs_why_view, cs_job_view; /* their subject is a job id */
/* Tables. The subject of the last four is what they keep to. */
extern const struct cs_view_ops cs_queues_view, cs_nodes_view, cs_jobs_view, cs_users_view,
    cs_environment_nodes_view, cs_queue_nodes_view, cs_node_jobs_view, cs_user_jobs_view;

struct cs_view cs_view_open(struct cs_destination destination);
void cs_view_close(struct cs_view *view);
/* The cursor follows its row, if that is still there. */
void cs_view_rebuild(struct cs_view *view, const struct cs_scene *scene);

void cs_view_draw(struct cs_view *view, const struct cs_scene *scene, struct cs_canvas *canvas);
/* False if the action is not the view's business. */
bool cs_view_act(struct cs_view *view, const struct cs_scene *scene, enum cs_action action,
                 struct cs_destination *to);
void cs_view_select(struct cs_view *view, const struct cs_scene *scene, size_t row);
/* Gives a key to the open prompt. */
void cs_view_type(struct cs_view *view, const struct cs_scene *scene, int key);
/* The CS_ACTION_BITs of the actions that would do something, as it was last drawn. */
uint64_t cs_view_offers(const struct cs_view *view);

/* For views: a page folded to the canvas's width, such a page under a titled rule, the rule alone,
 * and one sentence. */
struct cs_page cs_view_fold(const struct cs_canvas *canvas, const struct cs_page *page);
void cs_view_pane(struct cs_canvas *canvas, const char *title, const struct cs_page *folded,
                  struct cs_scroll *window);
void cs_view_rule(struct cs_canvas *canvas, const char *title, const char *note);
bool cs_view_rule_holds(const struct cs_canvas *canvas, const char *title, const char *note);
void cs_view_sentence(struct cs_canvas *canvas, const char *sentence);
/* A line of the help: a word, and its meaning from `cell` on. Both are to be worded. */
void cs_help_entry(struct cs_page *page, const struct cs_scene *scene, size_t cell,
                   const char *word, const char *meaning);

#endif
