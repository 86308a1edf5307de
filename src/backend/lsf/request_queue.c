/* What a queue makes of a request: the defaults that it adds, and the rules by which it refuses. */
#include <inttypes.h>
#include <string.h>

#include "lsf.h"

struct entry {
    struct lsf_draft *draft;
    const struct cs_queue *queue;
    const struct cs_record *record;
};

static void CS_PRINTF(2, 3) refuse(const struct entry *entry, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    if (!entry->draft->request->refusal)
        entry->draft->request->refusal = cs_vformat(entry->draft->arena, format, args);
    va_end(args);
}

bool lsf_has_policy(struct cs_arena *arena, const struct cs_record *queue, const char *policy)
{
    return cs_names_has(cs_names_split(arena, cs_record_get(queue, "SCHEDULING_POLICIES"), " \t"),
                        policy);
}

static void check_policies(const struct entry *entry)
{
    struct cs_arena *arena = entry->draft->arena;
    const struct cs_request *request = entry->draft->request;
    const char *name = entry->queue->name;
    bool is_interactive = lsf_written(request, "-I") != NULL;
    if (cs_starts_with(entry->queue->state, "Closed"))
        refuse(entry, "%s is closed to new jobs", name);
    if (lsf_has_policy(arena, entry->record,
                       is_interactive ? "NO_INTERACTIVE" : "ONLY_INTERACTIVE"))
        refuse(entry, "%s takes %s interactive jobs", name, is_interactive ? "no" : "only");
    if (request->exclusive && !lsf_written(request, "-nnodes") &&
        !lsf_has_policy(arena, entry->record, "EXCLUSIVE"))
        refuse(entry, "%s takes no exclusive jobs", name);
}

/* TASKLIMIT is "[least [default]] most". */
static void apply_task_limit(const struct entry *entry)
{
    struct cs_request *request = entry->draft->request;
    struct cs_names words =
        cs_names_split(entry->draft->arena, cs_record_get(entry->record, "task_limit"), " ");
    int64_t least = 1, usual = 1, most;
    if (!words.count || !cs_parse_count(words.at[words.count - 1], &most) ||
        lsf_written(request, "-nnodes"))
        return;
    if (words.count > 1) {
        cs_parse_count(words.at[0], &least);
        cs_parse_count(words.at[words.count - 2], &usual);
    }
    if (!lsf_written(request, "-n"))
        request->tasks = CS_MAX(usual, 1);
    else if (request->tasks_max >= least)
        request->tasks = CS_MAX(request->tasks, least);
    if (request->tasks < least || request->tasks > most)
        refuse(entry, "it asks for %s, and %s takes jobs of at %s %" PRId64,
               cs_counted(entry->draft->arena, request->tasks, "slot"), entry->queue->name,
               request->tasks < least ? "least" : "most", request->tasks < least ? least : most);
}

static int64_t written_size(const struct cs_request *request, const char *key)
{
    int64_t bytes = 0;
    cs_parse_size(lsf_written(request, key), 1, &bytes);
    return bytes;
}

static void check_size(const struct entry *entry, const char *what, int64_t asked, int64_t least,
                       int64_t most)
{
    struct cs_arena *arena = entry->draft->arena;
    if (asked > 0 && (asked < least || asked > most))
        refuse(entry, "%s %s, and %s %s %s", what, cs_size_text(arena, asked), entry->queue->name,
               asked < least ? "wants at least" : "allows",
               cs_size_text(arena, asked < least ? least : most));
}

/* The queue's rusage is a default. It is also a ceiling, unless RESRSV_LIMIT gives a range such as
 * "[mem=least,most]". */
