/* Everybody's finished jobs, from the end of the accounting file, and who may read that. */
#include <inttypes.h>
#include <string.h>

#include "history.h"

struct scan {
    struct cs_line_filter filter; /* first, so that it leads to the rest */
    struct sge_lives_reader reader;
    int64_t since, until;
    size_t old_in_a_row;
    struct cs_arena *arena;
    struct cs_submissions *ended;
};

/* For a capture: a record that has only what is read here, and so no name or path. */
static const char *bare_record(struct cs_arena *scratch, const char *number,
                               const struct sge_run *run)
{
    return cs_format(scratch,
                     "%s:%s::%s::%s::0:%" PRId64 ":%" PRId64 ":%" PRId64 ":0:0:%" PRId64
                     ":0:0:0:0:0:0:0:0:0:0:0:0:0:0:0:0:0:::%s:%" PRId64 ":%" PRId64
                     ":0:0:0:%s:0:NONE:0:0:0",
                     run->queue, run->host, run->owner, number, run->submitted, run->started,
                     run->ended, CS_MAX(run->ended - run->started, 0), run->pe ? run->pe : "NONE",
                     run->slots, run->task, run->category);
}

/* No record has an eligible time, so a hold counts as a wait unless a job list has shown it. */
static const char *keep(struct cs_line_filter *filter, char *line)
{
    struct scan *scan = (struct scan *)filter;
    struct cs_arena *scratch = scan->reader.arena;
    struct sge_run_key key;
    struct sge_run run;
    if (!sge_read_run_key(line, &key) || !key.ended)
        return NULL;
    scan->old_in_a_row = key.ended < scan->since ? scan->old_in_a_row + 1 : 0;
    filter->has_enough =
        scan->old_in_a_row >= SGE_OLD_IN_A_ROW || scan->ended->count >= CS_MOST_SUBMISSIONS;
    if (key.ended < scan->since || key.ended > scan->until)
        return NULL;
    const char *number = cs_copy_n(scratch, key.number, key.number_length);
    if (!sge_read_run(scratch, line, &run) || run.is_pe_task || !run.started)
        return NULL;
    struct cs_life life = {
        .id = run.task ? cs_format(scratch, "%s.%" PRId64, number, run.task) : number,
        .eligible = run.submitted,
    };
    sge_set_ending(&scan->reader, &life, (struct sge_runs){&(const struct sge_run *){&run}, 1});
    cs_add_submission(scan->arena, scan->ended, &life,
                      sge_request_in(&scan->reader, run.category)->request.gpu_type);
    return bare_record(scratch, number, &run);
}

int sge_read_submissions(struct cs_collection *collection, int64_t since, int64_t until,
                         struct cs_arena *arena, struct cs_submissions *ended,
                         struct cs_error *error)
{
    struct scan scan = {.filter.keep = keep,
                        .reader = {.collection = collection, .arena = collection->scratch},
                        .since = since,
                        .until = until ? until : CS_MAX_TIME,
                        .arena = arena,
                        .ended = ended};
    sge_lives_reader_open(&scan.reader);
    bool exists = false;
    for (size_t i = 0; i < CS_COUNT_OF(sge_accounting_files); i++) {
        const char *file = sge_accounting_files[i];
        scan.filter.has_enough = false;
        scan.old_in_a_row = 0;
        const struct cs_answer *answer = cs_source_read_backwards(
            collection->source, cs_format(collection->scratch, "sge.submissions-%s", file),
            sge_cell_file(collection->scratch, file), &scan.filter);
        if (answer->outcome != CS_NOT_FOUND && cs_answer_check(answer, error) < 0)
            return -1;
        exists = exists || answer->outcome != CS_NOT_FOUND;
    }
    return exists ? 0 : cs_fail(error, "there is no accounting file");
}

/* The file hides nobody, so its permissions decide. namei prints those of each step of a path,
 * through links too, and fails for the file that a cell lacks. */
enum cs_readers sge_find_readers(struct cs_collection *collection)
{
    struct cs_arena *scratch = collection->scratch;
    const struct cs_query query = {
        .name = "sge.accounting-modes",
        .argv = CS_ARGV("namei", "-m", "--", sge_cell_file(scratch, sge_accounting_files[0]),
                        sge_cell_file(scratch, sge_accounting_files[1]))};
    const struct cs_answer *answer = cs_source_ask(collection->source, &query);
    if (answer->outcome != CS_EXITED || !cs_starts_with(answer->out, "f: "))
        return answer->outcome == CS_TIMED_OUT ? CS_READERS_UNKNOWN : CS_SOME_READ;
    char *cursor = cs_copy(scratch, answer->out);
    for (char *line; (line = cs_next_line(&cursor));) {
        const char *mode = cs_next_word(&line);
        if (mode && strlen(mode) == strlen("drwxrwxrwx") && !mode[strspn(mode, "-drwxsStT")] &&
            (*mode == 'd' ? !strchr("xt", mode[9]) : mode[7] != 'r'))
            return CS_SOME_READ;
    }
    return CS_ALL_READ;
}
