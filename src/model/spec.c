#include "clusterstat/model/spec.h"

#include <string.h>
#include <strings.h>

#include "clusterstat/base/text.h"

enum {
    LONGEST_SPEC = 4096,
    MOST_COUNT = 1000000
};

#define BLANKS " \t\r\n"

struct draft {
    struct cs_arena *arena;
    struct cs_request *request;
    int64_t cores, tasks; /* 0: not given */
};

/* Each takes a value that is not empty, and gives NULL or what is wrong with it. */
typedef const char *reader(struct draft *draft, const char *value);

static const char *read_count(struct draft *draft, const char *value, int least, int64_t *count)
{
    if (cs_parse_integer(value, MOST_COUNT, count) && *count >= least)
        return NULL;
    return cs_format(draft->arena, "'%s' is not a whole number from %d to %d", value, least,
                     MOST_COUNT);
}

static const char *read_cores(struct draft *draft, const char *value)
{
    return read_count(draft, value, 1, &draft->cores);
}

static const char *read_tasks(struct draft *draft, const char *value)
{
    return read_count(draft, value, 1, &draft->tasks);
}

static const char *read_nodes(struct draft *draft, const char *value)
{
    return read_count(draft, value, 1, &draft->request->nodes);
}

static bool is_bare_number(const char *value)
{
    return !value[strspn(value, "0123456789.")] && strpbrk(value, "123456789");
}

static const char *read_memory(struct draft *draft, const char *value)
{
    if (is_bare_number(value))
        return cs_format(draft->arena, "it needs a unit: write %sM or %sG", value, value);
    if (!cs_parse_size(value, 1, &draft->request->memory) || !draft->request->memory)
        return "it must be a size above 0 and up to 1024P, such as 512M or 1.5G";
    return NULL;
}

static const char *read_time(struct draft *draft, const char *value)
{
    int64_t *limit = &draft->request->time_limit;
    if (is_bare_number(value))
        return cs_format(draft->arena, "it needs a unit: write %sm or %sh", value, value);
    if (cs_parse_duration(value, 0, limit) && *limit)
        return NULL;
    /* After days come hours, so 2-12 and 2-12:30 leave no doubt. */
    const char *rest = strchr(value, ':') ? ":00" : ":00:00";
    if (strchr(value, '-') &&
        cs_parse_duration(cs_format(draft->arena, "%s%s", value, rest), 0, limit) && *limit)
        return NULL;
    if (!strchr(value, '-') && strchr(value, ':') &&
        cs_parse_duration(cs_format(draft->arena, "%s:00", value), 0, limit))
        return cs_format(draft->arena,
                         "write %s:00 for hours and minutes, or 0:%s for minutes "
                         "and seconds",
                         value, value);
    return "it must be a time above 0, such as 90m, 4h, 2d or 1-12:00:00";
}

static const char *read_gpus(struct draft *draft, const char *value)
{
    /* As a resource is written: gpu:2, gpu:a100:2, or gpu:a100 for one. */
    if (strncasecmp(value, "gpu:", strlen("gpu:")) == 0) {
        value += strlen("gpu:");
        if (!strchr(value, ':') && value[strspn(value, "0123456789.-")])
            value = cs_format(draft->arena, "%s:1", value);
    }
    const char *colon = strrchr(value, ':');
    if (colon == value || read_count(draft, colon ? colon + 1 : value, 0, &draft->request->gpus))
        return cs_format(draft->arena, "write N or TYPE:N, as in gpus=a100:2, with N up to %d",
                         MOST_COUNT);
    if (colon && draft->request->gpus)
        draft->request->gpu_type = cs_copy_n(draft->arena, value, (size_t)(colon - value));
    return NULL;
}

static const char *read_queue(struct draft *draft, const char *value)
{
    struct cs_names names = cs_names_split(draft->arena, value, " ");
    CS_EACH (name, names)
        cs_names_add_once(draft->arena, &draft->request->queues, *name);
    return NULL;
}

static bool is_feature_expression(const char *text)
{
    int depth = 0;
    for (;; text++) {
        for (; *text == '('; text++)
            depth++;
        size_t length = strcspn(text, "&|()");
        if (!length)
            return false;
        for (text += length; *text == ')' && depth; text++)
            depth--;
        if (*text != '&' && *text != '|')
            return !*text && !depth;
    }
}

static const char *grouped(struct cs_arena *arena, const char *features)
{
    return strchr(features, '|') ? cs_format(arena, "(%s)", features) : features;
}

