/* bqueues -l: into records of the configuration, and from those into a queue's limits and rules. */
#include <string.h>

#include "rows.h"

struct block {
    struct cs_arena *arena;
    struct cs_record *record;
    bool described;   /* the free text at its head is behind us */
    bool in_defaults; /* under DEFAULT LIMITS: */
};

/* Limits are a line of names over a line of values of several words each. The only other that
 * is a time, CPULIMIT, comes first. */
const char *cs_lsf_run_limit(const char *names, char *values)
{
    size_t times_before = strstr(names, "CPULIMIT") != NULL;
    const char *previous = "?";
    for (const char *word; values && (word = cs_next_word(&values)); previous = word)
        if (cs_equal(word, "min") && times_before-- == 0)
            return previous;
    return "?";
}

static void read_line(struct block *block, char *line, char **rest)
{
    if (!block->described) {
        block->described = cs_starts_with(line, "PARAMETERS/STATISTICS");
        if (strstr(line, "This is the default queue") ||
            strstr(line, "This is one of the default queues"))
            cs_record_set(block->arena, block->record, "default", "yes");
    } else if (cs_starts_with(line, "HOSTS:")) {
        cs_record_set(block->arena, block->record, "hosts", cs_trim(line + strlen("HOSTS:")));
    } else if (cs_starts_with(line, "USERS:")) {
        cs_record_set(block->arena, block->record, "users", cs_trim(line + strlen("USERS:")));
    } else if (cs_starts_with(line, "SCHEDULING POLICIES:") && strstr(line, " " LSF_EXCLUSIVE)) {
        cs_record_set(block->arena, block->record, "exclusive", "yes");
    } else if (strstr(line, " LIMITS:")) {
        block->in_defaults = cs_starts_with(line, "DEFAULT");
    } else if (strstr(line, " RUNLIMIT") && !strchr(line, ':')) {
        cs_record_set(block->arena, block->record,
                      block->in_defaults ? "default_run_limit" : "run_limit",
                      cs_lsf_run_limit(line, cs_next_line(rest)));
    } else if (strstr(line, ":Inact_Win")) {
        cs_record_set(block->arena, block->record, "status", "Inact_Win");
    }
}

int cs_lsf_parse_queue_details(struct cs_collection *collection, struct cs_error *error)
{
    struct cs_arena *arena = collection->snapshot->info[CS_CONFIG].arena;
    const struct cs_answer *answer = cs_lsf_ask(collection, LSF_QUEUE_DETAILS);
    char *text = cs_lsf_output(collection->scratch, answer, error);
    if (!text)
        return -1;
    struct block block = {0};
    for (char *line; (line = cs_next_line(&text));) {
        if (cs_starts_with(line, "QUEUE: "))
            block = (struct block){.arena = arena,
                                   .record =
                                       cs_record_add(arena, &collection->snapshot->config,
                                                     LSF_QUEUE, cs_trim(line + strlen("QUEUE: ")))};
        else if (block.record)
            read_line(&block, line, &text);
    }
    if (!block.record)
        return cs_fail(error, "%s: it describes no queue", answer->command);
    if (!cs_record_get(block.record, "hosts") && !cs_record_get(block.record, "users"))
        return cs_fail(error, "%s: the output is cut off", answer->command);
    return 0;
}

static int64_t minutes_of(const struct cs_record *record, const char *key, int64_t if_absent)
{
    const char *text = cs_record_get(record, key);
    int64_t seconds = text ? CS_UNKNOWN : if_absent;
    cs_parse_duration(text, CS_MINUTE, &seconds);
    return seconds;
}

struct audience {
    struct cs_principals listed;
    bool everyone;
};

static bool is_group(const char *word)
{
    return strchr(word, '/') != NULL;
}

static void add_user(struct cs_arena *arena, struct audience *audience, const char *name)
{
    if (cs_equal(name, "all"))
        audience->everyone = true;
    else
        *CS_PUSH(arena, audience->listed) =
            (struct cs_principal){is_group(name) ? CS_UNCLEAR : CS_USER, name};
}

static void add_users(struct cs_arena *arena, const struct lsf_site *site,
                      struct audience *audience, const char *word)
{
    const struct cs_record *group =
        is_group(word) ? cs_map_get(&site->usergroups, cs_intern_n(arena, word, strcspn(word, "/")))
                       : NULL;
    const char *members = cs_record_get(group, "members");
    /* "-" stands for members that a site's own program supplies. */
    if (!members || !*members || cs_equal(members, "-") || strchr(members, '~')) {
        add_user(arena, audience, word);
        return;
    }
    struct cs_names names = cs_names_split(arena, members, " \t");
    CS_EACH (name, names)
        add_user(arena, audience, *name);
}

struct cs_rules cs_lsf_rules_of(struct cs_arena *arena, const struct lsf_site *site,
                                const char *users)
{
    struct audience admitted = {0}, refused = {0};
    struct cs_names words = cs_names_split(arena, users, " \t");
    if (!words.count)
        *CS_PUSH(arena, admitted.listed) = (struct cs_principal){CS_UNCLEAR, "?"};
    CS_EACH (word, words) {
        bool negated = **word == '~';
        add_users(arena, site, negated ? &refused : &admitted, cs_intern(arena, *word + negated));
    }
    struct cs_rules rules = {0};
    const char *label = cs_format(arena, "USERS: %s", words.count ? users : "not known");
    if (!admitted.everyone && admitted.listed.count)
        *CS_PUSH(arena, rules) = (struct cs_rule){label, false, admitted.listed};
    if (refused.everyone)
        *CS_PUSH(arena, rules) = (struct cs_rule){.label = label};
    else if (refused.listed.count)
        *CS_PUSH(arena, rules) = (struct cs_rule){label, true, refused.listed};
    return rules;
}

void cs_lsf_describe_queue(struct cs_arena *arena, const struct lsf_site *site,
                           struct cs_queue *queue)
{
    const struct cs_record *record = cs_map_get(&site->queues, queue->name);
    queue->is_default = cs_record_get(record, "default") != NULL;
    queue->time_limit = minutes_of(record, "run_limit", record ? CS_UNLIMITED : CS_UNKNOWN);
    queue->default_time = minutes_of(record, "default_run_limit", CS_UNKNOWN);
    if (cs_record_get(record, "exclusive"))
        *CS_PUSH(arena, queue->resources) =
            (struct cs_resource){.name = LSF_EXCLUSIVE, .kind = CS_RESOURCE_TEXT, .text = "true"};
    queue->access = cs_lsf_rules_of(arena, site, cs_record_get(record, "users"));
}
