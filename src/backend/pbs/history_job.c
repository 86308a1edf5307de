/* One job's life, from its attributes. */
#include "clusterstat/base/hostlist.h"
#include "pbs.h"

enum {
    FIRST_POLL = 10 /* seconds; until then, a node has only the sample that it took at the launch */
};

static bool has_letter(const char *letters, char letter)
{
    return letters && strchr(letters, letter);
}

/* `stream` is 'o' or 'e'. */
static const char *log_path(const struct pbs_config *config, struct cs_arena *arena,
                            const struct pbs_stanza *job, const struct cs_life *life, char stream)
{
    const char *keep = pbs_get(job, "Keep_Files");
    /* Without d, -k overrides the path. Torque does not tell the home directory that it uses. */
    if (has_letter(keep, stream) && !has_letter(keep, 'd')) {
        if (config->torque || !cs_after(life->directory, "/") || !life->name)
            return NULL;
        return life->array_id
                   ? cs_format(arena, "%s/%s.%c%s.%s", life->directory, life->name, stream,
                               life->array_id, life->tasks)
                   : cs_format(arena, "%s/%s.%c%s", life->directory, life->name, stream, life->id);
    }
    const char *path = pbs_get(job, stream == 'o' ? "Output_Path" : "Error_Path");
    if (path && *path != '/')
        path = cs_after(strchr(path, ':'), ":");
    if (!path || *path != '/' || strstr(path, "^array_index^") || strstr(path, "$PBS_"))
        return NULL;
    if (path[strlen(path) - 1] != '/')
        return cs_copy(arena, path);
    return config->torque
               ? NULL
               : cs_format(arena, "%s%s.%s", path, job->name, stream == 'o' ? "OU" : "ER");
}

static void read_logs(const struct pbs_config *config, struct cs_arena *arena,
                      const struct pbs_stanza *job, struct cs_life *life)
{
    const char *join = pbs_get(job, "Join_Path");
    char out = cs_equal(join, "eo") ? 'e' : 'o', err = cs_equal(join, "oe") ? 'o' : 'e';
    if (pbs_get(job, "interactive"))
        return;
    life->stdout_path = log_path(config, arena, job, life, out);
    life->stderr_path = log_path(config, arena, job, life, err);
    life->log_comes_at_end = !has_letter(pbs_get(job, "Keep_Files"), out);
}

static void read_request(const struct pbs_config *config, struct cs_arena *arena,
                         const struct pbs_stanza *job, struct cs_life *life)
{
    struct pbs_request asked = pbs_request_read(config, config->scratch, job);
    life->requested.cores = asked.cores;
    life->requested.gpus = asked.gpus;
    life->requested.memory = asked.memory;
    life->requested.seconds = asked.request->time_limit;
    /* Pro's own totals have the defaults of the job's day, which may have changed since. */
    if (!config->torque) {
        life->requested.cores = pbs_count(pbs_requested(job, "ncpus"), asked.cores);
        life->requested.memory = pbs_size(pbs_requested(job, "mem"), asked.memory);
    }
    if (!config->torque && !pbs_requested(job, "walltime") && !asked.request->least_time)
        life->requested.seconds = CS_UNLIMITED;
    if (asked.request->nodes || asked.request->tasks == 1)
        life->requested.nodes = CS_MAX(asked.request->nodes, 1);
    life->native = cs_intern(arena, pbs_sizing(config, job));
    /* Pro makes up a select for a job that has none, and places that one `pack`. */
    if (cs_after(life->native, "select=1:") && cs_equal(pbs_requested(job, "place"), "pack"))
        life->native = "ncpus";
}

static void read_hosts(struct cs_arena *arena, struct cs_arena *scratch, const char *exec_host,
                       struct cs_life *life)
{
    struct cs_names pieces = cs_names_split(scratch, exec_host, "+"), hosts = {0};
    struct cs_map seen = {0};
    CS_EACH (piece, pieces) {
        const char *host = cs_before(scratch, *piece, "/");
        if (cs_map_mark(scratch, &seen, host))
            cs_names_add(scratch, &hosts, host);
    }
    if (!hosts.count)
        return;
    life->hosts = cs_intern(arena, cs_hostlist_fold(scratch, hosts));
    life->requested.nodes = (int64_t)hosts.count;
}

