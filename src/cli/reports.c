/* The modes that print what the cluster looks like. */
#include "clusterstat/base/text.h"
#include "clusterstat/report/summary.h"
#include "clusterstat/session/submissions.h"
#include "modes.h"

int cs_mode_summary(struct cs_cli *cli)
{
    struct cs_filter filter = {0};
    int status = cs_cli_load_filtered(cli, &filter);
    if (status != CS_EXIT_ANSWERED)
        return status;
    if (cli->options.json) {
        json_t *answer = json_object();
        cs_json_add_summary(cli->arena, answer, cli->session->occupancy, &filter);
        cs_print_json(cli, answer);
    } else {
        struct cs_page page = {.arena = cli->arena};
        cs_summary_report(&page, cli->session->occupancy, filter.environments, filter.queues);
        cs_print_page(cli, &page);
    }
    return CS_EXIT_ANSWERED;
}

int cs_mode_node(struct cs_cli *cli)
{
    int status = cs_cli_load(cli, (struct cs_cache_request){0});
    if (status != CS_EXIT_ANSWERED)
        return status;
    const struct cs_host_use *use =
        cs_occupancy_host(cli->session->occupancy, cli->options.mode_argument);
    if (!use)
        return cs_complain(
            CS_EXIT_NO, "no node '%s'; %s", cli->options.mode_argument,
            cs_session_suggest_node(cli->arena, cli->session, cli->options.mode_argument));
    if (cli->options.json) {
        cs_print_json(
            cli, json_pack("{so}", "node", cs_node_json(cli->arena, cli->session->occupancy, use)));
    } else {
        struct cs_page page = {.arena = cli->arena};
        cs_node_report(&page, cli->session->occupancy, use);
        cs_print_page_with_age(cli, &page);
    }
    return CS_EXIT_ANSWERED;
}

int cs_mode_prometheus(struct cs_cli *cli)
{
    if (cli->options.json)
        return cs_complain(CS_EXIT_USAGE, "--prometheus and --json cannot be combined");
    int status = cs_cli_load(cli, (struct cs_cache_request){0});
    if (status != CS_EXIT_ANSWERED)
        return status;
    cs_print_warnings(cli);
    cs_prometheus_write(cli->arena, cli->session->occupancy, stdout);
    return CS_EXIT_ANSWERED;
}

int cs_mode_capture(struct cs_cli *cli)
{
    int status =
        cs_cli_load(cli, (struct cs_cache_request){.parts = CS_ALL_PARTS, .needs_jobs = true});
    if (status != CS_EXIT_ANSWERED || cli->options.anonymise)
        return status;
    const char *directory = cli->options.session.capture;
    if (cli->options.json) {
        cs_print_json(cli, json_pack("{so}", "capture", cs_json_text(cli->arena, directory)));
        return CS_EXIT_ANSWERED;
    }
    const char *replay[] = {"clusterstat", "--from", directory};
    struct cs_page page = {.arena = cli->arena};
    cs_page_line(
        &page, CS_ROLE_PLAIN,
        "Recorded %s and %s. It holds the names of users and jobs. To replay it:",
        cs_counted(cli->arena, (long long)cli->session->snapshot->hosts.hosts.count, "node"),
        cs_counted(cli->arena, (long long)cli->session->snapshot->jobs.jobs.count, "job"));
    cs_page_line(&page, CS_ROLE_COMMAND, "  %s",
                 cs_shell_command(cli->arena, (struct cs_names){replay, CS_COUNT_OF(replay)}));
    cs_print_page(cli, &page);
    return CS_EXIT_ANSWERED;
}

int cs_mode_refresh(struct cs_cli *cli)
{
    if (cli->session->replay || cli->options.session.capture || cli->session->cache.disabled)
        return cs_complain(
            CS_EXIT_USAGE,
            "--refresh fills the cache, which --from, --demo, --capture and --no-cache do not use");
    struct cs_error error;
    int result = cs_session_refresh(cli->session, &error);
    if (result == 0)
        cs_session_feed_submissions(cli->session);
    if (result == 0 && cli->options.json) {
        cs_session_analyse(cli->session);
        cs_print_json(cli, json_object());
    } else {
        cs_print_warnings(cli);
    }
    return result < 0 ? cs_complain(CS_EXIT_NO_DATA, "%s", error.text) : CS_EXIT_ANSWERED;
}
