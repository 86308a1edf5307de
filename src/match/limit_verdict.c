/* Whether one limit lets a job start, and the words for it if it does not. */
#include <inttypes.h>

#include "clusterstat/base/text.h"
#include "ledger.h"

struct hearing {
    struct cs_trial *trial;
    const struct cs_limit *limit;
    int64_t need; /* in the limit's own units */
    const struct cs_limit_load *load;
};

static const char *noun_of(const struct cs_trial *trial, const char *resource)
{
    return cs_equal(resource, CS_CORES)   ? cs_core_noun(trial->occupancy->snapshot)
           : cs_equal(resource, CS_GPUS)  ? "GPU"
           : cs_equal(resource, CS_JOBS)  ? "job"
           : cs_equal(resource, CS_NODES) ? "node"
                                          : NULL;
}

static const char *text_of(const struct hearing *hearing, int64_t amount)
{
    struct cs_arena *arena = hearing->trial->arena;
    const char *resource = hearing->limit->resource, *noun = noun_of(hearing->trial, resource);
    bool in_minutes = cs_limit_is_in_minutes(hearing->limit);
    if (cs_equal(resource, CS_MEMORY))
        return cs_format(arena, "%s%s", cs_size_text(arena, amount), in_minutes ? "-minutes" : "");
    if (cs_equal(resource, CS_TIME))
        return cs_duration_text(arena, amount);
    if (in_minutes && amount == CS_UNLIMITED)
        return "endless minutes, for want of a time limit";
    if (in_minutes)
        return cs_format(arena, "%" PRId64 " %s-minutes", amount, noun ? noun : resource);
    if (hearing->limit->is_fraction)
        return cs_format(arena, "%s %s", cs_fraction_text(arena, amount), resource);
    return noun ? cs_counted(arena, amount, noun)
                : cs_format(arena, "%" PRId64 " %s", amount, resource);
}

/* Either its own QOS or its queue's can make the scheduler turn a new job away. */
static bool refuses_excess(const struct cs_trial *trial)
{
    const struct cs_qos *of_queue =
        cs_index_qos(&trial->occupancy->index, trial->queue->queue->qos);
    return !trial->applicant->job &&
           ((trial->qos && trial->qos->refuses_excess) || (of_queue && of_queue->refuses_excess));
}

static bool has_no_time_of_its_own(const struct cs_trial *trial)
{
    return trial->request->time_limit < 0 && trial->queue->queue->default_time < 0;
}

static int64_t scaled_by_qos(const struct cs_trial *trial, int64_t seconds)
{
    if (!trial->qos || !trial->qos->scales_need || seconds == CS_UNLIMITED)
        return seconds;
    double scaled = (double)seconds * CS_MAX(trial->qos->use_factor, 0);
    return (int64_t)CS_MIN(scaled, (double)CS_MAX_TIME) / CS_MINUTE * CS_MINUTE;
}

static int64_t need_in_units(const struct cs_trial *trial, const struct cs_limit *limit,
                             int64_t amount)
{
    const struct cs_request *request = trial->request;
    if (limit->kind == CS_LIMIT_SUBMITTED && !limit->counts_arrays_once)
        return cs_product(amount, CS_MAX(request->array_tasks, 1));
    /* A new job is judged by what it asks for, before that is rounded up to what it gets. */
    if (limit->kind == CS_LIMIT_LEAST && cs_equal(limit->resource, CS_CORES) &&
        refuses_excess(trial) && request->exclusive)
        return CS_MIN(amount, cs_product(trial->shape.tasks, request->cores_per_task));
    if (cs_equal(limit->resource, CS_TIME))
        return refuses_excess(trial) ? CS_MAX(amount, scaled_by_qos(trial, amount))
                                     : scaled_by_qos(trial, amount);
    if (!cs_limit_is_in_minutes(limit))
        return amount;
    int64_t time = scaled_by_qos(trial, trial->shape.time);
    int64_t need = time == CS_UNLIMITED ? time : cs_product(amount, time / CS_MINUTE);
    if (!has_no_time_of_its_own(trial) || cs_equal(limit->resource, CS_JOBS) || amount <= 0)
        return need;
    /* Where excess is refused, such a job is given all the time that the limit has for it. Else it
     * counts as endless, whatever its queue's limit. */
    bool has_time = cs_trial_time_given(trial) != CS_UNLIMITED;
    int64_t minutes = limit->most / amount;
    if (refuses_excess(trial) && minutes > 0 &&
        (has_time || cs_product(minutes, CS_MINUTE) <= trial->time_limit))
        return CS_MIN(need, minutes * amount);
    return has_time ? need : CS_UNLIMITED;
}

