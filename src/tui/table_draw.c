/* Draws the rows of a table that are on the screen, and measures no others. */
#include "clusterstat/base/text.h"
#include "table_view.h"

enum {
    GAP = 2,
    LEAST_WIDEST = 16,  /* cells for a text that is not in the last column shown */
    WIDEST_NEEDED = 40, /* the same for the last of the columns that must be shown */
    LEAST_CUT = 8       /* a text is left out sooner than cut shorter than this */
};

struct sheet {
    struct cs_view *view;
    const struct cs_table_details *details;
    struct cs_table table;
    size_t rows;                    /* with the titles */
    const char **cells;             /* by row, then column */
    const char **banners;           /* by row; each may be NULL */
    size_t widths[CS_MOST_COLUMNS]; /* as they are drawn; 0: left out */
};

static const char *title_of(struct cs_arena *arena, const struct cs_view *view,
                            const struct cs_column *column)
{
    const struct cs_table_choices *choices = view->kept;
    const struct cs_table_state *state = view->state;
    const char *title = cs_worded(arena, state->table.context.occupancy->snapshot, column->title);
    return column == choices->sort
               ? cs_format(arena, "%s%s", title, choices->descending ? "v" : "^")
               : title;
}

static const void *item_at(const struct sheet *sheet, size_t row)
{
    return row ? sheet->table.rows.at[sheet->view->main.top + row - 1] : NULL;
}

/* The count of columns, if the table lacks it. */
static size_t place_of(const struct sheet *sheet, const char *key)
{
    size_t at = 0;
    while (at < sheet->table.columns.count && !cs_equal(sheet->table.columns.at[at]->key, key))
        at++;
    return at;
}

static void fill(struct sheet *sheet, struct cs_arena *arena)
{
    const struct cs_table_details *details = sheet->details;
    struct cs_table_choices *choices = sheet->view->kept;
    struct cs_table *table = &sheet->table;
    table->context.arena = arena;
    sheet->cells = CS_NEW(arena, const char *, sheet->rows * table->columns.count);
    sheet->banners = CS_NEW(arena, const char *, sheet->rows);
    for (size_t at = 0; at < table->columns.count; at++) {
        if (choices->measured[at] != table->columns.at[at])
            choices->widths[at] = 0;
        choices->measured[at] = table->columns.at[at];
    }
    size_t banner_at = place_of(sheet, details->banner_at);
    for (size_t row = 0; row < sheet->rows; row++) {
        const void *item = item_at(sheet, row);
        if (item && details->prepare)
            details->prepare(sheet->view->state, item);
        if (item && details->banner && choices->skipped < banner_at)
            sheet->banners[row] = details->banner(&table->context, item);
        for (size_t at = 0; at < table->columns.count; at++) {
            const struct cs_column *column = table->columns.at[at];
            const char *text = !item ? title_of(arena, sheet->view, column)
                               : sheet->banners[row] && at >= banner_at
                                   ? ""
                                   : cs_cell_text(table, column, item);
            text = sheet->cells[row * table->columns.count + at] = cs_printable(arena, text);
            size_t cells = cs_cells(text);
            choices->widths[at] = CS_MAX(choices->widths[at], cells);
        }
    }
}

/* One type of GPU loses the start of its name, and not the figures behind it. */
static const char *fitted(const struct cs_canvas *canvas, const struct cs_column *column,
                          const char *text, size_t width)
{
    if (column->type != CS_TYPE_GPU_TYPES || strchr(text, ',') || cs_cells(text) <= width || !width)
        return cs_canvas_fit(canvas, text, width);
    text += cs_bytes_in_cells(text, cs_cells(text) - width + 1);
    return cs_canvas_fit(canvas, cs_format(canvas->arena, "%s%s", canvas->glyphs->cut, text),
                         width);
}

