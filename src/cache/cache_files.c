#include "cache_files.h"

#include <inttypes.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "clusterstat/base/map.h"
#include "clusterstat/base/text.h"

enum {
    CLOCK_SKEW = 60,
    TIMER_SLACK = 30 /* for a feed's run to start and finish */
};

struct cs_cache_files cs_cache_files_open(struct cs_arena *arena,
                                          const struct cs_cache_options *options)
{
    return (struct cs_cache_files){
        .arena = arena,
        .options = options,
        .dirs = {[CS_SHARED] = cs_cache_dir_shared(arena, options->shared_dir),
                 [CS_OWN] = cs_cache_dir_private(arena)},
    };
}

void cs_cache_files_close(struct cs_cache_files *files)
{
    for (int side = 0; side < CS_SIDE_COUNT; side++)
        cs_cache_dir_close(&files->dirs[side]);
}

static const char *hash_text(struct cs_arena *arena, const char *text)
{
    return cs_format(arena, "%016" PRIx64, cs_hash(text, strlen(text)));
}

static const char *key_of(const struct cs_cache_files *files, const char *facts,
                          const char *command_home)
{
    return cs_format(
        files->arena, CS_CACHE_FILE_PREFIX "%s-%s", files->backend ? files->backend->name : "any",
        hash_text(files->arena, cs_format(files->arena, "%s\n%s", facts, command_home)));
}

void cs_cache_files_select(struct cs_cache_files *files, const struct cs_backend *backend)
{
    struct cs_arena *arena = files->arena;
    const struct cs_cache_options *options = files->options;
    struct cs_identity identity = {.arena = arena};
    struct cs_names homes = {0};
    for (size_t i = 0; cs_backend_at(i); i++) {
        if (backend && backend != cs_backend_at(i))
            continue;
        cs_backend_at(i)->identify(&identity);
        /* Sites choose between clusters by the PATH, and wrappers by their variables. */
        const char *home = cs_source_command_home(arena, &options->source, cs_backend_at(i)->probe);
        if (home)
            cs_names_add(arena, &homes, home);
    }
    const char *common_facts = cs_names_join(arena, identity.facts, "\n");
    CS_EACH (name, options->source.passed_variables)
        cs_identity_add_variable(&identity, *name);
    char host[256] = "";
    gethostname(host, sizeof host - 1);

    files->backend = backend;
    files->command_home = cs_names_join(arena, homes, "\n");
    files->configured_at = identity.changed_at;
    files->config_restricts = identity.config_restricts;
    for (int side = 0; side < CS_SIDE_COUNT; side++) {
        /* A fed directory serves all hosts: the site feeds it from the one that sees most. */
        bool for_all_hosts = files->dirs[side].mode == CS_CACHE_FED;
        /* A site that names its cluster has only one, whatever the hosts and users' tickets. */
        bool is_named = side == CS_SHARED && options->cluster;
        bool by_host =
            (identity.varies_by_host && !for_all_hosts) || (!identity.certain && !is_named);
        const char *facts = cs_format(
            arena, "%" PRIx64 "\n%s\n%s\n%s\n%s", cs_store_version(),
            is_named ? common_facts : cs_names_join(arena, identity.facts, "\n"),
            by_host ? host : "", !identity.certain && options->cluster ? options->cluster : "",
            options->collect.gpu_resource ? options->collect.gpu_resource : "");
        const char *home = files->command_home;
        if (side == CS_SHARED) {
            files->commands_note = cs_format(arena, "%s.commands", key_of(files, facts, ""));
            /* A viewer without the commands can still read what a feed has stored. */
            if (!*home && for_all_hosts)
                home = cs_note_read(&files->dirs[side], arena, files->commands_note).text;
        }
        files->keys[side] = key_of(files, facts, home ? home : "");
        files->seen[side] =
            cs_note_read(&files->dirs[side], arena, cs_cache_file_name(files, side, "seen"));
    }
}

void cs_cache_files_recall(struct cs_cache_files *files)
{
    for (size_t i = 0; !files->options->backend && cs_backend_at(i); i++) {
        cs_cache_files_select(files, cs_backend_at(i));
        if (files->seen[CS_SHARED].time || files->seen[CS_OWN].time)
            return;
    }
    cs_cache_files_select(files, files->options->backend);
}