static void rule_out(const struct hearing *hearing)
{
    struct cs_trial *trial = hearing->trial;
    const struct cs_limit *limit = hearing->limit;
    bool refused = refuses_excess(trial) || limit->kind == CS_LIMIT_SUBMITTED;
    bool by_default = cs_equal(limit->resource, CS_TIME) && trial->request->time_limit < 0;
    trial->match.over_limit = trial->match.over_limit || refused;
    cs_blocker_quantify(
        cs_trial_block(trial, CS_BLOCKER_LIMIT, CS_NEVER, "%s %s, and %s %s %s%s",
                       by_default ? cs_trial_worded(trial, "its {queue} gives it") : "it asks for",
                       text_of(hearing, hearing->need), limit->label,
                       limit->kind == CS_LIMIT_LEAST ? "wants at least" : "allows",
                       text_of(hearing, limit->most), refused ? ", so it would be refused" : ""),
        "a quota", cs_whole_need(limit->is_fraction, hearing->need),
        cs_whole_supply(limit->is_fraction, limit->most));
}

static const char *first_to_end(const struct hearing *hearing)
{
    const struct cs_trial *trial = hearing->trial;
    const struct cs_job *job = hearing->load->first_own;
    if (!job)
        return "";
    return cs_format(trial->arena, "; of %s's jobs there, %s ends first, by %s", job->user, job->id,
                     cs_time_text(trial->arena, job->end, trial->occupancy->now));
}

static void judge_budget(const struct hearing *hearing)
{
    struct cs_trial *trial = hearing->trial;
    const struct cs_limit *limit = hearing->limit;
    bool is_free = trial->qos && trial->qos->scales_use && trial->qos->use_factor <= 0;
    int64_t left = limit->most - (is_free ? 0 : hearing->load->used);
    /* A budget of run time alone does not reckon with the running jobs. */
    int64_t promised =
        is_free || cs_equal(limit->resource, CS_JOBS) ? 0 : hearing->load->minutes_left;
    struct cs_blocker *blocker = NULL;
    if (left <= 0)
        blocker = cs_trial_block(trial, CS_BLOCKER_LIMIT, CS_ACTION,
                                 "%s is spent: %" PRId64 " of %" PRId64 " minutes", limit->label,
                                 hearing->load->used, limit->most);
    else if (limit->must_cover && hearing->need > left)
        blocker =
            cs_trial_block(trial, CS_BLOCKER_LIMIT, CS_ACTION, "it may take %s, and %s has %s left",
                           text_of(hearing, hearing->need), limit->label, text_of(hearing, left));
    else if (limit->must_cover && cs_sum(hearing->need, promised) > left)
        blocker =
            cs_trial_block(trial, CS_BLOCKER_LIMIT, CS_WAIT,
                           "it may take %s, and %s has %s left, of which running jobs may take %s",
                           text_of(hearing, hearing->need), limit->label, text_of(hearing, left),
                           text_of(hearing, promised));
    else if (!is_free && cs_sum(hearing->need, promised) > left)
        cs_names_add_once(trial->arena, &trial->match.caveats,
                          cs_format(trial->arena,
                                    "%s has %s left, and the job is killed if they run out.",
                                    limit->label, text_of(hearing, left)));
    if (blocker)
        cs_blocker_quantify(blocker, "an allocation", hearing->need, CS_MAX(left - promised, 0));
}

static void judge_use(const struct hearing *hearing)
{
    struct cs_trial *trial = hearing->trial;
    const struct cs_limit *limit = hearing->limit;
    int64_t used = hearing->load->used;
    bool refused = limit->kind == CS_LIMIT_SUBMITTED;
    if (cs_sum(used, hearing->need) <= limit->most)
        return;
    trial->match.over_limit = trial->match.over_limit || refused;
    trial->match.queue_is_full |= refused && limit->queues.count;
    cs_blocker_quantify(cs_trial_block(trial, CS_BLOCKER_LIMIT, refused ? CS_NEVER : CS_WAIT,
                                       "%s allows %s, with %s in use, and it needs %s more%s%s",
                                       limit->label, text_of(hearing, limit->most),
                                       text_of(hearing, used), text_of(hearing, hearing->need),
                                       refused ? ", so it would be refused for now" : "",
                                       first_to_end(hearing)),
                        "a quota", cs_whole_need(limit->is_fraction, hearing->need),
                        cs_whole_supply(limit->is_fraction, CS_MAX(limit->most - used, 0)));
}

void cs_trial_judge_limit(struct cs_trial *trial, const struct cs_limit *limit, int64_t need,
                          const struct cs_limit_load *load)
{
    const struct hearing hearing = {trial, limit, need_in_units(trial, limit, need), load};
    bool is_budget = limit->kind == CS_LIMIT_BUDGET;
    bool by_itself = limit->kind == CS_LIMIT_LEAST
                         ? hearing.need < limit->most
                         : hearing.need > limit->most && (!is_budget || refuses_excess(trial));
    bool is_far = load->at_most >= 0 && cs_sum(load->at_most, hearing.need) <= limit->most;
    if (limit->most >= 0 && by_itself)
        rule_out(&hearing);
    else if (limit->most < 0 || (load->used < 0 && !is_far))
        cs_trial_block(trial, CS_BLOCKER_UNKNOWN, CS_UNSURE, "the room left in %s is not known",
                       limit->label);
    else if (load->used >= 0 && is_budget)
        judge_budget(&hearing);
    else if (load->used >= 0 && cs_limit_has_use(limit))
        judge_use(&hearing);
}
