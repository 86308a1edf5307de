/* The matcher and the explanations, on clusters small enough to work out by hand. */
#include "clusterstat/match/why.h"
#include "match/trial.h"
#include "support/expect.h"

static struct cs_request *request;
static struct cs_job_details details;

/* Of 16 cores and 64G each, n1 has 4 cores free, n2 10, and n3 all. */
static void begin(void)
{
    cluster_begin();
    cluster_partition("work")->time_limit = 2 * CS_DAY;
    cluster_host("n1", 16, 12, "work");
    cluster_host("n2", 16, 6, "work");
    cluster_host("n3", 16, 0, "work");
    request = cs_request_new(test_arena());
    request->queues = test_names("work");
    request->time_limit = CS_DAY;
}

TestSuite(match, .init = begin, .fini = cluster_end);

static struct cs_host *host(size_t number)
{
    return &cluster.snapshot->hosts.hosts.at[number - 1];
}

static struct cs_match fit_in(const struct cs_occupancy *occupancy, const char *queue)
{
    struct cs_fit one = {.queue = queue, .request = request};
    cs_fit_all(cs_matcher_new(test_arena(), occupancy), (struct cs_fits){&one, 1});
    return one.match;
}

/* "now n2 n3", or "later resources". */
static const char *fit(void)
{
    struct cs_match match = fit_in(cluster_analyse(), "work");
    struct cs_names words = test_names(cs_fit_verdict(match.verdict));
    CS_EACH (use, match.hosts)
        cs_names_add(test_arena(), &words, (*use)->host->name);
    CS_EACH (blocker, match.blockers)
        cs_names_add(test_arena(), &words, cs_blocker_kind_name(blocker->kind));
    return cs_names_join(test_arena(), words, " ");
}

static struct cs_job_detail *pending(const char *id)
{
    struct cs_job_detail *detail = CS_PUSH(test_arena(), details.jobs);
    detail->asked = id;
    detail->job =
        (struct cs_job){.id = id, .user = "alice", .state = CS_JOB_PENDING, .request = request};
    return detail;
}

static const struct cs_explanation *why(void)
{
    return cs_explain(test_arena(), cluster_analyse(), &details, NULL).at;
}

Test(match, features)
{
    struct cs_names has = test_names("ib big");
    cr_expect(cs_features_match("ib&big", has) && cs_features_match("x|ib", has));
    cr_expect(cs_features_match("x&y|big", has) && cs_features_match("(x|ib)&(big|y)", has));
    cr_expect(!cs_features_match("x&(y|big)", has) && !cs_features_match("i", has));
}

Test(match, features_in_groups_of_any_depth)
{
    struct cs_names has = test_names("ib big");
    cr_expect(cs_features_match("ib|(x&(y|z))", has) && cs_features_match("x&(ib|(y))|big", has));
    cr_expect(!cs_features_match("(ib|(x))&y", has) && !cs_features_match("ib&((x|y)&big)", has));
    const char *lacking = "(ib|x)&y", *met = "(x|ib)&big";
    for (int depth = 0; depth < 100; depth++) {
        lacking = cs_format(test_arena(), "x|big&(%s)", lacking);
        met = cs_format(test_arena(), "(%s|x)&ib", met);
        cr_expect(!cs_features_match(lacking, has) && cs_features_match(met, has), "%d", depth);
    }
}

Test(match, a_task_stays_on_one_node_and_tasks_spread)
{
    request->cores_per_task = 10;
    EXPECT_TEXT(fit(), "now n2 n3");
    request->cores_per_task = 17;
    EXPECT_TEXT(fit(), "never impossible");
    request->cores_per_task = 1;
    request->tasks = 30;
    EXPECT_TEXT(fit(), "now n1 n2 n3");
    request->nodes_max = 2;
    EXPECT_TEXT(fit(), "later resources");
    request->tasks = 33;
    EXPECT_TEXT(fit(), "never impossible");
}

