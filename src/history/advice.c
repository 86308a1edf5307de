#include "clusterstat/history/advice.h"

#include <string.h>

#include "clusterstat/base/scan.h"
#include "clusterstat/base/text.h"
#include "clusterstat/model/whole_job.h"
#include "clusterstat/model/words.h"

enum {
    ENOUGH = 5,             /* past jobs, for any number to be advised */
    ENOUGH_TO_SHORTEN = 20, /* a time limit; with fewer, the back-test kills too many jobs */
    TIME_MARGIN = 30 * CS_MINUTE
};

/* A job that was started by one of these is named after it, whatever it runs. */
static const char launchers[] =
    "sh bash csh tcsh ksh zsh env python python2 python3 perl R Rscript julia java matlab mpirun "
    "mpiexec singularity apptainer";

/* What the jobs of one kind have used of one resource. */
struct evidence {
    int64_t completed, least, most; /* of those that completed, and that the job is like */
    int64_t needed;                 /* the most that any has used, however it ended */
    int64_t killed, killed_at;      /* for want of it, and the highest limit; 0 if none is known */
    bool is_sampled;
    bool is_incomplete; /* a job may have needed more than its figure */
};

struct adviser {
    struct cs_arena *arena;
    const struct cs_advice_question *question;
    const struct cs_life *job;
    struct cs_lives past;
    struct cs_life_advices advices;
    int64_t memory; /* that is advised; 0: none is */
};

static bool is_of_kind(const struct cs_life *past, const struct cs_life *job)
{
    return (job->name && cs_equal(past->name, job->name)) ||
           (job->script && cs_equal(past->script, job->script));
}

/* Whether unrelated jobs get this name, or this script, without their user's doing. */
static bool is_generic(const char *name, const struct cs_life_ops *life_ops)
{
    const char *last = strrchr(name, '/') ? strrchr(name, '/') + 1 : name;
    return !*name || cs_is_one_of(name, life_ops->default_names) || cs_is_one_of(last, launchers);
}

/* A job that did not complete may have lacked what its figures do not show. */
static bool may_do_with_less(const struct cs_life *job)
{
    return job->ending == CS_NOT_ENDED || job->ending == CS_ENDED_COMPLETED;
}

static bool is_finite(int64_t amount)
{
    return amount > 0 && amount != CS_UNLIMITED;
}

static int64_t round_up(int64_t amount, int64_t step)
{
    return step > 1 ? (amount + step - 1) / step * step : amount;
}

/* A script asks for cores that the scheduler may round up. */
static bool has_same_size(const struct cs_life *past, const struct cs_life *job)
{
    int64_t cores = job->requested.cores;
    return (past->requested.cores == cores ||
            past->requested.cores == round_up(cores, past->least_cores)) &&
           CS_MAX(past->requested.gpus, 0) == CS_MAX(job->requested.gpus, 0);
}

const struct cs_life *cs_last_of_same_size(struct cs_lives past, const struct cs_life *job)
{
    CS_EACH (life, past)
        if (life->started && is_of_kind(life, job) && has_same_size(life, job))
            return life;
    return NULL;
}

static void count_use(struct evidence *evidence, int64_t used, bool is_alike)
{
    evidence->needed = CS_MAX(evidence->needed, used);
    if (!is_alike)
        return;
    evidence->least = evidence->completed++ ? CS_MIN(evidence->least, used) : used;
    evidence->most = CS_MAX(evidence->most, used);
}

static void count_kill(struct evidence *evidence, int64_t limit, int64_t used)
{
    evidence->killed++;
    evidence->killed_at = CS_MAX(evidence->killed_at, is_finite(limit) ? limit : used);
}

static struct evidence time_evidence(struct cs_lives past, const struct cs_life *job)
{
    struct evidence evidence = {0};
    CS_EACH (life, past) {
        if (!is_of_kind(life, job))
            continue;
        if (life->used.seconds >= 0)
            count_use(&evidence, life->used.seconds,
                      life->ending == CS_ENDED_COMPLETED && has_same_size(life, job));
        if (life->ending == CS_ENDED_TIMEOUT)
            count_kill(&evidence, life->requested.seconds, life->used.seconds);
    }
    return evidence;
}

