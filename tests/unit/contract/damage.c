/* A damaged answer gives an error or unknown. It never frees what is taken, never rules out a
 * request that can run, and never changes whether a job completed. Each query of each sample is
 * damaged in turn. */
#include <inttypes.h>

#include "clusterstat/base/text.h"
#include "sample.h"

enum damage {
    CUT_OFF,   /* within a line, though the command reports success */
    TIMED_OUT, /* at the end of a line, where only the command's fate tells of the cut */
    EMPTY,     /* though the command reports success */
    FAILED
};

enum {
    CUTS = 3,
    REQUESTS = 16
};

static enum damage damage;
static bool is_of_file;

struct trial {
    const struct sample *sample;
    CS_LIST(const char *) specs; /* that the whole answers do not rule out */
    struct cs_explanations explanations;
    struct cs_names ids; /* as for sample_lives() */
    struct cs_lives lives;
};

static struct cs_match match_spec(const struct sample *sample, const struct cs_occupancy *occupancy,
                                  const char *spec)
{
    const struct cs_request *request = sample_parse_spec(spec);
    return sample_fit(sample, occupancy, request->queues.at[0], request, true).match;
}

static void choose_specs(struct trial *trial)
{
    const struct sample *sample = trial->sample;
    for (int tries = 0; tries < 20 * REQUESTS && trial->specs.count < REQUESTS; tries++) {
        const char *spec = sample_random_spec(sample);
        if (match_spec(sample, sample->occupancy, spec).verdict != CS_NEVER)
            *CS_PUSH(test_arena(), trial->specs) = spec;
    }
    cr_expect_eq(trial->specs.count, REQUESTS, "%s: too few requests can run", sample->path);
}

/* Each function that finds a breach describes the first one, or gives NULL. */

static const char *excess(const char *what, const char *where, int64_t free, int64_t whole)
{
    return free <= CS_MAX(whole, 0)
               ? NULL
               : cs_format(test_arena(), "%" PRId64 " %s free %s, not %" PRId64, free, what, where,
                           whole);
}

static const char *breach_in_snapshot(const struct trial *trial, const struct cs_snapshot *snapshot)
{
    static const struct cs_host_use no_host;
    const struct cs_occupancy *whole = trial->sample->occupancy;
    const struct cs_occupancy *seen = sample_analyse(trial->sample, snapshot);
    const char *breach;
    /* Host by host, since in a total the hosts that are lost would hide an excess. */
    CS_EACH (use, seen->hosts) {
        const struct cs_host_use *truth = cs_occupancy_host(whole, use->host->name);
        const char *where = cs_format(test_arena(), "on %s", use->host->name);
        truth = truth ? truth : &no_host;
        if ((breach = excess("cores", where, use->cores.available, truth->cores.available)) ||
            (breach = excess("GPUs", where, use->gpus.available, truth->gpus.available)))
            return breach;
    }
    const struct cs_for_you *own = &whole->for_you;
    if ((breach = excess("cores", "for you", seen->for_you.cores, own->cores)) ||
        (breach = excess("GPUs", "for you", seen->for_you.gpus, own->gpus)))
        return breach;
    CS_EACH (spec, trial->specs) {
        struct cs_match match = match_spec(trial->sample, seen, *spec);
        if (match.verdict == CS_NEVER)
            return cs_format(test_arena(), "never for %s: %s", *spec, match.blockers.at[0].text);
    }
    return NULL;
}

static struct cs_explanations explain(const struct sample *sample, struct cs_source *source)
{
    struct cs_job_details *details = CS_NEW(test_arena(), struct cs_job_details, 1);
    *details = sample_details(sample, source);
    return cs_explain(test_arena(), sample->occupancy, details, NULL);
}

static const char *breach_in_details(const struct trial *trial, struct fixture *fixture)
{
    struct cs_explanations explanations = explain(trial->sample, fixture_source(fixture));
    CS_EACH (seen, explanations)
        CS_EACH (truth, trial->explanations)
            if (cs_equal(seen->detail->job.id, truth->detail->job.id) &&
                truth->verdict != CS_NEVER && seen->verdict == CS_NEVER)
                return seen->summary;
    return NULL;
}

static const char *breach_in_life(const struct cs_life *seen, const struct cs_life *truth)
{
    bool is_claimed = seen->ending && seen->ending != CS_ENDED_UNKNOWN;
    if (is_claimed && (seen->ending == CS_ENDED_COMPLETED) != (truth->ending == CS_ENDED_COMPLETED))
        return cs_format(test_arena(), "job %s is %s", seen->id, cs_ending_name(seen->ending));
    if ((!seen->used.memory && truth->used.memory) ||
        (seen->used.cpu_seconds == 0 && truth->used.cpu_seconds != 0))
        return cs_format(test_arena(), "job %s has used nothing", seen->id);
    return NULL;
}

