/* The words that cancel a job, run its subjobs again, or ask for another amount next time. */
#include "pbs.h"

enum {
    MEBIBYTE = 1 << 20
};

struct cs_names pbs_format_cancel(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                  const char *id)
{
    struct cs_names command = {0};
    const char *own = cs_before(arena, id, ".@");
    /* qdel knows an array only with its brackets. */
    CS_EACH (job, snapshot->jobs.jobs)
        if (cs_equal(job->array_id, own))
            own = cs_format(arena, "%s[]", own);
    cs_add_option(arena, &command, "qdel", own);
    return command;
}

/* Torque's -t takes a list without steps. Pro's -J takes one range, which must end after it starts,
 * so a lone index is given a step that passes the end. */
struct cs_option_sets pbs_format_tasks(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                       const struct cs_life *task, const int64_t *indices,
                                       size_t count)
{
    (void)task;
    bool torque = pbs_is_torque(snapshot);
    struct cs_names ranges = {0};
    for (size_t first = 0, last = 0; first < count; first = ++last) {
        long long step = torque || first + 1 == count ? 1 : indices[first + 1] - indices[first];
        while (last + 1 < count && indices[last + 1] - indices[last] == step)
            last++;
        long long from = indices[first], to = indices[last];
        if (from == to && !torque) {
            to++;
            step = 2;
        }
        cs_names_add(arena, &ranges,
                     from == to  ? cs_format(arena, "%lld", from)
                     : step == 1 ? cs_format(arena, "%lld-%lld", from, to)
                                 : cs_format(arena, "%lld-%lld:%lld", from, to, step));
    }
    struct cs_option_sets sets = {0};
    if (torque)
        cs_add_option(arena, CS_PUSH(arena, sets), "-t", cs_names_join(arena, ranges, ","));
    else
        CS_EACH (range, ranges)
            cs_add_option(arena, CS_PUSH(arena, sets), "-J", *range);
    return sets;
}

const char *pbs_sizing(const struct pbs_config *config, const struct pbs_stanza *job)
{
    const char *select = pbs_requested(job, "select");
    if (config->torque)
        return pbs_requested(job, "pmem") ? "pmem" : "mem";
    if (pbs_requested(job, "nodes"))
        return "mem";
    return select ? cs_format(config->scratch, "select=%s", select) : "ncpus";
}

static const char *share_of_memory(struct cs_arena *arena, int64_t bytes, int64_t parts)
{
    return pbs_size_text(arena,
                         cs_product(cs_divide_up(cs_divide_up(bytes, parts), MEBIBYTE), MEBIBYTE));
}

/* The whole select again, since qsub takes no `mem` or `ncpus` beside one. */
static const char *changed_select(struct cs_arena *arena, const struct cs_life *like,
                                  const char *select, bool is_memory, int64_t amount)
{
    struct pbs_stanza chunk = pbs_chunk(arena, select);
    long long count = pbs_count(chunk.name, 1);
    if (strchr(select, '+') || count < 1)
        return NULL;
    long long cores = cs_divide_up(amount, count);
    if (!is_memory && cs_product(pbs_count(pbs_get(&chunk, "mpiprocs"), 1),
                                 pbs_count(pbs_get(&chunk, "ompthreads"), 1)) > cores)
        return NULL;
    int64_t memory = is_memory ? amount : like->requested.memory;
    if (!is_memory)
        pbs_set(arena, &chunk, "ncpus", cs_format(arena, "%lld", cores));
    if (memory > 0 && (is_memory || pbs_get(&chunk, "mem")))
        pbs_set(arena, &chunk, "mem", share_of_memory(arena, memory, count));
    const char *text = cs_format(arena, "select=%lld", count);
    CS_EACH (resource, chunk)
        if (resource->value)
            text = cs_format(arena, "%s:%s=%s", text, resource->key, resource->value);
    return text;
}

static const char *changed_resource(struct cs_arena *arena, const struct cs_life *like,
                                    enum cs_change what, int64_t amount)
{
    const char *select = cs_after(like->native, "select=");
    bool is_memory = what == CS_CHANGE_MEMORY;
    if (what == CS_CHANGE_TIME)
        return cs_format(arena, "walltime=%s", cs_clock_text(arena, amount));
    if (!like->native || (is_memory && like->memory_is_virtual))
        return NULL;
    if (select)
        return changed_select(arena, like, select, is_memory, amount);
    if (!is_memory)
        return cs_equal(like->native, "ncpus") ? cs_format(arena, "ncpus=%lld", (long long)amount)
                                               : NULL;
    if (!cs_equal(like->native, "pmem"))
        return cs_format(arena, "mem=%s", share_of_memory(arena, amount, 1));
    return like->requested.cores > 0
               ? cs_format(arena, "pmem=%s", share_of_memory(arena, amount, like->requested.cores))
               : NULL;
}

struct cs_names pbs_format_amount(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                  const struct cs_life *like, enum cs_change what, int64_t amount)
{
    (void)snapshot;
    struct cs_names options = {0};
    cs_add_option(arena, &options, "-l", changed_resource(arena, like, what, amount));
    return options;
}

const char *pbs_memory_part(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                            const struct cs_life *like)
{
    (void)snapshot;
    const char *select = cs_after(like->native, "select=");
    if (select)
        return pbs_count(pbs_chunk(arena, select).name, 1) > 1 ? "chunk" : NULL;
    return cs_equal(like->native, "pmem") && like->requested.cores > 1 ? "process" : NULL;
}