static void read_use(const struct pbs_config *config, const struct pbs_stanza *job,
                     struct cs_life *life)
{
    life->used.seconds = pbs_duration(pbs_get(job, "resources_used.walltime"), CS_UNKNOWN);
    if (life->used.seconds < FIRST_POLL)
        return;
    life->memory_is_sampled = true;
    life->memory_is_virtual = !config->torque && cs_equal(pbs_get(job, "Exit_status"), "-26");
    if (life->memory_is_virtual)
        life->requested.memory = pbs_size(pbs_requested(job, "vmem"), CS_UNKNOWN);
    int64_t memory = pbs_size(
        pbs_get_in(job, "resources_used.", life->memory_is_virtual ? "vmem" : "mem"), CS_UNKNOWN);
    /* No process takes no memory, so none has been seen. */
    if (memory <= 0)
        return;
    life->used.memory = memory;
    life->used.cpu_seconds = (double)pbs_duration(pbs_get(job, "resources_used.cput"), CS_UNKNOWN);
}

static void read_run(const struct pbs_config *config, struct cs_arena *arena,
                     const struct pbs_stanza *job, struct cs_life *life)
{
    int64_t limit = life->requested.seconds;
    read_hosts(arena, config->scratch, pbs_get(job, "exec_host"), life);
    read_use(config, job, life);
    life->started =
        pbs_date(config->collection->source, pbs_get(job, config->torque ? "start_time" : "stime"));
    if (life->state == CS_JOB_RUNNING && life->started && limit >= 0 && limit != CS_UNLIMITED)
        life->ends_by = CS_MIN(life->started + limit, CS_MAX_TIME);
}

/* A job that never ran has no time of its end, but is not changed after it. */
static int64_t end_of(const struct pbs_config *config, const struct pbs_stanza *job)
{
    const char *end = pbs_get(job, config->torque ? "comp_time" : "obittime");
    return pbs_date(config->collection->source,
                    end && pbs_get(job, "exec_host") ? end : pbs_get(job, "mtime"));
}

void pbs_life_read(const struct pbs_config *config, struct cs_arena *arena,
                   const struct pbs_stanza *job, struct cs_life *life)
{
    struct cs_source *source = config->collection->source;
    life->id = cs_before(arena, job->name, ".");
    life->name = cs_intern(arena, pbs_get(job, "Job_Name"));
    life->user = cs_before(arena, pbs_get(job, "Job_Owner"), "@");
    life->queue = cs_intern(arena, pbs_get(job, "queue"));
    life->directory = cs_intern(arena, pbs_get(job, config->torque ? "init_work_dir" : "jobdir"));
    life->submitted = pbs_date(source, pbs_get(job, "ctime"));
    life->eligible = pbs_date(source, pbs_get(job, "etime"));
    life->state = pbs_state_of(pbs_get(job, "job_state"));
    read_request(config, arena, job, life);
    if (strchr(life->id, '[')) {
        life->array_id = cs_before(arena, life->id, "[");
        life->tasks = cs_before(arena, strchr(life->id, '[') + 1, "]");
    }
    /* An array stands for the subjobs that wait. */
    if (strstr(life->id, "[]")) {
        life->state = CS_JOB_PENDING;
        life->tasks = NULL;
        return;
    }
    if (!pbs_is_placeholder(config, job)) {
        bool has_run = life->state != CS_JOB_PENDING && pbs_get(job, "exec_host");
        int64_t runs = pbs_count(pbs_get(job, config->torque ? "start_count" : "run_count"), 0);
        life->requeues = runs < 0 ? CS_UNKNOWN : CS_MAX(runs - has_run, 0);
        read_logs(config, arena, job, life);
        if (has_run)
            read_run(config, arena, job, life);
    }
    pbs_read_ending(config, arena, job, life);
    if (life->ending)
        life->ended = end_of(config, job);
}
