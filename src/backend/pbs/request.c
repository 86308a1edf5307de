/* What a job asks for. A chunk of Pro's select, or a node of Torque's nodes, is a task. */
#include <string.h>
#include <strings.h>

#include "pbs.h"

struct builder {
    const struct pbs_config *config;
    const struct pbs_stanza *job, *queue;
    struct cs_arena *arena, *scratch;
    struct cs_request *request;
    struct pbs_request totals;
    bool inexact; /* the request cannot hold all that a chunk asks for */
};

static const char *requested(const struct builder *builder, const char *name)
{
    return pbs_requested(builder->job, name);
}

static void cannot_evaluate(struct builder *builder, const char *name)
{
    const char *value = requested(builder, name);
    if (value)
        cs_names_add_once(builder->arena, &builder->request->unevaluated,
                          cs_format(builder->arena, "%s=%s", name, value));
}

static void add_need(struct builder *builder, const char *name, const char *text, enum cs_per per)
{
    bool is_false = strcasecmp(text, "false") == 0;
    *CS_PUSH(builder->arena, builder->request->needs) = (struct cs_need){
        .name = cs_intern(builder->arena, name),
        .text = pbs_is_true(text) ? "True" : cs_intern(builder->arena, text),
        .amount = pbs_amount_of(builder->config, name, text),
        .per = per,
        /* A node that does not list a flag has it false: see pbs_request_complete(). */
        .test = is_false ? CS_NEED_UNTESTED : CS_NEED_AT_MOST};
}

/* Chunks that differ get the least, so that no job is called impossible for what it did not ask. */
static void add_tasks(struct builder *builder, int64_t count, int64_t cores, int64_t gpus,
                      int64_t memory)
{
    struct cs_request *request = builder->request;
    bool first = !request->tasks;
    count = CS_MAX(count, 1);
    cores = CS_MAX(cores, 0);
    gpus = CS_MAX(gpus, 0);
    builder->totals.chunks_differ |= !first && (cores != request->cores_per_task ||
                                                gpus != request->gpus || memory != request->memory);
    request->tasks = CS_MIN(request->tasks + count, CS_MAX_COUNT);
    request->cores_per_task = first ? cores : CS_MIN(request->cores_per_task, cores);
    request->gpus = first ? gpus : CS_MIN(request->gpus, gpus);
    request->memory = first ? memory : CS_MIN(request->memory, memory);
    builder->totals.cores = cs_sum(builder->totals.cores, count * cores);
    builder->totals.gpus = cs_sum(builder->totals.gpus, count * gpus);
    builder->totals.memory = cs_sum(builder->totals.memory, cs_product(count, memory));
}

static void keep_to_hosts(struct builder *builder, struct cs_names hosts, size_t chunks)
{
    struct cs_names distinct = {0};
    cs_names_sort(hosts);
    CS_EACH (host, hosts)
        if (host == hosts.at || !cs_equal(host[-1], *host))
            cs_names_add(builder->arena, &distinct, cs_intern(builder->arena, *host));
    if (hosts.count == chunks)
        builder->request->hosts_allowed = distinct;
    if (chunks > 1)
        builder->request->hosts_required = distinct;
}

static bool all_ask_for(struct pbs_stanzas chunks, const struct cs_setting *resource)
{
    CS_EACH (chunk, chunks) {
        bool asks = false;
        CS_EACH (own, *chunk)
            asks |= cs_equal(own->key, resource->key) && cs_equal(own->value, resource->value);
        if (!asks)
            return false;
    }
    return true;
}

static size_t count_resources(const struct pbs_config *config, const struct pbs_stanza *chunk)
{
    size_t count = 0;
    CS_EACH (resource, *chunk)
        count += !pbs_is_built_in(config, resource->key) && !cs_equal(resource->key, "ppn");
    return count;
}

static void compare_resources(struct builder *builder, struct pbs_stanzas chunks)
{
    size_t shared = 0;
    CS_EACH (resource, *chunks.at)
        shared += !pbs_is_built_in(builder->config, resource->key) &&
                  !cs_equal(resource->key, "ppn") && all_ask_for(chunks, resource);
    CS_EACH (chunk, chunks)
        builder->totals.chunks_differ |= count_resources(builder->config, chunk) != shared;
}

