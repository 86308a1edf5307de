/* Requests that one trial cannot judge: those whose tasks differ, and those that keep to a group of
 * hosts. Each is tried as several plain ones. */
#include "clusterstat/base/text.h"
#include "trial.h"

struct asking {
    struct cs_matcher *matcher;
    struct cs_arena *arena;
    struct cs_applicant applicant;
};

static struct cs_match ask(const struct asking *asking, const struct cs_request *request)
{
    return cs_match_request(asking->matcher, asking->arena, &asking->applicant, request);
}

static struct cs_request part_of(const struct cs_request *whole, const struct cs_request *part)
{
    struct cs_request request = *whole;
    request.parts.count = 0;
    request.tasks = part->tasks;
    request.nodes = part->nodes;
    request.cores_per_task = part->cores_per_task;
    request.memory = part->memory;
    request.memory_per = part->memory_per;
    request.gpus = part->gpus;
    request.gpu_type = part->gpu_type;
    request.features = part->features;
    request.needs = part->needs;
    request.hosts_required = part->hosts_required;
    request.hosts_excluded = part->hosts_excluded;
    if (part->hosts_allowed.count)
        request.hosts_allowed = part->hosts_allowed;
    return request;
}

static void add_needs(struct cs_arena *arena, struct cs_request *sum, const struct cs_request *part)
{
    CS_EACH (need, part->needs) {
        struct cs_need *added = CS_PUSH(arena, sum->needs);
        *added = *need;
        if (need->per != CS_PER_TASK || need->amount <= 0)
            continue;
        added->amount = cs_product(need->amount, part->tasks);
        CS_EACH (earlier, sum->needs)
            if (earlier != added && cs_equal(earlier->name, need->name)) {
                earlier->amount = cs_sum(earlier->amount, added->amount);
                sum->needs.count--;
                break;
            }
    }
}

/* All of its tasks as one, on one host. */
static struct cs_request packed(struct cs_arena *arena, const struct cs_request *whole)
{
    struct cs_held sum = cs_sum_of_parts(whole);
    struct cs_request request = part_of(whole, &(struct cs_request){.tasks = 1,
                                                                    .cores_per_task = sum.cores,
                                                                    .memory = sum.memory,
                                                                    .memory_per = CS_PER_TASK,
                                                                    .gpus = sum.gpus});
    CS_EACH (part, whole->parts) {
        add_needs(arena, &request, part);
        request.gpu_type = part->gpu_type ? part->gpu_type : request.gpu_type;
        CS_EACH (host, part->hosts_excluded)
            cs_names_add(arena, &request.hosts_excluded, *host);
    }
    request.hosts_required = whole->hosts_required;
    return request;
}

/* Each part in turn, on hosts that no earlier one has. Gives the first that does not start, or else
 * the last, with the hosts of all. */
static struct cs_match match_apart(const struct asking *asking, const struct cs_request *whole)
{
    struct cs_match match = {0};
    struct cs_host_uses taken = {0};
    CS_EACH (part, whole->parts) {
        struct cs_request request = part_of(whole, part);
        request.hosts_excluded = (struct cs_names){0};
        CS_EACH (host, part->hosts_excluded)
            cs_names_add(asking->arena, &request.hosts_excluded, *host);
        CS_EACH (use, taken)
            cs_names_add(asking->arena, &request.hosts_excluded, (*use)->host->name);
        match = ask(asking, &request);
        if (match.verdict != CS_NOW)
            return match;
        CS_EACH (use, match.placed)
            *CS_PUSH(asking->arena, taken) = *use;
    }
    match.hosts = match.placed = taken;
    return match;
}

static struct cs_match match_unequal(const struct asking *asking, const struct cs_request *whole)
{
    /* This tests the number of its hosts, and its limits. */
    struct cs_match worst = ask(asking, whole);
    if (!whole->parts.count)
        return worst;
    CS_EACH (part, whole->parts) {
        struct cs_request request = part_of(whole, part);
        struct cs_match match = ask(asking, &request);
        worst = match.verdict > worst.verdict ? match : worst;
    }
    bool may_share = whole->nodes <= 1;
    if (may_share && worst.verdict != CS_NEVER) {
        struct cs_request request = packed(asking->arena, whole);
        struct cs_match match = ask(asking, &request);
        if (match.verdict >= worst.verdict && (match.verdict == CS_NOW || whole->nodes_max == 1))
            return match;
    }
    if (worst.verdict != CS_NOW)
        return worst;
    struct cs_match match = match_apart(asking, whole);
    /* Where parts may share a host, or the first took one that another needs, this proves nothing.
     */
    if (match.verdict != CS_NOW && (may_share || match.verdict == CS_NEVER)) {
        cs_match_make_unknown(asking->arena, &worst,
                              "each of its parts has room, but they may not have it together");
        return worst;
    }
    return match;
}

struct group {
    const char *label; /* "rack=r7" */
    struct cs_names hosts;
};

struct groups {
    struct group **at;
    size_t count;
};

/* A host is in a group for each value that it has. Those with none are a group too. */
static void add_groups(const struct asking *asking, const char *key, struct groups *groups)
{
    struct cs_arena *arena = asking->arena;
    struct cs_map by_label = {0};
    CS_EACH (use, asking->matcher->occupancy->hosts) {
        struct cs_names values = {0};
        CS_EACH (resource, use->host->resources)
            if (cs_equal(resource->name, key))
                cs_names_add(arena, &values,
                             resource->text ? resource->text
                                            : cs_resource_text(arena, resource, resource->total));
        if (!values.count)
            cs_names_add(arena, &values, "");
        CS_EACH (value, values) {
            struct group *group = CS_MAP_ITEM(arena, &by_label, *value, struct group);
            if (!group->label) {
                group->label = cs_format(arena, "%s=%s", key, *value);
                *CS_PUSH(arena, *groups) = group;
            }
            cs_names_add(arena, &group->hosts, use->host->name);
        }
    }
}

struct cs_match cs_match_parts(struct cs_matcher *matcher, struct cs_arena *arena,
                               const struct cs_applicant *applicant,
                               const struct cs_request *request)
{
    struct asking asking = {matcher, arena, *applicant};
    struct cs_match anywhere = match_unequal(&asking, request);
    if (anywhere.verdict > CS_UNSURE || request->hosts_allowed.count)
        return anywhere;
    struct groups groups = {0};
    CS_EACH (key, request->grouped_by)
        add_groups(&asking, *key, &groups);
    /* These short cuts could not tell a group that is too small from one that is busy. */
    asking.applicant.with_room = asking.applicant.few_hosts = false;
    struct cs_match best = {.verdict = CS_NEVER};
    CS_EACH (group, groups) {
        struct cs_request within = *request;
        within.hosts_allowed = (*group)->hosts;
        struct cs_match match = match_unequal(&asking, &within);
        if (match.verdict == CS_NOW)
            return match;
        if (match.verdict >= best.verdict)
            continue;
        best = match;
        best.blockers.at->text = cs_format(arena, "its nodes must be of one group, and with %s %s",
                                           (*group)->label, best.blockers.at->text);
    }
    return best.verdict == CS_NEVER ? anywhere : best;
}
