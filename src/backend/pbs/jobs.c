/* The job list, from qstat -f. */
#include <stdlib.h>
#include <string.h>

#include "pbs.h"

/* A running member of an array, which only its nodes tell of. */
struct subjob {
    const char *id;
    CS_LIST(struct cs_share) shares;
};

struct subjobs {
    struct subjob **at;
    size_t count;
};

struct pbs_listing {
    struct pbs_config config;
    struct cs_jobs_part *part;
    struct cs_arena *arena, *scratch;
    struct cs_pool requests; /* by all that they are made from */
    bool for_matcher;
    bool nodes_read;
    struct cs_map arrays; /* struct subjobs, by the array's number */
};

static bool shapes_request(const char *key)
{
    return cs_after(key, PBS_REQUESTED) || cs_after(key, "req_information.") ||
           cs_is_one_of(key, "queue " PBS_REQUEST_KEYS);
}

static const struct pbs_request *request_of(struct pbs_listing *listing,
                                            const struct pbs_stanza *job)
{
    CS_EACH (attribute, *job)
        if (shapes_request(attribute->key)) {
            cs_pool_key(&listing->requests, attribute->key);
            cs_pool_key(&listing->requests, attribute->value);
        }
    struct pbs_request *request = cs_pool_find(&listing->requests);
    if (!request) {
        request = CS_NEW(listing->scratch, struct pbs_request, 1);
        const struct pbs_config *config = &listing->config;
        *request = listing->for_matcher ? pbs_request_complete(config, config->collection->snapshot,
                                                               listing->arena, job, job)
                                        : pbs_request_read(config, listing->arena, job);
        if (request->chunks_differ && !listing->for_matcher)
            cs_names_add(listing->arena, &request->request->unevaluated, "chunks that differ");
        cs_pool_keep(&listing->requests, request);
    }
    return request;
}

static int by_host(const void *a, const void *b)
{
    return cs_natural_compare(((const struct cs_share *)a)->host,
                              ((const struct cs_share *)b)->host);
}

/* Leaves one share for each host. */
static void merge_shares(struct cs_job *job)
{
    size_t kept = 0;
    CS_SORT(job->shares, by_host);
    CS_EACH (share, job->shares) {
        struct cs_share *last = kept ? &job->shares.at[kept - 1] : NULL;
        if (last && last->host == share->host)
            last->cores = cs_sum(last->cores, share->cores);
        else
            job->shares.at[kept++] = *share;
    }
    job->shares.count = kept;
}

static void hold_shares(struct cs_job *job)
{
    merge_shares(job);
    job->hosts_partial = !job->shares.count;
    if (job->hosts_partial)
        return;
    job->nodes = (int64_t)job->shares.count;
    job->cores = 0;
    CS_EACH (share, job->shares)
        job->cores = cs_sum(job->cores, share->cores);
}

/* The cores in the next brackets of an exec_vnode. */
static int64_t take_chunk_cores(const char **cursor)
{
    static const char label[] = ":ncpus=";
    const char *end = strchrnul(*cursor, ')');
    int64_t cores = 0;
    for (const char *at = *cursor; (at = memmem(at, (size_t)(end - at), label, strlen(label)));
         at++)
        cores = cs_sum(cores, pbs_labelled_count(at, label));
    *cursor = end + (*end != '\0');
    return cores;
}

/* Pro writes "a/0*16+b/3", and Torque "a/0-8,18-26+b/3". Pro's count is wrong for a chunk that
 * spans vnodes, so it is taken from exec_vnode, which has the same chunks in the same order. */
static void read_exec_host(struct pbs_listing *listing, const struct pbs_stanza *stanza,
                           struct cs_job *job)
{
    const char *vnodes = pbs_get(stanza, "exec_vnode");
    for (const char *text = pbs_get(stanza, "exec_host"); text && *text; text += *text == '+') {
        struct cs_share *share = CS_PUSH(listing->arena, job->shares);
        share->host = cs_before(listing->arena, text, "/+");
        const char *slots = cs_after(text + strlen(share->host), "/");
        const char *times = text + strcspn(text, "*+");
        if (vnodes && *vnodes)
            share->cores = take_chunk_cores(&vnodes);
        else if (*times == '*')
            share->cores = pbs_labelled_count(times, "*");
        else
            share->cores = cs_ranges_count(slots, NULL);
        text += strcspn(text, "+");
    }
    hold_shares(job);
}

