/* How jobs are doing and how they ended: what to ask the controller, accounting and the nodes. */
#include <string.h>

#include "history.h"

#define MOST_MEASURED 32 /* running jobs whose nodes are called for one question */
#define MOST_NAMED 8     /* other users who cancelled jobs */
#define MOST_SLICES 200
#define MOST_RECHECKED 2000
#define FIRST_TIME 1000000 /* that sacct takes */
#define ENDED_STATES "--state=CD,F,CA,TO,OOM,NF,PR,BF,DL,RQ,RS"

static struct slurm_history new_history(struct cs_collection *collection, struct cs_arena *arena,
                                        struct cs_life_reading *reading)
{
    struct slurm_history history = {
        .collection = collection,
        .arena = arena,
        .scratch = collection->scratch,
        .reading = reading,
        .config = slurm_config_of(collection->scratch, &collection->snapshot->config),
    };
    if (!history.config.has_accounting)
        reading->no_accounting = "accounting is turned off";
    const char *age = slurm_setting(&collection->snapshot->config, "MinJobAge");
    if (cs_scan_integer(&age, CS_MAX_COUNT, &reading->keeps_tasks_for) && !reading->keeps_tasks_for)
        reading->keeps_tasks_for = CS_UNLIMITED;
    return history;
}

static void warn(struct slurm_history *history, const char *text)
{
    cs_names_add_once(history->arena, &history->reading->warnings, cs_intern(history->arena, text));
}

static bool is_unrecorded(const struct slurm_history *history, const struct cs_answer *answer)
{
    return answer->outcome == CS_NOT_FOUND && cs_source_is_replay(history->collection->source);
}

/* A capture may be older than this query, or made for other jobs. Its job list then gives what it
 * can. squeue fails for a single id that it does not know. */
static int ask_controller(struct slurm_history *history, const char *name, const char *filter,
                          struct cs_error *error)
{
    struct cs_collection *collection = history->collection;
    history->reader = slurm_job_reader(collection, history->scratch, &history->config);
    const struct cs_query *query = slurm_lives_query(collection, &history->config, name, filter);
    const struct cs_answer *answer = cs_source_ask(collection->source, query);
    bool knows_none =
        answer->outcome == CS_EXITED && answer->status && strstr(answer->err, "Invalid job id");
    bool is_lacking = is_unrecorded(history, answer);
    if (!knows_none && !is_lacking && slurm_add_listed(history, query, LIFE_COUNT, error) < 0)
        return -1;
    if (!cs_source_is_replay(collection->source))
        return 0;
    int result =
        slurm_add_listed(history, slurm_jobs_query(collection, &history->config), 0, error);
    return is_lacking ? result : 0;
}

/* False if it did not answer, and then the reading says why. */
static bool take_records(struct slurm_history *history, const struct cs_answer *answer,
                         bool is_recheck)
{
    struct cs_life_reading *reading = history->reading;
    struct cs_error error;
    if (slurm_add_records(history, answer, is_recheck, &error) == 0)
        return true;
    const char *cause = cs_after(cs_after(error.text, answer->command), ": ");
    reading->accounting_may_return = !cs_answer_is_refusal(answer);
    if (is_unrecorded(history, answer))
        reading->no_accounting = "the capture holds no answer from accounting";
    else if (answer->outcome == CS_EXITED && strstr(answer->err, "Connection refused"))
        reading->no_accounting = "slurmdbd, which keeps the accounts, is down";
    else
        reading->no_accounting =
            cs_format(history->arena, "sacct failed: %s", cause ? cause : error.text);
    return false;
}

static const struct cs_query *records_of(struct slurm_history *history, const char *name,
                                         struct cs_names ids)
{
    const char *filters[] = {slurm_jobs_filter(history->scratch, ids),
                             slurm_privacy_filter(history->collection, &history->config)};
    return slurm_records_query(history->collection, &history->config, name,
                               (struct cs_names){filters, filters[1] ? 2 : 1});
}

/* "c[001-004],d1" starts with c001. */
static const char *first_host(struct cs_arena *arena, const char *hosts)
{
    char *name = cs_copy(arena, hosts), *end = name;
    for (const char *at = hosts; *at && *at != ','; at += *at != '\0')
        if (*at == '[') {
            end = mempcpy(end, at + 1, cs_digits_at(at + 1));
            at += strcspn(at, "]");
        } else {
            *end++ = *at;
        }
    *end = '\0';
    return name;
}

