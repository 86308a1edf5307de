/* Other sites' output, read as on a host that has nothing but qstat and qhost. */
#include <string.h>

#include "lab.h"

static const char no_queues[] = "<job_info/>\n";

static size_t occurrences(const char *text, const char *word)
{
    size_t count = 0;
    for (; (text = strstr(text, word)); text++)
        count++;
    return count;
}

static const struct cs_snapshot *collect(struct fixture *fixture, const char *queues,
                                         const char *jobs)
{
    fixture_set(fixture, "sge.queues", 0, queues, NULL);
    fixture_set(fixture, "sge.jobs", 0, jobs, NULL);
    const struct cs_snapshot *snapshot =
        fixture_collect(fixture, &cs_sge, CS_PART_BIT(CS_HOSTS) | CS_PART_BIT(CS_JOB_LIST));
    cr_expect_not(fixture_warns(snapshot, "cannot read"));
    return snapshot;
}

Test(sge_corpus, every_queue_instance_is_read)
{
    static const char *const files[] = {"sge/qtop-ciemat/qstat-F.xml", "sge/xml-qstat/qstat-f.xml"};
    struct fixture *fixture = fixture_new();
    for (size_t i = 0; i < CS_COUNT_OF(files); i++) {
        const char *text = fixture_corpus(fixture, files[i]);
        const struct cs_snapshot *snapshot = collect(fixture, text, text);
        size_t instances = 0;
        CS_EACH (host, snapshot->hosts.hosts)
            instances += host->instances.count;
        cr_expect_eq(instances, occurrences(text, "<Queue-List>"), "%s", files[i]);
        cr_expect_gt(snapshot->jobs.jobs.count, 0);
        CS_EACH (job, snapshot->jobs.jobs)
            if (job->state == CS_JOB_PENDING)
                cr_expect_eq(job->shares.count, 0);
    }
    fixture_free(fixture);
}

Test(sge_corpus, every_job_is_read)
{
    static const char *const files[] = {"sge/ogs-ghost/qstat.xml", "sge/ood-core/qstat-r.xml"};
    struct fixture *fixture = fixture_new();
    for (size_t i = 0; i < CS_COUNT_OF(files); i++) {
        const char *text = fixture_corpus(fixture, files[i]);
        cr_expect_eq(collect(fixture, no_queues, text)->jobs.jobs.count,
                     occurrences(text, "<job_list"), "%s", files[i]);
    }
    fixture_free(fixture);
}

Test(sge_corpus, every_host_that_has_reported_is_read)
{
    struct fixture *fixture = fixture_new();
    const char *text = fixture_corpus(fixture, "sge/ogs-ghost/qhost.xml");
    fixture_set(fixture, "sge.hosts", 0, text, NULL);
    cr_expect_eq(collect(fixture, no_queues, no_queues)->hosts.hosts.count,
                 occurrences(text, "'num_proc'>") - occurrences(text, "'num_proc'>-"));
    fixture_free(fixture);
}
