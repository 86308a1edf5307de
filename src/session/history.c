/* The viewer's finished jobs: from the store, and from the backend what is new. */
#include "clusterstat/session/history.h"

#include <time.h>

#include "clusterstat/cache/cache_dir.h"
#include "clusterstat/history/history.h"
#include "inquiry.h"

static const double patience_when_optional = 2; /* seconds */

static int ask(const void *context, int64_t since, struct cs_arena *arena,
               struct cs_life_reading *reading, struct cs_error *error)
{
    const struct cs_session *session = context;
    const struct cs_life_ops *life_ops = cs_session_backend(session)->life_ops;
    struct cs_collection collection;
    if (!life_ops)
        return cs_fail(error, "this backend cannot tell how jobs ended");
    if (cs_inquiry_begin(session, true, &collection, error) < 0)
        return -1;
    int result =
        life_ops->read_finished(&collection, session->viewer.name, since, arena, reading, error);
    cs_inquiry_end(session, &collection);
    return result;
}

static struct cs_history_order order_for(struct cs_arena *arena, const struct cs_session *session,
                                         int64_t seconds)
{
    int64_t now = session->replay ? cs_source_now(session->replay) : time(NULL);
    struct cs_history_order order = {.since = CS_MAX(now - seconds, 1), .now = now};
    if (!session->replay && !session->options.capture && !session->cache.disabled)
        order.file = cs_cache_viewer_file(&session->cache, cs_session_backend(session), arena,
                                          CS_CACHE_HISTORY);
    return order;
}

int cs_read_history(struct cs_arena *arena, const struct cs_session *session, int64_t seconds,
                    bool is_optional, struct cs_life_reading *reading, struct cs_error *error)
{
    struct cs_session asker = *session;
    double *timeout = &asker.cache.source.timeout;
    if (is_optional)
        *timeout = CS_MIN(*timeout, patience_when_optional);
    struct cs_history_order order = order_for(arena, session, seconds);
    order.patience = *timeout;
    order.is_optional = is_optional;
    order.ask = ask;
    order.context = &asker;
    return cs_history_read(arena, &order, reading, error);
}

void cs_note_ending(struct cs_arena *arena, const struct cs_session *session)
{
    struct cs_history_order order = order_for(arena, session, 0);
    cs_history_note_ending(arena, &order);
}

int cs_session_history(struct cs_arena *arena, const struct cs_session *session, int64_t seconds,
                       struct cs_history_answer *answer, struct cs_error *error)
{
    struct cs_life_reading reading;
    if (cs_read_history(arena, session, seconds, false, &reading, error) < 0)
        return -1;
    *answer = (struct cs_history_answer){reading.lives, reading.warnings};
    if (reading.no_accounting)
        cs_names_add(arena, &answer->warnings,
                     cs_format(arena, "jobs may be missing: %s", reading.no_accounting));
    return 0;
}

struct cs_lives cs_session_stored_history(struct cs_arena *arena, const struct cs_session *session,
                                          int64_t seconds)
{
    struct cs_history_order order = order_for(arena, session, seconds);
    return cs_history_stored(arena, &order);
}
