#include "clusterstat/session/progress.h"

#include "inquiry.h"

struct cs_brief cs_session_brief(struct cs_arena *arena, const struct cs_session *session,
                                 const struct cs_job *job)
{
    return cs_session_backend(session)->job_ops->brief(arena, job);
}

static struct cs_whole_job without_ended_tasks(struct cs_arena *arena, const char *id,
                                               struct cs_lives tasks)
{
    struct cs_lives rest = {0};
    CS_EACH (task, tasks)
        if (!task->ending)
            *CS_PUSH(arena, rest) = *task;
    return rest.count ? cs_whole_array(id, rest) : (struct cs_whole_job){0};
}

const struct cs_whole_job *
cs_session_progress(struct cs_arena *arena, const struct cs_session *session, struct cs_names ids)
{
    struct cs_whole_job *jobs = CS_NEW(arena, struct cs_whole_job, ids.count);
    struct cs_life_reading reading;
    struct cs_error unused;
    if (!ids.count || cs_check_job_ids(session, ids, &unused) < 0 ||
        cs_read_lives(arena, session, ids, CS_LIFE_ALL_TASKS, &reading, &unused) < 0)
        return jobs;
    for (size_t i = 0; i < ids.count; i++) {
        struct cs_lives lives = cs_lives_named(arena, reading.lives, ids.at[i]);
        if (!lives.count)
            continue;
        jobs[i] = lives.at->array_id ? cs_whole_array(ids.at[i], lives) : cs_whole_job_of(lives.at);
        if (cs_may_lack_tasks(&reading, &jobs[i], session->occupancy->now))
            jobs[i] = without_ended_tasks(arena, ids.at[i], lives);
    }
    return jobs;
}
