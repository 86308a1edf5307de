/* Says what a request lacks, with the numbers. */
#include <inttypes.h>

#include "clusterstat/base/text.h"
#include "trial.h"

enum {
    CLOSEST_HOSTS = 3
};

/* One thing that a request needs an amount of. */
struct measure {
    enum cs_dimension dimension;
    const struct cs_need *need; /* for CS_BY_NEEDS */
};

static bool is_spread(const struct cs_trial *trial)
{
    return trial->shape.hosts_min == 1 && trial->shape.hosts_max > 1;
}

static int64_t tasks_per_host(const struct cs_trial *trial)
{
    return (trial->shape.tasks + trial->shape.hosts_min - 1) / trial->shape.hosts_min;
}

static int64_t memory_needed(const struct cs_trial *trial, const struct cs_host *host,
                             int64_t tasks)
{
    const struct cs_request *request = trial->request;
    if (request->memory <= 0)
        return 1;
    if (request->memory_per == CS_PER_JOB)
        return request->memory / trial->shape.hosts_min;
    int64_t taken = cs_amount_on(&trial->shape, host, request->memory, request->memory_per, tasks);
    int64_t for_gpus = cs_product(request->memory_per_gpu, cs_gpus_on(&trial->shape, host, tasks));
    return CS_MAX(taken, for_gpus);
}

static int64_t needed(const struct cs_trial *trial, const struct cs_candidate *candidate,
                      struct measure measure, int64_t tasks)
{
    const struct cs_request *request = trial->request;
    const struct cs_host *host = candidate->use->host;
    switch (measure.dimension) {
    case CS_BY_CORES:
        return cs_cores_on(&trial->shape, host, tasks);
    case CS_BY_GPUS:
        if (request->gpus_per == CS_PER_JOB)
            return (request->gpus + trial->shape.hosts_min - 1) / trial->shape.hosts_min;
        return cs_amount_on(&trial->shape, host, request->gpus, request->gpus_per, tasks);
    case CS_BY_MEMORY:
        if (request->memory == CS_UNLIMITED)
            return candidate->ever.memory.sure;
        return memory_needed(trial, host, tasks);
    default:
        return cs_amount_on(&trial->shape, host, measure.need->amount, measure.need->per, tasks);
    }
}

static int64_t supplied(const struct cs_candidate *candidate, const struct cs_supply *supply,
                        struct measure measure)
{
    if (measure.dimension != CS_BY_NEEDS)
        return (measure.dimension == CS_BY_CORES  ? supply->cores
                : measure.dimension == CS_BY_GPUS ? supply->gpus
                                                  : supply->memory)
            .most;
    const struct cs_resource *resource =
        cs_tightest_resource(candidate, measure.need->name, supply->in_full);
    int64_t amount = !resource ? CS_UNKNOWN : supply->in_full ? resource->total : resource->left;
    return amount < 0 ? CS_UNLIMITED : amount;
}

static const char *amount_text(const struct cs_trial *trial, const struct cs_candidate *candidate,
                               struct measure measure, int64_t amount)
{
    struct cs_arena *arena = trial->arena;
    const char *type = trial->request->gpu_type;
    if (measure.dimension == CS_BY_CORES)
        return cs_counted(arena, amount, cs_core_noun(trial->occupancy->snapshot));
    if (measure.dimension == CS_BY_GPUS)
        return type ? cs_format(arena, "%" PRId64 " %s", amount, type)
                    : cs_counted(arena, amount, "GPU");
    if (measure.dimension == CS_BY_MEMORY)
        return cs_size_text(arena, amount);
    const struct cs_resource *resource = cs_tightest_resource(candidate, measure.need->name, false);
    return cs_format(arena, "%s of %s", cs_resource_text(arena, resource, amount),
                     measure.need->name);
}

static enum cs_per per_of(const struct cs_trial *trial, struct measure measure)
{
    return measure.dimension == CS_BY_CORES    ? CS_PER_TASK
           : measure.dimension == CS_BY_GPUS   ? trial->request->gpus_per
           : measure.dimension == CS_BY_MEMORY ? trial->request->memory_per
                                               : measure.need->per;
}

