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
    struct cs_waiter first;   /* the best placed that has been seen */
    enum cs_tristate can_run; /* CS_MAYBE until it is judged */
    bool shortlisted;
};

struct wish {
    const struct cs_request *request;
    struct cs_map demands; /* by user; only those that came near to being judged */
    bool any_stuck;
};

struct waiting {
    uint32_t job, wish; /* indexes */
    uint32_t place;     /* the first of the asked jobs that it is ahead of, or their count */
};

/* The waiting jobs are not sorted: the asked ones are few, and the others are counted between. */
struct cs_queue_order {
    struct cs_matcher *matcher;
    const struct cs_jobs_part *part;
    CS_LIST(struct cs_waiter) asked;
    CS_LIST(struct waiting) jobs;
    CS_LIST(struct wish) wishes;
    size_t judged;
    struct cs_map territories;
};

struct leaders {
    struct cs_waiter at[NAMED_RIVALS + 1];
    size_t count;
};

struct cs_rivals {
    const struct cs_queue_order *order;
    /* For each asked job, those ahead: in all, and with a policy also for each tier. */
    int64_t *ahead, (*by_tier)[CS_TIER_COUNT];
    bool *counts_itself;         /* it also waits in a queue of a higher tier */
    struct leaders above, level; /* in queues of a higher tier, and of the same */
};

static inline int compare_jobs(const struct cs_waiter *a, const struct cs_waiter *b)
{
    if (a->priority != b->priority)
        return a->priority > b->priority ? -1 : 1;
    if (a->submitted != b->submitted)
        return a->submitted < b->submitted ? -1 : 1;
    return cs_natural_compare(a->id, b->id);
}

static int by_place(const void *a, const void *b)
{
    return compare_jobs(a, b);
}

