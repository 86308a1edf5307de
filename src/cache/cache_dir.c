#include "clusterstat/cache/cache_dir.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <time.h>
#include <unistd.h>

#include "clusterstat/base/map.h"
#include "clusterstat/base/text.h"

#define TEMPORARY ".new-"
#define SAFELY (O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC | O_NOCTTY)

enum {
    NOTE_SIZE = 4096,
    LOCK_FILE_TRIES = 5
};

static struct cs_cache_dir unusable(struct cs_cache_dir dir, const char *problem)
{
    cs_cache_dir_close(&dir);
    return (struct cs_cache_dir){.path = dir.path, .fd = -1, .problem = problem};
}

static struct cs_cache_dir open_directory(struct cs_arena *arena, const char *path,
                                          struct stat *status)
{
    struct cs_cache_dir dir = {.path = path, .fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    if (dir.fd < 0 || fstat(dir.fd, status) < 0)
        return unusable(dir, cs_intern(arena, strerror(errno)));
    if (status->st_mode & S_IWOTH)
        return unusable(dir, "it is world-writable, so it is not trusted");
    dir.owned = status->st_uid == geteuid() || geteuid() == 0;
    dir.group = status->st_gid;
    dir.writable = faccessat(dir.fd, ".", W_OK | X_OK, 0) == 0;
    if (!dir.writable)
        dir.problem = cs_intern(arena, strerror(errno));
    return dir;
}

struct cs_cache_dir cs_cache_dir_shared(struct cs_arena *arena, const char *path)
{
    struct stat status = {0};
    if (!path)
        return (struct cs_cache_dir){.fd = -1};
    struct cs_cache_dir dir = open_directory(arena, path, &status);
    if (dir.fd < 0)
        return dir;
    /* A POSIX ACL shows in the group's bits, but those of NFSv4 and GPFS need not. */
    bool by_mode = status.st_mode & S_IWGRP, by_access = dir.writable && !dir.owned;
    dir.mode = by_mode || by_access ? CS_CACHE_COOPERATIVE : CS_CACHE_FED;
    dir.has_acl = by_mode ? fgetxattr(dir.fd, "system.posix_acl_access", NULL, 0) > 0 : by_access;
    return dir;
}

struct cs_cache_dir cs_cache_dir_private(struct cs_arena *arena)
{
    const char *base = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (!base || *base != '/')
        base = home && *home == '/' ? cs_format(arena, "%s/.cache", home) : NULL;
    if (!base)
        return (struct cs_cache_dir){
            .path = "$XDG_CACHE_HOME", .fd = -1, .problem = "HOME is not set"};
    const char *path = cs_format(arena, "%s/clusterstat", base);
    if (access(path, F_OK) < 0) {
        mode_t mask = umask(0);
        mkdir(base, S_IRWXU);
        int cause = mkdir(path, S_IRWXU) < 0 ? errno : 0;
        umask(mask);
        if (cause && cause != EEXIST)
            return (struct cs_cache_dir){
                .path = path, .fd = -1, .problem = cs_intern(arena, strerror(cause))};
    }
    struct stat status = {0};
    struct cs_cache_dir dir = open_directory(arena, path, &status);
    if (dir.fd < 0)
        return dir;
    if (status.st_uid != geteuid() || status.st_mode & S_IWGRP)
        return unusable(dir, "others can write to it, so it is not trusted");
    dir.mode = CS_CACHE_PRIVATE;
    return dir;
}

void cs_cache_dir_close(struct cs_cache_dir *dir)
{
    if (dir->fd >= 0)
        close(dir->fd);
    dir->fd = -1;
}

static int only_if_regular(int fd)
{
    struct stat status;
    if (fd < 0 || (fstat(fd, &status) == 0 && S_ISREG(status.st_mode)))
        return fd;
    close(fd);
    errno = EINVAL;
    return -1;
}

int cs_cache_dir_open_file(const struct cs_cache_dir *dir, const char *name)
{
    return dir->fd < 0 ? -1 : only_if_regular(openat(dir->fd, name, O_RDONLY | SAFELY));
}

bool cs_cache_dir_read_part(const struct cs_cache_dir *dir, const char *name,
                            struct cs_snapshot *snapshot, enum cs_part part)
{
    int fd = cs_cache_dir_open_file(dir, name);
    if (fd < 0)
        return false;
    struct cs_error unused; /* a damaged file is simply rebuilt */
    bool loaded = cs_store_read_part(fd, snapshot, part, &unused) == 0;
    close(fd);
    return loaded;
}

/* The file gets `mode` and the directory's group, whatever the umask, and without the setgid bit.
 */
static int create(const struct cs_cache_dir *dir, const char *name, mode_t mode)
{
    int fd = openat(dir->fd, name, O_RDWR | O_CREAT | O_EXCL | SAFELY, mode);
    if (fd >= 0 && dir->mode != CS_CACHE_PRIVATE && fchown(fd, (uid_t)-1, dir->group) < 0)
        errno = 0; /* an owner outside the directory's group keeps their own */
    if (fd >= 0)
        fchmod(fd, mode);
    return fd;
}

/* A name that no other writer, on any host, has. */
static void name_temporary(char temporary[NAME_MAX + 1], const char *name)
{
    struct {
        char host[256];
        double time;
    } writer = {.time = cs_monotonic_seconds()};
    gethostname(writer.host, sizeof writer.host - 1);
    snprintf(temporary, NAME_MAX + 1, "%s" TEMPORARY "%016" PRIx64 "-%d", name,
             cs_hash(&writer, sizeof writer), (int)getpid());
}

int cs_cache_dir_put(const struct cs_cache_dir *dir, const char *name, struct cs_image content)
{
    char temporary[NAME_MAX + 1];
    name_temporary(temporary, name);
    /* Who may read a shared file is up to its directory. */
    int fd = create(dir, temporary, dir->mode == CS_CACHE_PRIVATE ? 0600 : 0644);
    if (fd < 0)
        return -1;
    int cause = cs_write_all(fd, content) ? 0 : errno;
    if (close(fd) < 0 && !cause)
        cause = errno;
    if (!cause && renameat(dir->fd, temporary, dir->fd, name) == 0)
        return 0;
    cause = cause ? cause : errno;
    cs_cache_dir_remove(dir, temporary);
    errno = cause;
    return -1;
}

void cs_cache_dir_remove(const struct cs_cache_dir *dir, const char *name)
{
    unlinkat(dir->fd, name, 0);
}

/* Where there is no accounting, a history is the only record of its jobs. */
static int64_t lifetime_of(const char *name)
{
    if (strstr(name, TEMPORARY))
        return CS_HOUR;
    return strstr(name, "." CS_CACHE_HISTORY "-") ? 90 * CS_DAY : 7 * CS_DAY;
}

void cs_cache_dir_prune(const struct cs_cache_dir *dir, int64_t now)
{
    int fd = openat(dir->fd, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *directory = fd < 0 ? NULL : fdopendir(fd);
    if (!directory)
        return;
    struct stat status;
    for (const struct dirent *entry; (entry = readdir(directory));)
        if (cs_starts_with(entry->d_name, CS_CACHE_FILE_PREFIX) &&
            fstatat(dir->fd, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            status.st_mtime < now - lifetime_of(entry->d_name))
            cs_cache_dir_remove(dir, entry->d_name);
    closedir(directory);
}

struct cs_note cs_note_read(const struct cs_cache_dir *dir, struct cs_arena *arena,
                            const char *name)
{
    struct cs_note note = {0};
    int fd = cs_cache_dir_open_file(dir, name);
    if (fd < 0)
        return note;
    char *text = cs_alloc(arena, NOTE_SIZE + 1, 1);
    bool readable = read(fd, text, NOTE_SIZE) > 0;
    close(fd);
    if (!readable || !cs_parse_integer(cs_next_line(&text), CS_MAX_TIME, &note.time) ||
        !cs_parse_count(cs_next_line(&text), &note.number))
        return (struct cs_note){0};
    note.text = text;
    return note;
}

int cs_note_write(const struct cs_cache_dir *dir, const char *name, struct cs_note note)
{
    char text[NOTE_SIZE];
    snprintf(text, sizeof text, "%" PRId64 "\n%" PRId64 "\n%s", note.time, note.number,
             note.text ? note.text : "");
    return cs_cache_dir_put(dir, name, (struct cs_image){text, strlen(text)});
}

int cs_lock_file_open(const struct cs_cache_dir *dir, const char *name)
{
    /* Only writers should open it, or a reader's lock could hold up the refresh. No mode names the
     * writers that an ACL admits, so there it is open to all who may enter the directory. */
    mode_t mode = dir->has_acl ? 0666 : dir->mode == CS_CACHE_COOPERATIVE ? 0660 : 0600;
    int fd = -1;
    for (int tries = 0; fd < 0 && tries < LOCK_FILE_TRIES; tries++) {
        fd = only_if_regular(openat(dir->fd, name, O_RDWR | SAFELY));
        if (fd < 0 && errno == ENOENT)
            fd = create(dir, name, mode);
        /* Whoever has just made it may not have set its permissions yet. */
        if (fd >= 0 || errno != EACCES)
            continue;
        nanosleep(&(struct timespec){.tv_nsec = 50000000}, NULL);
        /* The directory's owner made it, before the ACL was there or without seeing it. */
        if (dir->has_acl && tries == LOCK_FILE_TRIES - 2)
            cs_cache_dir_remove(dir, name);
    }
    return fd;
}

static struct flock one_byte(short type, int byte)
{
    return (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = byte, .l_len = 1};
}

enum cs_lock_result cs_lock_take(int fd, int byte)
{
    struct flock lock = one_byte(F_WRLCK, byte);
    if (fd < 0)
        return CS_LOCK_BROKEN;
    if (fcntl(fd, F_SETLK, &lock) < 0)
        return errno == EACCES || errno == EAGAIN ? CS_LOCK_BUSY : CS_LOCK_BROKEN;
    futimens(fd, NULL); /* in use, so not to be pruned */
    return CS_LOCK_TAKEN;
}

void cs_lock_wait(int fd, int byte, double seconds)
{
    double deadline = cs_monotonic_seconds() + seconds;
    while (cs_lock_take(fd, byte) == CS_LOCK_BUSY && cs_monotonic_seconds() < deadline)
        nanosleep(&(struct timespec){.tv_nsec = 20000000}, NULL);
}

void cs_lock_release(int fd, int byte)
{
    struct flock lock = one_byte(F_UNLCK, byte);
    fcntl(fd, F_SETLK, &lock);
}

bool cs_lock_is_held(int fd, int byte)
{
    struct flock lock = one_byte(F_WRLCK, byte);
    return fcntl(fd, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

int cs_lock_try(const struct cs_cache_dir *dir)
{
    char name[NAME_MAX + 1];
    name_temporary(name, CS_CACHE_FILE_PREFIX "lock");
    int fd = create(dir, name, 0600);
    int cause = cs_lock_take(fd, 0) == CS_LOCK_TAKEN ? 0 : errno;
    if (fd >= 0)
        close(fd);
    cs_cache_dir_remove(dir, name);
    return cause;
}
