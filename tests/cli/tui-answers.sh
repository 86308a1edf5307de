#!/usr/bin/env bash
# The dashboard's answers: why a job waits, where a spec fits, the first frame and news of jobs.
source "$(dirname "$0")/../support/check.sh"
source "$(dirname "$0")/../support/stand-ins.sh"
source "$(dirname "$0")/../support/screen.sh"

open_sample() {
    screen_open "$1" --from "$SRCDIR/samples/slurm"
    await ENVIRONMENT
}

# In the sample, alice's job 1 runs, 41 waits for resources and 59 in a partition that is down.
open_live() {
    serve_slurm
    screen_open 120x24 --backend slurm --as alice --no-cache --timeout 600
    await updated
}

select_job_59() {
    screen_keys 5 / PartitionDown Enter
    await_match '▸ *59 '
}

test_a_job_opens_to_its_explanation() {
    local line
    run --from "$SRCDIR/samples/slurm" --why 59
    line=$(head -n 1 "$OUT")
    [[ $line == *59* ]] || fail "the report does not name the job: $line"
    open_sample 160x50
    select_job_59
    screen_keys Enter
    await "$line"
    screen_keys Escape
    await_match '▸ *59 '
    screen_keys w
    await "$line"
}

test_keys_answer_while_an_explanation_hangs() {
    local command child
    touch fail-details # the stand-in has none, and forecasts then rest on the job list
    open_live
    select_job_59
    await 'Job 59 will not start by itself' # or it might be the forecasts' command that hangs
    touch hang
    screen_keys w
    await 'Asking the scheduler about this job'
    await_that test -s hung
    screen_keys Escape
    await_match '▸ *59 '
    read -r command child <hung
    await_that process_is_gone "$command"
    await_that process_is_gone "$child"
}

test_a_fit_follows_the_typing() {
    open_sample 100x12
    screen_keys f
    await 'such as cores=8'
    screen_keys cores=2
    await 'Where cores=2 fits'
    await 'start now in batch'
    screen_keys ,colour=red
    await 'colour=red: no such key'
    await 'Where cores=2'
    await 'start now in batch'
    screen_keys C-u cores=4 Enter
    await_match 'Where cores=4 fits.* 1-[0-9]+ of'
    screen_keys j
    await_match 'Where cores=4 fits.* 2-[0-9]+ of'
    screen_keys f 0
    await 'Where cores=40 fits'
}

test_a_fit_takes_a_pasted_line() {
    open_sample 120x14
    screen_keys f "srun -t 10 --gres=gpu:1 \\" Enter ' --mem=4G -p viz --pty bash'
    await 'start now in viz'
    await 'submit with --partition=viz --time=10 --gres=gpu:1 --mem=4G --pty'
}

test_old_data_is_shown_while_the_scheduler_hangs() {
    serve_slurm
    echo 'cache: {ttl: 1s}' >short.yaml
    run --backend slurm --config short.yaml --show-jobs
    assert_status 0
    sleep 1 # for the data to pass its period
    touch hang
    screen_open 120x24 --backend slurm --config short.yaml --timeout 600
    await_that test -s hung
    await_match '32c-188G-gpu +█+░+ +31 '
    await_match 'STALE.*refreshing'
    sed -i '/^NodeName=viz01 /s/ State=MIXED/ State=MIXED+DRAIN/' lab/slurm.nodes.out
    rm hang
    await_match '32c-188G-gpu +█+╳+ +0 '
}

test_the_status_line_tells_of_the_viewers_jobs() {
    open_live
    refute screen_has 'Your jobs, '
    LC_ALL=C sed -i -e '/^[12]~/d' -e '/^41~/s/PENDING/RUNNING/' lab/slurm.jobs.out
    screen_keys R
    await_match 'Your jobs, [0-9:]+: job 41 started; job 1 ended$'
}

run_tests
