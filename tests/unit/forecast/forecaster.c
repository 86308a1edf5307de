/* The queue "cpu" has one host of 8 cores and 32G. Until a job has ended, each runs for half its
 * limit, and a job that has started after an unknown wait teaches nothing. */
#include <math.h>

#include "clusterstat/forecast/forecast.h"
#include "support/cluster.h"

#define NOW CLUSTER_NOW
#define EXPECT_ABOUT(time, minutes) EXPECT_NUMBER(((time)-NOW + 30) / CS_MINUTE, minutes)

static struct cs_submissions jobs;
static struct cs_forecast_question question;

static void set_up(void)
{
    cluster_begin();
    cluster_partition("cpu");
    cluster_host("n1", 8, 0, "cpu");
    question.job =
        (struct cs_submission){.user = "alice", .queue = "cpu", .cores = 8, .seconds = 2 * CS_HOUR};
}

TestSuite(forecast, .init = set_up);

static struct cs_submission *add(const char *user, int64_t cores, int64_t hours)
{
    struct cs_submission *job = CS_PUSH(test_arena(), jobs);
    *job = (struct cs_submission){.id = cs_format(test_arena(), "s%zu", jobs.count),
                                  .user = user,
                                  .queue = "cpu",
                                  .cores = cores,
                                  .seconds = hours * CS_HOUR};
    return job;
}

/* It has an hour left. */
static struct cs_submission *running(int64_t cores)
{
    struct cs_submission *job = add("bob", cores, 4);
    job->started = NOW - CS_HOUR;
    return job;
}

/* Each is younger than the one before, and all too young to be examples of waiting. */
static struct cs_job *waiting(const char *user, int64_t hours, double priority)
{
    struct cs_submission *job = add(user, 8, hours);
    struct cs_job *row = cluster_job(user, "cpu", 8, NULL);
    row->id = job->id;
    row->submitted = job->eligible = NOW - 60 + (int64_t)jobs.count;
    row->priority = priority;
    return row;
}

static void finished(const char *user, int64_t eligible, int64_t wait, int64_t run)
{
    struct cs_submission *job = add(user, 8, 2);
    job->eligible = eligible;
    job->started = eligible + wait;
    job->ended = job->started + run;
}

static void blocked_by(enum cs_blocker_kind kind, int64_t room_at)
{
    struct cs_match *match = CS_NEW(test_arena(), struct cs_match, 1);
    *CS_PUSH(test_arena(), match->blockers) = (struct cs_blocker){.kind = kind, .verdict = CS_WAIT};
    match->verdict = CS_WAIT;
    match->room_at = room_at;
    question.match = match;
}

static struct cs_forecaster *forecaster(void)
{
    return cs_forecaster_new(test_arena(), cluster_analyse(), jobs);
}

static struct cs_forecast forecast(void)
{
    return cs_forecast_start(forecaster(), &question);
}

Test(forecast, without_history_the_plan_stands_alone)
{
    running(8);
    struct cs_forecast answer = forecast();
    EXPECT_NUMBER(answer.basis, CS_FROM_PLAN);
    EXPECT_NUMBER(answer.samples, 0);
    EXPECT_ABOUT(answer.likely, 60);
    cr_expect(answer.by > NOW + 3 * CS_HOUR, "the running job may use all of its limit");
    EXPECT_NUMBER(cs_forecaster_track_record(forecaster()).forecasts, 0);
}

Test(forecast, jobs_ahead_and_all_tasks_of_an_array_come_first)
{
    running(8);
    blocked_by(CS_BLOCKER_RESOURCES, 0);
    waiting("carol", 4, 0);
    EXPECT_ABOUT(forecast().likely, 60 + 120);
    waiting("dave", 2, 0)->copies = 5;
    EXPECT_ABOUT(forecast().likely, 60 + 120 + 5 * 60);
}

