/* Queues: their state from bqueues -w, their limits, and the hosts that each one reaches. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "lsf.h"

enum {
    THOUSAND = 1000
};

static bool read_status(struct cs_queue *queue)
{
    const char *state = queue->state ? queue->state : "";
    const char *colon = strchr(state, ':');
    queue->accepting = strncasecmp(state, "Open:", strlen("Open:")) == 0;
    queue->dispatching = colon && strcasecmp(colon, ":Active") == 0;
    return (queue->accepting || strncasecmp(state, "Closed:", strlen("Closed:")) == 0) &&
           (queue->dispatching || strcasestr(state, ":Inact"));
}

static int64_t per_processor(const struct lsf_table *table)
{
    const char *cell = lsf_cell(table, "JL/P");
    double slots = cell ? strtod(cell, NULL) : 0;
    return slots > 0 && slots < (double)CS_MAX_COUNT ? (int64_t)(slots * THOUSAND + 0.5)
                                                     : CS_UNLIMITED;
}

int lsf_read_queues(struct cs_collection *collection, struct lsf_queue_rooms *rooms,
                    struct cs_error *error)
{
    struct cs_arena *arena = collection->snapshot->info[CS_HOSTS].arena;
    struct lsf_table table;
    if (lsf_queues_table(collection, &table, error) < 0)
        return -1;
    while (lsf_next_row(&table)) {
        struct cs_queue *queue = cs_queue_add(arena, &collection->snapshot->hosts, table.cells[0]);
        queue->state = cs_intern(arena, lsf_cell(&table, "STATUS"));
        queue->tier = CS_MAX(lsf_count(&table, "PRIO"), 0);
        queue->pending_slots = lsf_count(&table, "PEND");
        queue->pending_jobs = lsf_count(&table, "PJOBS");

        int64_t most = lsf_limit(&table, "MAX");
        struct lsf_queue_room room = {.in_use = lsf_queue_use(&table),
                                      .per_host = lsf_limit(&table, "JL/H"),
                                      .per_processor = per_processor(&table)};
        room.unreadable = !read_status(queue) || most < 0 || room.in_use < 0 || room.per_host < 0;
        if (room.unreadable) {
            lsf_warn_row(collection, CS_HOSTS, &table);
            queue->accepting = queue->dispatching = false;
        } else {
            room.left = most == CS_UNLIMITED ? most : CS_MAX(most - room.in_use, 0);
        }
        *CS_PUSH(collection->scratch, *rooms) = room;
    }
    return rooms->count ? 0 : cs_fail(error, "%s: it lists no queue", table.command);
}

/* The hosts of one queue, as its HOSTS: line is worked through. */
struct reach {
    struct cs_collection *collection;
    const struct lsf_config *config;
    const struct cs_map *hosts;
    struct cs_queue *queue;
    unsigned char *marks; /* by host */
    unsigned char untold; /* the marks that a name whose hosts are not known would have set */
};

enum {
    LISTED = 1,
    EXCLUDED = 2,
    UNSUITED_NOW = 4
};

static bool is_every_host(const char *name)
{
    return cs_equal(name, "all") || cs_equal(name, "others");
}

static void mark_host(struct reach *reach, const char *name, unsigned char mark)
{
    const struct cs_hosts_part *part = &reach->collection->snapshot->hosts;
    const struct cs_host *host = cs_map_get(reach->hosts, name);
    if (host)
        reach->marks[host - part->hosts.at] |= mark;
    else if (is_every_host(name))
        for (size_t i = 0; i < part->hosts.count; i++)
            reach->marks[i] |= mark;
}

static void mark_group(struct reach *reach, const struct cs_hostgroup *group, unsigned char mark)
{
    CS_EACH (member, group->hosts) {
        if (**member != '~')
            mark_host(reach, *member, mark);
        else if (mark == LISTED)
            mark_host(reach, *member + 1, EXCLUDED);
    }
}

/* A group loses its slash before a preference ("rack1+2"), so every name may be a group's. */
static bool names_a_group(const struct reach *reach, const char *word, const char *name)
{
    if (strchr(word, '/'))
        return true;
    bool may_be = strchr(word, '+') || reach->collection->snapshot->config.hostgroups_hidden;
    return may_be && !strchr(name, '@') && !is_every_host(name) && !cs_equal(name, "allremote") &&
           !cs_map_get(reach->hosts, name) && !cs_map_get(&reach->config->hardware, name);
}

