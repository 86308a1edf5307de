/* What Slurm's pending reasons and final states mean. */
#include <fnmatch.h>

#include "jobs.h"

/* Shell patterns, of which the first match counts. A proof is a reason that no figure in the
 * snapshot could show. Holds and dependencies are read from a job's own columns. */
static const struct cs_reason reasons[] = {
    {"Priority", CS_HINT(PRIORITY, WAIT, "jobs with a higher priority come first")},
    {"Resources", CS_HINT(RESOURCES, WAIT, "Slurm has found no room for it yet")},
    {"ReqNodeNotAvail*maintenance*", CS_HINT(RESERVATION, WAIT, "it would run into maintenance")},
    {"ReqNodeNotAvail*reserved*",
     CS_HINT(RESERVATION, WAIT, "its nodes are kept for a reservation or another job")},
    /* Slurm also says these of nodes that are merely busy. */
    {"ReqNodeNotAvail*", CS_HINT(RESOURCES, WAIT, "a node that it needs is not available")},
    {"Nodes required*",
     CS_HINT(RESOURCES, WAIT, "its nodes are closed, or kept for a partition of a higher tier")},
    {"NodeDown", CS_HINT(HOSTS_CLOSED, ACTION, "a node that it needs is down")},
    {"Reservation", CS_HINT(RESERVATION, WAIT, "its reservation has not begun, or has no room")},
    {"ReservationDeleted", CS_PROOF(RESERVATION, ACTION, "its reservation was deleted")},
    {"Licenses", CS_HINT(LICENCE, WAIT, "a licence that it needs is in use")},
    {"BeginTime", CS_HINT(BEGIN_TIME, WAIT, "Slurm has not looked at it since its begin time")},
    {"JobArrayTaskLimit", CS_HINT(ARRAY_LIMIT, WAIT, "its array runs as many tasks as it may")},
    {"PartitionDown", CS_HINT(QUEUE_CLOSED, ACTION, "its partition is down")},
    {"PartitionInactive", CS_HINT(QUEUE_CLOSED, ACTION, "its partition is inactive")},
    {"PartitionTimeLimit", CS_HINT(IMPOSSIBLE, NEVER, "it is over its partition's time limit")},
    {"PartitionNodeLimit",
     CS_HINT(IMPOSSIBLE, NEVER, "it is outside its partition's limits on nodes")},
    {"PartitionConfig", CS_HINT(IMPOSSIBLE, NEVER, "its partition cannot give what it asks for")},
    /* This outlasts its cause, such as a node that was lost, so it does not prove `never`. */
    {"BadConstraints",
     CS_PROOF(HOLD, ACTION,
              "Slurm once found no nodes that meet its constraints, and holds it until it is "
              "changed or submitted again")},
    {"MaxMemPerLimit",
     CS_PROOF(IMPOSSIBLE, NEVER, "it is over the limit on memory per core or node")},
    {"InvalidAccount", CS_PROOF(PERMISSION, NEVER, "its account is not valid")},
    {"InvalidQOS", CS_PROOF(PERMISSION, NEVER, "its QOS is not valid")},
    {"AccountNotAllowed", CS_HINT(PERMISSION, NEVER, "its account may not use the partition")},
    {"QOSNotAllowed", CS_HINT(PERMISSION, NEVER, "its QOS may not use the partition")},
    {"*not*permitted*", CS_HINT(PERMISSION, NEVER, "it may not use the partition")},
    {"QOSMin*", CS_PROOF(LIMIT, NEVER, "it asks for less than the least that its QOS takes")},
    {"*MinutesPerJob*",
     CS_PROOF(LIMIT, NEVER, "its size times its time is over a limit for one job")},
    {"*Max*PerJob*", CS_HINT(LIMIT, NEVER, "it is over a limit for one job")},
    {"*Max*PerNode*", CS_HINT(LIMIT, NEVER, "it is over a limit for one node of a job")},
    {"*RunMin*", CS_PROOF(LIMIT, WAIT, "the time left to running jobs is at its limit")},
    {"*Grp*Minutes*",
     CS_HINT(LIMIT, ACTION, "the allocation that it is charged to cannot cover it")},
    {"*GrpWall*", CS_HINT(LIMIT, ACTION, "the allocation that it is charged to cannot cover it")},
    {"QOSUsageThreshold",
     CS_PROOF(LIMIT, WAIT, "its fair share is below the threshold of its QOS")},
    {"QOS*", CS_HINT(LIMIT, WAIT, "a limit of its QOS is reached")},
    {"Max*PerAccount*", CS_HINT(LIMIT, WAIT, "a limit of its QOS for the account is reached")},
    {"Assoc*", CS_HINT(LIMIT, WAIT, "a limit of its account is reached")},
    {"BurstBufferOperation*", CS_PROOF(ERROR, ACTION, "an operation on its burst buffer failed")},
    {"BurstBuffer*", CS_PROOF(RESOURCES, WAIT, "its burst buffer is not ready")},
    {"Cleaning", CS_PROOF(RESOURCES, WAIT, "its last run is still being cleaned up")},
};

