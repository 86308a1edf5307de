/* A cache directory. All that is in one is untrusted, and no call here follows a link or blocks. */
#ifndef CLUSTERSTAT_CACHE_DIR_H
#define CLUSTERSTAT_CACHE_DIR_H

#include <sys/types.h>

#include "clusterstat/cache/cache.h"
#include "clusterstat/store/store.h"

#define CS_CACHE_FILE_PREFIX "cs-"
#define CS_CACHE_HISTORY "history"         /* what the files of a user's finished jobs are called */
#define CS_CACHE_SUBMISSIONS "submissions" /* and the record of everybody's */

struct cs_cache_dir {
    const char *path;
    int fd; /* -1: unusable */
    enum cs_cache_mode mode;
    bool writable, owned;
    bool has_acl; /* its mode and group do not tell who may write */
    gid_t group;
    const char *problem; /* why it is unusable or cannot be written */
};

struct cs_cache_dir cs_cache_dir_shared(struct cs_arena *arena, const char *path); /* takes NULL */
struct cs_cache_dir cs_cache_dir_private(struct cs_arena *arena);
void cs_cache_dir_close(struct cs_cache_dir *dir);

struct cs_cache_place {
    struct cs_cache_dir dir; /* to be closed */
    const char *name;
};

/* This cluster's file `what` in each directory. A shared one whose feed has stopped is unusable. */
void cs_cache_places(const struct cs_cache_options *options, const struct cs_backend *backend,
                     struct cs_arena *arena, const char *what, struct cs_cache_place *shared,
                     struct cs_cache_place *own);

/* A regular file for reading, or -1. */
int cs_cache_dir_open_file(const struct cs_cache_dir *dir, const char *name);
/* False, with the snapshot as it was, if the file is absent or damaged. */
bool cs_cache_dir_read_part(const struct cs_cache_dir *dir, const char *name,
                            struct cs_snapshot *snapshot, enum cs_part part);
/* Writes `name` whole and renames it. It needs no lock: on some network file systems
 * a lock holds on one host only. -1 with errno set on failure. */
int cs_cache_dir_put(const struct cs_cache_dir *dir, const char *name, struct cs_image content);
void cs_cache_dir_remove(const struct cs_cache_dir *dir, const char *name);
/* Removes our files, of any version, that nobody has written for a week (a history: for 90
 * days), and what killed writers left an hour ago. */
void cs_cache_dir_prune(const struct cs_cache_dir *dir, int64_t now);

/* A few words with a time and a number, as text. */
struct cs_note {
    int64_t time; /* 0: there is no such note */
    int64_t number;
    const char *text;
};

struct cs_note cs_note_read(const struct cs_cache_dir *dir, struct cs_arena *arena,
                            const char *name);
int cs_note_write(const struct cs_cache_dir *dir, const char *name, struct cs_note note);

/* Locks are bytes of a lock file, taken with fcntl(): they work on NFS and die with the process.
 * Closing any descriptor of the file drops all of them. */
int cs_lock_file_open(const struct cs_cache_dir *dir, const char *name);
enum cs_lock_result {
    CS_LOCK_TAKEN,
    CS_LOCK_BUSY,
    CS_LOCK_BROKEN /* errno says why */
};
enum cs_lock_result cs_lock_take(int fd, int byte);
/* Tries for up to so many seconds. The caller goes on whether or not it has the lock. */
void cs_lock_wait(int fd, int byte, double seconds);
void cs_lock_release(int fd, int byte);
bool cs_lock_is_held(int fd, int byte);
/* Takes a lock on a file of its own, and removes that. 0, or the errno. */
int cs_lock_try(const struct cs_cache_dir *dir);

#endif
