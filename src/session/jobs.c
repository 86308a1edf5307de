/* Jobs' pages: their lives from the backend, and for those that wait, why. */
#include <ctype.h>

#include "clusterstat/base/hostlist.h"
#include "clusterstat/base/map.h"
#include "clusterstat/base/ranges.h"
#include "clusterstat/base/scan.h"
#include "clusterstat/base/text.h"
#include "clusterstat/session/forecasts.h"
#include "clusterstat/session/history.h"
#include "inquiry.h"

enum {
    SHORTEST_MEMORY = 60 /* seconds that a scheduler is taken to keep a task that has ended */
};

int cs_read_lives(struct cs_arena *arena, const struct cs_session *session, struct cs_names ids,
                  enum cs_life_depth depth, struct cs_life_reading *reading, struct cs_error *error)
{
    const struct cs_life_ops *life_ops = cs_session_backend(session)->life_ops;
    struct cs_collection collection;
    *reading = (struct cs_life_reading){0};
    if (cs_inquiry_begin(session, depth != CS_LIFE_USE, &collection, error) < 0)
        return -1;
    int result = life_ops->read_jobs(&collection, ids, depth, arena, reading, error);
    cs_inquiry_end(session, &collection);
    if (result < 0)
        *reading = (struct cs_life_reading){0};
    return result;
}

/* Every scheduler's id is a number, perhaps with a list of tasks or parts behind some punctuation,
 * and perhaps with a server's name. This gives that list, or NULL. */
static const char *list_in(const char *id)
{
    const char *list = id + cs_digits_at(id), *end;
    while (ispunct((unsigned char)*list) && *list != ']')
        list++;
    bool is_list = cs_ranges_count(list, &end) > 0 && (!*end || strchr("]%", *end));
    return is_list ? list : NULL;
}

/* Whether `asked` names the job or row with this id and these tasks. */
static bool id_names(const char *asked, const char *id, const char *tasks)
{
    while (*asked == '0' && isdigit((unsigned char)asked[1]))
        asked++;
    size_t digits = cs_digits_at(asked);
    if (digits != cs_digits_at(id) || strncmp(asked, id, digits) != 0)
        return false;
    return !list_in(asked) || cs_ranges_meet(list_in(asked), tasks ? tasks : list_in(id));
}

struct cs_lives cs_lives_named(struct cs_arena *arena, struct cs_lives lives, const char *id)
{
    struct cs_lives named = {0};
    const char *tasks = list_in(id);
    CS_EACH (life, lives) {
        if (!id_names(id, life->id, life->tasks))
            continue;
        struct cs_life *copy = CS_PUSH(arena, named);
        *copy = *life;
        if (life->copies > 1 && cs_ranges_count(tasks, NULL) == 1) {
            copy->id = id;
            copy->tasks = tasks;
            copy->copies = 1;
        }
    }
    return named;
}

static void add_life_of(struct cs_arena *arena, const struct cs_occupancy *occupancy,
                        const struct cs_job_detail *detail, struct cs_lives *lives)
{
    const struct cs_job *job = &detail->job;
    struct cs_life *life = cs_life_add(arena, lives);
    life->id = job->id;
    life->array_id = job->array_id;
    life->tasks = job->array_id ? list_in(job->id) : NULL;
    life->copies = job->copies;
    life->name = job->name;
    life->user = job->user;
    life->queue = job->queue;
    life->state = job->state;
    life->submitted = job->submitted;
    if (detail->outcome) {
        life->ending = CS_ENDED_UNKNOWN;
        life->remark = cs_format(arena, "All that is known: %s.", detail->outcome);
        return;
    }
    life->requested.cores = job->cores;
    life->requested.nodes = job->nodes;
    life->requested.gpus = job->gpus;
    life->requested.memory = job->memory;
    life->requested.seconds = job->request->time_limit;
    if (job->state == CS_JOB_PENDING)
        return;
    life->started = job->start;
    life->ends_by = job->end;
    if (job->state == CS_JOB_RUNNING && job->start && job->start <= occupancy->now)
        life->used.seconds = occupancy->now - job->start;
    struct cs_names hosts = {0};
    CS_EACH (share, job->shares) {
        const struct cs_host_use *use = cs_occupancy_host(occupancy, share->host);
        cs_names_add(arena, &hosts, use ? use->host->short_name : share->host);
    }
    life->hosts = hosts.count ? cs_hostlist_fold(arena, hosts) : NULL;
}

