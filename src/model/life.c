#include "clusterstat/model/life.h"

struct cs_life *cs_life_add(struct cs_arena *arena, struct cs_lives *lives)
{
    struct cs_life *life = CS_PUSH(arena, *lives);
    *life = (struct cs_life){
        .copies = 1,
        .exit_code = CS_UNKNOWN,
        .signal = CS_UNKNOWN,
        .requeues = CS_UNKNOWN,
        .requested = {CS_UNKNOWN, CS_UNKNOWN, CS_UNKNOWN, CS_UNKNOWN, CS_UNKNOWN},
        .used = {-1, CS_UNKNOWN, CS_UNKNOWN},
    };
    return life;
}

const char *cs_ending_name(enum cs_ending ending)
{
    static const char *const names[CS_ENDING_COUNT] = {
        [CS_ENDED_COMPLETED] = "completed",         [CS_ENDED_FAILED] = "failed",
        [CS_ENDED_OUT_OF_MEMORY] = "out_of_memory", [CS_ENDED_TIMEOUT] = "timeout",
        [CS_ENDED_CANCELLED] = "cancelled",         [CS_ENDED_PREEMPTED] = "preempted",
        [CS_ENDED_NODE_FAILURE] = "node_failure",   [CS_ENDED_UNKNOWN] = "unknown",
    };
    return names[ending];
}