static void read_started(struct pbs_listing *listing, const struct pbs_stanza *stanza,
                         struct cs_job *job)
{
    const char *cards = pbs_get(stanza, "exec_gpus");
    read_exec_host(listing, stanza, job);
    if (cards)
        job->gpus = (int64_t)cs_names_split(listing->scratch, cards, "+").count;
    job->start = pbs_date(listing->config.collection->source,
                          pbs_get(stanza, listing->config.torque ? "start_time" : "stime"));
    if (job->start && job->request->time_limit >= 0)
        job->end = CS_MIN(job->start + job->request->time_limit, CS_MAX_TIME);
    /* Pro hands a suspended job's resources out again. */
    if (job->state == CS_JOB_SUSPENDED && !listing->config.torque) {
        job->cores = job->gpus = job->memory = 0;
        CS_EACH (share, job->shares)
            share->cores = 0;
    }
}

/* The first job that it waits for, unless somebody holds it as well; or NULL. */
static const char *awaited(struct pbs_listing *listing, const struct pbs_stanza *stanza)
{
    struct cs_job_detail detail = {0};
    if (!cs_equal(pbs_get(stanza, "Hold_Types"), "s") ||
        cs_after(pbs_get(stanza, "comment"), "Job held by"))
        return NULL;
    pbs_read_dependencies(listing->scratch, stanza, &detail);
    if (!detail.dependencies.count)
        return NULL;
    const struct cs_dependency *first = detail.dependencies.at;
    return cs_intern(listing->arena, first->job ? first->job : first->condition);
}

static void read_waiting(struct pbs_listing *listing, const struct pbs_stanza *stanza,
                         struct cs_job *job)
{
    struct cs_source *source = listing->config.collection->source;
    job->reason = cs_intern(listing->arena, pbs_get(stanza, "comment"));
    int64_t most = pbs_count(pbs_get(stanza, "max_run_subjobs"), 0);
    job->ineligible =
        pbs_list_has("H,W", job->state_text) ||
        (most > 0 && pbs_labelled_count(pbs_get(stanza, "array_state_count"), "Running:") >= most);
    job->awaits = job->ineligible ? awaited(listing, stanza) : NULL;
    /* An estimate lingers after its time has passed. */
    int64_t estimate = pbs_date(source, pbs_get(stanza, "estimated.start_time"));
    if (estimate <= cs_source_now(source))
        return;
    job->start = estimate;
    struct pbs_stanzas vnodes =
        pbs_chunks(listing->scratch, pbs_get(stanza, "estimated.exec_vnode"));
    CS_EACH (vnode, vnodes)
        if (vnode->name)
            *CS_PUSH(listing->arena, job->shares) = (struct cs_share){
                cs_before(listing->arena, vnode->name, "["), pbs_count(pbs_get(vnode, "ncpus"), 0)};
    merge_shares(job);
}

static void note_subjob(struct pbs_listing *listing, struct cs_map *known, const char *host,
                        struct pbs_slots slots)
{
    const char *id = cs_intern_n(listing->arena, slots.job, slots.length);
    struct subjob *subjob = CS_MAP_ITEM(listing->scratch, known, id, struct subjob);
    if (!subjob->id) {
        subjob->id = id;
        struct subjobs *array = CS_MAP_ITEM(listing->scratch, &listing->arrays,
                                            cs_before(listing->scratch, id, "["), struct subjobs);
        *CS_PUSH(listing->scratch, *array) = subjob;
    }
    *CS_PUSH(listing->arena, subjob->shares) =
        (struct cs_share){cs_intern(listing->arena, host), slots.count};
}

/* They are read from the nodes, since qstat -t would list every waiting subjob as well. */
static struct subjobs running_subjobs(struct pbs_listing *listing, const char *array)
{
    struct pbs_stanzas nodes = {0};
    struct cs_map known = {0};
    struct cs_error why;
    if (!listing->nodes_read && pbs_ask_nodes(&listing->config, &nodes, &why) < 0) {
        cs_part_lacks(listing->config.collection->snapshot, CS_JOB_LIST,
                      "the running members of arrays", why.text);
        listing->part->partial = true;
    }
    listing->nodes_read = true;
    CS_EACH (node, nodes) {
        const char *cursor = pbs_get(node, "jobs");
        for (struct pbs_slots slots; pbs_next_slots(&cursor, listing->config.torque, &slots);)
            if (memchr(slots.job, '[', slots.length))
                note_subjob(listing, &known, pbs_host_of(node), slots);
    }
    const struct subjobs *found = cs_map_get(&listing->arrays, array);
    return found ? *found : (struct subjobs){0};
}

