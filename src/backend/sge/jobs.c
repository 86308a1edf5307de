/* Lists of jobs from qstat -r: the snapshot's, and those that details are read from. */
#include <string.h>

#include "jobs.h"

/* A job, and where its rows put it. With -g t, a parallel job has a row for each slot. */
struct slot_rows {
    const struct sge_request *asked;
    const char *master; /* the queue instance; NULL until its row has come */
    CS_LIST(struct cs_share) slaves;
};

struct reading {
    struct cs_collection *collection;
    struct sge_config config;
    struct cs_answer *answer;
    struct cs_map ids; /* to struct slot_rows, where the list is `by_slot` */
    bool by_slot;
    const char *owner; /* the only one whose jobs count, or NULL */
    /* Both NULL for the snapshot's list. See sge_read_job_rows(). */
    struct sge_job_rows *rows;
    const struct cs_map *numbers;
};

/* The children of a <job_list> that hold one value; NULL where absent. */
struct row {
    const char *number, *tasks, *name, *owner, *state, *priority, *submitted, *started;
    const char *instance, *slots;
    const struct sge_field *pe;
};

static struct row read_row(const struct sge_element *element)
{
    struct row row = {
        .number = sge_child(element, "JB_job_number"),
        .tasks = sge_child(element, "tasks"),
        .name = sge_child(element, "JB_name"),
        .owner = sge_child(element, "JB_owner"),
        .state = sge_child(element, "state"),
        .priority = sge_child(element, "JAT_prio"),
        .submitted = sge_child(element, "JB_submission_time"),
        .started = sge_child(element, "JAT_start_time"),
        .instance = sge_child(element, "queue_name"),
        .slots = sge_child(element, "slots"),
    };
    if (!row.submitted) /* Open Cluster Scheduler 9 */
        row.submitted = sge_child(element, "JAT_submission_time");
    if (!row.instance) /* with -f, a job stands under each of its instances */
        row.instance = element->heading;
    if (row.tasks && !*row.tasks)
        row.tasks = NULL;
    CS_EACH (field, element->fields)
        if (cs_equal(field->tag, "granted_pe") && field->name)
            row.pe = field;
    /* With -f or -t, <slots> is only a share. */
    if (row.pe)
        row.slots = row.pe->text;
    return row;
}

/* qstat names only the master's queue instance; the allocation rule may tell the rest. */
static void place(struct sge_config *config, const struct row *row, struct cs_job *job)
{
    const char *at = row->instance ? strchr(row->instance, '@') : NULL;
    if (!at)
        return;
    const struct cs_pe *pe = cs_map_get(&config->pes, job->pe);
    int64_t on_master = CS_UNKNOWN;
    if (job->cores <= 1 || !job->pe || (pe && pe->rule == CS_ALLOCATE_ONE_HOST))
        on_master = job->cores;
    else if (pe && pe->rule == CS_ALLOCATE_FIXED)
        on_master = CS_MIN(pe->per_host, job->cores);
    if (on_master > 0)
        job->nodes = job->cores / on_master;
    job->hosts_partial = on_master != job->cores;
    job->queue = cs_intern_n(config->arena, row->instance, (size_t)(at - row->instance));
    *CS_PUSH(config->arena, job->shares) =
        (struct cs_share){cs_intern(config->arena, at + 1), on_master};
}

static int64_t in_all(const struct cs_job *job, int64_t amount, enum cs_per per, bool per_known)
{
    if (amount <= 0 || job->cores == 1)
        return amount;
    if (!per_known)
        return CS_UNKNOWN;
    return cs_product(amount, per == CS_PER_JOB ? 1 : per == CS_PER_NODE ? job->nodes : job->cores);
}

void sge_add_up_request(struct cs_job *job, const struct sge_request *asked)
{
    const struct cs_request *request = &asked->request;
    int64_t gpus = in_all(job, request->gpus, request->gpus_per, asked->gpus_per_known);
    int64_t memory = in_all(job, request->memory, request->memory_per, asked->memory_per_known);
    job->gpus = CS_MIN(gpus, CS_MAX_COUNT);
    job->memory = CS_MIN(memory, CS_MAX_SIZE);
}

static void note_slot(struct sge_config *config, const struct sge_element *element,
                      const struct row *row, struct slot_rows *rows)
{
    const char *at = row->pe && row->instance ? strchr(row->instance, '@') : NULL;
    if (!at)
        return;
    if (cs_equal(sge_child(element, "master"), "MASTER")) {
        rows->master = cs_intern(config->scratch, row->instance);
        return;
    }
    const char *host = cs_intern(config->arena, at + 1);
    size_t i = rows->slaves.count; /* from the end, since a host's rows come together */
    while (i && rows->slaves.at[i - 1].host != host)
        i--;
    if (i)
        rows->slaves.at[i - 1].cores++;
    else
        *CS_PUSH(config->scratch, rows->slaves) = (struct cs_share){host, 1};
}

/* The master's own row is a slot only where the PE has job_is_first_task, so its host is given
 * what the others leave. */
