/* Why jobs wait: their details from the backend, and the matcher's explanation. */
#include <ctype.h>

#include "clusterstat/backend/job_ops.h"
#include "clusterstat/base/text.h"
#include "clusterstat/session/history.h"
#include "inquiry.h"

enum {
    IDS_ADVISED_APART = 20
};

/* Marks a detail that was made from a row of the job list. */
static const char from_job_list;

static int read_details(struct cs_arena *arena, const struct cs_session *session,
                        const struct cs_job_ops *job_ops, struct cs_names ids,
                        struct cs_job_details *details, struct cs_error *error)
{
    const struct cs_occupancy *occupancy = session->occupancy;
    struct cs_collection collection;
    if (cs_inquiry_begin(session, false, &collection, error) < 0)
        return -1;
    collection.options.may_dry_run =
        session->may_dry_run && !session->cache.as && !session->settings.no_dry_run;
    const struct cs_inquiry inquiry = {ids, occupancy->credentials.viewer.name};
    int result = job_ops->read_details(&collection, &inquiry, arena, details, error);
    cs_inquiry_end(session, &collection);
    return result;
}

static struct cs_job_detail detail_of_row(struct cs_arena *arena, const struct cs_job *job,
                                          const char *asked)
{
    struct cs_job_detail detail = {.asked = asked, .job = *job, .native = &from_job_list};
    if (job->state != CS_JOB_PENDING)
        return detail;
    if (job->ineligible) {
        const char *reason = job->reason ? job->reason : job->state_text;
        detail.hint_is_proof = true;
        detail.hint = (struct cs_blocker){
            .kind = CS_BLOCKER_UNKNOWN,
            .verdict = CS_UNSURE,
            .text = cs_format(arena, "it is not eligible to start, and the job list says only '%s'",
                              reason ? reason : "pending")};
    }
    if (job->cores == CS_UNKNOWN) {
        struct cs_request *request = CS_NEW(arena, struct cs_request, 1);
        *request = *job->request;
        request->unevaluated = (struct cs_names){0};
        cs_names_add(arena, &request->unevaluated, "a size that the job list does not give");
        detail.job.request = request;
    }
    return detail;
}

/* The one of `wanted` that names this row, its array, or the number that its id starts with. */
static const char *id_that_names(struct cs_arena *arena, const struct cs_map *wanted,
                                 const struct cs_job *job)
{
    const char *id = cs_map_get(wanted, job->id);
    if (id || (id = cs_map_get(wanted, job->array_id)))
        return id;
    size_t length = 0;
    while (isalnum((unsigned char)job->id[length]))
        length++;
    return job->id[length] ? cs_map_get(wanted, cs_copy_n(arena, job->id, length)) : NULL;
}

static struct cs_names unanswered_ids(struct cs_arena *arena, struct cs_names ids,
                                      const struct cs_job_details *details)
{
    struct cs_map answered = {0};
    CS_EACH (detail, details->jobs)
        if (detail->asked) {
            cs_map_put(arena, &answered, detail->asked, detail);
            cs_map_put(arena, &answered, detail->job.id, detail);
        }
    struct cs_names rest = {0};
    CS_EACH (id, ids)
        if (!cs_map_get(&answered, *id))
            cs_names_add(arena, &rest, *id);
    return rest;
}

/* Adds the rows that were asked for and have no detail, and tells whether there were any. */
static bool add_rows(struct cs_arena *arena, const struct cs_occupancy *occupancy,
                     struct cs_names ids, struct cs_job_details *details)
{
    struct cs_names missing = unanswered_ids(arena, ids, details);
    struct cs_map wanted = {0}, detailed = {0};
    CS_EACH (id, missing)
        cs_map_put(arena, &wanted, *id, *id);
    CS_EACH (detail, details->jobs)
        if (detail->asked)
            cs_map_put(arena, &detailed, detail->job.id, detail->job.id);
    size_t before = details->jobs.count;
    CS_EACH (job, occupancy->snapshot->jobs.jobs) {
        bool is_waiting =
            job->state == CS_JOB_PENDING && cs_equal(job->user, occupancy->credentials.viewer.name);
        const char *asked = ids.count    ? id_that_names(arena, &wanted, job)
                            : is_waiting ? job->id
                                         : NULL;
        if (asked && !cs_map_get(&detailed, job->id))
            *CS_PUSH(arena, details->jobs) = detail_of_row(arena, job, asked);
    }
    return details->jobs.count > before;
}

