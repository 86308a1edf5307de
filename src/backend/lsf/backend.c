/* LSF's table of operations, and how it is recognised. */
#include "lsf.h"
#include "privacy.h"

static void identify(struct cs_identity *identity)
{
    static const char *const keys[] = {"LSF_MASTER_LIST", "LSF_LIM_PORT", "LSF_CONFDIR",
                                       "LSB_SHAREDIR", NULL};
    if (!cs_identity_add_file(identity, lsf_conf_path(identity->arena), keys))
        cs_identity_add_variable(identity, "LSF_ENVDIR");
    /* The environment overrides the file. */
    cs_identity_add_variable(identity, "LSF_MASTER_LIST");
    cs_identity_add_variable(identity, "LSF_LIM_PORT");
}

static int recognise(const struct cs_answer *answer, struct cs_error *error)
{
    struct cs_arena *scratch = cs_arena_new();
    struct cs_config_part config = {0};
    int result = lsf_parse_id(scratch, answer, &config, error);
    cs_arena_free(scratch);
    return result;
}

static const struct cs_job_ops job_ops = {
    .is_job_id = lsf_is_job_id,
    .read_details = lsf_read_details,
    .brief = lsf_brief,
    .directive_prefix = "#BSUB",
    .reads_whole_script = true,
    .reads_indented = true,
    .reads_spaced = true,
    .submit_commands = "bsub",
    .split_line = lsf_split_line,
    .read_directives = lsf_read_directives,
    .shape = lsf_shape,
    .format_request = lsf_format_request,
    .format_change = lsf_format_change,
};

const struct cs_backend cs_lsf = {
    .name = "lsf",
    .title = "LSF",
    .identify = identify,
    .job_ops = &job_ops,
    .life_ops = &lsf_life_ops,
    .privacy = &lsf_privacy,
    .job_env = &lsf_job_env,
    .state_names =
        {
            .jobs = "PEND RUN PSUSP USUSP SSUSP WAIT FWD_PEND PROV UNKWN ZOMBI",
            .endings =
                "DONE=completed EXIT=failed|out_of_memory|timeout|cancelled|preempted|node_failure",
            .hosts =
                "ok~open closed_Full~full closed_Excl~exclusive closed_Busy~load closed_Adm~admin "
                "closed_Lock~admin closed_Wind~window closed_LIM~down unavail~down unreach~down",
        },
    .probe = &lsf_queries[LSF_ID],
    .recognise = recognise,
    .start = lsf_start,
    .read =
        {
            [CS_CONFIG] = lsf_read_config,
            [CS_ACCESS] = lsf_read_access,
            [CS_HOSTS] = lsf_read_hosts,
            [CS_JOB_LIST] = lsf_read_jobs,
        },
};
