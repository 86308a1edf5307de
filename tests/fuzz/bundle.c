/* Answers from memory. The linker takes these two functions in place of src/source/replay.c, so
 * no input can run a command or open a file. */
#include <string.h>

#include "clusterstat/base/text.h"
#include "fuzz.h"
#include "source/internal.h"

enum {
    SAMPLES_CLOCK = 1798229003 /* just after the samples were taken */
};

char *fuzz_section(struct cs_arena *arena, const char *bundle, const char *name, int *status)
{
    const char *last = bundle + strlen(bundle);
    for (const char *line = bundle, *end; (end = memchr(line, '\n', (size_t)(last - line)));) {
        const char *title = line + strlen("@@0 ");
        const char *next = memmem(end, (size_t)(last - end), "\n@@", 3);
        next = next ? next + 1 : last;
        if (title < end && strncmp(title, name, (size_t)(end - title)) == 0 &&
            (!name[end - title] || strchr(".-", end[-1]))) {
            *status = (unsigned char)(line[2] - '0');
            return cs_copy_n(arena, end + 1, (size_t)(next - end - 1));
        }
        line = next;
    }
    return NULL;
}

/* The bundle stands in for the directory's name. */
struct cs_source *fuzz_source(const char *bundle)
{
    return cs_source_replay(bundle, NULL);
}

int cs_replay_open(struct cs_source *source, struct cs_error *error)
{
    (void)error;
    source->index.clock = SAMPLES_CLOCK;
    source->index.token = "XXXXXX";
    source->index.caller = (struct cs_viewer){.name = "alice", .groups_known = true};
    cs_names_add(source->arena, &source->index.caller.groups, "users");
    cs_zone_adopt(source->arena, &source->index.zone, SAMPLES_CLOCK);
    return 0;
}

void cs_replay_answer(struct cs_source *source, struct cs_call *call)
{
    const struct cs_index_entry *recorded =
        cs_map_get(&source->index.entries_by_name, call->answer.name);
    const char *text = recorded ? recorded->out : NULL;
    if (source->dir_name)
        text =
            fuzz_section(source->arena, source->dir_name, call->answer.name, &call->answer.status);
    if (text) {
        size_t size = strlen(text) + 1;
        call->out = (struct cs_buffer){.bytes = memcpy(cs_realloc(NULL, size, 1), text, size),
                                       .length = size - 1,
                                       .capacity = size};
    }
    cs_call_end(call, text ? CS_EXITED : CS_NOT_FOUND, call->answer.status ? text : "");
}
