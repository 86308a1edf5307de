/* The table of reservations. */
#include "clusterstat/base/text.h"
#include "columns.h"

static struct cs_names hosts_of(const struct cs_cell_context *context,
                                const struct cs_reservation *reservation)
{
    struct cs_names names = {0};
    CS_EACH (reserved, reservation->hosts) {
        const struct cs_host_use *use = cs_occupancy_host(context->occupancy, reserved->host);
        cs_names_add(context->arena, &names, use ? use->host->short_name : reserved->host);
    }
    return names;
}

static int64_t cores_of(const struct cs_occupancy *occupancy,
                        const struct cs_reservation *reservation)
{
    int64_t cores = 0;
    CS_EACH (reserved, reservation->hosts) {
        const struct cs_host_use *use = cs_occupancy_host(occupancy, reserved->host);
        int64_t all = use ? use->cores.total : CS_UNKNOWN;
        cores = cs_sum(cores, reserved->cores == CS_UNLIMITED ? all : reserved->cores);
    }
    return cores;
}

static enum cs_tristate admits(const struct cs_credentials *credentials, struct cs_rules rules)
{
    enum cs_tristate best = CS_NO;
    CS_EACH (association, credentials->associations) {
        enum cs_tristate verdict = cs_rules_admit(rules, credentials, association, NULL);
        best = CS_MAX(best, verdict);
    }
    return best;
}

static const char *status_of(const struct cs_reservation *reservation)
{
    return reservation->active ? "active" : "future";
}

DEFINE_GETTER(status, cs_reservation, text, status_of(row))
DEFINE_GETTER(maintenance, cs_reservation, number, YES_IF(row->maintenance))
DEFINE_GETTER(hosts, cs_reservation, names, hosts_of(context, row))
DEFINE_GETTER(cores, cs_reservation, number, cores_of(context->occupancy, row))
DEFINE_GETTER(access, cs_reservation, number, admits(&context->occupancy->credentials, row->access))

/* clang-format off */
static const struct cs_column columns[] = {
    {FIELD("name", "RESERVATION", TEXT, ALWAYS, cs_reservation, name, "its name")},
    {FIELD("id", "ID", TEXT, IF_ANY, cs_reservation, id, "what a job asks for, where that is not the name")},
    {GETTER("status", "STATUS", TEXT, ALWAYS, status, "active or future")},
    {GETTER("maintenance", "MAINTENANCE", TRISTATE, IF_ANY, maintenance, "whether it is for maintenance")},
    {FIELD("start", "START", TIME, ALWAYS, cs_reservation, start, "when it begins")},
    {FIELD("end", "END", TIME, ALWAYS, cs_reservation, end, "when it ends")},
    {GETTER("cores", "{CORE}S", COUNT, ALWAYS, cores, "{core}s that it holds")},
    {GETTER("access", "ACCESS", TRISTATE, ALWAYS, access, "whether you may use it")},
    {FIELD("holders", "FOR", TEXT, ALWAYS, cs_reservation, holders, "whom it is for")},
    {GETTER("hosts", "HOSTS", HOSTS, ALWAYS, hosts, "its nodes")},
};
/* clang-format on */

static struct cs_rows reservation_rows(const struct cs_cell_context *context,
                                       const struct cs_filter *filter)
{
    struct cs_rows rows = {0};
    CS_EACH (reservation, context->occupancy->snapshot->hosts.reservations)
        if (cs_filter_passes(filter->statuses, status_of(reservation)))
            *CS_PUSH(context->arena, rows) = reservation;
    return rows;
}

const struct cs_table_kind cs_reservations_table = {
    .name = "reservations",
    .columns = columns,
    .column_count = CS_COUNT_OF(columns),
    .filters = CS_FILTER_STATUS,
    .statuses = "active, future",
    .rows = reservation_rows,
};
