/* --why for people. */
#include <inttypes.h>
#include <string.h>

#include "clusterstat/base/text.h"
#include "clusterstat/policy/policy.h"
#include "clusterstat/report/reports.h"
#include "parts.h"

enum {
    IDS_NAMED = 8,
    WIDEST_ADVICE = 44 /* a longer one does not push the others' commands to the right */
};

struct group {
    const struct cs_explanation *first;
    struct cs_names others; /* their ids */
    int64_t last_likely;    /* the latest of their forecasts */
};

static void start(struct cs_page *page, const char *label)
{
    cs_start_item(page, &label);
}

static const char *some_of(struct cs_arena *arena, struct cs_names ids, bool there_are_more)
{
    struct cs_names named = {ids.at, CS_MIN(ids.count, IDS_NAMED)};
    return cs_format(arena, "%s%s", cs_names_join(arena, named, ", "),
                     there_are_more || named.count < ids.count ? ", ..." : "");
}

static void print_request(struct cs_page *page, const struct cs_occupancy *occupancy,
                          const struct cs_job *job)
{
    int64_t now = occupancy->now;
    start(page, "Request");
    cs_page_text(page, CS_ROLE_PLAIN,
                 cs_request_text(page->arena, occupancy->snapshot, job->request));
    if (job->submitted > 0 && job->submitted < now)
        cs_page_add(page, CS_ROLE_PLAIN, "; waiting for %s",
                    cs_duration_text(page->arena, now - job->submitted));
    cs_page_end_line(page);
}

static void print_hosts(struct cs_page *page, const struct cs_match *match)
{
    struct cs_names steps = {0};
    CS_EACH (step, match->funnel)
        cs_names_add(
            page->arena, &steps,
            cs_format(page->arena, "%s %s", cs_count_text(page->arena, step->hosts), step->text));
    if (steps.count) {
        start(page, "Nodes");
        cs_page_line(page, CS_ROLE_PLAIN, "%s", cs_names_join(page->arena, steps, " > "));
    }
    size_t width = 0;
    CS_EACH (near, match->closest)
        width = CS_MAX(width, strlen(near->host->host->short_name));
    const char *label = "Closest";
    CS_EACH (near, match->closest) {
        cs_start_item(page, &label);
        cs_page_text(page, CS_ROLE_PLAIN, near->host->host->short_name);
        cs_page_tab(page, CS_LABEL_CELL + width + 2, 2);
        cs_page_line(page, CS_ROLE_PLAIN, "%s", near->lacks);
    }
}

static bool summary_tells_first_blocker(const struct cs_explanation *why)
{
    return why->blockers.count && strstr(why->summary, why->blockers.at[0].text);
}

static void print_blockers(struct cs_page *page, const struct cs_explanation *why)
{
    bool told = summary_tells_first_blocker(why);
    const char *label = told ? "Also" : "Because";
    for (size_t i = told; i < why->blockers.count; i++) {
        cs_start_item(page, &label);
        cs_print_blocker(page, &why->blockers.at[i]);
    }
}

static void print_tiers(struct cs_page *page, const struct cs_occupancy *occupancy,
                        const struct cs_explanation *why)
{
    struct cs_names counts = {0};
    for (enum cs_tier tier = 0; tier < CS_TIER_COUNT; tier++)
        if (why->ahead_by_tier[tier])
            cs_names_add(page->arena, &counts,
                         cs_format(page->arena, "%" PRId64 " %s", why->ahead_by_tier[tier],
                                   tier == CS_TIER_UNKNOWN ? "not known" : cs_tier_name(tier)));
    const char *own =
        cs_tier_name(cs_policy_person(occupancy->policy, why->detail->job.user)->tier);
    start(page, "");
    cs_page_line(page, CS_ROLE_PLAIN, "by tier: %s; this one is %s",
                 cs_names_join(page->arena, counts, ", "), own ? own : "not known");
}

static void print_preemption(struct cs_page *page, const struct cs_explanation *why, int64_t now)
{
    if (!why->preemption_due)
        return;
    start(page, "Preempt");
    cs_page_line(page, CS_ROLE_PLAIN, "due %s %s: %s", why->preemption_due > now ? "at" : "since",
                 cs_time_text(page->arena, why->preemption_due, now),
                 cs_reclaim_text(page->arena, &why->match->reclaim));
}

static void print_turn(struct cs_page *page, const struct cs_occupancy *occupancy,
                       const struct cs_explanation *why)
{
    struct cs_arena *arena = page->arena;
    if (why->jobs_ahead > 0) {
        start(page, "Ahead");
        cs_page_text(page, CS_ROLE_PLAIN, cs_counted(arena, why->jobs_ahead, "job"));
        if (why->first_ahead.count)
            cs_page_add(page, CS_ROLE_PLAIN, " for the same nodes: %s",
                        some_of(arena, why->first_ahead,
                                why->jobs_ahead > (int64_t)why->first_ahead.count));
        cs_page_end_line(page);
        if (why->ahead_by_tier)
            print_tiers(page, occupancy, why);
    } else if (why->verdict <= CS_WAIT && (!why->jobs_ahead || why->start)) {
        start(page, "Ahead");
        cs_page_line(page, CS_ROLE_PLAIN, "%s", why->jobs_ahead ? "not known" : "no job");
    }
    if (why->priority) {
        start(page, "Priority");
        cs_page_line(page, CS_ROLE_PLAIN, "%s", why->priority);
    }
}

