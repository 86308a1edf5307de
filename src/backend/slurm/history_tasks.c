/* The tasks of an array that never started share one record. Accounting's list of them can be out
 * of date, and still name tasks that have records of their own. */
#include <string.h>

#include "history.h"

struct task {
    int64_t index, submitted;
};

struct tasks {
    struct task *at;
    size_t count;
};

void slurm_note_task(struct slurm_history *history, const char *id, int64_t submitted)
{
    struct slurm_id parsed;
    int64_t index;
    if (!slurm_parse_id(id, &parsed) || !cs_parse_count(parsed.tasks, &index))
        return;
    struct tasks *tasks = CS_MAP_ITEM(history->scratch, &history->own_tasks,
                                      cs_before(history->scratch, id, "_"), struct tasks);
    *CS_PUSH(history->scratch, *tasks) = (struct task){index, submitted};
}

static int by_index(const void *a, const void *b)
{
    const struct task *x = a, *y = b;
    return (x->index > y->index) - (x->index < y->index);
}

static void add_range(struct cs_arena *arena, struct cs_names *list, long long first,
                      long long last, long long step)
{
    if (first > last)
        return;
    cs_names_add(arena, list,
                 first == last ? cs_format(arena, "%lld", first)
                 : step == 1   ? cs_format(arena, "%lld-%lld", first, last)
                               : cs_format(arena, "%lld-%lld:%lld", first, last, step));
}

bool slurm_trim_tasks(struct slurm_history *history, struct slurm_run *run)
{
    struct cs_life *life = &run->life;
    struct tasks *own = cs_map_get(&history->own_tasks, life->array_id);
    if (!own || run->is_listed || !strchr(life->id, '['))
        return true;
    CS_SORT(*own, by_index);
    struct cs_names left = {0};
    const char *list = life->tasks;
    const struct task *task = own->at, *end = own->at + own->count;
    for (struct cs_range range; cs_range_next(&list, &range);) {
        for (; task < end && task->index <= range.last; task++)
            if (task->index >= range.first && (task->index - range.first) % range.step == 0 &&
                task->submitted >= life->submitted - SLURM_ARRAY_SPREAD) {
                add_range(history->scratch, &left, range.first, task->index - range.step,
                          range.step);
                range.first = task->index + range.step;
            }
        add_range(history->scratch, &left, range.first, range.last, range.step);
    }
    life->tasks = cs_names_join(history->arena, left, ",");
    life->id = cs_format(history->arena, "%s_[%s]", life->array_id, life->tasks);
    life->copies = cs_ranges_count(life->tasks, NULL);
    return life->copies > 0;
}
