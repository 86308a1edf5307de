#include "refresher.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    OVERTIME = 10 /* seconds past the deadline, to parse and write, before the process is ended */
};

struct refresher {
    struct cs_cache_files *files;
    struct cs_refresh_order order;
    struct cs_refresh_report report;
    struct cs_source *source;
    struct cs_snapshot *snapshot;
    unsigned due;    /* the parts whose locks it holds */
    bool is_patient; /* nobody waits, so optional queries get their time too */
    int lock_file, report_fd;
};

static const struct cs_cache_dir *dir_of(const struct refresher *refresher)
{
    return &refresher->files->dirs[refresher->order.side];
}

static double deadline_of(const struct cs_cache_files *files)
{
    return CS_MAX(files->options->source.timeout, CS_REFRESH_DEADLINE);
}

static int open_lock_file(const struct refresher *refresher)
{
    return cs_lock_file_open(dir_of(refresher),
                             cs_cache_file_name(refresher->files, refresher->order.side, "lock"));
}

static bool take_lock(struct refresher *refresher, enum cs_lock lock, unsigned parts)
{
    enum cs_lock_result result = cs_lock_take(refresher->lock_file, lock);
    if (result == CS_LOCK_BUSY)
        refresher->report.busy |= parts;
    if (result == CS_LOCK_BROKEN)
        refresher->report.causes[refresher->order.side] = errno;
    return result == CS_LOCK_TAKEN;
}

/* False if the shared directory will not take it. The viewer then turns to the private cache before
 * the scheduler is asked, so that the scheduler found and any failure are remembered there. */
static bool note_seen(struct refresher *refresher)
{
    const struct cs_cache_files *files = refresher->files;
    enum cs_side side = refresher->order.side;
    struct cs_note note = {time(NULL),
                           cs_cache_period_to_record(files, side, refresher->order.is_feed), NULL};
    if (dir_of(refresher)->mode == CS_CACHE_FED)
        cs_note_write(dir_of(refresher), files->commands_note,
                      (struct cs_note){.time = note.time, .text = files->command_home});
    if (cs_note_write(dir_of(refresher), cs_cache_file_name(files, side, "seen"), note) == 0 ||
        side == CS_OWN)
        return true;
    refresher->report.causes[side] = errno;
    return false;
}

/* What failed only for this user's settings, commands or patience must not stop the others. */
static void fail_parts(struct refresher *refresher, unsigned parts, const char *why)
{
    bool lacked_commands = false, said_anything = false;
    int64_t timeout = 0;
    const struct cs_answer *answer;
    for (size_t i = 0; refresher->source && (answer = cs_source_answer(refresher->source, i));
         i++) {
        lacked_commands = lacked_commands || answer->outcome == CS_NOT_FOUND;
        said_anything = said_anything || (answer->outcome != CS_NOT_FOUND &&
                                          (answer->outcome != CS_EXITED || answer->status));
        if (answer->outcome == CS_TIMED_OUT)
            timeout = (int64_t)deadline_of(refresher->files);
    }
    for (enum cs_part part = 0; part < CS_PART_COUNT; part++) {
        if (!(parts & CS_PART_BIT(part)))
            continue;
        refresher->report.failed |= CS_PART_BIT(part);
        cs_fail(&refresher->report.failures[part], "%s", why);
        bool is_personal = refresher->order.side == CS_SHARED && !timeout && refresher->snapshot &&
                           refresher->snapshot->info[part].restricted;
        if (!is_personal && (said_anything || !lacked_commands))
            cs_note_write(
                dir_of(refresher),
                cs_cache_part_name(refresher->files, refresher->order.side, part, "failed"),
                (struct cs_note){time(NULL), timeout, why});
    }
}

static void report_late_command(void *context, const char *why)
{
    const struct refresher *refresher = context;
    struct cs_refresh_report report = {0};
    cs_fail(&report.late, "%s", why);
    cs_write_all(refresher->report_fd, (struct cs_image){&report, sizeof report});
}

static bool open_source(struct refresher *refresher, struct cs_error *error)
{
    struct cs_source_options options = refresher->files->options->source;
    options.deadline = deadline_of(refresher->files);
    options.on_late = report_late_command;
    options.context = refresher;
    if (refresher->is_patient)
        options.timeout = options.deadline;
    if (!refresher->source)
        refresher->source = cs_source_live(&options, error);
    return refresher->source != NULL;
}

