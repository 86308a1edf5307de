/* Uses what a parser made, for a wrong number mostly does its harm in a sum or an index. */
#include "clusterstat/report/reports.h"
#include "cli/modes.h"
#include "clusterstat/backend/life_ops.h"
#include "clusterstat/history/submissions.h"
#include "clusterstat/occupancy/rank.h"
#include "clusterstat/policy/policy.h"
#include "clusterstat/report/life.h"
#include "clusterstat/report/summary.h"
#include "clusterstat/session/jobs.h"
#include "fuzz.h"

static void finish(const struct cs_page *page, json_t *json)
{
    fuzz_require(json != NULL, "a report has no JSON");
    json_decref(json);
    CS_EACH (line, page->lines)
        CS_EACH (span, line->spans)
            for (const char *at = span->text; *at; at++)
                fuzz_require((unsigned char)*at >= ' ', "a report has a control character");
}

struct cs_occupancy *fuzz_analyse(const struct cs_snapshot *snapshot, const struct cs_site *site)
{
    static struct cs_source *recorded;
    static const struct cs_site no_site;
    if (!recorded)
        recorded = fuzz_source("");
    return cs_occupancy_new(snapshot, site ? site : &no_site, cs_source_caller(recorded),
                            cs_source_now(recorded));
}

static void print_table(struct cs_table table)
{
    struct cs_page page = {.arena = table.context.arena};
    cs_table_print(&table, &page, true);
    finish(&page, cs_json_table(&table));
}

void fuzz_report(struct cs_arena *arena, const struct cs_occupancy *occupancy)
{
    static const struct cs_table_kind *const kinds[] = {
        &cs_nodes_table, &cs_queues_table,       &cs_gpus_table,  &cs_jobs_table,
        &cs_users_table, &cs_reservations_table, &cs_limits_table};
    const struct cs_filter all = {0};
    for (size_t i = 0; i < CS_COUNT_OF(kinds); i++)
        print_table(cs_table_of(arena, kinds[i], occupancy, &all));
    cs_rank_queues(arena, occupancy, cs_gpu_queues(arena, occupancy));

    static FILE *sink;
    if (!sink)
        sink = fopen("/dev/null", "w");
    cs_prometheus_write(arena, occupancy, sink);

    struct cs_page page = {.arena = arena};
    json_t *json = cs_json_envelope(arena, occupancy, occupancy->warnings);
    cs_summary_report(&page, occupancy, all.environments, all.queues);
    cs_json_add_summary(arena, json, occupancy, &all);
    for (size_t i = 0; i < CS_MIN(occupancy->hosts.count, 2); i++) {
        cs_node_report(&page, occupancy, &occupancy->hosts.at[i]);
        json_decref(cs_node_json(arena, occupancy, &occupancy->hosts.at[i]));
    }
    if (occupancy->policy) {
        struct cs_table table = cs_table_of(arena, &cs_contributors_table, occupancy, NULL);
        cs_policy_contradictions(arena, occupancy);
        cs_policy_report(&page, &table);
        json_decref(cs_policy_json(&table));
    }
    finish(&page, json);
}

/* For the ids in the section "why" and the first waiting jobs, or without it for all of alice's. */
void fuzz_why(struct cs_arena *arena, const struct cs_occupancy *occupancy, const char *bundle)
{
    const struct cs_backend *backend = cs_backend_find(occupancy->snapshot->scheduler);
    int unused;
    struct cs_names ids = {0},
                    words =
                        cs_names_split(arena, fuzz_section(arena, bundle, "why", &unused), " \n");
    CS_EACH (job, occupancy->snapshot->jobs.jobs)
        if (words.count && words.count < 8 && job->state == CS_JOB_PENDING)
            cs_names_add(arena, &words, job->id);
    CS_EACH (word, words)
        if (backend->job_ops->is_job_id(*word))
            cs_names_add_once(arena, &ids, *word);

    struct cs_source *source = fuzz_source(bundle);
    const struct cs_session session = {
        .occupancy = (struct cs_occupancy *)occupancy, .replay = source, .recording = source};
    struct cs_why_answer answer;
    struct cs_error error;
    fuzz_require(cs_session_why(arena, &session, ids, &answer, &error) == 0, error.text);
    cs_source_free(source);
    struct cs_page page = {.arena = arena};
    cs_why_report(&page, occupancy, answer.explanations, !ids.count);
    finish(&page, cs_why_json(arena, answer.explanations));
}

static struct cs_lives read_finished(struct cs_arena *arena, const struct cs_occupancy *occupancy,
                                     const char *bundle)
{
    const struct cs_life_ops *ops = cs_backend_find(occupancy->snapshot->scheduler)->life_ops;
    struct cs_snapshot snapshot = *occupancy->snapshot;
    struct cs_collection collection = {
        .source = fuzz_source(bundle), .snapshot = &snapshot, .scratch = cs_arena_new()};
    struct cs_life_reading reading = {0};
    struct cs_error error;
    if (ops->read_finished(&collection, "alice", occupancy->now - 7 * CS_DAY, arena, &reading,
                           &error) < 0)
        reading.lives.count = 0;
    cs_arena_free(collection.scratch);
    cs_source_free(collection.source);
    CS_EACH (life, reading.lives) {
        fuzz_require(life->id && life->ending, "a finished job has no id or no ending");
        ops->format_amount(arena, &snapshot, life, CS_CHANGE_TIME, CS_HOUR);
        ops->format_amount(arena, &snapshot, life, CS_CHANGE_MEMORY, CS_GIB);
        ops->format_amount(arena, &snapshot, life, CS_CHANGE_CORES, 2);
    }
    return reading.lives;
}

