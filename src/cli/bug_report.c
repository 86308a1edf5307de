/* Points from a doubtful answer to a bug report. */
#include <unistd.h>

#include "clusterstat/base/text.h"
#include "modes.h"

void cs_offer_bug_report(const struct cs_cli *cli, struct cs_page *page)
{
    if (cli->options.session.capture || cli->options.anonymise)
        return;
    const char *dir = "report";
    for (int number = 2; access(dir, F_OK) == 0; number++)
        dir = cs_format(cli->arena, "report-%d", number);
    bool is_piped =
        cs_equal(cli->options.mode->name, "check") && cs_equal(cli->options.mode_argument, "-");
    cs_page_text(page, CS_ROLE_QUIET,
                 is_piped ? "To report it, pipe the script into: " : "To report it: ");
    cs_page_line(page, CS_ROLE_COMMAND, "clusterstat --capture %s --anonymise %s", dir,
                 cs_shell_command(cli->arena, cli->arguments));
}
