/* A new job's place in line. The expected verdicts are what Slurm's schedulers do in each case. */
#include "clusterstat/match/match.h"
#include "support/expect.h"

static struct cs_request *request;
static struct cs_scheduling *scheduling;

/* n1 and n2 have 16 cores. bob has all of n1 for two hours, and 12 cores of n2 for one. */
static void begin(void)
{
    cluster_begin();
    scheduling = &cluster.snapshot->config.scheduling;
    *scheduling = (struct cs_scheduling){.is_known = true,
                                         .backfills = true,
                                         .window = CS_DAY,
                                         .resolution = 60,
                                         .depth = 500,
                                         .array_depth = 20};
    cluster_partition("work");
    cluster_partition("urgent")->tier = 10;
    cluster_host("n1", 16, 16, "work urgent");
    cluster_host("n2", 16, 12, "work urgent");
    cluster_job("bob", "work", 16, "n1")->end = CLUSTER_NOW + 2 * CS_HOUR;
    cluster_job("bob", "work", 12, "n2")->end = CLUSTER_NOW + CS_HOUR;
    request = cs_request_new(test_arena());
    request->cores_per_task = 2;
}

TestSuite(line, .init = begin, .fini = cluster_end);

static struct cs_job *waiting(const char *user, int64_t cores, int64_t time)
{
    struct cs_job *job = cluster_job(user, "work", cores, NULL);
    struct cs_request *asked = cluster_request(job);
    asked->queues = test_names("work");
    asked->tasks = job->nodes = 1;
    asked->cores_per_task = cores;
    asked->time_limit = time;
    job->priority = 100;
    return job;
}

static struct cs_match match_in(const char *queue, int64_t minutes)
{
    request->time_limit = minutes * CS_MINUTE;
    struct cs_fit one = {.queue = queue, .request = request};
    cs_fit_all(cs_matcher_new(test_arena(), cluster_analyse()), (struct cs_fits){&one, 1});
    return one.match;
}

static const char *fit(int64_t minutes)
{
    return cs_fit_verdict(match_in("work", minutes).verdict);
}

Test(line, a_job_backfills_only_if_it_ends_before_the_host_is_needed)
{
    const char *id = waiting("carol", 8, CS_HOUR)->id;
    EXPECT_TEXT(fit(55), "now");
    EXPECT_TEXT(fit(65), "later");
    EXPECT_CONTAINS(match_in("work", 65).blockers.at->text,
                    cs_format(test_arena(), "n2 is kept for job %s", id));
}

Test(line, a_higher_priority_or_tier_passes_the_job_that_waits)
{
    waiting("carol", 8, CS_HOUR);
    EXPECT_NUMBER(match_in("urgent", 600).verdict, CS_NOW);
    request->priority = 100;
    EXPECT_TEXT(fit(600), "later");
    request->priority = 101;
    EXPECT_TEXT(fit(600), "now");
}

Test(line, the_membership_and_the_qos_add_to_the_priority)
{
    waiting("carol", 8, CS_HOUR);
    cluster_membership("alice", "lab", "normal")->priority = 60;
    EXPECT_TEXT(fit(600), "later");
    *CS_PUSH(test_arena(), cluster.snapshot->access.qos) =
        (struct cs_qos){.name = "normal", .priority = 41};
    EXPECT_TEXT(fit(600), "now");
}

Test(line, a_job_that_is_about_to_start_takes_its_room_first)
{
    waiting("carol", 2, CS_DAY);
    EXPECT_TEXT(fit(600), "now");
    waiting("carol", 1, CS_DAY);
    EXPECT_TEXT(fit(5), "later");
}

Test(line, a_held_job_is_in_nobodys_way)
{
    waiting("carol", 4, CS_DAY)->ineligible = true;
    EXPECT_TEXT(fit(600), "now");
}

Test(line, no_host_is_kept_beyond_the_window)
{
    waiting("carol", 8, CS_HOUR);
    scheduling->window = 30 * CS_MINUTE;
    EXPECT_TEXT(fit(600), "now");
}

Test(line, without_backfill_the_first_job_that_lacks_room_stops_all)
{
    scheduling->backfills = false;
    EXPECT_TEXT(fit(5), "now");
    waiting("carol", 8, CS_HOUR);
    EXPECT_TEXT(fit(5), "later");
}