/* GPUs without a core beside them are not free. */
static struct cs_supply supply_of(const struct cs_candidate *candidate, bool for_ever)
{
    struct cs_supply supply = for_ever ? candidate->ever : candidate->now;
    if (!supply.cores.most)
        supply.gpus = (struct cs_range){0};
    return supply;
}

/* Room elsewhere is beside the point while a host that it must have has none. */
static bool lacks_a_required_host(const struct cs_trial *trial)
{
    CS_EACH (candidate, trial->candidates)
        if (candidate->required && !cs_can_use(&trial->shape, candidate, CS_STAGE_ROOM))
            return true;
    return false;
}

/* The hosts' answer to one measure. */
struct survey {
    const struct cs_candidate *best;
    int64_t most, sum, enough; /* the last counts hosts */
};

static struct survey survey_hosts(const struct cs_trial *trial, struct measure measure,
                                  bool for_ever)
{
    struct survey survey = {.best = trial->candidates.at};
    bool only_required = !for_ever && lacks_a_required_host(trial);
    CS_EACH (candidate, trial->candidates) {
        if (only_required && !candidate->required)
            continue;
        if (!for_ever && !cs_can_use(&trial->shape, candidate, CS_STAGE_SERVICE))
            continue;
        struct cs_supply supply = supply_of(candidate, for_ever);
        int64_t has = supplied(candidate, &supply, measure);
        survey.sum = cs_sum(survey.sum, has);
        survey.enough += has >= needed(trial, candidate, measure, tasks_per_host(trial));
        if (has >= survey.most) {
            survey.most = has;
            survey.best = candidate;
        }
    }
    return survey;
}

static struct cs_blocker *block(struct cs_trial *trial, bool for_ever, const char *text)
{
    return cs_trial_block(trial, for_ever ? CS_BLOCKER_IMPOSSIBLE : CS_BLOCKER_RESOURCES,
                          for_ever ? CS_NEVER : CS_WAIT, "%s", text);
}

static const char *topic_of(const struct cs_trial *trial, struct measure measure)
{
    static const char *const topics[] = {
        [CS_BY_CORES] = "{core}s", [CS_BY_GPUS] = "GPUs", [CS_BY_MEMORY] = "memory"};
    return measure.need ? measure.need->name : cs_trial_worded(trial, topics[measure.dimension]);
}

static const char *count_or_none(struct cs_arena *arena, int64_t count)
{
    return count ? cs_count_text(arena, count) : "none";
}

static bool is_fraction(const struct cs_candidate *candidate, struct measure measure)
{
    const struct cs_resource *resource =
        measure.need ? cs_tightest_resource(candidate, measure.need->name, false) : NULL;
    return resource && resource->is_fraction;
}

/* The fewest tasks that a host which it names must take. */
static int64_t required_tasks(const struct cs_trial *trial)
{
    return trial->shape.hosts_max == 1 ? trial->shape.tasks : CS_MAX(trial->shape.tasks_fixed, 1);
}

/* Whether a named host is asked for only a part, since other hosts could give the rest. */
static bool may_need_more(const struct cs_trial *trial, const struct cs_candidate *candidate,
                          struct measure measure)
{
    return needed(trial, candidate, measure, required_tasks(trial)) <
           needed(trial, candidate, measure, tasks_per_host(trial));
}

/* Where a host that it insists on can take none of it, what the others have is beside the point. */
static bool explain_required_host(struct cs_trial *trial, struct measure measure, bool for_ever)
{
    CS_EACH (candidate, trial->candidates) {
        if (!candidate->required)
            continue;
        struct cs_supply supply = supply_of(candidate, for_ever);
        int64_t need = needed(trial, candidate, measure, required_tasks(trial)),
                have = supplied(candidate, &supply, measure);
        if (need <= have)
            continue;
        const char *text = cs_format(trial->arena, "it needs %s%s on %s, which has %s%s",
                                     may_need_more(trial, candidate, measure) ? "at least " : "",
                                     need == 1 && measure.dimension == CS_BY_MEMORY
                                         ? "memory"
                                         : amount_text(trial, candidate, measure, need),
                                     candidate->use->host->short_name,
                                     have ? amount_text(trial, candidate, measure, have) : "none",
                                     for_ever ? "" : " free");
        bool in_parts = is_fraction(candidate, measure);
        cs_blocker_quantify(block(trial, for_ever, text), topic_of(trial, measure),
                            cs_whole_need(in_parts, need), cs_whole_supply(in_parts, have));
        return true;
    }
    return false;
}

