/* Which resources there are, and of what kind. qmgr lists only those that the site has defined. */
#include "pbs.h"

/* Pro's own, of which the second kind belong in a chunk. */
static const char for_the_job[] =
    "cput file hpm max_walltime min_walltime nice nodect nodes pcap_accelerator pcap_node pcput "
    "pgov place pmem preempt_targets pstate pvmem resc select site soft_walltime software ssinodes "
    "walltime";
static const char for_a_chunk[] =
    "accelerator accelerator_group accelerator_memory accelerator_model aoe arch eoe hbmem host "
    "mem mpiprocs naccelerators ncpus ompthreads vmem vnode vntype";

void pbs_keep_resources(struct cs_collection *collection, const struct cs_answer *answer)
{
    struct cs_arena *arena = collection->snapshot->info[CS_CONFIG].arena;
    struct pbs_stanzas resources;
    struct cs_error ignored;
    /* A list that is cut off between two lines lacks its last, empty one. */
    if (pbs_read_all(collection->scratch, answer, "Resource ", &resources, &ignored) < 0 ||
        !resources.count || !cs_equal(answer->out + answer->out_length - 2, "\n\n"))
        return;
    struct cs_record *record =
        cs_record_add(arena, &collection->snapshot->config, "resources", "site");
    CS_EACH (resource, resources) {
        const char *type = pbs_get(resource, "type"), *flags = pbs_get(resource, "flag");
        cs_record_set(
            arena, record, resource->name,
            cs_format(collection->scratch, "%s %s", type ? type : "", flags ? flags : ""));
    }
}

bool pbs_is_built_in(const struct pbs_config *config, const char *name)
{
    return pbs_list_has("ncpus,mem,host,vnode,mpiprocs,ompthreads,nodect", name) ||
           cs_equal(name, config->gpu_resource);
}

struct cs_names pbs_resource_names(const struct pbs_config *config)
{
    struct cs_arena *arena = config->scratch;
    if (!config->resources)
        return (struct cs_names){0};
    struct cs_names names =
        cs_names_split(arena, cs_format(arena, "%s %s", for_a_chunk, for_the_job), " ");
    cs_names_add(arena, &names, config->gpu_resource); /* lest a release has it built in */
    CS_EACH (resource, *config->resources)
        cs_names_add(arena, &names, resource->key);
    return names;
}

static bool has_flag(const char *definition, const char *flags)
{
    return strpbrk(strchrnul(definition, ' '), flags);
}

bool pbs_is_per_host(const struct pbs_config *config, const char *name)
{
    const char *definition = pbs_get(config->resources, name);
    return definition ? has_flag(definition, "h")
                      : cs_is_one_of(name, for_a_chunk) || cs_equal(name, config->gpu_resource);
}

bool pbs_is_summed(const struct pbs_config *config, const char *name)
{
    const char *definition = pbs_get(config->resources, name);
    return definition ? has_flag(definition, "nfq") : !cs_equal(name, "ompthreads");
}

int64_t pbs_amount_of(const struct pbs_config *config, const char *name, const char *text)
{
    int64_t amount = pbs_amount(text);
    return amount >= 0 && cs_after(pbs_get(config->resources, name), "string") ? CS_UNKNOWN
                                                                               : amount;
}
