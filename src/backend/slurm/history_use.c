/* What a job used, which Slurm records only for its steps. */
#include <string.h>

#include "history.h"

#define TRUE_PEAK_RELEASE 2411 /* with jobacct_gather/cgroup */

/* "MM:SS.mmm" or "[D-]HH:MM:SS"; -1 if it is neither. */
static double read_cpu_time(struct cs_arena *scratch, const char *text)
{
    int64_t seconds = text ? slurm_duration(cs_before(scratch, text, ".,")) : CS_UNKNOWN;
    if (seconds < 0 || seconds > CS_MAX_TIME)
        return -1;
    const char *fraction = text + strcspn(text, ".,");
    int64_t thousandths = 0;
    if (cs_scan_char(&fraction, '.'))
        cs_scan_integer(&fraction, 999, &thousandths);
    return (double)seconds + (double)thousandths / 1000;
}

/* Raises the step's figures to those of "cpu=00:00:02,energy=0,mem=87044K". Bare sizes are bytes.
 */
static void read_usage(struct cs_arena *scratch, const char *usage, struct slurm_step *step)
{
    const char *memory = slurm_option(usage, "mem");
    double cpu_seconds = read_cpu_time(scratch, slurm_option(usage, "cpu"));
    int64_t bytes;
    if (memory && cs_parse_size(cs_copy_n(scratch, memory, strcspn(memory, ",")), 1, &bytes) &&
        bytes)
        step->memory = CS_MAX(step->memory, bytes);
    step->cpu_seconds = CS_MAX(step->cpu_seconds, cpu_seconds);
}

void slurm_add_step(struct slurm_history *history, struct slurm_run *run, const char *const *at)
{
    struct cs_source *source = history->collection->source;
    /* TotalCPU loses children that nobody waited for, and is 0 where nothing was gathered. */
    double total = read_cpu_time(history->scratch, at[ACCT_CPU_TIME]);
    int64_t limit = slurm_tres(at[ACCT_GIVEN], "mem"), nodes = slurm_tres(at[ACCT_GIVEN], "node");
    struct slurm_step *step = CS_PUSH(history->scratch, run->steps);
    *step = (struct slurm_step){
        .name = strchr(at[ACCT_NUMBER], '.') + 1,
        .state = at[ACCT_STATE],
        .start = slurm_time(source, at[ACCT_START]),
        .end = slurm_time(source, at[ACCT_END]),
        .memory = CS_UNKNOWN,
        .memory_per_node = limit > 0 && nodes > 0 ? limit / nodes : CS_UNLIMITED,
        .cpu_seconds = total > 0 ? total : -1,
    };
    cs_parse_count(at[ACCT_ELAPSED], &step->seconds);
    read_usage(history->scratch, at[ACCT_USAGE], step);
}

static struct slurm_step *step_named(struct slurm_history *history, struct slurm_run *run,
                                     const char *name)
{
    CS_EACH (step, run->steps)
        if (cs_equal(step->name, name))
            return step;
    struct slurm_step *step = CS_PUSH(history->scratch, run->steps);
    *step = (struct slurm_step){.name = name,
                                .start = cs_source_now(history->collection->source),
                                .memory = CS_UNKNOWN,
                                .cpu_seconds = -1};
    return step;
}

/* A line has the step, its tasks' total at present, and the peak of the largest. sstat goes on
 * past a job that it cannot reach, so what it printed counts whatever its status. */
void slurm_add_live_use(struct slurm_history *history, const struct cs_answer *answer)
{
    struct cs_error error;
    if (answer->outcome != CS_EXITED || cs_check_last_line(answer, &error) < 0)
        return;
    char *cursor = cs_copy_n(history->scratch, answer->out, answer->out_length);
    for (char *line; (line = cs_next_line(&cursor));) {
        struct slurm_run *run = cs_map_get(&history->newest, strsep(&line, "."));
        const char *name = strsep(&line, "|");
        if (!run || run->life.ending || !line)
            continue;
        struct slurm_step *step = step_named(history, run, name);
        step->is_live = true;
        while (line)
            read_usage(history->scratch, strsep(&line, "|"), step);
    }
}

static bool is_from_srun(const struct slurm_step *step)
{
    return cs_digits_at(step->name) > 0;
}

struct change {
    int64_t time, memory;
};

static int by_time(const void *a, const void *b)
{
    const struct change *x = a, *y = b;
    return x->time != y->time ? (x->time > y->time) - (x->time < y->time)
                              : (x->memory > y->memory) - (x->memory < y->memory);
}

