#!/usr/bin/env bash
# The labs are what the other live tests take them for.
source "$(dirname "$0")/../support/live.sh"
shared_lab slurm
shared_lab sge

test_slurm_answers_an_ordinary_user() {
    shared_lab slurm
    assert_equal "bob physics" "$(in_lab bob id -Gn)"
    run_command_as alice sinfo -h -n c014 -o %T
    assert_stdout down
    run_as alice --version
    assert_status 0
}

test_grid_engine_refuses_qconf_on_the_submit_host_only() {
    shared_lab sge
    run_command_as alice qconf -sql
    assert_stdout_has serial.q
    run_command_as alice@login qconf -sql
    assert_status 1
    assert_stderr_has "not an admin host"
    run_command_as alice@login qstat -g c
    assert_stdout_has serial.q
}

test_lab_users_reach_their_home_the_scratch_directory_and_stand_ins() {
    local kind
    stand_in leave-marks <<'EOF'
touch "$HOME/mark" "$1"
EOF
    for kind in slurm sge; do
        shared_lab $kind
        in_lab alice leave-marks $kind
        assert test -f "$(home_of alice)/mark"
        assert_equal "$(in_lab alice id -u)" "$(stat -c %u "$SCRATCH/$kind")"
    done
}

run_tests
