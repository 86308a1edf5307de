#!/usr/bin/env bash
# The dashboard, left open on a Slurm lab while a job comes and goes.
source "$(dirname "$0")/../support/live.sh"
source "$(dirname "$0")/../support/screen.sh"
own_lab slurm

open_as_alice() {
    local home
    home=$(home_of alice)
    chmod 1777 "$SCRATCH"
    echo 'cache: {ttl: 2s}' >"$SCRATCH/short.yaml"
    local program=$CLUSTERSTAT
    CLUSTERSTAT=$labs_scripts/slurm-lab screen_open 140x40 run "$LAB" --user alice \
        env TERM=screen LC_ALL=C.UTF-8 HOME="$home" XDG_RUNTIME_DIR="$home/run" \
        XDG_CACHE_HOME="$home/.cache" "$program" --config "$SCRATCH/short.yaml"
    await ENVIRONMENT
}

test_a_submitted_job_appears_and_is_explained() {
    local id
    open_as_alice
    screen_keys 5
    await 'partition is down'
    id=$(in_lab alice sbatch --parsable -D /tmp -o /dev/null -t 5 -H -J newcomer /etc/slurm/job)
    await newcomer
    screen_keys / newcomer Enter
    await_match "▸ *$id .*newcomer"
    screen_keys Enter
    await "Job $id, as of"
    await "scontrol release $id"
    in_lab alice scancel "$id"
    await "job $id left the queue"
    screen_keys Q
    await_that process_is_gone "$(screen_pid)"
}

run_tests
