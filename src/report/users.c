/* The table of users. */
#include "columns.h"

/* clang-format off */
static const struct cs_column columns[] = {
    {FIELD("name", "USER", TEXT, ALWAYS, cs_user_use, name, "user name")},
    {FIELD("cores", "CORES", COUNT, ALWAYS, cs_user_use, cores, "cores that their jobs hold")},
    {FIELD("gpus", "GPUS", COUNT, ALWAYS, cs_user_use, gpus, "whole GPUs that their jobs hold")},
    {FIELD("running", "RUNNING", COUNT, ALWAYS, cs_user_use, running, "running jobs; each task of an array counts")},
    {FIELD("pending", "WAITING", COUNT, ALWAYS, cs_user_use, pending, "pending jobs, likewise")},
};
/* clang-format on */

static struct cs_rows user_rows(const struct cs_cell_context *context,
                                const struct cs_filter *filter)
{
    struct cs_rows rows = {0};
    CS_EACH (user, context->occupancy->users)
        if (cs_filter_passes(filter->users, user->name))
            *CS_PUSH(context->arena, rows) = user;
    return rows;
}

const struct cs_table_kind cs_users_table = {
    .name = "users",
    .columns = columns,
    .column_count = CS_COUNT_OF(columns),
    .filters = CS_FILTER_USER,
    .rows = user_rows,
};
