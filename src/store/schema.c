#include "schema.h"

#include "clusterstat/base/hostlist.h"

#define MEMBER(tag, field) (((struct tag *)0)->field)
#define FIELD(tag, field, field_kind)                                                              \
    .name = #field, .offset = offsetof(struct tag, field), .size = sizeof MEMBER(tag, field),      \
    .kind = field_kind
/* Does not compile for a field of another type. */
#define TYPED(tag, field, type, kind) FIELD(tag, field, _Generic(MEMBER(tag, field), type : kind))
#define ASSOCIATION(name, type) , type : CS_STORED_##name
#define TARGET(item) .target = _Generic(item CS_STORED_TYPES(ASSOCIATION))

#define TEXT(tag, field) TYPED(tag, field, const char *, CS_FIELD_TEXT)
#define NAME(tag, field) TYPED(tag, field, const char *, CS_FIELD_NAME)
#define LIST(tag, field) FIELD(tag, field, CS_FIELD_LIST), TARGET(*MEMBER(tag, field).at)
#define TABLE(tag, field, limit)                                                                   \
    FIELD(tag, field, CS_FIELD_TABLE), TARGET(*MEMBER(tag, field).at), .most = limit
#define POINTER(tag, field) FIELD(tag, field, CS_FIELD_POINTER), TARGET(*MEMBER(tag, field))
#define INDEX(tag, field, table) TYPED(tag, field, uint32_t, CS_FIELD_INDEX), .target = table
#define ENUM(tag, field, count) TYPED(tag, field, unsigned, CS_FIELD_ENUM), .most = count - 1
#define BOOL(tag, field) TYPED(tag, field, bool, CS_FIELD_BOOL)
#define REAL(tag, field) TYPED(tag, field, double, CS_FIELD_REAL), .least = -1, .most = CS_MAX_SIZE
#define UNSTORED(tag, field) FIELD(tag, field, CS_FIELD_UNSTORED)

#define RANGE(tag, field, kind, from, to)                                                          \
    TYPED(tag, field, int64_t, kind), .least = from, .most = to
#define COUNT(tag, field) RANGE(tag, field, CS_FIELD_NUMBER, CS_UNKNOWN, CS_MAX_COUNT)
#define DIVISOR(tag, field) RANGE(tag, field, CS_FIELD_NUMBER, 1, CS_MAX_COUNT)
#define RANK(tag, field) RANGE(tag, field, CS_FIELD_NUMBER, -CS_MAX_SIZE, CS_MAX_SIZE)
#define SIZE(tag, field) RANGE(tag, field, CS_FIELD_NUMBER, CS_UNKNOWN, CS_MAX_SIZE)
#define TIME(tag, field) RANGE(tag, field, CS_FIELD_NUMBER, 0, CS_MAX_TIME)
/* These may be CS_UNLIMITED too. A QUANTITY is a count or a size. */
#define COUNT_LIMIT(tag, field) RANGE(tag, field, CS_FIELD_BOUND, CS_UNKNOWN, CS_MAX_COUNT)
#define QUANTITY(tag, field) RANGE(tag, field, CS_FIELD_BOUND, CS_UNKNOWN, CS_MAX_SIZE)
#define DURATION(tag, field) RANGE(tag, field, CS_FIELD_BOUND, CS_UNKNOWN, CS_MAX_TIME)
#define END_TIME(tag, field) RANGE(tag, field, CS_FIELD_BOUND, 0, CS_MAX_TIME)

static const struct cs_field name_fields[] = {
    {.name = "text", .size = sizeof(const char *), .kind = CS_FIELD_NAME},
};

/* One field a line, in the order of the struct. */
/* clang-format off */
static const struct cs_field principal_fields[] = {
    {ENUM(cs_principal, kind, CS_PRINCIPAL_KIND_COUNT)},
    {NAME(cs_principal, name)},
};

