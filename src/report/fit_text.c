/* --fit and --check for people. */
#include <string.h>

#include "clusterstat/base/hostlist.h"
#include "clusterstat/base/text.h"
#include "clusterstat/report/reports.h"
#include "parts.h"

enum {
    HOSTS_NAMED = 12,
    WIDEST_NAME = 28,
    VERDICT_CELLS = 9
};

static const char *hosts_text(struct cs_arena *arena, const struct cs_match *match)
{
    struct cs_names hosts = cs_match_host_names(arena, match);
    struct cs_names named = {hosts.at, CS_MIN(hosts.count, HOSTS_NAMED)};
    const char *text = cs_hostlist_fold(arena, named);
    if (named.count == hosts.count)
        return text;
    return cs_format(arena, "%s and %zu more", text, hosts.count - named.count);
}

/* A script's other queues are told of only as advice. */
static struct cs_fits listed_fits(struct cs_arena *arena, const struct cs_fit_answer *answer)
{
    struct cs_fits listed = {0};
    CS_EACH (fit, answer->fits)
        if (fit->as_written == answer->outcome.as_written)
            *CS_PUSH(arena, listed) = *fit;
    return listed;
}

static void print_answer(struct cs_page *page, const struct cs_fit *outcome, size_t queues,
                         const struct cs_occupancy *occupancy)
{
    static const char *const leads[] = {
        [CS_UNSURE] = "It is not known whether it would start now",
        [CS_WAIT] = "It would wait",
        [CS_ACTION] = "It would wait until somebody acts",
        [CS_NEVER] = "It can never run",
    };
    const struct cs_match *best = &outcome->match;
    enum cs_role role = cs_verdict_role(best->verdict);
    if (!outcome->queue)
        cs_page_line(page, role, "%s: %s.",
                     best->verdict == CS_NEVER ? "It cannot run" : leads[best->verdict],
                     best->blockers.at[0].text);
    else if (best->verdict == CS_NOW)
        cs_page_line(page, role, "It would start now in %s%s%s.", outcome->queue,
                     best->preempts ? ", by preempting other jobs" : "",
                     best->hosts.count && best->guest_hosts.count == best->hosts.count
                         ? ", as a guest who can be preempted"
                         : "");
    else if (best->verdict == CS_NEVER && queues > 1)
        cs_page_line(page, role, "It can never run as it is, in any of these %ss.",
                     cs_queue_noun(occupancy->snapshot));
    else if (outcome->forecast.basis)
        cs_page_line(page, role, "%s in %s: likely until %s.", leads[best->verdict], outcome->queue,
                     cs_forecast_text(page->arena, outcome->forecast, occupancy->now));
    else if (!best->blockers.count)
        cs_page_line(page, role, "%s in %s.", leads[best->verdict], outcome->queue);
    else
        cs_page_line(page, role, "%s in %s: %s%s.", leads[best->verdict], outcome->queue,
                     best->blockers.at[0].text, best->blockers.at[0].inferred ? " (inferred)" : "");
}

static bool has_forecast(const struct cs_fit *fit)
{
    return fit->match.verdict == CS_WAIT && fit->forecast.basis;
}

