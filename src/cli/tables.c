/* The modes that print a table. */
#include "clusterstat/base/scan.h"
#include "clusterstat/base/text.h"
#include "clusterstat/policy/policy.h"
#include "clusterstat/report/gpus.h"
#include "modes.h"

/* Whether one of these users has a job whose hosts are not all listed. */
static bool has_unlisted_hosts(const struct cs_cli *cli, struct cs_names users)
{
    CS_EACH (job, cli->session->snapshot->jobs.jobs)
        if (job->hosts_partial && cs_names_has(users, job->user))
            return true;
    return false;
}

/* Only the job list tells until when a promised node is free, and what preemption would free. */
static bool needs_jobs(const struct cs_occupancy *occupancy)
{
    CS_EACH (use, occupancy->hosts)
        if ((use->empty && use->host->promised_to && !use->until) || use->reclaimable < 0)
            return true;
    return false;
}

static bool shows_holders(const struct cs_cli *cli)
{
    struct cs_table table =
        cs_table_of_rows(cli->arena, &cs_gpus_table, cli->session->occupancy, (struct cs_rows){0});
    cs_table_options_apply(cli, &table);
    CS_EACH (column, table.columns)
        if (cs_is_one_of((*column)->key, "holders next_free unlisted"))
            return true;
    return !table.columns_chosen || cli->options.sort.count;
}

/* Only the job list tells who holds GPUs. */
static void try_for_holders(struct cs_session *session)
{
    bool any_used = false;
    CS_EACH (gpus, session->occupancy->totals.gpus_by_type)
        any_used |= gpus->amount.used != 0;
    if (!any_used)
        return;
    cs_session_try_for_jobs(session);
    if (!cs_snapshot_has(session->snapshot, CS_JOB_LIST))
        cs_session_warn(session,
                        "the GPUs' holders are left out, as the job list failed or was slow");
}

/* On standard error, so that every line of the answer is a row. */
static void print_next_gpus(const struct cs_cli *cli, const struct cs_table *table)
{
    struct cs_names sentences = cs_next_gpu_sentences(table);
    CS_EACH (sentence, sentences)
        fprintf(stderr, "%s\n", cs_printable(cli->arena, *sentence));
}

int cs_mode_table(struct cs_cli *cli)
{
    const struct cs_table_kind *kind = cli->options.mode->table;
    struct cs_filter filter = {0};
    int status = cs_cli_load_filtered(cli, &filter);
    if (status != CS_EXIT_ANSWERED)
        return status;
    if (kind == &cs_nodes_table && needs_jobs(cli->session->occupancy))
        cs_session_try_for_jobs(cli->session);
    if (kind == &cs_gpus_table && shows_holders(cli))
        try_for_holders(cli->session);
    /* An empty table must not pass for "there are none". */
    if (kind == &cs_gpus_table && cli->session->occupancy->totals.gpus.available < 0)
        cs_session_warn(cli->session, "the scheduler does not report every node's GPUs");
    if ((kind == &cs_nodes_table || kind == &cs_gpus_table) &&
        has_unlisted_hosts(cli, filter.users))
        cs_session_warn(cli->session, "nodes may be missing: the scheduler lists a job that spans "
                                      "several only under its first");
    struct cs_table table = cs_table_of(cli->arena, kind, cli->session->occupancy, &filter);
    cs_table_options_apply(cli, &table);
    cs_print_table(cli, &table);
    if (kind == &cs_gpus_table && !cli->options.json && !cli->options.no_header)
        print_next_gpus(cli, &table);
    return CS_EXIT_ANSWERED;
}

static bool is_viewers_share(const struct cs_cli *cli, const struct cs_membership *member)
{
    return member->fair_share >= 0 && cs_equal(member->user, cli->session->viewer.name);
}

static json_t *shares_json(const struct cs_cli *cli)
{
    json_t *array = json_array();
    CS_EACH (member, cli->session->snapshot->access.memberships)
        if (is_viewers_share(cli, member))
            json_array_append_new(array, json_pack("{sososf}", "account",
                                                   cs_json_text(cli->arena, member->account),
                                                   "queue", cs_json_text(cli->arena, member->queue),
                                                   "factor", member->fair_share));
    return array;
}

