/* The names that a capture is known to hold. Unknown words are replaced in any case; these are
 * replaced even where they are made of harmless words, as user1, test and gpu01 are. */
#include "internal.h"

static void add_watched(struct cs_renamer *renamer, enum cs_name_kind kind, const char *name)
{
    if (!name || cs_map_get(&renamer->watched, name))
        return;
    name = cs_intern(renamer->arena, name);
    cs_map_put(renamer->arena, &renamer->watched, name, name);
    cs_renamer_add(renamer, kind, name);
}

static void add_person(struct cs_renamer *renamer, const char *name)
{
    add_watched(renamer, CS_NAME_OF_PERSON, name);
}

static void add_host(struct cs_renamer *renamer, const char *name)
{
    cs_renamer_add(renamer, CS_NAME_OF_HOST, name);
    add_watched(renamer, CS_NAME_OF_HOST, cs_before(renamer->arena, name, "."));
}

static void add_rules(struct cs_renamer *renamer, struct cs_rules rules)
{
    CS_EACH (rule, rules)
        CS_EACH (who, rule->who)
            if (who->kind <= CS_ACCOUNT_ITSELF)
                add_person(renamer, who->name);
}

static void add_facilities(struct cs_renamer *renamer, struct cs_names names)
{
    CS_EACH (name, names)
        cs_renamer_add(renamer, CS_NAME_OF_FACILITY, *name);
}

static void add_config(struct cs_renamer *renamer, const struct cs_config_part *config)
{
    add_person(renamer, config->cluster);
    CS_EACH (group, config->hostgroups) {
        cs_renamer_add(renamer, CS_NAME_OF_FACILITY, group->name);
        CS_EACH (host, group->hosts)
            cs_renamer_add(renamer, CS_NAME_OF_HOST, *host);
    }
    CS_EACH (list, config->user_lists) {
        add_person(renamer, list->name);
        add_rules(renamer, list->members);
    }
    CS_EACH (pe, config->pes) {
        cs_renamer_add(renamer, CS_NAME_OF_FACILITY, pe->name);
        add_rules(renamer, pe->access);
    }
}

static void add_access(struct cs_renamer *renamer, const struct cs_access_part *access)
{
    CS_EACH (account, access->accounts) {
        add_person(renamer, account->name);
        add_rules(renamer, account->members);
    }
    CS_EACH (membership, access->memberships) {
        add_person(renamer, membership->user);
        add_person(renamer, membership->account);
    }
    CS_EACH (qos, access->qos)
        cs_renamer_add(renamer, CS_NAME_OF_FACILITY, qos->name);
    CS_EACH (limit, access->limits)
        add_rules(renamer, limit->who);
}

static void add_hosts(struct cs_renamer *renamer, const struct cs_hosts_part *part)
{
    CS_EACH (host, part->hosts) {
        add_host(renamer, host->name);
        add_person(renamer, host->closed_by);
        add_rules(renamer, host->access);
        add_facilities(renamer, host->features);
        CS_EACH (instance, host->instances)
            add_facilities(renamer, instance->pes);
    }
    CS_EACH (queue, part->queues) {
        cs_renamer_add(renamer, CS_NAME_OF_FACILITY, queue->name);
        add_rules(renamer, queue->access);
    }
    CS_EACH (reservation, part->reservations) {
        cs_renamer_add(renamer, CS_NAME_OF_JOB, reservation->name);
        add_rules(renamer, reservation->access);
    }
}

static void add_snapshot(struct cs_renamer *renamer, const struct cs_snapshot *snapshot)
{
    add_config(renamer, &snapshot->config);
    add_access(renamer, &snapshot->access);
    add_hosts(renamer, &snapshot->hosts);
    CS_EACH (job, snapshot->jobs.jobs) {
        add_person(renamer, job->user);
        add_person(renamer, job->group);
        add_person(renamer, job->request->account);
        cs_renamer_add(renamer, CS_NAME_OF_FACILITY, job->pe);
    }
}

void cs_add_known_names(struct cs_renamer *renamer, const struct cs_backend *backend,
                        const struct cs_original *original)
{
    const struct cs_viewer *caller = &original->recording->index.caller;
    add_person(renamer, caller->name);
    CS_EACH (group, caller->groups)
        add_person(renamer, *group);
    CS_EACH (purchase, original->settings->site.policy.purchases)
        add_person(renamer, purchase->group);
    if (!backend)
        return;
    struct cs_source *source = cs_source_replay_recording(original->recording);
    struct cs_snapshot *snapshot = cs_snapshot_new();
    const struct cs_collect_options options = {.gpu_resource = original->settings->gpu_resource};
    struct cs_error missing[CS_PART_COUNT], unused; /* a capture of a failure is worth as much */
    cs_backend_collect(backend, source, &options, CS_ALL_PARTS, snapshot, missing, &unused);
    add_snapshot(renamer, snapshot);
    cs_snapshot_free(snapshot);
    cs_source_free(source);
}
