/* Plays the scheduler's next pass over the jobs that are ahead of one: which of them start, and
 * which hosts are kept for the others. Where the scheduler has published its plan for a job, that
 * is used. It has none for new jobs and for an array's later tasks, and it is out of date as soon
 * as a job has ended. */
#include "clusterstat/base/text.h"
#include "line.h"

enum {
    MOST_WORK = 100000, /* hosts looked at; past that, only the published plans are used */
    MOST_STARTS = 1000, /* tasks of one array */
    MOST_STEPS = 64     /* in the search for one job's time */
};

/* Bookings are only added, so none of these turns false again. */
struct known_request {
    bool lacks_room; /* now */
    bool has_no_plan;
    bool is_passed_over; /* it waits without stopping the line */
};

/* Among equals the list's order stands in for the ids, which are slow to compare. */
static int by_turn(const void *left, const void *right)
{
    const struct cs_turn *a = left, *b = right;
    if (a->queue == b->queue && a->priority == b->priority && a->submitted == b->submitted)
        return a->job < b->job ? -1 : 1;
    return cs_turn_compare(a, b);
}

/* A job in a reservation keeps to hosts that others cannot have. */
static struct cs_line *new_line(struct cs_arena *arena, const struct cs_occupancy *occupancy)
{
    struct cs_line *line = CS_NEW(arena, struct cs_line, 1);
    line->tested.arena = line->requests.arena = arena;
    line->work_left = MOST_WORK;
    line->bookings = cs_alloc(arena, occupancy->hosts.count, sizeof *line->bookings);
    line->first_waiting = CS_NEW(arena, const struct cs_turn *, occupancy->queues.count);
    line->queue_plans = CS_NEW(arena, int64_t, occupancy->queues.count);
    CS_EACH (job, occupancy->snapshot->jobs.jobs) {
        if (job->state != CS_JOB_PENDING || job->ineligible || job->request->reservation)
            continue;
        CS_EACH (name, job->request->queues) {
            const struct cs_queue *queue = cs_index_queue(&occupancy->index, *name);
            if (queue && queue->dispatching)
                *CS_PUSH_MOVING(arena, line->turns) =
                    (struct cs_turn){job,
                                     queue,
                                     job->user,
                                     job->request->account,
                                     job->priority,
                                     job->submitted,
                                     job->request->queues.count > 1};
        }
    }
    CS_SORT(line->turns, by_turn);
    return line;
}

static size_t host_number(const struct cs_matcher *matcher, const struct cs_host_use *use)
{
    return (size_t)(use - matcher->occupancy->hosts.at);
}

static void book(struct cs_matcher *matcher, const struct cs_host_use *use,
                 struct cs_booking booking)
{
    *CS_PUSH(matcher->arena, matcher->line->bookings[host_number(matcher, use)]) = booking;
}

static struct cs_booking booking_for(const struct cs_matcher *matcher, const struct cs_turn *turn,
                                     int64_t start, int64_t time)
{
    int64_t step = CS_MAX(matcher->occupancy->snapshot->config.scheduling.resolution, 1);
    return (struct cs_booking){
        turn, start / step * step, cs_sum(start, time) / step * step, false, {0}};
}

static void start_chosen(const struct cs_trial *trial, const struct cs_turn *turn)
{
    const struct cs_request *request = trial->request;
    const struct cs_shape *shape = &trial->shape;
    int64_t now = trial->occupancy->now, hosts = (int64_t)trial->chosen.count;
    CS_EACH (each, trial->chosen) {
        const struct cs_host *host = (*each)->use->host;
        int64_t tasks = (*each)->given;
        struct cs_held held = {
            request->exclusive ? CS_UNLIMITED : cs_cores_on(shape, host, tasks),
            request->memory_per == CS_PER_JOB
                ? request->memory / hosts
                : cs_amount_on(shape, host, request->memory, request->memory_per, tasks),
            request->gpus_per == CS_PER_JOB
                ? (request->gpus + hosts - 1) / hosts
                : cs_amount_on(shape, host, request->gpus, request->gpus_per, tasks),
        };
        book(trial->matcher, (*each)->use,
             (struct cs_booking){turn, now, cs_sum(now, shape->time), true, held});
    }
}

/* The first time, from `start` on, at which a host is not kept for anything for `time` seconds. */
static int64_t unbooked_from(const struct cs_matcher *matcher, const struct cs_host_use *use,
                             int64_t start, int64_t time)
{
    size_t host = host_number(matcher, use);
    for (int64_t before = -1; start != before && start != CS_UNLIMITED;) {
        before = start;
        CS_EACH (booking, matcher->line->bookings[host])
            if (!booking->starts && booking->from <= cs_sum(start, time) && booking->until > start)
                start = booking->until;
        CS_EACH (claim, matcher->claims[host]) {
            int64_t end = claim->reservation && claim->reservation->end ? claim->reservation->end
                                                                        : CS_UNLIMITED;
            if (claim->cores == CS_UNLIMITED && claim->at < cs_sum(start, time) && end > start)
                start = end;
        }
    }
    return start;
}

