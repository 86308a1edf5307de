/* What the LSF backend's files share. */
#ifndef CLUSTERSTAT_LSF_H
#define CLUSTERSTAT_LSF_H

#include "clusterstat/backend/life_ops.h"
#include "clusterstat/backend/shared.h"

/* The parts of a snapshot, and what a running job is told. */

int lsf_read_config(struct cs_collection *collection, struct cs_error *error);
int lsf_read_access(struct cs_collection *collection, struct cs_error *error);
int lsf_read_hosts(struct cs_collection *collection, struct cs_error *error);
int lsf_read_jobs(struct cs_collection *collection, struct cs_error *error);
extern const struct cs_job_env lsf_job_env;

/* parse.c. LSF's wide tables are split on blanks and read by the header's names, never by position
 * on the line, because a long name pushes its row to the right. */

enum {
    LSF_MOST_COLUMNS = 32
};

struct lsf_table {
    const char *command;
    char *cursor;
    size_t line; /* the number of the one last read */
    const char *titles[LSF_MOST_COLUMNS], *cells[LSF_MOST_COLUMNS];
    size_t width;
    bool fits; /* the row has one cell for each title */
};

/* Skips to the header, which starts with the first of `titles` (joined by blanks) and must have
 * the others too. */
int lsf_find_header(struct cs_arena *arena, struct lsf_table *table, const char *titles,
                    struct cs_error *error);
/* Finds the header in a copy of the output. */
int lsf_table_open(struct cs_arena *arena, const struct cs_answer *answer, const char *titles,
                   struct lsf_table *table, struct cs_error *error);

bool lsf_is_retry_note(const char *line);
/* The next line that is neither blank nor a client's note that it is retrying, or NULL. */
char *lsf_next_line(struct lsf_table *table);
/* Cuts a line into the cells from column `first` on. */
void lsf_split(struct lsf_table *table, char *line, size_t first);
/* Reads and splits the next line, passing over lost_and_found. False at the end. */
bool lsf_next_row(struct lsf_table *table);

const char *lsf_cell(const struct lsf_table *table, const char *title); /* or NULL */
/* CS_UNKNOWN unless the row fits and the cell is a number; as a limit, "-" is CS_UNLIMITED. */
int64_t lsf_count(const struct lsf_table *table, const char *title);
int64_t lsf_limit(const struct lsf_table *table, const char *title);
/* The slots that a row of bqueues holds: running, suspended and reserved. May be CS_UNKNOWN. */
int64_t lsf_queue_use(const struct lsf_table *table);
void lsf_warn_row(struct cs_collection *collection, enum cs_part part,
                  const struct lsf_table *table);

bool lsf_is_job_id(const char *text);
/* The length of what could be a state, such as FWD_PEND, at the start of `text`. */
size_t lsf_state_length(const char *text);
enum cs_job_state lsf_state_of(const char *word);
/* Cuts "Jan  2 14:51", perhaps with seconds and a year, off the end of `text`. Without a year it is
 * the last such time up to `latest`. 0 if there is none. */
int64_t lsf_take_date(struct cs_source *source, char *text, int64_t latest);
/* One limit from a line of their names and the line of their values: "120.0" for minutes, "250 G"
 * or "2 4 16". It is "?" if it cannot be read, and NULL if it is not among the names. */
const char *lsf_limit_in(struct cs_arena *arena, const char *names, const char *values,
                         const char *wanted);
/* "1.9T" in bytes, or CS_UNKNOWN. Sets *rounding to the step of its last digit. */
int64_t lsf_rounded_size(const char *text, int64_t *rounding);
/* Joins the lines that bjobs -l broke. */
void lsf_unwrap(char *text);

/* One job of bjobs -UF or -l, or of bhist -l, with its lines unwrapped. A part that is absent is
 * NULL. */
struct lsf_job_text {
    const char *id, *head, *submission, *start, *ending;
    const char *run_limit; /* minutes */
    const char *memory_limit;
    const char *resources, *gpus; /* combined with those of the queue */
    const char *peak;             /* what follows "MAX MEM:" */
    struct cs_names reasons;
    struct cs_names events; /* the dated lines behind the submission */
};

struct lsf_job_texts {
    struct lsf_job_text *at;
    size_t count;
};

