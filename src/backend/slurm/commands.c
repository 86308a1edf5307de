/* Every command that is run. */
#include <string.h>

#include "history.h"

/* Only what finds the controller and proves who we are is passed on: SQUEUE_USERS and its kin
 * filter silently. The _LOCAL ones keep a federation's other clusters out. Without
 * SQUEUE_ARRAY_UNIQUE, squeue joins an array's held tasks to those that wait, runs their reasons
 * together, and drops the array's limit. */
#define ENVIRONMENT(time_format)                                                                   \
    CS_ARGV(time_format, "SLURM_BITSTR_LEN=0", "SCONTROL_LOCAL=1", "SQUEUE_LOCAL=1",               \
            "SQUEUE_ARRAY_UNIQUE=1", "SINFO_LOCAL=1", "SPRIO_LOCAL=1", "SACCT_LOCAL=1",            \
            "SLURM_CONF", "SLURM_CONF_SERVER", "SLURM_JWT", "SLURM_SACK_*", slurm_cluster_setting)

#define QUERY(logical_name, ...)                                                                   \
    {                                                                                              \
        .name = logical_name, .argv = CS_ARGV(__VA_ARGS__),                                        \
        .environment = ENVIRONMENT("SLURM_TIME_FORMAT=%s")                                         \
    }

const struct cs_query slurm_config_query = QUERY("slurm.config", "scontrol", "show", "config");
const struct cs_query slurm_partitions_query =
    QUERY("slurm.partitions", "scontrol", "-a", "-o", "show", "partition");
const struct cs_query slurm_reservations_query =
    QUERY("slurm.reservations", "scontrol", "-o", "show", "reservation");
const struct cs_query slurm_licences_query =
    QUERY("slurm.licenses", "scontrol", "-o", "show", "licenses");
const struct cs_query slurm_topology_query =
    QUERY("slurm.topology", "scontrol", "show", "topology");
const struct cs_query slurm_node_names_query =
    QUERY("slurm.node-names", "sinfo", "-a", "-h", "-o", "%N");
const struct cs_query slurm_host_names_query =
    QUERY("slurm.host-names", "sinfo", "-a", "-h", "-N", "-o", "%N %n");
const struct cs_query slurm_cloud_nodes_query =
    QUERY("slurm.cloud-nodes", "sinfo", "-a", "-h", "-o", "%N", "-t", "cloud");
const struct cs_query slurm_associations_query =
    QUERY("slurm.associations", "scontrol", "-o", "show", "assoc_mgr", "flags=assoc,qos");
const struct cs_query slurm_members_query =
    QUERY("slurm.members", "sacctmgr", "-n", "-P", "show", "assoc",
          "format=Cluster,Account,User,Partition,QOS,DefaultQOS");

#define QOS_FORMAT                                                                                 \
    "format=Name,Flags,MaxJobsPU,MaxSubmitPU,MaxTRESPU,MaxJobsPA,MaxSubmitPA,MaxTRESPA,"           \
    "MaxTRESRunMinsPU,MaxTRESRunMinsPA,Preempt,PreemptMode,PreemptExemptTime,GraceTime,"           \
    "UsageFactor,UsageThreshold"

static const struct cs_query qos_query =
    QUERY("slurm.qos", "sacctmgr", "-n", "-P", "show", "qos", (QOS_FORMAT ",LimitFactor"));
static const struct cs_query older_qos_query =
    QUERY("slurm.qos", "sacctmgr", "-n", "-P", "show", "qos", (QOS_FORMAT));

/* sacctmgr refuses a column that it does not know, and LimitFactor came with 21.08. */
const struct cs_query *slurm_qos_query(const struct slurm_config *config)
{
    return config->release >= 2108 ? &qos_query : &older_qos_query;
}

/* Cuts `sacctmgr show config`, which names the database's host and user, to what is read of it. */
static size_t keep_privacy_settings(char *out)
{
    char *end = out;
    for (const char *line = out; *line;) {
        size_t length = strcspn(line, "\n");
        length += line[length] == '\n';
        if (cs_starts_with(line, SLURM_DBD_SETTINGS_HEADING) || cs_starts_with(line, "PrivateData"))
            end = (char *)memmove(end, line, length) + length;
        line += length;
    }
    *end = '\0';
    return (size_t)(end - out);
}

const struct cs_query slurm_database_config_query = {
    .name = "slurm.database-config",
    .argv = CS_ARGV("sacctmgr", "show", "config"),
    .environment = ENVIRONMENT("SLURM_TIME_FORMAT=%s"),
    .redact = keep_privacy_settings,
};

