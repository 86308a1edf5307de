/* The GPUs' tab: its search, filter and order. */
#include "clusterstat/base/text.h"
#include "clusterstat/report/gpus.h"
#include "gpu_list.h"
#include "view.h"

#define LEAST_FOR_HOLDERS 12 /* with fewer rows, the list has them all */
#define MOST_HOLDER_ROWS 10

struct settings {
    struct cs_prompt search, filter; /* for their texts */
    bool filtering;                  /* the open prompt is the filter's */
    bool by_free, reversed;
    size_t search_from;
    bool not_found;
    struct cs_scroll lines;
};

static void build(struct cs_view *view, const struct cs_scene *scene)
{
    const struct settings *settings = view->kept;
    struct cs_gpu_choice choice = {.filter = settings->filter.text,
                                   .by_free = settings->by_free,
                                   .reversed = settings->reversed};
    view->state = cs_gpu_list_new(view->arena, scene->occupancy, choice);
}

static const char *entry_key(const struct cs_view *view, const struct cs_scene *scene, size_t row)
{
    (void)scene;
    const struct cs_gpu_list *list = view->state;
    return row < list->entries.count ? list->entries.at[row].key : NULL;
}

static const char *describe(struct cs_arena *arena, const struct settings *settings)
{
    static const char *const orders[2][2] = {{"by name", "by name, reversed"},
                                             {"most free first", "fewest free first"}};
    const char *text = orders[settings->by_free][settings->reversed];
    if (*settings->filter.text)
        text = cs_format(arena, "filter: %s (totals are of all nodes), %s", settings->filter.text,
                         text);
    if (settings->not_found)
        text = cs_format(arena, "not found: %s, %s", settings->search.text, text);
    return cs_format(arena, "GPUs: %s", text);
}

static void draw_holders(struct cs_view *view, struct cs_canvas *canvas)
{
    const struct cs_gpu_list *list = view->state;
    const struct cs_gpu_entry *entry = &list->entries.at[view->main.cursor];
    struct cs_page page = {.arena = canvas->arena};
    cs_gpu_holders_print(&page, entry->holders, 0, list->occupancy->now);
    if (!page.lines.count)
        cs_page_line(&page, CS_ROLE_QUIET, "%s",
                     entry->gpus->amount.used ? "who holds them is not known" : "no job holds any");
    if (*entry->use->detail)
        cs_page_line(&page, CS_ROLE_QUIET, "%s: %s", entry->use->status, entry->use->detail);
    page = cs_view_fold(canvas, &page);
    cs_view_pane(
        canvas,
        cs_format(canvas->arena, "%s, type %s", entry->use->host->short_name, entry->gpus->type),
        &page, &view->detail);
}

static void draw(struct cs_view *view, const struct cs_scene *scene, struct cs_canvas *canvas)
{
    (void)scene;
    struct cs_arena *arena = canvas->arena;
    const struct cs_gpu_list *list = view->state;
    struct settings *settings = view->kept;
    struct cs_canvas rule = cs_canvas_take_top(canvas, canvas->height > 3);
    if (list->unreported) {
        struct cs_canvas note =
            cs_canvas_take_top(canvas, canvas->height > 3 || !list->entries.count);
        cs_view_sentence(&note,
                         cs_format(arena, "Unknown: the scheduler does not report the GPUs of %s.",
                                   cs_counted(arena, (long long)list->unreported, "node")));
    }
    cs_scroll_fit(&view->main, list->entries.count, 1);
    cs_scroll_fit(&view->detail, view->detail.count, list->entries.count ? view->detail.height : 0);
    if (list->entries.count) {
        struct cs_canvas holders = cs_canvas_take_bottom(
            canvas,
            canvas->height < LEAST_FOR_HOLDERS ? 0 : CS_MIN(canvas->height / 5, MOST_HOLDER_ROWS));
        draw_holders(view, &holders);
        cs_gpu_list_draw(canvas, list, view->main.cursor, &settings->lines);
        cs_scroll_fit(&view->main, list->entries.count,
                      CS_MAX(cs_less(settings->lines.height, 1), 1));
        cs_view_rule(&rule, describe(arena, settings), cs_scroll_position(arena, &settings->lines));
    } else if (*settings->filter.text) {
        cs_view_sentence(canvas,
                         cs_format(arena, "No GPUs match the filter: %s", settings->filter.text));
    } else if (!list->unreported) {
        cs_view_sentence(canvas, "The scheduler lists no GPUs.");
    }
}