static struct evidence memory_evidence(struct cs_lives past, const struct cs_life *job)
{
    struct evidence evidence = {0};
    CS_EACH (life, past) {
        if (!is_of_kind(life, job))
            continue;
        bool is_alike = has_same_size(life, job) &&
                        CS_MAX(life->requested.nodes, 1) == CS_MAX(job->requested.nodes, 1) &&
                        life->memory_is_virtual == job->memory_is_virtual;
        if (life->used.memory > 0)
            count_use(&evidence, life->used.memory, life->ending == CS_ENDED_COMPLETED && is_alike);
        evidence.is_sampled |= life->used.memory > 0 && life->memory_is_sampled;
        /* Such a remark tells of a step that was killed, or of use that was not measured. */
        evidence.is_incomplete |= life->ending == CS_ENDED_COMPLETED && life->remark;
        if (life->ending == CS_ENDED_OUT_OF_MEMORY)
            count_kill(&evidence, life->requested.memory, life->used.memory);
    }
    return evidence;
}

int64_t cs_shorter_time_limit(struct cs_lives past, const struct cs_life *job)
{
    int64_t limit = job->requested.seconds, alike = 0;
    /* Users who change a job's limit have mostly changed its work too. */
    CS_EACH (life, past)
        alike += life->ending == CS_ENDED_COMPLETED && life->requested.seconds == limit &&
                 life->used.seconds >= 0 && is_of_kind(life, job) && has_same_size(life, job);
    if (alike < ENOUGH_TO_SHORTEN || !is_finite(limit))
        return 0;
    struct evidence evidence = time_evidence(past, job);
    int64_t half = limit / 2 / CS_MINUTE * CS_MINUTE;
    return !evidence.killed && 2 * evidence.needed + TIME_MARGIN <= half ? half : 0;
}

/* "your 6 align jobs" */
static const char *your_jobs(const struct adviser *adviser, int64_t count)
{
    const char *name = adviser->job->name;
    return cs_format(adviser->arena, "your %lld %s%sjobs", (long long)count, name ? name : "",
                     name ? " " : "");
}

/* Gives the advice its options, and puts before its text what else it takes to follow them. */
static void add_options(const struct adviser *adviser, enum cs_change what, int64_t amount,
                        struct cs_life_advice *advice)
{
    struct cs_arena *arena = adviser->arena;
    const struct cs_life_ops *ops = adviser->question->life_ops;
    const struct cs_snapshot *snapshot = adviser->question->snapshot;
    /* Options for fewer cores may restate the memory, and must not undo that advice. */
    struct cs_life like = *adviser->job;
    if (adviser->memory)
        like.requested.memory = adviser->memory;
    advice->options = ops->format_amount(arena, snapshot, &like, what, amount);
    bool is_memory = what == CS_CHANGE_MEMORY;
    if (is_memory && !advice->options.count)
        return;
    const char *part = is_memory ? ops->memory_part(arena, snapshot, &like) : NULL;
    const char *others =
        ops->other_forms ? ops->other_forms(arena, snapshot, &like, what, amount) : NULL;
    if (others)
        advice->text = cs_format(arena, "%s; %s", others, advice->text);
    if (part)
        advice->text = cs_format(arena, "that is for each %s, so %s in all; %s", part,
                                 cs_size_text(arena, amount), advice->text);
}

/* Memory and time are advised in the same way. */
struct resource {
    enum cs_change what;
    const char *(*text)(struct cs_arena *arena, int64_t amount);
    const char *verb, *fate; /* of those that completed, and of those that were killed */
    enum cs_ending fatal;
    int64_t small_step, large_step; /* advice is rounded up to these, below and above the latter */
    int64_t asked, ceiling;
};

static const char *evidence_text(const struct adviser *adviser, const struct resource *resource,
                                 const struct evidence *evidence)
{
    struct cs_arena *arena = adviser->arena;
    const char *range = resource->text(arena, evidence->least),
               *most = resource->text(arena, evidence->most);
    if (!cs_equal(range, most))
        range = cs_format(arena, "%s to %s", range, most);
    struct cs_names clauses = {0};
    if (evidence->completed > 1)
        cs_names_add(arena, &clauses,
                     cs_format(arena, "%s that completed %s %s%s",
                               your_jobs(adviser, evidence->completed), resource->verb, range,
                               evidence->is_sampled ? " when sampled" : ""));
    if (evidence->killed)
        cs_names_add(
            arena, &clauses,
            cs_format(arena, "%lld%s %s%s%s", (long long)evidence->killed,
                      clauses.count ? "" : " of your jobs of this name", resource->fate,
                      !evidence->killed_at   ? ""
                      : evidence->killed > 1 ? " with up to "
                                             : " with ",
                      evidence->killed_at ? resource->text(arena, evidence->killed_at) : ""));
    if (evidence->needed > evidence->most && !evidence->killed)
        cs_names_add(arena, &clauses,
                     cs_format(arena, "another %s %s", resource->verb,
                               resource->text(arena, evidence->needed)));
    return cs_names_join(arena, clauses, ", and ");
}

