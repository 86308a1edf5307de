/* One host in full. */
#include "clusterstat/base/text.h"
#include "clusterstat/model/words.h"
#include "clusterstat/report/gpus.h"
#include "clusterstat/report/reports.h"
#include "columns.h"
#include "parts.h"

enum {
    VALUE_CELL = 13
};

struct cs_rows cs_node_jobs(struct cs_arena *arena, const struct cs_occupancy *occupancy,
                            const struct cs_host_use *use)
{
    struct cs_rows rows = {0};
    CS_EACH (job, occupancy->snapshot->jobs.jobs)
        for (size_t i = 0; job->state != CS_JOB_PENDING && i < job->shares.count; i++)
            if (cs_occupancy_host(occupancy, job->shares.at[i].host) == use) {
                *CS_PUSH(arena, rows) = job;
                break;
            }
    return rows;
}

int64_t cs_unlisted_cores(const struct cs_occupancy *occupancy, const struct cs_host_use *use,
                          struct cs_rows jobs)
{
    int64_t listed = 0;
    CS_EACH (row, jobs) {
        const struct cs_job *job = *row;
        CS_EACH (share, job->shares)
            if (cs_occupancy_host(occupancy, share->host) == use)
                listed = cs_sum(listed, share->cores >= 0 ? share->cores : job->cores);
    }
    return listed < 0 ? 0 : CS_MAX(use->host->cores_used - listed, 0);
}

struct instance_row {
    const char *name, *status, *detail;
    enum cs_tristate access;
    int64_t available, used, slots, time_limit;
    struct cs_names pes;
};

/* clang-format off */
static const struct cs_column instance_columns[] = {
    {FIELD("name", "{QUEUE}", TEXT, ALWAYS, instance_row, name, "{queue}")},
    {FIELD("status", "STATUS", TEXT, ALWAYS, instance_row, status, "open, yielding to another {queue}, or why it is closed")},
    {FIELD("access", "ACCESS", TRISTATE, ALWAYS, instance_row, access, "whether you may use it")},
    {FIELD("available", "FREE", COUNT, ALWAYS, instance_row, available, "{core}s that a job could have through it")},
    {FIELD("used", "USED", COUNT, IF_ANY, instance_row, used, "its own {slot}s in use")},
    {FIELD("slots", "{SLOT}S", COUNT, IF_ANY, instance_row, slots, "its own {slot}s")},
    {FIELD("time_limit", "MAX_TIME", DURATION, ALWAYS, instance_row, time_limit, "the longest job that it runs")},
    {FIELD("pes", "PES", NAMES, ON_REQUEST, instance_row, pes, "parallel environments")},
    {FIELD("detail", "DETAIL", TEXT, IF_ANY, instance_row, detail, "why it is closed")},
};
/* clang-format on */

static const struct cs_table_kind instances_table = {
    .name = "queues", .columns = instance_columns, .column_count = CS_COUNT_OF(instance_columns)};

static struct cs_table instances_of(struct cs_arena *arena, const struct cs_occupancy *occupancy,
                                    const struct cs_host_use *use)
{
    struct cs_rows rows = {0};
    CS_EACH (instance, use->host->instances) {
        const struct cs_queue *queue = occupancy->queues.at[instance->queue].queue;
        enum cs_cause cause = cs_instance_cause(&occupancy->snapshot->hosts, instance);
        struct instance_row *row = CS_NEW(arena, struct instance_row, 1);
        *row = (struct instance_row){
            .name = queue->name,
            .status = cause == CS_OPEN && instance->yielding ? "yielding" : cs_cause_name(cause),
            .detail = instance->detail ? instance->detail : "",
            .access = cs_may_use(&occupancy->credentials, queue, use->host, instance),
            .available = cs_instance_available(occupancy, use, instance),
            .used = instance->used,
            .slots = queue->owns_slots ? instance->slots : CS_UNKNOWN,
            .time_limit = CS_MIN(instance->time_limit, queue->time_limit),
            .pes = instance->pes,
        };
        *CS_PUSH(arena, rows) = row;
    }
    return cs_table_of_rows(arena, &instances_table, occupancy, rows);
}

static void add_fact(struct cs_page *page, const char *label, const char *text)
{
    if (!text || !*text)
        return;
    cs_page_label(page, "  ", label, VALUE_CELL);
    cs_page_line(page, CS_ROLE_PLAIN, "%s", text);
}

static void add_amount(struct cs_page *page, const char *label, const char *type,
                       const struct cs_amount *amount)
{
    cs_page_label(page, "  ", label, VALUE_CELL);
    cs_page_add(page, CS_ROLE_PLAIN, "%s%s%s: ", cs_count_text(page->arena, amount->total),
                *type ? " " : "", type);
    cs_summary_amount(page, amount);
    cs_page_end_line(page);
}

static const char *resources_text(struct cs_arena *arena, struct cs_resources resources)
{
    struct cs_names words = {0};
    CS_EACH (resource, resources) {
        if (resource->kind == CS_RESOURCE_CONSUMABLE)
            cs_names_add(arena, &words,
                         cs_format(arena, "%s %s left%s%s", resource->name,
                                   cs_resource_text(arena, resource, resource->left),
                                   resource->total < 0 ? "" : " of ",
                                   resource->total < 0
                                       ? ""
                                       : cs_resource_text(arena, resource, resource->total)));
    }
    return cs_names_join(arena, words, ", ");
}