static void print_start(struct cs_page *page, const struct cs_occupancy *occupancy,
                        const struct group *group)
{
    struct cs_arena *arena = page->arena;
    const struct cs_explanation *why = group->first;
    int64_t now = occupancy->now;
    struct cs_names lines = {0};
    if (why->forecast.basis) {
        const char *last = cs_forecast_time_text(arena, group->last_likely, now);
        cs_names_add(arena, &lines,
                     cs_format(arena, "likely %s", cs_forecast_text(arena, why->forecast, now)));
        if (group->last_likely > why->forecast.likely &&
            !cs_equal(last, cs_forecast_time_text(arena, why->forecast.likely, now)))
            cs_names_add(arena, &lines, cs_format(arena, "the last of these jobs likely %s", last));
    }
    const char *when = cs_time_text(arena, why->start, now);
    if (why->start && why->start_is_schedulers)
        cs_names_add(arena, &lines,
                     cs_format(arena, "%s, if running jobs use all their time (%s's estimate)",
                               when, occupancy->snapshot->scheduler_title));
    else if (why->start)
        cs_names_add(
            arena, &lines,
            cs_format(arena, "room at %s, if running jobs use all their time (inferred)", when));
    cs_print_items(page, "Start", lines);
    struct cs_names caveats = {0};
    cs_add_forecast_caveats(arena, &caveats, why->forecast, why->forecast_caveat);
    cs_print_items(page, "Caveat", caveats);
}

static void print_advice(struct cs_page *page, const struct cs_explanation *why)
{
    size_t width = 0;
    CS_EACH (advice, why->advice)
        if (strlen(advice->text) <= WIDEST_ADVICE)
            width = CS_MAX(width, strlen(advice->text));
    const char *label = "Try";
    CS_EACH (advice, why->advice) {
        struct cs_names words = advice->command.count ? advice->command : advice->submit;
        cs_start_item(page, &label);
        cs_page_text(page, CS_ROLE_PLAIN, advice->text);
        if (words.count) {
            cs_page_text(page, CS_ROLE_PLAIN, ":");
            cs_page_tab(page, CS_LABEL_CELL + width + 3, 2);
            cs_page_text(page, CS_ROLE_PLAIN, advice->command.count ? "" : "submit again with ");
            cs_page_text(page, CS_ROLE_COMMAND, cs_shell_command(page->arena, words));
        }
        cs_page_end_line(page);
    }
}

static bool is_pending(const struct cs_explanation *why)
{
    return !cs_equal(why->verdict_name, "not_pending");
}

static void print_group(struct cs_page *page, const struct cs_occupancy *occupancy,
                        const struct group *group)
{
    const struct cs_explanation *why = group->first;
    const struct cs_job *job = &why->detail->job;
    bool inferred = summary_tells_first_blocker(why) && why->blockers.at[0].inferred;
    cs_page_text(page, is_pending(why) ? CS_ROLE_HEADING : CS_ROLE_PLAIN, why->summary);
    cs_page_line(page, CS_ROLE_QUIET, "%s",
                 inferred && !strstr(why->summary, "inferred") ? " (inferred)" : "");
    if (!is_pending(why))
        return;
    cs_page_end_line(page);
    if (group->others.count) {
        start(page, "Likewise");
        cs_page_line(page, CS_ROLE_PLAIN, "%s: %s",
                     cs_counted(page->arena, (long long)group->others.count, "more job"),
                     some_of(page->arena, group->others, false));
    }
    print_request(page, occupancy, job);
    if (why->match)
        print_hosts(page, why->match);
    print_blockers(page, why);
    if (why->match)
        cs_print_items(page, "Caveat", why->match->caveats);
    print_turn(page, occupancy, why);
    print_start(page, occupancy, group);
    print_preemption(page, why, occupancy->now);
    print_advice(page, why);
    cs_print_sooner(page, why->sooner, "submit again with ", occupancy->now);
    cs_print_items(page, "Hint", why->hints);
    const char *title = occupancy->snapshot->scheduler_title;
    cs_print_items(page, strlen(title) + 3 <= CS_LABEL_CELL ? title : "Reason",
                   cs_names_split(page->arena, job->reason, "\n"));
}

void cs_print_explanations(struct cs_page *page, const struct cs_occupancy *occupancy,
                           struct cs_explanations explanations, bool group_all)
{
    struct cs_arena *arena = page->arena;
    struct group *groups = CS_NEW(arena, struct group, explanations.count);
    size_t count = 0;
    struct cs_map by_cause = {0};
    CS_EACH (why, explanations) {
        const char *key =
            cs_format(arena, "%zu %s", why->cause, group_all ? "" : why->detail->asked);
        struct group *group = is_pending(why) ? cs_map_get(&by_cause, key) : NULL;
        if (group) {
            cs_names_add(arena, &group->others, why->detail->job.id);
            group->last_likely = CS_MAX(group->last_likely, why->forecast.likely);
            continue;
        }
        if (is_pending(why))
            cs_map_put(arena, &by_cause, key, &groups[count]);
        groups[count++].first = why;
    }
    for (size_t i = 0; i < count; i++) {
        if (i && (is_pending(groups[i].first) || is_pending(groups[i - 1].first)))
            cs_page_end_line(page);
        print_group(page, occupancy, &groups[i]);
    }
}

void cs_why_report(struct cs_page *page, const struct cs_occupancy *occupancy,
                   struct cs_explanations explanations, bool group_all)
{
    if (group_all)
        cs_print_count_by_cause(page, occupancy->snapshot, explanations);
    cs_print_explanations(page, occupancy, explanations, group_all);
}
