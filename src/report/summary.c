#include <inttypes.h>
#include <string.h>

#include "clusterstat/base/hostlist.h"
#include "clusterstat/base/text.h"
#include "clusterstat/model/words.h"
#include "columns.h"
#include "parts.h"

enum {
    LABEL_WIDTH = 11,
    LONGEST_HOST_LIST = 40 /* in a remark; a longer one is for the table of nodes */
};

static const char gap[] = "   ";

enum cs_role cs_cause_role(enum cs_cause cause)
{
    if (cause == CS_OPEN)
        return CS_ROLE_FREE;
    if (cause <= CS_CAUSE_FULL && cause != CS_CAUSE_LOAD)
        return CS_ROLE_BUSY;
    return cause < CS_CAUSE_ADMIN ? CS_ROLE_WAITING : CS_ROLE_BROKEN;
}

struct cs_names cs_maintenance_notices(struct cs_arena *arena, const struct cs_occupancy *occupancy)
{
    struct cs_names notices = {0};
    int64_t now = occupancy->now;
    CS_EACH (reservation, occupancy->snapshot->hosts.reservations)
        if (reservation->maintenance && !reservation->active && reservation->start > now)
            cs_names_add(
                arena, &notices,
                cs_format(
                    arena, "%s takes %s from %s to %s; jobs there must end within %s",
                    reservation->name,
                    cs_counted(arena, (long long)reservation->hosts.count, "node"),
                    cs_time_text(arena, reservation->start, now),
                    cs_time_text(arena, reservation->end, now),
                    cs_duration_text(arena, (reservation->start - now) / CS_MINUTE * CS_MINUTE)));
    return notices;
}

static void add_free(struct cs_page *page, int64_t count, const char *noun)
{
    cs_page_text(page, CS_ROLE_PLAIN, gap);
    if (count < 0)
        cs_page_add(page, CS_ROLE_QUIET, "%ss unknown", noun);
    else
        cs_page_text(page, count ? CS_ROLE_FREE : CS_ROLE_PLAIN,
                     cs_counted(page->arena, count, noun));
}

static void add_notes(struct cs_page *page, const char *label, struct cs_names notes)
{
    CS_EACH (note, notes) {
        cs_page_label(page, "", label, strlen("Free for you") + strlen(gap));
        cs_page_line(page, CS_ROLE_WAITING, "%s", *note);
    }
}

const char *cs_some_hosts(struct cs_arena *arena, struct cs_names hosts)
{
    const char *folded = cs_hostlist_fold(arena, hosts);
    return strlen(folded) <= LONGEST_HOST_LIST ? folded
                                               : cs_counted(arena, (long long)hosts.count, "node");
}

const char *cs_reclaimable_text(struct cs_arena *arena, const struct cs_occupancy *occupancy)
{
    const struct cs_for_you *you = &occupancy->for_you;
    if (!you->reclaimable)
        return NULL;
    const char *noun = cs_worded(arena, occupancy->snapshot, "used {core}");
    return cs_format(arena, "%s on %s, by preemption%s%s",
                     you->reclaimable < 0 ? cs_format(arena, "perhaps some %ss", noun)
                                          : cs_counted(arena, you->reclaimable, noun),
                     cs_some_hosts(arena, you->reclaimable_hosts),
                     you->reclaim_after ? " after " : "",
                     you->reclaim_after ? cs_duration_text(arena, you->reclaim_after) : "");
}

static void add_ownership(struct cs_page *page, const struct cs_occupancy *occupancy)
{
    const struct cs_for_you *you = &occupancy->for_you;
    struct cs_arena *arena = page->arena;
    const char *guest =
        cs_format(arena, "%s of these, on %s, can be preempted",
                  cs_counted(arena, you->guest_cores, cs_core_noun(occupancy->snapshot)),
                  cs_some_hosts(arena, you->guest_hosts));
    const char *reclaimable = cs_reclaimable_text(arena, occupancy);
    add_notes(page, "As a guest", (struct cs_names){&guest, you->guest_cores > 0});
    add_notes(page, "Reclaimable", (struct cs_names){&reclaimable, reclaimable != NULL});
}

