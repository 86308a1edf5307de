/* The commands that are run, and when. */
#include <string.h>

#include "lsf.h"

/* The caller's LSB_ variables stay behind: they change columns, times and the default queue. */
static const char *const environment[] = {"LSF_*", "EGO_*", "KRB5CCNAME", "LSB_NTRIES=1", NULL};

#define QUERY(logical_name, ...)                                                                   \
    {                                                                                              \
        .name = logical_name, .argv = CS_ARGV(__VA_ARGS__), .environment = environment             \
    }

const struct cs_query lsf_queries[LSF_COMMAND_COUNT] = {
    [LSF_ID] = QUERY("lsf.id", "lsid"),
    [LSF_QUEUE_DETAILS] = QUERY("lsf.queue-details", "bqueues", "-l"),
    [LSF_HOSTGROUPS] = QUERY("lsf.hostgroups", "bmgroup", "-w", "-r"),
    [LSF_HARDWARE] = QUERY("lsf.hardware", "lshosts", "-w"),
    [LSF_USERGROUPS] = QUERY(LSF_USERGROUPS_QUERY, "bugroup", "-w", "-r"),
    [LSF_PARAMETERS] = QUERY("lsf.parameters", "bparams", "-a"),
    [LSF_PARAMETERS_LONG] = QUERY("lsf.parameters-long", "bparams", "-l"),
    [LSF_USAGES] = QUERY("lsf.usages", "bresources", "-s"),
    [LSF_HOSTS] = QUERY("lsf.hosts", "bhosts", "-w", "-X"),
    [LSF_HOSTS_PLAIN] = QUERY("lsf.hosts-plain", "bhosts", "-w"),
    [LSF_QUEUES] = QUERY("lsf.queues", "bqueues", "-w"),
    [LSF_GPUS] = QUERY("lsf.gpus", "bhosts", "-gpu", "-w"),
    [LSF_LOADS] = {.name = "lsf.loads",
                   .argv = CS_ARGV("bhosts", "-l"),
                   .environment = environment,
                   .redact = lsf_redact_loads},
    [LSF_COUNTED] = QUERY("lsf.counted", "bhosts", "-s"),
    [LSF_RESERVATIONS] = QUERY("lsf.reservations", "brsvs", "-w"),
    [LSF_JOBS] = {.name = "lsf.jobs",
                  .argv = CS_ARGV("bjobs", "-u", "all", "-w"),
                  .environment = environment,
                  .redact = lsf_redact_table},
    [LSF_USERS] = QUERY("lsf.users", "busers", "all"),
    [LSF_LIMITS] = QUERY("lsf.limits", "blimits"),
    [LSF_LIMIT_SECTIONS] = QUERY("lsf.limit-sections", "blimits", "-c"),
};

static struct cs_query jobs_query(const struct cs_collection *collection)
{
    struct cs_query query = lsf_queries[LSF_JOBS];
    if (cs_source_is_capturing(collection->source))
        query.redact = lsf_redact_table_for_capture;
    if (collection->options.jobs_of) {
        query.name = "lsf.own-jobs";
        query.argv =
            cs_argv(collection->scratch, CS_ARGV("bjobs", "-u", collection->options.jobs_of, "-w"),
                    (struct cs_names){0});
    }
    return query;
}

void lsf_start(struct cs_collection *collection, unsigned parts)
{
    static const unsigned needed_by[LSF_COMMAND_COUNT] = {
        [LSF_ID] = CS_PART_BIT(CS_CONFIG),
        [LSF_QUEUE_DETAILS] = CS_PART_BIT(CS_CONFIG),
        [LSF_HOSTGROUPS] = CS_PART_BIT(CS_CONFIG),
        [LSF_HARDWARE] = CS_PART_BIT(CS_CONFIG),
        [LSF_USERGROUPS] = CS_PART_BIT(CS_CONFIG),
        [LSF_PARAMETERS] = CS_PART_BIT(CS_CONFIG),
        [LSF_USAGES] = CS_PART_BIT(CS_CONFIG),
        [LSF_HOSTS] = CS_PART_BIT(CS_HOSTS) | CS_PART_BIT(CS_ACCESS),
        [LSF_QUEUES] = CS_PART_BIT(CS_HOSTS) | CS_PART_BIT(CS_ACCESS) | CS_PART_BIT(CS_JOB_LIST),
        [LSF_GPUS] = CS_PART_BIT(CS_HOSTS),
        [LSF_LOADS] = CS_PART_BIT(CS_HOSTS),
        [LSF_COUNTED] = CS_PART_BIT(CS_HOSTS),
        [LSF_RESERVATIONS] = CS_PART_BIT(CS_HOSTS),
        [LSF_USERS] = CS_PART_BIT(CS_ACCESS),
        [LSF_LIMITS] = CS_PART_BIT(CS_ACCESS),
        [LSF_LIMIT_SECTIONS] = CS_PART_BIT(CS_ACCESS),
    };
    if (parts & CS_PART_BIT(CS_JOB_LIST)) {
        struct cs_query jobs = jobs_query(collection);
        cs_source_start(collection->source, &jobs);
    }
    /* One user's jobs are never shared, nor compared with the queues. */
    if (collection->options.jobs_of)
        parts &= ~CS_PART_BIT(CS_JOB_LIST);
    if (parts & CS_PART_BIT(CS_JOB_LIST) && !lsf_is_openlava(collection->snapshot))
        cs_source_start(collection->source, &lsf_queries[LSF_PARAMETERS]);
    for (size_t command = 0; command < LSF_COMMAND_COUNT; command++)
        if (needed_by[command] & parts)
            cs_source_start(collection->source, &lsf_queries[command]);
}

