/* Answering from a capture. Nothing here runs a command or reads outside the directory. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "clusterstat/base/units.h"
#include "internal.h"

enum {
    INDEX_LIMIT = 16 << 20
};

static int unreadable(const struct cs_source *source, const char *file, size_t limit,
                      struct cs_error *error)
{
    if (errno == EFBIG)
        return cs_fail(error, "%s/%s: larger than the limit of %zuM", source->dir_name, file,
                       limit >> 20);
    return cs_fail(error, "%s/%s: %s", source->dir_name, file, cs_file_problem(errno));
}

static int load_output(const struct cs_source *source, const struct cs_index_entry *entry,
                       struct cs_buffer *out, struct cs_error *error)
{
    if (cs_buffer_load(out, source->dir, entry->file, O_NOFOLLOW, source->size_limit) < 0)
        return unreadable(source, entry->file, source->size_limit, error);
    if ((int64_t)out->length != entry->size)
        cs_buffer_normalise(out);
    if (entry->size == CS_UNKNOWN || (int64_t)out->length == entry->size)
        return 0;
    return cs_fail(error,
                   "%s/%s %s: it has %zu bytes, not %" PRId64 "; if it was edited on purpose, "
                   "delete its 'size' from " CS_INDEX_FILE ", below line %zu",
                   source->dir_name, entry->file,
                   (int64_t)out->length < entry->size ? "is cut off" : "has changed", out->length,
                   entry->size, entry->line);
}

/* Damage must fail the whole replay: a backend would take it for a command that was refused.
 * Only a file that is not of the recorded size has to be read for this. */
static int check_output(const struct cs_source *source, const struct cs_index_entry *entry,
                        struct cs_error *error)
{
    size_t size = 0;
    int fd = cs_open_regular(source->dir, entry->file, O_NOFOLLOW, source->size_limit, &size);
    if (fd < 0) {
        unreadable(source, entry->file, source->size_limit, error);
        return cs_error_prefix(error, "the query on line %zu of " CS_INDEX_FILE, entry->line);
    }
    close(fd);
    if (entry->size == CS_UNKNOWN || (int64_t)size == entry->size)
        return 0;
    struct cs_buffer out = {0};
    int result = load_output(source, entry, &out, error);
    free(out.bytes);
    return result;
}

static int read_index(struct cs_source *source, struct cs_buffer *text, struct cs_error *error)
{
    if (cs_buffer_load(text, source->dir, CS_INDEX_FILE, O_NOFOLLOW, INDEX_LIMIT) < 0)
        return errno == ENOENT ? cs_fail(error, "%s is not a capture: it has no " CS_INDEX_FILE,
                                         source->dir_name)
                               : unreadable(source, CS_INDEX_FILE, INDEX_LIMIT, error);
    cs_buffer_normalise(text);
    if (cs_index_read(source->arena, cs_buffer_text(text), &source->index, error) < 0)
        return cs_error_prefix(error, "%s/" CS_INDEX_FILE, source->dir_name);
    return 0;
}

int cs_replay_open(struct cs_source *source, struct cs_error *error)
{
    source->dir = open(source->dir_name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (source->dir < 0)
        return cs_fail(error, "cannot open the capture %s: %s", source->dir_name, strerror(errno));
    struct cs_buffer text = {0};
    int result = read_index(source, &text, error);
    free(text.bytes);
    CS_EACH (entry, source->index.entries)
        if (result == 0 && (*entry)->file)
            result = check_output(source, *entry, error);
    return result;
}

int cs_replay_load_outputs(struct cs_source *source, struct cs_arena *arena, struct cs_error *error)
{
    int result = 0;
    CS_EACH (entry, source->index.entries) {
        struct cs_buffer out = {0};
        if (result == 0 && (*entry)->file &&
            (result = load_output(source, *entry, &out, error)) == 0)
            (*entry)->out = cs_copy(arena, cs_buffer_text(&out));
        free(out.bytes);
    }
    return result;
}

/* Quotes do not count: a name that needed them may since have been replaced by one that does not.
 */
static bool is_same_command(const char *a, const char *b)
{
    for (; a && b; a++, b++) {
        a += strspn(a, "'");
        b += strspn(b, "'");
        if (*a != *b || !*a)
            return *a == *b;
    }
    return false;
}

static const struct cs_index_entry *entry_for(const struct cs_source *source,
                                              const struct cs_call *call)
{
    if (!strstr(call->answer.name, CS_DRY_RUN_QUERY))
        return cs_map_get(&source->index.entries_by_name, call->answer.name);
    CS_EACH (entry, source->index.entries)
        if (is_same_command((*entry)->command, call->command))
            return *entry;
    return NULL;
}

void cs_replay_answer(struct cs_source *source, struct cs_call *call)
{
    const struct cs_index_entry *entry = entry_for(source, call);
    struct cs_error error;
    if (entry && entry->out) {
        size_t length = strlen(entry->out);
        cs_buffer_reserve(&call->out, length);
        memcpy(call->out.bytes, entry->out, length);
        call->out.length = length;
    }
    if (!entry) {
        cs_call_end(call, CS_NOT_FOUND,
                    cs_format(source->arena, "the capture has no query %s", call->answer.name));
    } else if (entry->file && load_output(source, entry, &call->out, &error) < 0) {
        call->out.length = 0;
        cs_call_end(call, CS_BROKEN, cs_intern(source->arena, error.text));
    } else {
        call->answer.status = entry->status;
        call->answer.seconds = entry->seconds;
        cs_call_end(call, entry->outcome, entry->err);
    }
}
