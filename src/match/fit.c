/* Where a new job would start. */
#include <inttypes.h>

#include "clusterstat/base/hostlist.h"
#include "clusterstat/base/text.h"
#include "trial.h"

const char *cs_fit_verdict(enum cs_verdict verdict)
{
    static const char *const verdicts[] = {[CS_NOW] = "now",
                                           [CS_UNSURE] = "unknown",
                                           [CS_WAIT] = "later",
                                           [CS_ACTION] = "later",
                                           [CS_NEVER] = "never"};
    return verdicts[verdict];
}

struct cs_names cs_fit_queues(struct cs_arena *arena, const struct cs_occupancy *occupancy,
                              const struct cs_request *request)
{
    struct cs_names names = {0};
    CS_EACH (name, request->queues)
        cs_names_add_once(arena, &names, *name);
    CS_EACH (use, occupancy->queues)
        if (!request->queues.count && use->access != CS_NO && !use->hidden &&
            !use->queue->routed_only)
            cs_names_add(arena, &names, use->queue->name);
    return names;
}

/* Among equals: where it is safe from preemption, takes no GPU node for nothing, is the default,
 * and has the most hosts. */
static int compare_fits(const void *left, const void *right)
{
    const struct cs_fit *a = left, *b = right;
    int order = cs_match_compare(&a->match, &b->match);
    const struct cs_queue_use *x = a->match.queue, *y = b->match.queue;
    if (order || !x || !y)
        return order ? order : cs_natural_compare(a->queue, b->queue);
    const int64_t keys[][2] = {
        {x->queue->hidden, y->queue->hidden},
        {!a->request->gpus && x->tally.gpus.total > 0,
         !b->request->gpus && y->tally.gpus.total > 0},
        {y->queue->is_default, x->queue->is_default},
        {a->match.guest_hosts.count > 0, b->match.guest_hosts.count > 0},
        {x->queue->preemptible, y->queue->preemptible},
        {(int64_t)b->match.hosts.count, (int64_t)a->match.hosts.count},
    };
    for (size_t i = 0; i < CS_COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return cs_natural_compare(a->queue, b->queue);
}

void cs_fits_sort(struct cs_fits fits)
{
    CS_SORT(fits, compare_fits);
}

/* Leaves the viewer only the account and QOS that the request names or would get unasked. */
static const struct cs_credentials *without_choice(struct cs_arena *arena,
                                                   const struct cs_credentials *viewer,
                                                   const struct cs_request *request)
{
    const char *default_account = NULL;
    CS_LIST(const struct cs_membership *) memberships = {0};
    CS_EACH (membership, viewer->access->memberships)
        if (cs_equal(membership->user, viewer->viewer.name)) {
            *CS_PUSH(arena, memberships) = membership;
            default_account = membership->is_default ? membership->account : default_account;
        }
    struct cs_credentials *credentials = CS_NEW(arena, struct cs_credentials, 1);
    *credentials = *viewer;
    credentials->associations.at = NULL;
    credentials->associations.count = 0;
    CS_EACH (own, viewer->associations) {
        bool is_default = viewer->access->accounts_by_rule
                              ? own->is_default
                              : !default_account || cs_equal(own->account, default_account);
        bool given = request->account || is_default;
        CS_EACH (membership, memberships)
            if (!request->qos && cs_equal((*membership)->account, own->account) &&
                cs_equal((*membership)->queue, own->queue))
                given &= cs_equal(own->qos, (*membership)->default_qos);
        if (given)
            *CS_PUSH(arena, credentials->associations) = *own;
    }
    return credentials;
}

void cs_fit_overrule(struct cs_arena *arena, struct cs_fit *fit, enum cs_verdict verdict,
                     const char *text)
{
    struct cs_match *match = &fit->match;
    struct cs_blockers blockers = {0};
    *CS_PUSH(arena, blockers) = (struct cs_blocker){
        .kind = verdict == CS_NEVER ? CS_BLOCKER_PERMISSION : CS_BLOCKER_UNKNOWN,
        .verdict = verdict,
        .text = text};
    CS_EACH (blocker, match->blockers) {
        struct cs_blocker *copy = CS_PUSH(arena, blockers);
        *copy = *blocker;
        copy->verdict = CS_MIN(copy->verdict, verdict);
    }
    match->blockers = blockers;
    match->verdict = verdict;
    match->hosts.count = match->guest_hosts.count = 0;
    match->preempts = false;
    match->room_at = 0;
}

static const char *lack_of_default(struct cs_arena *arena, const struct cs_credentials *viewer)
{
    if (!viewer->access->accounts_by_rule)
        return "it names no QOS, and its account has no default one";
    return cs_format(arena, "it names no %s, and %s has no default one to use",
                     cs_account_noun(viewer->access), viewer->viewer.name);
}

const char *cs_advice_proviso(struct cs_arena *arena, const struct cs_occupancy *occupancy)
{
    const char *filter = occupancy->snapshot->config.unseen_filter;
    return filter ? cs_format(arena, ", unless %s refuses or changes it", filter) : "";
}

/* Each queue is judged alone, but a parallel job may get slots from all that its script allows. */
static void doubt_if_it_may_span(struct cs_arena *arena, const struct cs_occupancy *occupancy,
                                 struct cs_fits sorted)
{
    struct cs_fit *best = sorted.at;
    if (sorted.count < 2 || !best->as_written || !best->match.partial_offers.count ||
        best->match.verdict <= CS_UNSURE || best->request->deferral)
        return;
    bool never = best->match.verdict == CS_NEVER;
    int64_t *by_host = CS_NEW(arena, int64_t, occupancy->hosts.count), tasks = 0, own = 0;
    CS_EACH (fit, sorted) {
        CS_EACH (offer, fit->match.partial_offers) {
            int64_t *counted = &by_host[offer->use - occupancy->hosts.at];
            int64_t more = CS_MAX((never ? offer->ever : offer->now) - *counted, 0);
            *counted += more;
            tasks += more;
        }
        own = fit == best ? tasks : own;
    }
    if (own < best->request->tasks && tasks >= best->request->tasks)
        cs_fit_overrule(arena, best, CS_UNSURE,
                        never
                            ? "no one queue is large enough, though it might span several"
                            : "no one queue has room for it, though it might start across several");
}

void cs_fit_all(struct cs_matcher *matcher, struct cs_fits fits)
{
    struct cs_arena *arena = matcher->arena;
    const struct cs_occupancy *occupancy = matcher->occupancy;
    CS_EACH (fit, fits) {
        struct cs_request request = *fit->request;
        struct cs_applicant applicant = {.credentials = &occupancy->credentials,
                                         .enters = true,
                                         .runnable = fit->ruling && fit->ruling->runnable,
                                         .ruling = fit->ruling};
        if (fit->as_written)
            applicant.credentials = without_choice(arena, applicant.credentials, &request);
        if (!applicant.credentials->associations.count &&
            occupancy->credentials.associations.count && !request.refusal)
            request.refusal = lack_of_default(arena, &occupancy->credentials);
        request.queues = (struct cs_names){&fit->queue, 1};
        fit->match = fit->destinations.count && !request.refusal
                         ? cs_match_routed(matcher, arena, applicant, fit)
                         : cs_match_in_line(matcher, arena, &applicant, &request);
        const struct cs_association *association = fit->match.association;
        if (!association || association->is_default || fit->as_written ||
            fit->match.verdict == CS_NEVER ||
            (cs_equal(association->account, request.account) &&
             cs_equal(association->qos, request.qos)))
            continue;
        struct cs_request *charged = CS_NEW(arena, struct cs_request, 1);
        *charged = *fit->request;
        charged->account = association->account;
        charged->qos = association->qos;
        fit->request = charged;
    }
    cs_spread_refusals(arena, occupancy, fits);
    cs_fits_sort(fits);
    doubt_if_it_may_span(arena, occupancy, fits);
}

static const char *per_text(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                            const struct cs_request *request, enum cs_per per)
{
    if (per == CS_PER_CORE && (request->tasks > 1 || request->cores_per_task > 1))
        return cs_format(arena, " a %s", cs_core_noun(snapshot));
    if (per == CS_PER_TASK && request->tasks > 1)
        return " a task";
    return per == CS_PER_NODE && request->nodes > 1 ? " a node" : "";
}

static void add(struct cs_arena *arena, struct cs_names *words, const char *label, const char *text)
{
    if (text && *text)
        cs_names_add(arena, words, cs_format(arena, "%s%.200s", label, text));
}

static const char *uniform_text(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                const struct cs_request *request)
{
    struct cs_names words = {0};
    int64_t cores =
        CS_MAX(cs_product(request->tasks, request->cores_per_task), request->cores_per_node);
    cores = CS_MAX(cores, cs_product(request->cores_per_gpu, request->gpus));
    add(arena, &words, "", cs_names_join(arena, request->queues, " or "));
    add(arena, &words, "", request->pe);
    add(arena, &words, "",
        cs_format(arena, "%s%s", cs_counted(arena, cores, cs_core_noun(snapshot)),
                  request->tasks_max > 0 ? " or more" : ""));
    if (request->nodes > 1)
        add(arena, &words, "", cs_counted(arena, request->nodes, "node"));
    if (request->memory == CS_UNLIMITED)
        add(arena, &words, "", "all memory");
    else if (request->memory > 0)
        add(arena, &words, "",
            cs_format(arena, "%s%s", cs_size_text(arena, request->memory),
                      per_text(arena, snapshot, request, request->memory_per)));
    if (request->gpus > 0)
        add(arena, &words, "",
            cs_format(arena, "%s%s",
                      request->gpu_type
                          ? cs_format(arena, "%" PRId64 " %s", request->gpus, request->gpu_type)
                          : cs_counted(arena, request->gpus, "GPU"),
                      per_text(arena, snapshot, request, request->gpus_per)));
    if (request->time_limit >= 0)
        add(arena, &words, "", cs_duration_text(arena, request->time_limit));
    add(arena, &words, "", request->exclusive ? "exclusive" : NULL);
    add(arena, &words, "features ", request->features);
    add(arena, &words, "", request->selection);
    CS_EACH (need, request->needs)
        if (!need->mirrors)
            add(arena, &words, "",
                cs_format(arena, "%s=%s", need->name,
                          need->text ? need->text : cs_count_text(arena, need->amount)));
    add(arena, &words, "on ",
        cs_hostlist_brief(arena, request->hosts_required.count ? request->hosts_required
                                                               : request->hosts_allowed));
    add(arena, &words, "not on ", cs_hostlist_brief(arena, request->hosts_excluded));
    add(arena, &words, "reservation ", request->reservation);
    return cs_names_join(arena, words, ", ");
}

const char *cs_request_text(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                            const struct cs_request *request)
{
    struct cs_names texts = {0};
    CS_EACH (part, request->parts) {
        struct cs_request shown = *part;
        bool is_first = !texts.count;
        shown.queues = is_first ? request->queues : (struct cs_names){0};
        shown.time_limit = is_first ? request->time_limit : CS_UNKNOWN;
        cs_names_add(arena, &texts, uniform_text(arena, snapshot, &shown));
    }
    return texts.count ? cs_names_join(arena, texts, "; and ")
                       : uniform_text(arena, snapshot, request);
}
