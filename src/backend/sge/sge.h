/* What the Grid Engine backend's files share. jobs.h has the rest, which is about jobs. */
#ifndef CLUSTERSTAT_SGE_H
#define CLUSTERSTAT_SGE_H

#include "clusterstat/backend/shared.h"

/* The parts of a snapshot, and what a running job is told. */

void sge_start_config(struct cs_collection *collection);

int sge_read_config(struct cs_collection *collection, struct cs_error *error);
int sge_read_access(struct cs_collection *collection, struct cs_error *error);
int sge_read_hosts(struct cs_collection *collection, struct cs_error *error);
int sge_read_jobs(struct cs_collection *collection, struct cs_error *error);

extern const struct cs_job_env sge_job_env;

/* commands.c */

extern const char *const sge_environment[];

void sge_start(struct cs_collection *collection, const char *name, const char *const *argv);
/* For queries that the result can do without, which time out before the others. */
struct cs_answer *sge_ask_optional(struct cs_collection *collection, const char *name,
                                   const char *const *argv);
struct cs_answer *sge_wait_optional(struct cs_collection *collection, const char *started);
/* Whether the command itself failed, whatever its output holds. */
bool sge_failed(const struct cs_answer *answer);
/* Whether asking again would be in vain: the command is not installed, or not allowed here. */
bool sge_fails_for_good(const struct cs_answer *answer);
/* Whether it names an object that an earlier command listed, and that has been deleted since. */
bool sge_names_a_deleted_object(const struct cs_answer *answer);
/* Warns that a failed command leaves `what` unknown. Unless it fails for good, the part is marked
 * incomplete, so that it is soon read again. */
void sge_do_without(struct cs_collection *collection, enum cs_part part, const char *what,
                    const struct cs_answer *answer);
/* qconf and qselect exit with 1 when there is nothing to list. */
bool sge_lists_nothing(const struct cs_answer *answer);
bool sge_means_nothing(const char *words); /* the complaint that goes with that */
/* One name a line, interned. Fails on a command that failed, and on half a line. */
int sge_read_names(struct cs_arena *arena, struct cs_answer *answer, struct cs_names *names,
                   struct cs_error *error);
/* Reports a record that cannot be read. */
void sge_warn_unreadable(struct cs_collection *collection, enum cs_part part,
                         const struct cs_answer *answer, unsigned long line, const char *why);

/* The path of a file in the cell's common directory. */
const char *sge_cell_file(struct cs_arena *arena, const char *name);

/* The options in qstat's files of defaults, which apply to our calls too. */
struct sge_defaults {
    bool grouping;     /* -g, which gives another document or a row per slot */
    bool queue_filter; /* -q */
    /* For messages, as "-l in ~/.sge_qstat": an option that leaves out queue instances, and one
     * that leaves out or misplaces jobs. NULL where there is none. */
    const char *hides_queues, *hides_jobs;
};

struct sge_defaults sge_read_defaults(struct cs_collection *collection);

/* `option` before each name, for as many as fit in one command. */
struct cs_names sge_object_options(struct cs_arena *arena, const char *option,
                                   struct cs_names names);
void sge_start_qconf(struct cs_collection *collection, const char *name, struct cs_names options);

#define SGE_QUOTAS "sge.quotas"
#define SGE_SCHEDULER_CONFIG "sge.scheduler-config"
#define SGE_RESERVATION_IDS "sge.reservation-ids"
#define SGE_ALL_JOBS "sge.jobs"
#define SGE_OWN_JOBS "sge.own-jobs"
#define SGE_ASKED_JOBS "sge.asked-jobs"
bool sge_lists_slots(const char *name); /* whether that list has a row for each slot */

const char *sge_viewer(const struct cs_collection *collection);
const char *sge_grants_query(const struct cs_collection *collection); /* the name of qselect -U */
/* The argument of -F, or NULL for all resources. */
const char *sge_qstat_resources(const struct cs_config_part *config);
void sge_start_access(struct cs_collection *collection);
void sge_start_reservations(struct cs_collection *collection);
void sge_start_listing(struct cs_collection *collection);
void sge_cancel_listing(struct cs_collection *collection);
/* Whether the complexes or queues differ from those that an earlier collection read. */
bool sge_config_has_changed(struct cs_collection *collection);
const char *sge_digest(struct cs_arena *arena, const char *text);
/* For a configuration that has projects, which the list is started too early to know of. */
void sge_restart_job_list(struct cs_collection *collection);

