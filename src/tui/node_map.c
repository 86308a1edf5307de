/* The map: one mark a node, in rows by environment. The view's rows are the nodes; the lines that
 * they fall on depend on the screen's width. */
#include "clusterstat/base/text.h"
#include "clusterstat/report/summary.h"
#include "view.h"

#define GAP 2
/* A blank after so many marks lets the eye count them. */
#define BLOCK 10
#define ABOUT_ROWS 2
/* With fewer rows than this, the marks have them all. */
#define LEAST_FOR_TRIM 8

/* Nodes that share a line of the screen. */
struct strip {
    const struct cs_environment *environment;
    size_t first, count; /* of the map's nodes */
    bool leads;          /* it is its environment's first */
};

struct map {
    CS_LIST(const struct cs_host_use *) nodes;
    CS_LIST(const struct cs_environment *) environments;
    const struct cs_tally *tally; /* NULL if the subject is gone */
    size_t longest_label;
};

/* As last drawn. */
struct layout {
    size_t label, per_line;
    bool spaced; /* a blank between marks, where all of them fit so */
    struct cs_scroll lines;
};

struct strips {
    struct strip *at;
    size_t count;
};

static void build(struct cs_view *view, const struct cs_scene *scene)
{
    struct map *map = view->state = CS_NEW(view->arena, struct map, 1);
    map->tally = view->subject ? NULL : &scene->occupancy->totals;
    CS_EACH (environment, scene->occupancy->environments) {
        if (view->subject && !cs_equal(view->subject, environment->name))
            continue;
        if (view->subject)
            map->tally = &environment->tally;
        *CS_PUSH(view->arena, map->environments) = environment;
        size_t cells = cs_cells(cs_printable(view->arena, environment->name));
        CS_EACH (use, environment->hosts) {
            *CS_PUSH(view->arena, map->nodes) = *use;
            size_t indented = 1 + cs_cells(cs_printable(view->arena, (*use)->host->short_name));
            cells = CS_MAX(cells, indented);
        }
        map->longest_label = CS_MAX(map->longest_label, cells);
    }
}

static const char *node_name(const struct cs_view *view, const struct cs_scene *scene, size_t row)
{
    (void)scene;
    const struct map *map = view->state;
    return row < map->nodes.count ? map->nodes.at[row]->host->short_name : NULL;
}

static struct strips cut_into_strips(struct cs_arena *arena, const struct map *map, size_t per_line)
{
    struct strips strips = {0};
    size_t first = 0;
    CS_EACH (environment, map->environments) {
        size_t count = (*environment)->hosts.count;
        for (size_t done = 0; done < count; done += per_line)
            *CS_PUSH(arena, strips) = (struct strip){.environment = *environment,
                                                     .first = first + done,
                                                     .count = CS_MIN(per_line, count - done),
                                                     .leads = done == 0};
        first += count;
    }
    return strips;
}

static size_t line_of(struct strips strips, size_t node)
{
    size_t line = 0;
    while (line + 1 < strips.count && strips.at[line + 1].first <= node)
        line++;
    return line;
}

/* Whole blocks, if one fits. Each mark takes `pitch` cells, and each block one more. */
static size_t marks_in(size_t cells, size_t pitch)
{
    size_t blocks = cells / (BLOCK * pitch + 1);
    return blocks ? blocks * BLOCK : CS_MAX(cs_less(cells, 1) / pitch, 1);
}

static struct strips lay_out(struct layout *layout, const struct map *map,
                             const struct cs_canvas *canvas)
{
    layout->label = CS_MIN(map->longest_label, canvas->width / 4);
    size_t cells = cs_less(canvas->width, CS_MARGIN + layout->label + 1);
    layout->per_line = marks_in(cells, 2);
    struct strips strips = cut_into_strips(canvas->arena, map, layout->per_line);
    layout->spaced = strips.count <= canvas->height;
    if (layout->spaced)
        return strips;
    layout->per_line = marks_in(cells, 1);
    return cut_into_strips(canvas->arena, map, layout->per_line);
}

static struct cs_span partial_mark(const struct cs_glyphs *glyphs)
{
    return (struct cs_span){.text = glyphs->partial, .role = CS_ROLE_FREE};
}

static struct cs_span closed_mark(const struct cs_glyphs *glyphs, enum cs_cause cause)
{
    return cause == CS_CAUSE_FULL ? cs_used_mark(glyphs) : cs_cause_mark(cause);
}

