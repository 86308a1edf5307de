/* The hosts part: vnodes added up to hosts. */
#include "pbs.h"

/* The vnodes of one host. */
struct group {
    struct pbs_vnode *first, *last;
    size_t index; /* of its host */
};

/* A host with several vnodes usually has one more, with no cores, whose state binds no job. */
static bool counts(const struct pbs_vnode *vnode, const struct cs_host *host)
{
    return vnode->cores != 0 || host->cores == 0;
}

/* A vnode that only lacks cores still lends its memory and GPUs to a chunk on its siblings. */
static bool is_closed(const struct pbs_vnode *vnode)
{
    return vnode->cause != CS_OPEN && vnode->cause != CS_CAUSE_FULL;
}

/* Vnodes often leave out what they have none of. */
static int64_t sum_of_known(int64_t a, int64_t b)
{
    return a < 0 || b < 0 ? CS_MAX(a, b) : cs_sum(a, b);
}

static void add_counts(const struct group *group, struct cs_host *host)
{
    host->cores = 0;
    for (const struct pbs_vnode *vnode = group->first; vnode; vnode = vnode->next) {
        host->cores = cs_sum(host->cores, vnode->cores);
        host->cores_used += vnode->used;
        host->cores_reserved += vnode->reserved;
        host->occupied |= vnode->occupied;
        host->memory_total = sum_of_known(host->memory_total, vnode->memory);
        host->load = CS_MAX(host->load, vnode->load);
    }
    host->cpus = host->cores;
    host->memory_installed = host->memory_total;
}

/* The host is closed if its open vnodes have no core to give; else the closed ones are set
 * aside. */
static void judge(const struct group *group, struct cs_host *host)
{
    enum cs_cause worst = CS_OPEN;
    int64_t open_idle = 0, closed_idle = 0;
    for (const struct pbs_vnode *vnode = group->first; vnode; vnode = vnode->next) {
        if (!counts(vnode, host))
            continue;
        *(vnode->cause == CS_OPEN ? &open_idle : &closed_idle) += pbs_vnode_idle(vnode);
        /* A vnode that is simply full does not close its host. */
        if (vnode->cause != CS_CAUSE_FULL || pbs_vnode_idle(vnode))
            worst = CS_MAX(worst, vnode->cause);
    }
    if (open_idle) {
        host->part_cause = worst;
        host->cores_closed = closed_idle;
    } else {
        host->cause = worst;
    }
    for (const struct pbs_vnode *vnode = group->first; vnode; vnode = vnode->next) {
        bool withheld = open_idle && is_closed(vnode) && vnode->memory_free > 0;
        host->memory_free = sum_of_known(host->memory_free, withheld ? 0 : vnode->memory_free);
        if (vnode->use_unread && !open_idle)
            host->cores_used = CS_UNKNOWN;
    }
}

static void describe(const struct pbs_config *config, const struct group *group,
                     struct cs_host *host)
{
    struct cs_arena *arena = config->collection->snapshot->info[CS_HOSTS].arena;
    struct cs_arena *scratch = config->collection->scratch;
    struct cs_names states = {0}, remarks = {0};
    const char *note = NULL;
    for (const struct pbs_vnode *vnode = group->first; vnode; vnode = vnode->next) {
        const char *state = pbs_get(vnode->stanza, "state");
        const char *own = pbs_get(vnode->stanza, config->torque ? "note" : "comment");
        if (own && *own && (!note || is_closed(vnode)))
            note = own;
        if (!state || !counts(vnode, host))
            continue;
        struct cs_names words = cs_names_split(scratch, state, ", ");
        CS_EACH (word, words)
            cs_names_add_once(scratch, &states, *word);
        if (host->part_cause != CS_OPEN && is_closed(vnode))
            cs_names_add(scratch, &remarks,
                         cs_format(scratch, "%s is %s", vnode->stanza->name, state));
        if (vnode->cause >= CS_CAUSE_ADMIN && vnode->cause == host->cause)
            host->closed_at = pbs_date(config->collection->source,
                                       pbs_get(vnode->stanza, "last_state_change_time"));
    }
    if (note)
        cs_names_add(scratch, &remarks, note);
    if (host->cause > CS_CAUSE_ADMIN && cs_names_has(states, "offline"))
        cs_names_add(scratch, &remarks, "also offline");
    host->state = cs_intern(arena, cs_join_or_null(scratch, states, ","));
    host->detail = cs_intern(arena, cs_join_or_null(scratch, remarks, "; "));
}

