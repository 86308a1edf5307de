/* What squeue's row leaves out of a pending job: its excluded nodes, the factors of its priority,
 * its most nodes and why it was requeued. An answer can do without any of them. */
#include <stdlib.h>
#include <string.h>

#include "jobs.h"

#define MOST_SINGLE_QUERIES 8
#define MANY_JOBS 1000

/* The entry whose number starts the next line that has one, and the rest of that line. */
static struct slurm_entry *next_entry(struct slurm_details *details, char **cursor, char **rest)
{
    for (char *line; (line = cs_next_line(cursor));) {
        struct slurm_entry *entry = cs_map_get(&details->by_number, cs_trim(strsep(&line, "|")));
        *rest = line;
        if (entry && line)
            return entry;
    }
    return NULL;
}

static void read_excluded(struct slurm_details *details, struct cs_answer *answer)
{
    struct cs_error error;
    if (cs_answer_check(answer, &error) < 0) {
        if (answer->outcome != CS_NOT_FOUND)
            cs_names_add(details->arena, &details->result->warnings,
                         cs_format(details->arena, "excluded nodes are not known: %s", error.text));
        return;
    }
    char *cursor = answer->out, *rest;
    for (struct slurm_entry *entry; (entry = next_entry(details, &cursor, &rest));)
        entry->excluded = rest;
}

/* Factors of 0 are left out, apart from fair share: a 0 there explains a long wait. */
static const char *priority_text(struct slurm_details *details, char *fields)
{
    static const char *const factors[] = {"fair share", "age",         "QOS",  "partition",
                                          "size",       "association", "site", "nice"};
    struct cs_arena *scratch = details->scratch;
    struct cs_names parts = {0};
    long long total = strtoll(fields, &fields, 10);
    for (size_t i = 0; i < CS_COUNT_OF(factors) && *fields == '|'; i++) {
        long long points = strtoll(fields + 1, &fields, 10);
        if (points || (i == 0 && details->config.has_accounting))
            cs_names_add(scratch, &parts, cs_format(scratch, "%s %lld", factors[i], points));
    }
    if (*fields == '|' && *(fields = cs_trim(fields + 1)))
        cs_names_add(scratch, &parts, fields);
    return cs_format(details->arena, "%lld%s%s", total, parts.count ? ": " : "",
                     cs_names_join(scratch, parts, ", "));
}

/* sprio fails without the multifactor plugin, and has a row for each partition of a job. */
static void read_priorities(struct slurm_details *details, struct cs_answer *answer)
{
    struct cs_error error;
    if (cs_answer_check(answer, &error) < 0)
        return;
    char *cursor = answer->out, *rest;
    for (struct slurm_entry *entry; (entry = next_entry(details, &cursor, &rest));)
        if (entry->is_chosen && !entry->priority)
            entry->priority = priority_text(details, rest);
}

/* squeue shows -N1 -n8 and -n8 alike; scontrol has NumNodes=1-1 for the first. The job's name
 * comes before its first marked time, and its other free text after this key. */
static int64_t most_nodes(struct cs_source *source, const struct cs_answer *answer)
{
    static const char key[] = " NumNodes=";
    struct cs_error error;
    if (cs_answer_check(answer, &error) < 0)
        return 0;
    const char *at = strstr(answer->out, cs_source_token(source));
    if (!at || !(at = strstr(at, key)))
        return 0;
    at += strlen(key);
    at += cs_digits_at(at);
    int64_t most;
    return cs_scan_char(&at, '-') && cs_scan_integer(&at, CS_MAX_COUNT, &most) ? most : 0;
}

/* The controller counts a job's restarts, but only accounting keeps their causes. */
static void read_last_runs(struct slurm_details *details)
{
    struct cs_names numbers = {0};
    CS_EACH (entry, details->chosen) {
        int64_t restarts;
        if ((*entry)->is_asked && cs_parse_count((*entry)->row.restarts, &restarts) && restarts)
            cs_names_add(details->scratch, &numbers, (*entry)->row.at[COLUMN_ID]);
    }
    const char *filter = slurm_jobs_filter(details->scratch, numbers);
    if (!numbers.count || !filter || !details->config.has_accounting)
        return;
    struct cs_error error;
    struct cs_answer *answer =
        cs_source_ask(details->collection->source, slurm_runs_query(details->collection, filter));
    if (cs_answer_check(answer, &error) < 0)
        return;
    char *cursor = answer->out, *state;
    for (struct slurm_entry *entry; (entry = next_entry(details, &cursor, &state));)
        if (cs_is_one_of(state, "PREEMPTED NODE_FAIL REQUEUED"))
            entry->last_run = state;
}

void slurm_start_extra_details(struct cs_collection *collection, const char *user)
{
    size_t waiting = cs_waiting_rows(&collection->snapshot->jobs, user);
    if (waiting < MANY_JOBS)
        return;
    const char *filter = cs_format(collection->scratch, "--user=%s", user);
    cs_source_start(collection->source, slurm_priorities_query(collection, filter));
    cs_source_start(collection->source, slurm_excluded_query(collection, filter));
}

void slurm_read_extra_details(struct slurm_details *details, const char *user)
{
    struct cs_collection *collection = details->collection;
    struct cs_source *source = collection->source;
    struct cs_names numbers = {0};
    struct slurm_entries doubtful = {0};
    read_last_runs(details);
    CS_EACH (entry, details->chosen) {
        const struct cs_job *job = &(*entry)->job;
        const char *number = (*entry)->row.at[COLUMN_ID];
        if (job->state != CS_JOB_PENDING)
            continue;
        cs_names_add(details->scratch, &numbers, number);
        if (job->request->tasks > 1 && !job->request->nodes_max &&
            doubtful.count < MOST_SINGLE_QUERIES) {
            *CS_PUSH(details->scratch, doubtful) = *entry;
            cs_source_start(source, slurm_one_job_query(collection, number));
        }
    }
    if (!numbers.count)
        return;
    const char *filter = user ? cs_format(details->scratch, "--user=%s", user)
                              : slurm_jobs_filter(details->scratch, numbers);
    const struct cs_query *priorities = slurm_priorities_query(collection, filter);
    cs_source_start(source, priorities);
    read_excluded(details, cs_source_ask(source, slurm_excluded_query(collection, filter)));
    read_priorities(details, cs_source_ask(source, priorities));
    CS_EACH (entry, doubtful) {
        const struct cs_query *query = slurm_one_job_query(collection, (*entry)->row.at[COLUMN_ID]);
        (*entry)->nodes_max = most_nodes(source, cs_source_ask(source, query));
    }
}
