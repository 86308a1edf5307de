/* What the Slurm backend's files share. jobs.h has the rest, which is about jobs. */
#ifndef CLUSTERSTAT_SLURM_H
#define CLUSTERSTAT_SLURM_H

#include "clusterstat/backend/shared.h"

/* The parts of a snapshot, and what a running job is told. */

int slurm_read_access(struct cs_collection *collection, struct cs_error *error);
int slurm_read_hosts(struct cs_collection *collection, struct cs_error *error);
int slurm_read_jobs(struct cs_collection *collection, struct cs_error *error);
int slurm_read_config(struct cs_collection *collection, struct cs_error *error);
extern const struct cs_job_env slurm_job_env;

/* config.c */

/* The settings of slurm.conf that decide how the other answers are read. */
struct slurm_config {
    int release;            /* 2205 for 22.05; 0 if the version cannot be read */
    bool schedules_memory;  /* else AllocMem limits nothing */
    bool has_gpus;          /* GresTypes lists them */
    bool accounts_for_gpus; /* TRES lists mention them */
    bool has_accounting, enforces_associations, enforces_limits, enforces_qos;
    bool enforces_safe; /* a budget must cover a job to its end */
    bool preempts_by_partition, preempts_by_qos;
    int64_t default_memory_per_core; /* may be CS_UNKNOWN */
    bool hides_hosts, hides_reservations, hides_jobs, hides_usage;
    const char *private_data; /* "PrivateData=jobs,usage" */
};

/* The release from which squeue has an Exclusive column, and OverSubscribe no longer tells. */
#define SLURM_EXCLUSIVE_COLUMN_RELEASE 2605

/* The release from which a QOS's run-minutes per user and per account are enforced. */
#define SLURM_OWN_RUN_MINUTES_RELEASE 2405

/* Reads `scontrol show config`, and leaves the answer whole. */
int slurm_parse_config(struct cs_arena *arena, const struct cs_answer *answer,
                       struct cs_config_part *config, struct cs_error *error);
struct slurm_config slurm_config_of(struct cs_arena *arena, const struct cs_config_part *part);
/* A value of `scontrol show config`, or NULL if it is absent or not set. */
const char *slurm_setting(const struct cs_config_part *config, const char *key);
/* In a list such as "bf_continue,bf_window=2880", in any case: where the value of `name` starts,
 * or its end if it has none. NULL if it is not there, or the list is NULL. */
const char *slurm_option(const char *list, const char *name);
/* Marks a part as not to be shared. Returns whether the caller may have been told less than all. */
bool slurm_restrict(struct cs_collection *collection, enum cs_part part,
                    const struct slurm_config *config);

/* config_settings.c: the place of every setting and flag. */

/* Gives a new job what the site's other settings mean for it in a partition: conditions, mostly.
 * `named` are all the partitions that it is submitted to. */
void slurm_apply_settings(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                          const struct cs_queue *queue, struct cs_names named,
                          struct cs_request *request);
/* The first of the flags that is neither modelled nor harmless, or NULL. */
const char *slurm_doubtful_qos_flag(struct cs_names flags);
const char *slurm_doubtful_reservation_flag(struct cs_names flags);

/* config_priority.c */

/* Turns the priorities of memberships and QOS, as Slurm lists them, into what they add to a job's.
 */
void slurm_weigh_priorities(struct cs_snapshot *snapshot);
/* What the request's size and partition add to its priority. */
int64_t slurm_request_priority(const struct cs_snapshot *snapshot, const struct cs_queue *queue,
                               const struct cs_request *request);

/* config_cluster.c: which of the clusters that slurmdbd knows the commands go to. */

#define SLURM_CLUSTER_VARIABLE "SLURM_CLUSTERS"

/* For every query's environment. It holds for the whole process, as the environment does. */
extern char slurm_cluster_setting[];

int slurm_choose_cluster(const char *name, struct cs_error *error); /* see cs_backend */
/* Fails if the configuration is not the chosen cluster's. Otherwise notes the choice in it. */
int slurm_confirm_cluster(struct cs_arena *arena, struct cs_config_part *config,
                          struct cs_error *error);
