/* A table as aligned text. */
#include "clusterstat/base/text.h"
#include "clusterstat/model/words.h"
#include "clusterstat/report/table.h"

enum {
    GAP = 2,
    /* One long name pushes its own row to the right, and not everyone's. Nothing is cut. */
    WIDEST_COLUMN = 32,
    ROWS_AT_ONCE = 256
};

/* Row 0 is the header. */
struct grid {
    const char **cells;
    size_t *widths;
};

static void print_row(const struct cs_table *table, struct cs_page *page, const char *const *cells,
                      const size_t *widths, const void *row)
{
    size_t target = 0, written = 0; /* in cells */
    for (size_t i = 0; i < table->columns.count; target += widths[i++] + GAP) {
        const struct cs_column *column = table->columns.at[i];
        size_t width = cs_cells(cells[i]);
        if (!width)
            continue;
        size_t start = target;
        if (cs_column_is_numeric(column) && width < widths[i])
            start += widths[i] - width;
        if (written)
            start = CS_MAX(start, written + GAP);
        cs_page_blanks(page, start - written);
        cs_page_text(page,
                     !row           ? CS_ROLE_HEADING
                     : column->role ? column->role(row)
                                    : CS_ROLE_PLAIN,
                     cells[i]);
        written = start + width;
    }
    cs_page_end_line(page);
}

static struct grid grid_of(struct cs_arena *arena, const struct cs_table *table, bool header)
{
    const struct cs_occupancy *occupancy = table->context.occupancy;
    const struct cs_snapshot *snapshot = occupancy ? occupancy->snapshot : NULL;
    size_t count = table->columns.count;
    struct grid grid = {CS_NEW(arena, const char *, count *(table->rows.count + 1)),
                        CS_NEW(arena, size_t, count)};
    for (size_t row = header ? 0 : 1; row <= table->rows.count; row++)
        for (size_t i = 0; i < count; i++) {
            const struct cs_column *column = table->columns.at[i];
            const char *text = row ? cs_cell_text(table, column, table->rows.at[row - 1])
                                   : cs_worded(arena, snapshot, column->title);
            text = grid.cells[row * count + i] = cs_printable(arena, text);
            size_t width = cs_cells(text), widest = column->widest ? column->widest : WIDEST_COLUMN;
            grid.widths[i] = CS_MAX(grid.widths[i], CS_MIN(width, widest));
        }
    return grid;
}

static void print_rows(const struct cs_table *table, struct grid grid, size_t first, size_t most,
                       struct cs_page *page)
{
    for (size_t row = first; row <= table->rows.count && row - first < most; row++)
        print_row(table, page, &grid.cells[row * table->columns.count], grid.widths,
                  row ? table->rows.at[row - 1] : NULL);
}

void cs_table_print(const struct cs_table *table, struct cs_page *page, bool header)
{
    print_rows(table, grid_of(page->arena, table, header), header ? 0 : 1, SIZE_MAX, page);
}

void cs_table_write(const struct cs_table *table, FILE *stream, bool header, bool colour)
{
    struct grid grid = grid_of(table->context.arena, table, header);
    for (size_t row = header ? 0 : 1; row <= table->rows.count; row += ROWS_AT_ONCE) {
        struct cs_page page = {.arena = cs_arena_new()};
        print_rows(table, grid, row, ROWS_AT_ONCE, &page);
        cs_page_write(&page, stream, colour);
        cs_arena_free(page.arena);
    }
}
