/* A session's settings, from its options and the YAML files. */
#include "clusterstat/session/session.h"

#include <dirent.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "clusterstat/base/text.h"
#include "clusterstat/source/recording.h"

enum {
    DEFAULT_TIMEOUT = 15,
    LONGEST_TIMEOUT = 86400
};

void cs_session_warn(struct cs_session *session, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    cs_names_add_once(session->arena, &session->warnings, cs_vformat(session->arena, format, args));
    va_end(args);
}

int cs_session_set_timeout(struct cs_session *session, int64_t seconds, struct cs_error *error)
{
    const char *text = session->options.timeout;
    double *timeout = &session->cache.source.timeout;
    *timeout = (double)seconds;
    if (!text)
        return 0;
    char *end;
    *timeout = strtod(text, &end);
    if (*end)
        *timeout = cs_parse_duration(text, 1, &seconds) ? (double)seconds : 0;
    if (!(*timeout > 0 && *timeout <= LONGEST_TIMEOUT))
        return cs_fail(error, "--timeout is a number of seconds above 0 and up to %d, not '%s'",
                       LONGEST_TIMEOUT, text);
    return 0;
}

static struct cs_names backend_names(struct cs_arena *arena)
{
    struct cs_names names = {0};
    for (size_t i = 0; cs_backend_at(i); i++)
        cs_names_add(arena, &names, cs_backend_at(i)->name);
    return names;
}

static int read_settings(struct cs_session *session, struct cs_error *error)
{
    const struct cs_session_options *options = &session->options;
    /* This site's file says nothing about a sample. */
    if (options->demo && !options->config && !getenv("CLUSTERSTAT_CONFIG"))
        return 0;
    const struct cs_settings *settings = &session->settings;
    if (!session->replay_from_memory &&
        cs_settings_read(session->arena, CS_SYSCONFDIR "/clusterstat.yaml", options->config,
                         backend_names(session->arena), &session->settings, error) < 0)
        return -1;
    session->settings.site.named_queues =
        cs_names_split(session->arena, cs_names_join(session->arena, options->queues, ","), ", ");
    CS_EACH (warning, settings->warnings)
        cs_session_warn(session, "%s", *warning);
    return 0;
}

static int choose_backend(struct cs_session *session, struct cs_error *error)
{
    const struct cs_session_options *options = &session->options;
    const char *name = options->backend || options->from || options->demo
                           ? options->backend
                           : session->settings.backend;
    if (!name || (session->cache.backend = cs_backend_find(name)))
        return 0;
    return cs_fail(error, "no backend '%s'; the backends are %s", name,
                   cs_names_join(session->arena, backend_names(session->arena), ", "));
}

/* Detection could find a scheduler that knows only its own cluster, so --cluster replaces it. */
static int choose_cluster(struct cs_session *session, struct cs_error *error)
{
    const struct cs_session_options *options = &session->options;
    if (options->from || options->demo)
        return options->cluster
                   ? cs_fail(error, "--cluster cannot be combined with --from or --demo")
                   : 0;
    const struct cs_backend *named = session->cache.backend, *backend;
    for (size_t i = 0; (backend = cs_backend_at(i)); i++) {
        if (!backend->choose_cluster || (named && backend != named))
            continue;
        if (backend->choose_cluster(options->cluster, error) < 0)
            return -1;
        if (options->cluster) {
            session->cache.backend = backend;
            return 0;
        }
    }
    if (options->cluster && named)
        return cs_fail(error,
                       "--cluster does not work with %s; load that cluster's environment instead",
                       named->title);
    return 0;
}

static void choose_cache(struct cs_session *session)
{
    const struct cs_settings *settings = &session->settings;
    struct cs_cache_options *cache = &session->cache;
    cache->cluster = settings->site.cluster;
    cache->source.command_dir = settings->command_dir;
    cache->source.passed_variables = settings->passed_variables;
    cache->collect.viewer = session->viewer.name;
    cache->collect.gpu_resource = settings->gpu_resource;
    cache->disabled = session->options.no_cache != NULL;
    cache->shared_dir =
        session->options.cache_dir ? session->options.cache_dir : settings->cache.dir;
    cache->ttl = settings->cache.ttl;
    cache->config_ttl = settings->cache.config_ttl;
    cache->site_ttl = settings->cache.site_ttl;
    cache->private_jobs = settings->cache.private_jobs;
}

