/* Each QOS's flags and each user's QOS, from sacctmgr. */
#include <string.h>

#include "slurm.h"

/* The columns of the two queries. */
static const char *const limit_keys[] = {"MaxJobsPU",        "MaxSubmitJobsPU", "MaxTRESPU",
                                         "MaxJobsPA",        "MaxSubmitJobsPA", "MaxTRESPA",
                                         "MaxTRESRunMinsPU", "MaxTRESRunMinsPA"};
enum {
    QOS_NAME,
    QOS_FLAGS,
    QOS_LIMITS,
    QOS_LEAST_COLUMNS = QOS_LIMITS + 6,
    QOS_PREEMPT = QOS_LIMITS + CS_COUNT_OF(limit_keys),
    QOS_PREEMPT_MODE,
    QOS_EXEMPT_TIME,
    QOS_GRACE_TIME,
    QOS_USAGE_FACTOR,
    QOS_USAGE_THRESHOLD,
    QOS_LIMIT_FACTOR,
    QOS_COLUMNS
};
enum {
    MEMBER_CLUSTER,
    MEMBER_ACCOUNT,
    MEMBER_USER,
    MEMBER_PARTITION,
    MEMBER_QOS,
    MEMBER_DEFAULT_QOS,
    MEMBER_COLUMNS
};

struct member {
    struct cs_names qos; /* in the access part's arena */
    const char *default_qos;
};

/* A copy of the output; NULL, with a warning, if the command failed or was cut off. It is empty
 * where this user has no sacctmgr, as at many sites. */
static char *output_of(struct cs_collection *collection, const struct cs_query *query,
                       const char *what)
{
    const struct cs_answer *answer = cs_source_ask_optional(collection->source, query);
    struct cs_error why;
    if (cs_answer_is_refusal(answer))
        return cs_copy(collection->scratch, "");
    char *text = cs_whole_output(collection->scratch, answer, &why);
    if (!text)
        cs_part_lacks(collection->snapshot, CS_ACCESS, what, why.text);
    return text;
}

/* sacctmgr prints slurm.conf's before it. */
const char *slurm_database_private_data(char *cursor)
{
    bool is_own = false;
    for (char *line; cursor && (line = cs_next_line(&cursor));) {
        char *equals = strchr(line, '=');
        if (is_own && equals && cs_starts_with(line, "PrivateData"))
            return cs_trim(equals + 1);
        is_own |= cs_starts_with(line, SLURM_DBD_SETTINGS_HEADING);
    }
    return NULL;
}

/* sacctmgr's answers may be shared only if slurmdbd is known to tell every user the same. */
static void read_privacy(struct cs_collection *collection)
{
    const struct cs_query *query = &slurm_database_config_query;
    if (cs_source_ask_optional(collection->source, query)->outcome == CS_NOT_FOUND)
        return;
    const char *value =
        slurm_database_private_data(output_of(collection, query, "slurmdbd's PrivateData"));
    struct cs_part_info *info = &collection->snapshot->info[CS_ACCESS];
    if (info->restricted)
        return;
    if (!value)
        info->restricted = cs_intern(info->arena, "slurmdbd's PrivateData is not known");
    else if (strcasestr(value, "users") || strcasestr(value, "accounts") ||
             strcasestr(value, "usage"))
        info->restricted = cs_format(info->arena, "PrivateData=%.200s in slurmdbd.conf", value);
}

/* Skips lines with fewer than `least` fields or more than `count`. Older captures have fewer
 * columns, and those that they lack are empty. */
static bool next_row(char **cursor, const char **fields, size_t least, size_t count)
{
    for (char *line; (line = cs_next_line(cursor));) {
        size_t found = 0;
        while (line && found < count)
            fields[found++] = strsep(&line, "|");
        if (found < least || line)
            continue;
        while (found < count)
            fields[found++] = "";
        return true;
    }
    return false;
}

static const char *member_key(struct cs_arena *scratch, const char *account, const char *user,
                              const char *partition)
{
    return cs_format(scratch, "%s|%s|%s", account, user, partition ? partition : "");
}

