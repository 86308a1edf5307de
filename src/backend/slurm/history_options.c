/* The options that ask for another amount next time, in the form in which the job asked. The
 * controller shows that form, and accounting keeps only the totals. */
#include <string.h>

#include "history.h"

const char *slurm_sizing(struct cs_arena *arena, const char *memory, int64_t tasks)
{
    return cs_format(arena, "%s %s", memory ? memory : "",
                     tasks < 0 ? "" : cs_count_text(arena, tasks));
}

/* MinMemory may be for each CPU or for each node. With one CPU on each, the total cannot tell. */
static const char *memory_option_in(const struct slurm_row *row)
{
    const char *tres = row->at[COLUMN_TRES];
    int64_t each, total = slurm_tres(tres, "mem");
    if (row->at[COLUMN_MEMORY_PER_GPU])
        return SLURM_MEM_PER_GPU;
    if (!cs_parse_size(row->at[COLUMN_MIN_MEMORY], CS_MIB, &each))
        return NULL;
    if (!each)
        return SLURM_MEM_PER_NODE;
    bool per_cpu = total == cs_product(each, slurm_tres(tres, "cpu"));
    bool per_node = total == cs_product(each, slurm_tres(tres, "node"));
    return per_cpu == per_node ? NULL : per_cpu ? SLURM_MEM_PER_CPU : SLURM_MEM_PER_NODE;
}

static int64_t tasks_in(const struct slurm_row *row, const struct cs_request *request)
{
    int64_t tasks, each, least;
    if (request->exclusive || row->at[COLUMN_CPUS_PER_GPU])
        return 0;
    if (!cs_parse_count(row->at[COLUMN_TASKS], &tasks) || !tasks ||
        !cs_parse_count(row->at[COLUMN_CPUS_PER_TASK], &each) ||
        !cs_parse_count(row->at[COLUMN_MIN_CPUS], &least))
        return CS_UNKNOWN;
    return least > cs_product(tasks, each) ? 0 : tasks;
}

const char *slurm_sizing_of_row(struct cs_arena *arena, const struct slurm_row *row,
                                const struct cs_request *request)
{
    return slurm_sizing(arena, memory_option_in(row), tasks_in(row, request));
}

struct sizing {
    const char *memory; /* "" if it is not known */
    int64_t tasks;
};

static struct sizing sizing_of(struct cs_arena *arena, const struct cs_life *like)
{
    const char *native = like->native ? like->native : "";
    struct sizing sizing = {cs_before(arena, native, " "), CS_UNKNOWN};
    cs_parse_count(cs_after(strchr(native, ' '), " "), &sizing.tasks);
    return sizing;
}

struct memory_form {
    const char *option, *part;
    int64_t parts;
};

static struct memory_form memory_form_of(const char *option, const struct cs_life *like,
                                         int64_t cpus)
{
    if (cs_equal(option, SLURM_MEM_PER_CPU))
        return (struct memory_form){SLURM_MEM_PER_CPU, "CPU", cpus};
    if (cs_equal(option, SLURM_MEM_PER_GPU))
        return (struct memory_form){SLURM_MEM_PER_GPU, "GPU", like->requested.gpus};
    return (struct memory_form){SLURM_MEM_PER_NODE, "node", like->requested.nodes};
}

static void add_memory(struct cs_arena *arena, struct cs_names *options, struct memory_form form,
                       int64_t memory)
{
    static const char *const units[] = {"", "K", "M", "G", "T", NULL};
    if (memory <= 0 || memory == CS_UNLIMITED || form.parts <= 0)
        return;
    int64_t each = cs_divide_up(cs_divide_up(memory, form.parts), CS_MIB) * CS_MIB;
    cs_names_add(arena, options,
                 cs_format(arena, "--%s=%s", form.option, cs_exact_size_text(arena, each, units)));
}

/* A job that is over MaxMemPerCPU is given more CPUs again. A partition's setting, in either of its
 * forms, replaces the cluster's. */
static bool has_cpus_for_memory(const struct cs_snapshot *snapshot, const struct cs_life *like,
                                int64_t cpus)
{
    const struct cs_queue *queue = cs_queue_find(&snapshot->hosts, like->queue);
    int64_t per_cpu = 0, per_node = 0;
    if (queue) {
        cs_parse_size(slurm_partition_setting(queue, "MaxMemPerCPU"), CS_MIB, &per_cpu);
        cs_parse_size(slurm_partition_setting(queue, "MaxMemPerNode"), CS_MIB, &per_node);
    }
    if (!per_cpu && !per_node)
        cs_parse_size(slurm_setting(&snapshot->config, "MaxMemPerCPU"), CS_MIB, &per_cpu);
    return !per_cpu || like->requested.memory <= cs_product(per_cpu, cpus);
}

/* The number of tasks is the program's affair, so it stays. Any one of them may have kept all those
 * CPUs busy, so each gets them all, if that still halves the request. */
static bool may_have_fewer(const struct cs_snapshot *snapshot, const struct cs_life *like,
                           int64_t tasks, int64_t each)
{
    int64_t cpus = cs_product(tasks, each);
    return like->requested.nodes == 1 && tasks > 0 && cpus <= like->requested.cores / 2 &&
           has_cpus_for_memory(snapshot, like, cpus);
}

struct cs_names slurm_format_amount(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                    const struct cs_life *like, enum cs_change what, int64_t amount)
{
    struct cs_names options = {0};
    struct sizing sizing = sizing_of(arena, like);
    if (what == CS_CHANGE_TIME) {
        cs_names_add(arena, &options,
                     cs_format(arena, "--time=%s", slurm_time_text(arena, amount)));
    } else if (what == CS_CHANGE_MEMORY) {
        add_memory(arena, &options, memory_form_of(sizing.memory, like, like->requested.cores),
                   amount);
    } else if (may_have_fewer(snapshot, like, sizing.tasks, amount)) {
        cs_names_add(arena, &options, cs_format(arena, "--cpus-per-task=%lld", (long long)amount));
        /* Memory would shrink with the CPUs, if it is for each by the job's word or by default. */
        add_memory(arena, &options, memory_form_of(sizing.memory, like, sizing.tasks * amount),
                   like->requested.memory);
    }
    return options;
}

const char *slurm_memory_part(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                              const struct cs_life *like)
{
    (void)snapshot;
    struct memory_form form =
        memory_form_of(sizing_of(arena, like).memory, like, like->requested.cores);
    return form.parts > 1 ? form.part : NULL;
}

const char *slurm_other_forms(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                              const struct cs_life *like, enum cs_change what, int64_t amount)
{
    struct sizing sizing = sizing_of(arena, like);
    if (what == CS_CHANGE_CORES && sizing.tasks < 0 && may_have_fewer(snapshot, like, 1, amount))
        return cs_format(arena, "if it is one task, --cpus-per-task=%lld with as much memory",
                         (long long)amount);
    if (what != CS_CHANGE_MEMORY || *sizing.memory)
        return NULL;
    struct cs_names others = {0};
    for (const char *const *option = CS_ARGV(SLURM_MEM_PER_CPU, SLURM_MEM_PER_GPU); *option;
         option++)
        add_memory(arena, &others, memory_form_of(*option, like, like->requested.cores), amount);
    return others.count ? cs_format(arena, "or %s, if it asked that way",
                                    cs_names_join(arena, others, " or "))
                        : NULL;
}
