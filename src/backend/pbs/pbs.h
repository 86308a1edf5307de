/* What the PBS backend's files share. It serves PBS Pro, OpenPBS and Torque. */
#ifndef CLUSTERSTAT_PBS_H
#define CLUSTERSTAT_PBS_H

#include "clusterstat/backend/life_ops.h"
#include "clusterstat/backend/shared.h"

#define PBS_AVAILABLE "resources_available."
#define PBS_ASSIGNED "resources_assigned."
#define PBS_REQUESTED "Resource_List."
#define PBS_DEFAULT_CHUNK "default_chunk."
#define PBS_DEFAULT "resources_default."
#define PBS_LEAST "resources_min."
#define PBS_MOST "resources_max."
/* The attributes that a request is made from, besides the queue and the resources. */
#define PBS_REQUEST_KEYS "project Account_Name group_list node_exclusive x"
#define PBS_UNSCHEDULED "unscheduled" /* among a queue's terms: its scheduler is switched off */
#define PBS_ENDED "C,F,X,M"           /* job states */

enum {
    PBS_MOST_IDS = 2000, /* on one command line */
    PBS_USAGE_STATUS = 2,
    PBS_FINISHED_STATUS = 35,
    PBS_UNKNOWN_JOB_STATUS = 153,
};

/* parse.c: the "name, then key = value lines" text that every PBS client prints. */

struct pbs_stanza {
    const char *name;
    size_t line;
    struct cs_setting *at; /* a key may repeat */
    size_t count;
};

struct pbs_stanzas {
    struct pbs_stanza *at;
    size_t count;
};

struct pbs_reader {
    struct cs_arena *arena;
    const char *header;
    char *cursor;
    size_t line, capacity;
    struct pbs_stanza stanza;
};

/* Reads `text`, the answer's output or a copy, in place. `header` opens a stanza: "Queue: ", or
 * "" for a bare name. Fails if the command did, or if the text is cut off or of another kind. */
int pbs_reader_open(struct pbs_reader *reader, struct cs_arena *arena,
                    const struct cs_answer *answer, char *text, const char *header,
                    struct cs_error *error);
/* NULL at the end. The strings last; the stanza only until the next call. */
const struct pbs_stanza *pbs_reader_next(struct pbs_reader *reader);
/* All of them, from a copy: several parts read the same answer. */
int pbs_read_all(struct cs_arena *arena, const struct cs_answer *answer, const char *header,
                 struct pbs_stanzas *stanzas, struct cs_error *error);

/* The first value, or NULL. These take a NULL stanza. */
const char *pbs_get(const struct pbs_stanza *stanza, const char *key);
const char *pbs_get_in(const struct pbs_stanza *stanza, const char *prefix, const char *name);

/* Replaces the first value of `key`, or adds one. It keeps the pointers. */
void pbs_set(struct cs_arena *arena, struct pbs_stanza *stanza, const char *key, const char *value);

static inline const char *pbs_requested(const struct pbs_stanza *job, const char *name)
{
    return pbs_get_in(job, PBS_REQUESTED, name);
}

/* The blanks at the start of a line. */
static inline size_t pbs_indent(const char *line)
{
    size_t blanks = 0;
    while (line[blanks] == ' ')
        blanks++;
    return blanks;
}

/* Numbers, dates and lists. All of these take NULL. */

/* These give `absent` for NULL, and CS_UNKNOWN for what they cannot read. */
int64_t pbs_count(const char *text, int64_t absent);
int64_t pbs_size(const char *text, int64_t absent);
int64_t pbs_duration(const char *text, int64_t absent);
/* A count, or a size with its unit; else CS_UNKNOWN. */
int64_t pbs_amount(const char *text);
bool pbs_is_size(const char *text);
const char *pbs_size_text(struct cs_arena *arena, int64_t bytes); /* "16gb" */

bool pbs_is_true(const char *text);
int64_t pbs_date(struct cs_source *source, const char *text); /* 0 if it is none */
/* One figure of "Queued:7 Running:3", by its label "Queued:"; 0 if that is missing. */
int64_t pbs_labelled_count(const char *text, const char *label);
/* Whether a list with commas, and perhaps blanks after them, has this item. */
bool pbs_list_has(const char *list, const char *item);