void cs_format_advice(struct cs_arena *arena, const struct cs_session *session,
                      const struct cs_job_detail *detail, struct cs_advice *advice)
{
    const struct cs_job_ops *job_ops = cs_session_backend(session)->job_ops;
    const struct cs_snapshot *snapshot = session->occupancy->snapshot;
    /* A row of the job list may lack options that the command would then overwrite. */
    if (detail->native != &from_job_list)
        advice->command =
            job_ops->format_change(arena, snapshot, detail, advice->changes, advice->request);
    if (!advice->command.count)
        advice->submit = job_ops->format_request(arena, snapshot, advice->request);
}

/* cs_explain() advises only the first job of each cause, so it is called for each id. */
static struct cs_explanations explain_each(struct cs_arena *arena,
                                           const struct cs_occupancy *occupancy,
                                           const struct cs_job_details *details,
                                           struct cs_names ids, cs_viewer_finder *find_viewer)
{
    struct cs_explanations all = {0};
    CS_EACH (id, ids) {
        struct cs_job_details own = *details;
        own.jobs.at = CS_NEW(arena, struct cs_job_detail, details->jobs.count);
        for (size_t i = 0; i < details->jobs.count; i++) {
            own.jobs.at[i] = details->jobs.at[i];
            if (!cs_equal(own.jobs.at[i].asked, *id))
                own.jobs.at[i].asked = NULL;
        }
        struct cs_explanations some = cs_explain(arena, occupancy, &own, find_viewer);
        CS_EACH (why, some)
            *CS_PUSH(arena, all) = *why;
    }
    return all;
}

int cs_session_explain(struct cs_arena *arena, const struct cs_session *session,
                       struct cs_names ids, struct cs_why_answer *answer, struct cs_error *error)
{
    const struct cs_occupancy *occupancy = session->occupancy;
    const struct cs_backend *backend = cs_session_backend(session);
    if (cs_check_job_ids(session, ids, error) < 0)
        return -1;

    struct cs_job_details *details = CS_NEW(arena, struct cs_job_details, 1);
    bool failed = read_details(arena, session, backend->job_ops, ids, details, error) < 0;
    if (failed)
        *details = (struct cs_job_details){0};
    *answer = (struct cs_why_answer){.details = details,
                                     .unanswered = failed && !session->replay,
                                     .warnings = details->warnings};
    if (answer->unanswered) {
        add_rows(arena, occupancy, ids, details);
        cs_names_add(arena, &answer->warnings,
                     cs_format(arena, "the answer rests on the job list alone: %s", error->text));
    } else if (session->replay && add_rows(arena, occupancy, ids, details)) {
        cs_names_add(arena, &answer->warnings,
                     "the capture lacks a job's details, so that answer rests on the job list");
    }
    answer->unknown = unanswered_ids(arena, ids, details);

    /* This machine's groups say nothing of a recorded cluster's. */
    cs_viewer_finder *find_viewer = session->replay ? NULL : cs_viewer_lookup;
    answer->explanations = ids.count > 1 && ids.count <= IDS_ADVISED_APART
                               ? explain_each(arena, occupancy, details, ids, find_viewer)
                               : cs_explain(arena, occupancy, details, find_viewer);
    CS_EACH (why, answer->explanations)
        CS_EACH (advice, why->advice)
            cs_format_advice(arena, session, why->detail, advice);
    return 0;
}

int cs_session_why(struct cs_arena *arena, const struct cs_session *session, struct cs_names ids,
                   struct cs_why_answer *answer, struct cs_error *error)
{
    if (cs_session_explain(arena, session, ids, answer, error) < 0)
        return -1;
    cs_session_hint_at_gpus(arena, session, answer->explanations);
    return 0;
}