static const char *read_feature(struct draft *draft, const char *value)
{
    struct cs_arena *arena = draft->arena;
    const char *earlier = draft->request->features;
    if (!is_feature_expression(value))
        return "write names joined by & or |, with matching parentheses";
    draft->request->features =
        earlier ? cs_format(arena, "%s&%s", grouped(arena, earlier), grouped(arena, value)) : value;
    return NULL;
}

static const char *read_exclusive(struct draft *draft, const char *value)
{
    static const char *const words[] = {"no", "yes", "false", "true", "0", "1"};
    for (size_t i = 0; i < CS_COUNT_OF(words); i++)
        if (strcasecmp(value, words[i]) == 0) {
            draft->request->exclusive = i % 2;
            return NULL;
        }
    return "write it alone, or with yes or no";
}

/* From NAME or NAME:VALUE. */
static const char *add_need(struct draft *draft, const char *value, enum cs_per per,
                            const char *usual)
{
    size_t length = strcspn(value, ":=");
    struct cs_need need = {.name = cs_copy_n(draft->arena, value, length),
                           .text = value[length] ? value + length + 1 : usual,
                           .amount = CS_UNKNOWN,
                           .per = per};
    if (!length || !*need.text)
        return "write NAME or NAME:VALUE";
    CS_EACH (earlier, draft->request->needs)
        if (cs_equal(earlier->name, need.name))
            return cs_format(draft->arena, "%s is given twice", need.name);
    if (!value[length])
        need.amount = 1;
    else if (!is_bare_number(need.text) || !strchr(need.text, '.'))
        cs_parse_size(need.text, 1, &need.amount);
    *CS_PUSH(draft->arena, draft->request->needs) = need;
    return NULL;
}

static const char *read_licence(struct draft *draft, const char *value)
{
    const char *fault = add_need(draft, value, CS_PER_JOB, "1");
    if (fault)
        return fault;
    struct cs_need *need = &draft->request->needs.at[draft->request->needs.count - 1];
    return read_count(draft, need->text, 1, &need->amount);
}

static const char *read_resource(struct draft *draft, const char *value)
{
    return add_need(draft, value, CS_PER_NODE, "true");
}

static const struct key {
    const char *name, *other_name;
    reader *read;  /* NULL: the value is a name */
    size_t offset; /* of that name in the request */
    bool repeats;
    bool runs_on; /* over words that name no key: "2 days", "short,long" */
} keys[] = {
    {"cores", "cpus", .read = read_cores},
    {"mem", "memory", .read = read_memory, .runs_on = true},
    {"gpus", "gpu", .read = read_gpus},
    {"nodes", .read = read_nodes},
    {"tasks", .read = read_tasks},
    {"time", "walltime", .read = read_time, .runs_on = true},
    {"queue", "partition", .read = read_queue, .repeats = true, .runs_on = true},
    {"pe", .offset = offsetof(struct cs_request, pe)},
    {"feature", "constraint", .read = read_feature, .repeats = true},
    {"exclusive", .read = read_exclusive},
    {"account", .offset = offsetof(struct cs_request, account)},
    {"qos", .offset = offsetof(struct cs_request, qos)},
    {"licence", "license", .read = read_licence, .repeats = true},
    {"resource", "gres", .read = read_resource, .repeats = true},
};

struct term {
    const char *name, *value; /* the value is NULL without a '=' */
    const struct key *key;    /* NULL: none of that name */
};

struct terms {
    struct term *at;
    size_t count;
};

static const struct key *find_key(const char *name)
{
    for (const struct key *key = keys; key < keys + CS_COUNT_OF(keys); key++)
        if (strcasecmp(name, key->name) == 0 ||
            (key->other_name && strcasecmp(name, key->other_name) == 0))
            return key;
    return NULL;
}

/* Whether a word without a value is more of the term before. A queue may be called "gpu". */
static bool continues(const struct term *last, const struct term *word, bool after_comma)
{
    if (word->value || *word->name == '-' || !last->key || !last->key->runs_on || !last->value)
        return false;
    if (last->key->read == read_queue)
        return !word->key || word->key->read != read_exclusive;
    return !word->key && !after_comma;
}