static size_t place_of(const struct cs_queue_order *order, const struct cs_waiter *job)
{
    size_t low = 0, high = order->asked.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (compare_jobs(job, &order->asked.at[middle]) < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

struct cs_queue_order *cs_queue_order_of(struct cs_matcher *matcher, struct cs_job_refs asked)
{
    struct cs_arena *arena = matcher->arena;
    struct cs_queue_order *order = CS_NEW(arena, struct cs_queue_order, 1);
    struct cs_numbering requests = {0};
    order->matcher = matcher;
    order->part = &matcher->occupancy->snapshot->jobs;
    CS_EACH (job, asked)
        *CS_PUSH(arena, order->asked) = cs_waiter_of(*job);
    CS_SORT(order->asked, by_place);
    order->jobs.at = CS_NEW(arena, struct waiting, cs_job_count(order->part));
    for (size_t i = 0; i < cs_job_count(order->part); i++) {
        struct cs_waiter job = cs_waiter_at(order->part, i);
        if (job.like->state != CS_JOB_PENDING || job.like->ineligible)
            continue;
        size_t wish = cs_number_of(arena, &requests, job.like->request);
        if (wish == order->wishes.count)
            CS_PUSH(arena, order->wishes)->request = job.like->request;
        order->jobs.at[order->jobs.count++] =
            (struct waiting){(uint32_t)i, (uint32_t)wish, (uint32_t)place_of(order, &job)};
    }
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

/* The tier from which each wish reaches some hosts, and ours. */
struct contest {
    struct cs_queue_order *order;
    const int64_t *tiers;
    int64_t own_tier;
};

/* The first of the asked jobs that it is ahead of on these hosts, or their count. */
static size_t place_in(const struct contest *contest, const struct waiting *waiting)
{
    int64_t tier = contest->tiers[waiting->wish];
    if (tier == contest->own_tier)
        return waiting->place;
    return tier > contest->own_tier ? 0 : contest->order->asked.count;
}

static const char *user_of(const struct cs_waiter *job)
{
    return job->user ? job->user : "";
}

static struct demand *note_demand(struct cs_arena *arena, struct wish *wish,
                                  const struct cs_waiter *job)
{
    void **slot = cs_map_slot(arena, &wish->demands, user_of(job));
    struct demand *demand = *slot;
    if (!demand) {
        demand = *slot = CS_NEW(arena, struct demand, 1);
        *demand = (struct demand){.first = *job, .can_run = CS_MAYBE};
    } else if (compare_jobs(job, &demand->first) < 0) {
        demand->first = *job;
    }
    return demand;
}

struct shortlist {
    struct listing {
        struct demand *demand;
        struct wish *wish;
    } at[2 * MOST_JUDGED];
    size_t count;
};

static int by_first_place(const void *a, const void *b)
{
    return compare_jobs(&((const struct listing *)a)->demand->first,
                        &((const struct listing *)b)->demand->first);
}

static void keep_best(struct shortlist *list, size_t most)
{
    CS_SORT(*list, by_first_place);
    while (list->count > most)
        list->at[--list->count].demand->shortlisted = false;
}

/* Once the shortlist has been full, a job behind its last is passed over at one comparison. */
static void judge_demands(const struct contest *contest)
{
    struct cs_queue_order *order = contest->order;
    size_t room = MOST_JUDGED - order->judged;
    struct shortlist list = {.count = 0};
    struct cs_waiter bar = {0};
    CS_EACH (waiting, order->jobs) {
        if (place_in(contest, waiting) == order->asked.count)
            continue;
        struct cs_waiter job = cs_waiter_at(order->part, waiting->job);
        if (bar.like && compare_jobs(&job, &bar) > 0)
            continue;
        struct wish *wish = &order->wishes.at[waiting->wish];
        struct demand *demand = note_demand(order->matcher->arena, wish, &job);
        if (demand->can_run != CS_MAYBE || demand->shortlisted)
            continue;
        demand->shortlisted = true;
        list.at[list.count++] = (struct listing){demand, wish};
        if (list.count == CS_COUNT_OF(list.at)) {
            keep_best(&list, room);
            bar = list.at[room - 1].demand->first;
        }
    }
    keep_best(&list, room);
    CS_EACH (each, list) {
        const struct cs_job job = cs_job_of(each->demand->first);
        bool stuck = cs_listed_is_stuck(order->matcher, &job);
        each->demand->can_run = stuck ? CS_NO : CS_YES;
        each->wish->any_stuck |= stuck;
        order->judged++;
    }
}

static bool is_stuck(const struct wish *wish, const struct cs_waiter *job)
{
    const struct demand *demand = wish->any_stuck ? cs_map_get(&wish->demands, user_of(job)) : NULL;
    return demand && demand->can_run == CS_NO;
}

static void note_leader(struct leaders *leaders, const struct cs_waiter *job)
{
    size_t at = leaders->count;
    for (; at && compare_jobs(job, &leaders->at[at - 1]) < 0; at--)
        leaders->at[at] = leaders->at[at - 1];
    leaders->at[at] = *job;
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
    int64_t *tiers = CS_NEW(scratch, int64_t, order->wishes.count);
    for (size_t i = 0; i < order->wishes.count; i++)
        tiers[i] = tier_of(territory, order->wishes.at[i].request);
    const struct contest contest = {order, tiers, own_tier};
    if (order->judged < MOST_JUDGED)
        judge_demands(&contest);
    CS_EACH (waiting, order->jobs) {
        size_t place = place_in(&contest, waiting);
        if (place == order->asked.count)
            continue;
        struct cs_waiter job = cs_waiter_at(order->part, waiting->job);
        if (is_stuck(&order->wishes.at[waiting->wish], &job))
            continue;
        if (place < waiting->place && order->asked.at[waiting->place - 1].id == job.id)
            rivals->counts_itself[waiting->place - 1] = true;
        rivals->ahead[place] += job.copies;
        if (policy)
            rivals->by_tier[place][cs_policy_person(policy, job.user)->tier] += job.copies;
        note_leader(tiers[waiting->wish] > own_tier ? &rivals->above : &rivals->level, &job);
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
    const struct cs_waiter asked = cs_waiter_of(cs_job_in_line(explanation)), *job = &asked;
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
        if (rivals->above.at[i].id != job->id)
            cs_names_add(arena, ids, rivals->above.at[i].id);
    for (size_t i = 0; i < rivals->level.count && ids->count < NAMED_RIVALS; i++)
        if (compare_jobs(&rivals->level.at[i], job) < 0)
            cs_names_add(arena, ids, rivals->level.at[i].id);
}
