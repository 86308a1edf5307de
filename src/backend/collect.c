/* What is the same for every backend when it fills a snapshot. */
#include "clusterstat/backend/backend.h"
#include "clusterstat/base/hostlist.h"
#include "clusterstat/model/words.h"

enum {
    MAX_QUEUES = 20000,
    MAX_MEMBERS = 10000000
};

bool cs_count_members(struct cs_collection *collection, size_t count)
{
    collection->members += count;
    return collection->members <= MAX_MEMBERS;
}

bool cs_expand_members(struct cs_collection *collection, struct cs_arena *arena, const char *list,
                       struct cs_names *hosts)
{
    size_t before = hosts->count;
    struct cs_error unused;
    return collection->members <= MAX_MEMBERS &&
           cs_hostlist_expand(arena, list, hosts, &unused) == 0 &&
           cs_count_members(collection, hosts->count - before);
}

static int check_count(size_t count, size_t most, const char *noun, struct cs_error *error)
{
    if (count <= most)
        return 0;
    return cs_fail(error, "%zu %s are more than the %zu that clusterstat takes", count, noun, most);
}

static int read_part(const struct cs_backend *backend, struct cs_collection *collection,
                     enum cs_part part, struct cs_error *error)
{
    struct cs_snapshot *snapshot = collection->snapshot;
    struct cs_arena *arena = cs_part_begin(snapshot, part);
    snapshot->info[part].taken_at = cs_source_now(collection->source);
    snapshot->info[part].collector = cs_intern(arena, cs_source_caller(collection->source)->name);
    if (!backend->read[part])
        return cs_fail(error, "%s is not read from %s", cs_part_name(part), backend->title);
    collection->members = 0;
    int result = backend->read[part](collection, error);
    cs_source_free_spent(collection->source);
    if (collection->members > MAX_MEMBERS)
        return cs_fail(
            error, "the %s together name hosts more than the %d times that clusterstat takes",
            part == CS_JOB_LIST ? "jobs"
                                : cs_worded(arena, snapshot, "{queue}s, groups and reservations"),
            MAX_MEMBERS);
    if (result < 0)
        return -1;
    if (part == CS_JOB_LIST)
        return check_count(snapshot->jobs.jobs.count, CS_MAX_JOBS, "jobs", error);
    if (part != CS_HOSTS)
        return 0;
    if (check_count(snapshot->hosts.hosts.count, CS_MAX_HOSTS, "hosts", error) < 0 ||
        check_count(snapshot->hosts.queues.count, MAX_QUEUES,
                    cs_worded(arena, snapshot, "{queue}s"), error) < 0)
        return -1;
    cs_hosts_finish(arena, &snapshot->hosts);
    return 0;
}

/* A part, and those that it is read with. */
static unsigned with_its_grounds(enum cs_part part)
{
    return CS_PART_BIT(CS_CONFIG) | (part == CS_CONFIG ? 0 : CS_PART_BIT(CS_HOSTS)) |
           CS_PART_BIT(part);
}

/* Neither the job list nor the access waits for the other, where that is slow. */
static enum cs_part next_part(const struct cs_backend *backend, struct cs_collection *collection,
                              unsigned due)
{
    if (due & CS_PART_BIT(CS_CONFIG))
        return CS_CONFIG;
    if (due & CS_PART_BIT(CS_HOSTS))
        return CS_HOSTS;
    if (due != (CS_PART_BIT(CS_ACCESS) | CS_PART_BIT(CS_JOB_LIST)))
        return due & CS_PART_BIT(CS_ACCESS) ? CS_ACCESS : CS_JOB_LIST;
    const char *jobs_query = cs_format(collection->scratch, "%s.jobs", backend->name);
    return cs_source_ends_before_the_rest(collection->source, jobs_query) ? CS_JOB_LIST : CS_ACCESS;
}

static int read_parts(const struct cs_backend *backend, struct cs_collection *collection,
                      struct cs_error missing[CS_PART_COUNT], struct cs_error *error)
{
    const struct cs_collect_options *options = &collection->options;
    bool may_ask_again = !cs_source_is_replay(collection->source) && !options->jobs_of;
    backend->start(collection, collection->parts);
    for (unsigned due = collection->parts; due;) {
        enum cs_part part = next_part(backend, collection, due);
        struct cs_error why = {""};
        collection->saw_change = false;
        bool complete = read_part(backend, collection, part, &why) == 0;
        if (collection->saw_change && may_ask_again) {
            may_ask_again = false;
            collection->parts = due |= with_its_grounds(part);
            cs_source_forget(collection->source);
            backend->start(collection, due);
            continue;
        }
        due &= ~CS_PART_BIT(part);
        if (options->on_part)
            options->on_part(options->context, part, complete ? NULL : why.text);
        if (complete)
            continue;
        cs_part_drop(collection->snapshot, part);
        if (part == CS_CONFIG || part == CS_HOSTS)
            return cs_fail(error, "%s", why.text);
        missing[part] = why;
    }
    return 0;
}

int cs_backend_collect(const struct cs_backend *backend, struct cs_source *source,
                       const struct cs_collect_options *options, unsigned parts,
                       struct cs_snapshot *snapshot, struct cs_error missing[CS_PART_COUNT],
                       struct cs_error *error)
{
    struct cs_collection collection = {
        .source = source, .snapshot = snapshot, .scratch = cs_arena_new()};
    if (options)
        collection.options = *options;
    snapshot->scheduler = backend->name;
    snapshot->scheduler_title = backend->title;
    if (!cs_snapshot_has(snapshot, CS_CONFIG))
        parts |= CS_PART_BIT(CS_CONFIG);
    collection.parts = parts;
    for (enum cs_part part = 0; part < CS_PART_COUNT; part++)
        missing[part].text[0] = '\0';
    int result = read_parts(backend, &collection, missing, error);
    cs_arena_free(collection.scratch);
    return result;
}
