/* The store is one image, written whole. Notes beside it spare accounting repeated queries:
 *   asked   the last answer; its number is the seconds that it went back, and its text why
 *           accounting is absent
 *   failed  the last outage; its number is the seconds that were waited, and its text the cause
 *   ended   a job was seen to end since that answer, which only advice may then rest on */
#include "clusterstat/history/history.h"

#include <stdlib.h>
#include <unistd.h>

#include "clusterstat/base/map.h"
#include "clusterstat/base/text.h"
#include "clusterstat/cache/cache_dir.h"

enum {
    /* Seconds. Records reach accounting late, and its clock is not ours. */
    OVERLAP = 15 * CS_MINUTE,
    BETWEEN_QUERIES = 5,
    AFTER_OUTAGE = 5 * CS_MINUTE, /* for an optional query */
    LONGEST_GAP = 7 * CS_DAY      /* that is asked about only to keep the store without gaps */
};

struct store {
    struct cs_arena *arena;
    const struct cs_history_order *order;
    struct cs_cache_dir dir;
    struct cs_history history;
};

/* Some schedulers give no end for a job that never ran. */
static int64_t end_of(const struct cs_life *life)
{
    return life->ended ? life->ended : CS_MAX(life->started, life->submitted);
}

static int last_first(const void *left, const void *right)
{
    const struct cs_life *a = left, *b = right;
    if (end_of(a) != end_of(b))
        return end_of(a) > end_of(b) ? -1 : 1;
    return cs_natural_compare(b->id, a->id);
}

/* The jobs of one id, which may have been reused. */
struct namesake {
    const struct cs_life *life;
    const struct namesake *next;
};

static void index_life(struct cs_arena *arena, struct cs_map *by_id, const struct cs_life *life)
{
    void **slot = cs_map_slot(arena, by_id, life->id);
    struct namesake *first = CS_NEW(arena, struct namesake, 1);
    *first = (struct namesake){life, *slot};
    *slot = first;
}

/* A requeue may change the time of submission, so an equal end tells the same job too. */
static const struct cs_life *find_same(const struct cs_map *by_id, const struct cs_life *life)
{
    for (const struct namesake *each = cs_map_get(by_id, life->id); each; each = each->next)
        if (each->life->submitted == life->submitted || end_of(each->life) == end_of(life))
            return each->life;
    return NULL;
}

/* Accounting may not keep the form of a request, which the scheduler showed while it had the job.
 * `by_id` has the jobs of `added`. */
static void keep_natives(struct cs_arena *scratch, struct cs_lives known,
                         const struct cs_map *by_id, struct cs_lives added)
{
    struct cs_map replaced = {0};
    CS_EACH (life, known)
        if (life->native && find_same(by_id, life))
            index_life(scratch, &replaced, life);
    CS_EACH (life, added) {
        const struct cs_life *old = life->native ? NULL : find_same(&replaced, life);
        if (old)
            life->native = old->native;
    }
}

struct cs_lives cs_history_merge(struct cs_arena *arena, struct cs_lives known,
                                 struct cs_lives fresh)
{
    struct cs_arena *scratch = cs_arena_new();
    struct cs_lives added = {0},
                    all = {CS_NEW(arena, struct cs_life, known.count + fresh.count), 0};
    struct cs_map by_id = {0};
    CS_EACH (life, fresh)
        if (life->ending && !find_same(&by_id, life)) {
            *CS_PUSH_MOVING(scratch, added) = *life;
            index_life(scratch, &by_id, life);
        }
    CS_SORT(added, last_first);
    keep_natives(scratch, known, &by_id, added);
    size_t next = 0;
    CS_EACH (life, known) {
        while (next < added.count && last_first(&added.at[next], life) < 0)
            all.at[all.count++] = added.at[next++];
        if (!find_same(&by_id, life))
            all.at[all.count++] = *life;
    }
    while (next < added.count)
        all.at[all.count++] = added.at[next++];
    cs_arena_free(scratch);
    return all;
}

