/* What the reports on jobs and on requests share. */
#include "clusterstat/base/text.h"
#include "parts.h"

enum {
    JOBS_NAMED = 8
};

void cs_start_item(struct cs_page *page, const char **label)
{
    cs_page_label(page, "  ", *label, CS_LABEL_CELL);
    *label = "";
}

void cs_print_items(struct cs_page *page, const char *label, struct cs_names items)
{
    CS_EACH (item, items) {
        cs_start_item(page, &label);
        cs_page_line(page, CS_ROLE_PLAIN, "%s", *item);
    }
}

void cs_print_blocker(struct cs_page *page, const struct cs_blocker *blocker)
{
    cs_page_text(page, CS_ROLE_PLAIN, blocker->text);
    cs_page_line(page, CS_ROLE_QUIET, "%s", blocker->inferred ? " (inferred)" : "");
}

const char *cs_reclaim_text(struct cs_arena *arena, const struct cs_reclaim *reclaim)
{
    static const char *const outcomes[] = {[CS_NO] = "that is not enough",
                                           [CS_MAYBE] = "whether that is enough is not known",
                                           [CS_YES] = "that is enough"};
    const char *hosts = cs_some_hosts(arena, reclaim->hosts);
    const char *own = reclaim->enough == CS_NO && reclaim->own_jobs
                          ? cs_format(arena, "; the group's own jobs (%lld) are never cancelled",
                                      (long long)reclaim->own_jobs)
                          : "";
    if (!reclaim->jobs.count && reclaim->enough == CS_NO)
        return cs_format(arena,
                         "on %s no job is known to be an outsider's, and it cannot free enough%s",
                         hosts, own);
    if (!reclaim->jobs.count)
        return cs_format(arena, "whose jobs are on %s is not known", hosts);
    struct cs_names named = {reclaim->jobs.at, CS_MIN(reclaim->jobs.count, JOBS_NAMED)};
    return cs_format(
        arena, "on %s it would cancel %s (%s%s), and %s%s", hosts,
        cs_counted(arena, (long long)reclaim->jobs.count, "job"), cs_names_join(arena, named, ", "),
        named.count < reclaim->jobs.count ? ", ..." : "", outcomes[reclaim->enough], own);
}

enum cs_role cs_verdict_role(enum cs_verdict verdict)
{
    return verdict == CS_NOW ? CS_ROLE_FREE : verdict <= CS_WAIT ? CS_ROLE_WAITING : CS_ROLE_BROKEN;
}

struct cs_names cs_match_host_names(struct cs_arena *arena, const struct cs_match *match)
{
    struct cs_names names = {0};
    CS_EACH (use, match->hosts)
        cs_names_add(arena, &names, (*use)->host->short_name);
    return names;
}

void cs_print_life_advice(struct cs_page *page, const char *label, struct cs_life_advices advices)
{
    CS_EACH (advice, advices) {
        cs_start_item(page, &label);
        cs_page_text(page, CS_ROLE_COMMAND, cs_shell_command(page->arena, advice->options));
        cs_page_line(page, CS_ROLE_PLAIN, "%s%s", advice->options.count ? "; " : "", advice->text);
    }
}
