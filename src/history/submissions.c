/* The record is one image, written whole. The note "asked" beside it has the time of the last
 * reading of accounting, and as its text why that told nothing. In a shared directory, its number
 * is 1 if not everybody may read accounting: each viewer then keeps a record of their own. */
#include "clusterstat/history/submissions.h"

#include <stdlib.h>
#include <unistd.h>

#include "clusterstat/cache/cache_dir.h"

enum {
    /* Seconds. */
    OVERLAP = 15 * CS_MINUTE, /* records reach accounting late, and its clock is not ours */
    WINDOW = 12 * CS_HOUR,    /* the most that the first query of a reading asks for */
    WINDOW_AFTER_FAILURE = CS_HOUR,
    WIDEST_SLICE = 7 * CS_DAY,
    SLICE_JOBS = 10000 /* that the second query, for older jobs, is meant to bring */
};

struct store {
    struct cs_arena *arena;
    const struct cs_submissions_order *order;
    struct cs_cache_place place;
    bool is_shared;
    struct cs_note asked;
    struct cs_wait_record record;
};

static const char *name_of(const struct store *store, const char *suffix)
{
    return cs_format(store->arena, "%s.%s", store->place.name, suffix);
}

static bool is_private(const struct store *store)
{
    return store->is_shared && store->asked.number;
}

/* A file that is damaged or of another version leaves the record empty, to be read anew. */
static void load(struct store *store)
{
    struct cs_error unused;
    int fd = is_private(store) ? -1 : cs_cache_dir_open_file(&store->place.dir, store->place.name);
    if (fd < 0)
        return;
    cs_store_read_waits(fd, store->arena, &store->record, &unused);
    close(fd);
}

static void save(const struct store *store)
{
    struct cs_arena *scratch = cs_arena_new();
    struct cs_error unused;
    struct cs_image image;
    if (cs_store_encode_waits(scratch, &store->record, &image, &unused) == 0)
        cs_cache_dir_put(&store->place.dir, store->place.name, image);
    cs_arena_free(scratch);
}

static int ask(struct store *store, struct cs_collection *collection, int64_t since, int64_t until,
               struct cs_error *error)
{
    struct cs_submissions ended = {0};
    cs_source_forget(collection->source);
    if (store->order->backend->life_ops->read_submissions(collection, since, until, store->arena,
                                                          &ended, error) < 0)
        return -1;
    cs_wait_record_add(store->arena, &store->record, ended, store->order->now);
    return 0;
}

/* Goes one slice further back, as far as the span that was read `before` a long pause. */
static void ask_for_older(struct store *store, struct cs_collection *collection,
                          const struct cs_wait_record *before)
{
    struct cs_wait_record *record = &store->record;
    int64_t now = store->order->now, oldest = now - CS_SUBMISSIONS_SPAN, jobs = 1;
    CS_EACH (job, record->ended)
        jobs += job->ended >= record->since;
    if (record->since <= oldest || record->ended.count == CS_MOST_SUBMISSIONS)
        return;
    int64_t width = CS_MIN((now - record->since) * SLICE_JOBS / jobs, WIDEST_SLICE);
    int64_t from = CS_MAX(record->since - width, oldest);
    bool joins = before->until < record->since + OVERLAP && before->until - OVERLAP >= from;
    struct cs_error unused;
    if (ask(store, collection, joins ? before->until - OVERLAP : from, record->since, &unused) < 0)
        record->since = oldest; /* it is not tried again: the record grows with time */
    else
        record->since = joins ? before->since : from;
}

/* Gives why accounting told nothing, or NULL. */
static const char *read_accounting(struct store *store, struct cs_collection *collection)
{
    struct cs_wait_record *record = &store->record;
    const struct cs_wait_record before = *record;
    int64_t now = store->order->now, resumed = CS_MIN(before.until, now) - OVERLAP;
    bool has_failed = store->asked.text && *store->asked.text;
    int64_t from = CS_MAX(resumed, now - (has_failed ? WINDOW_AFTER_FAILURE : WINDOW));
    double began = cs_monotonic_seconds();
    struct cs_error error;
    if (ask(store, collection, from, 0, &error) < 0)
        return cs_copy(store->arena, error.text);
    record->since = from == resumed ? before.since : from;
    record->until = now;
    if (cs_monotonic_seconds() - began < store->order->cache->source.timeout / 4)
        ask_for_older(store, collection, &before);
    return NULL;
}

/* Whether what accounting tells may go into this store. In an outage the last verdict stands for
 * what is there, and nothing is added. */
