/* Connects the dashboard to the session's data. */
#include "clusterstat/tui.h"
#include "modes.h"

static struct cs_snapshot *load(void *context, struct cs_error *error)
{
    struct cs_session *session = context;
    struct cs_snapshot *snapshot = cs_snapshot_new();
    if (cs_session_fill(session, (struct cs_cache_request){.parts = CS_ALL_PARTS}, snapshot,
                        error) < 0) {
        cs_snapshot_free(snapshot);
        return NULL;
    }
    /* Only the snapshot leaves the child process, so it takes the session's warnings along. */
    struct cs_part_info *info = &snapshot->info[CS_HOSTS];
    struct cs_names stored = info->warnings;
    info->warnings = (struct cs_names){0};
    CS_EACH (warning, session->warnings)
        cs_part_warn(snapshot, CS_HOSTS, "%s", *warning);
    CS_EACH (warning, stored)
        cs_part_warn(snapshot, CS_HOSTS, "%s", *warning);
    return snapshot;
}

static struct cs_occupancy *analyse(void *session, const struct cs_snapshot *snapshot)
{
    return cs_session_analyse(session, snapshot);
}

int cs_mode_dashboard(struct cs_session *session)
{
    struct cs_tui_options options = {
        .context = session,
        .load = load,
        .analyse = analyse,
        .period = session->replay      ? 0
                  : session->cache.ttl ? session->cache.ttl
                                       : CS_DEFAULT_TTL,
        .colour = session->colour,
        .ascii = session->options.ascii != NULL,
    };
    struct cs_error error;
    if (cs_tui_run(&options, &error) < 0)
        return cs_complain(CS_EXIT_NO_DATA, "%s", error.text);
    return CS_EXIT_ANSWERED;
}
