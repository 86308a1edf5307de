/* What the table declarations share. */
#ifndef CLUSTERSTAT_REPORT_COLUMNS_H
#define CLUSTERSTAT_REPORT_COLUMNS_H

#include "clusterstat/report/table.h"

/* A column whose value lies in the row, and one whose value is worked out. */
#define FIELD(key_, title_, type_, shown_, row, member, help_)                                     \
    .key = (key_), .title = (title_), .type = CS_TYPE_##type_, .shown = CS_SHOWN_##shown_,         \
    .offset = offsetof(struct row, member), .help = (help_)
#define GETTER(key_, title_, type_, shown_, get_, help_)                                           \
    .key = (key_), .title = (title_), .type = CS_TYPE_##type_, .shown = CS_SHOWN_##shown_,         \
    .get = (get_), .help = (help_)

#define YES_IF(condition) ((condition) ? CS_YES : CS_NO)

static inline bool cs_filter_passes(struct cs_names wanted, const char *name)
{
    return !wanted.count || cs_names_has(wanted, name);
}

/* By queue, environment, status and the users who have jobs on it. */
struct cs_rows cs_filtered_hosts(const struct cs_cell_context *context,
                                 const struct cs_filter *filter);
#define HOST_STATUSES                                                                              \
    "empty, partial, open, closed, full, memory, exclusive, load, transition, asleep, window, "    \
    "reserved, admin, down, error, unknown"

#endif
