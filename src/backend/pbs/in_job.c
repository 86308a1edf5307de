/* What PBS tells a running job, and what qstat adds. PBS_NODEFILE is never counted: Torque writes
 * a line for each CPU, but Pro one for each chunk or rank. */
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "pbs.h"

enum {
    LONGEST_ID = 255
};

static struct cs_allocated listed(struct cs_in_job *job, const char *name, const char *value,
                                  int64_t amount)
{
    const char *source = cs_format(job->arena, "qstat " PBS_REQUESTED "%s", name);
    if (amount > 0)
        return (struct cs_allocated){.amount = amount, .source = source};
    if (value)
        cs_job_pass_over(job, source, value);
    return CS_NOT_ALLOCATED;
}

static struct cs_allocated requested(struct cs_in_job *job, const struct pbs_stanza *stanza,
                                     const char *name, int64_t (*parse)(const char *, int64_t))
{
    const char *value = pbs_get_in(stanza, PBS_REQUESTED, name);
    return listed(job, name, value, parse(value, CS_UNKNOWN));
}

/* The job's script runs in the first chunk. */
struct layout {
    const char *name, *text;
    int64_t chunks, first_cpus;
};

static struct layout read_layout(struct cs_arena *arena, const struct pbs_stanza *stanza)
{
    bool selects = pbs_get(stanza, PBS_REQUESTED "select");
    struct layout layout = {.name = selects ? "select" : "nodes"};
    layout.text = pbs_get_in(stanza, PBS_REQUESTED, layout.name);
    struct pbs_stanzas chunks = pbs_chunks(arena, layout.text);
    CS_EACH (chunk, chunks)
        layout.chunks += CS_MAX(pbs_count(chunk->name, 1), 1); /* Torque may name a host */
    layout.first_cpus = pbs_count(pbs_get(chunks.at, selects ? "ncpus" : "ppn"), CS_UNKNOWN);
    return layout;
}

/* From the stanza of `qstat -f`, which may be NULL. */
static struct cs_allocated job_cpus(struct cs_in_job *job, const struct pbs_stanza *stanza)
{
    struct layout layout = read_layout(job->arena, stanza);
    struct cs_allocated cpus = requested(job, stanza, "ncpus", pbs_count);
    if (cpus.source && layout.chunks > 1) {
        cpus.job_wide = true;
        cpus.on_host = layout.first_cpus > 0 ? layout.first_cpus : CS_UNKNOWN;
        cs_job_note(job, "%s is the sum of %" PRId64 " chunks, which may be on several hosts.",
                    cpus.source, layout.chunks);
    }
    if (!cpus.source)
        cpus = listed(job, layout.name, layout.text, layout.first_cpus);
    if (!cpus.source) {
        cpus = requested(job, stanza, "procs", pbs_count);
        cpus.job_wide = true;
    }
    if (job->machine_cpus > 0 && cpus.amount > job->machine_cpus) {
        cs_job_note(job, "%s is %" PRId64 ", and is capped at this machine's CPUs.", cpus.source,
                    cpus.amount);
        cpus.amount = job->machine_cpus;
        cpus.on_host = cpus.on_host ? CS_MIN(cpus.on_host, cpus.amount) : CS_UNKNOWN;
    }
    return cpus;
}

static struct cs_allocated job_memory(struct cs_in_job *job, const struct pbs_stanza *stanza)
{
    struct layout layout = read_layout(job->arena, stanza);
    if (cs_equal(job->cpus.source, "NCPUS") && layout.first_cpus > job->cpus.amount)
        cs_job_note(job, "The job's chunk has %" PRId64 " CPUs; NCPUS follows its ompthreads.",
                    layout.first_cpus);
    struct cs_allocated memory = requested(job, stanza, "mem", pbs_size);
    if (!memory.source && layout.text && cs_equal(layout.name, "nodes")) {
        /* Torque's pmem is for each of the job's processors on the node. */
        memory = requested(job, stanza, "pmem", pbs_size);
        memory.amount = cs_product(memory.amount, CS_MAX(layout.first_cpus, 1));
        if (memory.amount > 0 && memory.amount <= CS_MAX_SIZE)
            return memory;
        memory = CS_NOT_ALLOCATED;
    }
    if (!memory.source)
        memory = requested(job, stanza, "vmem", pbs_size);
    memory.job_wide = layout.chunks > 1;
    if (memory.source && memory.job_wide)
        cs_job_note(job,
                    "The memory is the sum of %" PRId64
                    " chunks; set CLUSTERSTAT_MEMORY_GB to this host's share.",
                    layout.chunks);
    if (memory.source && !layout.chunks &&
        pbs_count(pbs_get(stanza, PBS_REQUESTED "procs"), 1) > 1) {
        memory.job_wide = true;
        cs_job_note(job, "The memory is the whole job's, whose procs may be on several hosts; set "
                         "CLUSTERSTAT_MEMORY_GB to this host's share.");
    }
    return memory;
}