static const struct cs_field rule_fields[] = {
    {NAME(cs_rule, label)},
    {BOOL(cs_rule, deny)},
    {BOOL(cs_rule, refuses_job)},
    {LIST(cs_rule, who)},
};

static const struct cs_field hostgroup_fields[] = {
    {NAME(cs_hostgroup, name)},
    {LIST(cs_hostgroup, hosts)},
};

static const struct cs_field user_list_fields[] = {
    {NAME(cs_user_list, name)},
    {LIST(cs_user_list, members)},
};

static const struct cs_field pe_fields[] = {
    {NAME(cs_pe, name)},
    {ENUM(cs_pe, rule, CS_ALLOCATION_RULE_COUNT)},
    {DIVISOR(cs_pe, per_host)},
    {COUNT_LIMIT(cs_pe, slots)},
    {LIST(cs_pe, access)},
};

static const struct cs_field setting_fields[] = {
    {NAME(cs_setting, key)},
    {NAME(cs_setting, value)},
};

static const struct cs_field record_fields[] = {
    {NAME(cs_record, kind)},
    {NAME(cs_record, name)},
    {LIST(cs_record, settings)},
};

static const struct cs_field config_part_fields[] = {
    {TEXT(cs_config_part, cluster)},
    {TEXT(cs_config_part, version)},
    {BOOL(cs_config_part, has_pes)},
    {BOOL(cs_config_part, hostgroups_hidden)},
    {BOOL(cs_config_part, user_lists_hidden)},
    {BOOL(cs_config_part, queue_rules_hidden)},
    {TEXT(cs_config_part, queue_noun)},
    {TEXT(cs_config_part, core_noun)},
    {TEXT(cs_config_part, unseen_filter)},
    {LIST(cs_config_part, hostgroups)},
    {LIST(cs_config_part, user_lists)},
    {LIST(cs_config_part, pes)},
    {LIST(cs_config_part, records)},
    {BOOL(cs_config_part, scheduling.is_known)},
    {BOOL(cs_config_part, scheduling.backfills)},
    {BOOL(cs_config_part, scheduling.marks_busy_hosts)},
    {COUNT(cs_config_part, scheduling.window)},
    {COUNT(cs_config_part, scheduling.resolution)},
    {COUNT(cs_config_part, scheduling.depth)},
    {COUNT(cs_config_part, scheduling.user_depth)},
    {COUNT(cs_config_part, scheduling.queue_depth)},
    {COUNT(cs_config_part, scheduling.user_queue_depth)},
    {COUNT(cs_config_part, scheduling.account_depth)},
    {COUNT(cs_config_part, scheduling.array_depth)},
    {COUNT(cs_config_part, scheduling.queue_plans)},
    {SIZE(cs_config_part, scheduling.least_priority)},
    {COUNT(cs_config_part, scheduling.least_wait)},
    {DURATION(cs_config_part, scheduling.assumed_time)},
    {BOOL(cs_config_part, scheduling.passes_over)},
};

static const struct cs_field account_fields[] = {
    {NAME(cs_account, name)},
    {TEXT(cs_account, parent)},
    {LIST(cs_account, members)},
    {LIST(cs_account, default_for)},
};

static const struct cs_field membership_fields[] = {
    {NAME(cs_membership, user)},
    {NAME(cs_membership, account)},
    {TEXT(cs_membership, queue)},
    {BOOL(cs_membership, is_default)},
    {LIST(cs_membership, qos)},
    {TEXT(cs_membership, default_qos)},
    {REAL(cs_membership, fair_share)},
    {SIZE(cs_membership, priority)},
};

