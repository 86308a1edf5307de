/* What the Slurm backend's files share about jobs: listed, single and new ones. */
#ifndef CLUSTERSTAT_SLURM_JOBS_H
#define CLUSTERSTAT_SLURM_JOBS_H

#include "clusterstat/model/life.h"
#include "slurm.h"

/* The columns that squeue is asked for, in commands.c. */

/* Captures hold these by position, so a new one goes just before COLUMN_NAME. A row may lack any
 * number of the optional ones, from the end; its last field is always the name. */
enum slurm_column {
    COLUMN_ID,
    COLUMN_ARRAY_ID,
    COLUMN_ARRAY_TASKS,
    COLUMN_HET_ID,
    COLUMN_HET_OFFSET,
    COLUMN_STATE,
    COLUMN_USER,
    COLUMN_ACCOUNT,
    COLUMN_QOS,
    COLUMN_PARTITION,
    COLUMN_PRIORITY,
    COLUMN_REASON,
    COLUMN_SUBMITTED,
    COLUMN_ELIGIBLE,
    COLUMN_START,
    COLUMN_END,
    COLUMN_TIME_LIMIT,
    COLUMN_NODES,
    COLUMN_CPUS,
    COLUMN_MIN_CPUS,
    COLUMN_MIN_MEMORY,
    COLUMN_TRES,
    COLUMN_PER_NODE,
    COLUMN_PER_JOB,
    COLUMN_PER_TASK,
    COLUMN_OVERSUBSCRIBE,
    COLUMN_HOSTS,
    COLUMN_PLANNED_HOSTS,
    COLUMN_REQUIRED_HOSTS,
    COLUMN_FEATURES,
    COLUMN_RESERVATION,
    COLUMN_LICENCES,
    COLUMN_DEPENDENCY,
    COLUMN_TASKS,
    COLUMN_FIRST_OPTIONAL = COLUMN_TASKS,
    COLUMN_CPUS_PER_TASK,
    COLUMN_MAX_NODES,
    COLUMN_PER_SOCKET,
    COLUMN_CPUS_PER_GPU,
    COLUMN_MEMORY_PER_GPU,
    COLUMN_EXCLUSIVE,
    COLUMN_NAME,
    COLUMN_COUNT
};

extern const char *const slurm_column_names[COLUMN_COUNT]; /* as squeue -O takes them */

/* A row of details has these before the others. Captures hold them by position too. */
enum slurm_extra {
    EXTRA_EXIT_CODE,
    EXTRA_TASKS_PER_NODE,
    EXTRA_LEAST_TIME,
    EXTRA_TASKS_PER_CORE,
    EXTRA_THREADS,
    EXTRA_TASKS_PER_SOCKET,
    EXTRA_SOCKETS,
    EXTRA_CORES,
    EXTRA_SPECIAL_CORES,
    EXTRA_DISK,
    EXTRA_CONTIGUOUS,
    EXTRA_SWITCHES,
    EXTRA_BURST_BUFFER,
    EXTRA_COUNT
};

/* A row of a job's life has these in their place, after the same EXTRA_EXIT_CODE. */
enum slurm_life_extra {
    LIFE_COMMAND = EXTRA_EXIT_CODE + 1,
    LIFE_TIME_USED,
    LIFE_IS_BATCH,
    LIFE_BATCH_HOST,
    LIFE_DIRECTORY,
    LIFE_STDOUT,
    LIFE_STDERR,
    LIFE_COUNT
};

/* Ends the count of restarts, with which a row of details starts. Older captures lack it. */
#define SLURM_RESTARTS_END "/"

/* Formats for the source's token. Each field ends in the first, and a row's last in the second. */
#define SLURM_FIELD_END "~%s~"
#define SLURM_ROW_END "~%s."

/* parse_squeue.c */

/* A field is NULL where it is absent, empty, (null) or N/A. */
struct slurm_row {
    const char *at[COLUMN_COUNT];
    const char *extra[EXTRA_COUNT];
    const char *restarts;
};

