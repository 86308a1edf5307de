/* The order of a table's rows. */
#include <endian.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include "clusterstat/base/text.h"
#include "clusterstat/report/table.h"

#define KEY_SIZE 24
#define FEW_RANKS 12 /* up to this many, comparing is quicker than a radix pass */

/* A cell as it sorts: by `text` where there is one, else by `number`. */
struct sortable {
    const char *text;
    double number; /* negative: unknown */
};

static struct sortable sortable_of(const struct cs_table *table, const struct cs_column *column,
                                   const void *row)
{
    struct sortable cell = {0};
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
    case CS_TYPE_SHARE:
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
    struct rank rank;
    memset(rank.key, 0, KEY_SIZE);
    rank.key[0] = cell->number < 0;
    rank.cell = cell;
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

static int compare_ranks(const void *left, const void *right, void *descending)
{
    const struct sortable *a = ((const struct rank *)left)->cell;
    const struct sortable *b = ((const struct rank *)right)->cell;
    int by_key = memcmp(left, right, KEY_SIZE);
    if (by_key)
        return by_key;
    if ((a->number < 0) != (b->number < 0))
        return a->number < 0 ? 1 : -1;
    int order = a->text && b->text ? cs_natural_compare(a->text, b->text)
                                   : (a->number > b->number) - (a->number < b->number);
    if (order)
        return *(const bool *)descending ? -order : order;
    return a < b ? -1 : 1; /* the cells lie in the rows' former order */
}

static void sort_by_comparing(struct rank *ranks, size_t count, bool descending)
{
    for (size_t i = 1; i < count; i++)
        if (compare_ranks(&ranks[i - 1], &ranks[i], &descending) > 0) {
            qsort_r(ranks, count, sizeof *ranks, compare_ranks, &descending);
            return;
        }
}

static size_t first_varying_byte(const struct rank *ranks, size_t count)
{
    uint64_t first[KEY_SIZE / 8], varies[KEY_SIZE / 8] = {0};
    memcpy(first, ranks[0].key, KEY_SIZE);
    for (size_t i = 1; i < count; i++) {
        uint64_t words[KEY_SIZE / 8];
        memcpy(words, ranks[i].key, KEY_SIZE);
        for (size_t word = 0; word < KEY_SIZE / 8; word++)
            varies[word] |= words[word] ^ first[word];
    }
    size_t at = 0;
    while (at < KEY_SIZE && !((const unsigned char *)varies)[at])
        at++;
    return at;
}

/* A stable radix sort. It recurses at most once for each byte of the key. */
static void sort_ranks(struct rank *ranks, struct rank *spare, size_t count, bool descending)
{
    size_t at = count > FEW_RANKS ? first_varying_byte(ranks, count) : KEY_SIZE;
    if (at == KEY_SIZE) {
        sort_by_comparing(ranks, count, descending);
        return;
    }
    size_t ends[UCHAR_MAX + 2] = {0}; /* each bucket's start, until it is filled */
    for (size_t i = 0; i < count; i++)
        ends[ranks[i].key[at] + 1]++;
    for (size_t byte = 0; byte < UCHAR_MAX; byte++)
        ends[byte + 1] += ends[byte];
    for (size_t i = 0; i < count; i++)
        spare[ends[ranks[i].key[at]]++] = ranks[i];
    memcpy(ranks, spare, count * sizeof *ranks);
    for (size_t byte = 0, start = 0; start < count; start = ends[byte++])
        if (ends[byte] - start > 1)
            sort_ranks(ranks + start, spare, ends[byte] - start, descending);
}

void cs_table_order(const struct cs_table *table, struct cs_sort_key key, size_t *order)
{
    size_t count = table->rows.count;
    struct sortable *cells = cs_realloc(NULL, count, sizeof *cells);
    struct rank *ranks = cs_realloc(NULL, count, 2 * sizeof *ranks);
    for (size_t i = 0; i < count; i++) {
        cells[i] = sortable_of(table, key.column, table->rows.at[i]);
        ranks[i] = rank_of(&cells[i], key.descending);
    }
    sort_ranks(ranks, ranks + count, count, key.descending);
    for (size_t i = 0; i < count; i++)
        order[i] = (size_t)(ranks[i].cell - cells);
    free(ranks);
    free(cells);
}

void cs_table_sort(struct cs_table *table, struct cs_sort_key key)
{
    size_t *order = CS_NEW(table->context.arena, size_t, table->rows.count);
    const void **sorted = CS_NEW(table->context.arena, const void *, table->rows.count);
    cs_table_order(table, key, order);
    for (size_t i = 0; i < table->rows.count; i++)
        sorted[i] = table->rows.at[order[i]];
    table->rows.at = sorted;
}

bool cs_column_has_anything(const struct cs_table *table, const struct cs_column *column)
{
    CS_EACH (row, table->rows) {
        struct sortable cell = sortable_of(table, column, *row);
        if (cell.number > 0 || (cell.text && *cell.text))
            return true;
    }
    return false;
}
