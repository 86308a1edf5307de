/* A new job: qsub's options for a request, and what a --fit spec becomes. */
#include <string.h>

#include "pbs.h"

struct pbs_formatter pbs_formatter_of(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                      const struct cs_request *request)
{
    return (struct pbs_formatter){pbs_config_recall(arena, snapshot), snapshot, arena, request,
                                  pbs_written(arena, request),        {0}};
}

static void put(struct pbs_formatter *formatter, const char *name, const char *value)
{
    *CS_PUSH(formatter->arena, formatter->job) =
        (struct cs_setting){cs_format(formatter->arena, PBS_REQUESTED "%s", name), value};
}

static const char *type_resource(const struct cs_snapshot *snapshot)
{
    CS_EACH (host, snapshot->hosts.hosts)
        if (host->gpus.count && cs_resource_find(host->resources, "gpu_type") &&
            !cs_resource_find(host->resources, "gpu_model"))
            return "gpu_type";
    return "gpu_model";
}

/* What follows a chunk's count. */
static const char *chunk_text(const struct pbs_formatter *formatter)
{
    struct cs_arena *arena = formatter->arena;
    const struct cs_request *request = formatter->request;
    bool torque = formatter->config.torque;
    long long cores = request->cores_per_task;
    const char *text = cs_format(arena, torque ? ":ppn=%lld" : ":ncpus=%lld", cores);
    struct pbs_stanzas before =
        pbs_chunks(arena, pbs_get(&formatter->written, PBS_REQUESTED "select"));
    for (size_t i = 0; before.count && i < before.at->count; i++) {
        const struct cs_setting *resource = &before.at->at[i];
        long long count = pbs_count(resource->value, 1);
        if (pbs_list_has("mpiprocs,ompthreads", resource->key))
            text = cs_format(arena, "%s:%s=%lld", text, resource->key, CS_MIN(count, cores));
    }
    if (!torque && request->memory >= 0 && request->memory_per == CS_PER_TASK)
        text = cs_format(arena, "%s:mem=%s", text, pbs_size_text(arena, request->memory));
    if (request->gpus > 0)
        text = cs_format(arena, "%s:%s=%lld", text, formatter->config.gpu_resource,
                         (long long)request->gpus);
    if (request->gpu_type)
        text = torque ? cs_format(arena, "%s:%s", text, request->gpu_type)
                      : cs_format(arena, "%s:%s=%s", text, type_resource(formatter->snapshot),
                                  request->gpu_type);
    struct cs_names features = cs_names_split(arena, request->features, "&()");
    CS_EACH (feature, features)
        text = cs_format(arena, "%s:%s%s", text, *feature, torque ? "" : "=True");
    CS_EACH (need, request->needs)
        if (need->per != CS_PER_JOB)
            text = cs_format(arena, "%s:%s=%s", text, need->name, need->text);
    return text;
}

static void put_chunks(struct pbs_formatter *formatter)
{
    struct cs_arena *arena = formatter->arena;
    const struct cs_request *request = formatter->request;
    bool torque = formatter->config.torque;
    const char *key = torque ? "nodes" : "select", *chunk = chunk_text(formatter);
    struct cs_names chunks = {0};
    struct cs_names hosts =
        request->hosts_required.count ? request->hosts_required : request->hosts_allowed;
    long long left = request->tasks;
    CS_EACH (host, hosts) {
        bool takes_rest = request->hosts_allowed.count && host == &hosts.at[hosts.count - 1];
        long long count = takes_rest && !torque ? CS_MAX(left, 1) : 1;
        cs_names_add(arena, &chunks,
                     torque ? cs_format(arena, "%s%s", *host, chunk)
                            : cs_format(arena, "%lld%s:host=%s", count, chunk, *host));
        left -= count;
    }
    if (left > 0)
        cs_names_add(arena, &chunks, cs_format(arena, "%lld%s", left, chunk));
    if (request->parts.count && pbs_requested(&formatter->written, key))
        put(formatter, key, pbs_requested(&formatter->written, key));
    else if (torque && !request->nodes && !hosts.count && cs_equal(chunk, ":ppn=1"))
        put(formatter, "procs", cs_format(arena, "%lld", left));
    else
        put(formatter, key, cs_names_join(arena, chunks, "+"));
    if (torque && request->memory >= 0)
        put(formatter, request->memory_per == CS_PER_CORE ? "pmem" : "mem",
            pbs_size_text(arena, request->memory_per == CS_PER_TASK
                                     ? cs_product(request->memory, request->tasks)
                                     : request->memory));
}

