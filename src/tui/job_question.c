#include "job_question.h"

#include <string.h>
#include <unistd.h>

#include "clusterstat/report/life.h"
#include "clusterstat/report/reports.h"
#include "clusterstat/session/forecasts.h"
#include "clusterstat/session/history.h"
#include "clusterstat/session/jobs.h"
#include "page_pipe.h"

enum {
    LOG_LINES = 1000,
    BETWEEN_LOOKS = 1 /* seconds */
};

static void add_warnings(struct cs_page *page, struct cs_names warnings)
{
    CS_EACH (warning, warnings)
        cs_page_line(page, CS_ROLE_WAITING, "Warning: %s", *warning);
}

static void explain(const struct cs_session *session, const char *id, struct cs_page *page)
{
    struct cs_why_answer answer;
    struct cs_error error;
    if (cs_session_why(page->arena, session, (struct cs_names){&id, 1}, &answer, &error) < 0) {
        cs_page_line(page, CS_ROLE_BROKEN, "There is no explanation: %s", error.text);
        return;
    }
    cs_session_forecast_jobs(page->arena, session, &answer);
    add_warnings(page, answer.warnings);
    cs_why_report(page, session->occupancy, answer.explanations, false);
    if (answer.unknown.count)
        cs_page_line(page, CS_ROLE_PLAIN, "Job %s is no longer %s.", id,
                     answer.unanswered ? "in the job list" : "known to the scheduler");
}

bool cs_send_why(const void *context, int fd)
{
    const struct cs_job_question *question = context;
    struct cs_page page = {.arena = cs_arena_new()};
    explain(question->session, question->id, &page);
    return cs_pages_send(fd, (struct cs_pages){&page, 1}, &(uint64_t){0});
}

/* Gives the job whose logs to show, or NULL. */
static const struct cs_whole_job *describe(const struct cs_job_question *question,
                                           struct cs_page *page)
{
    const struct cs_session *session = question->session;
    const char *id = question->id;
    struct cs_jobs_answer answer;
    struct cs_error error;
    if (cs_session_jobs(page->arena, session, (struct cs_names){&id, 1}, &answer, &error) < 0) {
        cs_page_line(page, CS_ROLE_BROKEN, "There is no page: %s", error.text);
        return NULL;
    }
    cs_session_advise_jobs(page->arena, session, answer.pages);
    add_warnings(page, answer.warnings);
    CS_EACH (about, answer.pages)
        cs_job_page_report(page, session->occupancy, about, question->ascii);
    CS_EACH (missing, answer.missing)
        cs_page_line(page, CS_ROLE_PLAIN, "Nothing is known of job %s: %s.", id,
                     missing->doubt ? missing->doubt
                                    : "neither the scheduler nor accounting shows it");
    return answer.pages.count ? &answer.pages.at->job : NULL;
}

static void add_log(struct cs_page *page, const struct cs_life *life, const struct cs_log *log)
{
    const char *note = cs_log_note(life, log), *name = strrchr(log->path, '/');
    cs_page_line(page, CS_ROLE_PLAIN, "%s %s", log->is_errors ? "Errors" : "Log",
                 name ? name + 1 : log->path);
    CS_EACH (line, log->lines)
        cs_page_line(page, CS_ROLE_PLAIN, "%s", *line);
    if (note)
        cs_page_line(page, CS_ROLE_QUIET, "(%s)", note);
}

bool cs_send_job_page(const void *context, int fd)
{
    const struct cs_job_question *question = context;
    struct cs_page text = {.arena = cs_arena_new()}, is_over = text;
    const struct cs_whole_job *job = describe(question, &text);
    if (job && job->life.ending)
        cs_page_end_line(&is_over);
    for (uint64_t last = 0;; sleep(BETWEEN_LOOKS)) {
        struct cs_arena *arena = cs_arena_new();
        struct cs_logs logs =
            job ? cs_session_logs(arena, question->session, job, LOG_LINES) : (struct cs_logs){0};
        struct cs_pages pages = {0};
        *CS_PUSH(arena, pages) = text;
        *CS_PUSH(arena, pages) = is_over;
        bool follows = logs.count;
        CS_EACH (log, logs) {
            struct cs_page page = {.arena = arena};
            add_log(&page, &job->life, log);
            *CS_PUSH(arena, pages) = page;
            follows &= !log->timed_out; /* each try could leave a process stuck */
        }
        bool sent = cs_pages_send(fd, pages, &last);
        cs_arena_free(arena);
        if (!sent || !follows)
            return sent;
    }
}
