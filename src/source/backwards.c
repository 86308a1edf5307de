/* Reads the end of a file that may be gigabytes long, a line at a time, from the last one up. */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "internal.h"

enum {
    BLOCK = 256 << 10 /* a longer line is passed over */
};

static void append_line(struct cs_buffer *out, const char *line)
{
    size_t length = strlen(line);
    cs_buffer_reserve(out, length + 1);
    *(char *)mempcpy(out->bytes + out->length, line, length) = '\n';
    out->length += length + 1;
}

/* Offers the lines that lie whole in the block, and gives the length of what comes before them.
 * What follows the last newline is a line that is still being written, or one that is too long. */
static size_t offer_block(struct cs_line_filter *filter, char *block, size_t length, bool is_first,
                          struct cs_buffer *out)
{
    char *end = memrchr(block, '\n', length);
    while (end && !filter->has_enough) {
        char *before = memrchr(block, '\n', (size_t)(end - block));
        if (!before && !is_first)
            return end + 1 < block + length ? (size_t)(end + 1 - block) : 0;
        *end = '\0';
        const char *kept = filter->keep(filter, before ? before + 1 : block);
        if (kept)
            append_line(out, kept);
        end = before;
    }
    return 0;
}

void cs_live_read_backwards(struct cs_source *source, struct cs_call *call, const char *path,
                            struct cs_line_filter *filter)
{
    size_t left = 0;
    int fd = cs_open_regular(AT_FDCWD, path, 0, SIZE_MAX, &left);
    if (fd < 0) {
        cs_live_end_unread(source, call, errno);
        return;
    }
    double started = cs_monotonic_seconds();
    char *block = cs_realloc(NULL, BLOCK, 1);
    enum cs_outcome outcome = CS_EXITED;
    const char *problem = "";
    while (left && !filter->has_enough && outcome == CS_EXITED) {
        size_t length = CS_MIN(left, (size_t)BLOCK), start = left - length;
        ssize_t got = pread(fd, block, length, (off_t)start);
        if (got != (ssize_t)length) {
            outcome = CS_BROKEN;
            problem = got < 0 ? cs_intern(source->arena, strerror(errno)) : "it has become shorter";
        } else {
            left = start + offer_block(filter, block, length, !start, &call->out);
            if (left && !filter->has_enough && cs_monotonic_seconds() > source->deadline)
                outcome = CS_TIMED_OUT;
        }
    }
    free(block);
    close(fd);
    call->answer.seconds = cs_monotonic_seconds() - started;
    cs_call_end(call, outcome, problem);
}