static void apply_memory(const struct entry *entry, const struct cs_request *own)
{
    const struct cs_snapshot *snapshot = entry->draft->snapshot;
    struct cs_request *request = entry->draft->request;
    int64_t limit = CS_UNLIMITED, least = 0, most = own->memory > 0 ? own->memory : CS_UNLIMITED;
    cs_parse_size(cs_record_get(entry->record, "memory_limit"), CS_KIB, &limit);
    check_size(entry, "its memory limit is", written_size(request, "-M"), 0, limit);
    if (limit != CS_UNLIMITED && cs_equal(lsf_written(request, "-M"), "?"))
        lsf_doubt(entry->draft, "whether its -M is within the queue's MEMLIMIT");

    const char *ranges = cs_record_get(entry->record, "RESRSV_LIMIT");
    const char *range = cs_after(ranges ? strstr(ranges, "[mem=") : NULL, "[mem=");
    if (range) {
        char *last = cs_copy_n(entry->draft->arena, range, strcspn(range, "]"));
        if (strchr(last, ','))
            lsf_parse_memory(snapshot, cs_trim(strsep(&last, ",")), &least);
        most = CS_UNLIMITED;
        if (!lsf_parse_memory(snapshot, cs_trim(last), &most) && lsf_written(request, "mem"))
            lsf_doubt(entry->draft, "the queue's RESRSV_LIMIT");
    }
    int64_t reserved = CS_MIN(written_size(request, "mem"), request->memory);
    check_size(entry, "it reserves", reserved, least, most);
    if (reserved <= 0 && own->memory > request->memory) {
        request->memory = own->memory;
        request->memory_per = own->memory_per;
    }
}

/* LSF refuses a job that names any host outside its queue. Those that the queue's select[] rules
 * out have no instance, though they are in it. */
static void check_hosts(const struct entry *entry, const struct cs_request *own)
{
    const struct cs_snapshot *snapshot = entry->draft->snapshot;
    struct cs_map named = {0};
    CS_EACH (name, entry->draft->request->hosts_allowed)
        cs_map_mark(entry->draft->arena, &named, *name);
    if (!named.count || snapshot->info[CS_HOSTS].incomplete || entry->queue->other_hosts ||
        lsf_setting(snapshot, "ENABLE_HOST_INTERSECTION"))
        return;
    CS_EACH (host, snapshot->hosts.hosts) {
        bool is_fine =
            !cs_map_get(&named, host->name) || cs_names_has(own->hosts_unsuited, host->name);
        CS_EACH (instance, host->instances)
            is_fine |= &snapshot->hosts.queues.at[instance->queue] == entry->queue;
        if (!is_fine)
            refuse(entry, "it names %s, which is not in %s", host->short_name, entry->queue->name);
    }
}

/* Its select[] has chosen the queue's hosts already. */
static void apply_requirements(const struct entry *entry, const struct cs_request *own)
{
    struct lsf_draft *draft = entry->draft;
    struct cs_request *request = draft->request;
    apply_memory(entry, own);
    check_hosts(entry, own);
    if (!lsf_written(request, "span") && (own->tasks_per_node || own->nodes_max)) {
        request->tasks_per_node = own->tasks_per_node;
        request->nodes = request->nodes_max = own->tasks_per_node ? 0 : own->nodes_max;
    }
    if (request->cores_per_task == 1)
        request->cores_per_task = own->cores_per_task;
    CS_EACH (need, own->needs)
        if (!cs_need_find(request, need->name))
            *CS_PUSH(draft->arena, request->needs) = *need;
    if (request->gpus <= 0 && own->gpus > 0) {
        request->gpus = own->gpus;
        request->gpus_per = own->gpus_per;
    }
    CS_EACH (text, own->conditions)
        lsf_doubt(draft, cs_format(draft->arena, "the queue's %s", *text));
    CS_EACH (text, own->unevaluated)
        lsf_leave_unevaluated(draft, cs_format(draft->arena, "the queue's %s", *text));
}

/* Each setting of the job's overrides the queue's, which overrides the cluster's. */
static void apply_gpus(const struct entry *entry)
{
    struct lsf_draft *draft = entry->draft;
    const char *levels[] = {lsf_setting(draft->snapshot, "LSB_GPU_REQ"),
                            cs_record_get(entry->record, "GPU_REQ"),
                            lsf_written(draft->request, "-gpu")};
    struct cs_names given = {0};
    for (size_t i = 0; i < CS_COUNT_OF(levels); i++)
        if (levels[i])
            cs_names_add(draft->arena, &given, levels[i]);
    const char *merged = cs_names_join(draft->arena, given, ":");
    if ((levels[1] || levels[2]) && !lsf_read_gpu_option(draft, merged))
        lsf_leave_unevaluated(draft, merged);
}