static bool count_waiting(const struct pbs_stanza *stanza, int64_t running, struct cs_job *array)
{
    const char *counts = pbs_get(stanza, "array_state_count");
    int64_t waiting = counts
                          ? pbs_labelled_count(counts, "Queued:")
                          : cs_ranges_count(pbs_get(stanza, "job_array_request"), NULL) - running;
    /* Torque does not say how many members of a running array have ended. */
    if (waiting <= 0 || (!counts && array->state != CS_JOB_PENDING))
        return false;
    array->state = CS_JOB_PENDING;
    array->copies = waiting;
    return true;
}

/* Adds the running subjobs, and turns `parent` into the row of those that wait. False if there
 * is no such row. */
static bool split_array(struct pbs_listing *listing, const struct pbs_stanza *stanza,
                        struct cs_job *parent)
{
    const char *counts = pbs_get(stanza, "array_state_count");
    struct subjobs running = {0};
    if (!counts || pbs_labelled_count(counts, "Running:") || pbs_labelled_count(counts, "Exiting:"))
        running = running_subjobs(listing, parent->array_id);
    CS_EACH (subjob, running) {
        struct cs_job *job = cs_job_add(listing->arena, listing->part);
        *job = *parent;
        job->id = (*subjob)->id;
        job->state = CS_JOB_RUNNING;
        job->state_text = "R";
        job->shares.at = (*subjob)->shares.at;
        job->shares.count = (*subjob)->shares.count;
        hold_shares(job);
    }
    return count_waiting(stanza, (int64_t)running.count, parent) || !running.count;
}

enum cs_job_state pbs_state_of(const char *letter)
{
    if (pbs_list_has("R,E,B", letter))
        return CS_JOB_RUNNING;
    if (pbs_list_has("Q,H,W,T", letter))
        return CS_JOB_PENDING;
    return pbs_list_has("S,U", letter) ? CS_JOB_SUSPENDED : CS_JOB_OTHER;
}

static struct cs_job job_of(struct pbs_listing *listing, const struct pbs_stanza *stanza)
{
    struct cs_arena *arena = listing->arena;
    const char *state = pbs_get(stanza, "job_state"), *owner = pbs_get(stanza, "Job_Owner");
    const struct pbs_request *asked = request_of(listing, stanza);
    struct cs_job job = {
        .id = cs_before(arena, stanza->name, "."),
        .name = cs_copy(arena, pbs_get(stanza, "Job_Name")),
        .user = cs_before(arena, owner, "@"),
        .queue = cs_intern(arena, pbs_get(stanza, "queue")),
        .state = pbs_state_of(state),
        .state_text = cs_intern(arena, state),
        .copies = 1,
        .cores = asked->cores,
        .gpus = asked->gpus,
        .memory = asked->memory,
        .nodes = asked->request->nodes ? asked->request->nodes : CS_UNKNOWN,
        .submitted = pbs_date(listing->config.collection->source, pbs_get(stanza, "ctime")),
        .eligible = pbs_date(listing->config.collection->source, pbs_get(stanza, "etime")),
        .request = asked->request,
    };
    const char *group = pbs_get(stanza, "egroup");
    job.group = group ? cs_intern(arena, group) : job.request->group;
    if (job.request->tasks == 1 || job.request->nodes_max == 1)
        job.nodes = 1;
    const char *priority = pbs_get(stanza, "Priority");
    job.priority = priority ? (double)strtol(priority, NULL, 10) : 0;
    if (strchr(job.id, '['))
        job.array_id = cs_before(arena, job.id, "[");
    return job;
}

struct pbs_listing *pbs_listing_new(const struct pbs_config *config, struct cs_arena *arena)
{
    struct pbs_listing *listing = CS_NEW(config->scratch, struct pbs_listing, 1);
    *listing = (struct pbs_listing){.config = *config,
                                    .arena = arena,
                                    .scratch = config->scratch,
                                    .requests.arena = config->scratch,
                                    .for_matcher = true};
    return listing;
}

struct cs_job pbs_job_read(struct pbs_listing *listing, const struct pbs_stanza *stanza)
{
    struct cs_job job = job_of(listing, stanza);
    if (job.state == CS_JOB_OTHER)
        return job;
    if (strstr(job.id, "[]"))
        count_waiting(stanza, 0, &job);
    (job.state == CS_JOB_PENDING ? read_waiting : read_started)(listing, stanza, &job);
    return job;
}

