/* A fault of Sun's scheduler, kept by Son of Grid Engine, that leaves a parallel job waiting.
 *
 * With max_reservation set, of a job's requests that a host defines, the last by name decides
 * whether the master task may go there. So a consumable per job that is used up is overlooked, as
 * gpu is before mem_free. If the scheduler then picks that host, qmaster refuses the order, in
 * every pass. Which host it picks depends on their loads, and qsub -w p does not see the refusal.
 */
#include <string.h>

#include "jobs.h"

static bool has_fault(const struct sge_config *config)
{
    const char *version = config->part->version;
    return (!version || cs_starts_with(version, "SGE ") || cs_starts_with(version, "GE ") ||
            cs_starts_with(version, "OGS/")) &&
           sge_quantity(cs_record_get(config->scheduler, "max_reservation")) > 0;
}

/* The need that the host lacks for now, if the host's other figures then hide that. */
static const struct cs_need *overlooked_on(struct sge_config *config, const struct cs_host *host,
                                           const struct cs_request *request)
{
    const struct cs_need *lacking = NULL, *last = NULL;
    CS_EACH (need, request->needs) {
        const struct cs_resource *resource = cs_resource_find(host->resources, need->name);
        if (!resource || need->by_default)
            continue;
        if (!last || strcmp(need->name, last->name) > 0)
            last = need;
        if (resource->kind != CS_RESOURCE_CONSUMABLE || resource->left == CS_UNKNOWN ||
            resource->left >= need->amount)
            continue;
        const struct sge_complex *complex = sge_complex(config, need->name);
        if (!complex->consumable || complex->per != CS_PER_JOB || resource->total < need->amount)
            return NULL;
        if (!lacking || strcmp(need->name, lacking->name) > 0)
            lacking = need;
    }
    return lacking == last ? NULL : lacking;
}

static int64_t least_slots_on_a_host(const struct sge_config *config,
                                     const struct cs_request *request)
{
    CS_EACH (pe, config->part->pes)
        if (cs_equal(pe->name, request->pe) && pe->rule != CS_ALLOCATE_ANYWHERE)
            return pe->rule == CS_ALLOCATE_FIXED ? pe->per_host : request->tasks;
    return 1;
}

const char *sge_doubt_of_master(struct sge_config *config, const struct cs_hosts_part *part,
                                const char *queue, const struct cs_request *request)
{
    if (!request->pe || !has_fault(config))
        return NULL;
    int64_t slots = least_slots_on_a_host(config, request);
    CS_EACH (host, part->hosts)
        CS_EACH (instance, host->instances) {
            if (!cs_equal(part->queues.at[instance->queue].name, queue) || host->cause != CS_OPEN ||
                instance->cause != CS_OPEN || instance->room < slots)
                continue;
            const struct cs_need *need = overlooked_on(config, host, request);
            if (need &&
                (!request->hosts_allowed.count || cs_names_has(request->hosts_allowed, host->name)))
                return cs_format(config->arena,
                                 "whether the scheduler will keep trying %s in vain, which has too "
                                 "little %s left (a -q that leaves that host out avoids this)",
                                 host->short_name, need->name);
        }
    return NULL;
}
