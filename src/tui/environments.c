#include "environments.h"

#include <string.h>

#include "clusterstat/base/text.h"
#include "meter.h"

#define GAP 2
#define NAME_TITLE "ENVIRONMENT"
#define METER_TITLE "{CORE}S"
#define LEAST_METER 10
#define MOST_METER 60
/* The trend lines are shown only where they leave the meter this much. */
#define LEAST_METER_WITH_TRENDS 20
#define TREND_WIDTH ((size_t)GAP + CS_TREND_POINTS)

struct column {
    const char *title, *help;
    struct cs_span (*cell)(struct cs_arena *arena, const struct cs_environment *environment);
    /* NULL: always. Otherwise the column is shown only if this holds for some environment. */
    bool (*matters)(const struct cs_environment *environment);
    int rank; /* where the screen is narrow, the highest goes first */
};

static struct cs_span free_figure(const char *text, int64_t value)
{
    return (struct cs_span){.text = text, .role = value > 0 ? CS_ROLE_FREE : CS_ROLE_QUIET};
}

static struct cs_span free_cores(struct cs_arena *arena, const struct cs_environment *environment)
{
    int64_t cores = environment->tally.cores.available;
    return free_figure(cs_count_text(arena, cores), cores);
}

static struct cs_span your_cores(struct cs_arena *arena, const struct cs_environment *environment)
{
    int64_t cores = environment->cores_for_you;
    return free_figure(cs_count_text(arena, cores), cores);
}

static struct cs_span total_cores(struct cs_arena *arena, const struct cs_environment *environment)
{
    return (struct cs_span){.text = cs_count_text(arena, environment->tally.cores.total)};
}

static struct cs_span free_memory(struct cs_arena *arena, const struct cs_environment *environment)
{
    int64_t bytes = environment->tally.memory_available;
    return free_figure(cs_size_text(arena, bytes), bytes);
}

static struct cs_span empty_nodes(struct cs_arena *arena, const struct cs_environment *environment)
{
    return free_figure(cs_count_text(arena, environment->tally.empty), environment->tally.empty);
}

static struct cs_span free_gpus(struct cs_arena *arena, const struct cs_environment *environment)
{
    const struct cs_amount *gpus = &environment->tally.gpus;
    if (gpus->total == 0)
        return (struct cs_span){.text = ""};
    if (gpus->total < 0 && gpus->available <= 0)
        return free_figure("unknown", 0);
    return free_figure(cs_format(arena, "%s / %s", cs_count_text(arena, gpus->available),
                                 cs_count_text(arena, gpus->total)),
                       gpus->available);
}

static struct cs_span waiting_jobs(struct cs_arena *arena, const struct cs_environment *environment)
{
    int64_t jobs = environment->waiting;
    return (struct cs_span){.text = jobs ? cs_count_text(arena, jobs) : ""};
}

static bool is_not_all_yours(const struct cs_environment *environment)
{
    return environment->cores_for_you != environment->tally.cores.available;
}

static bool has_known_memory(const struct cs_environment *environment)
{
    return environment->tally.memory_available > 0;
}

static bool has_gpus(const struct cs_environment *environment)
{
    return environment->tally.gpus.total != 0;
}

static bool has_known_backlog(const struct cs_environment *environment)
{
    return environment->waiting >= 0;
}

static const struct column table[] = {
    {.title = "FREE", .help = "{core}s that a job could have now", .cell = free_cores, .rank = 0},
    {.title = "FOR YOU",
     .help = "of those, the {core}s in {queue}s that you may use",
     .cell = your_cores,
     .matters = is_not_all_yours,
     .rank = 1},
    {.title = "TOTAL", .help = "all {core}s", .cell = total_cores, .rank = 3},
    {.title = "MEM FREE",
     .help = "memory that jobs could have now, over all open nodes",
     .cell = free_memory,
     .matters = has_known_memory,
     .rank = 6},
    {.title = "EMPTY", .help = "open nodes with nothing on them", .cell = empty_nodes, .rank = 4},
    {.title = "GPUS FREE",
     .help = "whole GPUs that a job could have now / all of them",
     .cell = free_gpus,
     .matters = has_gpus,
     .rank = 2},
    {.title = "WAITING",
     .help = "jobs that wait in its {queue}s; a job may wait in several",
     .cell = waiting_jobs,
     .matters = has_known_backlog,
     .rank = 5},
};

