/* One job's holds, dependencies and complete request. */
#include <string.h>

#include "jobs.h"

/* afterok:12(unfulfilled),afterany:9_*(failed),after:7+10(unfulfilled)?singleton(unfulfilled) */
void slurm_read_dependencies(struct cs_arena *arena, const char *text, struct cs_job_detail *detail)
{
    struct cs_names items = cs_names_split(arena, text, ",?");
    detail->any_dependency = text && strchr(text, '?');
    CS_EACH (item, items) {
        if (strstr(*item, "(fulfilled)"))
            continue;
        struct cs_names words = cs_names_split(arena, cs_before(arena, *item, "("), ":");
        for (size_t i = words.count > 1; i < words.count; i++) {
            const char *id = cs_before(arena, words.at[i], strchr(words.at[i], '*') ? "_" : "+");
            int64_t minutes = 0;
            cs_parse_count(cs_after(strchr(words.at[i], '+'), "+"), &minutes);
            *CS_PUSH(arena, detail->dependencies) = (struct cs_dependency){
                .job = slurm_is_job_id(id) ? id : NULL,
                .condition = words.at[0],
                .failed = strstr(*item, "(failed)") != NULL,
                .on_failure = cs_equal(words.at[0], "afternotok"),
                .on_start = cs_equal(words.at[0], "after"),
                .delay = minutes * CS_MINUTE,
            };
        }
    }
}

static bool has_plain_gpus(struct cs_arena *scratch, const struct slurm_row *row)
{
    static const enum slurm_column ways[] = {COLUMN_PER_NODE, COLUMN_PER_TASK, COLUMN_PER_JOB,
                                             COLUMN_PER_SOCKET};
    size_t count = 0;
    for (size_t i = 0; i < CS_COUNT_OF(ways); i++) {
        struct slurm_gres_list list;
        if (!slurm_parse_gres(scratch, row->at[ways[i]], &list))
            return false;
        CS_EACH (gres, list)
            count += cs_equal(gres->name, "gpu");
    }
    return count <= 1 && !row->at[COLUMN_PER_SOCKET];
}

/* What can only hold a job back: the request without these asks for no more than the job does. */
static struct cs_names conditions_of(struct slurm_details *details, const struct slurm_row *row)
{
    const char *const *at = row->at, *const *extra = row->extra;
    const char *features = at[COLUMN_FEATURES], *licences = at[COLUMN_LICENCES];
    const struct {
        const char *option, *value;
    } options[] = {
        {"constraint", features && strchr(features, '*') ? features : NULL},
        {"licenses", licences && strchr(licences, '|') ? licences : NULL},
        {"core-spec", extra[EXTRA_SPECIAL_CORES]},
        {"tmp", extra[EXTRA_DISK]},
        {"switches", extra[EXTRA_SWITCHES]},
        {"bb", extra[EXTRA_BURST_BUFFER]},
    };
    struct cs_arena *arena = details->scratch;
    struct cs_names list = {0};
    for (size_t i = 0; i < CS_COUNT_OF(options); i++) {
        const char *value = options[i].value;
        if (value && !cs_is_one_of(value, "0 * UNLIMITED"))
            cs_names_add(arena, &list, cs_format(arena, "--%s=%s", options[i].option, value));
    }
    if (cs_equal(extra[EXTRA_CONTIGUOUS], "1"))
        cs_names_add(arena, &list, "--contiguous");
    if (!has_plain_gpus(arena, row))
        cs_names_add(arena, &list, "GPUs of several types, in several ways or per socket");
    return list;
}

/* squeue writes *, N/A or UNLIMITED for what the job leaves open. Gives a key for the pool. */
static const char *read_layout(struct cs_arena *scratch, const struct slurm_row *row,
                               struct cs_request *request)
{
    const struct {
        enum slurm_extra column;
        int64_t *field;
    } counts[] = {
        {EXTRA_TASKS_PER_NODE, &request->tasks_per_node},
        {EXTRA_THREADS, &request->threads_per_core},
        {EXTRA_TASKS_PER_CORE, &request->tasks_per_core},
        {EXTRA_TASKS_PER_SOCKET, &request->tasks_per_socket},
        {EXTRA_SOCKETS, &request->sockets},
        {EXTRA_CORES, &request->cores_per_socket},
    };
    const char *key = "";
    for (size_t i = 0; i < CS_COUNT_OF(counts); i++)
        if (cs_parse_count(row->extra[counts[i].column], counts[i].field) && *counts[i].field)
            key = cs_format(scratch, "%s %zu=%lld", key, i, (long long)*counts[i].field);
    return key;
}

