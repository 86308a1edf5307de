/* The table of jobs. */
#include "clusterstat/base/hostlist.h"
#include "clusterstat/base/text.h"
#include "columns.h"

static struct cs_names hosts_of(const struct cs_cell_context *context, const struct cs_job *job)
{
    struct cs_names names = {0};
    for (size_t i = 0; job->state != CS_JOB_PENDING && i < job->shares.count; i++) {
        const struct cs_host_use *use =
            cs_occupancy_host(context->occupancy, job->shares.at[i].host);
        cs_names_add(context->arena, &names, use ? use->host->short_name : job->shares.at[i].host);
    }
    return names;
}

static const char *whereabouts(const struct cs_cell_context *context, const struct cs_job *job)
{
    if (job->state == CS_JOB_PENDING)
        return job->reason ? job->reason : "";
    const char *hosts = cs_hostlist_fold(context->arena, hosts_of(context, job));
    return job->hosts_partial ? cs_format(context->arena, "%s,...", hosts) : hosts;
}

static int64_t time_in_state(const struct cs_job *job, int64_t now)
{
    int64_t since = job->state == CS_JOB_PENDING ? job->submitted : job->start;
    return since > 0 ? CS_MAX(now - since, 0) : CS_UNKNOWN;
}

DEFINE_GETTER(state, cs_job, text, cs_job_state_name(row->state))
DEFINE_GETTER(hosts, cs_job, names, hosts_of(context, row))
DEFINE_GETTER(hosts_partial, cs_job, number, YES_IF(row->hosts_partial))
DEFINE_GETTER(where, cs_job, text, whereabouts(context, row))
DEFINE_GETTER(elapsed, cs_job, number, time_in_state(row, context->occupancy->now))
DEFINE_GETTER(time_limit, cs_job, number, row->request->time_limit)
DEFINE_GETTER(account, cs_job, text, row->request->account)

static enum cs_role state_role(const void *row)
{
    enum cs_job_state job_state = ((const struct cs_job *)row)->state;
    return job_state == CS_JOB_RUNNING ? CS_ROLE_FREE : CS_ROLE_WAITING;
}

/* clang-format off */
static const struct cs_column columns[] = {
    {FIELD("id", "JOB", TEXT, ALWAYS, cs_job, id, "job id")},
    {FIELD("user", "USER", TEXT, ALWAYS, cs_job, user, "its owner")},
    {FIELD("queue", "{QUEUE}", TEXT, ALWAYS, cs_job, queue, "where it runs, or the {queue}s that it asks for")},
    {GETTER("state", "STATE", TEXT, ALWAYS, state, "running, pending, suspended or other"), .role = state_role},
    {FIELD("scheduler_state", "SCHEDULER_STATE", TEXT, ON_REQUEST, cs_job, state_text, "as the scheduler wrote it")},
    {FIELD("count", "COUNT", COUNT, ON_REQUEST, cs_job, copies, "array tasks that the row stands for")},
    {FIELD("cores", "{CORE}S", COUNT, ALWAYS, cs_job, cores, "held or asked for, by one task of an array")},
    {FIELD("gpus", "GPUS", COUNT, IF_ANY, cs_job, gpus, "whole GPUs, likewise")},
    {FIELD("memory", "MEMORY", SIZE, IF_ANY, cs_job, memory, "memory, likewise")},
    {GETTER("elapsed", "TIME", DURATION, ALWAYS, elapsed, "how long it has run or waited")},
    {GETTER("time_limit", "LIMIT", DURATION, ON_REQUEST, time_limit, "how long it may run")},
    {FIELD("submitted", "SUBMITTED", TIME, ON_REQUEST, cs_job, submitted, "when it was submitted")},
    {FIELD("start", "START", TIME, ON_REQUEST, cs_job, start, "when it started, or the scheduler's estimate")},
    {FIELD("end", "END", TIME, ON_REQUEST, cs_job, end, "when its time runs out")},
    {FIELD("priority", "PRIORITY", REAL, ON_REQUEST, cs_job, priority, "the scheduler's")},
    {FIELD("pe", "PE", TEXT, ON_REQUEST, cs_job, pe, "parallel environment")},
    {GETTER("account", "ACCOUNT", TEXT, ON_REQUEST, account, "account or project")},
    {GETTER("hosts", "HOSTS", HOSTS, ON_REQUEST, hosts, "where it runs")},
    {GETTER("hosts_partial", "MORE_HOSTS", TRISTATE, ON_REQUEST, hosts_partial, "whether it may run on further nodes")},
    {FIELD("reason", "REASON", TEXT, ON_REQUEST, cs_job, reason, "the scheduler's reason for its wait")},
    {FIELD("name", "NAME", TEXT, ALWAYS, cs_job, name, "job name")},
    {GETTER("where", "HOSTS/REASON", TEXT, ALWAYS, where, "its nodes, or the reason for its wait")},
};
/* clang-format on */

static bool waits_in(const struct cs_occupancy *occupancy, const struct cs_request *request,
                     const struct cs_filter *filter)
{
    CS_EACH (queue, request->queues)
        if (!filter->environments.count && cs_names_has(filter->queues, *queue))
            return true;
    CS_EACH (environment, occupancy->environments)
        CS_EACH (line, environment->queues)
            if (cs_filter_passes(filter->environments, environment->name) &&
                cs_filter_passes(filter->queues, line->queue->name) &&
                cs_waits_at(occupancy, environment, line, request))
                return true;
    return false;
}

static bool runs_in(const struct cs_occupancy *occupancy, const struct cs_job *job,
                    struct cs_names environments)
{
    for (size_t i = 0; i < job->shares.count; i++) {
        const struct cs_host_use *use = cs_occupancy_host(occupancy, job->shares.at[i].host);
        if (use && cs_names_has(environments, use->environment->name))
            return true;
    }
    return false;
}

static bool is_placed(const struct cs_occupancy *occupancy, const struct cs_job *job,
                      const struct cs_filter *filter)
{
    if (!filter->queues.count && !filter->environments.count)
        return true;
    if (job->state == CS_JOB_PENDING)
        return waits_in(occupancy, job->request, filter);
    return cs_filter_passes(filter->queues, job->queue) &&
           (!filter->environments.count || runs_in(occupancy, job, filter->environments));
}

static bool has_state(const struct cs_job *job, const struct cs_filter *filter)
{
    return (!filter->statuses.count && !filter->scheduler_states.count) ||
           cs_names_has(filter->statuses, cs_job_state_name(job->state)) ||
           cs_names_has(filter->scheduler_states, job->state_text);
}

static struct cs_rows job_rows(const struct cs_cell_context *context,
                               const struct cs_filter *filter)
{
    struct cs_rows rows = {0};
    CS_EACH (job, context->occupancy->snapshot->jobs.jobs)
        if (cs_filter_passes(filter->users, job->user) && has_state(job, filter) &&
            is_placed(context->occupancy, job, filter))
            *CS_PUSH(context->arena, rows) = job;
    return rows;
}

const struct cs_table_kind cs_jobs_table = {
    .name = "jobs",
    .columns = columns,
    .column_count = CS_COUNT_OF(columns),
    .filters = CS_FILTER_USER | CS_FILTER_QUEUE | CS_FILTER_ENVIRONMENT | CS_FILTER_STATUS,
    .statuses = "running, pending, suspended, other",
    .rows = job_rows,
};
