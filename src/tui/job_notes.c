#include "job_notes.h"

#include <string.h>

#include "clusterstat/base/text.h"
#include "clusterstat/report/waits.h"
#include "clusterstat/session/forecasts.h"
#include "clusterstat/session/progress.h"
#include "clusterstat/store/store.h"
#include "page_pipe.h"

enum {
    MOST_ARRAYS = 20, /* whose progress is asked for; accounting has a record for each task */
    MOST_ASKED = 200  /* with the running jobs */
};

/* The child sends these pages, with a line of texts for each note, and then the notes. */
enum {
    CAVEATS,
    WAITING,
    PROGRESS,
    PAGES
};

/* The spans of such a line. Each starts with a blank, since a page keeps no empty one. */
enum {
    ID,
    BRIEF,
    AWAITS,
    SUMMARY,
    SPANS
};

struct message {
    struct cs_arena *arena;
    struct cs_page pages[PAGES];
    CS_LIST(struct cs_job_note) notes;
};

/* Details may word a reason otherwise than the list, so for tasks that the list groups in another
 * way only the state counts. */
static uint64_t listed_as(const struct cs_job *job, bool with_reason)
{
    const char *texts[] = {job->state_text, with_reason ? job->reason : NULL,
                           with_reason ? job->awaits : NULL};
    uint64_t hash = job->ineligible;
    for (size_t i = 0; i < CS_COUNT_OF(texts); i++)
        hash = 31 * hash + (texts[i] ? cs_hash(texts[i], strlen(texts[i])) : 0);
    return hash;
}

static void add_note(struct message *message, int page, const char *id, struct cs_job_note note)
{
    const char *texts[SPANS] = {id, note.brief.text, note.awaits, note.summary};
    for (size_t i = 0; i < SPANS; i++)
        cs_page_add(&message->pages[page], CS_ROLE_PLAIN, " %s", texts[i] ? texts[i] : "");
    cs_page_end_line(&message->pages[page]);
    *CS_PUSH(message->arena, message->notes) = note;
}

static void note_waits(struct message *message, const struct cs_session *session)
{
    struct cs_arena *arena = message->arena;
    struct cs_why_answer answer;
    struct cs_error unused;
    if (cs_session_explain(arena, session, (struct cs_names){0}, &answer, &unused) < 0)
        return;
    cs_session_forecast_jobs(arena, session, &answer);
    struct cs_names caveats = {0};
    CS_EACH (why, answer.explanations) {
        const struct cs_job *job = &why->detail->job;
        if (!why->match || (!why->listed && !job->array_id))
            continue;
        const struct cs_dependency *awaited = cs_awaited(why->detail);
        struct cs_brief said = cs_session_brief(arena, session, why->listed ? why->listed : job);
        /* The job list may group an array's tasks otherwise. */
        add_note(
            message, WAITING, why->listed ? job->id : job->array_id,
            (struct cs_job_note){
                .listed_as = why->listed ? listed_as(why->listed, true) : listed_as(job, false),
                .brief = cs_brief_of_explanation(arena, session->snapshot, why, said),
                .awaits = awaited ? awaited->job : job->awaits,
                .summary = why->summary,
                .likely = why->forecast.basis ? why->forecast.likely : 0,
                .not_before = why->detail->not_before,
                .cores = job->cores,
                .gpus = job->gpus,
                .wants_gpus = job->request->gpus > 0});
        if (why->forecast.basis)
            cs_add_forecast_caveats(arena, &caveats, why->forecast, why->forecast_caveat);
    }
    CS_EACH (caveat, caveats)
        cs_page_line(&message->pages[CAVEATS], CS_ROLE_QUIET, "%s", *caveat);
}

/* The viewer's arrays, and those of their running jobs whose start the job list does not tell. */
static struct cs_names ids_to_follow(struct cs_arena *arena, const struct cs_occupancy *occupancy)
{
    struct cs_names ids = {0};
    struct cs_map arrays = {0};
    CS_EACH (job, occupancy->snapshot->jobs.jobs) {
        if (ids.count == MOST_ASKED || !cs_equal(job->user, occupancy->credentials.viewer.name))
            continue;
        if (job->array_id ? arrays.count < MOST_ARRAYS && cs_map_mark(arena, &arrays, job->array_id)
                          : job->state == CS_JOB_RUNNING && !job->start)
            cs_names_add(arena, &ids, job->array_id ? job->array_id : job->id);
    }
    return ids;
}