/* The detection lock is kept until the backend's own are taken and its note is written. */
static bool detect(struct refresher *refresher)
{
    struct cs_cache_files *files = refresher->files;
    struct cs_error error;
    refresher->lock_file = open_lock_file(refresher);
    if (!take_lock(refresher, CS_LOCK_DETECTION, refresher->order.parts))
        return false;
    cs_cache_files_recall(files);
    if (files->backend)
        return true;
    if (!refresher->order.is_feed && cs_cache_failure(files, refresher->order.side, CS_CONFIG))
        return false;
    const struct cs_backend *backend =
        open_source(refresher, &error) ? cs_backend_detect(refresher->source, &error) : NULL;
    if (!backend) {
        fail_parts(refresher, CS_ALL_PARTS, error.text);
        return false;
    }
    cs_cache_files_select(files, backend);
    return note_seen(refresher);
}

static bool put_part(struct refresher *refresher, enum cs_side side, enum cs_part part,
                     struct cs_image image)
{
    const struct cs_cache_dir *dir = &refresher->files->dirs[side];
    if (!dir->writable)
        return false;
    if (cs_cache_dir_put(dir, cs_cache_part_name(refresher->files, side, part, NULL), image) == 0)
        return true;
    refresher->report.causes[side] = errno;
    return false;
}

static bool store(struct refresher *refresher, enum cs_part part, struct cs_image image)
{
    const struct cs_cache_files *files = refresher->files;
    const struct cs_cache_dir *shared = &files->dirs[CS_SHARED];
    bool is_private = refresher->snapshot->info[part].restricted ||
                      (part == CS_JOB_LIST && files->options->private_jobs);
    if (refresher->order.side == CS_SHARED) {
        const char *note = cs_cache_part_name(files, CS_SHARED, part, "private");
        if (is_private) {
            /* What was shared before the site restricted it goes too. */
            cs_cache_dir_remove(shared, cs_cache_part_name(files, CS_SHARED, part, NULL));
            if (part == CS_JOB_LIST)
                cs_cache_dir_remove(shared,
                                    cs_cache_file_name(files, CS_SHARED, CS_CACHE_SUBMISSIONS));
            cs_note_write(shared, note, (struct cs_note){.time = time(NULL)});
        } else if (put_part(refresher, CS_SHARED, part, image)) {
            cs_cache_dir_remove(shared, note);
            cs_cache_dir_remove(&files->dirs[CS_OWN],
                                cs_cache_part_name(files, CS_OWN, part, NULL));
            return true;
        }
    }
    return put_part(refresher, CS_OWN, part, image);
}

static void release_locks_but(const struct refresher *refresher, unsigned parts)
{
    if (!(parts & CS_STATE_PARTS))
        cs_lock_release(refresher->lock_file, CS_LOCK_STATE);
    if (!(parts & CS_JOB_PARTS))
        cs_lock_release(refresher->lock_file, CS_LOCK_JOBS);
    if (!(parts & CS_PART_BIT(CS_ACCESS)))
        cs_lock_release(refresher->lock_file, CS_LOCK_ACCESS);
}

static void publish(struct refresher *refresher, enum cs_part part)
{
    struct cs_arena *arena = cs_arena_new();
    struct cs_image image;
    struct cs_error error;
    refresher->snapshot->info[part].stored_at = time(NULL);
    if (cs_store_encode(arena, refresher->snapshot, part, &image, &error) < 0) {
        fail_parts(refresher, CS_PART_BIT(part), error.text);
    } else {
        refresher->report.refreshed |= CS_PART_BIT(part);
        refresher->report.unstored |= !store(refresher, part, image);
        cs_cache_dir_remove(
            dir_of(refresher),
            cs_cache_part_name(refresher->files, refresher->order.side, part, "failed"));
    }
    cs_arena_free(arena);
}

static void on_part(void *context, enum cs_part part, const char *failure)
{
    struct refresher *refresher = context;
    if (failure)
        fail_parts(refresher, CS_PART_BIT(part), failure);
    else
        publish(refresher, part);
    if (!failure && part == CS_CONFIG && refresher->order.side == CS_SHARED)
        cs_cache_store_loans(refresher->files, refresher->source, refresher->snapshot);
    /* The parts that fail with these two keep their locks until that is noted. */
    if (failure && CS_PART_BIT(part) & CS_STATE_PARTS)
        return;
    refresher->due &= ~CS_PART_BIT(part);
    release_locks_but(refresher, refresher->due);
}

