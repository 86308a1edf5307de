/* The pending jobs that are ahead of one, and want its hosts. */
#include <inttypes.h>

#include "clusterstat/text.h"
#include "explain.h"

enum {
    NAMED_RIVALS = 3,
    MOST_TERRITORIES = 500, /* each is a pass over all pending jobs */
    MOST_JUDGED = 200       /* requests; beyond these, a rival is taken to be able to run */
};

struct waiting {
    const struct cs_job *job;
    uint32_t request; /* numbers the distinct ones */
    uint32_t place;   /* the first of the asked jobs that it is ahead of, or their count */
};

/* Only the asked jobs are sorted: they are few, and the others are counted between them. */
struct cs_queue_order {
    struct cs_matcher *matcher;
    struct cs_job_refs asked;
    CS_LIST(struct waiting) jobs;
    size_t requests, judged;
    enum cs_tristate *can_run; /* by request; CS_MAYBE until it is judged */
    struct cs_map territories;
};

struct leaders {
    const struct waiting *at[NAMED_RIVALS + 1];
    size_t count;
};

struct cs_rivals {
    const struct cs_queue_order *order;
    /* For each asked job, those ahead: in all, and with a policy also for each tier. */
    int64_t *ahead, (*by_tier)[CS_TIER_COUNT];
    struct leaders above, level; /* in queues of a higher tier, and of the same */
};

static int compare_jobs(const struct cs_job *a, const struct cs_job *b)
{
    if (a->priority != b->priority)
        return a->priority > b->priority ? -1 : 1;
    if (a->submitted != b->submitted)
        return a->submitted < b->submitted ? -1 : 1;
    return cs_natural_compare(a->id, b->id);
}

static int by_place(const void *a, const void *b)
{
    return compare_jobs(*(const struct cs_job *const *)a, *(const struct cs_job *const *)b);
}

