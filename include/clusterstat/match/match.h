/* Takes a request through the funnel of a cluster's rules and state. It knows no scheduler. */
#ifndef CLUSTERSTAT_MATCH_MATCH_H
#define CLUSTERSTAT_MATCH_MATCH_H

#include "clusterstat/model/inquiry.h"
#include "clusterstat/model/life.h"
#include "clusterstat/model/ruling.h"
#include "clusterstat/model/waits.h"
#include "clusterstat/occupancy/occupancy.h"

struct cs_funnel_step {
    const char *step; /* as in the JSON: "in_queue", "could_hold", "in_service", "has_room", ... */
    const char *text; /* what follows the count: "in gpu", "are in service" */
    int64_t hosts;
};

struct cs_near_host {
    const struct cs_host_use *host;
    const char *lacks; /* "1 GPU and 150G short" */
};

struct cs_host_uses {
    const struct cs_host_use **at;
    size_t count;
};

/* What an owner's right of preemption would do for a request that lacks room. */
struct cs_reclaim {
    struct cs_names hosts; /* the owner's, of those that it could use; none: it has no such right */
    struct cs_names jobs;  /* the outsiders' there */
    int64_t own_jobs;      /* which stay */
    enum cs_tristate enough;
};

/* The tasks that a host could take, when idle and now. */
struct cs_host_offer {
    const struct cs_host_use *use;
    int64_t ever, now;
};

struct cs_match {
    const struct cs_queue_use *queue; /* the one in which it gets furthest; may be NULL */
    enum cs_verdict verdict;
    struct cs_blockers blockers; /* the one that matters most first */
    struct cs_names caveats;     /* sentences that go with the verdict */
    CS_LIST(struct cs_funnel_step) funnel;
    struct cs_host_uses hosts;   /* on which it can start now */
    struct cs_host_uses placed;  /* the fewest of those that hold it */
    struct cs_names guest_hosts; /* of those, where it could be preempted */
    struct cs_host_uses could_hold;
    CS_LIST(struct cs_near_host) closest;
    /* Where its PE may spread a new job over queues, and this one is too small or too full. */
    CS_LIST(struct cs_host_offer) partial_offers;
    const struct cs_turn *turn; /* its place in line, where that is worked out; else NULL */
    double priority;            /* for that turn: of a new job, the least that it will have */
    bool preempts;              /* only by suspending or cancelling other jobs */
    struct cs_reclaim reclaim;
    const struct cs_association *association; /* the account and QOS under which it was judged */
    int64_t room_at; /* when room appears if running jobs use their limits; 0: not known */
    struct cs_host_uses room_on; /* where it would go then */
    const char *forced; /* the flag or count for want of which its queue refuses it, or NULL */
    const char *unknown_reason; /* why we cannot tell whether it could ever run, or NULL */
    bool breaks_rule;       /* it is impossible by a rule, however little it needed of the hosts */
    bool over_limit;        /* a limit gets it refused, whatever other queues it names */
    bool queue_is_full;     /* that limit is its queue's own, and lets it in once jobs have left */
    int progress;           /* how far it got, for comparing */
    bool idle_cores_beside; /* it lacks only GPUs, on hosts that have the cores */
};

/* What many matches on one occupancy share. It lives in `arena`. */
struct cs_matcher *cs_matcher_new(struct cs_arena *arena, const struct cs_occupancy *occupancy);

struct cs_fit {
    const char *queue;
    const struct cs_request *request; /* as the scheduler would see it there */
    struct cs_match match;
    struct cs_names submit; /* options; the caller's to fill */
    /* A script would land here. It gets the account and QOS that it names, or else the defaults. */
    bool as_written;
    const struct cs_ruling *ruling; /* may be NULL */
    /* Of a routing queue: the job as each destination would see it, in the order of trying. */
    CS_LIST(struct cs_fit) destinations;
    /* The session's to fill. The caveat is a sentence on a poor track record, or NULL. */
    struct cs_forecast forecast;
    const char *forecast_caveat;
};

struct cs_fits {
    struct cs_fit *at;
    size_t count;
};

/* A way to submit a script that does better than the script as written. */
struct cs_fit_advice {
    const char *text; /* "in gpu, it would start now" */
    struct cs_names submit;
};

/* A change by which a job that has to wait would start sooner. */
struct cs_sooner {
    const char *change;  /* "with a limit of 6 h" */
    const char *proviso; /* as cs_advice_proviso() gives it */
    bool starts_now;
    struct cs_forecast forecast;
    struct cs_names command, submit; /* one of them */
};

struct cs_sooners {
    struct cs_sooner *at;
    size_t count;
};

struct cs_fit_answer {
    const struct cs_request *request;
    /* What the verdict is about: a script as written, or else the first of `fits`. Its queue is
     * NULL where the job has none to go to. */
    struct cs_fit outcome;
    struct cs_fits fits; /* the best first, each with the options to submit with */
    CS_LIST(struct cs_fit_advice) advice;
    struct cs_names notes;
    struct cs_script script;             /* all zero for a spec */
    struct cs_life_advices from_history; /* what past jobs of the script's name advise */
    struct cs_fits elsewhere; /* the other queues in which a script would wait, if worth advising */
    struct cs_sooners sooner;
    struct cs_matcher *matcher; /* that judged it, and has the line ready for further requests */
};

/* The queues to try for a new job: those that it names, or else all that the viewer may use. */
struct cs_names cs_fit_queues(struct cs_arena *arena, const struct cs_occupancy *occupancy,
                              const struct cs_request *request);
/* Fills each one's match from its queue and request, for a new job of the viewer's, and sorts them
 * best first. Where only an account or QOS other than the default would do, `request` is replaced
 * by a copy that names it. */
void cs_fit_all(struct cs_matcher *matcher, struct cs_fits fits);
void cs_fits_sort(struct cs_fits fits);
/* Gives a fit the verdict `never` or unknown, for a reason that the figures do not show. */
void cs_fit_overrule(struct cs_arena *arena, struct cs_fit *fit, enum cs_verdict verdict,
                     const char *text);

/* The clause that any advice ends with, from its comma; mostly "". */
const char *cs_advice_proviso(struct cs_arena *arena, const struct cs_occupancy *occupancy);

const char *cs_fit_verdict(enum cs_verdict verdict); /* "now", "later", "never", "unknown" */
/* "gpu, 16 cores, 200G, 4 a100, 24 h" */
const char *cs_request_text(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                            const struct cs_request *request);

#endif
