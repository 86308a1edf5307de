/* Draws the rows of a table that are on the screen, and measures no others. */
#include "clusterstat/base/text.h"
#include "clusterstat/model/words.h"
#include "table_view.h"

enum {
    GAP = 2,
    LEAST_WIDEST = 16, /* cells for a text that is not in the last column shown */
    LEAST_CUT = 8      /* a text is left out sooner than cut shorter than this */
};

struct sheet {
    struct cs_view *view;
    const struct cs_table *table;
    size_t rows;        /* with the titles */
    const char **cells; /* by row, then column */
};

static const char *title_of(const struct cs_table *table, const struct cs_table_choices *choices,
                            const struct cs_column *column)
{
    struct cs_arena *arena = table->context.arena;
    const char *title = cs_worded(arena, table->context.occupancy->snapshot, column->title);
    return column == choices->sort
               ? cs_format(arena, "%s%s", title, choices->descending ? "v" : "^")
               : title;
}

static void fill(struct sheet *sheet, const struct cs_scene *scene, struct cs_arena *arena)
{
    struct cs_view *view = sheet->view;
    const struct cs_table_details *details = view->ops->details;
    struct cs_table_choices *choices = view->kept;
    struct cs_table table = *sheet->table;
    table.context.arena = arena;
    sheet->cells = CS_NEW(arena, const char *, sheet->rows *table.columns.count);
    for (size_t at = 0; at < table.columns.count; at++) {
        if (choices->measured[at] != table.columns.at[at])
            choices->widths[at] = 0;
        choices->measured[at] = table.columns.at[at];
    }
    for (size_t row = 0; row < sheet->rows; row++)
        for (size_t at = 0; at < table.columns.count; at++) {
            const struct cs_column *column = table.columns.at[at];
            const void *item = row ? table.rows.at[view->main.top + row - 1] : NULL;
            const char *text =
                item ? cs_cell_text(&table, column, item) : title_of(&table, choices, column);
            if (!*text && details->fill_in)
                text = details->fill_in(view, scene, column, item);
            text = sheet->cells[row * table.columns.count + at] = cs_printable(arena, text);
            size_t cells = cs_cells(text);
            choices->widths[at] = CS_MAX(choices->widths[at], cells);
        }
}

static void draw_column(const struct sheet *sheet, struct cs_canvas *canvas, size_t at,
                        size_t start, size_t width)
{
    const struct cs_column *column = sheet->table->columns.at[at];
    for (size_t row = 0; row < sheet->rows; row++) {
        const char *text =
            cs_canvas_fit(canvas, sheet->cells[row * sheet->table->columns.count + at], width);
        const void *item = row ? sheet->table->rows.at[sheet->view->main.top + row - 1] : NULL;
        cs_canvas_tab(canvas, row,
                      start + (cs_column_is_numeric(column) ? cs_less(width, cs_cells(text)) : 0));
        cs_canvas_add(canvas, row,
                      !item          ? CS_ROLE_HEADING
                      : column->role ? column->role(item)
                                     : CS_ROLE_PLAIN,
                      text);
    }
}

/* The cells that all columns take if no text is wider than `widest`. */
static size_t cells_for_all(const struct sheet *sheet, size_t widest)
{
    const struct cs_table_choices *choices = sheet->view->kept;
    size_t cells = CS_MARGIN;
    for (size_t at = 0; at < sheet->table->columns.count; at++) {
        size_t width = choices->widths[at];
        bool whole = at == 0 || cs_column_is_numeric(sheet->table->columns.at[at]);
        cells += (at ? GAP : 0) + (whole ? width : CS_MIN(width, widest));
    }
    return cells;
}

