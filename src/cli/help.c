/* --help and --version. */
#include "config.h"

#include "modes.h"

enum {
    HELP_CELL = 23
};

static const char *const closing[] = {
    "",
    "Examples:",
    "  clusterstat                                   the dashboard",
    "  clusterstat --demo                            the same, on a sample cluster",
    "  clusterstat --show-nodes --status empty       nodes with nothing on them",
    "  clusterstat --show-gpus --sort -available     where the most GPUs are free",
    "  clusterstat --show-jobs --user \"$USER\"        your jobs",
    "  clusterstat --json | jq .for_you.cores        cores that you could have now",
    "  clusterstat --why 4711                        why that job waits",
    "  clusterstat --fit cores=8,gpus=a100:1,time=4h where that would start now",
    "  clusterstat --check job.sh                    the same, before you submit",
    "",
    "A SPEC has cores=N, mem=SIZE and gpus=[TYPE:]N for each node, and nodes=N,",
    "tasks=N (in all), time=4h, queue=NAME, pe=NAME, feature=NAME, exclusive,",
    "account=NAME, qos=NAME, licence=NAME[:N] and resource=NAME[:VALUE].",
    "A LIST is separated by commas. '-' and null mean unknown, never zero.",
    "Exit status: 0 answered, 1 the answer is no, 2 bad usage, 3 no scheduler data.",
};

int cs_mode_help(struct cs_session *session)
{
    struct cs_page page = {.arena = session->arena};
    cs_page_line(&page, CS_ROLE_PLAIN, "Usage: clusterstat [MODE] [OPTION...]");
    cs_page_line(&page, CS_ROLE_PLAIN,
                 "Shows what is really free on a shared cluster. It only reads.");
    const struct cs_option *option;
    for (size_t i = 0; (option = cs_option_at(i)); i++) {
        if (option->heading) {
            cs_page_end_line(&page);
            cs_page_line(&page, CS_ROLE_HEADING, "%s:", option->heading);
        }
        cs_page_add(&page, CS_ROLE_PLAIN, "  --%s", option->name);
        if (option->argument)
            cs_page_add(&page, CS_ROLE_PLAIN,
                        !option->argument_optional ? " %s"
                        : option->takes_operands   ? " [%s]"
                                                   : "[=%s]",
                        option->argument);
        cs_page_tab(&page, HELP_CELL, 1);
        cs_page_line(&page, CS_ROLE_PLAIN, "%s", option->help);
    }
    for (size_t i = 0; i < CS_COUNT_OF(closing); i++)
        cs_page_line(&page, CS_ROLE_PLAIN, "%s", closing[i]);
    cs_session_print(session, &page);
    return CS_EXIT_ANSWERED;
}

int cs_mode_version(struct cs_session *session)
{
    (void)session;
    puts("clusterstat " PACKAGE_VERSION);
    return CS_EXIT_ANSWERED;
}
