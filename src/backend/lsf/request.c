/* What -n, -R and -m ask for, whether a script or bjobs tells it. */
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "lsf.h"

void lsf_leave_unevaluated(struct lsf_draft *draft, const char *text)
{
    cs_names_add(draft->arena, &draft->request->unevaluated, text);
}

void lsf_doubt(struct lsf_draft *draft, const char *text)
{
    cs_names_add_once(draft->arena, &draft->request->conditions, text);
}

static void doubt_section(struct lsf_draft *draft, const char *section, const char *text)
{
    draft->resources_lossy = true;
    lsf_doubt(draft, cs_format(draft->arena, "%s[%s]", section, text));
}

void lsf_write(struct lsf_draft *draft, const char *key, const char *value)
{
    cs_add_option(draft->arena, &draft->request->written, key, value);
}

const char *lsf_written(const struct cs_request *request, const char *key)
{
    for (size_t i = request->written.count; i >= 2; i -= 2)
        if (cs_equal(request->written.at[i - 2], key))
            return *request->written.at[i - 1] ? request->written.at[i - 1] : NULL;
    return NULL;
}

/* For what IBM's LSF has added to the syntax. */
static void refuse_on_openlava(struct lsf_draft *draft, const char *what)
{
    if (lsf_is_openlava(draft->snapshot) && !draft->is_queues)
        draft->request->refusal = cs_format(draft->arena, "this LSF does not take %s", what);
}

static bool parse_positive(const char *text, int64_t *value)
{
    int64_t count = 0;
    if (!cs_parse_count(text, &count) || !count)
        return false;
    *value = count;
    return true;
}

bool lsf_read_slots(struct lsf_draft *draft, const char *text)
{
    struct cs_request *request = draft->request;
    char *most = cs_copy(draft->arena, text);
    lsf_write(draft, "-n", text);
    if (!parse_positive(cs_trim(strsep(&most, ",-")), &request->tasks))
        return false;
    return !most || (parse_positive(cs_trim(most), &request->tasks_max) &&
                     request->tasks_max >= request->tasks);
}

static bool is_features(const struct lsf_draft *draft, const char *term)
{
    struct cs_names names = cs_names_split(draft->arena, term, "&|()");
    CS_EACH (name, names)
        if (!lsf_is_feature(draft, *name))
            return false;
    return names.count > 0;
}

static void add_features(struct lsf_draft *draft, const char *written)
{
    const char *term = lsf_plain_expression(draft->arena, written);
    const char *known = draft->request->features;
    const char *added = strchr(term, '|') ? cs_format(draft->arena, "(%s)", term) : term;
    draft->request->features = known ? cs_format(draft->arena, "%s&%s", known, added) : added;
}

/* Features and memory have fields of their own, in which advice can change them. */
static void read_condition(struct lsf_draft *draft, const char *term)
{
    int64_t least;
    if (!*term || cs_is_one_of(term, "type==any type==local"))
        return;
    if (!draft->is_queues && cs_starts_with(term, "mem>") &&
        lsf_parse_memory(draft->snapshot, term + strlen("mem>") + (term[strlen("mem>")] == '='),
                         &least)) {
        if (least > draft->least_memory) {
            draft->least_memory = least;
            draft->memory_term = term;
        }
    } else if (!draft->is_queues && is_features(draft, term)) {
        add_features(draft, term);
    } else {
        cs_names_add_once(draft->arena, &draft->terms, term);
    }
}

/* The first `mark` outside parentheses. */
static char *find_outside(char *text, const char *mark)
{
    for (int depth = 0; *text; text++) {
        depth += (*text == '(') - (*text == ')');
        if (!depth && cs_starts_with(text, mark))
            return text;
    }
    return NULL;
}

/* Takes an expression without blanks apart into the terms that must all hold. */
static void read_selection(struct lsf_draft *draft, char *text, int depth)
{
    bool has_alternatives = find_outside(text, "||") != NULL;
    for (char *next; text; text = next) {
        if ((next = has_alternatives ? NULL : find_outside(text, "&&"))) {
            *next = '\0';
            next += 2;
        }
        char *closing = *text == '(' && depth < 16 ? find_outside(text, ")") : NULL;
        if (closing && !closing[1]) {
            *closing = '\0';
            read_selection(draft, text + 1, depth + 1);
        } else {
            read_condition(draft, text);
        }
    }
}

