/* One cell of a table: its value and its text. */
#include <inttypes.h>

#include "clusterstat/base/hostlist.h"
#include "clusterstat/base/text.h"
#include "clusterstat/report/table.h"

union cs_value cs_cell_value(const struct cs_table *table, const struct cs_column *column,
                             const void *row)
{
    if (column->get)
        return column->get(&table->context, row);
    const void *field = (const char *)row + column->offset;
    switch (column->type) {
    case CS_TYPE_TEXT:
        return (union cs_value){.text = *(const char *const *)field};
    case CS_TYPE_TRISTATE:
        return (union cs_value){.number = *(const enum cs_tristate *)field};
    case CS_TYPE_REAL:
    case CS_TYPE_SHARE:
        return (union cs_value){.real = *(const double *)field};
    case CS_TYPE_NAMES:
    case CS_TYPE_HOSTS:
        return (union cs_value){.names = *(const struct cs_names *)field};
    case CS_TYPE_CAUSES:
        return (union cs_value){.causes = field};
    case CS_TYPE_GPU_TYPES:
        return (union cs_value){.gpu_types = *(const struct cs_gpu_amounts *)field};
    default:
        return (union cs_value){.number = *(const int64_t *)field};
    }
}

static const char *causes_text(struct cs_arena *arena, const int64_t *causes)
{
    struct cs_names words = {0};
    for (int cause = 0; cause < CS_CAUSE_COUNT; cause++)
        if (causes[cause])
            cs_names_add(arena, &words,
                         cs_format(arena, "%s:%" PRId64, cs_cause_name(cause), causes[cause]));
    return cs_names_join(arena, words, ",");
}

static const char *gpu_types_text(struct cs_arena *arena, struct cs_gpu_amounts types)
{
    struct cs_names words = {0};
    CS_EACH (gpus, types)
        if (gpus->kind != CS_GPU_SHARD)
            cs_names_add(arena, &words,
                         cs_format(arena, "%s:%s/%s", gpus->type,
                                   cs_count_text(arena, gpus->amount.available),
                                   cs_count_text(arena, gpus->amount.total)));
    return cs_names_join(arena, words, ",");
}

const char *cs_cell_text(const struct cs_table *table, const struct cs_column *column,
                         const void *row)
{
    static const char *const answers[] = {[CS_NO] = "no", [CS_MAYBE] = "-", [CS_YES] = "yes"};
    struct cs_arena *arena = table->context.arena;
    union cs_value value = cs_cell_value(table, column, row);
    if (column->text)
        return column->text(&table->context, row, value.number);
    switch (column->type) {
    case CS_TYPE_TEXT:
        return value.text ? value.text : "-";
    case CS_TYPE_SIZE:
        return cs_size_text(arena, value.number);
    case CS_TYPE_DURATION:
        return cs_duration_text(arena, value.number);
    case CS_TYPE_TIME:
        return cs_time_text(arena, value.number, table->context.occupancy->now);
    case CS_TYPE_TRISTATE:
        return answers[value.number];
    case CS_TYPE_REAL:
        return value.real < 0 ? "-" : cs_format(arena, "%.10g", value.real);
    case CS_TYPE_SHARE:
        return value.real < 0 ? "-" : cs_format(arena, "%.0f%%", 100 * value.real);
    case CS_TYPE_NAMES:
        return cs_names_join(arena, value.names, ",");
    case CS_TYPE_HOSTS:
        return cs_hostlist_fold(arena, value.names);
    case CS_TYPE_CAUSES:
        return causes_text(arena, value.causes);
    case CS_TYPE_GPU_TYPES:
        return gpu_types_text(arena, value.gpu_types);
    default:
        return cs_count_text(arena, value.number);
    }
}

bool cs_column_is_numeric(const struct cs_column *column)
{
    return column->type == CS_TYPE_COUNT || column->type == CS_TYPE_SIZE ||
           column->type == CS_TYPE_DURATION || column->type == CS_TYPE_REAL ||
           column->type == CS_TYPE_SHARE;
}
