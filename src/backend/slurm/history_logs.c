/* Where a job's output goes, with sbatch's patterns resolved as slurmstepd does it. */
#include <string.h>

#include "history.h"

#define WIDEST_NUMBER 10
#define LONGEST_PATH 4096
#define MOST_LOOKED_FOR 64

/* %N is what the host calls itself, which need not be Slurm's name for it. */
static const char *host_name_of(struct slurm_history *history, const struct slurm_run *run)
{
    if (!history->has_host_names) {
        struct cs_error error;
        char *cursor = cs_whole_output(
            history->scratch,
            cs_source_ask_optional(history->collection->source, &slurm_host_names_query), &error);
        for (char *line; cursor && (line = cs_next_line(&cursor));) {
            const char *node = strsep(&line, " ");
            if (line)
                cs_map_put(history->scratch, &history->host_names, node,
                           cs_before(history->scratch, line, "."));
        }
        history->has_host_names = true;
    }
    return cs_map_get(&history->host_names, run->batch_host);
}

/* NULL where it is not known, or not yet. */
static const char *value_of(struct slurm_history *history, const struct slurm_run *run, char letter)
{
    const struct cs_life *life = &run->life;
    switch (letter) {
    case '%':
        return "%";
    case 'A':
        return life->array_id ? life->array_id : run->number;
    case 'a':
        return life->tasks ? life->tasks : "4294967294";
    case 'b':
        return life->tasks ? life->tasks + strlen(life->tasks) - 1 : "4";
    case 'J':
    case 'j': /* a task gets its number as it starts */
        return life->array_id && !life->started ? NULL : run->number;
    case 'N':
        return life->started ? host_name_of(history, run) : NULL;
    case 'n':
    case 't':
        return "0";
    case 'r':
        return life->requeues < 0 ? NULL : cs_count_text(history->scratch, life->requeues);
    case 's':
        return "batch";
    case 'u':
        return life->user;
    case 'x':
        return life->name;
    default:
        return NULL;
    }
}

static const char *expand(struct slurm_history *history, const struct slurm_run *run,
                          const char *pattern)
{
    char path[LONGEST_PATH];
    size_t length = 0;
    while (*pattern) {
        const char *value = pattern;
        size_t size = strcspn(pattern, "%"), zeros = 0;
        pattern += size;
        if (!size) {
            int64_t width = 0;
            pattern++;
            cs_scan_integer(&pattern, CS_MAX_COUNT, &width);
            if (!(value = value_of(history, run, *pattern)))
                return NULL;
            size = strlen(value);
            size_t padded = strchr("AabJjntr", *pattern++) ? CS_MIN(width, WIDEST_NUMBER) : 0;
            zeros = padded > size ? padded - size : 0;
        }
        if (length + zeros + size >= sizeof path)
            return NULL;
        memset(path + length, '0', zeros);
        memcpy(path + length + zeros, value, size);
        length += zeros + size;
    }
    return cs_copy_n(history->scratch, path, length);
}

/* squeue and sacct put the directory before the default, and older ones forget that of arrays. */
static bool is_default(const struct slurm_run *run, const char *pattern)
{
    const char *name = cs_after(cs_after(pattern, run->life.directory), "/slurm-");
    return cs_equal(cs_after(name, run->number), ".out") ||
           cs_equal(name, run->life.array_id ? "%A_%a.out" : "%j.out");
}

static const char *default_pattern(const struct slurm_run *run)
{
    return run->life.array_id ? "slurm-%A_%a.out" : "slurm-%j.out";
}

/* A backslash turns patterns off, in ways that differ between releases. */
static const char *resolve(struct slurm_history *history, const struct slurm_run *run,
                           const char *pattern)
{
    const char *directory = run->life.directory;
    if (!pattern || run->life.copies > 1 || !cs_starts_with(directory, "/"))
        return NULL;
    if (is_default(run, pattern))
        pattern = default_pattern(run);
    const char *path = strchr(pattern, '\\') ? NULL : expand(history, run, pattern);
    if (!path || *pattern == '/')
        return cs_intern(history->arena, path);
    return cs_format(history->arena, "%s/%s", cs_equal(directory, "/") ? "" : directory, path);
}

void slurm_resolve_logs(struct slurm_history *history, struct slurm_run *run)
{
    struct cs_life *life = &run->life;
    if (life->ending && !life->started)
        return;
    life->stdout_path = resolve(history, run, run->stdout_pattern);
    life->stderr_path =
        run->stderr_pattern ? resolve(history, run, run->stderr_pattern) : life->stdout_path;
}

/* A command does the looking, so that a file system that hangs meets the deadline. */
void slurm_find_default_logs(struct slurm_history *history, struct slurm_runs runs)
{
    struct cs_source *source = history->collection->source;
    struct slurm_runs lacking = {0};
    struct cs_names paths = {0};
    CS_EACH (each, runs) {
        const struct slurm_run *run = *each;
        if (run->is_listed || run->stdout_pattern || !run->life.started ||
            paths.count == MOST_LOOKED_FOR ||
            !cs_equal(run->life.user, cs_source_caller(source)->name))
            continue;
        const char *path = resolve(history, run, default_pattern(run));
        if (path) {
            *CS_PUSH(history->scratch, lacking) = *each;
            cs_names_add(history->scratch, &paths, path);
        }
    }
    if (!paths.count)
        return;
    const struct cs_answer *answer =
        cs_source_ask_optional(source, slurm_files_query(history->collection, paths));
    for (size_t i = 0; answer->outcome == CS_EXITED && i < paths.count; i++)
        if (strstr(answer->out, cs_format(history->scratch, "%s\n", paths.at[i])))
            lacking.at[i]->life.stdout_path = paths.at[i];
}