static const struct cs_field qos_fields[] = {
    {NAME(cs_qos, name)},
    {SIZE(cs_qos, priority)},
    {BOOL(cs_qos, no_reserve)},
    {BOOL(cs_qos, is_hidden)},
    {BOOL(cs_qos, lifts_time_limit)},
    {BOOL(cs_qos, lifts_max_nodes)},
    {BOOL(cs_qos, lifts_min_nodes)},
    {BOOL(cs_qos, overrides_queue)},
    {BOOL(cs_qos, refuses_excess)},
    {BOOL(cs_qos, needs_reservation)},
    {TEXT(cs_qos, condition)},
    {BOOL(cs_qos, scales_use)},
    {BOOL(cs_qos, scales_need)},
    {REAL(cs_qos, use_factor)},
    {REAL(cs_qos, limit_factor)},
    {LIST(cs_qos, yields_to)},
    {BOOL(cs_qos, preemption.suspends)},
    {TIME(cs_qos, preemption.exempt_time)},
    {TIME(cs_qos, preemption.grace_time)},
    {BOOL(cs_qos, sets_exempt_time)},
};

static const struct cs_field limit_fields[] = {
    {NAME(cs_limit, label)},
    {ENUM(cs_limit, kind, CS_LIMIT_KIND_COUNT)},
    {NAME(cs_limit, resource)},
    {QUANTITY(cs_limit, most)},
    {QUANTITY(cs_limit, used)},
    {BOOL(cs_limit, used_is_bound)},
    {BOOL(cs_limit, is_percent)},
    {BOOL(cs_limit, scalable)},
    {BOOL(cs_limit, is_given)},
    {BOOL(cs_limit, must_cover)},
    {BOOL(cs_limit, counts_hosts_once)},
    {BOOL(cs_limit, counts_arrays_once)},
    {BOOL(cs_limit, counts_waiting_only)},
    {BOOL(cs_limit, is_fraction)},
    {LIST(cs_limit, who)},
    {LIST(cs_limit, queues)},
    {LIST(cs_limit, hosts)},
    {LIST(cs_limit, pes)},
    {BOOL(cs_limit, each_user)},
    {BOOL(cs_limit, each_group)},
    {BOOL(cs_limit, each_account)},
    {BOOL(cs_limit, each_queue)},
    {BOOL(cs_limit, each_host)},
    {TEXT(cs_limit, set)},
    {RANK(cs_limit, rank)},
    {BOOL(cs_limit, charges_first)},
};

static const struct cs_field access_part_fields[] = {
    {BOOL(cs_access_part, accounts_required)},
    {BOOL(cs_access_part, accounts_hidden)},
    {BOOL(cs_access_part, accounts_by_rule)},
    {TEXT(cs_access_part, account_noun)},
    {LIST(cs_access_part, accounts)},
    {LIST(cs_access_part, memberships)},
    {LIST(cs_access_part, qos)},
    {BOOL(cs_access_part, limits_hidden)},
    {BOOL(cs_access_part, only_shared_hidden)},
    {LIST(cs_access_part, limits)},
    {TEXT(cs_access_part, grantee)},
    {LIST(cs_access_part, grants)},
};

static const struct cs_field resource_fields[] = {
    {NAME(cs_resource, name)},
    {ENUM(cs_resource, kind, CS_RESOURCE_KIND_COUNT)},
    {BOOL(cs_resource, is_size)},
    {BOOL(cs_resource, is_fraction)},
    {BOOL(cs_resource, heeds_case)},
    {BOOL(cs_resource, forced)},
    {QUANTITY(cs_resource, total)},
    {QUANTITY(cs_resource, left)},
    {COUNT(cs_resource, reserved)},
    {TEXT(cs_resource, text)},
};

static const struct cs_field gpus_fields[] = {
    {NAME(cs_gpus, type)},
    {ENUM(cs_gpus, kind, CS_GPU_KIND_COUNT)},
    {COUNT(cs_gpus, total)},
    {COUNT(cs_gpus, used)},
    {COUNT(cs_gpus, idle)},
    {COUNT(cs_gpus, reserved)},
    {COUNT(cs_gpus, closed)},
};

static const struct cs_field weight_fields[] = {
    {NAME(cs_weight, resource)},
    {REAL(cs_weight, weight)},
    {BOOL(cs_weight, competes)},
};

