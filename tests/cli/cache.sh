#!/usr/bin/env bash
# The private cache: periods, waiting, outages, and the options that pass it by.
source "$(dirname "$0")/../support/check.sh"
source "$(dirname "$0")/../support/cache.sh"

test_the_scheduler_is_asked_once_a_period() {
    run --json
    assert_fresh
    assert_asked "$ALL_COMMANDS"
    drain_a_node
    pass 40
    run --json
    assert_fresh
    assert_before
    assert_json '.age_seconds >= 40'
    run --show-jobs
    assert_status 0
    assert_asked "$ALL_COMMANDS"
    pass 20
    run --json
    assert_fresh
    assert_after
    assert_json '.age_seconds < 40'
}

# Slurm's settings are the exception: they say what is private.
test_the_access_is_asked_for_less_often() {
    run --json
    pass 60
    run --json
    assert_asked 2 'show node'
    assert_asked 2 ^squeue
    assert_asked 2 'scontrol show config'
    assert_asked 1 assoc_mgr
    pass 540
    run --json
    assert_asked 2 assoc_mgr
}

test_the_period_can_be_set() {
    configure 'cache: {ttl: 5m}'
    run --json
    drain_a_node
    pass 240
    run --json
    assert_before
    pass 60
    run --json
    assert_after
}

test_viewers_who_start_together_ask_once() {
    local i
    for i in {1..8}; do
        OUT=out$i ERR=err$i run --json &
    done
    wait
    for i in {1..8}; do
        OUT=out$i assert_json '[.stale, .totals.cores.available]' '[false, 853]'
    done
    assert_asked "$ALL_COMMANDS"
}

test_the_private_cache_is_closed_to_others_whatever_the_umask() {
    umask 000
    run --json
    assert has_file "$OWN/*.hosts"
    assert_equal '' "$(find "$OWN" -perm /077)"
}

test_without_xdg_cache_home_it_is_in_the_home_directory() {
    XDG_CACHE_HOME='' HOME=$SCRATCH/homes run --json
    assert_fresh
    assert has_file 'homes/.cache/clusterstat/*.hosts'
}

test_two_clusters_in_one_home_keep_their_own_figures() {
    run --json
    drain_a_node
    echo ClusterName=other >slurm.conf
    touch -d yesterday slurm.conf
    run --json
    assert_after
    forget_commands
    echo ClusterName=lab >elsewhere.conf
    touch -d yesterday elsewhere.conf
    SLURM_CONF=$SCRATCH/elsewhere.conf run --json
    assert_before
    run --json
    assert_after
    assert_asked 0
}

test_clusters_that_are_chosen_by_their_commands_keep_their_own_figures() {
    cp -r "${check_run_path%%:*}" other
    run --json
    drain_a_node
    check_run_path=$SCRATCH/other run --json
    assert_after
    run --json
    assert_before
    configure "command_dir: '$SCRATCH/other'"
    forget_commands
    run --json
    assert_after
    assert_asked 0
}

test_clusters_that_are_chosen_by_a_wrappers_variable_keep_their_own_figures() {
    configure 'pass_environment: [SITE]'
    SITE=north run --json
    drain_a_node
    SITE=south run --json
    assert_after
    SITE=north run --json
    assert_before
}

# With --timeout 600, a wait for the jobs would outlast the patience of await_that.
show_hosts_without_waiting() {
    local report
    for report in nodes gpus; do
        OUT=$report ERR=$report.err run --show-$report --json --timeout 600 &
        await_that process_is_gone $!
        OUT=$report assert_json "[.stale, (.$report | length > 0)]" '[false, true]'
    done
}

test_nodes_and_gpus_do_not_wait_for_a_slow_job_list() {
    touch hang-squeue
    show_hosts_without_waiting
}

test_nodes_and_gpus_do_not_wait_for_another_viewers_job_list() {
    touch hang-squeue
    run --show-jobs --json --timeout 600 &
    await_that test -s hung
    show_hosts_without_waiting
    rm hang-squeue
    wait
    assert_json '.jobs | length > 0'
    assert_asked "$ALL_COMMANDS"
}

test_gpus_need_no_job_list() {
    run --show-gpus --columns host,type,available
    assert_status 0
    assert_asked 0 ^squeue
    touch hang-squeue
    run --show-gpus --json
    rm hang-squeue
    assert_status 0
    assert_json '[.gpus[].holders] | unique' '[null]'
    assert_stderr_has "holders are left out"
}

# Sets `viewer` to a process whose refresh hangs until ./hang is gone.
start_a_hung_viewer() {
    touch hang
    PATH=${check_run_path:?} "$CLUSTERSTAT" --json --timeout 600 >first &
    viewer=$!
    await_that test -s hung
}

