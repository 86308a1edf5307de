/* What every table of the dashboard has: search, a filter, sorting and sideways scrolling. */
#ifndef CLUSTERSTAT_TUI_TABLE_VIEW_H
#define CLUSTERSTAT_TUI_TABLE_VIEW_H

#include "clusterstat/report/table.h"
#include "view.h"

#define CS_MOST_COLUMNS 16

/* What the user has chosen in one table. */
struct cs_table_choices {
    struct cs_prompt filter, search, user; /* for their texts */
    const struct cs_column *sort;
    bool descending;
    bool everyone;
    size_t skipped;                 /* columns scrolled off to the left; the first always stays */
    size_t widths[CS_MOST_COLUMNS]; /* they only grow, so that scrolling does not shift them */
    const struct cs_column *measured[CS_MOST_COLUMNS]; /* whose widths those are */
    bool not_found;
    bool is_cut; /* on the right, when last drawn */
};

struct cs_table_state {
    struct cs_table table;
    /* All rows, with what the filter and the sort made of them: a key redoes only its own step. */
    const void **selected;
    char filtered[sizeof((struct cs_prompt *)0)->text];
    size_t *matched; /* how many bytes of `filtered` each row holds */
    size_t *order;
    size_t unfiltered;
    const char *scope;    /* what the rows are: "Your jobs" */
    const char *left_out; /* the key of a column that would say nothing, or NULL */
    void *own;            /* the view's */
};

/* On a narrow screen a column may shrink to so many cells or, for 0, be left out. */
struct cs_squeeze {
    const char *key;
    size_t least;
};

/* The `details` of a table's view. */
struct cs_table_details {
    const struct cs_table_kind *kind;
    const char *columns; /* their keys, most important first; the first tells the rows apart */
    /* Sets the state's rows and scope. */
    void (*select)(const struct cs_view *view, const struct cs_scene *scene,
                   struct cs_table_state *state);
    /* Where CS_DO_OPEN and the like lead from a row, which is NULL in an empty table. */
    struct cs_destination (*open)(const struct cs_view *view, enum cs_action action,
                                  const void *row);

    /* The rest may be NULL. */

    /* The columns up to this one are made to fit by the squeezes, in order up to one of zeros. */
    const char *last_needed;
    const struct cs_squeeze *squeezes;
    /* Before a row is drawn: for work that is too slow to do for all. */
    void (*prepare)(const struct cs_table_state *state, const void *row);
    /* For the title, in place of the number of rows. */
    const char *(*tally)(struct cs_arena *arena, const struct cs_table_state *state);
    /* A text that takes the place of a row's cells from the column `banner_at` on, or NULL. */
    const char *(*banner)(const struct cs_cell_context *context, const void *row);
    const char *banner_at;
};

void cs_table_view_build(struct cs_view *view, const struct cs_scene *scene);
void cs_table_view_draw(struct cs_view *view, const struct cs_scene *scene,
                        struct cs_canvas *canvas);
const char *cs_table_view_key(const struct cs_view *view, const struct cs_scene *scene, size_t row);
bool cs_table_view_act(struct cs_view *view, const struct cs_scene *scene, enum cs_action action,
                       struct cs_destination *to);
void cs_table_view_typed(struct cs_view *view, const struct cs_scene *scene, enum cs_typing typing);
void cs_table_view_sort(struct cs_view *view, const struct cs_scene *scene, size_t column);

/* A view that draws more than its table supplies the rest, and its `kept` starts with the choices.
 */
#define CS_TABLE_OPS(details_, offers_)                                                            \
    .details = &(details_), .build = cs_table_view_build, .row_key = cs_table_view_key,            \
    .act = cs_table_view_act, .typed = cs_table_view_typed, .sort = cs_table_view_sort,            \
    .offers = (offers_) | CS_ACTION_BIT(CS_DO_SEARCH) | CS_ACTION_BIT(CS_DO_FILTER) |              \
              CS_ACTION_BIT(CS_DO_SORT_PREVIOUS)

#define CS_TABLE_VIEW(title_, details_, offers_)                                                   \
    {                                                                                              \
        .title = (title_), CS_TABLE_OPS(details_, offers_), .draw = cs_table_view_draw,            \
        .kept_size = sizeof(struct cs_table_choices)                                               \
    }

#endif
