/* All waits here are on the scale of cs_log_wait(). doc/developers/accuracy.md tells how the
 * constants were chosen. */
#include "examples.h"

#include <stdlib.h>

enum {
    OWN_TRAITS = 2, /* the first ones, which do not depend on other jobs */
    TRAITS = 24,    /* padded, so that compilers compare eight at a time */
    UNIT = 32,      /* of distance: a factor of e in a trait of weight 1 */
    NEIGHBOURS = 32
};

struct example {
    int16_t traits[TRAITS];
    const struct cs_replayed *job;
    const struct cs_queue_state *queue; /* these two are the job's, and nearer to hand */
    const struct cs_user_state *user;
    bool has_plan, must_wait, is_judged;
    float planned;
    struct cs_estimate estimate;
};

struct cs_examples {
    struct example at[CS_MOST_EXAMPLES]; /* a ring */
    size_t added;
    float margin; /* that is added to bounds */
};

struct neighbour {
    const struct example *example;
    int distance;
    float wait, weight;
};

struct neighbours {
    struct neighbour at[NEIGHBOURS];
    size_t count;
    float evidence; /* how many examples its queue has; those without a plan count for less */
};

struct cs_examples *cs_examples_new(struct cs_arena *arena)
{
    struct cs_examples *examples = CS_NEW(arena, struct cs_examples, 1);
    examples->margin = 0.2F;
    return examples;
}

static size_t count_of(const struct cs_examples *examples)
{
    return CS_MIN(examples->added, CS_MOST_EXAMPLES);
}

static int64_t waited(const struct cs_replayed *job, int64_t now)
{
    return (job->started ? job->started : job->ended ? job->ended : now) - job->eligible;
}

static float age_of(const struct cs_replayed *job, int64_t now)
{
    return job && cs_still_waits(job) ? cs_log_wait((double)waited(job, now)) : 0;
}

/* Later jobs will overtake, and free cores lie scattered, so the plan is too hopeful. It is drawn
 * towards that on limits, and a new job's is lengthened if its user's earlier ones are slow.
 * Until a job has ended, the assumed run times are long enough to make up for that. */
static float planned_wait(const struct cs_state *state, const struct cs_replayed *job,
                          const struct cs_plan *plan)
{
    if (state->runs.seconds.count <= 0)
        return cs_log_wait(plan->wait);
    const struct cs_replayed *earlier = job->eligible ? NULL : job->user->oldest;
    float wait = plan->wait + (earlier ? (float)waited(earlier, state->now) / 2 : 0);
    return (3 * cs_log_wait(wait) + cs_log_wait(plan->by_limits)) / 4;
}

static struct example describe(const struct cs_state *state, const struct cs_replayed *job,
                               const struct cs_plan *known)
{
    const struct cs_plan *plan = known ? known : &(struct cs_plan){.size = 1};
    const struct cs_user_state *user = job->user;
    float hour = (float)(2 * M_PI * (double)(state->now % CS_DAY) / CS_DAY);
    const struct {
        float weight, value;
    } traits[TRAITS] = {
        {1, logf(job->size[CS_AXIS_CORES]) + log1pf(job->size[CS_AXIS_GPUS])},
        {1.5F, cs_log_wait(job->limit)},
        {0.7F, cs_log_wait(plan->wait)},
        {0.3F, cs_log_wait(plan->by_limits)},
        {0.7F, cs_log_wait(plan->room)},
        {0.3F, cs_log_wait(plan->backlog)},
        {0.3F, cs_log_wait(plan->peer_age)},
        {3, plan->free},
        {0.5F, logf(CS_MIN(CS_MAX(plan->free / plan->size, 0.25F), 8))},
        {0.7F, job->queue->usual_wait},
        {0.5F, job->own_ahead > 0 ? 1.0F : 0},
        {0.7F, log1pf((float)job->own_ahead)},
        {0.5F, log1pf((float)user->running)},
        {0.3F, cs_log_wait(cs_own_backlog(state, job))},
        {0.2F, age_of(user->oldest, state->now)},
        {0.5F, age_of(job->eligible ? job : user->newest, state->now)},
        {0.3F, cs_log_wait((double)user->last_wait)},
        {0.4F, sinf(hour)},
        {0.4F, cosf(hour)},
    };
    struct example example = {.job = job,
                              .queue = job->queue,
                              .user = user,
                              .has_plan = known,
                              .planned = planned_wait(state, job, plan)};
    for (int i = 0; i < TRAITS; i++)
        example.traits[i] = (int16_t)(UNIT * traits[i].weight * traits[i].value);
    return example;
}

static int difference(const struct example *a, const struct example *b, int traits)
{
    int sum = 0;
    for (int i = 0; i < traits; i++)
        sum += abs(a->traits[i] - b->traits[i]);
    return sum;
}

/* One whose circumstances are not known counts as if they had been rather different. */
static int distance(const struct example *a, const struct example *b)
{
    return (a->has_plan && b->has_plan ? difference(a, b, TRAITS)
                                       : difference(a, b, OWN_TRAITS) + 10 * UNIT) +
           UNIT * (a->user != b->user) + 2 * UNIT * (a->queue != b->queue);
}