/* Appends the jobs in `output`, which is cut up and must outlive them. */
void lsf_split_jobs(struct cs_arena *arena, char *output, struct lsf_job_texts *texts);
/* The value of `label <value>` in `line` (which may be NULL), or NULL. */
char *lsf_field(struct cs_arena *arena, const char *line, const char *label);
/* The time of an event: "Tue May 10 21:09:22: ...". Its weekday tells the year. 0 if it has none.
 */
int64_t lsf_event_time(struct cs_source *source, const char *line);
/* What an event says, behind its ": " and any array index. */
const char *lsf_event_words(const char *colon);
/* As for -n, from "..., 4 Task(s), ..." or "..., 2-4 Processors Requested, ...". */
const char *lsf_slots_in(struct cs_arena *arena, const char *submission);
/* Adds to the job's shares the first list in `text` like "<2*a> <b>". */
void lsf_read_placement(struct cs_arena *arena, const char *text, struct cs_job *job);

/* commands.c and commands_redact.c */

enum lsf_command {
    LSF_ID,
    LSF_QUEUE_DETAILS,
    LSF_HOSTGROUPS,
    LSF_HARDWARE,
    LSF_USERGROUPS,
    LSF_PARAMETERS,
    LSF_PARAMETERS_LONG,
    LSF_USAGES,
    LSF_HOSTS,
    LSF_HOSTS_PLAIN,
    LSF_QUEUES,
    LSF_GPUS,
    LSF_LOADS,
    LSF_COUNTED,
    LSF_RESERVATIONS,
    LSF_JOBS,
    LSF_USERS,
    LSF_LIMITS,
    LSF_LIMIT_SECTIONS,
    LSF_COMMAND_COUNT
};

#define LSF_USERGROUPS_QUERY "lsf.usergroups"

extern const struct cs_query lsf_queries[LSF_COMMAND_COUNT];

void lsf_start(struct cs_collection *collection, unsigned parts);
struct cs_answer *lsf_ask(struct cs_collection *collection, enum lsf_command command);
/* Everybody's, or those of options.jobs_of. */
struct cs_answer *lsf_ask_jobs(struct cs_collection *collection);
/* Appends the jobs of bjobs in the long `*form`, which is "-UF", and becomes "-l" where bjobs lacks
 * that. Those that it does not find are no failure. */
int lsf_ask_long(struct cs_collection *collection, const char *name, size_t (*redact)(char *),
                 const char **form, struct cs_names arguments, struct cs_arena *arena,
                 struct lsf_job_texts *texts, struct cs_error *error);
/* bhist -l over that many of the newest event logs, or over all for "0". */
struct cs_answer *lsf_ask_events(struct cs_collection *collection, const char *name,
                                 const char *logs, struct cs_names arguments);
/* For a command that its part can do without. */
struct cs_answer *lsf_ask_optional(struct cs_collection *collection, enum lsf_command command);
/* bparams -a, or OpenLava's bparams -l. */
struct cs_answer *lsf_ask_parameters(struct cs_collection *collection);
/* On either stream and with any exit status, since those vary by release and by site. */
bool lsf_says(const struct cs_answer *answer, const char *words);
/* "No reservation found", in any of its wordings, or nothing at all. */
bool lsf_has_none(const struct cs_answer *answer, const char *noun);
/* This LSF lacks the command or its options, or keeps it from users: asking again is no use. */
bool lsf_is_unavailable(const struct cs_answer *answer);
/* Whether the configuration lacks what this command would have told. */
bool lsf_failed(const struct cs_snapshot *snapshot, enum lsf_command command);
bool lsf_lacks_parameters(const struct cs_snapshot *snapshot);
int lsf_hosts_table(struct cs_collection *collection, struct lsf_table *table,
                    struct cs_error *error);
int lsf_queues_table(struct cs_collection *collection, struct lsf_table *table,
                     struct cs_error *error);

/* These take jobs' commands out of bjobs -w and bjobs -UF or -l, as in struct cs_query. */
size_t lsf_redact_table(char *text);
/* Captures are sent to other people, so in them every name of several words counts as a command. */
size_t lsf_redact_table_for_capture(char *text);
size_t lsf_redact_details(char *text);
/* For bjobs and bhist. It also keeps a job's paths, but of its events only those that are read. */
size_t lsf_redact_history(char *text);
/* The same without any name, path or command. */
size_t lsf_redact_submissions(char *text);
/* Keeps only the hosts' names and totals of bhosts -l, so none of the administrators' comments. */
size_t lsf_redact_loads(char *text);
#define LSF_TOTALS " Total "

