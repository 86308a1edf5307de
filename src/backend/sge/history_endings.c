/* What a job was given and used, and how its last record says that it ended. */
#include <math.h>
#include <signal.h>
#include <string.h>

#include "clusterstat/base/hostlist.h"
#include "history.h"

/* Values of a record's `failed`. */
enum {
    LAST_BEFORE_JOB = 11,
    LAST_CLEAN_UP = 16,
    MIGRATING = 24,
    RESCHEDULING = 25,
    AT_LIMIT = 37,
    AFTER_JOB = 100,
};

enum {
    SIGNALLED = 128, /* added to the signal's number in `exit_status` */
    MOST_OVERRUN = 5 * 60,
};

void sge_lives_reader_open(struct sge_lives_reader *reader)
{
    struct cs_arena *scratch = reader->collection->scratch;
    const struct cs_snapshot *snapshot = reader->collection->snapshot;
    sge_config_of(&reader->config, scratch, snapshot);
    CS_EACH (host, snapshot->hosts.hosts) {
        cs_map_put(scratch, &reader->short_names, host->name, host->short_name);
        CS_EACH (instance, host->instances)
            if (instance->time_limit > 0 && instance->time_limit != CS_UNLIMITED)
                cs_map_put(scratch, &reader->time_limits,
                           cs_format(scratch, "%s@%s",
                                     snapshot->hosts.queues.at[instance->queue].name, host->name),
                           &instance->time_limit);
    }
}

const char *sge_fold_hosts(struct sge_lives_reader *reader, struct cs_names hosts)
{
    struct cs_arena *scratch = reader->config.scratch;
    CS_EACH (host, hosts) {
        const char *short_name = cs_map_get(&reader->short_names, *host);
        *host = short_name ? short_name : *host;
    }
    return hosts.count ? cs_intern(reader->arena, cs_hostlist_fold(scratch, hosts)) : NULL;
}

static int64_t amount_of(const struct sge_request *asked, const char *name)
{
    CS_EACH (need, asked->request.needs)
        if (cs_equal(need->name, name) && need->amount > 0)
            return need->amount;
    return CS_UNLIMITED;
}

void sge_set_requested(struct sge_lives_reader *reader, struct cs_life *life,
                       const struct sge_request *asked, const struct cs_job *job, const char *host)
{
    const struct cs_request *request = &asked->request;
    life->requested.cores = job->cores;
    life->requested.nodes = job->nodes;
    life->requested.gpus = job->gpus;
    life->requested.memory = job->memory;
    const char *memory = sge_memory_complex(&reader->config, request);
    life->memory_is_virtual = sge_is_address_space(memory);
    if (memory && job->memory < 0 && sge_is_queue_limit(memory)) /* a limit is for each slot */
        life->requested.memory = CS_MIN(cs_product(request->memory, job->cores), CS_MAX_SIZE);
    life->native = cs_intern(
        reader->arena, sge_sizing(reader->config.scratch, memory, job->pe ? job->pe : request->pe));
    int64_t seconds = request->time_limit > 0 ? request->time_limit : amount_of(asked, "s_rt");
    if (seconds > CS_MAX_TIME && host) {
        const int64_t *limit = cs_map_get(
            &reader->time_limits, cs_format(reader->config.scratch, "%s@%s", life->queue, host));
        seconds = limit ? *limit : seconds;
    }
    life->requested.seconds = seconds <= CS_MAX_TIME ? seconds : CS_UNKNOWN;
}

void sge_set_used(struct cs_life *life, struct sge_usage usage)
{
    if (life->requested.memory <= 0 && usage.maxrss)
        life->memory_is_virtual = false;
    int64_t peak = life->memory_is_virtual ? usage.maxvmem : usage.maxrss;
    life->used.cpu_seconds = usage.cpu_seconds;
    life->used.memory = peak > 0 ? CS_MIN(peak, CS_MAX_SIZE) : CS_UNKNOWN;
    life->memory_is_sampled = true;
}

/* A category reads like options: "-U staff -l h_rt=600,h_vmem=100M -pe smp 4 -soft -l ssd=true". */
const struct sge_request *sge_request_in(struct sge_lives_reader *reader, const char *category)
{
    struct cs_arena *scratch = reader->config.scratch;
    void **known = cs_map_slot(scratch, &reader->requests, category);
    if (*known)
        return *known;
    struct sge_element job = {0};
    char *cursor = cs_copy(scratch, category);
    for (char *word; (word = cs_next_word(&cursor)) && !cs_is_one_of(word, "-soft -scope");) {
        char *list = cs_equal(word, "-l") ? cs_next_word(&cursor) : NULL;
        for (char *value; (value = strsep(&list, ","));) {
            const char *name = strsep(&value, "=");
            *CS_PUSH(scratch, job.fields) = (struct sge_field){
                .tag = "hard_request", .name = name, .text = value ? value : "true"};
        }
    }
    return *known = (void *)sge_request_of(&reader->config, &job);
}

