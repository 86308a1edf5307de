/* What the files that read a script's options share. */
#ifndef CLUSTERSTAT_SLURM_DIRECTIVES_H
#define CLUSTERSTAT_SLURM_DIRECTIVES_H

#include "jobs.h"

/* This release changed much of how sbatch counts tasks and nodes, and creates log directories. */
#define SBATCH_REWORKED_RELEASE 2302

#define SBATCH_MOST_NAMED                                                                          \
    100000 /* nodes in a script; each change that is tried goes through them */

/* The last option of one meaning, with its value read. */
struct sbatch_choice {
    const struct sbatch_option *option; /* NULL: not given */
    int64_t number, most;
    struct cs_names names;
    struct slurm_gres_list gres;
    bool is_condition; /* its value can hold the job back, and is not evaluated */
};

struct sbatch_reader {
    struct cs_arena *arena;
    const struct cs_snapshot *snapshot;
    struct cs_script *script;
    struct cs_request *request;
    int release;
    struct sbatch_choice chosen[SBATCH_MEANING_COUNT];
};

/* directives_values.c */

/* Returns what the value should have been, or NULL if it is good. */
const char *slurm_read_value(const struct sbatch_reader *reader, struct sbatch_choice *choice);
/* NULL if the option is not given, is empty or is not evaluated. */
const char *slurm_value_of(const struct sbatch_reader *reader, enum sbatch_meaning meaning);
void slurm_add_condition(struct sbatch_reader *reader, const struct sbatch_option *option);
/* The first refusal stands. */
void slurm_refuse(struct sbatch_reader *reader, const char *format, ...) CS_PRINTF(2, 3);
bool slurm_is_batch_job(const struct sbatch_reader *reader); /* and not srun's or salloc's */
bool slurm_is_before_rework(const struct sbatch_reader *reader);

/* directives_variables.c: adds to a script's options those that override them, in the order of
 * their strength: what the submitter's variables stand for, and the command line's. */
int slurm_add_overrides(struct sbatch_reader *reader, struct sbatch_options *options,
                        struct cs_error *error);

/* directives_layout.c: nodes, tasks, threads and GPUs. */
void slurm_read_layout(struct sbatch_reader *reader);

/* directives_start.c: arrays, holds, dependencies, times, priority and log files. */
void slurm_read_start(struct sbatch_reader *reader);

#endif
