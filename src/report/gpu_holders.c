/* The holders of one type of GPU on one host, in words and as JSON. */
#include <inttypes.h>

#include "clusterstat/base/text.h"
#include "clusterstat/report/gpus.h"

static bool are_alike(const struct cs_gpu_holder *a, const struct cs_gpu_holder *b)
{
    return cs_equal(a->job->user, b->job->user) && (a->count < 0) == (b->count < 0) &&
           a->by_shards == b->by_shards;
}

static const char *user_text(struct cs_arena *arena, const struct cs_gpu_holder *sum, bool in_full,
                             int64_t now)
{
    const char *text = sum->job->user;
    if (sum->count < 0 && !sum->by_shards)
        return cs_format(arena, in_full ? "perhaps %s" : "%s?", text);
    if (!in_full)
        return text;
    text = sum->by_shards ? cs_format(arena, "%s (shards)", text)
                          : cs_format(arena, "%s %" PRId64, text, sum->count);
    return sum->until ? cs_format(arena, "%s until %s", text, cs_time_text(arena, sum->until, now))
                      : text;
}

const char *cs_gpu_holders_text(struct cs_arena *arena, const struct cs_gpu_holders *holders,
                                bool in_full, int64_t now)
{
    if (!holders->is_known)
        return NULL;
    CS_LIST(struct cs_gpu_holder) sums = {0};
    CS_EACH (holder, holders->jobs) {
        size_t at = 0;
        while (at < sums.count && !are_alike(&sums.at[at], holder))
            at++;
        if (at == sums.count) {
            *CS_PUSH(arena, sums) = *holder;
            continue;
        }
        struct cs_gpu_holder *sum = &sums.at[at];
        sum->count = cs_sum(sum->count, holder->count);
        sum->until = sum->until && holder->until ? CS_MAX(sum->until, holder->until) : 0;
    }
    struct cs_names items = {0};
    CS_EACH (sum, sums)
        cs_names_add_once(arena, &items, user_text(arena, sum, in_full, now));
    if (holders->unlisted > 0)
        cs_names_add(arena, &items,
                     in_full ? cs_format(arena, "%" PRId64 " by unlisted jobs", holders->unlisted)
                             : "unlisted");
    return cs_names_join(arena, items, ", ");
}

void cs_gpu_holders_print(struct cs_page *page, const struct cs_gpu_holders *holders, size_t cell,
                          int64_t now)
{
    struct cs_arena *arena = page->arena;
    if (holders->next_free) {
        cs_page_tab(page, cell, 0);
        cs_page_line(page, CS_ROLE_FREE, "the next comes free by %s%s",
                     cs_time_text(arena, holders->next_free, now),
                     holders->after_plan ? ", after a planned job" : "");
    }
    CS_EACH (holder, holders->jobs) {
        cs_page_tab(page, cell, 0);
        bool is_unsure = holder->count < 0 && !holder->by_shards;
        cs_page_add(page, CS_ROLE_PLAIN, "%s held by %s, job %s",
                    holder->by_shards ? "shards"
                    : is_unsure       ? "perhaps"
                                      : cs_count_text(arena, holder->count),
                    holder->job->user, holder->job->id);
        if (holder->until)
            cs_page_add(page, CS_ROLE_PLAIN, ", until %s", cs_time_text(arena, holder->until, now));
        else if (holder->count >= 0)
            cs_page_text(page, CS_ROLE_PLAIN, ", with no known end");
        if (is_unsure)
            cs_page_text(page, CS_ROLE_QUIET, " (the job list gives no count)");
        cs_page_end_line(page);
    }
    if (holders->unlisted > 0) {
        cs_page_tab(page, cell, 0);
        cs_page_line(page, CS_ROLE_QUIET,
                     "%" PRId64 " held by jobs that are hidden, or not listed on this node",
                     holders->unlisted);
    }
}

json_t *cs_gpu_holders_json(struct cs_arena *arena, const struct cs_gpu_holders *holders)
{
    if (!holders->is_known)
        return json_null();
    json_t *array = json_array();
    CS_EACH (holder, holders->jobs)
        json_array_append_new(
            array, json_pack("{sososososb}", "job", cs_json_text(arena, holder->job->id), "user",
                             cs_json_text(arena, holder->job->user), "count",
                             cs_json_number(holder->count), "until",
                             cs_json_time(arena, holder->until), "shards", holder->by_shards));
    return array;
}
