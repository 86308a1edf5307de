/* The limits of lsb.resources. blimits -c has them all, as "KEY = value" between "Begin Limit" and
 * "End Limit". Plain blimits has the use of those that running jobs draw on. */
#include <string.h>

#include "lsf.h"

struct reader {
    struct cs_collection *collection;
    struct cs_arena *arena;
    struct lsf_config config;
    const char *uses; /* the output of plain blimits; NULL if it failed */
};

/* Its rows have cells of several words, and names that may be cut short. So the use is taken from
 * any "used/most" in a row of this name. Of a limit with several rows, that is the highest. */
static int64_t highest_use(const struct reader *reader, const char *name, int64_t most)
{
    struct cs_arena *scratch = reader->collection->scratch;
    int64_t highest = reader->uses ? 0 : CS_UNKNOWN;
    char *text = cs_copy(scratch, reader->uses);
    for (char *line; highest >= 0 && (line = cs_next_line(&text));) {
        const char *first = cs_next_word(&line);
        if (!first || !cs_starts_with(name, first))
            continue;
        int64_t used = CS_UNKNOWN, bound;
        for (char *word; (word = cs_next_word(&line));) {
            const char *part = strsep(&word, "/");
            if (cs_parse_count(word, &bound) && bound == most)
                cs_parse_count(part, &used);
        }
        highest = used < 0 ? used : CS_MAX(highest, used);
    }
    return highest;
}

/* The list of USERS or PER_USER, say; "all" if there is neither. */
static const char *consumers(struct cs_arena *arena, const struct cs_record *record,
                             const char *kind, bool *each)
{
    const char *list = cs_record_get(record, cs_format(arena, "PER_%s", kind));
    *each = list != NULL;
    if (!list)
        list = cs_record_get(record, cs_format(arena, "%sS", kind));
    return list && !cs_equal(list, "-") ? list : "all";
}

static struct cs_names queues_in(const struct reader *reader, const char *list)
{
    struct cs_names words = cs_names_split(reader->arena, list, " \t"), queues = {0};
    if (!cs_names_has(words, "all"))
        return words;
    CS_EACH (record, reader->collection->snapshot->config.records)
        if (words.count > 1 && cs_equal(record->kind, LSF_QUEUE) &&
            !cs_names_has(words, cs_format(reader->collection->scratch, "~%s", record->name)))
            cs_names_add(reader->arena, &queues, cs_intern(reader->arena, record->name));
    return queues;
}

/* The job list tells no projects or applications, so whom such a limit binds is unclear. */
static struct cs_limit scope_of(const struct reader *reader, const struct cs_record *record)
{
    struct cs_arena *arena = reader->arena;
    struct cs_limit limit = {.label = cs_format(arena, "limit %s", record->name)};
    struct lsf_draft hosts = {.arena = arena,
                              .snapshot = reader->collection->snapshot,
                              .hostgroups = &reader->config.hostgroups,
                              .request = cs_request_new(arena)};
    limit.who =
        lsf_rules_of(arena, &reader->config, consumers(arena, record, "USER", &limit.each_user));
    limit.queues = queues_in(reader, consumers(arena, record, "QUEUE", &limit.each_queue));
    const char *host_list = consumers(arena, record, "HOST", &limit.each_host);
    if (!cs_equal(host_list, "all"))
        lsf_read_host_list(&hosts, cs_names_split(arena, host_list, " \t"));
    limit.hosts = hosts.request->hosts_allowed;
    bool is_unclear = hosts.request->hosts_excluded.count || hosts.request->conditions.count;
    static const char *const others[] = {"PROJECT", "APP", "LIC_PROJECT"};
    for (size_t i = 0; i < CS_COUNT_OF(others); i++) {
        bool each;
        is_unclear |= !cs_equal(consumers(arena, record, others[i], &each), "all") || each;
    }
    if (is_unclear)
        cs_add_rule(arena, &limit.who, limit.label, false, CS_UNCLEAR,
                    (struct cs_names){&limit.label, 1});
    return limit;
}

