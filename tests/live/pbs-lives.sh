#!/usr/bin/env bash
# Jobs that really run on OpenPBS, and end in every way. With CLUSTERSTAT_RECORD=DIR, it keeps there
# the capture that tests/fixtures/pbs/endings holds.
if [[ -z ${CLUSTERSTAT_OPENPBS-} ]]; then
    printf '%s\n' 'ok 1 - OpenPBS # SKIP CLUSTERSTAT_OPENPBS names no installation' 1..1
    exit 0
fi
# shellcheck source=../support/live.sh
source "$(dirname "$0")/../support/live.sh"
# shellcheck source=../support/pbs-endings.sh
source "$SRCDIR/tests/support/pbs-endings.sh"

live_kind=pbs LAB=$check_root/pbs JOBS=$check_root/pbs/jobs.tsv
live_enter() { "$labs_scripts/pbs-lab" run --user "$1" "$LAB" "${@:2}"; }
stop_lab() { "$labs_scripts/pbs-lab" down "$LAB"; }
ask() { run_as alice "$@"; }

at_exit stop_lab
TZ=UTC "$labs_scripts/pbs-lab" up "$LAB" c01 c02 c03 && "$labs_scripts/pbs-endings" "$LAB" >&2 || exit

test_each_job_has_its_true_outcome() {
    assert_pages
    in_lab alice qstat -x -f "$(id_of success)" >figures
    assert_efficiency figures
}

test_the_history_has_them_in_any_time_zone() {
    run_command_as alice env TZ=XYZ+11 "$CLUSTERSTAT" --json --show-history --since 1h
    assert_endings
}

test_a_log_is_shown_once_it_is_there() {
    ask "$(id_of exit3)"
    assert_stdout_has 'no input'
    ask "$(id_of running)"
    assert_stdout_has 'step 1'
    ask "$(id_of spooled)"
    assert_stdout_lacks 'step 1'
}

test_a_capture_holds_no_environment_or_command() {
    # shellcheck disable=SC2046
    ask --capture "$SCRATCH/capture" --job $(cut -f2 "$JOBS")
    assert grep -q 'Job_Name = command' capture/pbs.lives.out
    refute grep -rE 'hunter2|/bin/echo|PBS_O_' capture
    [[ -z ${CLUSTERSTAT_RECORD-} ]] || install -D -m 644 -t "$CLUSTERSTAT_RECORD" capture/* "$JOBS"
}

test_the_printed_options_run_the_failed_tasks_again() {
    local options ids=()
    ask "$(id_of sweep)"
    while read -ra options; do
        ids+=("$(in_lab alice qsub "${options[@]}" -l walltime=8 sweep.sh)")
    done < <(grep -oE -e '-J [0-9:-]+' "$OUT")
    assert_equal '2 4 5' "$(in_lab alice qstat -x -t "${ids[@]}" | grep -oP '\[\K[0-9]+' | xargs)"
}

test_a_hidden_job_shows_nothing() {
    in_lab root qmgr -c 'set server query_other_jobs=False'
    run_as bob --job "$(id_of exit3)"
    assert_stdout_lacks exit3
    assert test "$STATUS" != 0
}

test_without_history_it_says_so_and_claims_nothing() {
    ask --job 9999
    assert_status 1
    ask --show-history
    in_lab root qmgr -c 'set server job_history_enable=False'
    ask --json --show-history
    assert_job memory .outcome '"out_of_memory"'
    ask --json --job "$(id_of memory)"
    ask --job 9999
    assert_status 3
    assert grep -q job_history_enable "$OUT" "$ERR"
    ask --json --job "$(id_of running)" "$(id_of partial)"
    assert_job running .state '"running"'
    assert_job partial '[.tasks.running, .tasks.pending, .tasks.failed // 0]' '[1, 3, 0]'
}

run_tests