static struct cs_lives ended_since(struct cs_lives lives, int64_t since)
{
    size_t count = 0;
    while (count < lives.count && end_of(&lives.at[count]) >= since)
        count++;
    return (struct cs_lives){lives.at, count};
}

/* Those of a reading that are not stored, or that it tells more of. Without accounting it may know
 * less of a job than the store does. */
static struct cs_lives news_in(const struct store *store, const struct cs_life_reading *reading)
{
    struct cs_arena *arena = store->arena;
    int64_t oldest = CS_MAX_TIME;
    CS_EACH (life, reading->lives)
        oldest = CS_MIN(oldest, end_of(life));
    struct cs_lives overlap = ended_since(store->history.lives, oldest), news = {0};
    struct cs_map by_id = {0};
    CS_EACH (life, overlap)
        index_life(arena, &by_id, life);
    CS_EACH (life, reading->lives) {
        const struct cs_life *old = find_same(&by_id, life);
        if (life->ending &&
            (!old || end_of(life) > end_of(old) ||
             (!reading->no_accounting &&
              (life->ending != old->ending || life->used.memory > old->used.memory ||
               life->used.cpu_seconds > old->used.cpu_seconds))))
            *CS_PUSH_MOVING(arena, news) = *life;
    }
    return news;
}

static const char *name_of(const struct store *store, const char *suffix)
{
    return cs_format(store->arena, "%s.%s", store->order->file, suffix);
}

/* A file that is damaged or of another version leaves the history empty, to be read anew. */
static void load(struct store *store)
{
    struct cs_error unused;
    int fd = cs_cache_dir_open_file(&store->dir, store->order->file);
    if (fd < 0)
        return;
    cs_store_read_history(fd, store->arena, &store->history, &unused);
    close(fd);
}

static bool save(const struct store *store)
{
    struct cs_arena *scratch = cs_arena_new();
    struct cs_error unused;
    struct cs_image image;
    bool saved = cs_store_encode_history(scratch, &store->history, &image, &unused) == 0 &&
                 cs_cache_dir_put(&store->dir, store->order->file, image) == 0;
    cs_arena_free(scratch);
    return saved;
}

static bool is_full(const struct store *store)
{
    return store->order->file && store->history.lives.count >= CS_HISTORY_MOST_JOBS;
}

static bool reaches_back(const struct store *store)
{
    return store->history.until && (store->history.since <= store->order->since || is_full(store));
}

/* False where the store should have been written, and could not be. */
static bool take_in(struct store *store, const struct cs_life_reading *reading, int64_t from)
{
    struct cs_history *history = &store->history;
    const struct cs_history before = *history;
    struct cs_lives news = news_in(store, reading);
    if (news.count)
        history->lives = cs_history_merge(store->arena, history->lives, news);
    if (is_full(store))
        history->lives.count = CS_HISTORY_MOST_JOBS;
    if (!reading->no_accounting) {
        history->since = before.until ? CS_MIN(before.since, from) : from;
        history->until = store->order->now;
    }
    /* A large store is not written again only to move its end by a few minutes. */
    bool is_changed = news.count || history->since != before.since ||
                      llabs(history->until - before.until) > OVERLAP;
    return store->dir.writable && (!is_changed || save(store));
}

static bool is_recent(const struct store *store, struct cs_note note, int64_t seconds)
{
    /* Another run may have left the note while this one waited for its turn. */
    return note.time && llabs(store->order->now - note.time) < seconds;
}

/* Whether the last query stands for this one. If so, the reading says how that went. */
static bool was_just_asked(const struct store *store, struct cs_life_reading *reading)
{
    const struct cs_history_order *order = store->order;
    struct cs_note failed = cs_note_read(&store->dir, store->arena, name_of(store, "failed"));
    if (is_recent(store, failed, order->is_optional ? AFTER_OUTAGE : BETWEEN_QUERIES) &&
        order->patience <= (double)failed.number) {
        reading->no_accounting = failed.text;
        reading->accounting_may_return = true;
        return true;
    }
    struct cs_note asked = cs_note_read(&store->dir, store->arena, name_of(store, "asked"));
    if (!is_recent(store, asked, BETWEEN_QUERIES) ||
        (!order->is_optional &&
         cs_note_read(&store->dir, store->arena, name_of(store, "ended")).time))
        return false;
    reading->no_accounting = asked.text && *asked.text ? asked.text : NULL;
    return reading->no_accounting ? asked.time - asked.number <= order->since : reaches_back(store);
}