static const struct cs_field queue_fields[] = {
    {NAME(cs_queue, name)},
    {TEXT(cs_queue, state)},
    {BOOL(cs_queue, accepting)},
    {BOOL(cs_queue, dispatching)},
    {BOOL(cs_queue, is_default)},
    {BOOL(cs_queue, routed_only)},
    {BOOL(cs_queue, hidden)},
    {BOOL(cs_queue, owns_slots)},
    {RANK(cs_queue, tier)},
    {BOOL(cs_queue, preemptible)},
    {LIST(cs_queue, yields_to)},
    {BOOL(cs_queue, preemption.suspends)},
    {TIME(cs_queue, preemption.exempt_time)},
    {TIME(cs_queue, preemption.grace_time)},
    {SIZE(cs_queue, exempt_above)},
    {BOOL(cs_queue, refuses_misfits)},
    {LIST(cs_queue, weights)},
    {DURATION(cs_queue, time_limit)},
    {DURATION(cs_queue, default_time)},
    {COUNT_LIMIT(cs_queue, max_nodes)},
    {COUNT(cs_queue, min_nodes)},
    {SIZE(cs_queue, max_node_memory)},
    {ENUM(cs_queue, handout.unit, CS_UNIT_COUNT)},
    {COUNT(cs_queue, handout.tasks_per_core)},
    {COUNT(cs_queue, handout.jobs_per_core)},
    {BOOL(cs_queue, handout.forces_sharing)},
    {BOOL(cs_queue, handout.exclusive_user)},
    {BOOL(cs_queue, handout.checks_memory)},
    {BOOL(cs_queue, handout.memory_by_needs)},
    {BOOL(cs_queue, handout.parts_by_queue)},
    {BOOL(cs_queue, handout.gpus_need_cores)},
    {BOOL(cs_queue, handout.may_count_all)},
    {LIST(cs_queue, terms)},
    {COUNT(cs_queue, pending_jobs)},
    {COUNT(cs_queue, pending_slots)},
    {TEXT(cs_queue, qos)},
    {LIST(cs_queue, access)},
    {LIST(cs_queue, resources)},
    {LIST(cs_queue, hostgroups)},
    {TEXT(cs_queue, other_hosts)},
    {LIST(cs_queue, routes_to)},
};

static const struct cs_field instance_fields[] = {
    {INDEX(cs_instance, queue, CS_STORED_queue)},
    {ENUM(cs_instance, cause, CS_CAUSE_COUNT)},
    {BOOL(cs_instance, yielding)},
    {BOOL(cs_instance, orphaned)},
    {BOOL(cs_instance, parallel_only)},
    {TEXT(cs_instance, state)},
    {TEXT(cs_instance, detail)},
    {COUNT_LIMIT(cs_instance, slots)},
    {COUNT(cs_instance, used)},
    {COUNT_LIMIT(cs_instance, room)},
    {COUNT(cs_instance, max_cores)},
    {DURATION(cs_instance, time_limit)},
    {RANGE(cs_instance, closes_at, CS_FIELD_NUMBER, CS_UNKNOWN, CS_MAX_TIME)},
    {LIST(cs_instance, pes)},
    {LIST(cs_instance, takes)},
    {LIST(cs_instance, access)},
    {LIST(cs_instance, resources)},
};