/* Gives whether anything is left out or cut on the right. A number is never cut. */
static bool draw_columns(const struct sheet *sheet, struct cs_canvas *canvas)
{
    struct cs_table_choices *choices = sheet->view->kept;
    size_t count = sheet->table->columns.count, start = CS_MARGIN;
    size_t widest = CS_MAX(LEAST_WIDEST, canvas->width / 5);
    while (widest < canvas->width && cells_for_all(sheet, widest + 1) <= canvas->width)
        widest++;
    choices->skipped = CS_MIN(choices->skipped, cs_less(count, 2));
    for (size_t at = 0; at < count; at += at ? 1 : 1 + choices->skipped) {
        bool numeric = cs_column_is_numeric(sheet->table->columns.at[at]);
        bool in_full =
            numeric || at + 1 == count || (choices->skipped && at == choices->skipped + 1);
        size_t width =
            in_full ? choices->widths[at] : CS_MIN(choices->widths[at], at ? widest : 2 * widest);
        size_t room = cs_less(canvas->width, start);
        if (width <= room || (!numeric && (room >= LEAST_CUT || !at)))
            draw_column(sheet, canvas, at, start, CS_MIN(width, room));
        if (width > room)
            return true;
        start += width + GAP;
    }
    return false;
}

static const char *caption(struct cs_arena *arena, const struct cs_view *view)
{
    const struct cs_table_state *state = view->state;
    const struct cs_table_choices *choices = view->kept;
    const char *text =
        *choices->filter.text
            ? cs_format(arena, "%s: %zu of %zu with '%s'", state->scope, state->table.rows.count,
                        state->unfiltered, choices->filter.text)
            : cs_format(arena, "%s: %zu", state->scope, state->unfiltered);
    if (choices->not_found)
        text = cs_format(arena, "%s, not found: %s", text, choices->search.text);
    return choices->sort ? cs_format(arena, "%s, by %s", text,
                                     cs_worded(arena, state->table.context.occupancy->snapshot,
                                               choices->sort->title))
                         : text;
}

/* What to say below the titles of an empty table. */
static const char *way_out(const struct cs_view *view)
{
    const struct cs_table_choices *choices = view->kept;
    if (*choices->filter.text || *choices->user.text)
        return "Nothing matches. Esc takes the filter away.";
    if (view->ops->offers & CS_ACTION_BIT(CS_DO_EVERYONE) && !choices->everyone)
        return "None. Press a for everyone's jobs.";
    return "None.";
}

void cs_table_view_draw(struct cs_view *view, const struct cs_scene *scene,
                        struct cs_canvas *canvas)
{
    struct cs_table_choices *choices = view->kept;
    const struct cs_table *table = &((const struct cs_table_state *)view->state)->table;
    struct cs_canvas rule = cs_canvas_take_top(canvas, canvas->height > 2);
    cs_scroll_fit(&view->main, table->rows.count, cs_less(canvas->height, 1));
    struct sheet sheet = {view, table,
                          1 + CS_MIN(view->main.height, table->rows.count - view->main.top), NULL};
    fill(&sheet, scene, canvas->arena);
    size_t cursor = 1 + view->main.cursor - view->main.top;
    if (cursor < sheet.rows && cursor < canvas->height) {
        cs_canvas_add(canvas, cursor, CS_ROLE_PLAIN, canvas->glyphs->cursor);
        canvas->rows[cursor].highlighted = canvas->width;
    }
    choices->is_cut = draw_columns(&sheet, canvas);
    if (table->rows.count == 0) {
        cs_canvas_tab(canvas, 1, CS_MARGIN);
        cs_canvas_add(canvas, 1, CS_ROLE_QUIET, way_out(view));
    }

    const char *position = cs_scroll_position(canvas->arena, &view->main);
    const char *more = choices->is_cut    ? (choices->skipped ? "<- more ->" : "more ->")
                       : choices->skipped ? "<- more"
                                          : "";
    cs_view_rule(
        &rule, caption(canvas->arena, view),
        cs_format(canvas->arena, "%s%s%s", position, *position && *more ? "  " : "", more));
}
