/* The value of one of sbatch's options, as sbatch checks it. */
#include <string.h>
#include <strings.h>

#include "clusterstat/base/hostlist.h"
#include "directives.h"

bool slurm_is_before_rework(const struct sbatch_reader *reader)
{
    return reader->release && reader->release < SBATCH_REWORKED_RELEASE;
}

bool slurm_is_batch_job(const struct sbatch_reader *reader)
{
    const char *command = reader->script->submitter.command;
    return !command || cs_equal(command, "sbatch");
}

const char *slurm_value_of(const struct sbatch_reader *reader, enum sbatch_meaning meaning)
{
    const struct sbatch_choice *choice = &reader->chosen[meaning];
    const char *value = choice->option && !choice->is_condition ? choice->option->value : NULL;
    return value && *value ? value : NULL;
}

void slurm_add_condition(struct sbatch_reader *reader, const struct sbatch_option *option)
{
    cs_names_add(reader->arena, &reader->request->conditions,
                 cs_format(reader->arena, "--%s%s%.200s", option->name, option->value ? "=" : "",
                           option->value ? option->value : ""));
}

void slurm_refuse(struct sbatch_reader *reader, const char *format, ...)
{
    if (reader->request->refusal)
        return;
    va_list args;
    va_start(args, format);
    reader->request->refusal = cs_vformat(reader->arena, format, args);
    va_end(args);
}

/* How many of the items between `separators` are among `known`, in any case; -1 for all of them. */
static int64_t count_known(struct cs_arena *arena, const char *text, const char *separators,
                           const char *known)
{
    struct cs_names items = cs_names_split(arena, text, separators);
    size_t count = 0;
    CS_EACH (item, items)
        count += slurm_option(known, *item) != NULL;
    return count && count == items.count ? -1 : (int64_t)count;
}

static bool are_all(struct cs_arena *arena, const char *text, const char *separators,
                    const char *known)
{
    return count_known(arena, text, separators, known) < 0;
}

/* 2, 2-4 or, in later releases, the sizes that will do: 2,4,8 or 2-8:2. */
static bool parse_nodes(const struct sbatch_reader *reader, const char *text,
                        struct sbatch_choice *choice)
{
    if (strpbrk(text, ",:") && slurm_is_before_rework(reader))
        return false;
    choice->number = CS_UNLIMITED;
    for (struct cs_range range; cs_range_next(&text, &range);) {
        choice->number = CS_MIN(choice->number, range.first);
        choice->most = CS_MAX(choice->most, range.last);
    }
    if (*text || choice->number == CS_UNLIMITED)
        return false;
    choice->is_condition = !choice->most;
    return true;
}

static bool parse_gpus(struct cs_arena *arena, const char *text, struct sbatch_choice *choice)
{
    const char *list = cs_names_join(arena, cs_names_split(arena, text, ","), ",gpu:");
    return slurm_parse_gres(arena, cs_format(arena, "gpu:%s", list), &choice->gres);
}

/* Gives the number of tasks and the highest index. Slurm overlooks brackets. */
static bool parse_array(struct cs_arena *arena, const char *text, struct sbatch_choice *choice)
{
    struct cs_names items =
        cs_names_split(arena, cs_names_join(arena, cs_names_split(arena, text, "[] "), ""), ",");
    CS_EACH (item, items) {
        const char *at = *item;
        struct cs_range range;
        if (!cs_range_next(&at, &range) || (*at && *at != '%'))
            return false;
        choice->number += (range.last - range.first) / range.step + 1;
        choice->most = CS_MAX(choice->most, range.last);
    }
    return true;
}

static bool is_signal(struct cs_arena *arena, const char *text)
{
    const char *colon = strchr(text, ':'), *at = strchr(text, '@');
    const char *name = cs_before(arena, colon ? colon + 1 : text, "@");
    int64_t number;
    if (at && at[1] && !cs_parse_integer(at + 1, UINT16_MAX, &number))
        return false;
    if (strncasecmp(name, "SIG", 3) == 0)
        name += 3;
    return cs_parse_count(name, &number) || are_all(arena, name, "",
                                                    "HUP,INT,QUIT,ABRT,KILL,ALRM,TERM,CHLD,USR1,"
                                                    "USR2,PIPE,URG,CONT,STOP,TSTP,TTIN,TTOU,XCPU");
}

