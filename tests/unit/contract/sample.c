#include "sample.h"

#include <glob.h>
#include <inttypes.h>
#include <stdlib.h>

#include "clusterstat/base/text.h"
#include "clusterstat/model/spec.h"
#include "clusterstat/report/reports.h"
#include "clusterstat/report/summary.h"

/* What is freed after each sample. */
static CS_LIST(struct cs_source *) sources;
static CS_LIST(struct cs_occupancy *) occupancies;

struct cs_source *sample_replay(const struct sample *sample)
{
    struct cs_error error;
    struct cs_source *source =
        cs_source_replay(cs_format(test_arena(), "%s/%s", CS_TEST_SRCDIR, sample->path), &error);
    cr_assert_not_null(source, "%s", error.text);
    return *CS_PUSH(test_arena(), sources) = source;
}

const struct cs_occupancy *sample_analyse(const struct sample *sample,
                                          const struct cs_snapshot *snapshot)
{
    static const struct cs_site no_site;
    return *CS_PUSH(test_arena(), occupancies) =
               cs_occupancy_new(snapshot, &no_site, &sample->viewer, sample->now);
}

static void collect(struct sample *sample, struct cs_source *source)
{
    struct cs_error error, missing[CS_PART_COUNT];
    sample->source = source;
    sample->viewer = *cs_source_caller(source);
    sample->now = cs_source_now(source);
    sample->snapshot = cs_snapshot_new();
    int result = cs_backend_collect(sample->backend, source, NULL, CS_ALL_PARTS, sample->snapshot,
                                    missing, &error);
    cr_assert_eq(result, 0, "%s: %s", sample->path, error.text);
    for (int part = 0; part < CS_PART_COUNT; part++)
        cr_assert_str_empty(missing[part].text, "%s: %s", sample->path, missing[part].text);
    sample->occupancy = sample_analyse(sample, sample->snapshot);
}

/* False if the capture is another backend's. */
static bool check_capture(const struct cs_backend *backend, const char *path,
                          void (*check)(struct sample *sample))
{
    struct sample sample = {.path = path, .backend = backend};
    struct cs_source *source = sample_replay(&sample);
    const char *scheduler = cs_source_scheduler(source);
    cr_assert(cs_backend_find(scheduler), "%s names no backend", path);
    bool is_own = cs_equal(scheduler, backend->name);
    if (is_own) {
        collect(&sample, source);
        test_seed(1);
        check(&sample);
    }
    while (occupancies.count)
        cs_occupancy_free(occupancies.at[--occupancies.count]);
    cs_snapshot_free(sample.snapshot);
    while (sources.count)
        cs_source_free(sources.at[--sources.count]);
    return is_own;
}

/* The LSF lab's records count as samples, since they have other units and ways to reserve. */
void for_each_sample(void (*check)(struct sample *sample))
{
    glob_t found;
    cr_assert_eq(glob(CS_TEST_SRCDIR "/samples/*/", GLOB_MARK, NULL, &found), 0);
    cr_assert_eq(
        glob(CS_TEST_SRCDIR "/tests/fixtures/lsf/*/", GLOB_MARK | GLOB_APPEND, NULL, &found), 0);
    const struct cs_backend *backend;
    for (size_t i = 0; (backend = cs_backend_at(i)); i++) {
        size_t count = 0;
        for (size_t j = 0; j < found.gl_pathc; j++) {
            const char *path = found.gl_pathv[j] + strlen(CS_TEST_SRCDIR "/");
            count += check_capture(backend, cs_copy_n(test_arena(), path, strlen(path) - 1), check);
        }
        cr_expect(count, "the backend %s has no capture in samples/", backend->name);
    }
    globfree(&found);
}

struct cs_job_details sample_details(const struct sample *sample, struct cs_source *source)
{
    struct cs_collection collection = {
        .source = source, .snapshot = sample->snapshot, .scratch = cs_arena_new()};
    struct cs_job_details details = {0};
    struct cs_error error = {""};
    int result = sample->backend->job_ops->read_details(
        &collection, &(struct cs_inquiry){.user = sample->viewer.name}, test_arena(), &details,
        &error);
    cs_arena_free(collection.scratch);
    cr_expect(result == 0 || *error.text, "%s: the details fail without a reason", sample->path);
    return result == 0 ? details : (struct cs_job_details){0};
}

struct cs_life_reading sample_lives(const struct sample *sample, struct cs_source *source,
                                    struct cs_names ids)
{
    const struct cs_life_ops *ops = sample->backend->life_ops;
    struct cs_collection collection = {
        .source = source, .snapshot = sample->snapshot, .scratch = cs_arena_new()};
    struct cs_life_reading reading = {0};
    struct cs_error error = {""};
    int result = ids.count
                     ? ops->read_jobs(&collection, ids, CS_LIFE_USE, test_arena(), &reading, &error)
                     : ops->read_finished(&collection, sample->viewer.name,
                                          sample->now - 7 * CS_DAY, test_arena(), &reading, &error);
    cs_arena_free(collection.scratch);
    cr_expect(result == 0 || *error.text, "%s: the lives fail without a reason", sample->path);
    if (result < 0)
        return (struct cs_life_reading){.no_accounting = cs_intern(test_arena(), error.text)};
    return reading;
}