static void place_by_slots(struct sge_config *config, const struct slot_rows *rows,
                           struct cs_job *job)
{
    const char *at = strchr(rows->master, '@'), *master = cs_intern(config->arena, at + 1);
    job->queue = cs_intern_n(config->arena, rows->master, (size_t)(at - rows->master));
    job->shares.at[0] = (struct cs_share){master, job->cores};
    CS_EACH (share, rows->slaves) {
        if (share->host == master)
            continue;
        *CS_PUSH(config->arena, job->shares) = *share;
        job->shares.at[0].cores = CS_MAX(job->shares.at[0].cores - share->cores, 0);
    }
    job->nodes = (int64_t)job->shares.count;
    job->hosts_partial = false;
    sge_add_up_request(job, rows->asked);
}

/* Son of Grid Engine 8.1.9 misspells the entity for < as %lt; */
static const char *job_name(struct sge_config *config, const char *written)
{
    static const char entity[] = "%lt;";
    char *name = cs_copy(config->arena, written), *end = name;
    for (; *written; end++) {
        const char *after = cs_after(written, entity);
        *end = *(after ? "<" : written);
        written = after ? after : written + 1;
    }
    *end = '\0';
    return name;
}

static void add_row(struct reading *reading, const struct sge_element *element,
                    const struct sge_request *request)
{
    struct sge_job_row *row = CS_PUSH(reading->config.arena, reading->rows->rows);
    row->request = request;
    row->project = cs_intern(reading->config.arena, sge_child(element, "JB_project"));
    /* The tasks of an array that are free to start still list what the others wait for. */
    if (!strchr(sge_child(element, "state"), 'h'))
        return;
    CS_EACH (field, element->fields) {
        bool by_task = cs_equal(field->tag, "ad_predecessor_jobs");
        int64_t number;
        if ((by_task || cs_equal(field->tag, "predecessor_jobs")) &&
            cs_parse_integer(field->text, CS_MAX_SIZE, &number))
            *CS_PUSH(reading->config.arena, row->dependencies) = (struct cs_dependency){
                .job = cs_intern(reading->config.arena, field->text),
                .condition = by_task ? "hold_jid_ad" : "hold_jid",
            };
    }
}

/* The first job that a held one waits for, or NULL. */
static const char *predecessor(struct cs_arena *arena, const struct sge_element *element)
{
    CS_EACH (field, element->fields)
        if (cs_is_one_of(field->tag, "predecessor_jobs ad_predecessor_jobs"))
            return cs_intern(arena, field->text);
    return NULL;
}

static void fill_job(struct reading *reading, const struct sge_element *element,
                     const struct row *row, const struct sge_request *asked, struct cs_job *job)
{
    struct sge_config *config = &reading->config;
    const struct cs_request *request = job->request = &asked->request;
    job->name = job_name(config, row->name ? row->name : "");
    job->user = cs_intern(config->arena, row->owner);
    job->state_text = cs_intern(config->arena, row->state);
    job->state = sge_job_state(row->state);
    job->submitted = cs_read_local_time(reading->collection->source, row->submitted);
    double priority = cs_read_decimal(row->priority, 1000000);
    if (priority >= 0)
        job->priority = priority;

    if (job->state == CS_JOB_PENDING) {
        job->queue = asked->queues;
        job->ineligible = strpbrk(row->state, "hE") != NULL;
        job->awaits = sge_is_held(job) ? predecessor(config->arena, element) : NULL;
        if (request->pe) /* <slots> is then only a guess */
            job->cores = request->tasks;
    } else {
        job->pe = row->pe ? cs_intern(config->arena, row->pe->name) : NULL;
        job->start = cs_read_local_time(reading->collection->source, row->started);
        if (job->start && request->time_limit > 0 &&
            request->time_limit <= CS_MAX_TIME - job->start)
            job->end = job->start + request->time_limit;
        place(config, row, job);
    }
    sge_add_up_request(job, asked);
    if (reading->rows)
        add_row(reading, element, asked);
}

static void visit_job(void *context, const struct sge_element *element)
{
    struct reading *reading = context;
    struct cs_jobs_part *part = &reading->collection->snapshot->jobs;
    struct cs_arena *arena = reading->config.arena;
    struct row row = read_row(element);
    int64_t number, slots, copies = row.tasks ? sge_count_tasks(row.tasks) : 1;
    if (!cs_parse_integer(row.number, CS_MAX_SIZE, &number) || !row.owner || !row.state ||
        !cs_parse_count(row.slots, &slots) || copies == CS_UNKNOWN) {
        sge_warn_unreadable(reading->collection, CS_JOB_LIST, reading->answer, element->line,
                            "cannot read a job, so it is left out");
        part->partial = true;
        return;
    }
    /* To qstat, a user's name is a list of patterns. */
    if (reading->owner && !cs_equal(row.owner, reading->owner))
        return;
    const char *id =
        row.tasks ? cs_format(arena, "%s.%s", row.number, row.tasks) : cs_copy(arena, row.number);
    /* Options from a file of defaults can give a job a row for each host or slot. */
    void **seen = cs_map_slot(reading->config.scratch, &reading->ids, id);
    if (*seen && reading->by_slot)
        note_slot(&reading->config, element, &row, *seen);
    if (*seen || part->jobs.count > CS_MAX_JOBS)
        return;
    const struct sge_request *asked = sge_request_of(&reading->config, element);
    *seen = reading;
    if (reading->by_slot) {
        struct slot_rows *rows = *seen = CS_NEW(reading->config.scratch, struct slot_rows, 1);
        rows->asked = asked;
        note_slot(&reading->config, element, &row, rows);
    }

    struct cs_job *job = cs_job_add(arena, part);
    job->id = id;
    job->array_id = row.tasks ? cs_intern(arena, row.number) : NULL;
    job->copies = copies;
    job->cores = slots;
    fill_job(reading, element, &row, asked, job);
}

