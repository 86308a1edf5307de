/* A new job: from a --fit spec to a request, and from a request to options. */
#include <fnmatch.h>
#include <string.h>

#include "jobs.h"

/* The value to ask for, or NULL if it is no longer wanted. The request's own fields win
 * over a need that repeats them. */
static const char *value_of(struct sge_config *config, const struct cs_request *request,
                            const struct cs_need *need)
{
    if (sge_complex(config, need->name)->exclusive && need->amount == 1 && !request->exclusive)
        return NULL;
    const struct sge_complex *complex = sge_complex(config, need->name);
    if (need->by_default && cs_equal(need->text, complex->default_value))
        return NULL;
    if (cs_equal(need->mirrors, CS_GPUS) && request->gpus_per == need->per &&
        need->amount != request->gpus)
        return request->gpus > 0 ? sge_amount_text(config, need->name, request->gpus) : NULL;
    return need->text;
}

static const char *resource_list(struct sge_config *config, const struct cs_request *request)
{
    struct cs_arena *arena = config->arena;
    struct cs_names items = {0};
    if (request->time_limit != CS_UNKNOWN)
        cs_names_add(
            arena, &items,
            cs_format(arena, "h_rt=%s", sge_amount_text(config, "h_rt", request->time_limit)));
    CS_EACH (need, request->needs) {
        const char *value = value_of(config, request, need);
        if (value)
            cs_names_add(arena, &items, cs_format(arena, "%s=%s", need->name, value));
    }
    if (cs_names_has(request->written, SGE_WITH_QNAME) || sge_complex(config, "qname")->forced)
        cs_names_add(
            arena, &items,
            cs_format(arena, "qname=%s",
                      request->queues.count ? cs_names_join(arena, request->queues, "|") : "*"));
    return cs_join_or_null(arena, items, ",");
}

/* The name of the hostgroup that these hosts came from, or else the hosts themselves. */
static struct cs_names shortened(struct sge_config *config, struct cs_names hosts)
{
    CS_EACH (group, config->part->hostgroups) {
        bool same = hosts.count > 1 && group->hosts.count == hosts.count;
        for (size_t i = 0; same && i < hosts.count; i++)
            same = cs_equal(group->hosts.at[i], hosts.at[i]);
        if (same)
            return cs_names_split(config->arena, group->name, "");
    }
    return hosts;
}

static const char *queue_list(struct sge_config *config, const struct cs_request *request)
{
    struct cs_arena *arena = config->arena;
    struct cs_names hosts = shortened(config, request->hosts_allowed), places = {0};
    if (!hosts.count)
        return cs_join_or_null(arena, request->queues, ",");
    struct cs_names queues =
        request->queues.count ? request->queues : cs_names_split(arena, "*", "");
    CS_EACH (queue, queues)
        CS_EACH (host, hosts)
            cs_names_add(arena, &places, cs_format(arena, "%s@%s", *queue, *host));
    return cs_names_join(arena, places, ",");
}

static const char *slot_range(struct cs_arena *arena, const struct cs_request *request)
{
    const char *least = cs_count_text(arena, cs_product(request->tasks, request->cores_per_task));
    if (request->tasks_max <= request->tasks)
        return least;
    return cs_format(arena, "%s-%s", least,
                     request->tasks_max < CS_MAX_COUNT ? cs_count_text(arena, request->tasks_max)
                                                       : "");
}

struct cs_names sge_format_request(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                   const struct cs_request *request)
{
    struct sge_config config;
    sge_config_of(&config, arena, snapshot);
    struct cs_names options = {0};
    cs_add_option(arena, &options, "-q", queue_list(&config, request));
    cs_add_option(arena, &options, "-pe", request->pe);
    if (request->pe)
        cs_names_add(arena, &options, slot_range(arena, request));
    cs_add_option(arena, &options, "-l", resource_list(&config, request));
    cs_add_option(arena, &options, "-ar", request->reservation);
    cs_add_option(arena, &options, "-P", request->account);
    CS_EACH (kind, request->kinds) {
        cs_add_option(arena, &options, "-ckpt", cs_after(*kind, SGE_JOBS_WITH_CKPT));
        cs_add_option(arena, &options, "-now", cs_equal(*kind, SGE_INTERACTIVE_JOBS) ? "y" : NULL);
    }
    return options;
}