/* `users` and `states` are the values of -u and -s. */
void sge_start_job_list(struct cs_collection *collection, const char *name, const char *users,
                        const char *states);
/* In every state, and with their projects. */
void sge_start_extended_job_list(struct cs_collection *collection, const char *name,
                                 const char *users);

enum sge_records {
    SGE_EVERY_RECORD,
    SGE_RESERVING_RECORDS /* those of jobs without -R y may be left out */
};

/* `numbers` must not be empty. */
void sge_start_job_records(struct cs_collection *collection, const char *name,
                           struct cs_names numbers, enum sge_records which);

/* Takes environments, contexts, arguments and the like out of qstat -j -xml, in place. */
size_t sge_redact_job_records(char *out);

/* commands_batch.c: several queries in one qconf, which takes longer to start than to answer. */

struct sge_qconf_query {
    const char *name;
    struct cs_names options;
};

struct sge_qconf_batch {
    struct cs_collection *collection;
    const char *name;
    CS_LIST(struct sge_qconf_query) queries;
    size_t newer;         /* so many of the last are absent from older captures */
    bool gives_scheduler; /* it answers SGE_SCHEDULER_CONFIG too */
};

/* Leaves out a query without options. */
void sge_qconf_batch_add(struct sge_qconf_batch *batch, const char *name, struct cs_names options);
void sge_qconf_batch_start(const struct sge_qconf_batch *batch);
/* Waits, and files each query's part of the output under that query's name. If qconf complained or
 * the output is not as expected, it files none and gives false. */
bool sge_qconf_batch_wait(const struct sge_qconf_batch *batch);
/* The answers in a batch's output; none if qconf complained or it is cut off. */
struct cs_names sge_qconf_batch_split(struct cs_arena *arena, const struct cs_answer *answer);
/* Gives each query that has no answer yet a command of its own. */
void sge_qconf_batch_start_rest(const struct sge_qconf_batch *batch);
/* Ends those of its commands that have not been waited for. */
void sge_qconf_batch_cancel(const struct sge_qconf_batch *batch);

/* parse.c: values, and qconf's objects, which are runs of "key value" lines. */

/* Reads "3", "-2", "8.000000", "1.953T", "12:00:00", "TRUE", "infinity" or "4(GPU1 GPU2 ...)",
 * rounding down. What is left of a resource is negative after its capacity was lowered. */
bool sge_parse_amount(const char *text, int64_t *value);
/* The same as a quantity: CS_UNKNOWN for NULL or other text, and never below 0. */
int64_t sge_quantity(const char *text);
/* In CS_FRACTION_PARTS if `in_parts`. */
int64_t sge_scaled_quantity(const char *text, bool in_parts);
bool sge_looks_like_size(const char *text);
bool sge_looks_like_fraction(const char *text); /* as a DOUBLE is listed: "0.250000" */

/* Univa counts milliseconds since the epoch, and Open Cluster Scheduler microseconds. */
int64_t sge_epoch_seconds(int64_t time);

bool sge_is_none(const char *text); /* NULL, empty, or NONE in any case */
/* The items of a list with commas, blanks or both between them. */
struct cs_names sge_list(struct cs_arena *arena, const char *text);
/* The amount of `name` in "gpu=4,scratch=1000G", or CS_UNKNOWN. */
int64_t sge_capacity(const char *complex_values, const char *name);
int64_t sge_scaled_capacity(const char *complex_values, const char *name, bool in_parts);
/* How many tasks "7,43-100:3" stands for, or CS_UNKNOWN. */
int64_t sge_count_tasks(const char *text);
/* Whether two such lists have a task in common. NULL stands for all tasks. */
bool sge_tasks_meet(const char *a, const char *b);
bool sge_is_job_id(const char *text);

struct sge_state {
    enum cs_cause cause;
    const char *meaning; /* NULL for an open instance */
    bool yielding, orphaned;
};

struct sge_state sge_instance_state(const char *letters);
enum cs_job_state sge_job_state(const char *letters);

struct sge_lines {
    char *cursor;
    unsigned long number; /* of the line given last */
};

/* The next line that is not blank, trimmed, with folded lines joined; NULL at the end. */
char *sge_next_line(struct sge_lines *lines);

#define SGE_ACCESS_KEYS "user_lists xuser_lists projects xprojects"

struct sge_object_type {
    const char *kind;      /* of its records */
    const char *first_key; /* names the object; nothing else separates two */
    const char *last_key;  /* an object without it is cut off */
    const char *keys;      /* those worth keeping, between blanks; NULL: all */
};

