/* A trial tests one request against one queue, PE and association. Each stage counts how many tasks
 * every host could take, and passes if they add up to the job. */
#ifndef CLUSTERSTAT_MATCH_TRIAL_H
#define CLUSTERSTAT_MATCH_TRIAL_H

#include "clusterstat/access/limit_use.h"
#include "clusterstat/match/match.h"
#include "clusterstat/model/words.h"
#include "clusterstat/occupancy/host_jobs.h"
#include "placement.h"

/* Something that will take a host. */
struct cs_claim {
    int64_t at;
    int64_t cores;                            /* CS_UNLIMITED: all */
    const struct cs_reservation *reservation; /* or else a plan for: */
    const struct cs_job *job;
    bool inferred;
};

/* Where a job stands in line for one of its queues. */
struct cs_turn {
    const struct cs_job *job; /* NULL: a new one */
    const struct cs_queue *queue;
    const char *user, *account;
    double priority;
    int64_t submitted;
    bool has_others; /* the job has turns in other queues too */
};

struct cs_member {
    const struct cs_host_use *use;
    const struct cs_instance *instance;
};

/* What all trials on one occupancy share. */
struct cs_matcher {
    struct cs_arena *arena;
    const struct cs_occupancy *occupancy;
    CS_LIST(struct cs_claim) *claims;          /* by host */
    CS_LIST(struct cs_member) *members;        /* by queue */
    struct cs_host_jobs host_jobs;             /* empty until it is needed */
    CS_LIST(int64_t) ends;                     /* of the hosts' jobs, in order */
    struct cs_candidate *candidates, **chosen; /* room for the current trial's */
    struct cs_line *line; /* NULL until a request has room, so that the line matters */
    struct cs_map limits, pe_use, listed_blockers;
};

static inline const struct cs_host_jobs *cs_matcher_host_jobs(struct cs_matcher *matcher)
{
    if (!matcher->host_jobs.by_host)
        matcher->host_jobs = cs_host_jobs_of(matcher->arena, matcher->occupancy);
    return &matcher->host_jobs;
}

struct cs_applicant {
    const struct cs_credentials *credentials;
    const struct cs_job *job;       /* NULL: a new one */
    bool enters;                    /* it has yet to be admitted to the queue */
    bool is_routed;                 /* and comes from a routing queue */
    bool runnable;                  /* the scheduler vouches for the rules that we cannot see */
    const struct cs_ruling *ruling; /* its own match of this very request; may be NULL */
    bool brief;                     /* only the verdict and the hosts matter */
    bool plans; /* it is the next job in the plan, so all that the plan has is ahead of it */
    /* Short cuts, under which only some verdicts hold. */
    bool with_room; /* pass over hosts that plainly lack room: it is right about CS_NOW */
    bool few_hosts; /* stop at a few dozen: all would do no worse, unless a limit is per node */
};

struct cs_trial {
    struct cs_matcher *matcher;
    struct cs_arena *arena;
    const struct cs_occupancy *occupancy;
    const struct cs_applicant *applicant;
    const struct cs_request *request;
    const struct cs_queue_use *queue;
    const struct cs_association *association;
    const char *pe_name;
    const struct cs_pe *pe; /* NULL where there is none, or it is hidden */
    const struct cs_reservation *reservation;

    const struct cs_qos *qos;                 /* its association's; may be NULL */
    int64_t time_limit, max_nodes, min_nodes; /* its queue's, unless its QOS lifts them */
    struct cs_shape shape;
    struct cs_candidates candidates;
    struct cs_chosen chosen;

    bool is_in_line; /* the scheduler's line is known, and bears on it; else these are not set */
    struct cs_turn turn;
    bool is_reached; /* by backfill */
    int64_t time_in_line;

    struct cs_match match;
    bool breaks_rule; /* it is impossible whatever hosts the queue has */
    bool breaks_time; /* the rule is its queue's time limit */
    int progress;     /* how far an impossible request got, to pick the queue that was meant */
};

static inline const char *cs_trial_worded(const struct cs_trial *trial, const char *text)
{
    return cs_worded(trial->arena, trial->occupancy->snapshot, text);
}