const char *cs_cache_file_name(const struct cs_cache_files *files, enum cs_side side,
                               const char *what)
{
    return cs_format(files->arena, "%s.%s", files->keys[side], what);
}

const char *cs_cache_user_file_name(const struct cs_cache_files *files, const char *what,
                                    const char *user)
{
    return cs_format(files->arena, "%s-%s", cs_cache_file_name(files, CS_OWN, what),
                     hash_text(files->arena, user));
}

const char *cs_cache_viewer_file(const struct cs_cache_options *options,
                                 const struct cs_backend *backend, struct cs_arena *arena,
                                 const char *what)
{
    struct cs_cache_files files = cs_cache_files_open(arena, options);
    cs_cache_files_select(&files, backend);
    cs_cache_files_close(&files);
    return cs_cache_user_file_name(&files, what, options->collect.viewer);
}

void cs_cache_places(const struct cs_cache_options *options, const struct cs_backend *backend,
                     struct cs_arena *arena, const char *what, struct cs_cache_place *shared,
                     struct cs_cache_place *own)
{
    struct cs_cache_files files = cs_cache_files_open(arena, options);
    cs_cache_files_select(&files, backend);
    if (cs_cache_feed_trouble(&files))
        cs_cache_dir_close(&files.dirs[CS_SHARED]);
    *shared =
        (struct cs_cache_place){files.dirs[CS_SHARED], cs_cache_file_name(&files, CS_SHARED, what)};
    *own = (struct cs_cache_place){files.dirs[CS_OWN], cs_cache_file_name(&files, CS_OWN, what)};
}

const char *cs_cache_part_name(const struct cs_cache_files *files, enum cs_side side,
                               enum cs_part part, const char *note)
{
    /* One user may look at the access of several, with --as. */
    const char *name = side == CS_OWN && part == CS_ACCESS && files->options->as
                           ? cs_cache_user_file_name(files, cs_part_name(part), files->options->as)
                           : cs_cache_file_name(files, side, cs_part_name(part));
    return note ? cs_format(files->arena, "%s.%s", name, note) : name;
}

static int64_t own_period(const struct cs_cache_options *options)
{
    return options->ttl ? options->ttl : CS_DEFAULT_TTL;
}

int64_t cs_cache_period(const struct cs_cache_files *files, enum cs_side side)
{
    const struct cs_cache_options *options = files->options;
    if (side == CS_OWN)
        return own_period(options);
    int64_t least =
        options->site_ttl ? options->site_ttl : CS_MIN(files->seen[side].number, CS_HOUR);
    return CS_MAX(own_period(options), least);
}

int64_t cs_cache_period_to_record(const struct cs_cache_files *files, enum cs_side side,
                                  bool is_feed)
{
    const struct cs_cache_options *options = files->options;
    if (options->site_ttl)
        return options->site_ttl;
    if (is_feed && files->dirs[side].owned)
        return own_period(options);
    /* One user's long ttl must not lengthen the period for the whole group. */
    return CS_MAX(files->seen[side].number, CS_MIN(own_period(options), CS_DEFAULT_TTL));
}

static bool is_within(int64_t then, int64_t seconds)
{
    int64_t age = time(NULL) - then;
    return then && age >= -CLOCK_SKEW && age < seconds;
}

/* Extra life for data in a read-only directory, so that the feed's next run can finish. */
static int64_t feed_slack(const struct cs_cache_files *files, enum cs_side side)
{
    int64_t period = cs_cache_period(files, side);
    return side == CS_SHARED && !files->dirs[side].writable ? CS_MIN(period, TIMER_SLACK) : 0;
}

bool cs_cache_is_fresh(const struct cs_cache_files *files, enum cs_side side, enum cs_part part,
                       struct cs_age age, int64_t ahead)
{
    int64_t life = cs_cache_period(files, side), taken_at = age.taken_at;
    if (age.incomplete) {
        if (files->dirs[side].writable)
            life = CS_MIN(life, CS_FAILURE_MEMORY);
    } else if (part == CS_CONFIG || part == CS_ACCESS) {
        int64_t slow =
            files->options->config_ttl ? files->options->config_ttl : CS_DEFAULT_CONFIG_TTL;
        /* The scheduler's file has changed since, and may now make some parts private. */
        bool predates_change =
            taken_at < files->configured_at && files->configured_at <= time(NULL);
        if (predates_change && files->dirs[side].writable)
            return false;
        life = CS_MAX(life, slow);
    }
    /* Age counts from storing, or a part with very slow commands would never be fresh. */
    return is_within(CS_MAX(taken_at, age.stored_at), life + feed_slack(files, side) - ahead);
}

