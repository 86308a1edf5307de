/* Finds the jobs that were asked about, and those that they depend on. */
#include <stdlib.h>
#include <string.h>

#include "pbs.h"

struct search {
    struct pbs_config config;
    struct cs_arena *arena, *scratch;
    struct pbs_listing *listing;
    struct cs_job_details *details;
    struct cs_names found; /* ids without the server, in the order read */
    struct cs_map stanzas, added;
    struct cs_walk walk;
    struct cs_map listed, running; /* the job list's members of arrays; how many run, by array */
    bool has_all;
};

static const char *array_of(const struct search *search, const char *id)
{
    return cs_format(search->scratch, "%.*s[]", (int)strcspn(id, "[.@"), id);
}

static int keep(struct search *search, const struct cs_answer *answer, struct cs_error *error)
{
    struct pbs_stanzas stanzas;
    if (pbs_read_all(search->scratch, answer, "Job Id: ", &stanzas, error) < 0)
        return -1;
    CS_EACH (stanza, stanzas) {
        const char *id = cs_before(search->scratch, stanza->name, ".");
        if (cs_map_get(&search->stanzas, id))
            continue;
        if (!pbs_get(stanza, "job_state") || !pbs_get(stanza, "Job_Owner")) {
            cs_names_add(search->arena, &search->details->warnings,
                         cs_format(search->arena, "%s: cannot read job %s", answer->command, id));
            continue;
        }
        cs_map_put(search->scratch, &search->stanzas, id, stanza);
        cs_names_add(search->scratch, &search->found, id);
    }
    return 0;
}

static int fetch_all(struct search *search, struct cs_error *error)
{
    if (search->has_all)
        return 0;
    search->has_all = true;
    return keep(search, pbs_ask_jobs(&search->config), error);
}

static int fetch(struct search *search, const char *name, struct cs_names ids, bool with_arrays,
                 struct cs_error *error)
{
    if (!ids.count)
        return 0;
    if (ids.count > PBS_MOST_IDS)
        return fetch_all(search, error);
    struct cs_names wanted = {0};
    CS_EACH (id, ids) {
        cs_names_add(search->scratch, &wanted, *id);
        if (with_arrays)
            cs_names_add(search->scratch, &wanted, array_of(search, *id));
    }
    bool has_history = pbs_history_seconds(&search->config) > 0;
    const struct cs_answer *answer = pbs_ask_about(&search->config, name,
                                                   search->config.torque ? "-f -1"
                                                   : has_history         ? "-x -f -w"
                                                                         : "-f -w",
                                                   wanted);
    if (answer->outcome == CS_NOT_FOUND || answer->status == PBS_USAGE_STATUS)
        return fetch_all(search, error);
    if (keep(search, answer, error) < 0)
        return -1;
    /* What was recorded may be about other jobs. */
    return cs_source_is_replay(search->config.collection->source) ? fetch_all(search, error) : 0;
}

static int fetch_users(struct search *search, const char *user, struct cs_error *error)
{
    struct cs_names ids;
    struct cs_error ignored;
    if (pbs_ask_ids(&search->config, "pbs.user-jobs", user, &ids, &ignored) < 0)
        return fetch_all(search, error);
    if (fetch(search, "pbs.details", ids, false, error) < 0)
        return -1;
    return cs_source_is_replay(search->config.collection->source) ? fetch_all(search, error) : 0;
}

static struct cs_job_detail *add(struct search *search, const struct pbs_stanza *stanza,
                                 const char *asked)
{
    struct cs_job_detail *detail = CS_PUSH(search->arena, search->details->jobs);
    detail->asked = cs_intern(search->arena, asked);
    detail->job = pbs_job_read(search->listing, stanza);
    pbs_read_reasons(&search->config, search->arena, stanza,
                     cs_map_get(&search->stanzas, array_of(search, stanza->name)), detail);
    detail->may_become = pbs_may_become;
    /* Torque's arrays do not count their members. */
    const int64_t *running = cs_map_get(&search->running, detail->job.array_id);
    if (search->config.torque && running)
        detail->array_running = *running;
    cs_map_put(search->scratch, &search->added, detail->job.id, stanza);
    CS_EACH (dependency, detail->dependencies)
        cs_walk_add(&search->walk, dependency->job);
    return detail;
}