static const struct cs_field host_fields[] = {
    {NAME(cs_host, name)},
    {NAME(cs_host, short_name)},
    {ENUM(cs_host, cause, CS_CAUSE_COUNT)},
    {TEXT(cs_host, state)},
    {TEXT(cs_host, detail)},
    {TEXT(cs_host, closed_by)},
    {TIME(cs_host, closed_at)},
    {TEXT(cs_host, promised_to)},
    {TIME(cs_host, promised_at)},
    {COUNT(cs_host, cpus)},
    {DIVISOR(cs_host, threads_per_core)},
    {COUNT(cs_host, sockets)},
    {COUNT(cs_host, gpu_sockets)},
    {COUNT(cs_host, cores_per_gpu)},
    {COUNT(cs_host, island)},
    {TEXT(cs_host, owner)},
    {COUNT(cs_host, cores)},
    {COUNT(cs_host, cores_used)},
    {COUNT(cs_host, cores_reserved)},
    {ENUM(cs_host, part_cause, CS_CAUSE_COUNT)},
    {COUNT(cs_host, cores_closed)},
    {BOOL(cs_host, occupied)},
    {SIZE(cs_host, memory_installed)},
    {SIZE(cs_host, memory_total)},
    {SIZE(cs_host, memory_free)},
    {BOOL(cs_host, memory_hidden)},
    {SIZE(cs_host, total_rounding)},
    {SIZE(cs_host, free_rounding)},
    {REAL(cs_host, load)},
    {TEXT(cs_host, terms)},
    {BOOL(cs_host, gpus_unknown)},
    {BOOL(cs_host, in_maintenance)},
    {LIST(cs_host, gpus)},
    {LIST(cs_host, features)},
    {LIST(cs_host, resources)},
    {LIST(cs_host, access)},
    {LIST(cs_host, instances)},
};

static const struct cs_field reserved_host_fields[] = {
    {NAME(cs_reserved_host, host)},
    {COUNT_LIMIT(cs_reserved_host, cores)},
};

static const struct cs_field reservation_fields[] = {
    {NAME(cs_reservation, name)},
    {TEXT(cs_reservation, id)},
    {TIME(cs_reservation, start)},
    {END_TIME(cs_reservation, end)},
    {BOOL(cs_reservation, active)},
    {BOOL(cs_reservation, maintenance)},
    {BOOL(cs_reservation, attracts)},
    {BOOL(cs_reservation, any_hosts)},
    {BOOL(cs_reservation, any_time)},
    {BOOL(cs_reservation, overlaps)},
    {BOOL(cs_reservation, floats)},
    {TEXT(cs_reservation, queue)},
    {TEXT(cs_reservation, condition)},
    {LIST(cs_reservation, resources)},
    {TEXT(cs_reservation, holders)},
    {LIST(cs_reservation, access)},
    {LIST(cs_reservation, hosts)},
};

static const struct cs_field hosts_part_fields[] = {
    {TABLE(cs_hosts_part, hosts, CS_MAX_HOSTS)},
    {TABLE(cs_hosts_part, queues, CS_MAX_HOSTS)},
    {LIST(cs_hosts_part, reservations)},
    {LIST(cs_hosts_part, resources)},
    {BOOL(cs_hosts_part, reservations_hidden)},
};

static const struct cs_field need_fields[] = {
    {NAME(cs_need, name)},
    {TEXT(cs_need, text)},
    {QUANTITY(cs_need, amount)},
    {ENUM(cs_need, per, CS_PER_COUNT)},
    {TEXT(cs_need, mirrors)},
    {ENUM(cs_need, test, CS_NEED_TEST_COUNT)},
    {BOOL(cs_need, by_default)},
};

