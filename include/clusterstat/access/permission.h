/* Access rules, judged for one person. */
#ifndef CLUSTERSTAT_ACCESS_PERMISSION_H
#define CLUSTERSTAT_ACCESS_PERMISSION_H

#include "clusterstat/model/index.h"

/* Ordered so that "and" is CS_MIN and "or" is CS_MAX. */
enum cs_tristate {
    CS_NO,
    CS_MAYBE,
    CS_YES
};

static inline enum cs_tristate cs_not(enum cs_tristate answer)
{
    return (enum cs_tristate)(CS_YES - answer);
}

/* The account and QOS that a job runs under. NULL: none, or where the matching flag is set, not
 * known. */
struct cs_association {
    const char *account, *qos;
    const char *group; /* the job's Unix group; NULL: the viewer's primary one */
    bool account_unknown, qos_unknown;
    bool unconfirmed;    /* the viewer needs a membership, and we cannot see if they have one */
    const char *queue;   /* the only one in which it may be used, or NULL */
    bool in_reservation; /* the job names one */
    bool is_default;     /* what a job gets that asks for nothing */
};

/* What a site's own policy, which the scheduler does not know, says of one person on one host. */
struct cs_site_access {
    enum cs_tristate admits;
    const struct cs_rule *rule; /* to blame, unless it admits */
};

struct cs_credentials {
    const struct cs_cluster_index *index;
    struct cs_viewer viewer;
    const struct cs_access_part *access;
    struct cs_map accounts;
    CS_LIST(struct cs_association)
    associations; /* all that the viewer may choose; none: no job is taken */
    const struct cs_site_access *site_access; /* by host; NULL where there is no policy */
};

struct cs_credentials cs_credentials_of(struct cs_arena *arena,
                                        const struct cs_cluster_index *index,
                                        const struct cs_viewer *viewer);

bool cs_is_within_account(const struct cs_credentials *credentials, const char *name,
                          const char *ancestor);

/* Where the answer is not yes and `culprit` is not NULL, it is set to the rule that decided. */
enum cs_tristate cs_rules_admit(struct cs_rules rules, const struct cs_credentials *credentials,
                                const struct cs_association *association,
                                const struct cs_rule **culprit);
enum cs_tristate cs_site_admits(const struct cs_credentials *credentials,
                                const struct cs_host *host, const struct cs_rule **culprit);
/* The rules of the queue, the host, the instance and the policy together. `host` and `instance` may
 * both be NULL, for the queue alone. */
enum cs_tristate cs_association_may_use(const struct cs_credentials *credentials,
                                        const struct cs_association *association,
                                        const struct cs_queue *queue, const struct cs_host *host,
                                        const struct cs_instance *instance,
                                        const struct cs_rule **culprit);
/* The same under the best of the viewer's associations. */
enum cs_tristate cs_may_use(const struct cs_credentials *credentials, const struct cs_queue *queue,
                            const struct cs_host *host, const struct cs_instance *instance);

#endif
