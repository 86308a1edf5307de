#include "clusterstat/access/limit_use.h"

#include <fnmatch.h>
#include <string.h>

#include "clusterstat/base/scan.h"
#include "clusterstat/base/text.h"

/* A queue's own QOS counts as one that each of its jobs has. */
static enum cs_tristate covers_association(const struct cs_limit *limit,
                                           const struct cs_credentials *credentials,
                                           struct cs_association association,
                                           const struct cs_queue *queue)
{
    enum cs_tristate covers = cs_rules_admit(limit->who, credentials, &association, NULL);
    if (covers == CS_YES || !queue->qos)
        return covers;
    association.qos = queue->qos;
    association.qos_unknown = false;
    enum cs_tristate through_queue = cs_rules_admit(limit->who, credentials, &association, NULL);
    return CS_MAX(covers, through_queue);
}

static bool *mark_hosts(struct cs_arena *arena, const struct cs_cluster_index *index,
                        struct cs_names names)
{
    if (!names.count)
        return NULL;
    bool *marks = CS_NEW(arena, bool, index->snapshot->hosts.hosts.count);
    CS_EACH (name, names) {
        const struct cs_host *host = cs_index_host(index, *name);
        if (host)
            marks[cs_host_number(index, host)] = true;
    }
    return marks;
}

static bool names_a_qos(const struct cs_limit *limit)
{
    CS_EACH (rule, limit->who)
        CS_EACH (principal, rule->who)
            if (principal->kind == CS_QOS)
                return true;
    return false;
}

static int64_t host_amount(const struct cs_host *host, const char *resource)
{
    if (cs_equal(resource, CS_CORES))
        return host->cores;
    if (cs_equal(resource, CS_MEMORY))
        return host->memory_installed;
    if (cs_equal(resource, CS_NODES))
        return 1;
    const char *type = cs_after(resource, CS_GPUS);
    int64_t count = type ? 0 : CS_UNKNOWN;
    CS_EACH (gpus, host->gpus)
        if (type && gpus->kind != CS_GPU_SHARD && (!*type || cs_equal(gpus->type, type + 1)))
            count = cs_sum(count, gpus->total);
    return count;
}

static int64_t from_percent(const struct cs_hosts_part *part, const struct cs_limit *limit)
{
    int64_t total = 0;
    CS_EACH (host, part->hosts) {
        bool counts = !limit->queues.count;
        CS_EACH (instance, host->instances)
            counts = counts || cs_names_has(limit->queues, part->queues.at[instance->queue].name);
        total = cs_sum(total, counts ? host_amount(host, limit->resource) : 0);
    }
    return total < 0 ? CS_UNKNOWN : cs_product(total, limit->most) / 100;
}

/* The limit itself, or a copy with what it comes to under this QOS. */
static const struct cs_limit *resolve(struct cs_arena *arena, const struct cs_hosts_part *part,
                                      const struct cs_limit *limit, const struct cs_qos *qos)
{
    bool scales = limit->scalable && qos && qos->limit_factor > 0;
    if ((!scales && !limit->is_percent) || limit->most < 0)
        return limit;
    struct cs_limit *copy = CS_NEW(arena, struct cs_limit, 1);
    *copy = *limit;
    copy->most = scales
                     ? (int64_t)CS_MIN((double)limit->most * qos->limit_factor, (double)CS_MAX_SIZE)
                     : from_percent(part, limit);
    return copy;
}

struct cs_user_limits cs_user_limits_for(struct cs_arena *arena,
                                         const struct cs_credentials *credentials,
                                         const struct cs_association *association)
{
    const struct cs_cluster_index *index = credentials->index;
    const struct cs_hosts_part *part = &index->snapshot->hosts;
    struct cs_user_limits limits = {credentials, *association, {0}};
    CS_EACH (limit, index->snapshot->access.limits) {
        if (cs_rules_admit(limit->who, credentials, association, NULL) == CS_NO &&
            !names_a_qos(limit))
            continue;
        enum cs_tristate *in_queue = CS_NEW(arena, enum cs_tristate, part->queues.count);
        bool anywhere = false;
        for (size_t i = 0; i < part->queues.count; i++) {
            const struct cs_queue *queue = &part->queues.at[i];
            if (!limit->queues.count || cs_names_has(limit->queues, queue->name))
                in_queue[i] = covers_association(limit, credentials, *association, queue);
            anywhere = anywhere || in_queue[i] != CS_NO;
        }
        if (anywhere)
            *CS_PUSH(arena, limits.all) = (struct cs_user_limit){
                resolve(arena, part, limit, cs_index_qos(index, association->qos)), limit, in_queue,
                mark_hosts(arena, index, limit->hosts)};
    }
    return limits;
}