static const struct cs_field request_fields[] = {
    {LIST(cs_request, queues)},
    {LIST(cs_request, named_with)},
    {TEXT(cs_request, pe)},
    {COUNT(cs_request, tasks)},
    {COUNT_LIMIT(cs_request, tasks_max)},
    {COUNT(cs_request, cores_per_task)},
    {COUNT(cs_request, tasks_per_node)},
    {COUNT(cs_request, cores_per_node)},
    {COUNT(cs_request, nodes)},
    {COUNT_LIMIT(cs_request, nodes_max)},
    {COUNT(cs_request, threads_per_core)},
    {COUNT(cs_request, tasks_per_core)},
    {COUNT(cs_request, tasks_per_socket)},
    {COUNT(cs_request, sockets)},
    {COUNT(cs_request, cores_per_socket)},
    {QUANTITY(cs_request, memory)},
    {ENUM(cs_request, memory_per, CS_PER_COUNT)},
    {COUNT(cs_request, gpus)},
    {ENUM(cs_request, gpus_per, CS_PER_COUNT)},
    {TEXT(cs_request, gpu_type)},
    {COUNT(cs_request, cores_per_gpu)},
    {SIZE(cs_request, memory_per_gpu)},
    {BOOL(cs_request, shares_gpus)},
    {BOOL(cs_request, binds_gpus)},
    {DURATION(cs_request, time_limit)},
    {BOOL(cs_request, exclusive)},
    {BOOL(cs_request, exclusive_user)},
    {BOOL(cs_request, shares_cores)},
    {TEXT(cs_request, features)},
    {LIST(cs_request, hosts_required)},
    {LIST(cs_request, hosts_allowed)},
    {LIST(cs_request, hosts_excluded)},
    {TEXT(cs_request, selection)},
    {LIST(cs_request, hosts_unsuited)},
    {LIST(cs_request, hosts_unsuited_now)},
    {LIST(cs_request, needs)},
    {UNSTORED(cs_request, parts)},
    {LIST(cs_request, grouped_by)},
    {LIST(cs_request, kinds)},
    {TEXT(cs_request, account)},
    {TEXT(cs_request, qos)},
    {TEXT(cs_request, reservation)},
    {TEXT(cs_request, group)},
    {LIST(cs_request, flags)},
    {LIST(cs_request, conditions)},
    {LIST(cs_request, unevaluated)},
    {LIST(cs_request, caveats)},
    {TEXT(cs_request, refusal)},
    {SIZE(cs_request, refused_need)},
    {SIZE(cs_request, refused_most)},
    {BOOL(cs_request, refused_by_limit)},
    {RANK(cs_request, may_preempt_below)},
    {TEXT(cs_request, deferral)},
    {COUNT(cs_request, array_tasks)},
    {DURATION(cs_request, least_time)},
    {RANK(cs_request, priority)},
    {LIST(cs_request, written)},
};

static const struct cs_field share_fields[] = {
    {NAME(cs_share, host)},
    {COUNT(cs_share, cores)},
};

static const struct cs_field job_fields[] = {
    {NAME(cs_job, id)},
    {TEXT(cs_job, array_id)},
    {NAME(cs_job, name)},
    {NAME(cs_job, user)},
    {TEXT(cs_job, group)},
    {TEXT(cs_job, queue)},
    {ENUM(cs_job, state, CS_JOB_STATE_COUNT)},
    {BOOL(cs_job, hosts_partial)},
    {BOOL(cs_job, ineligible)},
    {BOOL(cs_job, at_shared_limit)},
    {TEXT(cs_job, state_text)},
    {TEXT(cs_job, reason)},
    {TEXT(cs_job, awaits)},
    {TEXT(cs_job, pe)},
    {COUNT(cs_job, copies)},
    {COUNT(cs_job, cores)},
    {COUNT(cs_job, gpus)},
    {QUANTITY(cs_job, memory)},
    {COUNT(cs_job, nodes)},
    {REAL(cs_job, priority)},
    {TIME(cs_job, submitted)},
    {TIME(cs_job, eligible)},
    {TIME(cs_job, start)},
    {END_TIME(cs_job, end)},
    {LIST(cs_job, shares)},
    {POINTER(cs_job, request)},
};

static const struct cs_field jobs_part_fields[] = {
    {LIST(cs_jobs_part, jobs), .most = CS_MAX_JOBS},
    {BOOL(cs_jobs_part, partial)},
};