bool cs_cache_is_fed(const struct cs_cache_files *files)
{
    return is_within(files->seen[CS_SHARED].time,
                     cs_cache_period(files, CS_SHARED) + feed_slack(files, CS_SHARED));
}

const char *cs_cache_feed_trouble(const struct cs_cache_files *files)
{
    const struct cs_cache_dir *shared = &files->dirs[CS_SHARED];
    int64_t fed_at = files->seen[CS_SHARED].time;
    if (shared->fd < 0 || shared->writable || cs_cache_is_fed(files))
        return NULL;
    if (!fed_at)
        return "it is read-only, and no feed has filled it for this cluster and version";
    return cs_format(files->arena, "its feed stopped %s ago",
                     cs_duration_text(files->arena, CS_MAX(time(NULL) - fed_at, 0)));
}

bool cs_cache_header(const struct cs_cache_files *files, enum cs_side side, enum cs_part part,
                     struct cs_store_header *header)
{
    if (!files->backend ||
        (side == CS_SHARED && part == CS_JOB_LIST && files->options->private_jobs))
        return false;
    int fd =
        cs_cache_dir_open_file(&files->dirs[side], cs_cache_part_name(files, side, part, NULL));
    if (fd < 0)
        return false;
    struct cs_error unused;
    bool readable = cs_store_read_header(fd, part, header, &unused) == 0;
    close(fd);
    return readable && !(side == CS_SHARED && *header->restricted);
}

bool cs_cache_is_private(const struct cs_cache_files *files, enum cs_part part)
{
    struct cs_store_header header;
    if (part == CS_JOB_LIST && files->options->private_jobs)
        return true;
    if (cs_cache_header(files, CS_OWN, part, &header) && *header.restricted)
        return true;
    struct cs_note note = cs_note_read(&files->dirs[CS_SHARED], files->arena,
                                       cs_cache_part_name(files, CS_SHARED, part, "private"));
    return cs_cache_is_fresh(files, CS_SHARED, part, (struct cs_age){.taken_at = note.time}, 0);
}

const char *cs_cache_failure(const struct cs_cache_files *files, enum cs_side side,
                             enum cs_part part)
{
    const struct cs_cache_dir *dir = &files->dirs[side];
    struct cs_note note =
        cs_note_read(dir, files->arena, cs_cache_part_name(files, side, part, "failed"));
    int64_t period = cs_cache_period(files, side);
    int64_t memory =
        dir->writable ? CS_MIN(period, CS_FAILURE_MEMORY) : period + feed_slack(files, side);
    bool more_patient =
        dir->writable && note.number && files->options->source.timeout > (double)note.number;
    return is_within(note.time, memory + 1) && !more_patient ? note.text : NULL;
}

bool cs_cache_load(const struct cs_cache_files *files, struct cs_snapshot *snapshot,
                   enum cs_part part)
{
    struct copy {
        enum cs_side side;
        int64_t merit; /* fresh before stale, then the newest; 0: there is none */
    } copies[CS_SIDE_COUNT];
    for (int side = 0; side < CS_SIDE_COUNT; side++) {
        struct cs_store_header header;
        copies[side] = (struct copy){side, 0};
        if (!cs_cache_header(files, side, part, &header))
            continue;
        if (cs_cache_is_fresh(files, side, part, cs_age_in(&header), 0))
            copies[side].merit = CS_MAX_TIME + header.taken_at;
        else
            copies[side].merit = is_within(header.taken_at, CS_MAX_TIME) ? header.taken_at : 1;
    }
    int best = copies[CS_OWN].merit > copies[CS_SHARED].merit ? CS_OWN : CS_SHARED;
    for (int turn = 0; turn < CS_SIDE_COUNT; turn++) {
        struct copy copy = copies[(best + turn) % CS_SIDE_COUNT];
        if (copy.merit && cs_cache_dir_read_part(&files->dirs[copy.side],
                                                 cs_cache_part_name(files, copy.side, part, NULL),
                                                 snapshot, part))
            return cs_cache_is_fresh(files, copy.side, part, cs_age_of(&snapshot->info[part]), 0);
    }
    return false;
}