/* "2:ncpus=4:mem=1gb" as a stanza: what comes before the first colon is its name, unless that
 * has a value, and a word without a value has NULL. */
struct pbs_stanza pbs_chunk(struct cs_arena *arena, const char *text);
/* The chunks of a select or nodes request, or the vnodes of "(a:ncpus=1+b:ncpus=2)+(c)". */
struct pbs_stanzas pbs_chunks(struct cs_arena *arena, const char *text);

/* The jobs on a node, in either family's form. */
struct pbs_slots {
    const char *job; /* points into the list; its number and index are `length` bytes */
    size_t length;
    int64_t count;
};
bool pbs_next_slots(const char **cursor, bool torque, struct pbs_slots *slots);

bool pbs_is_job_id(const char *text); /* not NULL */
/* The length of a wrapped line's mark: a tab, or the blanks that pasting makes of it. */
size_t pbs_continuation(const char *line);

/* The parts of a snapshot, and what a running job is told. */

int pbs_read_config(struct cs_collection *collection, struct cs_error *error);
int pbs_read_access(struct cs_collection *collection, struct cs_error *error);
int pbs_read_hosts(struct cs_collection *collection, struct cs_error *error);
int pbs_read_jobs(struct cs_collection *collection, struct cs_error *error);

extern const struct cs_job_env pbs_job_env;
extern const struct cs_life_ops pbs_life_ops;

/* config.c */

/* The server and its queues as they are now, in the collection's scratch arena. */
struct pbs_config {
    struct cs_collection *collection; /* NULL from pbs_config_recall() */
    struct cs_arena *scratch;
    bool torque;
    const char *gpu_resource;
    const struct pbs_stanza *server;
    /* The site's own resources, each as "TYPE FLAGS". NULL where they could not be listed. */
    const struct pbs_stanza *resources;
    struct pbs_stanzas queues;
    struct cs_map queues_by_name;
};

int pbs_config_fetch(struct cs_collection *collection, struct pbs_config *config,
                     struct cs_error *error);
/* What the configuration part keeps of it: all that bears on a new job's request. */
struct pbs_config pbs_config_recall(struct cs_arena *arena, const struct cs_snapshot *snapshot);
bool pbs_hides_jobs(const struct pbs_config *config);
/* Whether the server that an id names, if any, is this one or the job's. */
bool pbs_is_here(const struct pbs_config *config, const char *asked, const struct pbs_stanza *job);
/* A queue's attribute, or else the server's. */
const char *pbs_inherited(const struct pbs_config *config, const struct pbs_stanza *queue,
                          const char *prefix, const char *name);
/* The default_chunk value that, if it is text, chooses a queue's nodes; or NULL. The server's
 * default for a site's string or boolean does not: it is for jobs that make no choice. */
const char *pbs_node_selector(const struct pbs_config *config, const struct pbs_stanza *queue,
                              const char *name);
/* The first stanza of `qstat -Bf`, or NULL on failure. */
const struct pbs_stanza *pbs_parse_server(struct cs_arena *arena, const struct cs_answer *answer,
                                          struct cs_error *error);
/* A queue's or a node's scheduler partition; NULL for the default scheduler's. */
const char *pbs_partition_of(const struct pbs_stanza *stanza);
bool pbs_is_unscheduled(const struct pbs_config *config, const struct pbs_stanza *queue);

/* config_resources.c */

/* Adds the record that `resources` above is recalled from, if the answer will do. */
void pbs_keep_resources(struct cs_collection *collection, const struct cs_answer *answer);
/* Whether the model has a field of its own for this resource of a node or a chunk. */
bool pbs_is_built_in(const struct pbs_config *config, const char *name);
/* Every resource that a job may name; none where that is not known. */
struct cs_names pbs_resource_names(const struct pbs_config *config);
/* Whether it is known to belong in a chunk. */
bool pbs_is_per_host(const struct pbs_config *config, const char *name);
/* Whether the server adds it up over a job's chunks. One that is not listed is taken to be so. */
bool pbs_is_summed(const struct pbs_config *config, const char *name);
/* As pbs_amount(), but the digits of a string are no amount. */
int64_t pbs_amount_of(const struct pbs_config *config, const char *name, const char *text);

