/* Preloaded by the tests of jobs' pages:
 *   sleep()   adds its seconds to ./pauses, and moves the monotonic clock on instead of waiting
 *   pread()   never returns for a file called "hung", as on a dead file server */
#undef _FILE_OFFSET_BITS
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

static time_t skipped;

/* The C library declares these with reserved names. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

unsigned sleep(unsigned seconds)
{
    FILE *pauses = fopen("pauses", "a");
    if (pauses) {
        fprintf(pauses, "%u\n", seconds);
        fclose(pauses);
    }
    skipped += seconds;
    return 0;
}

int clock_gettime(clockid_t clock, struct timespec *time)
{
    int result = (int)syscall(SYS_clock_gettime, clock, time);
    if (clock == CLOCK_MONOTONIC)
        time->tv_sec += skipped;
    return result;
}

ssize_t pread64(int fd, void *bytes, size_t length, off64_t offset)
{
    char link[64], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    if (readlink(link, path, sizeof path - 1) > 0 && strcmp(basename(path), "hung") == 0)
        pause();
    return preadv64(fd, &(struct iovec){bytes, length}, 1, offset);
}

ssize_t pread(int fd, void *bytes, size_t length, off_t offset)
{
    return pread64(fd, bytes, length, offset);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
