/* What a job can have of a host where it matters which cores are free. No scheduler tells that, so
 * these are bounds. */
#include "supply.h"

static const char sockets_unknown[] = "which sockets the running jobs are on is not known";

struct cards {
    int64_t total, idle;
};

static struct cards cards_of(const struct cs_host *host)
{
    struct cards cards = {0};
    CS_EACH (gpus, host->gpus)
        if (gpus->kind != CS_GPU_SHARD) {
            cards.total += CS_MAX(gpus->total, 0);
            cards.idle += CS_MAX(gpus->idle, 0);
        }
    return cards;
}

/* The most GPUs that the job could have on this host. */
static int64_t gpus_taken(const struct cs_trial *trial, const struct cs_host *host, int64_t there)
{
    int64_t asked = cs_gpus_on(&trial->shape, host, trial->shape.tasks);
    return CS_MIN(asked, there);
}

static void leave_other_gpus_cores(const struct cs_trial *trial, struct cs_candidate *candidate,
                                   struct cards cards)
{
    const struct cs_host *host = candidate->use->host;
    int64_t ever =
        host->cores - host->cores_per_gpu * (cards.total - gpus_taken(trial, host, cards.total));
    int64_t now = host->cores - candidate->use->cores.used -
                  host->cores_per_gpu * (cards.idle - gpus_taken(trial, host, cards.idle));
    /* A job need not use the cores of its GPUs, which then stay idle. */
    int64_t spare = host->cores_per_gpu * (cards.total - cards.idle) - candidate->use->cores.used;
    now -= CS_MAX(spare, 0);
    cs_supply_cap(candidate, &candidate->ever.cores, (struct cs_range){ever, ever}, NULL);
    cs_supply_cap(candidate, &candidate->now.cores, (struct cs_range){now, now}, NULL);
}

/* The most idle GPUs that may be on sockets without a free core. Jobs get the cores beside their
 * GPUs first, so only what they hold beyond those GPUs' share can fill the socket of an idle one.
 */
static int64_t stranded_gpus(const struct cs_trial *trial, const struct cs_candidate *candidate,
                             struct cards cards)
{
    const struct cs_host_use *use = candidate->use;
    const struct cs_host *host = use->host;
    int64_t size = CS_MAX(host->cores / host->sockets, 1), excess = use->cores.used;
    int64_t per_socket = (cards.total + host->gpu_sockets - 1) / host->gpu_sockets;
    int64_t share = CS_MAX(size / per_socket, 1);
    if (excess < size)
        return 0;
    CS_EACH (host_job, cs_supply_jobs(trial->matcher)->by_host[use - trial->occupancy->hosts.at]) {
        const struct cs_job *job = host_job->job;
        if (job->gpus > 0 && job->cores > 0)
            excess -= CS_MIN(job->cores, job->gpus * share) / (int64_t)job->shares.count;
    }
    return CS_MIN(CS_MAX(excess, 0) / share, use->cores.used / size * per_socket);
}

/* A GPU that is listed with several sockets may belong to one of them, or to all. */
static void keep_to_gpus_sockets(const struct cs_trial *trial, struct cs_candidate *candidate,
                                 struct cards cards)
{
    const struct cs_host *host = candidate->use->host;
    int64_t size = host->cores / host->sockets, used = candidate->use->cores.used;
    int64_t sockets =
        (gpus_taken(trial, host, cards.total) * host->gpu_sockets + cards.total - 1) / cards.total;
    int64_t most = host->gpu_sockets * size;
    int64_t sure = host->gpu_sockets == host->sockets
                       ? (host->cores - used) * sockets / host->sockets
                       : sockets * size - used;
    cs_supply_cap(candidate, &candidate->ever.cores, (struct cs_range){sockets * size, most},
                  "which cores belong to each GPU is not known");
    cs_supply_cap(candidate, &candidate->now.cores, (struct cs_range){sure, most}, sockets_unknown);
}

void cs_supply_by_socket(const struct cs_trial *trial, struct cs_candidate *candidate)
{
    const struct cs_request *request = trial->request;
    const struct cs_host *host = candidate->use->host;
    if (host->cores_used > 0 && !candidate->unknown_reason &&
        (request->tasks_per_socket > 0 || request->sockets > 1 || request->cores_per_socket > 1))
        candidate->unknown_reason = sockets_unknown;
    struct cards cards = cards_of(host);
    if (!cards.total || request->exclusive || host->cores <= 0)
        return;
    if (host->cores_per_gpu > 0)
        leave_other_gpus_cores(trial, candidate, cards);
    bool gathers_gpus = trial->shape.handout.gpus_need_cores && request->gpus_per != CS_PER_NODE &&
                        gpus_taken(trial, host, cards.total) > 1;
    if (request->gpus <= 0 || host->gpu_sockets <= 0 || host->sockets <= 1 ||
        !(request->binds_gpus || gathers_gpus))
        return;
    if (request->binds_gpus)
        keep_to_gpus_sockets(trial, candidate, cards);
    struct cs_range *gpus = &candidate->now.gpus;
    int64_t reachable = gpus->sure - stranded_gpus(trial, candidate, cards);
    cs_supply_cap(candidate, gpus, (struct cs_range){reachable, CS_UNLIMITED}, sockets_unknown);
}