/* The user in "alice@login". The daemons sign their own kills in the same way. */
static const char *deleter_of(struct cs_arena *arena, const struct sge_run *run)
{
    const char *who = run->deleted_by ? cs_before(arena, run->deleted_by, "@") : NULL;
    return who && !cs_is_one_of(who, "execd qmaster") ? who : NULL;
}

static bool lost_its_node(const struct sge_run *run)
{
    return (run->failed > LAST_CLEAN_UP && run->failed < MIGRATING) ||
           (run->failed == RESCHEDULING && cs_starts_with(run->deleted_by, "qmaster@"));
}

static bool is_requeue(const struct sge_run *run)
{
    return run->failed == MIGRATING || run->failed == RESCHEDULING;
}

void sge_set_requeues(struct cs_life *life, struct sge_runs runs)
{
    life->requeues = 0;
    CS_EACH (each, runs) {
        const struct sge_run *run = *each;
        if (run->is_pe_task || !(is_requeue(run) || lost_its_node(run)))
            continue;
        if (!life->requeues++ && lost_its_node(run))
            life->requeued_for = CS_ENDED_NODE_FAILURE;
    }
}

/* With the tasks that its PE started, unless the PE adds those up itself. Under
 * ACCT_RESERVED_USAGE the figures are what was reserved, which shows in a CPU time of just that. */
static struct sge_usage usage_of(const struct sge_run *last, struct sge_runs runs)
{
    double reserved = last->wall_seconds * (double)last->slots;
    if (reserved > 0 && fabs(last->usage.cpu_seconds - reserved) < 1e-4 &&
        fabs(last->process_seconds - reserved) > 1e-2)
        return (struct sge_usage){last->failed || runs.count > 1 ? -1 : last->process_seconds, 0,
                                  0};
    struct sge_usage sum = last->usage;
    int64_t largest = last->process_size;
    CS_EACH (each, runs) {
        const struct sge_run *task = *each;
        if (!task->is_pe_task || task->ended < last->started || sum.cpu_seconds < 0)
            continue;
        sum.cpu_seconds += CS_MAX(task->usage.cpu_seconds, 0);
        sum.maxvmem = cs_sum(sum.maxvmem, task->usage.maxvmem);
        sum.maxrss = cs_sum(sum.maxrss, task->usage.maxrss);
        largest = CS_MAX(largest, task->process_size);
    }
    /* A peak below one process's true size was missed by the samples. */
    if (sum.maxvmem < largest)
        sum.maxvmem = 0;
    if (sum.maxrss)
        sum.maxrss = CS_MAX(sum.maxrss, largest);
    return sum;
}

static bool reached_memory_limit(struct sge_lives_reader *reader, const struct sge_run *run,
                                 const struct sge_request *asked, int64_t signal)
{
    const char *name = signal == SIGXCPU ? "s_vmem" : "h_vmem";
    int64_t address_space = amount_of(asked, name);
    if (address_space == CS_UNLIMITED)
        address_space =
            sge_quantity(sge_queue_setting(&reader->config, run->queue, run->host, name));
    int64_t resident = CS_MIN(amount_of(asked, "m_mem_free"), amount_of(asked, "h_rss"));
    int64_t slots = CS_MAX(run->slots, 1);
    /* A cgroup keeps a job just under its limit. */
    return (signal == SIGKILL || signal == SIGXCPU) &&
           ((address_space > 0 && run->usage.maxvmem >= cs_product(address_space, slots)) ||
            run->usage.maxrss >= cs_product(resident - resident / 50, slots));
}

static bool reached_time_limit(const struct cs_life *life, const struct sge_request *asked,
                               int64_t signal)
{
    int64_t limit = signal == SIGUSR1 ? amount_of(asked, "s_rt") : life->requested.seconds;
    return (signal == SIGKILL || signal == SIGUSR1 || signal == SIGUSR2) && limit > 0 &&
           life->used.seconds >= limit - 1;
}

/* No record says which limit struck, so the figures have to. */
static void end_by_status(struct sge_lives_reader *reader, struct cs_life *life,
                          const struct sge_run *run, const struct sge_request *asked)
{
    bool was_killed = run->failed == AT_LIMIT || run->failed == AFTER_JOB;
    int64_t status = run->exit_status;
    int64_t signal = status > SIGNALLED && status < SIGNALLED + NSIG ? status - SIGNALLED : 0;
    life->exit_code = was_killed && !status ? CS_UNKNOWN : status;
    if (was_killed && signal)
        life->signal = signal;
    if (run->failed == AT_LIMIT && !signal)
        signal = SIGKILL;
    life->ending = status || was_killed ? CS_ENDED_FAILED : CS_ENDED_COMPLETED;
    if (reached_memory_limit(reader, run, asked, signal))
        life->ending = CS_ENDED_OUT_OF_MEMORY;
    else if (reached_time_limit(life, asked, signal))
        life->ending = CS_ENDED_TIMEOUT;
    else if (run->failed == AT_LIMIT)
        life->remark = "Grid Engine killed it at a limit on time, CPU time or memory.";
    else if (life->signal == SIGKILL && !run->deleted_by)
        life->remark = "It may have been deleted: qdel is recorded like any other SIGKILL.";
    else if (status < 0 && !was_killed)
        life->ending = CS_ENDED_UNKNOWN;
    else if (run->failed && !was_killed)
        life->remark = "The site's clean-up after it failed.";
    life->ending_inferred =
        life->ending == CS_ENDED_OUT_OF_MEMORY || life->ending == CS_ENDED_TIMEOUT;
}