const char *const slurm_column_names[COLUMN_COUNT] = {
    [COLUMN_ID] = "JobID",
    [COLUMN_ARRAY_ID] = "ArrayJobID",
    [COLUMN_ARRAY_TASKS] = "ArrayTaskID",
    [COLUMN_HET_ID] = "HetJobID",
    [COLUMN_HET_OFFSET] = "HetJobOffset",
    [COLUMN_STATE] = "State",
    [COLUMN_USER] = "UserName",
    [COLUMN_ACCOUNT] = "Account",
    [COLUMN_QOS] = "QOS",
    [COLUMN_PARTITION] = "Partition",
    [COLUMN_PRIORITY] = "PriorityLong",
    [COLUMN_REASON] = "Reason",
    [COLUMN_SUBMITTED] = "SubmitTime",
    [COLUMN_ELIGIBLE] = "EligibleTime",
    [COLUMN_START] = "StartTime",
    [COLUMN_END] = "EndTime",
    [COLUMN_TIME_LIMIT] = "TimeLimit",
    [COLUMN_NODES] = "NumNodes",
    [COLUMN_CPUS] = "NumCPUs",
    [COLUMN_MIN_CPUS] = "MinCpus",
    [COLUMN_MIN_MEMORY] = "MinMemory",
    [COLUMN_TRES] = "tres-alloc",
    [COLUMN_PER_NODE] = "tres-per-node",
    [COLUMN_PER_JOB] = "tres-per-job",
    [COLUMN_PER_TASK] = "tres-per-task",
    [COLUMN_OVERSUBSCRIBE] = "OverSubscribe",
    [COLUMN_HOSTS] = "NodeList",
    [COLUMN_PLANNED_HOSTS] = "SchedNodes",
    [COLUMN_REQUIRED_HOSTS] = "ReqNodes",
    [COLUMN_FEATURES] = "Feature",
    [COLUMN_RESERVATION] = "Reservation",
    [COLUMN_LICENCES] = "Licenses",
    [COLUMN_DEPENDENCY] = "Dependency",
    [COLUMN_TASKS] = "NumTasks",
    [COLUMN_CPUS_PER_TASK] = "cpus-per-task",
    [COLUMN_MAX_NODES] = "MaxNodes",
    [COLUMN_PER_SOCKET] = "tres-per-socket",
    [COLUMN_CPUS_PER_GPU] = "cpus-per-tres",
    [COLUMN_MEMORY_PER_GPU] = "mem-per-tres",
    [COLUMN_EXCLUSIVE] = "Exclusive",
    [COLUMN_NAME] = "Name",
};

/* A query in the scratch arena. A NULL among the arguments ends them. */
static struct cs_query *new_query(struct cs_collection *collection, const char *name,
                                  const char *const *argv)
{
    struct cs_query *query = CS_NEW(collection->scratch, struct cs_query, 1);
    query->name = name;
    query->argv = cs_argv(collection->scratch, argv, (struct cs_names){0});
    query->environment = slurm_config_query.environment;
    return query;
}

/* Times are the only thing in scontrol's output that the caller can mark. With the token after
 * each, a record or a reason's stamp can be told from an imitation in a comment. */
static const struct cs_query *marked_query(struct cs_collection *collection, const char *name,
                                           const char *const *argv)
{
    const char *time_format = cs_format(collection->scratch, "SLURM_TIME_FORMAT=%%s~%s",
                                        cs_source_token(collection->source));
    struct cs_query *query = new_query(collection, name, argv);
    query->environment =
        cs_argv(collection->scratch, ENVIRONMENT(time_format), (struct cs_names){0});
    return query;
}

const struct cs_query *slurm_nodes_query(struct cs_collection *collection)
{
    return marked_query(collection, "slurm.nodes",
                        CS_ARGV("scontrol", "-a", "-d", "-o", "show", "node"));
}

const struct cs_query *slurm_one_job_query(struct cs_collection *collection, const char *number)
{
    return marked_query(collection, cs_format(collection->scratch, "slurm.job-%s", number),
                        CS_ARGV("scontrol", "-a", "-o", "show", "job", number));
}

static const char *row_format(struct cs_collection *collection, const struct slurm_config *config,
                              const char *const *extras, size_t count)
{
    struct cs_arena *arena = collection->scratch;
    const char *token = cs_source_token(collection->source);
    struct cs_names fields = {0};
    for (size_t extra = 0; extra < count; extra++)
        cs_names_add(arena, &fields, extras[extra]);
    for (int column = 0; column < COLUMN_COUNT; column++)
        if (column != COLUMN_EXCLUSIVE || config->release >= SLURM_EXCLUSIVE_COLUMN_RELEASE)
            cs_names_add(arena, &fields, slurm_column_names[column]);
    const char *between = cs_format(arena, ":" SLURM_FIELD_END ",", token);
    return cs_format(arena, "%s%s:" SLURM_ROW_END,
                     count ? "RestartCnt:" SLURM_RESTARTS_END "," : "",
                     cs_names_join(arena, fields, between), token);
}

