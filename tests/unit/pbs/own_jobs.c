/* One user's jobs, from qselect and qstat -f. */
#include <criterion/criterion.h>

#include "clusterstat/base/text.h"
#include "support/fixture.h"

static struct fixture *pbs;

static void begin(void)
{
    pbs = fixture_copy("samples/pbs");
    fixture_set_user(pbs, "alice", "users");
}

static void end(void)
{
    fixture_free(pbs);
}

TestSuite(pbs_own_jobs, .init = begin, .fini = end);

static const struct cs_snapshot *jobs_of(const char *user, const char *ids)
{
    pbs->options.jobs_of = user;
    fixture_set(pbs, "pbs.own-ids", 0, ids, NULL);
    return fixture_try_collect(pbs, &cs_pbs, CS_ALL_PARTS);
}

Test(pbs_own_jobs, they_are_as_in_the_whole_list_though_one_has_gone)
{
    const struct cs_snapshot *all = fixture_collect(pbs, &cs_pbs, CS_ALL_PARTS);
    fixture_set(pbs, "pbs.own-jobs", 153, fixture_output(pbs, "pbs.jobs"), "Unknown Job Id 99\n");
    fixture_remove(pbs, "pbs.jobs");
    const struct cs_snapshot *own = jobs_of("alice", "7.head\n99.head\n");
    size_t count = 0;
    CS_EACH (job, all->jobs.jobs) {
        if (!cs_equal(job->user, "alice"))
            continue;
        const struct cs_job *twin = fixture_job(own, job->id);
        cr_expect(twin->cores == job->cores && twin->memory == job->memory &&
                  twin->gpus == job->gpus && twin->shares.count == job->shares.count);
        count++;
    }
    cr_expect(count > 0 && own->jobs.jobs.count == count);
    cr_expect(own->info[CS_JOB_LIST].restricted && !own->jobs.partial);
}

Test(pbs_own_jobs, none_is_an_answer_unless_they_may_be_hidden)
{
    fixture_edit(pbs, "pbs.server", "query_other_jobs = True", "query_other_jobs = False");
    const struct cs_snapshot *own = jobs_of("alice", "");
    cr_expect(cs_snapshot_has(own, CS_JOB_LIST) && !own->jobs.jobs.count && !own->jobs.partial);
    cr_expect(!fixture_warns(own, "hidden"));
    cr_expect(jobs_of("bob", "")->jobs.partial);
}

Test(pbs_own_jobs, too_many_for_a_command_line_are_taken_from_the_whole_list)
{
    struct cs_names ids = {0};
    for (int id = 1; id <= 2001; id++)
        cs_names_add(pbs->arena, &ids, cs_format(pbs->arena, "%d.head\n", id));
    const struct cs_snapshot *own = jobs_of("alice", cs_names_join(pbs->arena, ids, ""));
    cr_assert(cs_snapshot_has(own, CS_JOB_LIST) && own->info[CS_JOB_LIST].restricted);
    cr_expect_not_null(fixture_job(own, "24"));
    CS_EACH (job, own->jobs.jobs)
        cr_expect_str_eq(job->user, "alice");
}

Test(pbs_own_jobs, a_list_is_not_shared_where_the_setting_is_unset)
{
    cr_expect_null(fixture_collect(pbs, &cs_pbs, CS_ALL_PARTS)->info[CS_JOB_LIST].restricted);
    fixture_edit(pbs, "pbs.server", "    query_other_jobs = True\n", "");
    cr_expect_not_null(fixture_collect(pbs, &cs_pbs, CS_ALL_PARTS)->info[CS_JOB_LIST].restricted);
}
