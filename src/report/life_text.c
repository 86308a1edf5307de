/* A job's page for people. */
#include <inttypes.h>
#include <langinfo.h>

#include "clusterstat/base/text.h"
#include "clusterstat/model/words.h"
#include "clusterstat/report/life.h"
#include "clusterstat/report/reports.h"
#include "parts.h"

enum {
    BAR_CELLS = 20,
    RANGES_NAMED = 12,
    LOG_CELLS = 200,
    LOG_SLACK = 600 /* seconds, for a log's delivery and for clocks that differ */
};

static void start(struct cs_page *page, const char *label)
{
    cs_start_item(page, &label);
}

static void print_item(struct cs_page *page, const char *label, const char *text)
{
    if (text)
        cs_print_items(page, label, (struct cs_names){&text, 1});
}

static void print_times(struct cs_page *page, const struct cs_life *life, int64_t now)
{
    struct cs_arena *arena = page->arena;
    if (!life->started || (!life->ending && life->state == CS_JOB_PENDING)) {
        if (life->ended)
            print_item(page, "Ended", cs_time_text(arena, life->ended, now));
        return;
    }
    start(page, life->ended ? "Ran" : "Started");
    cs_page_text(page, CS_ROLE_PLAIN, cs_time_text(arena, life->started, now));
    if (life->ended / CS_MINUTE > life->started / CS_MINUTE)
        cs_page_add(page, CS_ROLE_PLAIN, " to %s", cs_time_text(arena, life->ended, life->started));
    if (life->ending && life->hosts)
        cs_page_add(page, CS_ROLE_PLAIN, " on %.200s", life->hosts);
    /* Since a requeued job was submitted it has also run. */
    int64_t since = life->eligible ? life->eligible : life->requeues > 0 ? 0 : life->submitted;
    if (since && life->started - since >= CS_MINUTE)
        cs_page_add(page, CS_ROLE_PLAIN, ", after waiting %s",
                    cs_duration_text(arena, life->started - since));
    if (!life->ending && life->ends_by > now)
        cs_page_add(page, CS_ROLE_PLAIN, "; it may run until %s",
                    cs_time_text(arena, life->ends_by, now));
    cs_page_end_line(page);
}

static bool is_given(int64_t amount)
{
    return amount > 0 && amount != CS_UNLIMITED;
}

static void print_size(struct cs_page *page, const struct cs_snapshot *snapshot,
                       const struct cs_whole_job *job)
{
    struct cs_arena *arena = page->arena;
    const struct cs_life *life = &job->life;
    struct cs_names parts = {0};
    if (is_given(life->requested.cores))
        cs_names_add(arena, &parts,
                     cs_counted(arena, life->requested.cores, cs_core_noun(snapshot)));
    if (is_given(life->requested.memory))
        cs_names_add(arena, &parts, cs_size_text(arena, life->requested.memory));
    if (is_given(life->requested.gpus))
        cs_names_add(arena, &parts, cs_counted(arena, life->requested.gpus, "GPU"));
    if (life->requested.nodes > 1)
        cs_names_add(arena, &parts,
                     cs_format(arena, "on %s", cs_counted(arena, life->requested.nodes, "node")));
    if (life->queue)
        cs_names_add(arena, &parts, cs_format(arena, "in %s", life->queue));
    if (parts.count)
        print_item(page,
                   job->tasks.count ? "Per task"
                   : life->started  ? "Given"
                                    : "Request",
                   cs_names_join(arena, parts, ", "));
}

/* Starts a line of use. A fraction that is not known has no bar. */
static void start_bar(struct cs_page *page, const char *label, double fraction, bool ascii)
{
    start(page, label);
    if (fraction < 0)
        return;
    int halves = (int)(2 * BAR_CELLS * CS_MIN(fraction, 1) + 0.5);
    halves = CS_MAX(halves, fraction > 0);
    for (int left = halves; left > halves - 2 * BAR_CELLS; left -= 2)
        if (left > 0)
            cs_page_text(page, CS_ROLE_BUSY, ascii ? "#" : left > 1 ? "█" : "▌");
        else
            cs_page_text(page, CS_ROLE_QUIET, ascii ? "." : "░");
    cs_page_blanks(page, 2);
}

static const char *out_of(struct cs_arena *arena, const char *used, int64_t given,
                          const char *(*text)(struct cs_arena *arena, int64_t amount))
{
    return is_given(given) ? cs_format(arena, "%s of %s", used, text(arena, given)) : used;
}

static void print_use(struct cs_page *page, const struct cs_snapshot *snapshot,
                      const struct cs_whole_job *job, bool ascii)
{
    struct cs_arena *arena = page->arena;
    const struct cs_life *life = &job->life;
    bool is_array = job->tasks.count;
    struct cs_names unknown = {0};
    if (life->used.memory > 0) {
        start_bar(page, "Memory", job->efficiency.memory, ascii);
        cs_page_line(page, CS_ROLE_PLAIN, "%s%s at %s%s",
                     out_of(arena, cs_size_text(arena, life->used.memory), life->requested.memory,
                            cs_size_text),
                     life->memory_is_virtual ? " (address space)" : "",
                     life->memory_is_sampled ? "the highest sample" : "its peak",
                     is_array ? ", in the largest task" : "");
    } else {
        cs_names_add(arena, &unknown, "memory");
    }
    if (job->efficiency.cpu >= 0) {
        start_bar(page, cs_worded(arena, snapshot, "{Core}s"), job->efficiency.cpu, ascii);
        double busy = job->efficiency.cpu * (double)life->requested.cores;
        cs_page_line(page, CS_ROLE_PLAIN, "%.*f of %" PRId64 " busy, on average", busy < 1 ? 2 : 1,
                     busy, life->requested.cores);
    } else {
        cs_names_add(arena, &unknown, cs_worded(arena, snapshot, "{core}s"));
    }
    if (job->efficiency.time > 0) {
        start_bar(page, "Time", job->efficiency.time, ascii);
        cs_page_line(page, CS_ROLE_PLAIN, "%s%s",
                     out_of(arena, cs_duration_text(arena, life->used.seconds),
                            life->requested.seconds, cs_duration_text),
                     is_array ? ", in the longest task" : "");
    }
    if (!unknown.count)
        return;
    start(page, "Use");
    cs_page_line(page, CS_ROLE_QUIET, "of %s is not known%s",
                 cs_names_join(arena, unknown, " and "),
                 life->used.seconds >= 0 && life->used.seconds < CS_LEAST_MEASURED_RUN
                     ? " for so short a run"
                     : "");
}