static bool is_directory(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

/* Beside an uninstalled program, in an installation that was moved, or where it was installed. */
static const char *samples_directory(struct cs_arena *arena)
{
    static const char *const relative[] = {"samples", "../share/clusterstat/samples"};
    char program[PATH_MAX];
    ssize_t length = readlink("/proc/self/exe", program, sizeof program);
    const char *slash = length > 0 ? memrchr(program, '/', (size_t)length) : NULL;
    for (size_t i = 0; slash && i < CS_COUNT_OF(relative); i++) {
        const char *path =
            cs_format(arena, "%.*s/%s", (int)(slash - program), program, relative[i]);
        if (is_directory(path))
            return path;
    }
    return CS_DATADIR "/samples";
}

struct cs_names cs_sample_names(struct cs_arena *arena)
{
    struct cs_names names = {0};
    const char *path = samples_directory(arena);
    DIR *directory = opendir(path);
    if (!directory)
        return names;
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (entry->d_name[0] != '.' && is_directory(cs_format(arena, "%s/%s", path, entry->d_name)))
            cs_names_add(arena, &names, cs_intern(arena, entry->d_name));
    closedir(directory);
    cs_names_sort(names);
    return names;
}

/* For "", the sample of the first backend. NULL with *error set if there is no such sample. */
static const char *sample_path(struct cs_arena *arena, const char *name, struct cs_error *error)
{
    struct cs_names names = cs_sample_names(arena);
    if (!*name)
        name = cs_backend_at(0)->name;
    if (cs_names_has(names, name))
        return cs_format(arena, "%s/%s", samples_directory(arena), name);
    if (names.count)
        cs_fail(error, "no sample '%s'; the samples are %s", name,
                cs_names_join(arena, names, ", "));
    else
        cs_fail(error, "no samples are installed in %s", samples_directory(arena));
    return NULL;
}

struct cs_source *cs_session_open_replay(const struct cs_session *session, struct cs_error *error)
{
    return session->replay_from_memory ? cs_source_replay_recording(session->replay_from_memory)
                                       : cs_source_replay(session->replay_dir, error);
}

static int open_replay(struct cs_session *session, struct cs_error *error)
{
    const struct cs_session_options *options = &session->options;
    const char *directory = options->from;
    if ((options->from != NULL) + (options->demo != NULL) + (options->capture != NULL) > 1)
        return cs_fail(error, "only one of --from, --demo and --capture can be given");
    if (options->demo) {
        const char *name = !*options->demo && session->cache.backend ? session->cache.backend->name
                                                                     : options->demo;
        if (!(directory = sample_path(session->arena, name, error)))
            return -1;
    }
    if (!directory)
        return 0;
    session->replay_dir = directory;
    if (!(session->replay = cs_session_open_replay(session, error)))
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
    session->cache.as = cs_equal(session->viewer.name, caller.name) ? NULL : name;
    if (!session->viewer.groups_known)
        cs_session_warn(session, "the groups of user '%s' are not known here",
                        session->viewer.name);
}

int cs_session_prepare(struct cs_session *session, struct cs_error *error)
{
    if (read_settings(session, error) < 0)
        return -1;
    int64_t timeout = session->settings.timeout ? session->settings.timeout : DEFAULT_TIMEOUT;
    if (cs_session_set_timeout(session, timeout, error) < 0 || choose_backend(session, error) < 0 ||
        choose_cluster(session, error) < 0 || open_replay(session, error) < 0)
        return -1;
    choose_viewer(session);
    choose_cache(session);
    return 0;
}

void cs_session_end(struct cs_session *session)
{
    cs_occupancy_free(session->occupancy);
    cs_snapshot_free(session->snapshot);
    cs_source_free(session->replay);
    cs_source_free(session->recording);
    cs_arena_free(session->arena);
}