/* Both append records to `into`, in `arena`, leaving out settings that are NONE. Neither looks at
 * the exit status. */
int sge_read_objects(struct cs_arena *arena, struct cs_answer *answer,
                     const struct sge_object_type *type, struct cs_config_part *into,
                     struct cs_error *error);
int sge_read_complexes(struct cs_arena *arena, struct cs_answer *answer,
                       struct cs_config_part *into, struct cs_error *error);

/* parse_xml.c: an XML answer as flat records. */

/* An element inside a record. */
struct sge_field {
    const char *tag;
    const char *text;         /* "" where there is none */
    const char *name, *extra; /* the attribute that names it, and the one that qualifies it */
    size_t depth;             /* 1: a child of the record */
};

/* Valid only during the call that it is passed to. */
struct sge_element {
    const char *name;    /* its own naming attribute, or NULL */
    const char *heading; /* the text of the <name> before it in the same parent, or NULL */
    unsigned long line;
    CS_LIST(struct sge_field) fields;
};

struct sge_document {
    const char *root, *record; /* element names */
    void (*visit)(void *context, const struct sge_element *element);
};

#define SGE_XML_PIECE_END ">" /* for cs_source_next_piece() */

/* `answer` is whole, or the first piece of one whose rest is then read as the command writes it.
 * Fails on a command that failed, on another kind of document, and on one that is cut off. */
int sge_xml_read(struct cs_source *source, const struct cs_answer *answer,
                 const struct sge_document *document, void *context, struct cs_error *error);
/* The text of the first child with this tag, or NULL. */
const char *sge_child(const struct sge_element *element, const char *tag);

/* Leaves records out of an XML answer, far faster than expat reads them. --why needs that for
 * one job among its owner's thousands. Grid Engine escapes every '<' in a value, so no user can
 * forge a tag. */
struct sge_xml_filter {
    const char *record; /* the name of the elements to judge; those inside one are part of it */
    const char *field;  /* the start tag of the value to judge by; a record without it stays */
    bool (*keeps)(const void *context, const char *value, size_t length);
    const void *context;
};

/* `to` has room for all of `from`, and may be the same. Gives the new length. */
size_t sge_xml_filter(char *to, const char *from, const struct sge_xml_filter *filter);

/* config_index.c: the configuration part, indexed for reading another part. */

/* The kinds of record in the configuration part. Their keys are qconf's. */
#define SGE_COMPLEX "complex"
#define SGE_QUEUE "queue"
#define SGE_HOST "host"
#define SGE_USERSET "access list"
#define SGE_CLUSTER "cluster"
#define SGE_SCHEDULER "scheduler"
#define SGE_CALENDAR "calendar"
#define SGE_PROJECT "project"
#define SGE_USER "user"
#define SGE_PROJECTS_READ "projects read" /* all of them, with the users' defaults */
#define SGE_DEFAULT_REQUESTS                                                                       \
    "default requests"                        /* its name is the text of the cell's sge_request    \
                                               */
#define SGE_DIGEST "digest"                   /* its name is that of qconf -sc -sq '*' */
#define SGE_GPU_CHOICE "GPU complex"          /* the one that the settings name, if any */
#define SGE_QSTAT_RESOURCES "shown resources" /* its name is the argument of qstat -F */
/* A key of a complex whose type qconf did not give, and whose amounts are listed with decimals. */
#define SGE_IN_FRACTIONS "in fractions"
/* A key of a host whose settings qconf did not give. */
#define SGE_UNREAD "unread"

struct sge_complex {
    const char *name;
    const char *type, *relation, *default_value; /* NULL where qconf is refused */
    bool consumable, forced, exclusive;
    bool is_fraction; /* a DOUBLE, so its amounts are in CS_FRACTION_PARTS */
    bool per_known;
    enum cs_per per; /* of a consumable */
};

struct sge_config {
    struct cs_arena *scratch;
    struct cs_arena *arena; /* of the part being read: results go here */
    const struct cs_config_part *part;
    bool qconf_refused;
    const char *gpu; /* the complex that counts GPUs, or NULL */
    /* By name; complexes by their shortcuts too. */
    struct cs_map complexes, queues, hosts, usersets, hostgroups, pes;
    struct cs_names queue_names, host_names, project_names;
    struct cs_names charged;                     /* the consumables that have a default */
    const struct cs_record *cluster, *scheduler; /* either may be NULL */
    const char *default_requests;                /* likewise */
    bool projects_read;
    struct cs_map overrides, rules, host_patterns; /* what has been worked out before */
    struct cs_pool requests;                       /* likewise */
};

