/* The resources that a site defines for itself. */
#include <string.h>

#include "pbs.h"

static void add_amount(struct cs_arena *arena, struct cs_resources *resources,
                       struct cs_resource added)
{
    CS_EACH (resource, *resources)
        if (resource->name == added.name && resource->kind == added.kind) {
            resource->total = cs_sum(resource->total, added.total);
            resource->left = cs_sum(resource->left, added.left);
            return;
        }
    *CS_PUSH(arena, *resources) = added;
}

static void add_text(struct cs_arena *arena, struct cs_resources *resources, const char *name,
                     const char *text)
{
    CS_EACH (resource, *resources)
        if (resource->name == name && resource->text == text)
            return;
    *CS_PUSH(arena, *resources) = (struct cs_resource){.name = name,
                                                       .kind = CS_RESOURCE_TEXT,
                                                       .total = CS_UNKNOWN,
                                                       .left = CS_UNKNOWN,
                                                       .text = text};
}

void pbs_add_resources(const struct pbs_config *config, const struct pbs_stanza *stanza,
                       bool closed, struct cs_resources *resources)
{
    struct cs_arena *arena = config->collection->snapshot->info[CS_HOSTS].arena;
    struct cs_arena *scratch = config->collection->scratch;
    CS_EACH (attribute, *stanza) {
        const char *name = cs_after(attribute->key, PBS_AVAILABLE);
        if (!name || pbs_is_built_in(config, name) || *attribute->value == '@')
            continue;
        name = cs_intern(arena, name);
        int64_t total = pbs_amount_of(config, name, attribute->value);
        if (total < 0) {
            char *rest = cs_copy(scratch, attribute->value);
            for (char *item; (item = strsep(&rest, ","));)
                add_text(arena, resources, name, cs_intern(arena, cs_trim(item)));
            continue;
        }
        const char *assigned = pbs_get_in(stanza, PBS_ASSIGNED, name);
        int64_t used = assigned ? pbs_amount(assigned) : 0;
        int64_t left = used < 0 ? CS_UNKNOWN : CS_MAX(total - used, 0);
        add_amount(arena, resources,
                   (struct cs_resource){.name = name,
                                        .kind = CS_RESOURCE_CONSUMABLE,
                                        .is_size = pbs_is_size(attribute->value),
                                        .total = total,
                                        .left = closed ? 0 : left});
    }
}
