/* A waiting job's state and comment in a few words. */
#include <string.h>

#include "pbs.h"

static const struct lack {
    const char *resources, *at_present, *for_ever;
} lacks[] = {
    {"ncpus", "too few CPUs free", "too many CPUs"},
    {"mem vmem", "too little memory", "too much memory"},
    {"ngpus", "too few GPUs free", "too many GPUs"},
    /* These tell only why one node was passed over. */
    {"Qlist host vnode", "its nodes lack room", "no node suits it"},
};

/* For "Insufficient amount of resource: ncpus (R: 4 A: 2 T: 8)". */
static const char *lack_text(struct cs_arena *arena, const char *comment, bool for_ever)
{
    const char *name = cs_after(strstr(comment, "resource: "), "resource: ");
    if (!name)
        return for_ever ? "no nodes suit it" : "no room yet";
    name = cs_before(arena, name, " ");
    for (size_t i = 0; i < CS_COUNT_OF(lacks); i++)
        if (cs_is_one_of(name, lacks[i].resources))
            return for_ever ? lacks[i].for_ever : lacks[i].at_present;
    /* A text that differs is told as "(h100 != a100)". */
    bool is_amount = strstr(comment, "(R: ") != NULL;
    return cs_format(arena,
                     !for_ever   ? "no %s free"
                     : is_amount ? "too much %s"
                                 : "no such %s",
                     name);
}

static struct cs_brief hold_of(const struct cs_job *job, const char *comment)
{
    if (strstr(comment, "too many failed attempts"))
        return CS_FINAL_BRIEF(ERROR, ACTION, "failed to start");
    if (job->awaits)
        return CS_FINAL_BRIEF(DEPENDENCY, WAIT, "another job");
    return CS_FINAL_BRIEF(HOLD, ACTION,
                          cs_after(comment, "Job held by") ? "held by an admin" : "on hold");
}

/* The first match counts. */
static struct cs_brief brief_of_comment(struct cs_arena *arena, const char *comment)
{
    if (strcasestr(comment, " limit"))
        return CS_OPEN_BRIEF(LIMIT, "at a quota");
    if (strstr(comment, "of server resource") || strstr(comment, "of queue resource"))
        return CS_OPEN_BRIEF(LICENCE, lack_text(arena, comment, false));
    if (strstr(comment, "top job") || strstr(comment, "strict sorted order"))
        return CS_OPEN_BRIEF(PRIORITY, "others come first");
    if (strcasestr(comment, "reservation") || strcasestr(comment, "dedicated time"))
        return CS_OPEN_BRIEF(RESERVATION, "nodes are reserved");
    if (strcasestr(comment, "primetime"))
        return CS_OPEN_BRIEF(QUEUE_CLOSED, "wrong time of day");
    if (strstr(comment, "Queue not started"))
        return CS_OPEN_BRIEF(QUEUE_CLOSED, "queue not started");
    if (strstr(comment, "exclusive"))
        return CS_OPEN_BRIEF(RESOURCES, "no empty node");
    if (strstr(comment, "Insufficient amount") || strstr(comment, "Not enough"))
        return CS_OPEN_BRIEF(RESOURCES, lack_text(arena, comment, false));
    return CS_OPEN_BRIEF(UNKNOWN, comment);
}

struct cs_brief pbs_brief(struct cs_arena *arena, const struct cs_job *job)
{
    const char *comment = job->reason ? job->reason : "";
    /* In these states a job keeps the comment of its last turn. */
    if (cs_equal(job->state_text, "H"))
        return hold_of(job, comment);
    if (cs_equal(job->state_text, "W"))
        return CS_FINAL_BRIEF(BEGIN_TIME, WAIT, "its begin time");
    if (cs_equal(job->state_text, "T"))
        return CS_FINAL_BRIEF(UNKNOWN, WAIT, "being moved");
    if (job->ineligible)
        return CS_FINAL_BRIEF(ARRAY_LIMIT, WAIT, "array's task limit");
    if (cs_after(comment, "Can Never Run: "))
        return CS_FINAL_BRIEF(IMPOSSIBLE, NEVER, lack_text(arena, comment, true));
    comment = cs_after(comment, "Not Running: ");
    return comment ? brief_of_comment(arena, comment) : CS_NO_BRIEF;
}
