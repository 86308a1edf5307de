/* Who may use a queue or a reservation, and the limits of the server and of its queues. */
#include <string.h>

#include "pbs.h"

void pbs_add_acl(struct cs_arena *arena, const struct pbs_stanza *stanza, const char *key,
                 enum cs_principal_kind kind, struct cs_rules *rules)
{
    struct cs_rule allowed = {0}, denied = {.deny = true};
    struct cs_names lists = {0};
    bool everyone = false;
    CS_EACH (attribute, *stanza)
        if (cs_equal(attribute->key, key))
            cs_names_add(arena, &lists, attribute->value);
    const char *list = cs_names_join(arena, lists, ",");
    allowed.label = denied.label = cs_format(arena, "%s=%s", key, list);
    struct cs_names entries = cs_names_split(arena, list, ", ");
    CS_EACH (entry, entries) {
        struct cs_rule *rule = **entry == '-' ? &denied : &allowed;
        const char *name = cs_before(arena, *entry + strspn(*entry, "+-"), "@");
        if (!*name || cs_equal(name, "*"))
            everyone |= !rule->deny;
        else
            *CS_PUSH(arena, rule->who) = (struct cs_principal){kind, name};
    }
    if (denied.who.count)
        *CS_PUSH(arena, *rules) = denied;
    if (!everyone)
        *CS_PUSH(arena, *rules) = allowed;
}

void pbs_add_access(struct cs_arena *arena, const struct pbs_stanza *stanza, bool either,
                    struct cs_rules *rules)
{
    size_t first = rules->count;
    if (pbs_is_true(pbs_get(stanza, "acl_user_enable")))
        pbs_add_acl(arena, stanza, "acl_users", CS_USER, rules);
    if (pbs_is_true(pbs_get(stanza, "acl_group_enable")))
        pbs_add_acl(arena, stanza, "acl_groups", CS_GROUP, rules);
    if (!either || rules->count != first + 2 || rules->at[first].deny || rules->at[first + 1].deny)
        return;
    struct cs_rule *users = &rules->at[first], groups = rules->at[--rules->count];
    users->label = cs_format(arena, "%s or %s", users->label, groups.label);
    CS_EACH (group, groups.who)
        *CS_PUSH(arena, users->who) = *group;
}

enum form {
    SHARED,     /* one value, for all jobs together */
    EACH_USER,  /* one value */
    EACH_GROUP, /* one value */
    ENTITIES,   /* "[u:PBS_GENERIC=4],[u:carol=2]" */
};

/* A key that ends in a dot is followed by a resource; the others count jobs. */
static const struct kind {
    const char *key;
    enum cs_limit_kind kind;
    enum form form;
} kinds[] = {
    {"max_run", CS_LIMIT_RUNNING, ENTITIES},
    {"max_run_res.", CS_LIMIT_RUNNING, ENTITIES},
    {"max_queued", CS_LIMIT_SUBMITTED, ENTITIES},
    {"max_queued_res.", CS_LIMIT_SUBMITTED, ENTITIES},
    {"queued_jobs_threshold", CS_LIMIT_SUBMITTED, ENTITIES},
    {"queued_jobs_threshold_res.", CS_LIMIT_SUBMITTED, ENTITIES},
    {"max_running", CS_LIMIT_RUNNING, SHARED},
    {"max_queuable", CS_LIMIT_SUBMITTED, SHARED},
    {"max_user_run", CS_LIMIT_RUNNING, EACH_USER},
    {"max_user_res.", CS_LIMIT_RUNNING, EACH_USER},
    {"max_user_queuable", CS_LIMIT_SUBMITTED, EACH_USER},
    {"max_group_run", CS_LIMIT_RUNNING, EACH_GROUP},
    {"max_group_res.", CS_LIMIT_RUNNING, EACH_GROUP},
    {PBS_MOST, CS_LIMIT_PER_JOB, SHARED},
    {PBS_AVAILABLE, CS_LIMIT_RUNNING, SHARED},
};

static const char *model_name(const struct pbs_config *config, const char *name)
{
    static const struct cs_setting names[] = {
        {"", CS_JOBS},      {"ncpus", CS_CORES},  {"procs", CS_CORES},   {"procct", CS_CORES},
        {"mem", CS_MEMORY}, {"nodect", CS_NODES}, {"walltime", CS_TIME},
    };
    for (size_t i = 0; i < CS_COUNT_OF(names); i++)
        if (cs_equal(names[i].key, name))
            return names[i].value;
    return cs_equal(name, config->gpu_resource) ? CS_GPUS : name;
}

