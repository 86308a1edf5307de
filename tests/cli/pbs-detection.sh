#!/usr/bin/env bash
# The four programs called qstat, and PBS servers that do not answer.
source "$(dirname "$0")/../support/check.sh"
source "$(dirname "$0")/../support/stand-ins.sh"
source "$(dirname "$0")/../support/pbs.sh"

assert_scheduler() {
    run --no-cache --json
    assert_status 0
    assert_json .scheduler "\"$1\""
}

test_pro_is_recognised_in_every_release() {
    local version
    serve_pro
    for version in 23.06.06 PBSPro_11.3.0.121723 2022.1.7.20241004133957; do
        echo "pbs_version = $version" >pbs/version
        assert_scheduler pbs
    done
    assert_equal $'pbs_rstat -f\npbsnodes -av\nqstat --version\nqstat -Bf\nqstat -Qf\nqstat -f -w' \
        "$(grep -v -e -xml commands | sort -u)"
}

test_torque_is_recognised_on_standard_error_in_either_case() {
    serve_torque
    assert_scheduler pbs
    echo 'version: 2.5.12' >pbs/version
    assert_scheduler pbs
}

test_grid_engines_qstat_is_not_pbs() {
    serve_sge ''
    refuse_pbs_options
    assert_scheduler sge
    run --backend pbs --json
    assert_status 3
}

test_slurms_wrappers_are_not_pbs() {
    serve_slurm
    serve_slurm_wrappers
    assert_scheduler slurm
}

test_slurms_wrappers_are_not_pbs_when_slurm_is_away() {
    serve_slurm_wrappers
    run --json
    assert_status 3
    run --backend pbs --json
    assert_status 3
}

test_a_stopped_server_is_named_as_the_cause() {
    local family
    touch stopped
    for family in pro torque; do
        "serve_$family"
        run --no-cache --json
        assert_status 3
        assert_stderr_matches 'Connection refused|cannot connect to server'
    done
    refute grep -qx 'qstat -f' commands
}

test_a_frozen_server_runs_into_the_deadline() {
    serve_pro
    touch frozen
    run --timeout 1 --json
    rm frozen
    assert_status 3
    assert_stderr_has 'timed out'
}

test_reservations_that_hang_cost_only_their_detail() {
    serve_pro
    touch hang-pbs_rstat
    run --timeout 2 --json
    rm hang-pbs_rstat
    assert_status 0
    assert_json '[.totals.cores.available, (.warnings | any(contains("pbs_rstat")))]' '[204, true]'
}

test_a_cluster_without_nodes_has_nothing_free() {
    serve_pro
    : >pbs/nodes
    run --json
    assert_status 0
    assert_json '.totals | [.nodes.total, .cores.available]' '[0, 0]'
}

test_a_stopped_server_leaves_the_ranking_as_given() {
    serve_pro
    touch stopped
    run --rank-queues=legacy,gpu --columns name --no-header
    assert_status 0
    assert_stdout $'legacy\ngpu'
    assert_stderr_matches 'Connection refused|cannot connect to server'
}

run_tests