static void mark_word(struct reach *reach, const char *word)
{
    struct cs_snapshot *snapshot = reach->collection->snapshot;
    struct cs_arena *arena = snapshot->info[CS_HOSTS].arena;
    unsigned char mark = *word == '~' ? EXCLUDED : LISTED;
    word += mark == EXCLUDED;
    const char *name = cs_before(reach->collection->scratch, word, "/+!");
    const struct cs_hostgroup *group = cs_map_get(&reach->config->hostgroups, name);
    if (group) {
        mark_group(reach, group, mark);
        if (!group->hosts.count || cs_equal(group->hosts.at[0], "-"))
            reach->queue->other_hosts = cs_format(arena, "the hosts of %s are not listed", name);
        if (mark == LISTED)
            cs_names_add(arena, &reach->queue->hostgroups, cs_intern(arena, name));
    } else if (names_a_group(reach, word, name)) {
        cs_part_warn(snapshot, CS_HOSTS, "queue %s: bmgroup does not tell the hosts of %s",
                     reach->queue->name, name);
        reach->untold |= mark;
        reach->queue->other_hosts = cs_format(arena, "the hosts of %s are not listed", name);
    } else if (strchr(name, '@') || cs_equal(name, "allremote")) {
        reach->queue->other_hosts = cs_intern(arena, "its queue borrows another cluster's hosts");
    } else {
        mark_host(reach, name, mark);
    }
}

/* No table tells how much of a host's use is one queue's. As much as possible is taken to be, so
 * that the room is never overstated. */
static int64_t room_on(const struct lsf_queue_room *room, const struct cs_host *host)
{
    int64_t most = room->per_host;
    if (room->per_processor != CS_UNLIMITED && host->cpus > 0)
        most = CS_MIN(most, (cs_product(room->per_processor, host->cpus) - 1) / THOUSAND + 1);
    else if (room->per_processor != CS_UNLIMITED && host->cause == CS_OPEN)
        return CS_UNKNOWN;
    if (most == CS_UNLIMITED)
        return room->left;
    int64_t taken = CS_MIN(CS_MAX(host->cores_used, 0), room->in_use);
    return CS_MIN(room->left, CS_MAX(most - taken, 0));
}

struct member {
    uint32_t host;
    bool in_doubt; /* it may not be the queue's */
    bool unsuited_now;
};

struct members {
    struct member *at;
    size_t count;
};

static struct members hosts_of_queue(struct reach *reach, size_t index,
                                     const struct lsf_queue_room *room)
{
    struct cs_snapshot *snapshot = reach->collection->snapshot;
    struct cs_queue *queue = reach->queue = &snapshot->hosts.queues.at[index];
    const struct cs_record *record = cs_map_get(&reach->config->queues, queue->name);
    struct cs_names words =
        cs_names_split(reach->collection->scratch, cs_record_get(record, "HOSTS"), " \t");
    reach->untold = 0;
    if (!record && !room->unreadable) {
        cs_part_warn(snapshot, CS_HOSTS, "queue %s: bqueues -l does not tell its hosts",
                     queue->name);
        reach->untold = LISTED;
    }
    memset(reach->marks, 0, snapshot->hosts.hosts.count);
    CS_EACH (word, words)
        mark_word(reach, *word);
    const struct cs_request *own = lsf_queue_request(reach->collection->scratch, snapshot, record);
    CS_EACH (name, own->hosts_unsuited)
        mark_host(reach, *name, EXCLUDED);
    CS_EACH (name, own->hosts_unsuited_now)
        mark_host(reach, *name, UNSUITED_NOW);
    struct members listed = {0};
    for (size_t i = 0; i < snapshot->hosts.hosts.count; i++) {
        unsigned marks = reach->marks[i];
        if (!(marks & EXCLUDED) && (marks | reach->untold) & LISTED)
            *CS_PUSH(reach->collection->scratch, listed) = (struct member){
                (uint32_t)i, !(marks & LISTED) || reach->untold & EXCLUDED, marks & UNSUITED_NOW};
    }
    return listed;
}

