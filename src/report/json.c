#include "clusterstat/report/json.h"

#include <stdlib.h>
#include <string.h>

#include "clusterstat/base/text.h"

enum {
    SCHEMA = 1,
    LAYOUT = JSON_INDENT(2) | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(12)
};

json_t *cs_json_text(struct cs_arena *arena, const char *text)
{
    return text ? json_string_nocheck(cs_valid_utf8(arena, text)) : json_null();
}

json_t *cs_json_number(int64_t quantity)
{
    return quantity < 0 || quantity == CS_UNLIMITED ? json_null() : json_integer(quantity);
}

json_t *cs_json_time(struct cs_arena *arena, int64_t time)
{
    return time > 0 && time <= CS_MAX_TIME ? json_string(cs_iso_time(arena, time)) : json_null();
}

json_t *cs_json_names(struct cs_arena *arena, struct cs_names names)
{
    json_t *array = json_array();
    CS_EACH (name, names)
        json_array_append_new(array, cs_json_text(arena, *name));
    return array;
}

static json_t *causes_json(const int64_t *causes)
{
    json_t *object = json_object();
    for (int cause = 0; cause < CS_CAUSE_COUNT; cause++)
        if (causes[cause])
            json_object_set_new(object, cs_cause_name(cause), json_integer(causes[cause]));
    return object;
}

static json_t *amount_json(const struct cs_amount *amount)
{
    return json_pack("{sosososo}", "total", cs_json_number(amount->total), "used",
                     cs_json_number(amount->used), "available", cs_json_number(amount->available),
                     "blocked", causes_json(amount->blocked));
}

static json_t *gpu_types_json(struct cs_arena *arena, struct cs_gpu_amounts types)
{
    json_t *object = json_object();
    CS_EACH (gpus, types)
        if (gpus->kind != CS_GPU_SHARD)
            json_object_set_new(object, cs_valid_utf8(arena, gpus->type),
                                amount_json(&gpus->amount));
    return object;
}

void cs_json_add_tally(struct cs_arena *arena, json_t *object, const struct cs_tally *tally)
{
    json_object_set_new(object, "nodes",
                        json_pack("{sosososo}", "total", json_integer(tally->nodes), "empty",
                                  json_integer(tally->empty), "partial",
                                  json_integer(tally->partial), "closed",
                                  causes_json(tally->closed)));
    json_object_set_new(object, "cores", amount_json(&tally->cores));
    json_t *gpus = amount_json(&tally->gpus);
    json_object_set_new(gpus, "by_type", gpu_types_json(arena, tally->gpus_by_type));
    json_object_set_new(object, "gpus", gpus);
    json_object_set_new(object, "memory",
                        json_pack("{so}", "available", cs_json_number(tally->memory_available)));
}

static json_t *cell_json(const struct cs_table *table, const struct cs_column *column,
                         const void *row)
{
    struct cs_arena *arena = table->context.arena;
    if (column->json)
        return column->json(&table->context, row);
    union cs_value value = cs_cell_value(table, column, row);
    switch (column->type) {
    case CS_TYPE_TEXT:
        return cs_json_text(arena, value.text);
    case CS_TYPE_TIME:
        return cs_json_time(arena, value.number);
    case CS_TYPE_TRISTATE:
        return value.number == CS_MAYBE ? json_null() : json_boolean(value.number == CS_YES);
    case CS_TYPE_REAL:
    case CS_TYPE_SHARE:
        return value.real >= 0 && value.real < 1e300 ? json_real(value.real) : json_null();
    case CS_TYPE_NAMES:
    case CS_TYPE_HOSTS:
        return cs_json_names(arena, value.names);
    case CS_TYPE_CAUSES:
        return causes_json(value.causes);
    case CS_TYPE_GPU_TYPES:
        return gpu_types_json(arena, value.gpu_types);
    default:
        return cs_json_number(value.number);
    }
}

json_t *cs_json_row(const struct cs_table *table, const void *row)
{
    if (table->kind->json && !table->columns_chosen)
        return table->kind->json(&table->context, row);
    json_t *object = json_object();
    size_t count = table->columns_chosen ? table->columns.count : table->kind->column_count;
    for (size_t i = 0; i < count; i++) {
        const struct cs_column *column =
            table->columns_chosen ? table->columns.at[i] : &table->kind->columns[i];
        json_t *parent = object;
        const char *dot = strchr(column->key, '.');
        if (dot) {
            const char *outer =
                cs_intern_n(table->context.arena, column->key, (size_t)(dot - column->key));
            parent = json_object_get(object, outer);
            if (!parent)
                json_object_set_new(object, outer, parent = json_object());
        }
        json_object_set_new_nocheck(parent, dot ? dot + 1 : column->key,
                                    cell_json(table, column, row));
    }
    return object;
}

json_t *cs_json_table(const struct cs_table *table)
{
    json_t *array = json_array();
    CS_EACH (row, table->rows)
        json_array_append_new(array, cs_json_row(table, *row));
    return array;
}

json_t *cs_json_envelope(struct cs_arena *arena, const struct cs_occupancy *occupancy,
                         struct cs_names warnings)
{
    const struct cs_snapshot *snapshot = occupancy->snapshot;
    int64_t taken_at = snapshot->info[CS_HOSTS].taken_at;
    return json_pack("{sisososososbsoso}", "schema", SCHEMA, "scheduler",
                     cs_json_text(arena, snapshot->scheduler), "cluster",
                     cs_json_text(arena, occupancy->cluster), "taken_at",
                     cs_json_time(arena, taken_at), "age_seconds",
                     cs_json_number(taken_at ? CS_MAX(occupancy->now - taken_at, 0) : CS_UNKNOWN),
                     "stale", occupancy->stale != NULL, "viewer",
                     cs_json_text(arena, occupancy->credentials.viewer.name), "warnings",
                     cs_json_names(arena, warnings));
}

void cs_json_write(const json_t *json, FILE *stream)
{
    json_dumpf(json, stream, LAYOUT);
    putc('\n', stream);
}

/* `text` is jansson's, which breaks lines only between values. */
static void write_as_row(char *text, FILE *stream)
{
    for (const char *line; (line = cs_next_line(&text));) {
        fputs("\n    ", stream);
        fputs(line, stream);
    }
}

void cs_json_write_with_table(const json_t *envelope, const struct cs_table *table, FILE *stream)
{
    char *text = json_dumps(envelope, LAYOUT);
    *strrchr(text, '\n') = '\0'; /* leaves the object open */
    fprintf(stream, "%s,\n  \"%s\": [", text, table->kind->name);
    free(text);
    for (size_t i = 0; i < table->rows.count; i++) {
        json_t *row = cs_json_row(table, table->rows.at[i]);
        text = json_dumps(row, LAYOUT);
        if (i)
            putc(',', stream);
        write_as_row(text, stream);
        free(text);
        json_decref(row);
    }
    fputs(table->rows.count ? "\n  ]\n}\n" : "]\n}\n", stream);
}
