/* What a host has to give to a request: when idle, and now. */
#include <strings.h>

#include "clusterstat/base/text.h"
#include "supply.h"

static struct cs_range known_or_any(int64_t amount)
{
    return amount < 0 ? (struct cs_range){0, CS_UNLIMITED} : (struct cs_range){amount, amount};
}

static void add_gpus(struct cs_range *sum, int64_t amount, bool surely)
{
    struct cs_range range = known_or_any(amount);
    sum->sure += surely ? range.sure : 0;
    sum->most = cs_sum(sum->most, range.most);
}

static void supply_gpus(const struct cs_trial *trial, struct cs_candidate *candidate)
{
    const struct cs_host *host = candidate->use->host;
    const char *type = trial->request->gpu_type;
    if (host->gpus_unknown) {
        candidate->ever.gpus = candidate->now.gpus = known_or_any(CS_UNKNOWN);
        candidate->unknown_reason = "the scheduler does not report the nodes' GPUs";
    }
    CS_EACH (gpus, host->gpus) {
        if (type ? strcasecmp(gpus->type, type) != 0 : gpus->kind == CS_GPU_SHARD)
            continue;
        bool is_wanted = type || gpus->kind == CS_GPU_CARD;
        int64_t held = gpus->closed + (candidate->reserved ? 0 : gpus->reserved);
        add_gpus(&candidate->ever.gpus, gpus->total, is_wanted);
        add_gpus(&candidate->now.gpus, gpus->idle < 0 ? CS_UNKNOWN : CS_MAX(gpus->idle - held, 0),
                 is_wanted);
        if (!is_wanted)
            candidate->unknown_reason = "it could be given MIG slices in place of whole GPUs";
        else if (gpus->total < 0 || gpus->idle < 0)
            candidate->unknown_reason = "the number of GPUs on some nodes is not known";
    }
    candidate->ever.gpus.sure = CS_MAX(candidate->ever.gpus.sure, candidate->now.gpus.sure);
    if (trial->request->shares_gpus && candidate->now.gpus.most < candidate->ever.gpus.most) {
        candidate->now.gpus.most = candidate->ever.gpus.most;
        candidate->unknown_reason = "it would share GPUs, and whether their jobs do is not known";
    }
}

/* By the need that the request's memory repeats. Its other needs are judged by themselves. */
static void supply_memory_by_need(const struct cs_trial *trial, struct cs_candidate *candidate)
{
    candidate->now.memory = candidate->ever.memory = known_or_any(CS_UNLIMITED);
    CS_EACH (need, trial->request->needs) {
        if (need->amount != trial->request->memory || need->per != trial->request->memory_per ||
            !cs_equal(need->mirrors, CS_MEMORY))
            continue;
        const struct cs_resource *now = cs_tightest_resource(candidate, need->name, false);
        if (!now)
            continue;
        candidate->now.memory = known_or_any(now->left);
        candidate->ever.memory =
            known_or_any(cs_tightest_resource(candidate, need->name, true)->total);
        candidate->ever.memory.sure = CS_MAX(candidate->ever.memory.sure, now->left);
    }
}

static void allow_for_rounding(const struct cs_trial *trial, struct cs_candidate *candidate,
                               int64_t of_free)
{
    int64_t of_total = candidate->use->host->total_rounding;
    if (trial->request->memory <= 0 || (!of_total && !of_free))
        return;
    candidate->ever.memory.most = cs_sum(candidate->ever.memory.most, of_total);
    candidate->now.memory.most = cs_sum(candidate->now.memory.most, of_free);
    if (!candidate->unknown_reason)
        candidate->unknown_reason = "its memory is near the nodes', which the scheduler rounds";
}