void cs_summary_for_you(struct cs_page *page, const struct cs_occupancy *occupancy)
{
    struct cs_arena *arena = page->arena;
    const struct cs_for_you *you = &occupancy->for_you;
    cs_page_text(page, CS_ROLE_HEADING, "Free for you");
    add_free(page, you->cores, cs_core_noun(occupancy->snapshot));
    if (you->memory > 0)
        cs_page_add(page, CS_ROLE_FREE, ", %s", cs_size_text(arena, you->memory));
    if (occupancy->totals.gpus.total != 0)
        add_free(page, you->gpus, "GPU");
    add_free(page, you->empty_nodes, "empty node");
    if (you->running >= 0) {
        cs_page_text(page, CS_ROLE_HEADING, "   Yours");
        cs_page_add(page, CS_ROLE_PLAIN, " %" PRId64 " running, %" PRId64 " waiting", you->running,
                    you->pending);
    }
    cs_page_end_line(page);

    struct cs_names unsure = {0};
    if (you->cores_unsure)
        cs_names_add(
            arena, &unsure,
            cs_format(arena, "%s%s%s more, where your access cannot be told",
                      cs_counted(arena, you->cores_unsure, cs_core_noun(occupancy->snapshot)),
                      you->gpus_unsure ? " and " : "",
                      you->gpus_unsure ? cs_counted(arena, you->gpus_unsure, "GPU") : ""));
    add_ownership(page, occupancy);
    add_notes(page, "Perhaps", unsure);
    add_notes(page, "Limit", you->limit_notes);
    add_notes(page, "Maintenance", cs_maintenance_notices(arena, occupancy));
    add_notes(page, "Notice", occupancy->site->motd);
}

void cs_summary_amount(struct cs_page *page, const struct cs_amount *amount)
{
    cs_page_add(page, CS_ROLE_PLAIN, "%s used%s", cs_count_text(page->arena, amount->used), gap);
    cs_page_add(page, amount->available > 0 ? CS_ROLE_FREE : CS_ROLE_PLAIN, "%s free",
                cs_count_text(page->arena, amount->available));
    bool first = true;
    for (int cause = 0; cause < CS_CAUSE_COUNT; cause++) {
        if (!amount->blocked[cause])
            continue;
        cs_page_text(page, CS_ROLE_PLAIN, first ? "   idle but blocked: " : ", ");
        cs_page_add(page, cs_cause_role(cause), "%" PRId64 " %s", amount->blocked[cause],
                    cs_cause_name(cause));
        first = false;
    }
}

/* "gpu05: disabled" for one host, "old[01-02]" for a few, and NULL for many. */
static const char *closed_hosts_remark(struct cs_arena *arena,
                                       const struct cs_environment *environment,
                                       enum cs_cause cause)
{
    struct cs_names names = {0};
    const char *detail = "";
    CS_EACH (use, environment->hosts)
        if ((*use)->cause == cause) {
            cs_names_add(arena, &names, (*use)->host->short_name);
            detail = (*use)->detail;
        }
    const char *hosts = cs_hostlist_fold(arena, names);
    if (names.count == 1 && *detail)
        return cs_format(arena, "%s: %s", hosts, detail);
    return strlen(hosts) <= LONGEST_HOST_LIST ? hosts : NULL;
}