static bool explain_measure(struct cs_trial *trial, struct measure measure, bool for_ever)
{
    struct cs_arena *arena = trial->arena;
    if (explain_required_host(trial, measure, for_ever))
        return true;
    struct survey survey = survey_hosts(trial, measure, for_ever);
    const struct cs_request *request = trial->request;
    if (measure.dimension == CS_BY_CORES && for_ever && survey.enough >= trial->shape.hosts_min &&
        (request->threads_per_core || request->tasks_per_socket || request->sockets ||
         request->cores_per_socket)) {
        block(trial, true,
              "its nodes lack the sockets, cores or threads for the layout that it asks for")
            ->topic = topic_of(trial, measure);
        return true;
    }
    int64_t need = needed(trial, survey.best, measure, tasks_per_host(trial)), have = survey.most;
    if (measure.need && survey.enough >= trial->shape.hosts_min)
        return false;
    enum cs_per per = per_of(trial, measure);
    bool in_all = is_spread(trial) && per != CS_PER_NODE && survey.sum < need;
    bool scattered = is_spread(trial) && per != CS_PER_NODE && !in_all;
    if (scattered && needed(trial, survey.best, measure, 1) > have) {
        need = needed(trial, survey.best, measure, 1);
        scattered = false;
    }
    const char *wanted = amount_text(trial, survey.best, measure, need),
               *free = for_ever ? "" : " free", *text;
    if (measure.dimension == CS_BY_MEMORY)
        wanted = trial->request->memory <= 0 ? "memory" : cs_format(arena, "%s of memory", wanted);
    if (per == CS_PER_CORE && trial->shape.tasks > 1 && measure.dimension != CS_BY_CORES)
        wanted = cs_format(arena, "%s (its request is per %s)", wanted,
                           cs_core_noun(trial->occupancy->snapshot));
    else if (per == CS_PER_CORE && trial->request->exclusive &&
             trial->shape.handout.unit != CS_UNIT_SLOT)
        wanted = cs_format(arena, "%s (its request counts for every %s of the node)", wanted,
                           cs_core_noun(trial->occupancy->snapshot));
    if (measure.dimension == CS_BY_CORES && !for_ever &&
        (trial->request->exclusive_user || trial->shape.handout.exclusive_user))
        wanted = cs_format(arena, "%s (beside no other user's jobs)", wanted);

    if (trial->shape.hosts_min > 1) {
        text = cs_format(arena, "it needs %" PRId64 " nodes with %s%s on each, and %s %s that",
                         trial->shape.hosts_min, wanted, free, count_or_none(arena, survey.enough),
                         survey.enough <= 1 ? "has" : "have");
        need = trial->shape.hosts_min;
        have = survey.enough;
    } else if (in_all) {
        have = survey.sum;
        text = cs_format(arena, "it needs %s, and its nodes have %s%s in all", wanted,
                         amount_text(trial, survey.best, measure, have), free);
    } else if (scattered) {
        text = cs_format(arena,
                         "it needs %s on at most %" PRId64
                         " nodes, and what they have%s is spread too thinly, at most %s on one",
                         wanted, trial->shape.hosts_max, free,
                         amount_text(trial, survey.best, measure, have));
    } else if (have) {
        text = cs_format(arena, "it needs %s on one node, and the most that any has%s is %s",
                         wanted, free, amount_text(trial, survey.best, measure, have));
    } else {
        text = cs_format(arena, "it needs %s on one node, and none has any%s", wanted, free);
    }
    bool in_parts = trial->shape.hosts_min == 1 && is_fraction(survey.best, measure);
    cs_blocker_quantify(block(trial, for_ever, text), topic_of(trial, measure),
                        cs_whole_need(in_parts, need), cs_whole_supply(in_parts, have));
    return true;
}