struct slurm_rows {
    const char *command;
    size_t line_number; /* of what was found last */
    size_t extras;      /* how many a row has: 0, EXTRA_COUNT or LIFE_COUNT */

    struct cs_source *source;
    const char *running; /* the query, while more of its output is to come */
    const char *separator, *row_end;
    char *cursor, *end;
    size_t next_line_number;
};

enum {
    SLURM_ROW = 1,
    SLURM_STRAY_TEXT
};

/* Runs the query, and fails if it did. With `as_it_runs`, rows come while the command writes, and
 * each lasts only until the next is asked for. */
int slurm_open_rows(struct slurm_rows *rows, struct cs_collection *collection,
                    const struct cs_query *query, bool as_it_runs, struct cs_error *error);
/* SLURM_ROW or SLURM_STRAY_TEXT; 0 at the end, and -1 if the output is cut off or its command
 * fails. */
int slurm_next_row(struct slurm_rows *rows, struct slurm_row *row, struct cs_error *error);

/* jobs.c: a row as a job, for the job list and for details alike. */

struct slurm_job_reader {
    struct cs_collection *collection;
    struct cs_arena *arena;
    const struct slurm_config *config;
    struct cs_pool requests; /* struct slurm_request */
    struct cs_map hosts;     /* struct cs_host by name; empty if the snapshot has no hosts */
};

struct slurm_job_reader slurm_job_reader(struct cs_collection *collection, struct cs_arena *arena,
                                         const struct slurm_config *config);
/* Fills a job that is as cs_job_add() gives it. Returns what is wrong with the row, or NULL. */
const char *slurm_read_job(struct slurm_job_reader *reader, const struct slurm_row *row,
                           struct cs_job *job);
/* A begin time that is still to come, or 0. */
int64_t slurm_not_before(struct cs_source *source, const struct slurm_row *row);

/* request.c */

/* A request and its totals, which all rows that ask for the same share. */
struct slurm_request {
    const struct cs_request *request;
    int64_t cores, nodes, memory;
    /* Its GPUs: whole cards (may be CS_UNKNOWN), and those that may be cards or slices. */
    int64_t cards, untyped_gpus;
    bool gpus_accounted; /* they are as allocated, not just as asked for */
};

/* NULL, with the column in *unreadable, if the request cannot be read. */
const struct slurm_request *slurm_request_of(struct slurm_job_reader *reader,
                                             const struct slurm_row *row,
                                             enum slurm_column *unreadable);

/* A constraint as a request's features. NULL for one with counts (a*2&b*4), which is about the
 * job's nodes together and not about each. Takes NULL. */
const char *slurm_features(struct cs_arena *arena, const char *text);

/* Among a request's `written`: it says how many CPUs it wants, so no default for GPUs applies. */
#define SLURM_GIVES_CPUS "cpus"
/* That it gives a number of nodes. */
#define SLURM_GIVES_NODES "nodes"
/* And that it turns off a site's binding of cores to GPUs. */
#define SLURM_UNBINDS_GPUS "disable-binding"

/* These change a request as the option of that name would. GPUs come before the last two. */
void slurm_ask_gres(struct cs_arena *arena, struct cs_request *request,
                    const struct slurm_gres *gres, enum cs_per per);
void slurm_ask_cpus_per_gpu(struct cs_request *request, int64_t cpus);
void slurm_ask_mem_per_gpu(struct cs_request *request, int64_t bytes);

/* commands.c: each run of these jobs, with the state in which it ended. */
const struct cs_query *slurm_runs_query(struct cs_collection *collection, const char *filter);

/* reasons_brief.c */

struct cs_brief slurm_brief(struct cs_arena *arena, const struct cs_job *job); /* see cs_job_ops */

/* reasons.c */

/* NULL for a pending reason that tells nothing. */
const struct cs_reason *slurm_reason(const char *text);
/* Whether Slurm gives this reason only for the one cause that it names. */
bool slurm_reason_is_specific(const struct cs_reason *reason);

