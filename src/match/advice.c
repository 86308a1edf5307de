/* Searches for the smallest changes that would start a job now. The matcher checks each one. */
#include <inttypes.h>

#include "clusterstat/base/hostlist.h"
#include "clusterstat/base/text.h"
#include "explain.h"

enum {
    MOST_ADVICE = 5,
    MOST_OTHER_QUEUES = 2,
    MOST_OTHER_ASSOCIATIONS = 2,
    MOST_ASSOCIATIONS_TRIED = 50
};

/* The changes after which a job has to be admitted anew. */
static const unsigned moves = CS_CHANGE_QUEUE | CS_CHANGE_ACCOUNT | CS_CHANGE_QOS;

struct variant {
    struct cs_request request;
    unsigned changes;
    const char *words; /* "with 2 a100" */
};

struct adviser {
    struct cs_matcher *matcher;
    struct cs_arena *arena;
    struct cs_applicant applicant;
    struct cs_explanation *explanation;
    bool misled; /* by a trial on a few hosts, so that all are tried from now on */
};

static struct cs_match try_variant(const struct adviser *adviser, struct cs_arena *arena,
                                   const struct variant *variant, bool few_hosts)
{
    struct cs_applicant applicant = adviser->applicant;
    applicant.enters = variant->changes & moves;
    applicant.runnable &= variant->changes < CS_CHANGE_QUEUE; /* it vouched for the old request */
    applicant.ruling = NULL;
    applicant.few_hosts = few_hosts;
    return cs_match_in_line(adviser->matcher, arena, &applicant, &variant->request);
}

/* A few hosts are enough to show that it does, and seldom do many have room where it does not. */
static bool starts(const struct adviser *adviser, const struct variant *variant)
{
    struct cs_arena *scratch = cs_arena_new();
    bool now =
        (!adviser->misled && try_variant(adviser, scratch, variant, true).verdict == CS_NOW) ||
        try_variant(adviser, scratch, variant, false).verdict == CS_NOW;
    cs_arena_free(scratch);
    return now;
}

static bool offer(struct adviser *adviser, const struct variant *variant)
{
    struct cs_arena *arena = adviser->arena;
    const struct cs_job_detail *detail = adviser->explanation->detail;
    if (adviser->explanation->advice.count == MOST_ADVICE ||
        (detail->may_become && variant->changes >= CS_CHANGE_QUEUE &&
         !detail->may_become(adviser->matcher->occupancy->snapshot, detail, &variant->request)))
        return false;
    struct cs_match match = try_variant(adviser, arena, variant, false);
    if (match.verdict != CS_NOW)
        return false;
    struct cs_names hosts = {0};
    for (size_t i = 0; i < match.hosts.count && i < 3; i++)
        cs_names_add(arena, &hosts, match.hosts.at[i]->host->short_name);
    struct cs_request *request = CS_NEW(arena, struct cs_request, 1);
    *request = variant->request;
    const char *caveat = match.preempts ? ", by preempting others"
                         : variant->changes & moves && match.guest_hosts.count
                             ? ", where it can be preempted"
                             : "";
    *CS_PUSH(arena, adviser->explanation->advice) = (struct cs_advice){
        .text = cs_format(arena, "%s, it fits on %s%s now%s%s%s", variant->words,
                          cs_hostlist_fold(arena, hosts),
                          match.hosts.count > hosts.count ? " and others" : "", caveat,
                          variant->changes & CS_CHANGE_DROP_DEPENDENCY
                              ? ", but its input from the other job may be missing"
                              : "",
                          variant->changes == CS_CHANGE_RELEASE
                              ? ""
                              : cs_advice_proviso(arena, adviser->matcher->occupancy)),
        .changes = variant->changes,
        .request = request,
    };
    return true;
}

static struct variant vary(struct cs_arena *arena, const struct variant *from, unsigned change,
                           const char *words)
{
    struct variant variant = *from;
    variant.changes |= change;
    variant.words = from->words ? cs_format(arena, "%s and %s", from->words, words) : words;
    return variant;
}

/* Keeps the needs that repeat a field in step with it. No text drops them. */
static void mirror(struct cs_arena *arena, struct cs_request *request, const char *field,
                   int64_t amount, const char *text)
{
    const struct cs_request old = *request;
    request->needs.at = NULL;
    request->needs.count = 0;
    CS_EACH (need, old.needs) {
        bool mirrors = cs_equal(need->mirrors, field);
        if (mirrors && !text)
            continue;
        struct cs_need *copy = CS_PUSH(arena, request->needs);
        *copy = *need;
        /* Of several kinds of memory, one that is already low enough stays. */
        if (mirrors && (need->amount < 0 || need->amount > amount)) {
            copy->amount = amount;
            copy->text = text;
        }
    }
}

