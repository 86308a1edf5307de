/* Tables. A column is declared once, and text, JSON, sorting and the dashboard work from that. */
#ifndef CLUSTERSTAT_REPORT_TABLE_H
#define CLUSTERSTAT_REPORT_TABLE_H

#include "clusterstat/base/error.h"
#include "clusterstat/occupancy/occupancy.h"
#include "clusterstat/report/page.h"

enum cs_type {
    CS_TYPE_TEXT,  /* const char *; NULL is unknown */
    CS_TYPE_COUNT, /* these four are int64_t */
    CS_TYPE_SIZE,
    CS_TYPE_DURATION,
    CS_TYPE_TIME,
    CS_TYPE_TRISTATE, /* enum cs_tristate */
    CS_TYPE_REAL,     /* double; negative is unknown */
    CS_TYPE_SHARE,    /* the same, as a percentage in text */
    CS_TYPE_NAMES,    /* struct cs_names */
    CS_TYPE_HOSTS,    /* the same, folded in text */
    CS_TYPE_CAUSES,   /* int64_t[CS_CAUSE_COUNT] */
    CS_TYPE_GPU_TYPES /* struct cs_gpu_amounts */
};

union cs_value {
    const char *text;
    int64_t number; /* a tristate too */
    double real;
    struct cs_names names;
    const int64_t *causes;
    struct cs_gpu_amounts gpu_types;
};

/* What a getter may use. */
struct cs_cell_context {
    struct cs_arena *arena;
    const struct cs_occupancy *occupancy;
};

/* Defines a getter from an expression in `row` and `context`. */
#define DEFINE_GETTER(name, row_type, member, expression)                                          \
    static union cs_value name(const struct cs_cell_context *context, const void *untyped)         \
    {                                                                                              \
        const struct row_type *row = untyped;                                                      \
        (void)context;                                                                             \
        return (union cs_value){.member = (expression)};                                           \
    }

enum cs_column_shown {
    CS_SHOWN_ALWAYS,
    CS_SHOWN_IF_ANY, /* where some row has more than nothing, zero or unknown */
    CS_SHOWN_ON_REQUEST
};

struct cs_column {
    const char *key; /* for --columns and --sort; in JSON, a dot leads into an object */
    /* Both are for cs_worded(): "{QUEUE}", "idle {core}s". */
    const char *title;
    const char *help;
    size_t widest; /* cells to which a long text widens it in a report; 0: the usual */
    enum cs_type type;
    enum cs_column_shown shown; /* in text; JSON has all */
    /* The value lies in the row at `offset`, unless there is a getter. */
    size_t offset;
    union cs_value (*get)(const struct cs_cell_context *context, const void *row);
    enum cs_role (*role)(const void *row); /* NULL: plain */
    /* Its text, where that is not JSON's or a unit differs by row. NULL: by its type. */
    const char *(*text)(const struct cs_cell_context *context, const void *row, int64_t number);
    /* For a text that sums up a structure: that as JSON. NULL: by its type. */
    struct json_t *(*json)(const struct cs_cell_context *context, const void *row);
};

/* A row passes if it matches one name of every list that is not empty. */
struct cs_filter {
    struct cs_names users, queues, environments, statuses;
    struct cs_names scheduler_states; /* of jobs, as written; one list with `statuses` */
};

enum {
    CS_FILTER_USER = 1,
    CS_FILTER_QUEUE = 2,
    CS_FILTER_ENVIRONMENT = 4,
    CS_FILTER_STATUS = 8
};

struct cs_rows {
    const void **at;
    size_t count;
};

struct cs_table_kind {
    const char *name; /* the JSON key of its rows */
    const struct cs_column *columns;
    size_t column_count;
    unsigned filters;     /* those that it knows */
    const char *statuses; /* with CS_FILTER_STATUS: all of them, between commas */
    struct cs_rows (*rows)(const struct cs_cell_context *context, const struct cs_filter *filter);
    /* A row's JSON unless columns are chosen. NULL: it is that of all the columns. */
    struct json_t *(*json)(const struct cs_cell_context *context, const void *row);
};

/* Their rows are cs_host_use, cs_queue_use, private, cs_job, cs_user_use and cs_reservation. */
extern const struct cs_table_kind cs_nodes_table, cs_queues_table, cs_gpus_table, cs_jobs_table,
    cs_users_table, cs_reservations_table;

extern const struct cs_table_kind cs_limits_table; /* of cs_limit_use */

/* For cs_table_of_rows() only, with cs_ranked_queue. */
extern const struct cs_table_kind cs_ranking_table;

struct cs_table {
    const struct cs_table_kind *kind;
    struct cs_cell_context context;
    struct cs_rows rows;
    CS_LIST(const struct cs_column *) columns; /* those to show */
    bool columns_chosen;                       /* by the user, so JSON keeps to them too */
};

struct cs_sort_key {
    const struct cs_column *column;
    bool descending;
};

/* With the rows that pass `filter` (which may be NULL) and the usual columns. */
struct cs_table cs_table_of(struct cs_arena *arena, const struct cs_table_kind *kind,
                            const struct cs_occupancy *occupancy, const struct cs_filter *filter);
struct cs_table cs_table_of_rows(struct cs_arena *arena, const struct cs_table_kind *kind,
                                 const struct cs_occupancy *occupancy, struct cs_rows rows);
/* By key or title, in any case. Otherwise NULL, and an error that lists the keys. */
const struct cs_column *cs_column_find(const struct cs_table_kind *kind, const char *name,
                                       struct cs_error *error);
/* Stable, with unknown values last either way. */
void cs_table_sort(struct cs_table *table, struct cs_sort_key key);
/* Leaves the rows as they are, and fills `order` with their places, sorted. */
void cs_table_order(const struct cs_table *table, struct cs_sort_key key, size_t *order);
bool cs_column_has_anything(const struct cs_table *table, const struct cs_column *column);

union cs_value cs_cell_value(const struct cs_table *table, const struct cs_column *column,
                             const void *row);
/* Not yet printable. */
const char *cs_cell_text(const struct cs_table *table, const struct cs_column *column,
                         const void *row);
bool cs_column_is_numeric(const struct cs_column *column);
void cs_table_print(const struct cs_table *table, struct cs_page *page, bool header);
/* The same, a few rows at a time: a page takes several times the memory of its text. */
void cs_table_write(const struct cs_table *table, FILE *stream, bool header, bool colour);

#endif