static struct cs_offer offer_at(const struct cs_trial *trial, const struct cs_candidate *candidate,
                                int64_t time)
{
    struct cs_supply supply = cs_trial_supply_at(trial, candidate, time);
    cs_line_take(trial, candidate, time, &supply);
    return cs_offer_least(candidate->offers[CS_STAGE_SERVICE],
                          cs_offer_of(&trial->shape, candidate, &supply, CS_ALL_DIMENSIONS));
}

/* When enough of a host's jobs have ended for so many tasks; CS_UNLIMITED if that is not known. */
static int64_t room_from(const struct cs_trial *trial, const struct cs_candidate *candidate,
                         int64_t tasks)
{
    size_t host = host_number(trial->matcher, candidate->use);
    int64_t too_soon = trial->occupancy->now, enough = CS_UNLIMITED;
    if (offer_at(trial, candidate, too_soon - 1).tasks.most >= tasks)
        return too_soon;
    size_t running = trial->matcher->host_jobs.by_host[host].count;
    for (size_t i = 0; i < running + trial->matcher->line->bookings[host].count; i++) {
        int64_t end = i < running ? trial->matcher->host_jobs.by_host[host].at[i].end
                                  : trial->matcher->line->bookings[host].at[i - running].until;
        end = CS_MAX(end, trial->occupancy->now + 1);
        if (end > too_soon && end < enough)
            *(offer_at(trial, candidate, end).tasks.most >= tasks ? &enough : &too_soon) = end;
    }
    return enough;
}