const struct cs_query *slurm_jobs_query(struct cs_collection *collection,
                                        const struct slurm_config *config)
{
    const char *user = collection->options.jobs_of;
    return new_query(collection, user ? "slurm.own-jobs" : "slurm.jobs",
                     CS_ARGV("squeue", "-a", "-h", "--noconvert", "-S", "i", "-O",
                             row_format(collection, config, NULL, 0),
                             user ? cs_format(collection->scratch, "--user=%s", user) : NULL));
}

const struct cs_query *slurm_details_query(struct cs_collection *collection,
                                           const struct slurm_config *config, const char *name,
                                           const char *filter)
{
    static const char *const extras[EXTRA_COUNT] = {
        [EXTRA_EXIT_CODE] = "exit_code",      [EXTRA_TASKS_PER_NODE] = "NTPerNode",
        [EXTRA_LEAST_TIME] = "MinTime",       [EXTRA_TASKS_PER_CORE] = "NTPerCore",
        [EXTRA_THREADS] = "Threads",          [EXTRA_TASKS_PER_SOCKET] = "NTPerSocket",
        [EXTRA_SOCKETS] = "Sockets",          [EXTRA_CORES] = "Cores",
        [EXTRA_SPECIAL_CORES] = "CoreSpec",   [EXTRA_DISK] = "MinTmpDisk",
        [EXTRA_CONTIGUOUS] = "Contiguous",    [EXTRA_SWITCHES] = "ReqSwitch",
        [EXTRA_BURST_BUFFER] = "BurstBuffer",
    };
    return new_query(collection, name,
                     CS_ARGV("squeue", "-a", "-h", "--noconvert", "-t", "all", "-S", "i", "-O",
                             row_format(collection, config, extras, EXTRA_COUNT), filter));
}

/* Older releases add a script's arguments to its path. A Command with a blank is left out whole. */
static size_t drop_command_lines(char *out)
{
    char *end = out, separator[] = "~XXXXXX~", row_end[] = "~XXXXXX.";
    const char *at = out, *mark = strchr(out, '~');
    size_t length = strlen(separator);
    while (mark && (strnlen(mark, length) < length || mark[length - 1] != '~'))
        mark = strchr(mark + 1, '~');
    if (mark) {
        memcpy(separator, mark, length);
        memcpy(row_end, mark, length - 1);
    }
    while (mark && (mark = strstr(mark, separator))) {
        const char *command = mark + length, *after = strstr(command, separator);
        after = after ? after : command + strlen(command);
        if (memchr(command, ' ', (size_t)(after - command))) {
            end = (char *)memmove(end, at, (size_t)(command - at)) + (command - at);
            at = after;
        }
        mark = strstr(after, row_end);
    }
    length = strlen(at);
    memmove(end, at, length + 1);
    return (size_t)(end - out) + length;
}

const struct cs_query *slurm_lives_query(struct cs_collection *collection,
                                         const struct slurm_config *config, const char *name,
                                         const char *filter)
{
    static const char *const extras[LIFE_COUNT] = {
        [EXTRA_EXIT_CODE] = "exit_code", [LIFE_COMMAND] = "Command",
        [LIFE_TIME_USED] = "TimeUsed",   [LIFE_IS_BATCH] = "BatchFlag",
        [LIFE_BATCH_HOST] = "BatchHost", [LIFE_DIRECTORY] = "WorkDir",
        [LIFE_STDOUT] = "StdOut",        [LIFE_STDERR] = "StdErr",
    };
    struct cs_query *query =
        new_query(collection, name,
                  CS_ARGV("squeue", "-a", "-h", "--noconvert", "-t", "all", "-S", "i", "-O",
                          row_format(collection, config, extras, LIFE_COUNT), filter));
    query->redact = drop_command_lines;
    return query;
}

/* 22.05 has no -O name for this column. */
const struct cs_query *slurm_excluded_query(struct cs_collection *collection, const char *filter)
{
    return new_query(collection, "slurm.excluded",
                     CS_ARGV("squeue", "-a", "-h", "-t", "PD", "-o", "%A|%x", filter));
}

const struct cs_query *slurm_priorities_query(struct cs_collection *collection, const char *filter)
{
    return new_query(collection, "slurm.priorities",
                     CS_ARGV("sprio", "-h", "-o", "%i|%Y|%F|%A|%Q|%P|%J|%B|%S|%N|%T", filter));
}

const char *slurm_privacy_filter(struct cs_collection *collection,
                                 const struct slurm_config *config)
{
    const char *caller = cs_source_caller(collection->source)->name;
    return config->hides_jobs && !cs_equal(caller, "root")
               ? cs_format(collection->scratch, "--user=%s", caller)
               : NULL;
}

