/* The qalter, qmove or qrls command by which an owner changes a pending job. */
#include <time.h>

#include "pbs.h"

/* A time that has passed, in full: qalter takes a bare "hhmm" in the past for tomorrow's. */
static const char *just_now(struct cs_arena *arena, const struct cs_snapshot *snapshot)
{
    char text[sizeof "CCYYMMDDhhmm"];
    time_t now = (time_t)snapshot->info[CS_HOSTS].taken_at;
    struct tm local;
    return localtime_r(&now, &local) && strftime(text, sizeof text, "%Y%m%d%H%M", &local)
               ? cs_intern(arena, text)
               : NULL;
}

static struct cs_names qalter_command(struct pbs_formatter *formatter, unsigned changes)
{
    struct cs_arena *arena = formatter->arena;
    struct cs_names command = {0};
    /* Writing its chunks anew would lose what the request could not hold. */
    if (changes & (PBS_TO_CHUNKS | CS_CHANGE_DROP_EXCLUSIVE) &&
        formatter->request->unevaluated.count)
        return command;
    if (changes & CS_CHANGE_DROP_EXCLUSIVE && formatter->config.torque)
        return command;
    cs_names_add(arena, &command, "qalter");
    if (changes & CS_CHANGE_START_NOW)
        cs_add_option(arena, &command, "-a", just_now(arena, formatter->snapshot));
    pbs_add_changed_options(formatter, changes, &command);
    return command;
}

static unsigned changes_between(const struct cs_request *a, const struct cs_request *b)
{
    bool same_chunks = a->tasks == b->tasks && a->cores_per_task == b->cores_per_task &&
                       a->memory == b->memory && a->gpus == b->gpus && a->gpu_type == b->gpu_type &&
                       a->features == b->features && a->hosts_allowed.at == b->hosts_allowed.at &&
                       a->hosts_required.at == b->hosts_required.at;
    return (same_chunks ? 0 : PBS_TO_CHUNKS) |
           (a->time_limit == b->time_limit ? 0 : CS_CHANGE_TIME);
}

bool pbs_may_become(const struct cs_snapshot *snapshot, const struct cs_job_detail *detail,
                    const struct cs_request *changed)
{
    const struct cs_queue *queue =
        changed->queues.count ? cs_queue_find(&snapshot->hosts, changed->queues.at[0]) : NULL;
    unsigned changes = changes_between(detail->job.request, changed);
    /* The matcher has not followed the route. A held job would be submitted again, and so need one.
     */
    if (!queue || queue->routes_to.count || (queue->routed_only && detail->held_by_owner) ||
        (changed->parts.count && changes & PBS_TO_CHUNKS) ||
        (changed->least_time && changes & CS_CHANGE_TIME))
        return false;
    struct cs_arena *arena = cs_arena_new();
    struct pbs_formatter formatter = pbs_formatter_of(arena, snapshot, changed);
    pbs_add_changed_options(&formatter, changes, &(struct cs_names){0});
    CS_EACH (attribute, formatter.job)
        pbs_set(arena, &formatter.written, attribute->key, attribute->value);
    const struct cs_request *taken =
        pbs_submit(&formatter.config, snapshot, &formatter.written, queue->name);
    /* Another queue's default_chunk may make it larger. */
    bool may = !taken->refusal && taken->cores_per_task <= changed->cores_per_task &&
               taken->memory <= changed->memory && taken->gpus <= changed->gpus;
    cs_arena_free(arena);
    return may;
}

struct cs_names pbs_format_change(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                  const struct cs_job_detail *detail, unsigned changes,
                                  const struct cs_request *changed)
{
    const struct cs_job *job = &detail->job;
    struct pbs_formatter formatter =
        pbs_formatter_of(arena, snapshot, changed ? changed : job->request);
    struct cs_names command = {0};
    if (changes == CS_CHANGE_RELEASE) {
        cs_names_add(arena, &command, "qrls");
    } else if (changes == CS_CHANGE_QUEUE && formatter.request->queues.count) {
        if (!cs_equal(detail->native, "B"))
            cs_add_option(arena, &command, "qmove", formatter.request->queues.at[0]);
    } else if (changes && !(changes & ~(unsigned)PBS_BY_QALTER)) {
        command = qalter_command(&formatter, changes);
    }
    /* Pro changes an array only as a whole. */
    if (command.count)
        cs_names_add(arena, &command,
                     job->array_id && !formatter.config.torque
                         ? cs_format(arena, "%s[]", job->array_id)
                         : job->id);
    return command;
}