/* For reading `part`, whose arena gets the results. */
void sge_config_open(struct sge_config *config, struct cs_collection *collection,
                     enum cs_part part);
/* The same once the collection is over, with all results in `arena`. */
void sge_config_of(struct sge_config *config, struct cs_arena *arena,
                   const struct cs_snapshot *snapshot);

/* Never NULL: of a complex that the configuration lacks, only the name is known. */
const struct sge_complex *sge_complex(struct sge_config *config, const char *name);
/* Where a complex stands among the usual names for memory: 1 is first, 0 is none of them. */
size_t sge_memory_rank(const char *name);

/* A queue's setting on one host, with overrides applied; NULL where it is NONE or not known. */
const char *sge_queue_setting(struct sge_config *config, const char *queue, const char *host,
                              const char *key);
/* Only after sge_config_open(). */
const char *sge_host_setting(const struct sge_config *config, const char *host, const char *key);

/* The names that a name, shell pattern or @hostgroup stands for, in the part's arena. The lists
 * are shared, so they must not grow. */
struct cs_names sge_matching(struct sge_config *config, struct cs_names names, const char *pattern);
struct cs_names sge_matching_hosts(struct sge_config *config, const char *pattern);

/* A queue's limits, apart from h_rt and h_vmem. They are mostly INFINITY. */
#define SGE_RARE_LIMITS                                                                            \
    "s_rt s_cpu h_cpu s_fsize h_fsize s_data h_data s_stack h_stack s_core h_core s_rss h_rss "    \
    "s_vmem"

/* Every queue has these, and none of them limits where a job can go. */
bool sge_is_queue_label(const char *name);
/* Every queue has these too, but the listing keeps only those that are not infinite. */
bool sge_is_queue_limit(const char *name);
/* Not kept among a host's resources: it has a field of its own, or is a seldom used measurement. */
bool sge_is_left_out(const char *name);

/* config_settings.c: the place of every key of a queue, the cluster and the scheduler. */

void sge_drop_harmless_settings(struct cs_config_part *config);
/* Fills what the model has fields for. */
void sge_apply_settings(struct cs_arena *arena, struct cs_config_part *config);
/* The settings that may keep a new job waiting in this queue, and are not evaluated. */
struct cs_names sge_doubtful_settings(struct sge_config *config, const char *queue);
bool sge_is_true(const struct cs_record *record, const char *key);

/* calendars.c */

/* When a calendar next closes its queues: 0 if not within two years, CS_UNKNOWN if it is NULL or
 * cannot be read. */
int64_t sge_next_closing(struct cs_arena *arena, struct cs_source *source,
                         const struct cs_record *calendar);

/* What an instance takes, and a request is. */
#define SGE_BATCH_JOBS "serial batch jobs"
#define SGE_INTERACTIVE_JOBS "interactive jobs"
#define SGE_CHECKPOINTING_JOBS "checkpointing jobs"
#define SGE_JOBS_WITH_CKPT "jobs with -ckpt " /* and the environment's name */

/* access_projects.c and access_formula.c */

void sge_read_projects(struct sge_config *config, struct cs_access_part *part);
/* What a quota such as "$num_proc*2" comes to on a host, or CS_UNKNOWN. */
int64_t sge_formula_on(struct sge_config *config, const char *formula, const char *host,
                       bool in_parts);

/* config_hostgroups.c, config_hosts.c and config_inferred.c */

/* From the groups' records into the configuration's `hostgroups`. */
void sge_resolve_hostgroups(struct cs_collection *collection, const struct cs_config_part *listed);
/* Into the configuration's records. Hosts that cannot be had are marked there, with a warning. */
int sge_read_host_config(struct cs_collection *collection, struct cs_names hosts,
                         struct cs_error *error);
/* Fills the configuration with what can be had where qconf is refused. */
int sge_infer_config(struct cs_collection *collection, struct cs_error *error);

/* access_rules.c: access lists as the model's rules, in the part's arena. */

/* Adds the user NAME, or the members of the access list @NAME. */
void sge_add_users(struct sge_config *config, struct cs_principals *who, const char *name);
void sge_add_principal(struct sge_config *config, struct cs_principals *who,
                       enum cs_principal_kind kind, const char *name);
/* Adds nothing where a rule denies nobody. */
void sge_add_rule(struct sge_config *config, struct cs_rules *rules, const char *label, bool deny,
                  struct cs_principals who);

