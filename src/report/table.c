#include "clusterstat/table.h"

#include <endian.h>
#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "clusterstat/hostlist.h"
#include "clusterstat/text.h"

#define KEY_SIZE 16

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
           column->type == CS_TYPE_DURATION || column->type == CS_TYPE_REAL;
}

/* A cell as it sorts: by `text` where there is one, else by `number`. */
struct sortable {
    const char *text;
    double number; /* negative: unknown */
    const void *row;
};

static struct sortable sortable_of(const struct cs_table *table, const struct cs_column *column,
                                   const void *row)
{
    struct sortable cell = {.row = row};
    union cs_value value = cs_cell_value(table, column, row);
    switch (column->type) {
    case CS_TYPE_TEXT:
        cell.text = value.text;
        cell.number = value.text && *value.text ? 0 : -1;
        break;
    case CS_TYPE_NAMES:
    case CS_TYPE_HOSTS:
        cell.text = value.names.count ? value.names.at[0] : NULL;
        cell.number = value.names.count ? 0 : -1;
        break;
    case CS_TYPE_GPU_TYPES:
        cell.text = value.gpu_types.count ? value.gpu_types.at[0].type : NULL;
        cell.number = value.gpu_types.count ? 0 : -1;
        break;
    case CS_TYPE_CAUSES:
        for (int cause = 0; cause < CS_CAUSE_COUNT; cause++)
            cell.number += (double)value.causes[cause];
        break;
    case CS_TYPE_REAL:
        cell.number = value.real;
        break;
    case CS_TYPE_TIME:
        cell.number = value.number ? (double)value.number : -1;
        break;
    default:
        cell.number = (double)value.number;
    }
    return cell;
}

/* A row's place as far as a few bytes can tell it. Sorting by these, without comparisons, settles
 * most of the order, and is what keeps 50,000 rows within a frame of the dashboard. */
struct rank {
    unsigned char key[KEY_SIZE];
    const struct sortable *cell;
};

static struct rank rank_of(const struct sortable *cell, bool descending)
{
    struct rank rank = {.key = {cell->number < 0}, .cell = cell};
    if (cell->text) {
        cs_natural_key(cell->text, rank.key + 1, KEY_SIZE - 1);
    } else if (cell->number > 0) {
        uint64_t bits; /* those of positive doubles rise with their values */
        memcpy(&bits, &cell->number, sizeof bits);
        bits = htobe64(bits);
        memcpy(rank.key + 1, &bits, sizeof bits);
    }
    for (size_t at = 1; descending && at < KEY_SIZE; at++)
        rank.key[at] ^= UCHAR_MAX;
    return rank;
}

/* A stable radix sort between two arrays. Gives the one that holds the result. */
static struct rank *sort_by_keys(struct rank *ranks, struct rank *spare, size_t count)
{
    unsigned char varies[KEY_SIZE] = {0};
    for (size_t i = 0; i < count; i++)
        for (size_t at = 0; at < KEY_SIZE; at++)
            varies[at] |= ranks[i].key[at] ^ ranks[0].key[at];
    for (size_t at = KEY_SIZE; at-- > 0;) {
        if (!varies[at])
            continue;
        size_t starts[UCHAR_MAX + 2] = {0};
        for (size_t i = 0; i < count; i++)
            starts[ranks[i].key[at] + 1]++;
        for (size_t byte = 0; byte < UCHAR_MAX; byte++)
            starts[byte + 1] += starts[byte];
        for (size_t i = 0; i < count; i++)
            spare[starts[ranks[i].key[at]]++] = ranks[i];
        struct rank *sorted = spare;
        spare = ranks;
        ranks = sorted;
    }
    return ranks;
}

static int compare_ranks(const void *left, const void *right, void *descending)
{
    const struct sortable *a = ((const struct rank *)left)->cell;
    const struct sortable *b = ((const struct rank *)right)->cell;
    if ((a->number < 0) != (b->number < 0))
        return a->number < 0 ? 1 : -1;
    int order = a->text && b->text ? cs_natural_compare(a->text, b->text)
                                   : (a->number > b->number) - (a->number < b->number);
    if (order)
        return *(const bool *)descending ? -order : order;
    return a < b ? -1 : 1; /* the cells lie in the rows' former order */
}

static void settle_equal_keys(struct rank *ranks, size_t count, bool descending)
{
    for (size_t start = 0, end; start < count; start = end) {
        bool in_order = true;
        for (end = start + 1; end < count && !memcmp(ranks[end].key, ranks[start].key, KEY_SIZE);
             end++)
            in_order = in_order && compare_ranks(&ranks[end - 1], &ranks[end], &descending) < 0;
        if (!in_order)
            qsort_r(ranks + start, end - start, sizeof *ranks, compare_ranks, &descending);
    }
}

void cs_table_sort(struct cs_table *table, struct cs_sort_key key)
{
    size_t count = table->rows.count;
    struct sortable *cells = cs_realloc(NULL, count, sizeof *cells);
    struct rank *ranks = cs_realloc(NULL, count, 2 * sizeof *ranks);
    for (size_t i = 0; i < count; i++) {
        cells[i] = sortable_of(table, key.column, table->rows.at[i]);
        ranks[i] = rank_of(&cells[i], key.descending);
    }
    struct rank *sorted = sort_by_keys(ranks, ranks + count, count);
    settle_equal_keys(sorted, count, key.descending);
    for (size_t i = 0; i < count; i++)
        table->rows.at[i] = sorted[i].cell->row;
    free(ranks);
    free(cells);
}

static bool has_anything(const struct cs_table *table, const struct cs_column *column)
{
    CS_EACH (row, table->rows) {
        struct sortable cell = sortable_of(table, column, *row);
        if (cell.number > 0 || (cell.text && *cell.text))
            return true;
    }
    return false;
}

struct cs_table cs_table_of_rows(struct cs_arena *arena, const struct cs_table_kind *kind,
                                 const struct cs_occupancy *occupancy, struct cs_rows rows)
{
    struct cs_table table = {.kind = kind, .context = {arena, occupancy}, .rows = rows};
    for (size_t i = 0; i < kind->column_count; i++) {
        const struct cs_column *column = &kind->columns[i];
        if (column->shown == CS_SHOWN_ALWAYS ||
            (column->shown == CS_SHOWN_IF_ANY && has_anything(&table, column)))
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
        if (strcasecmp(kind->columns[i].title, name) == 0)
            return &kind->columns[i];
    cs_fail(error, "no column '%.80s'; the columns are", name);
    for (size_t i = 0; i < kind->column_count; i++)
        cs_fail(error, "%s%s %s", error->text, i ? "," : "", kind->columns[i].key);
    return NULL;
}
