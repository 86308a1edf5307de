/* Everybody's submissions agree with the viewer's finished jobs, and a capture of them names none.
 */
#include <stdlib.h>
#include <sys/stat.h>

#include "clusterstat/base/text.h"
#include "clusterstat/history/submissions.h"
#include "sample.h"

static const char *no_accounting;
static int with_accounting;

static struct cs_submissions read_from(const struct sample *sample, struct cs_source *source)
{
    struct cs_collection collection = {
        .source = source, .snapshot = sample->snapshot, .scratch = cs_arena_new()};
    struct cs_submissions all =
        cs_submissions_ask(test_arena(), sample->backend, &collection, &no_accounting);
    cs_arena_free(collection.scratch);
    return all;
}

static const struct cs_submission *find(struct cs_submissions all, const char *id)
{
    CS_EACH (job, all)
        if (cs_equal(job->id, id))
            return job;
    return NULL;
}

static void check_list(struct sample *sample)
{
    struct cs_submissions all = read_from(sample, sample_replay(sample));
    CS_EACH (job, all)
        cr_expect(job->user && job->cores > 0 && (job->started || job->eligible) &&
                      (!job->started || job->eligible <= job->started) &&
                      (!job->ended || job->started <= job->ended),
                  "%s: job %s is out of order", sample->path, job->id);
    CS_EACH (job, sample->snapshot->jobs.jobs) {
        const struct cs_submission *found = find(all, job->id);
        if (job->ineligible)
            cr_expect_null(found, "%s: job %s is held, and counts", sample->path, job->id);
        else if (job->state != CS_JOB_OTHER)
            cr_expect(found && !found->started == (job->state == CS_JOB_PENDING),
                      "%s: job %s is lost or has another state", sample->path, job->id);
    }
}

Test(contract_submissions, listed_jobs_count_unless_they_are_held)
{
    for_each_sample(check_list);
}

/* Reads them live, so that the source holds what a capture would. */
static struct cs_source *serve(const struct sample *sample, struct fixture *fixture)
{
    struct cs_error error;
    if (sample->backend != &cs_sge)
        return fixture_source(fixture);
    const char *lines = fixture_output(fixture, "sge.submissions-accounting");
    cr_assert_eq(mkdir(cs_format(test_arena(), "%s/common", fixture->dir), 0700), 0);
    fixture_write(fixture, "common/accounting", lines);
    setenv("SGE_ROOT", fixture->dir, 1);
    setenv("SGE_CELL", ".", 1);
    struct cs_source *live = cs_source_live(&(struct cs_source_options){0}, &error);
    struct cs_collection collection = {
        .source = live, .snapshot = sample->snapshot, .scratch = fixture->arena};
    cr_assert_eq(cs_sge.life_ops->read_submissions(&collection, 1, 0, fixture->arena,
                                                   &(struct cs_submissions){0}, &error),
                 0);
    fixture_set(fixture, "sge.submissions-accounting", 0,
                cs_copy(fixture->arena, cs_source_wait(live, "sge.submissions-accounting")->out),
                NULL);
    cs_source_free(live);
    return fixture_source(fixture);
}

static void check_unnamed(const struct sample *sample, const struct cs_source *source,
                          const struct cs_life *life)
{
    const char *secrets[] = {life->name, life->directory, life->stdout_path};
    const struct cs_answer *answer;
    for (size_t i = 0; (answer = cs_source_answer(source, i)); i++)
        for (size_t j = 0; strstr(answer->name, "submission") && j < CS_COUNT_OF(secrets); j++)
            cr_expect(!secrets[j] || cs_occupancy_queue(sample->occupancy, secrets[j]) ||
                          !strstr(answer->out, secrets[j]),
                      "%s: %s holds %s", sample->path, answer->name, secrets[j]);
}

static void check_finished(struct sample *sample)
{
    read_from(sample, sample_replay(sample));
    if (no_accounting)
        return;
    with_accounting++;
    struct fixture *fixture = fixture_copy(sample->path);
    struct cs_source *source = serve(sample, fixture);
    struct cs_submissions all = read_from(sample, source);
    struct cs_lives lives = sample_lives(sample, sample_replay(sample), (struct cs_names){0}).lives;
    CS_EACH (life, lives) {
        check_unnamed(sample, source, life);
        const struct cs_submission *job = find(all, life->id);
        bool is_asked_for = !life->tasks || sample->backend != &cs_pbs;
        if (is_asked_for && life->started && life->ended > sample->now - 12 * CS_HOUR)
            cr_expect(job && job->started == life->started && job->ended == life->ended &&
                          job->cores == life->requested.cores &&
                          job->memory == life->requested.memory &&
                          job->seconds == life->requested.seconds &&
                          cs_equal(job->queue, life->queue) && cs_equal(job->user, life->user) &&
                          job->eligible == (life->eligible ? life->eligible : job->eligible),
                      "%s: job %s is lost, or differs from its page", sample->path, life->id);
    }
    fixture_free(fixture);
}

Test(contract_submissions, finished_jobs_are_as_on_their_pages_but_unnamed)
{
    for_each_sample(check_finished);
    cr_expect_geq(with_accounting, 3, "too few samples have everybody's finished jobs");
}

static void check_failures(struct sample *sample)
{
    struct cs_source *asked = sample_replay(sample);
    read_from(sample, asked);
    const struct cs_answer *answer;
    for (size_t i = 0; (answer = cs_source_answer(asked, i)); i++) {
        if (answer->outcome != CS_EXITED)
            continue;
        struct fixture *fixture = fixture_copy(sample->path);
        fixture_set_outcome(fixture, answer->name, CS_TIMED_OUT);
        struct cs_submissions all = read_from(sample, fixture_source(fixture));
        cr_expect(no_accounting && all.count, "%s with %s late", sample->path, answer->name);
        CS_EACH (job, all)
            cr_expect(!job->ended, "%s: job %s is from a late answer", sample->path, job->id);
        fixture_free(fixture);
    }
}

Test(contract_submissions, a_late_answer_leaves_the_job_list_and_a_reason)
{
    for_each_sample(check_failures);
}