/* A default that has chosen the queue's nodes adds no need. A job that overrides it may run on
 * other nodes, which a request cannot say. */
static void add_chunk_resource(struct builder *builder, const struct cs_setting *resource)
{
    const char *usual = pbs_node_selector(builder->config, builder->queue, resource->key);
    int64_t amount = pbs_amount_of(builder->config, resource->key, resource->value);
    if (!amount || (amount < 0 && cs_equal(usual, resource->value)))
        return;
    if (amount < 0 && usual)
        builder->inexact = true;
    else
        add_need(builder, resource->key, resource->value, CS_PER_TASK);
}

/* The need stands in for the type on nodes that list several: see pbs_request_complete(). */
static void add_gpu_type(struct builder *builder, const struct cs_setting *resource)
{
    const char *usual = pbs_node_selector(builder->config, builder->queue, resource->key);
    const char *type = builder->request->gpu_type = cs_intern(builder->arena, resource->value);
    builder->inexact |= usual && !cs_equal(usual, type);
    *CS_PUSH(builder->arena, builder->request->needs) =
        (struct cs_need){.name = cs_intern(builder->arena, resource->key),
                         .text = type,
                         .amount = CS_UNKNOWN,
                         .per = CS_PER_TASK,
                         .mirrors = CS_MIRRORS_GPU_TYPE};
}

static void add_defaults(struct cs_arena *arena, struct pbs_stanza *chunk,
                         const struct pbs_stanza *from)
{
    for (size_t i = 0; from && i < from->count; i++) {
        const char *name = cs_after(from->at[i].key, PBS_DEFAULT_CHUNK);
        if (name && !pbs_get(chunk, name))
            *CS_PUSH(arena, *chunk) = (struct cs_setting){name, from->at[i].value};
    }
}

struct pbs_stanzas pbs_chunks_of(const struct pbs_config *config, const struct pbs_stanza *job)
{
    const char *select = pbs_requested(job, "select");
    if (!select)
        return pbs_chunks(config->scratch, pbs_requested(job, "nodes"));
    struct pbs_stanzas chunks = pbs_chunks(config->scratch, select);
    CS_EACH (chunk, chunks) {
        add_defaults(config->scratch, chunk,
                     cs_map_get(&config->queues_by_name, pbs_get(job, "queue")));
        add_defaults(config->scratch, chunk, config->server);
    }
    return chunks;
}

static void read_select(struct builder *builder, struct pbs_stanzas chunks)
{
    const struct pbs_config *config = builder->config;
    size_t written = pbs_chunks(builder->scratch, requested(builder, "select")).at->count;
    struct cs_names hosts = {0};
    CS_EACH (chunk, chunks) {
        add_tasks(builder, pbs_count(chunk->name, 1), pbs_count(pbs_get(chunk, "ncpus"), 1),
                  pbs_count(pbs_get(chunk, config->gpu_resource), 0),
                  pbs_size(pbs_get(chunk, "mem"), CS_UNKNOWN));
        const char *host = pbs_get(chunk, "host");
        if (host || (host = cs_before(builder->scratch, pbs_get(chunk, "vnode"), "[")))
            cs_names_add(builder->scratch, &hosts, host);
        builder->inexact |= pbs_get(chunk, "vnode") && !cs_equal(pbs_get(chunk, "vnode"), host);
    }
    keep_to_hosts(builder, hosts, chunks.count);
    const char *gpu_type = builder->request->gpus ? pbs_gpu_type(chunks.at, "") : NULL;
    CS_EACH (resource, *chunks.at) {
        if (!resource->value || pbs_is_built_in(config, resource->key) ||
            !all_ask_for(chunks, resource))
            continue;
        (resource->value == gpu_type ? add_gpu_type : add_chunk_resource)(builder, resource);
        if (resource < chunks.at->at + written)
            cs_names_add_once(builder->arena, &builder->request->flags,
                              cs_intern(builder->arena, resource->key));
    }
}

