/* The record of everybody's submissions, against an accounting and job lists that are made up. */
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clusterstat/base/text.h"
#include "clusterstat/cache/cache_dir.h"
#include "clusterstat/history/submissions.h"
#include "support/fixture.h"
#include "support/unit.h"

#define START INT64_C(1800000000)

struct window {
    int64_t since, until; /* from START; `until` is 0 for now */
};

static struct fixture *fixture;
static struct cs_submissions accounting, all;
static CS_LIST(struct window) asked;
static const char *failure, *no_accounting;
static enum cs_readers readers;
static struct cs_cache_options cache = {.source.timeout = 600};
static struct cs_snapshot snapshot;

static int read_submissions(struct cs_collection *collection, int64_t since, int64_t until,
                            struct cs_arena *arena, struct cs_submissions *ended,
                            struct cs_error *error)
{
    (void)collection;
    *CS_PUSH(test_arena(), asked) = (struct window){since - START, until ? until - START : 0};
    CS_EACH (job, accounting)
        if (job->ended >= since && (!until || job->ended <= until))
            *CS_PUSH(arena, *ended) = *job;
    return failure ? cs_fail(error, "%s", failure) : 0;
}

static enum cs_readers find_readers(struct cs_collection *collection)
{
    (void)collection;
    return readers;
}

static const struct cs_life_ops ops = {.read_submissions = read_submissions,
                                       .find_readers = find_readers};
static const struct cs_backend backend = {.name = "made-up", .life_ops = &ops};

static void become(const char *user)
{
    setenv("XDG_CACHE_HOME", cs_format(test_arena(), "%s/%s", fixture->dir, user), 1);
}

static void set_up(void)
{
    fixture = fixture_new();
    snapshot.info[CS_JOB_LIST].arena = test_arena();
    become("alice");
}

static void tear_down(void)
{
    fixture_free(fixture);
}

TestSuite(submissions, .init = set_up, .fini = tear_down);

static void share(void)
{
    cache.shared_dir = cs_format(test_arena(), "%s/shared", fixture->dir);
    cr_assert(mkdir(cache.shared_dir, 0) == 0 && chmod(cache.shared_dir, 0770) == 0);
}

static struct cs_cache_place shared_place(void)
{
    struct cs_cache_place shared, own;
    cs_cache_places(&cache, &backend, test_arena(), CS_CACHE_SUBMISSIONS, &shared, &own);
    cs_cache_dir_close(&own.dir);
    return shared;
}

static bool is_shared(void)
{
    struct cs_cache_place place = shared_place();
    bool exists = faccessat(place.dir.fd, place.name, F_OK, 0) == 0;
    cs_cache_dir_close(&place.dir);
    return exists;
}

static struct cs_submission *account_for(const char *id, int64_t ended)
{
    struct cs_submission *job = CS_PUSH(test_arena(), accounting);
    *job = (struct cs_submission){.id = id,
                                  .user = "bob",
                                  .queue = "q",
                                  .cores = 1,
                                  .eligible = START + ended - 50,
                                  .started = START + ended - 20,
                                  .ended = START + ended};
    return job;
}

/* Adds a row to the next job list. */
static struct cs_job *list(const char *id, enum cs_job_state state)
{
    struct cs_job *job = cs_job_add(test_arena(), &snapshot.jobs);
    job->id = id;
    job->user = "bob";
    job->queue = "q,r";
    job->state = state;
    job->submitted = START - CS_HOUR;
    return job;
}

/* The ids, sorted, with a job list that is taken at that time. */
static const char *read_at(int64_t at)
{
    snapshot.info[CS_JOB_LIST].taken_at = START + at;
    asked.count = 0;
    all = cs_submissions_read(
        test_arena(),
        &(struct cs_submissions_order){&cache, &backend, &snapshot, START + at, false},
        &no_accounting);
    snapshot.jobs = (struct cs_jobs_part){0};
    struct cs_names ids = {0};
    CS_EACH (job, all)
        cs_names_add(test_arena(), &ids, job->id);
    cs_names_sort(ids);
    return cs_names_join(test_arena(), ids, " ");
}

/* "ELIGIBLE STARTED ENDED" in seconds from START, with "-" for none. */
static const char *times_of(const char *id)
{
    struct cs_names words = {0};
    CS_EACH (job, all) {
        const int64_t times[] = {job->eligible, job->started, job->ended};
        for (size_t i = 0; cs_equal(job->id, id) && i < CS_COUNT_OF(times); i++)
            cs_names_add(test_arena(), &words,
                         times[i] ? cs_format(test_arena(), "%d", (int)(times[i] - START)) : "-");
    }
    return cs_names_join(test_arena(), words, " ");
}