/* commands.c and commands_redact.c */

extern const char *const pbs_environment[]; /* what a client gets, as in struct cs_query */
extern const struct cs_query pbs_server_query, pbs_queues_query;

void pbs_start(struct cs_collection *collection, unsigned parts);
/* 1 for Torque, 0 for Pro, or -1 if `qstat --version` is neither's. */
int pbs_ask_family(struct cs_source *source, struct cs_error *error);
bool pbs_is_torque(const struct cs_snapshot *snapshot); /* as the configuration part has noted */
int64_t pbs_history_seconds(const struct pbs_config *config); /* 0: it keeps no finished jobs */
int pbs_ask_nodes(const struct pbs_config *config, struct pbs_stanzas *nodes,
                  struct cs_error *error);
struct cs_answer *pbs_ask_jobs(const struct pbs_config *config);
/* Runs qstat with `options` ("-f -w") for these jobs. A job that has gone is no failure. */
struct cs_answer *pbs_ask_about(const struct pbs_config *config, const char *name,
                                const char *options, struct cs_names ids);
/* The ids of a user's unfinished jobs, from qselect. */
int pbs_ask_ids(const struct pbs_config *config, const char *name, const char *user,
                struct cs_names *ids, struct cs_error *error);
/* Describes these jobs, finished or not, and each subjob of the arrays among them. */
struct cs_answer *pbs_ask_with_subjobs(const struct pbs_config *config, const char *name,
                                       struct cs_names ids);
/* Those that may have ended from `since` on. For Torque, all that it still has. */
int pbs_ask_finished_ids(const struct pbs_config *config, const char *user, int64_t since,
                         struct cs_names *ids, struct cs_error *error);
/* For what that gives with a NULL user: the ids of everybody's jobs that have ended. */
struct cs_answer *pbs_ask_submissions(const struct pbs_config *config, struct cs_names ids);
struct cs_answer *pbs_ask_reservations(const struct pbs_config *config);
struct cs_answer *pbs_ask_resources(struct cs_source *source);
/* From the user database, as lines "NAME:GID": users by their names, and groups by their ids. */
struct cs_answer *pbs_ask_users(const struct pbs_config *config, struct cs_names names);
struct cs_answer *pbs_ask_groups(const struct pbs_config *config, struct cs_names ids);

/* Removes the attributes that hold a job's environment, and gives the new length. */
size_t pbs_redact(char *text);
/* Keeps only jobs' owners, queues, times and sizes. */
size_t pbs_redact_submissions(char *text);
/* These leave only "NAME:GID" of each line of a passwd or a group file. */
size_t pbs_redact_users(char *text);
size_t pbs_redact_groups(char *text);

/* access.c */

/* Adds the rules for the lists in a stanza's `key`, which may repeat. */
void pbs_add_acl(struct cs_arena *arena, const struct pbs_stanza *stanza, const char *key,
                 enum cs_principal_kind kind, struct cs_rules *rules);
/* Adds the rules of a queue or the server. With `either`, passing one of its lists is enough. */
void pbs_add_access(struct cs_arena *arena, const struct pbs_stanza *stanza, bool either,
                    struct cs_rules *rules);

/* hosts_vnode.c */

/* A Pro vnode or a Torque node. Quantities are as in struct cs_host. */
struct pbs_vnode {
    const struct pbs_stanza *stanza;
    const char *host;
    enum cs_cause cause;
    bool unreadable; /* some value could not be read */
    bool use_unread; /* that value is `used`, which is then 0 */
    bool occupied;
    int64_t cores, used, reserved;
    int64_t memory, memory_free;
    int64_t gpus, gpus_used, gpus_reserved;
    double load;
    struct pbs_vnode *next; /* of the same host */
};
const char *pbs_host_of(const struct pbs_stanza *node);
struct pbs_vnode pbs_vnode_read(const struct pbs_config *config, const struct pbs_stanza *node);
int64_t pbs_vnode_idle(const struct pbs_vnode *vnode);
/* The GPU model among a node's or a chunk's resources, or NULL. */
const char *pbs_gpu_type(const struct pbs_stanza *stanza, const char *prefix);

