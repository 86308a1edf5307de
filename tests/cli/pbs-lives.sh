#!/usr/bin/env bash
# Jobs' pages and the history on PBS, replayed from the live test's capture and from the sample.
# shellcheck source=../support/check.sh
source "$(dirname "$0")/../support/check.sh"
# shellcheck source=../support/pbs-endings.sh
source "$SRCDIR/tests/support/pbs-endings.sh"

capture=$SRCDIR/tests/fixtures/pbs/endings
JOBS=$capture/jobs.tsv
ask() { run --from "$capture" "$@"; }

test_each_job_has_its_true_outcome() {
    assert_pages
    sed -n '/Job_Name = success$/,/^$/p' "$capture/pbs.lives.out" >success
    assert_efficiency success
}

test_a_subjob_has_a_page_of_its_own() {
    ask --json --job "$(id_of sweep)[5]" "$(id_of partial)[4].head" "$(id_of dropped)[3]"
    assert_json '[.jobs[] | .outcome // .state]' '["timeout", "pending", "cancelled"]'
}

test_an_array_is_cancelled_by_the_id_that_qdel_takes() {
    ask "$(id_of partial)"
    assert_stdout_has "qdel '$(id_of partial)[]'"
}

test_the_sample_has_finished_jobs() {
    run --demo=pbs --json --job 100 101 103 107 108 109 112 134
    assert_json '[.jobs[].outcome]' \
        '["node_failure", "preempted", "failed", "out_of_memory", "timeout", "cancelled", "failed", "completed"]'
    run --demo=pbs --json --show-history
    assert_json '[.jobs[] | select(.name == "align" and .efficiency.memory < 0.1)] | length' 6
}

run_tests