/* Accounting has only the uid of whoever cancelled a job. */
static const char *canceller_of(struct slurm_history *history, const struct slurm_run *run,
                                struct cs_names *named)
{
    const char *uid = cs_after(run->state, "CANCELLED by ");
    int64_t number;
    if (run->life.ending != CS_ENDED_CANCELLED || !cs_parse_integer(uid, UINT32_MAX, &number))
        return NULL;
    if (cs_equal(uid, run->uid) || !number)
        return number ? run->life.user : "root";
    if (named->count < MOST_NAMED)
        cs_names_add_once(history->scratch, named, uid);
    if (cs_names_has(*named, uid)) {
        struct cs_error error;
        const struct cs_answer *answer = cs_source_ask_optional(
            history->collection->source, slurm_user_name_query(history->collection, uid));
        if (cs_check_whole(answer, &error) == 0 && answer->out_length > 1)
            return cs_before(history->arena, answer->out, "\n");
    }
    return cs_format(history->arena, "uid %s", uid);
}

static void hand_over(struct slurm_history *history, struct slurm_runs runs)
{
    struct cs_names named = {0};
    CS_EACH (each, runs) {
        struct slurm_run *run = *each;
        struct cs_life *life = &run->life;
        const char *first = life->hosts ? first_host(history->scratch, life->hosts) : NULL;
        const struct cs_host *host = cs_map_get(&history->reader.hosts, first);
        /* No two jobs share a physical core. */
        if (host && host->threads_per_core > 1 && life->requested.cores >= host->threads_per_core)
            life->least_cores = host->threads_per_core;
        if (!run->batch_host)
            run->batch_host = first;
        slurm_sum_steps(history, run);
        if (!life->stdout_path)
            slurm_resolve_logs(history, run);
        life->cancelled_by = canceller_of(history, run, &named);
        if (run->goes_by_number) {
            life->remark =
                cs_format(history->arena, "%s%sIt is also known as %s.",
                          life->remark ? life->remark : "", life->remark ? " " : "", life->id);
            life->id = cs_intern(history->arena, run->number);
            life->array_id = life->tasks = NULL;
        }
        *cs_life_add(history->arena, &history->reading->lives) = *life;
    }
}

static const char *number_of(struct slurm_history *history, const char *id)
{
    return cs_before(history->scratch, id + strspn(id, "0"), "_+");
}

/* An array or a heterogeneous job keeps its number for one of its members. Those that were
 * submitted long before that one belong to an earlier job of the same number. */
static bool is_current(const struct slurm_history *history, const struct slurm_run *run,
                       const char *number)
{
    const struct slurm_run *leader = cs_map_get(&history->newest, number);
    if (run != cs_map_get(&history->newest, run->number))
        return false;
    return run->is_listed || !leader || run == leader ||
           (cs_equal(leader->leader, number) && strpbrk(leader->life.id, "_+") &&
            run->life.submitted >= leader->life.submitted - SLURM_ARRAY_SPREAD);
}

static bool is_named(const struct slurm_history *history, const struct slurm_run *run,
                     const char *number, const struct slurm_id *id)
{
    bool is_member = cs_equal(run->leader, number);
    if ((!is_member && !cs_equal(run->number, number)) || !is_current(history, run, number))
        return false;
    struct slurm_id own;
    if (id->component >= 0)
        return is_member && slurm_parse_id(run->life.id, &own) && own.component == id->component;
    return !id->tasks || (is_member && cs_ranges_meet(id->tasks, run->life.tasks));
}

/* A task or a component also goes by a number of its own, as in the name of its log. */
static struct slurm_run *by_own_number(struct slurm_history *history, const struct slurm_run *run)
{
    struct slurm_run *copy = CS_NEW(history->scratch, struct slurm_run, 1);
    *copy = *run;
    copy->goes_by_number = true;
    return copy;
}

static struct slurm_runs runs_named(struct slurm_history *history, struct slurm_runs runs,
                                    const char *text)
{
    struct slurm_runs named = {0};
    struct slurm_id id;
    const char *number = number_of(history, text);
    if (!slurm_parse_id(text, &id))
        return named;
    CS_EACH (run, runs)
        if (is_named(history, *run, number, &id))
            *CS_PUSH(history->scratch, named) =
                cs_equal((*run)->leader, number) ? *run : by_own_number(history, *run);
    return named;
}

/* The controller tells all of a single job on its first run, but for its use and its end. It
 * also tells that any job goes on, which is all that a poll needs to know. */
