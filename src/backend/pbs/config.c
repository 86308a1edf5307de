/* The server's and the queues' settings, and the configuration part that keeps some of them. */
#include "pbs.h"

const struct pbs_stanza *pbs_parse_server(struct cs_arena *arena, const struct cs_answer *answer,
                                          struct cs_error *error)
{
    struct pbs_stanzas servers;
    if (pbs_read_all(arena, answer, "Server: ", &servers, error) < 0)
        return NULL;
    if (!servers.count)
        cs_fail(error, "%s: the answer is empty", answer->command);
    return servers.at;
}

static const char *usual_gpu_resource(bool torque)
{
    return torque ? "gpus" : "ngpus";
}

static bool bears_on_new_jobs(const char *key)
{
    return cs_after(key, PBS_DEFAULT_CHUNK) || cs_after(key, PBS_DEFAULT) ||
           cs_after(key, PBS_AVAILABLE) || cs_after(key, PBS_MOST) ||
           cs_is_one_of(key, "default_qsub_arguments max_array_size max_job_array_size "
                             "node_group_enable node_group_key query_other_jobs");
}

/* Any of a queue's may cast doubt, so only its counts are left out. */
static bool is_setting(const char *key)
{
    return !cs_after(key, PBS_ASSIGNED) && !cs_is_one_of(key, "total_jobs state_count");
}

static void keep_settings(struct cs_arena *arena, struct cs_config_part *part, const char *kind,
                          const struct pbs_stanza *stanza, bool (*is_kept)(const char *key))
{
    struct cs_record *record = cs_record_add(arena, part, kind, stanza->name);
    CS_EACH (attribute, *stanza)
        if (is_kept(attribute->key))
            cs_record_set(arena, record, attribute->key, attribute->value);
}

static const struct pbs_stanza *stanza_of(struct cs_arena *arena, const struct cs_record *record)
{
    if (!record)
        return NULL;
    struct pbs_stanza *stanza = CS_NEW(arena, struct pbs_stanza, 1);
    *stanza = (struct pbs_stanza){record->name, 0, record->settings.at, record->settings.count};
    return stanza;
}

int pbs_read_config(struct cs_collection *collection, struct cs_error *error)
{
    struct cs_config_part *part = &collection->snapshot->config;
    struct cs_arena *arena = collection->snapshot->info[CS_CONFIG].arena;
    const struct pbs_stanza *server = pbs_parse_server(
        collection->scratch, cs_source_ask(collection->source, &pbs_server_query), error);
    int torque = server ? pbs_ask_family(collection->source, error) : -1;
    if (torque < 0)
        return -1;
    part->cluster = cs_intern(arena, server->name);
    part->version = cs_intern(arena, pbs_get(server, "pbs_version"));
    part->core_noun = cs_intern(arena, "CPU");
    cs_record_add(arena, part, "family", torque ? "torque" : "pro");
    struct pbs_config config;
    if (pbs_config_fetch(collection, &config, error) < 0)
        return -1;
    cs_record_add(arena, part, "gpu_resource", config.gpu_resource);
    keep_settings(arena, part, "server", server, bears_on_new_jobs);
    CS_EACH (queue, config.queues)
        keep_settings(arena, part, "queue", queue, is_setting);
    if (!torque)
        pbs_keep_resources(collection, pbs_ask_resources(collection->source));
    return 0;
}

struct pbs_config pbs_config_recall(struct cs_arena *arena, const struct cs_snapshot *snapshot)
{
    struct pbs_config config = {
        .scratch = arena,
        .torque = pbs_is_torque(snapshot),
    };
    config.gpu_resource = usual_gpu_resource(config.torque);
    CS_EACH (record, snapshot->config.records) {
        const struct pbs_stanza *stanza = stanza_of(arena, record);
        if (cs_equal(record->kind, "gpu_resource"))
            config.gpu_resource = record->name;
        else if (cs_equal(record->kind, "server"))
            config.server = stanza;
        else if (cs_equal(record->kind, "resources"))
            config.resources = stanza;
        else if (cs_equal(record->kind, "queue"))
            cs_map_put(arena, &config.queues_by_name, record->name, stanza);
    }
    return config;
}

int pbs_config_fetch(struct cs_collection *collection, struct pbs_config *config,
                     struct cs_error *error)
{
    struct cs_arena *scratch = collection->scratch;
    *config = (struct pbs_config){
        .collection = collection,
        .scratch = scratch,
        .torque = pbs_is_torque(collection->snapshot),
        .gpu_resource = collection->options.gpu_resource,
        .server =
            pbs_parse_server(scratch, cs_source_ask(collection->source, &pbs_server_query), error),
        .resources =
            stanza_of(scratch, cs_record_find(&collection->snapshot->config, "resources", "site")),
    };
    if (!config->gpu_resource)
        config->gpu_resource = usual_gpu_resource(config->torque);
    if (!config->server ||
        pbs_read_all(scratch, cs_source_ask(collection->source, &pbs_queues_query),
                     "Queue: ", &config->queues, error) < 0)
        return -1;
    if (!config->queues.count)
        return cs_fail(error, "%s: the answer is empty",
                       cs_source_ask(collection->source, &pbs_queues_query)->command);
    CS_EACH (queue, config->queues)
        cs_map_put(scratch, &config->queues_by_name, queue->name, queue);
    return 0;
}

bool pbs_hides_jobs(const struct pbs_config *config)
{
    /* Pro sets it at installation. Once it is unset, both families take it for false. */
    return !pbs_is_true(pbs_get(config->server, "query_other_jobs"));
}

bool pbs_is_here(const struct pbs_config *config, const char *asked, const struct pbs_stanza *job)
{
    const char *server = asked + strcspn(asked, ".@"), *own = strchr(job->name, '.');
    if (!*server)
        return true;
    server = cs_before(config->scratch, server + 1, ".@:");
    return (own && cs_equal(server, cs_before(config->scratch, own + 1, ".@:"))) ||
           cs_equal(server, cs_before(config->scratch, config->server->name, ".:"));
}

const char *pbs_inherited(const struct pbs_config *config, const struct pbs_stanza *queue,
                          const char *prefix, const char *name)
{
    const char *value = pbs_get_in(queue, prefix, name);
    return value ? value : pbs_get_in(config->server, prefix, name);
}

const char *pbs_node_selector(const struct pbs_config *config, const struct pbs_stanza *queue,
                              const char *name)
{
    const char *definition = pbs_get(config->resources, name);
    return cs_after(definition, "string ") || cs_after(definition, "boolean ")
               ? pbs_get_in(queue, PBS_DEFAULT_CHUNK, name)
               : pbs_inherited(config, queue, PBS_DEFAULT_CHUNK, name);
}

const char *pbs_partition_of(const struct pbs_stanza *stanza)
{
    const char *partition = pbs_get(stanza, "partition");
    return cs_equal(partition, "pbs-default") ? NULL : partition;
}

/* The server's switch is the default scheduler's. Torque's is often off, with Moab or Maui starting
 * the jobs. */
bool pbs_is_unscheduled(const struct pbs_config *config, const struct pbs_stanza *queue)
{
    return !config->torque && !pbs_partition_of(queue) &&
           cs_equal(pbs_get(config->server, "scheduling"), "False");
}
