/* Points from a doubtful answer to a bug report. */
#include "clusterstat/base/text.h"
#include "modes.h"

void cs_offer_bug_report(const struct cs_cli *cli, struct cs_page *page)
{
    if (cli->options.session.capture || cli->options.anonymise)
        return;
    cs_page_text(page, CS_ROLE_QUIET, "To report it: ");
    cs_page_line(page, CS_ROLE_COMMAND, "clusterstat --capture report --anonymise %s",
                 cs_shell_command(cli->arena, cli->arguments));
}
