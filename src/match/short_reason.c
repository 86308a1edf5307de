/* A few words on why a job waits: from the job list alone, or from a whole explanation. */
#include <stdio.h>

#include "clusterstat/base/text.h"
#include "clusterstat/match/why.h"
#include "clusterstat/model/words.h"
#include "trial.h"

/* Of the blocker's texts, only its topic is kept. */
static struct cs_blocker find_blocker(struct cs_matcher *matcher, const struct cs_job *job,
                                      bool few_hosts)
{
    struct cs_arena *scratch = cs_arena_new();
    struct cs_credentials *credentials = CS_NEW(matcher->arena, struct cs_credentials, 1);
    *credentials = matcher->occupancy->credentials;
    if (job->user && !cs_equal(job->user, credentials->viewer.name))
        credentials->viewer = (struct cs_viewer){.name = job->user};
    const struct cs_applicant applicant = {
        .credentials = credentials, .job = job, .brief = true, .few_hosts = few_hosts};
    struct cs_match match = (few_hosts ? cs_match_request : cs_match_in_line)(
        matcher, scratch, &applicant, job->request);
    struct cs_blocker blocker = {.verdict = match.verdict, .kind = CS_BLOCKER_UNKNOWN};
    if (match.blockers.count) {
        blocker.kind = match.blockers.at->kind;
        blocker.topic = cs_intern(matcher->arena, match.blockers.at->topic);
    }
    cs_arena_free(scratch);
    return blocker;
}

/* With `if_stuck`, it is only sought for a job that cannot start by itself, which is quicker. */
static struct cs_blocker listed_blocker(struct cs_matcher *matcher, const struct cs_job *job,
                                        bool if_stuck)
{
    static const struct cs_blocker none = {.kind = CS_BLOCKER_UNKNOWN, .verdict = CS_UNSURE};
    char key[256];
    snprintf(key, sizeof key, "%p %d %s", (const void *)job->request, if_stuck,
             job->user ? job->user : "");
    void **slot =
        cs_map_slot(matcher->arena, &matcher->listed_blockers, cs_intern(matcher->arena, key));
    if (!*slot) {
        struct cs_blocker *blocker = *slot = CS_NEW(matcher->arena, struct cs_blocker, 1);
        *blocker = if_stuck && find_blocker(matcher, job, true).verdict < CS_ACTION
                       ? none
                       : find_blocker(matcher, job, false);
    }
    /* Where the list does not tell what it asks for, only what stops a job of any size is known. */
    const struct cs_blocker *found = *slot;
    bool stops_any =
        found->kind == CS_BLOCKER_QUEUE_CLOSED || found->kind == CS_BLOCKER_HOSTS_CLOSED;
    return job->cores >= 0 || stops_any ? *found : none;
}

bool cs_listed_is_stuck(struct cs_matcher *matcher, const struct cs_job *job)
{
    return job->cores >= 0 && find_blocker(matcher, job, true).verdict >= CS_ACTION &&
           find_blocker(matcher, job, false).verdict >= CS_ACTION;
}

/* For what the job asks too much of, or finds too little of. NULL if the topic does not tell. */
static const char *lack_text(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                             const struct cs_blocker *blocker)
{
    const char *topic = blocker->topic;
    bool for_ever = blocker->kind == CS_BLOCKER_IMPOSSIBLE;
    if (!topic)
        return NULL;
    if (cs_equal(topic, "time"))
        return "over the time limit";
    if (cs_equal(topic, "empty nodes"))
        return "too few empty nodes";
    if (cs_equal(topic, "memory"))
        return for_ever ? "too much memory" : "too little memory";
    if (cs_equal(topic, "GPUs") || cs_equal(topic, "nodes") ||
        cs_equal(topic, cs_worded(arena, snapshot, "{core}s")))
        return cs_format(arena, for_ever ? "too many %s" : "too few %s free", topic);
    return cs_format(arena, for_ever ? "too much %s" : "no %s free", topic);
}