static void add_commands(struct cs_arena *arena, const struct cs_session *session, const char *id,
                         struct cs_job_page *page)
{
    const struct cs_life_ops *life_ops = cs_session_backend(session)->life_ops;
    const struct cs_occupancy *occupancy = session->occupancy;
    if (!page->job.life.ending && cs_equal(page->job.life.user, occupancy->credentials.viewer.name))
        page->cancel = life_ops->format_cancel(arena, occupancy->snapshot, id);
    struct cs_indices failed = cs_task_indices(arena, page->job.tasks, CS_NOT_ENDED);
    if (!failed.count)
        return;
    struct cs_option_sets sets = life_ops->format_tasks(
        arena, occupancy->snapshot, page->job.tasks.at, failed.at, failed.count);
    page->resubmit.at = sets.at;
    page->resubmit.count = sets.count;
}

void cs_add_job_pages(struct cs_arena *arena, const struct cs_session *session, const char *id,
                      struct cs_lives lives, struct cs_explanations why, struct cs_job_pages *pages)
{
    bool is_array = lives.count && lives.at->array_id && cs_ranges_count(list_in(id), NULL) != 1;
    size_t count = is_array ? 1 : lives.count;
    for (size_t i = 0; i < count; i++) {
        struct cs_job_page *page = CS_PUSH(arena, *pages);
        page->job = is_array ? cs_whole_array(list_in(id) ? id : lives.at->array_id, lives)
                             : cs_whole_job_of(&lives.at[i]);
        const struct cs_life *life = &page->job.life;
        bool waits = is_array ? page->job.in_state[CS_JOB_PENDING] > 0
                              : !life->ending && life->state == CS_JOB_PENDING;
        CS_EACH (each, why)
            if (waits && each->detail->job.state == CS_JOB_PENDING &&
                (count > 1 ? cs_equal(each->detail->job.id, life->id)
                           : cs_equal(each->detail->asked, id)))
                *CS_PUSH(arena, page->why) = *each;
        add_commands(arena, session, is_array ? id : life->id, page);
    }
}

bool cs_may_lack_tasks(const struct cs_life_reading *reading, const struct cs_whole_job *job,
                       int64_t first_read)
{
    int64_t memory = reading->keeps_tasks_for ? reading->keeps_tasks_for : SHORTEST_MEMORY;
    return reading->no_accounting && job->tasks.count && first_read - job->life.submitted > memory;
}

static bool any_waits(struct cs_lives lives)
{
    CS_EACH (life, lives)
        if (!life->ending && life->state == CS_JOB_PENDING)
            return true;
    return false;
}

static bool is_listed(const struct cs_occupancy *occupancy, const char *id)
{
    CS_EACH (job, occupancy->snapshot->jobs.jobs)
        if (id_names(id, job->id, NULL))
            return true;
    return false;
}

/* Why a job of which the backend found nothing may exist all the same, or NULL. */
static const char *doubt_about(struct cs_arena *arena, const struct cs_occupancy *occupancy,
                               const struct cs_life_reading *reading, const char *id)
{
    const char *title = occupancy->snapshot->scheduler_title;
    if (reading->no_accounting)
        return cs_format(arena, "%s does not know it, or no longer does, and %s", title,
                         reading->no_accounting);
    if (is_listed(occupancy, id))
        return cs_format(arena, "it has just left %s's list, and accounting has no record yet",
                         title);
    int64_t number;
    if (cs_scan_integer(&id, CS_MAX_SIZE, &number) && number > 0 &&
        number <= reading->highest_number)
        return cs_format(arena,
                         "%s does not list it, and accounting has no record: it may have only just "
                         "ended, or have been deleted before it started",
                         title);
    return NULL;
}

