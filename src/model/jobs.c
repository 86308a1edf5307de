#include "clusterstat/model/jobs.h"

#include "clusterstat/base/text.h"

static const struct cs_request plain_request = {
    .tasks = 1,
    .cores_per_task = 1,
    .memory = CS_UNKNOWN,
    .time_limit = CS_UNKNOWN,
};

struct cs_request *cs_request_new(struct cs_arena *arena)
{
    struct cs_request *request = CS_NEW(arena, struct cs_request, 1);
    *request = plain_request;
    return request;
}

const struct cs_need *cs_need_find(const struct cs_request *request, const char *name)
{
    CS_EACH (need, request->needs)
        if (cs_equal(need->name, name))
            return need;
    return NULL;
}

struct cs_job *cs_job_add(struct cs_arena *arena, struct cs_jobs_part *part)
{
    struct cs_job *job = CS_PUSH_MOVING(arena, part->jobs);
    job->copies = 1;
    job->cores = job->gpus = job->memory = job->nodes = CS_UNKNOWN;
    job->request = &plain_request;
    return job;
}

size_t cs_waiting_rows(const struct cs_jobs_part *part, const char *user)
{
    size_t rows = 0;
    CS_EACH (job, part->jobs) {
        rows += job->state == CS_JOB_PENDING && cs_equal(job->user, user);
    }
    return rows;
}

const char *cs_job_state_name(enum cs_job_state state)
{
    static const char *const names[CS_JOB_STATE_COUNT] = {
        [CS_JOB_OTHER] = "other",
        [CS_JOB_RUNNING] = "running",
        [CS_JOB_PENDING] = "pending",
        [CS_JOB_SUSPENDED] = "suspended",
    };
    return names[state];
}