#define COLUMNS CS_COUNT_OF(table)

/* Widths in cells; 0: not shown. All but the name have a gap before them, which these leave out. */
struct layout {
    size_t name, meter, column[COLUMNS];
    const char *meter_title;
    const struct cs_trends *trends; /* NULL: not shown */
};

static size_t column_width(struct cs_arena *arena, const struct column *column,
                           const struct cs_occupancy *occupancy)
{
    size_t width = strlen(column->title);
    bool matters = !column->matters;
    CS_EACH (environment, occupancy->environments) {
        size_t cells = cs_cells(column->cell(arena, environment).text);
        width = CS_MAX(width, cells);
        matters = matters || column->matters(environment);
    }
    return matters ? width : 0;
}

static size_t name_width(struct cs_arena *arena, const struct cs_occupancy *occupancy)
{
    size_t width = strlen(NAME_TITLE);
    CS_EACH (environment, occupancy->environments) {
        size_t cells = cs_cells(cs_printable(arena, environment->name));
        width = CS_MAX(width, cells);
    }
    return width;
}

static size_t figures_width(const struct layout *layout)
{
    size_t width = 0;
    for (size_t at = 0; at < COLUMNS; at++)
        width += layout->column[at] ? GAP + layout->column[at] : 0;
    return width;
}

/* Drops minor columns until a meter fits, then the meter, and last the end of the name. */
static struct layout lay_out(const struct cs_canvas *canvas, const struct cs_occupancy *occupancy,
                             const struct cs_trends *trends)
{
    size_t width = cs_less(canvas->width, CS_MARGIN + CS_MARGIN);
    size_t longest_name = name_width(canvas->arena, occupancy);
    size_t least_name = CS_MIN(longest_name, CS_MAX(width / 3, strlen(NAME_TITLE)));
    struct layout layout = {.meter_title =
                                cs_worded(canvas->arena, occupancy->snapshot, METER_TITLE)};
    for (size_t at = 0; at < COLUMNS; at++)
        layout.column[at] = column_width(canvas->arena, &table[at], occupancy);

    for (int rank = (int)COLUMNS - 1; rank > 0; rank--)
        for (size_t at = 0; at < COLUMNS; at++)
            if (table[at].rank == rank &&
                least_name + GAP + LEAST_METER + figures_width(&layout) > width)
                layout.column[at] = 0;

    size_t room = cs_less(width, figures_width(&layout));
    if (cs_trends_exist(trends) &&
        room >= longest_name + GAP + LEAST_METER_WITH_TRENDS + CS_TREND_COUNT * TREND_WIDTH) {
        layout.trends = trends;
        room -= CS_TREND_COUNT * TREND_WIDTH;
    }
    layout.name = CS_MIN(longest_name, CS_MAX(least_name, cs_less(room, GAP + LEAST_METER)));
    layout.name = CS_MIN(layout.name, room);
    layout.meter = CS_MIN(cs_less(room, layout.name + GAP), MOST_METER);
    if (layout.meter < strlen(layout.meter_title))
        layout.meter = 0;
    return layout;
}

static size_t meter_start(const struct layout *layout)
{
    return CS_MARGIN + layout->name + GAP;
}

/* Without an environment, the titles. */
static void draw_figures(struct cs_canvas *canvas, size_t row, const struct layout *layout,
                         const struct cs_environment *environment)
{
    size_t end = layout->meter ? meter_start(layout) + layout->meter : CS_MARGIN + layout->name;
    for (size_t at = 0; at < COLUMNS; at++) {
        if (!layout->column[at])
            continue;
        struct cs_span cell = {.text = table[at].title, .role = CS_ROLE_HEADING};
        if (environment)
            cell = table[at].cell(canvas->arena, environment);
        end += GAP + layout->column[at];
        cs_canvas_tab(canvas, row, end - cs_cells(cell.text));
        cs_canvas_add(canvas, row, cell.role, cell.text);
    }
    for (int trend = 0; layout->trends && trend < CS_TREND_COUNT; trend++, end += TREND_WIDTH) {
        struct cs_span cell = {.text = trend == CS_TREND_FREE ? "FREE TREND" : "WAITING TREND",
                               .role = CS_ROLE_HEADING};
        if (environment)
            cell = cs_trends_line(canvas->arena, layout->trends, canvas->glyphs, environment->name,
                                  trend);
        cs_canvas_tab(canvas, row, end + GAP);
        cs_canvas_add(canvas, row, cell.role, cell.text);
    }
}