/* An `amount` of NULL is one that cannot be worked out. */
static void add_limit(const struct reader *reader, const struct cs_record *record,
                      const char *resource, const char *amount)
{
    struct cs_snapshot *snapshot = reader->collection->snapshot;
    struct cs_limit *limit = CS_PUSH(reader->arena, snapshot->access.limits);
    *limit = scope_of(reader, record);
    limit->resource = cs_intern(reader->arena, resource);
    limit->most = limit->used = CS_UNKNOWN;
    if (!cs_parse_count(amount, &limit->most))
        return;
    limit->used = highest_use(reader, record->name, limit->most);
    limit->used_is_bound = limit->each_user || limit->each_queue || limit->each_host;
    if (cs_equal(resource, CS_MEMORY)) {
        int64_t unit = lsf_memory_unit(snapshot) ? lsf_memory_unit(snapshot) : CS_UNKNOWN;
        limit->most = cs_product(limit->most, unit);
        limit->used = cs_product(limit->used, unit);
    }
}

/* Limits on swap, /tmp and pending jobs are left out: they bind no request that is evaluated. */
static void add_limits(const struct reader *reader, const struct cs_record *record)
{
    static const char *const keys[][2] = {
        {"SLOTS", CS_CORES}, {"JOBS", CS_JOBS}, {"MEM", CS_MEMORY}};
    for (size_t i = 0; i < CS_COUNT_OF(keys); i++) {
        const char *amount = cs_record_get(record, keys[i][0]);
        if (amount && !cs_equal(amount, "-"))
            add_limit(reader, record, keys[i][1], amount);
    }
    if (cs_record_get(record, "SLOTS_PER_PROCESSOR"))
        add_limit(reader, record, CS_CORES, NULL);
    /* "[ngpus_physical,4] [matlab,2]". The job list would put the use of a licence at 0. */
    struct cs_names words =
        cs_names_split(reader->collection->scratch, cs_record_get(record, "RESOURCE"), "[], \t");
    for (size_t i = 0; i + 1 < words.count; i += 2)
        if (cs_is_one_of(words.at[i], LSF_CARD_RESOURCES))
            add_limit(reader, record, CS_GPUS, words.at[i + 1]);
        else
            add_limit(reader, record, words.at[i], NULL);
}

/* Gives the number of limits. */
static size_t read_sections(const struct reader *reader, char *text)
{
    struct cs_arena *scratch = reader->collection->scratch;
    struct cs_record record = {0};
    size_t count = 0;
    for (char *line; (line = cs_next_line(&text));) {
        const char *key = cs_trim(strsep(&line, "="));
        if (cs_starts_with(key, "Begin")) {
            record = (struct cs_record){.name = "without a name"};
        } else if (cs_equal(key, "NAME") && line) {
            record.name = cs_trim(line);
        } else if (line) {
            cs_record_set(scratch, &record, key, cs_trim(line));
        } else if (cs_equal(key, "End Limit") && record.name) {
            add_limits(reader, &record);
            count++;
        }
    }
    return count;
}

bool lsf_add_resource_limits(struct cs_collection *collection)
{
    struct cs_snapshot *snapshot = collection->snapshot;
    const struct cs_answer *uses = lsf_ask(collection, LSF_LIMITS),
                           *sections = lsf_ask(collection, LSF_LIMIT_SECTIONS);
    if (uses->outcome == CS_NOT_FOUND)
        return lsf_is_openlava(snapshot);
    struct cs_error why;
    bool none_in_use = lsf_says(uses, "No resource usage found");
    struct reader reader = {collection, snapshot->info[CS_ACCESS].arena,
                            lsf_config_of(collection->scratch, &snapshot->config),
                            none_in_use ? "" : cs_whole_output(collection->scratch, uses, &why)};
    if (!reader.uses && !lsf_is_unavailable(uses))
        cs_part_lacks(snapshot, CS_ACCESS, "the use of resource limits", why.text);
    char *text = cs_whole_output(collection->scratch, sections, &why);
    if (text && read_sections(&reader, text))
        return true;
    if (text || lsf_is_unavailable(sections) || lsf_has_none(sections, "resource") ||
        lsf_has_none(sections, "limit"))
        return none_in_use;
    cs_part_lacks(snapshot, CS_ACCESS, "resource limits", why.text);
    return false;
}
