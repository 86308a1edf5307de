/* One job's life. bjobs knows its state and its present limits, and bhist what happened to it. */
#include <ctype.h>
#include <signal.h>
#include <string.h>

#include "clusterstat/base/hostlist.h"
#include "lsf.h"

enum {
    SAMPLING_PERIOD = 30, /* seconds; a shorter job was measured only as it was launched */
    SHELL_SIGNALS = 128   /* a shell adds this to the signal that killed its child */
};

struct job {
    struct cs_arena *arena, *scratch;
    const struct cs_snapshot *snapshot;
    const struct lsf_job_text *text; /* from bjobs, if that has it */
    bool is_listed, is_logged;
    struct lsf_run run;
    int64_t peak, memory_limit;
    struct cs_life *life;
};

/* `line` may be NULL. */
static const char *field(const struct job *job, const char *line, const char *label)
{
    const char *value = lsf_field(job->scratch, line, label);
    return value ? cs_intern(job->arena, value) : NULL;
}

static void read_names(struct job *job)
{
    struct cs_life *life = job->life;
    const char *head = job->text->head, *fields = strstr(head, ", User <");
    const char *index = strchr(job->text->id, '['), *command = field(job, fields, "Command");
    life->id = cs_copy(job->arena, job->text->id);
    life->user = field(job, fields, "User");
    life->queue = field(job, job->is_listed ? fields : job->text->submission, "Queue");
    CS_EACH (event, job->text->events)
        if (!job->is_listed && strstr(*event, "witched to Queue <"))
            life->queue = cs_before(job->arena, strchr(*event, '<') + 1, ">");
    life->name = field(job, head, "Job Name");
    /* Jobs of one name count as alike, which those of "python" or "#!/bin/sh" are not. */
    const char *suffix = command ? strrchr(command, '.') : NULL;
    if (!life->name && suffix && isalpha((unsigned char)suffix[1]) && !strchr(suffix, '/'))
        life->name = command;
    if (index) {
        life->array_id = cs_before(job->arena, life->id, "[");
        life->tasks = cs_before(job->arena, index + 1, "]");
        life->name = life->name ? cs_before(job->arena, life->name, "[") : NULL;
    }
}

/* OpenLava's combined requirements are in a unit of their own, and its bhist has none. */
static const struct cs_request *request_of(struct lsf_life_reader *reader, const struct job *job)
{
    const struct lsf_job_text *text = job->text;
    const char *slots = lsf_slots_in(job->scratch, text->submission);
    const char *gpus = text->gpus ? text->gpus : field(job, text->submission, "Requested GPU");
    const char *resources = lsf_is_openlava(job->snapshot) ? NULL : text->resources;
    if (!resources)
        resources = lsf_field(job->scratch, job->run.start, "Effective RES_REQ");
    if (!resources && !job->run.was_modified)
        resources = lsf_field(job->scratch, text->submission, "Requested Resources");
    cs_pool_key(&reader->requests, slots);
    cs_pool_key(&reader->requests, gpus);
    cs_pool_key(&reader->requests, resources);
    struct cs_request *request = cs_pool_find(&reader->requests);
    if (request)
        return request;
    cs_pool_keep(&reader->requests, request = cs_request_new(job->scratch));
    struct lsf_draft draft = {.arena = job->scratch, .snapshot = job->snapshot, .request = request};
    lsf_read_slots(&draft, slots);
    if (resources)
        lsf_read_resources(&draft, resources);
    if (gpus)
        lsf_read_gpu_option(&draft, gpus);
    lsf_count_nodes(request);
    return request;
}

/* The slots in the first list of hosts in `text`. Sets the job's hosts and nodes. */
static int64_t read_hosts(struct job *job, const char *text)
{
    struct cs_job placed = {0};
    struct cs_names hosts = {0};
    struct cs_map seen = {0};
    int64_t slots = 0;
    lsf_read_placement(job->scratch, text, &placed);
    CS_EACH (share, placed.shares) {
        slots += share->cores;
        if (cs_map_mark(job->scratch, &seen, share->host))
            cs_names_add(job->scratch, &hosts, share->host);
    }
    if (!slots)
        return CS_UNKNOWN;
    cs_names_sort(hosts);
    job->life->hosts = cs_intern(job->arena, cs_hostlist_fold(job->scratch, hosts));
    job->life->requested.nodes = (int64_t)hosts.count;
    return slots;
}

static int64_t in_all(int64_t amount, enum cs_per per, int64_t tasks, int64_t nodes)
{
    return cs_product(amount, per == CS_PER_TASK ? tasks : per == CS_PER_NODE ? nodes : 1);
}

