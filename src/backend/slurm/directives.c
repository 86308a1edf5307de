/* The request that a script's #SBATCH lines make. */
#include <string.h>
#include <strings.h>

#include "directives.h"
#include "history.h"

/* Puts where the option comes from before the error. */
static int blame(const struct sbatch_option *option, struct cs_error *error)
{
    return option->variable ? cs_error_prefix(error, "%s", option->variable)
                            : cs_blame_line(error, option->line);
}

/* Of a heterogeneous job only the first component is kept, but all are checked. */
static int choose(struct sbatch_reader *reader, struct sbatch_options options,
                  struct cs_error *error)
{
    struct cs_arena *arena = reader->arena;
    bool in_first = true;
    size_t named = 0;
    CS_EACH (option, options) {
        struct sbatch_choice choice = {.option = option};
        const char *expected = slurm_read_value(reader, &choice);
        if (expected) {
            cs_fail(error, "--%s needs %s, not '%.60s'", option->name, expected, option->value);
            return blame(option, error);
        }
        named += choice.names.count;
        if (named > SBATCH_MOST_NAMED) {
            cs_fail(error, "the script names more than %d nodes", SBATCH_MOST_NAMED);
            return blame(option, error);
        }
        if (!in_first)
            continue;
        reader->chosen[option->meaning] = choice;
        in_first = option->meaning != SBATCH_NEXT_COMPONENT;
        if (!in_first)
            cs_names_add(arena, &reader->request->conditions,
                         "the other components of a heterogeneous job");
        if (option->meaning == SBATCH_CONDITION)
            slurm_add_condition(reader, option);
        if (option->meaning == SBATCH_PLUGIN)
            cs_names_add(arena, &reader->request->caveats,
                         cs_format(arena,
                                   "sbatch refuses --%.60s, unless a plugin of this site adds it.",
                                   option->name));
    }
    for (int meaning = 0; meaning < SBATCH_MEANING_COUNT; meaning++)
        if (reader->chosen[meaning].is_condition)
            slurm_add_condition(reader, reader->chosen[meaning].option);
    return 0;
}

static int refuse_both(const struct sbatch_reader *reader, enum sbatch_meaning one,
                       enum sbatch_meaning other, struct cs_error *error)
{
    const struct sbatch_option *a = reader->chosen[one].option, *b = reader->chosen[other].option;
    if (!a || !b)
        return 0;
    cs_fail(error, "--%s and --%s exclude each other", a->name, b->name);
    return blame(a->line > b->line ? a : b, error);
}

static void read_memory(struct sbatch_reader *reader)
{
    struct cs_arena *arena = reader->arena;
    struct cs_request *request = reader->request;
    const struct sbatch_choice *per_node = &reader->chosen[SBATCH_MEM],
                               *per_cpu = &reader->chosen[SBATCH_MEM_PER_CPU],
                               *per_gpu = &reader->chosen[SBATCH_MEM_PER_GPU];
    if (per_gpu->option && !request->gpus)
        slurm_refuse(reader, "it has --mem-per-gpu, and asks for no GPU");
    else if (per_gpu->number)
        slurm_ask_mem_per_gpu(request, per_gpu->number);
    if (per_node->option || per_cpu->option) {
        request->memory = per_node->number + per_cpu->number;
        request->memory_per = per_cpu->number ? CS_PER_CORE : CS_PER_NODE;
        if (!request->memory)
            request->memory = CS_UNLIMITED;
    }
    int64_t cores = CS_MAX(request->tasks * request->cores_per_task, request->cores_per_node);
    if (per_cpu->option && per_cpu->number && cores > 1 && !per_cpu->option->variable)
        cs_names_add(arena, &reader->script->notes,
                     cs_format(arena, "%s--mem-per-cpu=%s counts for each of %s: %s in all.",
                               cs_line_label(arena, per_cpu->option->line), per_cpu->option->value,
                               cs_counted(arena, cores, "CPU"),
                               cs_size_text(arena, cs_product(per_cpu->number, cores))));
}

/* Slurm does not show future nodes, nor cloud nodes that are off before 23.02. */
static bool lists_all_nodes(const struct cs_snapshot *snapshot)
{
    int64_t unlisted = 0;
    CS_EACH (queue, snapshot->hosts.queues) {
        int64_t nodes;
        if (!cs_parse_count(slurm_partition_setting(queue, "TotalNodes"), &nodes))
            return false;
        unlisted += nodes;
    }
    CS_EACH (host, snapshot->hosts.hosts)
        unlisted -= (int64_t)host->instances.count;
    return unlisted <= 0 && !snapshot->info[CS_HOSTS].incomplete;
}