/* config.c, config_queues.c and config_index.c */

/* The kinds of CS_CONFIG record, with their settings. Those in capitals have LSF's own names. */
/* Also its name. family, job_secrecy, memory_unit, limit_unit, per_task, direct_logs */
#define LSF_CLUSTER "site"
/* status, default, [default_]run_limit, memory_limit, task_limit, thresholds, doubts */
#define LSF_QUEUE "queue"
#define LSF_USAGE "usage"         /* method; named as the resource that is reserved so */
#define LSF_USERGROUP "usergroup" /* members */
#define LSF_HOST_KIND "host-kind" /* cpus, memory, resources, terms, hosts */
#define LSF_FAILED "failed"       /* no settings; named as the query that failed */
/* No settings. A host or queue that the tables had, and lshosts or bqueues -l did not. */
#define LSF_UNDESCRIBED "undescribed"

#define LSF_SECRECY "SECURE_JOB_INFO_LEVEL"

/* In rusage[] and in limits, these count whole GPUs. */
#define LSF_CARD_RESOURCES "ngpus_physical ngpus_excl_p"

/* The configuration, indexed in the collection's scratch arena. */
struct lsf_config {
    struct cs_map queues, usergroups, undescribed; /* to cs_record */
    struct cs_map hostgroups;                      /* to cs_hostgroup */
    struct cs_map hardware; /* host to LSF_HOST_KIND record; empty from lsf_config_of() */
    bool has_usergroups;    /* else a name may be a user's or a group's */
};

struct lsf_config lsf_config_of(struct cs_arena *scratch, const struct cs_config_part *part);
struct lsf_config lsf_config_with_hardware(struct cs_arena *scratch,
                                           const struct cs_config_part *part);
bool lsf_is_openlava(const struct cs_snapshot *snapshot);
const char *lsf_setting(const struct cs_snapshot *snapshot, const char *key);
/* The bytes that a bare number stands for in a resource requirement; 0 if not known. */
int64_t lsf_memory_unit(const struct cs_snapshot *snapshot);
/* A size as in -R, and as in -M. False for a bare number whose unit is not known. */
bool lsf_parse_memory(const struct cs_snapshot *snapshot, const char *text, int64_t *bytes);
bool lsf_parse_memory_limit(const struct cs_snapshot *snapshot, const char *text, int64_t *bytes);
/* What an amount with this `suffix`, such as "task" or NULL, is reserved for at this site. */
enum cs_per lsf_reserved_per(const struct cs_snapshot *snapshot, const char *resource,
                             const char *suffix, enum cs_per usual);
/* From bparams, in the scratch arena; NULL if it is not there. */
const char *lsf_parameter(struct cs_collection *collection, const char *name);
/* The names in bhosts and bqueues -w that `config` knows nothing of. */
struct cs_names lsf_undescribed(struct cs_collection *collection, const struct lsf_config *config);
int lsf_parse_id(struct cs_arena *arena, const struct cs_answer *answer,
                 struct cs_config_part *config, struct cs_error *error);
int lsf_read_queue_settings(struct cs_collection *collection, struct cs_error *error);
const char *lsf_conf_path(struct cs_arena *arena);

/* access_users.c and access_limits.c */

/* From names as in a queue's USERS: line. */
struct cs_rules lsf_rules_of(struct cs_arena *arena, const struct lsf_config *config,
                             const char *users);
/* False where some may be missing. */
bool lsf_add_resource_limits(struct cs_collection *collection);

/* hosts_load.c and reservations.c. `hosts` maps a name to its cs_host. */

void lsf_read_loads(struct cs_collection *collection, const struct cs_map *hosts);
void lsf_read_counted(struct cs_collection *collection, const struct cs_map *hosts);
void lsf_read_reservations(struct cs_collection *collection, const struct lsf_config *config,
                           const struct cs_map *hosts);
/* A host's `terms` are like " model=X ncpus=4 ut=12%". Gives one's value, or NULL. */
const char *lsf_host_term(struct cs_arena *arena, const struct cs_host *host, const char *name);

/* queues.c */

