/* What overrides a script's directives: the submitter's variables, and then the command line. */
#include <stdlib.h>
#include <strings.h>

#include "directives.h"

/* Those that can bear on the answer, in the order in which sbatch reads them. */
static const struct variable {
    const char *name, *option;
} variables[] = {
    {"SLURM_HINT", "hint"},
    {"SBATCH_ACCOUNT", "account"},
    {"SBATCH_ARRAY_INX", "array"},
    {"SBATCH_BATCH", "batch"},
    {"SBATCH_BURST_BUFFER", "bb"},
    {"SBATCH_CLUSTERS", "clusters"},
    {"SBATCH_CONSTRAINT", "constraint"},
    {"SBATCH_CORE_SPEC", "core-spec"},
    {"SBATCH_CPUS_PER_GPU", "cpus-per-gpu"},
    {"SBATCH_DISTRIBUTION", "distribution"},
    {"SBATCH_ERROR", "error"},
    {"SBATCH_EXCLUSIVE", "exclusive"},
    {"SBATCH_GPUS", "gpus"},
    {"SBATCH_GPUS_PER_NODE", "gpus-per-node"},
    {"SBATCH_GPUS_PER_SOCKET", "gpus-per-socket"},
    {"SBATCH_GPUS_PER_TASK", "gpus-per-task"},
    {"SBATCH_GRES", "gres"},
    {"SBATCH_GRES_FLAGS", "gres-flags"},
    {"SBATCH_HINT", "hint"},
    {"SBATCH_JOB_NAME", "job-name"},
    {"SBATCH_MEM_PER_CPU", "mem-per-cpu"},
    {"SBATCH_MEM_PER_GPU", "mem-per-gpu"},
    {"SBATCH_MEM_PER_NODE", "mem"},
    {"SBATCH_OUTPUT", "output"},
    {"SBATCH_OVERCOMMIT", "overcommit"},
    {"SBATCH_PARTITION", "partition"},
    {"SBATCH_QOS", "qos"},
    {"SBATCH_REQ_SWITCH", "switches"},
    {"SBATCH_RESERVATION", "reservation"},
    {"SBATCH_SIGNAL", "signal"},
    {"SBATCH_THREADS_PER_CORE", "threads-per-core"},
    {"SBATCH_THREAD_SPEC", "thread-spec"},
    {"SBATCH_TIMELIMIT", "time"},
    {"SBATCH_TRES_PER_TASK", "tres-per-task"},
};

/* salloc and srun have variables of their own for most of them. Inside a job, srun's describe that
 * job. NULL where the command has none. */
static const char *name_of(const struct sbatch_reader *reader, const struct variable *variable)
{
    const char *stem = cs_after(variable->name, "SBATCH_");
    bool is_srun = cs_equal(reader->script->submitter.command, "srun");
    if (slurm_is_batch_job(reader))
        return variable->name;
    if (cs_is_one_of(variable->option, "array batch clusters distribution error job-name output") ||
        (is_srun && (!stem || getenv("SLURM_JOB_ID"))))
        return NULL;
    return stem ? cs_format(reader->arena, "%s_%s", is_srun ? "SLURM" : "SALLOC", stem)
                : variable->name;
}

static bool has_option(struct sbatch_options options, const char *name)
{
    CS_EACH (option, options)
        if (cs_equal(option->name, name))
            return true;
    return false;
}

/* Of options that exclude each other, one that is written out beats a variable's. */
static bool yields_to(const char *name, struct sbatch_options options)
{
    static const char *const rivals[] = {"mem mem-per-cpu mem-per-gpu",
                                         "cpus-per-gpu cpus-per-task", "hint threads-per-core"};
    for (size_t i = 0; i < CS_COUNT_OF(rivals); i++)
        CS_EACH (option, options)
            if (cs_is_one_of(name, rivals[i]) && cs_is_one_of(option->name, rivals[i]) &&
                !cs_equal(option->name, name) && !option->variable)
                return true;
    return false;
}

/* The word for sbatch's command line, or NULL where the variable switches nothing on. */
static const char *word_for(struct cs_arena *arena, const char *option, const char *value)
{
    int64_t number = 0;
    if (cs_equal(option, "overcommit"))
        return !*value || !strcasecmp(value, "yes") || (cs_parse_count(value, &number) && number)
                   ? "--overcommit"
                   : NULL;
    return cs_format(arena, "--%s=%s", option, value);
}

/* They count for the first component of a heterogeneous job. */
static void add_before_next_component(struct sbatch_reader *reader, struct sbatch_options *options,
                                      struct sbatch_option option)
{
    size_t at = 0;
    while (at < options->count && options->at[at].meaning != SBATCH_NEXT_COMPONENT)
        at++;
    *CS_PUSH(reader->arena, *options) = option;
    memmove(&options->at[at + 1], &options->at[at], (options->count - 1 - at) * sizeof option);
    options->at[at] = option;
}

static void read_variables(struct sbatch_reader *reader, struct sbatch_options given,
                           struct sbatch_options *options)
{
    struct cs_arena *arena = reader->arena;
    const struct cs_submitter *submitter = &reader->script->submitter;
    for (size_t i = 0; submitter->is_local && i < CS_COUNT_OF(variables); i++) {
        const char *option = variables[i].option, *name = name_of(reader, &variables[i]);
        const char *value = name ? getenv(name) : NULL;
        const char *word = value ? word_for(arena, option, value) : NULL;
        struct sbatch_options found = {0};
        struct cs_error too_new;
        if (!word || yields_to(option, *options) || yields_to(option, given) ||
            has_option(given, option) ||
            (submitter->to_any_queue && cs_equal(option, "partition")) ||
            slurm_scan_options(arena, reader->release, (struct cs_names){&word, 1}, 0, &found,
                               &too_new) < 0)
            continue;
        cs_names_add(
            arena, &reader->script->notes,
            cs_format(
                arena,
                submitter->is_caller
                    ? "%s is set, so the job has %.200s whatever the script says."
                    : "%s is set here, and would give the job %.200s; this answer is without it.",
                name, word));
        found.at->variable = name;
        if (!submitter->is_caller)
            continue;
        add_before_next_component(reader, options, *found.at);
        cs_names_add(arena, &reader->script->implied, word);
    }
}

int slurm_add_overrides(struct sbatch_reader *reader, struct sbatch_options *options,
                        struct cs_error *error)
{
    struct sbatch_options given = {0};
    if (slurm_scan_command_line(reader->arena, reader->release, &reader->script->submitter, &given,
                                error) < 0)
        return -1;
    read_variables(reader, given, options);
    bool in_first = true;
    CS_EACH (option, given) {
        in_first &= option->meaning != SBATCH_NEXT_COMPONENT;
        if (in_first)
            add_before_next_component(reader, options, *option);
        else
            *CS_PUSH(reader->arena, *options) = *option;
    }
    return 0;
}
