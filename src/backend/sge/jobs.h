/* What the Grid Engine backend's files share about jobs: listed, single and new ones. */
#ifndef CLUSTERSTAT_SGE_JOBS_H
#define CLUSTERSTAT_SGE_JOBS_H

#include "sge.h"

/* request.c */

struct sge_request {
    struct cs_request request;
    const char *queues; /* as asked for, joined by commas; NULL: any */
    /* As written: the items of -q, and the values of -l hostname and -l qname or NULL. */
    struct cs_names places;
    const char *hostname, *qname;
    bool unpaired;         /* -q does not pair each of its queues with each of its hosts */
    const char *exclusive; /* the need that makes it so, or NULL */
    /* Where qconf is refused, an amount may be per slot or per job. */
    bool gpus_per_known, memory_per_known;
};

/* Jobs that ask for the same share one request, in the part's arena. */
const struct sge_request *sge_request_of(struct sge_config *config, const struct sge_element *job);

/* Sets the request's `kinds`. `checkpointing` is the argument of -ckpt, or NULL. */
void sge_set_kinds(struct cs_arena *arena, struct cs_request *request, const char *checkpointing,
                   bool immediate, bool qconf_refused);

/* Where to name a part of a request that can only keep the job waiting, and that qmaster's own
 * match sees. Without qconf that match is asked, and it settles what is `unevaluated`. */
static inline struct cs_names *sge_doubts_of(const struct sge_config *config,
                                             struct cs_request *request)
{
    return config->qconf_refused ? &request->unevaluated : &request->conditions;
}

/* request_places.c */

#define SGE_CHOICE_OF_PLACES "its choice of queues and hosts" /* as a request's condition */

/* Fills the queues and hosts of a request from its `places`, `hostname` and `qname`. */
void sge_set_places(struct sge_config *config, struct sge_request *result);
/* Whether an item of -q names this queue and, unless it is NULL, this host. */
bool sge_place_names(struct sge_config *config, const char *place, const char *queue,
                     const char *host);

/* request_master.c */

/* A condition for a parallel job that the scheduler may send to a host of `queue` which lacks one
 * of its consumables per job; or NULL. */
const char *sge_doubt_of_master(struct sge_config *config, const struct cs_hosts_part *part,
                                const char *queue, const struct cs_request *request);

/* jobs.c: a fresh list of jobs, indexed by job number and task. */

struct sge_job_row {
    const struct cs_job *job;
    const struct sge_request *request;
    const char *number, *tasks; /* `tasks` is NULL unless it is an array */
    const char *project;        /* "": none; NULL: the list does not tell */
    CS_LIST(struct cs_dependency) dependencies;
    struct sge_job_row *next; /* of the same number */
    bool taken;               /* the caller's mark */
};

struct sge_job_rows {
    CS_LIST(struct sge_job_row) rows;
    struct cs_map by_number, by_id;
    struct cs_names warnings;
    const char *gpu; /* the complex that counts GPUs, or NULL */
};

/* Reads a list that sge_start_job_list() has started, and leaves the snapshot alone. The maps live
 * in the scratch arena. With `numbers`, other jobs may be left out, so messages may name the wrong
 * lines; only then can the list be read again. */
int sge_read_job_rows(struct cs_collection *collection, const char *name,
                      const struct cs_map *numbers, struct cs_arena *arena,
                      struct sge_job_rows *rows, struct cs_error *error);

/* Sets the job's GPUs and memory, from its cores and nodes. */
void sge_add_up_request(struct cs_job *job, const struct sge_request *asked);

/* Of an id that has passed sge_is_job_id(). */
static inline const char *sge_number_in(struct cs_arena *arena, const char *id)
{
    return cs_before(arena, id + strspn(id, "0"), ".");
}

static inline const char *sge_job_number(const struct cs_job *job)
{
    return job->array_id ? job->array_id : job->id;
}

/* details_records.c: what only qstat -j tells. */

/* Seconds since the epoch; milliseconds from Univa; a date from Open Cluster Scheduler. */
int64_t sge_read_time(struct cs_source *source, const char *text);

struct sge_task_error {
    const char *task, *text;
};

struct sge_job_record {
    const char *reservation, *project, *checkpointing; /* NULL: none */
    int64_t not_before, task_limit;
    bool reserves;
    struct cs_names per_job; /* the consumables among its requests that are not per slot */
    CS_LIST(struct sge_task_error) errors;
};

/* Adds to a map by job number, all in the scratch arena. The query is an optional one: with
 * schedd_job_info on, qstat -j can take half a minute. */
int sge_read_job_records(struct cs_collection *collection, const char *name, struct cs_map *records,
                         struct cs_error *error);

/* The same for a reader of other fields. */
int sge_visit_job_records(struct cs_collection *collection, const char *name,
                          void (*visit)(void *context, const struct sge_element *element),
                          void *context, struct cs_error *error);

/* qstat -j takes 4 kB a job, and seconds of qmaster's time for thousands. So where a user has many
 * waiting jobs, those that the lists show to be equal form a group, and one record serves it. All
 * zero: there are no groups. */
struct sge_job_groups {
    struct cs_arena *scratch;
    const char *user;
    struct sge_job_rows delayed; /* the jobs with a start time */
    struct cs_map firsts;
};

/* Whether this user's jobs are to be grouped. If so, it starts a list of its own, and the user's
 * list must be an extended one. */
