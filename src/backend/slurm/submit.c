/* A new job: sbatch's options for it, and what the controller makes of it in one partition. */
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#include "clusterstat/base/hostlist.h"
#include "history.h"

struct formatter {
    struct cs_arena *arena;
    const struct cs_request *request;
    struct cs_names options;
};

static void add(struct formatter *formatter, const char *name, const char *value)
{
    if (value && *value)
        cs_names_add(formatter->arena, &formatter->options,
                     cs_format(formatter->arena, "--%s=%s", name, value));
}

static void add_count(struct formatter *formatter, const char *name, int64_t count, int64_t implied)
{
    if (count > implied)
        add(formatter, name, cs_count_text(formatter->arena, count));
}

static void format_layout(struct formatter *formatter)
{
    const struct cs_request *request = formatter->request;
    int64_t least = CS_MAX(request->nodes, 1);
    int64_t most = request->nodes_max ? request->nodes_max
                                      : CS_MAX(CS_MAX(request->tasks, request->tasks_max), least);
    if (least == most)
        add_count(formatter, "nodes", least, 0);
    else if (least > 1 || request->nodes_max)
        add(formatter, "nodes", cs_format(formatter->arena, "%" PRId64 "-%" PRId64, least, most));
    if (!request->tasks_max || request->gpus_per != CS_PER_JOB)
        add_count(formatter, "ntasks", request->tasks, 0);
    if (request->tasks > 1)
        add_count(formatter, "ntasks-per-node", request->tasks_per_node, 0);
    add_count(formatter, "cpus-per-task", request->cores_per_task, 1);
    add_count(formatter, "mincpus", request->cores_per_node, request->cores_per_task);
    if (request->cores_per_task <= 1)
        add_count(formatter, "cpus-per-gpu", request->cores_per_gpu, 0);
    add_count(formatter, "threads-per-core", request->threads_per_core, 0);
    if (request->tasks_per_core < CS_MAX_COUNT)
        add_count(formatter, "ntasks-per-core", request->tasks_per_core, 0);
    add_count(formatter, "ntasks-per-socket", request->tasks_per_socket, 0);
    add_count(formatter, "sockets-per-node", request->sockets, 0);
    add_count(formatter, "cores-per-socket", request->cores_per_socket, 0);
}

/* sbatch has only memory per node and per CPU, in whole units. */
static void format_memory(struct formatter *formatter)
{
    const struct cs_request *request = formatter->request;
    if (request->memory == CS_UNLIMITED)
        add(formatter, "mem", "0");
    if (request->memory <= 0 || request->memory == CS_UNLIMITED)
        return;
    if (request->memory_per == CS_PER_JOB && request->gpus_per == CS_PER_JOB &&
        request->memory_per_gpu && request->gpus) {
        add_count(formatter, "mem-per-gpu", cs_divide_up(request->memory / request->gpus, CS_MIB),
                  0);
        return;
    }
    bool one_node = request->nodes_max == 1 || request->tasks == 1;
    bool per_node =
        request->memory_per == CS_PER_NODE || (request->memory_per == CS_PER_JOB && one_node);
    int64_t parts = per_node || request->memory_per == CS_PER_CORE ? 1
                    : request->memory_per == CS_PER_TASK
                        ? request->cores_per_task
                        : cs_product(request->tasks, request->cores_per_task);
    int64_t mebibytes = (request->memory - 1) / CS_MIB / CS_MAX(parts, 1) + 1;
    add(formatter, per_node ? "mem" : "mem-per-cpu",
        mebibytes % 1024 ? cs_format(formatter->arena, "%" PRId64 "M", mebibytes)
                         : cs_format(formatter->arena, "%" PRId64 "G", mebibytes / 1024));
}