/* Amounts shrink in steps that people would type. */
static int64_t memory_step(const struct cs_request *request)
{
    return request->memory > 4 * CS_GIB ? CS_GIB : 100 * CS_MIB;
}

static int64_t time_step(const struct cs_request *request, const struct cs_queue *queue)
{
    int64_t time = request->time_limit >= 0 ? request->time_limit : CS_UNLIMITED;
    bool short_queue = queue && queue->time_limit >= 0 && queue->time_limit < 2 * CS_HOUR;
    return time > CS_HOUR && !short_queue ? CS_HOUR : 5 * CS_MINUTE;
}

static bool shrinks_by_task(const struct cs_request *request)
{
    return request->cores_per_task <= 1;
}

/* The most steps that are less than it asks for; 0: it cannot shrink that way. */
static int64_t most_steps(const struct adviser *adviser, const struct cs_request *request,
                          enum cs_change change)
{
    const struct cs_queue_use *queue = adviser->explanation->match->queue;
    int64_t nodes = CS_MAX(CS_MAX(request->nodes, (int64_t)request->hosts_required.count), 1);
    switch (change) {
    case CS_CHANGE_TIME:
        return (CS_MIN(request->time_limit < 0 ? CS_UNLIMITED : request->time_limit, 30 * CS_DAY) -
                1) /
               time_step(request, queue ? queue->queue : NULL);
    case CS_CHANGE_MEMORY:
        return request->memory <= 0 || request->memory == CS_UNLIMITED
                   ? 0
                   : (request->memory - 1) / memory_step(request);
    case CS_CHANGE_GPUS:
        return CS_MAX(request->gpus - 1, 0);
    case CS_CHANGE_NODES:
        return request->hosts_required.count ? 0 : nodes - 1;
    default:
        return shrinks_by_task(request) ? CS_MAX((request->tasks - 1) / nodes, 0)
                                        : request->cores_per_task - 1;
    }
}

static void shrink_cores(struct cs_request *request, int64_t steps)
{
    if (shrinks_by_task(request)) {
        request->tasks =
            steps * CS_MAX(CS_MAX(request->nodes, (int64_t)request->hosts_required.count), 1);
        request->tasks_per_node = CS_MIN(request->tasks_per_node, steps);
    } else {
        request->cores_per_task = steps;
    }
    request->tasks_max = 0;
    request->cores_per_node = CS_MIN(request->cores_per_node, steps);
}

static struct variant shrink(const struct adviser *adviser, const struct variant *from,
                             enum cs_change change, int64_t steps)
{
    struct cs_arena *arena = adviser->arena;
    const struct cs_queue_use *queue = adviser->explanation->match->queue;
    const struct cs_snapshot *snapshot = adviser->matcher->occupancy->snapshot;
    struct cs_request request = from->request;
    const char *words;
    if (change == CS_CHANGE_TIME) {
        request.time_limit = steps * time_step(&request, queue ? queue->queue : NULL);
        request.least_time = CS_MIN(request.least_time, request.time_limit);
        words = cs_format(arena, "a limit of %s", cs_duration_text(arena, request.time_limit));
    } else if (change == CS_CHANGE_MEMORY) {
        request.memory = steps * memory_step(&request);
        mirror(arena, &request, CS_MEMORY, request.memory,
               cs_format(arena, "%" PRId64 "M", request.memory / CS_MIB));
        words = cs_format(
            arena, "%s of memory%s", cs_size_text(arena, request.memory),
            request.memory_per == CS_PER_CORE ? cs_worded(arena, snapshot, " a {core}") : "");
    } else if (change == CS_CHANGE_GPUS) {
        request.gpus = steps;
        mirror(arena, &request, CS_GPUS, steps, cs_count_text(arena, steps));
        words = request.gpu_type ? cs_format(arena, "%" PRId64 " %s", steps, request.gpu_type)
                                 : cs_counted(arena, steps, "GPU");
    } else if (change == CS_CHANGE_NODES) {
        request.tasks = CS_MAX(request.tasks / request.nodes, 1) * steps;
        request.nodes = request.nodes_max = steps;
        words = cs_counted(arena, steps, "node");
    } else {
        shrink_cores(&request, steps);
        words = cs_counted(arena, cs_product(request.tasks, request.cores_per_task),
                           cs_core_noun(snapshot));
    }
    struct variant variant = vary(arena, from, change, cs_format(arena, "with %s", words));
    variant.request = request;
    return variant;
}

