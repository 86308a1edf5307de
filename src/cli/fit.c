/* --fit and --check. */
#include <unistd.h>

#include "clusterstat/backend/script.h"
#include "clusterstat/base/text.h"
#include "clusterstat/session/forecasts.h"
#include "clusterstat/session/history.h"
#include "modes.h"

static int print_answer(struct cs_cli *cli, struct cs_fit_answer answer)
{
    struct cs_arena *arena = cli->arena;
    cs_session_advise_script(arena, cli->session, &answer);
    cs_session_forecast_fits(arena, cli->session, &answer);
    struct cs_error error;
    if (cs_session_stop_recording(cli->session, &error) < 0)
        return cs_complain(CS_EXIT_NO_DATA, "%s", error.text);
    cli->verdict = cs_fit_verdict(answer.outcome.match.verdict);
    cli->script_path = answer.script.path;
    cli->implied = answer.script.implied;
    if (cli->options.json) {
        cs_print_json(cli, cs_fit_json(arena, &answer));
    } else {
        struct cs_page page = {.arena = arena};
        cs_fit_report(&page, cli->session->occupancy, &answer);
        if (answer.outcome.match.verdict == CS_UNSURE)
            cs_offer_bug_report(cli, &page);
        cs_print_prose(cli, &page);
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

static int refuse(struct cs_cli *cli, const char *what, const struct cs_error *error,
                  struct cs_names notes)
{
    cs_session_stop_recording(cli->session, &(struct cs_error){0});
    return cs_complain(CS_EXIT_USAGE, "%s: %s\n%s", what, error->text,
                       cs_names_join(cli->arena, notes, "\n"));
}

/* Several operands have been split by the shell, and one alone is a line in quotes, unless it is
 * like --job-name="my job". */
static const char *line_of(struct cs_arena *arena, const char *first, struct cs_names operands)
{
    const char *only = !first && operands.count == 1 ? operands.at[0] : NULL;
    if (only &&
        (!cs_starts_with(only, "--") || only[strcspn(only, "= ")] != '=' || strstr(only, " -")))
        return only;
    return cs_format(arena, "%s %s", first ? first : "", cs_shell_command(arena, operands));
}

int cs_mode_fit(struct cs_cli *cli)
{
    const struct cs_options *options = &cli->options;
    struct cs_error error;
    struct cs_typed_request typed;
    const char *text = cs_is_command_line(options->words)
                           ? line_of(cli->arena, options->mode_argument, options->operands)
                           : options->words;
    if (cs_typed_request_parse(cli->arena, text, &typed, &error) < 0)
        return cs_complain(CS_EXIT_USAGE, "--fit: %s%s", error.text,
                           options->mode_argument && access(options->mode_argument, R_OK) == 0
                               ? "\nA script goes with --check."
                               : "");
    cli->line = typed.line;
    int status = load(cli);
    if (status != CS_EXIT_ANSWERED)
        return status;
    struct cs_fit_answer answer;
    if (cs_session_fit_typed(cli->arena, cli->session, &typed, &answer, &error) < 0)
        return refuse(cli, "--fit", &error, answer.notes);
    return print_answer(cli, answer);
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
        return cs_complain(CS_EXIT_USAGE, "%s: %s%s", name, error.text,
                           strchr(path, ' ') && cs_is_command_line(path)
                               ? "; a command line goes with --fit"
                               : "");
    struct cs_command_line line;
    const char *options = line_of(cli->arena, NULL, cli->options.operands);
    if (cs_command_line_parse(cli->arena, options, &line, &error) < 0)
        return cs_complain(CS_EXIT_USAGE, "after --: %s", error.text);
    if (line.command)
        return cs_complain(CS_EXIT_USAGE, "only options follow --; a whole %s line goes with --fit",
                           line.command);
    cli->line = line;
    int status = load(cli);
    if (status != CS_EXIT_ANSWERED)
        return status;
    struct cs_fit_answer answer;
    if (cs_session_check(cli->arena, cli->session, name == path ? path : NULL, text, line.words,
                         &answer, &error) < 0)
        return refuse(
            cli, line.words.count ? cs_format(cli->arena, "%s with these options", name) : name,
            &error, answer.notes);
    return print_answer(cli, answer);
}
