/* The columns that squeue is asked for. */
#ifndef CLUSTERSTAT_SLURM_COLUMNS_H
#define CLUSTERSTAT_SLURM_COLUMNS_H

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

extern const char *const cs_slurm_column_names[COLUMN_COUNT]; /* as squeue -O takes them */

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

/* Formats for the source's token. Each field ends in the first, and a row's last in the second. */
#define SLURM_FIELD_END "~%s~"
#define SLURM_ROW_END "~%s."

#endif