/* sbatch checks these, though they do not bear on the start. */
static const char *check_harmless(struct cs_arena *arena, const char *name, const char *text)
{
    if (cs_equal(name, "mail-type") &&
        !count_known(arena, text, ",",
                     "NONE,ALL,BEGIN,END,FAIL,REQUEUE,INVALID_DEPEND,STAGE_OUT,ARRAY_TASKS,TIME_"
                     "LIMIT,TIME_LIMIT_90,TIME_LIMIT_80,TIME_LIMIT_50"))
        return "events, such as END,FAIL or ALL";
    if (cs_equal(name, "distribution") && strncasecmp(text, "plane", 5) != 0 &&
        !are_all(arena, text, ":,", "*,block,cyclic,fcyclic,arbitrary,hostfile,pack,nopack"))
        return "a method, such as block or cyclic:block";
    if (cs_equal(name, "signal") && !is_signal(arena, text))
        return "a signal and seconds, such as B:USR1@60";
    if (cs_equal(name, "open-mode") && (!*text || !strchr("aAtT", *text)))
        return "append or truncate";
    return NULL;
}

static const char *read_words(struct cs_arena *arena, const struct sbatch_option *option)
{
    const char *text = option->value;
    switch (option->meaning) {
    case SBATCH_HARMLESS:
        return check_harmless(arena, option->name, text);
    case SBATCH_EXCLUSIVE:
        return !text || are_all(arena, text, "", "exclusive,oversubscribe,user,mcs,topo")
                   ? NULL
                   : "no value, or user, mcs or topo";
    case SBATCH_HINT:
        return are_all(arena, text, ",", "compute_bound,memory_bound,multithread,nomultithread")
                   ? NULL
                   : "nomultithread, multithread, compute_bound or memory_bound";
    case SBATCH_GRES_FLAGS:
        return are_all(arena, text, ",",
                       "enforce-binding,disable-binding,one-task-per-sharing,multiple-tasks-per-"
                       "sharing")
                   ? NULL
                   : "a flag, such as enforce-binding";
    default:
        return NULL;
    }
}

const char *slurm_read_value(const struct sbatch_reader *reader, struct sbatch_choice *choice)
{
    struct cs_arena *arena = reader->arena;
    const char *text = choice->option->value;
    struct cs_error error;
    switch (choice->option->meaning) {
    case SBATCH_CORES_PER_SOCKET:
    case SBATCH_SOCKETS:
    case SBATCH_THREADS:
        text = cs_equal(text, "*") ? "0" : cs_before(arena, text, "-");
        return cs_parse_count(text, &choice->number) ? NULL : "a number";
    case SBATCH_CPUS_PER_GPU:
    case SBATCH_CPUS_PER_TASK:
    case SBATCH_MIN_CPUS:
    case SBATCH_TASKS:
    case SBATCH_TASKS_PER_CORE:
    case SBATCH_TASKS_PER_GPU:
    case SBATCH_TASKS_PER_NODE:
    case SBATCH_TASKS_PER_SOCKET:
        return cs_parse_count(text, &choice->number) && choice->number ? NULL : "a number above 0";
    case SBATCH_NODES:
        return parse_nodes(reader, text, choice) ? NULL : "a number of nodes, such as 2 or 2-4";
    case SBATCH_MEM:
    case SBATCH_MEM_PER_CPU:
    case SBATCH_MEM_PER_GPU:
    case SBATCH_TMP:
        return slurm_parse_memory(text, &choice->number) ? NULL : "a whole size, such as 16G";
    case SBATCH_LEAST_TIME:
    case SBATCH_TIME:
        return slurm_parse_time_limit(text, &choice->number)
                   ? NULL
                   : "a time, such as 90 (minutes), 4:00:00 or 2-12";
    case SBATCH_GPUS:
    case SBATCH_GPUS_PER_NODE:
    case SBATCH_GPUS_PER_SOCKET:
    case SBATCH_GPUS_PER_TASK:
        return parse_gpus(arena, text, choice) ? NULL : "[TYPE:]COUNT";
    case SBATCH_GRES:
    case SBATCH_LICENCES:
    case SBATCH_TRES_PER_TASK:
        choice->is_condition = strpbrk(text, "|*;") || strstr(text, "license/");
        return choice->is_condition || strcasecmp(text, "none") == 0 ||
                       slurm_parse_gres(arena, text, &choice->gres)
                   ? NULL
                   : "a list of NAME[:COUNT]";
    case SBATCH_EXCLUDE:
    case SBATCH_NODE_LIST:
        choice->is_condition = strchr(text, '/') != NULL; /* a file */
        return choice->is_condition || cs_hostlist_expand(arena, text, &choice->names, &error) == 0
                   ? NULL
                   : cs_format(arena, "a list of up to %d nodes", SBATCH_MOST_NAMED);
    case SBATCH_CONSTRAINT:
        choice->is_condition = strpbrk(text, "*!") != NULL;
        return NULL;
    case SBATCH_ARRAY:
        return parse_array(arena, text, choice) ? NULL
                                                : "indexes, such as 1-100, 1,5,9 or 0-99:2%10";
    default:
        return read_words(arena, choice->option);
    }
}