/* For a failed answer of `scontrol show config`: adds the chosen cluster to the error. Gives -1. */
int slurm_blame_cluster(const struct cs_answer *answer, struct cs_error *error);
/* Warns which cluster is shown, if the variable names several. */
void slurm_warn_of_clusters(struct cs_snapshot *snapshot);
/* "--clusters=NAME" where a cluster was chosen, else NULL. */
const char *slurm_cluster_option(struct cs_arena *arena, const struct cs_config_part *config);

/* commands.c */

extern const struct cs_query slurm_topology_query;
extern const struct cs_query slurm_config_query, slurm_partitions_query, slurm_reservations_query,
    slurm_licences_query, slurm_node_names_query, slurm_cloud_nodes_query, slurm_associations_query,
    slurm_members_query, slurm_database_config_query;
const struct cs_query *slurm_qos_query(const struct slurm_config *config);

/* These may hold the source's token, and live in the collection's scratch arena. */
const struct cs_query *slurm_nodes_query(struct cs_collection *collection);
const struct cs_query *slurm_jobs_query(struct cs_collection *collection,
                                        const struct slurm_config *config);
const struct cs_query *slurm_one_job_query(struct cs_collection *collection, const char *number);
/* A filter is an option such as --jobs=1,2 or --user=NAME. NULL leaves nothing out. */
const struct cs_query *slurm_details_query(struct cs_collection *collection,
                                           const struct slurm_config *config, const char *name,
                                           const char *filter);
const struct cs_query *slurm_excluded_query(struct cs_collection *collection, const char *filter);
const struct cs_query *slurm_priorities_query(struct cs_collection *collection, const char *filter);
const struct cs_query *slurm_history_query(struct cs_collection *collection,
                                           const struct slurm_config *config, const char *filter);
/* "--user=CALLER" where slurm.conf hides other users' jobs, which slurmdbd may not; else NULL. */
const char *slurm_privacy_filter(struct cs_collection *collection,
                                 const struct slurm_config *config);
/* "--jobs=1,2", or NULL for more numbers than one argument should hold. */
const char *slurm_jobs_filter(struct cs_arena *arena, struct cs_names numbers);

/* For names that one command listed and another has no record of. The first time, it has the part
 * read again, and gives false. After that it gives true, unless one of the names was missing before
 * too: then the output is cut off, and the cluster has not just changed. */
bool slurm_is_change(struct cs_collection *collection, struct cs_names missing);

#define SLURM_DBD_SETTINGS_HEADING "SlurmDBD configuration"

/* parse.c: `scontrol -o` prints a record per line, of Key=value pairs that are not quoted. */

struct slurm_field {
    const char *key;
    char *value;
};

struct slurm_records {
    struct cs_collection *collection;
    enum cs_part part; /* the one that gets the warnings */
    const char *command;
    char *cursor;
    size_t line_number;

    /* The current line. A value runs up to the next key, and a key may repeat. */
    CS_LIST(struct slurm_field) fields;
    size_t field_capacity;
    const char *heading; /* the text before the first key, perhaps empty */
    /* The rest of the line from Reason=, Comment= or Extra=, or NULL. It is free text, in which
     * nothing counts as a key. */
    char *remarks;
    /* An earlier comment may have held a newline, so this line may be the rest of it. A reader
     * that knows better clears this. */
    bool after_comment;
    bool has_comment;
};

/* Runs the query, and fails if it did or if its output stops in mid-line or is empty.
 * The answer is left whole. */
int slurm_open(struct slurm_records *records, struct cs_collection *collection, enum cs_part part,
               const struct cs_query *query, struct cs_error *error);
/* The same for a query that the hosts part can do without. On failure it warns that `what` could
 * not be read, and gives false. */
bool slurm_open_optional(struct cs_collection *collection, struct slurm_records *records,
                         const struct cs_query *query, const char *what);
