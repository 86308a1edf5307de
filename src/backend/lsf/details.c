/* Single jobs, from the long form of bjobs. */
#include <ctype.h>
#include <string.h>

#include "lsf.h"

enum {
    MOST_AWAITED = 1000 /* ids on one command line */
};

/* Each round asks for the jobs that those so far depend on. */
static const char *const rounds[] = {"lsf.details", "lsf.awaited", "lsf.awaited-2"};

struct reader {
    struct cs_collection *collection;
    struct cs_arena *arena;
    struct cs_job_details *details;
    struct lsf_config config;
    struct cs_map read;    /* the ids of the jobs so far */
    struct cs_pool drafts; /* by all the text that makes a request */
    struct cs_map seen;    /* the ids of jobs and arrays that have been read or asked for */
    struct cs_map sizes;   /* by queue */
    struct cs_walk walk;
    const char *form; /* -UF, or -l where bjobs lacks that */
};

/* "..., 4 Task(s), ..." or "..., 2-4 Processors Requested, ..."; absent for one slot. */
static const char *slots_in(struct cs_arena *arena, const char *line)
{
    const char *end = strstr(line, " Task(s)");
    if (!end && !(end = strstr(line, " Processors Requested")))
        return "1";
    const char *start = end;
    while (start > line && (isdigit((unsigned char)start[-1]) || start[-1] == '-'))
        start--;
    return cs_copy_n(arena, start, (size_t)(end - start));
}

/* "Specified Hosts <a>, <b>, Next Field <c>" */
static struct cs_names hosts_in(struct cs_arena *arena, const char *line)
{
    static const char label[] = "Specified Hosts ";
    const char *start = strstr(line, label);
    if (!start)
        return (struct cs_names){0};
    const char *end = start += strlen(label);
    while (*end == '<') {
        end += strcspn(end, ">");
        end += strspn(end, ">, ");
    }
    return cs_names_split(arena, cs_copy_n(arena, start, (size_t)(end - start)), "<>, ");
}

/* What the job asks for itself, and what its queue has added, are told apart for a move to another.
 */
static void note_own_options(struct lsf_draft *draft, const struct lsf_job_text *text,
                             const char *queue)
{
    const char *own = lsf_field(draft->arena, text->submission, "Requested Resources");
    if (!own || !strstr(own, "mem="))
        lsf_write(draft, "mem", "");
    if (!own || !strstr(own, "span"))
        lsf_write(draft, "span", "");
    lsf_write(draft, "-M", text->memory_limit);
    lsf_write(draft, "-gpu", lsf_field(draft->arena, text->submission, "Requested GPU"));
    if (lsf_has_policy(draft->arena, cs_record_find(&draft->snapshot->config, LSF_QUEUE, queue),
                       "ONLY_INTERACTIVE"))
        lsf_write(draft, "-I", "-I");
}

/* OpenLava's combined requirements are in megabytes, whatever the site's unit, so there the queue's
 * are added here. */