/* From user_lists, xuser_lists, projects and xprojects. The lists are shared, and must not grow. */
struct cs_rules sge_record_rules(struct sge_config *config, const struct cs_record *record);
struct cs_rules sge_host_rules(struct sge_config *config, const char *host);
struct cs_rules sge_instance_rules(struct sge_config *config, const char *queue, const char *host);

/* For a queue instance that is newer than the configuration. */
struct cs_rules sge_unread_rules(struct sge_config *config, const char *queue);
/* Those of the global configuration and the global host, which hold for every queue. */
struct cs_rules sge_cluster_rules(struct sge_config *config);

/* hosts_listing.c: hosts and queue instances as qstat -f and qhost list them. */

/* Of a consumable, `text` is what is left. */
struct sge_value {
    const char *name, *text;
    bool consumable;
};

struct sge_values {
    struct sge_value *at;
    size_t count;
};

/* A queue instance. */
struct sge_row {
    const char *queue;
    const char *state, *type; /* letters; never NULL */
    const char *explanation;  /* of the state, or NULL */
    int64_t slots, used, reserved;
    bool from_qhost;          /* whose `reserved` counts future reservations too */
    bool unreadable;          /* some value could not be read */
    bool use_unread;          /* that value is `used`, which is then 0 */
    struct sge_values values; /* those set on the queue */
};

struct sge_listed_host {
    const char *name;
    double load;          /* negative: not known */
    int64_t slots;        /* the host's own capacity, or CS_UNLIMITED */
    bool unreadable;      /* it, or one of its rows */
    bool has_reservation; /* now or later */
    struct sge_values values;
    CS_LIST(struct sge_row) rows;
};

/* Lives in the collection's scratch arena. */
struct sge_listing {
    CS_LIST(struct sge_listed_host *) hosts;
    struct sge_values global;
    bool lacks_qhost;
};

/* With `warn`, what is amiss goes into the warnings of the hosts part. */
int sge_read_listing(struct cs_collection *collection, bool warn, struct sge_listing *listing,
                     struct cs_error *error);

const struct sge_value *sge_value_find(struct sge_values values, const char *name);

/* hosts_resources.c */

/* `capacities` is the complex_values of their level, or NULL. */
struct cs_resources sge_resources(struct sge_config *config, struct sge_values values,
                                  const char *capacities);
/* Whether a job holds these values' exclusive resource, given that something runs there. */
bool sge_held_exclusively(struct sge_config *config, struct sge_values values,
                          const char *capacities);

void sge_fill_gpus(struct sge_config *config, const struct sge_listed_host *listed,
                   struct cs_host *host);
void sge_fill_memory(struct sge_config *config, const struct sge_listed_host *listed,
                     struct cs_host *host);
/* The quantity called `name`, or CS_UNKNOWN. */
int64_t sge_value_quantity(struct sge_values values, const char *name);

/* reservations.c */

/* What active reservations hold. */
struct sge_hold {
    int64_t slots; /* of a queue instance */
    int64_t gpus;  /* of a host */
    bool whole_host;
};

/* Adds them to the hosts part, and maps "host" and "queue@host" to struct sge_hold in `holds`. */
int sge_read_reservations(struct cs_collection *collection, struct sge_config *config,
                          struct cs_map *holds, struct cs_error *error);

/* Starts the second qrstat early, if the first has ended. */
void sge_start_reservation_details(struct cs_collection *collection);

/* queues.c, for hosts.c */

struct sge_subordination {
    const char *over, *under; /* queues */
};

struct sge_hosts {
    struct sge_config config;
    struct cs_hosts_part *part;
    struct sge_listing listing;
    struct cs_source *source;
    struct cs_map queues, holds;
    struct cs_map kinds, closings;  /* what has been worked out before */
    struct cs_map configured_hosts; /* see sge_index_hosts() */
    bool saw_newcomer;              /* a host or queue instance that the configuration lacks */
    struct cs_rules cluster_rules;
    CS_LIST(struct sge_subordination) subordinations;
};

/* Maps each host's name, in lower case and without its domain. */
void sge_index_hosts(struct sge_config *config, struct cs_map *index, struct cs_names hosts);
int64_t sge_idle_reserved(const struct sge_row *row); /* slots */
/* Adds the row's queue too, if it is new. `host_room` is the slots that the host has left. */
void sge_add_instance(struct sge_hosts *reading, const struct sge_listed_host *listed,
                      struct cs_host *host, const struct sge_row *row, int64_t host_room);
/* After the last instance: tells each subordinate queue which queues it yields to. */
void sge_link_queues(struct sge_hosts *reading);

#endif