static bool may_keep(struct store *store, struct cs_collection *collection)
{
    const struct cs_life_ops *ops = store->order->backend->life_ops;
    if (!store->is_shared)
        return true;
    enum cs_readers readers = ops->find_readers ? ops->find_readers(collection) : CS_ALL_READ;
    if (readers != CS_READERS_UNKNOWN || !store->asked.time)
        store->asked.number = readers != CS_ALL_READ;
    return readers == CS_ALL_READ;
}

static void update(struct store *store)
{
    const struct cs_cache_dir *dir = &store->place.dir;
    struct cs_snapshot view = *store->order->snapshot;
    struct cs_error error;
    /* This note stands if the run is killed. */
    struct cs_note note = {store->order->now, store->asked.number, store->asked.text};
    if (dir->writable && cs_note_write(dir, name_of(store, "asked"), note) < 0 && store->is_shared)
        return;
    struct cs_collection collection = {
        .source = cs_source_live(&store->order->cache->source, &error),
        .snapshot = &view,
        .options = store->order->cache->collect,
        .scratch = cs_arena_new(),
    };
    store->asked.text = collection.source && may_keep(store, &collection)
                            ? read_accounting(store, &collection)
                            : "it is not known who may read accounting";
    store->asked.time = note.time;
    cs_arena_free(collection.scratch);
    cs_source_free(collection.source);
    if (is_private(store)) {
        store->asked.text = NULL;
        cs_cache_dir_remove(dir, store->place.name);
    }
    cs_note_write(dir, name_of(store, "asked"), store->asked);
}

/* Nobody waits for the lock: its holder's work serves the next run. */
static void use(struct store *store)
{
    const struct cs_submissions_order *order = store->order;
    const struct cs_cache_dir *dir = &store->place.dir;
    int lock_file = dir->writable ? cs_lock_file_open(dir, name_of(store, "lock")) : -1;
    bool may_update = cs_snapshot_has(order->snapshot, CS_JOB_LIST) &&
                      (dir->writable ? cs_lock_take(lock_file, 0) != CS_LOCK_BUSY
                                     : !store->is_shared); /* without a cache, each run asks */
    store->asked = cs_note_read(dir, store->arena, name_of(store, "asked"));
    load(store);
    int64_t period = order->cache->config_ttl ? order->cache->config_ttl : CS_DEFAULT_CONFIG_TTL;
    bool is_due = may_update && llabs(order->now - store->asked.time) >= period;
    bool is_changed = may_update && (is_due || !is_private(store)) &&
                      cs_wait_record_observe(store->arena, &store->record, order->snapshot);
    if (is_due)
        update(store);
    if ((is_due || is_changed) && dir->writable && !is_private(store))
        save(store);
    if (lock_file >= 0)
        close(lock_file);
}

struct cs_submissions cs_submissions_read(struct cs_arena *arena,
                                          const struct cs_submissions_order *order,
                                          const char **no_accounting)
{
    struct store shared = {.arena = arena, .order = order, .is_shared = true};
    struct store own = {.arena = arena, .order = order}, *store = &shared;
    cs_cache_places(order->cache, order->backend, arena, CS_CACHE_SUBMISSIONS, &shared.place,
                    &own.place);
    const struct cs_cache_dir *dir = &shared.place.dir;
    bool is_restricted = order->snapshot->info[CS_JOB_LIST].restricted != NULL;
    if (dir->fd >= 0 && !is_restricted && !order->cache->private_jobs)
        use(&shared);
    if ((!shared.asked.time || is_private(&shared)) && !(order->is_feed && dir->path))
        use(store = &own);
    cs_cache_dir_close(&shared.place.dir);
    cs_cache_dir_close(&own.place.dir);
    *no_accounting = store->asked.text && *store->asked.text ? store->asked.text : NULL;
    return cs_wait_record_join(arena, &store->record, order->snapshot);
}

struct cs_submissions cs_submissions_ask(struct cs_arena *arena, const struct cs_backend *backend,
                                         struct cs_collection *collection,
                                         const char **no_accounting)
{
    struct cs_wait_record record = {0};
    struct cs_submissions ended = {0};
    struct cs_error error;
    int64_t now = cs_source_now(collection->source);
    *no_accounting = NULL;
    if (backend->life_ops->read_submissions(collection, now - WINDOW, 0, arena, &ended, &error) < 0)
        *no_accounting = cs_copy(arena, error.text);
    else
        cs_wait_record_add(arena, &record, ended, now);
    return cs_wait_record_join(arena, &record, collection->snapshot);
}
