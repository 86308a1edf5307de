/* PBS's table of operations, and how it is recognised. */
#include <stdlib.h>

#include "pbs.h"
#include "privacy.h"

static void identify(struct cs_identity *identity)
{
    static const char *const keys[] = {"PBS_SERVER", "PBS_PRIMARY", "PBS_SECONDARY",
                                       "PBS_BATCH_SERVICE_PORT", NULL};
    static const char *const torque_files[] = {
        "/var/spool/torque/server_name", "/etc/torque/server_name", "/var/lib/torque/server_name",
        "/var/spool/pbs/server_name"};
    const char *named = getenv("PBS_CONF_FILE");
    bool found = cs_identity_add_file(identity, named && *named ? named : "/etc/pbs.conf", keys);
    for (size_t i = 0; !found && i < CS_COUNT_OF(torque_files); i++)
        found = cs_identity_add_file(identity, torque_files[i], NULL);
    if (!found)
        cs_identity_add_variable(identity, "PBS_CONF_FILE");
    cs_identity_add_variable(identity, "PBS_SERVER");
    cs_identity_add_variable(identity, "PBS_DEFAULT");
    cs_identity_add_variable(identity, "PBS_BATCH_SERVICE_PORT");
}

/* Only a PBS server that is up describes itself; `qstat --version` would answer without one. */
static int recognise(const struct cs_answer *answer, struct cs_error *error)
{
    struct cs_arena *scratch = cs_arena_new();
    bool described = pbs_parse_server(scratch, answer, error);
    cs_arena_free(scratch);
    return described ? 0 : -1;
}

static const struct cs_job_ops job_ops = {
    .is_job_id = pbs_is_job_id,
    .read_details = pbs_read_details,
    .brief = pbs_brief,
    .directive_prefix = "#PBS",
    .reads_indented = true,
    .continues_lines = true,
    .submit_commands = "qsub",
    .split_line = pbs_split_line,
    .read_directives = pbs_read_directives,
    .shape = pbs_shape,
    .format_request = pbs_format_request,
    .format_change = pbs_format_change,
};

const struct cs_backend cs_pbs = {
    .name = "pbs",
    .title = "PBS",
    .identify = identify,
    .job_ops = &job_ops,
    .life_ops = &pbs_life_ops,
    .privacy = &pbs_privacy,
    .job_env = &pbs_job_env,
    .state_names =
        {
            .jobs = "Q R H W T E S U B~running",
            .hosts = "free~open job-busy~full job-exclusive~full|exclusive resv-exclusive~reserved "
                     "offline~admin state-unknown~down sleep~asleep",
        },
    .probe = &pbs_server_query,
    .recognise = recognise,
    .start = pbs_start,
    .read =
        {
            [CS_CONFIG] = pbs_read_config,
            [CS_ACCESS] = pbs_read_access,
            [CS_HOSTS] = pbs_read_hosts,
            [CS_JOB_LIST] = pbs_read_jobs,
        },
};
