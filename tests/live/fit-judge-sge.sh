#!/usr/bin/env bash
# Grid Engine judges --fit. The queues are those of tests/lab/sge/.
source "$(dirname "$0")/../support/live.sh"
source "$(dirname "$0")/../support/judge.sh"

USERS=(alice bob carol dmitri erin maximiliana.featherstone)
others=alice,bob,erin,maximiliana.featherstone
QUEUES=(
    "serial.q 3 - 1 1 48 0 0 1 - licence=matlab"
    "parallel.q 3 - 2 12 48 0 0 4 - pe=orte.pe pe=fluent-smp.pe"
    "parallel-infiniband.q 1 - 2 12 48 0 0 4 -"
    "interactive.q 1 - 1 1 48 0 0 1 feature=interactive"
    "highmem.q 4 - 1 32 1024 0 0 1 feature=highmem exclusive"
    "gpu.q 4 erin 1 32 512 8 0 1 - cores=1 cores=2 resource=scratch:200G"
    "short.q 4 - 1 16 64 0 12 2 feature=short exclusive licence=matlab pe=capped.pe"
    "long.q 4 $others 1 16 64 0 0 1 - exclusive"
    "low.q 2 - 1 1 32 0 0 1 feature=preempt"
    "high.q 2 $others 1 1 32 0 0 1 feature=preempt"
    "legacy.q 1 - 1 8 16 0 0 1 feature=legacy"
)

submit_job() {
    in_lab "$1" qsub -terse -w n -b y -j y -o /dev/null "${@:2}" sleep 3600
}

# Sets `priority` and `state`.
look_at() {
    read -r priority state < <(in_lab root qstat -u '*' | awk -v id="$1" '$1 == id {print $2, $5}')
}

has_started() {
    local priority state
    look_at "$1"
    [[ $state == [rtS] ]]
}

# A new job has no priority until a scheduling run has seen it.
was_seen() {
    local priority state
    look_at "$1"
    [[ $priority != 0.00000 || $state != qw ]]
}

await_decision() {
    eventually 30 was_seen "$1"
    has_started "$1" || sleep 1
}

cancel_job() {
    in_lab root qdel -f "$1" >/dev/null
}

cluster_state() {
    in_lab root qstat -u '*' | awk '{print $1, $5, $8, $9, $10}' | sort
}

test_what_is_called_now_starts_and_what_is_called_never_does_not() {
    own_lab sge
    in_lab root qconf -ssconf | sed 's/^schedule_interval .*/schedule_interval 0:0:1/' >scheduler
    in_lab root qconf -Msconf "$SCRATCH/scheduler" >/dev/null
    random_trials
    assert_fit_is_accurate
}

run_tests
