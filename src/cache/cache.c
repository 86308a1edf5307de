/* The viewer's side: load what is there, have refreshed what is not fresh, and wait if need be. */
#include <errno.h>
#include <poll.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "refresher.h"

enum {
    POLL_MILLISECONDS = 20,
    MOST_DEATHS = 3 /* of its refreshers, before a viewer gives up */
};

/* For the refresher to say why it failed, which it learns only at the deadline. */
static const double last_words_seconds = 0.4;

struct visit {
    struct cs_shelf shelf;
    struct cs_cache_request request;
    struct cs_snapshot *snapshot;
    struct cs_names *warnings;
    double deadline;
    unsigned open;                      /* the parts that are not settled yet */
    const char *reasons[CS_PART_COUNT]; /* why a settled part is stale or absent */
    int deaths;
};

static void settle(struct visit *visit, unsigned parts, const char *reason)
{
    for (enum cs_part part = 0; part < CS_PART_COUNT; part++)
        if (parts & visit->open & CS_PART_BIT(part))
            visit->reasons[part] = cs_intern(visit->shelf.arena, reason);
    visit->open &= ~parts;
}

static unsigned absent_parts(const struct visit *visit)
{
    unsigned absent = 0;
    for (enum cs_part part = 0; part < CS_PART_COUNT; part++)
        if (!cs_snapshot_has(visit->snapshot, part))
            absent |= CS_PART_BIT(part);
    return absent;
}

static void warn_of_place(struct visit *visit, enum cs_side side, const char *problem)
{
    const char *instead =
        side == CS_SHARED ? "using the private cache" : "asking the scheduler each time";
    cs_names_add_once(visit->shelf.arena, visit->warnings,
                      cs_format(visit->shelf.arena, "cache directory %s: %s; %s",
                                visit->shelf.places[side].path, problem, instead));
}

static void give_up_place(struct visit *visit, enum cs_side side, int cause)
{
    struct cs_place *place = &visit->shelf.places[side];
    place->writable = false;
    place->problem = cs_format(visit->shelf.arena, "cannot lock or write (%s)", strerror(cause));
    cs_place_close(place);
    warn_of_place(visit, side, place->problem);
}

/* Whether whoever holds the shared lock is overdue, so that waiting for them has no end. */
static bool is_abandoned(const struct visit *visit)
{
    const struct cs_shelf *shelf = &visit->shelf;
    int64_t began = shelf->seen[CS_SHARED].time;
    return began && time(NULL) - began > 2 * cs_shelf_period(shelf, CS_SHARED) +
                                             (int64_t)shelf->options->source.timeout;
}

static enum cs_side side_for(struct visit *visit, enum cs_part part)
{
    const struct cs_shelf *shelf = &visit->shelf;
    const struct cs_place *shared = &shelf->places[CS_SHARED];
    if (shared->fd < 0 ||
        (!(visit->request.is_feed && shared->owned) && cs_shelf_is_private(shelf, part)))
        return CS_OWN;
    /* Where a live feed has failed, its readers take its word for it. */
    return shared->writable || (cs_shelf_is_fed(shelf) && cs_shelf_failure(shelf, CS_SHARED, part))
               ? CS_SHARED
               : CS_OWN;
}

/* Settles the parts that are fresh, or whose refresh has just failed. */
static void look(struct visit *visit, bool take_fresh)
{
    struct cs_shelf *shelf = &visit->shelf;
    if (shelf->backend) {
        visit->snapshot->scheduler = shelf->backend->name;
        visit->snapshot->scheduler_title = shelf->backend->title;
    }
    for (enum cs_part part = 0; take_fresh && part < CS_PART_COUNT; part++) {
        if (!(visit->open & CS_PART_BIT(part)))
            continue;
        if (cs_shelf_load(shelf, visit->snapshot, part)) {
            settle(visit, CS_PART_BIT(part), NULL);
            continue;
        }
        const char *failure = cs_shelf_failure(shelf, side_for(visit, part), part);
        /* Nothing can be read without the configuration. */
        if (failure)
            settle(visit,
                   part == CS_CONFIG && absent_parts(visit) & CS_PART_BIT(part) ? CS_ALL_PARTS
                                                                                : CS_PART_BIT(part),
                   failure);
    }
}

