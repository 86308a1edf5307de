/* Every mode and option, and the help that is made from them. */
#include "config.h"

#include "clusterstat/base/text.h"
#include "clusterstat/report/life.h"
#include "clusterstat/report/waits.h"
#include "modes.h"

enum {
    HELP_CELL = 23
};

static cs_mode show_help, show_version;

#define HOSTS (CS_PART_BIT(CS_CONFIG) | CS_PART_BIT(CS_ACCESS) | CS_PART_BIT(CS_HOSTS))
#define TABLE(kind, needs) .run = cs_mode_table, .table = &(kind), .parts = (needs)
#define TOTALS .parts = CS_ALL_PARTS
#define VALUE(member) .offset = offsetof(struct cs_options, member)
#define LIST(member) VALUE(member), .is_list = true

/* clang-format off */
static const struct cs_option options[] = {
    {"show-default", NULL, "summary, then each environment's slots, closures and GPUs",
     "Reports (with none, the dashboard; in a pipe, --show-default)",
     .run = cs_mode_summary, TOTALS, .filters = CS_FILTER_QUEUE | CS_FILTER_ENVIRONMENT},
    {"show-nodes", NULL, "each node's status, free cores, memory and GPUs", TABLE(cs_nodes_table, HOSTS)},
    {"show-queues", NULL, "each queue's state, your access, room and backlog", TABLE(cs_queues_table, CS_ALL_PARTS)},
    {"show-gpus", NULL, "GPUs by node and type: free, or held by whom and until when", TABLE(cs_gpus_table, HOSTS)},
    {"show-jobs", NULL, "running and waiting jobs", TABLE(cs_jobs_table, CS_ALL_PARTS)},
    {"show-history", NULL, "your finished jobs: how they ended, and what they used",
     .run = cs_mode_history, .table = &cs_history_table, .parts = CS_PART_BIT(CS_CONFIG) | CS_PART_BIT(CS_HOSTS)},
    {"since", "DURATION", "how far back that goes (7d)", VALUE(since), .only_with = "show-history"},
    {"show-waits", NULL, "how long jobs have lately waited, and how forecasts did",
     .run = cs_mode_waits, .table = &cs_waits_table, .parts = CS_ALL_PARTS},
    {"show-users", NULL, "what each user holds and waits for", TABLE(cs_users_table, CS_ALL_PARTS)},
    {"show-reservations", NULL, "reservations and maintenance", TABLE(cs_reservations_table, HOSTS)},
    {"show-limits", NULL, "your quotas with the room left, and your fair share",
     .run = cs_mode_limits, .table = &cs_limits_table, .parts = CS_ALL_PARTS},
    {"show-policy", NULL, "your tier and rights, and who owns which nodes",
     .run = cs_mode_policy, .table = &cs_contributors_table, .parts = CS_ALL_PARTS},
    {"node", "NAME", "one node: resources, queues, jobs, and why it is closed", .run = cs_mode_node, .parts = CS_ALL_PARTS},
    {"prometheus", NULL, "nodes, cores, GPUs and backlogs as Prometheus metrics", .run = cs_mode_prometheus, TOTALS},

    {"job", "JOBID...", "how these jobs are doing, or how they ended", "Jobs",
     .run = cs_mode_job, .parts = CS_ALL_PARTS, .takes_operands = true},
    {"wait", "JOBID...", "the same once they end; exit with 0 if all completed",
     .run = cs_mode_wait, .parts = CS_PART_BIT(CS_CONFIG) | CS_PART_BIT(CS_HOSTS), .takes_operands = true},
    {"why", "JOBID...", "why they wait, until when, what to change; with none, yours", .argument_optional = true,
     .run = cs_mode_why, .parts = CS_ALL_PARTS, .filters = CS_FILTER_USER, .takes_operands = true},
    {"fit", "SPEC", "where a request would start, and when", .run = cs_mode_fit, TOTALS,
     .takes_operands = true, .takes_submit_options = true},
    {"check", "SCRIPT", "the same for a job script; - reads standard input", .run = cs_mode_check, TOTALS,
     .takes_submit_options = true},
    {"rank-queues", "LIST", "the order in which to try GPU queues", .argument_optional = true,
     .run = cs_mode_rank, .table = &cs_ranking_table, .parts = HOSTS, .takes_operands = true},
    {"no-cycle", NULL, "give only the first queue named", VALUE(no_cycle), .only_with = "rank-queues"},

    {"allocation", NULL, "the CPUs, memory, GPUs and tasks that it has on this host", "Inside a job", .run = cs_mode_allocation},
    {"ranks", "N", "the same, and exit with 1 if it has fewer than N tasks", VALUE(ranks), .only_with = "allocation"},
    {"export", NULL, "print OMP_NUM_THREADS and its relatives, for eval", VALUE(export), .only_with = "allocation"},

    {"user", "LIST", "only these users' jobs, or their nodes; also -u", "Tables", LIST(users)},
    {"me", NULL, "the same for your own", VALUE(me)},
    {"queue", "LIST", "only these queues", LIST(session.queues)},
    {"env", "LIST", "only these environments", LIST(environments)},
    {"status", "LIST", "only these statuses, or the scheduler's states (PD, qw)", LIST(statuses)},
    {"sort", "LIST", "sort by these columns; a leading - reverses one", LIST(sort)},
    {"columns", "LIST", "show these columns; 'help' lists them", LIST(columns)},
    {"no-header", NULL, "leave out the line of titles", VALUE(no_header)},

    {"json", NULL, "print JSON", "Output", VALUE(json)},
    {"as", "NAME", "see the cluster as that user would", VALUE(session.as)},
    {"color", "WHEN", "always, never or auto (on a terminal, without NO_COLOR)", .argument_optional = true, VALUE(colour)},
    {"ascii", NULL, "draw with ASCII characters only", VALUE(ascii)},
    {"mouse", NULL, "let the mouse scroll and select in the dashboard", VALUE(mouse)},

    {"backend", "NAME", "ask this scheduler, and not the one that is detected", "Where the data comes from", VALUE(session.backend)},
    {"cluster", "NAME", "ask another cluster that this host's commands can reach", VALUE(session.cluster)},
    {"timeout", "SECONDS", "wait for the scheduler this long (15)", VALUE(session.timeout)},
    {"config", "FILE", "read this YAML file, and not the site's and yours", VALUE(session.config)},
    {"cache-dir", "DIR", "use this shared cache", VALUE(session.cache_dir)},
    {"no-cache", NULL, "ask the scheduler, however fresh the cache is", VALUE(session.no_cache)},
    {"refresh", NULL, "bring the cache up to date, for a site's timer", .run = cs_mode_refresh, .parts = CS_ALL_PARTS},
    {"doctor", NULL, "what is detected, run, hidden and cached, and what to mend", .run = cs_mode_doctor},
    {"capture", "DIR", "record the scheduler's answers in a new directory", VALUE(session.capture)},
    {"anonymise", NULL, "replace the names in it, for a public bug report", VALUE(anonymise)},
    {"from", "DIR", "replay a capture, with its clock and its user", VALUE(session.from)},
    {"demo", "NAME", "replay a shipped sample; 'help' lists them", .argument_optional = true, VALUE(session.demo)},

    {"help", NULL, "show this text", "About", .run = show_help},
    {"version", NULL, "show the version", .run = show_version},
};
/* clang-format on */

