/* Which queues the page of --fit shows in full, and the lines that name the rest. */
#include "clusterstat/base/text.h"
#include "parts.h"

enum {
    CELLS_FOR_MORE = sizeof " and 1000 more" - 1
};

/* As the page words it, where two verdicts are both "later". */
static bool has_verdict(const struct cs_fit *fit, enum cs_verdict verdict)
{
    return cs_equal(cs_fit_verdict(fit->match.verdict), cs_fit_verdict(verdict));
}

static bool has_same_obstacle(const struct cs_fit *a, const struct cs_fit *b)
{
    if (!a->match.blockers.count || !b->match.blockers.count)
        return true;
    const struct cs_blocker *x = a->match.blockers.at, *y = b->match.blockers.at;
    return x->kind == y->kind && cs_equal(x->topic, y->topic);
}

static double share_supplied(const struct cs_fit *fit)
{
    const struct cs_blocker *blocker = fit->match.blockers.at;
    if (!fit->match.blockers.count || !blocker->is_quantity || blocker->need <= blocker->have)
        return 0;
    return (double)blocker->have / (double)blocker->need;
}

/* Where it can run nowhere: the queue that comes closest, so that the figure in its reason is the
 * most to be had, and the first that has another kind of reason. */
static void choose_among_never(struct cs_fits fits, const struct cs_fit *chosen[2])
{
    CS_EACH (fit, fits)
        if (!has_same_obstacle(fit, fits.at))
            chosen[1] = chosen[1] ? chosen[1] : fit;
        else if (share_supplied(fit) > share_supplied(chosen[0]))
            chosen[0] = fit;
}

struct cs_fits cs_fold_fits(struct cs_arena *arena, struct cs_fits fits,
                            const struct cs_fit_answer *answer, struct cs_fits *folded)
{
    *folded = (struct cs_fits){0};
    if (fits.count < 2 || answer->request->queues.count)
        return fits;
    const struct cs_fit *chosen[2] = {fits.at}, *next = &fits.at[1];
    if (fits.at->match.verdict == CS_NEVER)
        choose_among_never(fits, chosen);
    else if (next->match.verdict != CS_NEVER &&
             (next->match.verdict == CS_NOW || fits.at->match.verdict != CS_NOW))
        chosen[1] = next;
    struct cs_fits shown = {0};
    for (size_t i = 0; i < CS_COUNT_OF(chosen) && chosen[i]; i++)
        *CS_PUSH(arena, shown) = *chosen[i];
    CS_EACH (fit, fits) {
        if (fit == chosen[0] || fit == chosen[1])
            continue;
        bool is_in_first_line =
            fit->match.verdict != CS_NEVER && cs_equal(fit->queue, answer->outcome.queue);
        struct cs_fits *list = is_in_first_line ? &shown : folded;
        *CS_PUSH(arena, *list) = *fit;
    }
    return shown;
}

/* A bare name must not pass for a safe place where it is none. */
static const char *name_of(struct cs_arena *arena, const struct cs_fit *fit)
{
    const struct cs_match *match = &fit->match;
    const char *remark = match->verdict != CS_NOW   ? NULL
                         : match->preempts          ? "by preempting"
                         : match->guest_hosts.count ? "as a guest"
                                                    : NULL;
    return remark ? cs_format(arena, "%s (%s)", fit->queue, remark) : fit->queue;
}

static void print_names(struct cs_page *page, enum cs_role role, struct cs_names names)
{
    size_t cells = CS_LABEL_CELL, count = 0;
    for (; count < names.count; count++) {
        cells += cs_cells(cs_printable(page->arena, names.at[count])) + (count ? 2 : 0);
        if (count && cells + (count + 1 < names.count ? CELLS_FOR_MORE : 0) > CS_PAGE_CELLS)
            break;
    }
    cs_page_text(page, role, cs_names_join(page->arena, (struct cs_names){names.at, count}, ", "));
    if (count < names.count)
        cs_page_add(page, role, " and %zu more", names.count - count);
    cs_page_end_line(page);
}

void cs_print_folded_fits(struct cs_page *page, const struct cs_snapshot *snapshot,
                          const struct cs_fit_answer *answer, struct cs_fits folded)
{
    static const struct {
        enum cs_verdict verdict;
        const char *label;
    } lines[] = {{CS_NOW, "Now"}, {CS_UNSURE, "Unknown"}, {CS_WAIT, "Later"}, {CS_NEVER, "Never"}};
    if (!folded.count)
        return;
    cs_page_end_line(page);
    for (size_t i = 0; i < CS_COUNT_OF(lines); i++) {
        enum cs_verdict verdict = lines[i].verdict;
        struct cs_names names = {0};
        CS_EACH (fit, folded)
            if (has_verdict(fit, verdict))
                cs_names_add(page->arena, &names, name_of(page->arena, fit));
        if (!names.count)
            continue;
        cs_page_label(page, "  ", lines[i].label, CS_LABEL_CELL);
        print_names(page, verdict == CS_NEVER ? CS_ROLE_QUIET : CS_ROLE_PLAIN, names);
    }
    cs_page_tab(page, CS_LABEL_CELL, 0);
    if (answer->script.request) /* options take no KEY=VALUE beside them */
        cs_page_line(page, CS_ROLE_QUIET, "To see one in full, add the option that names it.");
    else
        cs_page_line(page, CS_ROLE_QUIET, "To see one in full, name it: %s=NAME",
                     cs_queue_noun(snapshot));
}
