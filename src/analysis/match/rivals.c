/* The pending jobs that are ahead of one, and want its hosts. */
#include <inttypes.h>
#include <string.h>

#include "clusterstat/text.h"
#include "explain.h"

enum {
    NAMED_RIVALS = 3,
    MOST_TERRITORIES = 500, /* each is a pass over all pending jobs */
    MOST_JUDGED = 200 /* demands, the best placed first; the rest are taken to be able to run */
};

/* The waiting jobs of one user with one request. */
struct demand {
    const struct cs_job *first; /* the best placed */
    size_t request;             /* numbers the distinct ones */
    enum cs_tristate can_run;   /* CS_MAYBE until it is judged */
};

struct waiting {
    const struct cs_job *job;
    const struct demand *demand;
    size_t place; /* the first of the asked jobs that it is ahead of, or their count */
};

/* The waiting jobs are not sorted: the asked ones are few, and the others are counted between. */
struct cs_queue_order {
    struct cs_matcher *matcher;
    struct cs_job_refs asked;
    CS_LIST(struct waiting) jobs;
    CS_LIST(const struct cs_request *) requests;
    CS_LIST(struct demand *) demands; /* the best placed first */
    size_t judged;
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
    bool *counts_itself;         /* it also waits in a queue of a higher tier */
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

static int by_first_place(const void *a, const void *b)
{
    return compare_jobs((*(struct demand *const *)a)->first, (*(struct demand *const *)b)->first);
}

struct demand_index {
    struct cs_arena *scratch;
    struct cs_numbering requests;
    CS_LIST(struct cs_map) by_user; /* for each request */
};

static const struct demand *note_demand(struct cs_queue_order *order, struct demand_index *index,
                                        const struct cs_job *job)
{
    struct cs_arena *arena = order->matcher->arena;
    size_t request = cs_number_of(index->scratch, &index->requests, job->request);
    if (request == order->requests.count) {
        *CS_PUSH(arena, order->requests) = job->request;
        (void)CS_PUSH(index->scratch, index->by_user);
    }
    void **slot =
        cs_map_slot(index->scratch, &index->by_user.at[request], job->user ? job->user : "");
    struct demand *demand = *slot;
    if (!demand) {
        demand = *slot = *CS_PUSH(arena, order->demands) = CS_NEW(arena, struct demand, 1);
        *demand = (struct demand){job, request, CS_MAYBE};
    } else if (compare_jobs(job, demand->first) < 0) {
        demand->first = job;
    }
    return demand;
}

struct cs_queue_order *cs_queue_order_of(struct cs_matcher *matcher, struct cs_job_refs asked)
{
    const struct cs_jobs_part *part = &matcher->occupancy->snapshot->jobs;
    struct cs_queue_order *order = CS_NEW(matcher->arena, struct cs_queue_order, 1);
    struct demand_index index = {.scratch = cs_arena_new()};
    order->matcher = matcher;
    order->asked = asked;
    CS_SORT(order->asked, by_place);
    order->jobs.at = CS_NEW(matcher->arena, struct waiting, part->jobs.count);
    CS_EACH (job, part->jobs)
        if (job->state == CS_JOB_PENDING && !job->ineligible)
            order->jobs.at[order->jobs.count++] =
                (struct waiting){job, note_demand(order, &index, job), place_of(order, job)};
    CS_SORT(order->demands, by_first_place);
    cs_arena_free(index.scratch);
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

static void judge_demands(struct cs_queue_order *order, const int64_t *tiers, int64_t own_tier)
{
    CS_EACH (each, order->demands) {
        struct demand *demand = *each;
        int64_t tier = tiers[demand->request];
        if (order->judged == MOST_JUDGED)
            return;
        if (demand->can_run != CS_MAYBE || tier < own_tier ||
            (tier == own_tier && place_of(order, demand->first) == order->asked.count))
            continue;
        demand->can_run = cs_listed_is_stuck(order->matcher, demand->first) ? CS_NO : CS_YES;
        order->judged++;
    }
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
    rivals->counts_itself = CS_NEW(arena, bool, order->asked.count);
    int64_t *tiers = CS_NEW(scratch, int64_t, order->requests.count);
    for (size_t i = 0; i < order->requests.count; i++)
        tiers[i] = tier_of(territory, order->requests.at[i]);
    judge_demands(order, tiers, own_tier);
    CS_EACH (waiting, order->jobs) {
        int64_t tier = tiers[waiting->demand->request];
        size_t place = tier > own_tier ? 0 : waiting->place;
        if (tier < own_tier || place == order->asked.count || waiting->demand->can_run == CS_NO)
            continue;
        if (place < waiting->place && order->asked.at[waiting->place - 1] == waiting->job)
            rivals->counts_itself[waiting->place - 1] = true;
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
    const struct cs_job *job = cs_job_in_line(explanation);
    size_t place = place_of(rivals->order, job) - 1;
    int64_t own = rivals->counts_itself[place] ? job->copies : 0;
    explanation->jobs_ahead = rivals->ahead[place] - own;
    if (rivals->by_tier) {
        int64_t *by_tier = CS_NEW(arena, int64_t, CS_TIER_COUNT);
        memcpy(by_tier, rivals->by_tier[place], sizeof *rivals->by_tier);
        by_tier[cs_policy_person(rivals->order->matcher->occupancy->policy, job->user)->tier] -=
            own;
        explanation->ahead_by_tier = by_tier;
    }
    struct cs_names *ids = &explanation->first_ahead;
    for (size_t i = 0; i < rivals->above.count; i++)
        if (rivals->above.at[i]->job != job)
            cs_names_add(arena, ids, rivals->above.at[i]->job->id);
    for (size_t i = 0; i < rivals->level.count && ids->count < NAMED_RIVALS; i++)
        if (rivals->level.at[i]->place <= place)
            cs_names_add(arena, ids, rivals->level.at[i]->job->id);
}
