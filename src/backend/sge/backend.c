/* Grid Engine's table of operations: how it is recognised, and when its commands start. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "dry_run.h"
#include "history.h"
#include "privacy.h"

/* The qstat of PBS and Slurm's imitation of it refuse these options, or print no such document.
 * -q replaces one from a file of defaults, which could match no queue and so fail. */
static const struct cs_query probe = {
    .name = "sge.probe",
    .argv = CS_ARGV("qstat", "-xml", "-u", "nobody", "-s", "r", "-q", "*"),
    .environment = sge_environment};

static void identify(struct cs_identity *identity)
{
    struct cs_arena *arena = identity->arena;
    const char *common = sge_cell_file(arena, ""), *port = getenv("SGE_QMASTER_PORT");
    struct stat status = {0};
    /* Two cells may have one path and one master's name, but hardly one inode too. */
    stat(common, &status);
    cs_names_add(arena, &identity->facts,
                 cs_format(arena, "%s %" PRIuMAX " %s", common, (uintmax_t)status.st_ino,
                           port ? port : "6444"));
    cs_identity_add_file(identity, sge_cell_file(arena, "act_qmaster"), NULL);
    identity->varies_by_host = true; /* qconf answers only on an admin host */
}

static int recognise(const struct cs_answer *answer, struct cs_error *error)
{
    if (cs_answer_check(answer, error) < 0)
        return -1;
    /* The last two come of -j in a file of defaults. */
    static const char *const roots[] = {"<job_info", "<detailed_job_info", "<unknown_jobs"};
    for (size_t i = 0; i < CS_COUNT_OF(roots); i++)
        if (strstr(answer->out, roots[i]))
            return 0;
    return cs_fail(error, "%s: the answer is not Grid Engine's", answer->command);
}

static void start(struct cs_collection *collection, unsigned parts)
{
    const char *owner = collection->options.jobs_of;
    if (parts & CS_PART_BIT(CS_JOB_LIST))
        sge_start_job_list(collection, owner ? SGE_OWN_JOBS : SGE_ALL_JOBS, owner ? owner : "*",
                           "a");
    if (parts & CS_PART_BIT(CS_HOSTS))
        sge_start_reservations(collection);
    /* Reading the configuration starts the listing and the quotas. */
    if (parts & CS_PART_BIT(CS_CONFIG)) {
        /* A listing from a first try would be older than the configuration. */
        sge_cancel_listing(collection);
        sge_start_config(collection);
        return;
    }
    if (parts & CS_PART_BIT(CS_HOSTS))
        sge_start_listing(collection);
    if (parts & CS_PART_BIT(CS_ACCESS))
        sge_start_access(collection);
}

static const struct cs_job_ops job_ops = {
    .is_job_id = sge_is_job_id,
    .read_details = sge_read_details,
    .brief = sge_brief,
    .directive_prefix = "#$",
    .comments_within_words = true,
    .reads_whole_script = true,
    .submit_commands = "qsub qrsh qlogin qsh",
    .split_line = sge_split_line,
    .read_directives = sge_read_directives,
    .takes_any_queue = true,
    .plan_dry_run = sge_plan_dry_run,
    .rule = sge_rule,
    .dry_run_hazard = sge_dry_run_hazard,
    .shape = sge_shape,
    .format_request = sge_format_request,
    .format_change = sge_format_change,
};

const struct cs_backend cs_sge = {
    .name = "sge",
    .title = "Grid Engine",
    .privileged_command = "qconf",
    .identify = identify,
    .job_ops = &job_ops,
    .life_ops = &sge_life_ops,
    .privacy = &sge_privacy,
    .job_env = &sge_job_env,
    .state_names =
        {
            .jobs = "qw hqw Eqw Ehqw Rq hRq hRqw ERq r t Rr Rt hr ht s S T ts tS tT Rs RS RT Rts "
                    "RtS RtT dr dt ds dS dT dRr dRt dRs dRS dRT p=pending",
            .hosts = "a~load d~admin u~down au~down E~error C~window",
        },
    .probe = &probe,
    .recognise = recognise,
    .start = start,
    .read =
        {
            [CS_CONFIG] = sge_read_config,
            [CS_ACCESS] = sge_read_access,
            [CS_HOSTS] = sge_read_hosts,
            [CS_JOB_LIST] = sge_read_jobs,
        },
};