static void update(struct store *store, struct cs_life_reading *reading)
{
    const struct cs_history_order *order = store->order;
    int64_t from = order->since;
    if (store->history.until < from - LONGEST_GAP && !is_full(store))
        store->history.since = store->history.until = 0;
    if (reaches_back(store))
        from = CS_MIN(store->history.until, order->now) - OVERLAP;
    else if (store->history.until)
        from = CS_MIN(from, store->history.until - OVERLAP);
    /* Before the query, so that a job which ends during it leaves the note again. */
    if (store->dir.writable) {
        cs_cache_dir_remove(&store->dir, name_of(store, "asked"));
        cs_cache_dir_remove(&store->dir, name_of(store, "ended"));
    }
    *reading = (struct cs_life_reading){0};
    struct cs_error error;
    if (order->ask(order->context, from, store->arena, reading, &error) < 0)
        *reading = (struct cs_life_reading){.no_accounting = cs_copy(store->arena, error.text),
                                            .accounting_may_return = true};
    if (!take_in(store, reading, from))
        return;
    struct cs_note note = {order->now, CS_MAX(order->now - order->since, 0),
                           reading->no_accounting};
    if (reading->accounting_may_return)
        note.number = (int64_t)(order->patience + 0.999);
    else
        cs_cache_dir_remove(&store->dir, name_of(store, "failed"));
    cs_note_write(&store->dir, name_of(store, reading->accounting_may_return ? "failed" : "asked"),
                  note);
}

static struct store open_store(struct cs_arena *arena, const struct cs_history_order *order)
{
    struct store store = {.arena = arena, .order = order, .dir = {.fd = -1}};
    if (order->file)
        store.dir = cs_cache_dir_private(arena);
    return store;
}

struct cs_lives cs_history_stored(struct cs_arena *arena, const struct cs_history_order *order)
{
    struct store store = open_store(arena, order);
    load(&store);
    cs_cache_dir_close(&store.dir);
    return ended_since(store.history.lives, order->since);
}

void cs_history_note_ending(struct cs_arena *arena, const struct cs_history_order *order)
{
    struct store store = open_store(arena, order);
    if (store.dir.writable)
        cs_note_write(&store.dir, name_of(&store, "ended"), (struct cs_note){.time = order->now});
    cs_cache_dir_close(&store.dir);
}

int cs_history_read(struct cs_arena *arena, const struct cs_history_order *order,
                    struct cs_life_reading *reading, struct cs_error *error)
{
    struct store store = open_store(arena, order);
    /* A user's terminals and scripts take turns, so that they share one query. */
    int lock_file =
        store.dir.writable ? cs_lock_file_open(&store.dir, name_of(&store, "lock")) : -1;
    cs_lock_wait(lock_file, 0, order->patience);
    load(&store);
    *reading = (struct cs_life_reading){0};
    if (!store.dir.writable || !was_just_asked(&store, reading))
        update(&store, reading);
    if (lock_file >= 0)
        close(lock_file);
    cs_cache_dir_close(&store.dir);

    reading->lives = ended_since(store.history.lives, order->since);
    if (is_full(&store) && reading->lives.count == store.history.lives.count)
        cs_names_add(arena, &reading->warnings,
                     cs_format(arena, "only the last %d jobs are kept; --no-cache asks for all",
                               CS_HISTORY_MOST_JOBS));
    if (reading->accounting_may_return && !reading->lives.count)
        return cs_fail(error, "%s", reading->no_accounting);
    return 0;
}