static void find_neighbours(const struct cs_examples *examples, const struct example *own,
                            int64_t now, struct neighbours *nearest)
{
    int for_age = 0;
    for (size_t back = 1; back <= count_of(examples); back++) {
        const struct example *other = &examples->at[(examples->added - back) % CS_MOST_EXAMPLES];
        for_age += back & (back - 1) ? 0 : UNIT / 3; /* at each doubling */
        if (own->must_wait && waited(other->job, now) <= CS_AT_ONCE)
            continue;
        if (other->queue == own->queue)
            nearest->evidence += other->has_plan ? 1 : 0.2F;
        else if (!own->has_plan || !other->has_plan)
            continue;
        int apart = distance(own, other) + for_age;
        if (nearest->count == NEIGHBOURS && apart >= nearest->at[NEIGHBOURS - 1].distance)
            continue;
        size_t at = nearest->count < NEIGHBOURS ? nearest->count++ : NEIGHBOURS - 1;
        for (; at && nearest->at[at - 1].distance > apart; at--)
            nearest->at[at] = nearest->at[at - 1];
        nearest->at[at] = (struct neighbour){.example = other, .distance = apart};
    }
}

static int by_wait(const void *left, const void *right)
{
    const struct neighbour *a = left, *b = right;
    return a->wait != b->wait ? (a->wait > b->wait ? 1 : -1) : a->distance - b->distance;
}

/* After Kaplan and Meier: a job that has not started passes its weight on to those that waited
 * longer. Where there are none, it is taken to be halfway. */
static float quantile(const struct neighbours *sorted, float share)
{
    float weight = 0, later = 1;
    CS_EACH (each, *sorted)
        weight += each->weight;
    CS_EACH (each, *sorted) {
        if (each->example->job->started)
            later *= 1 - each->weight / CS_MAX(weight, each->weight);
        if (later <= 1 - share)
            return each->wait;
        weight -= each->weight;
    }
    return sorted->at[sorted->count - 1].wait + logf(2);
}

static double seconds_of(float wait)
{
    return fmin(CS_MINUTE * expm1((double)CS_MAX(wait, 0)), (double)CS_MAX_TIME);
}

static struct cs_estimate estimate(const struct cs_examples *examples, const struct example *own,
                                   const struct cs_plan *plan, int64_t now)
{
    struct neighbours nearest = {.count = 0};
    find_neighbours(examples, own, now, &nearest);
    CS_EACH (each, nearest) {
        each->weight = powf((float)nearest.at->distance / (float)each->distance, 3);
        each->wait = cs_log_wait((double)waited(each->example->job, now));
        /* A part of what the two plans differ by is real. */
        if (plan && each->example->has_plan)
            each->wait += (own->planned - each->example->planned) / 4;
    }
    CS_SORT(nearest, by_wait);
    /* The plan alone is often out by a factor of three, and until past waits show that the
     * predicted run times hold, the bound rests on the limits. History takes over as it grows. */
    float likely = own->planned;
    float by = CS_MAX(likely + logf(3) + examples->margin, plan ? cs_log_wait(plan->by_limits) : 0);
    if (nearest.evidence > 0) {
        float trust = plan ? nearest.evidence / (nearest.evidence + 30) : 1;
        likely += trust * (quantile(&nearest, 0.5F) - likely);
        by += trust * (quantile(&nearest, 0.9F) + examples->margin - by);
    }
    by = CS_MAX(by, likely + logf(1.25F));
    return (struct cs_estimate){seconds_of(likely), seconds_of(by),
                                nearest.evidence > 0 ? (int64_t)nearest.count : 0};
}

struct cs_estimate cs_estimate_wait(const struct cs_examples *examples,
                                    const struct cs_state *state, const struct cs_replayed *job,
                                    const struct cs_plan *plan, bool must_wait)
{
    struct example own = describe(state, job, plan);
    own.must_wait = must_wait;
    return estimate(examples, &own, plan, state->now);
}

/* A miss widens the margin by as much as ten kept bounds narrow it, so it settles where a little
 * over nine in ten are kept. A miss counts as soon as the bound has passed. */
static void judge_bounds(struct cs_examples *examples, int64_t now)
{
    const float step = 0.05F;
    for (size_t i = 0; i < count_of(examples); i++) {
        struct example *example = &examples->at[i];
        if (example->is_judged)
            continue;
        int64_t wait = waited(example->job, now);
        bool missed = (double)wait > example->estimate.by;
        example->is_judged = missed || !cs_still_waits(example->job);
        if (missed)
            examples->margin = CS_MIN(examples->margin + step, 2);
        else if (example->job->started && (!example->must_wait || wait > CS_AT_ONCE))
            examples->margin = CS_MAX(examples->margin - step / 10, -0.5F);
    }
}

struct cs_estimate cs_examples_add(struct cs_examples *examples, const struct cs_state *state,
                                   const struct cs_replayed *job, const struct cs_plan *plan,
                                   bool must_wait)
{
    struct example own = describe(state, job, plan);
    own.must_wait = must_wait;
    own.is_judged = !plan;
    if (plan) {
        judge_bounds(examples, state->now);
        own.estimate = estimate(examples, &own, plan, state->now);
    }
    examples->at[examples->added++ % CS_MOST_EXAMPLES] = own;
    return own.estimate;
}

struct cs_track_record cs_examples_track_record(const struct cs_examples *examples, int64_t now)
{
    const double slack = 5 * CS_MINUTE; /* so that 6 and 15 minutes are alike */
    struct cs_track_record record = {0};
    for (size_t i = 0; i < count_of(examples); i++) {
        const struct example *example = &examples->at[i];
        double wait = (double)waited(example->job, now);
        double ratio = (wait + slack) / (example->estimate.likely + slack);
        bool kept = wait <= example->estimate.by;
        /* One that has not started counts once it has failed both tests. */
        if (!example->has_plan || wait <= slack || (!example->job->started && (kept || ratio <= 2)))
            continue;
        record.forecasts++;
        record.within_twice += ratio >= 0.5 && ratio <= 2;
        record.kept += kept;
    }
    record.within_twice /= (double)CS_MAX(record.forecasts, 1);
    record.kept /= (double)CS_MAX(record.forecasts, 1);
    return record;
}