static void add_facts(struct cs_page *page, const struct cs_occupancy *occupancy,
                      const struct cs_host_use *use)
{
    static const char *const gpu_labels[CS_GPU_KIND_COUNT] = {
        [CS_GPU_CARD] = "GPUs", [CS_GPU_SLICE] = "MIG slices", [CS_GPU_SHARD] = "Shards"};
    struct cs_arena *arena = page->arena;
    const struct cs_host *host = use->host;
    add_fact(page, "Detail", use->detail);
    add_fact(page, "Set by", host->closed_by);
    if (host->closed_at)
        add_fact(page, "Since", cs_time_text(arena, host->closed_at, occupancy->now));
    add_fact(page, "State", host->state);
    add_fact(page, "Kind", use->environment->name);
    add_fact(page, "You are",
             use->ownership == CS_GUEST ? "a guest: your jobs can be preempted"
                                        : cs_ownership_name(use->ownership));
    if (use->reclaimable > 0)
        add_fact(page, "Reclaim",
                 cs_format(arena, "%s, by preemption",
                           cs_counted(arena, use->reclaimable, cs_core_noun(occupancy->snapshot))));
    add_amount(page, cs_worded(arena, occupancy->snapshot, "{Core}s"), "", &use->cores);
    add_fact(page, "Memory",
             cs_format(arena, "%s: %s free", cs_size_text(arena, host->memory_total),
                       use->memory_available < 0 ? "not known how much is"
                                                 : cs_size_text(arena, use->memory_available)));
    struct cs_gpu_holdings holdings = use->gpus_by_type.count ? cs_gpu_holdings_of(arena, occupancy)
                                                              : (struct cs_gpu_holdings){0};
    CS_EACH (gpus, use->gpus_by_type) {
        add_amount(page, gpu_labels[gpus->kind], gpus->kind == CS_GPU_SHARD ? "" : gpus->type,
                   &gpus->amount);
        cs_gpu_holders_print(page, cs_gpu_holders_on(&holdings, use, gpus), VALUE_CELL,
                             occupancy->now);
    }
    if (host->gpus_unknown)
        add_fact(page, "GPUs", "unknown");
    add_fact(page, "Resources", resources_text(arena, host->resources));
    add_fact(page, "Features", cs_names_join(arena, host->features, ", "));
    if (host->load >= 0)
        add_fact(page, "Load", cs_format(arena, "%.2f", host->load));
}

static void drop_column(struct cs_table *table, const char *key)
{
    size_t kept = 0;
    CS_EACH (column, table->columns)
        if (!cs_equal((*column)->key, key))
            table->columns.at[kept++] = *column;
    table->columns.count = kept;
}

void cs_node_report(struct cs_page *page, const struct cs_occupancy *occupancy,
                    const struct cs_host_use *use)
{
    struct cs_arena *arena = page->arena;
    cs_page_add(page, CS_ROLE_HEADING, "%s is ", use->host->short_name);
    if (use->cause == CS_OPEN)
        cs_page_line(page, CS_ROLE_FREE, "%s", use->empty ? "empty" : "partly used");
    else
        cs_page_line(page, cs_cause_role(use->cause), "closed: %s (%s)", use->status,
                     cs_cause_clears(use->cause));
    cs_page_end_line(page);
    add_facts(page, occupancy, use);

    struct cs_table instances = instances_of(arena, occupancy, use);
    if (instances.rows.count) {
        cs_page_end_line(page);
        cs_table_print(&instances, page, true);
    }
    struct cs_table jobs =
        cs_table_of_rows(arena, &cs_jobs_table, occupancy, cs_node_jobs(arena, occupancy, use));
    bool spans_hosts = false;
    CS_EACH (row, jobs.rows) {
        const struct cs_job *job = *row;
        spans_hosts |= job->shares.count > 1 || job->hosts_partial;
    }
    if (!spans_hosts) /* it would only repeat this host's name */
        drop_column(&jobs, "where");
    if (jobs.rows.count) {
        cs_page_end_line(page);
        cs_table_print(&jobs, page, true);
    }
    int64_t unlisted = cs_unlisted_cores(occupancy, use, jobs.rows);
    if (unlisted) {
        cs_page_end_line(page);
        cs_page_line(page, CS_ROLE_QUIET,
                     "Jobs that are hidden, or listed only under another node, hold %s here.",
                     cs_counted(arena, unlisted, cs_core_noun(occupancy->snapshot)));
    }
}

json_t *cs_node_json(struct cs_arena *arena, const struct cs_occupancy *occupancy,
                     const struct cs_host_use *use)
{
    struct cs_table nodes =
        cs_table_of_rows(arena, &cs_nodes_table, occupancy, (struct cs_rows){0});
    struct cs_table instances = instances_of(arena, occupancy, use);
    struct cs_table jobs =
        cs_table_of_rows(arena, &cs_jobs_table, occupancy, cs_node_jobs(arena, occupancy, use));
    json_t *node = cs_json_row(&nodes, use);
    json_object_set_new(node, "closed_by", cs_json_text(arena, use->host->closed_by));
    json_object_set_new(node, "closed_at", cs_json_time(arena, use->host->closed_at));
    json_object_set_new(node, "instances", cs_json_table(&instances));
    json_object_set_new(node, "gpu_types", cs_host_gpus_json(arena, occupancy, use));
    json_object_set_new(node, "jobs", cs_json_table(&jobs));
    json_object_set_new(node, "unlisted_cores",
                        json_integer(cs_unlisted_cores(occupancy, use, jobs.rows)));
    return node;
}