/* hosts_resources.c */

/* Adds the other resources of a node, a queue or the server. Nothing is left on a closed one. */
void pbs_add_resources(const struct pbs_config *config, const struct pbs_stanza *stanza,
                       bool closed, struct cs_resources *resources);

/* queues.c */

bool pbs_is_reservation_queue(const struct pbs_config *config, const char *name);
/* What a vnode must be for a queue to run jobs on it. */
struct pbs_mapping {
    const char *queue, *partition;
    bool has_no_nodes, has_bound_nodes;
    CS_LIST(struct cs_setting) needs; /* by the node's attribute */
};
/* Adds the queues, and gives their mappings in the same order. */
struct pbs_mapping *pbs_add_queues(const struct pbs_config *config, struct pbs_stanzas nodes);
bool pbs_serves(const struct pbs_mapping *mapping, const struct pbs_stanza *node);

/* reservations.c */

/* Call it after pbs_add_queues(). `vnodes` is by name, and gets its reserved GPUs. */
void pbs_add_reservations(const struct pbs_config *config, const struct cs_map *vnodes);

/* request.c */

struct pbs_request {
    struct cs_request *request;
    int64_t cores, gpus, memory; /* in all */
    bool chunks_differ;          /* so the request has only what all of them ask for */
};
/* Those of its select, with the defaults of its queue and the server; or else of its nodes. */
struct pbs_stanzas pbs_chunks_of(const struct pbs_config *config, const struct pbs_stanza *job);
struct pbs_request pbs_request_read(const struct pbs_config *config, struct cs_arena *arena,
                                    const struct pbs_stanza *job);

/* jobs.c */

enum cs_job_state pbs_state_of(const char *letter);

struct pbs_listing;
/* For single jobs, whose requests are completed for the matcher and shared where they are equal. */
struct pbs_listing *pbs_listing_new(const struct pbs_config *config, struct cs_arena *arena);
/* An array is the row of its waiting members, if it has any. */
struct cs_job pbs_job_read(struct pbs_listing *listing, const struct pbs_stanza *stanza);

/* jobs_groups.c */

/* Where the site has limits on groups, gives each listed job its `group`, if that can be found. */
void pbs_find_groups(const struct pbs_config *config);

/* history_ending.c */

/* Whether Pro has no record of this subjob, and so shows its array's attributes in its name, even
 * the exit status. */
bool pbs_is_placeholder(const struct pbs_config *config, const struct pbs_stanza *job);
/* Sets the ending and what goes with it. The life must have its request and its use. */
void pbs_read_ending(const struct pbs_config *config, struct cs_arena *arena,
                     const struct pbs_stanza *job, struct cs_life *life);
/* For cs_job_detail's `outcome`. */
const char *pbs_outcome_text(const struct pbs_config *config, struct cs_arena *arena,
                             const struct pbs_stanza *job);

/* history_job.c */

/* Fills a new life. An array becomes a pending one, which still lacks its `tasks`. */
void pbs_life_read(const struct pbs_config *config, struct cs_arena *arena,
                   const struct pbs_stanza *job, struct cs_life *life);

/* history_options.c; see cs_life_ops. */

struct cs_names pbs_format_cancel(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                  const char *id);
struct cs_option_sets pbs_format_tasks(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                       const struct cs_life *task, const int64_t *indices,
                                       size_t count);
/* A life's `native`: the -l argument that sizes the job. It lives in the scratch arena. */
const char *pbs_sizing(const struct pbs_config *config, const struct pbs_stanza *job);
struct cs_names pbs_format_amount(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                  const struct cs_life *like, enum cs_change what, int64_t amount);
const char *pbs_memory_part(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                            const struct cs_life *like);

/* reasons_brief.c */

struct cs_brief pbs_brief(struct cs_arena *arena, const struct cs_job *job); /* see cs_job_ops */

/* reasons.c */

void pbs_read_dependencies(struct cs_arena *arena, const struct pbs_stanza *job,
                           struct cs_job_detail *detail);
