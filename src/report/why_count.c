/* The sentence that opens --why for all of somebody's jobs. */
#include <inttypes.h>

#include "clusterstat/base/text.h"
#include "clusterstat/model/words.h"
#include "parts.h"

/* What follows "for", by the kind of the blocker that matters most. */
static const char *const awaited[CS_BLOCKER_KIND_COUNT] = {
    [CS_BLOCKER_HOLD] = "a hold to end",
    [CS_BLOCKER_DEPENDENCY] = "other jobs",
    [CS_BLOCKER_BEGIN_TIME] = "a start time",
    [CS_BLOCKER_ARRAY_LIMIT] = "an array's other tasks",
    [CS_BLOCKER_QUEUE_CLOSED] = "a closed {queue}",
    [CS_BLOCKER_HOSTS_CLOSED] = "closed nodes",
    [CS_BLOCKER_LIMIT] = "a quota",
    [CS_BLOCKER_LICENCE] = "a licence",
    [CS_BLOCKER_RESERVATION] = "a reservation",
    [CS_BLOCKER_RESOURCES] = "room",
    [CS_BLOCKER_PRIORITY] = "jobs ahead",
};

/* Each task of an array counts, as it does in the summary. */
struct counts {
    int64_t all, tasks;
    int64_t by_kind[CS_BLOCKER_KIND_COUNT], other, unsure, stuck, never;
    struct cs_map arrays;
};

static struct counts count_causes(struct cs_arena *arena, struct cs_explanations explanations)
{
    struct counts counts = {0};
    CS_EACH (why, explanations) {
        const struct cs_job *job = &why->detail->job;
        if (job->state != CS_JOB_PENDING)
            continue;
        int64_t copies = CS_MAX(job->copies, 1);
        enum cs_blocker_kind kind = why->blockers.at[0].kind;
        int64_t *count = why->verdict == CS_NEVER    ? &counts.never
                         : why->verdict == CS_ACTION ? &counts.stuck
                         : why->verdict == CS_UNSURE ? &counts.unsure
                         : awaited[kind]             ? &counts.by_kind[kind]
                                                     : &counts.other;
        *count += copies;
        counts.all += copies;
        if (job->array_id) {
            counts.tasks += copies;
            cs_map_put(arena, &counts.arrays, job->array_id, job);
        }
    }
    return counts;
}

/* Takes the commonest kind out of `counts`. CS_BLOCKER_UNKNOWN, with 0, once none is left. */
static enum cs_blocker_kind take_commonest(struct counts *counts, int64_t *count)
{
    enum cs_blocker_kind most = CS_BLOCKER_UNKNOWN;
    for (enum cs_blocker_kind kind = 0; kind < CS_BLOCKER_KIND_COUNT; kind++)
        if (counts->by_kind[kind] > counts->by_kind[most])
            most = kind;
    *count = counts->by_kind[most];
    counts->by_kind[most] = 0;
    return most;
}

struct sentence {
    struct cs_page *page;
    struct cs_names clauses; /* each with the mark that ends it */
};

/* `mark` parts it from the clause before. */
static void add_clause(struct sentence *sentence, const char *mark, int64_t count, const char *text)
{
    struct cs_arena *arena = sentence->page->arena;
    if (!count)
        return;
    const char **last = &sentence->clauses.at[sentence->clauses.count - 1];
    *last = cs_format(arena, "%s%s", *last, sentence->clauses.count == 1 ? ":" : mark);
    cs_names_add(arena, &sentence->clauses, cs_format(arena, "%" PRId64 " %s", count, text));
}

static void print_clauses(struct cs_page *page, struct cs_names clauses)
{
    size_t cells = 0;
    CS_EACH (clause, clauses) {
        bool is_last = clause + 1 == clauses.at + clauses.count;
        if (cells && cells + 1 + cs_cells(*clause) + is_last > CS_PAGE_CELLS) {
            cs_page_end_line(page);
            cells = 0;
        }
        cs_page_add(page, CS_ROLE_HEADING, "%s%s%s", cells ? " " : "", *clause, is_last ? "." : "");
        cells += (cells > 0) + cs_cells(*clause);
    }
    cs_page_end_line(page);
}

void cs_print_count_by_cause(struct cs_page *page, const struct cs_snapshot *snapshot,
                             struct cs_explanations explanations)
{
    struct cs_arena *arena = page->arena;
    struct counts counts = count_causes(arena, explanations);
    if (!counts.all)
        return;
    struct sentence sentence = {.page = page};
    cs_names_add(arena, &sentence.clauses,
                 cs_format(arena, "%s %s", cs_counted(arena, counts.all, "job"),
                           counts.all == 1 ? "waits" : "wait"));
    for (;;) {
        int64_t count;
        enum cs_blocker_kind kind = take_commonest(&counts, &count);
        if (!count)
            break;
        add_clause(&sentence, ",", count,
                   cs_format(arena, "for %s", cs_worded(arena, snapshot, awaited[kind])));
    }
    add_clause(&sentence, ",", counts.other, "for other reasons");
    add_clause(&sentence, ",", counts.unsure, "for reasons that are not certain");
    add_clause(&sentence, ";", counts.stuck,
               counts.stuck == 1 ? "needs somebody to act" : "need somebody to act");
    add_clause(&sentence, ";", counts.never, "can never run");
    print_clauses(page, sentence.clauses);
    if (counts.tasks > (int64_t)counts.arrays.count)
        cs_page_line(page, CS_ROLE_QUIET, "That counts each of the %" PRId64 " tasks of %s.",
                     counts.tasks, cs_counted(arena, (long long)counts.arrays.count, "array"));
    cs_page_end_line(page);
}
