/* Slurm's table of operations: how it is recognised, and when its commands start. */
#include <stdlib.h>

#include "history.h"
#include "privacy.h"

static void identify(struct cs_identity *identity)
{
    /* The last is where a node without a file of its own keeps the controller's. */
    static const char *const usual[] = {"/etc/slurm/slurm.conf", "/etc/slurm-llnl/slurm.conf",
                                        "/usr/local/etc/slurm.conf", "/run/slurm/conf/slurm.conf"};
    static const char *const keys[] = {"ClusterName",
                                       "SlurmctldHost",
                                       "ControlMachine",
                                       "SlurmctldPort",
                                       "StateSaveLocation",
                                       "SlurmctldLogFile",
                                       NULL};
    const char *named = getenv("SLURM_CONF");
    bool found = named && cs_identity_add_file(identity, named, keys);
    for (size_t i = 0; !named && !found && i < CS_COUNT_OF(usual); i++)
        found = cs_identity_add_file(identity, usual[i], keys);
    if (!found)
        cs_identity_add_variable(identity, "SLURM_CONF");
    cs_identity_add_variable(identity, "SLURM_CONF_SERVER");
    cs_identity_add_variable(identity, SLURM_CLUSTER_VARIABLE);
    identity->config_restricts = true;
}

static int recognise(const struct cs_answer *answer, struct cs_error *error)
{
    struct cs_arena *scratch = cs_arena_new();
    int result = slurm_parse_config(scratch, answer, &(struct cs_config_part){0}, error);
    cs_arena_free(scratch);
    return result;
}

/* The configuration is quick, and detection has usually fetched it already. Waiting for it here
 * lets squeue, by far the slowest, run while the hosts are read. */
static void start_with_config(struct cs_collection *collection, unsigned parts)
{
    struct cs_source *source = collection->source;
    struct cs_config_part fresh = {0};
    bool is_stale = parts & CS_PART_BIT(CS_CONFIG);
    struct cs_error reported_when_read;
    if (is_stale &&
        slurm_parse_config(collection->scratch, cs_source_ask(source, &slurm_config_query), &fresh,
                           &reported_when_read) < 0)
        return;
    struct slurm_config config =
        slurm_config_of(collection->scratch, is_stale ? &fresh : &collection->snapshot->config);
    if (parts & CS_PART_BIT(CS_JOB_LIST))
        cs_source_start(source, slurm_jobs_query(collection, &config));
    if (parts & CS_PART_BIT(CS_ACCESS) && config.has_accounting) {
        cs_source_start(source, &slurm_associations_query);
        if (config.enforces_limits)
            cs_source_start(source, &slurm_partitions_query);
        cs_source_start(source, slurm_qos_query(&config));
        cs_source_start(source, &slurm_members_query);
        cs_source_start(source, &slurm_database_config_query);
    }
}

static void start(struct cs_collection *collection, unsigned parts)
{
    struct cs_source *source = collection->source;
    if (parts & CS_PART_BIT(CS_CONFIG))
        cs_source_start(source, &slurm_config_query);
    if (parts & CS_PART_BIT(CS_HOSTS)) {
        cs_source_start(source, slurm_nodes_query(collection));
        cs_source_start(source, &slurm_partitions_query);
        cs_source_start(source, &slurm_reservations_query);
        cs_source_start(source, &slurm_licences_query);
    }
    start_with_config(collection, parts);
}

static const struct cs_job_ops job_ops = {
    .is_job_id = slurm_is_job_id,
    .read_details = slurm_read_details,
    .brief = slurm_brief,
    .directive_prefix = "#SBATCH",
    .also_obeys = "#PBS #BSUB",
    .comments_within_words = true,
    .submit_commands = "sbatch srun salloc",
    .split_line = slurm_split_line,
    .read_directives = slurm_read_directives,
    .always_shows_default = true,
    .unnamed_resource = SLURM_TMP_DISK,
    .plan_dry_run = slurm_plan_dry_run,
    .dry_run = slurm_dry_run,
    .shape = slurm_shape,
    .format_request = slurm_format_request,
    .format_change = slurm_format_change,
};

const struct cs_backend cs_slurm = {
    .name = "slurm",
    .title = "Slurm",
    .identify = identify,
    .choose_cluster = slurm_choose_cluster,
    .job_ops = &job_ops,
    .life_ops = &slurm_life_ops,
    .privacy = &slurm_privacy,
    .job_env = &slurm_job_env,
    .state_names =
        {
            .jobs = "PD=pending R=running S=suspended CF=CONFIGURING CONFIGURING CG=COMPLETING "
                    "COMPLETING RS=RESIZING RESIZING SI=SIGNALING SIGNALING ST=STOPPED STOPPED "
                    "SO=STAGE_OUT STAGE_OUT RQ=REQUEUED REQUEUED RF=REQUEUE_FED REQUEUE_FED "
                    "RH=REQUEUE_HOLD REQUEUE_HOLD RD=RESV_DEL_HOLD RESV_DEL_HOLD SE=SPECIAL_EXIT "
                    "SPECIAL_EXIT",
            .endings = "CD=completed F=failed OOM=out_of_memory TO=timeout CA=cancelled "
                       "PR=preempted NF=node_failure NODE_FAIL=node_failure",
            .hosts = "idle=empty resv=reserved mixed~partial|memory mix~partial|memory "
                     "allocated~full|exclusive alloc~full|exclusive drain~admin drained~admin "
                     "draining~admin drng~admin maint~admin fail~error failing~error inval~error "
                     "completing~transition comp~transition powered_down~asleep",
            .queues = "up=open down=paused drain=draining inactive=closed inact=closed",
        },
    .probe = &slurm_config_query,
    .recognise = recognise,
    .start = start,
    .read =
        {
            [CS_CONFIG] = slurm_read_config,
            [CS_ACCESS] = slurm_read_access,
            [CS_HOSTS] = slurm_read_hosts,
            [CS_JOB_LIST] = slurm_read_jobs,
        },
};
