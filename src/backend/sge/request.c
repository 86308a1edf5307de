/* What a job asks for, from the fields of qstat -r. */
#include <string.h>
#include <strings.h>

#include "jobs.h"

/* A request for the master task alone, or for the others. */
static bool is_scoped(const struct sge_field *field)
{
    return cs_starts_with(field->tag, "master_hard_req") ||
           cs_starts_with(field->tag, "slave_hard_req");
}

static bool is_request(const struct sge_field *field)
{
    return is_scoped(field) ||
           cs_is_one_of(field->tag,
                        "hard_request hard_req_queue requested_pe def_hard_request JB_project");
}

/* "12", "24-64", "4-", "-8", or a list of such: only the two ends are kept. */
static void read_pe(struct sge_config *config, const struct sge_field *field,
                    struct cs_request *request)
{
    int64_t least = CS_MAX_COUNT, most = 0;
    struct cs_names ranges = sge_list(config->scratch, field->text);
    CS_EACH (range, ranges) {
        const char *dash = strchr(*range, '-');
        int64_t first = 1, last = CS_MAX_COUNT;
        cs_parse_count(cs_before(config->scratch, *range, "-"), &first);
        if (dash)
            cs_parse_count(cs_before(config->scratch, dash + 1, ":"), &last);
        least = CS_MIN(least, first);
        most = CS_MAX(most, dash ? last : first);
    }
    request->pe = cs_intern(config->arena, field->name);
    request->tasks = ranges.count ? least : 1;
    request->tasks_max = most > least ? most : 0;
}

/* Where a job names several kinds of memory, a consumable one counts, then the largest. */
static void offer_memory(struct sge_request *result, const struct sge_complex *complex,
                         int64_t amount, bool *consumable)
{
    struct cs_request *request = &result->request;
    if (amount <= 0 || amount == CS_UNLIMITED || *consumable > complex->consumable ||
        (*consumable == complex->consumable && amount <= request->memory))
        return;
    *consumable = complex->consumable;
    request->memory = amount;
    /* A load value such as mem_free is compared with the host's as it stands. */
    bool is_limit = cs_starts_with(complex->name, "h_") || cs_starts_with(complex->name, "s_");
    request->memory_per = complex->consumable || is_limit ? complex->per : CS_PER_NODE;
    result->memory_per_known = complex->per_known;
}

/* A scheduler that reserves takes a serial job's consumable only from a capacity, whatever the
 * queue's limit of the same name. */
static bool needs_capacity(const struct sge_config *config, const struct sge_complex *complex,
                           const struct cs_request *request)
{
    return complex->consumable && !request->pe &&
           sge_quantity(cs_record_get(config->scheduler, "max_reservation")) > 0;
}

/* Where qconf is refused the relation is not known, and the usual one is taken. */
static enum cs_need_test test_for(const struct sge_config *config,
                                  const struct sge_complex *complex, const char *text,
                                  const struct cs_request *request)
{
    if (sge_is_queue_limit(complex->name))
        return needs_capacity(config, complex, request) ? CS_NEED_CONSUMED : CS_NEED_UNLESS_LIMITED;
    if (sge_is_queue_label(complex->name) || sge_is_left_out(complex->name))
        return CS_NEED_UNTESTED;
    bool by_equality = cs_equal(complex->relation, "==");
    if (strpbrk(text, "!&()"))
        return by_equality || !complex->relation ? CS_NEED_EXPRESSION : CS_NEED_UNTESTED;
    if (complex->consumable || !complex->relation || cs_equal(complex->relation, "<="))
        return CS_NEED_LISTED;
    return by_equality ? CS_NEED_EXACTLY : CS_NEED_UNTESTED;
}

static struct cs_need need_of(struct sge_config *config, const struct sge_complex *complex,
                              const char *text)
{
    bool counts_gpus = cs_equal(complex->name, config->gpu) && !complex->is_fraction;
    return (struct cs_need){
        .name = complex->name,
        .text = cs_intern(config->arena, text),
        .amount = sge_scaled_quantity(text, complex->is_fraction),
        .mirrors = sge_memory_rank(complex->name) ? CS_MEMORY
                   : counts_gpus                  ? CS_GPUS
                   : complex->exclusive           ? CS_MIRRORS_EXCLUSIVE
                                                  : NULL,
        .per = complex->consumable && !complex->exclusive ? complex->per : CS_PER_NODE,
    };
}

