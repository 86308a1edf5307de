#include "gpu_list.h"

#include <string.h>

#include "clusterstat/base/text.h"

bool cs_gpu_entry_matches(const struct cs_gpu_entry *entry, const char *text)
{
    CS_EACH (holder, entry->holders->jobs)
        if (strcasestr(holder->job->user, text))
            return true;
    return strcasestr(entry->use->host->short_name, text) || strcasestr(entry->gpus->type, text) ||
           strcasestr(entry->use->status, text);
}

static int compare_entries(const void *left, const void *right)
{
    const struct cs_gpu_entry *a = left, *b = right;
    if (a->gpus->kind != b->gpus->kind)
        return a->gpus->kind < b->gpus->kind ? -1 : 1;
    if (a->of_type != b->of_type)
        return cs_natural_compare(a->gpus->type, b->gpus->type);
    size_t at = a->order[0] == b->order[0];
    return (a->order[at] > b->order[at]) - (a->order[at] < b->order[at]);
}

static void add_amount(struct cs_amount *sum, const struct cs_amount *amount)
{
    sum->total = cs_sum(sum->total, amount->total);
    sum->used = cs_sum(sum->used, amount->used);
    sum->available = cs_sum(sum->available, amount->available);
    for (int cause = 0; cause < CS_CAUSE_COUNT; cause++)
        sum->blocked[cause] = cs_sum(sum->blocked[cause], amount->blocked[cause]);
}

/* The occupancy has totals for all but shards, which are no GPUs: those are added up here. */
static const struct cs_gpu_amount *count_in(struct cs_arena *arena, struct cs_map *totals,
                                            const struct cs_gpu_amount *gpus)
{
    void **slot = cs_map_slot(arena, &totals[gpus->kind], gpus->type);
    struct cs_gpu_amount *total = *slot;
    if (!total) {
        *slot = total = CS_NEW(arena, struct cs_gpu_amount, 1);
        *total = *gpus;
    } else if (gpus->kind == CS_GPU_SHARD) {
        add_amount(&total->amount, &gpus->amount);
    }
    return total;
}

static void add_entry(struct cs_arena *arena, struct cs_gpu_list *list, struct cs_gpu_entry entry)
{
    const char *name = entry.use->host->short_name;
    const struct cs_amount *amount = &entry.gpus->amount;
    entry.key = cs_format(arena, "%d %s %s", (int)entry.gpus->kind, entry.gpus->type, name);
    *CS_PUSH(arena, list->entries) = entry;

    size_t cells = cs_cells(cs_printable(arena, name));
    list->longest_name = CS_MAX(list->longest_name, cells);
    list->most_cards = CS_MAX(list->most_cards, (size_t)CS_MAX(amount->total, 0));
    list->has_unknown |= amount->total < 0 || amount->used < 0 || amount->available < 0;
    for (int cause = 0; cause < CS_CAUSE_COUNT; cause++)
        list->blocked_by[cause] |= amount->blocked[cause] > 0;
}

struct cs_gpu_list *cs_gpu_list_new(struct cs_arena *arena, const struct cs_occupancy *occupancy,
                                    struct cs_gpu_choice choice)
{
    struct cs_gpu_list *list = CS_NEW(arena, struct cs_gpu_list, 1);
    list->occupancy = occupancy;
    struct cs_gpu_holdings holdings = cs_gpu_holdings_of(arena, occupancy);
    struct cs_map totals[CS_GPU_KIND_COUNT] = {{0}};
    CS_EACH (total, occupancy->totals.gpus_by_type)
        cs_map_put(arena, &totals[total->kind], total->type, total);

    int64_t sign = choice.reversed ? -1 : 1;
    CS_EACH (use, occupancy->hosts) {
        list->unreported += use->host->gpus_unknown;
        CS_EACH (gpus, use->gpus_by_type) {
            struct cs_gpu_entry entry = {
                .use = use,
                .gpus = gpus,
                .holders = cs_gpu_holders_on(&holdings, use, gpus),
                .of_type = count_in(arena, totals, gpus),
                .order = {choice.by_free ? -sign * gpus->amount.available : 0,
                          sign * (use - occupancy->hosts.at)}};
            if (cs_gpu_entry_matches(&entry, choice.filter))
                add_entry(arena, list, entry);
        }
    }
    CS_SORT(list->entries, compare_entries);

    size_t line = 0;
    CS_EACH (entry, list->entries) {
        bool leads = entry == list->entries.at || entry->of_type != entry[-1].of_type;
        entry->next_of_type =
            leads ? cs_next_gpu_of(&holdings, entry->of_type).by : entry[-1].next_of_type;
        line += leads;
        entry->line = line++;
    }
    return list;
}