struct cs_answer *lsf_ask(struct cs_collection *collection, enum lsf_command command)
{
    return cs_source_ask(collection->source, &lsf_queries[command]);
}

struct cs_answer *lsf_ask_jobs(struct cs_collection *collection)
{
    struct cs_query query = jobs_query(collection);
    return cs_source_ask(collection->source, &query);
}

/* The exit status for a job that is not found varies by release and by site. */
static bool finds_no_job(const struct cs_answer *answer)
{
    const char *streams[] = {answer->out, answer->err};
    for (size_t i = 0; answer->outcome == CS_EXITED && i < CS_COUNT_OF(streams); i++)
        if (strstr(streams[i], "> is not found") || strstr(streams[i], " job found"))
            return true;
    return false;
}

int lsf_ask_long(struct cs_collection *collection, const char *name, size_t (*redact)(char *),
                 const char **form, struct cs_names arguments, struct cs_arena *arena,
                 struct lsf_job_texts *texts, struct cs_error *error)
{
    struct cs_query query = {.name = name,
                             .argv =
                                 cs_argv(collection->scratch, CS_ARGV("bjobs", *form), arguments),
                             .environment = environment,
                             .redact = redact};
    const struct cs_answer *answer = cs_source_ask(collection->source, &query);
    if (answer->outcome == CS_EXITED && answer->status && strcasestr(answer->err, "usage")) {
        *form = "-l";
        query.name = cs_format(collection->scratch, "%s-wrapped", name);
        query.argv = cs_argv(collection->scratch, CS_ARGV("bjobs", *form), arguments);
        answer = cs_source_ask(collection->source, &query);
    }
    if (!finds_no_job(answer) && cs_check_whole(answer, error) < 0)
        return -1;
    lsf_split_jobs(arena, cs_copy_n(arena, answer->out, answer->out_length), texts);
    if (!texts->count && !finds_no_job(answer))
        return cs_fail(error, "%s: it describes no job", answer->command);
    return 0;
}

struct cs_answer *lsf_ask_events(struct cs_collection *collection, const char *name,
                                 const char *logs, struct cs_names arguments)
{
    struct cs_query query = {
        .name = name,
        .argv = cs_argv(collection->scratch, CS_ARGV("bhist", "-l", "-n", logs), arguments),
        .environment = environment,
        .redact = lsf_redact_history};
    return cs_source_ask(collection->source, &query);
}

/* With or without -X, as this LSF takes it. */
static struct cs_answer *ask_hosts(struct cs_collection *collection)
{
    struct cs_answer *expanded = lsf_ask(collection, LSF_HOSTS);
    if (expanded->outcome != CS_EXITED || !expanded->status)
        return expanded;
    struct cs_answer *plain = lsf_ask(collection, LSF_HOSTS_PLAIN);
    return plain->outcome == CS_NOT_FOUND ? expanded : plain;
}

struct cs_answer *lsf_ask_optional(struct cs_collection *collection, enum lsf_command command)
{
    return cs_source_ask_optional(collection->source, &lsf_queries[command]);
}

struct cs_answer *lsf_ask_parameters(struct cs_collection *collection)
{
    return lsf_ask_optional(collection, lsf_is_openlava(collection->snapshot) ? LSF_PARAMETERS_LONG
                                                                              : LSF_PARAMETERS);
}

bool lsf_says(const struct cs_answer *answer, const char *words)
{
    return answer->outcome == CS_EXITED &&
           (strcasestr(answer->err, words) || strcasestr(answer->out, words));
}

bool lsf_has_none(const struct cs_answer *answer, const char *noun)
{
    return (lsf_says(answer, "No ") && lsf_says(answer, noun)) ||
           (answer->outcome == CS_EXITED && !answer->status && !*answer->out && !*answer->err);
}

bool lsf_is_unavailable(const struct cs_answer *answer)
{
    static const char *const refusals[] = {"usage:", "invalid option", "illegal option",
                                           "User permission denied"};
    for (size_t i = 0; answer->status && i < CS_COUNT_OF(refusals); i++)
        if (lsf_says(answer, refusals[i]))
            return true;
    return answer->outcome == CS_NOT_FOUND;
}

bool lsf_failed(const struct cs_snapshot *snapshot, enum lsf_command command)
{
    return cs_record_find(&snapshot->config, LSF_FAILED, lsf_queries[command].name) != NULL;
}

bool lsf_lacks_parameters(const struct cs_snapshot *snapshot)
{
    return lsf_failed(snapshot, LSF_PARAMETERS) || lsf_failed(snapshot, LSF_PARAMETERS_LONG);
}

int lsf_hosts_table(struct cs_collection *collection, struct lsf_table *table,
                    struct cs_error *error)
{
    return lsf_table_open(collection->scratch, ask_hosts(collection), "HOST_NAME STATUS MAX NJOBS",
                          table, error);
}

int lsf_queues_table(struct cs_collection *collection, struct lsf_table *table,
                     struct cs_error *error)
{
    return lsf_table_open(collection->scratch, lsf_ask(collection, LSF_QUEUES),
                          "QUEUE_NAME STATUS MAX NJOBS PEND", table, error);
}