static struct terms split_terms(struct cs_arena *arena, const char *at)
{
    struct terms terms = {0};
    for (;;) {
        bool after_comma = at[strspn(at, BLANKS)] == ',';
        at += strspn(at, "," BLANKS);
        if (!*at)
            return terms;
        size_t length = strcspn(at, "=," BLANKS);
        struct term term = {.name = cs_copy_n(arena, at, length)};
        term.key = find_key(term.name);
        at += length;
        if (at[strspn(at, BLANKS)] == '=') {
            at = strchr(at, '=') + 1;
            const char *value = at + strspn(at, BLANKS);
            length = strcspn(value, "," BLANKS);
            if (value > at && memchr(value, '=', length)) /* the next term: this one is empty */
                length = 0;
            term.value = cs_copy_n(arena, value, length);
            at = value + length;
        }
        struct term *last = terms.count ? &terms.at[terms.count - 1] : NULL;
        if (last && continues(last, &term, after_comma))
            last->value = cs_format(arena, "%s %s", last->value, term.name);
        else
            *CS_PUSH(arena, terms) = term;
    }
}

static const char *no_such_key(struct cs_arena *arena, const char *name)
{
    struct cs_names names = {0}, all = {0};
    if (*name == '-')
        return "write either KEY=VALUE or the scheduler's options, and not both";
    for (const struct key *key = keys; key < keys + CS_COUNT_OF(keys); key++) {
        cs_names_add(arena, &names, key->name);
        cs_names_add(arena, &all, key->name);
        if (key->other_name)
            cs_names_add(arena, &all, key->other_name);
    }
    const char *nearest = cs_nearest_name(all, name);
    if (nearest)
        return cs_format(arena, "no such key; did you mean %s?", find_key(nearest)->name);
    return cs_format(arena, "no such key; write KEY=VALUE with one of %s",
                     cs_names_join(arena, names, ", "));
}

static const char *read_term(struct draft *draft, const struct term *term, bool *seen)
{
    const struct key *key = term->key;
    if (!key)
        return no_such_key(draft->arena, term->name);
    if (seen[key - keys] && !key->repeats)
        return cs_format(draft->arena, "%s is given twice", key->name);
    seen[key - keys] = true;
    const char *value = !term->value && key->read == read_exclusive ? "yes" : term->value;
    if (!value || !*value)
        return cs_format(draft->arena, "it needs a value: %s=VALUE", key->name);
    if (key->read)
        return key->read(draft, value);
    *(const char **)((char *)draft->request + key->offset) = value;
    return NULL;
}

static int lay_out(const struct draft *draft, struct cs_error *error)
{
    struct cs_request *request = draft->request;
    long long tasks = draft->tasks, nodes = request->nodes, cores = draft->cores;
    if (!tasks) {
        request->tasks = request->nodes = request->nodes_max = CS_MAX(nodes, 1);
        request->cores_per_task = CS_MAX(cores, 1);
        request->tasks_per_node = 1;
        return 0;
    }
    if (tasks < nodes)
        return cs_fail(error, "tasks=%lld is too few for nodes=%lld; tasks counts all nodes'",
                       tasks, nodes);
    if (nodes && cores && tasks > nodes * cores)
        return cs_fail(error, "tasks=%lld is more than nodes=%lld with cores=%lld each can hold",
                       tasks, nodes, cores);
    request->tasks = tasks;
    request->nodes_max = nodes;
    request->cores_per_node = request->tasks_per_node = cores;
    return 0;
}

struct cs_request *cs_spec_parse(struct cs_arena *arena, const char *spec, struct cs_error *error)
{
    if (strlen(spec) > LONGEST_SPEC) {
        cs_fail(error, "a spec has at most %d bytes", LONGEST_SPEC);
        return NULL;
    }
    struct draft draft = {.arena = arena, .request = cs_request_new(arena)};
    struct terms terms = split_terms(arena, spec);
    struct cs_names faults = {0};
    bool seen[CS_COUNT_OF(keys)] = {0};
    if (!terms.count)
        cs_names_add(arena, &faults, "it asks for nothing; write one like cores=4,mem=16G,time=2h");
    CS_EACH (term, terms) {
        const char *fault = read_term(&draft, term, seen);
        if (fault)
            cs_names_add(arena, &faults,
                         cs_format(arena, "%s%s%s: %s", term->name, term->value ? "=" : "",
                                   term->value ? term->value : "", fault));
    }
    if (faults.count) {
        cs_fail(error, "%s", cs_names_join(arena, faults, "\n"));
        return NULL;
    }
    return lay_out(&draft, error) < 0 ? NULL : draft.request;
}