static int by_time(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

/* The fewest tasks that any of its hosts must take. */
static int64_t least_share(const struct cs_trial *trial)
{
    int64_t most = 0;
    CS_EACH (candidate, trial->candidates)
        most = CS_MAX(most, candidate->offers[CS_STAGE_SERVICE].tasks.most);
    int64_t elsewhere = cs_product(most, trial->shape.hosts_max - 1);
    return CS_MAX(trial->shape.tasks - elsewhere, 1);
}

/* The first time at which the job has room on hosts that are kept for no other, with those hosts in
 * `chosen`; 0 if there is none until `last`. Each step skips to when enough hosts could take part.
 */
static int64_t first_gap(struct cs_trial *trial, int64_t last)
{
    size_t count = trial->candidates.count;
    int64_t *ready = CS_NEW(trial->arena, int64_t, count),
            *sorted = CS_NEW(trial->arena, int64_t, count);
    int64_t share = least_share(trial), start = trial->occupancy->now + 1, step = CS_MINUTE;
    for (size_t i = 0; i < count; i++)
        ready[i] = trial->candidates.at[i].offers[CS_STAGE_SERVICE].tasks.most
                       ? room_from(trial, &trial->candidates.at[i], share)
                       : CS_UNLIMITED;
    for (int steps = 0;
         steps < MOST_STEPS && start <= last && (size_t)trial->shape.hosts_min <= count; steps++) {
        trial->matcher->line->work_left -= (int64_t)count;
        int64_t earliest = start;
        for (size_t i = 0; i < count; i++) {
            const struct cs_candidate *candidate = &trial->candidates.at[i];
            sorted[i] = ready[i] = unbooked_from(trial->matcher, candidate->use,
                                                 CS_MAX(ready[i], start), trial->time_in_line);
            earliest = candidate->required ? CS_MAX(earliest, ready[i]) : earliest;
        }
        cs_sort(sorted, count, sizeof *sorted, by_time);
        earliest = CS_MAX(earliest, sorted[trial->shape.hosts_min - 1]);
        if (earliest > start) {
            start = earliest;
            continue;
        }
        for (size_t i = 0; i < count; i++)
            trial->candidates.at[i].offers[CS_STAGE_PROBE] =
                ready[i] == start ? offer_at(trial, &trial->candidates.at[i], start)
                                  : (struct cs_offer){0};
        if (cs_trial_place(trial, CS_STAGE_PROBE, false))
            return start;
        start += step;
        step *= 2;
    }
    return 0;
}

static bool has_published_plan(const struct cs_matcher *matcher, const struct cs_turn *turn)
{
    const struct cs_job *job = turn->job;
    const struct cs_host_use *first =
        job->shares.count ? cs_occupancy_host(matcher->occupancy, job->shares.at->host) : NULL;
    if (first && job->start > 0)
        CS_EACH (instance, first->host->instances)
            if (instance->queue == cs_queue_number(&matcher->occupancy->index, turn->queue))
                return true;
    return false;
}

/* False if a job ahead has taken the place of the published plan. */
static bool book_published(struct cs_matcher *matcher, const struct cs_turn *turn, bool checked)
{
    const struct cs_job *job = turn->job;
    int64_t time = job->request->time_limit >= 0 ? job->request->time_limit : CS_UNLIMITED;
    int64_t start = CS_MAX(job->start, matcher->occupancy->now + 1);
    CS_EACH (share, job->shares) {
        const struct cs_host_use *use = cs_occupancy_host(matcher->occupancy, share->host);
        if (checked && use && unbooked_from(matcher, use, start, time) > start + CS_MINUTE)
            return false;
    }
    CS_EACH (share, job->shares) {
        const struct cs_host_use *use = cs_occupancy_host(matcher->occupancy, share->host);
        if (use)
            book(matcher, use, booking_for(matcher, turn, start, time));
    }
    return true;
}

/* Whether it has the priority, and has waited long enough, to hold up the jobs behind it. */
static bool may_hold_up(const struct cs_occupancy *occupancy, const struct cs_turn *turn)
{
    const struct cs_scheduling *scheduling = &occupancy->snapshot->config.scheduling;
    return turn->priority >= (double)scheduling->least_priority &&
           occupancy->now - turn->job->submitted >= scheduling->least_wait;
}

static bool may_have_hosts_kept(const struct cs_trial *trial, const struct cs_turn *turn)
{
    const struct cs_scheduling *scheduling = &trial->occupancy->snapshot->config.scheduling;
    int64_t plans = trial->matcher->line->queue_plans[trial->queue - trial->occupancy->queues.at];
    return trial->is_reached && trial->time_in_line > CS_MINUTE &&
           may_hold_up(trial->occupancy, turn) &&
           (!scheduling->queue_plans || plans < scheduling->queue_plans);
}

/* Starts as many of the job's copies as have room, and gives the number that are left. */
static int64_t start_copies(struct cs_trial *trial, const struct cs_turn *turn,
                            struct known_request *known)
{
    struct cs_line *line = trial->matcher->line;
    int64_t left = CS_MIN(turn->job->copies, MOST_STARTS);
    for (; left && !known->lacks_room && line->work_left > 0; left--) {
        line->work_left -= (int64_t)trial->candidates.count;
        if (cs_trial_first_failing_stage(trial) != CS_STAGE_ALLOWED) {
            known->lacks_room = trial->is_reached;
            break;
        }
        start_chosen(trial, turn);
    }
    return left;
}

static void keep_hosts(struct cs_trial *trial, const struct cs_turn *turn,
                       struct known_request *known, int64_t copies)
{
    struct cs_matcher *matcher = trial->matcher;
    const struct cs_scheduling *scheduling = &trial->occupancy->snapshot->config.scheduling;
    bool is_published =
        copies == CS_MIN(turn->job->copies, MOST_STARTS) && has_published_plan(matcher, turn);
    for (int64_t copy = 0; copy < CS_MIN(copies, CS_MAX(scheduling->array_depth, 1)); copy++) {
        if (copy && !cs_line_reaches(matcher, turn, true))
            return;
        if (copy || !is_published || !book_published(matcher, turn, true)) {
            if (known->has_no_plan || matcher->line->work_left <= 0 ||
                !may_have_hosts_kept(trial, turn))
                return;
            int64_t start = first_gap(trial, trial->occupancy->now + scheduling->window);
            known->has_no_plan = !start;
            if (!start)
                return;
            CS_EACH (each, trial->chosen)
                book(matcher, (*each)->use, booking_for(matcher, turn, start, trial->time_in_line));
        }
        matcher->line->queue_plans[trial->queue - trial->occupancy->queues.at]++;
    }
}

/* Only a job that waits for busy hosts stops the line. One that could not start even on idle ones,
 * because they are closed or it would run into a reservation, is passed over. */
static bool waits_for_busy_hosts(struct cs_trial *trial)
{
    int64_t end = cs_sum(trial->occupancy->now, trial->shape.time);
    CS_EACH (candidate, trial->candidates) {
        candidate->offers[CS_STAGE_PROBE] = candidate->offers[CS_STAGE_REOPENS];
        CS_EACH (claim, trial->matcher->claims[host_number(trial->matcher, candidate->use)])
            if (claim->reservation && claim->cores == CS_UNLIMITED && claim->at < end &&
                cs_trial_yields_to(trial, claim->reservation))
                candidate->offers[CS_STAGE_PROBE] = (struct cs_offer){0};
    }
    return cs_trial_place(trial, CS_STAGE_PROBE, false);
}

static struct known_request *known_of(struct cs_line *line, const struct cs_turn *turn)
{
    cs_pool_key_number(&line->requests, (uintptr_t)turn->job->request);
    cs_pool_key(&line->requests, turn->queue->name);
    struct known_request *known = cs_pool_find(&line->requests);
    if (!known)
        cs_pool_keep(&line->requests,
                     known = CS_NEW(line->requests.arena, struct known_request, 1));
    return known;
}

/* Limits are left out: the scheduler's reason has taken a job that is at one out of the line. */
static void plan_job(struct cs_matcher *matcher, struct cs_arena *scratch,
                     const struct cs_turn *turn, bool is_reached)
{
    const struct cs_occupancy *occupancy = matcher->occupancy;
    const struct cs_job *job = turn->job;
    size_t queue = cs_queue_number(&occupancy->index, turn->queue);
    struct cs_credentials credentials = occupancy->credentials;
    credentials.viewer = (struct cs_viewer){.name = job->user};
    /* The job list may not tell a job's most nodes. One that could spread would not be waiting. */
    struct cs_request request = *job->request;
    if (!request.nodes_max && job->nodes > 0)
        request.nodes_max = CS_MAX(job->nodes, request.nodes);
    struct cs_trial trial = {
        .matcher = matcher,
        .arena = scratch,
        .occupancy = occupancy,
        .applicant = &(struct cs_applicant){.credentials = &credentials,
                                            .job = job,
                                            .runnable = true,
                                            .brief = true,
                                            .plans = true},
        .request = &request,
        .queue = &occupancy->queues.at[queue],
        .association = &(struct cs_association){.account = request.account, .qos = request.qos},
    };
    struct cs_line *line = matcher->line;
    struct known_request *known = known_of(line, turn);
    int64_t left = job->copies;
    if (known->is_passed_over && !is_reached)
        return;
    if (line->work_left <= 0 || (known->lacks_room && known->has_no_plan)) {
        if (has_published_plan(matcher, turn))
            book_published(matcher, turn, false);
    } else {
        line->work_left -= (int64_t)matcher->members[queue].count;
        if (!cs_trial_begin(&trial))
            return;
        trial.is_reached = is_reached;
        left = start_copies(&trial, turn, known);
        if (left) {
            cs_trial_first_failing_stage(&trial);
            known->is_passed_over = !waits_for_busy_hosts(&trial);
        }
        if (left && is_reached)
            keep_hosts(&trial, turn, known, left);
        /* It may ask for more than the job list tells, and then its published plan still holds. */
        if (!left && has_published_plan(matcher, turn))
            book_published(matcher, turn, true);
    }
    if (!left)
        cs_map_put(matcher->arena, &line->started, job->id, job);
    else if (!known->is_passed_over && may_hold_up(occupancy, turn) && !line->first_waiting[queue])
        line->first_waiting[queue] = turn;
}

/* False if the plan had got that far already. */
static bool plan_up_to(struct cs_matcher *matcher, const struct cs_turn *own)
{
    if (!matcher->line)
        matcher->line = new_line(matcher->arena, matcher->occupancy);
    struct cs_line *line = matcher->line;
    size_t before = line->planned;
    for (; line->planned < line->turns.count; line->planned++) {
        const struct cs_turn *turn = &line->turns.at[line->planned];
        if (cs_turn_compare(turn, own) >= 0)
            break;
        if (turn->has_others && cs_map_get(&line->started, turn->job->id))
            continue;
        bool is_reached = cs_line_reaches(matcher, turn, true);
        if (!is_reached &&
            line->first_waiting[cs_queue_number(&matcher->occupancy->index, turn->queue)])
            continue;
        struct cs_arena *scratch = cs_arena_new();
        plan_job(matcher, scratch, turn, is_reached);
        cs_arena_free(scratch);
    }
    return line->planned > before;
}

struct cs_match cs_match_in_line(struct cs_matcher *matcher, struct cs_arena *arena,
                                 const struct cs_applicant *applicant,
                                 const struct cs_request *request)
{
    /* The plan changes only a verdict that may be `now`. A job's explanation also counts the hosts
     * that it leaves, which must not depend on how far other matches happened to take it. */
    bool is_explained = applicant->job && !applicant->brief;
    struct cs_match match;
    do
        match = cs_match_parts(matcher, arena, applicant, request);
    while ((is_explained || match.verdict <= CS_UNSURE) && match.turn &&
           plan_up_to(matcher, match.turn));
    return match;
}