static void ask_directly(struct visit *visit)
{
    const struct cs_cache_options *options = visit->shelf.options;
    const struct cs_backend *backend = visit->shelf.backend;
    struct cs_source_options source_options = options->source;
    struct cs_error error, missing[CS_PART_COUNT];
    source_options.timeout = visit->request.patience;
    struct cs_source *source = cs_source_live(&source_options, &error);
    struct cs_snapshot *fresh = cs_snapshot_new();
    if (source && !backend)
        backend = cs_backend_detect(source, &error);
    if (backend) {
        visit->snapshot->scheduler = backend->name;
        visit->snapshot->scheduler_title = backend->title;
    }
    if (source && backend &&
        cs_backend_collect(backend, source, &options->collect, visit->open | CS_PART_BIT(CS_HOSTS),
                           fresh, missing, &error) == 0) {
        for (enum cs_part part = 0; part < CS_PART_COUNT; part++) {
            if (cs_snapshot_has(fresh, part))
                cs_part_move(visit->snapshot, fresh, part);
            settle(visit, CS_PART_BIT(part), *missing[part].text ? missing[part].text : NULL);
        }
    }
    settle(visit, CS_ALL_PARTS, visit->open ? error.text : NULL);
    cs_snapshot_free(fresh);
    cs_source_free(source);
}

static bool is_readable_in_time(const struct visit *visit, int fd)
{
    struct pollfd wanted = {.fd = fd, .events = POLLIN};
    int ready;
    do {
        double left = visit->deadline + last_words_seconds - cs_monotonic_seconds();
        ready = poll(&wanted, 1, left > 0 ? (int)(left * 1000) : 0);
    } while (ready < 0 && errno == EINTR);
    return ready > 0;
}

static void run_out_of_time(struct visit *visit)
{
    settle(visit, CS_ALL_PARTS,
           cs_format(visit->shelf.arena, "the scheduler did not answer within %g s",
                     visit->request.patience));
}

/* The previous snapshot serves meanwhile; only a viewer who has none waits. */
static void wait_for_others(struct visit *visit, enum cs_side side, unsigned busy)
{
    struct cs_shelf *shelf = &visit->shelf;
    unsigned absent = busy & visit->open & absent_parts(visit);
    if (!absent && !visit->request.is_feed) {
        settle(visit, busy, CS_BEING_REFRESHED);
        return;
    }
    enum cs_lock lock = !shelf->backend                             ? CS_LOCK_DETECTION
                        : (absent ? absent : busy) & CS_STATE_PARTS ? CS_LOCK_STATE
                                                                    : CS_LOCK_JOBS;
    int fd = cs_lock_file_open(&shelf->places[side], cs_shelf_name(shelf, side, "lock"));
    do
        poll(NULL, 0, POLL_MILLISECONDS);
    while (fd >= 0 && cs_lock_is_held(fd, lock) && cs_monotonic_seconds() < visit->deadline);
    if (fd >= 0)
        close(fd);
}

static void take_results(struct visit *visit, const struct cs_refresh_report *report, int fd)
{
    struct cs_shelf *shelf = &visit->shelf;
    struct cs_error error;
    struct cs_snapshot *unstored = report->unstored ? cs_store_read_snapshot(fd, &error) : NULL;
    if (*report->scheduler)
        cs_shelf_select(shelf, cs_backend_find(report->scheduler));
    look(visit, false);
    for (enum cs_part part = 0; part < CS_PART_COUNT; part++) {
        if (report->failed & CS_PART_BIT(part))
            settle(visit, CS_PART_BIT(part), report->failures[part].text);
        if (!(report->refreshed & visit->open & CS_PART_BIT(part)))
            continue;
        /* What was collected for us counts as fresh, however long that took. */
        if (unstored)
            cs_part_move(visit->snapshot, unstored, part);
        else
            cs_shelf_load(shelf, visit->snapshot, part);
        if (cs_snapshot_has(visit->snapshot, part))
            settle(visit, CS_PART_BIT(part), NULL);
    }
    cs_snapshot_free(unstored);
    for (int side = 0; side < CS_SIDE_COUNT; side++)
        if (report->causes[side])
            give_up_place(visit, side, report->causes[side]);
}

static void refresh(struct visit *visit, struct cs_refresh_order order)
{
    struct cs_refresh_report report;
    bool overdue = order.side == CS_SHARED && is_abandoned(visit);
    int fd = cs_refresher_start(&visit->shelf, order);
    if (fd < 0) {
        ask_directly(visit);
        return;
    }
    if (!is_readable_in_time(visit, fd)) {
        look(visit, true); /* the hosts are stored before the jobs */
        run_out_of_time(visit);
    } else if (!cs_refresher_read(fd, &report)) {
        if (++visit->deaths == MOST_DEATHS)
            settle(visit, CS_ALL_PARTS, "the refresh was interrupted");
    } else {
        take_results(visit, &report, fd);
        if (report.busy && overdue && is_abandoned(visit) && visit->deaths++)
            give_up_place(visit, CS_SHARED, EBUSY);
        else if (report.busy && overdue)
            poll(NULL, 0, 10 * POLL_MILLISECONDS); /* a new holder leaves a note at once */
        else if (report.busy)
            wait_for_others(visit, order.side, report.busy);
        else if (visit->request.is_feed && !report.causes[order.side])
            look(visit, true);
    }
    close(fd);
}

