#!/usr/bin/env bash
# --wait, on a clock that skips its pauses.
source "$(dirname "$0")/../support/check.sh"
source "$SRCDIR/tests/support/lives.sh"

setup() {
    serve_lives
}

assert_polls() {
    assert_equal "$1" "$(wc -l <polled)" "the number of polls"
}

test_it_backs_off_and_asks_only_about_the_job() {
    job 900 Q | poll
    for _ in {1..10}; do job 900 R | poll; done
    ended 900 0 | poll
    hurried --wait 900
    assert_status 0
    assert_stdout_matches '^Job 900 \(align\) completed after 1 h\.$'
    assert_polls 12
    assert sort -nc pauses
    assert_equal '2 30' "$(sed -n '1p;$p' pauses | xargs)" "the first and the longest pause"
    refute grep -q 'qstat -f' commands
    assert test "$(grep -c qselect commands)" -le 1 # for the page's advice
    assert_equal 1 "$(grep -c pbsnodes commands)" "the number of looks at the nodes"
}

test_it_waits_for_all_and_asks_no_more_about_those_that_ended() {
    { job 900 R && ended 901 3; } | poll
    ended 900 0 | poll
    hurried --wait 900 901 --json
    assert_status 1
    assert_json '[.jobs[] | [.id, .outcome]]' '[["900", "completed"], ["901", "failed"]]'
    refute grep -q 901 <(tail -n 1 polled)
}

test_it_rides_out_an_outage_and_a_gap_before_the_record() {
    job 900 R | poll
    for _ in {1..12}; do echo down | poll; done
    poll </dev/null
    ended 900 0 | poll
    hurried --wait 900
    assert_status 0
    assert_polls 15
    assert test "$(tail -n 1 pauses)" -le 5
}

test_it_gives_up_after_an_hour_of_outage() {
    job 900 R | poll
    echo down | poll
    hurried --wait 900
    assert_status 3
    assert_stderr_has 'cannot connect'
    assert_equal 6 "$(awk '{ sum += $1 } END { print int(sum / 600 + 0.5) }' pauses)" "tens of minutes"
}

test_it_follows_a_requeue() {
    ended 900 -20 | poll
    job 900 Q run_count=1 | poll
    job 900 R run_count=2 | poll
    ended 900 0 run_count=2 | poll
    hurried --wait 900
    assert_status 0
    assert_stdout_has 'It was requeued once'
}

test_it_waits_for_a_whole_array_and_remembers_its_tasks() {
    { job '900[]' B array_indices_remaining=2-3 && ended '900[1]' 1; } | poll
    { job '900[]' B array_indices_remaining=- && ended '900[2]' 0 && job '900[3]' R; } | poll
    { job '900[]' F array_indices_remaining=- && ended '900[3]' 0; } | poll
    hurried --wait 900 --json
    assert_status 1
    assert_json '[.jobs[] | [.outcome, .tasks]]' '[["failed", {"completed": 2, "failed": 1}]]'
}

test_a_requeued_task_is_remembered_by_its_last_run() {
    local array
    array=$(job '900[]' B array_indices_remaining=- && job '900[2]' R)$'\n'
    { echo "$array" && ended '900[1]' -20; } | poll
    { echo "$array" && ended '900[1]' 0 run_count=2; } | poll
    { job '900[]' F array_indices_remaining=- && ended '900[2]' 0; } | poll
    hurried --wait 900 --json
    assert_status 0
    assert_json '.jobs[0].tasks' '{"completed": 2}'
}

test_a_job_that_is_not_listed_at_first_is_not_denied() {
    poll </dev/null
    job 900 Q | poll
    for _ in {1..4}; do poll </dev/null; done
    ended 900 0 | poll
    hurried --wait 900
    assert_status 0
}

test_a_task_that_leaves_no_record_is_no_success() {
    { job '900[]' B array_indices_remaining=- && ended '900[1]' 0 && job '900[2]' R; } | poll
    { job '900[]' F array_indices_remaining=- && ended '900[1]' 0; } | poll
    hurried --wait 900
    assert_status 3
    assert_stderr_has 'some of its tasks may have left no record'
}

test_without_accounting_only_an_array_that_was_watched_from_its_start_completes() {
    local now
    now=ctime=$(date '+%a %b %e %T %Y')
    sed -i /job_history_enable/d pbs/server
    {
        job '900[]' B array_indices_remaining=- && ended '900[2]' 0 'ctime=Mon Jan  1 00:00:00 2024'
        job '901[]' B array_indices_remaining=- && ended '901[2]' 0 "$now"
    } | poll
    hurried --wait 900
    assert_status 3
    hurried --wait 901
    assert_status 0
}

test_a_job_that_vanishes_differs_from_one_that_never_was() {
    job 900 Q | poll
    poll </dev/null
    hurried --wait 900
    assert_status 3
    hurried --wait 901
    assert_status 1
    assert_stderr_has 'no job 901'
}

test_the_history_has_the_job_straight_afterwards() {
    ended 900 0 | poll
    stand_in qselect <<<'exit 0'
    run --backend pbs --show-history --since 60d
    assert_stdout_lacks align
    stand_in qselect <<<'echo 900.head'
    hurried --wait 900
    run --backend pbs --show-history
    assert_stdout_has align
}

test_a_replay_does_not_wait() {
    hurried --demo=slurm --wait 1
    assert_status 3
    assert_stdout_has 'is running'
    refute test -s pauses
}

run_tests
