#include "clusterstat/occupancy/occupancy.h"

#include "clusterstat/model/words.h"
#include "clusterstat/policy/policy.h"
#include "stages.h"

static void list_hosts_and_queues(struct cs_occupancy *occupancy)
{
    struct cs_arena *arena = occupancy->arena;
    const struct cs_hosts_part *part = &occupancy->snapshot->hosts;

    occupancy->hosts.at = CS_NEW(arena, struct cs_host_use, part->hosts.count);
    CS_EACH (host, part->hosts)
        occupancy->hosts.at[occupancy->hosts.count++].host = host;
    occupancy->queues.at = CS_NEW(arena, struct cs_queue_use, part->queues.count);
    CS_EACH (queue, part->queues) {
        struct cs_queue_use *use = &occupancy->queues.at[occupancy->queues.count++];
        use->queue = queue;
        use->hidden = cs_names_has(occupancy->site->hidden_queues, queue->name) &&
                      !cs_names_has(occupancy->site->named_queues, queue->name);
    }
}

static void warn_of_age(struct cs_occupancy *occupancy)
{
    static const enum cs_part by_weight[] = {CS_HOSTS, CS_JOB_LIST, CS_CONFIG, CS_ACCESS};
    for (size_t i = 0; i < CS_COUNT_OF(by_weight) && !occupancy->stale; i++) {
        const struct cs_part_info *info = &occupancy->snapshot->info[by_weight[i]];
        occupancy->stale = info->stale;
        if (info->stale)
            cs_names_add(occupancy->arena, &occupancy->warnings,
                         cs_format(occupancy->arena, "stale %s data, %s old: %s",
                                   cs_part_name(by_weight[i]),
                                   cs_duration_text(occupancy->arena,
                                                    CS_MAX(occupancy->now - info->taken_at, 0)),
                                   info->stale));
    }
}

static void warn_of_missing_jobs(struct cs_occupancy *occupancy)
{
    const struct cs_snapshot *snapshot = occupancy->snapshot;
    /* A backend that knows why jobs are missing says so itself. */
    if (snapshot->jobs.partial && !snapshot->info[CS_JOB_LIST].warnings.count)
        cs_names_add(occupancy->arena, &occupancy->warnings,
                     "the job list is partial: other users' jobs may be missing from lists, "
                     "though not from the totals");
    else if (cs_jobs_visible(snapshot, NULL) && !snapshot->jobs.jobs.count &&
             occupancy->totals.cores.used > 0)
        cs_names_add(occupancy->arena, &occupancy->warnings,
                     cs_worded(occupancy->arena, snapshot,
                               "{core}s are in use, yet the scheduler listed no job"));
}

struct cs_occupancy *cs_occupancy_new(const struct cs_snapshot *snapshot,
                                      const struct cs_site *site, const struct cs_viewer *viewer,
                                      int64_t now)
{
    struct cs_arena *arena = cs_arena_new();
    struct cs_occupancy *occupancy = CS_NEW(arena, struct cs_occupancy, 1);
    *occupancy = (struct cs_occupancy){
        .arena = arena,
        .snapshot = snapshot,
        .site = site,
        .index = cs_index_cluster(arena, snapshot),
        .now = now,
        .cluster = site->cluster ? site->cluster : snapshot->config.cluster,
    };
    warn_of_age(occupancy);
    for (int part = 0; part < CS_PART_COUNT; part++)
        CS_EACH (warning, snapshot->info[part].warnings)
            cs_names_add_once(arena, &occupancy->warnings, *warning);

    list_hosts_and_queues(occupancy);
    occupancy->credentials = cs_credentials_of(arena, &occupancy->index, viewer);
    occupancy->policy = cs_policy_new(arena, &site->policy, &occupancy->credentials, now);
    occupancy->person = cs_policy_person(occupancy->policy, viewer->name);
    occupancy->credentials.site_access = cs_site_access_of(arena, occupancy->person);
    cs_judge_hosts(occupancy);
    cs_group_environments(occupancy);
    cs_add_up(occupancy);
    cs_find_free_for_you(occupancy);
    warn_of_missing_jobs(occupancy);
    cs_fill_matrix(occupancy);
    cs_count_backlog(occupancy);
    cs_count_users(occupancy);
    cs_note_limits(occupancy);
    cs_find_ownership(occupancy);
    return occupancy;
}

void cs_occupancy_free(struct cs_occupancy *occupancy)
{
    if (occupancy)
        cs_arena_free(occupancy->arena);
}
