/* The hosts that are of the kind that a request asks for, whatever their size and state. */
#include <fnmatch.h>
#include <string.h>
#include <strings.h>

#include "clusterstat/base/expression.h"
#include "clusterstat/base/hostlist.h"
#include "clusterstat/base/text.h"
#include "trial.h"

enum {
    FEW_HOSTS = 32,   /* beyond those that the job needs */
    FEW_MISFITS = 128 /* looked at in a search for a few hosts, spread over the queue */
};

/* In the order of the tests. The host that gets furthest gives the reason. */
enum misfit {
    NO_HOSTS,
    NOT_LISTED,
    WRONG_KIND,
    LACKS_PE,
    LACKS_NEED,
    FORCED,
    UNSUITED,
    LACKS_FEATURES,
    LACKS_GPU_TYPE,
    TOO_LONG,
    FITS
};

struct finding {
    enum misfit misfit;
    const char *name, *text;
    int64_t limit;
    bool takes_one, uncounted;
};

static bool has_feature(struct cs_names features, const char *name, size_t length)
{
    CS_EACH (feature, features)
        if (strncmp(*feature, name, length) == 0 && !(*feature)[length])
            return true;
    return false;
}

/* & binds tighter than |. A group that cannot change the result is skipped. Any other is entered
 * with no `any` and with `all`, so nothing need be kept for its end, however deep it lies. */
bool cs_features_match(const char *expression, struct cs_names features)
{
    bool any = false, all = true; /* the "or" so far, and the "and" since the last | */
    size_t skipped = 0;           /* open parentheses */
    for (const char *at = expression; *at;) {
        size_t length = strcspn(at, "&|() ");
        if (*at == '(') {
            skipped += skipped || any || !all;
        } else if (skipped) {
            skipped -= *at == ')';
        } else if (length) {
            all = all && has_feature(features, at, length);
        } else if (*at == '|') {
            any |= all;
            all = true;
        } else if (*at == ')') {
            all |= any;
            any = false;
        }
        at += CS_MAX(length, 1);
    }
    return any || all;
}

static bool pattern_matches(const void *untyped, const char *pattern)
{
    const struct cs_resource *resource = untyped;
    return fnmatch(pattern, resource->text, resource->heeds_case ? 0 : FNM_CASEFOLD) == 0;
}

static bool text_matches(const struct cs_need *need, const struct cs_resource *resource)
{
    const char *patterns = need->text;
    if (!patterns || !resource->text)
        return false;
    if (need->test == CS_NEED_EXPRESSION)
        return cs_expression_holds(patterns, pattern_matches, resource);
    char pattern[256];
    for (size_t length; *patterns; patterns += length + (patterns[length] == '|')) {
        length = strcspn(patterns, "|");
        if (length >= sizeof pattern)
            continue;
        *(char *)mempcpy(pattern, patterns, length) = '\0';
        if (pattern_matches(resource, pattern))
            return true;
    }
    return false;
}

static bool is_within(const struct cs_need *need, int64_t bound)
{
    if (need->amount < 0 || bound < 0)
        return need->amount >= 0;
    return need->test == CS_NEED_EXACTLY ? need->amount == bound : need->amount <= bound;
}

/* CS_MAYBE: this level has no such resource. The amounts of consumables are judged later. */
static enum cs_tristate level_meets(struct cs_resources resources, const struct cs_need *need)
{
    enum cs_tristate meets = CS_MAYBE;
    CS_EACH (resource, resources) {
        if (!cs_equal(resource->name, need->name))
            continue;
        if (resource->kind == CS_RESOURCE_BOUND && is_within(need, resource->total))
            return need->test == CS_NEED_CONSUMED ? CS_MAYBE : CS_YES;
        if (resource->kind == CS_RESOURCE_CONSUMABLE || text_matches(need, resource))
            return CS_YES;
        meets = CS_NO;
    }
    return meets;
}

