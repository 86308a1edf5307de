/* What a scheduler said, in parts that are collected, aged and stored separately. A part's arena
 * owns all that is in it, and a part refers to another only by name. Read-only once built. */
#ifndef CLUSTERSTAT_MODEL_SNAPSHOT_H
#define CLUSTERSTAT_MODEL_SNAPSHOT_H

#include "clusterstat/model/hosts.h"
#include "clusterstat/model/jobs.h"

#define CS_MAX_JOBS 5000000

enum cs_part {
    CS_CONFIG, /* changes slowly; the others are read with its help */
    CS_ACCESS, /* changes slowly */
    CS_HOSTS,
    CS_JOB_LIST,
    CS_PART_COUNT
};

#define CS_PART_BIT(part) (1U << (part))
#define CS_ALL_PARTS (CS_PART_BIT(CS_PART_COUNT) - 1)

struct cs_hostgroup {
    const char *name;
    struct cs_names hosts; /* with nested groups resolved */
};

enum cs_allocation_rule {
    CS_ALLOCATE_UNKNOWN,
    CS_ALLOCATE_ONE_HOST,
    CS_ALLOCATE_ANYWHERE,
    CS_ALLOCATE_FIXED, /* `per_host` slots on each host */
    CS_ALLOCATION_RULE_COUNT
};

/* A parallel environment. */
struct cs_pe {
    const char *name;
    enum cs_allocation_rule rule;
    int64_t per_host;
    int64_t slots; /* that all its jobs may hold together */
    struct cs_rules access;
};

struct cs_setting {
    const char *key, *value;
};

/* Configuration that only the backend understands, kept for when it reads the other parts. */
struct cs_record {
    const char *kind, *name;
    CS_LIST(struct cs_setting) settings;
};

/* How the scheduler works through its line of waiting jobs, in order of tier and priority. It
 * starts jobs until one lacks room, and that one stops all behind it that could use its queue's
 * hosts. A backfill pass then keeps whole hosts for each job that lacks room, and starts any that
 * fits around those. A count is 0 where there is no limit. */
struct cs_scheduling {
    bool is_known; /* else the rest says nothing, and a place in line is not worked out */
    bool backfills;
    bool marks_busy_hosts; /* `promised_to` is set for a plan even on a host that has jobs */
    int64_t window;        /* seconds ahead for which it keeps hosts */
    int64_t resolution;    /* seconds; the steps in which it plans */
    int64_t depth, user_depth, queue_depth, user_queue_depth, account_depth; /* jobs in one pass */
    int64_t array_depth;    /* tasks of one array */
    int64_t queue_plans;    /* jobs of one queue for which it keeps hosts */
    int64_t least_priority; /* of a job for which it keeps hosts */
    int64_t least_wait;     /* likewise, in seconds */
    /* These hold whether or not `is_known`. */
    int64_t assumed_time; /* seconds that it plans for a job with no time limit; 0: its queue's */
    bool passes_over;     /* a job that lacks room stops none behind it, unless it reserves */
};

struct cs_config_part {
    const char *cluster, *version; /* NULL: not known */
    bool has_pes;                  /* the scheduler has the notion, even if none could be read */
    bool hostgroups_hidden;        /* it has hostgroups, which could not be read */
    bool user_lists_hidden;        /* likewise */
    bool queue_rules_hidden;       /* which hosts, PEs and forced resources a queue has */
    /* The scheduler's words, where they are not "queue", and "core" and "slot"; else NULL. */
    const char *queue_noun, *core_noun;
    /* What may refuse or change any new job, and cannot be asked: "the site's JSV"; or NULL. */
    const char *unseen_filter;
    CS_LIST(struct cs_hostgroup) hostgroups;
    CS_LIST(struct cs_user_list) user_lists;
    CS_LIST(struct cs_pe) pes;
    CS_LIST(struct cs_record) records;
    struct cs_scheduling scheduling;
};

