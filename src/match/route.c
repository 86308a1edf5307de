/* Follows a new job through routing queues. It goes to the first destination that takes it, whether
 * or not there is room, and waits in the routing queue for one that is only closed or full. */
#include "clusterstat/base/text.h"
#include "trial.h"

enum {
    MOST_REASONS = 4 /* of the destinations that turn it away */
};

static struct cs_match stopped(struct cs_arena *arena, const struct cs_queue_use *queue,
                               enum cs_blocker_kind kind, enum cs_verdict verdict, const char *text)
{
    struct cs_match match = {.queue = queue, .verdict = verdict};
    *CS_PUSH(arena, match.blockers) =
        (struct cs_blocker){.kind = kind, .verdict = verdict, .text = text};
    return match;
}

static const char *denial(struct cs_arena *arena, const struct cs_applicant *applicant,
                          const struct cs_queue *queue)
{
    if (queue->routed_only && !applicant->is_routed)
        return cs_format(arena, "%s takes jobs only from a routing queue", queue->name);
    if (cs_may_use(applicant->credentials, queue, NULL, NULL) != CS_NO)
        return NULL;
    return cs_format(arena, "%s may not use %s", applicant->credentials->viewer.name, queue->name);
}

static struct cs_match first_taker(struct cs_matcher *matcher, struct cs_arena *arena,
                                   struct cs_applicant applicant, const struct cs_fit *route)
{
    const struct cs_queue_use *from = cs_occupancy_queue(matcher->occupancy, route->queue);
    struct cs_match waiting = {0};
    struct cs_names reasons = {0};
    CS_EACH (next, route->destinations) {
        const struct cs_queue_use *use = cs_occupancy_queue(matcher->occupancy, next->queue);
        if (!use)
            return stopped(
                arena, from, CS_BLOCKER_UNKNOWN, CS_UNSURE,
                cs_format(arena, "it may be routed to %s, which is not listed here", next->queue));
        if (!use->queue->accepting) {
            if (!waiting.queue)
                waiting = stopped(
                    arena, from, CS_BLOCKER_QUEUE_CLOSED, CS_ACTION,
                    cs_format(arena, "%s, where it may be routed, takes no jobs", next->queue));
            continue;
        }
        const char *reason =
            next->request->refusal ? next->request->refusal : denial(arena, &applicant, use->queue);
        if (reason) {
            cs_names_add(arena, &reasons, reason);
            continue;
        }
        if (next->destinations.count)
            return cs_match_routed(matcher, arena, applicant, next);
        struct cs_match match = cs_match_in_line(matcher, arena, &applicant, next->request);
        if (match.queue_is_full) {
            waiting =
                stopped(arena, from, CS_BLOCKER_LIMIT, CS_WAIT,
                        cs_format(arena, "%s, where it is routed, is at its limit of queued jobs",
                                  next->queue));
        } else if (match.over_limit) {
            cs_names_add(arena, &reasons, match.blockers.at[0].text);
        } else {
            cs_names_add(arena, &match.caveats,
                         cs_format(arena, "It is routed to %s.", next->queue));
            return match;
        }
    }
    if (waiting.queue)
        return waiting;
    bool has_more = reasons.count > MOST_REASONS;
    reasons.count = CS_MIN(reasons.count, (size_t)MOST_REASONS);
    return stopped(arena, from, CS_BLOCKER_IMPOSSIBLE, CS_NEVER,
                   cs_format(arena, "no destination of %s takes it: %s%s", route->queue,
                             cs_names_join(arena, reasons, "; "), has_more ? "; and so on" : ""));
}

struct cs_match cs_match_routed(struct cs_matcher *matcher, struct cs_arena *arena,
                                struct cs_applicant applicant, const struct cs_fit *route)
{
    const struct cs_queue_use *use = cs_occupancy_queue(matcher->occupancy, route->queue);
    const char *denied = denial(arena, &applicant, use->queue);
    if (denied)
        return stopped(arena, use, CS_BLOCKER_PERMISSION, CS_NEVER, denied);
    if (cs_may_use(applicant.credentials, use->queue, NULL, NULL) == CS_MAYBE)
        return stopped(
            arena, use, CS_BLOCKER_UNKNOWN, CS_UNSURE,
            cs_format(arena, "whether its user may use %s cannot be told", route->queue));
    applicant.is_routed = true;
    struct cs_match match = first_taker(matcher, arena, applicant, route);
    if (use->queue->dispatching || match.verdict == CS_NEVER)
        return match;
    return stopped(arena, use, CS_BLOCKER_QUEUE_CLOSED, CS_ACTION,
                   cs_format(arena, "the routing queue %s passes no jobs on", route->queue));
}
