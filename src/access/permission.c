#include "clusterstat/access/permission.h"

#include "clusterstat/base/text.h"

enum {
    MAX_ACCOUNT_DEPTH = 64 /* also ends a loop among parents */
};

static void add_associations(struct cs_arena *arena, struct cs_credentials *credentials,
                             const struct cs_membership *membership)
{
    struct cs_association association = {
        .account = membership->account,
        .qos = membership->default_qos,
        .qos_unknown = !membership->default_qos && !membership->qos.count,
        .queue = membership->queue,
        .is_default = membership->is_default,
    };
    if (association.qos || association.qos_unknown)
        *CS_PUSH(arena, credentials->associations) = association;
    association.is_default = false;
    CS_EACH (qos, membership->qos)
        if (!cs_equal(*qos, membership->default_qos)) {
            association.qos = *qos;
            *CS_PUSH(arena, credentials->associations) = association;
        }
    if (membership->default_qos && !membership->qos.count) {
        association.qos = NULL;
        association.qos_unknown = true;
        *CS_PUSH(arena, credentials->associations) = association;
    }
}

/* A user who has a default account cannot submit under none. */
static void add_associations_by_rule(struct cs_arena *arena, struct cs_credentials *credentials)
{
    const struct cs_association none = {.is_default = true};
    bool has_default = false;
    CS_EACH (account, credentials->access->accounts) {
        enum cs_tristate admits = cs_rules_admit(account->members, credentials, &none, NULL);
        bool is_default = cs_rules_admit(account->default_for, credentials, &none, NULL) == CS_YES;
        has_default = has_default || is_default;
        if (admits != CS_NO)
            *CS_PUSH(arena, credentials->associations) =
                (struct cs_association){.account = account->name,
                                        .unconfirmed = admits != CS_YES,
                                        .is_default = is_default};
    }
    if (!has_default && !credentials->access->accounts_required)
        *CS_PUSH(arena, credentials->associations) = none;
}

struct cs_credentials cs_credentials_of(struct cs_arena *arena,
                                        const struct cs_cluster_index *index,
                                        const struct cs_viewer *viewer)
{
    const struct cs_snapshot *snapshot = index->snapshot;
    const struct cs_access_part *access = &snapshot->access;
    struct cs_credentials credentials = {.index = index, .viewer = *viewer, .access = access};
    CS_EACH (account, access->accounts)
        cs_map_put(arena, &credentials.accounts, account->name, account);
    if (access->accounts_by_rule) {
        add_associations_by_rule(arena, &credentials);
        return credentials;
    }
    CS_EACH (membership, access->memberships)
        if (cs_equal(membership->user, viewer->name))
            add_associations(arena, &credentials, membership);

    bool hidden = access->accounts_hidden || !cs_snapshot_has(snapshot, CS_ACCESS);
    if (!credentials.associations.count && (hidden || !access->accounts_required))
        *CS_PUSH(arena, credentials.associations) = (struct cs_association){
            .account_unknown = hidden,
            .qos_unknown = hidden,
            .unconfirmed = !cs_snapshot_has(snapshot, CS_ACCESS) || access->accounts_required,
            .is_default = true};
    return credentials;
}

static enum cs_tristate tristate(bool answer)
{
    return answer ? CS_YES : CS_NO;
}

bool cs_is_within_account(const struct cs_credentials *credentials, const char *name,
                          const char *ancestor)
{
    for (int depth = 0; name && depth < MAX_ACCOUNT_DEPTH; depth++) {
        if (cs_equal(name, ancestor))
            return true;
        const struct cs_account *account = cs_map_get(&credentials->accounts, name);
        name = account ? account->parent : NULL;
    }
    return false;
}

