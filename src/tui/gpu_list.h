/* What the GPU view lists: the nodes that have each type, cards first, then slices and shards. */
#ifndef CLUSTERSTAT_TUI_GPU_LIST_H
#define CLUSTERSTAT_TUI_GPU_LIST_H

#include "clusterstat/occupancy/gpu_holders.h"
#include "scroll.h"

struct cs_gpu_choice {
    const char *filter; /* "": all */
    bool by_free;       /* most first; otherwise by name */
    bool reversed;
};

struct cs_gpu_entry {
    const struct cs_host_use *use;
    const struct cs_gpu_amount *gpus;
    const struct cs_gpu_amount *of_type; /* over the cluster, whatever the filter */
    const struct cs_gpu_holders *holders;
    int64_t next_of_type; /* by when one more comes free; 0: not known */
    const char *key;
    int64_t order[2]; /* within its type */
    size_t line;      /* each type's heading takes one too */
};

enum {
    CS_GPU_BY_NAME,
    CS_GPU_BY_FREE
}; /* the columns that a click sorts by */

struct cs_gpu_list {
    const struct cs_occupancy *occupancy;
    CS_LIST(struct cs_gpu_entry) entries;
    size_t unreported; /* nodes that may have GPUs of which the scheduler says nothing */
    size_t longest_name, most_cards;
    bool blocked_by[CS_CAUSE_COUNT];
    bool has_unknown;
};

struct cs_gpu_list *cs_gpu_list_new(struct cs_arena *arena, const struct cs_occupancy *occupancy,
                                    struct cs_gpu_choice choice);
/* Whether its node, type, status or a holder's name has this text in it, in either case. */
bool cs_gpu_entry_matches(const struct cs_gpu_entry *entry, const char *text);

/* Needs an entry at `cursor`. `lines` keeps the place from one frame to the next. */
void cs_gpu_list_draw(struct cs_canvas *canvas, const struct cs_gpu_list *list, size_t cursor,
                      struct cs_scroll *lines);

#endif