struct cs_access_part {
    bool accounts_required;   /* a job needs a membership */
    bool accounts_hidden;     /* a user without a membership here may have one all the same */
    bool accounts_by_rule;    /* each account tells who its members are, and there is no QOS */
    const char *account_noun; /* the scheduler's word for one; NULL: "account" */
    CS_LIST(struct cs_account) accounts;
    CS_LIST(struct cs_membership) memberships;
    CS_LIST(struct cs_qos) qos;
    bool limits_hidden;      /* there may be others */
    bool only_shared_hidden; /* those hidden are only the limits that an account's users share */
    struct cs_limits limits;
    /* The CS_GRANT principals that `grantee` holds, sorted. For anyone else they are unknown. */
    const char *grantee;
    struct cs_names grants;
};

static inline const char *cs_account_noun(const struct cs_access_part *access)
{
    return access->account_noun ? access->account_noun : "account";
}

/* The one reason for being stale that is no failure. */
#define CS_BEING_REFRESHED "a refresh is under way"

struct cs_part_info {
    struct cs_arena *arena; /* NULL: the part is absent, and its data zeroed */
    int64_t taken_at;
    int64_t stored_at;     /* when its last command had ended; 0 outside a cache */
    const char *collector; /* the user who asked */
    /* Why another user might have been told something else, or NULL: "PrivateData=jobs".
     * Such a part is never shared. */
    const char *restricted;
    const char *stale; /* why it is older than it should be, or NULL */
    bool incomplete; /* a query failed, so something in it is unknown, and it is soon read again */
    struct cs_names warnings;
};

struct cs_snapshot {
    const char *scheduler;       /* static: "slurm" */
    const char *scheduler_title; /* static: "Slurm" */
    struct cs_part_info info[CS_PART_COUNT];
    struct cs_config_part config;
    struct cs_access_part access;
    struct cs_hosts_part hosts;
    struct cs_jobs_part jobs;
};

/* The scheduler's own words, for all that people read. Each takes an "s" for its plural. */
static inline const char *cs_queue_noun(const struct cs_snapshot *snapshot)
{
    return snapshot->config.queue_noun ? snapshot->config.queue_noun : "queue";
}

static inline const char *cs_core_noun(const struct cs_snapshot *snapshot)
{
    return snapshot->config.core_noun ? snapshot->config.core_noun : "core";
}

static inline const char *cs_slot_noun(const struct cs_snapshot *snapshot)
{
    return snapshot->config.core_noun ? snapshot->config.core_noun : "slot";
}

struct cs_snapshot *cs_snapshot_new(void);
void cs_snapshot_free(struct cs_snapshot *snapshot); /* takes NULL */

const char *cs_part_name(enum cs_part part);
size_t cs_part_offset(enum cs_part part); /* of its data in a cs_snapshot */
bool cs_snapshot_has(const struct cs_snapshot *snapshot, enum cs_part part);
/* Of the parts that change by the minute, the older one's time. */
int64_t cs_snapshot_taken_at(const struct cs_snapshot *snapshot);
/* Whether the job list holds all of this user's jobs or, for NULL, everyone's. */
bool cs_jobs_visible(const struct cs_snapshot *snapshot, const char *user);
/* Replaces a part with an empty one, and gives its arena. */
struct cs_arena *cs_part_begin(struct cs_snapshot *snapshot, enum cs_part part);
void cs_part_drop(struct cs_snapshot *snapshot, enum cs_part part);
/* Replaces a part with that of another snapshot, which loses it. */
void cs_part_move(struct cs_snapshot *to, struct cs_snapshot *from, enum cs_part part);
/* Repeats are dropped, and past twenty the rest are only announced. */
void cs_part_warn(struct cs_snapshot *snapshot, enum cs_part part, const char *format, ...)
    CS_PRINTF(3, 4);
/* Warns "WHAT could not be read: WHY", and marks the part incomplete. */
void cs_part_lacks(struct cs_snapshot *snapshot, enum cs_part part, const char *what,
                   const char *why);

/* Linear searches. NULL where there is none; cs_record_get() takes a NULL record. */
const struct cs_record *cs_record_find(const struct cs_config_part *config, const char *kind,
                                       const char *name);
const char *cs_record_get(const struct cs_record *record, const char *key);
/* These intern their strings. The record's address holds until the next is added. */
struct cs_record *cs_record_add(struct cs_arena *arena, struct cs_config_part *config,
                                const char *kind, const char *name);
void cs_record_set(struct cs_arena *arena, struct cs_record *record, const char *key,
                   const char *value);

#endif