bool sge_job_groups_start(struct cs_collection *collection, const char *user);
struct sge_job_groups sge_job_groups_read(struct cs_collection *collection, const char *user);
/* The number of the job whose record serves for this waiting row. */
const char *sge_group_leader(struct sge_job_groups *groups, const struct sge_job_row *row);

/* details_extra.c */

/* The pending jobs of the highest priority. */
struct sge_line {
    const struct cs_job **at;
    size_t count;
    int64_t most_reserving; /* how many of them the scheduler reserves for */
};

/* These three are called in this order, so that other commands run meanwhile. The second may be
 * left out if no job that is asked about waits; the line is then empty. */
void sge_start_scheduler_config(struct cs_collection *collection);
struct sge_line sge_start_jobs_ahead(struct cs_collection *collection);
/* Fills `reserving`, and qmaster's verdicts where qconf is refused. A failure is at most a warning.
 */
void sge_add_extra_details(struct cs_collection *collection, struct sge_line line,
                           struct cs_arena *arena, struct cs_job_details *details);

/* reasons.c */

struct cs_brief sge_brief(struct cs_arena *arena, const struct cs_job *job); /* see cs_job_ops */
/* The jobs that qstat -s hu and -s hsho list. */
struct sge_holds {
    struct sge_job_rows by_owner, by_admin;
};

bool sge_is_held(const struct cs_job *job);
/* Fills in a pending job's error, holds and dependencies. `record` may be NULL. */
void sge_read_reasons(struct cs_arena *arena, const struct sge_job_row *row,
                      const struct sge_job_record *record, const struct sge_holds *holds,
                      struct cs_job_detail *detail);

/* details.c */

/* A detail's `native`. */
struct sge_native {
    const char *number;
    const struct sge_request *written;
};

int sge_read_details(struct cs_collection *collection, const struct cs_inquiry *inquiry,
                     struct cs_arena *arena, struct cs_job_details *details,
                     struct cs_error *error);

/* request_options.c */

/* A new job's options, put together as qstat -r would list them, so that one reader serves both. */
struct sge_submit {
    struct sge_config config;
    struct sge_element job;
    struct cs_names conditions, unevaluated, caveats;
    const char *reservation, *checkpointing, *refusal, *deferral;
    bool immediate;
    int64_t array_tasks;
};

/* In a new request's `written`, besides the items of an unpaired -q: it has -l qname. */
#define SGE_WITH_QNAME "-l qname"

/* The last request for a resource, or for a PE, replaces those before it. Queues add up. */
void sge_submit_resource(struct sge_submit *submit, const char *name, const char *value);
void sge_submit_pe(struct sge_submit *submit, const char *name, const char *range);
void sge_submit_queue(struct sge_submit *submit, const char *place);
/* For the tasks of one scope: a resource or, where `name` is NULL, an item of -q. */
void sge_submit_scoped(struct sge_submit *submit, const char *scope, const char *name,
                       const char *value);
void sge_submit_project(struct sge_submit *submit, const char *name);
/* The first reason stands. */
void sge_submit_refuse(struct sge_submit *submit, const char *format, ...) CS_PRINTF(2, 3);
struct cs_request sge_submit_request(struct sge_submit *submit);

/* An amount of this complex as qsub reads it back exactly: "2G", "04:00:00", "3". */
const char *sge_amount_text(struct sge_config *config, const char *complex, int64_t amount);

/* directives_files.c: the files of default requests. */

struct sge_request_file {
    const char *name;                /* for messages */
    struct cs_directives directives; /* its lines */
};

struct sge_request_files {
    struct sge_request_file *at;
    size_t count;
};

/* Those that exist, in the order in which qsub reads them. The user's own count only for a
 * submitter who is the caller. */
struct sge_request_files sge_request_files(const struct sge_config *config,
                                           const struct cs_submitter *submitter);

/* directives_start.c: what bears on a new job's start apart from its resources. */

/* The arguments of these options as last given, or NULL. */
struct sge_start_options {
    const char *name, *tasks, *task_limit, *not_before, *priority, *deadline, *occasions;
    struct cs_names after, after_tasks; /* the items of -hold_jid and -hold_jid_ad */
    bool held, only_verifies;
};

void sge_judge_start(struct sge_submit *submit, const struct sge_start_options *options,
                     const struct cs_snapshot *snapshot, struct cs_script *script);

/* directives.c, submit.c and alter.c; see cs_job_ops. */

/* For a --fit spec: what the cell's sge_request asks for, apart from its queues. */
void sge_submit_defaults(struct sge_submit *submit);

bool sge_is_interactive(const char *command); /* takes NULL */
/* Moves the first option of `words` to `option`, with its arguments. `command` may be NULL. */
int sge_cut_option(struct cs_arena *arena, const struct cs_config_part *config, const char *command,
                   struct cs_names *words, struct cs_names *option, struct cs_error *error);
int sge_split_line(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                   struct cs_split_line *line, struct cs_error *error);
int sge_read_directives(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                        struct cs_directives directives, struct cs_script *script,
                        struct cs_error *error);
struct cs_names sge_shape(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                          const struct cs_queue *queue, bool is_spec, struct cs_request *request);
struct cs_names sge_format_request(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                   const struct cs_request *request);
struct cs_names sge_format_change(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                  const struct cs_job_detail *detail, unsigned changes,
                                  const struct cs_request *changed);

#endif
