/* The commands that are run, and when. */
#include <string.h>
#include <time.h>

#include "pbs.h"

const char *const pbs_environment[] = {
    "PBS_CONF_FILE",      "PBS_SERVER*", "PBS_DEFAULT",
    "PBS_HOME",           "PBS_EXEC",    "PBS_PRIMARY",
    "PBS_SECONDARY",      "PBS_BATCH_*", "PBS_AUTH_METHOD",
    "PBS_ENCRYPT_METHOD", NULL,
};

#define QUERY(query_name, redactor, ...)                                                           \
    {                                                                                              \
        .name = (query_name), .argv = CS_ARGV(__VA_ARGS__), .environment = pbs_environment,        \
        .beside = "pbsnodes", .redact = (redactor)                                                 \
    }

static const struct cs_query version_query = QUERY("pbs.version", NULL, "qstat", "--version");
const struct cs_query pbs_server_query = QUERY("pbs.server", NULL, "qstat", "-Bf");
const struct cs_query pbs_queues_query = QUERY("pbs.queues", NULL, "qstat", "-Qf");
static const struct cs_query pro_nodes = QUERY("pbs.nodes", NULL, "pbsnodes", "-av");
static const struct cs_query torque_nodes = QUERY("pbs.nodes", NULL, "pbsnodes", "-a");
static const struct cs_query pro_jobs = QUERY("pbs.jobs", pbs_redact, "qstat", "-f", "-w");
static const struct cs_query torque_jobs = QUERY("pbs.jobs", pbs_redact, "qstat", "-f", "-1");
static const struct cs_query plain_jobs = QUERY("pbs.jobs-plain", pbs_redact, "qstat", "-f");
static const struct cs_query reservations_query =
    QUERY("pbs.reservations", pbs_redact, "pbs_rstat", "-f");
static const struct cs_query resources_query =
    QUERY("pbs.resources", NULL, "qmgr", "-c", "list resource");

int pbs_ask_family(struct cs_source *source, struct cs_error *error)
{
    const struct cs_answer *answer = cs_source_ask(source, &version_query);
    if (strstr(answer->out, "pbs_version"))
        return 0;
    if (strcasestr(answer->err, "version: ") || strcasestr(answer->out, "version: "))
        return 1;
    if (cs_answer_check(answer, error) < 0)
        return -1;
    return cs_fail(error, "%s: the answer is neither PBS Pro's nor Torque's", answer->command);
}

bool pbs_is_torque(const struct cs_snapshot *snapshot)
{
    return cs_record_find(&snapshot->config, "family", "torque") != NULL;
}

int64_t pbs_history_seconds(const struct pbs_config *config)
{
    enum {
        TWO_WEEKS = 14 * 24 * 3600
    };
    if (!pbs_is_true(pbs_get(config->server, "job_history_enable")))
        return 0;
    int64_t seconds = pbs_duration(pbs_get(config->server, "job_history_duration"), TWO_WEEKS);
    return seconds < 0 ? TWO_WEEKS : seconds;
}

void pbs_start(struct cs_collection *collection, unsigned parts)
{
    struct cs_source *source = collection->source;
    struct cs_error reported_when_read;
    /* One user's jobs are read with the configuration's server and queues. */
    if (collection->options.jobs_of && !(parts &= ~CS_PART_BIT(CS_JOB_LIST)))
        return;
    cs_source_start(source, &pbs_server_query);
    cs_source_start(source, &pbs_queues_query);
    int torque = parts & CS_PART_BIT(CS_CONFIG) ? pbs_ask_family(source, &reported_when_read)
                                                : pbs_is_torque(collection->snapshot);
    if (torque < 0)
        return;
    if (parts & CS_PART_BIT(CS_CONFIG) && !torque)
        cs_source_start(source, &resources_query);
    if (parts & CS_PART_BIT(CS_JOB_LIST))
        cs_source_start(source, torque ? &torque_jobs : &pro_jobs);
    if (parts & CS_PART_BIT(CS_HOSTS)) {
        cs_source_start(source, torque ? &torque_nodes : &pro_nodes);
        if (!torque)
            cs_source_start(source, &reservations_query);
    }
}

static struct cs_answer *ask(const struct pbs_config *config, const char *name,
                             size_t (*redact)(char *), const char *const *argv)
{
    struct cs_query query = plain_jobs;
    query.redact = redact;
    query.name = name;
    query.argv = argv;
    return cs_source_ask(config->collection->source, &query);
}

int pbs_ask_nodes(const struct pbs_config *config, struct pbs_stanzas *nodes,
                  struct cs_error *error)
{
    const struct cs_answer *answer =
        cs_source_ask(config->collection->source, config->torque ? &torque_nodes : &pro_nodes);
    *nodes = (struct pbs_stanzas){0};
    if (answer->outcome == CS_EXITED && strcasestr(answer->err, "no node list"))
        return 0;
    if (pbs_read_all(config->collection->scratch, answer, "", nodes, error) < 0)
        return -1;
    return nodes->count ? 0 : cs_fail(error, "%s: the answer is empty", answer->command);
}

struct cs_answer *pbs_ask_jobs(const struct pbs_config *config)
{
    struct cs_source *source = config->collection->source;
    struct cs_answer *answer = cs_source_ask(source, config->torque ? &torque_jobs : &pro_jobs);
    if (answer->outcome == CS_EXITED && answer->status == PBS_USAGE_STATUS)
        return cs_source_ask(source, &plain_jobs);
    return answer;
}