/* Such an id can never pass for an option. */
static bool is_job_id(const char *id)
{
    static const char allowed[] =
        "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ._-@[]";
    return isdigit((unsigned char)*id) && strlen(id) <= LONGEST_ID && !id[strspn(id, allowed)];
}

/* NULL without an answer. The source runs the command once, however often it is asked. */
static const struct pbs_stanza *ask_qstat(struct cs_in_job *job)
{
    const char *id = getenv("PBS_JOBID");
    if (!id || cs_equal(getenv("CLUSTERSTAT_QSTAT"), "0"))
        return NULL;
    if (!is_job_id(id)) {
        cs_job_note(job, "qstat is not asked: PBS_JOBID is not a job id.");
        return NULL;
    }
    /* No `beside`: a compute node may have qstat alone, and the id says whose job this is. */
    const struct cs_query query = {
        .name = "pbs.own-job",
        .argv = CS_ARGV("qstat", "-f", id),
        .environment = pbs_environment,
        .redact = pbs_redact,
    };
    struct pbs_stanzas jobs;
    struct cs_error error;
    if (pbs_read_all(job->arena, cs_source_ask(job->source, &query), "Job Id: ", &jobs, &error) < 0)
        cs_job_note(job, "Passed over: %s", error.text);
    return jobs.at;
}

static struct cs_allocated cpus_from_qstat(struct cs_in_job *job)
{
    return job_cpus(job, ask_qstat(job));
}

static struct cs_allocated memory_from_qstat(struct cs_in_job *job)
{
    return job_memory(job, ask_qstat(job));
}

/* One host's cards in Torque's lines of "host-gpu1". Takes NULL. */
static struct cs_names gpufile_ids(struct cs_arena *arena, const char *text, const char *host)
{
    struct cs_names ids = {0}, lines = cs_names_split(arena, text, " \t\r\n");
    CS_EACH (line, lines) {
        const char *dash = strrchr(*line, '-'), *id = cs_after(dash, "-gpu");
        if (pbs_count(id, CS_UNKNOWN) >= 0 &&
            cs_same_host(cs_copy_n(arena, *line, (size_t)(dash - *line)), host))
            cs_names_add_once(arena, &ids, id);
    }
    return ids;
}

static struct cs_allocated_gpus find_gpus(struct cs_in_job *job)
{
    const char *path = getenv("PBS_GPUFILE");
    struct cs_allocated_gpus gpus = cs_allocated_gpus_of(
        gpufile_ids(job->arena, path ? cs_job_read_file(job, path) : NULL, job->host),
        "PBS_GPUFILE");
    if (!gpus.ids.count)
        gpus.count = cs_allocated_ask(
            job, &(struct cs_allocated_source){.variable = "PBS_NGPUS", .job_wide = true});
    return gpus;
}

static const struct cs_allocated_source cpus[] = {
    {.row = 3, .variable = "NCPUS"},       {.row = 4, .variable = "PBS_NCPUS", .job_wide = true},
    {.row = 5, .variable = "PBS_NUM_PPN"}, {.row = 5, .variable = "PBS_NP", .job_wide = true},
    {.row = 10, .find = cpus_from_qstat},  {0},
};

static const struct cs_allocated_source memory[] = {
    {.row = 4, .find = memory_from_qstat},
    {0},
};

const struct cs_job_env pbs_job_env = {
    .precedence = 3,
    .id_variable = "PBS_JOBID",
    .shown = CS_ARGV("CLUSTERSTAT_QSTAT", "PBS_NODEFILE", "PBS_GPUFILE", "PBS_NGPUS"),
    .cpus = cpus,
    .memory = memory,
    .gpus = find_gpus,
};