static const char *why_it_failed(int64_t failed)
{
    switch (failed) {
    case 26:
        return "It could not start: its input or its log could not be opened.";
    case 27:
        return "It could not start: its shell was not found.";
    case 28:
        return "It could not start: its working directory could not be entered.";
    case 30:
        return "It asked to be held in an error state, by exit status 100.";
    default:
        return "It could not be started on its node.";
    }
}

static void set_outcome(struct sge_lives_reader *reader, struct cs_life *life,
                        const struct sge_run *run, const struct sge_request *asked)
{
    const char *deleter = deleter_of(reader->arena, run);
    if (is_requeue(run) || (run->failed && run->failed <= LAST_BEFORE_JOB)) {
        life->ending = CS_ENDED_UNKNOWN;
        life->remark = "It went back to the queue, and no later run is recorded.";
    } else if (deleter && (run->failed || run->exit_status)) {
        life->ending = CS_ENDED_CANCELLED;
        life->cancelled_by = deleter;
    } else if (lost_its_node(run)) {
        life->ending = CS_ENDED_NODE_FAILURE;
        life->ending_inferred = true;
        life->remark = "Its node lost track of it, as after a crash or a restart.";
    } else if (run->failed <= LAST_CLEAN_UP || run->failed == AT_LIMIT ||
               run->failed == AFTER_JOB) {
        end_by_status(reader, life, run, asked);
    } else {
        life->ending = CS_ENDED_FAILED;
        life->remark = why_it_failed(run->failed);
        if (run->exit_status > 0 && run->started)
            life->exit_code = run->exit_status;
    }
}

/* Only the master's host is recorded, and those on which the PE started tasks. */
static void set_hosts(struct sge_lives_reader *reader, struct cs_life *life,
                      const struct sge_run *last, struct sge_runs runs)
{
    struct cs_arena *scratch = reader->config.scratch;
    struct cs_names hosts = {0};
    cs_names_add(scratch, &hosts, last->host);
    CS_EACH (run, runs)
        if ((*run)->is_pe_task && (*run)->ended >= last->started)
            cs_names_add_once(scratch, &hosts, (*run)->host);
    life->hosts = sge_fold_hosts(reader, hosts);
}

void sge_set_ending(struct sge_lives_reader *reader, struct cs_life *life, struct sge_runs runs)
{
    struct cs_arena *arena = reader->arena;
    size_t place = 0;
    while (runs.at[place]->is_pe_task)
        place++;
    const struct sge_run *run = runs.at[place];
    const struct sge_request *asked = sge_request_in(reader, run->category);
    const struct cs_pe *pe = cs_map_get(&reader->config.pes, run->pe);
    struct cs_job job = {
        .cores = run->slots ? run->slots : CS_UNKNOWN, .nodes = CS_UNKNOWN, .pe = run->pe};
    if (run->slots == 1 || (pe && pe->rule == CS_ALLOCATE_ONE_HOST))
        job.nodes = 1;
    sge_add_up_request(&job, asked);

    life->name = cs_intern(arena, run->name);
    life->user = cs_intern(arena, run->owner);
    life->queue = cs_equal(run->queue, "UNKNOWN") ? NULL : cs_intern(arena, run->queue);
    life->directory = cs_intern(arena, run->directory);
    life->started = run->started;
    life->ended = run->ended;
    if (life->queue)
        set_hosts(reader, life, run, runs);
    sge_set_requested(reader, life, asked, &job, life->queue ? run->host : NULL);
    sge_set_requeues(life, (struct sge_runs){runs.at + place + 1, runs.count - place - 1});
    if (run->started && run->ended && !lost_its_node(run)) {
        life->used.seconds = run->wall_seconds >= 0 ? (int64_t)run->wall_seconds : CS_UNKNOWN;
        sge_set_used(life, usage_of(run, runs));
    }
    /* The queue's limit is today's, and was not this job's if it ran far longer. */
    if (asked->request.time_limit < 0 &&
        life->used.seconds > life->requested.seconds + MOST_OVERRUN)
        life->requested.seconds = CS_UNKNOWN;
    set_outcome(reader, life, run, asked);
    if (!life->remark && !life->memory_is_virtual && !run->usage.maxrss && run->usage.maxvmem)
        life->remark =
            cs_format(arena, "Its resident memory was not recorded; its largest process held %s.",
                      cs_size_text(arena, run->process_size));
}
