/* --anonymise. The scheduler's answers stay in memory, and only their renamed copy is written. */
#include "clusterstat/anonymise/anonymise.h"
#include "clusterstat/backend/script.h"
#include "clusterstat/base/scan.h"
#include "clusterstat/base/text.h"
#include "modes.h"

#define SETTINGS_FILE "clusterstat.yaml"
#define SCRIPT_FILE "job.sh"
#define COMMAND_FILE "replay.txt"

struct report {
    struct cs_cli *cli;
    cs_command *run;
    const char *dir;
    struct cs_recording recording;
    struct cs_names question;
    struct cs_anonymised result;
};

static const char *own_words(struct cs_arena *arena)
{
    struct cs_names words = {0};
    for (size_t i = 0; cs_option_at(i); i++)
        cs_names_add(arena, &words, cs_format(arena, "--%s", cs_option_at(i)->name));
    return cs_names_join(arena, words, " ");
}

/* The arguments that put `question` to the copy in `dir`. */
static struct cs_names replay_words(struct cs_arena *arena, const char *dir,
                                    struct cs_names question)
{
    const char *path = *dir == '-' ? cs_format(arena, "./%s", dir) : dir;
    const char *source[] = {"--from", path, "--config",
                            cs_format(arena, "%s/" SETTINGS_FILE, path)};
    return cs_joined_words(
        arena, (struct cs_names){source, CS_COUNT_OF(source)},
        cs_with_script_path(arena, question, cs_format(arena, "%s/" SCRIPT_FILE, path)));
}

static const char *replay_command(const struct report *report, const char *dir)
{
    struct cs_arena *arena = report->cli->arena;
    return cs_format(arena, "clusterstat %s",
                     cs_shell_command(arena, replay_words(arena, dir, report->result.question)));
}

static int save(struct report *report, struct cs_error *error)
{
    struct cs_cli *cli = report->cli;
    const struct cs_original original = {.recording = &report->recording,
                                         .settings = &cli->session->settings,
                                         .script = cli->script,
                                         .question = report->question,
                                         .own_words = own_words(cli->arena)};
    report->result = cs_anonymise(cli->arena, &original);
    struct cs_attachment files[] = {
        {SETTINGS_FILE, report->result.settings},
        {COMMAND_FILE, cs_format(cli->arena, "%s\n", replay_command(report, "."))},
        {SCRIPT_FILE, report->result.script}};
    return cs_recording_save(&report->result.recording,
                             (struct cs_attachments){files, CS_COUNT_OF(files) - !cli->script},
                             report->dir, error);
}

static bool agree(struct cs_figures a, struct cs_figures b)
{
    return a.is_whole && b.is_whole && a.status == b.status && a.digest == b.digest;
}

/* Gives what is wrong with the copy, in sentences. A capture with no question is asked --why. */
static struct cs_names check(const struct report *report)
{
    struct cs_cli *cli = report->cli;
    struct cs_arena *arena = cli->arena;
    bool has_question = report->question.count > 0;
    struct cs_names why = cs_names_split(arena, "--why", " "), differing = {0}, faults = {0};
    /* --check has kept its script's text, so it opens no file. */
    struct cs_names question =
        cs_with_script_path(arena, report->question, cli->script_path ? cli->script_path : "-");
    struct cs_trial trial = {
        .run = report->run,
        .words = cs_joined_words(arena, cs_names_split(arena, "--from memory", " "),
                                 has_question ? question : why),
        .reports = cs_names_split(
            arena, "show-default show-nodes show-queues show-users show-limits", " "),
        .original = &report->recording};
    const struct cs_figures *before = cs_figures_of(cli, &trial);
    trial.words = replay_words(arena, report->dir, has_question ? report->result.question : why);
    trial.original = NULL;
    const struct cs_figures *after = cs_figures_of(cli, &trial);