static void add_need(struct sge_config *config, const struct sge_complex *complex, const char *text,
                     struct sge_request *result)
{
    struct cs_request *request = &result->request;
    struct cs_need need = need_of(config, complex, text);
    need.test = test_for(config, complex, text, request);
    if (need.test == CS_NEED_UNTESTED)
        cs_names_add(config->arena, &request->conditions,
                     cs_format(config->arena, "-l %s=%s", complex->name, text));
    *CS_PUSH(config->arena, request->needs) = need;
    /* qstat prints a BOOL consumable as it does a DOUBLE, so the need may be in fractions. */
    bool is_flag =
        sge_quantity(text) == 1 && (cs_equal(complex->type, "BOOL") || !strcasecmp(text, "true"));
    if (is_flag || cs_equal(complex->name, config->gpu))
        cs_names_add_once(config->arena, &request->flags, complex->name);
    if (is_flag && complex->exclusive) {
        request->exclusive = true;
        result->exclusive = complex->name;
    }
}

/* A complex's default is charged too, but a waiting job does not list it. */
static void add_defaults(struct sge_config *config, struct sge_request *result,
                         bool memory_is_consumable)
{
    bool asks_for_memory = memory_is_consumable;
    CS_EACH (name, config->charged) {
        const struct sge_complex *complex = sge_complex(config, *name);
        if (cs_need_find(&result->request, *name))
            continue;
        struct cs_need need = need_of(config, complex, complex->default_value);
        need.test = CS_NEED_UNLESS_LIMITED;
        need.by_default = true;
        if (!sge_memory_rank(*name) || asks_for_memory)
            need.mirrors = NULL;
        else
            offer_memory(result, complex, need.amount, &memory_is_consumable);
        *CS_PUSH(config->arena, result->request.needs) = need;
    }
}

/* Sites share GPUs among slots by fractions, as in gpu=0.25 for four. The need has the exact
 * amount. */
static void set_gpus(const struct sge_complex *complex, const char *text,
                     struct sge_request *result)
{
    struct cs_request *request = &result->request;
    int64_t parts = sge_scaled_quantity(text, true), amount = sge_quantity(text);
    request->gpus_per = complex->per;
    result->gpus_per_known = complex->per_known;
    if (parts > 0 && parts % CS_FRACTION_PARTS && complex->per == CS_PER_CORE) {
        amount = cs_product(parts, request->tasks) / CS_FRACTION_PARTS;
        request->gpus_per = CS_PER_JOB;
    }
    request->gpus = CS_MIN(amount, CS_MAX_COUNT);
}

static void add_resource(struct sge_config *config, const struct sge_field *field,
                         struct sge_request *result, bool *memory_is_consumable)
{
    struct cs_request *request = &result->request;
    const struct sge_complex *complex = sge_complex(config, field->name);
    int64_t amount = sge_quantity(field->text);
    if (sge_memory_rank(complex->name))
        offer_memory(result, complex, amount, memory_is_consumable);
    if (cs_equal(complex->name, config->gpu))
        set_gpus(complex, field->text, result);
    if (cs_equal(complex->name, "h_rt"))
        request->time_limit = amount > CS_MAX_TIME ? CS_UNLIMITED : amount;
    else if (cs_equal(complex->name, "hostname"))
        result->hostname = cs_intern(config->arena, field->text);
    else if (cs_equal(complex->name, "qname"))
        result->qname = cs_intern(config->arena, field->text);
    else if (cs_equal(field->tag, "hard_request"))
        add_need(config, complex, field->text, result);
}

/* It can only keep a job waiting, unless it adds a queue, or stands in for a default or a forced
 * request. */
