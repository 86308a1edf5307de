/* Bytes from pipes and files. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "internal.h"

enum {
    LEAST_ROOM = 4096
};

void cs_buffer_reserve(struct cs_buffer *buffer, size_t room)
{
    if (buffer->bytes && buffer->capacity - buffer->length > room)
        return;
    buffer->capacity = CS_MAX(2 * buffer->capacity, buffer->length + room + 1);
    buffer->bytes = cs_realloc(buffer->bytes, buffer->capacity, 1);
}

ssize_t cs_buffer_read(struct cs_buffer *buffer, int fd)
{
    cs_buffer_reserve(buffer, LEAST_ROOM);
    ssize_t got;
    do
        got = read(fd, buffer->bytes + buffer->length, buffer->capacity - buffer->length - 1);
    while (got < 0 && errno == EINTR);
    if (got > 0)
        buffer->length += got;
    return got;
}

char *cs_buffer_text(struct cs_buffer *buffer)
{
    cs_buffer_reserve(buffer, 0);
    char *end = buffer->bytes + buffer->length;
    *end = '\0';
    for (char *at = buffer->bytes; (at += strlen(at)) < end;)
        *at = '?';
    return buffer->bytes;
}

void cs_buffer_normalise(struct cs_buffer *buffer)
{
    char *bytes = buffer->bytes;
    size_t from = buffer->length >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    if (!buffer->length || (!from && !memchr(bytes, '\r', buffer->length)))
        return;
    size_t to = 0;
    for (; from < buffer->length; from++)
        if (bytes[from] != '\r' || from + 1 == buffer->length || bytes[from + 1] != '\n')
            bytes[to++] = bytes[from];
    buffer->length = to;
}

static int give_up(int fd, int problem)
{
    close(fd);
    errno = problem;
    return -1;
}

int cs_open_regular(int dir, const char *path, int flags, size_t limit, size_t *size)
{
    int fd = openat(dir, path, O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC | flags);
    if (fd < 0)
        return -1;
    struct stat file;
    if (fstat(fd, &file) < 0 || !S_ISREG(file.st_mode))
        return give_up(fd, EINVAL);
    if ((uint64_t)file.st_size > limit)
        return give_up(fd, EFBIG);
    *size = (size_t)file.st_size;
    return fd;
}

int cs_buffer_load(struct cs_buffer *buffer, int dir, const char *path, int flags, size_t limit)
{
    size_t size = 0;
    int fd = cs_open_regular(dir, path, flags, limit, &size);
    if (fd < 0)
        return -1;
    cs_buffer_reserve(buffer, size + LEAST_ROOM);
    ssize_t got;
    while ((got = cs_buffer_read(buffer, fd)) > 0)
        if (buffer->length > limit)
            return give_up(fd, EFBIG);
    if (got < 0)
        return give_up(fd, errno);
    close(fd);
    return 0;
}

const char *cs_file_problem(int number)
{
    if (number == EINVAL)
        return "not a regular file";
    return number == ELOOP ? "a symbolic link that is not followed" : strerror(number);
}