/* A state in which a job has ended. */
struct slurm_end {
    const char *state;
    enum cs_ending ending;
    const char *text;   /* for --why */
    const char *remark; /* what the ending leaves unsaid, or NULL */
};

const struct slurm_end *slurm_end_of(const char *state); /* NULL for any other */
/* sacct writes STATUS:SIGNAL, and squeue either that or what wait() gave. Takes NULL. */
bool slurm_parse_exit_code(const char *text, int64_t *status, int64_t *signal);
/* NULL unless the state is a final one. `exit_code` may be NULL. */
const char *slurm_outcome(struct cs_arena *arena, const char *state, const char *exit_code);

/* details*.c and alter.c */

struct slurm_entry {
    struct slurm_row row;
    struct cs_job job;
    const char *outcome;
    bool is_chosen, is_asked;
    /* From other commands than the row's; NULL or 0 where they told nothing. */
    const char *excluded, *priority;
    int64_t nodes_max;
    const char *last_run; /* the state in which it ended, for a job that was requeued */
};

/* Entries are many, so lists hold their addresses. */
struct slurm_entries {
    struct slurm_entry **at;
    size_t count;
};

/* The entries that one number names: a job, an array, or a heterogeneous job. */
struct slurm_family {
    struct slurm_entries members;
    int64_t running;
};

struct slurm_question {
    const char *id;
    const struct slurm_entry *entry;
};

struct slurm_details {
    struct cs_collection *collection;
    struct cs_arena *arena, *scratch;
    struct cs_job_details *result;
    struct slurm_config config;
    struct slurm_job_reader reader;

    struct slurm_entries all, chosen;
    /* Two ids can name one entry: the waiting tasks of an array share a row. */
    CS_LIST(struct slurm_question) questions;
    struct cs_map by_number; /* struct slurm_entry, by its own JobID */
    struct cs_map by_id;     /* the same, by the id that users see */
    struct cs_map families;  /* struct slurm_family */
    struct cs_walk walk;     /* from the chosen entries */
    struct cs_pool requests; /* complete ones, by all that they were made from */
};

/* A detail's `native`. */
struct slurm_native {
    const char *target;  /* what names just this job, or these waiting tasks, to scontrol */
    bool has_plain_gpus; /* asked for in one way and of one type, so the request has them all */
};

int slurm_read_details(struct cs_collection *collection, const struct cs_inquiry *inquiry,
                       struct cs_arena *arena, struct cs_job_details *result,
                       struct cs_error *error);
struct cs_names slurm_format_change(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                    const struct cs_job_detail *detail, unsigned changes,
                                    const struct cs_request *changed);

/* Adds to the chosen pending entries what their rows lack. `user` may be NULL. */
void slurm_read_extra_details(struct slurm_details *details, const char *user);
/* Starts those queries early for a user with thousands of jobs, for whom each takes seconds. */
void slurm_start_extra_details(struct cs_collection *collection, const char *user);
/* A job's unmet dependencies, each `job` as an id that slurm_parse_id() reads. */
void slurm_read_dependencies(struct cs_arena *arena, const char *text,
                             struct cs_job_detail *detail);
/* Fills in all but `asked` and the dependencies. */
void slurm_fill_detail(struct slurm_details *details, const struct slurm_entry *entry,
                       struct cs_job_detail *detail);

/* directives_options.c */