static const char *place_text(const struct pbs_formatter *formatter)
{
    const struct cs_request *request = formatter->request;
    const char *before = pbs_get(&formatter->written, PBS_REQUESTED "place");
    const char *spread = request->tasks == 1       ? "free"
                         : request->nodes > 1      ? "scatter"
                         : request->nodes_max == 1 ? "pack"
                                                   : "free";
    const char *group = before ? strstr(before, "group=") : NULL;
    if (group)
        spread =
            cs_format(formatter->arena, "%s:%s", spread, cs_before(formatter->arena, group, ":"));
    if (!request->exclusive)
        return spread;
    return cs_format(formatter->arena, "%s:%s", spread,
                     before && !strstr(before, "exclhost") ? "excl" : "exclhost");
}

static void put_time(struct pbs_formatter *formatter)
{
    int64_t time = formatter->request->time_limit;
    if (time >= 0 && time != CS_UNLIMITED)
        put(formatter, "walltime", cs_clock_text(formatter->arena, time));
}

static void put_request(struct pbs_formatter *formatter)
{
    struct cs_arena *arena = formatter->arena;
    const struct cs_request *request = formatter->request;
    put_chunks(formatter);
    if (!formatter->config.torque && !cs_equal(place_text(formatter), "free"))
        put(formatter, "place", place_text(formatter));
    if (formatter->config.torque && request->exclusive)
        *CS_PUSH(arena, formatter->job) = (struct cs_setting){"node_exclusive", "True"};
    put_time(formatter);
    CS_EACH (need, request->needs)
        if (need->per == CS_PER_JOB)
            put(formatter, need->name, need->text);
    if (request->qos)
        put(formatter, "qos", request->qos);
    if (request->group)
        *CS_PUSH(arena, formatter->job) = (struct cs_setting){"group_list", request->group};
    bool is_project = cs_equal(pbs_get(&formatter->written, "project"), request->account);
    if (request->account)
        *CS_PUSH(arena, formatter->job) =
            (struct cs_setting){is_project ? "project" : "Account_Name", request->account};
}

static void add_options(const struct pbs_formatter *formatter, struct cs_names *words)
{
    struct cs_arena *arena = formatter->arena;
    CS_EACH (attribute, formatter->job) {
        const char *name = cs_after(attribute->key, PBS_REQUESTED);
        if (name)
            cs_add_option(arena, words, "-l", cs_format(arena, "%s=%s", name, attribute->value));
    }
    cs_add_option(arena, words, "-A", pbs_get(&formatter->job, "Account_Name"));
    cs_add_option(arena, words, "-P", pbs_get(&formatter->job, "project"));
    const char *group = pbs_get(&formatter->job, "group_list");
    if (group)
        cs_add_option(arena, words, "-W", cs_format(arena, "group_list=%s", group));
    if (pbs_get(&formatter->job, "node_exclusive"))
        cs_names_add(arena, words, "-n");
}

void pbs_add_changed_options(struct pbs_formatter *formatter, unsigned changes,
                             struct cs_names *words)
{
    if (changes & PBS_TO_CHUNKS)
        put_chunks(formatter);
    if (changes & CS_CHANGE_DROP_EXCLUSIVE)
        put(formatter, "place", place_text(formatter));
    if (changes & CS_CHANGE_TIME)
        put_time(formatter);
    add_options(formatter, words);
}

static int64_t largest_host(const struct pbs_formatter *formatter, const struct cs_queue *queue)
{
    const struct cs_hosts_part *part = &formatter->snapshot->hosts;
    struct cs_names reached = {0};
    int64_t most = 1;
    cs_names_add(formatter->arena, &reached, queue->name);
    for (size_t i = 0; i < reached.count; i++) {
        const struct cs_queue *next = cs_queue_find(part, reached.at[i]);
        for (size_t j = 0; next && j < next->routes_to.count; j++)
            cs_names_add_once(formatter->arena, &reached, next->routes_to.at[j]);
    }
    CS_EACH (host, part->hosts)
        CS_EACH (instance, host->instances)
            if (host->cores > most && cs_names_has(reached, part->queues.at[instance->queue].name))
                most = host->cores;
    return most;
}