/* route.c: a new job in the first destination of a routing queue that takes it. */
struct cs_match cs_match_routed(struct cs_matcher *matcher, struct cs_arena *arena,
                                struct cs_applicant applicant, const struct cs_fit *route);
/* parts.c: as cs_match_request(), but it heeds the request's `parts` and `grouped_by`. */
struct cs_match cs_match_parts(struct cs_matcher *matcher, struct cs_arena *arena,
                               const struct cs_applicant *applicant,
                               const struct cs_request *request);
/* plan.c: as cs_match_parts(), but `now` also means that no job ahead stands in its way. */
struct cs_match cs_match_in_line(struct cs_matcher *matcher, struct cs_arena *arena,
                                 const struct cs_applicant *applicant,
                                 const struct cs_request *request);
/* The best outcome over the request's queues, their PEs and the applicant's associations. */
struct cs_match cs_match_request(struct cs_matcher *matcher, struct cs_arena *arena,
                                 const struct cs_applicant *applicant,
                                 const struct cs_request *request);
void cs_match_make_unknown(struct cs_arena *arena, struct cs_match *match,
                           const char *unknown_reason);
/* Negative if `a` is the better. */
int cs_match_compare(const struct cs_match *a, const struct cs_match *b);

/* short_reason.c: whether a row of the job list needs somebody to act, or can never run. */
bool cs_listed_is_stuck(struct cs_matcher *matcher, const struct cs_job *job);

/* ruling.c: for an applicant with a ruling, once the trial has run. */
void cs_trial_heed_ruling(struct cs_trial *trial);
/* Whether the applicant has a ruling that makes up for what was not evaluated. */
bool cs_ruling_settles(const struct cs_applicant *applicant, const struct cs_match *match);

/* funnel.c */
enum {
    CS_PROGRESS_STAGES = 30 /* of a trial whose hosts could hold the job; its stage adds to that */
};
void cs_trial_run(struct cs_trial *trial);
/* Its first steps. This one is false, with a blocker, if no hosts could ever hold the job. */
bool cs_trial_begin(struct cs_trial *trial);
/* Makes each host's offers. CS_STAGE_ALLOWED if all stages before it pass; `chosen` is then set. */
enum cs_stage cs_trial_first_failing_stage(struct cs_trial *trial);

/* blockers.c */
/* Inserts so that the blocker that matters most stays first. */
void cs_blockers_add(struct cs_arena *arena, struct cs_blockers *blockers,
                     struct cs_blocker blocker);
struct cs_blocker *cs_trial_block(struct cs_trial *trial, enum cs_blocker_kind kind,
                                  enum cs_verdict verdict, const char *format, ...) CS_PRINTF(4, 5);
void cs_blocker_quantify(struct cs_blocker *blocker, const char *topic, int64_t need, int64_t have);

/* A blocker's figures are whole, and rounded so that what lacks still does. */
static inline int64_t cs_whole_supply(bool is_fraction, int64_t amount)
{
    return is_fraction && amount > 0 ? amount / CS_FRACTION_PARTS : amount;
}

static inline int64_t cs_whole_need(bool is_fraction, int64_t amount)
{
    return is_fraction ? cs_whole_supply(true, cs_sum(amount, CS_FRACTION_PARTS - 1)) : amount;
}

/* shape.c */
/* What all of a request's `parts` ask for together. */
struct cs_held cs_sum_of_parts(const struct cs_request *request);
void cs_trial_settle_shape(struct cs_trial *trial);
/* False, with a blocker, if the queue or PE takes no job of that shape. */
bool cs_trial_check_shape(struct cs_trial *trial);

/* eligibility.c: finds the hosts of the right kind. False, with a blocker, if there is none. */
bool cs_trial_find_candidates(struct cs_trial *trial);
bool cs_features_match(const char *expression, struct cs_names features);

/* supply.c: fills a candidate's `ever` and `now`. */
void cs_trial_supply(const struct cs_trial *trial, struct cs_candidate *candidate);
bool cs_trial_plainly_lacks_room(const struct cs_trial *trial, const struct cs_host_use *use);

static inline bool cs_trial_place(struct cs_trial *trial, enum cs_stage stage, bool surely)
{
    return cs_place(&trial->shape, trial->candidates, stage, surely, &trial->chosen);
}