/* Once the locks are held: another process may just have refreshed a part, or failed to. */
static unsigned still_due(struct refresher *refresher, unsigned parts)
{
    const struct cs_cache_files *files = refresher->files;
    enum cs_side side = refresher->order.side;
    bool forced = refresher->order.is_feed && dir_of(refresher)->owned;
    unsigned due = 0;
    for (enum cs_part part = 0; part < CS_PART_COUNT; part++) {
        bool wanted = parts & CS_PART_BIT(part);
        if (!wanted && part != CS_CONFIG && part != CS_HOSTS) /* which the others are read with */
            continue;
        bool fresh = cs_cache_load(files, refresher->snapshot, part);
        /* A feed renews what would go stale before its next run, or is not in its directory. */
        if (forced)
            fresh =
                fresh && cs_cache_header(files, side, part, &(struct cs_store_header){0}) &&
                cs_cache_is_fresh(files, side, part, cs_age_of(&refresher->snapshot->info[part]),
                                  cs_cache_period(files, side) + (part >= CS_HOSTS ? CS_DAY : 0));
        if (wanted &&
            (refresher->is_patient || (!fresh && (forced || !cs_cache_failure(files, side, part)))))
            due |= CS_PART_BIT(part);
    }
    return due;
}

static unsigned take_locks(struct refresher *refresher)
{
    unsigned parts = refresher->order.parts;
    refresher->lock_file = open_lock_file(refresher);
    if (parts & CS_STATE_PARTS && !take_lock(refresher, CS_LOCK_STATE, parts))
        return 0;
    if (parts & CS_JOB_PARTS && !take_lock(refresher, CS_LOCK_JOBS, CS_JOB_PARTS))
        parts &= ~CS_JOB_PARTS;
    if (parts & CS_PART_BIT(CS_ACCESS) &&
        !take_lock(refresher, CS_LOCK_ACCESS, CS_PART_BIT(CS_ACCESS)))
        parts &= ~CS_PART_BIT(CS_ACCESS);
    return parts;
}

static void refresh(struct refresher *refresher)
{
    struct cs_cache_files *files = refresher->files;
    bool detecting = !files->backend;
    if (detecting && !detect(refresher))
        return;
    snprintf(refresher->report.scheduler, sizeof refresher->report.scheduler, "%s",
             files->backend->name);
    int detection_lock = detecting ? refresher->lock_file : -1;
    unsigned locked = take_locks(refresher);
    if (detecting)
        close(detection_lock);
    refresher->snapshot = cs_snapshot_new();
    refresher->snapshot->scheduler = files->backend->name;
    unsigned parts = refresher->due = locked ? still_due(refresher, locked) : 0;
    release_locks_but(refresher, parts);
    if (!parts)
        return;
    /* The configuration decides what is private, so it is read again with the data. */
    unsigned evidence = files->config_restricts ? CS_PART_BIT(CS_CONFIG) : 0;

    /* A scheduler that was only named has not been seen until it answers, and in a private cache
     * not even then: it need not be the one that detection would find. */
    enum cs_side side = refresher->order.side;
    bool seen = files->seen[side].time || !files->options->backend;
    if (seen && !note_seen(refresher))
        return;
    struct cs_collect_options options = files->options->collect;
    options.on_part = on_part;
    options.context = refresher;
    struct cs_error error, missing[CS_PART_COUNT];
    bool is_open = open_source(refresher, &error);
    if (is_open && side == CS_SHARED)
        cs_source_keep(refresher->source, files->backend->privileged_command);
    else if (is_open)
        cs_cache_files_lend(files, refresher->source);
    if (!is_open || cs_backend_collect(files->backend, refresher->source, &options,
                                       parts | evidence, refresher->snapshot, missing, &error) < 0)
        fail_parts(refresher, parts & ~refresher->report.refreshed & ~refresher->report.failed,
                   error.text);
    else if (!seen && side == CS_SHARED)
        note_seen(refresher);
    if (parts & (CS_PART_BIT(CS_CONFIG) | CS_PART_BIT(CS_ACCESS)))
        cs_cache_dir_prune(dir_of(refresher), time(NULL));
}

