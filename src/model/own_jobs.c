/* Corrects a cached snapshot by a newer list of one user's jobs. */
#include "clusterstat/model/own_jobs.h"

#include <string.h>
#include <strings.h>

#include "clusterstat/base/map.h"
#include "clusterstat/base/text.h"

enum direction {
    RELEASE = -1,
    TAKE = 1
};

struct correction {
    struct cs_snapshot *snapshot;
    struct cs_arena *arena; /* of the hosts */
    struct cs_map hosts;
    const char *user;
};

/* Lists may be shared between hosts, so one is copied before it is changed. */
#define UNSHARE(arena, list)                                                                       \
    ((list).at = (list).count ? memcpy(cs_alloc(arena, (list).count, sizeof *(list).at),           \
                                       (list).at, (list).count * sizeof *(list).at)                \
                              : NULL)

static bool is_finite(int64_t amount)
{
    return amount >= 0 && amount != CS_UNLIMITED;
}

/* Moves a figure that is known, and keeps it between 0 and `most`, if that is known. */
static void shift(int64_t *figure, int64_t by, int64_t most)
{
    if (!is_finite(*figure))
        return;
    by = CS_MAX(CS_MIN(by, CS_MAX_SIZE), -CS_MAX_SIZE);
    *figure =
        CS_MIN(CS_MAX(*figure + by, 0), is_finite(most) ? CS_MAX(most, *figure) : CS_MAX_COUNT);
}

static bool has_started(const struct cs_job *job)
{
    return job->state != CS_JOB_PENDING && job->shares.count;
}

/* What a job has on one host. Where its split is not told, this is the most that it can have. */
struct holding {
    int64_t cores, memory, gpus;
};

static struct holding holding_of(const struct cs_job *job, const struct cs_share *share)
{
    const struct cs_request *request = job->request;
    int64_t hosts = (int64_t)job->shares.count;
    struct holding held = {share->cores, CS_MAX(job->memory, 0), CS_MAX(job->gpus, 0)};
    if (held.cores < 0 && job->cores < 0)
        held.cores = CS_MAX_COUNT;
    else if (held.cores < 0)
        held.cores = CS_MAX(job->cores - (hosts - 1) * CS_MAX(request->cores_per_task, 1), 1);
    if (hosts == 1)
        return held;
    if (request->memory_per == CS_PER_NODE)
        held.memory /= hosts;
    else if (job->cores > held.cores)
        held.memory = cs_product(held.memory / job->cores, held.cores);
    if (request->gpus_per == CS_PER_NODE)
        held.gpus /= hosts;
    return held;
}

static void move_gpus(struct cs_arena *arena, struct cs_host *host, const struct cs_job *job,
                      int64_t cards, enum direction direction)
{
    const struct cs_request *request = job->request;
    size_t kinds = 0;
    CS_EACH (gpus, host->gpus)
        kinds += gpus->kind == CS_GPU_CARD;
    /* Without a type it may have any of the host's, so all are taken and none is given back. */
    if (!request->gpu_type && kinds > 1 && direction == RELEASE)
        return;
    UNSHARE(arena, host->gpus);
    CS_EACH (gpus, host->gpus) {
        if (request->gpu_type ? strcasecmp(gpus->type, request->gpu_type) != 0
                              : gpus->kind != CS_GPU_CARD)
            continue;
        if (job->gpus < 0) {
            gpus->used = gpus->idle = CS_UNKNOWN;
            continue;
        }
        int64_t count = gpus->kind == CS_GPU_CARD ? cards : CS_MAX(request->gpus, 0);
        shift(&gpus->used, direction * count, gpus->total);
        shift(&gpus->idle, -direction * count, gpus->total);
        if (request->reservation)
            shift(&gpus->reserved, -direction * count, gpus->idle);
    }
}

static void move_needs(struct cs_arena *arena, struct cs_resources *resources,
                       const struct cs_request *request, int64_t cores, enum direction direction)
{
    if (request->needs.count)
        UNSHARE(arena, *resources);
    CS_EACH (need, request->needs)
        CS_EACH (resource, *resources) {
            if (resource->kind != CS_RESOURCE_CONSUMABLE || need->amount <= 0 ||
                !cs_equal(resource->name, need->name))
                continue;
            int64_t times = need->per == CS_PER_CORE   ? cores
                            : need->per == CS_PER_TASK ? cores / CS_MAX(request->cores_per_task, 1)
                                                       : 1;
            shift(&resource->left, -direction * cs_product(need->amount, times),
                  is_finite(resource->total) ? resource->total : resource->left);
        }
}