static const struct cs_field life_fields[] = {
    {NAME(cs_life, id)},
    {TEXT(cs_life, array_id)},
    {TEXT(cs_life, tasks)},
    {COUNT(cs_life, copies)},
    {TEXT(cs_life, name)},
    {TEXT(cs_life, user)},
    {TEXT(cs_life, queue)},
    {TEXT(cs_life, script)},
    {TEXT(cs_life, hosts)},
    {TEXT(cs_life, directory)},
    {TEXT(cs_life, stdout_path)},
    {TEXT(cs_life, stderr_path)},
    {BOOL(cs_life, log_comes_at_end)},
    {ENUM(cs_life, state, CS_JOB_STATE_COUNT)},
    {ENUM(cs_life, ending, CS_ENDING_COUNT)},
    {BOOL(cs_life, ending_inferred)},
    {TEXT(cs_life, cancelled_by)},
    {TEXT(cs_life, remark)},
    {COUNT(cs_life, exit_code)},
    {COUNT(cs_life, signal)},
    {COUNT(cs_life, requeues)},
    {ENUM(cs_life, requeued_for, CS_ENDING_COUNT)},
    {TIME(cs_life, submitted)},
    {TIME(cs_life, eligible)},
    {TIME(cs_life, started)},
    {TIME(cs_life, ended)},
    {END_TIME(cs_life, ends_by)},
    {COUNT(cs_life, requested.cores)},
    {COUNT(cs_life, requested.nodes)},
    {COUNT(cs_life, requested.gpus)},
    {QUANTITY(cs_life, requested.memory)},
    {DURATION(cs_life, requested.seconds)},
    {TEXT(cs_life, native)},
    {COUNT(cs_life, least_cores)},
    {REAL(cs_life, used.cpu_seconds)},
    {SIZE(cs_life, used.memory)},
    {COUNT(cs_life, used.seconds)},
    {BOOL(cs_life, memory_is_sampled)},
    {BOOL(cs_life, memory_is_virtual)},
};

static const struct cs_field history_fields[] = {
    {LIST(cs_history, lives)},
    {TIME(cs_history, since)},
    {TIME(cs_history, until)},
};

static const struct cs_field submission_fields[] = {
    {NAME(cs_submission, id)},
    {NAME(cs_submission, user)},
    {TEXT(cs_submission, queue)},
    {TEXT(cs_submission, gpu_type)},
    {DIVISOR(cs_submission, cores)},
    {COUNT(cs_submission, nodes)},
    {COUNT(cs_submission, gpus)},
    {QUANTITY(cs_submission, memory)},
    {DURATION(cs_submission, seconds)},
    {TIME(cs_submission, eligible)},
    {TIME(cs_submission, started)},
    {TIME(cs_submission, ended)},
};

static const struct cs_field wait_record_fields[] = {
    {LIST(cs_wait_record, ended), .most = CS_MOST_SUBMISSIONS},
    {TIME(cs_wait_record, since)},
    {TIME(cs_wait_record, until)},
    {LIST(cs_wait_record, listed)},
    {TIME(cs_wait_record, listed_at)},
};

static const struct cs_field part_info_fields[] = {
    {UNSTORED(cs_part_info, arena)},
    {TIME(cs_part_info, taken_at)},
    {TIME(cs_part_info, stored_at)},
    {TEXT(cs_part_info, collector)},
    {TEXT(cs_part_info, restricted)},
    {TEXT(cs_part_info, stale)},
    {BOOL(cs_part_info, incomplete)},
    {LIST(cs_part_info, warnings)},
};
/* clang-format on */

#define SCHEMA(name, type) {#name, sizeof(type), name##_fields, CS_COUNT_OF(name##_fields)},

const struct cs_schema *cs_schema_of(enum cs_stored_type type)
{
    static const struct cs_schema schemas[] = {CS_STORED_TYPES(SCHEMA)};
    return &schemas[type];
}

enum cs_stored_type cs_stored_type_of(enum cs_part part)
{
    static const enum cs_stored_type types[CS_PART_COUNT] = {
        [CS_CONFIG] = CS_STORED_config_part,
        [CS_ACCESS] = CS_STORED_access_part,
        [CS_HOSTS] = CS_STORED_hosts_part,
        [CS_JOB_LIST] = CS_STORED_jobs_part,
    };
    return types[part];
}
