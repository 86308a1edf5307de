/* The keys of the YAML file. Each is a promise: clusterstat.yaml(5) describes them. */
#include "decode.h"

#define SETTING(field) .offset = offsetof(struct cs_settings, field)
#define ENVIRONMENT(field) .offset = offsetof(struct cs_environment_definition, field)

static cs_decode_function decode_cache, decode_veto, decode_environments;

/* clang-format off */
static const struct cs_key top_keys[] = {
    {"cluster",       cs_decode_name,      SETTING(site.cluster)},
    {"backend",       cs_decode_backend,   SETTING(backend)},
    {"command_dir",   cs_decode_path,      SETTING(command_dir)},
    {"pass_environment", cs_decode_variables, SETTING(passed_variables)},
    {"timeout",       cs_decode_duration,  SETTING(timeout)},
    {"dry_run",       decode_veto,         SETTING(no_dry_run)},
    {"mouse",         cs_decode_boolean,   SETTING(mouse)},
    {"gpu_resource",  cs_decode_name,      SETTING(gpu_resource)},
    {"hidden_queues", cs_decode_names,     SETTING(site.hidden_queues)},
    {"default_queues", cs_decode_names,    SETTING(default_queues)},
    {"motd",          cs_decode_lines,     SETTING(site.motd)},
    {"environments",  decode_environments, SETTING(site)},
    {"cache",         decode_cache,        .offset = 0},
    {"policy",        cs_decode_policy,    SETTING(site.policy)},
    {0},
};

static const struct cs_key cache_keys[] = {
    {"dir",           cs_decode_path,      SETTING(cache.dir)},
    {"ttl",           cs_decode_duration,  SETTING(cache.ttl)},
    {"config_ttl",    cs_decode_duration,  SETTING(cache.config_ttl)},
    {"share_jobs",    decode_veto,         SETTING(cache.private_jobs)},
    {0},
};

static const struct cs_key environment_keys[] = {
    {"name",          cs_decode_name,      ENVIRONMENT(name)},
    {"hosts",         cs_decode_hosts,     ENVIRONMENT(hosts),      .also = "host"},
    {"hostgroup",     cs_decode_names,     ENVIRONMENT(hostgroups), .also = "hostgroups"},
    {"feature",       cs_decode_names,     ENVIRONMENT(features),   .also = "features"},
    {0},
};
/* clang-format on */

static int decode_cache(struct cs_yaml_value setting, void *target)
{
    return cs_decode_mapping(setting, cache_keys, target);
}

/* `false` sets the target, and no later file undoes it. */
static int decode_veto(struct cs_yaml_value setting, void *target)
{
    bool allowed = true;
    if (cs_decode_boolean(setting, &allowed) < 0)
        return -1;
    if (!allowed)
        *(bool *)target = true;
    return 0;
}

static int add_environment(struct cs_yaml_value setting, void *target)
{
    struct cs_site *site = target;
    struct cs_environment_definition definition = {0};
    if (cs_decode_mapping(setting, environment_keys, &definition) < 0)
        return -1;
    if (!definition.name)
        return cs_value_refuse(setting, "expected a 'name' in each entry");
    if (!definition.hosts.count && !definition.hostgroups.count && !definition.features.count)
        return cs_value_refuse(setting,
                               cs_format(setting.decoder->arena,
                                         "expected 'hosts', 'hostgroup' or 'feature' for '%.60s'",
                                         definition.name));
    *CS_PUSH(setting.decoder->arena, site->environments) = definition;
    return 0;
}

static int decode_environments(struct cs_yaml_value setting, void *target)
{
    struct cs_site *site = target;
    site->environments.at = NULL;
    site->environments.count = 0;
    return cs_decode_each(setting, add_environment, site);
}

int cs_settings_parse(struct cs_arena *arena, const struct cs_settings_file *file,
                      struct cs_names backends, struct cs_settings *settings,
                      struct cs_error *error)
{
    if (file->length > CS_LARGEST_SETTINGS_FILE)
        return cs_fail(error, "%s: larger than the limit of 1M", file->name);
    const struct cs_yaml *root = cs_yaml_parse(arena, file->name, file->bytes, file->length, error);
    if (!root)
        return -1;
    if (root->kind == CS_YAML_NULL)
        return 0;
    struct cs_decoder decoder = {.arena = arena,
                                 .file = file,
                                 .backends = backends,
                                 .warnings = &settings->warnings,
                                 .error = error};
    size_t earlier = settings->warnings.count;
    struct cs_yaml_value whole = {&decoder, NULL, root->line, root};
    if (cs_decode_mapping(whole, top_keys, settings) == 0)
        return 0;
    /* A misspelt key may be why another is missing, and a failed run shows no warnings. */
    for (size_t i = earlier; i < settings->warnings.count; i++)
        cs_fail(error, "%s\n%s", error->text, settings->warnings.at[i]);
    settings->warnings.count = earlier;
    return -1;
}