static void add_equipment(const struct pbs_config *config, const struct group *group,
                          struct cs_host *host)
{
    struct cs_arena *arena = config->collection->snapshot->info[CS_HOSTS].arena;
    host->features = cs_names_split(arena, pbs_get(group->first->stanza, "properties"), ", ");
    for (const struct pbs_vnode *vnode = group->first; vnode; vnode = vnode->next) {
        bool set_aside = host->part_cause != CS_OPEN && is_closed(vnode);
        pbs_add_resources(config, vnode->stanza, set_aside, &host->resources);
        if (!vnode->gpus)
            continue;
        struct cs_gpus *gpus = cs_gpus_add(arena, host, pbs_gpu_type(vnode->stanza, PBS_AVAILABLE),
                                           vnode->gpus, vnode->gpus_used);
        gpus->reserved += vnode->gpus_reserved;
        if (set_aside && vnode->gpus_used >= 0)
            gpus->closed += CS_MAX(vnode->gpus - vnode->gpus_used - vnode->gpus_reserved, 0);
    }
}

/* A queue that a host serves. All are counted before any becomes an instance, since instances up to
 * the limit would take gigabytes. */
struct service {
    uint32_t queue;
    int64_t room;
};

struct services {
    struct service *at;
    size_t count;
};

static struct services services_of(const struct pbs_config *config,
                                   const struct pbs_mapping *mappings, const struct group *group,
                                   const struct cs_host *host)
{
    struct services services = {0};
    for (size_t queue = 0; queue < config->queues.count; queue++) {
        bool some = false, all = true;
        int64_t room = 0;
        for (const struct pbs_vnode *vnode = group->first; vnode; vnode = vnode->next) {
            if (!counts(vnode, host))
                continue;
            bool serves = pbs_serves(&mappings[queue], vnode->stanza);
            some |= serves;
            all &= serves;
            if (serves && vnode->cause == CS_OPEN)
                room += pbs_vnode_idle(vnode);
        }
        if (some)
            *CS_PUSH(config->collection->scratch, services) =
                (struct service){(uint32_t)queue, all ? CS_UNLIMITED : room};
    }
    return services;
}

static void add_instances(const struct pbs_config *config, const struct pbs_mapping *mappings,
                          const struct cs_map *groups)
{
    struct cs_snapshot *snapshot = config->collection->snapshot;
    struct cs_host *hosts = snapshot->hosts.hosts.at;
    size_t count = snapshot->hosts.hosts.count;
    struct services *services = CS_NEW(config->collection->scratch, struct services, count);
    for (size_t i = 0; i < count; i++) {
        services[i] = services_of(config, mappings, cs_map_get(groups, hosts[i].name), &hosts[i]);
        if (!cs_count_members(config->collection, services[i].count))
            return;
    }
    for (size_t i = 0; i < count; i++)
        CS_EACH (service, services[i])
            cs_instance_add(snapshot->info[CS_HOSTS].arena, &hosts[i], service->queue)->room =
                service->room;
}

/* A reservation's queue has its reserved cores only, and none of those that are free. */
static void add_reserved_instances(const struct pbs_config *config, const struct cs_map *groups)
{
    struct cs_snapshot *snapshot = config->collection->snapshot;
    struct cs_arena *arena = snapshot->info[CS_HOSTS].arena;
    CS_EACH (reservation, snapshot->hosts.reservations) {
        const struct pbs_stanza *queue = cs_map_get(&config->queues_by_name, reservation->id);
        if (!queue)
            continue;
        const char *detail = cs_format(arena, "reservation %s", reservation->name);
        CS_EACH (reserved, reservation->hosts) {
            const struct group *group = cs_map_get(groups, reserved->host);
            struct cs_instance *instance =
                cs_instance_add(arena, &snapshot->hosts.hosts.at[group->index],
                                (size_t)(queue - config->queues.at));
            instance->cause = CS_CAUSE_RESERVED;
            instance->detail = detail;
        }
    }
}

