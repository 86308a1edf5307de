/* Draws a list of GPUs: a heading for each type, and for each node a mark a card. */
#include "clusterstat/base/text.h"
#include "clusterstat/model/words.h"
#include "clusterstat/report/gpus.h"
#include "clusterstat/report/summary.h"
#include "gpu_list.h"
#include "meter.h"

#define GAP 2
#define INDENT (CS_MARGIN + 1)
#define LEAST_COLUMN 5
#define FIGURES 3

/* Widths in cells. */
struct layout {
    size_t name, marks, figures[FIGURES];
    const char *titles[FIGURES];
};

static void add_marks(struct cs_canvas *canvas, size_t row, struct cs_span mark, int64_t count,
                      bool spaced)
{
    if (count > 0)
        cs_canvas_repeat(canvas, row, mark.role,
                         spaced ? cs_format(canvas->arena, "%s ", mark.text) : mark.text,
                         (size_t)count);
}

/* More than fit, as shards often are, make a meter. */
static void draw_marks(struct cs_canvas *canvas, size_t row, const struct cs_amount *amount,
                       size_t width)
{
    struct cs_span unknown = {.text = canvas->glyphs->unknown, .role = CS_ROLE_QUIET};
    if (amount->total < 0) {
        add_marks(canvas, row, unknown, 1, false);
        return;
    }
    if (amount->total > (int64_t)width) {
        cs_meter_draw(canvas, row, amount, cs_less(width, 1));
        return;
    }
    bool spaced = 2 * amount->total <= (int64_t)width;
    int64_t unreported = amount->total - CS_MAX(amount->used, 0) - CS_MAX(amount->available, 0);
    add_marks(canvas, row, cs_used_mark(canvas->glyphs), amount->used, spaced);
    add_marks(canvas, row, cs_free_mark(canvas->glyphs), amount->available, spaced);
    for (int cause = 0; cause < CS_CAUSE_COUNT; cause++) {
        add_marks(canvas, row, cs_cause_mark(cause), amount->blocked[cause], spaced);
        unreported -= CS_MAX(amount->blocked[cause], 0);
    }
    add_marks(canvas, row, unknown, unreported, spaced);
}

/* The GPUs, cores and memory that are free, each to the right of its column. */
static void draw_figures(struct cs_canvas *canvas, size_t row, const struct layout *layout,
                         const struct cs_span figures[FIGURES])
{
    size_t end = INDENT + layout->name + GAP + layout->marks;
    for (size_t at = 0; at < FIGURES; at++) {
        end += (at ? GAP : 0) + layout->figures[at];
        cs_canvas_tab(canvas, row, cs_less(end, cs_cells(figures[at].text)));
        cs_canvas_add(canvas, row, figures[at].role, figures[at].text);
    }
    cs_canvas_repeat(canvas, row, CS_ROLE_PLAIN, " ", GAP);
}

static void draw_titles(struct cs_canvas *canvas, const struct layout *layout)
{
    struct cs_span titles[FIGURES];
    for (size_t at = 0; at < FIGURES; at++)
        titles[at] = (struct cs_span){layout->titles[at], CS_ROLE_HEADING};
    size_t marks = INDENT + layout->name + GAP;
    cs_canvas_tab(canvas, 0, INDENT);
    cs_canvas_add(canvas, 0, CS_ROLE_HEADING, "NODE");
    cs_canvas_tab(canvas, 0, marks);
    cs_canvas_add(canvas, 0, CS_ROLE_HEADING, "GPUS");
    draw_figures(canvas, 0, layout, titles);
    cs_canvas_add(canvas, 0, CS_ROLE_HEADING, "STATUS, HELD BY");
    cs_canvas_target(canvas, 0,
                     (struct cs_target){CS_TARGET_COLUMN, CS_GPU_BY_NAME, INDENT, marks});
    cs_canvas_target(canvas, 0,
                     (struct cs_target){CS_TARGET_COLUMN, CS_GPU_BY_FREE, marks,
                                        marks + layout->marks + layout->figures[0]});
}

