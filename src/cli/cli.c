#include "clusterstat/cli/cli.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "clusterstat/base/text.h"
#include "clusterstat/tui/tui.h"
#include "modes.h"

static bool wants_dashboard(struct cs_cli *cli)
{
    const struct cs_options *options = &cli->options;
    const char *terminal = getenv("TERM");
    if (options->json || options->session.queues.count || options->environments.count ||
        !isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO) || !terminal || !*terminal ||
        cs_equal(terminal, "dumb"))
        return false;
    if (cs_tui_can_draw())
        return true;
    cs_session_warn(cli->session,
                    "the dashboard cannot draw on a terminal of type '%s'; try TERM=xterm",
                    terminal);
    return false;
}

static int run_dashboard(struct cs_cli *cli)
{
    struct cs_error error;
    struct cs_tui_options options = {.colour = cli->colour,
                                     .ascii = cli->options.ascii != NULL,
                                     .mouse = cli->options.mouse || cli->session->settings.mouse};
    if (cs_tui_run(cli->session, options, &error) < 0)
        return cs_complain(CS_EXIT_NO_DATA, "%s", error.text);
    return CS_EXIT_ANSWERED;
}

static int list_samples(struct cs_cli *cli)
{
    struct cs_names names = cs_sample_names(cli->arena);
    CS_EACH (name, names)
        puts(cs_printable(cli->arena, *name));
    return CS_EXIT_ANSWERED;
}

static int answer(struct cs_cli *cli)
{
    struct cs_options *options = &cli->options;
    struct cs_error error;
    cli->session->options = options->session;
    if (cs_equal(options->session.demo, "help"))
        return list_samples(cli);
    bool captures = options->session.capture || options->anonymise;
    if (!options->mode && !captures && !wants_dashboard(cli))
        options->mode = cs_option_find("show-default");
    const struct cs_option *mode = options->mode;
    bool needs_data = !mode || mode->parts;
    if (cs_table_options_check(cli, &error) < 0 || cs_why_choose_viewer(cli, &error) < 0 ||
        (needs_data &&
         (cs_cli_choose_colour(cli, &error) < 0 || cs_session_prepare(cli->session, &error) < 0)))
        return cs_complain(CS_EXIT_USAGE, "%s", error.text);
    if (mode && mode->table && cs_table_options_help(cli, mode->table))
        return CS_EXIT_ANSWERED;
    if (mode)
        return mode->run(cli);
    return captures ? cs_mode_capture(cli) : run_dashboard(cli);
}

static int run(struct cs_cli *cli, int argc, char **argv)
{
    struct cs_error error;
    if (cs_options_parse(cli->arena, argc, argv, &cli->options, &error) < 0)
        return cs_complain(CS_EXIT_USAGE, "%s\nSee clusterstat --help.", error.text);
    for (int at = 1; at < argc; at++)
        cs_names_add(cli->arena, &cli->arguments, argv[at]);
    return cli->options.anonymise ? cs_cli_anonymise(cli, answer, run) : answer(cli);
}

/* A reader that has had enough, as `head` has, is no error. */
static int check_output(int status)
{
    bool failed = ferror(stdout);
    int earlier_cause = errno;
    if (fflush(stdout) == 0) {
        if (!failed)
            return status;
        errno = earlier_cause;
    }
    if (errno == EPIPE)
        return status;
    return cs_complain(CS_EXIT_USAGE, "cannot write the output: %s", strerror(errno));
}

static void *allocate_json(size_t size)
{
    return cs_realloc(NULL, size, 1);
}

int cs_cli_main(int argc, char **argv)
{
    /* Before any value is made, so that running out of memory cannot drop a key or a row. */
    json_set_alloc_funcs(allocate_json, free);
    struct cs_session session = {.arena = cs_arena_new()};
    struct cs_cli cli = {.arena = session.arena, .session = &session};
    signal(SIGPIPE, SIG_IGN);
    int status = check_output(run(&cli, argc, argv));
    cs_session_end(&session);
    return status;
}
