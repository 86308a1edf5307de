#include "clusterstat/occupancy/gpu_holders.h"

#include "clusterstat/base/text.h"
#include "clusterstat/occupancy/host_jobs.h"

/* A GPU that is promised to something within this time does not count as coming free. */
#define LEAST_GAP (10 * CS_MINUTE)

/* A job that is on a host, or that the scheduler plans to start there. */
struct tenant {
    const struct cs_job *job;
    int64_t cores, until;
    bool is_unplaced; /* it may have GPUs here, which have yet to be put down to a type */
};

/* One host with GPUs, while its jobs are put down to their types. */
struct survey {
    struct cs_arena *arena;
    const struct cs_host_use *use;
    struct cs_gpu_holders *holders;
    CS_LIST(struct tenant) tenants;
    bool is_complete; /* every job that has GPUs is listed, with all its hosts */
};

/* Cards and slices, in all. */
static int64_t asked_for(const struct cs_job *job)
{
    const struct cs_request *request = job->request;
    const int64_t times[CS_PER_COUNT] = {[CS_PER_NODE] = job->nodes,
                                         [CS_PER_CORE] = job->cores,
                                         [CS_PER_TASK] = request->tasks,
                                         [CS_PER_JOB] = 1};
    return cs_product(request->gpus, times[request->gpus_per]);
}

/* Its GPUs on this host, of whatever type; or CS_UNKNOWN. */
static int64_t count_here(const struct tenant *tenant)
{
    const struct cs_job *job = tenant->job;
    int64_t asked = asked_for(job), total = job->gpus ? job->gpus : asked;
    if (total <= 0)
        return CS_UNKNOWN;
    if (job->shares.count == 1 && !job->hosts_partial)
        return total;
    if (total != asked || job->request->gpus_per == CS_PER_JOB)
        return CS_UNKNOWN;
    if (job->request->gpus_per == CS_PER_NODE)
        return job->request->gpus;
    int64_t parts = cs_product(total, tenant->cores);
    return parts > 0 && job->cores > 0 && parts % job->cores == 0 ? parts / job->cores : CS_UNKNOWN;
}

/* Its need for the shards of this host, or NULL. */
static const struct cs_need *shard_need(const struct cs_host_use *use, const struct cs_job *job)
{
    CS_EACH (gpus, use->gpus_by_type)
        CS_EACH (need, job->request->needs)
            if (gpus->kind == CS_GPU_SHARD && job->state != CS_JOB_OTHER &&
                job->state != CS_JOB_PENDING && cs_starts_with(need->name, gpus->type))
                return need;
    return NULL;
}

static bool may_have(const struct cs_host_use *use, const struct cs_job *job,
                     const struct cs_gpu_amount *gpus)
{
    const struct cs_request *request = job->request;
    /* A job's `gpus` leave out its slices. */
    bool may_have_slices = (request->gpus || request->exclusive) && (job->cores || job->memory);
    if (gpus->kind == CS_GPU_SHARD ||
        (!job->gpus && !(gpus->kind == CS_GPU_SLICE && may_have_slices)))
        return false;
    CS_EACH (named, use->gpus_by_type)
        if (!request->exclusive && cs_equal(named->type, request->gpu_type))
            return named == gpus;
    return true;
}

static void add_holder(struct survey *survey, size_t type, const struct tenant *tenant,
                       int64_t count)
{
    struct cs_gpu_holders *holders = &survey->holders[type];
    *CS_PUSH(survey->arena, holders->jobs) =
        (struct cs_gpu_holder){tenant->job, count, tenant->until, false};
}

static int64_t counted(const struct cs_gpu_holders *holders)
{
    int64_t sum = 0;
    CS_EACH (holder, holders->jobs)
        sum += CS_MAX(holder->count, 0);
    return sum;
}