/* Goes round the end, and tries `from` first. */
static void search(struct cs_view *view, size_t from, bool backwards)
{
    const struct cs_gpu_list *list = view->state;
    struct settings *settings = view->kept;
    size_t count = list->entries.count;
    settings->not_found = *settings->search.text;
    for (size_t step = 0; settings->not_found && step < count; step++) {
        size_t at = (backwards ? from + count - step : from + step) % count;
        if (cs_gpu_entry_matches(&list->entries.at[at], settings->search.text)) {
            view->main.cursor = at;
            settings->not_found = false;
        }
    }
}

static void typed(struct cs_view *view, const struct cs_scene *scene, enum cs_typing typing)
{
    struct settings *settings = view->kept;
    struct cs_prompt typed_so_far =
        typing == CS_TYPING_CANCELLED ? (struct cs_prompt){0} : view->prompt;
    if (settings->filtering) {
        settings->filter = typed_so_far;
        cs_view_rebuild(view, scene);
        return;
    }
    settings->search = typed_so_far;
    view->main.cursor = settings->search_from;
    search(view, settings->search_from, false);
}

static void sort(struct cs_view *view, const struct cs_scene *scene, size_t column)
{
    struct settings *settings = view->kept;
    bool by_free = column == CS_GPU_BY_FREE;
    settings->reversed = by_free == settings->by_free && !settings->reversed;
    settings->by_free = by_free;
    cs_view_rebuild(view, scene);
}

static bool act(struct cs_view *view, const struct cs_scene *scene, enum cs_action action,
                struct cs_destination *to)
{
    const struct cs_gpu_list *list = view->state;
    struct settings *settings = view->kept;
    size_t cursor = view->main.cursor;
    settings->not_found = false;
    switch (action) {
    case CS_DO_OPEN:
        if (cursor < list->entries.count)
            *to = (struct cs_destination){&cs_node_view,
                                          list->entries.at[cursor].use->host->short_name};
        return true;
    case CS_DO_SEARCH:
        settings->filtering = false;
        settings->search_from = cursor;
        cs_prompt_open(&view->prompt, "Search: ", "");
        return true;
    case CS_DO_NEXT:
        search(view, cursor + 1, false);
        return true;
    case CS_DO_PREVIOUS:
        search(view, cursor + cs_less(list->entries.count, 1), true);
        return true;
    case CS_DO_FILTER:
        settings->filtering = true;
        cs_prompt_open(&view->prompt, "Filter: ", settings->filter.text);
        return true;
    case CS_DO_BACK:
        if (!*settings->filter.text)
            return false;
        settings->filter = (struct cs_prompt){0};
        break;
    case CS_DO_SORT_PREVIOUS:
    case CS_DO_SORT_NEXT:
        settings->by_free = !settings->by_free;
        settings->reversed = false;
        break;
    case CS_DO_REVERSE:
        settings->reversed = !settings->reversed;
        break;
    default:
        return false;
    }
    cs_view_rebuild(view, scene);
    if (action != CS_DO_BACK)
        view->main.cursor = 0; /* a new order is read from the top */
    return true;
}

const struct cs_view_ops cs_gpus_view = {
    .title = "GPUs",
    .build = build,
    .draw = draw,
    .row_key = entry_key,
    .act = act,
    .typed = typed,
    .sort = sort,
    .offers = CS_ACTION_BIT(CS_DO_OPEN) | CS_ACTION_BIT(CS_DO_SEARCH) |
              CS_ACTION_BIT(CS_DO_FILTER) | CS_ACTION_BIT(CS_DO_SORT_PREVIOUS),
    .kept_size = sizeof(struct settings),
};