Test(match, memory_per_core_counts_every_thread)
{
    request->hosts_allowed = test_names("n3");
    request->memory = 40 * CS_GIB;
    request->memory_per = CS_PER_CORE;
    EXPECT_TEXT(fit(), "now n3");
    host(3)->threads_per_core = 2;
    EXPECT_TEXT(fit(), "never impossible");
}

Test(match, what_cannot_be_evaluated_is_neither_now_nor_never)
{
    request->unevaluated = test_names("--switches=1");
    EXPECT_TEXT(fit(), "unknown unknown");
    request->cores_per_task = 99;
    EXPECT_TEXT(fit(), "unknown unknown impossible");
    request->cores_per_task = 1;
    request->unevaluated.count = 0;
    request->gpus = 1;
    EXPECT_TEXT(fit(), "never impossible");
    host(3)->gpus_unknown = true;
    EXPECT_TEXT(fit(), "unknown unknown");
}

Test(match, a_coming_reservation_admits_what_ends_in_time)
{
    request->exclusive = true;
    cluster_reservation("later", CLUSTER_NOW + 10 * CS_HOUR + 30, CLUSTER_NOW + 9 * CS_DAY, "n3",
                        CS_UNLIMITED);
    EXPECT_TEXT(fit(), "later reservation");
    pending("1");
    EXPECT_NUMBER(why()->advice.at[0].request->time_limit, 10 * CS_HOUR);
    request->time_limit = 10 * CS_HOUR;
    EXPECT_TEXT(fit(), "now n3");
}

Test(match, a_limit_on_some_hosts_leaves_the_others)
{
    struct cs_limit *limit = cluster_limit("small", CS_CORES, 2);
    limit->hosts = test_names("n2");
    request->cores_per_task = 8;
    EXPECT_TEXT(fit(), "now n3");
    limit->hosts.count = 0;
    EXPECT_TEXT(fit(), "never limit");
}

Test(match, a_limit_on_each_host_spreads_a_job_that_can_spread)
{
    cluster_limit("each", CS_CORES, 4)->each_host = true;
    request->tasks = 12;
    EXPECT_TEXT(fit(), "now n1 n2 n3");
    request->tasks = 1;
    request->cores_per_task = 5;
    request->hosts_excluded = test_names("n1");
    EXPECT_TEXT(fit(), "never limit");
}

Test(match, a_limit_on_the_only_host_with_room_is_a_wait)
{
    cluster_limit("small", CS_CORES, 2)->hosts = test_names("n3");
    request->hosts_allowed = test_names("n2 n3");
    request->cores_per_task = 12;
    EXPECT_TEXT(fit(), "later limit");
    cluster_limit("anywhere", CS_CORES, 8);
    EXPECT_TEXT(fit(), "never limit limit");
}

Test(match, every_reservation_before_its_end_counts)
{
    request->cores_per_task = 12;
    cluster_reservation("a", CLUSTER_NOW + CS_HOUR, CLUSTER_NOW + 2 * CS_HOUR, "n3", 3);
    cluster_reservation("b", CLUSTER_NOW + 2 * CS_HOUR, CLUSTER_NOW + 5 * CS_HOUR, "n3", 3);
    EXPECT_TEXT(fit(), "now n3");
    cluster_reservation("c", CLUSTER_NOW + 4 * CS_HOUR, CLUSTER_NOW + 6 * CS_HOUR, "n3", 3);
    EXPECT_TEXT(fit(), "later reservation");
}

Test(match, a_job_that_may_spread_is_not_said_to_need_one_node)
{
    request->tasks = 30;
    request->nodes_max = 2;
    EXPECT_CONTAINS(fit_in(cluster_analyse(), "work").blockers.at[0].text,
                    "30 cores on at most 2 nodes");
}