static void format_resources(struct formatter *formatter)
{
    struct cs_arena *arena = formatter->arena;
    const struct cs_request *request = formatter->request;
    struct cs_names lists[CS_PER_COUNT] = {{0}};
    if (request->gpus > 0) {
        bool shards = cs_equal(request->gpu_type, "shard");
        bool typed = request->gpu_type && !shards && !cs_equal(request->gpu_type, "gpu");
        const char *gpus = cs_format(arena, "%s%s%" PRId64, typed ? request->gpu_type : "",
                                     typed ? ":" : "", request->gpus);
        if (shards || request->gpus_per == CS_PER_NODE)
            cs_names_add(arena, &lists[CS_PER_NODE],
                         cs_format(arena, "%s:%s", shards ? "shard" : "gpu", gpus));
        else
            add(formatter, request->gpus_per == CS_PER_JOB ? "gpus" : "gpus-per-task", gpus);
    }
    CS_EACH (need, request->needs)
        if (cs_equal(need->name, SLURM_TMP_DISK))
            add_count(formatter, "tmp", cs_divide_up(need->amount, CS_MIB), 0);
        else
            cs_names_add(
                arena, &lists[need->per],
                cs_format(arena, "%s%s:%s", need->per == CS_PER_TASK ? "gres/" : "", need->name,
                          need->amount < 0 ? need->text : cs_count_text(arena, need->amount)));
    add(formatter, "gres", cs_names_join(arena, lists[CS_PER_NODE], ","));
    add(formatter, "tres-per-task", cs_names_join(arena, lists[CS_PER_TASK], ","));
    add(formatter, "licenses", cs_names_join(arena, lists[CS_PER_JOB], ","));
}

const char *slurm_time_text(struct cs_arena *arena, int64_t seconds)
{
    if (seconds == CS_UNLIMITED)
        return "UNLIMITED";
    int64_t minutes = (seconds + CS_MINUTE - 1) / CS_MINUTE, days = minutes / 60 / 24;
    const char *clock =
        cs_format(arena, "%02d:%02d:00", (int)(minutes / 60 % 24), (int)(minutes % 60));
    return days ? cs_format(arena, "%" PRId64 "-%s", days, clock) : clock;
}

/* Only its cluster, partitions, account and QOS. */
static struct cs_names format_destination(struct cs_arena *arena,
                                          const struct cs_snapshot *snapshot,
                                          const struct cs_request *request)
{
    struct formatter formatter = {arena, request, {0}};
    const char *cluster = slurm_cluster_option(arena, &snapshot->config);
    if (cluster)
        cs_names_add(arena, &formatter.options, cluster);
    add(&formatter, "partition", cs_names_join(arena, request->queues, ","));
    add(&formatter, "account", request->account);
    add(&formatter, "qos", request->qos);
    return formatter.options;
}

struct cs_names slurm_format_request(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                     const struct cs_request *request)
{
    struct formatter formatter = {arena, request, format_destination(arena, snapshot, request)};
    format_layout(&formatter);
    format_memory(&formatter);
    format_resources(&formatter);
    if (request->time_limit > 0)
        add(&formatter, "time", slurm_time_text(arena, request->time_limit));
    if (request->exclusive)
        cs_names_add(arena, &formatter.options, "--exclusive");
    else if (request->exclusive_user)
        add(&formatter, "exclusive", "user");
    else if (request->shares_cores)
        cs_names_add(arena, &formatter.options, "--oversubscribe");
    if (request->binds_gpus)
        add(&formatter, "gres-flags", "enforce-binding");
    add(&formatter, "constraint", request->features);
    add(&formatter, "nodelist", cs_hostlist_fold(arena, request->hosts_required));
    add(&formatter, "exclude", cs_hostlist_fold(arena, request->hosts_excluded));
    add(&formatter, "reservation", request->reservation);
    return formatter.options;
}

#define TASKS_FOLLOW_GPUS_RELEASE 2311

struct shaper {
    struct cs_arena *arena;
    const struct cs_snapshot *snapshot;
    struct cs_request *request;
    const struct cs_queue *queue;
    struct slurm_config config;
    struct cs_record partition;
    const struct cs_record *cluster;
};

static void leave_unevaluated(struct shaper *shaper, const char *key, const char *value)
{
    cs_names_add(shaper->arena, &shaper->request->unevaluated,
                 cs_format(shaper->arena, "%s=%s", key, value));
}

/* The list may be shared with other copies of the request, so it is built anew. */
static void append(struct shaper *shaper, struct cs_names *names, const char *text)
{
    struct cs_names own = {0};
    CS_EACH (name, *names)
        cs_names_add(shaper->arena, &own, *name);
    cs_names_add(shaper->arena, &own, text);
    *names = own;
}

