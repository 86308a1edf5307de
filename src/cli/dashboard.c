/* Connects the dashboard to the session's data. */
#include "clusterstat/tui.h"
#include "modes.h"

enum {
    PERIOD = 60 /* seconds; sites ask for a minute or more between polls */
};

static struct cs_snapshot *load(void *session, struct cs_error *error)
{
    return cs_session_load(session, CS_ALL_PARTS, error);
}

static struct cs_occupancy *analyse(void *context, const struct cs_snapshot *snapshot)
{
    struct cs_session *session = context;
    /* Loads run in a child, which would otherwise detect the scheduler anew each time. */
    session->backend = cs_backend_find(snapshot->scheduler);
    struct cs_occupancy *occupancy = cs_session_analyse(session, snapshot);
    CS_EACH (warning, session->warnings)
        cs_names_add_once(occupancy->arena, &occupancy->warnings, *warning);
    return occupancy;
}

int cs_mode_dashboard(struct cs_session *session)
{
    struct cs_tui_options options = {
        .context = session,
        .load = load,
        .analyse = analyse,
        .period = session->replay ? 0 : PERIOD,
        .colour = session->colour,
        .ascii = session->options.ascii != NULL,
    };
    struct cs_error error;
    if (cs_tui_run(&options, &error) < 0)
        return cs_complain(CS_EXIT_NO_DATA, "%s", error.text);
    return CS_EXIT_ANSWERED;
}
