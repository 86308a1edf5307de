/* A new job: bsub's options for a request, and what a --fit spec becomes. */
#include <inttypes.h>
#include <string.h>

#include "lsf.h"

const char *lsf_slots_text(struct cs_arena *arena, const struct cs_request *request)
{
    return request->tasks_max > request->tasks
               ? cs_format(arena, "%" PRId64 ",%" PRId64, request->tasks, request->tasks_max)
               : cs_count_text(arena, request->tasks);
}

const char *lsf_time_text(struct cs_arena *arena, const struct cs_request *request)
{
    int64_t seconds = request->time_limit, minutes = cs_divide_up(seconds, CS_MINUTE);
    if (seconds <= 0 || seconds == CS_UNLIMITED)
        return NULL;
    return cs_format(arena, "%" PRId64 ":%02" PRId64, minutes / 60, minutes % 60);
}

/* Empty where the site reserves it so unasked. OpenLava takes none. */
static const char *suffix_of(const struct cs_snapshot *snapshot, const char *resource,
                             enum cs_per per, enum cs_per usual)
{
    bool is_usual =
        per == lsf_reserved_per(snapshot, resource, NULL, usual) && !lsf_lacks_parameters(snapshot);
    return is_usual || lsf_is_openlava(snapshot) ? ""
           : per == CS_PER_TASK                  ? "/task"
           : per == CS_PER_JOB                   ? "/job"
                                                 : "/host";
}

const char *lsf_gpu_text(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                         const struct cs_request *request)
{
    if (request->gpus <= 0)
        return NULL;
    return cs_format(arena, "num=%" PRId64 "%s%s%s%s", request->gpus,
                     suffix_of(snapshot, "ngpus_physical", request->gpus_per, CS_PER_NODE),
                     request->shares_gpus ? "" : ":" LSF_WHOLE_CARDS,
                     request->gpu_type ? ":gmodel=" : "",
                     request->gpu_type ? request->gpu_type : "");
}

static const char *selection_text(struct cs_arena *arena, const struct cs_request *request)
{
    if (!request->features)
        return request->selection;
    char *text = cs_alloc(arena, strlen(request->features) + 1, 2), *to = text;
    for (const char *from = request->features; *from; from++) {
        if (strchr("&|", *from))
            *to++ = *from;
        *to++ = *from;
    }
    const char *rest = cs_after(request->selection, "select[");
    return cs_format(arena, "select[%s%s%s", text, rest ? " && " : "", rest ? rest : "]");
}

static const char *memory_text(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                               const struct cs_request *request)
{
    int64_t unit = lsf_memory_unit(snapshot);
    /* Only IBM's LSF takes a unit here. */
    bool is_bare = unit && (request->memory % unit == 0 || lsf_is_openlava(snapshot));
    return cs_format(arena, "mem=%" PRId64 "%s%s",
                     cs_divide_up(request->memory, is_bare ? unit : CS_MIB), is_bare ? "" : "MB",
                     suffix_of(snapshot, "mem", request->memory_per, CS_PER_NODE));
}

static const char *usage_text(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                              const struct cs_request *request)
{
    struct cs_names items = {0};
    if (request->memory > 0 && request->memory != CS_UNLIMITED)
        cs_names_add(arena, &items, memory_text(arena, snapshot, request));
    CS_EACH (need, request->needs) {
        bool is_pool = cs_resource_find(snapshot->hosts.resources, need->name) != NULL;
        cs_names_add(arena, &items,
                     cs_format(arena, "%s=%" PRId64 "%s", need->name, need->amount,
                               suffix_of(snapshot, need->name, need->per,
                                         is_pool ? CS_PER_JOB : CS_PER_NODE)));
    }
    return items.count ? cs_format(arena, "rusage[%s]", cs_names_join(arena, items, ":")) : NULL;
}