static bool asks_for(const struct cs_request *request, const char *name)
{
    CS_EACH (need, request->needs)
        if (cs_equal(need->name, name) && !need->by_default)
            return true;
    return false;
}

/* A flag or a count. Advice to ask for one byte or one second would kill the job. */
static bool takes_one(const struct cs_resource *resource)
{
    return !resource->is_size && !resource->is_fraction &&
           (resource->kind == CS_RESOURCE_CONSUMABLE || resource->total == 1);
}

static struct finding judge_resources(const struct cs_trial *trial, const struct cs_host *host,
                                      const struct cs_instance *instance)
{
    const struct cs_resources levels[] = {instance->resources, host->resources,
                                          trial->queue->queue->resources,
                                          trial->occupancy->snapshot->hosts.resources};
    CS_EACH (need, trial->request->needs) {
        if (need->test == CS_NEED_UNTESTED || need->by_default)
            continue;
        bool met = !cs_need_must_be_listed(need), refused = false;
        for (size_t i = 0; i < CS_COUNT_OF(levels); i++) {
            enum cs_tristate meets = level_meets(levels[i], need);
            met = met || meets == CS_YES;
            refused = refused || meets == CS_NO;
        }
        if (!met || refused)
            return (struct finding){.misfit = LACKS_NEED,
                                    .name = need->name,
                                    .text = need->text,
                                    .uncounted = need->test == CS_NEED_CONSUMED && !refused};
    }
    for (size_t i = 0; i < CS_COUNT_OF(levels); i++)
        CS_EACH (resource, levels[i])
            if (resource->forced && !asks_for(trial->request, resource->name))
                return (struct finding){
                    .misfit = FORCED, .name = resource->name, .takes_one = takes_one(resource)};
    return (struct finding){.misfit = FITS};
}

static bool has_gpu_type(const struct cs_host *host, const char *type)
{
    CS_EACH (gpus, host->gpus)
        if (!type || strcasecmp(gpus->type, type) == 0)
            return true;
    return host->gpus_unknown;
}

static struct finding judge(const struct cs_trial *trial, const struct cs_host *host,
                            const struct cs_instance *instance)
{
    const struct cs_request *request = trial->request;
    bool pes_hidden = trial->occupancy->snapshot->config.queue_rules_hidden;
    if (trial->pe_name ? !pes_hidden && !cs_names_has(instance->pes, trial->pe_name)
                       : instance->parallel_only)
        return (struct finding){.misfit = LACKS_PE};
    CS_EACH (kind, request->kinds)
        if (!cs_names_has(instance->takes, *kind))
            return (struct finding){.misfit = WRONG_KIND, .name = *kind};
    struct finding finding = judge_resources(trial, host, instance);
    if (finding.misfit != FITS)
        return finding;
    if (request->features && !cs_features_match(request->features, host->features))
        return (struct finding){.misfit = LACKS_FEATURES};
    if (request->gpus > 0 && !has_gpu_type(host, request->gpu_type))
        return (struct finding){.misfit = LACKS_GPU_TYPE};
    int64_t limit = trial->time_limit;
    limit = limit < 0                  ? instance->time_limit
            : instance->time_limit < 0 ? limit
                                       : CS_MIN(limit, instance->time_limit);
    if (limit >= 0 && request->time_limit > limit && trial->shape.time > limit)
        return (struct finding){.misfit = TOO_LONG, .limit = limit};
    return finding;
}

enum {
    ALLOWED = 1,
    REQUIRED = 2,
    EXCLUDED = 4,
    FAILS = 8, /* its selection */
    FAILS_NOW = 16
};

static void mark(const struct cs_trial *trial, unsigned char *marks, const char *name, unsigned bit)
{
    const struct cs_host_use *use = cs_occupancy_host(trial->occupancy, name);
    if (use)
        marks[use - trial->occupancy->hosts.at] |= (unsigned char)bit;
}