/* shortage.c: blockers for what is lacking, for ever or now; and the hosts that lack least. */
void cs_trial_explain_shortage(struct cs_trial *trial, bool for_ever);
void cs_trial_find_closest(struct cs_trial *trial);

/* limits.c: limits, PE slots and pools, for the placement at `stage`. */
void cs_trial_check_limits(struct cs_trial *trial, enum cs_stage stage);

/* limit_verdict.c: gives a blocker, or a caveat, if `need` and the load are too much for it. */
void cs_trial_judge_limit(struct cs_trial *trial, const struct cs_limit *limit, int64_t need,
                          const struct cs_limit_load *load);

/* terms.c: what a job's QOS and account, and its other queues, mean for it. */
/* Sets the trial's `qos` and the limits of its queue that hold for it. */
void cs_trial_settle_terms(struct cs_trial *trial);
/* The seconds that it needs, which are fewer than its limit where the scheduler may cut that. */
int64_t cs_trial_time_needed(const struct cs_trial *trial);
void cs_trial_check_terms(struct cs_trial *trial);
/* Where one of the queues that a new job names gets it refused, it is so in all of them. */
void cs_spread_refusals(struct cs_arena *arena, const struct cs_occupancy *occupancy,
                        struct cs_fits fits);

/* way_out.c: adds to a waiting job's blocker the other QOS or account under which it would start.
 */
void cs_name_way_out(struct cs_matcher *matcher, const struct cs_applicant *applicant,
                     struct cs_match *match);

/* reserved.c: jobs in reservations. */
/* Whether a new job, or one that named no reservation, may be drawn into this one. */
bool cs_trial_is_attracted(const struct cs_trial *trial, const struct cs_reservation *reservation);
/* Narrows the supply of a host of its reservation to that reservation's part. */
void cs_trial_supply_reserved(const struct cs_trial *trial, struct cs_candidate *candidate);
/* Whether a reservation that has yet to begin keeps it off that one's hosts. */
bool cs_trial_yields_to(const struct cs_trial *trial, const struct cs_reservation *other);
/* What it could have of a cluster's pool, for as long as it may run. */
int64_t cs_trial_pool_left(const struct cs_trial *trial, const struct cs_resource *pool);
void cs_trial_check_reservation(struct cs_trial *trial);

/* release.c: what running jobs give back. */
struct cs_departure {
    int64_t preempted_by;                   /* the jobs that it could be rid of by this time, */
    const struct cs_contributor *for_group; /* or those of all but this group */
    bool at_best;                           /* and those of which that cannot be told */
};

/* Gives the candidate an `unknown_reason` where the amounts are not sure. */
struct cs_supply cs_trial_supply_after(const struct cs_trial *trial, struct cs_candidate *candidate,
                                       struct cs_departure departure);
/* For a job that lacks room: says so if preemption gives it some later, and moves `room_at`. */
void cs_trial_preempt_later(struct cs_trial *trial);
/* Adds to each `now`; false if there is none to take. */
bool cs_trial_preempt(struct cs_trial *trial);
/* What a host has to give once the jobs that end by `time` have gone. */
struct cs_supply cs_trial_supply_at(const struct cs_trial *trial,
                                    const struct cs_candidate *candidate, int64_t time);
int64_t cs_trial_room_at(struct cs_trial *trial);

/* preemption.c: the scheduler's own. */
bool cs_trial_may_preempt(const struct cs_trial *trial);
/* Whether its hosts may have jobs that the request's `may_preempt_below` covers. */
bool cs_trial_might_preempt(const struct cs_trial *trial);
/* When the trial's job could have a running one's place, if it asked now; CS_UNLIMITED: never. */
int64_t cs_trial_preempts_at(const struct cs_trial *trial, const struct cs_host_job *host_job);
/* Gives a caveat if it would only take turns with the jobs that it suspends on its hosts. */
void cs_trial_note_turns(struct cs_trial *trial);
/* Whether a job that is preempted is only suspended. */
bool cs_trial_suspends(const struct cs_trial *trial, const struct cs_host_job *host_job);

/* reclaim.c: fills the match's `reclaim`, and spoils the probe and the placement. */
void cs_trial_reclaim(struct cs_trial *trial);

#endif