Test(match, room_appears_when_enough_jobs_have_ended)
{
    cluster_job("bob", "work", 12, "n1")->end = CLUSTER_NOW + 5 * CS_HOUR;
    cluster_job("bob", "work", 2, "n2")->end = CLUSTER_NOW + CS_HOUR;
    cluster_job("bob", "work", 4, "n2")->end = CLUSTER_NOW + 3 * CS_HOUR;
    request->tasks = request->nodes = request->nodes_max = 2;
    request->cores_per_task = 12;
    pending("1");
    EXPECT_NUMBER(why()->start, CLUSTER_NOW + CS_HOUR);
    request->cores_per_task = 13;
    EXPECT_NUMBER(why()->start, CLUSTER_NOW + 3 * CS_HOUR);
}

Test(match, a_hold_does_not_hide_an_impossible_request)
{
    request->time_limit = 3 * CS_DAY;
    pending("1")->held_by_owner = true;
    const struct cs_explanation *answer = why();
    EXPECT_TEXT(answer->verdict_name, "never");
    EXPECT_NUMBER(answer->blockers.at[1].kind, CS_BLOCKER_HOLD);
    EXPECT_NUMBER(answer->advice.at[0].changes, CS_CHANGE_RELEASE | CS_CHANGE_TIME);
    EXPECT_NUMBER(answer->advice.at[0].request->time_limit, 2 * CS_DAY);
}

Test(match, a_dependency_leads_to_the_job_that_is_stuck_and_a_loop_ends)
{
    struct cs_job_detail *detail = pending("3");
    CS_PUSH(test_arena(), detail->dependencies)->job = "2";
    detail = pending("2");
    CS_PUSH(test_arena(), detail->dependencies)->job = "1";
    detail = pending("1");
    detail->held_by_admin = true;
    EXPECT_TEXT(why()->verdict_name, "action");
    EXPECT_CONTAINS(why()->summary, "job 1, which is stuck: an administrator holds it");
    detail->held_by_admin = false;
    CS_PUSH(test_arena(), detail->dependencies)->job = "3";
    EXPECT_TEXT(why()->verdict_name, "action");
    EXPECT_CONTAINS(why()->summary, "wait for each other");
}

Test(match, a_specific_reason_leads_unless_the_job_can_never_run)
{
    struct cs_job_detail *detail = pending("1");
    detail->hint =
        (struct cs_blocker){.kind = CS_BLOCKER_LIMIT, .verdict = CS_WAIT, .text = "a limit"};
    detail->hint_is_specific = true;
    for (size_t i = 1; i <= cluster.snapshot->hosts.hosts.count; i++)
        host(i)->cause = CS_CAUSE_ADMIN;
    EXPECT_TEXT(why()->blockers.at[0].text, "a limit");
    EXPECT_NUMBER(why()->blockers.at[1].kind, CS_BLOCKER_HOSTS_CLOSED);
    request->cores_per_task = 9999;
    EXPECT_TEXT(why()->verdict_name, "never");
}

Test(match, a_turn_needs_a_job_that_is_ahead)
{
    struct cs_job_detail *detail = pending("9");
    detail->hint = (struct cs_blocker){
        .kind = CS_BLOCKER_PRIORITY, .verdict = CS_WAIT, .text = "others first"};
    detail->hint_blames_line = true;
    EXPECT_CONTAINS(why()->summary, "the cause is not known");
    cluster_job("bob", "work", 1, NULL)->priority = 5;
    EXPECT_CONTAINS(why()->summary, "others first");
}

Test(match, another_qos_is_the_way_out_of_a_quota)
{
    struct cs_membership *membership = cluster_membership("alice", "lab", "small big");
    membership->default_qos = "small";
    cluster_rule(&cluster_limit("QOS small", CS_CORES, 2)->who, false, CS_QOS, "small");
    request->account = "lab";
    request->qos = "small";
    request->cores_per_task = 2;
    cluster_request(cluster_job("alice", "work", 2, "n1"))->qos = "small";
    pending("9");
    const struct cs_explanation *answer = why();
    cr_assert(answer->advice.count);
    EXPECT_NUMBER(answer->advice.at->changes, CS_CHANGE_QOS);
    EXPECT_TEXT(answer->advice.at->request->qos, "big");
}