Test(line, a_job_that_would_run_into_maintenance_does_not_stop_the_line)
{
    scheduling->backfills = false;
    waiting("carol", 8, CS_DAY);
    struct cs_reservation *down = CS_PUSH(test_arena(), cluster.snapshot->hosts.reservations);
    *down = (struct cs_reservation){.name = "down",
                                    .start = CLUSTER_NOW + 3 * CS_HOUR,
                                    .end = CLUSTER_NOW + 9 * CS_HOUR,
                                    .maintenance = true};
    *CS_PUSH(test_arena(), down->hosts) = (struct cs_reserved_host){"n2", CS_UNLIMITED};
    EXPECT_TEXT(fit(5), "later"); /* it waits for n1 */
    *CS_PUSH(test_arena(), down->hosts) = (struct cs_reserved_host){"n1", CS_UNLIMITED};
    EXPECT_TEXT(fit(5), "now");
}

Test(line, a_job_whose_host_is_down_does_not_stop_the_line)
{
    scheduling->backfills = false;
    cluster_request(waiting("carol", 8, CS_HOUR))->hosts_required = test_names("n1");
    cluster.snapshot->hosts.hosts.at[0].cause = CS_CAUSE_DOWN;
    EXPECT_TEXT(fit(5), "now");
}

Test(line, a_job_too_low_or_too_young_to_have_hosts_kept_does_not_stop_the_line)
{
    scheduling->depth = 1;
    waiting("carol", 8, CS_HOUR)->submitted = CLUSTER_NOW - CS_MINUTE;
    EXPECT_TEXT(fit(5), "later");
    scheduling->least_wait = CS_HOUR;
    EXPECT_TEXT(fit(5), "now");
    scheduling->least_wait = 0;
    scheduling->least_priority = 101;
    EXPECT_TEXT(fit(5), "now");
}

Test(line, backfill_looks_only_so_far)
{
    for (int i = 0; i < 3; i++)
        waiting("carol", 8, CS_HOUR);
    scheduling->depth = 4;
    EXPECT_TEXT(fit(5), "now");
    scheduling->depth = 3;
    EXPECT_TEXT(fit(5), "later");
    scheduling->user_depth = 2; /* carol's third job is then passed over */
    EXPECT_TEXT(fit(5), "now");
    waiting("alice", 8, CS_HOUR);
    scheduling->depth = 500;
    scheduling->user_depth = 1;
    EXPECT_TEXT(fit(5), "later");
}

Test(line, an_arrays_later_tasks_have_hosts_kept_too)
{
    cluster.snapshot->jobs.jobs.at[0].end = CLUSTER_NOW + 10 * CS_MINUTE;
    struct cs_job *array = waiting("carol", 16, 5 * CS_HOUR);
    EXPECT_TEXT(fit(90), "now");
    array->copies = 2;
    EXPECT_TEXT(fit(90), "later");
}

Test(line, the_schedulers_own_plan_outranks_ours)
{
    struct cs_job *job = waiting("carol", 8, CS_HOUR);
    job->start = CLUSTER_NOW + 2 * CS_HOUR;
    *CS_PUSH(test_arena(), job->shares) = (struct cs_share){"n1", 8};
    EXPECT_TEXT(fit(600), "now");
}

Test(line, a_hidden_line_leaves_a_busy_host_in_doubt_unless_its_state_would_tell)
{
    cluster.snapshot->jobs.partial = true;
    EXPECT_TEXT(fit(5), "unknown");
    scheduling->marks_busy_hosts = true;
    EXPECT_TEXT(fit(5), "now");
    cluster.snapshot->hosts.hosts.at[1].promised_to = "a planned job";
    EXPECT_TEXT(fit(5), "unknown");
}

Test(line, a_hidden_shared_limit_casts_doubt_only_while_a_job_of_the_account_waits_for_it)
{
    cluster_membership("alice", "lab", "normal");
    cluster.snapshot->access.limits_hidden = true;
    EXPECT_TEXT(fit(5), "unknown");
    cluster.snapshot->access.only_shared_hidden = true;
    struct cs_job *job = waiting("carol", 8, CS_HOUR);
    job->ineligible = job->at_shared_limit = true;
    EXPECT_TEXT(fit(5), "now");
    EXPECT_NUMBER(match_in("work", 5).caveats.count, 1);
    cluster_request(job)->account = "lab";
    EXPECT_TEXT(fit(5), "unknown");
}

Test(line, a_published_plan_holds_even_if_the_job_seems_to_have_room)
{
    struct cs_job *job = waiting("carol", 1, CS_HOUR);
    EXPECT_TEXT(fit(600), "now");
    job->start = CLUSTER_NOW + CS_HOUR;
    *CS_PUSH(test_arena(), job->shares) = (struct cs_share){"n2", 1};
    EXPECT_TEXT(fit(600), "later");
}
