/* What the files on running and finished jobs share. */
#ifndef CLUSTERSTAT_SGE_HISTORY_H
#define CLUSTERSTAT_SGE_HISTORY_H

#include "clusterstat/backend/life_ops.h"
#include "jobs.h"

extern const struct cs_life_ops sge_life_ops;

/* history_records.c: the lines of the accounting file. */

/* Sizes are in bytes, and 0 where they were not measured. */
struct sge_usage {
    double cpu_seconds;
    int64_t maxvmem, maxrss;
};

/* One run of a job or of an array's task, or one task that a parallel job started. */
struct sge_run {
    const char *queue, *host, *owner, *name, *category;
    const char *pe, *deleted_by, *directory; /* may be NULL */
    int64_t task;                            /* 0: it is no array */
    int64_t submitted, started, ended;       /* each may be 0 */
    int64_t failed, exit_status, slots;
    bool is_pe_task;
    double wall_seconds;
    struct sge_usage usage;
    /* Of the processes that were waited for: their time, and the largest one's resident size. */
    double process_seconds;
    int64_t process_size;
};

/* What a search goes by. It is quick to read, and points into the line. */
struct sge_run_key {
    const char *number, *owner;
    size_t number_length, owner_length;
    int64_t ended;
};

bool sge_read_run_key(const char *line, struct sge_run_key *key);
/* Gives the line without the job's command line, in `line` or `scratch`; NULL if it is no record.
 */
const char *sge_read_run(struct cs_arena *scratch, char *line, struct sge_run *run);

/* history_search.c: finding jobs' records, from the end of the file. */

/* A cell that has moved to Open Cluster Scheduler has both. */
extern const char *const sge_accounting_files[2];
/* A node that was cut off reports its jobs late, so one old record does not end a search. */
#define SGE_OLD_IN_A_ROW 1000

struct sge_trail {
    const char *number;
    const char *owner;            /* NULL until the job is found */
    int64_t submitted;            /* the earliest time that is known, or 0 */
    int64_t reach;                /* none of its runs ended before this */
    CS_LIST(struct sge_run) runs; /* the newest first */
};

/* Either `user` and `since` are set, or trails have been added. It all lives in the collection's
 * scratch arena. */
struct sge_search {
    struct cs_collection *collection;
    const char *user;
    int64_t since;
    CS_LIST(struct sge_trail *) trails;
    int64_t given_up_at;    /* how far back an unknown number was looked for, if the file goes on */
    int64_t highest_number; /* of any job that is listed or has lately ended */
    struct cs_map by_number;
};

/* `known` is a row of that job in qstat's lists, or NULL. */
struct sge_trail *sge_add_trail(struct sge_search *search, const char *number,
                                const struct cs_job *known);
/* Fills the trails. Where it cannot, they stay empty and `reading` says why. */
void sge_search_accounting(struct sge_search *search, struct cs_arena *arena,
                           struct cs_life_reading *reading);

/* history_endings.c: what a job was given, what it used, and how it ended. */

struct sge_lives_reader {
    struct cs_collection *collection;
    struct cs_arena *arena; /* for the results */
    struct cs_life_reading *reading;
    struct sge_config config; /* all in the scratch arena, as are the maps */
    struct cs_map requests, time_limits, short_names;
};

void sge_lives_reader_open(struct sge_lives_reader *reader);
/* What a record's category asks for. */
const struct sge_request *sge_request_in(struct sge_lives_reader *reader, const char *category);
/* By their short names, to which it changes `hosts`. NULL for none. */
const char *sge_fold_hosts(struct sge_lives_reader *reader, struct cs_names hosts);
/* `host` is the master's, or NULL for a job that waits. `life` has its queue already. */
void sge_set_requested(struct sge_lives_reader *reader, struct cs_life *life,
                       const struct sge_request *asked, const struct cs_job *job, const char *host);
/* After sge_set_requested(). */
void sge_set_used(struct cs_life *life, struct sge_usage usage);

/* The records of one job, or of one task of an array, the newest first. */
struct sge_runs {
    const struct sge_run **at;
    size_t count;
};

/* For a job that is still listed, all of whose runs are earlier ones. */
void sge_set_requeues(struct cs_life *life, struct sge_runs runs);
/* Fills all but the id and the time of submission. There is a run that is no task of a PE. */
void sge_set_ending(struct sge_lives_reader *reader, struct cs_life *life, struct sge_runs runs);

/* history_details.c: what only qstat -j tells of a job that is still listed. */

struct sge_log_path {
    const char *path, *host; /* `host` is "" for any */
};

struct sge_log_paths {
    struct sge_log_path *at;
    size_t count;
};

struct sge_live_record {
    const char *owner, *script, *directory; /* each may be NULL */
    const char *tasks;                      /* all that it was submitted with, or NULL */
    int64_t submitted;
    bool joins_logs, is_interactive;
    struct sge_log_paths out, err;
    struct cs_map usage; /* from a task's number, "1" outside an array, to struct sge_usage */
};

/* Adds to a map by job number, all in the scratch arena. */
int sge_read_live_records(struct cs_collection *collection, const char *name,
                          struct cs_map *records, struct cs_error *error);

/* history_logs.c */

/* Sets the directory, and the paths as the job names them, which may be directories. */
void sge_set_log_paths(struct sge_lives_reader *reader, struct cs_life *life,
                       const struct sge_live_record *record, const char *host);
/* Looks at the caller's files, in one command: for logs that go into a directory, and for those of
 * finished jobs, whose paths are not recorded. */
void sge_find_logs(struct sge_lives_reader *reader);

/* history_submissions.c; see cs_life_ops. */

int sge_read_submissions(struct cs_collection *collection, int64_t since, int64_t until,
                         struct cs_arena *arena, struct cs_submissions *ended,
                         struct cs_error *error);
enum cs_readers sge_find_readers(struct cs_collection *collection);

/* history_options.c; see cs_life_ops. */

struct cs_names sge_format_cancel(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                  const char *id);
struct cs_option_sets sge_format_tasks(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                       const struct cs_life *task, const int64_t *indices,
                                       size_t count);
struct cs_names sge_format_amount(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                  const struct cs_life *like, enum cs_change what, int64_t amount);
const char *sge_memory_part(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                            const struct cs_life *like);
/* The complex by which a request asks for its memory, or NULL. */
const char *sge_memory_complex(struct sge_config *config, const struct cs_request *request);
bool sge_is_address_space(const char *memory); /* also for NULL: that is all that is sampled */
/* A life's `native`: that complex, a blank and the PE, of which either may be missing. */
const char *sge_sizing(struct cs_arena *arena, const char *memory, const char *pe);
/* The range that starts these sorted indices, as -t takes it. Sets *taken to how many it has. */
const char *sge_first_range(struct cs_arena *arena, const int64_t *indices, size_t count,
                            size_t *taken);

#endif