static void add_scoped(struct sge_config *config, const struct sge_field *field,
                       struct sge_request *result)
{
    struct cs_arena *arena = config->arena;
    const char *scope = cs_before(config->scratch, field->tag, "_"), *text;
    bool may_ease = result->places.count > 0;
    if (field->name) {
        const struct sge_complex *complex = sge_complex(config, field->name);
        may_ease =
            complex->forced || !complex->type || cs_names_has(config->charged, complex->name);
        text = cs_format(arena, "-scope %s -l %s=%s", scope, field->name, field->text);
    } else {
        text =
            cs_format(arena, "%s %s", *scope == 'm' ? "-masterq" : "-scope slave -q", field->text);
    }
    cs_names_add(arena,
                 may_ease ? &result->request.unevaluated : sge_doubts_of(config, &result->request),
                 text);
}

/* Every queue has these, so no resource of an instance stands for them. */
static const char *lack_of_forced(struct sge_config *config, const struct sge_request *result)
{
    const struct {
        const char *name;
        bool is_asked;
    } complexes[] = {{"h_rt", result->request.time_limit != CS_UNKNOWN},
                     {"qname", result->qname != NULL},
                     {"hostname", result->hostname != NULL}};
    for (size_t i = 0; i < CS_COUNT_OF(complexes); i++)
        if (!complexes[i].is_asked && sge_complex(config, complexes[i].name)->forced)
            return cs_format(config->arena,
                             "it has no -l %s, which this site makes every job ask for",
                             complexes[i].name);
    return NULL;
}

void sge_set_kinds(struct cs_arena *arena, struct cs_request *request, const char *checkpointing,
                   bool immediate, bool qconf_refused)
{
    request->kinds = (struct cs_names){0};
    if (immediate)
        cs_names_add(arena, &request->kinds, SGE_INTERACTIVE_JOBS);
    if (checkpointing)
        cs_names_add(arena, &request->kinds,
                     qconf_refused ? SGE_CHECKPOINTING_JOBS
                                   : cs_format(arena, SGE_JOBS_WITH_CKPT "%s", checkpointing));
    if (!request->kinds.count && !request->pe)
        cs_names_add(arena, &request->kinds, SGE_BATCH_JOBS);
}

static void build(struct sge_config *config, const struct sge_element *job,
                  struct sge_request *result)
{
    struct cs_request *request = &result->request;
    CS_EACH (field, job->fields)
        if (cs_equal(field->tag, "hard_req_queue"))
            cs_names_add(config->arena, &result->places, cs_intern(config->arena, field->text));
        else if (cs_equal(field->tag, "requested_pe") && field->name)
            read_pe(config, field, request);
        else if (cs_equal(field->tag, "JB_project") && !sge_is_none(field->text))
            request->account = cs_intern(config->arena, field->text);
    bool memory_is_consumable = false;
    CS_EACH (field, job->fields)
        if (is_scoped(field))
            add_scoped(config, field, result);
        else if (field->name && cs_is_one_of(field->tag, "hard_request def_hard_request"))
            add_resource(config, field, result, &memory_is_consumable);
    /* Without h_rt, the scheduler plans with s_rt. */
    CS_EACH (need, request->needs)
        if (cs_equal(need->name, "s_rt") && request->time_limit == CS_UNKNOWN &&
            need->amount <= CS_MAX_TIME)
            request->least_time = CS_MAX(need->amount, 0);
    if (!request->unevaluated.count)
        request->refusal = lack_of_forced(config, result);
    add_defaults(config, result, memory_is_consumable);
    sge_set_places(config, result);
    sge_set_kinds(config->arena, request, NULL, false, false);
    cs_names_sort(request->flags);
}

const struct sge_request *sge_request_of(struct sge_config *config, const struct sge_element *job)
{
    CS_EACH (field, job->fields)
        if (is_request(field)) {
            cs_pool_key(&config->requests, field->tag);
            cs_pool_key(&config->requests, field->name);
            cs_pool_key(&config->requests, field->text);
        }
    struct sge_request *result = cs_pool_find(&config->requests);
    if (!result) {
        result = CS_NEW(config->arena, struct sge_request, 1);
        result->request = *cs_request_new(config->scratch);
        build(config, job, result);
        cs_pool_keep(&config->requests, result);
    }
    return result;
}
