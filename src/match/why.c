/* Joins what holds a job itself back with what the matcher finds for its request. */
#include <inttypes.h>

#include "clusterstat/base/hostlist.h"
#include "clusterstat/base/text.h"
#include "explain.h"

enum {
    ADVISED_CAUSES = 20,
    /* For more than MANY_JOBS, only so many requests are matched against every host, or the cost
     * would be the product of the user's jobs and the cluster's hosts. Up to as many more are
     * matched if a few hosts suggest that they cannot run. */
    MANY_JOBS = 1000,
    FULLY_MATCHED = 200,
    LONGEST_CHAIN = 16 /* of dependencies */
};

/* Shared by the jobs of one owner and request that no plan tells apart. */
struct judgement {
    struct cs_applicant applicant;
    struct cs_match match;
    const struct cs_jobs_ahead *jobs_ahead;
};

struct explainer {
    struct cs_arena *arena;
    const struct cs_occupancy *occupancy;
    const struct cs_job_details *details;
    cs_viewer_finder *find_viewer;
    struct cs_matcher *matcher;
    struct cs_job_refs asked; /* those that wait */
    struct cs_queue_order *order;
    size_t fully_matched;
    struct cs_map credentials, judgements, causes, listed, detailed;
};

static const struct cs_credentials *credentials_of(struct explainer *explainer, const char *user)
{
    if (!user || cs_equal(user, explainer->occupancy->credentials.viewer.name))
        return &explainer->occupancy->credentials;
    void **slot = cs_map_slot(explainer->arena, &explainer->credentials, user);
    if (!*slot) {
        struct cs_viewer viewer = explainer->find_viewer
                                      ? explainer->find_viewer(explainer->arena, user)
                                      : (struct cs_viewer){.name = user};
        struct cs_credentials *credentials = *slot =
            CS_NEW(explainer->arena, struct cs_credentials, 1);
        *credentials = cs_credentials_of(explainer->arena, &explainer->occupancy->index, &viewer);
    }
    return *slot;
}

static struct cs_blocker unexamined = {
    .kind = CS_BLOCKER_UNKNOWN,
    .verdict = CS_UNSURE,
    .text = "it is one of too many different requests to examine; ask for it by its id"};

static struct cs_blocker can_run = {.kind = CS_BLOCKER_UNKNOWN,
                                    .verdict = CS_UNSURE,
                                    .text = "it can run, and is one of too many different requests "
                                            "to examine further; ask for it by its id"};

/* Past the bound, a few hosts show that a request can run, and the scheduler says why it waits. */
static struct cs_match match_within_bound(struct explainer *explainer,
                                          struct cs_applicant applicant)
{
    const struct cs_request *request = applicant.job->request;
    if (explainer->asked.count > MANY_JOBS && explainer->fully_matched >= FULLY_MATCHED) {
        struct cs_applicant brief = applicant;
        brief.brief = brief.few_hosts = true;
        struct cs_arena *scratch = cs_arena_new();
        struct cs_match match = cs_match_request(explainer->matcher, scratch, &brief, request);
        bool runs =
            match.verdict < CS_ACTION && !match.unknown_reason && !request->unevaluated.count;
        cs_arena_free(scratch);
        if (match.verdict < CS_ACTION || explainer->fully_matched >= 2 * (size_t)FULLY_MATCHED)
            return (struct cs_match){.verdict = CS_UNSURE,
                                     .blockers = {runs ? &can_run : &unexamined, 1}};
    }
    explainer->fully_matched++;
    return cs_match_in_line(explainer->matcher, explainer->arena, &applicant, request);
}

static struct judgement *judge(struct explainer *explainer, const struct cs_job *job,
                               const struct cs_job_detail *detail)
{
    bool runnable = detail && detail->runnable;
    const struct cs_ruling *ruling = detail ? detail->ruling : NULL;
    struct cs_arena *arena = explainer->arena;
    size_t outranked = 0;
    CS_EACH (id, explainer->details->reserving) {
        const struct cs_job *reserving = cs_map_get(&explainer->listed, *id);
        outranked += reserving && reserving->priority > job->priority;
    }
    bool planned = job->start > explainer->occupancy->now || job->shares.count;
    const char *key =
        cs_format(arena, "%p %p %zu %d %s\n%s", (const void *)job->request, (const void *)ruling,
                  outranked, runnable, planned ? job->id : "", job->user ? job->user : "");
    struct judgement *judgement = cs_map_get(&explainer->judgements, key);
    if (!judgement) {
        judgement = CS_NEW(arena, struct judgement, 1);
        judgement->applicant =
            (struct cs_applicant){.credentials = credentials_of(explainer, job->user),
                                  .job = job,
                                  .runnable = runnable,
                                  .ruling = ruling};
        judgement->match = match_within_bound(explainer, judgement->applicant);
        if (explainer->fully_matched < FULLY_MATCHED)
            cs_name_way_out(explainer->matcher, &judgement->applicant, &judgement->match);
        cs_map_put(arena, &explainer->judgements, key, judgement);
    }
    return judgement;
}

