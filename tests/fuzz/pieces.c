/* A replay's output comes whole, and a live one in pieces only when it is long. The linker puts
 * this in place of cs_source_next_piece(), so that a small input reaches the parsers in pieces too.
 */
#include <string.h>

#include "fuzz.h"
#include "source/internal.h"

enum {
    MOST_SKIPPED = 700 /* bytes before the search for an ending: a few rows, or part of a record */
};

static bool cutting;
static size_t given;

void fuzz_start_cutting(void)
{
    cutting = true;
    given = 0;
}

size_t fuzz_stop_cutting(void)
{
    cutting = false;
    return given;
}

struct cs_answer *fuzz_next_piece(struct cs_source *source, const char *name, const char *ending)
{
    struct cs_call *call = cs_map_get(&source->calls_by_name, name);
    if (!cutting || !call || call->state != CS_CALL_ENDED || !call->out.length)
        return cs_source_wait(source, name);
    struct cs_buffer *out = &call->out;
    size_t skipped = cs_hash(&out->length, sizeof out->length) % MOST_SKIPPED;
    const char *end = strstr(out->bytes + CS_MIN(skipped, out->length), ending);
    if (!end)
        return cs_source_wait(source, name);

    cs_live_cut_piece(call, (size_t)(end - out->bytes) + strlen(ending));
    /* This call has ended already, which a live one has not. */
    call->piece.status = 0;
    call->answer.out_length = out->length;
    out->bytes[out->length] = '\0';
    given++;
    return &call->piece;
}