static bool passes_pe(const struct cs_limit *limit, const char *pe)
{
    CS_EACH (pattern, limit->pes)
        if (pe ? fnmatch(*pattern, pe, 0) == 0 : !**pattern)
            return true;
    return !limit->pes.count;
}

static bool passes_host_and_pe(const struct cs_cluster_index *index,
                               const struct cs_user_limit *user_limit, struct cs_limit_scope place)
{
    if (user_limit->on_host && place.host &&
        !user_limit->on_host[cs_host_number(index, place.host)])
        return false;
    return passes_pe(user_limit->limit, place.pe);
}

static enum cs_tristate passes(const struct cs_cluster_index *index,
                               const struct cs_user_limit *user_limit, struct cs_limit_scope place)
{
    return passes_host_and_pe(index, user_limit, place)
               ? user_limit->in_queue[cs_queue_number(index, place.queue)]
               : CS_NO;
}

enum cs_tristate cs_limit_binds(const struct cs_user_limits *limits,
                                const struct cs_user_limit *user_limit, struct cs_limit_scope place)
{
    enum cs_tristate binds = passes(limits->credentials->index, user_limit, place);
    if (binds == CS_NO || !user_limit->limit->set)
        return binds;
    CS_EACH (other, limits->all)
        if (other->limit->rank < user_limit->limit->rank &&
            cs_equal(other->limit->set, user_limit->limit->set)) {
            enum cs_tristate yields =
                (enum cs_tristate)(CS_YES - passes(limits->credentials->index, other, place));
            binds = CS_MIN(binds, yields);
        }
    return binds;
}

/* A limit counts a MIG slice as a GPU, where `job->gpus` has only whole cards. */
static int64_t gpus_and_slices(const struct cs_job *job)
{
    const struct cs_request *request = job->request;
    bool may_be_slices = !request->gpu_type || cs_gpu_type_is_slice(request->gpu_type);
    if (job->gpus != 0 || !request->gpus || !may_be_slices || job->state == CS_JOB_SUSPENDED)
        return job->gpus;
    const int64_t times[CS_PER_COUNT] = {[CS_PER_NODE] = job->nodes,
                                         [CS_PER_CORE] = job->cores,
                                         [CS_PER_TASK] = request->tasks,
                                         [CS_PER_JOB] = 1};
    return cs_product(request->gpus, times[request->gpus_per]);
}

int64_t cs_billing_in(const struct cs_queue *queue, cs_amount_finder *amount_of, const void *job)
{
    if (!queue || !queue->weights.count)
        return amount_of(job, CS_CORES);
    double sum = 0, largest = 0;
    CS_EACH (weight, queue->weights) {
        int64_t amount = amount_of(job, weight->resource);
        if (amount < 0)
            return CS_UNKNOWN;
        if (weight->competes)
            largest = CS_MAX(largest, (double)amount * weight->weight);
        else
            sum += (double)amount * weight->weight;
    }
    return (int64_t)CS_MIN(sum + largest, (double)CS_MAX_SIZE);
}

/* A listed job, as a limit counts it. */
struct counted {
    const struct cs_cluster_index *index;
    const struct cs_job *job;
    bool at_most; /* what may be so is taken to be */
};

/* For a job that named no type, its hosts may tell. */
static enum cs_tristate has_gpu_type(const struct counted *counted, const char *type)
{
    const struct cs_job *job = counted->job;
    if (job->request->gpu_type)
        return cs_equal(job->request->gpu_type, type) ? CS_YES : CS_NO;
    bool some = false, other = false;
    CS_EACH (share, job->shares) {
        const struct cs_host *host = cs_index_host(counted->index, share->host);
        if (!host)
            return CS_MAYBE;
        CS_EACH (gpus, host->gpus)
            if (gpus->kind != CS_GPU_SHARD)
                *(cs_equal(gpus->type, type) ? &some : &other) = true;
    }
    return some == other || job->hosts_partial ? CS_MAYBE : some ? CS_YES : CS_NO;
}