/* A queue and what it may still start; hosts and queues of CS_HOSTS are joined by these. */
struct lsf_queue_room {
    int64_t in_use;        /* slots */
    int64_t left;          /* under MAX */
    int64_t per_host;      /* JL/H */
    int64_t per_processor; /* JL/P in thousandths, as it may be a fraction */
    bool unreadable;
};

struct lsf_queue_rooms {
    struct lsf_queue_room *at; /* in the order of the part's queues */
    size_t count;
};

int lsf_read_queues(struct cs_collection *collection, struct lsf_queue_rooms *rooms,
                    struct cs_error *error);
void lsf_describe_queue(struct cs_arena *arena, const struct lsf_config *config,
                        struct cs_queue *queue);
/* `hosts` maps a name to its cs_host. */
void lsf_place_queues(struct cs_collection *collection, const struct lsf_config *config,
                      const struct cs_map *hosts, struct lsf_queue_rooms rooms);

/* request.c and request_gpus.c */

/* In -gpu: no other job is to share the cards, which is how they are counted. */
#define LSF_WHOLE_CARDS "j_exclusive=yes"

/* A request as it is being read. */
struct lsf_draft {
    struct cs_arena *arena;
    const struct cs_snapshot *snapshot;
    const struct cs_map *hostgroups;
    struct cs_request *request;
    /* Writing the request anew would lose a part of its -R, or of its -gpu. */
    bool resources_lossy, gpus_lossy;
    bool is_queues;          /* it is a queue's RES_REQ */
    bool has_resources;      /* one -R has been read */
    struct cs_names terms;   /* of select[], which are yet to be worked out */
    const char *memory_term; /* the highest "mem>N" among them, which is kept apart, */
    int64_t least_memory;    /* and its N */
};

/* These give false for bad syntax. */
bool lsf_read_slots(struct lsf_draft *draft, const char *text); /* "4", "4,8" or "4-8" */
bool lsf_read_resources(struct lsf_draft *draft, const char *text);
bool lsf_read_gpu_option(struct lsf_draft *draft, const char *text);
void lsf_read_host_list(struct lsf_draft *draft, struct cs_names words);
void lsf_finish_request(struct lsf_draft *draft);
void lsf_count_nodes(struct cs_request *request); /* from its span */
/* These add to its `unevaluated`, and to its `conditions`. */
void lsf_leave_unevaluated(struct lsf_draft *draft, const char *text);
void lsf_doubt(struct lsf_draft *draft, const char *text);
/* A request's `written` has what the job gives itself, where a queue has a default or a rule for
 * it: -n, -nnodes, -gpu, -I, span, and as sizes -M and mem. An empty value takes one back. */
void lsf_write(struct lsf_draft *draft, const char *key, const char *value);
const char *lsf_written(const struct cs_request *request, const char *key);

/* selection.c */

bool lsf_is_feature(const struct lsf_draft *draft, const char *name); /* of any host */
bool lsf_is_counted(const struct lsf_draft *draft, const char *name); /* by bhosts -s */
/* With & and | for && and ||, and without quotes. */
const char *lsf_plain_expression(struct cs_arena *arena, const char *text);
/* Sets the request's selection, from terms that must all hold. Gives those that cannot be decided.
 */
struct cs_names lsf_select_hosts(const struct lsf_draft *draft, struct cs_names written);

/* request_queue.c */

bool lsf_has_policy(struct cs_arena *arena, const struct cs_record *queue, const char *policy);
/* Its RES_REQ and load thresholds. `queue` may be NULL. */
struct cs_request *lsf_queue_request(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                     const struct cs_record *queue);
/* Adds the queue's defaults to a finished request, which may share its lists, or sets `refusal`. */
void lsf_enter_queue(struct lsf_draft *draft, const struct cs_queue *queue);
/* The first of these that takes the user's request; NULL if none does, or that is not known. */
const char *lsf_first_queue(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                            const struct cs_request *request, struct cs_names names,
                            const char *user);
/* See cs_job_detail. */
bool lsf_may_become(const struct cs_snapshot *snapshot, const struct cs_job_detail *detail,
                    const struct cs_request *changed);

/* reasons.c */