Test(match, only_jobs_that_want_the_same_hosts_are_ahead)
{
    const char *const hosts[] = {"n1", "n2", "n1", "n1", "n1"};
    for (size_t i = 0; i < CS_COUNT_OF(hosts); i++) {
        struct cs_job *job = cluster_job("bob", "work", 16, NULL);
        struct cs_request *its = cluster_request(job);
        its->hosts_allowed = test_names(hosts[i]);
        its->time_limit = i == 4 ? 9 * CS_DAY : CS_HOUR; /* the last can never run */
        job->priority = i == 2 ? 1 : 9;
        job->ineligible = i == 3;
    }
    request->hosts_allowed = test_names("n1");
    request->cores_per_task = 8;
    pending("99")->job.priority = 5;
    EXPECT_NUMBER(why()->jobs_ahead, 1);
}

Test(match, jobs_that_wait_for_their_turn_share_a_cause_and_each_counts_those_before_it)
{
    for (int priority = 2; priority <= 8; priority += 2) {
        struct cs_job *job = cluster_job("bob", "work", 1, NULL);
        job->priority = priority;
        job->copies = priority;
    }
    pending("91")->job.priority = 3;
    pending("92")->job.priority = 7;
    pending("93")->job.priority = 9;
    const struct cs_explanation *each = why();
    EXPECT_NUMBER(each[0].jobs_ahead, 4 + 6 + 8);
    EXPECT_NUMBER(each[1].jobs_ahead, 8);
    EXPECT_NUMBER(each[2].jobs_ahead, 0);
    EXPECT_NUMBER(each[0].first_ahead.count, 3);
    EXPECT_NUMBER(each[1].first_ahead.count, 1);
    EXPECT_TEXT(each[0].first_ahead.at[0], each[1].first_ahead.at[0]);
    cr_expect(each[0].cause == each[1].cause && each[1].cause != each[2].cause);
}

Test(match, a_barred_users_job_is_not_ahead_but_anothers_with_the_same_request_is)
{
    cluster_rule(&cluster.snapshot->hosts.queues.at[0].access, true, CS_USER, "eve");
    const struct cs_request *shared = cluster_job("eve", "work", 1, NULL)->request;
    for (int i = 0; i < 5; i++)
        cluster_job("bob", "work", 1, NULL)->request = shared;
    pending("91")->job.priority = -1;
    EXPECT_NUMBER(why()->jobs_ahead, 5);
}

Test(match, the_best_placed_jobs_ahead_are_judged_whatever_else_is_asked)
{
    for (int i = 0; i < 200; i++)
        cluster_job("bob", "work", 1, NULL)->priority = 2;
    cluster_job("bob", "work", 999, NULL)->priority = 9;
    pending("991")->job.priority = 5;
    pending("992")->job.priority = 1;
    EXPECT_NUMBER(why()[0].jobs_ahead, 0);
    EXPECT_NUMBER(why()[1].jobs_ahead, 200);
}

Test(match, a_job_that_also_waits_in_a_higher_tier_is_not_ahead_of_itself)
{
    struct cs_queue *high = cluster_partition("high");
    high->tier = 5;
    high->time_limit = CS_HOUR;
    cluster_host("n4", 16, 0, "work high");
    struct cs_job *job = cluster_job("alice", "work,high", 1, NULL);
    request = cluster_request(job);
    request->time_limit = CS_DAY;
    pending(job->id);
    EXPECT_NUMBER(why()->jobs_ahead, 0);
    EXPECT_NUMBER(why()->first_ahead.count, 0);
}

Test(match, a_limit_per_node_is_never_only_for_a_job_that_cannot_spread)
{
    cluster_limit("per node", CS_CORES, 8)->kind = CS_LIMIT_PER_NODE;
    request->tasks = 16;
    request->nodes_max = 2;
    EXPECT_TEXT(fit(), "unknown limit");
    request->nodes_max = 1;
    EXPECT_TEXT(fit(), "never limit");
}

