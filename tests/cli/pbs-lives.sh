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

run_tests
