/* --show-history. */
#include "clusterstat/session/history.h"
#include "clusterstat/base/text.h"
#include "clusterstat/report/life.h"
#include "modes.h"

static int print_history(struct cs_cli *cli, int64_t seconds)
{
    struct cs_filter filter;
    int status = cs_cli_load_filtered(cli, &filter);
    if (status != CS_EXIT_ANSWERED)
        return status;
    CS_EACH (user, filter.users)
        if (!cs_equal(*user, cli->session->viewer.name))
            return cs_complain(CS_EXIT_USAGE,
                               "--show-history lists your own jobs; for another's, use --as %s",
                               cs_names_everyone(filter.users) ? "NAME" : *user);
    struct cs_history_answer answer;
    struct cs_error error;
    if (cs_session_history(cli->arena, cli->session, seconds, &answer, &error) < 0) {
        cs_print_warnings(cli);
        return cs_complain(CS_EXIT_NO_DATA, "%s", error.text);
    }
    CS_EACH (warning, answer.warnings)
        cs_session_warn(cli->session, "%s", *warning);
    struct cs_table table = cs_table_of_rows(cli->arena, &cs_history_table, cli->session->occupancy,
                                             cs_history_rows(cli->arena, answer.lives, &filter));
    cs_table_options_apply(cli, &table);
    cs_print_table(cli, &table);
    return CS_EXIT_ANSWERED;
}

int cs_mode_history(struct cs_cli *cli)
{
    const char *since = cli->options.since;
    int64_t seconds = CS_DEFAULT_SINCE;
    if (since && (!cs_parse_duration(since, 0, &seconds) || !seconds))
        return cs_complain(CS_EXIT_USAGE,
                           "--since is a length of time with its unit, as 12h or 30d, not '%s'",
                           since);
    cli->session->keep_recording = true;
    int status = print_history(cli, seconds);
    struct cs_error error;
    if (cs_session_stop_recording(cli->session, &error) < 0)
        return cs_complain(CS_EXIT_NO_DATA, "%s", error.text);
    return status;
}
