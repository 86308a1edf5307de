/* --why. */
#include "clusterstat/base/text.h"
#include "clusterstat/session/forecasts.h"
#include "modes.h"

static void print(struct cs_cli *cli, struct cs_names ids, struct cs_explanations explanations,
                  struct cs_names unknown)
{
    struct cs_arena *arena = cli->arena;
    if (cli->options.json) {
        cs_print_json(cli, json_pack("{soso}", "jobs", cs_why_json(arena, explanations),
                                     "unknown_ids", cs_json_names(arena, unknown)));
        return;
    }
    struct cs_page page = {.arena = arena};
    cs_why_report(&page, cli->session->occupancy, explanations, !ids.count);
    if (!ids.count && !explanations.count)
        cs_page_line(&page, CS_ROLE_PLAIN, "No job of %s's is waiting.", cli->session->viewer.name);
    bool any_unknown = false;
    CS_EACH (why, explanations)
        any_unknown |= why->verdict == CS_UNSURE;
    if (any_unknown)
        cs_offer_bug_report(cli, &page);
    cs_print_page_with_age(cli, &page);
}

static int explain(struct cs_cli *cli, struct cs_names ids)
{
    const struct cs_occupancy *occupancy = cli->session->occupancy;
    struct cs_error error;
    struct cs_why_answer found;
    if (cs_session_why(cli->arena, cli->session, ids, &found, &error) < 0)
        return cs_complain(CS_EXIT_USAGE, "--why: %s", error.text);
    cs_session_forecast_jobs(cli->arena, cli->session, &found);
    CS_EACH (warning, found.warnings)
        cs_session_warn(cli->session, "%s", *warning);
    if (!ids.count && found.unanswered && !cs_snapshot_has(occupancy->snapshot, CS_JOB_LIST)) {
        cs_print_warnings(cli);
        return cs_complain(CS_EXIT_NO_DATA, "the scheduler did not list the jobs");
    }
    if (!ids.count && cs_snapshot_has(occupancy->snapshot, CS_JOB_LIST) &&
        !cs_jobs_visible(occupancy->snapshot, cli->session->viewer.name))
        cs_session_warn(cli->session, "the scheduler may hide %s's jobs from you",
                        cli->session->viewer.name);
    print(cli, ids, found.explanations, found.unknown);
    fflush(stdout);
    int status = CS_EXIT_ANSWERED;
    CS_EACH (id, found.unknown)
        status = found.unanswered
                     ? cs_complain(CS_EXIT_NO_DATA,
                                   "job %s is not in the job list, and %s gave "
                                   "no details",
                                   *id, occupancy->snapshot->scheduler_title)
                     : cs_complain(CS_EXIT_NO, "no job %s: %s does not know it, or no longer does",
                                   *id, occupancy->snapshot->scheduler_title);
    return status;
}

int cs_mode_why(struct cs_cli *cli)
{
    return cs_cli_ask_about_jobs(cli, explain);
}