static void note_unmodelled(const struct entry *entry)
{
    struct lsf_draft *draft = entry->draft;
    const char *doubts = cs_record_get(entry->record, "doubts");
    const char *preemption = cs_record_get(entry->record, "PREEMPTION");
    if (doubts)
        lsf_doubt(draft, cs_format(draft->arena, "the queue's %s", doubts));
    if (cs_record_get(entry->record, "RUN_WINDOW") &&
        (draft->request->time_limit > 0 || entry->queue->time_limit != CS_UNLIMITED) &&
        !lsf_has_policy(draft->arena, entry->record, "IGNORE_DEADLINE"))
        lsf_doubt(draft, "whether it ends within the queue's RUN_WINDOW");
    if (preemption && strstr(preemption, "PREEMPTIVE"))
        cs_names_add(draft->arena, &draft->request->caveats,
                     "Its queue may preempt other jobs, which is not counted as room.");
}

struct cs_request *lsf_queue_request(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                     const struct cs_record *queue)
{
    struct lsf_draft draft = {
        .arena = arena, .snapshot = snapshot, .request = cs_request_new(arena), .is_queues = true};
    const char *texts[] = {cs_record_get(queue, "RES_REQ"), cs_record_get(queue, "thresholds")};
    for (size_t i = 0; i < CS_COUNT_OF(texts); i++)
        if (texts[i] && !lsf_read_resources(&draft, texts[i]))
            lsf_doubt(&draft, texts[i]);
    lsf_finish_request(&draft);
    return draft.request;
}

static void unshare(struct cs_arena *arena, struct cs_names *names)
{
    const struct cs_names shared = *names;
    *names = (struct cs_names){0};
    CS_EACH (name, shared)
        cs_names_add(arena, names, *name);
}

void lsf_enter_queue(struct lsf_draft *draft, const struct cs_queue *queue)
{
    struct cs_request *request = draft->request;
    const struct entry entry = {draft, queue,
                                cs_record_find(&draft->snapshot->config, LSF_QUEUE, queue->name)};
    cs_request_unshare(draft->arena, request);
    unshare(draft->arena, &request->conditions);
    unshare(draft->arena, &request->caveats);
    if (!entry.record)
        return;
    check_policies(&entry);
    apply_task_limit(&entry);
    apply_requirements(&entry, lsf_queue_request(draft->arena, draft->snapshot, entry.record));
    apply_gpus(&entry);
    note_unmodelled(&entry);
    lsf_count_nodes(request);
}

/* A copy of the request as this queue would have it. */
static struct cs_request entered(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                 const struct cs_queue *queue, struct cs_request request)
{
    lsf_enter_queue(&(struct lsf_draft){.arena = arena, .snapshot = snapshot, .request = &request},
                    queue);
    return request;
}

bool lsf_may_become(const struct cs_snapshot *snapshot, const struct cs_job_detail *detail,
                    const struct cs_request *changed)
{
    const struct cs_queue *queue = cs_queue_find(&snapshot->hosts, changed->queues.at[0]);
    if (!queue)
        return false;
    struct cs_arena *scratch = cs_arena_new();
    struct cs_request taken = entered(scratch, snapshot, queue, *changed);
    bool is_same = taken.tasks == changed->tasks && taken.memory == changed->memory &&
                   taken.tasks_per_node == changed->tasks_per_node &&
                   taken.nodes_max == changed->nodes_max && taken.gpus == changed->gpus &&
                   taken.cores_per_task == changed->cores_per_task &&
                   taken.needs.count == changed->needs.count && !taken.conditions.count &&
                   !taken.unevaluated.count;
    bool may = !taken.refusal && (is_same || cs_equal(queue->name, detail->job.queue));
    cs_arena_free(scratch);
    return may;
}

/* Sets *is_unclear where that rests on a group whose members are not known. */
static bool admits(struct cs_rules rules, const char *user, bool *is_unclear)
{
    CS_EACH (rule, rules) {
        bool is_listed = false, has_group = false;
        CS_EACH (principal, rule->who) {
            is_listed |= cs_equal(principal->name, user);
            has_group |= principal->kind != CS_USER;
        }
        if (has_group && !is_listed)
            *is_unclear = true;
        else if (is_listed == rule->deny)
            return false;
    }
    return true;
}

const char *lsf_first_queue(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                            const struct cs_request *request, struct cs_names names,
                            const char *user)
{
    CS_EACH (name, names) {
        const struct cs_queue *queue = cs_queue_find(&snapshot->hosts, *name);
        if (!queue || (queue->time_limit >= 0 && request->time_limit > queue->time_limit) ||
            entered(arena, snapshot, queue, *request).refusal)
            continue;
        bool is_unclear = false;
        if (admits(queue->access, user, &is_unclear))
            return is_unclear ? NULL : queue->name;
    }
    return NULL;
}