static void expect_window(size_t query, int64_t since, int64_t until)
{
    cr_assert_lt(query, asked.count);
    EXPECT_NUMBER(asked.at[query].since, since);
    EXPECT_NUMBER(asked.at[query].until, until);
}

Test(submissions, accounting_is_read_once_a_period_and_only_for_what_is_new)
{
    account_for("1", -20 * CS_DAY);
    account_for("2", -10 * CS_DAY);
    account_for("3", -CS_DAY);
    account_for("4", -60);
    EXPECT_TEXT(read_at(0), "3 4");
    expect_window(0, -12 * CS_HOUR, 0);
    expect_window(1, -12 * CS_HOUR - 7 * CS_DAY, -12 * CS_HOUR);
    account_for("5", -30); /* its record came late */
    EXPECT_TEXT(read_at(599), "3 4");
    EXPECT_NUMBER(asked.count, 0);
    EXPECT_TEXT(read_at(600), "2 3 4 5");
    expect_window(0, -15 * CS_MINUTE, 0);
    expect_window(1, 600 - 14 * CS_DAY, -12 * CS_HOUR - 7 * CS_DAY);
    read_at(1200);
    EXPECT_NUMBER(asked.count, 1);
    cr_expect_null(no_accounting);

    account_for("6", CS_DAY);
    EXPECT_TEXT(read_at(5 * CS_DAY), "3 4 5 6");
    expect_window(1, 1200 - 15 * CS_MINUTE, 5 * CS_DAY - 12 * CS_HOUR);
    read_at(5 * CS_DAY + 600);
    EXPECT_NUMBER(asked.count, 1);
}

Test(submissions, a_full_record_keeps_the_latest_and_asks_for_nothing_older)
{
    for (int i = 0; i <= (int)CS_MOST_SUBMISSIONS; i++)
        account_for(cs_format(test_arena(), "%d", i), -i);
    read_at(0);
    EXPECT_NUMBER(asked.count, 1);
    read_at(1);
    EXPECT_NUMBER(all.count, CS_MOST_SUBMISSIONS);
    EXPECT_TEXT(times_of("0"), "-50 -20 0");
}

Test(submissions, one_huge_array_does_not_push_out_other_users)
{
    account_for("old", -11 * CS_HOUR)->user = "carol";
    for (int i = 0; i < (int)CS_MOST_SUBMISSIONS; i++)
        account_for(cs_format(test_arena(), "7_%d", i), -i);
    read_at(0);
    cr_assert_eq(all.count, CS_MOST_SUBMISSIONS);
    EXPECT_TEXT(all.at[0].id, "7_0");
    EXPECT_TEXT(all.at[all.count - 2].id, "7_29998");
    EXPECT_TEXT(all.at[all.count - 1].id, "old");
}

Test(submissions, in_an_outage_the_record_serves_and_the_gap_is_read_afterwards)
{
    account_for("1", -60);
    read_at(0);
    failure = "it is down";
    EXPECT_TEXT(read_at(3 * CS_HOUR), "1");
    EXPECT_TEXT(read_at(3 * CS_HOUR + 60), "1");
    EXPECT_NUMBER(asked.count, 0);
    EXPECT_TEXT(no_accounting, "it is down");
    failure = NULL;
    account_for("2", CS_HOUR);
    EXPECT_TEXT(read_at(4 * CS_HOUR), "1 2");
    expect_window(0, 3 * CS_HOUR, 0);
    cr_expect_null(no_accounting);
}

Test(submissions, one_reading_serves_all_who_share_a_cache)
{
    share();
    account_for("1", -60);
    read_at(0);
    become("bob");
    EXPECT_TEXT(read_at(60), "1");
    EXPECT_NUMBER(asked.count, 0);
}

Test(submissions, nobody_asks_or_waits_while_another_holds_the_lock)
{
    share();
    account_for("1", -60);
    read_at(0);
    struct cs_cache_place place = shared_place();
    int fd = cs_lock_file_open(&place.dir, cs_format(test_arena(), "%s.lock", place.name));
    cr_assert_eq(cs_lock_take(fd, 0), CS_LOCK_TAKEN);
    if (fork() == 0)
        _exit(!cs_equal(read_at(600), "1") || asked.count);
    int status = -1;
    wait(&status);
    EXPECT_NUMBER(status, 0);
    close(fd);
    cs_cache_dir_close(&place.dir);
}

Test(submissions, a_private_accounting_is_taken_out_of_the_shared_cache)
{
    share();
    account_for("1", -60);
    read_at(0);
    cr_expect(is_shared());
    readers = CS_SOME_READ;
    EXPECT_TEXT(read_at(600), "1");
    cr_expect(!is_shared());
    accounting.at->id = "2";
    become("bob");
    EXPECT_TEXT(read_at(660), "2");
    readers = CS_READERS_UNKNOWN;
    EXPECT_TEXT(read_at(1200), "2");
    cr_expect(!is_shared());
}

