/* The pending jobs that are ahead of one, and want its hosts. */
#include <stdint.h>

#include "clusterstat/text.h"
#include "explain.h"

enum {
    NAMED_RIVALS = 3,
    TALLY_STEP = 64,  /* rivals between two running tallies by tier */
    MOST_JUDGED = 200 /* requests; beyond these, a rival is taken to be able to run */
};

struct waiting {
    const struct cs_job *job;
    size_t request; /* numbers the distinct ones */
};

struct cs_queue_order {
    const struct cs_occupancy *occupancy;
    struct cs_matcher *matcher;
    CS_LIST(struct waiting) jobs;
    size_t requests;
};

struct rival {
    const struct cs_job *job;
    int64_t before; /* the copies of those before it in its list */
};

struct tier_tally {
    int64_t jobs[CS_TIER_COUNT];
};

struct cs_rivals {
    const struct cs_policy *policy;
    CS_LIST(struct tier_tally) tallies; /* of `above`, and of `level` up to each step */
    CS_LIST(struct rival) above, level; /* in queues of a higher tier, and of the same */
    int64_t above_copies, level_copies;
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
    return compare_jobs(((const struct waiting *)a)->job, ((const struct waiting *)b)->job);
}

const struct cs_queue_order *cs_queue_order_of(struct cs_matcher *matcher)
{
    struct cs_arena *arena = matcher->arena;
    const struct cs_occupancy *occupancy = matcher->occupancy;
    const struct cs_jobs_part *part = &occupancy->snapshot->jobs;
    struct cs_queue_order *order = CS_NEW(arena, struct cs_queue_order, 1);
    struct cs_numbering requests = {0};
    order->occupancy = occupancy;
    order->matcher = matcher;
    order->jobs.at = CS_NEW(arena, struct waiting, part->jobs.count);
    CS_EACH (job, part->jobs)
        if (job->state == CS_JOB_PENDING && !job->ineligible)
            order->jobs.at[order->jobs.count++] =
                (struct waiting){job, cs_number_of(arena, &requests, job->request)};
    order->requests = requests.count;
    CS_SORT(order->jobs, by_place);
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

static void add_to_tally(const struct cs_policy *policy, struct tier_tally *tally,
                         const struct cs_job *job)
{
    tally->jobs[cs_policy_person(policy, job->user)->tier] += job->copies;
}

/* So that each of thousands of jobs need not count all those ahead of it. */
static void tally_tiers(struct cs_arena *arena, struct cs_rivals *rivals)
{
    struct tier_tally tally = {0};
    CS_EACH (rival, rivals->above)
        add_to_tally(rivals->policy, &tally, rival->job);
    for (size_t i = 0; i <= rivals->level.count; i++) {
        if (i % TALLY_STEP == 0)
            *CS_PUSH(arena, rivals->tallies) = tally;
        if (i < rivals->level.count)
            add_to_tally(rivals->policy, &tally, rivals->level.at[i].job);
    }
}

const struct cs_rivals *cs_rivals_for(struct cs_arena *arena, const struct cs_queue_order *order,
                                      const struct cs_match *match)
{
    const struct cs_occupancy *occupancy = order->occupancy;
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
    struct cs_rivals *rivals = CS_NEW(arena, struct cs_rivals, 1);
    int64_t *tiers = CS_NEW(scratch, int64_t, order->requests), own = match->queue->queue->tier;
    bool *known = CS_NEW(scratch, bool, order->requests);
    rivals->level.at = CS_NEW(arena, struct rival, order->jobs.count);
    CS_EACH (waiting, order->jobs) {
        if (!known[waiting->request]) {
            int64_t tier = tier_of(&territory, waiting->job->request);
            bool is_stuck = tier >= own && order->matcher->listed_blockers.count < MOST_JUDGED &&
                            cs_listed_blocker(order->matcher, waiting->job).outlook >= CS_ACTION;
            tiers[waiting->request] = is_stuck ? INT64_MIN : tier;
        }
        known[waiting->request] = true;
        if (tiers[waiting->request] > own) {
            *CS_PUSH(arena, rivals->above) = (struct rival){waiting->job, rivals->above_copies};
            rivals->above_copies += waiting->job->copies;
        } else if (tiers[waiting->request] == own) {
            rivals->level.at[rivals->level.count++] =
                (struct rival){waiting->job, rivals->level_copies};
            rivals->level_copies += waiting->job->copies;
        }
    }
    cs_arena_free(scratch);
    if ((rivals->policy = occupancy->policy))
        tally_tiers(arena, rivals);
    return rivals;
}

void cs_count_jobs_ahead(struct cs_arena *arena, const struct cs_rivals *rivals,
                         struct cs_explanation *explanation)
{
    const struct cs_job *job =
        explanation->listed ? explanation->listed : &explanation->detail->job;
    size_t low = 0, high = rivals->level.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (compare_jobs(rivals->level.at[middle].job, job) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    explanation->jobs_ahead =
        rivals->above_copies +
        (low < rivals->level.count ? rivals->level.at[low].before : rivals->level_copies);
    if (rivals->policy) {
        struct tier_tally *tally = CS_NEW(arena, struct tier_tally, 1);
        *tally = rivals->tallies.at[low / TALLY_STEP];
        for (size_t i = low / TALLY_STEP * TALLY_STEP; i < low; i++)
            add_to_tally(rivals->policy, tally, rivals->level.at[i].job);
        explanation->ahead_by_tier = tally->jobs;
    }
    struct cs_names *ids = &explanation->first_ahead;
    for (size_t i = 0; i < rivals->above.count + low && ids->count < NAMED_RIVALS; i++) {
        const struct cs_job *rival =
            (i < rivals->above.count ? rivals->above.at[i]
                                     : rivals->level.at[i - rivals->above.count])
                .job;
        cs_names_add(arena, ids, rival->id);
    }
}