static int64_t job_amount(const void *untyped, const char *resource)
{
    const struct counted *counted = untyped;
    const struct cs_job *job = counted->job;
    if (cs_equal(resource, CS_JOBS))
        return 1;
    if (cs_equal(resource, CS_CORES))
        return job->cores;
    if (cs_equal(resource, CS_GPUS))
        return gpus_and_slices(job);
    if (cs_equal(resource, CS_MEMORY))
        return job->memory;
    if (cs_equal(resource, CS_NODES))
        return job->nodes;
    if (cs_equal(resource, CS_BILLING))
        return cs_billing_in(cs_index_queue(counted->index, job->queue), job_amount, counted);
    if (cs_starts_with(resource, CS_GPUS ":")) {
        int64_t gpus = gpus_and_slices(job);
        enum cs_tristate has = gpus ? has_gpu_type(counted, resource + strlen(CS_GPUS ":")) : CS_NO;
        return has == CS_NO ? 0 : has == CS_YES || counted->at_most ? gpus : CS_UNKNOWN;
    }
    CS_EACH (need, job->request->needs)
        if (cs_equal(need->name, resource))
            return cs_product(need->amount, need->per == CS_PER_JOB    ? 1
                                            : need->per == CS_PER_NODE ? job->nodes
                                                                       : job->cores);
    return 0;
}

/* The limits that take a job from this one, where a job draws only on the first of a set. */
struct earlier_limits {
    struct cs_user_limit *at;
    size_t count;
};

static bool comes_before(const struct cs_limit *other, const struct cs_limit *limit)
{
    return limit->charges_first && other->rank < limit->rank && cs_equal(other->set, limit->set);
}

static struct earlier_limits earlier_limits_of(struct cs_arena *arena,
                                               const struct cs_cluster_index *index,
                                               const struct cs_limit *limit)
{
    struct earlier_limits earlier = {0};
    CS_EACH (other, index->snapshot->access.limits)
        if (comes_before(other, limit))
            *CS_PUSH(arena, earlier) = (struct cs_user_limit){
                .limit = other, .on_host = mark_hosts(arena, index, other->hosts)};
    return earlier;
}

static bool has_no_filter(const struct cs_limit *limit)
{
    return !limit->who.count && !limit->queues.count && !limit->hosts.count && !limit->pes.count &&
           !limit->each_queue && !limit->each_host && !limit->set;
}

/* Whether a job runs under the same Unix group as ours. */
static enum cs_tristate shares_group(const struct cs_user_limits *limits, const struct cs_job *job)
{
    const struct cs_viewer *viewer = &limits->credentials->viewer;
    const char *primary = viewer->groups_known && viewer->groups.count ? *viewer->groups.at : NULL;
    const char *ours = limits->association.group ? limits->association.group : primary;
    bool own = cs_equal(job->user, viewer->name);
    if (own && !limits->association.group && !job->request->group)
        return CS_YES;
    const char *its = job->group ? job->group : own ? primary : NULL;
    return !ours || !its ? CS_MAYBE : cs_equal(ours, its) ? CS_YES : CS_NO;
}