static int64_t *count_of(struct cs_job_note *note, enum cs_ending ending)
{
    return ending == CS_ENDED_COMPLETED   ? &note->done
           : ending == CS_ENDED_CANCELLED ? &note->cancelled
           : cs_ending_is_bad(ending)     ? &note->failed
                                          : &note->ended;
}

static void note_progress(struct message *message, const struct cs_session *session)
{
    struct cs_names ids = ids_to_follow(message->arena, session->occupancy);
    const struct cs_whole_job *jobs = cs_session_progress(message->arena, session, ids);
    for (size_t i = 0; i < ids.count; i++) {
        const struct cs_whole_job *job = &jobs[i];
        struct cs_job_note note = {.start = job->life.started,
                                   .end = job->life.ends_by,
                                   .cores = job->life.requested.cores,
                                   .gpus = job->life.requested.gpus};
        CS_EACH (task, job->tasks) {
            note.tasks += task->copies;
            note.end = CS_MAX(note.end, task->ending ? 0 : task->ends_by);
            if (task->ending)
                *count_of(&note, task->ending) += task->copies;
        }
        if (job->life.id)
            add_note(message, PROGRESS, ids.at[i], note);
    }
}

static bool work_out_and_send(const void *context, int fd)
{
    const struct cs_session *session = context;
    struct message message = {.arena = cs_arena_new()};
    for (size_t page = 0; page < PAGES; page++)
        message.pages[page].arena = message.arena;
    if (session->occupancy->for_you.pending > 0)
        note_waits(&message, session);
    note_progress(&message, session);
    size_t size = message.notes.count * sizeof *message.notes.at;
    return cs_pages_send(fd, (struct cs_pages){message.pages, PAGES}, &(uint64_t){0}) &&
           cs_write_all(fd, (struct cs_image){message.notes.at, size});
}

int cs_job_notes_ask(struct cs_job_notes *notes, const struct cs_scene *scene)
{
    double now = cs_monotonic_seconds();
    bool is_due =
        !notes->asked || (notes->generation != scene->generation &&
                          now - notes->asked_at >= (double)cs_session_period(scene->session));
    if (is_due && !notes->child.pid) {
        struct cs_error unused;
        notes->asked = true;
        notes->generation = scene->generation;
        notes->asked_at = now;
        cs_child_start(&notes->child, work_out_and_send, scene->session, &unused);
    }
    return notes->child.pid ? notes->child.fd : -1;
}

static const char *text_of(const struct cs_line *line, size_t span)
{
    return span < line->spans.count && line->spans.at[span].text[1] ? line->spans.at[span].text + 1
                                                                    : NULL;
}

/* Where an array has several notes, the first counts. */
static void take_page(struct cs_job_notes *notes, const struct cs_page *page, struct cs_map *by_id)
{
    struct cs_error unused;
    struct cs_job_note *note = CS_NEW(notes->arena, struct cs_job_note, page->lines.count);
    if (cs_read_all(notes->child.fd, note, page->lines.count * sizeof *note, &unused) < 0)
        return;
    CS_EACH (line, page->lines) {
        note->brief.text = text_of(line, BRIEF);
        note->awaits = text_of(line, AWAITS);
        note->summary = text_of(line, SUMMARY);
        if (text_of(line, ID) && !cs_map_get(by_id, text_of(line, ID)))
            cs_map_put(notes->arena, by_id, text_of(line, ID), note);
        note++;
    }
}

void cs_job_notes_take(struct cs_job_notes *notes)
{
    struct cs_error unused;
    cs_arena_free(notes->arena);
    notes->arena = cs_arena_new();
    notes->waiting = notes->progress = (struct cs_map){0};
    notes->caveats = (struct cs_page){0};
    struct cs_pages pages = cs_pages_receive(notes->child.fd, notes->arena);
    if (pages.count == PAGES) {
        notes->caveats = pages.at[CAVEATS];
        take_page(notes, &pages.at[WAITING], &notes->waiting);
        take_page(notes, &pages.at[PROGRESS], &notes->progress);
    }
    cs_child_finish(&notes->child, &unused);
}

void cs_job_notes_free(struct cs_job_notes *notes)
{
    cs_child_cancel(&notes->child);
    cs_arena_free(notes->arena);
}

const struct cs_job_note *cs_note_on_wait(const struct cs_job_notes *notes,
                                          const struct cs_job *job)
{
    const struct cs_job_note *note = cs_map_get(&notes->waiting, job->id);
    if (note)
        return note->listed_as == listed_as(job, true) ? note : NULL;
    note = cs_map_get(&notes->waiting, job->array_id);
    return note && note->listed_as == listed_as(job, false) ? note : NULL;
}