static void draw_heading(struct cs_canvas *canvas, const struct layout *layout)
{
    cs_canvas_tab(canvas, 0, CS_MARGIN);
    cs_canvas_add(canvas, 0, CS_ROLE_HEADING, cs_canvas_fit(canvas, NAME_TITLE, layout->name));
    cs_canvas_tab(canvas, 0, meter_start(layout));
    cs_canvas_add(canvas, 0, CS_ROLE_HEADING, layout->meter ? layout->meter_title : "");
    draw_figures(canvas, 0, layout, NULL);
}

static void draw_row(struct cs_canvas *canvas, size_t row, const struct layout *layout,
                     const struct cs_environment *environment, bool selected)
{
    cs_canvas_add(canvas, row, CS_ROLE_PLAIN, selected ? canvas->glyphs->cursor : " ");
    cs_canvas_add(canvas, row, CS_ROLE_PLAIN,
                  cs_canvas_fit(canvas, environment->name, layout->name));
    cs_canvas_tab(canvas, row, meter_start(layout));
    cs_meter_draw(canvas, row, &environment->tally.cores, layout->meter);
    draw_figures(canvas, row, layout, environment);
    canvas->rows[row].highlighted = selected ? CS_MARGIN + layout->name + 1 : 0;
}

static void draw_legend(struct cs_canvas *canvas, const struct layout *layout,
                        const struct cs_scroll *window)
{
    const char *position = cs_scroll_position(canvas->arena, window);
    cs_canvas_tab(canvas, 0, CS_MARGIN);
    cs_canvas_add(canvas, 0, CS_ROLE_QUIET, position);
    cs_canvas_repeat(canvas, 0, CS_ROLE_PLAIN, " ", GAP);
    if (layout->meter)
        cs_meter_legend(canvas, 0, meter_start(layout));
}

void cs_environments_draw(struct cs_canvas *canvas, const struct cs_occupancy *occupancy,
                          const struct cs_trends *trends, struct cs_scroll *window)
{
    struct layout layout = lay_out(canvas, occupancy, trends);
    struct cs_canvas heading = cs_canvas_take_top(canvas, canvas->height > 1);
    struct cs_canvas legend = cs_canvas_take_bottom(canvas, canvas->height > 1);
    cs_scroll_fit(window, occupancy->environments.count, canvas->height);

    draw_heading(&heading, &layout);
    for (size_t row = 0; row < canvas->height && window->top + row < window->count; row++) {
        size_t at = window->top + row;
        cs_canvas_row_target(canvas, row, at);
        draw_row(canvas, row, &layout, &occupancy->environments.at[at], at == window->cursor);
    }
    draw_legend(&legend, &layout, window);
}

void cs_environments_help(struct cs_page *page, const struct cs_scene *scene, size_t cell)
{
    cs_help_entry(page, scene, cell, NAME_TITLE, "a kind of node; every node is in exactly one");
    cs_help_entry(
        page, scene, cell, METER_TITLE,
        "used, free or blocked. A blocked {core} is idle, but no job can have it: the detail "
        "below the table says why");
    for (size_t at = 0; at < COLUMNS; at++)
        cs_help_entry(page, scene, cell, table[at].title, table[at].help);
    cs_help_entry(
        page, scene, cell, "TREND",
        "free {core}s and waiting jobs since the dashboard opened, each from zero to its highest");
    bool has_pes = scene->occupancy && scene->occupancy->snapshot->config.has_pes;
    cs_help_entry(page, scene, cell, "{slot}s",
                  has_pes ? "in the detail: those in use, by {queue} and parallel environment"
                          : "in the detail: those in use, by {queue} and kind of job");
    cs_help_entry(page, scene, cell, "-", "in place of a figure: the scheduler does not say");
}