/* In full where there is room. A node that nobody holds has its detail there. */
static void draw_holders(struct cs_canvas *canvas, size_t row, const struct cs_gpu_entry *entry,
                         int64_t now)
{
    struct cs_arena *arena = canvas->arena;
    const char *text = cs_gpu_holders_text(arena, entry->holders, true, now);
    if (text && GAP + cs_cells(cs_printable(arena, text)) > cs_canvas_room(canvas, row))
        text = cs_gpu_holders_text(arena, entry->holders, false, now);
    if (text && *text)
        cs_canvas_add(canvas, row, CS_ROLE_PLAIN, cs_format(arena, ", %s", text));
    else if (*entry->use->detail)
        cs_canvas_add(canvas, row, CS_ROLE_QUIET, cs_format(arena, ": %s", entry->use->detail));
}

static struct cs_span figure(const char *text, int64_t available)
{
    return (struct cs_span){.text = text, .role = available > 0 ? CS_ROLE_FREE : CS_ROLE_QUIET};
}

static void draw_entry(struct cs_canvas *canvas, size_t row, const struct layout *layout,
                       const struct cs_gpu_entry *entry, bool selected, int64_t now)
{
    struct cs_arena *arena = canvas->arena;
    const struct cs_host_use *use = entry->use;
    const struct cs_amount *amount = &entry->gpus->amount;
    const struct cs_span figures[] = {
        figure(cs_format(arena, "%s / %s", cs_count_text(arena, amount->available),
                         cs_count_text(arena, amount->total)),
               amount->available),
        figure(cs_count_text(arena, use->cores.available), use->cores.available),
        figure(cs_size_text(arena, use->memory_available), use->memory_available)};

    cs_canvas_add(canvas, row, CS_ROLE_PLAIN, selected ? canvas->glyphs->cursor : " ");
    cs_canvas_tab(canvas, row, INDENT);
    cs_canvas_add(canvas, row, CS_ROLE_PLAIN,
                  cs_canvas_fit(canvas, use->host->short_name, layout->name));
    cs_canvas_tab(canvas, row, INDENT + layout->name + GAP);
    draw_marks(canvas, row, amount, layout->marks);
    draw_figures(canvas, row, layout, figures);
    cs_canvas_add(canvas, row, cs_cause_role(use->cause), use->status);
    if (use->access == CS_NO)
        cs_canvas_add(canvas, row, CS_ROLE_WAITING, ", not for you");
    draw_holders(canvas, row, entry, now);
    canvas->rows[row].highlighted = selected ? INDENT + layout->name + 1 : 0;
}

static void add_total(struct cs_canvas *canvas, size_t row, enum cs_role role, int64_t count,
                      const char *what)
{
    struct cs_arena *arena = canvas->arena;
    cs_canvas_add(canvas, row, count > 0 ? role : CS_ROLE_QUIET,
                  count < 0 ? cs_format(arena, "   %s: unknown", what)
                            : cs_format(arena, "   %s %s", cs_count_text(arena, count), what));
}

static void draw_heading(struct cs_canvas *canvas, size_t row, const struct cs_gpu_entry *entry,
                         int64_t now)
{
    const struct cs_gpu_amount *type = entry->of_type;
    static const char *const sections[CS_GPU_KIND_COUNT] = {
        [CS_GPU_CARD] = "", [CS_GPU_SLICE] = "MIG slices: ", [CS_GPU_SHARD] = "Shares of cards: "};
    int64_t blocked = cs_amount_blocked(&type->amount);
    cs_canvas_tab(canvas, row, CS_MARGIN);
    cs_canvas_add(canvas, row, CS_ROLE_HEADING, sections[type->kind]);
    cs_canvas_add(canvas, row, CS_ROLE_HEADING, type->type);
    add_total(canvas, row, CS_ROLE_FREE, type->amount.available, "free");
    if (entry->next_of_type)
        cs_canvas_add(canvas, row, CS_ROLE_PLAIN,
                      cs_format(canvas->arena, ", %s by %s",
                                type->amount.available ? "more" : "next",
                                cs_time_text(canvas->arena, entry->next_of_type, now)));
    add_total(canvas, row, CS_ROLE_PLAIN, type->amount.used, "used");
    if (blocked)
        add_total(canvas, row, CS_ROLE_WAITING, blocked, "blocked");
    add_total(canvas, row, CS_ROLE_PLAIN, type->amount.total, "in all");
}

