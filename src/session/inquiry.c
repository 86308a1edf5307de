#include "inquiry.h"

/* Seconds. Stale data means that the scheduler has just been slow or silent. */
static const double patience_when_stale = 3;

const struct cs_backend *cs_session_backend(const struct cs_session *session)
{
    return cs_backend_find(session->occupancy->snapshot->scheduler);
}

int cs_check_job_ids(const struct cs_session *session, struct cs_names ids, struct cs_error *error)
{
    const struct cs_backend *backend = cs_session_backend(session);
    CS_EACH (id, ids)
        if (!backend->job_ops->is_job_id(*id))
            return cs_fail(error, "'%s' is not a job id of %s", *id, backend->title);
    return 0;
}

/* Each question gets a new source, since parsers cut up its answers. A capture keeps its one. */
static struct cs_source *open_source(const struct cs_session *session, bool patient,
                                     struct cs_error *error)
{
    if (session->recording)
        return session->recording;
    if (session->replay)
        return cs_session_open_replay(session, error);
    struct cs_source_options options = session->cache.source;
    if (session->occupancy->stale && !patient)
        options.timeout = CS_MIN(options.timeout, patience_when_stale);
    return cs_source_live(&options, error);
}

int cs_inquiry_begin(const struct cs_session *session, bool patient,
                     struct cs_collection *collection, struct cs_error *error)
{
    struct cs_source *source = open_source(session, patient, error);
    if (!source)
        return -1;
    *collection = (struct cs_collection){
        .source = source, .options = session->cache.collect, .scratch = cs_arena_new()};
    collection->snapshot = CS_NEW(collection->scratch, struct cs_snapshot, 1);
    *collection->snapshot = *session->occupancy->snapshot;
    return 0;
}

void cs_inquiry_end(const struct cs_session *session, struct cs_collection *collection)
{
    cs_arena_free(collection->scratch);
    if (collection->source != session->recording)
        cs_source_free(collection->source);
}