const struct cs_reason *slurm_reason(const char *text)
{
    for (size_t i = 0; text && i < CS_COUNT_OF(reasons); i++)
        if (fnmatch(reasons[i].pattern, text, 0) == 0)
            return &reasons[i];
    return NULL;
}

/* Slurm gives the others for more than one cause, or leaves them standing after theirs. */
bool slurm_reason_is_specific(const struct cs_reason *reason)
{
    return reason->is_proof ||
           !(cs_starts_with(reason->pattern, "Nodes required") ||
             cs_is_one_of(reason->pattern, "Priority Resources Reservation BeginTime "
                                           "ReqNodeNotAvail* ReqNodeNotAvail*reserved*"));
}

bool slurm_parse_exit_code(const char *text, int64_t *status, int64_t *signal)
{
    if (!cs_scan_integer(&text, CS_MAX_COUNT, status))
        return false;
    if (cs_scan_char(&text, ':'))
        return cs_parse_count(text, signal);
    *signal = *status & 0x7f;
    *status = *status >> 8 & 0xff;
    return !*text;
}

const struct slurm_end *slurm_end_of(const char *state)
{
    static const struct slurm_end ends[] = {
        {"COMPLETED", CS_ENDED_COMPLETED, "completed", NULL},
        {"FAILED", CS_ENDED_FAILED, "failed", NULL},
        {"CANCELLED", CS_ENDED_CANCELLED, "cancelled", NULL},
        {"TIMEOUT", CS_ENDED_TIMEOUT, "time limit reached", NULL},
        {"OUT_OF_MEMORY", CS_ENDED_OUT_OF_MEMORY, "out of memory", NULL},
        {"PREEMPTED", CS_ENDED_PREEMPTED, "preempted", NULL},
        {"NODE_FAIL", CS_ENDED_NODE_FAILURE, "a node failed", NULL},
        {"BOOT_FAIL", CS_ENDED_NODE_FAILURE, "a node did not boot", "The node did not boot."},
        {"DEADLINE", CS_ENDED_CANCELLED, "deadline missed", "It could not meet its --deadline."},
    };
    for (size_t i = 0; i < CS_COUNT_OF(ends); i++)
        if (cs_starts_with(state, ends[i].state))
            return &ends[i];
    return NULL;
}

const char *slurm_outcome(struct cs_arena *arena, const char *state, const char *exit_code)
{
    const struct slurm_end *end = slurm_end_of(state);
    int64_t status, signal;
    if (!end)
        return NULL;
    bool failed = end->ending == CS_ENDED_FAILED;
    if ((!failed && end->ending != CS_ENDED_COMPLETED) ||
        !slurm_parse_exit_code(exit_code, &status, &signal) || (failed && !status && !signal))
        return end->text;
    return signal ? cs_format(arena, "killed by signal %d", (int)signal)
                  : cs_format(arena, "exit status %d", (int)status);
}
