/* What the history*.c files share: jobs' runs, as the controller and accounting record them. */
#ifndef CLUSTERSTAT_SLURM_HISTORY_H
#define CLUSTERSTAT_SLURM_HISTORY_H

#include "clusterstat/backend/life_ops.h"
#include "jobs.h"

/* The fields that sacct is asked for. Captures hold them by position. The logs came with 24.05. */
enum slurm_acct_field {
    ACCT_NUMBER,
    ACCT_ID,
    ACCT_USER,
    ACCT_UID,
    ACCT_PARTITION,
    ACCT_STATE,
    ACCT_EXIT_CODE,
    ACCT_STEPS_EXIT_CODE,
    ACCT_SUBMITTED,
    ACCT_ELIGIBLE,
    ACCT_START,
    ACCT_END,
    ACCT_ELAPSED,
    ACCT_TIME_LIMIT,
    ACCT_ASKED,
    ACCT_GIVEN,
    ACCT_CPU_TIME,
    ACCT_USAGE,
    ACCT_HOSTS,
    ACCT_DIRECTORY,
    ACCT_NAME,
    ACCT_STDOUT,
    ACCT_STDERR,
    ACCT_COUNT
};

#define SLURM_ACCOUNTS_LOGS_RELEASE 2405

struct slurm_step {
    const char *name; /* "batch", "extern", "0" */
    const char *state;
    int64_t start, end, seconds; /* `end` is 0 while it runs */
    int64_t memory, memory_per_node;
    double cpu_seconds; /* negative: not known */
    bool is_live;       /* its figures have just come from its nodes */
};

/* One run of a job: a requeue starts another, with the same number and a later submit time. */
struct slurm_run {
    struct cs_life life;
    const char *number; /* its own, which for a task or a component is not its id */
    const char *leader; /* the number in its id */
    int64_t submitted;  /* of this run */
    bool is_listed;     /* the controller has it */
    const char *batch_host, *stdout_pattern, *stderr_pattern;
    /* From accounting; NULL where that has no record of this run. */
    const char *state, *uid;
    CS_LIST(struct slurm_step) steps;
    bool lacks_steps; /* sacct leaves out those that ended before its window */
    bool was_resized;
    bool goes_by_number; /* it was asked for by that, and not by its id */
};

struct slurm_runs {
    struct slurm_run **at;
    size_t count;
};

struct slurm_history {
    struct cs_collection *collection;
    struct cs_arena *arena, *scratch;
    struct cs_life_reading *reading;
    struct slurm_config config;
    struct slurm_job_reader reader;

    int64_t window_start; /* of the records being added; 0 where they were asked for by id */
    struct slurm_runs runs;
    struct cs_map by_run;     /* struct slurm_run, by its number and submit time */
    struct cs_map newest;     /* the same, by its number alone */
    struct cs_map own_tasks;  /* for each array, those of its tasks that have a record each */
    struct cs_map host_names; /* what nodes call themselves; read when first needed */
    bool has_host_names;
};

/* commands.c */

const struct cs_query *slurm_lives_query(struct cs_collection *collection,
                                         const struct slurm_config *config, const char *name,
                                         const char *filter);
/* Every run of the jobs that `filters` choose, which must name ids or a time window. */
const struct cs_query *slurm_records_query(struct cs_collection *collection,
                                           const struct slurm_config *config, const char *name,
                                           struct cs_names filters);
const struct cs_query *slurm_submissions_query(struct cs_collection *collection,
                                               const struct slurm_config *config, int64_t since,
                                               int64_t until);
const struct cs_query *slurm_use_query(struct cs_collection *collection, const char *filter);
const struct cs_query *slurm_user_name_query(struct cs_collection *collection, const char *uid);
const struct cs_query *slurm_files_query(struct cs_collection *collection, struct cs_names paths);
extern const struct cs_query slurm_host_names_query;

/* history_runs.c */

/* Adds the rows of a job list or, with `extras`, of slurm_lives_query(). */
int slurm_add_listed(struct slurm_history *history, const struct cs_query *query, size_t extras,
                     struct cs_error *error);
/* Adds an answer to slurm_records_query(), after the controller's rows. A recheck adds only the
 * earlier runs of known jobs, and the steps that were lacking. */
int slurm_add_records(struct slurm_history *history, const struct cs_answer *answer,
                      bool is_recheck, struct cs_error *error);
/* The last run of each job, which is told of the earlier ones. */
struct slurm_runs slurm_last_runs(struct slurm_history *history);

/* All but the time limit, from a list of TRES, which may be NULL. */
void slurm_read_amounts(const struct slurm_config *config, const char *tres, struct cs_life *life);

/* history_submissions.c; see cs_life_ops. */

int slurm_read_submissions(struct cs_collection *collection, int64_t since, int64_t until,
                           struct cs_arena *arena, struct cs_submissions *ended,
                           struct cs_error *error);
enum cs_readers slurm_find_readers(struct cs_collection *collection);

/* history_tasks.c */

/* Seconds. A member that was submitted longer before its array belongs to an older one. */
#define SLURM_ARRAY_SPREAD 60

void slurm_note_task(struct slurm_history *history, const char *id, int64_t submitted);
/* Takes the noted tasks out of a shared record. False if none are left. */
bool slurm_trim_tasks(struct slurm_history *history, struct slurm_run *run);

/* history_use.c */

void slurm_add_step(struct slurm_history *history, struct slurm_run *run, const char *const *at);
void slurm_add_live_use(struct slurm_history *history, const struct cs_answer *answer);
/* Sums up the steps, and finds in them a kill for memory that the job's state does not show. */
void slurm_sum_steps(struct slurm_history *history, struct slurm_run *run);

/* history_logs.c */

void slurm_resolve_logs(struct slurm_history *history, struct slurm_run *run);
/* For runs whose log nobody remembers: the default one, where that exists. */
void slurm_find_default_logs(struct slurm_history *history, struct slurm_runs runs);

/* submit.c; see cs_life_ops. */

struct cs_option_sets slurm_format_tasks(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                         const struct cs_life *task, const int64_t *indices,
                                         size_t count);
const char *slurm_time_text(struct cs_arena *arena, int64_t seconds); /* as --time takes it */

/* history_options.c; see cs_life_ops. */

/* The options for memory, of which sbatch takes only one. */
#define SLURM_MEM_PER_NODE "mem"
#define SLURM_MEM_PER_CPU "mem-per-cpu"
#define SLURM_MEM_PER_GPU "mem-per-gpu"

/* The `native` of a script or a job. `memory` is one of those options, or NULL if it is not known.
 * `tasks` are those whose --cpus-per-task make up its CPUs: 0 if another option decides those, and
 * CS_UNKNOWN if that is not known. */
const char *slurm_sizing(struct cs_arena *arena, const char *memory, int64_t tasks);
/* The same from a row of squeue's, and the request that was read from it. */
const char *slurm_sizing_of_row(struct cs_arena *arena, const struct slurm_row *row,
                                const struct cs_request *request);
struct cs_names slurm_format_amount(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                    const struct cs_life *like, enum cs_change what,
                                    int64_t amount);
const char *slurm_memory_part(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                              const struct cs_life *like);
const char *slurm_other_forms(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                              const struct cs_life *like, enum cs_change what, int64_t amount);

extern const struct cs_life_ops slurm_life_ops;

#endif
