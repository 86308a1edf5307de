/* The site's settings that bear on an answer. They are written as JSON, which is YAML too. */
#include <jansson.h>
#include <stdlib.h>

#include "clusterstat/base/hostlist.h"
#include "internal.h"

static void set_name(struct cs_renamer *renamer, json_t *object, const char *key, const char *name)
{
    if (name)
        json_object_set_new(object, key, json_string(cs_rename_name(renamer, name)));
}

static void set_names(struct cs_renamer *renamer, json_t *object, const char *key,
                      struct cs_names names)
{
    if (!names.count)
        return;
    json_t *list = json_array();
    CS_EACH (name, names)
        json_array_append_new(list, json_string(cs_rename_name(renamer, *name)));
    json_object_set_new(object, key, list);
}

static void set_hosts(struct cs_renamer *renamer, json_t *object, struct cs_names hosts)
{
    struct cs_names renamed = {0};
    CS_EACH (host, hosts)
        cs_names_add(renamer->arena, &renamed, cs_rename_name(renamer, *host));
    if (hosts.count)
        json_object_set_new(object, "hosts",
                            json_string(cs_hostlist_fold(renamer->arena, renamed)));
}

static const char *node_equivalents(struct cs_arena *arena, int64_t thousandths)
{
    return cs_format(arena, "%lld.%03lld", (long long)(thousandths / CS_NODE_EQUIVALENT),
                     (long long)(thousandths % CS_NODE_EQUIVALENT));
}

static json_t *policy_json(struct cs_renamer *renamer, const struct cs_site_policy *policy)
{
    struct cs_arena *arena = renamer->arena;
    json_t *contributors = json_array();
    CS_EACH (purchase, policy->purchases) {
        json_t *entry = json_pack(
            "{sssssb}", "node_equivalents", node_equivalents(arena, purchase->node_equivalents),
            "in_production", cs_before(arena, cs_iso_time(arena, purchase->in_production), "T"),
            "sharing", purchase->sharing);
        json_object_set_new(entry, "group",
                            json_string(cs_rename_person(renamer, purchase->group)));
        set_hosts(renamer, entry, purchase->hosts);
        json_array_append_new(contributors, entry);
    }
    return json_pack("{sssIssssso}", "active_min_node_equivalents",
                     node_equivalents(arena, policy->active_min_node_equivalents), "active_years",
                     (json_int_t)policy->active_years, "preempt_after",
                     cs_format(arena, "%llds", (long long)policy->preempt_after),
                     "fair_share_window",
                     cs_format(arena, "%llds", (long long)policy->fair_share_window),
                     "contributors", contributors);
}

const char *cs_rename_settings(struct cs_renamer *renamer, const struct cs_settings *settings)
{
    struct cs_arena *arena = renamer->arena;
    json_t *file = json_object(), *environments = json_array();
    set_name(renamer, file, "gpu_resource", settings->gpu_resource);
    set_names(renamer, file, "hidden_queues", settings->site.hidden_queues);
    set_names(renamer, file, "default_queues", settings->default_queues);
    json_object_set_new(file, "dry_run", json_boolean(!settings->no_dry_run));
    CS_EACH (definition, settings->site.environments) {
        json_t *entry = json_object();
        set_name(renamer, entry, "name", definition->name);
        set_hosts(renamer, entry, definition->hosts);
        set_names(renamer, entry, "hostgroup", definition->hostgroups);
        set_names(renamer, entry, "feature", definition->features);
        json_array_append_new(environments, entry);
    }
    json_object_set_new(file, "environments", environments);
    if (settings->site.policy.stated)
        json_object_set_new(file, "policy", policy_json(renamer, &settings->site.policy));
    char *text = json_dumps(file, JSON_INDENT(2));
    const char *copy = cs_format(arena, "%s\n", text ? text : "");
    free(text);
    json_decref(file);
    return copy;
}