/* A --fit spec speaks of nodes, and Grid Engine takes a PE, slots, and amounts per slot or per job.
 * This is how well a PE gives the layout that is asked for, from worst to best. */
enum suitability {
    UNSUITED,
    TOO_WIDE, /* no host has one node's cores, so asking for one node shows that */
    LOOSE,    /* the slots, but not the nodes */
    ROUNDED,  /* more slots on each node */
    USABLE,
    EXACT
};

struct shaping {
    struct sge_submit submit;
    struct cs_arena *arena;
    const struct cs_snapshot *snapshot;
    const struct cs_request *spec;
    int64_t slots, nodes, per_node; /* the last two are 0 where any will do */
    /* Of the queue: */
    struct cs_map pes;
    int64_t hosts, widest;
    const char *memory; /* the consumable that its hosts count memory with */
};

static void cannot_ask(struct shaping *shaping, const char *what, const char *value)
{
    cs_names_add(shaping->arena, &shaping->submit.unevaluated,
                 cs_format(shaping->arena, "%s %s", what, value));
}

static void note_memory(struct shaping *shaping, struct cs_resources resources)
{
    CS_EACH (resource, resources) {
        bool is_new = resource->kind == CS_RESOURCE_CONSUMABLE && resource->name != shaping->memory;
        size_t rank = is_new ? sge_memory_rank(resource->name) : 0;
        if (rank && sge_complex(&shaping->submit.config, resource->name)->consumable &&
            (!shaping->memory || rank < sge_memory_rank(shaping->memory)))
            shaping->memory = resource->name;
    }
}

static void survey(struct shaping *shaping, const struct cs_queue *queue)
{
    const struct cs_hosts_part *part = &shaping->snapshot->hosts;
    CS_EACH (host, part->hosts)
        CS_EACH (instance, host->instances) {
            if (!cs_equal(part->queues.at[instance->queue].name, queue->name))
                continue;
            shaping->hosts++;
            shaping->widest = CS_MAX(shaping->widest, instance->slots);
            CS_EACH (pe, instance->pes)
                cs_map_put(shaping->arena, &shaping->pes, *pe, *pe);
            note_memory(shaping, host->resources);
            note_memory(shaping, instance->resources);
        }
}

static enum suitability suits(const struct shaping *shaping, const struct cs_pe *pe)
{
    bool fixed = pe->rule == CS_ALLOCATE_FIXED, one_host = pe->rule == CS_ALLOCATE_ONE_HOST;
    bool anywhere = pe->rule == CS_ALLOCATE_ANYWHERE;
    if (!shaping->per_node) {
        /* An amount per node needs a known number of slots there. */
        if (anywhere)
            return shaping->spec->memory > 0 || shaping->spec->gpus > 0 ? ROUNDED : EXACT;
        if (one_host)
            return shaping->slots <= shaping->widest ? USABLE : TOO_WIDE;
        return !fixed ? UNSUITED : shaping->slots % pe->per_host ? LOOSE : USABLE;
    }
    if (one_host && shaping->nodes == 1)
        return EXACT;
    if (fixed && pe->per_host >= shaping->per_node)
        return pe->per_host == shaping->per_node ? USABLE : ROUNDED;
    if (shaping->per_node > shaping->widest)
        return one_host ? TOO_WIDE : UNSUITED;
    return anywhere && shaping->nodes > 1 ? LOOSE : UNSUITED;
}

static bool has_slots_left(const struct shaping *shaping, const struct cs_pe *pe)
{
    int64_t used = 0;
    CS_EACH (job, shaping->snapshot->jobs.jobs)
        if (job->state != CS_JOB_PENDING && job->cores > 0 && cs_equal(job->pe, pe->name))
            used += job->cores;
    return pe->slots == CS_UNKNOWN || used + shaping->slots <= pe->slots;
}

/* One that the queue lacks is the last resort: it makes the verdict say what is missing. Among
 * equals the shortest name wins, as smp does over fluent-smp. */