Test(forecast, only_a_short_job_fills_a_gap)
{
    running(4);
    waiting("carol", 4, 0);
    cluster.snapshot->jobs.jobs.at[0].submitted = jobs.at[1].eligible = NOW;
    question.job.cores = 4;
    question.job.seconds = CS_HOUR;
    EXPECT_ABOUT(forecast().likely, 0);
    question.job.seconds = 8 * CS_HOUR;
    blocked_by(CS_BLOCKER_PRIORITY, 0);
    EXPECT_ABOUT(forecast().likely, 60 + 120);
}

Test(forecast, memory_and_gpus_run_out_as_cores_do)
{
    cs_gpus_add(test_arena(), cluster.snapshot->hosts.hosts.at, NULL, 2, 2);
    struct cs_submission *job = running(1);
    job->memory = 24 * CS_GIB;
    job->gpus = 2;
    question.job.cores = 1;
    question.job.memory = 8 * CS_GIB;
    EXPECT_ABOUT(forecast().likely, 0);
    question.job.gpus = 1;
    EXPECT_ABOUT(forecast().likely, 60);
    question.job.gpus = 0;
    question.job.memory = 9 * CS_GIB;
    EXPECT_ABOUT(forecast().likely, 60);
}

Test(forecast, another_queue_counts_where_it_shares_hosts)
{
    cluster_partition("short");
    cluster_partition("long");
    cluster_host("n2", 8, 8, "short long");
    running(8)->queue = "long";
    EXPECT_ABOUT(forecast().likely, 0);
    question.job.queue = "short";
    EXPECT_ABOUT(forecast().likely, 60);
}

Test(forecast, a_waiting_job_goes_by_its_priority)
{
    running(8);
    blocked_by(CS_BLOCKER_RESOURCES, 0);
    waiting("carol", 4, 10);
    struct cs_job *own = waiting("alice", 2, 20);
    question.job = jobs.at[2];
    question.listed = own;
    EXPECT_ABOUT(forecast().likely, 60);
    own->priority = 5;
    EXPECT_ABOUT(forecast().likely, 60 + 120);
}

Test(forecast, a_new_job_overtakes_only_if_its_users_last_one_did)
{
    running(8);
    blocked_by(CS_BLOCKER_RESOURCES, 0);
    waiting("alice", 2, 20);
    waiting("carol", 4, 10);
    EXPECT_ABOUT(forecast().likely, 60 + 60 + 120);
    waiting("alice", 2, 20);
    EXPECT_ABOUT(forecast().likely, 60 + 60 + 60);
}

Test(forecast, a_new_job_overtakes_by_the_priority_that_it_is_sure_of)
{
    running(8);
    blocked_by(CS_BLOCKER_RESOURCES, 0);
    waiting("dave", 2, 20);
    waiting("carol", 4, 10);
    struct cs_match match = *question.match;
    question.match = &match;
    match.priority = 10;
    EXPECT_ABOUT(forecast().likely, 60 + 60 + 120);
    match.priority = 11;
    EXPECT_ABOUT(forecast().likely, 60 + 60);
}

/* Every job has run for 12 minutes. By limits the wait is 114, and the blend of the two is
 * 7^0.75 * 115^0.25 - 1 = 13. */
Test(forecast, run_times_come_from_the_users_recent_jobs)
{
    for (int64_t day = 1; day <= 3; day++)
        finished("bob", NOW - day * CS_DAY, 0, 12 * CS_MINUTE);
    add("bob", 8, 2)->started = NOW - 6 * CS_MINUTE;
    blocked_by(CS_BLOCKER_RESOURCES, 0);
    EXPECT_ABOUT(forecast().likely, 13);
}

/* Carol's two count against five that are assumed to take half their limits, so Bob's runs for
 * 5/14 of its 14 hours. By limits the wait is 13, and the blend is 241^0.75 * 781^0.25 - 1 = 322.
 */
Test(forecast, a_few_jobs_that_failed_at_once_decide_little)
{
    for (int64_t day = 1; day <= 2; day++)
        finished("carol", NOW - day * CS_DAY, 0, 1);
    add("bob", 8, 14)->started = NOW - CS_HOUR;
    blocked_by(CS_BLOCKER_RESOURCES, 0);
    EXPECT_ABOUT(forecast().likely, 322);
}

