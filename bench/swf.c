#include "swf.h"

#include <stdlib.h>

#include "clusterstat/base/text.h"

/* The places of the fields, from 0. */
enum {
    NUMBER,
    SUBMIT,
    WAIT,
    RUN,
    CORES,
    LIMIT = 8,
    STATUS = 10,
    USER,
    QUEUE = 14,
    FIELD_COUNT = 18
};

/* Some logs write fractions, which are dropped. */
static bool read_number(const char *word, int64_t *number)
{
    char *end = NULL;
    double value = word ? strtod(word, &end) : 0;
    if (!word || *end || !(value >= -1 && value <= (double)CS_MAX_TIME))
        return false;
    *number = (int64_t)value;
    return true;
}

static bool read_line(struct cs_arena *arena, char *line, struct swf_log *log)
{
    static const char size_key[] = "; MaxProcs:";
    if (cs_starts_with(line, size_key))
        return read_number(cs_trim(line + strlen(size_key)), &log->cores);
    if (!*line || *line == ';')
        return true;
    int64_t field[FIELD_COUNT];
    for (int i = 0; i < FIELD_COUNT; i++)
        if (!read_number(cs_next_word(&line), &field[i]))
            return false;
    if (field[WAIT] >= 0 && field[RUN] >= 0 && field[CORES] > 0 && field[LIMIT] > 0)
        *CS_PUSH_MOVING(arena, log->jobs) =
            (struct swf_job){field[NUMBER], field[SUBMIT], field[WAIT], field[RUN],  field[CORES],
                             field[LIMIT],  field[STATUS], field[USER], field[QUEUE]};
    return true;
}

int swf_read(struct cs_arena *arena, FILE *stream, struct swf_log *log, struct cs_error *error)
{
    *log = (struct swf_log){.cores = -1};
    char *buffer = NULL;
    size_t size = 0;
    int result = 0;
    for (size_t number = 1; result == 0 && getline(&buffer, &size, stream) > 0; number++) {
        char *rest = buffer, *line = cs_next_line(&rest);
        if (line && !read_line(arena, cs_trim(line), log))
            result = cs_fail(error, "line %zu is not in the Standard Workload Format", number);
    }
    free(buffer);
    return result;
}