static void add_limit(struct cs_snapshot *snapshot, struct cs_limit limit, const char *value)
{
    limit.most = cs_equal(limit.resource, CS_TIME)     ? pbs_duration(value, CS_UNKNOWN)
                 : cs_equal(limit.resource, CS_MEMORY) ? pbs_size(value, CS_UNKNOWN)
                                                       : pbs_amount(value);
    if (limit.most >= 0)
        *CS_PUSH(snapshot->info[CS_ACCESS].arena, snapshot->access.limits) = limit;
}

/* `entity` is "u:carol=2". A limit that names somebody replaces the generic one of its letter. */
static void add_entity(struct cs_snapshot *snapshot, struct cs_limit limit, const char *entity)
{
    struct cs_arena *arena = snapshot->info[CS_ACCESS].arena;
    const char *value = cs_after(strchr(entity, '='), "=");
    if (!value || !strchr("ugpo", *entity) || entity[1] != ':')
        return;
    const char *name = cs_before(arena, entity + 2 + strspn(entity + 2, "\"'"), "=\"'");
    limit.set = cs_format(arena, "%s %c", limit.label, *entity);
    limit.label = cs_format(arena, "%s [%s]", limit.label, entity);
    if (cs_equal(name, "PBS_GENERIC")) {
        limit.each_account = *entity == 'p';
        limit.each_group = *entity == 'g';
        limit.each_user = *entity == 'u';
        limit.rank = 1;
    } else if (*entity != 'o') {
        enum cs_principal_kind kind = *entity == 'u'   ? CS_USER
                                      : *entity == 'g' ? CS_PRIMARY_GROUP
                                                       : CS_ACCOUNT;
        cs_add_rule(arena, &limit.who, limit.label, false, kind, (struct cs_names){&name, 1});
    }
    add_limit(snapshot, limit, value);
}

static void add_attribute(const struct pbs_config *config, const struct pbs_stanza *stanza,
                          const struct cs_setting *attribute, const struct kind *kind)
{
    struct cs_snapshot *snapshot = config->collection->snapshot;
    struct cs_arena *arena = snapshot->info[CS_ACCESS].arena;
    const char *name = cs_after(attribute->key, kind->key);
    bool is_pool = cs_equal(kind->key, PBS_AVAILABLE), of_server = stanza == config->server;
    /* The site's own pools are resources of the hosts part. */
    if (!name || (*name && !strchr(kind->key, '.')) || (is_pool && !pbs_is_built_in(config, name)))
        return;
    struct cs_limit limit = {
        .label = of_server ? cs_format(arena, "server %s", attribute->key)
                           : cs_format(arena, "queue %s %s", stanza->name, attribute->key),
        .kind = kind->kind,
        .resource = cs_intern(arena, model_name(config, name)),
        .used = CS_UNKNOWN,
        .counts_waiting_only = cs_starts_with(kind->key, "queued_jobs_threshold"),
        .each_user = kind->form == EACH_USER,
        .each_group = kind->form == EACH_GROUP,
    };
    if (!of_server)
        cs_names_add(arena, &limit.queues, cs_intern(arena, stanza->name));
    if (is_pool)
        limit.used = pbs_amount(pbs_get_in(stanza, PBS_ASSIGNED, name));
    /* The server's maximum holds only in the queues that have none. */
    if (kind->kind == CS_LIMIT_PER_JOB) {
        limit.set = cs_intern(arena, attribute->key);
        limit.rank = of_server;
    }
    if (kind->form != ENTITIES) {
        add_limit(snapshot, limit, attribute->value);
        return;
    }
    struct cs_names entities =
        cs_names_split(config->collection->scratch, attribute->value, "[], ");
    CS_EACH (entity, entities)
        add_entity(snapshot, limit, *entity);
}

static void add_limits(const struct pbs_config *config, const struct pbs_stanza *stanza)
{
    CS_EACH (attribute, *stanza)
        for (size_t i = 0; i < CS_COUNT_OF(kinds); i++)
            add_attribute(config, stanza, attribute, &kinds[i]);
}

int pbs_read_access(struct cs_collection *collection, struct cs_error *error)
{
    struct pbs_config config;
    if (pbs_config_fetch(collection, &config, error) < 0)
        return -1;
    add_limits(&config, config.server);
    CS_EACH (queue, config.queues)
        add_limits(&config, queue);
    collection->snapshot->access.limits_hidden = config.torque; /* Moab or Maui has its own */
    return 0;
}