static void read_nodes(struct builder *builder, struct pbs_stanzas chunks)
{
    struct cs_request *request = builder->request;
    struct cs_names hosts = {0}, properties = {0};
    CS_EACH (chunk, chunks) {
        int64_t count = pbs_count(chunk->name, 1);
        if (count < 0)
            cs_names_add(builder->scratch, &hosts, chunk->name);
        add_tasks(builder, count, pbs_count(pbs_get(chunk, "ppn"), 1),
                  pbs_count(pbs_get(chunk, builder->config->gpu_resource), 0), CS_UNKNOWN);
    }
    keep_to_hosts(builder, hosts, chunks.count);
    request->nodes = request->tasks;
    /* The words that set a GPU's mode stand among the properties. */
    CS_EACH (resource, *chunks.at)
        if (!resource->value && all_ask_for(chunks, resource) &&
            !pbs_list_has("default,shared,exclusive,exclusive_process,exclusive_thread,reseterr",
                          resource->key))
            cs_names_add(builder->scratch, &properties, resource->key);
    if (properties.count)
        request->features =
            cs_intern(builder->arena, cs_names_join(builder->scratch, properties, "&"));
}

/* With neither select nor nodes: Torque's -L, procs or ncpus. */
static void read_plain(struct builder *builder)
{
    const struct pbs_stanza *job = builder->job;
    const char *tasks = pbs_get(job, "req_information.task_count.0");
    if (tasks)
        add_tasks(builder, pbs_count(tasks, 1),
                  pbs_count(pbs_get(job, "req_information.lprocs.0"), 1),
                  pbs_count(pbs_get(job, "req_information.gpus.0"), 0),
                  pbs_size(pbs_get(job, "req_information.memory.0"), CS_UNKNOWN));
    else
        add_tasks(builder, pbs_count(requested(builder, "procs"), 1),
                  pbs_count(requested(builder, "ncpus"), 1),
                  pbs_count(requested(builder, builder->config->gpu_resource), 0), CS_UNKNOWN);
}

static void read_job_memory(struct builder *builder)
{
    struct cs_request *request = builder->request;
    int64_t whole = pbs_size(requested(builder, "mem"), CS_UNKNOWN);
    int64_t per_core =
        builder->config->torque ? pbs_size(requested(builder, "pmem"), CS_UNKNOWN) : CS_UNKNOWN;
    if (request->memory >= 0)
        return;
    builder->totals.memory = whole >= 0 ? whole : cs_product(per_core, builder->totals.cores);
    /* Beside a select it is only a default, which counts against limits and takes nothing. */
    if (requested(builder, "select"))
        return;
    request->memory = whole >= 0 ? whole : per_core;
    request->memory_per = whole >= 0 ? CS_PER_JOB : CS_PER_CORE;
}

/* A job's own group replaces the node_group_key of its queue or the server. */
static void read_placement_sets(struct builder *builder, const char *keys)
{
    struct cs_request *request = builder->request;
    if (!keys && pbs_is_true(pbs_get(builder->config->server, "node_group_enable")))
        keys = pbs_inherited(builder->config, builder->queue, "", "node_group_key");
    struct cs_names names = cs_names_split(builder->arena, request->tasks > 1 ? keys : NULL, ", ");
    CS_EACH (name, names)
        if (pbs_is_built_in(builder->config, *name))
            cs_names_add(builder->arena, &request->conditions,
                         cs_format(builder->arena, "grouping by %s", *name));
        else
            cs_names_add(builder->arena, &request->grouped_by, *name);
}

