/* --job and --wait. */
#include "clusterstat/session/jobs.h"
#include "clusterstat/report/life.h"
#include "clusterstat/session/history.h"
#include "modes.h"

enum {
    LOG_LINES = 10
};

static void print_json(struct cs_cli *cli, const struct cs_jobs_answer *answer)
{
    json_t *jobs = json_array(), *unknown = json_array();
    CS_EACH (about, answer->pages)
        json_array_append_new(jobs,
                              cs_job_page_json(cli->arena, about, cli->session->occupancy->now));
    CS_EACH (missing, answer->missing)
        json_array_append_new(unknown, cs_json_text(cli->arena, missing->id));
    cs_print_json(cli, json_pack("{soso}", "jobs", jobs, "unknown_ids", unknown));
}

static bool any_waits(struct cs_job_pages pages)
{
    CS_EACH (about, pages)
        if (about->why.count)
            return true;
    return false;
}

/* Those about the cluster's totals and its job list bear only on why a job waits. */
static void drop_cluster_warnings(struct cs_session *session)
{
    size_t kept = 0;
    CS_EACH (warning, session->warnings)
        if (!cs_names_has(session->occupancy->warnings, *warning))
            session->warnings.at[kept++] = *warning;
    session->warnings.count = kept;
}

static void print_text(struct cs_cli *cli, struct cs_job_pages pages)
{
    struct cs_page page = {.arena = cli->arena};
    bool hangs = false;
    CS_EACH (about, pages) {
        if (!hangs) /* or else each job would cost another deadline */
            about->logs = cs_session_logs(cli->arena, cli->session, &about->job, LOG_LINES);
        CS_EACH (log, about->logs)
            hangs |= log->timed_out;
        if (about != pages.at)
            cs_page_end_line(&page);
        cs_job_page_report(&page, cli->session->occupancy, about, cli->options.ascii);
    }
    /* Only why a job waits rests on the cluster's figures. */
    if (any_waits(pages))
        cs_print_page_with_age(cli, &page);
    else
        cs_print_page(cli, &page);
}

/* Gives the status that the missing jobs call for. */
static int print(struct cs_cli *cli, const struct cs_jobs_answer *answer)
{
    /* A page may rest on the job list alone, so stale data is always mentioned. */
    if (!any_waits(answer->pages) && !cli->session->occupancy->stale)
        drop_cluster_warnings(cli->session);
    CS_EACH (warning, answer->warnings)
        cs_session_warn(cli->session, "%s", *warning);
    cs_session_advise_jobs(cli->arena, cli->session, answer->pages);
    if (cli->options.json)
        print_json(cli, answer);
    else
        print_text(cli, answer->pages);
    fflush(stdout);
    int status = CS_EXIT_ANSWERED;
    CS_EACH (missing, answer->missing) {
        int own = missing->doubt
                      ? cs_complain(CS_EXIT_NO_DATA, "cannot tell what became of job %s: %s",
                                    missing->id, missing->doubt)
                      : cs_complain(CS_EXIT_NO, "no job %s: neither %s nor its accounting shows it",
                                    missing->id, cli->session->snapshot->scheduler_title);
        status = CS_MAX(status, own);
    }
    return status;
}

static int show_jobs(struct cs_cli *cli, struct cs_names ids)
{
    struct cs_jobs_answer answer;
    struct cs_error error;
    if (cs_session_jobs(cli->arena, cli->session, ids, &answer, &error) < 0)
        return cs_complain(CS_EXIT_USAGE, "%s", error.text);
    return print(cli, &answer);
}

int cs_mode_job(struct cs_cli *cli)
{
    return cs_cli_ask_about_jobs(cli, show_jobs);
}

static int wait_for_jobs(struct cs_cli *cli, struct cs_names ids)
{
    struct cs_jobs_answer answer;
    struct cs_error error;
    if (cs_session_wait(cli->arena, cli->session, ids, &answer, &error) < 0)
        return cs_complain(CS_EXIT_USAGE, "--wait: %s", error.text);
    cs_session_analyse(cli->session); /* for its clock */
    int status = print(cli, &answer);
    /* One job that is known not to have completed is an answer, whatever became of the others. */
    CS_EACH (about, answer.pages)
        if (cs_ending_is_bad(about->job.life.ending))
            return CS_EXIT_NO;
    CS_EACH (about, answer.pages)
        if (about->job.life.ending != CS_ENDED_COMPLETED)
            status =
                cs_complain(CS_EXIT_NO_DATA, "cannot tell whether job %s %s", about->job.life.id,
                            about->job.life.ending ? "completed" : "will complete");
    return status;
}

int cs_mode_wait(struct cs_cli *cli)
{
    if (cli->options.session.capture)
        return cs_complain(CS_EXIT_USAGE, "--wait cannot be captured; capture --job instead");
    struct cs_names ids = {0};
    int status = cs_cli_read_ids(cli, &ids);
    if (status == CS_EXIT_ANSWERED) /* in a replay, the job list may have to stand in */
        status = cs_cli_load(
            cli, (struct cs_cache_request){.parts = cli->session->replay ? CS_ALL_PARTS : 0});
    return status == CS_EXIT_ANSWERED ? wait_for_jobs(cli, ids) : status;
}