/* Whether a job of a user who shares our limit draws on it as one at `place` would. */
static enum cs_tristate draws_on(const struct cs_user_limits *limits,
                                 const struct cs_user_limit *user_limit,
                                 struct earlier_limits earlier, struct cs_limit_scope place,
                                 const struct cs_job *job)
{
    const struct cs_limit *limit = user_limit->limit;
    const struct cs_cluster_index *index = limits->credentials->index;
    bool own = cs_equal(job->user, limits->credentials->viewer.name);
    if (limit->each_account && !cs_equal(job->request->account, limits->association.account))
        return CS_NO;
    if (limit->counts_arrays_once && has_no_filter(limit)) /* so a job need name no queue */
        return CS_YES;

    struct cs_limit_scope its = {
        .queue = cs_index_queue(index, job->request->queues.count && job->state == CS_JOB_PENDING
                                           ? job->request->queues.at[0]
                                           : job->queue),
        .host = job->shares.count ? cs_index_host(index, job->shares.at[0].host) : NULL,
        .pe = job->pe,
    };
    if (!its.queue || (limit->queues.count && !cs_names_has(limit->queues, its.queue->name)) ||
        (limit->each_queue && its.queue != place.queue))
        return CS_NO;
    if ((limit->each_host || user_limit->on_host) && (job->hosts_partial || job->shares.count > 1))
        return CS_MAYBE;
    if ((limit->each_host && its.host != place.host) || !passes_host_and_pe(index, user_limit, its))
        return CS_NO;

    struct cs_credentials owner = *limits->credentials;
    if (!own)
        owner.viewer = (struct cs_viewer){.name = job->user};
    struct cs_association association = {
        .account = job->request->account, .qos = job->request->qos, .group = job->group};
    enum cs_tristate covered = covers_association(limit, &owner, association, its.queue);
    if (limit->each_group) {
        enum cs_tristate shared = shares_group(limits, job);
        covered = CS_MIN(covered, shared);
    }
    CS_EACH (other, earlier)
        if ((!other->limit->queues.count || cs_names_has(other->limit->queues, its.queue->name)) &&
            passes_host_and_pe(index, other, its)) {
            enum cs_tristate taken = cs_rules_admit(other->limit->who, &owner, &association, NULL);
            covered = CS_MIN(covered, cs_not(taken));
        }
    /* A job that an earlier rule of its set caught is charged to that rule alone. */
    if (own && !limit->charges_first && !association.account && !association.qos &&
        cs_limit_binds(limits, user_limit, its) == CS_NO)
        return CS_NO;
    return covered;
}

static bool is_counted(const struct cs_limit *limit, const struct cs_job *job)
{
    if (job->state == CS_JOB_PENDING)
        return limit->kind == CS_LIMIT_SUBMITTED;
    return job->state != CS_JOB_OTHER && !limit->counts_waiting_only;
}

/* Until its time limit, as its QOS counts them. */
static int64_t minutes_left(const struct cs_cluster_index *index, const struct cs_job *job)
{
    if (!job->end)
        return CS_UNKNOWN;
    const struct cs_qos *qos = cs_index_qos(index, job->request->qos);
    double seconds = (double)CS_MAX(job->end - cs_snapshot_taken_at(index->snapshot), 0);
    seconds *= qos && qos->scales_use ? CS_MAX(qos->use_factor, 0) : 1;
    return ((int64_t)CS_MIN(seconds, (double)CS_MAX_TIME) + CS_MINUTE - 1) / CS_MINUTE;
}

/* Marks the job's hosts, and gives the number that were not marked yet. */
static int64_t new_hosts(const struct cs_cluster_index *index, const struct cs_job *job,
                         bool *marks)
{
    int64_t count = job->nodes;
    CS_EACH (share, job->shares) {
        const struct cs_host *host = cs_index_host(index, share->host);
        if (host && marks[cs_host_number(index, host)])
            count--;
        else if (host)
            marks[cs_host_number(index, host)] = true;
    }
    return CS_MAX(count, 0);
}

static void add_job(struct cs_limit_load *load, const struct cs_cluster_index *index,
                    const struct cs_limit *limit, const struct cs_job *job, bool surely)
{
    int64_t times = cs_limit_is_in_minutes(limit) ? minutes_left(index, job)
                    : limit->counts_arrays_once   ? 1
                                                  : job->copies;
    int64_t amount = load->hosts
                         ? new_hosts(index, job, load->hosts)
                         : job_amount(&(struct counted){index, job, false}, limit->resource);
    if (!amount)
        return;
    int64_t most =
        amount < 0 ? job_amount(&(struct counted){index, job, true}, limit->resource) : amount;
    load->used = cs_sum(load->used, surely ? cs_product(amount, times) : CS_UNKNOWN);
    load->at_most = cs_sum(load->at_most, cs_product(most, times));
}

static bool ends_sooner(const struct cs_job *job, const struct cs_job *other)
{
    return job->state == CS_JOB_RUNNING && job->end && (!other || job->end < other->end);
}

/* For a limit on each host's cores, what all jobs hold in its queues there; else CS_UNKNOWN. The
 * job list may not tell where a parallel job's cores are, but a queue that owns slots does. */