static enum cs_tristate is_principal(const struct cs_principal *principal,
                                     const struct cs_credentials *credentials,
                                     const struct cs_association *association)
{
    const struct cs_viewer *viewer = &credentials->viewer;
    switch (principal->kind) {
    case CS_USER:
        return tristate(cs_equal(principal->name, viewer->name));
    case CS_GROUP:
        if (!viewer->groups_known)
            return CS_MAYBE;
        return tristate(cs_names_has(viewer->groups, principal->name));
    case CS_PRIMARY_GROUP:
        if (association->group)
            return tristate(cs_equal(association->group, principal->name));
        if (!viewer->groups_known || !viewer->groups.count)
            return CS_MAYBE;
        return tristate(cs_equal(viewer->groups.at[0], principal->name));
    case CS_ACCOUNT:
        if (association->account_unknown)
            return CS_MAYBE;
        return tristate(cs_is_within_account(credentials, association->account, principal->name));
    case CS_ACCOUNT_ITSELF:
        return association->account_unknown
                   ? CS_MAYBE
                   : tristate(cs_equal(association->account, principal->name));
    case CS_IN_RESERVATION: /* the viewer's next job might */
        return association->in_reservation ? CS_YES : CS_MAYBE;
    case CS_QOS:
        return association->qos_unknown ? CS_MAYBE
                                        : tristate(cs_equal(association->qos, principal->name));
    case CS_GRANT:
        if (!cs_equal(credentials->access->grantee, viewer->name))
            return CS_MAYBE;
        return tristate(cs_names_sorted_has(credentials->access->grants, principal->name));
    default:
        return CS_MAYBE;
    }
}

static enum cs_tristate rule_admits(const struct cs_rule *rule,
                                    const struct cs_credentials *credentials,
                                    const struct cs_association *association)
{
    enum cs_tristate listed = CS_NO;
    for (size_t i = 0; i < rule->who.count && listed != CS_YES; i++) {
        enum cs_tristate is = is_principal(&rule->who.at[i], credentials, association);
        listed = CS_MAX(listed, is);
    }
    return rule->deny ? cs_not(listed) : listed;
}

enum cs_tristate cs_rules_admit(struct cs_rules rules, const struct cs_credentials *credentials,
                                const struct cs_association *association,
                                const struct cs_rule **culprit)
{
    enum cs_tristate verdict = CS_YES;
    CS_EACH (rule, rules) {
        enum cs_tristate admits = rule_admits(rule, credentials, association);
        if (admits < verdict && culprit)
            *culprit = rule;
        verdict = CS_MIN(verdict, admits);
    }
    return verdict;
}

enum cs_tristate cs_site_admits(const struct cs_credentials *credentials,
                                const struct cs_host *host, const struct cs_rule **culprit)
{
    if (!credentials->site_access)
        return CS_YES;
    struct cs_site_access access =
        credentials->site_access[cs_host_number(credentials->index, host)];
    if (access.admits != CS_YES && culprit)
        *culprit = access.rule;
    return access.admits;
}

enum cs_tristate cs_association_may_use(const struct cs_credentials *credentials,
                                        const struct cs_association *association,
                                        const struct cs_queue *queue, const struct cs_host *host,
                                        const struct cs_instance *instance,
                                        const struct cs_rule **culprit)
{
    if (association->queue && !cs_equal(association->queue, queue->name))
        return CS_NO;
    const struct cs_rules none = {0};
    const struct cs_rules levels[] = {queue->access, host ? host->access : none,
                                      instance ? instance->access : none};
    enum cs_tristate verdict = association->unconfirmed ? CS_MAYBE : CS_YES;
    for (size_t i = 0; i < CS_COUNT_OF(levels) && verdict != CS_NO; i++) {
        enum cs_tristate admits = cs_rules_admit(levels[i], credentials, association, culprit);
        verdict = CS_MIN(verdict, admits);
    }
    if (!host || verdict == CS_NO)
        return verdict;
    enum cs_tristate by_policy = cs_site_admits(credentials, host, culprit);
    return CS_MIN(verdict, by_policy);
}

enum cs_tristate cs_may_use(const struct cs_credentials *credentials, const struct cs_queue *queue,
                            const struct cs_host *host, const struct cs_instance *instance)
{
    enum cs_tristate best = CS_NO;
    for (size_t i = 0; i < credentials->associations.count && best != CS_YES; i++) {
        enum cs_tristate verdict = cs_association_may_use(
            credentials, &credentials->associations.at[i], queue, host, instance, NULL);
        best = CS_MAX(best, verdict);
    }
    return best;
}
