/* Waiting for jobs to end. */
#include <time.h>
#include <unistd.h>

#include "clusterstat/base/text.h"
#include "inquiry.h"

/* Seconds. */
enum {
    FIRST_PAUSE = 2,
    LONGEST_PAUSE = 30,
    PAUSE_FOR_RECORD = 4,     /* while a job has gone and its record is due */
    LEAST_LAG = 5,            /* a job that was just submitted may not be listed yet, either */
    LEAST_LAG_ONCE_SEEN = 20, /* accounting can fall behind on a busy cluster */
    LONGEST_OUTAGE = 3600
};

struct watch {
    const char *id;
    bool is_settled;
    /* Its tasks that have ended: a scheduler without accounting soon forgets them. One that was
     * requeued since has no ending. */
    CS_LIST(struct cs_life *) ended;
    struct cs_map ended_by_id;
    int64_t most_copies;    /* that any poll has shown */
    bool is_sized;          /* a poll has shown all its tasks, so no record can add one */
    int64_t first_read;     /* when a poll was first answered */
    bool lacked_accounting; /* at the last poll, through an outage */
    double doubted_since;   /* by cs_monotonic_seconds(); 0: the last poll left no doubt */
};

/* One round of questions, which is freed unless it settles something. */
struct poll {
    struct cs_arena *arena;
    struct cs_life_reading reading;
    const char *failure;
    bool is_last;
};

static void keep(struct cs_arena *arena, struct watch *watch, const struct cs_life *life)
{
    struct cs_life *copy = cs_map_get(&watch->ended_by_id, life->id);
    if (!copy) {
        copy = *CS_PUSH(arena, watch->ended) = CS_NEW(arena, struct cs_life, 1);
        cs_map_put(arena, &watch->ended_by_id, cs_intern(arena, life->id), copy);
    }
    *copy = *life;
    const char **texts[] = {&copy->id,          &copy->array_id,    &copy->tasks,
                            &copy->name,        &copy->user,        &copy->queue,
                            &copy->script,      &copy->hosts,       &copy->directory,
                            &copy->stdout_path, &copy->stderr_path, &copy->cancelled_by,
                            &copy->remark,      &copy->native};
    for (size_t i = 0; i < CS_COUNT_OF(texts); i++)
        *texts[i] = cs_intern(arena, *texts[i]);
}

/* What this poll shows of the job, and the tasks that only earlier ones did. */
static struct cs_lives all_lives(struct cs_arena *arena, const struct poll *poll,
                                 struct watch *watch)
{
    struct cs_lives lives = cs_lives_named(poll->arena, poll->reading.lives, watch->id);
    struct cs_map shown = {0};
    CS_EACH (life, lives) {
        cs_map_mark(poll->arena, &shown, life->id);
        struct cs_life *kept = cs_map_get(&watch->ended_by_id, life->id);
        if (kept && !life->ending)
            kept->ending = CS_NOT_ENDED;
        else if (life->ending && life->ending != CS_ENDED_UNKNOWN && life->copies == 1 &&
                 (!kept || kept->ending != life->ending))
            keep(arena, watch, life);
    }
    CS_EACH (kept, watch->ended)
        if ((*kept)->ending && !cs_map_get(&shown, (*kept)->id))
            *CS_PUSH(poll->arena, lives) = **kept;
    return lives;
}

/* Whether to stop asking about the job. `lag` is for how long its end may be in doubt. */
static bool settles(struct watch *watch, struct cs_lives lives, int64_t lag, bool *is_whole)
{
    int64_t copies = 0;
    bool goes_on = false, is_unknown = false, may_be_requeued = false;
    CS_EACH (life, lives) {
        copies = cs_sum(copies, life->copies);
        goes_on |= !life->ending;
        is_unknown |= life->ending == CS_ENDED_UNKNOWN;
        may_be_requeued |=
            life->ending == CS_ENDED_PREEMPTED || life->ending == CS_ENDED_NODE_FAILURE;
    }
    watch->most_copies = CS_MAX(watch->most_copies, copies);
    *is_whole = lives.count && copies >= watch->most_copies;
    if (goes_on) {
        watch->doubted_since = 0;
        return false;
    }
    double now = cs_monotonic_seconds();
    if (watch->doubted_since <= 0)
        watch->doubted_since = now;
    int64_t grace = may_be_requeued ? LEAST_LAG : 0;
    if (!*is_whole || is_unknown || !watch->is_sized)
        grace = lag;
    return now - watch->doubted_since >= (double)grace;
}

