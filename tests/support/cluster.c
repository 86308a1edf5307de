#include "support/cluster.h"

struct cluster cluster;

void cluster_end(void)
{
    cs_occupancy_free(cluster.occupancy);
    cs_snapshot_free(cluster.snapshot);
    cluster = (struct cluster){0};
}

void cluster_begin(void)
{
    cluster_end();
    cluster.snapshot = cs_snapshot_new();
    cluster.snapshot->scheduler = "test";
    cluster.snapshot->scheduler_title = "Test scheduler";
    for (int part = 0; part < CS_PART_COUNT; part++) {
        cs_part_begin(cluster.snapshot, part);
        cluster.snapshot->info[part].taken_at = CLUSTER_NOW;
        cluster.snapshot->info[part].collector = "alice";
    }
    cluster.viewer = (struct cs_viewer){
        .name = "alice", .groups_known = true, .groups = test_names("staff physics")};
}

struct cs_queue *cluster_partition(const char *name)
{
    return cs_queue_add(test_arena(), &cluster.snapshot->hosts, name);
}

struct cs_queue *cluster_queue(const char *name, const char *hostgroups)
{
    struct cs_queue *queue = cluster_partition(name);
    queue->owns_slots = cluster.snapshot->config.has_pes = true;
    queue->hostgroups = test_names(hostgroups);
    return queue;
}

void cluster_hostgroup(const char *name, const char *hosts)
{
    *CS_PUSH(test_arena(), cluster.snapshot->config.hostgroups) =
        (struct cs_hostgroup){name, test_names(hosts)};
}

static struct cs_instance *join_queue(struct cs_host *host, const char *name)
{
    const struct cs_hosts_part *part = &cluster.snapshot->hosts;
    const struct cs_queue *queue = cs_queue_find(part, name);
    if (!queue)
        cr_assert_fail("the test has no queue %s", name);
    return cs_instance_add(test_arena(), host, (size_t)(queue - part->queues.at));
}

struct cs_host *cluster_host(const char *name, int64_t cores, int64_t used, const char *partitions)
{
    struct cs_host *host = cs_host_add(test_arena(), &cluster.snapshot->hosts, name);
    host->cpus = host->cores = cores;
    host->cores_used = used;
    host->memory_installed = host->memory_total = cs_product(cores, 4 * CS_GIB);
    host->memory_free = cores < 0 ? CS_UNKNOWN : CS_MAX(cores - used, 0) * 4 * CS_GIB;
    struct cs_names names = test_names(partitions);
    CS_EACH (partition, names)
        join_queue(host, *partition);
    return host;
}

struct cs_instance *cluster_slots(struct cs_host *host, const char *queue, int64_t slots,
                                  int64_t used)
{
    struct cs_instance *instance = join_queue(host, queue);
    instance->slots = slots;
    instance->used = used;
    instance->room = CS_MAX(slots - used, 0);
    return instance;
}

struct cs_reservation *cluster_reservation(const char *name, int64_t start, int64_t end,
                                           const char *hosts, int64_t cores)
{
    struct cs_reservation *reservation =
        CS_PUSH(test_arena(), cluster.snapshot->hosts.reservations);
    *reservation = (struct cs_reservation){
        .name = name, .start = start, .end = end, .active = start <= CLUSTER_NOW};
    struct cs_names names = test_names(hosts);
    CS_EACH (host, names)
        *CS_PUSH(test_arena(), reservation->hosts) = (struct cs_reserved_host){*host, cores};
    return reservation;
}

struct cs_job *cluster_job(const char *user, const char *queue, int64_t cores, const char *hosts)
{
    struct cs_job *job = cs_job_add(test_arena(), &cluster.snapshot->jobs);
    job->id = cs_format(test_arena(), "%zu", cluster.snapshot->jobs.jobs.count);
    job->name = "job";
    job->user = user;
    job->queue = queue;
    job->state = hosts ? CS_JOB_RUNNING : CS_JOB_PENDING;
    job->submitted = CLUSTER_NOW - CS_HOUR;
    struct cs_names names = test_names(hosts);
    CS_EACH (host, names)
        *CS_PUSH(test_arena(), job->shares) = (struct cs_share){*host, cores};
    job->nodes = CS_MAX((int64_t)names.count, 1);
    job->cores = cs_product(cores, job->nodes);
    job->gpus = 0;
    if (!hosts) {
        struct cs_request *request = cluster_request(job);
        request->queues = cs_names_split(test_arena(), queue, ",");
        request->tasks = cores;
    }
    return job;
}

struct cs_request *cluster_request(struct cs_job *job)
{
    struct cs_request *request = cs_request_new(test_arena());
    *request = *job->request;
    job->request = request;
    return request;
}

void cluster_rule(struct cs_rules *rules, bool deny, enum cs_principal_kind kind, const char *who)
{
    struct cs_rule *rule = CS_PUSH(test_arena(), *rules);
    rule->label = cs_format(test_arena(), "%s %s", deny ? "deny" : "allow", who);
    rule->deny = deny;
    struct cs_names names = test_names(who);
    CS_EACH (name, names)
        *CS_PUSH(test_arena(), rule->who) = (struct cs_principal){kind, *name};
}

struct cs_membership *cluster_membership(const char *user, const char *account, const char *qos)
{
    struct cs_membership *membership = CS_PUSH(test_arena(), cluster.snapshot->access.memberships);
    *membership = (struct cs_membership){
        .user = user, .account = account, .qos = test_names(qos), .fair_share = -1};
    return membership;
}

struct cs_limit *cluster_limit(const char *label, const char *resource, int64_t most)
{
    struct cs_limit *limit = CS_PUSH(test_arena(), cluster.snapshot->access.limits);
    *limit = (struct cs_limit){.label = label,
                               .kind = CS_LIMIT_RUNNING,
                               .resource = resource,
                               .most = most,
                               .used = CS_UNKNOWN,
                               .each_user = true};
    return limit;
}

const struct cs_occupancy *cluster_analyse(void)
{
    cs_occupancy_free(cluster.occupancy);
    cs_hosts_finish(test_arena(), &cluster.snapshot->hosts);
    cluster.occupancy =
        cs_occupancy_new(cluster.snapshot, &cluster.site, &cluster.viewer, CLUSTER_NOW);
    return cluster.occupancy;
}