static const char *span_text(struct cs_arena *arena, const struct cs_request *request)
{
    if (request->tasks <= 1 || (request->nodes_max != 1 && !request->tasks_per_node))
        return NULL;
    return request->nodes_max == 1
               ? "span[hosts=1]"
               : cs_format(arena, "span[ptile=%" PRId64 "]", request->tasks_per_node);
}

const char *lsf_resources_text(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                               const struct cs_request *request)
{
    const char *parts[] = {
        selection_text(arena, request), usage_text(arena, snapshot, request),
        span_text(arena, request),
        request->cores_per_task > 1
            ? cs_format(arena, "affinity[core(%" PRId64 ")]", request->cores_per_task)
            : NULL};
    struct cs_names sections = {0};
    for (size_t i = 0; i < CS_COUNT_OF(parts); i++)
        if (parts[i])
            cs_names_add(arena, &sections, parts[i]);
    return cs_join_or_null(arena, sections, " ");
}

struct cs_names lsf_format_request(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                   const struct cs_request *request)
{
    struct cs_names words = {0};
    cs_add_option(arena, &words, "-q", cs_join_or_null(arena, request->queues, " "));
    cs_add_option(arena, &words, "-n", lsf_slots_text(arena, request));
    cs_add_option(arena, &words, "-W", lsf_time_text(arena, request));
    cs_add_option(arena, &words, "-R", lsf_resources_text(arena, snapshot, request));
    cs_add_option(arena, &words, "-gpu", lsf_gpu_text(arena, snapshot, request));
    cs_add_option(arena, &words, "-m", cs_join_or_null(arena, request->hosts_allowed, " "));
    cs_add_option(arena, &words, "-U", request->reservation);
    cs_add_option(arena, &words, "-P", request->account);
    if (request->exclusive)
        cs_names_add(arena, &words, "-x");
    return words;
}

/* Only a size may follow a model in digits: h100 matches NVIDIAH10080GBHBM3, but l4 not L40. */
static bool ends_model(const char *rest)
{
    size_t digits = cs_digits_at(rest);
    return !digits || (*rest != '0' && cs_starts_with(rest + digits, "GB"));
}

/* People say a100 for NVIDIAA100_SXM4_80GB. Of several such models in the queue, the one with the
 * most idle cards is taken. */
static const char *model_in(const struct cs_snapshot *snapshot, const struct cs_queue *queue,
                            const char *type)
{
    const struct cs_gpus *best = NULL;
    CS_EACH (host, snapshot->hosts.hosts)
        CS_EACH (instance, host->instances) {
            if (!cs_equal(snapshot->hosts.queues.at[instance->queue].name, queue->name))
                continue;
            CS_EACH (gpus, host->gpus) {
                const char *at = strcasestr(gpus->type, type);
                if (cs_equal(gpus->type, type))
                    return type;
                if (at && ends_model(at + strlen(type)) &&
                    (!best || (host->cause == CS_OPEN && gpus->idle > best->idle)))
                    best = gpus;
            }
        }
    return best ? best->type : type;
}

/* A spec's memory is for each node. It is put in the site's own terms, where those can say it. Only
 * IBM's LSF has "/host" for a job whose last host gets fewer tasks than the others. */
static void shape_memory(struct lsf_draft *draft)
{
    struct cs_request *request = draft->request;
    bool is_openlava = lsf_is_openlava(draft->snapshot);
    if (request->memory <= 0 || request->memory == CS_UNLIMITED)
        return;
    int64_t each = request->tasks_per_node;
    int64_t on_last = each ? (request->tasks - 1) % each + 1 : 1;
    if (lsf_reserved_per(draft->snapshot, "mem", NULL, CS_PER_NODE) == CS_PER_TASK &&
        (on_last == each || is_openlava)) {
        request->memory = cs_divide_up(request->memory, on_last);
        request->memory_per = CS_PER_TASK;
    }
    int64_t unit = lsf_memory_unit(draft->snapshot);
    if (is_openlava && unit)
        request->memory = cs_product(cs_divide_up(request->memory, unit), unit);
    else if (is_openlava)
        lsf_leave_unevaluated(draft, "memory, since lsf.conf does not tell its unit");
    lsf_write(draft, "mem", cs_format(draft->arena, "%" PRId64, request->memory));
}