static void draw_legend(struct cs_canvas *canvas, const struct cs_gpu_list *list)
{
    struct cs_page legend = {.arena = canvas->arena};
    size_t width = cs_less(canvas->width, CS_MARGIN);
    cs_legend_add(&legend, width, cs_used_mark(canvas->glyphs), "used");
    cs_legend_add(&legend, width, cs_free_mark(canvas->glyphs), "free");
    if (list->has_unknown)
        cs_legend_add(&legend, width, (struct cs_span){canvas->glyphs->unknown, CS_ROLE_QUIET},
                      "not reported");
    const char *lead = "idle but blocked: ";
    for (int cause = 0; cause < CS_CAUSE_COUNT; cause++) {
        if (!list->blocked_by[cause])
            continue;
        struct cs_span mark = cs_cause_mark(cause);
        mark.text = cs_format(canvas->arena, "%s%s", lead, mark.text);
        cs_legend_add(&legend, width, mark,
                      cause == CS_CAUSE_FULL ? "node full" : cs_cause_name(cause));
        lead = "";
    }
    struct cs_canvas bottom =
        cs_canvas_take_bottom(canvas, CS_MIN(legend.lines.count, canvas->height / 4));
    cs_canvas_page(&bottom, &legend, 0);
}

void cs_gpu_list_draw(struct cs_canvas *canvas, const struct cs_gpu_list *list, size_t cursor,
                      struct cs_scroll *lines)
{
    struct layout layout = {
        .name = CS_MAX(CS_MIN(list->longest_name, canvas->width / 4), LEAST_COLUMN),
        .marks = CS_MAX(CS_MIN(2 * list->most_cards, canvas->width / 5), LEAST_COLUMN),
        .titles = {"FREE", cs_worded(canvas->arena, list->occupancy->snapshot, "{CORE}S FREE"),
                   "MEM FREE"}};
    int64_t now = list->occupancy->now;
    layout.figures[0] =
        2 * strlen(cs_count_text(canvas->arena, (int64_t)list->most_cards)) + strlen("  / ");
    for (size_t at = 1; at < FIGURES; at++)
        layout.figures[at] = strlen(layout.titles[at]);
    struct cs_canvas titles = cs_canvas_take_top(canvas, canvas->height > 2);
    draw_titles(&titles, &layout);
    draw_legend(canvas, list);

    /* The top row is always a heading, so the cursor keeps below it. */
    const struct cs_gpu_entry *selected = &list->entries.at[cursor];
    bool headed = canvas->height > 1;
    lines->has_cursor = true;
    lines->cursor = selected->line;
    lines->top = CS_MIN(lines->top, selected->line - 1);
    cs_scroll_fit(lines, list->entries.at[list->entries.count - 1].line + 1, canvas->height);

    size_t row = 0;
    CS_EACH (entry, list->entries) {
        if (entry->line < lines->top)
            continue;
        if (headed && row < canvas->height && (row == 0 || lines->top + row < entry->line))
            draw_heading(canvas, row++, entry, now);
        if (row < canvas->height && lines->top + row == entry->line) {
            cs_canvas_row_target(canvas, row, (size_t)(entry - list->entries.at));
            draw_entry(canvas, row++, &layout, entry, entry == selected, now);
        }
    }
}