static void add_job(struct pbs_listing *listing, const struct pbs_stanza *stanza)
{
    const char *state = pbs_get(stanza, "job_state");
    if (!state || !pbs_get(stanza, "Job_Owner")) {
        cs_part_warn(listing->config.collection->snapshot, CS_JOB_LIST,
                     "qstat -f, line %zu: cannot read job %s", stanza->line, stanza->name);
        listing->part->partial = true;
        return;
    }
    if (pbs_list_has(PBS_ENDED, state))
        return;
    struct cs_job job = job_of(listing, stanza);
    const char *only = listing->config.collection->options.jobs_of;
    if (only && !cs_equal(job.user, only))
        return;
    if (strstr(job.id, "[]") && !split_array(listing, stanza, &job))
        return;
    if (job.state == CS_JOB_PENDING)
        read_waiting(listing, stanza, &job);
    else
        read_started(listing, stanza, &job);
    *cs_job_add(listing->arena, listing->part) = job;
}

/* PBS gives no sign of hiding jobs, and exempts its managers and operators. */
static void note_privacy(const struct pbs_listing *listing)
{
    struct cs_snapshot *snapshot = listing->config.collection->snapshot;
    if (!pbs_hides_jobs(&listing->config))
        return;
    snapshot->info[CS_JOB_LIST].restricted = "query_other_jobs=False";
    CS_EACH (job, listing->part->jobs)
        if (job->user != listing->part->jobs.at->user)
            return;
    listing->part->partial = true;
    cs_part_warn(snapshot, CS_JOB_LIST,
                 "other users' jobs are hidden (query_other_jobs is off), so the job list is "
                 "partial");
}

static int read_listing(struct pbs_listing *listing, struct cs_error *error)
{
    struct cs_answer *answer = pbs_ask_jobs(&listing->config);
    struct pbs_reader reader;
    char *text = cs_source_spend(listing->config.collection->source, answer);
    if (pbs_reader_open(&reader, listing->scratch, answer, text, "Job Id: ", error) < 0)
        return -1;
    for (const struct pbs_stanza *stanza; (stanza = pbs_reader_next(&reader));)
        add_job(listing, stanza);
    return 0;
}

static int read_jobs_of(struct pbs_listing *listing, const char *user, struct cs_error *error)
{
    const struct pbs_config *config = &listing->config;
    struct cs_part_info *info = &config->collection->snapshot->info[CS_JOB_LIST];
    struct cs_names ids;
    if (pbs_ask_ids(config, "pbs.own-ids", user, &ids, error) < 0)
        return -1;
    info->restricted = "it holds one user's jobs";
    /* Whoever is shown one of another user's jobs is shown them all. */
    listing->part->partial =
        !ids.count && pbs_hides_jobs(config) && !cs_equal(user, info->collector);
    if (!ids.count)
        return 0;
    if (ids.count > PBS_MOST_IDS)
        return read_listing(listing, error);
    const struct cs_answer *answer =
        pbs_ask_about(config, "pbs.own-jobs", config->torque ? "-f -1" : "-f -w", ids);
    if (answer->outcome == CS_EXITED && answer->status == PBS_USAGE_STATUS)
        answer = pbs_ask_about(config, "pbs.own-jobs-plain", "-f", ids);
    struct pbs_stanzas stanzas;
    if (pbs_read_all(listing->scratch, answer, "Job Id: ", &stanzas, error) < 0)
        return -1;
    CS_EACH (stanza, stanzas)
        add_job(listing, stanza);
    return 0;
}

int pbs_read_jobs(struct cs_collection *collection, struct cs_error *error)
{
    struct pbs_listing listing = {
        .part = &collection->snapshot->jobs,
        .arena = collection->snapshot->info[CS_JOB_LIST].arena,
        .scratch = collection->scratch,
        .requests.arena = collection->scratch,
    };
    if (collection->options.jobs_of) {
        listing.config = pbs_config_recall(collection->scratch, collection->snapshot);
        listing.config.collection = collection;
        return read_jobs_of(&listing, collection->options.jobs_of, error);
    }
    if (pbs_config_fetch(collection, &listing.config, error) < 0 ||
        read_listing(&listing, error) < 0)
        return -1;
    note_privacy(&listing);
    pbs_find_groups(&listing.config);
    return 0;
}