struct cs_brief lsf_brief(struct cs_arena *arena, const struct cs_job *job); /* see cs_job_ops */
/* A detail's `native`. */
struct lsf_native {
    bool resources_lossy, gpus_lossy;
    const char *dependency;            /* as written */
    bool waits_for_job, waits_in_vain; /* by its pending reasons */
};

void lsf_read_reasons(struct cs_arena *arena, struct cs_names reasons, struct cs_job_detail *detail,
                      struct lsf_native *native);
void lsf_read_dependencies(struct cs_arena *arena, struct cs_job_details *details);
/* Adds the ids that a dependency condition names. */
void lsf_add_awaited(struct cs_arena *arena, const char *condition, struct cs_walk *walk);

/* history.c, history_events.c and history_job.c */

extern const struct cs_life_ops lsf_life_ops;

/* A reason for which LSF ends a job. */
struct lsf_termination {
    const char *pattern;
    enum cs_ending ending;
    const char *words;
};

/* What a job's events tell, of its last run unless said otherwise. A time is 0 if not known. */
struct lsf_run {
    enum cs_job_state state;
    int64_t started, ended;
    int64_t last_event;         /* of any run */
    int64_t suspended;          /* seconds */
    const char *start, *launch; /* the events that name its hosts, and its directory */
    const char *end;            /* the event that tells its exit status */
    const struct lsf_termination *termination;
    const char *killed_by, *interrupted_by; /* who sent it KILL; INT or TERM */
    double cpu_seconds;                     /* negative: not known */
    bool lost_host, is_being_requeued;
    bool was_modified;           /* at any time, so the submission may be out of date */
    int64_t requeues;            /* so far */
    enum cs_ending requeued_for; /* the last time */
};

struct lsf_run lsf_read_events(struct cs_source *source, struct cs_arena *arena,
                               const struct lsf_job_text *text);
/* Sets the ending, exit status and signal of a run that has ended, as far as LSF records them. */
void lsf_read_ending(struct cs_arena *arena, const struct lsf_run *run, struct cs_life *life);
/* See cs_job_detail. `ending` is the job's last event, or NULL. */
const char *lsf_outcome_text(struct cs_arena *arena, const char *state, const char *ending);

/* A life's `native` is the job's own -R, behind this if the job has a memory limit. */
#define LSF_HAS_LIMIT "-M "

struct lsf_life_reader {
    struct cs_collection *collection;
    struct cs_arena *arena;
    struct cs_pool requests;
};

/* What bjobs and bhist say of one job. */
struct lsf_entry {
    const struct lsf_job_text *text;   /* from bjobs if that has it, else from bhist */
    const struct lsf_job_text *logged; /* from bhist, or NULL */
    struct lsf_run run;                /* by bhist's events if there are any */
    int64_t submitted;
};

void lsf_read_life(struct lsf_life_reader *reader, const struct lsf_entry *entry,
                   struct cs_life *life);

/* In submit.c; see cs_life_ops. */
struct cs_option_sets lsf_format_tasks(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                       const struct cs_life *task, const int64_t *indices,
                                       size_t count);
struct cs_names lsf_format_amount(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                  const struct cs_life *like, enum cs_change what, int64_t amount);
const char *lsf_memory_part(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                            const struct cs_life *like);

/* details.c, directives.c, submit.c and alter.c; see cs_job_ops. */

int lsf_read_details(struct cs_collection *collection, const struct cs_inquiry *inquiry,
                     struct cs_arena *arena, struct cs_job_details *details,
                     struct cs_error *error);
int lsf_split_line(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                   struct cs_split_line *line, struct cs_error *error);
int lsf_read_directives(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                        struct cs_directives directives, struct cs_script *script,
                        struct cs_error *error);
struct cs_names lsf_shape(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                          const struct cs_queue *queue, bool is_spec, struct cs_request *request);
struct cs_names lsf_format_request(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                   const struct cs_request *request);
struct cs_names lsf_format_change(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                  const struct cs_job_detail *detail, unsigned changes,
                                  const struct cs_request *changed);

/* The values of -n, -W, -gpu and -R. NULL where the request needs no such option. */
const char *lsf_slots_text(struct cs_arena *arena, const struct cs_request *request);
const char *lsf_time_text(struct cs_arena *arena, const struct cs_request *request);
const char *lsf_gpu_text(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                         const struct cs_request *request);
const char *lsf_resources_text(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                               const struct cs_request *request);

#endif