/* With no amount it gives only the evidence. */
static void add(struct adviser *adviser, const struct resource *resource,
                const struct evidence *evidence, int64_t amount, const char *ending)
{
    struct cs_arena *arena = adviser->arena;
    struct cs_life_advice *advice = CS_PUSH(arena, adviser->advices);
    advice->text = cs_format(arena, "%s%s", evidence_text(adviser, resource, evidence), ending);
    if (amount)
        add_options(adviser, resource->what, amount, advice);
    if (resource->what == CS_CHANGE_MEMORY && advice->options.count)
        adviser->memory = amount;
}

/* A quarter above the highest use, or half where that is a sample; and half above a fatal limit. */
static int64_t enough_of(const struct resource *resource, const struct evidence *evidence)
{
    int64_t amount = CS_MAX(evidence->needed + evidence->needed / (evidence->is_sampled ? 2 : 4),
                            evidence->killed_at + evidence->killed_at / 2);
    return round_up(amount,
                    amount < resource->large_step ? resource->small_step : resource->large_step);
}

/* False if the job does not ask for too little. */
static bool advise_more(struct adviser *adviser, const struct resource *resource,
                        const struct evidence *evidence)
{
    enum cs_ending ending = adviser->job->ending;
    bool was_killed = ending == resource->fatal;
    bool is_short = is_finite(resource->asked) &&
                    (resource->asked <= evidence->killed_at || resource->asked < evidence->most);
    if (!was_killed && (!is_short || ending == CS_ENDED_COMPLETED))
        return false;
    int64_t amount = CS_MIN(enough_of(resource, evidence), resource->ceiling);
    if (evidence->completed + evidence->killed < ENOUGH ||
        (evidence->killed && !evidence->killed_at)) {
        if (evidence->killed > was_killed) /* its page tells of the job itself */
            add(adviser, resource, evidence, 0, "");
    } else if (amount <= evidence->killed_at || amount < evidence->needed) {
        add(adviser, resource, evidence, 0,
            cs_format(adviser->arena, "; more than %s may not be allowed in %s",
                      resource->text(adviser->arena, resource->ceiling),
                      adviser->job->queue
                          ? adviser->job->queue
                          : cs_worded(adviser->arena, adviser->question->snapshot, "any {queue}")));
    } else {
        add(adviser, resource, evidence, amount, "");
    }
    return true;
}

static void advise_memory(struct adviser *adviser)
{
    const struct resource memory = {.what = CS_CHANGE_MEMORY,
                                    .text = cs_size_text,
                                    .verb = "peaked at",
                                    .fate = "ran out of memory",
                                    .fatal = CS_ENDED_OUT_OF_MEMORY,
                                    .small_step = 128 * CS_MIB,
                                    .large_step = CS_GIB,
                                    .asked = adviser->job->requested.memory,
                                    .ceiling = adviser->question->most_memory};
    struct evidence evidence = memory_evidence(adviser->past, adviser->job);
    if (advise_more(adviser, &memory, &evidence) || !may_do_with_less(adviser->job) ||
        evidence.completed < ENOUGH || evidence.is_incomplete ||
        (evidence.killed && !evidence.killed_at))
        return;
    /* Memory is shared out evenly among nodes, but one of them may have had the whole peak. */
    int64_t enough = cs_product(enough_of(&memory, &evidence), adviser->job->requested.nodes);
    if (enough > 0 && is_finite(memory.asked) && enough <= CS_MIN(memory.asked / 2, memory.ceiling))
        add(adviser, &memory, &evidence, enough, "");
}

static void advise_time(struct adviser *adviser)
{
    const struct resource time = {.what = CS_CHANGE_TIME,
                                  .text = cs_duration_text,
                                  .verb = "took",
                                  .fate = "ran out of time",
                                  .fatal = CS_ENDED_TIMEOUT,
                                  .small_step = 5 * CS_MINUTE,
                                  .large_step = CS_HOUR,
                                  .asked = adviser->job->requested.seconds,
                                  .ceiling = adviser->question->most_seconds};
    struct evidence evidence = time_evidence(adviser->past, adviser->job);
    if (advise_more(adviser, &time, &evidence) || !may_do_with_less(adviser->job) ||
        evidence.completed < ENOUGH || !is_finite(time.asked) || evidence.most > time.asked / 2)
        return;
    int64_t shorter = cs_shorter_time_limit(adviser->past, adviser->job);
    if (shorter && shorter <= time.ceiling)
        add(adviser, &time, &evidence, shorter, "");
    else
        add(adviser, &time, &evidence, 0,
            cs_format(adviser->arena, "; the limit is %s",
                      cs_duration_text(adviser->arena, time.asked)));
}