static void refuse(struct shaper *shaper, const char *clause)
{
    if (!shaper->request->refusal)
        shaper->request->refusal = clause;
}

/* Slurm takes accounts and QOS in any case, but a type of GPU only as the site writes it. */
static void settle_case(struct shaper *shaper, bool is_spec)
{
    const struct cs_snapshot *snapshot = shaper->snapshot;
    struct cs_request *request = shaper->request;
    CS_EACH (account, snapshot->access.accounts)
        if (request->account && strcasecmp(account->name, request->account) == 0)
            request->account = account->name;
    CS_EACH (qos, snapshot->access.qos)
        if (request->qos && strcasecmp(qos->name, request->qos) == 0)
            request->qos = qos->name;
    const char *spelling = NULL;
    if (!request->gpu_type)
        return;
    CS_EACH (host, snapshot->hosts.hosts)
        CS_EACH (gpus, host->gpus) {
            if (cs_equal(gpus->type, request->gpu_type))
                return;
            if (strcasecmp(gpus->type, request->gpu_type) == 0)
                spelling = gpus->type;
        }
    if (spelling && is_spec)
        request->gpu_type = spelling;
    else if (spelling)
        refuse(shaper, cs_format(shaper->arena, "Slurm takes the type of GPU only as %s, not as %s",
                                 spelling, request->gpu_type));
}

/* A spec's resource is a GRES, whose value may start with a type: scratch:ssd:1G. */
static void translate_spec(struct shaper *shaper)
{
    struct cs_request *request = shaper->request, spec = *request;
    if (spec.pe)
        leave_unevaluated(shaper, "pe", spec.pe);
    request->pe = NULL;
    if (cs_equal(spec.gpu_type, "gpu"))
        request->gpu_type = NULL;
    if (spec.time_limit > 0 && spec.time_limit != CS_UNLIMITED)
        request->time_limit = cs_divide_up(spec.time_limit, CS_MINUTE) * CS_MINUTE;
    request->needs.at = NULL;
    request->needs.count = 0;
    CS_EACH (need, spec.needs) {
        const char *value =
            need->amount < 0 ? need->text : cs_count_text(shaper->arena, need->amount);
        struct slurm_gres_list list;
        if (slurm_parse_gres(shaper->arena, cs_format(shaper->arena, "%s:%s", need->name, value),
                             &list) &&
            list.count == 1 && !(request->gpus && cs_equal(list.at->name, "gpu")))
            slurm_ask_gres(shaper->arena, request, list.at, need->per);
        else
            leave_unevaluated(shaper, need->name, value);
    }
}

/* 0 where it is not set, which Slurm also writes as UNLIMITED. */
static int64_t size_in(const struct cs_record *record, const char *key)
{
    int64_t bytes = 0;
    cs_parse_size(cs_record_get(record, key), CS_MIB, &bytes);
    return bytes;
}

/* The two keys are one setting, which a partition has or else takes from the cluster. */
static const struct cs_record *setter_of(const struct shaper *shaper, const char *per_cpu,
                                         const char *per_node)
{
    const struct cs_record *own = &shaper->partition;
    return size_in(own, per_cpu) || size_in(own, per_node) ? own : shaper->cluster;
}

static int64_t gpu_default(const struct shaper *shaper, const char *key)
{
    int64_t own = slurm_tres(cs_record_get(&shaper->partition, "JobDefaults"), key);
    if (!shaper->request->gpus || cs_equal(shaper->request->gpu_type, "shard"))
        return 0;
    return own > 0 ? own : slurm_tres(cs_record_get(shaper->cluster, "JobDefaults"), key);
}

/* With no default at all, a job takes all the memory of its nodes. */
static void give_default_memory(struct shaper *shaper)
{
    struct cs_request *request = shaper->request;
    const struct cs_record *setter = setter_of(shaper, "DefMemPerCPU", "DefMemPerNode");
    int64_t per_gpu = gpu_default(shaper, "DefMemPerGPU");
    int64_t per_cpu = size_in(setter, "DefMemPerCPU"), per_node = size_in(setter, "DefMemPerNode");
    request->memory = per_cpu ? per_cpu : per_node ? per_node : CS_UNLIMITED;
    request->memory_per = per_cpu ? CS_PER_CORE : CS_PER_NODE;
    if (per_gpu > 0)
        slurm_ask_mem_per_gpu(request, per_gpu * CS_MIB);
}