static bool fits_by(struct cs_trial *trial, unsigned dimensions, bool for_ever)
{
    CS_EACH (candidate, trial->candidates) {
        struct cs_supply supply = supply_of(candidate, for_ever);
        struct cs_offer offer = cs_offer_of(&trial->shape, candidate, &supply, dimensions);
        candidate->offers[CS_STAGE_PROBE] =
            for_ever ? offer : cs_offer_least(offer, candidate->offers[CS_STAGE_SERVICE]);
    }
    return cs_trial_place(trial, CS_STAGE_PROBE, false);
}

static void explain_exclusive(struct cs_trial *trial)
{
    int64_t idle = 0;
    CS_EACH (candidate, trial->candidates)
        idle += candidate->now.idle && cs_can_use(&trial->shape, candidate, CS_STAGE_SERVICE);
    cs_trial_place(trial, CS_STAGE_SERVICE, false);
    int64_t need = (int64_t)trial->chosen.count;
    CS_EACH (candidate, trial->candidates)
        if (candidate->required && !candidate->now.idle) {
            block(trial, false,
                  cs_format(trial->arena, "it needs %s to itself, and other jobs are on it",
                            candidate->use->host->short_name))
                ->topic = "empty nodes";
            return;
        }
    const char *text =
        cs_format(trial->arena, "it needs %s to itself, and %s of those that it can use %s empty",
                  cs_counted(trial->arena, need, "node"), count_or_none(trial->arena, idle),
                  idle <= 1 ? "is" : "are");
    cs_blocker_quantify(block(trial, false, text), "empty nodes", need, idle);
}

static bool explain_islands(struct cs_trial *trial, bool for_ever)
{
    if (trial->shape.hosts_max == 1 || trial->shape.handout.unit == CS_UNIT_SLOT ||
        fits_by(trial, CS_ALL_DIMENSIONS, for_ever))
        return false;
    trial->shape.spans_islands = true;
    bool fits = cs_trial_place(trial, CS_STAGE_PROBE, false);
    trial->shape.spans_islands = false;
    if (fits)
        block(trial, for_ever,
              cs_format(trial->arena,
                        "its nodes must be on one network, and no network has enough of them%s",
                        for_ever ? "" : " with room"))
            ->topic = "nodes";
    return fits;
}

void cs_trial_explain_shortage(struct cs_trial *trial, bool for_ever)
{
    static const enum cs_dimension by_scarcity[] = {CS_BY_EXCLUSIVE, CS_BY_GPUS, CS_BY_CORES,
                                                    CS_BY_MEMORY};
    size_t before = trial->match.blockers.count;
    if (explain_islands(trial, for_ever))
        return;
    if (for_ever && !fits_by(trial, 0, true)) {
        int64_t hosts = (int64_t)trial->candidates.count;
        const char *text =
            hosts < trial->shape.hosts_min
                ? cs_format(trial->arena,
                            "it needs %" PRId64 " nodes, and %s has %" PRId64 " of its kind",
                            trial->shape.hosts_min, trial->queue->queue->name, hosts)
                : "its tasks cannot be laid out on the nodes as it asks";
        cs_blocker_quantify(block(trial, true, text), "nodes", trial->shape.hosts_min, hosts);
        return;
    }
    for (size_t i = 0; i < CS_COUNT_OF(by_scarcity); i++) {
        /* A node that it has to itself has all its cores and memory. */
        bool implied =
            trial->request->exclusive && !for_ever && trial->match.blockers.count > before;
        if (implied || fits_by(trial, 1U << by_scarcity[i], for_ever))
            continue;
        if (by_scarcity[i] == CS_BY_EXCLUSIVE)
            explain_exclusive(trial);
        else
            explain_measure(trial, (struct measure){by_scarcity[i], NULL}, for_ever);
    }
    bool explained = trial->match.blockers.count > before;
    if (!fits_by(trial, 1U << CS_BY_NEEDS, for_ever))
        CS_EACH (need, trial->request->needs)
            if (!need->mirrors || !explained)
                explain_measure(trial, (struct measure){CS_BY_NEEDS, need}, for_ever);
    if (trial->match.blockers.count == before)
        block(trial, for_ever,
              for_ever ? "too few nodes have all that it asks for together"
                       : "too few nodes have all that it needs free at once")
            ->topic = "room";
    trial->match.idle_cores_beside = !for_ever && trial->request->gpus > 0 &&
                                     !fits_by(trial, 1U << CS_BY_GPUS, false) &&
                                     fits_by(trial, 1U << CS_BY_CORES | 1U << CS_BY_MEMORY, false);
}