/* What cannot be judged is still asked for in the options. */
static void shape_needs(struct lsf_draft *draft)
{
    struct cs_arena *arena = draft->arena;
    struct cs_request *request = draft->request;
    const struct cs_request spec = *request;
    struct cs_names terms = {0};
    request->needs.count = 0;
    request->needs.at = NULL;
    CS_EACH (need, spec.needs) {
        struct cs_need kept = *need;
        if (need->amount < 0 || !lsf_is_counted(draft, need->name)) {
            lsf_leave_unevaluated(draft, need->name);
            kept.test = CS_NEED_UNTESTED;
        }
        if (need->amount >= 0)
            *CS_PUSH(arena, request->needs) = kept;
        else
            cs_names_add(arena, &terms, cs_format(arena, "%s==%s", need->name, need->text));
    }
    if (terms.count)
        request->selection = cs_format(arena, "select[%s]", cs_names_join(arena, terms, " && "));
}

/* LSF knows only slots and a span, so a spec's tasks, cores and nodes become those. */
static void shape_spec(struct lsf_draft *draft, const struct cs_queue *queue)
{
    struct cs_request *request = draft->request;
    request->tasks = CS_MIN(cs_product(request->tasks, request->cores_per_task), CS_MAX_COUNT);
    request->cores_per_task = 1;
    request->cores_per_node = 0;
    if (request->nodes)
        request->tasks_per_node =
            CS_MAX(request->tasks_per_node, cs_divide_up(request->tasks, request->nodes));
    request->unevaluated = (struct cs_names){0};
    if (request->qos)
        lsf_leave_unevaluated(draft, cs_format(draft->arena, "qos=%s", request->qos));
    shape_needs(draft);
    shape_memory(draft);
    lsf_finish_request(draft);
    if (request->gpu_type)
        request->gpu_type = model_in(draft->snapshot, queue, request->gpu_type);
    lsf_write(draft, "-n", lsf_slots_text(draft->arena, request));
    lsf_write(draft, "span", span_text(draft->arena, request));
    lsf_write(draft, "-gpu", lsf_gpu_text(draft->arena, draft->snapshot, request));
}

struct cs_names lsf_shape(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                          const struct cs_queue *queue, bool is_spec, struct cs_request *request)
{
    struct lsf_draft draft = {.arena = arena, .snapshot = snapshot, .request = request};
    request->queues = cs_names_split(arena, queue->name, "");
    struct cs_names words = {0};
    if (is_spec) {
        shape_spec(&draft, queue);
        words = lsf_format_request(arena, snapshot, request);
    } else {
        cs_add_option(arena, &words, "-q", queue->name);
    }
    lsf_enter_queue(&draft, queue);
    return words;
}

enum {
    LONGEST_INDICES = 200 /* bytes; older releases take 255 for a whole name */
};

struct cs_option_sets lsf_format_tasks(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                       const struct cs_life *task, const int64_t *indices,
                                       size_t count)
{
    struct cs_option_sets sets = {0};
    (void)snapshot;
    for (size_t i = 0; i < count;) {
        const char *list = "";
        for (; i < count && strlen(list) < LONGEST_INDICES; i++) {
            int64_t first = indices[i];
            while (i + 1 < count && indices[i + 1] == indices[i] + 1)
                i++;
            list = cs_format(arena, "%s%s%" PRId64, list, *list ? "," : "", first);
            if (indices[i] > first)
                list = cs_format(arena, "%s-%" PRId64, list, indices[i]);
        }
        cs_add_option(arena, CS_PUSH(arena, sets), "-J",
                      cs_format(arena, "%s[%s]", task->name ? task->name : "array", list));
    }
    return sets;
}

