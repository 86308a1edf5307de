/* Gets a session its data: from a replay, into a capture, or through the cache. */
#include <time.h>

#include "clusterstat/session/session.h"

static int collect(struct cs_session *session, struct cs_source *source,
                   struct cs_cache_request request, struct cs_snapshot *snapshot,
                   struct cs_error *error)
{
    struct cs_error missing[CS_PART_COUNT];
    if (!session->cache.backend && !(session->cache.backend = cs_backend_detect(source, error)))
        return -1;
    cs_cache_lend(&session->cache, session->cache.backend, session->arena, source);
    if (cs_backend_collect(session->cache.backend, source, &session->cache.collect, request.parts,
                           snapshot, missing, error) < 0)
        return -1;
    for (enum cs_part part = 0; part < CS_PART_COUNT; part++)
        if (*missing[part].text &&
            cs_cache_do_without(request, part, missing[part].text, session->arena,
                                &session->warnings, error) < 0)
            return -1;
    return 0;
}

int cs_session_stop_recording(struct cs_session *session, struct cs_error *error)
{
    if (!session->recording)
        return 0;
    const struct cs_backend *backend = session->cache.backend;
    int result =
        cs_source_finish_capture(session->recording, backend ? backend->name : NULL, error);
    cs_source_free(session->recording);
    session->recording = NULL;
    return result;
}

static int capture(struct cs_session *session, struct cs_cache_request request,
                   struct cs_snapshot *snapshot, struct cs_error *error)
{
    struct cs_source_options options = session->cache.source;
    options.capture_dir = session->options.capture;
    options.recording = session->capture_in_memory;
    if (!(session->recording = cs_source_live(&options, error)))
        return -1;
    request.parts = CS_ALL_PARTS;
    int result = collect(session, session->recording, request, snapshot, error);
    /* A capture of a failure is what a bug report needs. */
    if (!session->keep_recording && cs_session_stop_recording(session, error) < 0)
        return -1;
    return result;
}

static int fill(struct cs_session *session, struct cs_cache_request request,
                struct cs_snapshot *snapshot, struct cs_error *error)
{
    if (session->replay)
        return collect(session, session->replay, request, snapshot, error);
    int result = session->options.capture
                     ? capture(session, request, snapshot, error)
                     : cs_cache_fill(&session->cache, request, snapshot, session->arena,
                                     &session->warnings, error);
    if (result < 0 && !snapshot->scheduler && !session->cache.backend)
        cs_fail(error, "%s\nTo look around without a cluster, try: clusterstat --demo",
                error->text);
    return result;
}

int cs_session_fill(struct cs_session *session, struct cs_cache_request request,
                    struct cs_error *error)
{
    if (!session->snapshot)
        session->snapshot = cs_snapshot_new();
    return fill(session, request, session->snapshot, error);
}

void cs_session_analyse(struct cs_session *session)
{
    int64_t now = session->replay ? cs_source_now(session->replay) : time(NULL);
    cs_occupancy_free(session->occupancy);
    session->occupancy =
        cs_occupancy_new(session->snapshot, &session->settings.site, &session->viewer, now);
}

void cs_session_update(struct cs_session *session)
{
    cs_session_analyse(session);
    CS_EACH (warning, session->occupancy->warnings)
        cs_session_warn(session, "%s", *warning);
}

void cs_session_try_for_jobs(struct cs_session *session)
{
    const struct cs_cache_request request = {.parts = CS_PART_BIT(CS_JOB_LIST),
                                             .needs_jobs = true,
                                             .patience =
                                                 CS_MIN(0.25, session->cache.source.timeout / 2)};
    struct cs_error unused;
    if (cs_snapshot_has(session->snapshot, CS_JOB_LIST))
        return;
    if (cs_session_fill(session, request, &unused) < 0 ||
        session->snapshot->info[CS_JOB_LIST].stale)
        cs_part_drop(session->snapshot, CS_JOB_LIST);
    cs_session_update(session);
}

int cs_session_refresh(struct cs_session *session, struct cs_error *error)
{
    /* Nobody waits for a timer, and its service would end a refresh that outlived it. */
    bool has_timeout = session->options.timeout || session->settings.timeout;
    const struct cs_cache_request request = {.parts = CS_ALL_PARTS,
                                             .needs_jobs = true,
                                             .patience = has_timeout ? 0 : CS_REFRESH_DEADLINE,
                                             .is_feed = true};
    if (cs_session_fill(session, request, error) < 0)
        return -1;
    struct cs_cache_status status = cs_cache_inspect(&session->cache, session->arena);
    if (status.feed_is_refused && status.shared.writable)
        cs_session_warn(
            session,
            "this host is refused %s, so the feed lacks the configuration; run it on an admin host",
            status.backend->privileged_command);
    for (enum cs_part part = 0; part < CS_PART_COUNT; part++)
        if (session->snapshot->info[part].stale)
            return cs_fail(error, "%s", session->snapshot->info[part].stale);
    return 0;
}

/* Puts these before the snapshot's own: only the snapshot comes back from a child process. */
static void add_warnings(struct cs_snapshot *snapshot, struct cs_names warnings)
{
    struct cs_part_info *info = &snapshot->info[CS_HOSTS];
    struct cs_names stored = info->warnings;
    info->warnings = (struct cs_names){0};
    CS_EACH (warning, warnings)
        cs_part_warn(snapshot, CS_HOSTS, "%s", *warning);
    CS_EACH (warning, stored)
        cs_part_warn(snapshot, CS_HOSTS, "%s", *warning);
}

struct cs_snapshot *cs_session_fetch(struct cs_session *session, enum cs_own_jobs own_jobs,
                                     struct cs_error *error)
{
    const struct cs_cache_request request = {.parts = CS_ALL_PARTS, .own_jobs = own_jobs};
    struct cs_snapshot *snapshot = cs_snapshot_new();
    if (fill(session, request, snapshot, error) < 0) {
        cs_snapshot_free(snapshot);
        return NULL;
    }
    add_warnings(snapshot, session->warnings);
    return snapshot;
}

struct cs_snapshot *cs_session_recall(struct cs_session *session)
{
    const struct cs_cache_request request = {
        .parts = CS_ALL_PARTS, .own_jobs = CS_OWN_JOBS_STORED, .stored_only = true};
    struct cs_snapshot *snapshot = cs_snapshot_new();
    struct cs_names warnings = {0}; /* not the session's, which every later load would repeat */
    struct cs_error unused;
    if (session->replay ||
        cs_cache_fill(&session->cache, request, snapshot, session->arena, &warnings, &unused) < 0) {
        cs_snapshot_free(snapshot);
        return NULL;
    }
    add_warnings(snapshot, warnings);
    add_warnings(snapshot, session->warnings);
    return snapshot;
}

void cs_session_adopt(struct cs_session *session, struct cs_snapshot *snapshot)
{
    cs_occupancy_free(session->occupancy);
    cs_snapshot_free(session->snapshot);
    session->occupancy = NULL;
    session->snapshot = snapshot;
    cs_session_analyse(session);
}

int64_t cs_session_period(const struct cs_session *session)
{
    if (session->replay)
        return 0;
    return session->cache.ttl ? session->cache.ttl : CS_DEFAULT_TTL;
}