/* One name that Slurm does not know has the job refused, even where another would do. */
static void check_names(struct sbatch_reader *reader)
{
    struct cs_arena *arena = reader->arena;
    const struct cs_snapshot *snapshot = reader->snapshot;
    const struct cs_request *request = reader->request;
    CS_EACH (name, request->queues)
        if (request->queues.count > 1 && !cs_queue_find(&snapshot->hosts, *name) &&
            !snapshot->info[CS_HOSTS].incomplete)
            slurm_refuse(reader, "there is no partition %.60s", *name);
    const char *preferred = slurm_features(arena, slurm_value_of(reader, SBATCH_PREFER));
    bool has_choice = request->features && strchr(request->features, '|');
    if ((!preferred && !has_choice && !request->hosts_excluded.count) || !lists_all_nodes(snapshot))
        return;
    struct cs_map hosts = {0}, features = {0};
    CS_EACH (host, snapshot->hosts.hosts) {
        cs_map_mark(arena, &hosts, host->name);
        CS_EACH (feature, host->features)
            cs_map_mark(arena, &features, *feature);
    }
    CS_EACH (name, request->hosts_excluded)
        if (!cs_map_get(&hosts, *name))
            slurm_refuse(reader, "it excludes %.60s, and there is no such node", *name);
    struct cs_names named = cs_names_split(
        arena,
        cs_format(arena, "%s&%s", preferred ? preferred : "", has_choice ? request->features : ""),
        "&|() ");
    CS_EACH (name, named)
        if (!cs_map_get(&features, *name))
            slurm_refuse(reader, "no node has the feature %.60s", *name);
}

static void read_sharing(struct sbatch_reader *reader)
{
    struct cs_request *request = reader->request;
    const struct sbatch_option *exclusive = reader->chosen[SBATCH_EXCLUSIVE].option,
                               *shared = reader->chosen[SBATCH_OVERSUBSCRIBE].option;
    if (exclusive && shared && !slurm_is_before_rework(reader))
        slurm_refuse(reader, "--exclusive and --oversubscribe exclude each other");
    if (!exclusive || shared > exclusive) {
        request->shares_cores = shared != NULL;
        return;
    }
    const char *mode = exclusive->value ? exclusive->value : "exclusive";
    const char *labels = slurm_setting(&reader->snapshot->config, "MCSPlugin");
    request->exclusive = slurm_option("exclusive,topo", mode) != NULL;
    request->exclusive_user = strcasecmp(mode, "user") == 0;
    request->shares_cores = strcasecmp(mode, "oversubscribe") == 0;
    if (!strcasecmp(mode, "topo") ||
        (!strcasecmp(mode, "mcs") && labels && !cs_equal(labels, "mcs/none")))
        slurm_add_condition(reader, exclusive);
}

/* Options that mean nothing on one node, or unless the site has what they are about. */
static void read_conditions(struct sbatch_reader *reader)
{
    const struct cs_config_part *config = &reader->snapshot->config;
    const struct cs_request *request = reader->request;
    const char *constraint = slurm_value_of(reader, SBATCH_CONSTRAINT);
    bool may_span = CS_MAX(request->tasks, request->tasks_max) > 1 && request->nodes_max != 1;
    const struct {
        enum sbatch_meaning meaning;
        bool matters;
    } all[] = {
        {SBATCH_CONTIGUOUS, may_span},
        {SBATCH_CONSTRAINT, may_span && constraint && strchr(constraint, '[')},
        {SBATCH_SWITCHES,
         may_span && cs_equal(slurm_setting(config, "TopologyPlugin"), "topology/tree")},
        {SBATCH_BURST_BUFFER, slurm_setting(config, "BurstBufferType") != NULL},
        {SBATCH_SPECIAL_CORES,
         slurm_option(slurm_setting(config, "AllowSpecResourcesUsage"), "yes") != NULL},
    };
    for (size_t i = 0; i < CS_COUNT_OF(all); i++)
        if (all[i].matters && reader->chosen[all[i].meaning].option)
            slurm_add_condition(reader, reader->chosen[all[i].meaning].option);
}