static bool read_memory(struct lsf_draft *draft, const char *value, const char *suffix)
{
    int64_t amount;
    /* Only bparams tells whether a bare amount is for each host or for each task. */
    if ((!suffix && lsf_lacks_parameters(draft->snapshot)) ||
        !lsf_parse_memory(draft->snapshot, value, &amount))
        return false;
    if (suffix || isalpha((unsigned char)value[strlen(value) - 1]))
        refuse_on_openlava(draft, "a unit in rusage[]");
    if (amount >= draft->request->memory) {
        draft->request->memory = amount;
        draft->request->memory_per = lsf_reserved_per(draft->snapshot, "mem", suffix, CS_PER_NODE);
        lsf_write(draft, "mem", cs_format(draft->arena, "%" PRId64, amount));
    }
    return true;
}

static bool read_amount(struct lsf_draft *draft, const char *item)
{
    const struct cs_snapshot *snapshot = draft->snapshot;
    struct cs_request *request = draft->request;
    char *suffix = cs_copy(draft->arena, item);
    const char *name = strsep(&suffix, "="), *value = strsep(&suffix, "/");
    if (cs_is_one_of(name, "duration decay"))
        return draft->resources_lossy = true;
    if (cs_equal(name, "mem"))
        return value && read_memory(draft, value, suffix);
    bool is_pool = cs_resource_find(snapshot->hosts.resources, name) != NULL;
    enum cs_per per = lsf_reserved_per(snapshot, name, suffix, is_pool ? CS_PER_JOB : CS_PER_NODE);
    int64_t amount;
    if (value && cs_is_one_of(name, "tmp swp") && per != CS_PER_TASK) {
        cs_names_add(draft->arena, &draft->terms, cs_format(draft->arena, "%s>=%s", name, value));
        return draft->resources_lossy = true;
    }
    if (!cs_parse_size(value, 1, &amount))
        return false;
    amount = CS_MIN(amount, CS_MAX_COUNT);
    if (lsf_is_counted(draft, name)) {
        *CS_PUSH(draft->arena, request->needs) =
            (struct cs_need){.name = name, .text = value, .amount = amount, .per = per};
    } else if (cs_is_one_of(name, LSF_CARD_RESOURCES)) {
        request->gpus = amount;
        request->gpus_per = per;
    } else {
        return false;
    }
    return true;
}

static void read_usage(struct lsf_draft *draft, const char *text)
{
    struct cs_names items = cs_names_split(draft->arena, text, strstr(text, "||") ? "" : ":,");
    if (strchr(text, ','))
        refuse_on_openlava(draft, "a comma in rusage[]");
    CS_EACH (item, items)
        if (strstr(*item, "||") || !read_amount(draft, *item))
            doubt_section(draft, "rusage", *item);
}

static void read_span(struct lsf_draft *draft, const char *text)
{
    lsf_write(draft, "span", text);
    if (cs_equal(text, "hosts=1"))
        draft->request->nodes = draft->request->nodes_max = 1;
    else if (cs_equal(text, "hosts=-1")) /* it only cancels the queue's */
        draft->resources_lossy = true;
    else if (!parse_positive(cs_after(text, "ptile="), &draft->request->tasks_per_node))
        doubt_section(draft, "span", text);
}

/* "core(4)*2:cpubind=core" is 8 cores for each task. Threads count as cores do. */
static void read_affinity(struct lsf_draft *draft, const char *text)
{
    const char *unit = cs_before(draft->arena, text, "(*:");
    const char *at = text + strlen(unit);
    int64_t size = 1, count = 1;
    if (cs_scan_char(&at, '(') && cs_scan_integer(&at, CS_MAX_COUNT, &size))
        cs_scan_char(&at, ')');
    if (cs_scan_char(&at, '*'))
        cs_scan_integer(&at, CS_MAX_COUNT, &count);
    bool is_counted = cs_is_one_of(unit, "core thread cpu");
    if (is_counted)
        draft->request->cores_per_task = CS_MAX(CS_MIN(size * count, CS_MAX_COUNT), 1);
    /* These tie it to sockets or NUMA nodes, whose use is not told. */
    if (!is_counted || (*at && *at != ':') || strstr(at, "pack(") || strstr(at, "localonly"))
        doubt_section(draft, "affinity", text);
    draft->resources_lossy |= *at || !cs_equal(unit, "core") || size * count == 1;
}

static void read_section(struct lsf_draft *draft, const char *name, char *body)
{
    if (cs_equal(name, "select"))
        read_selection(draft, body, 0);
    else if (cs_equal(name, "rusage"))
        read_usage(draft, body);
    else if (cs_equal(name, "span"))
        read_span(draft, body);
    else if (cs_equal(name, "affinity"))
        read_affinity(draft, body);
    else if (!cs_equal(name, "order"))
        doubt_section(draft, name, body);
    else if (!cs_equal(body, "r15s:pg")) /* the default; any order only ranks hosts */
        draft->resources_lossy = true;
}