/* Of an id that was reused, the newest job. `stored` has the last to end first. */
static struct cs_lives newest_named(struct cs_arena *arena, struct cs_lives stored, const char *id)
{
    struct cs_lives named = cs_lives_named(arena, stored, id), newest = {0};
    struct cs_map seen = {0};
    CS_EACH (life, named)
        if (cs_equal(life->array_id, named.at->array_id) &&
            (!life->array_id || cs_equal(life->name, named.at->name)) &&
            cs_map_mark(arena, &seen, life->id))
            *CS_PUSH(arena, newest) = *life;
    return newest;
}

/* Fills in from the viewer's history the jobs that the backend has forgotten. An id with a server's
 * name may be another cluster's, and a job that was just listed is newer than any stored one. */
static void recall(struct cs_arena *arena, const struct cs_session *session, struct cs_names ids,
                   struct cs_lives *named, struct cs_names *warnings)
{
    struct cs_lives stored = {0};
    bool is_loaded = false;
    for (size_t i = 0; i < ids.count; i++) {
        const char *id = ids.at[i];
        if (named[i].count || id[strspn(id, CS_DIGITS "_+.[]-,:")] ||
            is_listed(session->occupancy, id))
            continue;
        if (!is_loaded)
            stored = cs_session_stored_history(arena, session, CS_MAX_TIME);
        is_loaded = true;
        named[i] = newest_named(arena, stored, id);
        if (named[i].count && named[i].at->array_id && !list_in(id))
            cs_names_add(
                arena, warnings,
                cs_format(
                    arena,
                    "job %s is known only from your history, which may lack some of its tasks",
                    id));
    }
}

int cs_session_jobs(struct cs_arena *arena, const struct cs_session *session, struct cs_names ids,
                    struct cs_jobs_answer *answer, struct cs_error *error)
{
    if (cs_check_job_ids(session, ids, error) < 0)
        return -1;
    struct cs_life_reading reading;
    const char *failure = cs_read_lives(arena, session, ids, CS_LIFE_USE, &reading, error) < 0
                              ? cs_intern(arena, error->text)
                              : NULL;
    *answer = (struct cs_jobs_answer){0};
    CS_EACH (warning, reading.warnings)
        cs_names_add(arena, &answer->warnings, *warning);

    /* A capture's job list has jobs that nobody asked about when it was made. */
    bool falls_back = failure || session->replay;
    struct cs_lives *named = CS_NEW(arena, struct cs_lives, ids.count);
    struct cs_names to_explain = {0};
    for (size_t i = 0; i < ids.count; i++) {
        named[i] = cs_lives_named(arena, reading.lives, ids.at[i]);
        if (named[i].count ? any_waits(named[i]) : falls_back)
            cs_names_add(arena, &to_explain, ids.at[i]);
    }
    if (!falls_back)
        recall(arena, session, ids, named, &answer->warnings);
    struct cs_why_answer why = {0};
    if (to_explain.count && cs_session_why(arena, session, to_explain, &why, error) < 0)
        return -1;
    cs_session_forecast_jobs(arena, session, &why);
    CS_EACH (warning, why.warnings)
        cs_names_add(arena, &answer->warnings, *warning);
    if (failure && why.explanations.count && !why.warnings.count)
        cs_names_add(arena, &answer->warnings,
                     cs_format(arena, "jobs' use and endings could not be read: %s", failure));

    for (size_t i = 0; i < ids.count; i++) {
        const char *id = ids.at[i];
        bool was_read = named[i].count;
        CS_EACH (each, why.explanations)
            if (!was_read && cs_equal(each->detail->asked, id))
                add_life_of(arena, session->occupancy, each->detail, &named[i]);
        cs_add_job_pages(arena, session, id, named[i], why.explanations, &answer->pages);
        if (!named[i].count)
            *CS_PUSH(arena, answer->missing) = (struct cs_missing_job){
                id, failure ? failure : doubt_about(arena, session->occupancy, &reading, id)};
        else if (cs_may_lack_tasks(&reading, &answer->pages.at[answer->pages.count - 1].job,
                                   session->occupancy->now))
            cs_names_add_once(arena, &answer->warnings,
                              cs_format(arena, "tasks that have ended may be missing: %s",
                                        reading.no_accounting));
    }
    return 0;
}
