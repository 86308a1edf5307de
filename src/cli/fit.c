/* --fit and --check. */
#include "clusterstat/backend/script.h"
#include "clusterstat/base/text.h"
#include "clusterstat/model/spec.h"
#include "clusterstat/session/forecasts.h"
#include "clusterstat/session/history.h"
#include "modes.h"

static int print_answer(struct cs_cli *cli, struct cs_fit_answer answer)
{
    struct cs_arena *arena = cli->arena;
    cs_session_forecast_fits(arena, cli->session, &answer);
    struct cs_error error;
    if (cs_session_stop_recording(cli->session, &error) < 0)
        return cs_complain(CS_EXIT_NO_DATA, "%s", error.text);
    cli->verdict = cs_fit_verdict(answer.outcome.match.verdict);
    if (cli->options.json) {
        cs_print_json(cli, cs_fit_json(arena, &answer));
    } else {
        struct cs_page page = {.arena = arena};
        cs_fit_report(&page, cli->session->occupancy, &answer);
        if (answer.outcome.match.verdict == CS_UNSURE)
            cs_offer_bug_report(cli, &page);
        cs_print_page_with_age(cli, &page);
    }
    return answer.outcome.match.verdict == CS_NOW ? CS_EXIT_ANSWERED : CS_EXIT_NO;
}

/* Unless this fails, a capture stays open for what the forecasts read. */
static int load(struct cs_cli *cli)
{
    struct cs_error unused;
    cli->session->keep_recording = cli->session->may_dry_run = true;
    int status = cs_cli_load(cli, (struct cs_cache_request){.own_jobs = CS_OWN_JOBS_FOR_VERDICT});
    if (status != CS_EXIT_ANSWERED)
        cs_session_stop_recording(cli->session, &unused);
    return status;
}

int cs_mode_fit(struct cs_cli *cli)
{
    struct cs_error error;
    const struct cs_request *request = cs_spec_parse(cli->arena, cli->options.words, &error);
    if (!request)
        return cs_complain(CS_EXIT_USAGE, "--fit: %s", error.text);
    int status = load(cli);
    if (status != CS_EXIT_ANSWERED)
        return status;
    return print_answer(cli, cs_session_fit(cli->arena, cli->session, request));
}

int cs_mode_check(struct cs_cli *cli)
{
    struct cs_error error;
    const char *path = cli->options.mode_argument;
    const char *name = cs_equal(path, "-") ? "standard input" : path;
    if (!cli->script)
        cli->script = cs_script_load(cli->arena, path, &error);
    const char *text = cli->script;
    if (!text)
        return cs_complain(CS_EXIT_USAGE, "%s: %s", name, error.text);
    int status = load(cli);
    if (status != CS_EXIT_ANSWERED)
        return status;
    struct cs_fit_answer answer;
    if (cs_session_check(cli->arena, cli->session, text, &answer, &error) < 0) {
        cs_session_stop_recording(cli->session, &(struct cs_error){0});
        return cs_complain(CS_EXIT_USAGE, "%s: %s\n%s", name, error.text,
                           cs_names_join(cli->arena, answer.notes, "\n"));
    }
    cs_session_advise_script(cli->arena, cli->session, name == path ? path : NULL, &answer);
    return print_answer(cli, answer);
}