static const struct cs_pe *choose_pe(const struct shaping *shaping)
{
    const struct cs_pe *best = NULL;
    int best_score = 0;
    CS_EACH (pe, shaping->snapshot->config.pes) {
        int suitability = (int)suits(shaping, pe);
        if (!suitability)
            continue;
        int score = suitability;
        if (cs_map_get(&shaping->pes, pe->name)) {
            bool is_large = pe->slots == CS_UNKNOWN || pe->slots >= shaping->slots;
            bool is_open = suitability >= USABLE && has_slots_left(shaping, pe);
            score = 1000 + 200 * is_large + 100 * is_open + 10 * suitability + !pe->access.count;
        }
        if (!best || score > best_score ||
            (score == best_score && strlen(pe->name) < strlen(best->name))) {
            best = pe;
            best_score = score;
        }
    }
    return best;
}

static void follow_rule(struct shaping *shaping, const struct cs_pe *pe)
{
    if (pe->rule == CS_ALLOCATE_FIXED) {
        shaping->nodes =
            cs_divide_up(shaping->slots, shaping->per_node ? shaping->per_node : pe->per_host);
        shaping->per_node = pe->per_host;
        shaping->slots = CS_MIN(cs_product(shaping->nodes, pe->per_host), CS_MAX_COUNT);
    } else if (pe->rule == CS_ALLOCATE_ONE_HOST) {
        shaping->slots = shaping->per_node = shaping->per_node ? shaping->per_node : shaping->slots;
        shaping->nodes = 1;
    } else if (shaping->nodes > shaping->hosts && cs_map_get(&shaping->pes, pe->name)) {
        cannot_ask(shaping, "a layout over", cs_counted(shaping->arena, shaping->nodes, "node"));
    }
}

/* False where it takes a PE and none is known to do. */
static bool ask_slots(struct shaping *shaping)
{
    const char *name = shaping->spec->pe;
    if (!name && shaping->slots == 1)
        return true;
    if (!name) {
        const struct cs_pe *pe = choose_pe(shaping);
        if (!pe)
            return false;
        follow_rule(shaping, pe);
        name = pe->name;
    } else if (!shaping->per_node || shaping->nodes == 1) {
        /* A named PE gets the slots as they are, and its rule says how many share a node. */
        CS_EACH (pe, shaping->snapshot->config.pes)
            if (fnmatch(name, pe->name, 0) == 0 && pe->rule != CS_ALLOCATE_ANYWHERE)
                shaping->per_node = pe->rule == CS_ALLOCATE_FIXED ? pe->per_host : shaping->slots;
    }
    sge_submit_pe(&shaping->submit, name, cs_count_text(shaping->arena, shaping->slots));
    return true;
}

/* What does not divide among the slots is rounded up, so the job gets no less than it asked for. */
static void ask_amount(struct shaping *shaping, const char *name, int64_t amount, enum cs_per per)
{
    struct sge_config *config = &shaping->submit.config;
    const struct sge_complex *complex = sge_complex(config, name);
    bool per_slot = complex->consumable && complex->per == CS_PER_CORE;
    int64_t sharing = per == CS_PER_JOB ? shaping->slots : shaping->per_node;
    if ((per_slot && !sharing) ||
        (complex->consumable && !complex->per_known && shaping->slots > 1) ||
        (complex->per == CS_PER_JOB && per == CS_PER_NODE && shaping->nodes > 1))
        cannot_ask(shaping, name, per == CS_PER_JOB ? "per job" : "per node");
    if (per_slot && amount != CS_UNLIMITED)
        amount = cs_divide_up(amount, sharing ? sharing
                                              : CS_MAX(CS_MIN(shaping->widest, shaping->slots), 1));
    if (sge_memory_rank(complex->name) && amount != CS_UNLIMITED)
        amount = cs_divide_up(amount, CS_MIB) * CS_MIB;
    sge_submit_resource(&shaping->submit, name, sge_amount_text(config, complex->name, amount));
}

