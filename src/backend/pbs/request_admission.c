/* Whether a queue takes a new job, and what else its settings mean for one. */
#include <strings.h>

#include "pbs.h"

enum {
    USUAL_MOST_SUBJOBS = 10000, /* on a Pro server without max_array_size */
    EXPRESS_PRIORITY = 150      /* the scheduler's default preempt_queue_prio */
};

/* A Pro queue's keys, up to any dot. One that is in neither list, and is set, casts doubt. */
static const char modelled[] =
    "Priority acl_group_enable acl_groups acl_user_enable acl_users default_chunk enabled "
    "from_route_only hasnodes max_array_size max_group_res max_group_run max_queuable max_queued "
    "max_queued_res max_run max_run_res max_running max_user_res max_user_run node_group_key "
    "partition queue_type queued_jobs_threshold queued_jobs_threshold_res resources_available "
    "resources_default resources_max resources_min route_destinations started";
static const char harmless[] =
    "acl_hosts backfill_depth checkpoint_min comment kill_delay max_group_res_soft "
    "max_group_run_soft max_run_res_soft max_run_soft max_user_res_soft max_user_run_soft "
    "require_cred route_held_jobs route_lifetime route_retry_time route_waiting_jobs";

/* A duration, a size or a number; negative for other text. */
static double quantity(const char *text)
{
    if (strchr(text, ':'))
        return (double)pbs_duration(text, CS_UNKNOWN);
    bool is_number = !text[strspn(text, CS_DIGITS ".")];
    return is_number && strchr(text, '.') ? cs_read_decimal(text, 1000)
                                          : (double)pbs_size(text, CS_UNKNOWN);
}

/* Text is held against its bounds in the order of its bytes, and a flag must equal its least. */
static bool is_beyond(const char *value, const char *bound, bool is_least)
{
    if (!value)
        return false;
    if (pbs_is_true(bound) || strcasecmp(bound, "false") == 0)
        return is_least && pbs_is_true(bound) != (strchr("TtYy1", *value) != NULL);
    double a = quantity(value), b = quantity(bound);
    int order = a >= 0 && b >= 0 ? (a > b) - (a < b) : strcmp(value, bound);
    return is_least ? order < 0 : order > 0;
}

/* What the job has in all, as the server counts it; NULL if it has none, which passes any bound. */
static const char *total_of(const struct pbs_config *config, const struct pbs_stanza *job,
                            struct pbs_stanzas chunks, const char *name)
{
    int64_t total = CS_UNKNOWN;
    bool is_size = false;
    CS_EACH (chunk, chunks) {
        bool is_procs = cs_equal(name, "procct");
        const char *value = pbs_get(chunk, is_procs ? "ppn" : name);
        int64_t each = pbs_size(value, is_procs || cs_equal(name, "nodect") ? 1 : CS_UNKNOWN);
        if (each < 0 || !pbs_is_summed(config, name))
            continue;
        total = cs_sum(CS_MAX(total, 0), cs_product(CS_MAX(pbs_count(chunk->name, 1), 1), each));
        is_size |= value && value[cs_digits_at(value)];
    }
    if (total < 0)
        return pbs_requested(job, cs_equal(name, "procct") ? "procs" : name);
    return is_size ? pbs_size_text(config->scratch, total)
                   : cs_format(config->scratch, "%lld", (long long)total);
}

static void quantify_excess(const char *name, const char *value, const char *most,
                            struct cs_request *request)
{
    int64_t (*amount)(const char *, int64_t) =
        strstr(name, "walltime") || strstr(name, "cput") ? pbs_duration : pbs_size;
    int64_t need = amount(value, CS_UNKNOWN), have = amount(most, CS_UNKNOWN);
    if (have < 0 || need <= have)
        return;
    request->refused_need = need;
    request->refused_most = have;
    /* These two belong to the queue's own description, and the others are among the limits. */
    request->refused_by_limit = !pbs_list_has("walltime,nodect", name);
}