/* Only a chunk can ask for something of a node, so tasks are then gathered into equal chunks. */
static void spec_to_chunks(struct pbs_formatter *formatter, const struct cs_queue *queue,
                           struct cs_request *request)
{
    int64_t nodes = request->nodes, each = request->tasks_per_node;
    bool per_node = request->memory >= 0 || request->gpus > 0;
    CS_EACH (need, request->needs)
        per_node |= need->per == CS_PER_NODE && need->amount > 0 && !pbs_is_true(need->text);
    if (!nodes && (each || per_node)) {
        int64_t most = each ? each : largest_host(formatter, queue);
        nodes = cs_divide_up(request->tasks, most);
    }
    request->memory_per = request->gpus_per = CS_PER_TASK;
    int64_t ranks = nodes ? cs_divide_up(request->tasks, nodes) : 1;
    if (ranks > 1)
        *CS_PUSH(formatter->arena, formatter->written) = (struct cs_setting){
            PBS_REQUESTED "select", cs_format(formatter->arena, "mpiprocs=%lld", (long long)ranks)};
    if (!nodes)
        return;
    request->cores_per_task = CS_MAX(ranks * request->cores_per_task, request->cores_per_node);
    request->tasks = request->nodes = nodes;
}

/* Keeps what a spec asks for and the server would ignore, so that the verdict allows for it. */
static void keep_from_spec(const struct pbs_formatter *formatter, const struct cs_queue *queue,
                           struct cs_request *shaped)
{
    struct cs_arena *arena = formatter->arena;
    const struct cs_request *spec = formatter->request;
    if (spec->pe)
        cs_names_add(arena, &shaped->unevaluated, cs_format(arena, "pe=%s", spec->pe));
    if (spec->qos) {
        struct cs_names known = pbs_resource_names(&formatter->config);
        if (known.count && !cs_names_has(known, "qos"))
            shaped->refusal = "this cluster has no resource qos";
    }
    if (spec->features && strchr(spec->features, '|') && !formatter->config.torque)
        cs_names_add(arena, &shaped->unevaluated, cs_format(arena, "feature=%s", spec->features));
    CS_EACH (need, spec->needs) {
        bool kept = need->per != CS_PER_JOB && !formatter->config.torque;
        CS_EACH (other, shaped->needs)
            kept |= cs_equal(other->name, need->name);
        if (!kept && (formatter->config.torque || queue->routes_to.count))
            cs_names_add(arena, &shaped->unevaluated, need->name);
        else if (!kept)
            *CS_PUSH(arena, shaped->needs) = *need;
    }
}

struct cs_names pbs_shape(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                          const struct cs_queue *queue, bool is_spec, struct cs_request *request)
{
    struct pbs_formatter formatter = pbs_formatter_of(arena, snapshot, request);
    struct cs_names options = {0};
    if (is_spec) {
        spec_to_chunks(&formatter, queue, request);
        put_request(&formatter);
    }
    cs_add_option(arena, &options, "-q", queue->name);
    add_options(&formatter, &options);
    if (is_spec)
        pbs_add_default_arguments(&formatter.config, &formatter.job);
    struct cs_request *shaped = pbs_submit(
        &formatter.config, snapshot, is_spec ? &formatter.job : &formatter.written, queue->name);
    if (is_spec)
        keep_from_spec(&formatter, queue, shaped);
    shaped->array_tasks = request->array_tasks;
    shaped->deferral = request->deferral;
    CS_EACH (condition, request->conditions)
        cs_names_add_once(arena, &shaped->conditions, *condition);
    pbs_admit(&formatter.config, queue, shaped);
    *request = *shaped;
    return options;
}

struct cs_names pbs_format_request(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                   const struct cs_request *request)
{
    struct pbs_formatter formatter = pbs_formatter_of(arena, snapshot, request);
    struct cs_names options = {0};
    cs_add_option(arena, &options, "-q", request->queues.count ? request->queues.at[0] : NULL);
    put_request(&formatter);
    add_options(&formatter, &options);
    return options;
}