static void place_queue(struct reach *reach, size_t index, const struct lsf_queue_room *room,
                        struct members listed)
{
    struct cs_snapshot *snapshot = reach->collection->snapshot;
    const struct cs_queue *queue = &snapshot->hosts.queues.at[index];
    const struct cs_record *record = cs_map_get(&reach->config->queues, queue->name);
    bool outside_window = queue->accepting && !queue->dispatching &&
                          cs_equal(cs_record_get(record, "status"), "Inact_Win");
    CS_EACH (each, listed) {
        struct cs_host *host = &snapshot->hosts.hosts.at[each->host];
        struct cs_instance *instance = cs_instance_add(snapshot->info[CS_HOSTS].arena, host, index);
        if (room->unreadable) {
            instance->cause = CS_CAUSE_UNKNOWN;
            continue;
        }
        if (each->in_doubt) {
            instance->cause = CS_CAUSE_UNKNOWN;
            instance->detail = "it is not known whether the queue has this host";
            continue;
        }
        instance->room = room_on(room, host);
        if (outside_window) {
            instance->cause = CS_CAUSE_WINDOW;
            instance->detail = "its queue is outside its dispatch window";
        } else if (each->unsuited_now) {
            instance->cause = CS_CAUSE_LOAD;
            instance->detail = "past a load threshold of its queue";
        }
    }
}

void lsf_place_queues(struct cs_collection *collection, const struct lsf_config *config,
                      const struct cs_map *hosts, struct lsf_queue_rooms rooms)
{
    struct cs_hosts_part *part = &collection->snapshot->hosts;
    struct reach reach = {.collection = collection,
                          .config = config,
                          .hosts = hosts,
                          .marks = cs_alloc(collection->scratch, part->hosts.count, 1)};
    /* All are counted first, since instances up to the limit would take gigabytes. */
    struct members *listed = CS_NEW(collection->scratch, struct members, rooms.count);
    for (size_t i = 0; i < rooms.count; i++) {
        listed[i] = hosts_of_queue(&reach, i, &rooms.at[i]);
        if (!cs_count_members(collection, listed[i].count))
            return;
    }
    for (size_t i = 0; i < rooms.count; i++)
        place_queue(&reach, i, &rooms.at[i], listed[i]);
}

static int64_t minutes_of(const struct cs_record *record, const char *key, int64_t if_absent)
{
    const char *text = cs_record_get(record, key);
    int64_t seconds = text ? CS_UNKNOWN : if_absent;
    cs_parse_duration(text, CS_MINUTE, &seconds);
    return seconds;
}

/* "[ann, 10] [team, 5]". Only those with a share may use the queue. */
static void require_share(struct cs_arena *arena, const struct lsf_config *config,
                          const char *shares, struct cs_queue *queue)
{
    struct cs_names words = cs_names_split(arena, shares, "[], \t"), holders = {0};
    for (size_t i = 0; i < words.count; i += 2)
        cs_names_add(arena, &holders, words.at[i]);
    if (!holders.count || cs_names_has(holders, "default") || cs_names_has(holders, "others"))
        return;
    const char *names = cs_names_join(arena, holders, " ");
    if (!config->has_usergroups) /* each may be a group as well */
        names = cs_format(arena, "%s %s/", names, cs_names_join(arena, holders, "/ "));
    struct cs_rules rules = lsf_rules_of(arena, config, names);
    CS_EACH (rule, rules) {
        rule->label = cs_format(arena, "USER_SHARES: %s", shares);
        *CS_PUSH(arena, queue->access) = *rule;
    }
}

void lsf_describe_queue(struct cs_arena *arena, const struct lsf_config *config,
                        struct cs_queue *queue)
{
    const struct cs_record *record = cs_map_get(&config->queues, queue->name);
    queue->is_default = cs_record_get(record, "default") != NULL;
    queue->time_limit = minutes_of(record, "run_limit", record ? CS_UNLIMITED : CS_UNKNOWN);
    queue->default_time = minutes_of(record, "default_run_limit", CS_UNKNOWN);
    cs_parse_count(cs_record_get(record, "HOSTLIMIT_PER_JOB"), &queue->max_nodes);
    if (cs_record_get(record, "SEND_JOBS_TO"))
        queue->other_hosts = cs_intern(arena, "its queue forwards jobs to another cluster");
    else if (cs_record_get(record, "RC_HOSTS"))
        queue->other_hosts = cs_intern(arena, "its queue gets hosts from a cloud");
    queue->access = lsf_rules_of(arena, config, cs_record_get(record, "USERS"));
    require_share(arena, config, cs_record_get(record, "USER_SHARES"), queue);
}