static void note_unlisted(struct survey *survey)
{
    for (size_t type = 0; type < survey->use->gpus_by_type.count; type++) {
        int64_t used = survey->use->gpus_by_type.at[type].amount.used;
        survey->holders[type].unlisted =
            used < 0 ? CS_UNKNOWN : CS_MAX(used - counted(&survey->holders[type]), 0);
    }
}

static bool is_candidate(const struct survey *survey, const struct tenant *tenant, size_t type)
{
    return tenant->is_unplaced && survey->holders[type].unlisted &&
           may_have(survey->use, tenant->job, &survey->use->gpus_by_type.at[type]);
}

/* Places each job whose number is known, if only one type has use left that could be its. */
static void place_the_certain(struct survey *survey)
{
    CS_EACH (tenant, survey->tenants) {
        size_t candidates = 0, only = 0;
        for (size_t type = 0; type < survey->use->gpus_by_type.count; type++)
            if (is_candidate(survey, tenant, type) && !candidates++)
                only = type;
        if (candidates == 1 && count_here(tenant) > 0) {
            add_holder(survey, only, tenant, count_here(tenant));
            tenant->is_unplaced = false;
        }
    }
    note_unlisted(survey);
}

/* What is left of a type is that of the one job that could have it, if that asked for any. */
static void place_the_rest(struct survey *survey, size_t type)
{
    struct cs_gpu_holders *holders = &survey->holders[type];
    bool are_shards = survey->use->gpus_by_type.at[type].kind == CS_GPU_SHARD;
    bool are_cards = survey->use->gpus_by_type.at[type].kind == CS_GPU_CARD;
    size_t first = holders->jobs.count;
    CS_EACH (tenant, survey->tenants) {
        const struct cs_need *need = shard_need(survey->use, tenant->job);
        if (is_candidate(survey, tenant, type)) {
            add_holder(survey, type, tenant, CS_UNKNOWN);
        } else if (need && holders->unlisted && (are_shards || are_cards)) {
            bool is_told = are_shards && need->per == CS_PER_NODE;
            add_holder(survey, type, tenant, is_told ? need->amount : CS_UNKNOWN);
            holders->jobs.at[holders->jobs.count - 1].by_shards = are_cards;
        }
    }
    if (holders->jobs.count != first + 1 || !survey->is_complete)
        return;
    struct cs_gpu_holder *last = &holders->jobs.at[first];
    const struct cs_job *job = last->job;
    if (last->count < 0 && !last->by_shards && (job->gpus > 0 || job->request->gpus > 0) &&
        holders->unlisted > 0 && (job->gpus < 0 || !are_cards || holders->unlisted <= job->gpus))
        last->count = holders->unlisted;
}

static size_t uncertain_holders(const struct cs_gpu_holders *holders)
{
    size_t count = 0;
    CS_EACH (holder, holders->jobs)
        count += holder->count < 0;
    return count;
}

static bool reopens_when_jobs_end(const struct cs_host_use *use, const struct cs_gpus *gpus)
{
    return (use->cause == CS_OPEN || use->cause == CS_CAUSE_FULL || use->cause == CS_CAUSE_MEMORY ||
            use->cause == CS_CAUSE_EXCLUSIVE) &&
           gpus->reserved <= 0 && gpus->closed <= 0 && use->host->cores_reserved <= 0;
}

static bool has_ended(int64_t until, int64_t now, int64_t time)
{
    return now < until && until <= time; /* one that is overdue may stay for any time */
}

/* What the present holders of a type still hold at that time, at most. */
static int64_t still_held(const struct survey *survey, size_t type, int64_t now, int64_t time)
{
    const struct cs_gpu_holders *holders = &survey->holders[type];
    int64_t held = 0,
            rest = CS_MAX(survey->use->gpus_by_type.at[type].amount.used - counted(holders), 0);
    bool rest_is_freed = survey->is_complete && uncertain_holders(holders);
    CS_EACH (holder, holders->jobs)
        if (!has_ended(holder->until, now, time)) {
            held += CS_MAX(holder->count, 0);
            rest_is_freed &= holder->count >= 0;
        }
    return rest_is_freed ? held : held + rest;
}

