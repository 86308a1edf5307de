/* Queues, and which nodes serve them. */
#include <string.h>
#include <strings.h>

#include "pbs.h"

bool pbs_is_reservation_queue(const struct pbs_config *config, const char *name)
{
    if (config->torque || !name || !*name || !strchr("RSM", *name) || !name[1] ||
        name[1 + cs_digits_at(name + 1)])
        return false;
    /* An ordinary queue may have such a name, but a reservation's is always limited to its size. */
    return pbs_get_in(cs_map_get(&config->queues_by_name, name), PBS_AVAILABLE, "ncpus");
}

static int64_t backlog(const struct pbs_stanza *stanza)
{
    static const char *const waiting[] = {"Transit:", "Queued:", "Held:", "Waiting:"};
    const char *counts = pbs_get(stanza, "state_count");
    int64_t jobs = counts ? 0 : CS_UNKNOWN;
    for (size_t i = 0; i < CS_COUNT_OF(waiting); i++)
        jobs = cs_sum(jobs, pbs_labelled_count(counts, waiting[i]));
    return jobs;
}

static void add_queue(const struct pbs_config *config, const struct pbs_stanza *stanza)
{
    struct cs_snapshot *snapshot = config->collection->snapshot;
    struct cs_arena *arena = snapshot->info[CS_HOSTS].arena;
    struct cs_queue *queue = cs_queue_add(arena, &snapshot->hosts, stanza->name);
    queue->accepting = pbs_is_true(pbs_get(stanza, "enabled"));
    queue->dispatching = pbs_is_true(pbs_get(stanza, "started"));
    queue->state = cs_format(arena, "%s, %s", queue->accepting ? "enabled" : "disabled",
                             queue->dispatching ? "started" : "stopped");
    queue->is_default = cs_equal(pbs_get(config->server, "default_queue"), stanza->name);
    queue->routed_only = pbs_is_true(pbs_get(stanza, "from_route_only"));
    int64_t priority = pbs_count(pbs_get(stanza, "Priority"), 0);
    queue->tier = CS_MAX(priority, 0);
    queue->time_limit =
        pbs_duration(pbs_inherited(config, stanza, PBS_MOST, "walltime"), CS_UNLIMITED);
    queue->default_time =
        pbs_duration(pbs_inherited(config, stanza, "resources_default.", "walltime"), CS_UNKNOWN);
    queue->max_nodes = pbs_count(pbs_inherited(config, stanza, PBS_MOST, "nodect"), CS_UNLIMITED);
    /* The job list is the better count: state_count leaves out an array's waiting members. */
    if (pbs_hides_jobs(config))
        queue->pending_jobs = backlog(stanza);
    queue->routes_to = cs_names_split(arena, pbs_get(stanza, "route_destinations"), ", ");
    if (pbs_is_unscheduled(config, stanza) && !queue->routes_to.count)
        cs_names_add(arena, &queue->terms, PBS_UNSCHEDULED);
    pbs_add_access(arena, config->server, false, &queue->access);
    pbs_add_access(arena, stanza,
                   pbs_is_true(pbs_get(stanza, "acl_logic_or")) ||
                       pbs_is_true(pbs_get(config->server, "acl_logic_or")),
                   &queue->access);
    pbs_add_resources(config, stanza, false, &queue->resources);
}

static void add_chunk_needs(const struct pbs_config *config, const struct pbs_stanza *queue,
                            const struct pbs_stanza *from, struct pbs_mapping *mapping)
{
    struct cs_arena *scratch = config->collection->scratch;
    CS_EACH (attribute, *from) {
        const char *name = cs_after(attribute->key, PBS_DEFAULT_CHUNK);
        if (name && pbs_amount_of(config, name, attribute->value) < 0 &&
            !pbs_list_has("mem,vmem", name) &&
            pbs_node_selector(config, queue, name) == attribute->value)
            *CS_PUSH(scratch, mapping->needs) =
                (struct cs_setting){cs_format(scratch, PBS_AVAILABLE "%s", name), attribute->value};
    }
}

static struct pbs_mapping mapping_of(const struct pbs_config *config,
                                     const struct pbs_stanza *queue, const struct cs_map *bound)
{
    struct cs_arena *scratch = config->collection->scratch;
    const char *type = pbs_get(queue, "queue_type");
    struct pbs_mapping mapping = {
        .queue = queue->name,
        .partition = pbs_partition_of(queue),
        .has_no_nodes = (type && strncasecmp(type, "r", 1) == 0) ||
                        pbs_is_reservation_queue(config, queue->name),
        .has_bound_nodes = cs_map_get(bound, queue->name),
    };
    add_chunk_needs(config, queue, queue, &mapping);
    add_chunk_needs(config, queue, config->server, &mapping);
    struct cs_names properties =
        cs_names_split(scratch, pbs_get(queue, "resources_default.neednodes"), ":");
    CS_EACH (property, properties)
        if (!strchr(*property, '=') && pbs_count(*property, 0) < 0)
            *CS_PUSH(scratch, mapping.needs) = (struct cs_setting){"properties", *property};
    return mapping;
}

struct pbs_mapping *pbs_add_queues(const struct pbs_config *config, struct pbs_stanzas nodes)
{
    struct cs_arena *scratch = config->collection->scratch;
    struct cs_map bound = {0};
    CS_EACH (node, nodes)
        if (pbs_get(node, "queue"))
            cs_map_put(scratch, &bound, pbs_get(node, "queue"), node);
    struct pbs_mapping *mappings = CS_NEW(scratch, struct pbs_mapping, config->queues.count);
    CS_EACH (queue, config->queues) {
        add_queue(config, queue);
        mappings[queue - config->queues.at] = mapping_of(config, queue, &bound);
    }
    return mappings;
}

static bool satisfies(const char *offered, const char *needed)
{
    /* A flag that is not set is false. */
    if (strcasecmp(needed, "false") == 0)
        return !pbs_is_true(offered);
    return pbs_list_has(offered, needed) || (pbs_is_true(needed) && pbs_is_true(offered));
}

bool pbs_serves(const struct pbs_mapping *mapping, const struct pbs_stanza *node)
{
    const char *bound_to = pbs_get(node, "queue");
    if (mapping->has_no_nodes || !cs_equal(mapping->partition, pbs_partition_of(node)) ||
        ((bound_to || mapping->has_bound_nodes) && !cs_equal(bound_to, mapping->queue)))
        return false;
    CS_EACH (need, mapping->needs)
        if (!satisfies(pbs_get(node, need->key), need->value))
            return false;
    return true;
}
