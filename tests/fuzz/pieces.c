/* A replay's output comes whole, and a live one in pieces only when it is long. The linker puts
 * this in place of cs_source_next_piece(), so that a small input reaches the parsers in pieces too.
 */
#include <stdlib.h>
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

    size_t length = (size_t)(end - out->bytes) + strlen(ending);
    free(call->piece.out);
    call->piece = call->answer;
    call->piece.status = 0;
    call->piece.err = "";
    call->piece.is_partial = true;
    call->piece.out = strndup(out->bytes, length);
    call->piece.out_length = length;
    call->answer.earlier += length;
    call->answer.out_length = out->length -= length;
    memmove(out->bytes, out->bytes + length, out->length + 1);
    given++;
    return &call->piece;
}