/* Whether the host then has one more to give than now, with a core and memory beside it. */
static bool has_more_at(const struct survey *survey, size_t type, int64_t now, int64_t time)
{
    const struct cs_host_use *use = survey->use;
    const struct cs_gpu_amount *gpus = &use->gpus_by_type.at[type];
    int64_t held = still_held(survey, type, now, time), cores_used = use->host->cores_used;
    bool has_memory = use->host->memory_free != 0, has_jobs = !survey->is_complete;
    bool surely_has_a_core = use->cause == CS_OPEN;
    CS_EACH (tenant, survey->tenants) {
        const struct cs_job *job = tenant->job;
        bool is_over = has_ended(tenant->until, now, time);
        if (job->state != CS_JOB_PENDING) {
            cores_used -= is_over ? CS_MAX(tenant->cores, 1) : 0;
            has_memory |= is_over && job->memory > 0;
            has_jobs |= !is_over;
        } else if (!is_over && job->start <= time + LEAST_GAP) {
            int64_t taken = may_have(use, job, gpus) ? count_here(tenant) : 0;
            if (taken < 0 || job->request->exclusive)
                return false;
            held += taken;
            cores_used += tenant->cores >= 0 ? tenant->cores
                                             : CS_MAX(job->cores, 0) / (int64_t)job->shares.count;
            surely_has_a_core = false;
        }
    }
    return held < (use->cause == CS_OPEN ? gpus->amount.used : gpus->amount.total) && has_memory &&
           (surely_has_a_core || cores_used < use->cores.total) &&
           (use->host->cause != CS_CAUSE_EXCLUSIVE || !has_jobs);
}

/* The tenants are in the order of their ends. */
static void find_next_free(struct survey *survey, size_t type, int64_t now)
{
    const struct cs_host_use *use = survey->use;
    const struct cs_amount *amount = &use->gpus_by_type.at[type].amount;
    struct cs_gpu_holders *holders = &survey->holders[type];
    bool has_plans = false;
    CS_EACH (tenant, survey->tenants)
        has_plans |= tenant->job->state == CS_JOB_PENDING;
    if (amount->used < 0 || amount->total < 0 || (use->host->promised_to && !has_plans) ||
        (use->cause == CS_OPEN && !amount->used) ||
        !reopens_when_jobs_end(use, &use->host->gpus.at[type]))
        return;
    CS_EACH (tenant, survey->tenants)
        if (tenant->until > now && has_more_at(survey, type, now, tenant->until)) {
            holders->next_free = tenant->until;
            holders->after_plan = tenant->job->state == CS_JOB_PENDING;
            return;
        }
}

static int by_end(const void *left, const void *right)
{
    const struct tenant *a = left, *b = right;
    return a->until != b->until ? (a->until > b->until) - (a->until < b->until)
                                : (a->job > b->job) - (a->job < b->job);
}

static void survey_host(struct survey *survey, int64_t now)
{
    size_t types = survey->use->gpus_by_type.count;
    CS_SORT(survey->tenants, by_end);
    note_unlisted(survey);
    /* The jobs that name a type may leave only one for those that do not. */
    place_the_certain(survey);
    place_the_certain(survey);
    for (size_t type = 0; type < types; type++)
        place_the_rest(survey, type);
    note_unlisted(survey);
    for (size_t type = 0; type < types; type++) {
        struct cs_gpu_holders *holders = &survey->holders[type];
        holders->is_known = true;
        find_next_free(survey, type, now);
        if (uncertain_holders(holders))
            holders->unlisted = CS_UNKNOWN;
    }
}

