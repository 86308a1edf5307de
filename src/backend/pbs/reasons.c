/* What keeps a job back besides its request. */
#include <string.h>

#include "pbs.h"

/* The comments that mean what they say. "Insufficient amount of resource" is not among them: it
 * tells why one node was rejected, and not whether any could ever do. The first match counts. */
static const struct cs_reason comments[] = {
    {"Can Never Run", CS_HINT(IMPOSSIBLE, NEVER, "PBS says that it can never run")},
    {" limit", CS_HINT(LIMIT, WAIT, "PBS says that a limit has been reached")},
    {"of server resource", CS_HINT(LICENCE, WAIT, "a pool of the server's is used up")},
    {"of queue resource", CS_HINT(LICENCE, WAIT, "a pool of the queue's is used up")},
    {"reservation or top job",
     CS_HINT(PRIORITY, WAIT, "it would delay a job ahead of it, or a reservation")},
    {"top job", CS_HINT(PRIORITY, WAIT, "it would delay a job ahead of it")},
    {"strict sorted order", CS_HINT(PRIORITY, WAIT, "jobs start strictly in order")},
    {"reservation", CS_HINT(RESERVATION, WAIT, "it would run into a reservation")},
    {"dedicated time", CS_HINT(RESERVATION, WAIT, "it would run into dedicated time")},
    {"primetime", CS_HINT(QUEUE_CLOSED, WAIT, "it may not run at this time of the day")},
};

static void read_hint(const struct pbs_config *config, const struct pbs_stanza *job,
                      struct cs_job_detail *detail)
{
    const char *comment = pbs_get(job, "comment");
    const struct pbs_stanza *queue = cs_map_get(&config->queues_by_name, detail->job.queue);
    if (cs_equal(detail->job.state_text, "Q") && pbs_get(queue, "route_destinations") &&
        pbs_is_true(pbs_get(queue, "started"))) {
        cs_set_hint(detail, (struct cs_reason){
                                NULL, CS_PROOF(LIMIT, WAIT,
                                               "it has yet to be routed: the queues that suit it "
                                               "are disabled, or at their limit of queued jobs")});
        return;
    }
    if (pbs_is_unscheduled(config, queue)) {
        cs_set_hint(detail,
                    (struct cs_reason){NULL, CS_PROOF(QUEUE_CLOSED, ACTION,
                                                      "scheduling is switched off on the server")});
        return;
    }
    /* A held job keeps the comment of its last turn. */
    if (!cs_equal(detail->job.state_text, "Q") ||
        !(cs_after(comment, "Not Running: ") || cs_after(comment, "Can Never Run: ")))
        return;
    for (size_t i = 0; !detail->hint.text && i < CS_COUNT_OF(comments); i++)
        if (strcasestr(comment, comments[i].pattern))
            cs_set_hint(detail, comments[i]);
}

/* "afterok:7.head@head:8.head@head,beforeok:9.head@head". PBS takes out those that are met, and
 * deletes a job for which one has failed. Those "before" name the jobs that wait for this one. */
void pbs_read_dependencies(struct cs_arena *arena, const struct pbs_stanza *job,
                           struct cs_job_detail *detail)
{
    struct cs_names entries = cs_names_split(arena, pbs_get(job, "depend"), ",");
    CS_EACH (entry, entries) {
        const char *condition = cs_before(arena, *entry, ":");
        if (cs_after(condition, "before"))
            continue;
        if (!cs_after(condition, "after")) {
            *CS_PUSH(arena, detail->dependencies) =
                (struct cs_dependency){.condition = cs_intern(arena, *entry)};
            continue;
        }
        struct cs_names ids = cs_names_split(arena, *entry + strlen(condition), ":");
        CS_EACH (id, ids) {
            /* A server's port follows a colon too. */
            if (id > ids.at && strchr(id[-1], '\\'))
                continue;
            const char *number = cs_before(arena, *id, ".@");
            *CS_PUSH(arena, detail->dependencies) =
                (struct cs_dependency){.job = pbs_is_job_id(number) ? number : NULL,
                                       .condition = condition,
                                       .on_failure = cs_equal(condition, "afternotok"),
                                       .on_start = cs_equal(condition, "after")};
        }
    }
}

static void read_holds(struct cs_arena *arena, const struct pbs_stanza *job,
                       struct cs_job_detail *detail)
{
    const char *holds = pbs_get(job, "Hold_Types"), *comment = pbs_get(job, "comment");
    bool held = cs_equal(detail->job.state_text, "H");
    holds = holds ? holds : "";
    bool by_system = strchr(holds, 's');
    if (by_system || held)
        pbs_read_dependencies(arena, job, detail);
    detail->held_by_owner = strchr(holds, 'u');
    /* A dependency is a system hold too, but one without a comment. */
    if (by_system && comment && strstr(comment, "too many failed attempts"))
        detail->error = "too many attempts to run it have failed";
    else if (by_system)
        detail->held_by_admin = !detail->dependencies.count || cs_after(comment, "Job held by");
    detail->held_by_admin |= strpbrk(holds, "op") != NULL;
    if (held && strchr(holds, 'a'))
        cs_set_hint(detail,
                    (struct cs_reason){NULL, CS_PROOF(ARRAY_LIMIT, WAIT,
                                                      "its array runs as many members as it may")});
    else if (held && !detail->held_by_owner && !detail->error && !detail->dependencies.count)
        detail->held_by_admin = true;
}

static void read_throttle(const struct pbs_stanza *array, struct cs_job_detail *detail)
{
    int64_t most = pbs_count(pbs_get(array, "max_run_subjobs"),
                             cs_ranges_limit(pbs_get(array, "job_array_request")));
    int64_t running = pbs_labelled_count(pbs_get(array, "array_state_count"), "Running:");
    detail->array_limit = CS_MAX(most, 0);
    detail->array_running = CS_MAX(running, 0);
}

void pbs_read_reasons(const struct pbs_config *config, struct cs_arena *arena,
                      const struct pbs_stanza *job, const struct pbs_stanza *array,
                      struct cs_job_detail *detail)
{
    struct cs_source *source = config->collection->source;
    if (pbs_list_has(PBS_ENDED, detail->job.state_text))
        detail->outcome = pbs_outcome_text(config, arena, job);
    if (detail->job.state != CS_JOB_PENDING)
        return;
    if (!config->torque)
        read_hint(config, job, detail);
    read_holds(arena, job, detail);
    read_throttle(array, detail);
    int64_t begin = pbs_date(source, pbs_get(job, "Execution_Time"));
    detail->not_before = begin > cs_source_now(source) ? begin : 0;
    /* The array's state, for a member: an array that has begun cannot be moved. */
    detail->native = cs_intern(arena, pbs_get(array ? array : job, "job_state"));
}