/* Everybody's, and what the job list adds when it is seen and then found empty. */
static void read_submissions(struct cs_arena *arena, const struct cs_occupancy *occupancy,
                             const char *bundle)
{
    const struct cs_life_ops *ops = cs_backend_find(occupancy->snapshot->scheduler)->life_ops;
    struct cs_snapshot snapshot = *occupancy->snapshot;
    struct cs_collection collection = {
        .source = fuzz_source(bundle), .snapshot = &snapshot, .scratch = cs_arena_new()};
    struct cs_submissions ended = {0};
    struct cs_wait_record record = {0};
    struct cs_error error;
    if (ops->find_readers)
        ops->find_readers(&collection);
    if (ops->read_submissions(&collection, 1, 0, arena, &ended, &error) == 0)
        cs_wait_record_add(arena, &record, ended, occupancy->now);
    cs_arena_free(collection.scratch);
    cs_source_free(collection.source);
    cs_wait_record_observe(arena, &record, &snapshot);
    snapshot.jobs.jobs.count = 0;
    snapshot.info[CS_JOB_LIST].taken_at += CS_MINUTE;
    cs_wait_record_observe(arena, &record, &snapshot);
    struct cs_submissions all = cs_wait_record_join(arena, &record, occupancy->snapshot);
    CS_EACH (job, all)
        fuzz_require(job->id && job->user && job->cores > 0 &&
                         (!job->started || job->eligible <= job->started) &&
                         (!job->ended || job->started <= job->ended),
                     "a submission is out of order");
}

/* Reads the submissions and alice's finished jobs, then the pages of those, of the ids in the
 * section "why" and of the first listed jobs. */
void fuzz_lives(struct cs_arena *arena, const struct cs_occupancy *occupancy, const char *bundle)
{
    const struct cs_backend *backend = cs_backend_find(occupancy->snapshot->scheduler);
    int unused;
    struct cs_names ids = {0},
                    words =
                        cs_names_split(arena, fuzz_section(arena, bundle, "why", &unused), " \n");
    read_submissions(arena, occupancy, bundle);
    struct cs_lives finished = read_finished(arena, occupancy, bundle);
    CS_EACH (life, finished)
        cs_names_add(arena, &words, life->array_id ? life->array_id : life->id);
    for (size_t i = 0; i < CS_MIN(occupancy->snapshot->jobs.jobs.count, 3); i++)
        cs_names_add(arena, &words, occupancy->snapshot->jobs.jobs.at[i].id);
    CS_EACH (word, words)
        if (ids.count < 32 && backend->job_ops->is_job_id(*word))
            cs_names_add_once(arena, &ids, *word);
    if (!ids.count)
        return;

    struct cs_source *source = fuzz_source(bundle);
    const struct cs_session session = {
        .occupancy = (struct cs_occupancy *)occupancy, .replay = source, .recording = source};
    struct cs_jobs_answer answer;
    struct cs_error error;
    fuzz_require(cs_session_jobs(arena, &session, ids, &answer, &error) == 0, error.text);
    cs_source_free(source);
    CS_EACH (about, answer.pages) {
        struct cs_page page = {.arena = arena};
        cs_job_page_report(&page, occupancy, about, false);
        finish(&page, cs_job_page_json(arena, about, occupancy->now));
    }
}

static void print_fit(struct cs_arena *arena, const struct cs_occupancy *occupancy,
                      struct cs_fit_answer answer)
{
    struct cs_page page = {.arena = arena};
    cs_fit_report(&page, occupancy, &answer);
    finish(&page, cs_fit_json(arena, &answer));
}

void fuzz_fit(struct cs_arena *arena, const struct cs_occupancy *occupancy,
              const struct cs_request *request)
{
    const struct cs_session session = {.occupancy = (struct cs_occupancy *)occupancy};
    print_fit(arena, occupancy, cs_session_fit(arena, &session, request));
}

void fuzz_check(struct cs_arena *arena, const struct cs_occupancy *occupancy, const char *script)
{
    const struct cs_session session = {.occupancy = (struct cs_occupancy *)occupancy};
    struct cs_fit_answer answer;
    struct cs_error error;
    if (cs_session_check(arena, &session, NULL, script, (struct cs_names){0}, &answer, &error) == 0)
        print_fit(arena, occupancy, answer);
}

void fuzz_line(struct cs_arena *arena, const struct cs_occupancy *occupancy,
               struct cs_command_line line)
{
    const struct cs_session session = {.occupancy = (struct cs_occupancy *)occupancy};
    struct cs_fit_answer answer;
    struct cs_error error;
    if (cs_session_fit_typed(arena, &session, &(struct cs_typed_request){.line = line}, &answer,
                             &error) == 0)
        print_fit(arena, occupancy, answer);
}

void fuzz_allocation(struct cs_arena *arena, struct cs_source *source)
{
    struct cs_allocation allocation = cs_allocation_find(arena, source);
    struct cs_page page = {.arena = arena};
    fuzz_require(allocation.threads >= 1, "--export would ask for no thread");
    cs_allocation_text(&page, &allocation);
    finish(&page, cs_allocation_json(arena, &allocation));
}
