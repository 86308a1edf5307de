/* Turns a row of squeue into a job, for the job list and for details alike. */
#ifndef CLUSTERSTAT_SLURM_JOBS_H
#define CLUSTERSTAT_SLURM_JOBS_H

#include "request.h"

struct slurm_job_reader {
    struct cs_collection *collection;
    struct cs_arena *arena;
    struct slurm_demands demands;
    struct cs_map hosts; /* struct cs_host by name; empty if the snapshot has no hosts */
    struct cs_map reasons;
};

struct slurm_job_reader cs_slurm_job_reader(struct cs_collection *collection,
                                            struct cs_arena *arena, const struct slurm_site *site);
/* Fills a job that is as cs_job_add() gives it. Returns what is wrong with the row, or NULL. */
const char *cs_slurm_read_job(struct slurm_job_reader *reader, const struct slurm_row *row,
                              struct cs_job *job);
/* A begin time that is still to come, or 0. */
int64_t cs_slurm_not_before(struct cs_source *source, const struct slurm_row *row);

#endif