/* A forced limit on memory must be asked for too, though no host may count it. */
static void ask_memory(struct shaping *shaping, int64_t amount)
{
    struct sge_config *config = &shaping->submit.config;
    ask_amount(shaping, shaping->memory ? shaping->memory : "mem_free", amount, CS_PER_NODE);
    CS_EACH (record, config->part->records)
        if (cs_equal(record->kind, SGE_COMPLEX) && sge_memory_rank(record->name) &&
            sge_is_queue_limit(record->name) && sge_complex(config, record->name)->forced &&
            !cs_equal(record->name, shaping->memory))
            ask_amount(shaping, record->name, amount, CS_PER_NODE);
}

static void ask_exclusive(struct shaping *shaping)
{
    CS_EACH (record, shaping->snapshot->config.records)
        if (cs_equal(record->kind, SGE_COMPLEX) &&
            sge_complex(&shaping->submit.config, record->name)->exclusive) {
            sge_submit_resource(&shaping->submit, record->name, "true");
            return;
        }
    cannot_ask(shaping, "exclusive use", "of a node");
}

/* Sites tell GPU types apart by a flag for each, or by one text. */
static void ask_gpu_type(struct shaping *shaping, const char *type)
{
    static const char *const names[] = {"gpu_type", "gputype", "gpu_model"};
    struct sge_config *config = &shaping->submit.config;
    if (cs_equal(sge_complex(config, type)->type, "BOOL")) {
        sge_submit_resource(&shaping->submit, type, "true");
        return;
    }
    for (size_t i = 0; i < CS_COUNT_OF(names); i++)
        if (sge_complex(config, names[i])->type) {
            sge_submit_resource(&shaping->submit, names[i], type);
            return;
        }
    cannot_ask(shaping, "the GPU type", type);
}

static void ask_features(struct shaping *shaping, const char *features)
{
    if (features && strchr(features, '|')) {
        cannot_ask(shaping, "the choice of features", features);
        return;
    }
    struct cs_names flags = cs_names_split(shaping->arena, features, "&() ");
    CS_EACH (flag, flags)
        sge_submit_resource(&shaping->submit, *flag, "true");
}

static void ask_resources(struct shaping *shaping)
{
    const struct cs_request *spec = shaping->spec;
    struct sge_submit *submit = &shaping->submit;
    if (spec->time_limit != CS_UNKNOWN)
        sge_submit_resource(submit, "h_rt",
                            sge_amount_text(&submit->config, "h_rt", spec->time_limit));
    /* Where no consumable counts memory, only the measured value keeps a job off a full host. */
    if (spec->memory > 0)
        ask_memory(shaping, spec->memory);
    if (spec->gpus > 0)
        ask_amount(shaping, submit->config.gpu ? submit->config.gpu : "gpu", spec->gpus,
                   CS_PER_NODE);
    if (spec->gpu_type)
        ask_gpu_type(shaping, spec->gpu_type);
    if (spec->exclusive)
        ask_exclusive(shaping);
    ask_features(shaping, spec->features);
    CS_EACH (need, spec->needs) {
        const struct sge_complex *complex = sge_complex(&submit->config, need->name);
        if (complex->consumable && !complex->exclusive && need->amount != CS_UNKNOWN)
            ask_amount(shaping, need->name, need->amount, need->per);
        else if (cs_equal(complex->type, "MEMORY") && need->amount != CS_UNKNOWN)
            sge_submit_resource(submit, need->name,
                                sge_amount_text(&submit->config, need->name, need->amount));
        else
            sge_submit_resource(submit, need->name, need->text);
    }
    if (spec->account)
        sge_submit_project(submit, spec->account);
    if (spec->qos)
        cannot_ask(shaping, "the QOS", spec->qos);
}

