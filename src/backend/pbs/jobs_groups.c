/* The Unix group that each job counts against. Pro shows a job's egroup only to its managers, so a
 * job that names no group gets its owner's primary one from the user database. */
#include <string.h>

#include "pbs.h"

static bool limits_groups(const struct pbs_stanza *stanza)
{
    CS_EACH (attribute, *stanza)
        if (cs_after(attribute->key, "max_group_") || strstr(attribute->value, "[g:"))
            return true;
    return false;
}

/* The lines "NAME:GID" of a database, for these keys. One that is not found has no line. */
static struct pbs_stanza
look_up(const struct pbs_config *config,
        struct cs_answer *(*ask)(const struct pbs_config *, struct cs_names), struct cs_names keys)
{
    struct pbs_stanza entries = {0};
    const struct cs_answer *answer = keys.count ? ask(config, keys) : NULL;
    if (!answer || answer->outcome != CS_EXITED)
        return entries;
    struct cs_names lines = cs_names_split(config->scratch, answer->out, "\n");
    CS_EACH (line, lines)
        if (strchr(*line, ':'))
            *CS_PUSH(config->scratch, entries) =
                (struct cs_setting){cs_before(config->scratch, *line, ":"), strchr(*line, ':') + 1};
    return entries;
}

void pbs_find_groups(const struct pbs_config *config)
{
    struct cs_snapshot *snapshot = config->collection->snapshot;
    struct cs_arena *scratch = config->scratch;
    bool is_needed = limits_groups(config->server);
    CS_EACH (queue, config->queues)
        is_needed |= limits_groups(queue);
    if (!is_needed)
        return;
    struct cs_names owners = {0}, ids = {0};
    struct cs_map seen = {0}, id_of_user = {0}, group_of_id = {0};
    CS_EACH (job, snapshot->jobs.jobs)
        if (!job->group && owners.count < PBS_MOST_IDS && cs_map_mark(scratch, &seen, job->user))
            cs_names_add(scratch, &owners, job->user);
    struct pbs_stanza users = look_up(config, pbs_ask_users, owners);
    CS_EACH (user, users) {
        cs_map_put(scratch, &id_of_user, user->key, user->value);
        cs_names_add_once(scratch, &ids, user->value);
    }
    struct pbs_stanza groups = look_up(config, pbs_ask_groups, ids);
    CS_EACH (group, groups)
        cs_map_put(scratch, &group_of_id, group->value,
                   cs_intern(snapshot->info[CS_JOB_LIST].arena, group->key));
    CS_EACH (job, snapshot->jobs.jobs)
        if (!job->group)
            job->group = cs_map_get(&group_of_id, cs_map_get(&id_of_user, job->user));
}