static size_t place_of(const struct cs_queue_order *order, const struct cs_job *job)
{
    size_t low = 0, high = order->asked.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (compare_jobs(job, order->asked.at[middle]) < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

struct cs_queue_order *cs_queue_order_of(struct cs_matcher *matcher, struct cs_job_refs asked)
{
    struct cs_arena *arena = matcher->arena;
    const struct cs_jobs_part *part = &matcher->occupancy->snapshot->jobs;
    struct cs_queue_order *order = CS_NEW(arena, struct cs_queue_order, 1);
    struct cs_numbering requests = {0};
    order->matcher = matcher;
    order->asked = asked;
    CS_SORT(order->asked, by_place);
    order->jobs.at = CS_NEW(arena, struct waiting, part->jobs.count);
    CS_EACH (job, part->jobs)
        if (job->state == CS_JOB_PENDING && !job->ineligible)
            order->jobs.at[order->jobs.count++] =
                (struct waiting){job, (uint32_t)cs_number_of(arena, &requests, job->request),
                                 (uint32_t)place_of(order, job)};
    order->requests = requests.count;
    order->can_run = CS_NEW(arena, enum cs_tristate, order->requests);
    for (size_t i = 0; i < order->requests; i++)
        order->can_run[i] = CS_MAYBE;
    return order;
}

/* Our hosts, and the queues that reach them, by environment. */
struct territory {
    const struct cs_occupancy *occupancy;
    bool *hosts, *queues;
};

static bool names_one(const struct territory *territory, struct cs_names hosts)
{
    CS_EACH (name, hosts) {
        const struct cs_host_use *use = cs_occupancy_host(territory->occupancy, *name);
        if (use && territory->hosts[use - territory->occupancy->hosts.at])
            return true;
    }
    return !hosts.count;
}

/* The highest tier from which a request reaches the territory, or INT64_MIN. */
static int64_t tier_of(const struct territory *territory, const struct cs_request *request)
{
    const struct cs_occupancy *occupancy = territory->occupancy;
    int64_t tier = INT64_MIN;
    if (!names_one(territory, request->hosts_allowed) ||
        !names_one(territory, request->hosts_required))
        return tier;
    CS_EACH (environment, occupancy->environments) {
        const bool *queues = &territory->queues[(size_t)(environment - occupancy->environments.at) *
                                                occupancy->queues.count];
        CS_EACH (line, environment->queues)
            if (queues[line->instance->queue] && line->queue->dispatching &&
                cs_waits_at(occupancy, environment, line, request))
                tier = CS_MAX(tier, line->queue->tier);
    }
    return tier;
}

static bool can_run(struct cs_queue_order *order, const struct waiting *waiting)
{
    enum cs_tristate *verdict = &order->can_run[waiting->request];
    if (*verdict == CS_MAYBE && order->judged++ < MOST_JUDGED)
        *verdict = cs_listed_is_stuck(order->matcher, waiting->job) ? CS_NO : CS_YES;
    return *verdict != CS_NO;
}

static void note_leader(struct leaders *leaders, const struct waiting *waiting)
{
    size_t at = leaders->count;
    for (; at && compare_jobs(waiting->job, leaders->at[at - 1]->job) < 0; at--)
        leaders->at[at] = leaders->at[at - 1];
    leaders->at[at] = waiting;
    leaders->count = CS_MIN(leaders->count + 1, NAMED_RIVALS);
}

static void accumulate(struct cs_rivals *rivals)
{
    for (size_t i = 1; i < rivals->order->asked.count; i++) {
        rivals->ahead[i] += rivals->ahead[i - 1];
        for (int tier = 0; rivals->by_tier && tier < CS_TIER_COUNT; tier++)
            rivals->by_tier[i][tier] += rivals->by_tier[i - 1][tier];
    }
}

static const struct cs_rivals *count_rivals(struct cs_queue_order *order, struct cs_arena *scratch,
                                            const struct territory *territory, int64_t own_tier)
{
    struct cs_arena *arena = order->matcher->arena;
    const struct cs_policy *policy = territory->occupancy->policy;
    struct cs_rivals *rivals = CS_NEW(arena, struct cs_rivals, 1);
    rivals->order = order;
    rivals->ahead = CS_NEW(arena, int64_t, order->asked.count);
    if (policy)
        rivals->by_tier = cs_alloc(arena, order->asked.count, sizeof *rivals->by_tier);
    int64_t *tiers = CS_NEW(scratch, int64_t, order->requests);
    size_t known = 0; /* requests are numbered in this same order */
    CS_EACH (waiting, order->jobs) {
        if (waiting->request == known)
            tiers[known++] = tier_of(territory, waiting->job->request);
        int64_t tier = tiers[waiting->request];
        size_t place = tier > own_tier ? 0 : waiting->place;
        if (tier < own_tier || place == order->asked.count || !can_run(order, waiting))
            continue;
        rivals->ahead[place] += waiting->job->copies;
        if (policy)
            rivals->by_tier[place][cs_policy_person(policy, waiting->job->user)->tier] +=
                waiting->job->copies;
        note_leader(tier > own_tier ? &rivals->above : &rivals->level, waiting);
    }
    accumulate(rivals);
    return rivals;
}

const struct cs_rivals *cs_rivals_for(struct cs_queue_order *order, const struct cs_match *match)
{
    struct cs_arena *arena = order->matcher->arena;
    const struct cs_occupancy *occupancy = order->matcher->occupancy;
    int64_t tier = match->queue->queue->tier;
    const char *key =
        cs_format(arena, "%" PRId64 " %" PRIx64, tier,
                  cs_hash(match->could_hold.at, match->could_hold.count * sizeof(void *)));
    const struct cs_rivals *rivals = cs_map_get(&order->territories, key);
    if (rivals || order->territories.count == MOST_TERRITORIES)
        return rivals;

    struct cs_arena *scratch = cs_arena_new();
    struct territory territory = {
        occupancy, CS_NEW(scratch, bool, occupancy->hosts.count),
        cs_alloc(scratch, occupancy->environments.count, occupancy->queues.count)};
    CS_EACH (use, match->could_hold) {
        territory.hosts[*use - occupancy->hosts.at] = true;
        CS_EACH (instance, (*use)->host->instances)
            territory.queues[(size_t)((*use)->environment - occupancy->environments.at) *
                                 occupancy->queues.count +
                             instance->queue] = true;
    }
    rivals = count_rivals(order, scratch, &territory, tier);
    cs_map_put(arena, &order->territories, key, rivals);
    cs_arena_free(scratch);
    return rivals;
}

void cs_count_jobs_ahead(struct cs_arena *arena, const struct cs_rivals *rivals,
                         struct cs_explanation *explanation)
{
    size_t place = place_of(rivals->order, cs_job_in_line(explanation)) - 1;
    explanation->jobs_ahead = rivals->ahead[place];
    if (rivals->by_tier)
        explanation->ahead_by_tier = rivals->by_tier[place];
    struct cs_names *ids = &explanation->first_ahead;
    for (size_t i = 0; i < rivals->above.count; i++)
        cs_names_add(arena, ids, rivals->above.at[i]->job->id);
    for (size_t i = 0; i < rivals->level.count && ids->count < NAMED_RIVALS; i++)
        if (rivals->level.at[i]->place <= place)
            cs_names_add(arena, ids, rivals->level.at[i]->job->id);
}