static const struct cs_request *complete_request(struct slurm_details *details,
                                                 const struct slurm_entry *entry)
{
    struct cs_arena *arena = details->arena, *scratch = details->scratch;
    struct cs_request draft = *entry->job.request;
    struct cs_names conditions = conditions_of(details, &entry->row);
    const char *excluded = slurm_is_nothing(entry->excluded) ? "" : entry->excluded;
    const char *layout = read_layout(scratch, &entry->row, &draft);
    /* With --time-min, Slurm shortens the job to what fits. */
    int64_t least_time = slurm_duration(entry->row.extra[EXTRA_LEAST_TIME]);
    if (least_time > 0 && least_time < draft.time_limit)
        draft.least_time = least_time;
    if (entry->nodes_max && entry->nodes_max < draft.tasks) {
        draft.nodes = CS_MAX(draft.nodes, 1);
        draft.nodes_max = entry->nodes_max;
    }

    struct cs_pool *pool = &details->requests;
    cs_pool_key(pool, cs_format(scratch, "%p %s %lld %lld", (const void *)entry->job.request,
                                layout, (long long)draft.least_time, (long long)draft.nodes_max));
    cs_pool_key(pool, excluded);
    cs_pool_key(pool, cs_names_join(scratch, conditions, " "));
    struct cs_request *request = cs_pool_find(pool);
    if (request)
        return request;
    request = CS_NEW(arena, struct cs_request, 1);
    *request = draft;
    if (*excluded &&
        !cs_expand_members(details->collection, arena, excluded, &request->hosts_excluded)) {
        request->hosts_excluded = (struct cs_names){0};
        cs_names_add(scratch, &conditions, "--exclude");
    }
    request->conditions = (struct cs_names){0};
    CS_EACH (item, draft.conditions)
        cs_names_add(arena, &request->conditions, *item);
    CS_EACH (item, conditions)
        cs_names_add_once(arena, &request->conditions, cs_intern(arena, *item));
    cs_pool_keep(pool, request);
    return request;
}

/* Any hold sets the priority to 0, and so does a request that Slurm has given up on. */
static void read_hold(const struct slurm_entry *entry, struct cs_job_detail *detail)
{
    const char *reason = detail->job.reason ? detail->job.reason : "";
    if (!cs_equal(entry->row.at[COLUMN_PRIORITY], "0") || detail->hint_is_proof)
        return;
    if (cs_equal(reason, "JobHeldUser") || strstr(reason, "requeued in held state") ||
        strstr(reason, "special exit"))
        detail->held_by_owner = true;
    else if (strstr(reason, "requeued held"))
        detail->error = reason;
    else
        detail->held_by_admin = true;
}

/* The reason of a job in several partitions is about any one of them. */
static void read_hint(struct cs_job_detail *detail)
{
    const struct cs_reason *reason = slurm_reason(detail->job.reason);
    if (!reason || (detail->job.request->queues.count > 1 && reason->verdict != CS_WAIT &&
                    detail->job.priority > 0))
        return;
    cs_set_hint(detail, *reason);
    detail->hint_is_specific =
        detail->job.request->queues.count <= 1 && slurm_reason_is_specific(reason);
    detail->hint_blames_line = reason->kind == CS_BLOCKER_PRIORITY;
}

static const char *past_of(struct cs_arena *arena, const struct slurm_entry *entry)
{
    int64_t restarts;
    if (!cs_parse_count(entry->row.restarts, &restarts) || !restarts)
        return NULL;
    const char *what = cs_equal(entry->last_run, "PREEMPTED")   ? "was preempted and requeued"
                       : cs_equal(entry->last_run, "NODE_FAIL") ? "was requeued when a node failed"
                                                                : "was requeued";
    if (restarts > 1 && cs_equal(what, "was requeued"))
        return cs_format(arena, "It was requeued %lld times.", (long long)restarts);
    if (restarts == 1)
        return cs_format(arena, "It %s.", what);
    return cs_format(arena, "It %s, and has been requeued %lld times in all.", what,
                     (long long)restarts);
}

/* scontrol takes no step or %N in a list of tasks. */
static const char *plain_tasks(struct cs_arena *arena, const char *tasks)
{
    struct cs_names parts = {0};
    for (struct cs_range range; cs_range_next(&tasks, &range);) {
        long long task = range.first, last = range.last;
        if (range.step == 1 && last > task)
            cs_names_add(arena, &parts, cs_format(arena, "%lld-%lld", task, last));
        else
            for (; task <= CS_MIN(last, SLURM_MOST_TASKS); task += range.step)
                cs_names_add(arena, &parts, cs_format(arena, "%lld", task));
    }
    return cs_names_join(arena, parts, ",");
}

/* The waiting tasks are listed, since an array's own number would change its running ones too. */
static const char *target_of(struct cs_arena *arena, const struct slurm_entry *entry,
                             const char *asked, const struct slurm_family *array)
{
    if (asked && strchr(asked, '_') && !strchr(asked, '['))
        return asked;
    if (!array || !strchr(entry->job.id, '['))
        return entry->job.id;
    if (array->members.count == 1)
        return entry->job.array_id;
    return cs_format(arena, "%s_[%s]", entry->job.array_id,
                     plain_tasks(arena, entry->row.at[COLUMN_ARRAY_TASKS]));
}

void slurm_fill_detail(struct slurm_details *details, const struct slurm_entry *entry,
                       struct cs_job_detail *detail)
{
    detail->job = entry->job;
    detail->outcome = entry->outcome;
    detail->past = past_of(details->arena, entry);
    if (entry->job.state != CS_JOB_PENDING)
        return;
    detail->job.request = complete_request(details, entry);
    detail->not_before = slurm_not_before(details->collection->source, &entry->row);
    detail->priority = entry->priority;
    detail->is_component = entry->row.at[COLUMN_HET_OFFSET] != NULL;
    read_hint(detail);
    read_hold(entry, detail);

    detail->array_limit = cs_ranges_limit(entry->row.at[COLUMN_ARRAY_TASKS]);
    const struct slurm_family *array = cs_map_get(&details->families, entry->job.array_id);
    if (array && detail->array_limit)
        detail->array_running = array->running;

    struct slurm_native *native = CS_NEW(details->arena, struct slurm_native, 1);
    native->target = target_of(details->arena, entry, detail->asked, array);
    native->has_plain_gpus = has_plain_gpus(details->scratch, &entry->row);
    detail->native = native;
}