static struct cs_answer *ask_about(const struct pbs_config *config, const char *name,
                                   size_t (*redact)(char *), const char *options,
                                   struct cs_names ids)
{
    struct cs_names words = cs_names_split(config->scratch, options, " ");
    struct cs_map seen = {0};
    CS_EACH (id, ids) {
        /* The server's name is left off, so that no other server is ever asked. */
        const char *number = cs_before(config->scratch, *id, ".@");
        if (cs_map_mark(config->scratch, &seen, number))
            cs_names_add(config->scratch, &words, number);
    }
    struct cs_answer *answer = CS_NEW(config->scratch, struct cs_answer, 1);
    *answer = *ask(config, name, redact, cs_argv(config->scratch, CS_ARGV("qstat"), words));
    /* The jobs that it knows are printed all the same. */
    if (answer->status == PBS_FINISHED_STATUS || answer->status == PBS_UNKNOWN_JOB_STATUS)
        answer->status = 0;
    return answer;
}

struct cs_answer *pbs_ask_about(const struct pbs_config *config, const char *name,
                                const char *options, struct cs_names ids)
{
    return ask_about(config, name, pbs_redact, options, ids);
}

struct cs_answer *pbs_ask_submissions(const struct pbs_config *config, struct cs_names ids)
{
    return ask_about(config, "pbs.submissions", pbs_redact_submissions,
                     config->torque ? "-f" : "-x -f", ids);
}

struct cs_answer *pbs_ask_with_subjobs(const struct pbs_config *config, const char *name,
                                       struct cs_names ids)
{
    const char *plain = pbs_history_seconds(config) ? "-x -f -t" : "-f -t";
    struct cs_answer *answer = pbs_ask_about(
        config, name, cs_format(config->scratch, "%s %s", plain, config->torque ? "-1" : "-w"),
        ids);
    if (answer->outcome == CS_EXITED && answer->status == PBS_USAGE_STATUS)
        return pbs_ask_about(config, cs_format(config->scratch, "%s-plain", name), plain, ids);
    return answer;
}

static int read_ids(const struct pbs_config *config, const struct cs_answer *answer,
                    struct cs_names *ids, struct cs_error *error)
{
    *ids = (struct cs_names){0};
    if (cs_check_whole(answer, error) < 0)
        return -1;
    struct cs_names words = cs_names_split(config->scratch, answer->out, " \r\n");
    CS_EACH (word, words)
        if (pbs_is_job_id(*word))
            cs_names_add(config->scratch, ids, *word);
    return 0;
}

/* With -u, qstat prints a table whatever else it is told. */
int pbs_ask_ids(const struct pbs_config *config, const char *name, const char *user,
                struct cs_names *ids, struct cs_error *error)
{
    return read_ids(config, ask(config, name, pbs_redact, CS_ARGV("qselect", "-u", user)), ids,
                    error);
}

/* Pro selects by the time of a job's last change, which for an array that has begun is also when
 * a subjob ends. The time is given in UTC, where no hour occurs twice. */
int pbs_ask_finished_ids(const struct pbs_config *config, const char *user, int64_t since,
                         struct cs_names *ids, struct cs_error *error)
{
    enum {
        EARLIEST = 24 * 3600 /* qselect takes the time 0 for a mistake */
    };
    char window[sizeof "-tm.ge.CCYYMMDDhhmm"];
    time_t start = (time_t)CS_MAX(since, EARLIEST);
    struct tm utc;
    if (!gmtime_r(&start, &utc) || !strftime(window, sizeof window, "-tm.ge.%Y%m%d%H%M", &utc))
        return cs_fail(error, "qselect cannot be given that time");
    struct cs_names zone = cs_names_split(config->scratch, "TZ=UTC0", "");
    struct cs_query query = plain_jobs;
    query.name = "pbs.finished-ids";
    query.argv = config->torque ? CS_ARGV("qselect", "-u", user, "-s", "C")
                                : CS_ARGV("qselect", "-u", user, "-x", "-s", "BF", window);
    if (!user) {
        query.name = "pbs.submission-ids";
        query.argv = cs_argv(config->scratch,
                             config->torque ? CS_ARGV("qselect", "-s", "C")
                                            : CS_ARGV("qselect", "-x", "-s", "F", window),
                             (struct cs_names){0});
    }
    query.environment = cs_argv(config->scratch, pbs_environment, zone);
    return read_ids(config, cs_source_ask(config->collection->source, &query), ids, error);
}

struct cs_answer *pbs_ask_reservations(const struct pbs_config *config)
{
    return cs_source_ask_optional(config->collection->source, &reservations_query);
}

struct cs_answer *pbs_ask_resources(struct cs_source *source)
{
    return cs_source_ask_optional(source, &resources_query);
}

static struct cs_answer *ask_database(const struct pbs_config *config, const char *name,
                                      const char *database, size_t (*redact)(char *),
                                      struct cs_names keys)
{
    struct cs_query query = {
        .name = name,
        .argv = cs_argv(config->scratch, CS_ARGV("getent", "--", database), keys),
        .redact = redact,
    };
    return cs_source_ask_optional(config->collection->source, &query);
}

struct cs_answer *pbs_ask_users(const struct pbs_config *config, struct cs_names names)
{
    return ask_database(config, "pbs.users", "passwd", pbs_redact_users, names);
}

struct cs_answer *pbs_ask_groups(const struct pbs_config *config, struct cs_names ids)
{
    return ask_database(config, "pbs.groups", "group", pbs_redact_groups, ids);
}