static int64_t held_on_host(const struct cs_cluster_index *index, const struct cs_limit *limit,
                            struct cs_limit_scope place)
{
    if (!limit->each_host || !place.host || limit->kind != CS_LIMIT_RUNNING ||
        !cs_equal(limit->resource, CS_CORES))
        return CS_UNKNOWN;
    int64_t held = 0;
    CS_EACH (instance, place.host->instances) {
        const struct cs_queue *queue = &index->snapshot->hosts.queues.at[instance->queue];
        if (limit->each_queue ? queue == place.queue
                              : !limit->queues.count || cs_names_has(limit->queues, queue->name))
            held = cs_sum(held, instance->used);
    }
    return held;
}

static bool tells_jobs_apart(const struct cs_limit *limit)
{
    return limit->who.count || limit->pes.count || limit->each_user || limit->each_group ||
           limit->each_account;
}

int64_t cs_limit_plainly_used(const struct cs_user_limits *limits,
                              const struct cs_user_limit *user_limit, struct cs_limit_scope place)
{
    const struct cs_cluster_index *index = limits->credentials->index;
    const struct cs_limit *limit = user_limit->limit;
    int64_t held = held_on_host(index, limit, place);
    if (held <= 0)
        return held;
    CS_EACH (other, index->snapshot->access.limits)
        if (comes_before(other, limit) && (tells_jobs_apart(other) || other->queues.count))
            return CS_UNKNOWN;
    return tells_jobs_apart(limit) ? CS_UNKNOWN : held;
}

struct cs_limit_load cs_limit_load_of(struct cs_arena *arena, const struct cs_user_limits *limits,
                                      const struct cs_user_limit *user_limit,
                                      struct cs_limit_scope place)
{
    const struct cs_limit *limit = user_limit->limit;
    const struct cs_cluster_index *index = limits->credentials->index;
    const struct cs_snapshot *snapshot = index->snapshot;
    const char *user = limits->credentials->viewer.name;
    struct cs_limit_load load = {0};
    if (!cs_limit_has_use(limit))
        return load;
    int64_t plainly = cs_limit_plainly_used(limits, user_limit, place);
    if (plainly >= 0)
        return (struct cs_limit_load){.used = plainly, .at_most = plainly};
    struct earlier_limits earlier = earlier_limits_of(arena, index, limit);
    struct cs_map arrays = {0};
    if (limit->counts_hosts_once)
        load.hosts = CS_NEW(arena, bool, snapshot->hosts.hosts.count);
    CS_EACH (job, snapshot->jobs.jobs) {
        if (!is_counted(limit, job) || (limit->each_user && !cs_equal(job->user, user)))
            continue;
        enum cs_tristate draws = draws_on(limits, user_limit, earlier, place, job);
        if (draws == CS_NO || (limit->counts_arrays_once && job->array_id &&
                               !cs_map_mark(arena, &arrays, job->array_id)))
            continue;
        add_job(&load, index, limit, job, draws == CS_YES);
        if (draws == CS_YES && cs_equal(job->user, user) && ends_sooner(job, load.first_own) &&
            job_amount(&(struct counted){index, job, false}, limit->resource) > 0)
            load.first_own = job;
    }
    if (limit->kind == CS_LIMIT_BUDGET)
        load.minutes_left = CS_MAX(load.used, 0);
    if (limit->kind == CS_LIMIT_BUDGET ||
        !cs_jobs_visible(snapshot, limit->each_user ? user : NULL))
        load.used = load.at_most = CS_UNKNOWN;
    if (load.used < 0 && !limit->used_is_bound)
        load.used = limit->used;
    if (load.at_most < 0)
        load.at_most = limit->used;
    int64_t held = held_on_host(index, limit, place);
    if (held >= 0 && load.used < 0 && (load.at_most < 0 || held < load.at_most))
        load.at_most = held;
    return load;
}

int64_t cs_limit_used(const struct cs_user_limits *limits, const struct cs_user_limit *user_limit,
                      struct cs_limit_scope place)
{
    if (user_limit->limit->kind == CS_LIMIT_BUDGET)
        return user_limit->limit->used;
    struct cs_arena *scratch = cs_arena_new();
    int64_t used = cs_limit_load_of(scratch, limits, user_limit, place).used;
    cs_arena_free(scratch);
    return used;
}
