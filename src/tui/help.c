/* The view that explains the keys, the statuses and the columns. */
#include "clusterstat/base/text.h"
#include "environments.h"
#include "table_view.h"

#define EXPLANATION_AT 18

static void explain_statuses(struct cs_page *page, const struct cs_scene *scene)
{
    static const char *const meanings[CS_CAUSE_COUNT] = {
        [CS_CAUSE_MEMORY] = "idle {core}s, but no memory left",
        [CS_CAUSE_EXCLUSIVE] = "one job holds the whole node",
        [CS_CAUSE_LOAD] = "over a load threshold",
        [CS_CAUSE_FULL] = "no {core} left",
        [CS_CAUSE_ASLEEP] = "powered down",
        [CS_CAUSE_TRANSITION] = "between two states",
        [CS_CAUSE_RESERVED] = "kept for a reservation",
        [CS_CAUSE_WINDOW] = "outside its time window",
        [CS_CAUSE_ADMIN] = "closed on purpose",
        [CS_CAUSE_UNKNOWN] = "in a state that is not known",
        [CS_CAUSE_ERROR] = "closed by a fault",
        [CS_CAUSE_DOWN] = "out of service",
    };
    cs_page_line(page, CS_ROLE_HEADING, "The status of a node");
    cs_help_entry(page, scene, EXPLANATION_AT, "empty", "open, with nothing on it");
    cs_help_entry(page, scene, EXPLANATION_AT, "partial", "open, and partly used");
    for (int cause = CS_OPEN + 1; cause < CS_CAUSE_COUNT; cause++)
        cs_help_entry(page, scene, EXPLANATION_AT, cs_cause_name(cause),
                      cs_format(page->arena, "%s (%s)", meanings[cause], cs_cause_clears(cause)));
    cs_page_end_line(page);
}

static void explain_tables(struct cs_page *page, const struct cs_scene *scene)
{
    const struct cs_view_ops *views[] = {&cs_queues_view, &cs_nodes_view, &cs_jobs_view,
                                         &cs_users_view, &cs_history_view};
    for (size_t at = 0; at < CS_COUNT_OF(views); at++) {
        const struct cs_table_details *details = views[at]->details;
        struct cs_names keys = cs_names_split(page->arena, details->columns, " ");
        cs_page_end_line(page);
        cs_page_line(page, CS_ROLE_HEADING, "Columns of %s",
                     cs_scene_worded(page->arena, scene, views[at]->title));
        CS_EACH (key, keys) {
            struct cs_error unused;
            const struct cs_column *column = cs_column_find(details->kind, *key, &unused);
            cs_help_entry(page, scene, EXPLANATION_AT, column->title, column->help);
        }
    }
}

static void draw(struct cs_view *view, const struct cs_scene *scene, struct cs_canvas *canvas)
{
    struct cs_page page = {.arena = canvas->arena};
    cs_keys_help(&page, EXPLANATION_AT);
    explain_statuses(&page, scene);
    cs_page_line(&page, CS_ROLE_HEADING, "Columns of the Overview");
    cs_environments_help(&page, scene, EXPLANATION_AT);
    explain_tables(&page, scene);
    page = cs_view_fold(canvas, &page);
    cs_view_pane(canvas, "Help", &page, &view->main);
}

const struct cs_view_ops cs_help_view = {.title = "Help", .draw = draw, .without_data = true};
