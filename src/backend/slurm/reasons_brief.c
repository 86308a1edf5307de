/* Slurm's pending reasons in a few words. What they mean for the job is in reasons.c. */
#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#include "jobs.h"

/* Shell patterns, of which the first match counts. */
static const char *const wordings[][2] = {
    {"Priority", "others come first"},
    {"Resources", "no room yet"},
    {"ReqNodeNotAvail*maintenance*", "maintenance ahead"},
    {"ReqNodeNotAvail*reserved*", "nodes are reserved"},
    {"ReqNodeNotAvail*", "node not available"},
    {"Nodes required*", "nodes not available"},
    {"NodeDown", "a node is down"},
    {"Reservation", "for its reservation"},
    {"ReservationDeleted", "reservation deleted"},
    {"Licenses", "licence in use"},
    {"BeginTime", "its begin time"},
    {"JobArrayTaskLimit", "array's task limit"},
    {"PartitionDown", "partition is down"},
    {"PartitionInactive", "partition inactive"},
    {"PartitionTimeLimit", "over the time limit"},
    {"PartitionNodeLimit", "outside node limits"},
    {"PartitionConfig", "unfit for partition"},
    {"BadConstraints", "no node suited it"},
    {"MaxMemPerLimit", "over memory limit"},
    {"InvalidAccount", "account not valid"},
    {"InvalidQOS", "QOS not valid"},
    {"AccountNotAllowed", "account not allowed"},
    {"QOSNotAllowed", "QOS not allowed"},
    {"*not*permitted*", "no permission"},
    {"QOSMin*", "too small for QOS"},
    {"*MaxWall*PerJob*", "over the time limit"},
    {"*PerJob*", "over a job's limit"},
    {"*Max*PerNode*", "over a node's limit"},
    {"*RunMin*", "at run-time quota"},
    {"*Grp*Minutes*", "allocation used up"},
    {"*GrpWall*", "allocation used up"},
    {"QOSUsageThreshold", "fair share too low"},
    {"[QAM]*Job*", "at quota of jobs"},
    {"[QAM]*Cpu*", "at quota of CPUs"},
    {"[QAM]*Mem*", "at quota of memory"},
    {"[QAM]*Node*", "at quota of nodes"},
    {"[QAM]*GRES*", "at GPU/GRES quota"},
    {"[QAM]*", "at a quota"},
    {"BurstBufferOperation*", "burst buffer failed"},
    {"BurstBuffer*", "its burst buffer"},
    {"Cleaning", "cleaning last run"},
};

static const char *wording_of(const char *reason)
{
    for (size_t i = 0; i < CS_COUNT_OF(wordings); i++)
        if (fnmatch(wordings[i][0], reason, 0) == 0)
            return wordings[i][1];
    return NULL;
}

/* "FedJobLock" becomes "fed job lock". Capitals that stand together stay. */
static const char *spelt_out(struct cs_arena *arena, const char *code)
{
    char *words = cs_alloc(arena, strlen(code) + 1, 2), *end = words;
    for (const unsigned char *at = (const unsigned char *)code; *at; at++) {
        bool starts_word = isupper(at[0]) && islower(at[1]);
        if (end > words && isalnum(at[-1]) && (starts_word || (isupper(at[0]) && islower(at[-1]))))
            *end++ = ' ';
        *end++ = (char)(starts_word ? tolower(*at) : *at == '_' ? ' ' : *at);
    }
    return words;
}

/* As in the job's details: any hold sets the priority to 0. */
static struct cs_brief hold_of(const char *reason)
{
    if (cs_equal(reason, "JobHeldUser"))
        return CS_FINAL_BRIEF(HOLD, ACTION, "held by its owner");
    if (strstr(reason, "requeued in held state") || strstr(reason, "special exit"))
        return CS_FINAL_BRIEF(HOLD, ACTION, "requeued and held");
    if (strstr(reason, "requeued held"))
        return CS_FINAL_BRIEF(ERROR, ACTION, "failed to launch");
    return CS_FINAL_BRIEF(HOLD, ACTION, "held by an admin");
}

struct cs_brief slurm_brief(struct cs_arena *arena, const struct cs_job *job)
{
    const char *text = job->reason ? job->reason : "None";
    const struct cs_reason *reason = slurm_reason(text);
    if (cs_equal(text, "DependencyNeverSatisfied"))
        return CS_FINAL_BRIEF(DEPENDENCY, NEVER, "a dependency failed");
    if (job->ineligible && job->priority <= 0 && !(reason && reason->is_proof))
        return hold_of(text);
    if (cs_equal(text, "Dependency") || (job->awaits && !reason))
        return CS_FINAL_BRIEF(DEPENDENCY, WAIT, "another job");
    if (cs_equal(text, "None"))
        return CS_FINAL_BRIEF(UNKNOWN, WAIT, "not yet considered");
    if (!reason)
        return CS_OPEN_BRIEF(UNKNOWN, spelt_out(arena, text));
    const char *words = wording_of(text);
    struct cs_brief brief = {reason->kind, reason->verdict, words ? words : reason->text,
                             slurm_reason_is_specific(reason) ||
                                 cs_is_one_of(text, "Priority Resources BeginTime"),
                             false};
    /* Slurm holds a job whose constraints no node met, but a release does not mend those. */
    if (brief.kind == CS_BLOCKER_HOLD)
        brief.kind = CS_BLOCKER_IMPOSSIBLE;
    /* The reason of a job in several partitions is about any one of them. */
    if (job->request->queues.count > 1 && brief.verdict != CS_WAIT && job->priority > 0)
        return CS_NO_BRIEF;
    return brief;
}
