/* Reads a whole capture into memory. */
#include "internal.h"

int cs_recording_load(struct cs_recording *recording, const char *dir, struct cs_error *error)
{
    struct cs_source *source = cs_source_replay(dir, error);
    int result = source ? cs_replay_load_outputs(source, recording->arena, error) : -1;
    if (result == 0)
        cs_recording_fill(recording, &source->index);
    cs_source_free(source);
    return result;
}