/* By host, or NULL where none would be marked. */
static const unsigned char *mark_hosts(const struct cs_trial *trial)
{
    const struct cs_request *request = trial->request;
    if (!request->hosts_allowed.count && !request->hosts_required.count &&
        !request->hosts_excluded.count && !request->selection)
        return NULL;
    unsigned char *marks = cs_alloc(trial->arena, trial->occupancy->hosts.count, 1);
    CS_EACH (name, request->hosts_allowed)
        mark(trial, marks, *name, ALLOWED);
    CS_EACH (name, request->hosts_required)
        mark(trial, marks, *name, REQUIRED);
    CS_EACH (name, request->hosts_excluded)
        mark(trial, marks, *name, EXCLUDED);
    CS_EACH (name, request->hosts_unsuited)
        mark(trial, marks, *name, FAILS);
    CS_EACH (name, request->hosts_unsuited_now)
        mark(trial, marks, *name, FAILS_NOW);
    return marks;
}

/* By host, the cores of its reservation; NULL if it has none. */
static const int64_t *reserved_cores(const struct cs_trial *trial)
{
    if (!trial->reservation)
        return NULL;
    int64_t *cores = CS_NEW(trial->arena, int64_t, trial->occupancy->hosts.count);
    CS_EACH (reserved, trial->reservation->hosts) {
        const struct cs_host_use *use = cs_occupancy_host(trial->occupancy, reserved->host);
        if (use)
            cores[use - trial->occupancy->hosts.at] =
                reserved->cores > 0 ? reserved->cores : CS_UNLIMITED;
    }
    return cores;
}

static bool is_listed(const struct cs_trial *trial, unsigned marks, int64_t reserved)
{
    const struct cs_request *request = trial->request;
    bool required_are_all =
        trial->shape.required && trial->shape.hosts_max <= (int64_t)trial->shape.required;
    return !(marks & EXCLUDED) && (!request->hosts_allowed.count || marks & ALLOWED) &&
           (!required_are_all || marks & REQUIRED) &&
           (!trial->reservation || trial->reservation->any_hosts || reserved);
}

static const char *misfit_text(const struct cs_trial *trial, struct finding finding)
{
    struct cs_arena *arena = trial->arena;
    const struct cs_request *request = trial->request;
    const char *queue = trial->queue->queue->name;
    struct cs_names named =
        request->hosts_required.count ? request->hosts_required : request->hosts_allowed;
    const char *node =
        named.count ? "none of the nodes that it names" : cs_format(arena, "no node in %s", queue);
    switch (finding.misfit) {
    case NOT_LISTED:
        if (named.count)
            return cs_format(arena, "it asks for %s, which %s cannot give it",
                             cs_hostlist_brief(arena, named), queue);
        return cs_format(arena, "its reservation or its excluded nodes leave no node in %s", queue);
    case WRONG_KIND:
        return cs_format(arena, "%s takes no %s", queue, finding.name);
    case LACKS_PE:
        if (trial->pe_name)
            return cs_format(arena, "%s does not offer the PE %s", queue, trial->pe_name);
        return cs_format(arena, "%s takes only parallel jobs", queue);
    case LACKS_NEED:
        if (finding.uncounted)
            return cs_format(arena, "it asks for %s, which is a consumable, and %s has any to give",
                             finding.name, node);
        return cs_format(arena, "%s has %s=%s", node, finding.name,
                         finding.text ? finding.text : "");
    case FORCED:
        return cs_format(arena, "%s takes only jobs that ask for the resource %s", queue,
                         finding.name);
    case UNSUITED:
        return cs_format(arena, "%s meets %.200s", node, request->selection);
    case LACKS_FEATURES:
        return cs_format(arena, "%s has the features %s", node, request->features);
    case LACKS_GPU_TYPE:
        return cs_format(arena, "%s has %s%sGPUs", node, request->gpu_type ? request->gpu_type : "",
                         request->gpu_type ? " " : "");
    case TOO_LONG:
        return cs_format(arena, "it asks for %s, and %s allows %s",
                         cs_duration_text(arena, request->time_limit), queue,
                         cs_duration_text(arena, finding.limit));
    default:
        return cs_format(arena, "%s has no nodes", queue);
    }
}

