/* Everybody's finished jobs, from sacct, and who may read them. */
#include <string.h>

#include "history.h"

/* The columns of slurm_submissions_query(). None is free text, so bars can part them. */
enum {
    ID,
    USER,
    PARTITION,
    STATE,
    ELIGIBLE,
    START,
    END,
    TIME_LIMIT,
    ASKED,
    GIVEN,
    COLUMNS
};

/* The "a100" of cpu=4,gres/gpu:a100=2. */
static const char *gpu_type_in(struct cs_arena *scratch, const char *tres)
{
    const char *type = cs_after(strstr(tres, "gres/gpu:"), "gres/gpu:");
    return type ? cs_before(scratch, type, "=,") : NULL;
}

static struct cs_life life_of(struct cs_collection *collection, const struct slurm_config *config,
                              const char *const *at)
{
    struct cs_life life = {
        .id = at[ID],
        .user = at[USER],
        .queue = cs_before(collection->scratch, at[PARTITION], ","),
        .eligible = slurm_time(collection->source, at[ELIGIBLE]),
        .started = slurm_time(collection->source, at[START]),
        .ended = slurm_time(collection->source, at[END]),
        .requested.seconds = slurm_duration(at[TIME_LIMIT]),
    };
    /* A job that is cancelled while it waits may get its end for a start. */
    if (!*at[GIVEN] || (life.started == life.ended && cs_starts_with(at[STATE], "CANCELLED")))
        life.started = 0;
    slurm_read_amounts(config, life.started ? at[GIVEN] : at[ASKED], &life);
    return life;
}

int slurm_read_submissions(struct cs_collection *collection, int64_t since, int64_t until,
                           struct cs_arena *arena, struct cs_submissions *ended,
                           struct cs_error *error)
{
    struct slurm_config config =
        slurm_config_of(collection->scratch, &collection->snapshot->config);
    if (!config.has_accounting)
        return cs_fail(error, "accounting is turned off");
    const struct cs_answer *answer = cs_source_ask(
        collection->source, slurm_submissions_query(collection, &config, since, until));
    char *cursor = cs_whole_output(collection->scratch, answer, error);
    if (!cursor)
        return -1;
    for (char *line; (line = cs_next_line(&cursor));) {
        const char *at[COLUMNS];
        size_t count = 0;
        while (line && count < COLUMNS)
            at[count++] = strsep(&line, "|");
        /* Any other line is the banner of a site's wrapper. */
        if (count < COLUMNS || line || !slurm_is_job_id(at[ID]))
            continue;
        struct cs_life life = life_of(collection, &config, at);
        cs_add_submission(arena, ended, &life, gpu_type_in(collection->scratch, at[ASKED]));
    }
    return 0;
}

enum cs_readers slurm_find_readers(struct cs_collection *collection)
{
    struct slurm_config config =
        slurm_config_of(collection->scratch, &collection->snapshot->config);
    if (!config.has_accounting)
        return CS_ALL_READ;
    const struct cs_answer *answer =
        cs_source_ask(collection->source, &slurm_database_config_query);
    struct cs_error unused;
    char *settings = cs_whole_output(collection->scratch, answer, &unused);
    if (!settings && !cs_answer_is_refusal(answer))
        return CS_READERS_UNKNOWN;
    const char *value = slurm_database_private_data(settings);
    return value && !strcasestr(value, "jobs") && !config.hides_jobs ? CS_ALL_READ : CS_SOME_READ;
}
