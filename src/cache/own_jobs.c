/* The viewer's own jobs, by which a cached snapshot is corrected. */
#include <time.h>
#include <unistd.h>

#include "cache_files.h"
#include "clusterstat/model/own_jobs.h"

enum {
    OWN_JOBS_SECONDS = 5 /* between two queries for one user */
};

struct own_list {
    const struct cs_cache_files *files;
    const struct cs_cache_dir *dir;
    const char *name, *failure_name;
    struct cs_snapshot *snapshot; /* has only the list */
};

static bool is_recent(int64_t then, int64_t seconds)
{
    int64_t age = time(NULL) - then;
    return then && age >= 0 && age < seconds;
}

/* Loads the stored list, and gives whether it is too recent to ask for again. */
static bool load(struct own_list *list)
{
    cs_cache_dir_read_part(list->dir, list->name, list->snapshot, CS_JOB_LIST);
    return is_recent(list->snapshot->info[CS_JOB_LIST].taken_at, OWN_JOBS_SECONDS);
}

static const char *recent_failure(const struct own_list *list)
{
    struct cs_note note = cs_note_read(list->dir, list->files->arena, list->failure_name);
    return is_recent(note.time, CS_FAILURE_MEMORY) ? note.text : NULL;
}

/* A report can do without this query, so it gets only a third of the timeout. */
static double patience_of(const struct cs_cache_files *files)
{
    return files->options->source.timeout / 3;
}

static int collect(struct own_list *list, const struct cs_snapshot *cached, struct cs_error *error)
{
    const struct cs_cache_options *options = list->files->options;
    struct cs_source_options source_options = options->source;
    struct cs_collect_options collect_options = options->collect;
    source_options.timeout = patience_of(list->files);
    collect_options.jobs_of = collect_options.viewer;
    struct cs_source *source = cs_source_live(&source_options, error);
    if (!source)
        return -1;
    /* It borrows the other parts, which reading jobs does not change. */
    struct cs_snapshot view = *cached;
    view.info[CS_JOB_LIST].arena = NULL;
    struct cs_error missing[CS_PART_COUNT];
    int result = cs_backend_collect(list->files->backend, source, &collect_options, CS_JOB_PARTS,
                                    &view, missing, error);
    cs_source_free(source);
    if (result < 0)
        return -1;
    if (!cs_snapshot_has(&view, CS_JOB_LIST))
        return cs_fail(error, "%s", missing[CS_JOB_LIST].text);
    cs_part_move(list->snapshot, &view, CS_JOB_LIST);
    return 0;
}

static const char *ask_and_store(struct own_list *list, const struct cs_snapshot *cached)
{
    struct cs_arena *arena = list->files->arena;
    struct cs_error error;
    struct cs_image image;
    if (collect(list, cached, &error) < 0) {
        cs_note_write(list->dir, list->failure_name,
                      (struct cs_note){.time = time(NULL), .text = error.text});
        return cs_intern(arena, error.text);
    }
    if (cs_store_encode(arena, list->snapshot, CS_JOB_LIST, &image, &error) == 0)
        cs_cache_dir_put(list->dir, list->name, image);
    return NULL;
}

/* A user's terminals and scripts take turns, so that they share one query. */
static const char *renew(struct own_list *list, const struct cs_snapshot *cached)
{
    int lock_file = cs_lock_file_open(list->dir, cs_cache_file_name(list->files, CS_OWN, "lock"));
    cs_lock_wait(lock_file, CS_LOCK_OWN_JOBS, patience_of(list->files));
    const char *failure = NULL;
    if (!load(list) && !(failure = recent_failure(list)))
        failure = ask_and_store(list, cached);
    if (lock_file >= 0)
        close(lock_file);
    return failure;
}

const char *cs_cache_apply_own_jobs(const struct cs_cache_files *files,
                                    struct cs_snapshot *snapshot, bool may_ask)
{
    const char *user = files->options->collect.viewer;
    const char *name = cs_cache_user_file_name(files, "jobs", user);
    struct own_list list = {files, &files->dirs[CS_OWN], name,
                            cs_format(files->arena, "%s.failed", name), cs_snapshot_new()};
    list.snapshot->scheduler = snapshot->scheduler;
    const char *failure = !load(&list) && may_ask ? renew(&list, snapshot) : NULL;
    if (is_recent(list.snapshot->info[CS_JOB_LIST].taken_at, CS_HOUR))
        cs_correct_by_own_jobs(snapshot, list.snapshot, user);
    cs_snapshot_free(list.snapshot);
    return failure;
}