static void read_request(struct job *job, const struct cs_request *request)
{
    struct cs_life *life = job->life;
    const char *start = job->run.start, *allocated = start ? strstr(start, ", Allocated ") : NULL;
    int64_t tasks = start ? read_hosts(job, start) : request->tasks;
    life->requested.cores = cs_product(tasks, request->cores_per_task);
    if (allocated) {
        int64_t slots = read_hosts(job, allocated);
        life->requested.cores = CS_MAX(life->requested.cores, slots);
    }
    if (!start && (tasks == 1 || request->nodes > 0))
        life->requested.nodes = CS_MAX(request->nodes, 1);
    int64_t nodes = life->requested.nodes;
    if (request->memory > 0)
        life->requested.memory = in_all(request->memory, request->memory_per, tasks, nodes);
    life->requested.gpus =
        request->gpus > 0 ? in_all(request->gpus, request->gpus_per, tasks, nodes) : 0;
    /* bhist shows the limits as they were submitted. */
    if (job->run.was_modified)
        return;
    cs_parse_duration(job->text->run_limit, CS_MINUTE, &life->requested.seconds);
    if (job->text->memory_limit)
        lsf_parse_memory_limit(job->snapshot, job->text->memory_limit, &job->memory_limit);
    const char *own = field(job, job->text->submission, "Requested Resources");
    life->native =
        job->text->memory_limit ? cs_format(job->arena, LSF_HAS_LIMIT "%s", own ? own : "") : own;
}

/* " 3.9 Gbytes;  AVG MEM: 2 Gbytes" */
static int64_t peak_of(struct cs_arena *scratch, const struct lsf_job_text *text)
{
    int64_t peak = 0;
    if (text->peak)
        cs_parse_size(cs_trim(cs_copy_n(scratch, text->peak, strcspn(text->peak, "b;"))), 1, &peak);
    return peak ? peak : CS_UNKNOWN;
}

static const char *directory_of(const struct job *job)
{
    const char *submission = job->text->submission;
    const char *directory = field(job, job->run.launch, "Execution CWD");
    if (!directory && !strstr(submission, "Specified CWD <"))
        directory = field(job, submission, "CWD");
    return cs_starts_with(directory, "/") ? directory : NULL;
}

static const char *fill_in(const struct job *job, const char *pattern)
{
    const struct cs_life *life = job->life;
    struct cs_names parts = {0};
    for (const char *mark; (mark = strchr(pattern, '%')); pattern = mark + 2) {
        if (mark[1] != 'J' && mark[1] != 'I')
            return NULL;
        cs_names_add(job->scratch, &parts, cs_before(job->scratch, pattern, "%"));
        cs_names_add(job->scratch, &parts,
                     mark[1] == 'J' ? cs_before(job->scratch, life->id, "[")
                     : life->tasks  ? life->tasks
                                    : "0");
    }
    cs_names_add(job->scratch, &parts, pattern);
    return cs_names_join(job->scratch, parts, "");
}

static const char *log_path(const struct job *job, const char *label, const char *suffix)
{
    const struct cs_life *life = job->life;
    const char *submission = job->text->submission;
    const char *pattern = lsf_field(job->scratch, submission, label);
    if (!pattern)
        pattern =
            lsf_field(job->scratch, submission, cs_format(job->scratch, "%s (overwrite)", label));
    if (!pattern || !*pattern)
        return NULL;
    bool is_directory = pattern[strlen(pattern) - 1] == '/';
    /* OpenLava's bhist passes paths through printf(), which garbles the likes of %I.out. */
    bool may_be_garbled = !job->is_listed && lsf_is_openlava(job->snapshot);
    if (life->tasks && (is_directory || (may_be_garbled && !strstr(pattern, "%I"))))
        return NULL;
    if (is_directory)
        pattern = cs_format(job->scratch, "%s%%J.%s", pattern, suffix);
    const char *path = fill_in(job, pattern), *base = field(job, submission, "Output Directory");
    if (!path || *path == '/')
        return path ? cs_copy(job->arena, path) : NULL;
    base = base ? fill_in(job, base) : life->directory;
    return cs_starts_with(base, "/") ? cs_format(job->arena, "%s/%s", base, path) : NULL;
}

static void read_paths(struct job *job)
{
    struct cs_life *life = job->life;
    life->directory = directory_of(job);
    life->stdout_path = log_path(job, "Output File", "out");
    life->stderr_path = strstr(job->text->submission, ", Error File ")
                            ? log_path(job, "Error File", "err")
                            : life->stdout_path;
    life->log_comes_at_end = life->stdout_path && !lsf_setting(job->snapshot, "direct_logs");
}

/* OpenLava's bhist leaves out a run limit that the job has from its queue. */
static int64_t run_limit_of(const struct job *job)
{
    const struct cs_queue *queue = cs_queue_find(&job->snapshot->hosts, job->life->queue);
    if (job->life->requested.seconds > 0 || job->run.was_modified || !queue)
        return job->life->requested.seconds;
    return queue->default_time > 0 ? queue->default_time : queue->time_limit;
}

/* OpenLava records no reason. It sends USR2 at the run limit, and ends a job with INT, TERM and
 * KILL in turn, whether for a limit or for bkill. */
