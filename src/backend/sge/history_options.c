/* The words that cancel a job, run some of its tasks again, or ask for another amount. */
#include <inttypes.h>

#include "history.h"

struct cs_names sge_format_cancel(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                  const char *id)
{
    (void)snapshot;
    struct cs_names command = {0};
    const char *dot = strchr(id, '.');
    cs_names_add(arena, &command, "qdel");
    if (!dot)
        cs_names_add(arena, &command, id);
    /* After a comma, qdel would read a task's number as that of another job. */
    struct cs_names ranges = cs_names_split(arena, dot ? dot + 1 : NULL, ",");
    CS_EACH (range, ranges)
        cs_names_add(arena, &command, cs_format(arena, "%.*s.%s", (int)(dot - id), id, *range));
    return command;
}

const char *sge_first_range(struct cs_arena *arena, const int64_t *indices, size_t count,
                            size_t *taken)
{
    int64_t step = count > 1 ? indices[1] - indices[0] : 1;
    size_t length = 1;
    while (length < count && indices[length] - indices[length - 1] == step)
        length++;
    *taken = step > 1 && length == 2 ? 1 : length;
    if (*taken == 1)
        return cs_format(arena, "%" PRId64, indices[0]);
    const char *range = cs_format(arena, "%" PRId64 "-%" PRId64, indices[0], indices[length - 1]);
    return step == 1 ? range : cs_format(arena, "%s:%" PRId64, range, step);
}

/* -t takes only one range. */
struct cs_option_sets sge_format_tasks(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                       const struct cs_life *task, const int64_t *indices,
                                       size_t count)
{
    (void)snapshot, (void)task;
    struct cs_option_sets sets = {0};
    for (size_t done = 0, taken; done < count; done += taken)
        cs_add_option(arena, CS_PUSH(arena, sets), "-t",
                      sge_first_range(arena, indices + done, count - done, &taken));
    return sets;
}

const char *sge_memory_complex(struct sge_config *config, const struct cs_request *request)
{
    const char *memory = NULL;
    CS_EACH (need, request->needs)
        if (sge_memory_rank(need->name) && need->amount == request->memory &&
            (!memory || sge_complex(config, need->name)->consumable))
            memory = need->name;
    return memory;
}

bool sge_is_address_space(const char *memory)
{
    return !memory || cs_is_one_of(memory, "h_vmem s_vmem virtual_free h_data");
}

const char *sge_sizing(struct cs_arena *arena, const char *memory, const char *pe)
{
    return cs_format(arena, "%s %s", memory ? memory : "", pe ? pe : "");
}

/* How many times a job is given what it asks for of this complex; CS_UNKNOWN if that is unclear. */
static int64_t shares_of(const struct sge_complex *complex, const struct cs_life *like)
{
    bool is_limit = sge_is_queue_limit(complex->name);
    if (!complex->per_known && !is_limit && like->requested.cores != 1)
        return CS_UNKNOWN;
    enum cs_per per = complex->consumable || is_limit ? complex->per : CS_PER_NODE;
    return per == CS_PER_CORE   ? like->requested.cores
           : per == CS_PER_NODE ? like->requested.nodes
                                : 1;
}

struct cs_names sge_format_amount(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                  const struct cs_life *like, enum cs_change what, int64_t amount)
{
    struct cs_names options = {0};
    struct sge_config config;
    sge_config_of(&config, arena, snapshot);
    const char *native = like->native ? like->native : "", *pe = strchr(native, ' ');
    const char *memory = cs_before(arena, native, " ");
    int64_t shares = *memory ? shares_of(sge_complex(&config, memory), like) : 1;
    if (what == CS_CHANGE_TIME) {
        cs_add_option(arena, &options, "-l",
                      cs_format(arena, "h_rt=%s", sge_amount_text(&config, "h_rt", amount)));
    } else if (what == CS_CHANGE_MEMORY && *memory && shares > 0) {
        amount = cs_product(cs_divide_up(cs_divide_up(amount, shares), CS_MIB), CS_MIB);
        cs_add_option(arena, &options, "-l",
                      cs_format(arena, "%s=%s", memory, sge_amount_text(&config, memory, amount)));
    } else if (what == CS_CHANGE_CORES && pe && pe[1] && like->requested.nodes == 1 &&
               shares == 1) {
        /* Where memory goes by the slot, fewer slots would take that away too. */
        cs_add_option(arena, &options, "-pe", pe + 1);
        cs_names_add(arena, &options, cs_count_text(arena, amount));
    }
    return options;
}

const char *sge_memory_part(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                            const struct cs_life *like)
{
    struct sge_config config;
    sge_config_of(&config, arena, snapshot);
    const char *memory = cs_before(arena, like->native ? like->native : "", " ");
    int64_t shares = *memory ? shares_of(sge_complex(&config, memory), like) : 1;
    return shares <= 1 ? NULL : shares == like->requested.cores ? "slot" : "host";
}