Test(match, passing_over_hosts_changes_no_answer_on_whether_it_starts)
{
    int nows = 0, waits = 0;
    for (uint64_t seed = 0; seed < 200; seed++) {
        cluster_generate(seed, 1 + seed % 90, seed % 3 == 0);
        const struct cs_occupancy *occupancy = cluster_analyse();
        struct cs_matcher *matcher = cs_matcher_new(test_arena(), occupancy);
        for (int round = 0; round < 10; round++) {
            request = cs_request_new(test_arena());
            request->tasks = 1 + test_below(6);
            request->nodes_max = test_below(2);
            request->cores_per_task = 1 + test_below(12);
            request->memory = test_below(24) * CS_GIB;
            request->memory_per = (enum cs_per)test_below(CS_PER_COUNT);
            request->exclusive = !test_below(5);
            struct cs_applicant all = {.credentials = &occupancy->credentials, .brief = true};
            struct cs_applicant roomy = all, few = all;
            roomy.with_room = few.few_hosts = true;
            enum cs_verdict truth = cs_match_request(matcher, test_arena(), &all, request).verdict;
            bool now = cs_match_request(matcher, test_arena(), &roomy, request).verdict == CS_NOW;
            enum cs_verdict rough = cs_match_request(matcher, test_arena(), &few, request).verdict;
            cr_assert_eq(now, truth == CS_NOW, "seed %d", (int)seed);
            cr_assert(rough != CS_NOW || now, "seed %d", (int)seed);
            cr_assert(rough >= CS_ACTION || truth < CS_ACTION, "seed %d", (int)seed);
            nows += now;
            waits += truth == CS_WAIT;
        }
    }
    cr_expect(nows > 100 && waits > 100, "%d start and %d wait", nows, waits);
}

Test(match, now_is_only_ever_on_what_is_available_and_less_never_starts_later)
{
    int nows = 0;
    for (uint64_t seed = 0; seed < 300; seed++) {
        cluster_generate(seed, 1 + seed % 23, seed % 3 == 0);
        CS_EACH (queue, cluster.snapshot->hosts.queues)
            queue->yields_to.count = 0;
        const struct cs_occupancy *occupancy = cluster_analyse();
        CS_EACH (queue, occupancy->queues) {
            request = cs_request_new(test_arena());
            request->cores_per_task = 2 + test_below(24);
            request->gpus = test_below(3) / 2;
            struct cs_match match = fit_in(occupancy, queue->queue->name);
            cr_assert((match.verdict == CS_NOW) == (match.hosts.count > 0), "seed %d", (int)seed);
            CS_EACH (use, match.hosts)
                cr_assert((*use)->cores.available >= request->cores_per_task &&
                              (!request->gpus || (*use)->gpus.available != 0) &&
                              (*use)->access == CS_YES,
                          "seed %d", (int)seed);
            nows += match.verdict == CS_NOW;
            request->cores_per_task--;
            cr_assert(match.verdict != CS_NOW ||
                          fit_in(occupancy, queue->queue->name).verdict == CS_NOW,
                      "seed %d", (int)seed);
        }
    }
    cr_expect(nows > 50);
}

Test(match, among_very_many_different_requests_an_impossible_one_is_still_found)
{
    for (int i = 0; i < 1300; i++) {
        struct cs_request *own = cs_request_new(test_arena());
        *own = *request;
        own->nodes = 3;
        own->cores_per_task = i >= 299 ? 17 : 8;
        pending(cs_format(test_arena(), "%d", i))->job.request = own;
    }
    details.jobs.at[1299].hint =
        (struct cs_blocker){.verdict = CS_WAIT, .text = "others come first"};
    details.jobs.at[297].held_by_owner = true;
    const struct cs_explanation *answers = why();
    EXPECT_NUMBER(answers[297].blockers.count, 1);
    EXPECT_TEXT(answers[1299].verdict_name, "unknown");
    EXPECT_NUMBER(answers[0].blockers.at->kind, CS_BLOCKER_RESOURCES);
    EXPECT_CONTAINS(answers[298].summary, "ask for it by its id");
    EXPECT_TEXT(answers[299].verdict_name, "never");
}
