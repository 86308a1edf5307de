/* Reads a file whose file system may hang. A child process makes the calls, so that they can be
 * given up at a deadline. */
#ifndef CLUSTERSTAT_SOURCE_GUARDED_FILE_H
#define CLUSTERSTAT_SOURCE_GUARDED_FILE_H

#include <stdbool.h>
#include <sys/stat.h>
#include <sys/types.h>

enum {
    CS_GUARDED_BLOCK = 256 << 10 /* the most bytes that one read gives */
};

struct cs_guarded_file {
    struct stat status; /* as it was opened */
    char *bytes;        /* of the last read; the caller may change them */
    size_t length;

    struct cs_guarded_exchange *exchange;
    double deadline;
    pid_t child;
    int socket;
    bool is_stuck;
};

/* These give 0 or an errno: ETIMEDOUT once `deadline`, by cs_monotonic_seconds(), has passed, and
 * EINVAL for what is not a regular file. After a failure, the file can only be closed. */
int cs_guarded_open(struct cs_guarded_file *file, const char *path, double deadline);
int cs_guarded_read(struct cs_guarded_file *file, off_t offset, size_t length);
void cs_guarded_close(struct cs_guarded_file *file); /* also after it failed to open */

#endif
