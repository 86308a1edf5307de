/* Notes on the names in a request that the cluster does not have. */
#include "clusterstat/backend/job_ops.h"
#include "clusterstat/base/hostlist.h"
#include "clusterstat/base/text.h"
#include "fits.h"
#include "inquiry.h"

enum {
    MOST_NOTES = 3 /* of one kind */
};

struct cs_names cs_session_queue_names(struct cs_arena *arena, const struct cs_session *session)
{
    struct cs_names names = {0};
    CS_EACH (use, session->occupancy->queues)
        if (!use->hidden)
            cs_names_add(arena, &names, use->queue->name);
    return names;
}

const char *cs_session_suggest_node(struct cs_arena *arena, const struct cs_session *session,
                                    const char *name)
{
    struct cs_names names = {0};
    CS_EACH (use, session->occupancy->hosts)
        cs_names_add(arena, &names, use->host->short_name);
    const char *nearest = cs_nearest_name(names, name);
    if (nearest)
        return cs_format(arena, "did you mean %s?", nearest);
    return names.count ? cs_format(arena, "the nodes are %s", cs_hostlist_brief(arena, names))
                       : "there are no nodes";
}

/* A pattern, an expression or a group is the backend's to judge. */
static bool is_plain(const char *name)
{
    return name && !strpbrk(name, "*?[|&!@");
}

static void note(struct cs_arena *arena, struct cs_fit_answer *answer, const char *noun,
                 const char *name, const char *suggestion)
{
    cs_names_add_once(arena, &answer->notes,
                      cs_format(arena, "There is no %s '%.60s'; %s%s", noun, name, suggestion,
                                strchr(suggestion, '\0')[-1] == '?' ? "" : "."));
}

static void note_queues(struct cs_arena *arena, const struct cs_session *session,
                        struct cs_fit_answer *answer)
{
    const char *noun = cs_queue_noun(session->occupancy->snapshot);
    size_t most = answer->notes.count + MOST_NOTES;
    CS_EACH (name, answer->request->queues)
        if (answer->notes.count < most && !cs_occupancy_queue(session->occupancy, *name))
            note(arena, answer, noun, *name,
                 cs_suggestion(arena, noun, cs_session_queue_names(arena, session), *name));
}

static void note_nodes(struct cs_arena *arena, const struct cs_session *session,
                       struct cs_names names, struct cs_fit_answer *answer)
{
    size_t noted = 0;
    CS_EACH (name, names)
        if (is_plain(*name) && !cs_occupancy_host(session->occupancy, *name) &&
            noted++ < MOST_NOTES)
            note(arena, answer, "node", *name, cs_session_suggest_node(arena, session, *name));
}

/* A backend may have turned the type into the site's own name for it, or into a flag. */
static void note_gpu_type(struct cs_arena *arena, const struct cs_occupancy *occupancy,
                          struct cs_fit_answer *answer)
{
    const struct cs_request *shaped = answer->outcome.request;
    const char *type = (shaped ? shaped : answer->request)->gpu_type;
    const char *asked = answer->request->gpu_type;
    bool is_unevaluated =
        !type && asked && shaped && strstr(cs_names_join(arena, shaped->unevaluated, " "), asked);
    if (is_unevaluated)
        type = asked;
    if (!is_plain(type) || (!is_unevaluated && answer->outcome.match.verdict != CS_NEVER))
        return;
    struct cs_names types = {0};
    CS_EACH (host, occupancy->snapshot->hosts.hosts)
        CS_EACH (gpus, host->gpus)
            cs_names_add_once(arena, &types, gpus->type);
    bool is_known = cs_names_has(types, type);
    CS_EACH (fit, answer->fits)
        is_known |= cs_names_has(types, fit->request->gpu_type);
    if (!is_known)
        note(arena, answer, is_unevaluated ? "known GPU type" : "GPU type", type,
             cs_suggestion(arena, "GPU type", types, type));
}

static void note_pe(struct cs_arena *arena, const struct cs_occupancy *occupancy,
                    struct cs_fit_answer *answer)
{
    const char *name = answer->request->pe;
    struct cs_names names = {0};
    CS_EACH (pe, occupancy->snapshot->config.pes)
        cs_names_add(arena, &names, pe->name);
    if (is_plain(name) && names.count && !cs_names_has(names, name) &&
        answer->outcome.match.verdict == CS_NEVER)
        note(arena, answer, "PE", name, cs_suggestion(arena, "PE", names, name));
}

/* A backend puts a group's hosts in its place, so one that is left has none. */
static void note_hostgroups(struct cs_arena *arena, const struct cs_occupancy *occupancy,
                            struct cs_fit_answer *answer)
{
    struct cs_names known = {0};
    CS_EACH (group, occupancy->snapshot->config.hostgroups)
        cs_names_add(arena, &known, group->name);
    CS_EACH (name, answer->request->hosts_allowed)
        if (**name == '@' && is_plain(*name + 1) && known.count && !cs_names_has(known, *name)) {
            note(arena, answer, "hostgroup", *name,
                 cs_suggestion(arena, "hostgroup", known, *name));
            return;
        }
}

/* Lists of these may be partly hidden, so only a near miss gets a note. */
static void note_near_misses(struct cs_arena *arena, struct cs_fit_answer *answer, const char *noun,
                             struct cs_names known, const char *asked)
{
    struct cs_names names = cs_names_split(arena, asked, "&|() ");
    for (size_t i = 0, noted = 0; i < names.count && noted < MOST_NOTES; i++) {
        const char *name = names.at[i];
        const char *nearest = cs_names_has(known, name) ? NULL : cs_nearest_name(known, name);
        noted += nearest != NULL;
        if (nearest)
            cs_names_add_once(
                arena, &answer->notes,
                cs_format(arena, "No %s '%.60s' is listed; did you mean %s?", noun, name, nearest));
    }
}