static void supply_memory(const struct cs_trial *trial, struct cs_candidate *candidate)
{
    const struct cs_host *host = candidate->use->host;
    if (trial->shape.handout.memory_by_needs) {
        supply_memory_by_need(trial, candidate);
        return;
    }
    if (host->memory_free >= 0) {
        candidate->now.memory = known_or_any(host->memory_free);
        candidate->ever.memory = known_or_any(host->memory_total);
        candidate->ever.memory.sure = CS_MAX(candidate->ever.memory.sure, host->memory_free);
        allow_for_rounding(trial, candidate, host->free_rounding);
        return;
    }
    if (host->memory_hidden && trial->request->memory > 0) {
        candidate->now.memory = candidate->ever.memory = known_or_any(host->memory_total);
        if (!candidate->use->empty)
            candidate->now.memory.sure = 0;
        if (!candidate->unknown_reason)
            candidate->unknown_reason = host->memory_total < 0
                                            ? "the memory of some nodes is not known"
                                            : "the free memory of busy nodes is not known";
        allow_for_rounding(trial, candidate, host->total_rounding);
        return;
    }
    if (trial->shape.handout.checks_memory && host->memory_total >= 0) {
        const struct cs_request *request = trial->request;
        int64_t stated = request->memory_per == CS_PER_JOB ? 0 : request->memory;
        if (request->memory_per == CS_PER_CORE)
            stated = cs_product(stated, CS_MAX(request->cores_per_task, request->cores_per_node));
        candidate->now.memory = candidate->ever.memory =
            known_or_any(stated > host->memory_total && stated != CS_UNLIMITED ? host->memory_total
                                                                               : CS_UNLIMITED);
        return;
    }
    /* The scheduler would start a job that is larger than the node, but the job could not work. */
    int64_t installed = CS_MAX(host->memory_total, host->memory_installed);
    candidate->now.memory = candidate->ever.memory =
        (struct cs_range){installed < 0 ? CS_UNLIMITED : installed, CS_UNLIMITED};
    if (trial->request->memory > 0 && !candidate->unknown_reason)
        candidate->unknown_reason =
            "the scheduler does not count memory there, and the nodes have less than it asks for";
}

static int64_t idle_cores(const struct cs_trial *trial, const struct cs_candidate *candidate)
{
    const struct cs_host_use *use = candidate->use;
    /* Cores that only lack memory are still the ones that it would get. */
    if (use->cause == CS_CAUSE_MEMORY && !candidate->instance->yielding)
        return CS_MIN(use->cores.blocked[CS_CAUSE_MEMORY], candidate->instance->room);
    return cs_instance_available(trial->occupancy, use, candidate->instance);
}

bool cs_trial_plainly_lacks_room(const struct cs_trial *trial, const struct cs_host_use *use)
{
    const struct cs_request *request = trial->request;
    int64_t tasks = trial->shape.hosts_max == 1 ? trial->shape.tasks : 1;
    int64_t idle = use->cause == CS_CAUSE_MEMORY ? CS_UNKNOWN : cs_unused_cores(use);
    if (trial->shape.handout.jobs_per_core <= 1 &&
        ((request->exclusive && !use->empty) ||
         (idle >= 0 && idle < cs_product(tasks, request->cores_per_task))))
        return true;
    return !trial->shape.handout.memory_by_needs && request->memory > 0 &&
           request->memory != CS_UNLIMITED && request->memory_per != CS_PER_JOB &&
           use->host->memory_free >= 0 &&
           use->host->memory_free + use->host->free_rounding <
               cs_amount_on(&trial->shape, use->host, request->memory, request->memory_per, tasks);
}

void cs_trial_supply(const struct cs_trial *trial, struct cs_candidate *candidate)
{
    const struct cs_host_use *use = candidate->use;
    int64_t cores = use->cores.total, slots = candidate->instance->slots;
    /* A queue without slots on a host is closed there, which an administrator can undo. */
    if (slots > 0 && slots != CS_UNLIMITED)
        cores = cores < 0 ? slots : CS_MIN(cores, slots);
    candidate->unknown_reason =
        cores < 0 ? cs_trial_worded(trial, "the number of {core}s on some nodes is not known")
                  : NULL;
    candidate->ever =
        (struct cs_supply){.cores = known_or_any(cores), .idle = true, .in_full = true};
    candidate->now = (struct cs_supply){
        .cores = known_or_any(idle_cores(trial, candidate)),
        .idle = use->empty,
    };
    if (trial->request->gpus > 0)
        supply_gpus(trial, candidate);
    supply_memory(trial, candidate);
    if (candidate->reserved)
        cs_trial_supply_reserved(trial, candidate);
    if (trial->shape.handout.unit == CS_UNIT_SLOT)
        return;
    cs_supply_beside_others(trial, candidate);
    cs_supply_by_socket(trial, candidate);
    CS_EACH (need, trial->request->needs) {
        const struct cs_resource *resource = cs_tightest_resource(candidate, need->name, false);
        if (resource && resource->left < 0 && !candidate->unknown_reason)
            candidate->unknown_reason =
                cs_format(trial->arena, "how much of %s is left is not known", need->name);
    }
}