static void read_request(struct lsf_draft *draft, const struct lsf_job_text *text, const char *name)
{
    struct cs_arena *arena = draft->arena;
    const char *line = text->submission;
    bool is_combined = text->resources && !lsf_is_openlava(draft->snapshot);
    const char *resources =
        is_combined ? text->resources : lsf_field(arena, line, "Requested Resources");
    const char *gpus = text->gpus ? text->gpus : lsf_field(arena, line, "Requested GPU");
    if (!lsf_read_slots(draft, slots_in(arena, line)))
        lsf_leave_unevaluated(draft, "its number of slots");
    if (resources && !lsf_read_resources(draft, resources))
        lsf_leave_unevaluated(draft, resources);
    if (gpus && !lsf_read_gpu_option(draft, gpus))
        lsf_leave_unevaluated(draft, gpus);
    lsf_read_host_list(draft, hosts_in(arena, line));
    cs_parse_duration(text->run_limit, CS_MINUTE, &draft->request->time_limit);
    draft->request->reservation = lsf_field(arena, line, "Reservation");
    draft->request->exclusive = strstr(line, ", Exclusive Execution") != NULL;
    lsf_finish_request(draft);
    note_own_options(draft, text, name);
    const struct cs_queue *queue = cs_queue_find(&draft->snapshot->hosts, name);
    if (queue && !is_combined)
        lsf_enter_queue(draft, queue);
    draft->request->refusal = NULL; /* it has been taken */
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

/* The submission without its date and dependency, so that equal jobs share a request. */
static const char *what_was_submitted(struct cs_arena *arena, const char *line)
{
    const char *condition = lsf_field(arena, line, "Dependency Condition");
    line = strstr(line, ": ");
    const char *clause = cs_format(arena, ", Dependency Condition <%s>", or_empty(condition));
    const char *at = condition ? strstr(line, clause) : NULL;
    return at ? cs_format(arena, "%.*s%s", (int)(at - line), line, at + strlen(clause)) : line;
}

static const struct lsf_draft *draft_of(struct reader *reader, const struct lsf_job_text *text,
                                        const char *queue)
{
    struct cs_arena *scratch = reader->collection->scratch;
    const char *parts[] = {queue,           what_was_submitted(scratch, text->submission),
                           text->resources, text->gpus,
                           text->run_limit, text->memory_limit};
    for (size_t i = 0; i < CS_COUNT_OF(parts); i++)
        cs_pool_key(&reader->drafts, parts[i]);
    struct lsf_draft *draft = cs_pool_find(&reader->drafts);
    if (!draft) {
        cs_pool_keep(&reader->drafts, draft = CS_NEW(scratch, struct lsf_draft, 1));
        *draft = (struct lsf_draft){.arena = reader->arena,
                                    .snapshot = reader->collection->snapshot,
                                    .hostgroups = &reader->config.hostgroups,
                                    .request = cs_request_new(reader->arena)};
        cs_names_add(reader->arena, &draft->request->queues, queue);
        read_request(draft, text, queue);
    }
    return draft;
}

static int64_t time_of_event(struct reader *reader, const char *line)
{
    struct cs_source *source = reader->collection->source;
    char *date = cs_copy_n(reader->arena, line, (size_t)(strstr(line, ": ") - line));
    return lsf_take_date(source, date, cs_source_now(source) + CS_HOUR);
}

static const char *outcome_of(struct cs_arena *arena, const char *state, const char *ending)
{
    static const char *const known[][2] = {
        {"TERM_MEMLIMIT", "out of memory"},       {"TERM_RUNLIMIT", "time limit"},
        {"TERM_CPULIMIT", "CPU time limit"},      {"TERM_PREEMPT", "preempted"},
        {"TERM_OWNER", "cancelled by its owner"}, {"TERM_ADMIN", "cancelled by an administrator"}};
    if (!cs_equal(state, "EXIT"))
        return cs_equal(state, "DONE") ? "exit status 0" : NULL;
    ending = or_empty(ending);
    for (size_t i = 0; i < CS_COUNT_OF(known); i++)
        if (strstr(ending, known[i][0]))
            return known[i][1];
    const char *part = strstr(ending, "TERM_");
    if (part)
        return cs_copy_n(arena, part, strcspn(part, ".;"));
    if ((part = strstr(ending, "exit code "))) {
        part += strlen("exit code ");
        return cs_format(arena, "exit status %.*s", (int)strcspn(part, ". "), part);
    }
    if ((part = strstr(ending, "signal ")))
        return cs_format(arena, "killed by %.*s", (int)strcspn(part, "."), part);
    return "failed or cancelled";
}

/* "Started 3 Task(s) on Host(s) <2*a> <b>, Allocated ..." */
static void read_placement(struct reader *reader, struct cs_job *job, const char *line)
{
    struct cs_arena *arena = reader->arena;
    const char *list = line + strcspn(line, "<");
    struct cs_names words =
        cs_names_split(arena, cs_copy_n(arena, list, strcspn(list, ",;")), "<> ");
    job->start = time_of_event(reader, line);
    if (job->start && job->request->time_limit > 0)
        job->end = job->start + job->request->time_limit;
    CS_EACH (word, words) {
        const char *star = strchr(*word, '*'), *host = star ? star + 1 : *word;
        int64_t slots = 1;
        if (star)
            cs_parse_count(cs_copy_n(arena, *word, (size_t)(star - *word)), &slots);
        if (!job->shares.count || !cs_equal(job->shares.at[job->shares.count - 1].host, host))
            CS_PUSH(arena, job->shares)->host = host;
        job->shares.at[job->shares.count - 1].cores += slots;
    }
    job->nodes = (int64_t)job->shares.count;
}

struct sizes {
    int64_t largest, untold;
};

static const struct sizes *sizes_in(struct cs_arena *arena, const struct cs_hosts_part *part,
                                    const char *queue)
{
    struct sizes *sizes = CS_NEW(arena, struct sizes, 1);
    CS_EACH (host, part->hosts)
        CS_EACH (instance, host->instances)
            if (cs_equal(part->queues.at[instance->queue].name, queue)) {
                sizes->largest = CS_MAX(sizes->largest, host->memory_total);
                sizes->untold += host->memory_total < 0;
            }
    return sizes;
}

/* A host that is down tells no size. If LSF refuses a job that needs more memory than any known
 * host of its queue has, the hosts of unknown size are taken to be too small as well. */
static void infer_oversize(struct reader *reader, struct cs_job_detail *detail)
{
    const struct cs_hosts_part *part = &reader->collection->snapshot->hosts;
    const struct cs_job *job = &detail->job;
    if (job->request->memory <= 0 || job->request->features || job->request->hosts_allowed.count ||
        !strstr(or_empty(job->reason), "not satisfied"))
        return;
    const struct sizes *sizes = cs_map_get(&reader->sizes, job->queue);
    if (!sizes)
        cs_map_put(reader->arena, &reader->sizes, job->queue,
                   sizes = sizes_in(reader->arena, part, job->queue));
    if (!sizes->untold || !sizes->largest || job->request->memory <= sizes->largest)
        return;
    detail->hint_is_proof = true;
    detail->hint = (struct cs_blocker){
        .kind = CS_BLOCKER_IMPOSSIBLE,
        .verdict = CS_NEVER,
        .text = cs_format(reader->arena,
                          "it needs %s on one node, and the largest in %s has %s, leaving aside %s "
                          "of unknown size",
                          cs_size_text(reader->arena, job->request->memory), job->queue,
                          cs_size_text(reader->arena, sizes->largest),
                          cs_counted(reader->arena, sizes->untold, "node")),
        .inferred = true,
        .is_quantity = true,
        .need = job->request->memory,
        .have = sizes->largest};
}

static void read_wait(struct reader *reader, const struct lsf_job_text *text,
                      struct cs_job_detail *detail, struct lsf_native *native)
{
    struct cs_source *source = reader->collection->source;
    char *begin = lsf_field(reader->arena, text->submission, "Specified Start Time");
    /* It has no year, and follows the submission. */
    if (begin)
        detail->not_before = lsf_take_date(source, begin, detail->job.submitted + 364 * CS_DAY);
    native->dependency = lsf_field(reader->arena, text->submission, "Dependency Condition");
    lsf_add_awaited(reader->arena, native->dependency, &reader->walk);
    lsf_read_reasons(reader->arena, text->reasons, detail, native);
    infer_oversize(reader, detail);
    detail->job.ineligible = detail->held_by_owner || detail->held_by_admin ||
                             detail->not_before > cs_source_now(source);
}

static bool read_job(struct reader *reader, const struct lsf_job_text *text)
{
    struct cs_arena *arena = reader->arena;
    const char *fields = strstr(text->head, ", User <"); /* behind the name, which is anybody's */
    const char *name = lsf_field(arena, text->head, "Job Name");
    struct cs_jobs_part one = {0};
    struct cs_job *job = cs_job_add(arena, &one);
    job->id = text->id;
    job->user = lsf_field(arena, fields, "User");
    job->queue = lsf_field(arena, fields, "Queue");
    job->state_text = lsf_field(arena, fields, "Status");
    if (!job->user || !job->queue || !job->state_text || !text->submission)
        return false;
    if (strchr(job->id, '['))
        job->array_id = cs_before(arena, job->id, "[");
    job->name = or_empty(name ? name : lsf_field(arena, fields, "Command"));
    job->state = lsf_state_of(job->state_text);
    job->submitted = time_of_event(reader, text->submission);
    const struct lsf_draft *draft = draft_of(reader, text, job->queue);
    job->request = draft->request;
    job->cores = cs_product(job->request->tasks, job->request->cores_per_task);

    struct lsf_native *native = CS_NEW(arena, struct lsf_native, 1);
    native->resources_lossy = draft->resources_lossy;
    native->gpus_lossy = draft->gpus_lossy;
    struct cs_job_detail *detail = CS_PUSH(arena, reader->details->jobs);
    *detail = (struct cs_job_detail){.job = *job, .native = native, .may_become = lsf_may_become};
    detail->outcome = outcome_of(arena, job->state_text, text->ending);
    if (job->state == CS_JOB_PENDING)
        read_wait(reader, text, detail, native);
    else if (text->start)
        read_placement(reader, &detail->job, text->start);
    if (job->array_id)
        cs_map_put(arena, &reader->seen, job->array_id, native);
    cs_map_put(arena, &reader->seen, job->id, native);
    cs_map_put(arena, &reader->read, job->id, native);
    return true;
}

static struct cs_answer *ask(struct reader *reader, const char *name, struct cs_names arguments)
{
    struct cs_query query = lsf_queries[LSF_JOBS];
    query.name = name;
    query.argv = cs_argv(reader->collection->scratch, CS_ARGV("bjobs", reader->form), arguments);
    query.redact = lsf_redact_details;
    return cs_source_ask(reader->collection->source, &query);
}

/* The exit status for a job that is not found varies by release and by site. */
static bool is_answer(const struct cs_answer *answer)
{
    const char *streams[] = {answer->out, answer->err};
    for (size_t i = 0; answer->outcome == CS_EXITED && i < CS_COUNT_OF(streams); i++)
        if (strstr(streams[i], "> is not found") || strstr(streams[i], " job found"))
            return true;
    return false;
}

static int read_round(struct reader *reader, const char *name, struct cs_names arguments,
                      struct cs_error *error)
{
    const struct cs_answer *answer = ask(reader, name, arguments);
    if (answer->outcome == CS_EXITED && answer->status && strcasestr(answer->err, "usage")) {
        reader->form = "-l";
        answer = ask(reader, cs_format(reader->arena, "%s-wrapped", name), arguments);
    }
    if (!is_answer(answer) && cs_check_whole(answer, error) < 0)
        return -1;
    struct lsf_job_texts texts = {0};
    lsf_split_jobs(reader->arena, cs_copy_n(reader->arena, answer->out, answer->out_length),
                   &texts);
    if (!texts.count && !is_answer(answer))
        return cs_fail(error, "%s: it describes no job", answer->command);
    CS_EACH (text, texts)
        if (!cs_map_get(&reader->read, text->id) && !read_job(reader, text))
            return cs_fail(error, "%s: job %s cannot be read", answer->command, text->id);
    return 0;
}

/* The answer may hold more than was asked for, as a recording does. */
static void mark_asked(struct reader *reader, const struct cs_inquiry *inquiry)
{
    struct cs_map asked = {0};
    CS_EACH (id, inquiry->ids)
        cs_map_put(reader->collection->scratch, &asked, *id, *id);
    CS_EACH (detail, reader->details->jobs) {
        const struct cs_job *job = &detail->job;
        detail->asked = cs_map_get(&asked, job->id);
        if (!detail->asked)
            detail->asked = cs_map_get(&asked, job->array_id);
        if (!inquiry->ids.count && job->state == CS_JOB_PENDING &&
            cs_equal(job->user, inquiry->user))
            detail->asked = job->id;
    }
}

static bool is_seen(void *reader, const char *id)
{
    return cs_map_get(&((struct reader *)reader)->seen, id) != NULL;
}

int lsf_read_details(struct cs_collection *collection, const struct cs_inquiry *inquiry,
                     struct cs_arena *arena, struct cs_job_details *details, struct cs_error *error)
{
    struct reader reader = {.collection = collection,
                            .arena = arena,
                            .details = details,
                            .config =
                                lsf_config_of(collection->scratch, &collection->snapshot->config),
                            .drafts.arena = collection->scratch,
                            .walk.arena = collection->scratch,
                            .form = "-UF"};
    const char *by_user[] = {"-u", inquiry->user};
    if (read_round(&reader, rounds[0],
                   inquiry->ids.count ? inquiry->ids : (struct cs_names){by_user, 2}, error) < 0)
        return -1;
    mark_asked(&reader, inquiry);
    for (size_t round = 1; round < CS_COUNT_OF(rounds); round++) {
        struct cs_names ids = cs_walk_follow(&reader.walk, is_seen, &reader);
        ids.count = CS_MIN(ids.count, MOST_AWAITED);
        CS_EACH (id, ids)
            cs_map_mark(arena, &reader.seen, *id);
        struct cs_error why;
        if (ids.count && read_round(&reader, rounds[round], ids, &why) < 0)
            cs_names_add(arena, &details->warnings,
                         cs_format(arena, "awaited jobs are not known: %s", why.text));
    }
    lsf_read_dependencies(arena, details);
    return 0;
}
