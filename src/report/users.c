/* The table of users. */
#include <inttypes.h>

#include "clusterstat/base/text.h"
#include "clusterstat/report/gpus.h"
#include "columns.h"

struct user_row {
    struct cs_user_use use; /* first, so that a row is one of these too */
    struct cs_gpus_held gpus;
};

static const char *name_of(const struct cs_type_held *held)
{
    return held->type ? held->type : "unknown";
}

static const char *types_text(struct cs_arena *arena, const struct cs_gpus_held *gpus)
{
    struct cs_names words = {0};
    CS_EACH (held, gpus->types)
        cs_names_add(arena, &words, cs_format(arena, "%s:%" PRId64, name_of(held), held->count));
    return gpus->is_unknown ? NULL : cs_names_join(arena, words, ",");
}

DEFINE_GETTER(types, user_row, text, types_text(context->arena, &row->gpus))

static json_t *types_json(const struct cs_cell_context *context, const void *untyped)
{
    const struct user_row *row = untyped;
    if (row->gpus.is_unknown)
        return json_null();
    json_t *object = json_object();
    CS_EACH (held, row->gpus.types)
        json_object_set_new(object, cs_valid_utf8(context->arena, name_of(held)),
                            json_integer(held->count));
    return object;
}

/* clang-format off */
static const struct cs_column columns[] = {
    {FIELD("name", "USER", TEXT, ALWAYS, user_row, use.name, "user name")},
    {FIELD("cores", "{CORE}S", COUNT, ALWAYS, user_row, use.cores, "{core}s that their jobs hold")},
    {FIELD("gpus", "GPUS", COUNT, ALWAYS, user_row, use.gpus, "whole GPUs that their jobs hold")},
    {FIELD("running", "RUNNING", COUNT, ALWAYS, user_row, use.running, "running jobs; each task of an array counts")},
    {FIELD("pending", "WAITING", COUNT, ALWAYS, user_row, use.pending, "pending jobs, likewise")},
    {GETTER("gpus_by_type", "GPU_TYPES", TEXT, IF_ANY, types, "their cards and MIG slices, by type"), .json = types_json},
};
/* clang-format on */

/* With a queue or an environment only the jobs there count, and else this is NULL. */
static const bool *chosen_jobs(const struct cs_cell_context *context,
                               const struct cs_filter *filter)
{
    if (!filter->queues.count && !filter->environments.count)
        return NULL;
    const struct cs_jobs_part *part = &context->occupancy->snapshot->jobs;
    bool *chosen = CS_NEW(context->arena, bool, part->jobs.count + 1);
    struct cs_rows jobs = cs_jobs_table.rows(context, filter);
    CS_EACH (job, jobs)
        chosen[(const struct cs_job *)*job - part->jobs.at] = true;
    return chosen;
}

static struct cs_rows user_rows(const struct cs_cell_context *context,
                                const struct cs_filter *filter)
{
    struct cs_arena *arena = context->arena;
    const struct cs_occupancy *occupancy = context->occupancy;
    const bool *chosen = chosen_jobs(context, filter);
    struct cs_user_uses users = chosen ? cs_users_of(arena, occupancy, chosen) : occupancy->users;
    struct cs_map gpus = cs_gpus_by_user(arena, occupancy, chosen);
    struct cs_rows rows = {0};
    CS_EACH (user, users) {
        if (!cs_filter_passes(filter->users, user->name))
            continue;
        const struct cs_gpus_held *held = cs_map_get(&gpus, user->name);
        struct user_row *row = CS_NEW(arena, struct user_row, 1);
        row->use = *user;
        if (held)
            row->gpus = *held;
        *CS_PUSH(arena, rows) = row;
    }
    return rows;
}

const struct cs_table_kind cs_users_table = {
    .name = "users",
    .columns = columns,
    .column_count = CS_COUNT_OF(columns),
    .filters = CS_FILTER_USER | CS_FILTER_QUEUE | CS_FILTER_ENVIRONMENT,
    .rows = user_rows,
};