test_a_stopped_viewer_holds_nobody_up() {
    local viewer
    set -m # a process group of its own, as Ctrl-Z would stop
    start_a_hung_viewer
    set +m
    # shellcheck disable=SC2064 # `viewer` is gone by then
    trap "kill -CONT -- -$viewer 2>/dev/null || true" EXIT
    kill -STOP -- "-$viewer"
    rm hang
    run --json
    assert_fresh
    kill -CONT -- "-$viewer"
    wait "$viewer"
    OUT=first assert_json .totals.cores.available 853
    assert_asked "$ALL_COMMANDS"
}

test_the_previous_snapshot_serves_during_a_refresh() {
    local viewer
    run --json
    drain_a_node
    pass 60
    start_a_hung_viewer
    run --json
    assert_before
    assert_stale 'under way'
    rm hang
    wait "$viewer"
    run --json
    assert_after
    assert_asked 2 'show node'
}

test_with_no_snapshot_a_viewer_waits_only_until_their_own_deadline() {
    local viewer
    start_a_hung_viewer
    run --json --timeout 0.3
    assert_status 3
    assert_stderr_has 'timed out after 0.3 s (--timeout'
    rm hang
    wait "$viewer"
}

test_a_killed_refreshers_lock_dies_with_it() {
    local viewer refresher
    start_a_hung_viewer
    read -r _ refresher <hung
    kill -KILL "$viewer" "$refresher"
    rm hang
    run --json
    assert_fresh
    assert_before
}

test_an_outage_shows_the_last_snapshot_and_is_remembered() {
    run --json
    drain_a_node
    touch fail
    pass 7200
    run --json
    assert_before
    assert_stale 'the controller is away'
    assert_json '.age_seconds >= 7200'
    rm fail
    forget_commands
    run --show-default
    assert_status 0
    assert_stdout_matches 'STALE.*\(2 ?h.* ago\)'
    assert_stderr_has 'the controller is away'
    assert_asked 0
    pass 60
    run --json
    assert_fresh
    assert_after
}

test_only_the_first_viewer_waits_for_a_hung_scheduler() {
    run --json
    touch hang
    pass 60
    run --json --timeout 0.3
    assert_before
    assert_stale '0\.3 s'
    await_that has_file "$OWN/*.jobs.failed"
    forget_commands
    run --json --timeout 0.3
    assert_stale '0\.3 s'
    assert_asked 0
}

test_an_outage_with_no_snapshot_is_an_error_and_is_remembered() {
    touch fail
    run --json
    assert_status 3
    forget_commands
    run --json
    assert_status 3
    assert_stderr_has 'the controller is away'
    assert_asked 0
}

test_the_dashboard_shows_a_cached_snapshot_as_stale_with_the_reason() {
    run --json
    touch fail
    pass 7200
    screen_open 120x24
    await STALE
    await 'the controller is away'
    await_match '32c-188G-gpu +█+░+ +31 '
}

test_no_cache_from_and_capture_make_no_cache() {
    local options
    make_shared 770
    for options in --no-cache '--capture captured' '--from captured'; do
        # shellcheck disable=SC2086 # several words
        run --json $options
        assert_status 0
    done
    refute test -e "$XDG_CACHE_HOME"
    assert_equal '' "$(ls -A shared)"
}

test_no_cache_from_and_capture_neither_read_nor_change_a_cache() {
    local options
    run --json
    cp -r "$OWN" before
    drain_a_node
    run --capture captured
    for options in --no-cache '--from captured'; do
        # shellcheck disable=SC2086 # several words
        run --json $options
        assert_after
    done
    touch fail
    run --json --no-cache
    assert_status 3
    assert diff -r before "$OWN"
}

test_refresh_is_silent_and_renews_even_a_fresh_cache() {
    run --json
    drain_a_node
    run --refresh
    assert_status 0
    assert_stdout ''
    assert_stderr ''
    forget_commands
    run --json
    assert_after
    assert_asked 0
}

test_refresh_fails_with_the_scheduler_though_a_snapshot_is_left() {
    run --refresh
    touch fail
    run --refresh
    assert_status 3
    assert_stderr_has 'the controller is away'
    rm fail
    run --refresh
    assert_status 0
}

test_refresh_fails_when_it_cannot_fill_the_directory() {
    run --refresh --cache-dir absent
    assert_status 3
    assert_stderr_has 'absent was not refreshed'
    make_shared 755
    break_directory shared space
    run --refresh
    assert_status 3
    assert_stderr_has 'No space left'
}

test_refresh_without_a_cache_is_a_usage_error() {
    local options
    for options in --no-cache '--from lab' '--capture captured' --demo; do
        # shellcheck disable=SC2086 # several words
        run --refresh $options
        assert_status 2
    done
    assert_asked 0
}

run_tests
