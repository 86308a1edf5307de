#!/usr/bin/env bash
# --job and --show-history on LSF. tests/lab/lsf-life-lab recorded the captures from a live volclava,
# with how each job was made to end. The sample's jobs are in support/lsf-construct.sh.
source "$(dirname "$0")/../support/check.sh"

setup() {
    require xz
    tar -xJf "$SRCDIR/tests/fixtures/lsf-life.tar.xz"
}

# The last run has the outcomes that this file lists.
assert_outcomes() {
    assert_equal "$(cut -f 1,3 "$1" | sort -n)" "$(json '.jobs[] | "\(.id)\t\(.outcome)"' | sort -n)"
}

test_each_job_has_its_true_outcome_before_and_after_bjobs_forgets_it() {
    local when ids
    for when in remembered forgotten; do
        mapfile -t ids < <(cut -f 1 "$when/outcomes.tsv")
        run --from "$when" --json --job "${ids[@]}"
        assert_outcomes "$when/outcomes.tsv"
        assert_json '.jobs[] | select(.name == "slow") | .summary | contains("inferred")'
        assert_json '.jobs[] | select(.name == "killed") | .summary | contains("alice")'
        assert_json '.jobs[] | select(.name == "busy") | [.requested.cores, .requested.memory]' '[4, 209715200]'
    done
}

test_the_history_has_every_finished_job() {
    grep -v 'null$' remembered/outcomes.tsv >finished.tsv
    printf '16\t\tcancelled\n' >>finished.tsv # it only made the master notice the lost host
    run --from history --json --show-history
    assert_outcomes finished.tsv
}

test_no_capture_holds_a_script() {
    assert grep -q 'Job Name <three>' forgotten/lsf.life-events.out
    refute grep -r SECRET remembered forgotten history
}

test_the_reasons_of_ibm_lsf_are_outcomes() {
    run --demo=lsf --json --job 471010 476233 476901 477415 478052 478377 478380 478912 481924
    assert_json '[.jobs[].outcome]' '["completed", "out_of_memory", "timeout", "failed", "preempted",
        "cancelled", "cancelled", "node_failure", null]'
    assert_json '.jobs[0] | [.used.cpu_seconds, .used.seconds, .used.memory / 1048576]' '[2410, 2460, 2900]'
    run --demo=lsf 479140
    assert_stdout_has "-J 'sweep[2,4]'"
    run --demo=lsf --json --show-history
    assert_json '.jobs | length' 16
}

test_an_older_capture_answers_from_its_job_list() {
    run --demo=lsf-volclava --json --job 1
    assert_json '.jobs[0].state' '"running"'
}

run_tests
