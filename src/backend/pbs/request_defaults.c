/* What the server makes of a new job's attributes: its defaults and conversions. */
#include "pbs.h"

static void set_resource(struct cs_arena *arena, struct pbs_stanza *job, const char *name,
                         const char *value)
{
    pbs_set(arena, job, cs_format(arena, PBS_REQUESTED "%s", name), value);
}

/* The time is left to the matcher, so that a job which sets none can be told of it. */
static void add_defaults(const struct pbs_config *config, const struct pbs_stanza *from,
                         const char *prefix, struct pbs_stanza *job)
{
    bool sized =
        pbs_requested(job, "select") || pbs_requested(job, "nodes") || pbs_requested(job, "procs");
    for (size_t i = 0; from && i < from->count; i++) {
        const char *name = cs_after(from->at[i].key, prefix);
        if (name && !pbs_requested(job, name) && !cs_equal(name, "walltime") &&
            !(sized && pbs_list_has("select,nodes,procs,ncpus", name)) &&
            !(cs_equal(prefix, PBS_MOST) && pbs_list_has("select,place", name)))
            set_resource(config->scratch, job, name, from->at[i].value);
    }
}

static int64_t cores_of_node(const struct pbs_stanza *node)
{
    return cs_product(pbs_count(pbs_get(node, "ppn"), 1),
                      pbs_count(pbs_get(node, "cpp"), pbs_count(pbs_get(node, "ncpus"), 1)));
}

static const char *chunk_of_node(struct cs_arena *arena, const struct pbs_stanza *node,
                                 int64_t factor, int64_t memory)
{
    int64_t count = pbs_count(node->name, 1);
    const char *text = cs_format(arena, "%lld:ncpus=%lld", (long long)CS_MAX(count, 1),
                                 (long long)cs_product(cores_of_node(node), factor));
    if (count < 0)
        text = cs_format(arena, "%s:host=%s", text, node->name);
    if (memory >= 0)
        text = cs_format(arena, "%s:mem=%lldb", text, (long long)memory);
    CS_EACH (resource, *node)
        if (!pbs_list_has("cpp,ncpus", resource->key))
            text = cs_format(arena, "%s:%s=%s", text,
                             cs_equal(resource->key, "ppn") ? "mpiprocs" : resource->key,
                             resource->value ? resource->value : "True");
    return text;
}

/* Pro turns Torque's nodes into scattered chunks, which share the mem and ncpus that the job itself
 * asks for. */
static void convert_nodes(struct cs_arena *arena, const struct pbs_stanza *asked,
                          struct pbs_stanza *job)
{
    struct pbs_stanzas nodes = pbs_chunks(arena, pbs_requested(job, "nodes"));
    struct cs_names chunks = {0};
    int64_t count = 0, cores = 0, memory = pbs_size(pbs_requested(asked, "mem"), CS_UNKNOWN);
    CS_EACH (node, nodes) {
        int64_t copies = CS_MAX(pbs_count(node->name, 1), 1);
        count += copies;
        cores = cs_sum(cores, cs_product(copies, cores_of_node(node)));
    }
    int64_t factor = pbs_count(pbs_requested(asked, "ncpus"), 0) / CS_MAX(cores, 1);
    CS_EACH (node, nodes)
        cs_names_add(arena, &chunks,
                     chunk_of_node(arena, node, CS_MAX(factor, 1),
                                   memory < 0 ? memory : memory / CS_MAX(count, 1)));
    set_resource(arena, job, "select", cs_names_join(arena, chunks, "+"));
    set_resource(arena, job, "place", "scatter");
}

/* Pro turns job-wide resources that nodes have into one chunk, and drops a default place. */
static void convert_plain(const struct pbs_config *config, const struct cs_snapshot *snapshot,
                          const struct pbs_stanza *asked, struct pbs_stanza *job)
{
    const char *chunk = "1";
    CS_EACH (attribute, *job) {
        const char *name = cs_after(attribute->key, PBS_REQUESTED);
        if (name && (pbs_is_per_host(config, name) ||
                     (!config->resources && pbs_is_offered(snapshot, name))))
            chunk = cs_format(config->scratch, "%s:%s=%s", chunk, name, attribute->value);
    }
    set_resource(config->scratch, job, "select", chunk);
    if (!pbs_requested(asked, "place"))
        set_resource(config->scratch, job, "place", "pack");
}

/* Whether these cores are more than any host has, and a whole number of some host's. */
static bool fill_several_hosts(const struct cs_snapshot *snapshot, int64_t cores)
{
    bool divides = false;
    CS_EACH (host, snapshot->hosts.hosts) {
        if (host->cores >= cores)
            return false;
        divides |= host->cores > 0 && cores % host->cores == 0;
    }
    return divides;
}

struct cs_request *pbs_submit(const struct pbs_config *config, const struct cs_snapshot *snapshot,
                              const struct pbs_stanza *asked, const char *queue)
{
    struct cs_arena *arena = config->scratch;
    const struct pbs_stanza *settings = cs_map_get(&config->queues_by_name, queue);
    struct pbs_stanza job = {0};
    CS_EACH (attribute, *asked)
        *CS_PUSH(arena, job) = *attribute;
    pbs_set(arena, &job, "queue", queue);
    add_defaults(config, settings, PBS_DEFAULT, &job);
    add_defaults(config, config->server, PBS_DEFAULT, &job);
    /* On Pro, a job that has no value for a resource is given the most that it could ask for. */
    if (!config->torque) {
        add_defaults(config, settings, PBS_MOST, &job);
        add_defaults(config, config->server, PBS_MOST, &job);
    }
    bool converts = !config->torque && !pbs_requested(&job, "select");
    bool is_plain = converts && !pbs_requested(&job, "nodes");
    if (is_plain)
        convert_plain(config, snapshot, asked, &job);
    else if (converts)
        convert_nodes(arena, asked, &job);
    struct pbs_request totals = pbs_request_complete(config, snapshot, arena, &job, asked);
    pbs_check_bounds(config, &job, totals.request);
    /* Some sites have their users write every job so, and no user can list hooks. */
    if (is_plain && fill_several_hosts(snapshot, totals.cores))
        cs_names_add(arena, &totals.request->unevaluated,
                     cs_format(arena,
                               "ncpus=%lld without select, which no node can hold unless a hook of "
                               "the site's splits it",
                               (long long)totals.cores));
    return totals.request;
}