/* A GPU that comes free within a reservation is not to be had. */
static void heed_reservations(const struct cs_gpu_holdings *holdings)
{
    const struct cs_occupancy *occupancy = holdings->occupancy;
    CS_EACH (reservation, occupancy->snapshot->hosts.reservations)
        CS_EACH (reserved, reservation->hosts) {
            const struct cs_host_use *use = cs_occupancy_host(occupancy, reserved->host);
            for (size_t type = 0; use && type < use->gpus_by_type.count; type++) {
                int64_t *time = &holdings->by_host[use - occupancy->hosts.at][type].next_free;
                if (reservation->start <= *time + LEAST_GAP &&
                    (!reservation->end || *time < reservation->end))
                    *time = 0;
            }
        }
}

static void add_tenant(struct survey *surveys, const struct cs_occupancy *occupancy,
                       const struct cs_job *job)
{
    bool is_planned = job->state == CS_JOB_PENDING;
    if (is_planned && (job->start <= occupancy->now || job->ineligible))
        return;
    CS_EACH (share, job->shares) {
        const struct cs_host_use *use = cs_occupancy_host(occupancy, share->host);
        if (!use || !use->gpus_by_type.count)
            continue;
        int64_t until = is_planned ? cs_sum(job->start, job->request->time_limit)
                                   : cs_running_until(occupancy, job);
        struct survey *survey = &surveys[use - occupancy->hosts.at];
        *CS_PUSH(survey->arena, survey->tenants) = (struct tenant){
            job, share->cores, until > 0 && until <= CS_MAX_TIME ? until : 0, !is_planned};
    }
}

struct cs_gpu_holdings cs_gpu_holdings_of(struct cs_arena *arena,
                                          const struct cs_occupancy *occupancy)
{
    const struct cs_snapshot *snapshot = occupancy->snapshot;
    struct cs_gpu_holdings holdings = {
        occupancy, CS_NEW(arena, struct cs_gpu_holders *, occupancy->hosts.count)};
    bool has_any = false, is_complete = cs_jobs_visible(snapshot, NULL);
    for (size_t at = 0; at < occupancy->hosts.count; at++) {
        size_t types = occupancy->hosts.at[at].gpus_by_type.count;
        holdings.by_host[at] = types ? CS_NEW(arena, struct cs_gpu_holders, types) : NULL;
        for (size_t type = 0; type < types; type++)
            holdings.by_host[at][type].unlisted = CS_UNKNOWN;
        has_any |= types > 0;
    }
    if (!has_any || !cs_snapshot_has(snapshot, CS_JOB_LIST))
        return holdings;
    struct survey *surveys = CS_NEW(arena, struct survey, occupancy->hosts.count);
    for (size_t at = 0; at < occupancy->hosts.count; at++)
        surveys[at] = (struct survey){
            .arena = arena, .use = &occupancy->hosts.at[at], .holders = holdings.by_host[at]};
    CS_EACH (job, snapshot->jobs.jobs) {
        is_complete &= !(job->hosts_partial && job->gpus && job->state != CS_JOB_PENDING);
        add_tenant(surveys, occupancy, job);
    }
    for (size_t at = 0; at < occupancy->hosts.count; at++) {
        surveys[at].is_complete = is_complete;
        survey_host(&surveys[at], occupancy->now);
    }
    heed_reservations(&holdings);
    return holdings;
}

struct cs_next_gpu cs_next_gpu_of(const struct cs_gpu_holdings *holdings,
                                  const struct cs_gpu_amount *type)
{
    struct cs_next_gpu next = {0};
    CS_EACH (use, holdings->occupancy->hosts)
        CS_EACH (gpus, use->gpus_by_type) {
            if (use->access == CS_NO || gpus->kind != type->kind ||
                !cs_equal(gpus->type, type->type))
                continue;
            int64_t by = cs_gpu_holders_on(holdings, use, gpus)->next_free;
            next.may_be_free_now |= gpus->amount.available != 0;
            if (by && (!next.by || by < next.by)) {
                next.by = by;
                next.on = use;
            }
        }
    return next;
}
