/* The order of GPU queues. Submit scripts depend on it, so it answers even without a scheduler. */
#include <string.h>

#include "clusterstat/session/session.h"

static bool tells_backlogs(const struct cs_hosts_part *part)
{
    CS_EACH (queue, part->queues)
        if (queue->pending_jobs >= 0 || queue->pending_slots >= 0)
            return true;
    return false;
}

/* The job list is slow, so it is read only where the queues do not tell their backlogs. */
static int load(struct cs_session *session, struct cs_error *error)
{
    struct cs_cache_request request = {.parts = CS_ALL_PARTS & ~CS_PART_BIT(CS_JOB_LIST)};
    if (cs_session_fill(session, request, error) < 0)
        return -1;
    const struct cs_snapshot *snapshot = session->snapshot;
    request = (struct cs_cache_request){.parts = CS_PART_BIT(CS_JOB_LIST), .needs_jobs = true};
    if (!tells_backlogs(&snapshot->hosts) && !cs_snapshot_has(snapshot, CS_JOB_LIST) &&
        cs_session_fill(session, request, error) < 0)
        cs_session_warn(session, "backlogs are not known: %s", error->text);
    return 0;
}

int cs_session_rank(struct cs_session *session, const char *list, bool only_first,
                    struct cs_ranking *ranking, struct cs_error *error)
{
    static const char separators[] = ", \t\r\n";
    struct cs_arena *arena = session->arena;
    if (!list[strspn(list, separators)])
        list = cs_names_join(arena, session->settings.default_queues, " ");
    struct cs_names names = cs_names_split(arena, list, separators);
    if (load(session, error) < 0) {
        if (!names.count)
            return -1;
        cs_session_warn(session, "the names stand as given, unranked: %s", error->text);
        for (enum cs_part part = 0; part < CS_PART_COUNT; part++)
            cs_part_drop(session->snapshot, part);
    }
    cs_session_update(session);

    if (!names.count)
        names = cs_gpu_queues(arena, session->occupancy);
    else if (only_first)
        names.count = 1;
    if (!names.count)
        cs_session_warn(session, "there is no GPU %s that you may use",
                        cs_queue_noun(session->snapshot));
    *ranking = cs_rank_queues(arena, session->occupancy, names);
    if (only_first)
        ranking->count = CS_MIN(ranking->count, 1);
    return 0;
}