static bool check_bounds(const struct pbs_config *config, const struct pbs_stanza *job,
                         const struct pbs_stanza *from, const char *prefix,
                         struct cs_request *request)
{
    const struct pbs_stanza *queue = cs_map_get(&config->queues_by_name, pbs_get(job, "queue"));
    struct pbs_stanzas chunks = pbs_chunks_of(config, job);
    bool is_least = cs_equal(prefix, PBS_LEAST);
    for (size_t i = 0; from && i < from->count; i++) {
        const char *name = cs_after(from->at[i].key, prefix), *bound = from->at[i].value;
        /* The server's bound holds only where the queue has none. */
        if (!name || pbs_list_has("select,place,nodes", name) ||
            pbs_inherited(config, queue, prefix, name) != bound)
            continue;
        const char *value = total_of(config, job, chunks, name);
        if (!value && cs_equal(name, "walltime")) {
            value = pbs_requested(job, "max_walltime");
            const char *least = pbs_requested(job, "min_walltime");
            if (least && !is_beyond(value, bound, is_least))
                value = least;
            if (!value)
                value = pbs_inherited(config, queue, PBS_DEFAULT, name);
        }
        if (!is_beyond(value, bound, is_least))
            continue;
        request->refusal =
            cs_format(config->scratch, "it has %s=%s, and %s has %s%s=%s", name, value,
                      from == queue ? queue->name : "the server", prefix, name, bound);
        if (!is_least)
            quantify_excess(name, value, bound, request);
        return false;
    }
    return true;
}

void pbs_check_bounds(const struct pbs_config *config, const struct pbs_stanza *job,
                      struct cs_request *request)
{
    const struct pbs_stanza *queue = cs_map_get(&config->queues_by_name, pbs_get(job, "queue"));
    if (check_bounds(config, job, queue, PBS_MOST, request) &&
        check_bounds(config, job, queue, PBS_LEAST, request))
        check_bounds(config, job, config->server, PBS_MOST, request);
}

static const char *too_many_subjobs(const struct pbs_config *config, const struct pbs_stanza *queue,
                                    int64_t subjobs)
{
    int64_t of_server =
        pbs_count(pbs_get(config->server, config->torque ? "max_job_array_size" : "max_array_size"),
                  config->torque ? CS_UNLIMITED : USUAL_MOST_SUBJOBS);
    int64_t of_queue = pbs_count(pbs_get(queue, "max_array_size"), CS_UNLIMITED);
    int64_t most = CS_MIN(of_server, of_queue);
    if (most < 0 || subjobs <= most)
        return NULL;
    return cs_format(config->scratch, "its array has %lld jobs, and %s takes at most %lld",
                     (long long)subjobs, most == of_server ? "the server" : queue->name,
                     (long long)most);
}

static void doubt_settings(struct cs_arena *arena, const struct pbs_stanza *queue,
                           struct cs_request *request)
{
    CS_EACH (setting, *queue) {
        const char *key = cs_before(arena, setting->key, ".");
        if (!cs_is_one_of(key, modelled) && !cs_is_one_of(key, harmless) &&
            strcasecmp(setting->value, "false") != 0)
            cs_names_add(arena, &request->conditions,
                         cs_format(arena, "%s's %s=%s", queue->name, setting->key, setting->value));
    }
    /* The default prefixes of queues that keep to a calendar, whose files users cannot read. */
    if (cs_after(queue->name, "ded") || cs_after(queue->name, "p_") || cs_after(queue->name, "np_"))
        cs_names_add(arena, &request->conditions,
                     cs_format(arena, "the dedicated or prime time of %s", queue->name));
    if (pbs_count(pbs_get(queue, "Priority"), 0) >= EXPRESS_PRIORITY)
        request->may_preempt_below = EXPRESS_PRIORITY;
}

void pbs_admit(const struct pbs_config *config, const struct cs_queue *queue,
               struct cs_request *request)
{
    const struct pbs_stanza *settings = cs_map_get(&config->queues_by_name, queue->name);
    if (!request->refusal && !queue->accepting)
        request->refusal =
            cs_format(config->scratch, "%s is disabled, and takes no jobs", queue->name);
    if (!request->refusal)
        request->refusal = too_many_subjobs(config, settings, request->array_tasks);
    if (!request->deferral && cs_names_has(queue->terms, PBS_UNSCHEDULED))
        request->deferral = "scheduling is switched off on the server";
    if (settings && !config->torque)
        doubt_settings(config->scratch, settings, request);
}