/* sacct does not read SLURM_CLUSTERS. */
static const struct cs_query *sacct_query(struct cs_collection *collection, const char *name,
                                          const char *const *argv, struct cs_names more)
{
    const char *cluster = slurm_cluster_option(collection->scratch, &collection->snapshot->config);
    argv = cs_argv(collection->scratch, argv, more);
    return new_query(
        collection, name,
        cs_argv(collection->scratch, argv, (struct cs_names){&cluster, cluster != NULL}));
}

const struct cs_query *slurm_history_query(struct cs_collection *collection,
                                           const struct slurm_config *config, const char *filter)
{
    return sacct_query(collection, "slurm.history",
                       CS_ARGV("sacct", "-X", "-n", "-P", "-o",
                               "JobIDRaw,JobID,User,State,ExitCode,End", filter,
                               slurm_privacy_filter(collection, config)),
                       (struct cs_names){0});
}

const struct cs_query *slurm_runs_query(struct cs_collection *collection, const char *filter)
{
    return sacct_query(collection, "slurm.runs",
                       CS_ARGV("sacct", "-D", "-X", "-n", "-P", "-o", "JobIDRaw,State", filter),
                       (struct cs_names){0});
}

/* In the order of enum slurm_acct_field. */
#define RECORD_FIELDS                                                                              \
    "JobIDRaw,JobID,User,UID,Partition,State,ExitCode,DerivedExitCode,Submit,Eligible,Start,End,"  \
    "ElapsedRaw,TimelimitRaw,ReqTRES,AllocTRES,TotalCPU,TRESUsageInTot,NodeList,WorkDir,JobName"

const struct cs_query *slurm_records_query(struct cs_collection *collection,
                                           const struct slurm_config *config, const char *name,
                                           struct cs_names filters)
{
    const char *delimiter = cs_format(collection->scratch, "--delimiter=" SLURM_FIELD_END,
                                      cs_source_token(collection->source));
    const char *fields = config->release >= SLURM_ACCOUNTS_LOGS_RELEASE ? RECORD_FIELDS
                             ",StdOut,StdErr"
                                                                        : RECORD_FIELDS;
    return sacct_query(collection, name,
                       CS_ARGV("sacct", "-D", "-n", "-p", delimiter, "--noconvert", "-o", fields),
                       filters);
}

/* With these states, the window chooses the jobs that ended in it. */
const struct cs_query *slurm_submissions_query(struct cs_collection *collection,
                                               const struct slurm_config *config, int64_t since,
                                               int64_t until)
{
    struct cs_arena *scratch = collection->scratch;
    const char *own = slurm_privacy_filter(collection, config);
    return sacct_query(
        collection, "slurm.submissions",
        CS_ARGV("sacct", own ? own : "--allusers", "-X", "-n", "-P", "--noconvert", "-o",
                "JobID,User,Partition,State,Eligible,Start,End,TimelimitRaw,ReqTRES,AllocTRES",
                "--state=CD,F,CA,TO,OOM,NF,PR,BF,DL",
                cs_format(scratch, "--starttime=uts%lld", (long long)since),
                until ? cs_format(scratch, "--endtime=uts%lld", (long long)until)
                      : "--endtime=now"),
        (struct cs_names){0});
}

const struct cs_query *slurm_use_query(struct cs_collection *collection, const char *filter)
{
    return new_query(collection, "slurm.use",
                     CS_ARGV("sstat", "-a", "-n", "-P", "--noconvert", "-o",
                             "JobID,TRESUsageInTot,TRESUsageInMax", filter));
}

const struct cs_query *slurm_user_name_query(struct cs_collection *collection, const char *uid)
{
    return new_query(collection, cs_format(collection->scratch, "slurm.user-%s", uid),
                     CS_ARGV("id", "-nu", uid));
}

const struct cs_query *slurm_files_query(struct cs_collection *collection, struct cs_names paths)
{
    return new_query(collection, "slurm.default-logs",
                     cs_argv(collection->scratch, CS_ARGV("ls", "-d", "--"), paths));
}

#define MOST_LISTED 2000

const char *slurm_jobs_filter(struct cs_arena *arena, struct cs_names numbers)
{
    if (numbers.count > MOST_LISTED)
        return NULL;
    return cs_format(arena, "--jobs=%s", cs_names_join(arena, numbers, ","));
}

bool slurm_is_change(struct cs_collection *collection, struct cs_names missing)
{
    collection->saw_change = true;
    if (!collection->missed.count) {
        CS_EACH (name, missing)
            cs_names_add(collection->scratch, &collection->missed,
                         cs_intern(collection->scratch, *name));
        cs_names_sort(collection->missed);
        return false;
    }
    CS_EACH (name, missing)
        if (cs_names_sorted_has(collection->missed, *name))
            return false;
    return true;
}