struct cs_names sample_life_ids(const struct sample *sample)
{
    struct cs_names ids = {0};
    struct cs_lives finished = sample_lives(sample, sample_replay(sample), ids).lives;
    CS_EACH (life, finished)
        cs_names_add_once(test_arena(), &ids, life->array_id ? life->array_id : life->id);
    CS_EACH (job, sample->snapshot->jobs.jobs)
        if (job->state == CS_JOB_RUNNING && !job->array_id &&
            cs_equal(job->user, sample->viewer.name))
            cs_names_add_once(test_arena(), &ids, job->id);
    return ids;
}

struct cs_fit sample_fit(const struct sample *sample, const struct cs_occupancy *occupancy,
                         const char *queue, const struct cs_request *request, bool is_spec)
{
    const struct cs_queue_use *use = cs_occupancy_queue(occupancy, queue);
    struct cs_request *shaped = CS_NEW(test_arena(), struct cs_request, 1);
    *shaped = *request;
    struct cs_fit fit = {.queue = queue, .request = shaped};
    if (use)
        fit.submit = sample->backend->job_ops->shape(test_arena(), occupancy->snapshot, use->queue,
                                                     is_spec, shaped);
    cs_fit_all(cs_matcher_new(test_arena(), occupancy), (struct cs_fits){&fit, 1});
    /* The matcher may have chosen an account, which the options do not name. */
    fit.request = shaped;
    return fit;
}

static const struct cs_host *random_host(const struct sample *sample)
{
    CS_LIST(const struct cs_host *) served = {0};
    CS_EACH (host, sample->snapshot->hosts.hosts)
        if (host->instances.count && host->cores > 0)
            *CS_PUSH(test_arena(), served) = host;
    cr_assert(served.count, "%s has no host in a queue", sample->path);
    return served.at[test_below((int64_t)served.count)];
}

const char *sample_random_spec(const struct sample *sample)
{
    struct cs_arena *arena = test_arena();
    const struct cs_host *host = random_host(sample);
    size_t queue = host->instances.at[test_below((int64_t)host->instances.count)].queue;
    int64_t cores = test_chance(30) ? 1 : 1 + test_below(host->cores);
    const char *spec =
        cs_format(arena, "queue=%s,%s=%" PRId64, sample->snapshot->hosts.queues.at[queue].name,
                  test_chance(25) ? "tasks" : "cores", cores);
    if (cores > 2 && test_chance(30))
        spec = cs_format(arena, "%s,nodes=%" PRId64, spec, 2 + test_below(2));
    if (test_chance(60))
        spec = cs_format(arena, "%s,mem=%" PRId64 "M", spec, 256 * (1 + test_below(64)));
    if (test_chance(70))
        spec = cs_format(arena, "%s,time=%" PRId64 "m", spec,
                         1 + test_below(test_chance(70) ? 120 : 3000));
    if (host->gpus.count && host->gpus.at->total > 0 && test_chance(80)) {
        bool typed = !cs_equal(host->gpus.at->type, "gpu") && test_chance(50);
        spec = cs_format(arena, "%s,gpus=%s%s%" PRId64, spec, typed ? host->gpus.at->type : "",
                         typed ? ":" : "", 1 + test_below(host->gpus.at->total));
    }
    return test_chance(15) ? cs_format(arena, "%s,exclusive", spec) : spec;
}

struct cs_request *sample_parse_spec(const char *spec)
{
    struct cs_error error;
    struct cs_request *request = cs_spec_parse(test_arena(), spec, &error);
    cr_assert_not_null(request, "%s", error.text);
    return request;
}

static void write_json(json_t *json, FILE *stream)
{
    cs_json_write(json, stream);
    json_decref(json);
}

static void write_reports(const struct cs_occupancy *occupancy, FILE *stream, FILE *json)
{
    static const struct cs_table_kind *const kinds[] = {
        &cs_nodes_table, &cs_queues_table,       &cs_gpus_table,  &cs_jobs_table,
        &cs_users_table, &cs_reservations_table, &cs_limits_table};
    struct cs_arena *arena = test_arena();
    struct cs_page page = {.arena = arena};
    cs_summary_report(&page, occupancy, (struct cs_names){0}, (struct cs_names){0});
    CS_EACH (use, occupancy->hosts) {
        cs_node_report(&page, occupancy, use);
        write_json(cs_node_json(arena, occupancy, use), json);
    }
    cs_page_write(&page, stream, false);
    for (size_t i = 0; i < CS_COUNT_OF(kinds); i++) {
        struct cs_table table = cs_table_of(arena, kinds[i], occupancy, NULL);
        cs_table_write(&table, stream, true, false);
        write_json(cs_json_table(&table), json);
    }
    cs_prometheus_write(arena, occupancy, stream);
}

struct reports sample_reports(const struct cs_occupancy *occupancy)
{
    char *text, *json;
    size_t text_length, json_length;
    FILE *text_stream = open_memstream(&text, &text_length);
    FILE *json_stream = open_memstream(&json, &json_length);
    write_reports(occupancy, text_stream, json_stream);
    cr_assert(fclose(text_stream) == 0 && fclose(json_stream) == 0);
    struct reports reports = {cs_copy(test_arena(), text), cs_copy(test_arena(), json)};
    free(text);
    free(json);
    return reports;
}
