#include "clusterstat/report/table.h"

#include <strings.h>

#include "clusterstat/model/words.h"

struct cs_table cs_table_of_rows(struct cs_arena *arena, const struct cs_table_kind *kind,
                                 const struct cs_occupancy *occupancy, struct cs_rows rows)
{
    struct cs_table table = {.kind = kind, .context = {arena, occupancy, NULL}, .rows = rows};
    for (size_t i = 0; i < kind->column_count; i++) {
        const struct cs_column *column = &kind->columns[i];
        if (column->shown == CS_SHOWN_ALWAYS ||
            (column->shown == CS_SHOWN_IF_ANY && cs_column_has_anything(&table, column)))
            *CS_PUSH(arena, table.columns) = column;
    }
    return table;
}

struct cs_table cs_table_of(struct cs_arena *arena, const struct cs_table_kind *kind,
                            const struct cs_occupancy *occupancy, const struct cs_filter *filter)
{
    static const struct cs_filter everything;
    struct cs_cell_context context = {arena, occupancy, NULL};
    return cs_table_of_rows(arena, kind, occupancy,
                            kind->rows(&context, filter ? filter : &everything));
}

const struct cs_column *cs_column_find(const struct cs_table_kind *kind, const char *name,
                                       struct cs_error *error)
{
    for (size_t i = 0; i < kind->column_count; i++)
        if (strcasecmp(kind->columns[i].key, name) == 0)
            return &kind->columns[i];
    for (size_t i = 0; i < kind->column_count; i++)
        if (cs_is_wording_of(name, kind->columns[i].title))
            return &kind->columns[i];
    cs_fail(error, "no column '%.80s'; the columns are", name);
    for (size_t i = 0; i < kind->column_count; i++)
        cs_fail(error, "%s%s %s", error->text, i ? "," : "", kind->columns[i].key);
    return NULL;
}