static struct cs_span node_mark(const struct cs_glyphs *glyphs, const struct cs_host_use *use)
{
    if (use->cause != CS_OPEN)
        return closed_mark(glyphs, use->cause);
    return use->empty ? cs_free_mark(glyphs) : partial_mark(glyphs);
}

/* Brackets show the cursor where there are blanks for them; elsewhere it covers its mark. */
static void draw_marks(struct cs_canvas *canvas, size_t row, const struct cs_view *view,
                       const struct strip *strip)
{
    const struct map *map = view->state;
    const struct layout *layout = view->kept;
    size_t pitch = layout->spaced ? 2 : 1;
    for (size_t at = 0; at < strip->count; at++) {
        struct cs_span mark = node_mark(canvas->glyphs, map->nodes.at[strip->first + at]);
        bool selected = strip->first + at == view->main.cursor;
        bool bracketed = selected && layout->spaced;
        size_t cell = CS_MARGIN + layout->label + GAP + at * pitch + at / BLOCK;
        cs_canvas_target(canvas, row,
                         (struct cs_target){CS_TARGET_ROW, strip->first + at, cell, cell + pitch});
        if (cell - bracketed > canvas->rows[row].cells)
            cs_canvas_tab(canvas, row, cell - bracketed);
        if (bracketed)
            cs_canvas_add(canvas, row, CS_ROLE_COMMAND, "[");
        else if (selected)
            mark = (struct cs_span){.text = "@", .role = CS_ROLE_COMMAND};
        cs_canvas_add(canvas, row, mark.role, mark.text);
        if (bracketed)
            cs_canvas_add(canvas, row, CS_ROLE_COMMAND, "]");
    }
}

/* A line is labelled by its first node, unless it is the first of its environment in sight. */
static void draw_strip(struct cs_canvas *canvas, size_t row, const struct cs_view *view,
                       const struct strip *strip)
{
    const struct map *map = view->state;
    const struct layout *layout = view->kept;
    bool selected = layout->lines.top + row == layout->lines.cursor;
    bool named = strip->leads || row == 0;
    const char *label =
        named ? strip->environment->name
              : cs_format(canvas->arena, " %s", map->nodes.at[strip->first]->host->short_name);
    cs_canvas_add(canvas, row, CS_ROLE_PLAIN, selected ? canvas->glyphs->cursor : " ");
    cs_canvas_add(canvas, row, named ? CS_ROLE_HEADING : CS_ROLE_QUIET,
                  cs_canvas_fit(canvas, label, layout->label));
    draw_marks(canvas, row, view, strip);
}

static void add_count(struct cs_page *legend, const struct cs_canvas *canvas, struct cs_span mark,
                      int64_t count, const char *status)
{
    if (count)
        cs_legend_add(
            legend, cs_less(canvas->width, CS_MARGIN), mark,
            cs_format(canvas->arena, "%s %s", cs_count_text(canvas->arena, count), status));
}

static struct cs_page legend_of(const struct cs_canvas *canvas, const struct cs_tally *tally)
{
    struct cs_page legend = {.arena = canvas->arena};
    add_count(&legend, canvas, cs_free_mark(canvas->glyphs), tally->empty, "empty");
    add_count(&legend, canvas, partial_mark(canvas->glyphs), tally->partial, "partial");
    for (int cause = CS_OPEN + 1; cause < CS_CAUSE_COUNT; cause++)
        add_count(&legend, canvas, closed_mark(canvas->glyphs, cause), tally->closed[cause],
                  cs_cause_name(cause));
    return legend;
}

static void add_free(struct cs_page *page, const struct cs_amount *amount, const char *what)
{
    cs_page_add(page, CS_ROLE_PLAIN, "   %s of %s %s free",
                cs_count_text(page->arena, amount->available),
                cs_count_text(page->arena, amount->total), what);
}