static bool needs_accounting(struct slurm_runs listed, const char *id, enum cs_life_depth depth)
{
    CS_EACH (run, listed)
        if (depth == CS_LIFE_STATE && !(*run)->life.ending)
            return false;
    if (listed.count != 1)
        return true;
    const struct cs_life *life = &listed.at[0]->life;
    return life->ending || life->requeues > 0 || (depth == CS_LIFE_USE && life->started) ||
           (life->array_id && !cs_equal(life->id, id));
}

/* Nodes answer only a job's owner, and sstat can ask no other cluster. */
static const struct cs_query *use_query(struct slurm_history *history, struct slurm_runs runs)
{
    struct cs_collection *collection = history->collection;
    const char *caller = cs_source_caller(collection->source)->name;
    struct cs_names numbers = {0};
    CS_EACH (run, runs)
        if ((*run)->life.state == CS_JOB_RUNNING && numbers.count < MOST_MEASURED &&
            (cs_equal((*run)->life.user, caller) || cs_equal(caller, "root")))
            cs_names_add_once(history->scratch, &numbers, (*run)->number);
    if (!numbers.count || slurm_cluster_option(history->scratch, &collection->snapshot->config))
        return NULL;
    return slurm_use_query(collection, slurm_jobs_filter(history->scratch, numbers));
}

static int read_jobs(struct cs_collection *collection, struct cs_names ids,
                     enum cs_life_depth depth, struct cs_arena *arena,
                     struct cs_life_reading *reading, struct cs_error *error)
{
    struct slurm_history history = new_history(collection, arena, reading);
    struct cs_arena *scratch = collection->scratch;
    struct cs_names numbers = {0}, doubtful = {0};
    CS_EACH (id, ids)
        cs_names_add_once(scratch, &numbers, number_of(&history, *id));
    const char *filter = slurm_jobs_filter(scratch, numbers);
    if (!numbers.count)
        return 0;
    if (!filter)
        return cs_fail(error, "%zu jobs are too many to ask Slurm about at once", numbers.count);
    if (ask_controller(&history, "slurm.lives", filter, error) < 0)
        return -1;

    struct slurm_runs listed = {0}, chosen = {0};
    CS_EACH (id, ids) {
        struct slurm_runs named = runs_named(&history, history.runs, *id);
        CS_EACH (run, named)
            *CS_PUSH(scratch, listed) = *run;
        if (needs_accounting(named, *id, depth))
            cs_names_add_once(scratch, &doubtful, number_of(&history, *id));
    }
    const struct cs_query *use = depth == CS_LIFE_USE ? use_query(&history, listed) : NULL;
    if (use)
        cs_source_start(collection->source, use);
    if (doubtful.count && !reading->no_accounting) {
        const struct cs_query *query = records_of(&history, "slurm.records", doubtful);
        take_records(&history, cs_source_ask(collection->source, query), false);
    }
    if (use)
        slurm_add_live_use(&history, cs_source_ask_optional(collection->source, use));

    struct slurm_runs last = slurm_last_runs(&history);
    struct cs_map seen = {0};
    CS_EACH (id, ids) {
        struct slurm_runs named = runs_named(&history, last, *id);
        if (!named.count && slurm_privacy_filter(collection, &history.config))
            warn(&history, cs_format(scratch, "other users' jobs are hidden (%s)",
                                     history.config.private_data));
        CS_EACH (run, named)
            if (cs_map_mark(scratch, &seen,
                            (*run)->goes_by_number ? cs_format(scratch, "=%s", (*run)->number)
                                                   : (*run)->life.id))
                *CS_PUSH(scratch, chosen) = *run;
    }
    slurm_find_default_logs(&history, chosen);
    hand_over(&history, chosen);
    return 0;
}

/* From the newest back, in slices that halve until they are within MaxQueryTimeRange. */
static void read_window(struct slurm_history *history, const char *user_filter, int64_t since)
{
    struct cs_arena *scratch = history->scratch;
    struct cs_source *source = history->collection->source;
    int64_t now = cs_source_now(source), until = now, width = CS_MAX(now - since, 1);
    for (int slice = 0; slice < MOST_SLICES; slice++) {
        long long from = CS_MAX(until - width, since);
        const char *filters[] = {
            user_filter, ENDED_STATES, cs_format(scratch, "--starttime=uts%lld", from),
            until == now ? "--endtime=now"
                         : cs_format(scratch, "--endtime=uts%lld", (long long)until)};
        const char *name =
            slice ? cs_format(scratch, "slurm.finished-%d", slice) : "slurm.finished";
        const struct cs_answer *answer = cs_source_ask(
            source, slurm_records_query(history->collection, &history->config, name,
                                        (struct cs_names){filters, CS_COUNT_OF(filters)}));
        history->window_start = from;
        if (answer->outcome == CS_EXITED && strstr(answer->err, "Too wide") && width > CS_MINUTE)
            width = cs_divide_up(width, 2);
        else if (!take_records(history, answer, false) || (until = from) <= since)
            return;
    }
    history->reading->no_accounting = "its MaxQueryTimeRange is too short for so long a time";
}

