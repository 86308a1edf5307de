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
    cs_print_prose(cli, &page);
}

/* "No job is waiting" must not be all that a slip in the name gets. */
static void warn_of_misspelt_user(struct cs_cli *cli)
{
    const char *name = cli->session->viewer.name;
    struct cs_names users = {0};
    CS_EACH (user, cli->session->occupancy->users)
        cs_names_add(cli->arena, &users, user->name);
    const char *nearest = cs_names_has(users, name) ? NULL : cs_nearest_name(users, name);
    if (nearest)
        cs_session_warn(cli->session, "no job is %s's; did you mean %s?", name, nearest);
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
    if (cli->options.users.count && !cli->session->viewer.groups_known)
        warn_of_misspelt_user(cli);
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

int cs_why_choose_viewer(struct cs_cli *cli, struct cs_error *error)
{
    const struct cs_options *options = &cli->options;
    if (!options->mode || options->mode->run != cs_mode_why ||
        (!options->users.count && !options->me))
        return 0;
    struct cs_names users =
        cs_names_split(cli->arena, cs_names_join(cli->arena, options->users, ","), ", ");
    if (options->mode_argument || options->operands.count)
        return cs_fail(error, "--why takes job ids or a user, and not both");
    if (users.count + (options->me != NULL) != 1 || cs_names_everyone(users) ||
        (users.count && options->session.as && !cs_equal(options->session.as, users.at[0])))
        return cs_fail(error, "--why explains the jobs of one user at a time");
    if (users.count)
        cli->session->options.as = users.at[0];
    return 0;
}

int cs_mode_why(struct cs_cli *cli)
{
    return cs_cli_ask_about_jobs(cli, explain);
}