static void read_flags(struct cs_arena *arena, struct cs_names flags, const char *const *row,
                       struct cs_qos *qos)
{
    qos->lifts_time_limit = cs_names_has(flags, "PartitionTimeLimit");
    qos->lifts_max_nodes = cs_names_has(flags, "PartitionMaxNodes");
    qos->lifts_min_nodes = cs_names_has(flags, "PartitionMinNodes");
    qos->overrides_queue = cs_names_has(flags, "OverPartQOS");
    qos->refuses_excess = cs_names_has(flags, "DenyOnLimit");
    qos->needs_reservation = cs_names_has(flags, "RequiresReservation");
    qos->use_factor = cs_read_decimal(row[QOS_USAGE_FACTOR], 1000000);
    qos->scales_use = qos->use_factor >= 0;
    qos->scales_need = qos->scales_use && cs_names_has(flags, "UsageFactorSafe");
    qos->limit_factor = cs_read_decimal(row[QOS_LIMIT_FACTOR], 1000000);
    const char *flag = slurm_doubtful_qos_flag(flags);
    if (cs_names_has(flags, "EnforceUsageThreshold") &&
        cs_read_decimal(row[QOS_USAGE_THRESHOLD], 1000000) > 0)
        flag = "EnforceUsageThreshold";
    if (flag)
        qos->condition = cs_format(arena, "the flag %.60s of QOS %s", flag, qos->name);
}

/* A QOS whose mode is "cluster" has the cluster's. Whichever plugin preempts, a QOS's exempt time
 * counts. Gives whether its jobs can be preempted at all. */
static bool read_preemption(const char *cluster_mode, const char *const *row, struct cs_qos *qos)
{
    const char *mode = row[QOS_PREEMPT_MODE];
    if (!*mode || slurm_option(mode, "cluster"))
        mode = cluster_mode;
    int64_t exempt_time = slurm_duration(row[QOS_EXEMPT_TIME]);
    qos->sets_exempt_time = exempt_time >= 0 && exempt_time != CS_UNLIMITED;
    qos->preemption = (struct cs_preemption){
        .suspends = slurm_option(mode, "suspend"),
        .exempt_time = qos->sets_exempt_time ? exempt_time : 0,
        .grace_time = CS_MIN(CS_MAX(slurm_duration(row[QOS_GRACE_TIME]), 0), CS_MAX_TIME),
    };
    return qos->preemption.suspends || slurm_option(mode, "cancel") ||
           slurm_option(mode, "requeue");
}

static void read_qos(struct cs_collection *collection, const struct slurm_config *config,
                     char *cursor, struct slurm_database *database)
{
    struct cs_arena *arena = collection->snapshot->info[CS_ACCESS].arena;
    struct cs_arena *scratch = collection->scratch;
    const char *cluster_mode = slurm_setting(&collection->snapshot->config, "PreemptMode");
    bool preempts = cluster_mode && !slurm_option(cluster_mode, "off");
    struct cs_map preemptors = {0}; /* struct cs_names, by the QOS that they preempt */
    CS_LIST(struct cs_qos *) preemptible = {0};
    for (const char *row[QOS_COLUMNS]; next_row(&cursor, row, QOS_LEAST_COLUMNS, QOS_COLUMNS);) {
        struct slurm_qos *qos = CS_NEW(scratch, struct slurm_qos, 1);
        struct cs_names flags = cs_names_split(scratch, row[QOS_FLAGS], ",");
        const char *name = qos->model.name = cs_intern(arena, row[QOS_NAME]);
        read_flags(arena, flags, row, &qos->model);
        qos->model.no_reserve = preempts && cs_names_has(flags, "NoReserve");
        qos->is_relative = cs_names_has(flags, "Relative");
        for (size_t i = 0; i < CS_COUNT_OF(limit_keys); i++) {
            const char *value = row[QOS_LIMITS + i];
            if (*value)
                cs_map_put(scratch, &qos->limits, limit_keys[i], cs_copy(scratch, value));
        }
        cs_map_put(scratch, &database->qos, name, qos);

        if (read_preemption(cluster_mode, row, &qos->model) && preempts && config->preempts_by_qos)
            *CS_PUSH(scratch, preemptible) = &qos->model;
        struct cs_names victims = cs_names_split(scratch, row[QOS_PREEMPT], ",");
        if (slurm_option(row[QOS_PREEMPT_MODE], "within") || slurm_option(cluster_mode, "within"))
            cs_names_add(scratch, &victims, name);
        CS_EACH (victim, victims)
            cs_names_add(arena, CS_MAP_ITEM(scratch, &preemptors, *victim, struct cs_names), name);
    }
    CS_EACH (qos, preemptible)
        (*qos)->yields_to = *CS_MAP_ITEM(scratch, &preemptors, (*qos)->name, struct cs_names);
}

