#!/usr/bin/env bash
# The Jobs view: what it says of jobs that wait, and of arrays.
# shellcheck disable=SC2016 # jq has variables too
source "$(dirname "$0")/../support/check.sh"
source "$(dirname "$0")/../support/lives.sh"
source "$(dirname "$0")/../support/screen.sh"
source "$(dirname "$0")/../support/screen-rows.sh"

# Other users' rows rest on the job list alone, and --why on each job's details.
agree_with_why() {
    local ids
    mapfile -t ids < <(report jobs '.viewer as $you | .jobs[] |
        select(.state == "pending" and .user != $you).id | select(test("^[0-9]+$"))')
    run --from "$SRCDIR/samples/$SAMPLE" --json --why "${ids[@]}"
    json '.jobs[] | select(.verdict != "unknown") | "\(.id) * " + {
        wait: "waiting", never: "stuck ?(likely )never",
        action: (if .blockers[0].kind == "hold" then "held on release" else "stuck needs action" end)
    }[.verdict]' >expected
    open_sample 120x150
    screen_keys 5 a
    await_rows "$(<expected)"
}

test_other_users_jobs_stand_as_why_says() {
    for SAMPLE in slurm sge pbs; do
        agree_with_why
        screen_close
        SCRATCH=$(mktemp -dp "$SCRATCH")
    done
}

# The scheduler answers for the job list, and then hangs on everything else.
test_reasons_are_in_words_before_any_details_arrive() {
    serve_slurm
    LC_ALL=C sed -i -e '/^41~/s/Resources/InvalidQOS/' -e '/^49~/s/afterok:1(/afterok:41(/' \
        -e '/^57~/s/ReqNodeNotAvail[^~]*/SomeNewQOSRule/' lab/slurm.jobs.out
    screen_open 80x24 --backend slurm --as alice --no-cache --timeout 600
    await updated
    touch hang
    screen_keys 5
    await_that test -s hung
    await_rows '41 * stuck never 2c QOS not valid
49 * stuck needs action 1c behind a stuck job
50 * stuck never 1c a dependency failed
57 * waiting * some new QOS rule
59 * stuck needs action 1c partition is down
65 * waiting * at quota of jobs
69 * stuck never 1c over the time limit'
    await 'Your jobs: 8 running, 2 waiting, 5 stuck'
    rm hang
}

# Slurm sets such a job's priority to 0, as for a hold.
test_a_job_with_bad_constraints_is_stuck_and_not_held() {
    cp -r "$SRCDIR/samples/slurm" edited
    chmod -R u+w edited
    LC_ALL=C sed -i '/^51~/s/JobHeldUser/BadConstraints/' edited/slurm.jobs.out
    sed -i '/^  size /d' edited/index.txt
    screen_open 80x24 --from edited --as bob
    await ENVIRONMENT
    screen_keys 5 / JobHeldUser Enter
    await 'will not start by itself'
    await_rows '51 * stuck needs action 1c no node suited it
52 * held on release 1c held by an admin'
}

test_a_dependency_and_an_array_are_told_from_the_job_list() {
    screen_sample 80x40 slurm --as erin
    screen_keys 5
    await_match '^.9_\* +array +3 running, 17 waiting: array.s task limit$'
    await_match '^ 44_\* +pending-array +waiting .* 37x8c '
    screen_keys u
    screen_type alice
    await_rows '49 * waiting after 1 1c depends on 1'
}

# By the job list, tasks 1 to 3 run and seven wait. Only the array's own records have the others.
test_an_arrays_row_counts_the_tasks_that_have_ended() {
    serve_lives
    {
        job '9[]' B array_indices_remaining=4-10
        for task in 1 2 3; do job "9[$task]" R; done
        ended '9[11]' 0 && ended '9[12]' 0 && ended '9[13]' 1
    } | poll
    screen_open 80x24 --backend pbs --as carol --no-cache
    await updated
    screen_keys 5
    await_match '^.9\[\*\] +sweep +2 of 13 done, 1 failed, 3 running, 7 waiting'
}

test_pbs_tells_an_amount_that_is_too_large_from_a_text_that_differs() {
    cp -r "$SRCDIR/samples/pbs" edited
    chmod -R u+w edited
    sed -i 's/ncpus (R: 960/scratch (R: 960/' edited/pbs.jobs.out
    sed -i '/^  size /d' edited/index.txt
    screen_open 120x60 --from edited --as bob
    await ENVIRONMENT
    screen_keys 5 a
    await_rows '30 * never * no such gpu_model
60 * never * too much scratch'
}

test_a_wide_screen_has_more_columns() {
    screen_sample 160x24 slurm
    screen_keys 5
    await_match 'JOB +NAME +STATE +TIME +SIZE +WHERE / WHY +PARTITION +MEMORY +ELAPSED +LIMIT '
    screen_keys a
    await_match 'JOB +USER +NAME '
}

run_tests