static void add_closures(struct cs_page *page, const struct cs_environment *environment,
                         const char *indent)
{
    const char *label = "Closed";
    for (int cause = 0; cause < CS_CAUSE_COUNT; cause++) {
        if (!environment->tally.closed[cause])
            continue;
        cs_page_label(page, indent, label, strlen(indent) + LABEL_WIDTH);
        label = "";
        cs_page_add(page, cs_cause_role(cause), "%" PRId64 " %s", environment->tally.closed[cause],
                    cs_cause_name(cause));
        cs_page_add(page, CS_ROLE_PLAIN, " (%s)", cs_cause_clears(cause));
        const char *remark = closed_hosts_remark(page->arena, environment, cause);
        if (remark)
            cs_page_add(page, CS_ROLE_QUIET, "  %s", remark);
        cs_page_end_line(page);
    }
}

void cs_summary_environment(struct cs_page *page, const struct cs_snapshot *snapshot,
                            const struct cs_environment *environment, const char *indent)
{
    const struct cs_tally *tally = &environment->tally;
    size_t cell = strlen(indent) + LABEL_WIDTH;
    if (tally->cores.available > 0) {
        cs_page_label(page, indent, "Free", cell);
        cs_page_text(page, CS_ROLE_FREE,
                     cs_counted(page->arena, tally->cores.available, cs_core_noun(snapshot)));
        if (tally->memory_available >= 0)
            cs_page_add(page, CS_ROLE_FREE, ", %s",
                        cs_size_text(page->arena, tally->memory_available));
        cs_page_add(page, CS_ROLE_PLAIN, " on %s",
                    cs_counted(page->arena, tally->empty + tally->partial, "node"));
        if (environment->cores_for_you >= 0 && environment->cores_for_you != tally->cores.available)
            cs_page_add(
                page, CS_ROLE_WAITING, " (%s for you)",
                cs_counted(page->arena, environment->cores_for_you, cs_core_noun(snapshot)));
        cs_page_end_line(page);
    }
    add_closures(page, environment, indent);
    CS_EACH (gpus, tally->gpus_by_type) {
        cs_page_label(page, indent, gpus->kind == CS_GPU_SLICE ? "MIG slices" : "GPUs", cell);
        if (!cs_equal(gpus->type, "gpu"))
            cs_page_add(page, CS_ROLE_PLAIN, "%s: ", gpus->type);
        cs_summary_amount(page, &gpus->amount);
        cs_page_end_line(page);
    }
}

void cs_summary_matrix(struct cs_page *page, const struct cs_snapshot *snapshot,
                       const struct cs_environment *environment)
{
    struct cs_arena *arena = page->arena;
    size_t cell = LABEL_WIDTH;
    CS_EACH (line, environment->queues)
        if (!line->hidden)
            cell = CS_MAX(cell, strlen(line->queue->name) + 2);
    CS_EACH (line, environment->queues) {
        if (line->hidden)
            continue;
        const char *label = line->queue->name;
        CS_EACH (row, line->matrix) {
            if (!row->slots)
                continue;
            cs_page_label(page, "", label, cell);
            label = "";
            cs_page_text(page, CS_ROLE_PLAIN, row->pe);
            cs_page_tab(page, cell + 15, 2);
            cs_page_add(page, CS_ROLE_PLAIN, "%6s %s%s", cs_count_text(arena, row->slots),
                        cs_slot_noun(snapshot), row->slots == 1 ? "" : "s");
            if (row->flags.count) {
                cs_page_tab(page, cell + 29, 2);
                cs_page_text(page, CS_ROLE_QUIET, cs_names_join(arena, row->flags, ","));
            }
            cs_page_end_line(page);
        }
    }
}

bool cs_queue_passes(const struct cs_queue *queue, bool hidden, struct cs_names queues)
{
    return queues.count ? cs_names_has(queues, queue->name) : !hidden;
}

bool cs_environment_passes(const struct cs_environment *environment, struct cs_names environments,
                           struct cs_names queues)
{
    bool has_queue = !queues.count;
    CS_EACH (line, environment->queues)
        has_queue = has_queue || cs_names_has(queues, line->queue->name);
    return has_queue && cs_filter_passes(environments, environment->name);
}