const struct cs_option *cs_option_at(size_t index)
{
    return index < CS_COUNT_OF(options) ? &options[index] : NULL;
}

const struct cs_option *cs_option_find(const char *name)
{
    if (cs_equal(name, "anonymize"))
        name = "anonymise";
    for (size_t i = 0; i < CS_COUNT_OF(options); i++)
        if (cs_equal(options[i].name, name))
            return &options[i];
    return NULL;
}

static const char *const closing[] = {
    "",
    "Examples:",
    "  clusterstat                                   the dashboard",
    "  clusterstat --demo                            the same, on a sample cluster",
    "  clusterstat --show-nodes --status empty       nodes with nothing on them",
    "  clusterstat --show-gpus --sort -available     where the most GPUs are free",
    "  clusterstat --me                              your jobs",
    "  clusterstat --json | jq .for_you.cores        cores that you could have now",
    "  clusterstat 4711                              the same as --job 4711",
    "  clusterstat --why 4711                        why that job waits",
    "  clusterstat --why --user erin                 why all of erin's jobs wait",
    "  clusterstat --fit cores=8,gpus=a100:1,time=4h where that would start now",
    "  clusterstat --fit \"-p gpu -G 2 -t 4:00:00\"    in the scheduler's own options",
    "  clusterstat --check job.sh                    the same, before you submit",
    "  clusterstat --check job.sh -- -p viz          with options that override it",
    "",
    "A SPEC has cores=N, mem=SIZE and gpus=[TYPE:]N for each node, and nodes=N,",
    "tasks=N (in all), time=4h, queue=NAME, pe=NAME, feature=NAME, exclusive,",
    "account=NAME, qos=NAME, licence=NAME[:N] and resource=NAME[:VALUE].",
    "Or it is a submit command's options, or a whole sbatch, srun, qsub or bsub line.",
    "A LIST is separated by commas. '-' and null mean unknown, never zero.",
    "Exit status: 0 answered, 1 the answer is no, 2 bad usage, 3 no scheduler data.",
};

static int show_help(struct cs_cli *cli)
{
    struct cs_page page = {.arena = cli->arena};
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
    cs_print_page(cli, &page);
    return CS_EXIT_ANSWERED;
}

static int show_version(struct cs_cli *cli)
{
    (void)cli;
    puts("clusterstat " PACKAGE_VERSION);
    return CS_EXIT_ANSWERED;
}
