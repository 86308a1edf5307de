#!/usr/bin/env bash
# Slurm judges --fit. The partitions are those of tests/lab/slurm/.
source "$(dirname "$0")/../support/live.sh"
source "$(dirname "$0")/../support/judge.sh"

USERS=(alice bob carol dave erin)
# One node of condo is idle, so a job of one node preempts nothing. No job is placed on c018, whose
# epilog never ends, as long as it is completing.
QUEUES=(
    "batch 5 - 1 32 188 0 72 22 - exclusive feature=ib licence=matlab qos=fewcpus qos=brief"
    "long 2 - 1 32 188 0 336 2 - exclusive qos=onejob"
    "oversub 1 - 1 32 188 0 72 2 -"
    "highmem 4 - 1 96 1500 0 72 4 - exclusive feature=bigmem qos=pool qos=onejob"
    "gpu 5 - 1 64 500 11 72 7 - gpus=a100:1 gpus=a100:2 gpus=h100:2 gpus=1g.10gb:2 qos=fewgpus"
    "gpu-h100-large-models-only 1 alice,bob,dave,erin 1 64 500 8 72 3 -"
    "viz 1 - 1 32 188 2 72 1 - gpus=shard:4"
    "condo 2 alice,carol,dave,erin 1 32 188 0 72 1 - exclusive"
    "scavenge 2 - 1 96 1500 0 72 6 - feature=cascade feature=icelake"
    "legacy 1 - 1 32 188 0 72 2 -"
)

submit_job() {
    in_lab "$1" sbatch --parsable -D /tmp -o /dev/null "${@:2}" /etc/slurm/job
}

has_started() {
    [[ $(in_lab root squeue -h -j "$1" -o %T) == @(RUNNING|CONFIGURING) ]]
}

backfill_cycles() {
    in_lab root sdiag | awk '/^Backfill/ { seen = 1 } seen && /Total cycles/ { print $3; seen = 0 }'
}

# Backfill rests while no job is eligible or nothing changes, hence the deadline.
await_decision() {
    local before deadline=$((SECONDS + 10))
    before=$(backfill_cycles)
    until has_started "$1" || ((SECONDS > deadline)); do
        if [[ -z ${preempting-} ]] && (($(backfill_cycles) > before)); then
            has_started "$1" || sleep 1
            return
        fi
        sleep 0.2
    done
}

cancel_job() {
    in_lab root scancel "$1"
}

is_powered_down() {
    [[ $(in_lab root sinfo -h -n "$1" -O StateComplete:60) == *powered_down* ]]
}

cluster_state() {
    in_lab root sh -c 'squeue -ah -o "%i %T %N" | sort
        sinfo -ahN -O NodeList,StateComplete:60,CPUsState,AllocMem | sort -u'
}

test_what_is_called_now_starts_and_what_is_called_never_does_not() {
    own_lab slurm
    in_lab root sed -i 's/bf_interval=2/bf_interval=1/; s/sched_interval=2/sched_interval=1/' \
        /etc/slurm/slurm.conf
    in_lab root scontrol reconfigure
    # Which forgets that this node is off.
    in_lab root scontrol update NodeName=eco01 State=POWER_DOWN
    eventually 60 is_powered_down eco01
    sleep 2
    random_trials
    # These leave a node awake and a job requeued, so they come last.
    trial small alice queue=cloud,cores=32,time=1h
    preempting=yes trial large bob queue=condo,nodes=2,cores=32,time=1h
    assert_fit_is_accurate
}

run_tests