    if (!agree(*before, *after))
        cs_names_add(arena, &differing, has_question ? "your question" : "--why");
    else if (cli->verdict && !cs_equal(cli->verdict, after->verdict))
        cs_names_add(arena, &faults,
                     cs_format(arena,
                               "Its replay says '%s', where you were told '%s'. A replay may lack "
                               "your default options, and cannot tell which directories exist.",
                               after->verdict ? after->verdict : "nothing", cli->verdict));
    for (size_t i = 0; i < trial.reports.count; i++)
        if (!agree(before[i + 1], after[i + 1]))
            cs_names_add(arena, &differing, cs_format(arena, "--%s", trial.reports.at[i]));
    if (differing.count)
        cs_names_add(arena, &faults,
                     cs_format(arena, "Replacing the names has changed the answer to %s.",
                               cs_names_join(arena, differing, ", ")));
    return faults;
}

/* An answer has standard output to itself. */
static void tell(const struct report *report, bool is_faithful)
{
    struct cs_cli *cli = report->cli;
    struct cs_arena *arena = cli->arena;
    struct cs_names survivors = report->result.survivors;
    if (cli->options.json && !cli->options.mode) {
        cs_print_json(cli, json_pack("{sosbso}", "capture", cs_json_text(arena, report->dir),
                                     "same_answers", is_faithful, "names_kept",
                                     cs_json_names(arena, survivors)));
        return;
    }
    struct cs_page page = {.arena = arena};
    cs_page_line(&page, CS_ROLE_PLAIN, "Recorded in %s, with names and free text replaced.%s",
                 report->dir, is_faithful ? " It gives the same answers." : "");
    if (survivors.count)
        cs_page_line(&page, CS_ROLE_PLAIN,
                     "Look for these names, which are also numbers or the scheduler's words, and "
                     "may remain in messages or as hosts: %s",
                     cs_names_join(arena, survivors, ", "));
    cs_page_line(&page, CS_ROLE_PLAIN, "Sizes, times and job numbers stay. To replay it:");
    cs_page_line(&page, CS_ROLE_COMMAND, "  %s", replay_command(report, report->dir));
    cs_page_write(&page, cli->options.mode ? stderr : stdout, cli->colour && !cli->options.mode);
}

static int check_options(const struct cs_options *options, struct cs_error *error)
{
    if (!options->session.capture)
        return cs_fail(error, "--anonymise goes with --capture DIR");
    const char *mode = options->mode ? options->mode->name : "";
    if (cs_is_one_of(mode, "allocation refresh wait version"))
        return cs_fail(error, "--%s cannot be captured", mode);
    return cs_capture_claim(options->session.capture, error);
}

int cs_cli_anonymise(struct cs_cli *cli, cs_mode *answer, cs_command *run)
{
    struct cs_options *options = &cli->options;
    struct report report = {cli, run, options->session.capture, .recording.arena = cli->arena};
    struct cs_error error;
    if (check_options(options, &error) < 0)
        return cs_complain(CS_EXIT_USAGE, "%s", error.text);
    bool is_replay = options->session.from || options->session.demo;
    if (is_replay)
        options->session.capture = NULL;
    else
        cli->session->capture_in_memory = &report.recording;

    int status = answer(cli);
    fflush(stdout);
    cli->session->capture_in_memory = NULL;
    if (cli->session->replay &&
        cs_recording_load(&report.recording, cli->session->replay_dir, &error) < 0)
        return cs_complain(CS_EXIT_USAGE, "%s", error.text);
    if (!report.recording.index.token || (status == CS_EXIT_USAGE && !cli->session->occupancy))
        return cs_complain(status ? status : CS_EXIT_USAGE, "nothing was recorded in %s",
                           report.dir);
    if (options->mode && options->mode != cs_option_find("doctor"))
        report.question = cs_question_words(cli);
    if (!cli->script && cli->script_path)
        cli->script = cs_script_load(cli->arena, cli->script_path, &error);
    if (save(&report, &error) < 0)
        return cs_complain(CS_EXIT_NO_DATA, "%s", error.text);
    struct cs_names faults = check(&report);
    if (cli->session->occupancy || !options->json || options->mode)
        tell(&report, !faults.count);
    fflush(stdout);
    if (faults.count)
        return cs_complain(CS_EXIT_NO_DATA,
                           "%s\nIt is anonymised all the same; say this in your report.",
                           cs_names_join(cli->arena, faults, "\n"));
    return status;
}
