/* A table's rows, and the keys that change them. */
#include "table_view.h"

#include <ctype.h>
#include <string.h>

#include "clusterstat/base/text.h"

static const char search_label[] = "Search: ", filter_label[] = "Filter: ", user_label[] = "User: ";

/* The table with only the columns that a search or a filter reads. */
static struct cs_table texts_of(const struct cs_table *table)
{
    struct cs_table texts = {.kind = table->kind, .context = table->context, .rows = table->rows};
    CS_EACH (column, table->columns)
        if (!cs_column_is_numeric(*column) && (*column)->type != CS_TYPE_TIME)
            *CS_PUSH(table->context.arena, texts.columns) = *column;
    return texts;
}

/* The length of the longest beginning of `text` that a row holds, in any case. */
static size_t match_length(const struct cs_table *texts, const void *row, const char *text)
{
    char lower = (char)tolower((unsigned char)*text), upper = (char)toupper((unsigned char)*text);
    size_t longest = 0;
    for (size_t i = 0; text[longest] && i < texts->columns.count; i++) {
        for (const char *at = cs_cell_text(texts, texts->columns.at[i], row); *at; at++) {
            if (*at != lower && *at != upper)
                continue;
            size_t length = 1;
            while (text[length] &&
                   tolower((unsigned char)at[length]) == tolower((unsigned char)text[length]))
                length++;
            longest = CS_MAX(longest, length);
        }
    }
    return longest;
}

/* Typing a letter reads only the rows that matched so far, and erasing one reads none. Reading all
 * of 50,000 jobs for each key takes nearly three times as long as the slowest key does now. */
static void filter_rows(struct cs_table_state *state, const struct cs_table *all, const char *text)
{
    struct cs_table texts = texts_of(all);
    size_t same = 0;
    while (text[same] && text[same] == state->filtered[same])
        same++;
    for (size_t i = 0; i < all->rows.count; i++)
        if (state->matched[i] >= same)
            state->matched[i] = text[same] ? match_length(&texts, all->rows.at[i], text) : same;
    memcpy(state->filtered, text, strlen(text) + 1);
}

static void choose_columns(struct cs_arena *arena, struct cs_table_state *state,
                           const struct cs_table_details *details)
{
    struct cs_table *table = &state->table;
    struct cs_names keys = cs_names_split(arena, details->columns, " ");
    struct cs_error unused;
    CS_EACH (key, keys) {
        const struct cs_column *column = cs_column_find(details->kind, *key, &unused);
        if (!cs_equal(*key, state->left_out) && table->columns.count < CS_MOST_COLUMNS &&
            (column->shown != CS_SHOWN_IF_ANY || cs_column_has_anything(table, column)))
            *CS_PUSH(arena, table->columns) = column;
    }
}

enum step {
    FILTER = 1,
    SORT = 2
};

static void arrange(struct cs_view *view, unsigned steps)
{
    const struct cs_table_choices *choices = view->kept;
    struct cs_table_state *state = view->state;
    struct cs_table all = state->table;
    all.context.arena = cs_arena_new();
    all.rows = (struct cs_rows){state->selected, state->unfiltered};
    if (steps & FILTER)
        filter_rows(state, &all, choices->filter.text);
    if (steps & SORT && choices->sort)
        cs_table_order(&all, (struct cs_sort_key){choices->sort, choices->descending},
                       state->order);
    cs_arena_free(all.context.arena);

    struct cs_rows *shown = &state->table.rows;
    shown->count = 0;
    for (size_t i = 0; i < all.rows.count; i++) {
        size_t at = choices->sort ? state->order[i] : i;
        if (!state->filtered[state->matched[at]])
            shown->at[shown->count++] = all.rows.at[at];
    }
}

void cs_table_view_build(struct cs_view *view, const struct cs_scene *scene)
{
    const struct cs_table_details *details = view->ops->details;
    struct cs_table_state *state = view->state = CS_NEW(view->arena, struct cs_table_state, 1);
    struct cs_table *table = &state->table;
    *table = (struct cs_table){.kind = details->kind, .context = {view->arena, scene->occupancy}};
    details->select(view, scene, state);
    choose_columns(view->arena, state, details);

    state->unfiltered = table->rows.count;
    state->selected = table->rows.at;
    state->matched = CS_NEW(view->arena, size_t, state->unfiltered);
    state->order = CS_NEW(view->arena, size_t, state->unfiltered);
    table->rows.at = CS_NEW(view->arena, const void *, state->unfiltered);
    arrange(view, FILTER | SORT);
}

const char *cs_table_view_key(const struct cs_view *view, const struct cs_scene *scene, size_t row)
{
    (void)scene;
    const struct cs_table *table = &((const struct cs_table_state *)view->state)->table;
    return row < table->rows.count ? cs_cell_text(table, table->columns.at[0], table->rows.at[row])
                                   : NULL;
}