/* Why a pending job is kept back, or how a finished one ended. `array` may be NULL. */
void pbs_read_reasons(const struct pbs_config *config, struct cs_arena *arena,
                      const struct pbs_stanza *job, const struct pbs_stanza *array,
                      struct cs_job_detail *detail);

/* request_hosts.c */

/* As pbs_request_read(), for the matcher: with a part for each chunk where they differ, its needs
 * fitted to what the hosts tell, and the attributes of `asked` kept in request->written. */
struct pbs_request pbs_request_complete(const struct pbs_config *config,
                                        const struct cs_snapshot *snapshot, struct cs_arena *arena,
                                        const struct pbs_stanza *job,
                                        const struct pbs_stanza *asked);
struct pbs_stanza pbs_written(struct cs_arena *arena, const struct cs_request *request);
bool pbs_is_offered(const struct cs_snapshot *snapshot, const char *resource); /* by any host */

/* request_admission.c */

/* Sets the request's refusal if the job, which has its defaults, breaks a resources_min or a
 * resources_max. */
void pbs_check_bounds(const struct pbs_config *config, const struct pbs_stanza *job,
                      struct cs_request *request);
/* Adds what the queue's other settings mean for a new job. */
void pbs_admit(const struct pbs_config *config, const struct cs_queue *queue,
               struct cs_request *request);

/* request_defaults.c */

/* What the server would make of a job with these attributes. `queue` may be NULL. */
struct cs_request *pbs_submit(const struct pbs_config *config, const struct cs_snapshot *snapshot,
                              const struct pbs_stanza *asked, const char *queue);

/* directives_start.c */

/* Sets the request's `deferral`, or adds to its conditions, for a new job's -h, -a and depend. */
void pbs_defer(struct cs_arena *arena, const struct cs_snapshot *snapshot,
               const struct pbs_stanza *job, struct cs_script *script);

/* directives.c */

/* Adds what the server's default_qsub_arguments set, where the job does not. */
void pbs_add_default_arguments(const struct pbs_config *config, struct pbs_stanza *job);

/* submit.c */

/* Sets of cs_change. */
enum {
    PBS_TO_CHUNKS = CS_CHANGE_MEMORY | CS_CHANGE_CORES | CS_CHANGE_NODES | CS_CHANGE_GPUS |
                    CS_CHANGE_GPU_TYPE | CS_CHANGE_DROP_HOSTS | CS_CHANGE_DROP_FEATURES,
    PBS_BY_QALTER = PBS_TO_CHUNKS | CS_CHANGE_TIME | CS_CHANGE_DROP_EXCLUSIVE | CS_CHANGE_START_NOW,
};

struct pbs_formatter {
    struct pbs_config config;
    const struct cs_snapshot *snapshot;
    struct cs_arena *arena;
    const struct cs_request *request;
    struct pbs_stanza written, job; /* as it was asked for, and as it is to be written */
};

struct pbs_formatter pbs_formatter_of(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                      const struct cs_request *request);
/* Adds the -l options that these changes to the request call for. */
void pbs_add_changed_options(struct pbs_formatter *formatter, unsigned changes,
                             struct cs_names *words);

/* details.c, directives.c, submit.c and alter.c; see cs_job_ops. */

int pbs_split_line(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                   struct cs_split_line *line, struct cs_error *error);
int pbs_read_directives(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                        struct cs_directives directives, struct cs_script *script,
                        struct cs_error *error);
int pbs_read_details(struct cs_collection *collection, const struct cs_inquiry *inquiry,
                     struct cs_arena *arena, struct cs_job_details *details,
                     struct cs_error *error);
struct cs_names pbs_shape(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                          const struct cs_queue *queue, bool is_spec, struct cs_request *request);
struct cs_names pbs_format_request(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                   const struct cs_request *request);
bool pbs_may_become(const struct cs_snapshot *snapshot, const struct cs_job_detail *detail,
                    const struct cs_request *changed);
struct cs_names pbs_format_change(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                  const struct cs_job_detail *detail, unsigned changes,
                                  const struct cs_request *changed);

#endif