static void read_choices(struct sbatch_reader *reader)
{
    struct cs_arena *arena = reader->arena;
    struct cs_request *request = reader->request;
    const struct sbatch_choice *chosen = reader->chosen;
    request->queues = cs_names_split(arena, slurm_value_of(reader, SBATCH_PARTITION), ",");
    request->account = slurm_value_of(reader, SBATCH_ACCOUNT);
    request->qos = slurm_value_of(reader, SBATCH_QOS);
    request->reservation = slurm_value_of(reader, SBATCH_RESERVATION);
    request->features = slurm_features(arena, slurm_value_of(reader, SBATCH_CONSTRAINT));
    if (chosen[SBATCH_TIME].option)
        request->time_limit = chosen[SBATCH_TIME].number;
    request->least_time = chosen[SBATCH_LEAST_TIME].number;
    const char *flags = slurm_value_of(reader, SBATCH_GRES_FLAGS);
    request->binds_gpus = slurm_option(flags, "enforce-binding") != NULL;
    if (slurm_option(flags, "disable-binding"))
        cs_names_add(arena, &request->written, SLURM_UNBINDS_GPUS);
    if (chosen[SBATCH_TMP].number)
        *CS_PUSH(arena, request->needs) = (struct cs_need){.name = SLURM_TMP_DISK,
                                                           .text = chosen[SBATCH_TMP].option->value,
                                                           .amount = chosen[SBATCH_TMP].number};
}

/* Nothing that it asks of another cluster can be held against this one. */
static bool is_for_another_cluster(struct sbatch_reader *reader)
{
    const char *clusters = slurm_value_of(reader, SBATCH_CLUSTERS),
               *own = reader->snapshot->config.cluster;
    if (!clusters || (own && strcasecmp(clusters, own) == 0))
        return false;
    cs_names_add(reader->arena, &reader->request->unevaluated,
                 cs_format(reader->arena, "--clusters=%.60s", clusters));
    return !(own && slurm_option(clusters, own)) && !slurm_option(clusters, "all");
}

static const char *native_of(const struct sbatch_reader *reader)
{
    const struct sbatch_choice *chosen = reader->chosen;
    const struct cs_request *request = reader->request;
    bool is_by_task = !chosen[SBATCH_CPUS_PER_GPU].option && !chosen[SBATCH_MIN_CPUS].option &&
                      (chosen[SBATCH_CPUS_PER_TASK].option || request->cores_per_task <= 1);
    return slurm_sizing(reader->arena,
                        chosen[SBATCH_MEM_PER_CPU].option   ? SLURM_MEM_PER_CPU
                        : chosen[SBATCH_MEM_PER_GPU].option ? SLURM_MEM_PER_GPU
                                                            : SLURM_MEM_PER_NODE,
                        is_by_task ? request->tasks : 0);
}

int slurm_read_directives(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                          struct cs_directives directives, struct cs_script *script,
                          struct cs_error *error)
{
    struct sbatch_reader reader = {.arena = arena,
                                   .snapshot = snapshot,
                                   .script = script,
                                   .request = script->request,
                                   .release = slurm_config_of(arena, &snapshot->config).release};
    struct sbatch_options options = {0};
    CS_EACH (directive, directives)
        if (slurm_scan_options(arena, reader.release, directive->words, directive->line, &options,
                               error) < 0)
            return -1;
    if (slurm_add_overrides(&reader, &options, error) < 0 || choose(&reader, options, error) < 0 ||
        refuse_both(&reader, SBATCH_MEM, SBATCH_MEM_PER_CPU, error) < 0 ||
        refuse_both(&reader, SBATCH_MEM, SBATCH_MEM_PER_GPU, error) < 0 ||
        refuse_both(&reader, SBATCH_MEM_PER_CPU, SBATCH_MEM_PER_GPU, error) < 0 ||
        refuse_both(&reader, SBATCH_CPUS_PER_TASK, SBATCH_CPUS_PER_GPU, error) < 0)
        return -1;
    script->name = slurm_value_of(&reader, SBATCH_NAME);
    script->options = slurm_dry_run_options(arena, options);
    if (!slurm_is_batch_job(&reader)) /* filters often have other rules for these */
        script->obstacle = "a dry run would be of a batch job";
    if (is_for_another_cluster(&reader))
        return 0;
    read_choices(&reader);
    read_sharing(&reader);
    slurm_read_layout(&reader);
    read_memory(&reader);
    read_conditions(&reader);
    check_names(&reader);
    slurm_read_start(&reader);
    script->native = native_of(&reader);
    return 0;
}