static void infer_ending(struct job *job)
{
    struct cs_life *life = job->life;
    int64_t signal = life->signal > 0 ? life->signal : life->exit_code - SHELL_SIGNALS;
    int64_t limit = run_limit_of(job);
    bool was_killed = signal == SIGINT || signal == SIGTERM || signal == SIGKILL;
    if (life->ending != CS_ENDED_FAILED || job->run.termination || !lsf_is_openlava(job->snapshot))
        return;
    if ((was_killed || signal == SIGUSR2) && limit > 0 && life->used.seconds >= limit)
        life->ending = CS_ENDED_TIMEOUT;
    else if (was_killed && job->memory_limit > 0 && job->peak >= job->memory_limit)
        life->ending = CS_ENDED_OUT_OF_MEMORY;
    else if (was_killed && !job->is_logged)
        life->ending = CS_ENDED_UNKNOWN;
    else if (was_killed && job->memory_limit > 0 && job->peak < 0)
        life->remark = cs_format(job->arena,
                                 "It may have passed its memory limit of %s: LSF no longer has "
                                 "its peak.",
                                 cs_size_text(job->arena, job->memory_limit));
    life->ending_inferred = life->ending != CS_ENDED_FAILED && life->ending != CS_ENDED_UNKNOWN;
}

static void read_course(struct job *job, int64_t now)
{
    struct cs_life *life = job->life;
    const struct lsf_run *run = &job->run;
    life->state = run->state;
    life->started = run->started;
    life->ended = run->ended;
    if (job->is_logged) {
        life->requeues = run->requeues;
        life->requeued_for = run->requeued_for;
    }
    if (run->started && (run->ended || !run->end)) {
        life->used.seconds =
            CS_MAX((run->end ? run->ended : now) - run->started - run->suspended, 0);
        life->used.cpu_seconds = run->cpu_seconds;
    }
    if (run->end) {
        lsf_read_ending(job->arena, run, life);
        infer_ending(job);
    } else if (run->state == CS_JOB_RUNNING && run->started && life->requested.seconds > 0) {
        life->ends_by = run->started + run->suspended + life->requested.seconds;
    }
    bool is_out_of_memory = life->ending == CS_ENDED_OUT_OF_MEMORY;
    if (life->used.seconds >= SAMPLING_PERIOD || is_out_of_memory)
        life->used.memory = job->peak;
    life->memory_is_sampled = true;
    /* Where memory is reserved by the task, a limit may be one task's. */
    if (is_out_of_memory && job->memory_limit > 0 &&
        (life->requested.cores == 1 || life->requested.memory < 0 ||
         lsf_reserved_per(job->snapshot, "mem", NULL, CS_PER_NODE) != CS_PER_TASK))
        life->requested.memory = job->memory_limit;
}

/* The two commands ran one after the other, and the log may lag: bjobs has the last word. */
static void believe_bjobs(struct job *job, struct cs_source *source)
{
    const char *status = field(job, strstr(job->text->head, ", User <"), "Status");
    struct lsf_run *run = &job->run, listed = lsf_read_events(source, job->scratch, job->text);
    bool has_ended = cs_is_one_of(status, "DONE EXIT");
    run->was_modified = false;
    if (has_ended && run->is_being_requeued && !run->end && run->state == CS_JOB_PENDING)
        return;
    if (has_ended != (run->end != NULL)) {
        listed.requeues = run->requeues;
        listed.requeued_for = run->requeued_for;
        listed.suspended = listed.started == run->started ? run->suspended : 0;
        listed.killed_by = run->killed_by;
        *run = listed;
    }
    if (!run->termination)
        run->termination = listed.termination;
    if (run->cpu_seconds < 0)
        run->cpu_seconds = listed.cpu_seconds;
    if (has_ended) {
        run->end = run->end ? run->end : cs_equal(status, "DONE") ? "Done" : "Exited";
        return;
    }
    if (lsf_state_of(status) == CS_JOB_PENDING)
        *run = (struct lsf_run){.requeues = run->requeues, .requeued_for = run->requeued_for};
    run->state = lsf_state_of(status);
    run->end = NULL;
    run->ended = 0;
    if (cs_is_one_of(status, "UNKWN ZOMBI"))
        job->life->remark = "LSF has lost touch with its host.";
}

void lsf_read_life(struct lsf_life_reader *reader, const struct lsf_entry *entry,
                   struct cs_life *life)
{
    struct cs_collection *collection = reader->collection;
    const char *submission = entry->text->submission;
    struct job job = {.arena = reader->arena,
                      .scratch = collection->scratch,
                      .snapshot = collection->snapshot,
                      .text = entry->text,
                      .is_listed = entry->text != entry->logged,
                      .is_logged = entry->logged != NULL,
                      .run = entry->run,
                      .peak = peak_of(collection->scratch, entry->text),
                      .life = life};
    if (job.peak < 0 && entry->logged)
        job.peak = peak_of(job.scratch, entry->logged);
    if (job.is_listed)
        believe_bjobs(&job, collection->source);
    life->submitted = entry->submitted;
    read_names(&job);
    if (!life->tasks && !strstr(submission, " with hold") &&
        !strstr(submission, "Dependency Condition <") && !strstr(submission, "Start Time <"))
        life->eligible = job.run.requeues ? 0 : life->submitted;
    read_request(&job, request_of(reader, &job));
    read_paths(&job);
    read_course(&job, cs_source_now(collection->source));
}
