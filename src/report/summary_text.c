/* The default report as text. The block of each environment follows csf-qstat, whose totals
 * lines people's scripts read. */
#include <inttypes.h>

#include "clusterstat/base/text.h"
#include "clusterstat/model/words.h"
#include "columns.h"
#include "parts.h"

enum {
    HEAD_LABEL_WIDTH = 15,
    EMPTY_NODES_CELL = 50
};

static void add_head(struct cs_page *page, const struct cs_occupancy *occupancy)
{
    struct cs_arena *arena = page->arena;
    const struct cs_snapshot *snapshot = occupancy->snapshot;
    const struct cs_tally *totals = &occupancy->totals;
    int64_t taken_at = snapshot->info[CS_HOSTS].taken_at;
    if (occupancy->cluster)
        cs_page_add(page, CS_ROLE_HEADING, "%s, ", occupancy->cluster);
    cs_page_text(page, CS_ROLE_HEADING, snapshot->scheduler_title);
    if (occupancy->stale)
        cs_page_text(page, CS_ROLE_BROKEN, ", STALE");
    cs_page_line(page, CS_ROLE_QUIET, ", for %s at %s (%s ago)", occupancy->credentials.viewer.name,
                 cs_time_text(arena, taken_at, occupancy->now),
                 cs_duration_text(arena, CS_MAX(occupancy->now - taken_at, 0)));
    cs_page_end_line(page);
    cs_summary_for_you(page, occupancy);
    cs_page_end_line(page);

    cs_page_label(page, "", cs_counted(arena, totals->nodes, "node"), HEAD_LABEL_WIDTH);
    cs_page_add(page, CS_ROLE_PLAIN, "%" PRId64 " empty   %" PRId64 " partial", totals->empty,
                totals->partial);
    const char *lead = "   closed: ";
    for (int cause = 0; cause < CS_CAUSE_COUNT; cause++)
        if (totals->closed[cause]) {
            cs_page_text(page, CS_ROLE_PLAIN, lead);
            cs_page_add(page, cs_cause_role(cause), "%" PRId64 " %s", totals->closed[cause],
                        cs_cause_name(cause));
            lead = ", ";
        }
    cs_page_end_line(page);
    cs_page_label(page, "", cs_counted(arena, totals->cores.total, cs_core_noun(snapshot)),
                  HEAD_LABEL_WIDTH);
    cs_summary_amount(page, &totals->cores);
    cs_page_end_line(page);
    if (totals->gpus.total == 0)
        return;
    cs_page_label(page, "",
                  totals->gpus.total < 0 ? "GPUs" : cs_counted(arena, totals->gpus.total, "GPU"),
                  HEAD_LABEL_WIDTH);
    if (totals->gpus.available < 0)
        cs_page_text(page, CS_ROLE_QUIET, "unknown");
    else
        cs_summary_amount(page, &totals->gpus);
    cs_page_end_line(page);
}

static void add_row(struct cs_page *page, const char *pe, const char *flags, const char *slots)
{
    cs_page_line(page, CS_ROLE_PLAIN, "%28s %24s %16s", pe, flags, slots);
}

static void add_queue(struct cs_page *page, const struct cs_queue_line *line)
{
    struct cs_arena *arena = page->arena;
    cs_page_line(page, CS_ROLE_HEADING, "  %s", line->queue->name);
    CS_EACH (row, line->matrix)
        add_row(page, row->pe, row->flags.count ? cs_names_join(arena, row->flags, ",") : "--",
                cs_count_text(arena, row->slots));
    if (line->unattributed)
        add_row(page, "[unattributed]", "--", cs_format(arena, "%" PRId64, line->unattributed));
    cs_page_add(page, CS_ROLE_PLAIN, "    Cores total: %s, used: %s, available: %s",
                cs_count_text(arena, line->total), cs_count_text(arena, line->used),
                cs_count_text(arena, line->available));
    cs_page_tab(page, EMPTY_NODES_CELL, 1);
    cs_page_line(page, CS_ROLE_PLAIN, "(Num empty nodes: %" PRId64 ")", line->empty_nodes);
}

void cs_summary_report(struct cs_page *page, const struct cs_occupancy *occupancy,
                       struct cs_names environments, struct cs_names queues)
{
    const struct cs_snapshot *snapshot = occupancy->snapshot;
    const char *used = cs_worded(page->arena, snapshot, "{Slot}s Used");
    add_head(page, occupancy);
    CS_EACH (environment, occupancy->environments) {
        if (!cs_environment_passes(environment, environments, queues))
            continue;
        cs_page_line(
            page, CS_ROLE_QUIET,
            "--------------------------------------------------------------------------------");
        cs_page_line(page, CS_ROLE_HEADING, "Job Type: %s", environment->name);
        cs_page_line(page, CS_ROLE_QUIET, "    Details:%16s %24s %16s",
                     snapshot->config.has_pes ? "PE" : "Job Kind", "Resource Flags", used);
        CS_EACH (line, environment->queues)
            if (cs_queue_passes(line->queue, line->hidden, queues))
                add_queue(page, line);
        cs_page_end_line(page);
        cs_summary_environment(page, snapshot, environment, "  ");
    }
}
