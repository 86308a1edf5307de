/* Settles a run's settings, and gets its data. */
#include "session.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "clusterstat/text.h"
#include "samples.h"

enum {
    DEFAULT_TIMEOUT = 15,
    LONGEST_TIMEOUT = 86400
};

static int choose_colour(struct cs_session *session, struct cs_error *error)
{
    const char *when = session->options.colour, *no_colour = getenv("NO_COLOR");
    if (!when || cs_equal(when, "auto"))
        session->colour = isatty(STDOUT_FILENO) && !(no_colour && *no_colour) &&
                          !cs_equal(getenv("TERM"), "dumb");
    else if (!*when || cs_equal(when, "always"))
        session->colour = true;
    else if (!cs_equal(when, "never"))
        return cs_fail(error, "--color is always, never or auto, not '%s'", when);
    return 0;
}

static int choose_timeout(struct cs_session *session, struct cs_error *error)
{
    const char *text = session->options.timeout;
    session->timeout = DEFAULT_TIMEOUT;
    if (!text)
        return 0;
    char *end;
    int64_t seconds;
    session->timeout = strtod(text, &end);
    if (*end)
        session->timeout = cs_parse_duration(text, 1, &seconds) ? (double)seconds : 0;
    if (!(session->timeout > 0 && session->timeout <= LONGEST_TIMEOUT))
        return cs_fail(error, "--timeout is a number of seconds above 0 and up to %d, not '%s'",
                       LONGEST_TIMEOUT, text);
    return 0;
}

static int choose_backend(struct cs_session *session, struct cs_error *error)
{
    const char *name = session->options.backend;
    if (!name || (session->backend = cs_backend_find(name)))
        return 0;
    struct cs_names names = {0};
    for (size_t i = 0; cs_backend_at(i); i++)
        cs_names_add(session->arena, &names, cs_backend_at(i)->name);
    return cs_fail(error, "no backend '%s'; the backends are %s", name,
                   cs_names_join(session->arena, names, ", "));
}

static int open_replay(struct cs_session *session, struct cs_error *error)
{
    const struct cs_options *options = &session->options;
    const char *directory = options->from;
    if ((options->from != NULL) + (options->demo != NULL) + (options->capture != NULL) > 1)
        return cs_fail(error, "only one of --from, --demo and --capture can be given");
    if (options->demo) {
        const char *name =
            !*options->demo && session->backend ? session->backend->name : options->demo;
        if (!(directory = cs_sample_path(session->arena, name, error)))
            return -1;
    }
    if (!directory)
        return 0;
    if (!(session->replay = cs_source_replay(directory, error)))
        return -1;
    const char *recorded = cs_source_scheduler(session->replay);
    if (options->backend && recorded && !cs_equal(recorded, options->backend))
        return cs_fail(error, "%s is a capture of %s, not of %s", directory, recorded,
                       options->backend);
    return 0;
}

static void choose_viewer(struct cs_session *session)
{
    const char *name = session->options.as;
    struct cs_viewer caller = session->replay ? *cs_source_caller(session->replay)
                                              : cs_viewer_lookup(session->arena, NULL);
    if (!name || cs_equal(name, caller.name))
        session->viewer = caller;
    else if (session->replay) /* this machine's groups say nothing of that cluster's */
        session->viewer = (struct cs_viewer){.name = name};
    else
        session->viewer = cs_viewer_lookup(session->arena, name);
    if (!session->viewer.groups_known)
        cs_session_warn(session, "the groups of user '%s' are not known here",
                        session->viewer.name);
}

int cs_session_prepare(struct cs_session *session, struct cs_error *error)
{
    if (choose_colour(session, error) < 0 || choose_timeout(session, error) < 0 ||
        choose_backend(session, error) < 0 || open_replay(session, error) < 0)
        return -1;
    choose_viewer(session);
    return 0;
}

void cs_session_end(struct cs_session *session)
{
    cs_occupancy_free(session->occupancy);
    cs_snapshot_free(session->snapshot);
    cs_source_free(session->replay);
    cs_arena_free(session->arena);
}

static struct cs_snapshot *collect(struct cs_session *session, struct cs_source *source,
                                   unsigned parts, struct cs_error *error)
{
    if (!session->backend && !(session->backend = cs_backend_detect(source, error))) {
        if (!session->replay)
            cs_fail(error, "%s\nTo look around without a cluster, try: clusterstat --demo",
                    error->text);
        return NULL;
    }
    struct cs_collect_options options = {.viewer = session->viewer.name};
    struct cs_error missing[CS_PART_COUNT];
    struct cs_snapshot *snapshot = cs_snapshot_new();
    if (cs_backend_collect(session->backend, source, &options, parts, snapshot, missing, error) <
        0) {
        cs_snapshot_free(snapshot);
        return NULL;
    }
    if (*missing[CS_JOB_LIST].text) {
        *error = missing[CS_JOB_LIST];
        cs_snapshot_free(snapshot);
        return NULL;
    }
    if (*missing[CS_ACCESS].text)
        cs_part_warn(snapshot, CS_HOSTS, "access and quotas are not known: %s",
                     missing[CS_ACCESS].text);
    return snapshot;
}

struct cs_snapshot *cs_session_load(struct cs_session *session, unsigned parts,
                                    struct cs_error *error)
{
    if (session->replay)
        return collect(session, session->replay, parts, error);
    struct cs_source_options options = {.timeout = session->timeout,
                                        .capture_dir = session->options.capture};
    struct cs_source *source = cs_source_live(&options, error);
    if (!source)
        return NULL;
    struct cs_snapshot *snapshot =
        collect(session, source, options.capture_dir ? CS_ALL_PARTS : parts, error);
    /* A capture of a failure is what a bug report needs. */
    if (cs_source_finish_capture(source, session->backend ? session->backend->name : NULL, error) <
        0) {
        cs_snapshot_free(snapshot);
        snapshot = NULL;
    }
    cs_source_free(source);
    return snapshot;
}

struct cs_occupancy *cs_session_analyse(const struct cs_session *session,
                                        const struct cs_snapshot *snapshot)
{
    int64_t now = session->replay ? cs_source_now(session->replay) : time(NULL);
    return cs_occupancy_new(snapshot, &session->site, &session->viewer, now);
}

int cs_session_open(struct cs_session *session, unsigned parts)
{
    struct cs_error error;
    session->snapshot = cs_session_load(session, parts, &error);
    if (!session->snapshot)
        return cs_complain(CS_EXIT_NO_DATA, "%s", error.text);
    session->occupancy = cs_session_analyse(session, session->snapshot);
    CS_EACH (warning, session->occupancy->warnings)
        cs_session_warn(session, "%s", *warning);
    return CS_EXIT_ANSWERED;
}