/* A reserving job takes the hosts on which it first has room or, if we cannot tell, any of its. */
static void infer_plans(struct explainer *explainer)
{
    CS_EACH (id, explainer->details->reserving) {
        const struct cs_job *job = cs_map_get(&explainer->listed, *id);
        if (!job || job->state != CS_JOB_PENDING || job->ineligible)
            continue;
        struct cs_applicant applicant = {.credentials = credentials_of(explainer, job->user),
                                         .job = job};
        struct cs_match match =
            cs_match_request(explainer->matcher, explainer->arena, &applicant, job->request);
        struct cs_claim claim = {
            .at = match.room_at, .cores = CS_UNLIMITED, .job = job, .inferred = true};
        struct cs_host_uses hosts = match.room_at ? match.room_on : match.could_hold;
        CS_EACH (use, hosts)
            *CS_PUSH(explainer->arena,
                     explainer->matcher->claims[*use - explainer->occupancy->hosts.at]) = claim;
    }
}

static void block(struct explainer *explainer, struct cs_blockers *blockers,
                  enum cs_blocker_kind kind, enum cs_verdict verdict, const char *text)
{
    cs_blockers_add(explainer->arena, blockers,
                    (struct cs_blocker){.kind = kind, .verdict = verdict, .text = text});
}

/* All but its dependencies and the scheduler's reason. */
static void add_own_blockers(struct explainer *explainer, const struct cs_job_detail *detail,
                             struct cs_blockers *blockers)
{
    struct cs_arena *arena = explainer->arena;
    int64_t now = explainer->occupancy->now;
    if (detail->error)
        block(explainer, blockers, CS_BLOCKER_ERROR, CS_ACTION,
              cs_format(arena, "it is in an error state (%s)", detail->error));
    if (detail->held_by_admin)
        block(explainer, blockers, CS_BLOCKER_HOLD, CS_ACTION,
              "an administrator holds it, and only one can release it");
    if (detail->held_by_owner)
        block(explainer, blockers, CS_BLOCKER_HOLD, CS_ACTION, "its owner holds it");
    if (detail->not_before > now)
        block(explainer, blockers, CS_BLOCKER_BEGIN_TIME, CS_WAIT,
              cs_format(arena, "it may not start before %s",
                        cs_time_text(arena, detail->not_before, now)));
    if (detail->array_limit > 0 && detail->array_running >= detail->array_limit) {
        struct cs_blocker blocker = {
            .kind = CS_BLOCKER_ARRAY_LIMIT,
            .verdict = CS_WAIT,
            .text =
                cs_format(arena, "its array may run %s at once, and runs %" PRId64,
                          cs_counted(arena, detail->array_limit, "task"), detail->array_running)};
        cs_blocker_quantify(&blocker, "its other tasks", 1, 0);
        cs_blockers_add(arena, blockers, blocker);
    }
}

/* What most keeps back a job that waits for no other. */
static struct cs_blocker main_blocker(struct explainer *explainer, const struct cs_job *job,
                                      const struct cs_job_detail *detail)
{
    struct cs_blockers blockers = {0};
    if (detail && detail->hint.text && (detail->hint_is_proof || detail->hint_is_specific))
        cs_blockers_add(explainer->arena, &blockers, detail->hint);
    if (detail)
        add_own_blockers(explainer, detail, &blockers);
    else if (job->ineligible)
        block(explainer, &blockers, CS_BLOCKER_UNKNOWN, CS_WAIT,
              job->reason ? job->reason : "it is not eligible to start");
    const struct cs_match *match = &judge(explainer, job, detail)->match;
    if (match->verdict > CS_UNSURE)
        cs_blockers_add(explainer->arena, &blockers, match->blockers.at[0]);
    return blockers.count ? blockers.at[0]
                          : (struct cs_blocker){.verdict = CS_WAIT, .text = "it has yet to start"};
}