static void print_fit(struct cs_page *page, const struct cs_fit *fit, size_t verdict_cell,
                      const struct cs_occupancy *occupancy, struct cs_names told,
                      bool with_forecast)
{
    int64_t now = occupancy->now;
    const struct cs_match *match = &fit->match;
    size_t cell = verdict_cell + VERDICT_CELLS;
    bool never = match->verdict == CS_NEVER;
    cs_page_add(page, never ? CS_ROLE_QUIET : CS_ROLE_HEADING, "  %s", fit->queue);
    cs_page_tab(page, verdict_cell, 2);
    cs_page_text(page, never ? CS_ROLE_QUIET : cs_verdict_role(match->verdict),
                 cs_fit_verdict(match->verdict));
    if (match->verdict == CS_NOW && match->hosts.count) {
        cs_page_tab(page, cell, 2);
        cs_page_line(page, CS_ROLE_PLAIN, "room on %s%s", hosts_text(page->arena, match),
                     match->preempts ? ", by preempting other jobs" : "");
    }
    if (match->verdict == CS_NOW && match->guest_hosts.count) {
        cs_page_tab(page, cell, 0);
        cs_page_line(page, CS_ROLE_WAITING, "as a guest on %s: it can be preempted there",
                     cs_some_hosts(page->arena, match->guest_hosts));
    }
    for (size_t i = 0; i < match->blockers.count && !(never && i); i++) {
        cs_page_tab(page, cell, 2);
        cs_print_blocker(page, &match->blockers.at[i]);
    }
    if (page->line_open)
        cs_page_end_line(page);
    if (never)
        return;
    CS_EACH (caveat, match->caveats)
        if (!cs_names_has(told, *caveat)) {
            cs_page_tab(page, cell, 0);
            cs_page_line(page, CS_ROLE_WAITING, "%s", *caveat);
        }
    if (match->verdict != CS_NOW && match->closest.count) {
        cs_page_tab(page, cell, 0);
        cs_page_line(page, CS_ROLE_PLAIN, "closest is %s: %s",
                     match->closest.at[0].host->host->short_name, match->closest.at[0].lacks);
    }
    if (has_forecast(fit) && with_forecast) {
        cs_page_tab(page, cell, 0);
        cs_page_line(page, CS_ROLE_PLAIN, "likely %s",
                     cs_forecast_text(page->arena, fit->forecast, now));
    }
    if (match->verdict != CS_NOW && match->room_at > now) {
        cs_page_tab(page, cell, 0);
        cs_page_line(page, CS_ROLE_PLAIN,
                     "room at %s, if running jobs use all their time (inferred)",
                     cs_time_text(page->arena, match->room_at, now));
    }
    if (match->reclaim.hosts.count) {
        cs_page_tab(page, cell, 0);
        cs_page_line(page, CS_ROLE_PLAIN, "preemption after %s: %s",
                     cs_duration_text(page->arena, occupancy->site->policy.preempt_after),
                     cs_reclaim_text(page->arena, &match->reclaim));
    }
    if (fit->submit.count) {
        cs_page_tab(page, cell, 0);
        cs_page_text(page, CS_ROLE_PLAIN, "submit with ");
        cs_page_line(page, CS_ROLE_COMMAND, "%s", cs_shell_command(page->arena, fit->submit));
    }
}

static void print_advice(struct cs_page *page, const struct cs_fit_answer *answer, int64_t now)
{
    const char *label = "Try";
    if (answer->advice.count || answer->sooner.count || answer->from_history.count)
        cs_page_end_line(page);
    cs_print_sooner(page, answer->sooner, "submit with ", now);
    CS_EACH (advice, answer->advice) {
        cs_start_item(page, &label);
        cs_page_add(page, CS_ROLE_PLAIN, "%s: submit with ", advice->text);
        cs_page_line(page, CS_ROLE_COMMAND, "%s", cs_shell_command(page->arena, advice->submit));
    }
    cs_print_life_advice(page, label, answer->from_history);
}

void cs_fit_report(struct cs_page *page, const struct cs_occupancy *occupancy,
                   const struct cs_fit_answer *answer)
{
    struct cs_fits folded;
    struct cs_fits fits =
        cs_fold_fits(page->arena, listed_fits(page->arena, answer), answer, &folded);
    struct cs_names caveats = answer->outcome.match.caveats, on_forecasts = {0};
    size_t forecasts = 0;
    CS_EACH (fit, fits)
        if (has_forecast(fit)) {
            cs_add_forecast_caveats(page->arena, &on_forecasts, fit->forecast,
                                    fit->forecast_caveat);
            forecasts++;
        }
    bool is_told = forecasts == 1 && has_forecast(&answer->outcome); /* in the first line */
    print_answer(page, &answer->outcome, fits.count + folded.count, occupancy);
    cs_page_end_line(page);
    cs_page_label(page, "  ", "Request", CS_LABEL_CELL);
    cs_page_line(page, CS_ROLE_PLAIN, "%s",
                 cs_request_text(page->arena, occupancy->snapshot, answer->request));
    cs_print_items(page, "Caveat", caveats);
    if (has_forecast(&answer->outcome))
        cs_print_items(page, caveats.count ? "" : "Caveat", on_forecasts);
    cs_print_items(page, "Note", answer->notes);
    size_t cell = CS_LABEL_CELL;
    CS_EACH (fit, fits)
        if (strlen(fit->queue) <= WIDEST_NAME)
            cell = CS_MAX(cell, strlen(fit->queue) + 4);
    if (fits.count)
        cs_page_end_line(page);
    CS_EACH (fit, fits)
        print_fit(page, fit, cell, occupancy, caveats, !is_told);
    cs_print_folded_fits(page, occupancy->snapshot, answer, folded);
    if (!has_forecast(&answer->outcome) && on_forecasts.count) {
        cs_page_end_line(page);
        cs_print_items(page, "Caveat", on_forecasts);
    }
    print_advice(page, answer, occupancy->now);
}
