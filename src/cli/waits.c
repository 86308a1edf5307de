/* --show-waits. */
#include "clusterstat/report/waits.h"
#include "clusterstat/session/forecasts.h"
#include "modes.h"

static int print_waits(struct cs_cli *cli)
{
    struct cs_filter filter;
    int status = cs_cli_load_filtered(cli, &filter);
    if (status != CS_EXIT_ANSWERED)
        return status;
    struct cs_waits_answer answer = cs_session_waits(cli->arena, cli->session);
    CS_EACH (warning, answer.warnings)
        cs_session_warn(cli->session, "%s", *warning);
    struct cs_rows rows = {0};
    CS_EACH (summary, answer.waits)
        if (!filter.queues.count || cs_names_has(filter.queues, summary->queue))
            *CS_PUSH(cli->arena, rows) = summary;
    struct cs_table table =
        cs_table_of_rows(cli->arena, &cs_waits_table, cli->session->occupancy, rows);
    cs_table_options_apply(cli, &table);
    if (cli->options.json) {
        cs_print_json(cli, cs_waits_json(&table, answer.track_record));
    } else if (cli->options.no_header) {
        cs_print_table(cli, &table);
    } else {
        struct cs_page page = {.arena = cli->arena};
        cs_waits_report(&page, &table, answer.track_record, cli->options.ascii);
        cs_print_page_with_age(cli, &page);
    }
    return CS_EXIT_ANSWERED;
}

int cs_mode_waits(struct cs_cli *cli)
{
    cli->session->keep_recording = true;
    int status = print_waits(cli);
    struct cs_error error;
    if (cs_session_stop_recording(cli->session, &error) < 0)
        return cs_complain(CS_EXIT_NO_DATA, "%s", error.text);
    return status;
}