static const char *breach_in_lives(const struct trial *trial, struct fixture *fixture)
{
    struct cs_life_reading reading =
        sample_lives(trial->sample, fixture_source(fixture), trial->ids);
    /* An empty answer is also what a scheduler gives that has no such jobs, and a file that ends
     * within a record is being written. */
    bool may_lack_jobs =
        reading.no_accounting || damage == EMPTY || (damage == CUT_OFF && is_of_file);
    CS_EACH (truth, trial->lives) {
        const struct cs_life *found = NULL;
        CS_EACH (seen, reading.lives)
            if (cs_equal(seen->id, truth->id) && cs_equal(seen->tasks, truth->tasks))
                found = seen;
        if (found && breach_in_life(found, truth))
            return breach_in_life(found, truth);
        if (!found && !may_lack_jobs)
            return cs_format(test_arena(), "job %s is lost without a word", truth->id);
    }
    return NULL;
}

static const char *breach_in_collection(const struct trial *trial, struct fixture *fixture)
{
    const struct cs_snapshot *snapshot =
        fixture_try_collect(fixture, trial->sample->backend, CS_ALL_PARTS);
    if (!snapshot)
        return *fixture->error.text ? NULL : "an error without a reason";
    return breach_in_snapshot(trial, snapshot);
}

/* Puts the damaged answer into the fixture, and describes it. NULL if it cannot be so damaged. */
static const char *inflict(struct fixture *fixture, const struct cs_answer *answer, char *out)
{
    size_t length = strlen(out), kept = 0;
    if (damage == FAILED) {
        fixture_set(fixture, answer->name, 1, NULL, "connection timed out\n");
        return "failed";
    }
    if (!out[strspn(out, "\n")])
        return NULL;
    while (damage == CUT_OFF && (!kept || out[kept - 1] == '\n'))
        kept = 1 + (size_t)test_below((int64_t)length);
    if (damage == TIMED_OUT)
        for (kept = (size_t)test_below((int64_t)length); kept && out[kept - 1] != '\n';)
            kept--;
    fixture_set(fixture, answer->name, answer->status, cs_copy_n(fixture->arena, out, kept),
                answer->err);
    if (damage == TIMED_OUT)
        fixture_set_outcome(fixture, answer->name, CS_TIMED_OUT);
    return damage == EMPTY ? "empty" : cs_format(test_arena(), "cut to %zu bytes", kept);
}

/* `asked` is a source from which the snapshot, the details or the lives have been read. */
static void damage_each_answer(const struct trial *trial, const struct cs_source *asked,
                               const char *(*find_breach)(const struct trial *, struct fixture *))
{
    const struct cs_answer *answer;
    for (size_t i = 0; (answer = cs_source_answer(asked, i)); i++) {
        /* A command that failed when it was recorded has nothing to lose. */
        if (answer->outcome != CS_EXITED || (answer->status && !answer->out_length))
            continue;
        struct fixture *fixture = fixture_copy(trial->sample->path);
        char *out = fixture_output(fixture, answer->name);
        const char *how;
        is_of_file = answer->is_file;
        for (int left = damage == CUT_OFF ? CUTS : 1; left && (how = inflict(fixture, answer, out));
             left--) {
            const char *breach = find_breach(trial, fixture);
            cr_expect_null(breach, "%s with %s %s: %s", trial->sample->path, answer->name, how,
                           breach);
        }
        fixture_free(fixture);
    }
}

static void check_damage(struct sample *sample)
{
    struct trial trial = {.sample = sample};
    choose_specs(&trial);
    damage_each_answer(&trial, sample->source, breach_in_collection);
    struct cs_source *source = sample_replay(sample);
    trial.explanations = explain(sample, source);
    damage_each_answer(&trial, source, breach_in_details);
}

Test(contract_damage, an_answer_that_is_cut_off)
{
    damage = CUT_OFF;
    for_each_sample(check_damage);
}

Test(contract_damage, a_command_that_times_out_between_two_lines)
{
    damage = TIMED_OUT;
    for_each_sample(check_damage);
}

Test(contract_damage, an_answer_that_is_empty)
{
    damage = EMPTY;
    for_each_sample(check_damage);
}

Test(contract_damage, a_command_that_fails)
{
    damage = FAILED;
    for_each_sample(check_damage);
}

static void damage_lives(const struct sample *sample, struct cs_names ids)
{
    struct cs_source *source = sample_replay(sample);
    struct trial trial = {
        .sample = sample, .ids = ids, .lives = sample_lives(sample, source, ids).lives};
    for (damage = CUT_OFF; trial.lives.count && damage <= FAILED; damage++)
        damage_each_answer(&trial, source, breach_in_lives);
}

static void check_lives(struct sample *sample)
{
    damage_lives(sample, (struct cs_names){0});
    damage_lives(sample, sample_life_ids(sample));
}

Test(contract_damage, lives_under_each_kind_of_damage)
{
    for_each_sample(check_lives);
}