/* Any run but a job's first becomes eligible only some time after it is submitted. */
static bool may_be_rerun(const struct slurm_run *run)
{
    return run->is_listed ? run->life.requeues > 0 : run->life.eligible != run->submitted;
}

/* Asks by id for what ended before the window: a job's early steps, which count for its use; its
 * first run, which dates it; and the tasks that left a shared record. Steps come first where the
 * jobs are too many. */
static void recheck(struct slurm_history *history)
{
    struct cs_names ids = {0};
    struct cs_map seen = {0};
    for (int pass = 0; pass < 2; pass++)
        CS_EACH (each, history->runs) {
            const struct slurm_run *run = *each;
            bool is_shared = strchr(run->life.id, '[');
            const char *id = is_shared ? run->leader : run->life.id;
            if (run->state && (pass ? is_shared || may_be_rerun(run) : run->lacks_steps) &&
                ids.count < MOST_RECHECKED && cs_map_mark(history->scratch, &seen, id))
                cs_names_add(history->scratch, &ids, id);
        }
    if (!ids.count || history->reading->no_accounting)
        return;
    history->window_start = 0;
    const struct cs_answer *answer =
        cs_source_ask(history->collection->source, records_of(history, "slurm.rechecked", ids));
    if (!is_unrecorded(history, answer))
        take_records(history, answer, true);
}

static int read_finished(struct cs_collection *collection, const char *user, int64_t since,
                         struct cs_arena *arena, struct cs_life_reading *reading,
                         struct cs_error *error)
{
    struct slurm_history history = new_history(collection, arena, reading);
    const char *filter = cs_format(history.scratch, "--user=%s", user);
    const char *allowed = slurm_privacy_filter(collection, &history.config);
    if (allowed && !cs_equal(allowed, filter))
        reading->no_accounting =
            cs_format(arena, "other users' jobs are hidden (%s)", history.config.private_data);
    /* Only the controller knows that a job which was preempted is waiting again. */
    bool has_controller = ask_controller(&history, "slurm.recent", filter, error) == 0;
    if (!reading->no_accounting)
        read_window(&history, filter, CS_MAX(since, FIRST_TIME));
    if (!has_controller && reading->no_accounting)
        return -1;
    if (!has_controller)
        warn(&history, error->text);
    recheck(&history);

    struct slurm_runs last = slurm_last_runs(&history), ended = {0};
    CS_EACH (run, last) {
        const struct cs_life *life = &(*run)->life;
        if (life->ending && life->ending != CS_ENDED_UNKNOWN && life->ended >= since &&
            cs_equal(life->user, user))
            *CS_PUSH(history.scratch, ended) = *run;
    }
    hand_over(&history, ended);
    return 0;
}

static struct cs_names format_cancel(struct cs_arena *arena, const struct cs_snapshot *snapshot,
                                     const char *id)
{
    struct cs_names words = {0};
    const char *cluster = slurm_cluster_option(arena, &snapshot->config);
    const char *limit = strchr(id, '%'); /* scancel does not take it */
    cs_names_add(arena, &words, "scancel");
    if (cluster)
        cs_names_add(arena, &words, cluster);
    cs_names_add(arena, &words, limit ? cs_format(arena, "%.*s]", (int)(limit - id), id) : id);
    return words;
}

const struct cs_life_ops slurm_life_ops = {
    .read_jobs = read_jobs,
    .read_finished = read_finished,
    .read_submissions = slurm_read_submissions,
    .find_readers = slurm_find_readers,
    .accounting_lag = 0, /* the controller keeps a job for MinJobAge after its end */
    .default_names = "wrap sbatch interactive allocation no-shell (null)",
    .format_cancel = format_cancel,
    .format_tasks = slurm_format_tasks,
    .format_amount = slurm_format_amount,
    .memory_part = slurm_memory_part,
    .other_forms = slurm_other_forms,
};
