#!/usr/bin/env bash
# Owners and guests in the Slurm lab: bob fills lab01 through condo, which is for physics, and erin
# fills lab02 and lab03 through scavenge, which condo preempts.
source "$(dirname "$0")/../support/live.sh"
own_lab slurm

setup() {
    printf 'policy: {contributors: [{group: physics, hosts: "lab[01-04]", node_equivalents: 6, %s}]}\n' \
        "in_production: $(date -u -d yesterday +%F)" >policy.yaml
}

has_state() {
    [[ $(in_lab root squeue -h -j "$1" -o %T) == "$2" ]]
}

# submit USER OPTION...: prints the id.
submit() {
    in_lab "$1" sbatch --parsable -D /tmp -o /dev/null -t 60 "${@:2}" /etc/slurm/job
}

guest_job() {
    awk '$1 == "preemptible" { print $2 }' "$LAB/jobs.tsv"
}

test_an_owner_behind_the_groups_own_job_is_told_that_preemption_will_not_help() {
    local id
    id=$(submit bob -p condo -A physics -w 'lab[01-02]' -N2 -n64)
    run_as bob --why "$id" --json --config policy.yaml
    assert_json '.jobs[0] | [.verdict, .preemption.enough, .preemption.jobs]' \
        "[\"wait\", false, [\"$(guest_job)\"]]"
    local behind
    behind=$(submit alice -p scavenge -w lab01 -n32)
    run_as alice --why "$behind" --json --no-cache --config policy.yaml
    assert_json '.jobs[0] | [.jobs_ahead_by_tier["active-contributor"], .preemption]' '[1, null]'
    assert has_state "$id" PENDING
    in_lab root scancel "$id" "$behind"
}

test_what_is_called_reclaimable_can_be_had() {
    run_as alice --show-nodes --json
    assert_json '[.nodes[] | select(.standing == "guest").name]' '["lab01", "lab02", "lab03", "lab04"]'
    run_as bob --json --config policy.yaml
    assert_json .for_you.reclaimable 64
    run_as bob --json
    assert_json .for_you.reclaimable 64

    # The 32 free cores of lab04 and the 64.
    eventually 90 has_state "$(submit bob -p condo -A physics -N3 -n96)" RUNNING
    refute has_state "$(guest_job)" RUNNING
    run_as bob --show-policy --json --no-cache --config policy.yaml
    assert_json '[.reclaimable, .contributors[0].cores]' \
        '[0, {"total": 128, "owners": 128, "guests": 0, "available": 0}]'
}

run_tests