static struct cs_request shape_spec(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                    const struct cs_queue *queue, const struct cs_request *spec)
{
    struct shaping shaping = {.arena = arena, .snapshot = snapshot, .spec = spec};
    sge_config_of(&shaping.submit.config, arena, snapshot);
    sge_submit_defaults(&shaping.submit);
    if (sge_complex(&shaping.submit.config, "qname")->forced)
        sge_submit_resource(&shaping.submit, "qname", queue->name);
    survey(&shaping, queue);
    shaping.slots = CS_MIN(cs_product(spec->tasks, spec->cores_per_task), CS_MAX_COUNT);
    shaping.nodes = shaping.slots == 1 ? 1 : spec->nodes;
    shaping.per_node =
        shaping.nodes ? cs_divide_up(shaping.slots, shaping.nodes) : spec->cores_per_node;
    if (shaping.per_node && !shaping.nodes)
        shaping.nodes = cs_divide_up(shaping.slots, shaping.per_node);

    bool has_slots = ask_slots(&shaping);
    if (!has_slots)
        cannot_ask(&shaping, "a parallel environment for",
                   cs_counted(arena, shaping.slots, "slot"));
    ask_resources(&shaping);
    struct cs_request request = sge_submit_request(&shaping.submit);
    if (!has_slots) {
        request.tasks = shaping.slots;
        request.nodes = request.nodes_max = shaping.nodes;
    }
    return request;
}

static bool is_listed_anywhere(const struct cs_hosts_part *part, const char *name)
{
    CS_EACH (host, part->hosts) {
        if (cs_resource_find(host->resources, name))
            return true;
        CS_EACH (instance, host->instances)
            if (cs_resource_find(instance->resources, name))
                return true;
    }
    return cs_resource_find(part->resources, name) != NULL;
}

/* Without the table of complexes, a name that nothing lists may be a shortcut, as h is. */
static void doubt_unlisted_names(struct cs_arena *arena, const struct cs_hosts_part *part,
                                 struct cs_request *request)
{
    cs_request_unshare(arena, request);
    CS_EACH (need, request->needs) {
        if (!cs_need_must_be_listed(need) || is_listed_anywhere(part, need->name))
            continue;
        need->test = CS_NEED_UNTESTED;
        cs_names_add(arena, &request->unevaluated,
                     cs_format(arena, "-l %s=%s, as shortcuts cannot be read on this host",
                               need->name, need->text));
    }
}

/* An item of -q gives its hosts to its own queue alone, which one list of each cannot say. */
static bool keep_to_own_hosts(struct sge_config *config, const char *queue,
                              struct cs_request *request)
{
    struct cs_names places = {0}, hosts = {0};
    bool any_place = false;
    CS_EACH (place, request->written) {
        any_place = any_place || !cs_equal(*place, SGE_WITH_QNAME);
        if (sge_place_names(config, *place, queue, NULL))
            cs_names_add(config->arena, &places, *place);
    }
    struct cs_names all =
        request->hosts_allowed.count ? request->hosts_allowed : config->host_names;
    CS_EACH (host, all)
        CS_EACH (place, places)
            if (sge_place_names(config, *place, queue, *host)) {
                cs_names_add(config->arena, &hosts, *host);
                break;
            }
    if (hosts.count && hosts.count < all.count)
        request->hosts_allowed = hosts;
    return any_place && (hosts.count || !places.count);
}

static void set_conditions(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                           const char *queue, struct cs_request *request)
{
    struct sge_config config;
    sge_config_of(&config, arena, snapshot);
    bool is_exact = keep_to_own_hosts(&config, queue, request);
    struct cs_names conditions = sge_doubtful_settings(&config, queue);
    CS_EACH (condition, request->conditions)
        if (!is_exact || !cs_equal(*condition, SGE_CHOICE_OF_PLACES))
            cs_names_add(arena, &conditions, *condition);
    const char *doubt = sge_doubt_of_master(&config, &snapshot->hosts, queue, request);
    if (doubt)
        cs_names_add(arena, &conditions, doubt);
    request->conditions = conditions;
}

struct cs_names sge_shape(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                          const struct cs_queue *queue, bool is_spec, struct cs_request *request)
{
    if (is_spec)
        *request = shape_spec(arena, snapshot, queue, request);
    if (snapshot->config.queue_rules_hidden)
        doubt_unlisted_names(arena, &snapshot->hosts, request);
    set_conditions(arena, snapshot, queue->name, request);
    request->queues = cs_names_split(arena, queue->name, "");
    return sge_format_request(arena, snapshot, request);
}