static void move_share(struct correction *correction, const struct cs_job *job,
                       const struct cs_share *share, enum direction direction)
{
    struct cs_arena *arena = correction->arena;
    struct cs_host *host = cs_map_get(&correction->hosts, share->host);
    if (!host)
        return;
    struct holding held = holding_of(job, share);
    if (direction == TAKE && job->request->exclusive)
        held.cores = CS_MAX(held.cores, host->cores);
    shift(&host->cores_used, direction * held.cores, host->cores);
    if (job->request->reservation)
        shift(&host->cores_reserved, -direction * held.cores, host->cores);
    shift(&host->memory_free, -direction * held.memory,
          is_finite(host->memory_total) ? host->memory_total : host->memory_free);
    move_gpus(arena, host, job, held.gpus, direction);
    move_needs(arena, &host->resources, job->request, held.cores, direction);
    UNSHARE(arena, host->instances);
    CS_EACH (instance, host->instances) {
        if (!cs_equal(correction->snapshot->hosts.queues.at[instance->queue].name, job->queue))
            continue;
        shift(&instance->used, direction * held.cores, instance->slots);
        if (direction == TAKE || is_finite(instance->slots))
            shift(&instance->room, -direction * held.cores, instance->slots);
        move_needs(arena, &instance->resources, job->request, held.cores, direction);
    }
}

static void move_job(struct correction *correction, const struct cs_job *job,
                     enum direction direction)
{
    CS_EACH (share, job->shares)
        move_share(correction, job, share, direction);
    move_needs(correction->arena, &correction->snapshot->hosts.resources, job->request,
               CS_MAX(job->cores, 1), direction);
}

/* The queues that somebody's job is ready to start in, or "" for a job that may take any. */
static struct cs_map contested_queues(struct cs_arena *arena, const struct correction *correction)
{
    const struct cs_jobs_part *part = &correction->snapshot->jobs;
    struct cs_map queues = {0};
    CS_EACH (job, part->jobs) {
        if (job->state != CS_JOB_PENDING || job->ineligible ||
            cs_equal(job->user, correction->user))
            continue;
        if (!job->request->queues.count)
            cs_map_put(arena, &queues, "", job);
        CS_EACH (name, job->request->queues)
            cs_map_put(arena, &queues, *name, job);
    }
    return queues;
}

/* Room that others wait for has probably gone to them, and a split that is not told cannot be
 * given back. */
static bool leaves_room(const struct correction *correction, const struct cs_map *contested,
                        const struct cs_job *job)
{
    if (job->state != CS_JOB_RUNNING || job->shares.count != 1 || job->shares.at->cores < 0 ||
        job->hosts_partial || cs_map_get(contested, ""))
        return false;
    const struct cs_host *host = cs_map_get(&correction->hosts, job->shares.at->host);
    if (!host)
        return false;
    CS_EACH (instance, host->instances)
        if (cs_map_get(contested, correction->snapshot->hosts.queues.at[instance->queue].name))
            return false;
    return true;
}

static struct cs_map started_jobs(struct cs_arena *arena, const struct cs_jobs_part *part,
                                  const char *user)
{
    struct cs_map jobs = {0};
    CS_EACH (job, part->jobs)
        if (has_started(job) && cs_equal(job->user, user))
            cs_map_put(arena, &jobs, job->id, job);
    return jobs;
}

static void add_listed_cores(struct cs_arena *arena, struct cs_map *by_host,
                             const struct cs_job *job)
{
    CS_EACH (share, job->shares) {
        void **slot = cs_map_slot(arena, by_host, share->host);
        int64_t *cores = *slot = *slot ? *slot : CS_NEW(arena, int64_t, 1);
        *cores += job->state == CS_JOB_RUNNING ? CS_MAX(share->cores, 0) : 0;
    }
}

/* For jobs whose start is not told. One is new to a host that has fewer cores in use than the
 * listed jobs hold. Where no list tells of the other users' jobs, its submission must tell. */
static void take_uncounted(struct correction *correction, struct cs_arena *scratch,
                           const struct cs_jobs_part *own, const struct cs_map *doubtful)
{
    const struct cs_snapshot *snapshot = correction->snapshot;
    struct cs_map listed = {0};
    CS_EACH (job, snapshot->jobs.jobs)
        if (!cs_equal(job->user, correction->user))
            add_listed_cores(scratch, &listed, job);
    CS_EACH (job, own->jobs)
        add_listed_cores(scratch, &listed, job);
    CS_EACH (job, own->jobs) {
        if (cs_map_get(doubtful, job->id) != job)
            continue;
        bool is_new = !cs_jobs_visible(snapshot, NULL) &&
                      job->submitted + CS_MINUTE > snapshot->info[CS_HOSTS].taken_at;
        CS_EACH (share, job->shares) {
            const struct cs_host *host = cs_map_get(&correction->hosts, share->host);
            is_new |= host && host->cores_used >= 0 &&
                      host->cores_used < *(int64_t *)cs_map_get(&listed, share->host);
        }
        if (is_new)
            move_job(correction, job, TAKE);
    }
}

