#!/usr/bin/env bash
# --show-policy and the policy's keys. In the Slurm sample, taken on 2026-12-25, bob of the account
# physics fills lab01, erin fills lab02 and lab03 through scavenge, and lab04 is empty.
source "$(dirname "$0")/../support/check.sh"

PHYSICS='group: physics, hosts: "lab[01-04]", node_equivalents: 6, in_production: 2024-03-01'

# with ENTRY OPTION...
with() {
    printf 'policy:\n  contributors:\n    - {%s}\n' "$1" >site.yaml
    run --demo="${SAMPLE:-slurm}" --config site.yaml "${@:2}"
}

test_an_owner_sees_the_tier_the_expiry_and_the_use() {
    with "$PHYSICS" --show-policy --as bob --json
    assert_status 0
    assert_json .tier '"active-contributor"'
    assert_json '.contributors[] | [.group, .tier, .hosts, .expires, .cores]' '["physics",
        "active-contributor", ["lab01", "lab02", "lab03", "lab04"], "2028-03-01T00:00:00Z",
        {"total": 128, "owners": 32, "guests": 64, "available": 32}]'
    assert_json .policy '{"active_min_node_equivalents": 5.0, "active_years": 4,
        "preempt_after": 7200, "fair_share_window": 1209600}'
    assert_json .reclaimable 64
    # The sample does not tell whether bob may use condo, which does not make him a guest.
    assert_json '[.standing.guest, (.standing.owner | index("lab01") != null)]' '[[], true]'
    assert_stderr_lacks policy:
    with "$PHYSICS" --show-policy --as bob
    assert_stdout_has 'The tier of bob is active-contributor, as a member of physics.'
    assert_stdout_has 'fair share over 14 d'
    assert_stdout_matches '^physics .* 2028-03-01 +128 +32 +64 +32 +lab\[01-04\]$'
}

test_an_owner_whose_own_job_fills_the_node_is_told_so() {
    with "${PHYSICS/\[01-04\]/01}" --as bob --fit cores=32,nodes=3,time=1h,queue=scavenge
    assert_stdout_has "on lab01 no job is known to be an outsider's, and it cannot free enough"
}

test_sole_use_is_not_free_for_others() {
    run --demo=slurm --json
    local before
    before=$(json .for_you.cores)
    with "$PHYSICS, sharing: no" --json
    assert_json .for_you.cores $((before - 32))
    assert_json .totals.cores.available 853
    with "$PHYSICS, sharing: no" --fit cores=32,time=1h,queue=scavenge --json
    assert_json '.queues[0].hosts' '["hm03"]'
    with "$PHYSICS, sharing: no" --show-policy
    assert_stderr_has 'physics has sole use, but the scheduler lets anybody use lab[01-04] (scavenge)'
}

test_without_a_policy_the_scheduler_marks_guests() {
    run --demo=slurm --show-policy --json
    assert_json '[.tier, .policy, .contributors]' '[null, null, []]'
    assert_json .standing.guest '["lab01", "lab02", "lab03", "lab04"]'
    run --demo=slurm
    assert_stdout_matches '^As a guest +32 CPUs of these, on lab04, can be preempted$'
    run --demo=slurm --fit cores=32,time=1h,queue=scavenge
    assert_stdout_has 'as a guest on hm03,lab04'
    # Its other subordinate queues are mutual.
    run --demo=sge --show-policy --json
    assert_json .standing '{"owner": [], "guest": ["pre01", "pre02"], "barred": []}'
}

test_a_group_may_be_the_schedulers_own_list() {
    local entry='node_equivalents: 5, in_production: 2025-01-01'
    SAMPLE=sge with "group: physics, $entry" --show-policy --json --as carol
    assert_json .tier '"active-contributor"'
    SAMPLE=sge with "group: physics, $entry" --show-policy --json
    assert_json .tier '"standard"'
    SAMPLE=sge-submit-host with "group: physics, $entry" --show-policy --json
    assert_json .tier null
    SAMPLE=lsf with "group: vision, $entry" --show-policy --json --as erin
    assert_json .tier '"active-contributor"'
}

test_the_size_defaults_to_the_number_of_hosts() {
    with 'group: physics, hosts: "lab[01-04]", in_production: 2024/3/1' --show-policy --json
    assert_json '.contributors[] | [.tier, .node_equivalents, .sharing, .in_production]' \
        '["contributor", 4.0, true, "2024-03-01T00:00:00Z"]'
}

refused() {
    assert_status 2
    assert_stderr_has "$1"
}

test_what_is_ambiguous_or_missing_is_refused() {
    local date
    for date in 01/03/2024 24-03-01 2025-02-29 2024-13-01 2024-03 '"2024-03-01 12:00"'; do
        with "group: a, hosts: n1, in_production: $date"
        refused 'site.yaml:3: policy.contributors.in_production: expected a date'
    done
    with 'group: a, hosts: n1'
    refused "expected 'in_production'"
    with 'hosts: n1, in_production: 2024-03-01'
    refused "expected 'group'"
    with 'group: a, node_equivalents: 2, in_production: 2024-03-01, sharing: false'
    refused "expected 'hosts'"
    with 'group: a, node_equivalents: "2,5", in_production: 2024-03-01'
    refused 'expected a number of nodes'
    run --demo --config <(echo 'policy: {preempt_after: 2}')
    refused 'expected a duration with its unit'
}

run_tests
