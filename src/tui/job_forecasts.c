#include "job_forecasts.h"

#include <inttypes.h>

#include "clusterstat/base/text.h"
#include "clusterstat/report/waits.h"
#include "clusterstat/session/forecasts.h"
#include "page_pipe.h"

/* The pages of the child's message. */
enum {
    NOTES,
    TIMES, /* each line has two spans: an id and its likely start */
    PAGES
};

static void add_time(struct cs_page *page, const char *id, int64_t time)
{
    cs_page_text(page, CS_ROLE_PLAIN, id);
    cs_page_line(page, CS_ROLE_PLAIN, "%" PRId64, time);
}

static bool work_out_and_send(const void *session, int fd)
{
    struct cs_arena *arena = cs_arena_new();
    struct cs_page pages[PAGES] = {{.arena = arena}, {.arena = arena}};
    struct cs_why_answer answer;
    struct cs_error unused;
    if (cs_session_why(arena, session, (struct cs_names){0}, &answer, &unused) < 0)
        return false;
    cs_session_forecast_jobs(arena, session, &answer);
    struct cs_names notes = {0};
    CS_EACH (why, answer.explanations) {
        const struct cs_job *job = &why->detail->job;
        if (!why->forecast.basis)
            continue;
        add_time(&pages[TIMES], job->array_id ? job->array_id : job->id, why->forecast.likely);
        cs_add_forecast_caveats(arena, &notes, why->forecast, why->forecast_caveat);
    }
    CS_EACH (note, notes)
        cs_page_line(&pages[NOTES], CS_ROLE_QUIET, "%s", *note);
    return cs_pages_send(fd, (struct cs_pages){pages, PAGES}, &(uint64_t){0});
}

int cs_job_forecasts_ask(struct cs_job_forecasts *forecasts, const struct cs_scene *scene)
{
    double now = cs_monotonic_seconds();
    bool is_due = !forecasts->asked ||
                  (forecasts->generation != scene->generation &&
                   now - forecasts->asked_at >= (double)cs_session_period(scene->session));
    if (is_due && !forecasts->child.pid) {
        struct cs_error unused;
        forecasts->asked = true;
        forecasts->generation = scene->generation;
        forecasts->asked_at = now;
        cs_child_start(&forecasts->child, work_out_and_send, scene->session, &unused);
    }
    return forecasts->child.pid ? forecasts->child.fd : -1;
}

void cs_job_forecasts_take(struct cs_job_forecasts *forecasts)
{
    struct cs_error unused;
    cs_arena_free(forecasts->arena);
    struct cs_arena *arena = forecasts->arena = cs_arena_new();
    struct cs_pages pages = cs_pages_receive(forecasts->child.fd, arena);
    cs_child_finish(&forecasts->child, &unused);
    forecasts->likely = (struct cs_map){0};
    forecasts->notes = (struct cs_page){0};
    if (pages.count != PAGES)
        return;
    forecasts->notes = pages.at[NOTES];
    CS_EACH (line, pages.at[TIMES].lines) {
        int64_t time;
        if (line->spans.count != 2 || !cs_parse_integer(line->spans.at[1].text, CS_MAX_TIME, &time))
            continue;
        /* An array's row has the start of its next task. */
        int64_t *first = CS_MAP_ITEM(arena, &forecasts->likely, line->spans.at[0].text, int64_t);
        *first = *first ? CS_MIN(*first, time) : time;
    }
}

void cs_job_forecasts_free(struct cs_job_forecasts *forecasts)
{
    cs_child_cancel(&forecasts->child);
    cs_arena_free(forecasts->arena);
}

static union cs_value likely_start(const struct cs_cell_context *context, const void *row)
{
    const struct cs_job_forecasts *forecasts = context->own;
    const struct cs_job *job = row;
    const int64_t *time =
        forecasts && job->state == CS_JOB_PENDING &&
                cs_equal(job->user, context->occupancy->credentials.viewer.name)
            ? cs_map_get(&forecasts->likely, job->array_id ? job->array_id : job->id)
            : NULL;
    return (union cs_value){.number = time ? *time : 0};
}

static const char *likely_text(const struct cs_cell_context *context, const void *row, int64_t time)
{
    int64_t now = context->occupancy->now;
    if (!time)
        return ((const struct cs_job *)row)->state == CS_JOB_PENDING ? "-" : "";
    return cs_forecast_time_text(context->arena, CS_MAX(time, now), now);
}

const struct cs_column cs_likely_column = {.key = "likely",
                                           .title = "LIKELY",
                                           .help = "when your waiting job will likely start",
                                           .type = CS_TYPE_TIME,
                                           .get = likely_start,
                                           .text = likely_text};