static void refuse(struct cs_trial *trial, struct finding finding)
{
    trial->progress = (int)finding.misfit;
    trial->breaks_rule = trial->breaks_time =
        finding.misfit == TOO_LONG && finding.limit == trial->queue->queue->time_limit;
    bool no_such_pe = finding.misfit == LACKS_PE && trial->pe_name && !trial->request->queues.count;
    struct cs_blocker *blocker = cs_trial_block(
        trial, CS_BLOCKER_IMPOSSIBLE, CS_NEVER, "%s",
        no_such_pe ? cs_format(trial->arena, "no queue offers it the PE %s", trial->pe_name)
                   : misfit_text(trial, finding));
    if (finding.misfit == TOO_LONG)
        cs_blocker_quantify(blocker, "time", trial->request->time_limit, finding.limit);
    if (finding.misfit == FORCED && finding.takes_one)
        trial->match.forced = finding.name;
}

bool cs_trial_find_candidates(struct cs_trial *trial)
{
    const struct cs_occupancy *occupancy = trial->occupancy;
    const unsigned char *marks = mark_hosts(trial);
    const int64_t *reserved_by_host = reserved_cores(trial);
    size_t queue = (size_t)(trial->queue - occupancy->queues.at), required = 0;
    struct finding furthest = {.misfit = NO_HOSTS}, of_required = {.misfit = NOT_LISTED};
    trial->candidates.at = trial->matcher->candidates;
    trial->chosen.at = trial->matcher->chosen;
    bool needs_room =
        trial->applicant->with_room && !trial->reservation && !cs_trial_may_preempt(trial);
    size_t count = trial->matcher->members[queue].count;
    for (size_t i = 0; i < count; i++) {
        const struct cs_member *member = &trial->matcher->members[queue].at[i];
        if (trial->applicant->few_hosts &&
            (int64_t)trial->candidates.count >= FEW_HOSTS + trial->shape.hosts_min)
            break;
        const struct cs_host_use *use = member->use;
        if (needs_room && cs_trial_plainly_lacks_room(trial, use))
            continue;
        unsigned host_marks = marks ? marks[use - occupancy->hosts.at] : 0;
        int64_t reserved = reserved_by_host ? reserved_by_host[use - occupancy->hosts.at] : 0;
        struct finding finding = {.misfit = NOT_LISTED};
        if (is_listed(trial, host_marks, reserved))
            finding = host_marks & FAILS ? (struct finding){.misfit = UNSUITED}
                                         : judge(trial, use->host, member->instance);
        if (finding.misfit > furthest.misfit ||
            (finding.misfit == TOO_LONG && furthest.misfit == TOO_LONG &&
             finding.limit > furthest.limit))
            furthest = finding;
        if (finding.misfit == FITS) {
            struct cs_candidate *candidate = &trial->candidates.at[trial->candidates.count++];
            candidate->use = use;
            candidate->instance = member->instance;
            candidate->required = host_marks & REQUIRED;
            candidate->unsuited_now = host_marks & FAILS_NOW;
            candidate->reserved = reserved;
            required += candidate->required;
        } else if (host_marks & REQUIRED) {
            of_required = finding;
        } else if (trial->applicant->few_hosts && !marks && !trial->reservation) {
            i += count / FEW_MISFITS;
        }
    }
    if (furthest.misfit != FITS || required < trial->shape.required) {
        refuse(trial, furthest.misfit != FITS ? furthest : of_required);
        return false;
    }
    trial->progress = FITS;
    return true;
}