/* Follows the chain to the job that is really stuck. */
static struct cs_blocker dependency_blocker(struct explainer *explainer,
                                            const struct cs_dependency *dependency)
{
    struct cs_arena *arena = explainer->arena;
    struct cs_blocker blocker = {
        .kind = CS_BLOCKER_DEPENDENCY, .verdict = CS_WAIT, .text = "it", .topic = "another job"};
    struct cs_names passed = {0};
    for (int depth = 0; depth < LONGEST_CHAIN; depth++) {
        if (dependency->job && cs_names_has(passed, dependency->job)) {
            blocker.text = cs_format(arena, "%s, so these jobs wait for each other", blocker.text);
            blocker.verdict = CS_ACTION;
            break;
        }
        cs_names_add(arena, &passed, dependency->job);
        const char *condition =
            dependency->condition ? cs_format(arena, " (%s)", dependency->condition) : "";
        blocker.text = cs_format(arena, "%s%s depends on %s%s%s", blocker.text,
                                 depth ? ", which" : "", dependency->job ? "job " : "other jobs",
                                 dependency->job ? dependency->job : "", condition);
        if (dependency->failed) {
            blocker.text = cs_format(arena, "%s, and that can no longer be met", blocker.text);
            blocker.verdict = depth ? CS_ACTION : CS_NEVER;
            break;
        }
        const struct cs_job_detail *detail = cs_map_get(&explainer->detailed, dependency->job);
        const struct cs_job *job =
            detail ? &detail->job : cs_map_get(&explainer->listed, dependency->job);
        if (job && job->state == CS_JOB_PENDING && detail && (dependency = cs_awaited(detail)) &&
            !detail->held_by_owner && !detail->held_by_admin && !detail->error)
            continue;
        if (job && job->state == CS_JOB_PENDING) {
            struct cs_blocker root = main_blocker(explainer, job, detail);
            blocker.verdict = root.verdict >= CS_ACTION ? CS_ACTION : CS_WAIT;
            blocker.text =
                cs_format(arena, "%s, which %s: %s", blocker.text,
                          root.verdict >= CS_ACTION ? "is stuck" : "waits too", root.text);
        } else if (job && job->state != CS_JOB_OTHER) {
            blocker.text = cs_format(
                arena, "%s, which is %s%s%s", blocker.text, cs_job_state_name(job->state),
                job->end ? " until " : "",
                job->end ? cs_format(arena, "%s at the latest",
                                     cs_time_text(arena, job->end, explainer->occupancy->now))
                         : "");
        }
        break;
    }
    return blocker;
}

static const char *summary_of(struct cs_arena *arena, const struct cs_explanation *explanation)
{
    const struct cs_blocker *first = explanation->blockers.at;
    const char *id = explanation->detail->job.id, *guess = first->inferred ? "probably " : "";
    if (explanation->verdict == CS_NEVER)
        return cs_format(arena, "Job %s can %snever run as submitted: %s.", id, guess, first->text);
    if (explanation->verdict == CS_ACTION)
        return cs_format(arena, "Job %s will %snot start by itself: %s.", id, guess, first->text);
    if (explanation->verdict == CS_UNSURE)
        return cs_format(arena, "Job %s is waiting, and why is not certain: %s.", id, first->text);
    return cs_format(arena, "Job %s is %swaiting%s%s: %s.", id, guess, first->topic ? " for " : "",
                     first->topic ? first->topic : "", first->text);
}

static void count_jobs_ahead(struct explainer *explainer, struct judgement *judgement,
                             struct cs_explanation *explanation)
{
    explanation->jobs_ahead = CS_UNKNOWN;
    if (!cs_jobs_visible(explainer->occupancy->snapshot, NULL) ||
        explainer->occupancy->snapshot->config.queue_rules_hidden ||
        !judgement->match.could_hold.count)
        return;
    if (!explainer->order)
        explainer->order = cs_queue_order_of(explainer->matcher, explainer->asked);
    if (!judgement->jobs_ahead)
        judgement->jobs_ahead = cs_jobs_ahead_on(explainer->order, &judgement->match);
    if (judgement->jobs_ahead)
        cs_count_jobs_ahead(explainer->arena, judgement->jobs_ahead, explanation);
}

static void find_start(const struct explainer *explainer, struct cs_explanation *explanation)
{
    const struct cs_job_detail *detail = explanation->detail;
    int64_t now = explainer->occupancy->now;
    if (explanation->verdict >= CS_ACTION)
        return;
    explanation->start_is_schedulers = detail->job.start > now;
    explanation->start =
        explanation->start_is_schedulers ? detail->job.start : explanation->match->room_at;
    /* Room is no start for a job that waits for more than room. */
    CS_EACH (blocker, explanation->blockers)
        if (!explanation->start_is_schedulers && blocker->kind != CS_BLOCKER_RESOURCES &&
            blocker->kind != CS_BLOCKER_RESERVATION)
            explanation->start = 0;
}