static struct cs_refresh_order next_order(struct visit *visit)
{
    struct cs_refresh_order order = {.is_feed = visit->request.is_feed};
    for (enum cs_part part = 0; part < CS_PART_COUNT; part++) {
        if (!(visit->open & CS_PART_BIT(part)))
            continue;
        enum cs_side side = side_for(visit, part);
        if (!order.parts)
            order.side = side;
        if (side == order.side)
            order.parts |= CS_PART_BIT(part);
    }
    return order;
}

static void warn_of_shared_place(struct visit *visit)
{
    const struct cs_shelf *shelf = &visit->shelf;
    const struct cs_place *shared = &shelf->places[CS_SHARED];
    const char *feed_trouble = cs_shelf_feed_trouble(shelf);
    if (!shared->path || shared->writable)
        return;
    if (shared->fd < 0 || visit->request.is_feed)
        warn_of_place(visit, CS_SHARED, shared->problem);
    else if (feed_trouble)
        warn_of_place(visit, CS_SHARED, feed_trouble);
}

static void use_cache(struct visit *visit)
{
    struct cs_shelf *shelf = &visit->shelf;
    cs_shelf_recall(shelf);
    warn_of_shared_place(visit);
    for (bool first = true;; first = false) {
        look(visit, !(first && visit->request.is_feed));
        if (visit->request.stored_only)
            settle(visit, CS_ALL_PARTS, CS_BEING_REFRESHED);
        if (!visit->open)
            return;
        struct cs_refresh_order order = next_order(visit);
        const struct cs_place *place = &shelf->places[order.side];
        if (!first && cs_monotonic_seconds() >= visit->deadline) {
            run_out_of_time(visit);
        } else if (place->writable) {
            refresh(visit, order);
        } else {
            warn_of_place(visit, order.side, place->problem);
            ask_directly(visit);
        }
        if (shelf->backend)
            cs_shelf_select(shelf, shelf->backend);
        else
            cs_shelf_recall(shelf);
    }
}

static int conclude(const struct visit *visit, struct cs_error *error)
{
    struct cs_snapshot *snapshot = visit->snapshot;
    for (enum cs_part part = 0; part < CS_PART_COUNT; part++) {
        const char *reason = visit->reasons[part];
        bool is_optional = part == CS_ACCESS || (part == CS_JOB_LIST && visit->request.stored_only);
        if (reason && cs_snapshot_has(snapshot, part))
            snapshot->info[part].stale = cs_intern(snapshot->info[part].arena, reason);
        else if (reason && !is_optional)
            return cs_fail(error, "%s", reason);
    }
    if (visit->reasons[CS_ACCESS] && !cs_snapshot_has(snapshot, CS_ACCESS))
        cs_names_add(visit->shelf.arena, visit->warnings,
                     cs_format(visit->shelf.arena, "access and quotas are not known: %s",
                               visit->reasons[CS_ACCESS]));
    return 0;
}

int cs_cache_fill(const struct cs_cache_options *options, struct cs_cache_request request,
                  struct cs_snapshot *snapshot, struct cs_arena *arena, struct cs_names *warnings,
                  struct cs_error *error)
{
    if (request.patience <= 0 || request.patience > options->source.timeout)
        request.patience = options->source.timeout;
    struct visit visit = {
        .shelf = {.arena = arena, .options = options, .backend = options->backend},
        .request = request,
        .snapshot = snapshot,
        .warnings = warnings,
        .deadline = cs_monotonic_seconds() + request.patience,
    };
    visit.open = request.parts | (absent_parts(&visit) & CS_PART_BIT(CS_CONFIG));
    if (options->disabled && request.stored_only)
        return cs_fail(error, "the cache is not in use");
    if (options->disabled) {
        ask_directly(&visit);
        return conclude(&visit, error);
    }
    visit.shelf = cs_shelf_open(arena, options);
    use_cache(&visit);
    cs_shelf_close(&visit.shelf);
    const struct cs_place *target = &visit.shelf.places[options->shared_dir ? CS_SHARED : CS_OWN];
    if (request.is_feed && !target->writable)
        return cs_fail(error, "%s was not refreshed: %s", target->path, target->problem);
    return conclude(&visit, error);
}