/* The largest step's, as seff has it, but those of srun that ran together add up. */
static int64_t peak_memory(struct cs_arena *scratch, const struct slurm_run *run)
{
    CS_LIST(struct change) changes = {0};
    int64_t peak = CS_UNKNOWN, held = 0;
    CS_EACH (step, run->steps) {
        int64_t end = step->end ? step->end : CS_UNLIMITED;
        peak = CS_MAX(peak, step->memory);
        if (is_from_srun(step) && step->memory > 0 && step->start < end) {
            *CS_PUSH(scratch, changes) = (struct change){step->start, step->memory};
            *CS_PUSH(scratch, changes) = (struct change){end, -step->memory};
        }
    }
    CS_SORT(changes, by_time);
    CS_EACH (change, changes) {
        held += change->memory;
        if (held > CS_MAX_SIZE)
            return CS_UNKNOWN;
        peak = CS_MAX(peak, held);
    }
    return peak;
}

/* Seconds between samples; CS_UNLIMITED where none are taken. */
static int64_t sampling_interval(const struct cs_config_part *config)
{
    const char *list = slurm_setting(config, "JobAcctGatherFrequency");
    const char *text = cs_digits_at(list) ? list : slurm_option(list, "task");
    int64_t seconds = 30;
    cs_scan_integer(&text, CS_MAX_COUNT, &seconds);
    return seconds ? seconds : CS_UNLIMITED;
}

/* A step that ends before its second sample shows what it had at launch: a few megabytes. */
static bool was_sampled(const struct slurm_run *run, int64_t interval)
{
    int64_t unseen = 0;
    bool any = false;
    CS_EACH (step, run->steps) {
        bool is_seen = step->memory > 0 && (step->is_live || step->seconds > interval);
        any |= is_seen && !cs_equal(step->name, "extern");
        if (!is_seen && is_from_srun(step))
            unseen += CS_MAX(step->seconds, 1);
    }
    return any && unseen <= run->life.used.seconds / 2;
}

/* Without cgroups, OverMemoryKill has a step that is over its limit cancelled: in root's name, or
 * at times in its user's. */
static bool ran_out_of_memory(const struct slurm_step *step, bool kills)
{
    return cs_equal(step->state, "OUT_OF_MEMORY") ||
           (kills && cs_starts_with(step->state, "CANCELLED by ") &&
            step->memory > step->memory_per_node);
}

/* A script goes on after a step is killed, so only the end of the last one explains its failure. */
static void find_memory_kill(struct slurm_history *history, struct slurm_run *run)
{
    const char *options =
        slurm_setting(&history->collection->snapshot->config, "JobAcctGatherParams");
    struct cs_life *life = &run->life;
    const struct slurm_step *killed = NULL;
    bool was_last = false;
    CS_EACH (step, run->steps)
        if (ran_out_of_memory(step, slurm_option(options, "OverMemoryKill"))) {
            killed = step;
            was_last = true;
        } else if (killed && is_from_srun(killed) && step->start >= killed->end) {
            was_last = false;
        }
    if (!killed || life->ending == CS_ENDED_OUT_OF_MEMORY)
        return;
    if (was_last && (life->ending == CS_ENDED_FAILED || cs_equal(run->state, "CANCELLED by 0"))) {
        life->ending = CS_ENDED_OUT_OF_MEMORY;
        life->ending_inferred = true;
        life->exit_code = life->signal = CS_UNKNOWN;
        life->remark = NULL;
    } else if (is_from_srun(killed)) {
        life->remark =
            cs_format(history->arena, "Step %.12s was killed for want of memory.", killed->name);
    } else {
        life->remark = "One of its processes was killed for want of memory.";
    }
}

void slurm_sum_steps(struct slurm_history *history, struct slurm_run *run)
{
    const struct cs_config_part *config = &history->collection->snapshot->config;
    struct cs_life *life = &run->life;
    find_memory_kill(history, run);
    if (!run->steps.count || run->lacks_steps || run->was_resized || !life->started)
        return;
    double cpu_seconds = 0;
    bool has_srun = false, has_all_time = !history->reading->no_accounting;
    CS_EACH (step, run->steps) {
        if (cs_equal(step->state, "RUNNING") && !step->is_live && !cs_equal(step->name, "extern"))
            return;
        has_srun |= is_from_srun(step);
        has_all_time &= step->cpu_seconds >= 0 || !step->seconds || cs_equal(step->name, "extern");
        cpu_seconds += CS_MAX(step->cpu_seconds, 0);
    }
    if (life->requested.nodes > 1 && !has_srun) {
        if (!life->remark)
            life->remark =
                "It has run nothing through srun, so Slurm measured only its first node.";
        return;
    }
    int64_t memory = peak_memory(history->scratch, run);
    if (has_all_time && (cpu_seconds > 0 || memory > 0))
        life->used.cpu_seconds = cpu_seconds;
    bool is_exact = life->ending && history->config.release >= TRUE_PEAK_RELEASE &&
                    cs_equal(slurm_setting(config, "JobAcctGatherType"), "jobacct_gather/cgroup");
    if (is_exact || was_sampled(run, sampling_interval(config))) {
        life->used.memory = memory;
        life->memory_is_sampled = !is_exact;
    }
}