static void note_terms(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                       struct cs_fit_answer *answer)
{
    const struct cs_request *request = answer->request;
    struct cs_names features = {0}, accounts = {0}, qos = {0}, reservations = {0};
    struct cs_map seen = {0};
    if (answer->outcome.match.verdict != CS_NEVER)
        return;
    CS_EACH (host, snapshot->hosts.hosts)
        CS_EACH (feature, host->features)
            if (cs_map_mark(arena, &seen, *feature))
                cs_names_add(arena, &features, *feature);
    CS_EACH (account, snapshot->access.accounts)
        cs_names_add(arena, &accounts, account->name);
    CS_EACH (one, snapshot->access.qos)
        cs_names_add(arena, &qos, one->name);
    CS_EACH (reservation, snapshot->hosts.reservations)
        cs_names_add(arena, &reservations, reservation->name);
    note_near_misses(arena, answer, "feature", features, request->features);
    note_near_misses(arena, answer, cs_account_noun(&snapshot->access), accounts, request->account);
    note_near_misses(arena, answer, "QOS", qos, request->qos);
    note_near_misses(arena, answer, "reservation", reservations, request->reservation);
}

struct resource_names {
    struct cs_names names;
    struct cs_map seen;
};

static void list_resources(struct cs_arena *arena, struct resource_names *list,
                           struct cs_resources resources)
{
    CS_EACH (resource, resources)
        if (cs_map_mark(arena, &list->seen, resource->name))
            cs_names_add(arena, &list->names, resource->name);
}

/* Those of the whole cluster, of its queues and of its hosts, except `unnamed`. */
static struct cs_names resource_names(struct cs_arena *arena, const struct cs_hosts_part *part,
                                      const char *unnamed)
{
    struct resource_names list = {0};
    if (unnamed)
        cs_map_mark(arena, &list.seen, unnamed);
    CS_EACH (host, part->hosts) {
        list_resources(arena, &list, host->resources);
        CS_EACH (instance, host->instances)
            list_resources(arena, &list, instance->resources);
    }
    CS_EACH (queue, part->queues)
        list_resources(arena, &list, queue->resources);
    list_resources(arena, &list, part->resources);
    return list.names;
}

/* GPUs are counted apart from the resources, but may be asked for among them. */
static void add_gpus(struct cs_arena *arena, const struct cs_occupancy *occupancy,
                     struct cs_names *names)
{
    if (occupancy->totals.gpus_by_type.count && !strstr(cs_names_join(arena, *names, " "), "gpu"))
        cs_names_add(arena, names, "gpu");
}

/* What a whole job asks for is taken to be a licence, unless it is nearer to another resource. */
static void note_need(struct cs_arena *arena, const struct cs_hosts_part *part,
                      struct cs_names known, const struct cs_need *need,
                      struct cs_fit_answer *answer)
{
    struct resource_names licences = {0};
    list_resources(arena, &licences, part->resources);
    const char *nearest = cs_nearest_name(known, need->name);
    bool is_licence =
        need->per == CS_PER_JOB && (!nearest || cs_names_has(licences.names, nearest));
    const char *noun = is_licence ? "licence" : "resource";
    note(arena, answer, noun, need->name,
         cs_suggestion(arena, noun, is_licence ? licences.names : known, need->name));
}

static void note_needs(struct cs_arena *arena, const struct cs_session *session,
                       struct cs_fit_answer *answer)
{
    const struct cs_occupancy *occupancy = session->occupancy;
    const struct cs_request *shaped =
        answer->outcome.request ? answer->outcome.request : answer->request;
    bool is_never = answer->outcome.match.verdict == CS_NEVER;
    if (!is_never && !shaped->unevaluated.count)
        return;
    const char *unnamed = cs_session_backend(session)->job_ops->unnamed_resource;
    struct cs_names known = resource_names(arena, &occupancy->snapshot->hosts, unnamed);
    size_t most = answer->notes.count + MOST_NOTES;
    /* The scheduler may know a name that is left unevaluated. */
    CS_EACH (need, answer->request->needs)
        if (answer->notes.count < most && cs_names_has(shaped->unevaluated, need->name))
            note_near_misses(arena, answer, "resource", known, need->name);
    if (!is_never)
        return;
    add_gpus(arena, occupancy, &known);
    CS_EACH (need, shaped->needs)
        if (answer->notes.count < most && cs_need_must_be_listed(need) && !need->by_default &&
            !need->mirrors && !cs_equal(need->name, unnamed) && !cs_names_has(known, need->name))
            note_need(arena, &occupancy->snapshot->hosts, known, need, answer);
}

void cs_note_misspelt_names(struct cs_arena *arena, const struct cs_session *session,
                            struct cs_fit_answer *answer)
{
    const struct cs_request *request = answer->request;
    note_queues(arena, session, answer);
    note_nodes(arena, session, request->hosts_required, answer);
    note_nodes(arena, session, request->hosts_allowed, answer);
    note_nodes(arena, session, request->hosts_excluded, answer);
    note_hostgroups(arena, session->occupancy, answer);
    note_gpu_type(arena, session->occupancy, answer);
    note_pe(arena, session->occupancy, answer);
    note_needs(arena, session, answer);
    note_terms(arena, session->occupancy->snapshot, answer);
}