static const char *doubt_about(const struct poll *poll, const struct watch *watch)
{
    if (poll->failure)
        return poll->failure;
    if (poll->reading.no_accounting)
        return cs_format(poll->arena, "the scheduler does not know it, or no longer does, and %s",
                         poll->reading.no_accounting);
    if (watch->most_copies)
        return "it has left the scheduler, and accounting has no record of how it ended";
    return NULL;
}

static void review(struct cs_arena *arena, const struct cs_session *session, struct poll *poll,
                   struct watch *watch, struct cs_job_pages *pages, struct cs_jobs_answer *answer)
{
    const struct cs_life_ops *life_ops = cs_session_backend(session)->life_ops;
    if (!watch->first_read)
        watch->first_read = time(NULL);
    int64_t least_lag = watch->most_copies ? LEAST_LAG_ONCE_SEEN : LEAST_LAG;
    int64_t lag = poll->reading.accounting_may_return ? LONGEST_OUTAGE
                                                      : CS_MAX(life_ops->accounting_lag, least_lag);
    struct cs_lives lives = all_lives(arena, poll, watch);
    watch->is_sized |=
        lives.count && !cs_names_has(poll->reading.unsized_arrays, lives.at->array_id);
    /* Records that piled up during an outage take their time to arrive. */
    if (watch->lacked_accounting && !poll->reading.accounting_may_return)
        watch->doubted_since = 0;
    watch->lacked_accounting = poll->reading.accounting_may_return;
    bool is_whole;
    if (!settles(watch, lives, lag, &is_whole) && !poll->is_last)
        return;
    watch->is_settled = true;
    cs_add_job_pages(arena, session, watch->id, lives, (struct cs_explanations){0}, pages);
    if (!is_whole || cs_may_lack_tasks(&poll->reading, &pages->at->job, watch->first_read))
        *CS_PUSH(arena, answer->missing) = (struct cs_missing_job){
            watch->id, lives.count && !poll->failure ? "some of its tasks may have left no record"
                                                     : doubt_about(poll, watch)};
    CS_EACH (warning, poll->reading.warnings)
        cs_names_add_once(arena, &answer->warnings, *warning);
}

static struct cs_names unsettled(struct cs_arena *arena, const struct watch *watches, size_t count)
{
    struct cs_names ids = {0};
    for (size_t i = 0; i < count; i++)
        if (!watches[i].is_settled)
            cs_names_add(arena, &ids, watches[i].id);
    return ids;
}

int cs_session_wait(struct cs_arena *arena, const struct cs_session *session, struct cs_names ids,
                    struct cs_jobs_answer *answer, struct cs_error *error)
{
    if (session->replay) /* whose clock stands still */
        return cs_session_jobs(arena, session, ids, answer, error);
    if (cs_check_job_ids(session, ids, error) < 0)
        return -1;
    *answer = (struct cs_jobs_answer){0};
    struct watch *watches = CS_NEW(arena, struct watch, ids.count);
    struct cs_job_pages *pages = CS_NEW(arena, struct cs_job_pages, ids.count);
    for (size_t i = 0; i < ids.count; i++)
        watches[i] = (struct watch){.id = ids.at[i]};

    double answered_at = cs_monotonic_seconds();
    size_t left = ids.count;
    for (unsigned pause = FIRST_PAUSE; left; pause = CS_MIN(pause * 3 / 2, LONGEST_PAUSE)) {
        struct poll poll = {.arena = cs_arena_new()};
        struct cs_names asked = unsettled(poll.arena, watches, ids.count);
        if (cs_read_lives(poll.arena, session, asked, CS_LIFE_STATE, &poll.reading, error) < 0)
            poll.failure = cs_intern(poll.arena, error->text);
        else
            answered_at = cs_monotonic_seconds();
        poll.is_last = cs_monotonic_seconds() - answered_at >= LONGEST_OUTAGE;
        bool record_is_due = false;
        for (size_t i = 0; i < ids.count; i++) {
            if (watches[i].is_settled || (poll.failure && !poll.is_last))
                continue;
            review(arena, session, &poll, &watches[i], &pages[i], answer);
            left -= watches[i].is_settled;
            record_is_due |= !watches[i].is_settled && watches[i].doubted_since > 0 &&
                             !poll.reading.accounting_may_return;
        }
        if (left < asked.count)
            cs_arena_adopt(arena, poll.arena);
        cs_arena_free(poll.arena);
        if (left)
            sleep(record_is_due ? CS_MIN(pause, PAUSE_FOR_RECORD) : pause);
    }
    cs_note_ending(arena, session);
    for (size_t i = 0; i < ids.count; i++)
        CS_EACH (page, pages[i])
            *CS_PUSH(arena, answer->pages) = *page;
    return 0;
}