static int64_t least_memory_of_a_node(const struct shaper *shaper)
{
    const struct cs_hosts_part *part = &shaper->snapshot->hosts;
    int64_t least = CS_UNLIMITED;
    CS_EACH (host, part->hosts)
        CS_EACH (instance, host->instances)
            if (&part->queues.at[instance->queue] == shaper->queue && host->memory_total > 0)
                least = CS_MIN(least, host->memory_total);
    return least == CS_UNLIMITED ? 0 : least;
}

/* A job that is over MaxMemPerCPU is given more CPUs. */
static void apply_most_per_cpu(struct shaper *shaper)
{
    struct cs_request *request = shaper->request;
    int64_t most = size_in(setter_of(shaper, "MaxMemPerCPU", "MaxMemPerNode"), "MaxMemPerCPU");
    if (!most || request->memory <= most)
        return;
    bool takes_all = request->memory == CS_UNLIMITED;
    if (takes_all && request->exclusive)
        return;
    int64_t memory = takes_all ? least_memory_of_a_node(shaper) : request->memory;
    int64_t cpus = CS_MIN(cs_divide_up(memory, most), CS_MAX_COUNT);
    if (cpus <= 0)
        return;
    if (request->memory_per == CS_PER_NODE) {
        request->cores_per_node = CS_MAX(request->cores_per_node, cpus);
    } else if (request->memory_per == CS_PER_CORE) {
        request->cores_per_task = CS_MIN(request->cores_per_task * cpus, CS_MAX_COUNT);
        request->memory = ((request->memory - 1) / CS_MIB / cpus + 1) * CS_MIB;
    }
}

static void apply_partition(struct shaper *shaper)
{
    struct cs_request *request = shaper->request;
    const struct cs_record *partition = &shaper->partition;
    request->exclusive |= cs_equal(cs_record_get(partition, "OverSubscribe"), "EXCLUSIVE") ||
                          cs_equal(cs_record_get(partition, "Exclusive"), "NODE") ||
                          cs_equal(cs_record_get(shaper->cluster, "SelectType"), "select/linear");
    /* Only the controller knows by which name it sees this host, so a dry run asks it. */
    const char *submit_hosts = cs_record_get(partition, "AllocNodes");
    if (submit_hosts && !cs_equal(submit_hosts, "ALL"))
        append(shaper, &request->caveats,
               cs_format(shaper->arena, "It must be submitted from %.200s.", submit_hosts));
    const struct cs_handout *handout = &shaper->queue->handout;
    if (handout->jobs_per_core > 1 && (handout->forces_sharing || request->shares_cores))
        append(shaper, &request->caveats,
               cs_format(shaper->arena, "It may have to share its CPUs with %s.",
                         cs_counted(shaper->arena, handout->jobs_per_core - 1, "other job")));
    int64_t least = shaper->queue->min_nodes;
    if (least > 1 && request->nodes < least &&
        (!request->nodes_max || request->nodes_max >= least)) {
        request->nodes = least;
        request->tasks = CS_MAX(request->tasks, least);
    }
}

/* With --time-min, a limit that is too long for the partition is cut to it, unless the
 * partition's limits are enforced. */
static void apply_least_time(struct shaper *shaper)
{
    struct cs_request *request = shaper->request;
    int64_t limit = request->time_limit > 0 ? request->time_limit : shaper->queue->default_time;
    int64_t most = shaper->queue->time_limit;
    if (!request->least_time)
        return;
    if (limit > 0 && request->least_time > limit)
        refuse(shaper,
               cs_format(shaper->arena, "its --time-min is longer than its time limit of %s",
                         cs_duration_text(shaper->arena, limit)));
    else if (most > 0 && request->time_limit > most &&
             cs_is_one_of(cs_record_get(shaper->cluster, "EnforcePartLimits"), "ALL ANY"))
        request->least_time = 0;
    else if (most > 0 && request->time_limit > most)
        request->time_limit = CS_MAX(most, request->least_time);
}