static struct cs_brief brief_of(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                const struct cs_blocker *blocker)
{
    static const char *const words[CS_BLOCKER_KIND_COUNT] = {
        [CS_BLOCKER_ERROR] = "in an error state",
        [CS_BLOCKER_HOLD] = "on hold",
        [CS_BLOCKER_DEPENDENCY] = "another job",
        [CS_BLOCKER_BEGIN_TIME] = "its begin time",
        [CS_BLOCKER_ARRAY_LIMIT] = "array's task limit",
        [CS_BLOCKER_PERMISSION] = "no permission",
        [CS_BLOCKER_IMPOSSIBLE] = "no nodes suit it",
        [CS_BLOCKER_QUEUE_CLOSED] = "{queue} is closed",
        [CS_BLOCKER_HOSTS_CLOSED] = "nodes are closed",
        [CS_BLOCKER_LIMIT] = "at a quota",
        [CS_BLOCKER_LICENCE] = "licence in use",
        [CS_BLOCKER_RESERVATION] = "nodes are reserved",
        [CS_BLOCKER_RESOURCES] = "no room yet",
        [CS_BLOCKER_PRIORITY] = "others come first",
    };
    enum cs_blocker_kind kind = blocker->kind;
    struct cs_brief brief = {kind, blocker->verdict, NULL, true, blocker->inferred};
    if (blocker->verdict <= CS_UNSURE || !words[kind])
        return brief;
    if (kind == CS_BLOCKER_IMPOSSIBLE || kind == CS_BLOCKER_RESOURCES || kind == CS_BLOCKER_LICENCE)
        brief.text = lack_text(arena, snapshot, blocker);
    else if (kind == CS_BLOCKER_LIMIT && blocker->verdict >= CS_ACTION)
        brief.text = blocker->verdict == CS_NEVER ? "over a job's limit" : "quota used up";
    if (!brief.text)
        brief.text = cs_worded(arena, snapshot, words[kind]);
    return brief;
}

struct cs_brief cs_brief_of_row(struct cs_matcher *matcher, const struct cs_job *job,
                                struct cs_brief said)
{
    if (said.is_final)
        return said;
    said.is_final = true;
    struct cs_blocker blocker = listed_blocker(matcher, job, said.text != NULL);
    blocker.inferred = true; /* a row of the list may lack a part of the request */
    return said.text && blocker.verdict < CS_ACTION
               ? said
               : brief_of(matcher->arena, matcher->occupancy->snapshot, &blocker);
}

const struct cs_dependency *cs_awaited(const struct cs_job_detail *detail)
{
    CS_EACH (dependency, detail->dependencies)
        if (dependency->failed != detail->any_dependency)
            return dependency;
    return detail->dependencies.count ? detail->dependencies.at : NULL;
}

static const char *dependency_text(struct cs_arena *arena, const struct cs_explanation *why)
{
    const struct cs_dependency *awaited = cs_awaited(why->detail);
    if (why->verdict == CS_NEVER && awaited && awaited->job && !awaited->on_start)
        return cs_format(arena, awaited->on_failure ? "job %s did not fail" : "job %s failed",
                         awaited->job);
    if (why->verdict == CS_NEVER)
        return "a dependency failed";
    if (why->verdict == CS_ACTION)
        return "behind a stuck job";
    return "another job";
}

struct cs_brief cs_brief_of_explanation(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                        const struct cs_explanation *why, struct cs_brief said)
{
    const struct cs_job_detail *detail = why->detail;
    struct cs_brief brief = brief_of(arena, snapshot, why->blockers.at);
    bool is_in_line = brief.kind == CS_BLOCKER_PRIORITY ||
                      (brief.kind == CS_BLOCKER_RESOURCES && said.kind == CS_BLOCKER_PRIORITY);
    /* Of a hold that nobody placed, the scheduler's word tells the cause. */
    bool is_schedulers_hold = brief.kind == CS_BLOCKER_HOLD && said.verdict == CS_ACTION &&
                              !detail->held_by_admin && !detail->held_by_owner;
    if (said.text && (!brief.text || is_schedulers_hold)) {
        said.is_final = true;
        return said;
    }
    if (brief.kind == CS_BLOCKER_DEPENDENCY)
        brief.text = dependency_text(arena, why);
    else if (brief.kind == CS_BLOCKER_HOLD && (detail->held_by_admin || detail->held_by_owner))
        brief.text = detail->held_by_admin ? "held by an admin" : "held by its owner";
    else if (is_in_line && why->jobs_ahead > 0)
        brief.text = cs_format(arena, "%s ahead", cs_counted(arena, why->jobs_ahead, "job"));
    else if (said.text && said.kind == brief.kind && said.verdict == brief.verdict &&
             brief.kind != CS_BLOCKER_RESOURCES)
        brief.text = said.text;
    return brief;
}
