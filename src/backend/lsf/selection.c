/* Works out select[] for each host, from what lshosts, bhosts -l and bhosts -s tell of it. */
#include <ctype.h>
#include <string.h>

#include "clusterstat/base/expression.h"
#include "lsf.h"

#define UNEQUAL '#' /* stands for !=, whose ! would read as a negation */

enum {
    MOST_TERMS = 100 /* that are worked out, each for every host */
};

/* A load changes, so it may be taken as it is, or to meet or fail any comparison. */
enum load {
    AS_IT_IS,
    MEETS,
    FAILS
};

struct test {
    const struct lsf_draft *draft;
    const struct cs_host *host;
    enum load load;
    bool *undecided;
    struct cs_map *known; /* for is_known() */
};

bool lsf_is_feature(const struct lsf_draft *draft, const char *name)
{
    CS_EACH (record, draft->snapshot->config.records) {
        const char *all =
            cs_equal(record->kind, LSF_HOST_KIND) ? cs_record_get(record, "resources") : NULL;
        if (all && strstr(all, name) &&
            cs_names_has(cs_names_split(draft->arena, all, " \t"), name))
            return true;
    }
    return false;
}

bool lsf_is_counted(const struct lsf_draft *draft, const char *name)
{
    CS_EACH (host, draft->snapshot->hosts.hosts)
        if (cs_resource_find(host->resources, name))
            return true;
    return cs_resource_find(draft->snapshot->hosts.resources, name) != NULL;
}

static bool undecided(const struct test *test)
{
    return *test->undecided = true;
}

/* `order` is that of the host's value against the one asked for. */
static bool satisfies(const char *relation, int order)
{
    return order == 0 ? strchr(relation, '=') != NULL
                      : strchr(relation, order < 0 ? '<' : '>') || *relation == UNEQUAL;
}

static int order_of(double a, double b)
{
    return (a > b) - (a < b);
}

static double number_of(struct cs_arena *arena, const char *text)
{
    double number = cs_read_decimal(cs_before(arena, text, "%"), CS_FRACTION_PARTS);
    return strchr(text, '%') ? number / 100 : number;
}

static bool compare_sizes(const struct test *test, const char *own, const char *relation,
                          const char *wanted)
{
    int64_t rounding, least = lsf_rounded_size(own, &rounding), bound;
    if (least < 0 || !lsf_parse_memory(test->draft->snapshot, wanted, &bound))
        return undecided(test);
    bool holds = satisfies(relation, order_of((double)least, (double)bound));
    bool may_hold = satisfies(relation, order_of((double)(least + rounding), (double)bound));
    return holds == may_hold ? holds : undecided(test);
}

static bool compare_numbers(const struct test *test, double own, const char *relation,
                            const char *wanted)
{
    double bound = number_of(test->draft->arena, wanted);
    return own < 0 || bound < 0 ? undecided(test) : satisfies(relation, order_of(own, bound));
}

static const struct cs_resource *resource_of(const struct test *test, const char *name)
{
    const struct cs_resource *own = cs_resource_find(test->host->resources, name);
    return own ? own : cs_resource_find(test->draft->snapshot->hosts.resources, name);
}

/* Whether other hosts have it, so that this one is known to lack it. */
static bool is_known(const struct test *test, const char *name)
{
    const struct lsf_draft *draft = test->draft;
    if (!cs_map_get(test->known, name))
        *CS_MAP_ITEM(draft->arena, test->known, name, bool) =
            lsf_is_feature(draft, name) || lsf_is_counted(draft, name);
    return *(const bool *)cs_map_get(test->known, name);
}

static bool compare(const struct test *test, const char *name, const char *relation,
                    const char *wanted)
{
    struct cs_arena *arena = test->draft->arena;
    const struct cs_host *host = test->host;
    if (cs_equal(name, "type") && cs_is_one_of(wanted, "any local"))
        return true;
    if (cs_equal(name, "hname"))
        return satisfies(relation, !cs_equal(wanted, host->name) &&
                                       !cs_equal(wanted, cs_before(arena, host->name, ".")));
    if (cs_equal(name, "ngpus") && !host->gpus_unknown) {
        int64_t cards = 0;
        CS_EACH (gpus, host->gpus)
            cards += gpus->total;
        return compare_numbers(test, (double)cards, relation, wanted);
    }
    const struct cs_resource *resource = resource_of(test, name);
    const char *own =
        resource ? cs_count_text(arena, resource->left) : lsf_host_term(arena, host, name);
    if (!own)
        return is_known(test, name) ? false : undecided(test);
    if (cs_is_one_of(name, "type model"))
        return satisfies(relation, strcmp(own, wanted));
    if (test->load != AS_IT_IS && !cs_is_one_of(name, "cpuf ncpus maxmem maxswp"))
        return test->load == MEETS;
    return cs_is_one_of(name, "mem swp tmp maxmem maxswp")
               ? compare_sizes(test, own, relation, wanted)
               : compare_numbers(test, number_of(arena, own), relation, wanted);
}

