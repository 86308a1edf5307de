/* A table as aligned text. */
#include "clusterstat/table.h"
#include "clusterstat/text.h"

enum {
    GAP = 2,
    /* One long name pushes its own row to the right, and not everyone's. Nothing is cut. */
    WIDEST_COLUMN = 32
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

void cs_table_print(const struct cs_table *table, struct cs_page *page, bool header)
{
    size_t count = table->columns.count;
    size_t *widths = CS_NEW(page->arena, size_t, count);
    const char **cells = CS_NEW(page->arena, const char *, count *(table->rows.count + 1));
    size_t first = header ? 0 : 1;
    for (size_t row = first; row <= table->rows.count; row++)
        for (size_t i = 0; i < count; i++) {
            const struct cs_column *column = table->columns.at[i];
            const char *text =
                row ? cs_cell_text(table, column, table->rows.at[row - 1]) : column->title;
            text = cells[row * count + i] = cs_printable(page->arena, text);
            size_t width = cs_cells(text);
            widths[i] = CS_MAX(widths[i], CS_MIN(width, WIDEST_COLUMN));
        }
    for (size_t row = first; row <= table->rows.count; row++)
        print_row(table, page, &cells[row * count], widths, row ? table->rows.at[row - 1] : NULL);
}