/* "3,7-9" */
static const char *folded(struct cs_arena *arena, struct cs_indices indices)
{
    struct cs_names ranges = {0};
    size_t at = 0;
    for (; at < indices.count && ranges.count < RANGES_NAMED; at++) {
        int64_t first = indices.at[at];
        while (at + 1 < indices.count && indices.at[at + 1] <= indices.at[at] + 1)
            at++;
        cs_names_add(arena, &ranges,
                     first == indices.at[at]
                         ? cs_count_text(arena, first)
                         : cs_format(arena, "%" PRId64 "-%" PRId64, first, indices.at[at]));
    }
    return cs_format(arena, "%s%s", cs_names_join(arena, ranges, ","),
                     at < indices.count ? ",..." : "");
}

static void print_tasks(struct cs_page *page, const struct cs_job_page *about)
{
    const char *label = "Tasks";
    for (enum cs_ending ending = CS_ENDED_FAILED; ending < CS_ENDING_COUNT; ending++) {
        struct cs_indices indices = cs_task_indices(page->arena, about->job.tasks, ending);
        if (!indices.count)
            continue;
        cs_start_item(page, &label);
        cs_page_text(page, cs_life_role(&(struct cs_life){.ending = ending}),
                     cs_ending_words(ending));
        cs_page_line(page, CS_ROLE_PLAIN, ": %s", folded(page->arena, indices));
    }
    label = "Rerun";
    CS_EACH (options, about->resubmit) {
        cs_start_item(page, &label);
        cs_page_text(page, CS_ROLE_PLAIN, "submit again with ");
        cs_page_line(page, CS_ROLE_COMMAND, "%s", cs_shell_command(page->arena, *options));
    }
}

const char *cs_log_note(const struct cs_life *life, const struct cs_log *log)
{
    const char *note = log->problem;
    if (!note && !log->lines.count)
        note = "it is empty";
    else if (!note && life->ended && log->modified > life->ended + LOG_SLACK)
        note = "it was written to after the job ended, so this may be another job's";
    else if (!note && log->modified < life->started - LOG_SLACK)
        note = "it was last written to before the job started, so this may be another job's";
    return note;
}

static void print_log(struct cs_page *page, const struct cs_life *life, const struct cs_log *log)
{
    const char *note = cs_log_note(life, log);
    start(page, log->is_errors ? "Errors" : "Log");
    cs_page_text(page, CS_ROLE_PLAIN, log->path);
    cs_page_line(page, CS_ROLE_QUIET, "%s", note ? cs_format(page->arena, " (%s)", note) : "");
    CS_EACH (line, log->lines) {
        const char *text = cs_printable(page->arena, *line);
        size_t shown = cs_bytes_in_cells(text, LOG_CELLS);
        start(page, "");
        cs_page_text(page, CS_ROLE_QUIET, *text ? "| " : "|");
        cs_page_line(page, CS_ROLE_PLAIN, "%.*s%s", (int)shown, text, text[shown] ? "..." : "");
    }
}

static void print_files(struct cs_page *page, const struct cs_job_page *about)
{
    const struct cs_life *life = &about->job.life;
    print_item(page, "Workdir", life->directory);
    CS_EACH (log, about->logs)
        print_log(page, life, log);
    if (about->logs.count || !life->started)
        return;
    print_item(page, "Log", life->stdout_path);
    if (!cs_equal(life->stderr_path, life->stdout_path))
        print_item(page, "Errors", life->stderr_path);
}

static void print_cancel(struct cs_page *page, struct cs_names command)
{
    if (!command.count)
        return;
    start(page, "Cancel");
    cs_page_line(page, CS_ROLE_COMMAND, "%s", cs_shell_command(page->arena, command));
}

void cs_job_page_report(struct cs_page *page, const struct cs_occupancy *occupancy,
                        const struct cs_job_page *about, bool ascii)
{
    const struct cs_whole_job *job = &about->job;
    const struct cs_life *life = &job->life;
    if (about->why.count && !job->tasks.count) {
        cs_print_explanations(page, occupancy, about->why, true);
        print_cancel(page, about->cancel);
        return;
    }
    cs_page_line(page, CS_ROLE_HEADING, "%s", cs_life_summary(page->arena, job, occupancy->now));
    cs_page_end_line(page);
    print_tasks(page, about);
    if (!cs_equal(life->user, occupancy->credentials.viewer.name))
        print_item(page, "User", life->user);
    print_times(page, life, occupancy->now);
    print_size(page, occupancy->snapshot, job);
    if (life->started)
        print_use(page, occupancy->snapshot, job,
                  ascii || !cs_equal(nl_langinfo(CODESET), "UTF-8"));
    print_files(page, about);
    cs_print_life_advice(page, "Try", about->advice);
    print_cancel(page, about->cancel);
    if (about->why.count) {
        cs_page_end_line(page);
        cs_print_explanations(page, occupancy, about->why, true);
    }
}
