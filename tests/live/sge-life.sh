#!/usr/bin/env bash
# Grid Engine jobs that really run get their true outcomes, on the master and on a submit host.
# With KEEP_CAPTURES=DIR, the captures that tests/cli/sge-life.sh replays are copied there.
source "$(dirname "$0")/../support/live.sh"
source "$SRCDIR/tests/support/sge-lives.sh"
own_lab sge --idle --nodes 'node%02g 1 1 8 16'
admin() { "$SRCDIR/tests/lab/sge-lab" admin "$LAB" "$1"; }
admin stage_lives >"$LAB/lives.log" 2>&1 || { cat "$LAB/lives.log"; exit 1; }
ACCOUNTING=$LAB/root/default/common/accounting
mapfile -t IDS < <(cut -f2 "$LAB/root/lives.tsv")

id_of() { awk -v name="$1" '$1 == name { print $2; exit }' "$LAB/root/lives.tsv"; }
has_records() { [[ -e $ACCOUNTING ]] && (($(grep -c ":alice:$1:" "$ACCOUNTING") >= $2)); }

keep_capture() {
    [[ -z ${KEEP_CAPTURES-} ]] || cp -rT "$SCRATCH/capture" "$KEEP_CAPTURES/$1"
}

# The job ends before its record is written, and must not be given up as unknown.
test_wait_outlasts_the_lag_of_accounting() {
    run_as alice@login --json --wait "$(id_of exit3)" "$(id_of timeout)"
    assert_status 1
    assert_json '[.jobs[].outcome]' '["failed", "timeout"]'
    eventually 40 has_records align 6
    eventually 20 has_records requeued 2
}

test_each_job_gets_its_outcome() {
    local who
    for who in alice alice@login; do
        run_as "$who" --json --job "${IDS[@]}"
        assert_recorded_endings
        assert_listed_jobs
        job_is withdrawn '[.state, .outcome]' '["finished", "unknown"]'
    done
}

test_efficiency_agrees_with_qacct() {
    local id wall cpu
    # Only the last is sure to run for the 10 s that an efficiency needs.
    id=$(awk '$1 == "align" { id = $2 } END { print id }' "$LAB/root/lives.tsv")
    read -r wall cpu < <(in_lab alice qacct -j "$id" |
        awk '$1 == "ru_wallclock" { wall = $2 + 0 } $1 == "cpu" { print wall, $2 + 0 }')
    run_as alice@login --json --job "$id"
    job_is align "(.efficiency.cpu - $cpu / $wall / 4) | fabs < 0.001" true
    job_is align "(.efficiency.time - $wall / 28800) | fabs < 0.0001" true
    job_is align .used.memory "$(awk -F: -v id="$id" '$6 == id { printf "%d", $43 }' "$ACCOUNTING")"
}

test_logs_are_found_by_pattern_by_directory_and_after_the_end() {
    run_as alice@login "$(id_of running)"
    assert_stdout_has 'step 1'
    run_as alice@login --json --job "$(id_of in_directory).4"
    assert_json '.jobs[0].stdout | endswith("/alice/logs/in_directory.o5.4")'
    run_as alice@login "$(id_of exit3)"
    assert_stdout_has 'bad input'
}

test_a_capture_holds_only_the_asked_jobs_records() {
    run_as alice --capture "$SCRATCH/capture" --json --job "${IDS[@]:0:23}"
    assert_recorded_endings
    refute grep -rq ':bob:\|__SGE_PREFIX__' capture
    keep_capture jobs
}

test_the_history_has_the_viewers_finished_jobs() {
    run_as alice@login --capture "$SCRATCH/capture" --json --show-history
    assert_recorded_endings
    assert_json '[.jobs[].name] - ["others", "no_directory", "running"] == [.jobs[].name]'
    refute grep -rq ':bob:' capture
    keep_capture history
}

test_outcomes_outlast_qmasters_memory() {
    admin 'global_conf finished_jobs=0' >/dev/null 2>&1
    # qmaster is slow to drop what it has, so its list of finished jobs is hidden too.
    stand_in qstat <<'END'
[[ " $* " != *' -s z'* ]] || set -- -xml -u nobody
exec /usr/lib/gridengine/qstat "$@"
END
    run_as alice@login --json --job "${IDS[@]}"
    assert_recorded_endings
    assert_json '[.jobs[].name] | index("withdrawn")' null
}

test_the_printed_options_run_the_failed_tasks_again() {
    local id options sets
    id=$(id_of sweep)
    run_as alice@login --json --job "$id"
    mapfile -t sets < <(json '.jobs[0].resubmit[] | join(" ")')
    for options in "${sets[@]}"; do
        # shellcheck disable=SC2086 # they are separate words
        in_lab alice@login qsub -w n -q serial.q -N again $options "$LAB/root/home/alice/sweep.sh"
    done
    eventually 30 has_records again 3
    assert_equal '2 3 7' "$(awk -F: '$5 == "again" { print $36 }' "$ACCOUNTING" | sort | xargs)"
}

test_a_host_without_the_accounting_file_says_so() {
    mv "$ACCOUNTING" "$ACCOUNTING.0"
    run_as alice@login --json --job "$(id_of running)"
    job_is running .state '"running"'
    run_as alice@login 9999
    assert_stderr_has 'no accounting file'
}

run_tests
