/* A word or two on why a job waits, from the job list alone. */
#include <stdio.h>

#include "clusterstat/base/text.h"
#include "clusterstat/match/why.h"
#include "trial.h"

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
    struct cs_blocker blocker = {.verdict = match.verdict,
                                 .kind = match.blockers.count ? match.blockers.at[0].kind
                                                              : CS_BLOCKER_UNKNOWN};
    cs_arena_free(scratch);
    return blocker;
}

static struct cs_blocker listed_blocker(struct cs_matcher *matcher, const struct cs_job *job)
{
    if (job->cores < 0) /* the list does not tell what it asks for */
        return (struct cs_blocker){.kind = CS_BLOCKER_UNKNOWN, .verdict = CS_UNSURE};
    char key[256];
    snprintf(key, sizeof key, "%p %s", (const void *)job->request, job->user ? job->user : "");
    void **slot =
        cs_map_slot(matcher->arena, &matcher->listed_blockers, cs_intern(matcher->arena, key));
    if (!*slot) {
        struct cs_blocker *blocker = *slot = CS_NEW(matcher->arena, struct cs_blocker, 1);
        *blocker = find_blocker(matcher, job, false);
    }
    return *(struct cs_blocker *)*slot;
}

bool cs_listed_is_stuck(struct cs_matcher *matcher, const struct cs_job *job)
{
    return job->cores >= 0 && find_blocker(matcher, job, true).verdict >= CS_ACTION &&
           find_blocker(matcher, job, false).verdict >= CS_ACTION;
}

const char *cs_short_reason(struct cs_matcher *matcher, const struct cs_job *job)
{
    static const char *const words[CS_BLOCKER_KIND_COUNT] = {
        [CS_BLOCKER_PERMISSION] = "no permission",
        [CS_BLOCKER_IMPOSSIBLE] = "cannot fit",
        [CS_BLOCKER_QUEUE_CLOSED] = "{queue} closed",
        [CS_BLOCKER_HOSTS_CLOSED] = "nodes closed",
        [CS_BLOCKER_LIMIT] = "quota",
        [CS_BLOCKER_LICENCE] = "licence",
        [CS_BLOCKER_RESERVATION] = "reservation",
        [CS_BLOCKER_RESOURCES] = "no room",
        [CS_BLOCKER_PRIORITY] = "its turn",
    };
    if (job->ineligible)
        return "not eligible";
    struct cs_blocker blocker = listed_blocker(matcher, job);
    return blocker.verdict > CS_UNSURE && words[blocker.kind]
               ? cs_worded(matcher->arena, matcher->occupancy->snapshot, words[blocker.kind])
               : "-";
}