static void draw_column(const struct sheet *sheet, struct cs_canvas *canvas, size_t at,
                        size_t start, size_t width)
{
    const struct cs_column *column = sheet->table.columns.at[at];
    bool has_banners = cs_equal(column->key, sheet->details->banner_at);
    cs_canvas_target(canvas, 0, (struct cs_target){CS_TARGET_COLUMN, at, start, start + width});
    for (size_t row = 0; row < sheet->rows; row++) {
        const char *text = has_banners && sheet->banners[row]
                               ? sheet->banners[row]
                               : fitted(canvas, column,
                                        sheet->cells[row * sheet->table.columns.count + at], width);
        const void *item = item_at(sheet, row);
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
    for (size_t at = 0; at < sheet->table.columns.count; at++) {
        size_t width = choices->widths[at];
        bool whole = at == 0 || cs_column_is_numeric(sheet->table.columns.at[at]);
        cells += (at ? GAP : 0) + (whole ? width : CS_MIN(width, widest));
    }
    return cells;
}

/* By how many cells the columns up to `last` are too wide. */
static size_t excess(const struct sheet *sheet, size_t last, size_t room)
{
    size_t cells = CS_MARGIN + sheet->widths[0];
    for (size_t at = 1; at <= last; at++)
        cells += sheet->widths[at] ? GAP + sheet->widths[at] : 0;
    return cs_less(cells, room);
}

/* Once a column is left out, the others may need less squeezing, so it starts again. */
static void squeeze(struct sheet *sheet, size_t last, size_t room)
{
    size_t natural[CS_MOST_COLUMNS], over;
    memcpy(natural, sheet->widths, sizeof natural);
    const struct cs_squeeze *next = sheet->details->squeezes;
    while (next && next->key && (over = excess(sheet, last, room))) {
        size_t at = place_of(sheet, next->key), least = next->least;
        next++;
        if (at > last || sheet->widths[at] <= least)
            continue;
        sheet->widths[at] = CS_MAX(cs_less(sheet->widths[at], over), least);
        if (!least) {
            natural[at] = 0;
            memcpy(sheet->widths, natural, sizeof natural);
            next = sheet->details->squeezes;
        }
    }
}

/* Gives the last column that is shown even if it must be cut. */
static size_t lay_out(struct sheet *sheet, size_t room)
{
    const struct cs_table_choices *choices = sheet->view->kept;
    size_t count = sheet->table.columns.count, widest = CS_MAX(LEAST_WIDEST, room / 5);
    while (widest < room && cells_for_all(sheet, widest + 1) <= room)
        widest++;
    for (size_t at = 0; at < count; at++) {
        bool in_full = cs_column_is_numeric(sheet->table.columns.at[at]) || at + 1 == count ||
                       (choices->skipped && at == choices->skipped + 1);
        sheet->widths[at] =
            in_full ? choices->widths[at] : CS_MIN(choices->widths[at], at ? widest : 2 * widest);
    }
    size_t last = place_of(sheet, sheet->details->last_needed);
    if (last == count || choices->skipped)
        return count;
    sheet->widths[last] = CS_MIN(choices->widths[last], CS_MAX(widest, WIDEST_NEEDED));
    squeeze(sheet, last, room);
    return last;
}

/* Gives whether anything is left out or cut on the right. A number is never cut. */
static bool draw_columns(struct sheet *sheet, struct cs_canvas *canvas)
{
    const struct cs_table_choices *choices = sheet->view->kept;
    size_t count = sheet->table.columns.count, start = CS_MARGIN;
    size_t last_needed = lay_out(sheet, canvas->width);
    bool lacks_some = false;
    for (size_t at = 0; at < count; at += at ? 1 : 1 + choices->skipped) {
        size_t width = sheet->widths[at], room = cs_less(canvas->width, start);
        bool may_be_cut = at <= last_needed && !cs_column_is_numeric(sheet->table.columns.at[at]);
        lacks_some |= !width;
        if (!width)
            continue;
        if (width <= room || (may_be_cut && (room >= LEAST_CUT || !at)))
            draw_column(sheet, canvas, at, start, CS_MIN(width, room));
        if (width > room)
            return true;
        start += width + GAP;
    }
    return lacks_some;
}

static const char *caption(struct cs_arena *arena, const struct cs_view *view)
{
    const struct cs_table_details *details = view->ops->details;
    const struct cs_table_state *state = view->state;
    const struct cs_table_choices *choices = view->kept;
    const char *text =
        *choices->filter.text
            ? cs_format(arena, "%s: %zu of %zu with '%s'", state->scope, state->table.rows.count,
                        state->unfiltered, choices->filter.text)
        : details->tally ? cs_format(arena, "%s: %s", state->scope, details->tally(arena, state))
                         : cs_format(arena, "%s: %zu", state->scope, state->unfiltered);
    if (choices->not_found)
        text = cs_format(arena, "%s, not found: %s", text, choices->search.text);
    if (!choices->sort)
        return text;
    return cs_format(
        arena, "%s, by %s", text,
        cs_worded(arena, state->table.context.occupancy->snapshot, choices->sort->title));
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
    (void)scene;
    struct cs_table_choices *choices = view->kept;
    const struct cs_table *table = &((const struct cs_table_state *)view->state)->table;
    struct cs_canvas rule = cs_canvas_take_top(canvas, canvas->height > 2);
    cs_scroll_fit(&view->main, table->rows.count, cs_less(canvas->height, 1));
    choices->skipped = CS_MIN(choices->skipped, cs_less(table->columns.count, 2));
    struct sheet sheet = {.view = view,
                          .details = view->ops->details,
                          .table = *table,
                          .rows =
                              1 + CS_MIN(view->main.height, table->rows.count - view->main.top)};
    fill(&sheet, canvas->arena);
    for (size_t row = 1; row < sheet.rows; row++)
        cs_canvas_row_target(canvas, row, view->main.top + row - 1);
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
    const char *title = caption(canvas->arena, view);
    const char *note =
        cs_format(canvas->arena, "%s%s%s", position, *position && *more ? "  " : "", more);
    cs_view_rule(&rule, title, cs_view_rule_holds(&rule, title, note) ? note : position);
}
