/* Usage: time-limits <LOG. Back-tests the rule that shortens time limits on logs in the Standard
 * Workload Format, which may follow each other. See doc/developers/accuracy.md. */
#include <inttypes.h>

#include "clusterstat/base/map.h"
#include "clusterstat/history/advice.h"
#include "swf.h"

/* The jobs that stand for those of one name. */
struct kind {
    struct cs_lives ended, unfinished;
};

struct score {
    size_t jobs, killed;
    CS_LIST(int64_t) asked, advised;
};

static int by_value(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

/* Leaves in `ended` what the history would have held at this moment. */
static void advance(struct cs_arena *arena, struct kind *kind, int64_t now)
{
    size_t kept = 0;
    CS_EACH (life, kind->unfinished)
        if (life->ended <= now)
            *CS_PUSH_MOVING(arena, kind->ended) = *life;
        else
            kind->unfinished.at[kept++] = *life;
    kind->unfinished.count = kept;
    kept = 0;
    CS_EACH (life, kind->ended)
        if (life->ended >= now - CS_ADVICE_WINDOW && &kind->ended.at[kept++] != life)
            kind->ended.at[kept - 1] = *life;
    kind->ended.count = kept;
}

static void try_job(struct cs_arena *arena, struct kind *kind, const struct swf_job *job,
                    struct score *score)
{
    advance(arena, kind, job->submit);
    struct cs_life life = {.name = "job",
                           .requested = {.cores = job->cores, .seconds = job->limit}};
    int64_t advised = cs_shorter_time_limit(kind->ended, &life);
    score->jobs++;
    if (advised) {
        *CS_PUSH_MOVING(arena, score->asked) = job->limit;
        *CS_PUSH_MOVING(arena, score->advised) = advised;
        score->killed += job->run > advised;
    }
    life.ended = job->submit + job->wait + job->run;
    life.used.seconds = job->run;
    life.ending = job->run >= job->limit         ? CS_ENDED_TIMEOUT
                  : job->status == SWF_COMPLETED ? CS_ENDED_COMPLETED
                                                 : CS_ENDED_FAILED;
    *CS_PUSH_MOVING(arena, kind->unfinished) = life;
}

static void print(struct score *score)
{
    size_t count = score->advised.count;
    printf("jobs %zu  advised %zu (%.1f%%)", score->jobs, count,
           100.0 * (double)count / (double)CS_MAX(score->jobs, 1));
    CS_SORT(score->asked, by_value);
    CS_SORT(score->advised, by_value);
    if (count)
        printf("  killed %zu (%.2f%%)  median limit %" PRId64 " s to %" PRId64 " s", score->killed,
               100.0 * (double)score->killed / (double)count, score->asked.at[count / 2],
               score->advised.at[count / 2]);
    putchar('\n');
}

int main(void)
{
    struct cs_arena *arena = cs_arena_new();
    struct swf_log log;
    struct cs_error error;
    int status = swf_read(arena, stdin, &log, &error);
    struct score score = {0};
    struct cs_map kinds = {0};
    CS_EACH (job, log.jobs) {
        if (job > log.jobs.at && job->submit < job[-1].submit)
            kinds = (struct cs_map){0}; /* the next log */
        /* These logs have no names, so a user's jobs of one size and limit count as one kind. */
        const char *key =
            cs_format(arena, "%" PRId64 " %" PRId64 " %" PRId64, job->user, job->cores, job->limit);
        if (job->user >= 0)
            try_job(arena, CS_MAP_ITEM(arena, &kinds, key, struct kind), job, &score);
    }
    if (status < 0)
        fprintf(stderr, "time-limits: %s\n", error.text);
    else
        print(&score);
    cs_arena_free(arena);
    return status < 0;
}
