/* The store, against an accounting that the test makes up. */
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "clusterstat/history/history.h"
#include "support/unit.h"

#define START INT64_C(1800000000)

static struct cs_lives accounting;
static const char *absence, *failure;
static int64_t asked_from, queries;
static struct cs_life_reading reading;
static char home[] = "/tmp/clusterstat-history-XXXXXX";

static const char *path(const char *suffix)
{
    return cs_format(test_arena(), "%s/clusterstat/store%s", home, suffix);
}

static void set_up(void)
{
    cr_assert(mkdtemp(home));
    setenv("XDG_CACHE_HOME", home, 1);
}

static void tear_down(void)
{
    const char *const suffixes[] = {"", ".lock", ".asked", ".failed", ".ended"};
    for (size_t i = 0; i < CS_COUNT_OF(suffixes); i++)
        unlink(path(suffixes[i]));
    rmdir(cs_format(test_arena(), "%s/clusterstat", home));
    rmdir(home);
}

TestSuite(history_store, .init = set_up, .fini = tear_down);

static struct cs_life *end_job(const char *id, int64_t at)
{
    struct cs_life *life = cs_life_add(test_arena(), &accounting);
    life->id = id;
    life->ending = CS_ENDED_COMPLETED;
    life->submitted = START + at - CS_MINUTE;
    life->ended = START + at;
    return life;
}

static int ask(const void *context, int64_t since, struct cs_arena *arena,
               struct cs_life_reading *answer, struct cs_error *error)
{
    (void)context;
    queries++;
    asked_from = since - START;
    answer->no_accounting = absence;
    CS_EACH (life, accounting)
        if (life->ended >= since)
            *CS_PUSH(arena, answer->lives) = *life;
    return failure ? cs_fail(error, "%s", failure) : 0;
}

static struct cs_history_order order_at(int64_t at, int64_t span)
{
    return (struct cs_history_order){
        .since = START + at - span, .now = START + at, .patience = 15, .file = "store", .ask = ask};
}

static const char *ids_by(struct cs_history_order order)
{
    struct cs_error error;
    struct cs_names ids = {0};
    if (cs_history_read(test_arena(), &order, &reading, &error) < 0)
        return cs_copy(test_arena(), error.text);
    CS_EACH (life, reading.lives)
        cs_names_add(test_arena(), &ids, life->id);
    return cs_names_join(test_arena(), ids, " ");
}

static const char *ids_at(int64_t at, int64_t span)
{
    return ids_by(order_at(at, span));
}

Test(history_store, an_update_asks_only_for_what_is_new)
{
    end_job("1", -2 * CS_HOUR);
    end_job("2", -CS_MINUTE);
    EXPECT_TEXT(ids_at(0, CS_DAY), "2 1");
    end_job("3", -2 * CS_MINUTE); /* its record came late */
    end_job("4", 1);
    EXPECT_TEXT(ids_at(2, CS_DAY), "2 1");
    EXPECT_NUMBER(queries, 1);
    EXPECT_TEXT(ids_at(10, CS_DAY), "4 2 3 1");
    EXPECT_NUMBER(asked_from, -15 * CS_MINUTE);
    struct stat file;
    cr_assert(stat(path(""), &file) == 0);
    EXPECT_NUMBER(file.st_mode & 0777, 0600);
}

Test(history_store, a_job_that_was_seen_to_end_is_asked_for_at_once_but_not_for_advice)
{
    EXPECT_TEXT(ids_at(0, CS_DAY), "");
    end_job("1", 1);
    struct cs_history_order order = order_at(1, CS_DAY);
    cs_history_note_ending(test_arena(), &order);
    order.is_optional = true;
    EXPECT_TEXT(ids_by(order), "");
    EXPECT_TEXT(ids_at(1, CS_DAY), "1");
    EXPECT_TEXT(ids_at(1, CS_DAY), "1");
    EXPECT_NUMBER(queries, 2);
}

Test(history_store, the_form_of_a_request_outlasts_a_record_that_lacks_it)
{
    struct cs_life *life = end_job("1", -1);
    life->native = "as written";
    ids_at(0, CS_DAY);
    life->native = NULL;
    life->used.memory = CS_GIB;
    EXPECT_TEXT(ids_at(10, CS_DAY), "1");
    EXPECT_NUMBER(reading.lives.at->used.memory, CS_GIB);
    EXPECT_TEXT(reading.lives.at->native, "as written");
}

