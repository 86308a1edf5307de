/* What the modes that take job ids share. */
#include "clusterstat/base/text.h"
#include "modes.h"

enum {
    MOST_IDS = 1000
};

int cs_cli_read_ids(const struct cs_cli *cli, struct cs_names *ids)
{
    const struct cs_option *mode = cli->options.mode;
    struct cs_names words = cs_split_ids(cli->arena, cli->options.words);
    if (words.count > MOST_IDS)
        return cs_complain(
            CS_EXIT_USAGE, "--%s takes at most %d job ids%s", mode->name, MOST_IDS,
            mode->argument_optional ? "; with none, it covers all of your waiting jobs" : "");
    /* As from an empty variable, which must not pass for "all". */
    if (!words.count && (cli->options.mode_argument || cli->options.operands.count))
        return cs_complain(CS_EXIT_USAGE, "--%s: the job id is empty", mode->name);
    CS_EACH (word, words)
        cs_names_add_once(cli->arena, ids, *word);
    return CS_EXIT_ANSWERED;
}

int cs_cli_ask_about_jobs(struct cs_cli *cli,
                          int (*answer)(struct cs_cli *cli, struct cs_names ids))
{
    struct cs_names ids = {0};
    struct cs_error error;
    cli->session->keep_recording = cli->session->may_dry_run = true;
    int status = cs_cli_read_ids(cli, &ids);
    if (status == CS_EXIT_ANSWERED)
        status = cs_cli_load(cli, (struct cs_cache_request){.own_jobs = CS_OWN_JOBS_ASKED});
    if (status == CS_EXIT_ANSWERED)
        status = answer(cli, ids);
    if (cs_session_stop_recording(cli->session, &error) < 0)
        return cs_complain(CS_EXIT_NO_DATA, "%s", error.text);
    return status;
}