/* Moves to the next line that is not blank. */
bool slurm_next(struct slurm_records *records);
/* The value of the line's first key if that is `key`, else NULL. */
const char *slurm_record_name(const struct slurm_records *records, const char *key);
/* The value of the first `key`, or NULL if there is none or its value is empty, (null) or N/A. */
char *slurm_get(const struct slurm_records *records, const char *key);
/* Warns, with the command and the line. */
void slurm_complain(const struct slurm_records *records, const char *format, ...) CS_PRINTF(2, 3);
/* The same for a value that is absent or cannot be read. Returns false. */
bool slurm_bad_value(const struct slurm_records *records, const char *key);

/* Values, in squeue's output too. All take NULL. */
bool slurm_is_nothing(const char *text);
int64_t slurm_time(struct cs_source *source, const char *text); /* 0: none */
int64_t slurm_duration(const char *text); /* may be CS_UNKNOWN or CS_UNLIMITED */
/* The amount of `name` in a list such as cpu=4,mem=62.50G,gres/gpu=2, or CS_UNKNOWN. */
int64_t slurm_tres(const char *list, const char *name);

/* gpu:a100:4(IDX:0-3), gres/gpu:a100=4, scratch:ssd:no_consume:4G, matlab */
struct slurm_gres {
    const char *name;
    const char *type;   /* NULL: none */
    int64_t count;      /* 1 where none is written */
    const char *amount; /* the count as written */
    const char *detail; /* what follows the opening parenthesis, or NULL */
    bool is_size, no_consume;
};

struct slurm_gres_list {
    struct slurm_gres *at;
    size_t count;
};

#define SLURM_MAX_GRES 256

/* Reads a list of up to SLURM_MAX_GRES; `text` may be NULL. The strings are copies in `arena`. */
bool slurm_parse_gres(struct cs_arena *arena, const char *text, struct slurm_gres_list *list);
/* "name" or "name:type", interned: what the model calls the resource. */
const char *slurm_gres_name(struct cs_arena *arena, const struct slurm_gres *gres);

#define SLURM_MOST_TASKS 4000001 /* the highest MaxArraySize */

/* A job's id as users write it: 47, 9_4, 9_[4-20%3], 10+1. */
struct slurm_id {
    int64_t number;
    const char *tasks; /* where its list of tasks starts, or NULL */
    int64_t component; /* or CS_UNKNOWN */
};

bool slurm_parse_id(const char *text, struct slurm_id *id);
bool slurm_is_job_id(const char *text);

/* access_database.c: what only slurmdbd tells. Many sites keep sacctmgr from their users, so
 * all of it is optional, and what could not be read stays unknown. */

struct slurm_qos {
    struct cs_qos model;  /* but for its priority; its lists are in the access part's arena */
    bool is_relative;     /* its limits on TRES are percentages here, though not in assoc_mgr */
    struct cs_map limits; /* those per user and per account that are set, by assoc_mgr's keys */
};

/* In the collection's scratch arena. */
struct slurm_database {
    struct cs_map qos;     /* struct slurm_qos, by name */
    struct cs_map members; /* private */
    const char *root_default_qos;
    bool lacks_qos; /* that query failed */
};

/* slurmdbd.conf's PrivateData in the output of `sacctmgr show config`, which is cut up; or NULL. */
const char *slurm_database_private_data(char *cursor);
/* Also marks the access part as incomplete or restricted, where it is. */
struct slurm_database slurm_read_database(struct cs_collection *collection,
                                          const struct slurm_config *config);
/* Fills in the membership's QOS. `every_qos` is all that exist; `enforced` whether a job is held
 * to those of its association. */
void slurm_give_qos(struct cs_collection *collection, const struct slurm_database *database,
                    struct cs_names every_qos, bool enforced, struct cs_membership *membership);

/* access_limits.c */