/* Without pbs_rstat, the nodes still name the reservations that they are in. */
static void add_unread_reservations(const struct pbs_config *config, const struct group *group,
                                    struct cs_host *host)
{
    struct cs_names ids = {0};
    for (const struct pbs_vnode *vnode = group->first; vnode; vnode = vnode->next) {
        struct cs_names named =
            cs_names_split(config->scratch, pbs_get(vnode->stanza, "resv"), ", ");
        CS_EACH (name, named)
            cs_names_add_once(config->scratch, &ids, cs_before(config->scratch, *name, "."));
    }
    CS_EACH (id, ids) {
        const struct pbs_stanza *queue = cs_map_get(&config->queues_by_name, *id);
        if (queue && pbs_is_reservation_queue(config, *id))
            cs_instance_add(config->collection->snapshot->info[CS_HOSTS].arena, host,
                            (size_t)(queue - config->queues.at))
                ->cause = CS_CAUSE_RESERVED;
    }
}

/* A queue that the configuration lacks, or that came between qstat -Qf and pbsnodes. Neither
 * lasts: the configuration is made from qstat -Qf, and a queue with nodes cannot be deleted. */
static bool has_new_queue(const struct pbs_config *config, struct pbs_stanzas nodes)
{
    struct pbs_config known = pbs_config_recall(config->scratch, config->collection->snapshot);
    CS_EACH (queue, config->queues)
        if (!cs_map_get(&known.queues_by_name, queue->name))
            return true;
    CS_EACH (node, nodes)
        if (pbs_get(node, "queue") && !cs_map_get(&config->queues_by_name, pbs_get(node, "queue")))
            return true;
    return false;
}

static void gather(const struct pbs_config *config, struct pbs_vnode *vnode, struct cs_map *groups)
{
    struct cs_snapshot *snapshot = config->collection->snapshot;
    struct cs_arena *scratch = config->collection->scratch;
    if (vnode->unreadable)
        cs_part_warn(snapshot, CS_HOSTS, "pbsnodes, line %zu: cannot read %s; it counts as closed",
                     vnode->stanza->line, vnode->stanza->name);
    struct group *group = cs_map_get(groups, vnode->host);
    if (group) {
        group->last = group->last->next = vnode;
        return;
    }
    group = CS_NEW(scratch, struct group, 1);
    *group = (struct group){vnode, vnode, snapshot->hosts.hosts.count};
    cs_map_put(scratch, groups, vnode->host, group);
    cs_host_add(snapshot->info[CS_HOSTS].arena, &snapshot->hosts, vnode->host);
}

int pbs_read_hosts(struct cs_collection *collection, struct cs_error *error)
{
    struct cs_hosts_part *part = &collection->snapshot->hosts;
    struct pbs_config config;
    struct pbs_stanzas nodes;
    if (pbs_config_fetch(collection, &config, error) < 0 ||
        pbs_ask_nodes(&config, &nodes, error) < 0)
        return -1;
    struct cs_map vnodes = {0}, groups = {0};
    CS_EACH (node, nodes) {
        if (cs_map_get(&vnodes, node->name))
            continue;
        struct pbs_vnode *vnode = CS_NEW(collection->scratch, struct pbs_vnode, 1);
        *vnode = pbs_vnode_read(&config, node);
        cs_map_put(collection->scratch, &vnodes, node->name, vnode);
        gather(&config, vnode, &groups);
    }
    const struct pbs_mapping *mappings = pbs_add_queues(&config, nodes);
    pbs_add_reservations(&config, &vnodes);
    pbs_add_resources(&config, config.server, false, &part->resources);
    CS_EACH (host, part->hosts) {
        const struct group *group = cs_map_get(&groups, host->name);
        add_counts(group, host);
        judge(group, host);
        describe(&config, group, host);
        add_equipment(&config, group, host);
    }
    add_instances(&config, mappings, &groups);
    add_reserved_instances(&config, &groups);
    if (part->reservations_hidden)
        CS_EACH (host, part->hosts)
            add_unread_reservations(&config, cs_map_get(&groups, host->name), host);
    collection->saw_change = has_new_queue(&config, nodes);
    if (pbs_is_unscheduled(&config, NULL))
        cs_part_warn(collection->snapshot, CS_HOSTS,
                     "scheduling is switched off on the server, so no job starts");
    return 0;
}