/* The most steps with which it starts, or 0. Less never starts later, so halving finds them. */
static int64_t search_steps(const struct adviser *adviser, const struct variant *from,
                            enum cs_change change)
{
    int64_t fits = 0, fails = most_steps(adviser, &from->request, change) + 1;
    for (int64_t steps = 1; fails - fits > 1; steps = (fits + fails) / 2) {
        struct variant variant = shrink(adviser, from, change, steps);
        if (starts(adviser, &variant))
            fits = steps;
        else
            fails = steps;
    }
    return fits;
}

static const enum cs_change amounts[] = {CS_CHANGE_TIME, CS_CHANGE_MEMORY, CS_CHANGE_GPUS,
                                         CS_CHANGE_NODES, CS_CHANGE_CORES};

static void offer_less(struct adviser *adviser, const struct variant *from)
{
    for (size_t i = 0; i < CS_COUNT_OF(amounts); i++) {
        int64_t steps = search_steps(adviser, from, amounts[i]);
        if (!steps)
            continue;
        struct variant variant = shrink(adviser, from, amounts[i], steps);
        if (!offer(adviser, &variant) && !adviser->misled &&
            adviser->explanation->advice.count < MOST_ADVICE) {
            adviser->misled = true;
            i--;
        }
    }
}

static void offer_less_of_two(struct adviser *adviser, const struct variant *from)
{
    for (size_t i = CS_COUNT_OF(amounts); i-- > 0;)
        for (size_t j = 0; j < i && !adviser->explanation->advice.count; j++) {
            if (!most_steps(adviser, &from->request, amounts[j]))
                continue;
            struct variant least = shrink(adviser, from, amounts[j], 1);
            int64_t steps = search_steps(adviser, &least, amounts[i]);
            if (steps) {
                struct variant partly = shrink(adviser, from, amounts[i], steps);
                offer_less(adviser, &partly);
            }
        }
}

struct variants {
    struct variant *at;
    size_t count;
};

static struct cs_request *add(struct cs_arena *arena, struct variants *variants,
                              const struct variant *from, unsigned change, const char *words)
{
    struct variant *variant = CS_PUSH(arena, *variants);
    *variant = vary(arena, from, change, words);
    return &variant->request;
}

static void add_gpu_types(const struct adviser *adviser, const struct variant *from,
                          struct variants *variants)
{
    struct cs_arena *arena = adviser->arena;
    const struct cs_queue_use *queue = adviser->explanation->match->queue;
    if (!queue || !from->request.gpu_type)
        return;
    CS_EACH (gpus, queue->tally.gpus_by_type)
        if (gpus->kind == CS_GPU_CARD && gpus->amount.available > 0 &&
            !cs_equal(gpus->type, from->request.gpu_type)) {
            struct cs_request *request = add(arena, variants, from, CS_CHANGE_GPU_TYPE,
                                             cs_format(arena, "with %s GPUs", gpus->type));
            request->gpu_type = gpus->type;
            mirror(arena, request, CS_MIRRORS_GPU_TYPE, CS_UNKNOWN, gpus->type);
        }
}

/* The changes that are no matter of degree. */
static struct variants other_kinds(const struct adviser *adviser, const struct variant *from)
{
    struct cs_arena *arena = adviser->arena;
    const struct cs_request *old = &from->request;
    const char *forced = adviser->explanation->match->forced;
    struct variants variants = {0};
    if (old->hosts_required.count || old->hosts_allowed.count) {
        struct cs_request *request =
            add(arena, &variants, from, CS_CHANGE_DROP_HOSTS, "without its list of nodes");
        request->hosts_required = request->hosts_allowed = (struct cs_names){0};
    }
    if (forced) {
        struct cs_request *request = add(arena, &variants, from, CS_CHANGE_ADD_FLAG,
                                         cs_format(arena, "asking for %s", forced));
        mirror(arena, request, "", 0, NULL); /* a list of its own */
        *CS_PUSH(arena, request->needs) =
            (struct cs_need){.name = forced, .text = "1", .amount = 1};
    }
    if (old->exclusive) {
        struct cs_request *request =
            add(arena, &variants, from, CS_CHANGE_DROP_EXCLUSIVE, "sharing its nodes");
        request->exclusive = false;
        mirror(arena, request, CS_MIRRORS_EXCLUSIVE, 0, NULL);
    }
    add_gpu_types(adviser, from, &variants);
    if (old->features)
        add(arena, &variants, from, CS_CHANGE_DROP_FEATURES, "without its features")->features =
            NULL;
    for (int preemptible = 0; old->queues.count && !old->reservation && preemptible < 2;
         preemptible++)
        CS_EACH (use, adviser->matcher->occupancy->queues) {
            const struct cs_queue *queue = use->queue;
            /* Work without GPUs is not sent to GPU nodes. */
            if (queue->preemptible != preemptible || use->access != CS_YES || use->hidden ||
                queue->hidden || !use->tally.cores.available ||
                cs_names_has(old->queues, queue->name) ||
                (old->gpus <= 0 && use->tally.gpus.total >= use->tally.nodes))
                continue;
            struct cs_request *request = add(arena, &variants, from, CS_CHANGE_QUEUE,
                                             cs_format(arena, "in %s", queue->name));
            request->queues = (struct cs_names){0};
            cs_names_add(arena, &request->queues, queue->name);
        }
    return variants;
}