/* Of limits of one kind, the first that is set in this order is the only one to apply. */
enum slurm_rank {
    RANK_OVERRIDING_QOS, /* a job's, with the flag OverPartQOS */
    RANK_PARTITION_QOS,
    RANK_JOB_QOS,
    RANK_ANY_QOS, /* of a limit that only puts those of associations aside */
    RANK_USER_IN_PARTITION,
    RANK_USER,
    RANK_ROOT_ACCOUNT = 1000 /* each level below it has one less */
};

/* Whose limits the current record holds. */
struct slurm_holder {
    const char *label; /* "QOS fewcpus" */
    struct cs_rules who;
    struct cs_names queues;
    int64_t rank;
    bool is_account, is_qos;
    const struct slurm_qos *in_database; /* may be NULL */
    /* An association repeats the Max limits that it inherits. These are an account's, as int64_t
     * by the limit's set: the first is filled for an account, and either may be NULL. */
    struct cs_map *passes_down;
    const struct cs_map *inherits;
};

void slurm_read_limits(const struct slurm_records *records, const struct slurm_config *config,
                       const struct slurm_holder *holder);
/* What the model calls a TRES. It may be `tres` itself, or a part of it. */
const char *slurm_resource_of(struct cs_arena *arena, const char *tres);

/* The readers of the hosts part. */

struct slurm_partition {
    size_t queue;        /* its index in the hosts part */
    enum cs_cause cause; /* of its instances */
    const char *detail;
    int64_t cores_per_node, cores_per_socket; /* may be CS_UNLIMITED */
};

struct slurm_node {
    size_t host;          /* its index in the hosts part */
    bool doubtful;        /* its record may be part of another node's comment */
    bool marked_reserved; /* by its state, and no reservation that we can see explains it yet */
};

struct slurm_hosts {
    struct cs_collection *collection;
    struct cs_arena *arena, *scratch;
    struct cs_hosts_part *part;
    struct slurm_config config;

    struct cs_map partitions; /* struct slurm_partition, by name */
    struct cs_map nodes;      /* struct slurm_node, by name */
    /* The nodes that partitions list, once each; the map has the same names. */
    struct cs_names members;
    struct cs_map is_member;
    /* Lines that did not even give a name, each of which may stand for a record. */
    size_t lost_partitions, lost_nodes;
};

/* queues.c: a value of `scontrol show partition`, or NULL if it is absent or not set. */
const char *slurm_partition_setting(const struct cs_queue *queue, const char *key);

/* access_partition.c: a partition's billing, preemption and refusals, once its terms are read. */
void slurm_read_partition_policy(struct slurm_hosts *hosts, struct cs_queue *queue);
/* Of the partitions that a new job names, those whose refusal would stop it in the others. */
struct cs_names slurm_partitions_that_bind(struct cs_arena *arena,
                                           const struct cs_snapshot *snapshot,
                                           struct cs_names named, const struct cs_request *request);

/* The first runs before the nodes are read, and the other two after. */
int slurm_read_partitions(struct slurm_hosts *hosts, struct cs_error *error);
void slurm_read_reservations(struct slurm_hosts *hosts);
void slurm_find_preemptors(struct slurm_hosts *hosts);

/* Gives a host its instance of a partition. Fails if the partition had no record. */
int slurm_join_partition(struct slurm_hosts *hosts, struct cs_host *host, const char *name,
                         struct cs_error *error);
/* Fills a host from the current record. Returns whether its state marks it as reserved. */
bool slurm_fill_host(struct slurm_hosts *hosts, const struct slurm_records *records,
                     struct cs_host *host);
/* Does nothing if the host is already closed for a graver cause. */
void slurm_close_host(struct cs_host *host, enum cs_cause cause, const char *detail);

/* The resource that --tmp asks for. */
#define SLURM_TMP_DISK "TmpDisk"

/* Gives a host its GPUs and other resources. `used` is NULL where the scheduler did not say. */
void slurm_add_gres(struct cs_arena *arena, struct cs_host *host, struct slurm_gres_list offered,
                    const struct slurm_gres_list *used, bool shards_span_cards);

/* hosts_topology.c: gives the hosts their islands, where switches are not all connected. */
void slurm_read_topology(struct slurm_hosts *hosts);

#endif
