/* Reads the end of a file that may be gigabytes long, a line at a time, from the last one up. */
#include <errno.h>
#include <string.h>

#include "clusterstat/source/guarded_file.h"
#include "internal.h"

/* Seconds for the first block, where earlier commands have used up the time. */
static const double least_patience = 1;

static void append_line(struct cs_buffer *out, const char *line)
{
    size_t length = strlen(line);
    cs_buffer_reserve(out, length + 1);
    *(char *)mempcpy(out->bytes + out->length, line, length) = '\n';
    out->length += length + 1;
}

/* Offers the lines that lie whole in the block, and gives the length of what comes before them.
 * What follows the last newline is a line that is still being written, or one longer than a block.
 */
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
    double started = cs_monotonic_seconds();
    struct cs_guarded_file file;
    int problem = cs_guarded_open(&file, path, CS_MAX(source->deadline, started + least_patience));
    for (size_t left = (size_t)file.status.st_size; !problem && left && !filter->has_enough;) {
        size_t length = CS_MIN(left, (size_t)CS_GUARDED_BLOCK), start = left - length;
        problem = cs_guarded_read(&file, (off_t)start, length);
        if (!problem && file.length < length) /* it was cut short meanwhile */
            problem = ENODATA;
        if (problem)
            break;
        left = start + offer_block(filter, file.bytes, length, !start, &call->out);
        if (left && !filter->has_enough && cs_monotonic_seconds() > source->deadline)
            problem = ETIMEDOUT;
    }
    cs_guarded_close(&file);
    call->answer.seconds = cs_monotonic_seconds() - started;
    if (problem && problem != ETIMEDOUT)
        cs_live_end_unread(source, call, problem);
    else
        cs_call_end(call, problem ? CS_TIMED_OUT : CS_EXITED, "");
}