static void draw_about(struct cs_canvas *canvas, const struct cs_scene *scene,
                       const struct cs_host_use *use, const struct cs_scroll *lines)
{
    struct cs_arena *arena = canvas->arena;
    const char *position = cs_scroll_position(arena, lines);
    struct cs_canvas rule = cs_canvas_take_top(canvas, 1);
    cs_view_rule(&rule, cs_format(arena, "%s in %s", use->host->short_name, use->environment->name),
                 *position ? cs_format(arena, "lines %s", position) : "");

    struct cs_page page = {.arena = arena};
    cs_page_text(&page, cs_cause_role(use->cause), use->status);
    if (use->cause != CS_OPEN)
        cs_page_add(&page, CS_ROLE_PLAIN, " (%s)", cs_cause_clears(use->cause));
    add_free(&page, &use->cores, cs_scene_worded(arena, scene, "{core}s"));
    if (use->gpus.total > 0)
        add_free(&page, &use->gpus, "GPUs");
    if (use->memory_available > 0)
        cs_page_add(&page, CS_ROLE_PLAIN, "   %s free", cs_size_text(arena, use->memory_available));
    if (use->access == CS_NO)
        cs_page_text(&page, CS_ROLE_WAITING, "   not for you");
    cs_page_end_line(&page);
    cs_page_line(&page, CS_ROLE_PLAIN, "%s", use->detail);
    cs_canvas_page(canvas, &page, 0);
}

static void draw(struct cs_view *view, const struct cs_scene *scene, struct cs_canvas *canvas)
{
    const struct map *map = view->state;
    struct layout *layout = view->kept;
    cs_scroll_fit(&view->main, map->nodes.count, 1);
    if (map->nodes.count == 0) {
        cs_view_sentence(canvas, "There are no nodes to show.");
        return;
    }
    bool trimmed = canvas->height >= LEAST_FOR_TRIM;
    struct cs_page legend = legend_of(canvas, map->tally);
    struct cs_canvas about = cs_canvas_take_bottom(canvas, trimmed ? 1 + ABOUT_ROWS : 0);
    struct cs_canvas key = cs_canvas_take_top(
        canvas, trimmed ? CS_MIN(legend.lines.count + 1, canvas->height / 3) : 0);

    struct strips strips = lay_out(layout, map, canvas);
    layout->lines.has_cursor = true;
    layout->lines.cursor = line_of(strips, view->main.cursor);
    cs_scroll_fit(&layout->lines, strips.count, canvas->height);
    cs_canvas_page(&key, &legend, 0);
    for (size_t row = 0; row < canvas->height && layout->lines.top + row < strips.count; row++)
        draw_strip(canvas, row, view, &strips.at[layout->lines.top + row]);
    draw_about(&about, scene, map->nodes.at[view->main.cursor], &layout->lines);
}

/* Keeps to the column, as far as the new line reaches. */
static void move_by_lines(struct cs_view *view, enum cs_action action)
{
    struct layout *layout = view->kept;
    struct cs_arena *arena = cs_arena_new();
    struct strips strips = cut_into_strips(arena, view->state, CS_MAX(layout->per_line, 1));
    layout->lines.has_cursor = true;
    layout->lines.count = strips.count;
    layout->lines.cursor = line_of(strips, view->main.cursor);
    if (strips.count) {
        size_t column = view->main.cursor - strips.at[layout->lines.cursor].first;
        cs_scroll_move(&layout->lines, action);
        const struct strip *strip = &strips.at[layout->lines.cursor];
        view->main.cursor = strip->first + CS_MIN(column, strip->count - 1);
    }
    cs_arena_free(arena);
}

static bool act(struct cs_view *view, const struct cs_scene *scene, enum cs_action action,
                struct cs_destination *to)
{
    const char *name = node_name(view, scene, view->main.cursor);
    if (!name)
        return false;
    switch (action) {
    case CS_DO_OPEN:
        *to = (struct cs_destination){&cs_node_view, name};
        return true;
    case CS_DO_LEFT:
    case CS_DO_RIGHT:
        cs_scroll_move(&view->main, action == CS_DO_LEFT ? CS_DO_UP : CS_DO_DOWN);
        return true;
    case CS_DO_DOWN:
    case CS_DO_UP:
    case CS_DO_PAGE_DOWN:
    case CS_DO_PAGE_UP:
    case CS_DO_HALF_DOWN:
    case CS_DO_HALF_UP:
        move_by_lines(view, action);
        return true;
    default:
        return false;
    }
}

const struct cs_view_ops cs_node_map_view = {
    .title = "Map",
    .build = build,
    .draw = draw,
    .row_key = node_name,
    .act = act,
    .offers = CS_ACTION_BIT(CS_DO_OPEN) | CS_ACTION_BIT(CS_DO_LEFT) | CS_ACTION_BIT(CS_DO_MAP),
    .labels = {[CS_DO_DOWN] = "line", [CS_DO_LEFT] = "node", [CS_DO_MAP] = "table"},
    .kept_size = sizeof(struct layout),
};
