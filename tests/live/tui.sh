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

# Task 1 completes and task 2 fails. Then 3 and 4 run, and the others wait for the array's limit.
test_an_arrays_row_has_its_progress_and_its_gpus_have_their_holder() {
    local id
    # shellcheck disable=SC2016 # for the job's shell
    id=$(in_lab alice sbatch --parsable -D /tmp -o /dev/null -t 30 -J sweep --array=1-9%2 \
        -p gpu -w a100-04 --gres=gpu:a100:1 \
        --wrap 'case $SLURM_ARRAY_TASK_ID in 1) ;; 2) exit 1 ;; *) sleep 1800 ;; esac')
    open_as_alice
    screen_keys 5
    await_match "^.${id}_\* +sweep +1 of 9 done, 1 failed, 2 running, 5 waiting: array.s task limit"
    screen_keys 4
    await_match '^ +a100-04 .* 0 / 2 .*partial, alice 2 until '
    run_as alice --show-gpus --json
    assert_json '[.gpus[] | select(.host == "a100-04" and .type == "a100").holders[].job] | sort' \
        "[\"${id}_3\", \"${id}_4\"]"
    in_lab alice scancel "${id}_3"
    in_lab alice scontrol uhold "${id}_8"
    screen_keys 5
    await_match '1 of 9 done, 1 failed, 1 cancelled, 2 running, 3 waiting, 1 held: held by its owner'
    in_lab alice scancel "$id"
}

run_tests
