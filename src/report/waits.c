/* How long jobs have lately waited, and how the forecasts did. */
#include "clusterstat/report/waits.h"

#include <inttypes.h>
#include <langinfo.h>

#include "clusterstat/base/text.h"
#include "columns.h"
#include "parts.h"

enum {
    RECORD_CELL = 14,
    BAR_HEIGHTS = 8
};

static const char *rough(const struct cs_cell_context *context, const void *row, int64_t seconds)
{
    (void)row;
    return seconds < CS_MINUTE ? "<1 min" : cs_rough_wait_text(context->arena, seconds);
}

/* clang-format off */
static const struct cs_column columns[] = {
    {FIELD("queue", "{QUEUE}", TEXT, ALWAYS, cs_wait_summary, queue, "where they ran")},
    {FIELD("kind", "KIND", TEXT, ALWAYS, cs_wait_summary, kind, "small, whole node, several nodes, or their GPUs' type")},
    {FIELD("samples", "JOBS", COUNT, ALWAYS, cs_wait_summary, samples, "that have lately started")},
    {FIELD("median_seconds", "MEDIAN", DURATION, ALWAYS, cs_wait_summary, median, "half of them waited no longer"), .text = rough},
    {FIELD("p90_seconds", "P90", DURATION, ALWAYS, cs_wait_summary, p90, "nine in ten waited no longer"), .text = rough},
};
/* clang-format on */

const struct cs_table_kind cs_waits_table = {
    .name = "waits",
    .columns = columns,
    .column_count = CS_COUNT_OF(columns),
    .filters = CS_FILTER_QUEUE,
};

static const char *bar_title(struct cs_arena *arena, size_t bar)
{
    if (bar == CS_WAIT_BARS - 1)
        return "more";
    int64_t end = cs_wait_bar_ends[bar];
    return end < CS_HOUR  ? cs_format(arena, "<%" PRId64 "m", end / CS_MINUTE)
           : end < CS_DAY ? cs_format(arena, "<%" PRId64 "h", end / CS_HOUR)
                          : cs_format(arena, "<%" PRId64 "d", end / CS_DAY);
}

/* Each bar stands under its title, and is scaled to the row's highest. NULL gives the titles. */
static void print_bars(struct cs_page *page, size_t cell, const struct cs_wait_summary *row,
                       bool ascii)
{
    static const char *const blocks[BAR_HEIGHTS] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    static const char *const marks[BAR_HEIGHTS] = {"_", "_", "-", "-", "=", "=", "#", "#"};
    int64_t most = 1;
    for (size_t i = 0; row && i < CS_WAIT_BARS; i++)
        most = CS_MAX(most, row->bars[i]);
    for (size_t i = 0; i < CS_WAIT_BARS; i++) {
        const char *title = bar_title(page->arena, i);
        int64_t height = row ? (row->bars[i] * BAR_HEIGHTS + most - 1) / most : 0;
        const char *mark = height ? (ascii ? marks : blocks)[height - 1] : NULL;
        cs_page_tab(page, cell, 1);
        if (mark)
            cs_page_add(page, CS_ROLE_BUSY, "%s%s%s", mark, mark, mark);
        else
            cs_page_text(page, row ? CS_ROLE_QUIET : CS_ROLE_HEADING, row ? " ." : title);
        cell += strlen(title) + 1;
    }
}

static void print_table(struct cs_page *page, const struct cs_table *waits, bool ascii)
{
    struct cs_page table = {.arena = page->arena};
    cs_table_print(waits, &table, true);
    size_t width = 0;
    CS_EACH (line, table.lines) {
        size_t cells = 0;
        CS_EACH (span, line->spans)
            cells += cs_cells(span->text);
        width = CS_MAX(width, cells);
    }
    for (size_t i = 0; i < table.lines.count; i++) {
        CS_EACH (span, table.lines.at[i].spans)
            cs_page_text(page, span->role, span->text);
        if (!waits->columns_chosen)
            print_bars(page, width + 2, i ? waits->rows.at[i - 1] : NULL, ascii);
        cs_page_end_line(page);
    }
}

void cs_waits_report(struct cs_page *page, const struct cs_table *waits,
                     struct cs_track_record record, bool ascii)
{
    if (waits->rows.count)
        print_table(page, waits, ascii || !cs_equal(nl_langinfo(CODESET), "UTF-8"));
    else
        cs_page_line(page, CS_ROLE_PLAIN, "No recent wait is known.");
    cs_page_end_line(page);
    cs_page_label(page, "", "Track record", RECORD_CELL);
    if (!record.forecasts) {
        cs_page_line(page, CS_ROLE_QUIET, "none yet: too few jobs are known to have waited");
        return;
    }
    cs_page_line(page, CS_ROLE_PLAIN, "of the last %s that had to wait over 5 min,",
                 cs_counted(page->arena, record.forecasts, "job"));
    cs_page_tab(page, RECORD_CELL, 0);
    cs_page_line(page, CS_ROLE_PLAIN, "%.0f%% started within a factor of two of the likely wait",
                 100 * record.within_twice);
    cs_page_tab(page, RECORD_CELL, 0);
    cs_page_line(page, CS_ROLE_PLAIN, "%.0f%% started by the time that nine in ten should keep",
                 100 * record.kept);
    if (record.forecasts >= CS_TELLING_FORECASTS)
        return;
    cs_page_tab(page, RECORD_CELL, 0);
    cs_page_line(page, CS_ROLE_QUIET, "That is too few to judge by: misses show before hits do.");
}

json_t *cs_waits_json(const struct cs_table *waits, struct cs_track_record record)
{
    return json_pack("{soso}", "waits", cs_json_table(waits), "track_record",
                     record.forecasts
                         ? json_pack("{sIsfsf}", "forecasts", (json_int_t)record.forecasts,
                                     "within_twice", record.within_twice, "kept", record.kept)
                         : json_null());
}
