/* The dashboard's tables of queues, nodes and users: their rows, columns and where Enter leads. */
#include "table_view.h"

#define OPENS CS_ACTION_BIT(CS_DO_OPEN)

static const struct cs_destination nowhere;

static void select_all(const struct cs_view *view, const struct cs_scene *scene,
                       struct cs_table_state *state)
{
    const struct cs_table_details *details = view->ops->details;
    const char *subject = view->subject;
    struct cs_filter filter = {0};
    if (view->ops == &cs_environment_nodes_view)
        filter.environments = (struct cs_names){&subject, 1};
    if (view->ops == &cs_queue_nodes_view)
        filter.queues = (struct cs_names){&subject, 1};
    state->table.rows = details->kind->rows(&state->table.context, &filter);
    state->left_out = filter.environments.count ? "environment" : NULL;
    const char *title = cs_scene_worded(view->arena, scene, view->ops->title);
    state->scope = subject ? cs_format(view->arena, "%s %s", title, subject) : title;
}

static struct cs_destination open_queue(const struct cs_view *view, enum cs_action action,
                                        const void *row)
{
    (void)view;
    const struct cs_queue_use *use = row;
    return use && action == CS_DO_OPEN
               ? (struct cs_destination){&cs_queue_nodes_view, use->queue->name}
               : nowhere;
}

static struct cs_destination open_node(const struct cs_view *view, enum cs_action action,
                                       const void *row)
{
    if (action == CS_DO_MAP && view->ops->offers & CS_ACTION_BIT(CS_DO_MAP))
        return (struct cs_destination){&cs_node_map_view, view->subject};
    const struct cs_host_use *use = row;
    return use && action == CS_DO_OPEN
               ? (struct cs_destination){&cs_node_view, use->host->short_name}
               : nowhere;
}

static struct cs_destination open_user(const struct cs_view *view, enum cs_action action,
                                       const void *row)
{
    (void)view;
    const struct cs_user_use *use = row;
    return use && action == CS_DO_OPEN ? (struct cs_destination){&cs_user_jobs_view, use->name}
                                       : nowhere;
}

static const struct cs_table_details queues = {
    .kind = &cs_queues_table,
    .columns = "name status access cores.available gpus.available pending_jobs time_limit "
               "nodes.empty memory.available cores.total nodes.total pending_slots gpus.by_type "
               "nodes.closed",
    .select = select_all,
    .open = open_queue};
static const struct cs_table_details nodes = {
    .kind = &cs_nodes_table,
    .columns = "name status cores.available memory.available cores.total gpus.by_type detail "
               "environment standing memory.total load queues features",
    .last_needed = "detail",
    .select = select_all,
    .open = open_node};
static const struct cs_table_details users = {.kind = &cs_users_table,
                                              .columns =
                                                  "name cores gpus running pending gpus_by_type",
                                              .select = select_all,
                                              .open = open_user};

const struct cs_view_ops cs_queues_view = CS_TABLE_VIEW("{Queue}s", queues, OPENS);
const struct cs_view_ops cs_nodes_view =
    CS_TABLE_VIEW("Nodes", nodes, OPENS | CS_ACTION_BIT(CS_DO_MAP));
const struct cs_view_ops cs_environment_nodes_view =
    CS_TABLE_VIEW("Nodes of", nodes, OPENS | CS_ACTION_BIT(CS_DO_MAP));
const struct cs_view_ops cs_queue_nodes_view = CS_TABLE_VIEW("Nodes in", nodes, OPENS);
const struct cs_view_ops cs_users_view = CS_TABLE_VIEW("Users", users, OPENS);