static void print_shares(const struct cs_cli *cli, struct cs_page *page)
{
    struct cs_arena *arena = cli->arena;
    struct cs_names shares = {0};
    CS_EACH (member, cli->session->snapshot->access.memberships)
        if (is_viewers_share(cli, member))
            cs_names_add(
                arena, &shares,
                cs_format(arena, "%.2f%s%s%s%s", member->fair_share,
                          member->account ? " under " : "", member->account ? member->account : "",
                          member->queue ? " in " : "", member->queue ? member->queue : ""));
    cs_page_end_line(page);
    cs_page_label(page, "", "Fair share", 12);
    if (shares.count)
        cs_page_line(page, CS_ROLE_PLAIN, "%s (from 0 to 1; higher starts sooner)",
                     cs_names_join(arena, shares, ", "));
    else
        cs_page_line(page, CS_ROLE_QUIET, "not reported");
}

int cs_mode_limits(struct cs_cli *cli)
{
    struct cs_filter filter;
    int status = cs_cli_load_filtered(cli, &filter);
    if (status != CS_EXIT_ANSWERED)
        return status;
    bool hidden = !cs_snapshot_has(cli->session->snapshot, CS_ACCESS) ||
                  cli->session->snapshot->access.limits_hidden;
    if (hidden)
        cs_session_warn(cli->session,
                        "the scheduler hides quotas from you here, so there may be more");
    if (!cli->session->occupancy->credentials.associations.count)
        cs_session_warn(cli->session, "%s has no account, and cannot submit jobs",
                        cli->session->viewer.name);
    struct cs_table table =
        cs_table_of(cli->arena, &cs_limits_table, cli->session->occupancy, &filter);
    cs_table_options_apply(cli, &table);
    if (cli->options.json) {
        cs_print_json(cli, json_pack("{sosbso}", "limits", cs_json_table(&table), "limits_hidden",
                                     hidden, "fair_share", shares_json(cli)));
        return CS_EXIT_ANSWERED;
    }
    struct cs_page page = {.arena = cli->arena};
    bool rows_only = cli->options.no_header != NULL;
    if (table.rows.count || rows_only)
        cs_table_print(&table, &page, !rows_only);
    else
        cs_page_line(&page, CS_ROLE_PLAIN, "No quota %s to %s.",
                     hidden ? "is known to apply" : "applies", cli->session->viewer.name);
    if (!rows_only)
        print_shares(cli, &page);
    cs_print_page_with_age(cli, &page);
    return CS_EXIT_ANSWERED;
}

int cs_mode_policy(struct cs_cli *cli)
{
    int status = cs_cli_load(cli, (struct cs_cache_request){0});
    if (status != CS_EXIT_ANSWERED)
        return status;
    if (cli->session->occupancy->policy) {
        struct cs_names found = cs_policy_contradictions(cli->arena, cli->session->occupancy);
        CS_EACH (contradiction, found)
            cs_session_warn(cli->session, "%s", *contradiction);
    }
    struct cs_table table =
        cs_table_of(cli->arena, &cs_contributors_table, cli->session->occupancy, NULL);
    cs_table_options_apply(cli, &table);
    if (cli->options.json) {
        cs_print_json(cli, cs_policy_json(&table));
        return CS_EXIT_ANSWERED;
    }
    struct cs_page page = {.arena = cli->arena};
    if (cli->options.no_header)
        cs_table_print(&table, &page, false);
    else
        cs_policy_report(&page, &table);
    cs_print_page_with_age(cli, &page);
    return CS_EXIT_ANSWERED;
}

/* A site's default list may name queues that come and go, so only a typed name gets a warning. */
static void warn_of_unknown_queues(struct cs_cli *cli)
{
    const struct cs_occupancy *occupancy = cli->session->occupancy;
    const char *noun = cs_queue_noun(occupancy->snapshot);
    struct cs_names names = cs_names_split(cli->arena, cli->options.words, ", \t\r\n");
    CS_EACH (name, names)
        if (occupancy->queues.count && !cs_occupancy_queue(occupancy, *name)) {
            struct cs_names known = cs_session_queue_names(cli->arena, cli->session);
            cs_session_warn(cli->session, "no %s '%.200s'; %s", noun, *name,
                            cs_suggestion(cli->arena, noun, known, *name));
            return;
        }
}

int cs_mode_rank(struct cs_cli *cli)
{
    struct cs_ranking ranking;
    struct cs_error error;
    if (cs_session_rank(cli->session, cli->options.words, cli->options.no_cycle, &ranking, &error) <
        0)
        return cs_complain(CS_EXIT_NO_DATA, "%s", error.text);
    warn_of_unknown_queues(cli);
    struct cs_rows rows = {0};
    CS_EACH (queue, ranking)
        *CS_PUSH(cli->arena, rows) = queue;
    struct cs_table table =
        cs_table_of_rows(cli->arena, &cs_ranking_table, cli->session->occupancy, rows);
    cs_table_options_apply(cli, &table);
    cs_print_table(cli, &table);
    return CS_EXIT_ANSWERED;
}