Test(history_store, a_longer_time_extends_it_and_a_shorter_one_leaves_no_gap)
{
    end_job("1", -2 * CS_HOUR);
    EXPECT_TEXT(ids_at(0, CS_HOUR), "");
    EXPECT_TEXT(ids_at(1, CS_DAY), "1");
    end_job("2", CS_HOUR);
    EXPECT_TEXT(ids_at(5 * CS_HOUR, CS_HOUR), "");
    EXPECT_TEXT(ids_at(5 * CS_HOUR, CS_DAY), "2 1");
    EXPECT_NUMBER(queries, 3);
}

Test(history_store, after_a_long_absence_it_asks_only_for_the_time_that_is_wanted)
{
    end_job("1", -CS_HOUR);
    ids_at(0, CS_DAY);
    end_job("2", 30 * CS_DAY);
    EXPECT_TEXT(ids_at(60 * CS_DAY, CS_DAY), "");
    EXPECT_NUMBER(asked_from, 59 * CS_DAY);
    EXPECT_TEXT(ids_at(60 * CS_DAY, 61 * CS_DAY), "2 1");
}

Test(history_store, a_reused_id_is_another_job_and_a_rerun_is_not)
{
    end_job("1", -CS_HOUR);
    struct cs_life *rerun = end_job("2", -10);
    ids_at(0, CS_DAY);
    rerun->ended = START + 50;
    end_job("1", 40);
    EXPECT_TEXT(ids_at(60, CS_DAY), "2 1 1");
}

Test(history_store, a_damaged_one_is_rebuilt)
{
    end_job("1", -CS_HOUR);
    ids_at(0, CS_DAY);
    cr_assert(truncate(path(""), 900) == 0);
    EXPECT_TEXT(ids_at(1, CS_DAY), "1");
    EXPECT_NUMBER(queries, 2);
}

Test(history_store, without_accounting_it_keeps_what_the_scheduler_told)
{
    absence = "accounting is turned off";
    end_job("1", -10);
    ids_at(0, CS_DAY);
    accounting.count = 0;
    EXPECT_TEXT(ids_at(600, CS_DAY), "1");
    EXPECT_TEXT(ids_at(601, CS_DAY), "1");
    EXPECT_TEXT(reading.no_accounting, absence);
    EXPECT_NUMBER(queries, 2);
    absence = NULL;
    ids_at(700, CS_DAY);
    EXPECT_NUMBER(asked_from, 700 - CS_DAY);
}

Test(history_store, an_outage_leaves_no_gap_and_holds_off_optional_queries)
{
    failure = "it is down";
    EXPECT_TEXT(ids_at(-10, CS_DAY), "it is down");
    failure = NULL;
    end_job("1", -CS_HOUR);
    ids_at(0, CS_DAY);
    failure = "it is down";
    end_job("2", CS_HOUR);
    EXPECT_TEXT(ids_at(2 * CS_HOUR, CS_DAY), "1");
    cr_expect(reading.accounting_may_return);
    failure = NULL;
    struct cs_history_order optional = order_at(2 * CS_HOUR + CS_MINUTE, CS_DAY);
    optional.is_optional = true;
    EXPECT_TEXT(ids_by(optional), "1");
    EXPECT_TEXT(ids_at(2 * CS_HOUR + CS_MINUTE, CS_DAY), "2 1");
}

Test(history_store, it_is_bounded)
{
    for (int i = 0; i <= CS_HISTORY_MOST_JOBS; i++)
        end_job(cs_count_text(test_arena(), i), -i);
    struct cs_history_order order = order_at(0, 7 * CS_DAY);
    struct cs_error error;
    cr_assert(cs_history_read(test_arena(), &order, &reading, &error) == 0);
    EXPECT_NUMBER(reading.lives.count, CS_HISTORY_MOST_JOBS);
    EXPECT_TEXT(reading.lives.at->id, "0");
    EXPECT_NUMBER(reading.warnings.count, 1);
}