/* Nobody is preempted for a job that could not start in their place. */
static void find_preemption(const struct explainer *explainer, struct cs_explanation *explanation)
{
    const struct cs_job_detail *detail = explanation->detail;
    if (!explanation->match->reclaim.hosts.count || detail->job.submitted <= 0)
        return;
    CS_EACH (blocker, explanation->blockers)
        if (blocker->kind < CS_BLOCKER_RESERVATION)
            return;
    explanation->preemption_due = CS_MAX(detail->job.submitted, detail->not_before) +
                                  explainer->occupancy->policy->rules->preempt_after;
}

static void advise(struct explainer *explainer, const struct judgement *judgement,
                   bool is_explained, struct cs_explanation *explanation)
{
    struct cs_arena *arena = explainer->arena;
    const struct cs_job_detail *detail = explanation->detail;
    const struct cs_dependency *dependency = cs_awaited(detail);
    if (detail->error)
        cs_names_add(arena, &explanation->hints,
                     "Mend the cause of the error, then clear the error state or submit again.");
    if (detail->is_component) {
        cs_names_add(arena, &explanation->hints, "It starts only when all of its components can.");
        return;
    }
    if (judgement->applicant.credentials != &explainer->occupancy->credentials) {
        const char *words[] = {"--as", detail->job.user};
        cs_names_add(arena, &explanation->hints,
                     cs_format(arena, "Only its owner can change it; %s shows how.",
                               cs_shell_command(arena, (struct cs_names){words, 2})));
        return;
    }
    if (detail->error || detail->held_by_admin || (dependency && !dependency->failed) ||
        !is_explained || (detail->array_limit > 0 && detail->array_running >= detail->array_limit))
        return;
    unsigned first = (detail->held_by_owner ? CS_CHANGE_RELEASE : 0) |
                     (dependency ? CS_CHANGE_DROP_DEPENDENCY : 0) |
                     (detail->not_before > explainer->occupancy->now ? CS_CHANGE_START_NOW : 0);
    cs_find_advice(explainer->matcher, judgement->applicant, first, explanation);
}

static void explain_pending(struct explainer *explainer, struct cs_explanation *explanation)
{
    static const char *const verdicts[] = {[CS_NOW] = "wait",
                                           [CS_UNSURE] = "unknown",
                                           [CS_WAIT] = "wait",
                                           [CS_ACTION] = "action",
                                           [CS_NEVER] = "never"};
    struct cs_arena *arena = explainer->arena;
    const struct cs_job_detail *detail = explanation->detail;
    struct judgement *judgement = judge(explainer, &detail->job, detail);
    const struct cs_match *match = explanation->match = &judgement->match;
    struct cs_blockers *blockers = &explanation->blockers;
    count_jobs_ahead(explainer, judgement, explanation);

    add_own_blockers(explainer, detail, blockers);
    CS_EACH (dependency, detail->dependencies)
        if (blockers->count < LONGEST_CHAIN &&
            (!detail->any_dependency || dependency == cs_awaited(detail)))
            cs_blockers_add(arena, blockers, dependency_blocker(explainer, dependency));
    bool is_explained = cs_weigh_reason(arena, explainer->occupancy, explanation,
                                        match->blockers.at != &unexamined);
    if (blockers->count > 1 && match->blockers.at == &can_run)
        blockers->count--;

    explanation->verdict = blockers->at[0].verdict;
    if (explanation->verdict >= CS_ACTION) { /* it stands in no line */
        explanation->jobs_ahead = CS_UNKNOWN;
        explanation->first_ahead.count = 0;
        explanation->ahead_by_tier = NULL;
    }
    explanation->verdict_name = verdicts[explanation->verdict];
    explanation->summary = summary_of(arena, explanation);
    if (blockers->at[0].kind == CS_BLOCKER_PRIORITY ||
        (blockers->at[0].kind == CS_BLOCKER_RESOURCES && explanation->jobs_ahead > 0))
        explanation->priority = detail->priority;
    find_start(explainer, explanation);
    find_preemption(explainer, explanation);

    struct cs_names texts = {0};
    /* The number of jobs ahead differs for each job, and makes no cause of its own. */
    CS_EACH (blocker, *blockers)
        cs_names_add(arena, &texts,
                     blocker->topic == cs_turn_topic ? cs_turn_topic : blocker->text);
    cs_names_add(arena, &texts, detail->past ? detail->past : "");
    cs_names_add(arena, &texts, match->queue ? match->queue->queue->name : "");
    void **slot = cs_map_slot(arena, &explainer->causes, cs_names_join(arena, texts, "\n"));
    if (!*slot) {
        *(size_t *)(*slot = CS_NEW(arena, size_t, 1)) = explainer->causes.count;
        explanation->cause = explainer->causes.count;
        if (explanation->cause <= ADVISED_CAUSES)
            advise(explainer, judgement, is_explained, explanation);
        return;
    }
    explanation->cause = *(size_t *)*slot;
}