static void correct_hosts(struct correction *correction, const struct cs_jobs_part *own)
{
    const struct cs_snapshot *snapshot = correction->snapshot;
    struct cs_arena *scratch = cs_arena_new();
    CS_EACH (host, snapshot->hosts.hosts)
        cs_map_put(scratch, &correction->hosts, host->name, host);
    struct cs_map before = started_jobs(scratch, &snapshot->jobs, correction->user);
    struct cs_map now = started_jobs(scratch, own, correction->user);
    /* A list that is no older than the hosts has all jobs that they count, whatever the clocks. */
    int64_t hosts_at = snapshot->info[CS_HOSTS].taken_at;
    bool list_covers_hosts = cs_jobs_visible(snapshot, correction->user) &&
                             snapshot->info[CS_JOB_LIST].taken_at >= hosts_at;

    if (list_covers_hosts && cs_jobs_visible(snapshot, NULL)) {
        struct cs_map contested = contested_queues(scratch, correction);
        CS_EACH (job, snapshot->jobs.jobs)
            if (cs_map_get(&before, job->id) == job && !cs_map_get(&now, job->id) && job->start &&
                job->start <= hosts_at && leaves_room(correction, &contested, job))
                move_job(correction, job, RELEASE);
    }
    struct cs_map doubtful = {0};
    CS_EACH (job, own->jobs) {
        if (cs_map_get(&now, job->id) != job)
            continue;
        bool is_unlisted = !cs_map_get(&before, job->id);
        if ((is_unlisted && (list_covers_hosts || job->start == hosts_at)) || job->start > hosts_at)
            move_job(correction, job, TAKE);
        else if (!job->start && (is_unlisted || snapshot->info[CS_JOB_LIST].taken_at > hosts_at))
            cs_map_put(scratch, &doubtful, job->id, job);
    }
    if (doubtful.count)
        take_uncounted(correction, scratch, own, &doubtful);
    cs_arena_free(scratch);
}

static void replace_rows(struct cs_snapshot *snapshot, const struct cs_jobs_part *own,
                         const char *user)
{
    struct cs_jobs_part *part = &snapshot->jobs;
    struct cs_job *rows = part->jobs.at;
    size_t count = 0;
    CS_EACH (job, part->jobs)
        if (!cs_equal(job->user, user))
            rows[count++] = *job;
    if (count + own->jobs.count > part->jobs.count) {
        rows = CS_NEW(snapshot->info[CS_JOB_LIST].arena, struct cs_job, count + own->jobs.count);
        for (size_t i = 0; i < count; i++)
            rows[i] = part->jobs.at[i];
    }
    CS_EACH (job, own->jobs)
        if (cs_equal(job->user, user))
            rows[count++] = *job;
    part->jobs.at = rows;
    part->jobs.count = count;
}

void cs_correct_by_own_jobs(struct cs_snapshot *snapshot, struct cs_snapshot *own, const char *user)
{
    struct cs_part_info *info = &snapshot->info[CS_JOB_LIST];
    int64_t taken_at = own->info[CS_JOB_LIST].taken_at;
    if (own->jobs.partial)
        return;
    if (taken_at >= snapshot->info[CS_HOSTS].taken_at) {
        struct correction correction = {snapshot, snapshot->info[CS_HOSTS].arena, .user = user};
        correct_hosts(&correction, &own->jobs);
    }
    if (!cs_snapshot_has(snapshot, CS_JOB_LIST)) {
        cs_part_move(snapshot, own, CS_JOB_LIST);
        snapshot->jobs.partial = true;
        info->collector = cs_intern(info->arena, user);
        cs_part_warn(snapshot, CS_JOB_LIST, "only %s's own jobs are known", user);
    } else if (taken_at >= info->taken_at) {
        replace_rows(snapshot, &own->jobs, user);
        cs_arena_adopt(info->arena, own->info[CS_JOB_LIST].arena);
        cs_part_drop(own, CS_JOB_LIST);
    }
}

int64_t cs_running_if_most(struct cs_arena *arena, const struct cs_jobs_part *part,
                           const char *user)
{
    struct cs_map counts = {0};
    int64_t most = 0;
    CS_EACH (job, part->jobs)
        if (job->state != CS_JOB_PENDING && job->user) {
            int64_t count = ++*CS_MAP_ITEM(arena, &counts, job->user, int64_t);
            most = CS_MAX(most, count);
        }
    const int64_t *own = cs_map_get(&counts, user);
    return own && *own == most ? most : 0;
}