static void read_members(struct cs_collection *collection, char *cursor,
                         struct slurm_database *database)
{
    struct cs_arena *arena = collection->snapshot->info[CS_ACCESS].arena;
    struct cs_arena *scratch = collection->scratch;
    struct cs_map by_list = {0};
    for (const char *row[MEMBER_COLUMNS]; next_row(&cursor, row, MEMBER_COLUMNS, MEMBER_COLUMNS);) {
        if (!cs_equal(row[MEMBER_CLUSTER], collection->snapshot->config.cluster))
            continue;
        const char *chosen = row[MEMBER_DEFAULT_QOS];
        chosen = *chosen ? cs_intern(arena, chosen) : NULL;
        if (!*row[MEMBER_USER]) {
            if (cs_equal(row[MEMBER_ACCOUNT], "root"))
                database->root_default_qos = chosen;
            continue;
        }
        struct member *member = CS_NEW(scratch, struct member, 1);
        const struct member *same_list = cs_map_get(&by_list, row[MEMBER_QOS]);
        member->qos = same_list ? same_list->qos : cs_names_split(arena, row[MEMBER_QOS], ",");
        member->default_qos = chosen;
        cs_map_put(scratch, &by_list, row[MEMBER_QOS], member);
        cs_map_put(
            scratch, &database->members,
            member_key(scratch, row[MEMBER_ACCOUNT], row[MEMBER_USER], row[MEMBER_PARTITION]),
            member);
    }
}

struct slurm_database slurm_read_database(struct cs_collection *collection,
                                          const struct slurm_config *config)
{
    char *qos = output_of(collection, slurm_qos_query(config), "the flags and limits of each QOS");
    char *members = output_of(collection, &slurm_members_query, "each user's QOS");
    struct slurm_database database = {.lacks_qos = !qos};
    bool told_anything = (qos && *qos) || (members && *members);
    if (qos)
        read_qos(collection, config, qos, &database);
    if (members)
        read_members(collection, members, &database);
    if (told_anything)
        read_privacy(collection);
    else
        cs_source_cancel(collection->source, slurm_database_config_query.name);
    return database;
}

/* Without a default of its own, an association has its only QOS, or the root's default, or else
 * "normal". Where that one is not allowed, a job must name another. */
void slurm_give_qos(struct cs_collection *collection, const struct slurm_database *database,
                    struct cs_names every_qos, bool enforced, struct cs_membership *membership)
{
    const struct member *member =
        cs_map_get(&database->members, member_key(collection->scratch, membership->account,
                                                  membership->user, membership->queue));
    if (!member) {
        if (every_qos.count == 1) {
            membership->qos = every_qos;
            membership->default_qos = every_qos.at[0];
        }
        return;
    }
    membership->qos = enforced ? member->qos : every_qos;
    const char *chosen = member->default_qos      ? member->default_qos
                         : member->qos.count == 1 ? member->qos.at[0]
                         : database->root_default_qos
                             ? database->root_default_qos
                             : cs_intern(collection->snapshot->info[CS_ACCESS].arena, "normal");
    if (cs_names_has(membership->qos, chosen))
        membership->default_qos = chosen;
}