static bool is_wanted(const void *context, const char *number, size_t length)
{
    const struct reading *reading = context;
    return cs_map_get(reading->numbers, cs_copy_n(reading->config.scratch, number, length));
}

static struct cs_answer *narrowed(const struct reading *reading, const struct cs_answer *whole)
{
    struct cs_answer *copy = CS_NEW(reading->config.scratch, struct cs_answer, 1);
    *copy = *whole;
    copy->out = CS_NEW(reading->config.scratch, char, copy->out_length + 1);
    copy->out_length =
        sge_xml_filter(copy->out, whole->out,
                       &(struct sge_xml_filter){"job_list", "<JB_job_number>", is_wanted, reading});
    return copy;
}

/* Into the jobs part of the collection's snapshot. */
static int read_list(struct reading *reading, const char *name, struct cs_error *error)
{
    static const struct sge_document document = {"job_info", "job_list", visit_job};
    struct cs_collection *collection = reading->collection;
    struct cs_snapshot *snapshot = collection->snapshot;
    sge_config_open(&reading->config, collection, CS_JOB_LIST);
    reading->by_slot = sge_lists_slots(name);
    reading->answer = reading->numbers
                          ? narrowed(reading, cs_source_wait(collection->source, name))
                          : cs_source_next_piece(collection->source, name, SGE_XML_PIECE_END);
    const char *option = sge_read_defaults(collection).hides_jobs;
    if (option) /* before reading, so that a failure is not shared with other users either */
        snapshot->info[CS_JOB_LIST].restricted = "default options of qstat";
    if (sge_xml_read(collection->source, reading->answer, &document, reading, error) < 0)
        return option ? cs_error_prefix(error, "with %s", option) : -1;
    if (snapshot->jobs.jobs.count > CS_MAX_JOBS)
        return cs_fail(error, "%s: more than %d jobs", reading->answer->command, CS_MAX_JOBS);
    for (size_t i = 0; reading->by_slot && i < snapshot->jobs.jobs.count; i++) {
        struct cs_job *job = &snapshot->jobs.jobs.at[i];
        const struct slot_rows *rows = cs_map_get(&reading->ids, job->id);
        if (rows->master && job->shares.count)
            place_by_slots(&reading->config, rows, job);
    }
    if (option) {
        snapshot->jobs.partial = true;
        cs_part_warn(snapshot, CS_JOB_LIST,
                     "%s makes qstat leave out or misplace jobs; remove it to see them all",
                     option);
    }
    return 0;
}

int sge_read_jobs(struct cs_collection *collection, struct cs_error *error)
{
    struct reading reading = {.collection = collection, .owner = collection->options.jobs_of};
    return read_list(&reading, reading.owner ? SGE_OWN_JOBS : SGE_ALL_JOBS, error);
}

int sge_read_job_rows(struct cs_collection *collection, const char *name,
                      const struct cs_map *numbers, struct cs_arena *arena,
                      struct sge_job_rows *rows, struct cs_error *error)
{
    struct cs_snapshot view = {.config = collection->snapshot->config};
    view.info[CS_JOB_LIST].arena = arena;
    struct cs_collection apart = *collection;
    apart.snapshot = &view;
    *rows = (struct sge_job_rows){0};
    struct reading reading = {.collection = &apart, .rows = rows, .numbers = numbers};
    if (read_list(&reading, name, error) < 0)
        return -1;
    rows->gpu = reading.config.gpu;
    rows->warnings = view.info[CS_JOB_LIST].warnings;
    for (size_t i = view.jobs.jobs.count; i-- > 0;) {
        struct sge_job_row *row = &rows->rows.at[i];
        const struct cs_job *job = row->job = &view.jobs.jobs.at[i];
        row->number = sge_job_number(job);
        row->tasks = job->array_id ? job->id + strlen(job->array_id) + 1 : NULL;
        row->next = cs_map_get(&rows->by_number, row->number);
        cs_map_put(collection->scratch, &rows->by_number, row->number, row);
        cs_map_put(collection->scratch, &rows->by_id, job->id, row);
    }
    return 0;
}
