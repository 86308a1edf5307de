/* Everybody's recent submissions: from the cache's record or, without a cache, from one query. */
#include "clusterstat/session/submissions.h"

#include <time.h>

#include "clusterstat/history/submissions.h"
#include "inquiry.h"

static const double patience = 2; /* seconds */

struct cs_submissions cs_session_submissions(struct cs_arena *arena,
                                             const struct cs_session *session,
                                             const char **no_accounting)
{
    const struct cs_snapshot *snapshot = session->occupancy->snapshot;
    const struct cs_backend *backend = cs_session_backend(session);
    struct cs_session asker = *session;
    asker.cache.source.timeout = CS_MIN(session->cache.source.timeout, patience);
    const char *unused;
    no_accounting = no_accounting ? no_accounting : &unused;
    if (!session->replay && !session->options.capture && !session->cache.disabled) {
        const struct cs_submissions_order order = {&asker.cache, backend, snapshot, time(NULL),
                                                   false};
        return cs_submissions_read(arena, &order, no_accounting);
    }
    struct cs_collection collection;
    struct cs_error error;
    if (cs_inquiry_begin(&asker, true, &collection, &error) < 0) {
        *no_accounting = cs_copy(arena, error.text);
        return cs_wait_record_join(arena, &(struct cs_wait_record){0}, snapshot);
    }
    struct cs_submissions all = cs_submissions_ask(arena, backend, &collection, no_accounting);
    cs_inquiry_end(&asker, &collection);
    return all;
}

void cs_session_feed_submissions(const struct cs_session *session)
{
    const struct cs_snapshot *snapshot = session->snapshot;
    const struct cs_submissions_order order = {
        &session->cache, cs_backend_find(snapshot->scheduler), snapshot, time(NULL), true};
    const char *unused;
    cs_submissions_read(session->arena, &order, &unused);
}