static char *without_blanks(const struct lsf_draft *draft, const char *text, size_t length)
{
    char *result = cs_copy_n(draft->arena, text, length), *to = result;
    for (const char *from = result; *from; from++)
        if (!isspace((unsigned char)*from))
            *to++ = *from;
    *to = '\0';
    return result;
}

bool lsf_read_resources(struct lsf_draft *draft, const char *text)
{
    if (draft->has_resources)
        refuse_on_openlava(draft, "more than one -R");
    draft->has_resources = true;
    if (strchr(text, '{')) { /* compound or alternative requirements */
        draft->resources_lossy = true;
        lsf_leave_unevaluated(draft, text);
        return true;
    }
    for (const char *open; (open = strchr(text, '['));) {
        const char *close = strchr(open, ']'), *name = open;
        if (!close)
            return false;
        while (name > text && isblank((unsigned char)name[-1]))
            name--;
        while (name > text && isalpha((unsigned char)name[-1]))
            name--;
        /* A selection may stand bare. */
        read_selection(draft, without_blanks(draft, text, (size_t)(name - text)), 0);
        read_section(draft, without_blanks(draft, name, (size_t)(open - name)),
                     without_blanks(draft, open + 1, (size_t)(close - open - 1)));
        text = close + 1;
    }
    read_selection(draft, without_blanks(draft, text, strlen(text)), 0);
    return !strchr(text, ']');
}

void lsf_read_host_list(struct lsf_draft *draft, struct cs_names words)
{
    struct cs_request *request = draft->request;
    bool takes_any = false;
    request->hosts_allowed = request->hosts_excluded = (struct cs_names){0};
    CS_EACH (word, words) {
        bool negated = **word == '~';
        struct cs_names *list = negated ? &request->hosts_excluded : &request->hosts_allowed;
        const char *name = cs_before(draft->arena, *word + negated, "+!/");
        const struct cs_hostgroup *group = cs_map_get(draft->hostgroups, name);
        if (strpbrk(*word, "!@*")) /* a first host, another cluster's, or a pattern */
            lsf_doubt(draft, cs_format(draft->arena, "-m %s", *word));
        if (draft->snapshot->config.hostgroups_hidden) { /* any name may be a group's */
            lsf_doubt(draft, cs_format(draft->arena, "-m %s", *word));
            takes_any = true;
            continue;
        }
        struct cs_names names = group ? group->hosts : (struct cs_names){&name, 1};
        CS_EACH (member, names) {
            if (**member == '~')
                cs_names_add(draft->arena, &request->hosts_excluded,
                             cs_intern(draft->arena, *member + 1));
            else if (cs_equal(*member, "all") || cs_equal(*member, "others"))
                takes_any = true;
            else
                cs_names_add(draft->arena, list, cs_intern(draft->arena, *member));
        }
    }
    if (takes_any)
        request->hosts_allowed = (struct cs_names){0};
}

void lsf_count_nodes(struct cs_request *request)
{
    if (request->tasks_per_node)
        request->nodes = request->nodes_max = cs_divide_up(request->tasks, request->tasks_per_node);
}

/* select[mem>N] reserves nothing, but needs as much to be free as a reservation would. */
static void settle_memory(struct lsf_draft *draft)
{
    struct cs_request *request = draft->request;
    if (draft->least_memory <= CS_MAX(request->memory, 0))
        return;
    draft->resources_lossy = true;
    if (request->memory > 0 && request->memory_per != CS_PER_NODE && request->tasks > 1) {
        cs_names_add(draft->arena, &draft->terms, draft->memory_term);
    } else {
        request->memory = draft->least_memory;
        request->memory_per = CS_PER_NODE;
    }
}

/* OpenLava has a setting for these, SLOT_RESOURCE_RESERVE, that no command prints. */
static void doubt_needs_per_task(struct lsf_draft *draft)
{
    CS_EACH (need, draft->request->needs)
        if (need->per == CS_PER_TASK && draft->request->tasks > 1 &&
            lsf_is_openlava(draft->snapshot)) {
            need->per = CS_PER_JOB;
            lsf_doubt(draft, cs_format(draft->arena, "whether %s counts per slot", need->name));
        }
}

void lsf_finish_request(struct lsf_draft *draft)
{
    struct cs_names terms = {0};
    settle_memory(draft);
    doubt_needs_per_task(draft);
    CS_EACH (term, draft->terms)
        if (draft->request->gpus <= 0 || !cs_equal(*term, "ngpus>0"))
            cs_names_add(draft->arena, &terms, *term);
    struct cs_names undecided = lsf_select_hosts(draft, terms);
    CS_EACH (term, undecided)
        doubt_section(draft, "select", *term);
    lsf_count_nodes(draft->request);
}
