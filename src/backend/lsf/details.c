/* Single jobs, from the long form of bjobs. */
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
    if (!lsf_read_slots(draft, lsf_slots_in(arena, line)))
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

/* "Started 3 Task(s) on Host(s) <2*a> <b>, Allocated ..." */
static void read_placement(struct reader *reader, struct cs_job *job, const char *line)
{
    job->start = time_of_event(reader, line);
    if (job->start && job->request->time_limit > 0)
        job->end = job->start + job->request->time_limit;
    lsf_read_placement(reader->arena, line, job);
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
    detail->outcome = lsf_outcome_text(arena, job->state_text, text->ending);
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

static int read_round(struct reader *reader, const char *name, struct cs_names arguments,
                      struct cs_error *error)
{
    struct lsf_job_texts texts = {0};
    if (lsf_ask_long(reader->collection, name, lsf_redact_details, &reader->form, arguments,
                     reader->arena, &texts, error) < 0)
        return -1;
    CS_EACH (text, texts)
        if (!cs_map_get(&reader->read, text->id) && !read_job(reader, text))
            return cs_fail(error, "bjobs %s: job %s cannot be read", reader->form, text->id);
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