static void apply_gpu_settings(struct shaper *shaper)
{
    struct cs_request *request = shaper->request;
    const char *parameters = cs_record_get(shaper->cluster, "SelectTypeParameters");
    if (slurm_option(parameters, "ENFORCE_BINDING_GRES") && request->gpus &&
        !cs_names_has(request->written, SLURM_UNBINDS_GPUS))
        request->binds_gpus = true;
    /* The default must be free even for a job that takes another amount. */
    int64_t memory = gpu_default(shaper, "DefMemPerGPU");
    if (memory > 0 && !request->memory_per_gpu && shaper->config.schedules_memory)
        request->memory_per_gpu = memory * CS_MIB;
    int64_t cpus = gpu_default(shaper, "DefCpuPerGPU");
    if (cpus <= 0 || request->cores_per_task > 1 ||
        cs_names_has(request->written, SLURM_GIVES_CPUS))
        return;
    slurm_ask_cpus_per_gpu(request, cpus);
    /* These CPUs are threads, even where a task has a core to itself. */
    if (!request->tasks_per_core)
        request->tasks_per_core = CS_MAX_COUNT;
    /* Later releases put no more tasks on a node than its GPUs' CPUs, unless they are told to. */
    if (shaper->config.release >= TASKS_FOLLOW_GPUS_RELEASE && request->gpus_per == CS_PER_NODE &&
        !request->tasks_per_node && request->nodes_max != 1 &&
        request->tasks > request->cores_per_node)
        request->tasks_per_node = request->cores_per_node;
}

struct cs_names slurm_shape(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                            const struct cs_queue *queue, bool is_spec, struct cs_request *request)
{
    struct shaper shaper = {
        .arena = arena,
        .snapshot = snapshot,
        .request = request,
        .queue = queue,
        .config = slurm_config_of(arena, &snapshot->config),
        .cluster = cs_record_find(&snapshot->config, "settings", "slurm.conf"),
    };
    CS_EACH (term, queue->terms)
        if (strchr(*term, '='))
            cs_record_set(arena, &shaper.partition, cs_before(arena, *term, "="),
                          strchr(*term, '=') + 1);
    cs_request_unshare(arena, request);
    struct cs_names named = is_spec ? (struct cs_names){0} : request->queues;
    request->queues = cs_names_split(arena, queue->name, "");
    if (is_spec)
        translate_spec(&shaper);
    settle_case(&shaper, is_spec);
    /* A script holds its other options itself. */
    struct cs_names options = is_spec ? slurm_format_request(arena, snapshot, request)
                                      : format_destination(arena, snapshot, request);

    apply_partition(&shaper);
    apply_least_time(&shaper);
    apply_gpu_settings(&shaper);
    if (request->memory == 0)
        request->memory = CS_UNKNOWN;
    if (request->memory == CS_UNKNOWN && shaper.config.schedules_memory)
        give_default_memory(&shaper);
    else if (request->memory == CS_UNLIMITED && !shaper.config.schedules_memory)
        request->memory = CS_UNKNOWN;
    apply_most_per_cpu(&shaper);
    /* Each node must have room for its tasks per node, even if fewer are left for it. */
    int64_t full =
        CS_MIN(cs_product(request->tasks_per_node, request->cores_per_task), CS_MAX_COUNT);
    if (!is_spec)
        request->cores_per_node = CS_MAX(request->cores_per_node, full);
    request->priority += slurm_request_priority(snapshot, queue, request);
    slurm_apply_settings(arena, snapshot, queue, named, request);
    return options;
}

struct cs_option_sets slurm_format_tasks(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                         const struct cs_life *task, const int64_t *indices,
                                         size_t count)
{
    (void)task;
    struct cs_names ranges = {0};
    for (size_t first = 0, last = 0; first < count; first = ++last) {
        while (last + 1 < count && indices[last + 1] <= indices[last] + 1)
            last++;
        cs_names_add(arena, &ranges,
                     indices[first] == indices[last]
                         ? cs_format(arena, "%" PRId64, indices[first])
                         : cs_format(arena, "%" PRId64 "-%" PRId64, indices[first], indices[last]));
    }
    struct formatter formatter = {
        .arena = arena, .options = format_destination(arena, snapshot, cs_request_new(arena))};
    add(&formatter, "array", cs_names_join(arena, ranges, ","));
    struct cs_option_sets sets = {0};
    *CS_PUSH(arena, sets) = formatter.options;
    return sets;
}
