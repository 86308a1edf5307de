/* Each user's GPUs, by type. */
#include "clusterstat/base/text.h"
#include "clusterstat/occupancy/gpu_holders.h"

/* What the hosts' holders tell of one job. */
struct finding {
    int64_t cards;          /* that are put down to a type */
    const char *other_type; /* that the rest may have */
    bool has_several;       /* there is more than one such type */
    bool may_have_slices;   /* of which the number is not known */
};

static void add(struct cs_arena *arena, struct cs_map *users, const struct cs_job *job,
                const char *type, int64_t count)
{
    struct cs_gpus_held *held = CS_MAP_ITEM(arena, users, job->user, struct cs_gpus_held);
    held->is_unknown |= count < 0;
    CS_EACH (each, held->types)
        if (cs_equal(each->type, type)) {
            each->count = cs_sum(each->count, count);
            return;
        }
    *CS_PUSH(arena, held->types) = (struct cs_type_held){type, count};
}

/* The type of all the cluster's cards, or NULL. */
static const char *only_type(const struct cs_occupancy *occupancy)
{
    const char *type = NULL;
    CS_EACH (gpus, occupancy->totals.gpus_by_type) {
        if (gpus->kind == CS_GPU_CARD && type)
            return NULL;
        if (gpus->kind == CS_GPU_CARD)
            type = gpus->type;
    }
    return type;
}

static void note_uncertain(struct finding *finding, const struct cs_gpu_amount *gpus)
{
    finding->may_have_slices |= gpus->kind == CS_GPU_SLICE;
    finding->has_several |= finding->other_type && !cs_equal(finding->other_type, gpus->type);
    finding->other_type = gpus->type;
}

/* Its cards that no host's holders account for, as where its split between hosts is not told. */
static void add_rest(struct cs_arena *arena, struct cs_map *users, const struct cs_job *job,
                     const struct finding *finding, const char *type)
{
    if (finding->may_have_slices || (job->gpus < 0 && (finding->other_type || !finding->cards))) {
        add(arena, users, job, NULL, CS_UNKNOWN);
        return;
    }
    if (job->gpus <= finding->cards)
        return;
    if (finding->other_type && !finding->has_several && !job->hosts_partial)
        type = finding->other_type;
    else if (job->request->gpu_type && !job->request->exclusive)
        type = job->request->gpu_type;
    add(arena, users, job, type, job->gpus - finding->cards);
}

struct cs_map cs_gpus_by_user(struct cs_arena *arena, const struct cs_occupancy *occupancy,
                              const bool *chosen)
{
    const struct cs_jobs_part *part = &occupancy->snapshot->jobs;
    struct cs_gpu_holdings holdings = cs_gpu_holdings_of(arena, occupancy);
    struct finding *findings = CS_NEW(arena, struct finding, part->jobs.count);
    struct cs_map users = {0};
    CS_EACH (use, occupancy->hosts)
        CS_EACH (gpus, use->gpus_by_type)
            CS_EACH (holder, cs_gpu_holders_on(&holdings, use, gpus)->jobs) {
                ptrdiff_t at = holder->job - part->jobs.at;
                if (gpus->kind == CS_GPU_SHARD || holder->by_shards || !holder->job->user ||
                    (chosen && !chosen[at]))
                    continue;
                if (holder->count < 0) {
                    note_uncertain(&findings[at], gpus);
                    continue;
                }
                add(arena, &users, holder->job, gpus->type, holder->count);
                findings[at].cards += gpus->kind == CS_GPU_CARD ? holder->count : 0;
            }
    const char *type = only_type(occupancy);
    for (size_t at = 0; at < part->jobs.count; at++) {
        const struct cs_job *job = &part->jobs.at[at];
        if (job->state != CS_JOB_PENDING && (job->state != CS_JOB_OTHER || job->shares.count) &&
            job->user && (!chosen || chosen[at]))
            add_rest(arena, &users, job, &findings[at], type);
    }
    return users;
}