/* Bob's jobs have been short, but the running one may take 100 hours, and two waits say little. */
Test(forecast, the_bound_leaves_the_limits_only_as_history_grows)
{
    for (int64_t day = 1; day <= 3; day++)
        finished("bob", NOW - day * CS_DAY, 10 * CS_MINUTE, CS_MINUTE);
    CS_EACH (job, jobs)
        job->seconds = 100 * CS_HOUR;
    add("bob", 8, 100)->started = NOW - CS_MINUTE;
    blocked_by(CS_BLOCKER_RESOURCES, 0);
    struct cs_forecast answer = forecast();
    EXPECT_NUMBER(answer.basis, CS_FROM_BOTH);
    cr_expect(answer.likely < NOW + 4 * CS_HOUR && answer.by > NOW + 50 * CS_HOUR);
    for (int64_t i = 1; i <= 600; i++)
        finished("bob", NOW - 3 * CS_DAY - i * CS_HOUR, 10 * CS_MINUTE, CS_MINUTE);
    cr_expect(forecast().by < NOW + 3 * CS_HOUR);
}

/* Alice's last job took a minute, but the running one, and then one that waits, may take 2 h. */
Test(forecast, the_jobs_that_use_up_a_quota_may_run_to_their_limits)
{
    finished("alice", NOW - CS_DAY, 0, CS_MINUTE);
    jobs.at[0].cores = 1;
    add("alice", 1, 2)->started = NOW - CS_MINUTE;
    blocked_by(CS_BLOCKER_LIMIT, 0);
    question.job.cores = 1;
    EXPECT_ABOUT(forecast().by, 120);
    waiting("alice", 2, 0);
    EXPECT_ABOUT(forecast().by, 2 * 120);
}

Test(forecast, the_matcher_knows_what_the_pool_does_not)
{
    blocked_by(CS_BLOCKER_RESOURCES, NOW + 6 * CS_HOUR);
    EXPECT_ABOUT(forecast().likely, 3 * 60);
    question.match = &(struct cs_match){.verdict = CS_NOW};
    running(8);
    EXPECT_NUMBER(forecast().likely, NOW);
}

Test(forecast, there_is_none_for_a_job_that_will_not_start_by_itself)
{
    question.match = &(struct cs_match){.verdict = CS_NEVER};
    EXPECT_NUMBER(forecast().basis, CS_NO_FORECAST);
    question.match = &(struct cs_match){.verdict = CS_ACTION};
    EXPECT_NUMBER(forecast().basis, CS_NO_FORECAST);
    question.match = NULL;
    question.job.queue = cluster_partition("hostless")->name;
    EXPECT_NUMBER(forecast().basis, CS_NO_FORECAST);
}

Test(forecast, the_wait_counts_from_a_begin_time)
{
    running(8);
    question.not_before = NOW + 10 * CS_HOUR;
    EXPECT_ABOUT(forecast().likely, 11 * 60);
}

/* The host is always idle, so the plan is always wrong. */
Test(forecast, history_corrects_the_plan)
{
    for (int64_t i = 1; i <= 600; i++)
        finished("alice", NOW - 3 * i * CS_HOUR, 2 * CS_HOUR, CS_MINUTE);
    struct cs_forecast answer = forecast();
    EXPECT_NUMBER(answer.basis, CS_FROM_BOTH);
    cr_expect(answer.likely > NOW + 90 * CS_MINUTE && answer.likely <= NOW + 2 * CS_HOUR);
    cr_expect(answer.by > NOW + 110 * CS_MINUTE && answer.by < NOW + 3 * CS_HOUR);
    struct cs_track_record record = cs_forecaster_track_record(forecaster());
    EXPECT_NUMBER(record.forecasts, 599); /* before the first had ended, no plan could be made */
    cr_expect(record.within_twice > 0.6 && record.within_twice < 0.9, "it has to learn first");
}