/* A new -R replaces the old one, so it repeats the rest of that. NULL if it cannot. */
static struct cs_request *reservation_of(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                         const struct cs_life *like, int64_t memory, int64_t cores)
{
    struct cs_request *request = cs_request_new(arena);
    struct lsf_draft draft = {.arena = arena, .snapshot = snapshot, .request = request};
    const char *own = cs_starts_with(like->native, LSF_HAS_LIMIT)
                          ? cs_after(like->native, LSF_HAS_LIMIT)
                          : like->native;
    request->tasks = cores;
    request->memory_per = lsf_reserved_per(snapshot, "mem", NULL, CS_PER_NODE);
    if (memory <= 0 || cores <= 0 || (own && !lsf_read_resources(&draft, own)))
        return NULL;
    lsf_finish_request(&draft);
    int64_t parts = request->memory_per == CS_PER_TASK   ? cores / request->cores_per_task
                    : request->memory_per == CS_PER_NODE ? like->requested.nodes
                                                         : 1;
    int64_t unit = lsf_memory_unit(snapshot);
    if (draft.resources_lossy || parts <= 0 || (lsf_is_openlava(snapshot) && !unit))
        return NULL;
    request->memory = cs_divide_up(memory, parts);
    return request;
}

static const char *reservation_text(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                    const struct cs_life *like, int64_t memory, int64_t cores)
{
    const struct cs_request *request = reservation_of(arena, snapshot, like, memory, cores);
    return request ? lsf_resources_text(arena, snapshot, request) : NULL;
}

static const char *memory_limit_text(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                     int64_t memory)
{
    int64_t unit;
    return lsf_parse_memory_limit(snapshot, "1", &unit)
               ? cs_count_text(arena, cs_divide_up(memory, unit))
               : cs_format(arena, "%" PRId64 "MB", cs_divide_up(memory, CS_MIB));
}

struct cs_names lsf_format_amount(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                  const struct cs_life *like, enum cs_change what, int64_t amount)
{
    struct cs_names words = {0};
    int64_t memory = like->requested.memory;
    const char *own = like->native ? like->native : "";
    if (what == CS_CHANGE_TIME) {
        cs_add_option(arena, &words, "-W",
                      lsf_time_text(arena, &(struct cs_request){.time_limit = amount}));
    } else if (what == CS_CHANGE_MEMORY) {
        cs_add_option(arena, &words, "-R",
                      reservation_text(arena, snapshot, like, amount, like->requested.cores));
        /* It is the limit that kills a job, and many sites want the two to be equal. */
        if (words.count && cs_starts_with(own, LSF_HAS_LIMIT))
            cs_add_option(arena, &words, "-M", memory_limit_text(arena, snapshot, amount));
    } else if (like->requested.nodes == 1 && !strstr(own, "affinity[")) {
        /* Fewer tasks must not mean less memory. */
        bool is_per_task =
            memory > 0 && (strstr(own, "/task") ||
                           lsf_reserved_per(snapshot, "mem", NULL, CS_PER_NODE) == CS_PER_TASK);
        const char *resources = reservation_text(arena, snapshot, like, memory, amount);
        if (is_per_task && (!resources || cs_starts_with(own, LSF_HAS_LIMIT)))
            return words;
        cs_add_option(arena, &words, "-n", cs_count_text(arena, amount));
        cs_add_option(arena, &words, "-R", is_per_task ? resources : NULL);
    }
    return words;
}

const char *lsf_memory_part(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                            const struct cs_life *like)
{
    const struct cs_request *request =
        reservation_of(arena, snapshot, like, CS_MAX_SIZE, like->requested.cores);
    if (!request || request->memory == CS_MAX_SIZE)
        return NULL;
    return request->memory_per == CS_PER_TASK ? "task" : "host";
}
