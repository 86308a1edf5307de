/* A request as the matcher needs it: fitted to what the hosts tell, and with its attributes. */
#include "pbs.h"

enum {
    MOST_PARTS = 32
};

static void keep_written(struct cs_arena *arena, const struct pbs_stanza *job,
                         struct cs_request *request)
{
    request->written = (struct cs_names){0};
    CS_EACH (attribute, *job)
        if (cs_after(attribute->key, PBS_REQUESTED) ||
            cs_is_one_of(attribute->key, PBS_REQUEST_KEYS))
            cs_names_add(arena, &request->written,
                         cs_format(arena, "%s=%s", attribute->key, attribute->value));
}

struct pbs_stanza pbs_written(struct cs_arena *arena, const struct cs_request *request)
{
    struct pbs_stanza job = {0};
    CS_EACH (text, request->written)
        *CS_PUSH(arena, job) =
            (struct cs_setting){cs_before(arena, *text, "="), strchr(*text, '=') + 1};
    return job;
}

/* Whether a host whose GPUs have no type of their own lists this among several. */
static bool is_listed_type(const struct cs_snapshot *snapshot, const struct cs_need *need)
{
    CS_EACH (host, snapshot->hosts.hosts)
        CS_EACH (resource, host->resources)
            if (cs_equal(resource->name, need->name) && cs_equal(resource->text, need->text) &&
                host->gpus.count && cs_equal(host->gpus.at->type, "gpu"))
                return true;
    return false;
}

bool pbs_is_offered(const struct cs_snapshot *snapshot, const char *resource)
{
    CS_EACH (host, snapshot->hosts.hosts)
        if (cs_resource_find(host->resources, resource))
            return true;
    return false;
}

static void exclude_hosts_with(const struct cs_snapshot *snapshot, struct cs_arena *arena,
                               const char *flag, struct cs_request *request)
{
    CS_EACH (host, snapshot->hosts.hosts) {
        const struct cs_resource *resource = cs_resource_find(host->resources, flag);
        if (resource && pbs_is_true(resource->text))
            cs_names_add(arena, &request->hosts_excluded, host->name);
    }
}

static void fit_needs(const struct pbs_config *config, const struct cs_snapshot *snapshot,
                      struct cs_arena *arena, struct cs_request *request)
{
    size_t kept = 0;
    CS_EACH (need, request->needs) {
        bool is_type = !config->torque && cs_equal(need->text, request->gpu_type);
        if (is_type && !is_listed_type(snapshot, need))
            continue;
        if (is_type)
            request->gpu_type = NULL;
        if (need->test == CS_NEED_UNTESTED)
            exclude_hosts_with(snapshot, arena, need->name, request);
        /* Where no node counts it, vmem only limits the job's processes. */
        if (cs_equal(need->name, "vmem") && !pbs_is_offered(snapshot, need->name))
            need->test = CS_NEED_UNTESTED;
        /* Only the scheduler's own file says whether it checks a resource that no node has. */
        if (need->per != CS_PER_JOB && need->test != CS_NEED_UNTESTED &&
            !pbs_is_offered(snapshot, need->name))
            cs_names_add(arena, &request->unevaluated,
                         cs_format(arena, "%s=%s", need->name, need->text));
        else
            request->needs.at[kept++] = *need;
    }
    request->needs.count = kept;
}

static void add_parts(const struct pbs_config *config, const struct cs_snapshot *snapshot,
                      struct cs_arena *arena, const struct pbs_stanza *job,
                      struct cs_request *request)
{
    const char *key = pbs_requested(job, "select") ? PBS_REQUESTED "select" : PBS_REQUESTED "nodes";
    struct cs_names chunks = cs_names_split(config->scratch, pbs_get(job, key), "+");
    if (chunks.count > MOST_PARTS) {
        cs_names_add(arena, &request->unevaluated,
                     cs_format(arena, "more than %d chunks that differ", MOST_PARTS));
        return;
    }
    struct pbs_stanza alone = {0};
    CS_EACH (attribute, *job)
        *CS_PUSH(config->scratch, alone) = *attribute;
    CS_EACH (chunk, chunks) {
        pbs_set(config->scratch, &alone, key, *chunk);
        struct cs_request *part = pbs_request_read(config, arena, &alone).request;
        fit_needs(config, snapshot, arena, part);
        /* Torque's memory for the whole job is shared by all of them. */
        if (part->memory_per == CS_PER_JOB && part->memory > 0)
            part->memory = cs_product(part->memory / request->tasks, part->tasks);
        CS_EACH (text, part->unevaluated)
            cs_names_add_once(arena, &request->unevaluated, *text);
        *CS_PUSH(arena, request->parts) = *part;
    }
}

struct pbs_request pbs_request_complete(const struct pbs_config *config,
                                        const struct cs_snapshot *snapshot, struct cs_arena *arena,
                                        const struct pbs_stanza *job,
                                        const struct pbs_stanza *asked)
{
    struct pbs_request totals = pbs_request_read(config, arena, job);
    keep_written(arena, asked, totals.request);
    fit_needs(config, snapshot, arena, totals.request);
    if (totals.chunks_differ)
        add_parts(config, snapshot, arena, job, totals.request);
    return totals;
}