Test(forecast, hidden_jobs_leave_only_history)
{
    cluster.snapshot->jobs.partial = true;
    EXPECT_NUMBER(forecast().basis, CS_NO_FORECAST);
    for (int64_t day = 1; day <= 5; day++)
        finished("alice", NOW - day * CS_DAY, 40 * CS_MINUTE, CS_MINUTE);
    EXPECT_NUMBER(forecast().basis, CS_FROM_HISTORY);
    EXPECT_ABOUT(forecast().likely, 40);
}

Test(forecast, nine_in_ten_keep_the_bound)
{
    test_seed(1);
    for (int64_t i = 1; i <= 1500; i++)
        finished("alice", NOW - 3 * i * CS_HOUR,
                 llround(400 * pow(20, (double)test_below(1000) / 1000)), CS_MINUTE);
    double kept = cs_forecaster_track_record(forecaster()).kept;
    cr_expect(kept > 0.87 && kept < 0.94, "%f", kept);
}

Test(forecast, what_happens_later_changes_nothing)
{
    const char *users[] = {"alice", "bob", "carol", NULL};
    const int64_t limits[] = {CS_UNKNOWN, CS_UNLIMITED, 0, CS_HOUR, CS_DAY, CS_MAX_TIME};
    for (uint64_t seed = 1; seed <= 10; seed++) {
        test_seed(seed);
        jobs = (struct cs_submissions){0};
        for (int i = 0; i < 300; i++) {
            finished(TEST_PICK(users), NOW + CS_HOUR - test_below(CS_DAY), test_below(8 * CS_HOUR),
                     test_below(4 * CS_HOUR));
            jobs.at[i].cores = test_below(10);
            jobs.at[i].seconds = test_chance(90) ? 4 * CS_HOUR : limits[test_below(5)];
            jobs.at[i].started *= test_chance(90);
        }
        question.job.seconds = TEST_PICK(limits);
        struct cs_forecast told = forecast();
        CS_EACH (job, jobs) {
            job->eligible *= job->eligible <= NOW;
            job->started *= job->started <= NOW;
            job->ended *= job->ended <= NOW;
        }
        struct cs_forecast untold = forecast();
        cr_expect(NOW <= told.likely && told.likely <= told.by);
        EXPECT_NUMBER(told.likely, untold.likely);
        EXPECT_NUMBER(told.by, untold.by);
    }
}

Test(forecast, recent_waits_are_summed_up_by_kind)
{
    finished("bob", NOW - CS_DAY, 3 * CS_DAY / 4, 1);
    jobs.at[0].gpus = 1;
    jobs.at[0].gpu_type = "a100";
    for (int64_t i = 1; i <= 10; i++)
        finished("bob", NOW - CS_DAY, i * 10 * CS_MINUTE, 1);
    finished("bob", NOW - CS_DAY, 5, 1);
    jobs.at[11].cores = 1;
    finished("bob", NOW - CS_DAY, 5, 1);
    jobs.at[12].nodes = 2;
    running(1);
    waiting("bob", 1, 0);
    struct cs_wait_summaries waits = cs_recent_waits(test_arena(), cluster_analyse(), jobs);
    struct cs_names kinds = {0};
    CS_EACH (summary, waits)
        cs_names_add(test_arena(), &kinds, summary->kind);
    cr_assert(waits.count == 4);
    EXPECT_NAMES(kinds, "small whole node several nodes a100");
    EXPECT_NUMBER(waits.at[0].samples, 1);
    EXPECT_NUMBER(waits.at[1].median, 50 * CS_MINUTE);
    EXPECT_NUMBER(waits.at[1].p90, 90 * CS_MINUTE);
    EXPECT_NUMBER(waits.at[1].bars[2], 5); /* from 10 minutes to under an hour */
    EXPECT_NUMBER(waits.at[1].bars[3], 5);
    EXPECT_NUMBER(waits.at[3].bars[5], 1);
}
