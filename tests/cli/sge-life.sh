#!/usr/bin/env bash
# Running and finished Grid Engine jobs, replayed. tests/live/sge-life.sh records the captures.
source "$(dirname "$0")/../support/check.sh"
source "$SRCDIR/tests/support/sge-lives.sh"
source "$SRCDIR/tests/support/lives.sh"

setup() { tar -xJf "$SRCDIR/tests/fixtures/sge/lives.tar.xz"; }

test_each_job_gets_its_outcome() {
    run --from jobs --json --job {1..23}
    assert_recorded_endings
    assert_listed_jobs
    job_is withdrawn .outcome '"unknown"'
    job_is sweep .resubmit '[["-t", "2-3"], ["-t", "7"]]'
}

test_the_history_from_a_submit_host() {
    run --from history --json --show-history
    assert_recorded_endings
}

test_one_task_is_told_apart_from_its_array() {
    run --from jobs --json --job 14.2 14.4
    assert_json '[.jobs[] | [.id, .outcome]]' '[["14.2", "failed"], ["14.4", "completed"]]'
}

test_a_task_whose_record_has_yet_to_come_is_not_left_out() {
    sed -i '/:sweep:.*:NONE:1:7:/d' jobs/sge.job-accounting.out
    sed -i '/^  size /d' jobs/index.txt
    run --from jobs --json --job 14
    assert_json .jobs[0].tasks '{"completed": 5, "failed": 2, "unknown": 1}'
}

test_a_number_that_may_have_been_given_out_is_not_denied() {
    run --from jobs 24
    assert_status 3
    assert_stderr_has 'may have only just ended'
    run --from jobs 99999
    assert_status 1
}

test_an_accounting_file_that_hangs_is_given_up() {
    serve_sge ''
    mkdir -p default/common
    echo line >hung
    ln -s "$SCRATCH/hung" default/common/accounting
    SGE_ROOT=$SCRATCH hurried --timeout 2 --show-history
    assert_stderr_has 'accounting cannot be read'
}

# qmaster has forgotten array 914, and the record of its failed task 2 is written after 10 s.
test_wait_gives_a_forgotten_arrays_records_time_to_come() {
    serve_sge ''
    mkdir -p default/common
    grep ':sweep:.*:NONE:1:1:' jobs/sge.job-accounting.out | sed s/:14:sge:/:914:sge:/ >default/common/accounting
    grep ':sweep:.*:NONE:1:2:' jobs/sge.job-accounting.out | sed s/:14:sge:/:914:sge:/ >late
    touch pauses
    cp "$(type -P qstat)" sge-qstat
    stand_in qstat <<END
cd '$SCRATCH'
[[ " \$* " != *' -j '* ]] || exec printf '%s\n' "<?xml version='1.0'?>" '<unknown_jobs >' '</unknown_jobs>'
if [[ -e late ]] && ((\$(awk '{ sum += \$1 } END { print sum + 0 }' pauses) >= 10)); then
    cat late >>default/common/accounting && rm late
fi
exec ./sge-qstat "\$@"
END
    SGE_ROOT=$SCRATCH hurried --wait 914.1
    assert_status 0
    refute test -s pauses
    SGE_ROOT=$SCRATCH hurried --json --wait 914
    assert_status 1
    assert_json .jobs[0].tasks '{"completed": 1, "failed": 1}'
}

test_the_sample_has_finished_jobs() {
    run --demo=sge --json --job 209 214 218
    assert_json '[.jobs[].outcome]' '["out_of_memory", "failed", "completed"]'
    run --demo=sge --json --show-history
    assert_json '[.jobs[] | select(.name == "align")] | length' 6
}

test_a_capture_without_accounting_answers_from_its_lists() {
    run --demo=sge-submit-host --json --job 4
    assert_json '.jobs[0] | [.state, .name]' '["running", "resume"]'
}

run_tests