static const char *whereabouts(const struct explainer *explainer,
                               const struct cs_job_detail *detail)
{
    struct cs_arena *arena = explainer->arena;
    const struct cs_job *job = &detail->job;
    if (detail->outcome)
        return cs_format(arena, "Job %s has ended: %s.", job->id, detail->outcome);
    struct cs_names hosts = {0};
    CS_EACH (share, job->shares) {
        const struct cs_host_use *use = cs_occupancy_host(explainer->occupancy, share->host);
        cs_names_add(arena, &hosts, use ? use->host->short_name : share->host);
    }
    const char *state = job->state == CS_JOB_OTHER && job->state_text
                            ? job->state_text
                            : cs_job_state_name(job->state);
    return cs_format(arena, "Job %s is %s%s%.400s%s%s%s.", job->id, state,
                     hosts.count ? " on " : "", cs_hostlist_brief(arena, hosts),
                     job->hosts_partial ? " and perhaps others" : "", job->start ? ", since " : "",
                     job->start ? cs_time_text(arena, job->start, explainer->occupancy->now) : "");
}

/* An array's id leads to a row of it that waits, if there is one. */
static void index_job(struct cs_arena *arena, struct cs_map *index, const struct cs_job *job,
                      const void *value)
{
    cs_map_put(arena, index, job->id, value);
    if (job->array_id && (job->state == CS_JOB_PENDING || !cs_map_get(index, job->array_id)))
        cs_map_put(arena, index, job->array_id, value);
}

/* Indexes only the rows that may be looked for, since there can be half a million. */
static void index_listed(struct explainer *explainer)
{
    struct cs_arena *arena = explainer->arena;
    struct cs_map wanted = {0};
    CS_EACH (id, explainer->details->reserving)
        cs_map_put(arena, &wanted, *id, *id);
    CS_EACH (detail, explainer->details->jobs) {
        cs_map_put(arena, &wanted, detail->job.id, detail);
        CS_EACH (dependency, detail->dependencies)
            if (dependency->job)
                cs_map_put(arena, &wanted, dependency->job, dependency);
    }
    const struct cs_jobs_part *part = &explainer->occupancy->snapshot->jobs;
    CS_EACH (job, part->jobs) {
        if (cs_map_get(&wanted, job->id) || cs_map_get(&wanted, job->array_id))
            index_job(arena, &explainer->listed, job, job);
    }
}

struct cs_explanations cs_explain(struct cs_arena *arena, const struct cs_occupancy *occupancy,
                                  const struct cs_job_details *details,
                                  cs_viewer_finder *find_viewer)
{
    struct explainer explainer = {.arena = arena,
                                  .occupancy = occupancy,
                                  .details = details,
                                  .find_viewer = find_viewer,
                                  .matcher = cs_matcher_new(arena, occupancy)};
    index_listed(&explainer);
    CS_EACH (detail, details->jobs)
        index_job(arena, &explainer.detailed, &detail->job, detail);
    infer_plans(&explainer);

    struct cs_explanations explanations = {0};
    CS_EACH (detail, details->jobs) {
        if (!detail->asked)
            continue;
        struct cs_explanation *explanation = CS_PUSH(arena, explanations);
        const struct cs_job *listed = cs_map_get(&explainer.listed, detail->job.id);
        *explanation = (struct cs_explanation){
            .detail = detail,
            .verdict_name = "not_pending",
            .jobs_ahead = CS_UNKNOWN,
            .listed = listed && listed->state == CS_JOB_PENDING ? listed : NULL};
        if (detail->job.state == CS_JOB_PENDING)
            *CS_PUSH(arena, explainer.asked) = cs_job_in_line(explanation);
    }
    CS_EACH (explanation, explanations) {
        const struct cs_job_detail *detail = explanation->detail;
        if (detail->job.state == CS_JOB_PENDING)
            explain_pending(&explainer, explanation);
        else
            explanation->summary = whereabouts(&explainer, detail);
        if (detail->past)
            explanation->summary = cs_format(arena, "%s %s", explanation->summary, detail->past);
    }
    return explanations;
}
