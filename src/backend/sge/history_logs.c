/* Where a job's output goes. */
#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "history.h"

enum {
    MOST_PATHS = 1000 /* that one command looks at */
};

/* A replay's users are not this host's. */
static const char *home_of(const struct sge_lives_reader *reader, const char *user)
{
    if (!user || cs_source_is_replay(reader->collection->source))
        return NULL;
    const struct passwd *entry = getpwnam(user);
    return entry ? cs_intern(reader->arena, entry->pw_dir) : NULL;
}

static const char *number_of(const struct cs_life *life)
{
    return life->array_id ? life->array_id : life->id;
}

/* NULL if a part of it is not known. */
static const char *expand(const struct sge_lives_reader *reader, const struct cs_life *life,
                          const char *host, const char *pattern)
{
    struct cs_arena *scratch = reader->config.scratch;
    const char *home = strstr(pattern, "$HOME") ? home_of(reader, life->user) : NULL;
    const char *task = !life->tasks ? "0" : life->copies == 1 ? life->tasks : NULL;
    const char *const variables[][2] = {
        {"$HOME", home},
        {"$USER", life->user},
        {"$JOB_ID", number_of(life)},
        {"$HOSTNAME", host},
        {"$TASK_ID", task},
        {"$JOB_NAME", life->name},
        {"$$", "$"},
        {"$", "$"},
    };
    struct cs_names parts = {0};
    if (*pattern == '~') {
        const char *user = cs_before(scratch, pattern + 1, "/");
        cs_names_add(scratch, &parts, home_of(reader, *user ? user : life->user));
        pattern += 1 + strlen(user);
    }
    while (*pattern) {
        size_t length = strcspn(pattern, "$"), i = 0;
        while (!length && !cs_starts_with(pattern, variables[i][0]))
            i++;
        cs_names_add(scratch, &parts,
                     length ? cs_copy_n(scratch, pattern, length) : variables[i][1]);
        pattern += length ? length : strlen(variables[i][0]);
    }
    CS_EACH (part, parts)
        if (!*part)
            return NULL;
    return cs_names_join(scratch, parts, "");
}

/* `stream` is 'o' or 'e'. */
static const char *in_directory(struct cs_arena *arena, const struct cs_life *life,
                                const char *directory, char stream)
{
    if (!directory || !*directory || life->copies != 1)
        return NULL;
    return cs_format(arena, "%s%s%s.%c%s", directory,
                     directory[strlen(directory) - 1] == '/' ? "" : "/", life->name, stream,
                     life->id);
}

static const char *log_path(const struct sge_lives_reader *reader, const struct cs_life *life,
                            struct sge_log_paths paths, const char *host, char stream)
{
    const char *pattern = NULL;
    CS_EACH (each, paths)
        if (!*each->host && !pattern)
            pattern = each->path;
    CS_EACH (each, paths) {
        size_t length = strcspn(each->host, ".");
        if (length && !host)
            return NULL;
        if (length && length == strcspn(host, ".") && !strncasecmp(host, each->host, length))
            pattern = each->path;
    }
    if (!pattern && paths.count) /* the execd then takes the last */
        pattern = paths.at[paths.count - 1].path;
    if (!pattern || !*pattern)
        return in_directory(reader->arena, life, life->directory, stream);
    const char *path = expand(reader, life, host, pattern);
    if (!path || *path == '/')
        return cs_intern(reader->arena, path);
    return life->directory ? cs_format(reader->arena, "%s/%s", life->directory, path) : NULL;
}

void sge_set_log_paths(struct sge_lives_reader *reader, struct cs_life *life,
                       const struct sge_live_record *record, const char *host)
{
    const char *directory = record->directory && *record->directory
                                ? expand(reader, life, host, record->directory)
                                : home_of(reader, life->user);
    if (directory && *directory == '/')
        life->directory = cs_intern(reader->arena, directory);
    if (record->is_interactive)
        return;
    life->stdout_path = log_path(reader, life, record->out, host, 'o');
    life->stderr_path =
        record->joins_logs ? life->stdout_path : log_path(reader, life, record->err, host, 'e');
}

struct finder {
    struct cs_arena *arena, *scratch;
    const char *home, *here;
    struct cs_names paths; /* to look at */
    struct cs_map seen;
    const char *found; /* NULL until they have been looked at; then "\nd/dir\nf/file\n" */
};

static bool is_a(struct finder *finder, char type, const char *path)
{
    if (!path || *path != '/')
        return false;
    if (!finder->found && finder->paths.count < MOST_PATHS &&
        cs_map_mark(finder->scratch, &finder->seen, path))
        cs_names_add(finder->scratch, &finder->paths, path);
    return finder->found && cs_map_get(&finder->seen, path) &&
           strstr(finder->found, cs_format(finder->scratch, "\n%c%s\n", type, path));
}

/* A file of the default name has the job's name and number in it, so it is that job's log. */
static const char *find_log(struct finder *finder, const struct cs_life *life, const char *named,
                            char stream)
{
    if (named)
        return is_a(finder, 'd', named) ? in_directory(finder->arena, life, named, stream) : named;
    const char *const places[] = {life->directory, finder->here, finder->home};
    for (size_t i = 0; life->ending && i < CS_COUNT_OF(places); i++) {
        const char *path = in_directory(finder->scratch, life, places[i], stream);
        if (is_a(finder, 'f', path))
            return cs_intern(finder->arena, path);
    }
    return NULL;
}

static void find_each(struct finder *finder, struct cs_lives lives, const char *caller)
{
    /* An array may have more tasks than are looked at, so those that completed come last. */
    for (int completed = 0; completed < 2; completed++)
        CS_EACH (life, lives) {
            if (!cs_equal(life->user, caller) || (life->ending == CS_ENDED_COMPLETED) != completed)
                continue;
            bool is_joined = life->stdout_path && life->stderr_path == life->stdout_path;
            life->stdout_path = find_log(finder, life, life->stdout_path, 'o');
            life->stderr_path =
                is_joined ? life->stdout_path : find_log(finder, life, life->stderr_path, 'e');
        }
}

void sge_find_logs(struct sge_lives_reader *reader)
{
    struct cs_source *source = reader->collection->source;
    const char *caller = cs_source_caller(source)->name;
    char *here = cs_source_is_replay(source) ? NULL : getcwd(NULL, 0);
    struct finder finder = {.arena = reader->arena,
                            .scratch = reader->config.scratch,
                            .home = home_of(reader, caller),
                            .here = cs_intern(reader->config.scratch, here)};
    free(here);
    find_each(&finder, reader->reading->lives, caller);
    if (!finder.paths.count)
        return;
    /* A command, since a file system that hangs must not hold us past the deadline. */
    cs_add_option(finder.scratch, &finder.paths, "-maxdepth", "0");
    cs_add_option(finder.scratch, &finder.paths, "-printf", "%y%p\\n");
    const struct cs_answer *answer =
        sge_ask_optional(reader->collection, "sge.logs",
                         cs_argv(finder.scratch, CS_ARGV("find", "-H"), finder.paths));
    finder.found = cs_format(finder.scratch, "\n%s", answer->out);
    find_each(&finder, reader->reading->lives, caller);
}