/* A member that qstat has not described by itself. */
static void add_member(struct search *search, const struct pbs_stanza *array, const char *id,
                       const char *asked)
{
    long long index = strtoll(strchr(id, '[') + 1, NULL, 10);
    const char *remaining = pbs_get(array, "array_indices_remaining");
    if (!cs_ranges_have(pbs_get(array, "array_indices_submitted"), index) &&
        !cs_ranges_have(pbs_get(array, "job_array_request"), index))
        return;
    struct cs_job_detail *detail = add(search, array, asked);
    const struct cs_job *running = cs_map_get(&search->listed, id);
    if (running) {
        *detail = (struct cs_job_detail){.asked = detail->asked, .job = *running};
    } else if (remaining && !cs_ranges_have(remaining, index)) {
        detail->job.state = CS_JOB_OTHER;
        detail->outcome = "its exit status is not known";
    }
    detail->job.id = cs_intern(search->arena, id);
    detail->job.copies = 1;
}

static void add_asked(struct search *search, const char *asked)
{
    const char *id = cs_before(search->scratch, asked, ".@");
    const struct pbs_stanza *own = cs_map_get(&search->stanzas, id);
    const struct pbs_stanza *job = own ? own : cs_map_get(&search->stanzas, array_of(search, id));
    if (!job || !pbs_is_here(&search->config, asked, job))
        return;
    if (!own && strchr(id, '['))
        add_member(search, job, id, asked);
    else
        add(search, job, asked);
}

static void add_pending(struct search *search, const char *user)
{
    CS_EACH (id, search->found) {
        const struct pbs_stanza *job = cs_map_get(&search->stanzas, *id);
        if (cs_equal(cs_before(search->scratch, pbs_get(job, "Job_Owner"), "@"), user) &&
            pbs_job_read(search->listing, job).state == CS_JOB_PENDING)
            add(search, job, *id);
    }
}

static bool add_awaited(void *context, const char *id)
{
    struct search *search = context;
    const struct pbs_stanza *job = cs_map_get(&search->stanzas, id);
    if (job && !cs_map_get(&search->added, id))
        add(search, job, NULL);
    return job != NULL;
}

static int follow_dependencies(struct search *search, struct cs_error *error)
{
    struct cs_names missing = cs_walk_follow(&search->walk, add_awaited, search);
    size_t known = search->details->jobs.count;
    if (fetch(search, "pbs.awaited", missing, false, error) < 0)
        return -1;
    /* A longer chain would take a command for each link, so all jobs are listed instead. */
    if (cs_walk_follow(&search->walk, add_awaited, search).count &&
        search->details->jobs.count > known && fetch_all(search, error) < 0)
        return -1;
    cs_walk_follow(&search->walk, add_awaited, search);
    return 0;
}

static void note_member(struct search *search, const struct cs_job *job)
{
    cs_map_put(search->scratch, &search->listed, job->id, job);
    *CS_MAP_ITEM(search->scratch, &search->running, job->array_id, int64_t) +=
        job->state == CS_JOB_RUNNING;
}

int pbs_read_details(struct cs_collection *collection, const struct cs_inquiry *inquiry,
                     struct cs_arena *arena, struct cs_job_details *details, struct cs_error *error)
{
    struct search search = {.arena = arena, .scratch = collection->scratch, .details = details};
    search.walk.arena = search.scratch;
    *details = (struct cs_job_details){0};
    if (pbs_config_fetch(collection, &search.config, error) < 0)
        return -1;
    search.listing = pbs_listing_new(&search.config, arena);
    CS_EACH (job, collection->snapshot->jobs.jobs)
        if (job->array_id)
            note_member(&search, job);

    if ((inquiry->ids.count ? fetch(&search, "pbs.details", inquiry->ids, true, error)
                            : fetch_users(&search, inquiry->user, error)) < 0)
        return -1;
    CS_EACH (id, inquiry->ids)
        add_asked(&search, *id);
    if (!inquiry->ids.count)
        add_pending(&search, inquiry->user);
    struct cs_error why;
    if (follow_dependencies(&search, &why) < 0)
        cs_names_add(arena, &details->warnings,
                     cs_format(arena, "dependencies were not followed: %s", why.text));
    return 0;
}