static bool is_held_by_association(const struct cs_match *match)
{
    CS_EACH (blocker, match->blockers)
        if (blocker->kind == CS_BLOCKER_LIMIT || blocker->kind == CS_BLOCKER_PERMISSION)
            return true;
    return false;
}

static struct variant under(struct cs_arena *arena, const struct variant *from,
                            const struct cs_association *association)
{
    struct variant variant = *from;
    if (!cs_equal(association->account, from->request.account))
        variant = vary(arena, &variant, CS_CHANGE_ACCOUNT,
                       cs_format(arena, "under account %s", association->account));
    if (!cs_equal(association->qos, from->request.qos))
        variant =
            vary(arena, &variant, CS_CHANGE_QOS, cs_format(arena, "with QOS %s", association->qos));
    variant.request.account = association->account;
    variant.request.qos = association->qos;
    return variant;
}

/* The way out of a quota: another QOS of the same account or, failing that, another account. */
static void offer_associations(struct adviser *adviser, const struct variant *from)
{
    const struct cs_request *old = &from->request;
    size_t offered = 0, tried = 0;
    for (int same_account = 1; same_account >= 0 && !offered; same_account--)
        CS_EACH (own, adviser->applicant.credentials->associations) {
            if (!own->account || !own->qos || own->unconfirmed ||
                cs_equal(own->account, old->account) != same_account ||
                (same_account && cs_equal(own->qos, old->qos)) ||
                (own->queue && !cs_names_has(old->queues, own->queue)))
                continue;
            if (offered == MOST_OTHER_ASSOCIATIONS || tried++ == MOST_ASSOCIATIONS_TRIED)
                return;
            struct variant variant = under(adviser->arena, from, own);
            offered += offer(adviser, &variant);
        }
}

static const char *first_words(struct cs_arena *arena, unsigned changes)
{
    struct cs_names words = {0};
    if (changes & CS_CHANGE_RELEASE)
        cs_names_add(arena, &words, "released");
    if (changes & CS_CHANGE_START_NOW)
        cs_names_add(arena, &words, "without its start time");
    if (changes & CS_CHANGE_DROP_DEPENDENCY)
        cs_names_add(arena, &words, "without its dependency");
    return words.count ? cs_names_join(arena, words, " and ") : NULL;
}

void cs_find_advice(struct cs_matcher *matcher, struct cs_applicant applicant, unsigned first,
                    struct cs_explanation *explanation)
{
    applicant.brief = applicant.with_room = explanation->advice_was_sought = true;
    struct adviser adviser = {matcher, matcher->arena, applicant, explanation, false};
    const struct variant base = {*explanation->detail->job.request, first,
                                 first_words(matcher->arena, first)};
    if (explanation->match->verdict <= CS_UNSURE) {
        if (first)
            offer(&adviser, &base);
        return;
    }
    struct variants others = other_kinds(&adviser, &base);
    size_t at = 0, queues = 0;
    for (; at < others.count && others.at[at].changes & (CS_CHANGE_DROP_HOSTS | CS_CHANGE_ADD_FLAG);
         at++)
        offer(&adviser, &others.at[at]);
    if (is_held_by_association(explanation->match))
        offer_associations(&adviser, &base);
    offer_less(&adviser, &base);
    for (; at < others.count && queues < MOST_OTHER_QUEUES; at++)
        queues += offer(&adviser, &others.at[at]) && others.at[at].changes & CS_CHANGE_QUEUE;

    if (!explanation->advice.count)
        offer_less_of_two(&adviser, &base);
    for (at = 0; at < others.count && !explanation->advice.count; at++)
        offer_less(&adviser, &others.at[at]);
}
