/* How a request is laid out in one queue, and whether the queue's rules allow that. */
#include <inttypes.h>

#include "trial.h"

void cs_trial_settle_shape(struct cs_trial *trial)
{
    const struct cs_request *request = trial->request;
    cs_trial_settle_terms(trial);
    trial->shape.request = request;
    trial->shape.required = request->hosts_required.count;
    trial->shape.hosts_min = CS_MAX(CS_MAX(request->nodes, (int64_t)trial->shape.required), 1);
    trial->shape.tasks = CS_MAX(request->tasks, trial->shape.hosts_min);
    trial->shape.handout = trial->queue->queue->handout;
    /* With a range of tasks, it can have one on each host that its GPUs take it to. */
    int64_t most = request->gpus > 0 && request->gpus_per == CS_PER_JOB
                       ? CS_MAX(trial->shape.tasks, CS_MIN(request->tasks_max, request->gpus))
                       : trial->shape.tasks;
    trial->shape.hosts_max = request->nodes_max > 0 ? CS_MIN(request->nodes_max, most) : most;
    if (trial->pe && trial->pe->rule == CS_ALLOCATE_ONE_HOST)
        trial->shape.hosts_max = 1;
    if (trial->pe && trial->pe->rule == CS_ALLOCATE_FIXED && trial->pe->per_host > 0) {
        trial->shape.tasks_fixed = trial->pe->per_host;
        trial->shape.hosts_min = trial->shape.hosts_max =
            (trial->shape.tasks + trial->shape.tasks_fixed - 1) / trial->shape.tasks_fixed;
        trial->shape.tasks = trial->shape.hosts_min * trial->shape.tasks_fixed;
    }
    if (trial->max_nodes > 0)
        trial->shape.hosts_max = CS_MIN(trial->shape.hosts_max, trial->max_nodes);
    trial->shape.time = cs_trial_time_needed(trial);
}

struct cs_held cs_sum_of_parts(const struct cs_request *request)
{
    struct cs_held sum = {0};
    CS_EACH (part, request->parts) {
        int64_t cores = cs_product(part->tasks, part->cores_per_task);
        int64_t shares = part->memory_per == CS_PER_JOB    ? 1
                         : part->memory_per == CS_PER_CORE ? cores
                                                           : part->tasks;
        sum.cores = cs_sum(sum.cores, cores);
        sum.memory = cs_sum(sum.memory, cs_product(shares, CS_MAX(part->memory, 0)));
        sum.gpus = cs_sum(sum.gpus, cs_product(part->tasks, part->gpus));
    }
    return sum;
}

/* On its fullest host, with the tasks spread as thinly as it allows. */
static int64_t least_memory_on_a_host(const struct cs_trial *trial)
{
    const struct cs_request *request = trial->request;
    int64_t hosts = CS_MAX(trial->shape.hosts_max, 1),
            tasks = (trial->shape.tasks + hosts - 1) / hosts;
    if (request->memory <= 0 || request->memory == CS_UNLIMITED)
        return 0;
    if (request->memory_per == CS_PER_JOB)
        return request->memory / hosts;
    if (request->memory_per == CS_PER_CORE)
        return cs_product(request->memory, CS_MAX(cs_product(tasks, request->cores_per_task),
                                                  request->cores_per_node));
    return cs_product(request->memory, request->memory_per == CS_PER_TASK ? tasks : 1);
}

bool cs_trial_check_shape(struct cs_trial *trial)
{
    const struct cs_request *request = trial->request;
    const struct cs_queue *queue = trial->queue->queue;
    int64_t memory = least_memory_on_a_host(trial);
    if (trial->shape.tasks_fixed && trial->shape.tasks > CS_MAX(request->tasks, request->tasks_max))
        cs_trial_block(trial, CS_BLOCKER_IMPOSSIBLE, CS_NEVER,
                       "%s takes multiples of %" PRId64 " slots, and it asks for %" PRId64,
                       trial->pe_name, trial->shape.tasks_fixed, request->tasks);
    else if (trial->shape.hosts_min > trial->shape.hosts_max)
        cs_blocker_quantify(cs_trial_block(trial, CS_BLOCKER_IMPOSSIBLE, CS_NEVER,
                                           "it asks for %" PRId64 " nodes, and %s allows %" PRId64,
                                           trial->shape.hosts_min,
                                           trial->shape.hosts_max == trial->max_nodes || !trial->pe
                                               ? queue->name
                                               : trial->pe_name,
                                           trial->shape.hosts_max),
                            "nodes", trial->shape.hosts_min, trial->shape.hosts_max);
    else if (trial->shape.hosts_max < trial->min_nodes)
        cs_trial_block(trial, CS_BLOCKER_IMPOSSIBLE, CS_NEVER,
                       "%s takes only jobs of %" PRId64 " nodes or more", queue->name,
                       trial->min_nodes);
    else if (queue->max_node_memory > 0 && memory > queue->max_node_memory)
        cs_blocker_quantify(cs_trial_block(trial, CS_BLOCKER_IMPOSSIBLE, CS_NEVER,
                                           "it asks for %s on a node, and %s allows %s",
                                           cs_size_text(trial->arena, memory), queue->name,
                                           cs_size_text(trial->arena, queue->max_node_memory)),
                            "memory", memory, queue->max_node_memory);
    else
        return true;
    return false;
}