/* lshosts lists the boolean resources that a host has. Any other bare name may be a numeric
 * resource, unless those have been read too. */
static bool has(const struct test *test, const char *name)
{
    struct cs_arena *arena = test->draft->arena;
    if (cs_names_has(test->host->features, name))
        return true;
    if (lsf_host_term(arena, test->host, name) || resource_of(test, name) ||
        cs_equal(name, "ngpus"))
        return compare(test, name, (const char[]){UNEQUAL, '\0'}, "0");
    bool is_boolean =
        is_known(test, name) || (isalpha((unsigned char)*name) && !cs_equal(name, "server") &&
                                 lsf_host_term(arena, test->host, "mem"));
    return is_boolean ? false : undecided(test);
}

static bool holds(const void *context, const char *word)
{
    static const char relations[] = {'<', '>', '=', UNEQUAL, '\0'};
    const struct test *test = context;
    struct cs_arena *arena = test->draft->arena;
    const char *name = cs_before(arena, word, relations), *relation = word + strlen(name);
    size_t length = strspn(relation, relations);
    return length ? compare(test, name, cs_intern_n(arena, relation, length), relation + length)
                  : has(test, name);
}

const char *lsf_plain_expression(struct cs_arena *arena, const char *text)
{
    char *plain = cs_copy(arena, text), *to = plain;
    for (; *text; text++)
        if (cs_starts_with(text, "!=")) {
            *to++ = UNEQUAL;
            text++;
        } else if (!strchr("'\"", *text) && !(strchr("&|", *text) && text[1] == *text)) {
            *to++ = *text;
        }
    *to = '\0';
    return plain;
}

static bool is_any_word(const void *context, const char *word)
{
    (void)context;
    return *word;
}

/* Functions, such as defined(), and arithmetic in parentheses are beyond cs_expression_holds(). */
static bool is_understood(struct cs_arena *arena, const char *expression)
{
    return cs_expression_holds(cs_format(arena, "x|(%s)", expression), is_any_word, NULL);
}

static bool holds_with(struct test test, const char *expression, enum load load)
{
    test.load = load;
    return cs_expression_holds(expression, holds, &test);
}

enum {
    FAILS_NOW = 1,
    FAILS_ALWAYS = 2
};

/* Adds to each host's `marks`. A host whose figures cannot decide it is not ruled out, and if that
 * host is in service the result is false. */
static bool judge_term(const struct lsf_draft *draft, const char *text, unsigned char *marks)
{
    const struct cs_hosts_part *part = &draft->snapshot->hosts;
    struct lsf_draft scratch = {.arena = cs_arena_new(), .snapshot = draft->snapshot};
    struct cs_map known = {0};
    const char *term = lsf_plain_expression(scratch.arena, text);
    bool is_valid = is_understood(scratch.arena, term), is_decided = is_valid;
    for (size_t i = 0; is_valid && i < part->hosts.count; i++) {
        bool in_doubt = false;
        struct test test = {&scratch, &part->hosts.at[i], AS_IT_IS, &in_doubt, &known};
        bool now = holds_with(test, term, AS_IT_IS);
        if (in_doubt)
            is_decided &= test.host->cause > CS_CAUSE_FULL;
        else if (!now && (holds_with(test, term, MEETS) || holds_with(test, term, FAILS)))
            marks[i] |= FAILS_NOW;
        else if (!now)
            marks[i] |= FAILS_ALWAYS;
    }
    cs_arena_free(scratch.arena);
    return is_decided;
}

struct cs_names lsf_select_hosts(const struct lsf_draft *draft, struct cs_names written)
{
    struct cs_arena *arena = draft->arena;
    struct cs_request *request = draft->request;
    const struct cs_hosts_part *part = &draft->snapshot->hosts;
    struct cs_names terms = {0}, open = {0};
    if (!written.count)
        return open;
    unsigned char *marks = cs_alloc(arena, part->hosts.count, 1);
    CS_EACH (text, written) {
        if (terms.count >= MOST_TERMS || !judge_term(draft, *text, marks))
            cs_names_add(arena, &open, *text);
        cs_names_add(arena, &terms, strchr(*text, '|') ? cs_format(arena, "(%s)", *text) : *text);
    }
    for (size_t i = 0; i < part->hosts.count; i++)
        if (marks[i])
            cs_names_add(arena,
                         marks[i] & FAILS_ALWAYS ? &request->hosts_unsuited
                                                 : &request->hosts_unsuited_now,
                         cs_intern(arena, part->hosts.at[i].name));
    request->selection = cs_format(arena, "select[%s]", cs_names_join(arena, terms, " && "));
    return open;
}