Test(submissions, nothing_is_added_to_a_shared_record_while_its_readers_are_unknown)
{
    share();
    account_for("1", -60);
    read_at(0);
    account_for("2", 60);
    readers = CS_READERS_UNKNOWN;
    EXPECT_TEXT(read_at(600), "1");
    EXPECT_NUMBER(asked.count, 0);
    cr_expect_not_null(no_accounting);
}

Test(submissions, the_record_is_as_private_as_the_job_list)
{
    share();
    account_for("1", -60);
    cache.private_jobs = true;
    EXPECT_TEXT(read_at(0), "1");
    cache.private_jobs = false;
    snapshot.info[CS_JOB_LIST].restricted = "a setting";
    EXPECT_TEXT(read_at(600), "1");
    cr_expect(!is_shared());
}

Test(submissions, lists_that_tell_no_starts_show_them_between_two_of_them)
{
    failure = "there is none";
    list("1", CS_JOB_PENDING);
    list("2", CS_JOB_RUNNING);
    list("3", CS_JOB_PENDING);
    read_at(0);
    EXPECT_TEXT(times_of("1"), "-3600 - -");
    EXPECT_TEXT(times_of("2"), "- 0 -");
    EXPECT_TEXT(all.at->queue, "q");
    list("1", CS_JOB_RUNNING);
    EXPECT_TEXT(read_at(60), "1");
    list("1", CS_JOB_RUNNING);
    read_at(120);
    EXPECT_TEXT(times_of("1"), "-3600 30 -");
    read_at(180);
    EXPECT_TEXT(times_of("1"), "-3600 30 150");
}

Test(submissions, lists_that_are_far_apart_show_no_start_and_no_end)
{
    list("1", CS_JOB_PENDING);
    list("2", CS_JOB_RUNNING)->start = START - 60;
    read_at(0);
    EXPECT_TEXT(times_of("2"), "-3600 -60 -");
    list("1", CS_JOB_RUNNING);
    EXPECT_TEXT(read_at(CS_DAY), "1");
    EXPECT_TEXT(times_of("1"), "- 86400 -");
}

Test(submissions, a_partial_list_ends_no_job)
{
    list("1", CS_JOB_RUNNING)->start = START - 60;
    read_at(0);
    snapshot.jobs.partial = true;
    EXPECT_TEXT(read_at(60), "");
}

Test(submissions, a_hold_is_no_wait_even_where_accounting_takes_it_for_one)
{
    list("1", CS_JOB_PENDING)->ineligible = true;
    list("2", CS_JOB_PENDING)->eligible = START - 5;
    EXPECT_TEXT(read_at(0), "2");
    EXPECT_TEXT(times_of("2"), "-5 - -");
    list("1", CS_JOB_PENDING);
    read_at(60);
    struct cs_job *job = list("1", CS_JOB_RUNNING);
    job->start = START + 100;
    job->submitted = 0; /* as in Grid Engine's list */
    read_at(120);
    EXPECT_TEXT(times_of("1"), "60 100 -");
    struct cs_submission *record = account_for("1", 500);
    record->eligible = START - CS_HOUR;
    record->started = START + 100;
    read_at(600);
    EXPECT_TEXT(times_of("1"), "60 100 500");
}

Test(submissions, a_release_that_no_list_has_timed_leaves_the_wait_unknown)
{
    list("1", CS_JOB_PENDING)->ineligible = true;
    list("2", CS_JOB_PENDING)->ineligible = true;
    read_at(0);
    list("1", CS_JOB_RUNNING)->start = START + 30;
    list("2", CS_JOB_RUNNING)->start = START + CS_HOUR;
    read_at(2 * CS_HOUR);
    EXPECT_TEXT(times_of("1"), "30 30 -");
    EXPECT_TEXT(times_of("2"), "- 3600 -");
}

Test(submissions, a_task_has_waited_as_long_as_its_array)
{
    list("1.1-9:1", CS_JOB_PENDING)->array_id = "1";
    EXPECT_TEXT(read_at(0), "1.1-9:1");
    struct cs_job *job = list("1.1", CS_JOB_RUNNING);
    job->array_id = "1";
    job->start = START + 20;
    job->submitted = 0;
    read_at(60);
    EXPECT_TEXT(times_of("1.1"), "-3600 20 -");
}

Test(submissions, a_job_that_ended_after_the_list_was_taken_counts_once)
{
    list("1", CS_JOB_RUNNING)->start = START - 15;
    account_for("1", 5);
    EXPECT_TEXT(read_at(0), "1");
    EXPECT_TEXT(read_at(60), "1");
    EXPECT_TEXT(times_of("1"), "-45 -15 5");
}