/* How far a host is from its share of the job; with `words`, also in what. */
static double distance(const struct cs_trial *trial, const struct cs_candidate *candidate,
                       struct cs_names *words)
{
    const struct cs_request *request = trial->request;
    bool takes_none = candidate->required && !cs_can_use(&trial->shape, candidate, CS_STAGE_ROOM);
    int64_t tasks = takes_none ? required_tasks(trial)
                    : is_spread(trial)
                        ? CS_MIN(trial->shape.tasks, candidate->offers[CS_STAGE_EVER].tasks.most)
                        : tasks_per_host(trial);
    double far = request->exclusive && !candidate->now.idle ? 0.5 : 0;
    for (size_t i = 0; i < CS_BY_EXCLUSIVE + request->needs.count; i++) {
        struct measure measure = {CS_BY_NEEDS, NULL};
        if (i < CS_BY_EXCLUSIVE)
            measure.dimension = (enum cs_dimension)i;
        else if ((measure.need = &request->needs.at[i - CS_BY_EXCLUSIVE])->mirrors)
            continue;
        int64_t need = needed(trial, candidate, measure, tasks),
                lack = need - supplied(candidate, &candidate->now, measure);
        if (need <= 0 || lack <= 0)
            continue;
        far += (double)lack / (double)need;
        if (!words)
            continue;
        bool is_least = takes_none && !words->count && may_need_more(trial, candidate, measure);
        cs_names_add(trial->arena, words,
                     cs_format(trial->arena, "%s%s", is_least ? "at least " : "",
                               amount_text(trial, candidate, measure, lack)));
    }
    return candidate->closure != CS_OPEN ? 10 + (double)candidate->closure : far;
}

static const char *lack_text(const struct cs_trial *trial, const struct cs_candidate *candidate)
{
    struct cs_arena *arena = trial->arena;
    const struct cs_host_use *use = candidate->use;
    if (candidate->closure != CS_OPEN) {
        const char *detail = *use->detail ? use->detail : candidate->instance->detail;
        return cs_format(arena, "closed: %s%s%s", cs_cause_name(candidate->closure),
                         detail ? ", " : "", detail ? detail : "");
    }
    if (candidate->instance->yielding)
        return cs_trial_worded(trial, "another {queue} is using it");
    if (use->cause == CS_CAUSE_EXCLUSIVE && use->host->owner)
        return use->host->detail;
    if (use->cause == CS_CAUSE_EXCLUSIVE)
        return "one job has it to itself";
    struct cs_names words = {0};
    distance(trial, candidate, &words);
    if (!words.count)
        return "other jobs are on it";
    if (use->cause == CS_CAUSE_FULL && trial->request->gpus > 0 &&
        candidate->now.gpus.sure >= trial->request->gpus)
        return cs_format(arena, "%s idle, but no free %s",
                         cs_counted(arena, candidate->now.gpus.sure, "GPU"),
                         cs_core_noun(trial->occupancy->snapshot));
    return cs_format(arena, "%s short", cs_names_join(arena, words, " and "));
}

void cs_trial_find_closest(struct cs_trial *trial)
{
    struct {
        const struct cs_candidate *candidate;
        double far;
    } nearest[CLOSEST_HOSTS + 1];
    size_t count = 0;
    bool only_required = lacks_a_required_host(trial);
    CS_EACH (candidate, trial->candidates) {
        if (only_required && !candidate->required)
            continue;
        double far = cs_can_use(&trial->shape, candidate, CS_STAGE_EVER)
                         ? distance(trial, candidate, NULL)
                         : 0;
        if (far <= 0 || (trial->shape.required && !candidate->required))
            continue;
        size_t at = count;
        for (; at && nearest[at - 1].far > far; at--)
            nearest[at] = nearest[at - 1];
        nearest[at].candidate = candidate;
        nearest[at].far = far;
        count = CS_MIN(count + 1, CLOSEST_HOSTS);
    }
    for (size_t i = 0; i < count; i++)
        *CS_PUSH(trial->arena, trial->match.closest) = (struct cs_near_host){
            nearest[i].candidate->use, lack_text(trial, nearest[i].candidate)};
}
