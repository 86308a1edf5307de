#include "clusterstat/report/table.h"

#include <strings.h>

#include "clusterstat/base/text.h"
#include "clusterstat/model/words.h"

struct cs_table cs_table_of_rows(struct cs_arena *arena, const struct cs_table_kind *kind,
                                 const struct cs_occupancy *occupancy, struct cs_rows rows)
{
    struct cs_table table = {.kind = kind, .context = {arena, occupancy}, .rows = rows};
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
    struct cs_cell_context context = {arena, occupancy};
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
    struct cs_arena *scratch = cs_arena_new();
    struct cs_names keys = {0};
    for (size_t i = 0; i < kind->column_count; i++)
        cs_names_add(scratch, &keys, kind->columns[i].key);
    const char *nearest = cs_nearest_name(keys, name);
    cs_fail(error, "no column '%.80s'; %s columns are %s", name,
            nearest ? cs_format(scratch, "did you mean %s? The", nearest) : "the",
            cs_names_join(scratch, keys, ", "));
    cs_arena_free(scratch);
    return NULL;
}