static void read_placement(struct builder *builder)
{
    struct cs_request *request = builder->request;
    struct cs_names words = cs_names_split(builder->scratch, requested(builder, "place"), ":");
    if (cs_names_has(words, "scatter"))
        request->nodes = request->tasks;
    const char *group = NULL;
    CS_EACH (word, words)
        if (cs_after(*word, "group="))
            group = cs_after(*word, "group=");
        else if (!pbs_list_has("free,pack,scatter,excl,exclhost,shared", *word) &&
                 (request->tasks > 1 || !cs_equal(*word, "vscatter")))
            cannot_evaluate(builder, "place");
    read_placement_sets(builder, group);
    if (cs_names_has(words, "pack"))
        request->nodes_max = 1;
    request->exclusive = cs_names_has(words, "excl") || cs_names_has(words, "exclhost") ||
                         pbs_is_true(pbs_get(builder->job, "node_exclusive")) ||
                         cs_equal(requested(builder, "naccesspolicy"), "singlejob");
}

static void read_pools(struct builder *builder)
{
    CS_EACH (attribute, *builder->job) {
        const char *name = cs_after(attribute->key, PBS_REQUESTED);
        if (name && !pbs_is_built_in(builder->config, name) && pbs_amount(attribute->value) > 0 &&
            pbs_inherited(builder->config, builder->queue, PBS_AVAILABLE, name))
            add_need(builder, name, attribute->value, CS_PER_JOB);
    }
}

/* What Torque only passes on to Moab or Maui. */
static void read_extensions(struct builder *builder)
{
    static const char *const names[] = {"advres",  "feature",   "gres",     "hostlist", "mics",
                                        "nodeset", "partition", "software", "tpn"};
    for (size_t i = 0; i < CS_COUNT_OF(names); i++)
        cannot_evaluate(builder, names[i]);
    const char *extension = pbs_get(builder->job, "x");
    if (extension)
        cs_names_add(builder->arena, &builder->request->unevaluated,
                     cs_format(builder->arena, "x=%s", extension));
    if (pbs_get(builder->job, "req_information.task_count.1"))
        cs_names_add(builder->arena, &builder->request->unevaluated, "several -L requests");
}

struct pbs_request pbs_request_read(const struct pbs_config *config, struct cs_arena *arena,
                                    const struct pbs_stanza *job)
{
    struct cs_request *request = cs_request_new(arena);
    const char *queue = cs_intern(arena, pbs_get(job, "queue"));
    struct builder builder = {
        .config = config,
        .job = job,
        .queue = cs_map_get(&config->queues_by_name, queue),
        .arena = arena,
        .scratch = config->scratch,
        .request = request,
        .totals.request = request,
    };
    request->tasks = 0;
    request->memory_per = request->gpus_per = CS_PER_TASK;
    const char *select = requested(&builder, "select");
    struct pbs_stanzas chunks = pbs_chunks_of(config, job);
    if (chunks.count) {
        (select ? read_select : read_nodes)(&builder, chunks);
        compare_resources(&builder, chunks);
    } else {
        read_plain(&builder);
    }
    if (builder.inexact)
        cannot_evaluate(&builder, "select");
    if (config->torque)
        read_extensions(&builder);
    read_job_memory(&builder);
    read_placement(&builder);
    read_pools(&builder);

    if (queue)
        cs_names_add(arena, &request->queues, queue);
    if (pbs_is_reservation_queue(config, queue))
        request->reservation = queue;
    request->time_limit = pbs_duration(requested(&builder, "walltime"), CS_UNKNOWN);
    /* A job that shrinks to fit is given its walltime when it starts. */
    request->least_time = CS_MAX(pbs_duration(requested(&builder, "min_walltime"), 0), 0);
    if (request->least_time && request->time_limit < 0)
        request->time_limit = pbs_duration(requested(&builder, "max_walltime"), CS_UNKNOWN);
    request->qos = cs_intern(arena, requested(&builder, "qos"));
    const char *project = pbs_get(job, "project");
    request->account = cs_intern(arena, project && !cs_equal(project, "_pbs_project_default")
                                            ? project
                                            : pbs_get(job, "Account_Name"));
    const char *group = pbs_get(job, "group_list");
    if (group && *group && !strpbrk(group, "@,"))
        request->group = cs_intern(arena, group);
    if (builder.totals.gpus)
        cs_names_add_once(arena, &request->flags, "gpu");
    cs_names_sort(request->flags);
    return builder.totals;
}