/* The parts that were stored without a slow optional query, because a viewer was waiting. */
static unsigned slow_parts(const struct refresher *first)
{
    bool timed_out = false;
    const struct cs_answer *answer;
    for (size_t i = 0; first->source && (answer = cs_source_answer(first->source, i)); i++)
        timed_out = timed_out || answer->outcome == CS_TIMED_OUT;
    unsigned parts = 0, refreshed = first->report.refreshed;
    for (enum cs_part part = 0; timed_out && part < CS_PART_COUNT; part++)
        if (refreshed & CS_PART_BIT(part) && first->snapshot->info[part].incomplete)
            parts |= part == CS_CONFIG ? refreshed & ~CS_JOB_PARTS : CS_PART_BIT(part);
    return first->report.unstored ? 0 : parts;
}

static void refresh_patiently(const struct refresher *first, unsigned parts)
{
    if (!parts)
        return;
    struct refresher second = {.files = first->files, .order = first->order, .is_patient = true};
    second.order.parts = parts;
    alarm((unsigned)deadline_of(first->files) + OVERTIME);
    refresh(&second);
    cs_source_free(second.source);
}

/* Otherwise a pipeline that reads the viewer's output would wait for the refresher to end. */
static void close_inherited_files(const struct cs_cache_files *files, int report_fd)
{
    int null = open("/dev/null", O_RDWR);
    for (int fd = 0; fd <= STDERR_FILENO; fd++)
        if (fd != report_fd && fd != files->dirs[CS_SHARED].fd && fd != files->dirs[CS_OWN].fd)
            dup2(null, fd);
    DIR *open_files = opendir("/proc/self/fd");
    for (const struct dirent *entry; open_files && (entry = readdir(open_files));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        if (fd > STDERR_FILENO && fd != report_fd && fd != dirfd(open_files) &&
            fd != files->dirs[CS_SHARED].fd && fd != files->dirs[CS_OWN].fd)
            close(fd);
    }
    if (open_files)
        closedir(open_files);
}

/* Only running out of memory calls exit() here. The viewer would take silence for an accident, and
 * ask the scheduler again. No note is left, since another user may be allowed more memory. */
static void report_no_memory(int status, void *context)
{
    struct refresher *refresher = context;
    struct cs_refresh_report *report = &refresher->report;
    if (report->unstored)
        report->refreshed = 0;
    report->unstored = false;
    for (enum cs_part part = 0; part < CS_PART_COUNT; part++) {
        if (!(refresher->order.parts & ~report->refreshed & ~report->failed & CS_PART_BIT(part)))
            continue;
        report->failed |= CS_PART_BIT(part);
        cs_fail(&report->failures[part], "out of memory");
    }
    _exit(write(refresher->report_fd, report, sizeof *report) < 0 ? 1 : status);
}

static _Noreturn void run(struct cs_cache_files *files, struct cs_refresh_order order,
                          int report_fd)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGALRM, SIG_DFL);
    signal(SIGPIPE, SIG_IGN); /* the viewer may have left */
    signal(SIGXFSZ, SIG_IGN); /* a file size limit is then only a failed write */
    alarm((unsigned)deadline_of(files) + OVERTIME);
    close_inherited_files(files, report_fd);

    struct refresher refresher = {
        .files = files, .order = order, .lock_file = -1, .report_fd = report_fd};
    on_exit(report_no_memory, &refresher);
    refresh(&refresher);
    unsigned slow = slow_parts(&refresher);
    cs_source_free(refresher.source);
    if (refresher.lock_file >= 0)
        close(refresher.lock_file);
    /* A timer may end all of a feed's processes once it has returned. */
    if (order.is_feed)
        refresh_patiently(&refresher, slow);
    struct cs_error unused;
    if (cs_write_all(report_fd, (struct cs_image){&refresher.report, sizeof refresher.report}) &&
        refresher.report.unstored)
        cs_store_write_snapshot(report_fd, (struct cs_image){0}, refresher.snapshot, &unused);
    if (!order.is_feed)
        refresh_patiently(&refresher, slow);
    _exit(0);
}

int cs_refresher_start(struct cs_cache_files *files, struct cs_refresh_order order)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) < 0)
        return -1;
    /* Forks twice, so that the viewer need not reap the refresher. */
    pid_t child = fork();
    if (child == 0) {
        close(ends[0]);
        setsid();
        if (fork() == 0)
            run(files, order, ends[1]);
        _exit(0);
    }
    close(ends[1]);
    if (child < 0) {
        close(ends[0]);
        return -1;
    }
    while (waitpid(child, NULL, 0) < 0 && errno == EINTR)
        continue;
    return ends[0];
}
