/* Lists of users and groups, as rules. */
#include <string.h>

#include "lsf.h"

struct audience {
    struct cs_principals listed;
    bool everyone;
};

static bool names_group(const char *word)
{
    return strchr(word, '/') != NULL;
}

static void add_user(struct cs_arena *arena, struct audience *audience, const char *name)
{
    if (cs_equal(name, "all"))
        audience->everyone = true;
    else
        *CS_PUSH(arena, audience->listed) =
            (struct cs_principal){names_group(name) ? CS_UNCLEAR : CS_USER, name};
}

static void add_users(struct cs_arena *arena, const struct lsf_config *config,
                      struct audience *audience, const char *word)
{
    const struct cs_record *group = cs_map_get(&config->usergroups, cs_before(arena, word, "/@"));
    const char *members = cs_record_get(group, "members");
    /* "-" stands for members that a site's own program supplies. */
    if (!members || !*members || cs_equal(members, "-") || strchr(members, '~')) {
        add_user(arena, audience, group ? cs_format(arena, "%s/", group->name) : word);
        return;
    }
    struct cs_names names = cs_names_split(arena, members, " \t");
    CS_EACH (name, names)
        add_user(arena, audience, *name);
}

struct cs_rules lsf_rules_of(struct cs_arena *arena, const struct lsf_config *config,
                             const char *users)
{
    struct audience admitted = {0}, refused = {0};
    struct cs_names words = cs_names_split(arena, users, " \t");
    if (!words.count)
        *CS_PUSH(arena, admitted.listed) = (struct cs_principal){CS_UNCLEAR, "?"};
    CS_EACH (word, words) {
        bool negated = **word == '~';
        add_users(arena, config, negated ? &refused : &admitted, cs_intern(arena, *word + negated));
    }
    struct cs_rules rules = {0};
    const char *label = cs_format(arena, "USERS: %s", words.count ? users : "not known");
    if (!admitted.everyone && admitted.listed.count)
        *CS_PUSH(arena, rules) = (struct cs_rule){.label = label, .who = admitted.listed};
    if (refused.everyone)
        *CS_PUSH(arena, rules) = (struct cs_rule){.label = label};
    else if (refused.listed.count)
        *CS_PUSH(arena, rules) =
            (struct cs_rule){.label = label, .deny = true, .who = refused.listed};
    return rules;
}