/* `tenths` are of a core, busy on average. */
static const char *busy_text(const struct adviser *adviser, const struct evidence *tenths)
{
    struct cs_arena *arena = adviser->arena;
    double least = (double)tenths->least / 10, most = (double)tenths->most / 10;
    const char *range = !tenths->most                   ? "under 0.1"
                        : tenths->least == tenths->most ? cs_format(arena, "%.1f", most)
                        : !tenths->least                ? cs_format(arena, "at most %.1f", most)
                                         : cs_format(arena, "%.1f to %.1f", least, most);
    return cs_format(arena, "%s that completed kept %s %ss busy%s",
                     your_jobs(adviser, tenths->completed), range,
                     cs_core_noun(adviser->question->snapshot),
                     tenths->needed > tenths->most
                         ? cs_format(arena, ", and another %.1f", (double)tenths->needed / 10)
                         : "");
}

/* On as many cores as it keeps busy on average, a job can take up to twice as long. */
static bool has_time_to_slow_down(const struct adviser *adviser)
{
    int64_t limit = adviser->job->requested.seconds;
    return time_evidence(adviser->past, adviser->job).needed <=
           (limit > 0 ? limit : adviser->question->most_seconds) / 2;
}

/* Only on one node: elsewhere the CPU time of ranks may go uncounted. */
static void advise_cores(struct adviser *adviser)
{
    const struct cs_life *job = adviser->job;
    if (adviser->question->keeps_cores || !may_do_with_less(job) || job->requested.nodes != 1 ||
        adviser->memory > CS_MAX(job->requested.memory, 0))
        return;
    struct evidence tenths = {0};
    int64_t step = job->least_cores;
    bool is_counted = false; /* some sites record a CPU time of 0 for every job */
    CS_EACH (life, adviser->past) {
        if (!is_of_kind(life, job) || life->used.cpu_seconds < 0 ||
            life->used.seconds < CS_LEAST_MEASURED_RUN)
            continue;
        double busy = CS_MIN(life->used.cpu_seconds / (double)life->used.seconds, CS_MAX_COUNT);
        count_use(&tenths, (int64_t)(10 * busy + 0.5),
                  life->ending == CS_ENDED_COMPLETED && life->requested.nodes == 1 &&
                      life->requested.cores >= job->requested.cores);
        step = CS_MAX(step, life->least_cores);
        is_counted |= busy > 0;
    }
    /* A tenth over a whole number is a helper thread, or the rounding of a short run. */
    int64_t fewer = round_up(CS_MAX((tenths.needed + 8) / 10, 1), step);
    if (!is_counted || tenths.completed < ENOUGH || fewer > job->requested.cores / 2)
        return;
    struct cs_life_advice *advice = CS_PUSH(adviser->arena, adviser->advices);
    advice->text = busy_text(adviser, &tenths);
    if (has_time_to_slow_down(adviser))
        add_options(adviser, CS_CHANGE_CORES, fewer, advice);
}

struct cs_life_advices cs_advise_from_history(struct cs_arena *arena, struct cs_lives past,
                                              const struct cs_advice_question *question)
{
    struct cs_life job = question->job;
    if (job.name && is_generic(job.name, question->life_ops))
        return (struct cs_life_advices){0};
    if (job.script && is_generic(job.script, question->life_ops))
        job.script = NULL;
    struct adviser adviser = {.arena = arena, .question = question, .job = &job, .past = past};
    advise_memory(&adviser);
    advise_cores(&adviser);
    advise_time(&adviser);
    return adviser.advices;
}

const char *cs_hint_at_needless_gpus(struct cs_arena *arena, struct cs_lives past,
                                     const struct cs_advice_question *question)
{
    const char *name = question->job.name;
    if (!name || is_generic(name, question->life_ops))
        return NULL;
    int64_t completed = 0;
    CS_EACH (life, past) {
        if (life->ending != CS_ENDED_COMPLETED || !cs_equal(life->name, name))
            continue;
        if (life->requested.gpus != 0) /* or not known */
            return NULL;
        completed++;
    }
    if (!completed)
        return NULL;
    return cs_format(arena,
                     "Your %s of the name %s completed without a GPU. If this one uses none, drop "
                     "its GPU request: its nodes have idle %ss.",
                     cs_counted(arena, completed, "past job"), name,
                     cs_core_noun(question->snapshot));
}