/* From `first` rows beyond the cursor, in that direction and round the end. */
static void search(struct cs_view *view, size_t first, bool backwards)
{
    struct cs_table_choices *choices = view->kept;
    struct cs_table table = ((const struct cs_table_state *)view->state)->table;
    size_t count = table.rows.count;
    table.context.arena = cs_arena_new();
    table = texts_of(&table);
    choices->not_found = *choices->search.text;
    for (size_t step = first; choices->not_found && step < count + first; step++) {
        size_t at = (view->main.cursor + (backwards ? 2 * count - step : step)) % count;
        if (!choices->search.text[match_length(&table, table.rows.at[at], choices->search.text)]) {
            view->main.cursor = at;
            choices->not_found = false;
        }
    }
    cs_arena_free(table.context.arena);
}

/* After a change of order or of rows, one reads from the top. */
static void start_over(struct cs_view *view, const struct cs_scene *scene)
{
    view->main.cursor = 0;
    cs_view_rebuild(view, scene);
}

static void rearrange(struct cs_view *view, enum step step)
{
    view->main.cursor = 0;
    arrange(view, step);
}

static void sort_by_neighbour(struct cs_view *view, bool next)
{
    struct cs_table_choices *choices = view->kept;
    const struct cs_table *table = &((const struct cs_table_state *)view->state)->table;
    size_t count = table->columns.count, at = 0;
    while (at < count && table->columns.at[at] != choices->sort)
        at++;
    at = (at + (next ? 1 : count)) % (count + 1); /* past the last column is the natural order */
    choices->sort = at < count ? table->columns.at[at] : NULL;
    choices->descending = choices->sort && cs_column_is_numeric(choices->sort);
}

void cs_table_view_sort(struct cs_view *view, const struct cs_scene *scene, size_t column)
{
    (void)scene;
    struct cs_table_choices *choices = view->kept;
    const struct cs_column *chosen =
        ((const struct cs_table_state *)view->state)->table.columns.at[column];
    choices->descending =
        chosen == choices->sort ? !choices->descending : cs_column_is_numeric(chosen);
    choices->sort = chosen;
    rearrange(view, SORT);
}

static bool change_order(struct cs_view *view, enum cs_action action)
{
    struct cs_table_choices *choices = view->kept;
    if (action == CS_DO_SORT_NEXT || action == CS_DO_SORT_PREVIOUS) {
        sort_by_neighbour(view, action == CS_DO_SORT_NEXT);
    } else if (action == CS_DO_REVERSE) {
        if (!choices->sort)
            sort_by_neighbour(view, true);
        choices->descending = !choices->descending;
    } else {
        return false;
    }
    return true;
}

static bool change_rows(struct cs_view *view, enum cs_action action)
{
    struct cs_table_choices *choices = view->kept;
    if (action == CS_DO_EVERYONE && view->ops->offers & CS_ACTION_BIT(action)) {
        choices->everyone = !choices->everyone;
        *choices->user.text = '\0';
    } else if (action == CS_DO_BACK && (*choices->filter.text || *choices->user.text)) {
        *(*choices->filter.text ? choices->filter.text : choices->user.text) = '\0';
    } else {
        return false;
    }
    return true;
}

static void open_prompt(struct cs_view *view, struct cs_prompt *text, const char *label, bool keep)
{
    struct cs_table_choices *choices = view->kept;
    choices->filter.label = choices->search.label = choices->user.label = NULL;
    text->label = label;
    cs_prompt_open(&view->prompt, label, keep ? text->text : "");
}

bool cs_table_view_act(struct cs_view *view, const struct cs_scene *scene, enum cs_action action,
                       struct cs_destination *to)
{
    const struct cs_table_details *details = view->ops->details;
    struct cs_table_choices *choices = view->kept;
    struct cs_rows rows = ((const struct cs_table_state *)view->state)->table.rows;
    choices->not_found = false;
    if (change_order(view, action))
        rearrange(view, SORT);
    else if (change_rows(view, action))
        start_over(view, scene);
    else if (action == CS_DO_LEFT)
        choices->skipped = cs_less(choices->skipped, 1);
    else if (action == CS_DO_RIGHT)
        choices->skipped += choices->is_cut;
    else if (action == CS_DO_SEARCH)
        open_prompt(view, &choices->search, search_label, false);
    else if (action == CS_DO_FILTER)
        open_prompt(view, &choices->filter, filter_label, true);
    else if (action == CS_DO_USER && view->ops->offers & CS_ACTION_BIT(CS_DO_EVERYONE))
        open_prompt(view, &choices->user, user_label, true);
    else if (action == CS_DO_NEXT || action == CS_DO_PREVIOUS)
        search(view, 1, action == CS_DO_PREVIOUS);
    else
        return (*to = details->open(view, action,
                                    view->main.cursor < rows.count ? rows.at[view->main.cursor]
                                                                   : NULL))
            .ops;
    return true;
}

void cs_table_view_typed(struct cs_view *view, const struct cs_scene *scene, enum cs_typing typing)
{
    struct cs_table_choices *choices = view->kept;
    struct cs_prompt *text = choices->search.label ? &choices->search
                             : choices->user.label ? &choices->user
                                                   : &choices->filter;
    const char *typed = typing == CS_TYPING_CANCELLED ? "" : view->prompt.text;
    if (cs_equal(text->text, typed))
        return;
    cs_prompt_open(text, text->label, typed);
    if (text == &choices->search)
        search(view, 0, false);
    else if (text == &choices->filter)
        rearrange(view, FILTER);
    else
        start_over(view, scene);
}