enum sbatch_meaning {
    SBATCH_HARMLESS,  /* it does not bear on where or when the job starts */
    SBATCH_CONDITION, /* it can hold the job back, in a way that a request cannot hold */
    SBATCH_PLUGIN,    /* sbatch itself does not know it */
    SBATCH_NEXT_COMPONENT,
    SBATCH_ACCOUNT,
    SBATCH_ARRAY,
    SBATCH_BEGIN,
    SBATCH_BURST_BUFFER,
    SBATCH_CLUSTERS,
    SBATCH_CONSTRAINT,
    SBATCH_CONTIGUOUS,
    SBATCH_CORES_PER_SOCKET,
    SBATCH_CPUS_PER_GPU,
    SBATCH_CPUS_PER_TASK,
    SBATCH_DEADLINE,
    SBATCH_DEPENDENCY,
    SBATCH_DIRECTORY,
    SBATCH_ERROR_FILE,
    SBATCH_EXCLUDE,
    SBATCH_EXCLUSIVE,
    SBATCH_GPUS,
    SBATCH_GPUS_PER_NODE,
    SBATCH_GPUS_PER_SOCKET,
    SBATCH_GPUS_PER_TASK,
    SBATCH_GRES,
    SBATCH_GRES_FLAGS,
    SBATCH_HINT,
    SBATCH_HOLD,
    SBATCH_LEAST_TIME,
    SBATCH_LICENCES,
    SBATCH_MEM,
    SBATCH_MEM_PER_CPU,
    SBATCH_MEM_PER_GPU,
    SBATCH_MIN_CPUS,
    SBATCH_NAME,
    SBATCH_NICE,
    SBATCH_NODES,
    SBATCH_NODE_INFO,
    SBATCH_NODE_LIST,
    SBATCH_OUTPUT_FILE,
    SBATCH_OVERCOMMIT,
    SBATCH_OVERSUBSCRIBE,
    SBATCH_PARTITION,
    SBATCH_PREFER,
    SBATCH_PRIORITY,
    SBATCH_QOS,
    SBATCH_RESERVATION,
    SBATCH_SOCKETS,
    SBATCH_SPECIAL_CORES,
    SBATCH_SWITCHES,
    SBATCH_TASKS,
    SBATCH_TASKS_PER_CORE,
    SBATCH_TASKS_PER_GPU,
    SBATCH_TASKS_PER_NODE,
    SBATCH_TASKS_PER_SOCKET,
    SBATCH_THREADS,
    SBATCH_TIME,
    SBATCH_TMP,
    SBATCH_TRES_PER_TASK,
    SBATCH_MEANING_COUNT
};

struct sbatch_option {
    enum sbatch_meaning meaning;
    const char *name;  /* the long one, without dashes */
    const char *value; /* NULL: none */
    size_t line;
    const char *variable; /* that it comes from, or NULL */
};

struct sbatch_options {
    struct sbatch_option *at;
    size_t count;
};

/* Appends the options of one line. A `release` of 0 has them all. */
int slurm_scan_options(struct cs_arena *arena, int release, struct cs_names words, size_t line,
                       struct sbatch_options *options, struct cs_error *error);
/* The same for the submitter's, as line 0. */
int slurm_scan_command_line(struct cs_arena *arena, int release,
                            const struct cs_submitter *submitter, struct sbatch_options *options,
                            struct cs_error *error);
/* Minutes, M:S, H:M:S, D-H, D-H:M or D-H:M:S, rounded up to minutes; 0 is CS_UNLIMITED. */
bool slurm_parse_time_limit(const char *text, int64_t *seconds);
/* A whole number with K, M (the default), G or T, rounded up to MiB. */
bool slurm_parse_memory(const char *text, int64_t *bytes);

/* dry_run.c; see cs_job_ops. */

struct cs_dry_run_plan slurm_plan_dry_run(struct cs_arena *arena,
                                          const struct cs_snapshot *snapshot);
struct cs_dry_run slurm_dry_run(struct cs_arena *arena, struct cs_source *source, const char *name,
                                struct cs_names options);
/* Those of a script's options that a dry run may be given. */
struct cs_names slurm_dry_run_options(struct cs_arena *arena, struct sbatch_options options);

/* directives.c and submit.c; see cs_job_ops. */

int slurm_split_line(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                     struct cs_split_line *line, struct cs_error *error);
int slurm_read_directives(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                          struct cs_directives directives, struct cs_script *script,
                          struct cs_error *error);
struct cs_names slurm_shape(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                            const struct cs_queue *queue, bool is_spec, struct cs_request *request);
struct cs_names slurm_format_request(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                     const struct cs_request *request);

#endif
