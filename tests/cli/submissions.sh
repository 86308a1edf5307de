#!/usr/bin/env bash
# The record of everybody's submissions: what a feed asks for, and what it may share.
source "$(dirname "$0")/../support/check.sh"
source "$(dirname "$0")/../support/cache.sh"

# One finished job, of a user who has none in the job list.
serve_accounting() {
    make_shared 755
    echo "9001|zelda|batch|COMPLETED|$((EPOCHSECONDS - 90))|$((EPOCHSECONDS - 60))|$EPOCHSECONDS|60|cpu=1|cpu=1" >records
    scheduler_stand_in sacct <<<'exec cat records'
}

assert_shared() {
    assert grep -qF zelda shared/*.submissions
}

assert_not_shared() {
    refute grep -rqF zelda shared
    refute has_file 'shared/*.submissions'
}

test_a_feed_asks_once_in_config_ttl_and_the_summary_never() {
    serve_accounting
    run
    run --show-jobs
    assert_asked 0 '^sacct '
    run --refresh
    assert_status 0
    assert_shared
    refute grep -qF 'second line' shared/*.submissions # a job's name
    assert_asked 1 '^sacct --allusers .* --endtime=now'
    forget_commands
    pass 300
    run --refresh
    assert_asked 0 '^sacct '
    pass 300
    run --refresh
    assert_asked 1 '^sacct .* --endtime=now'
}

test_slurmdbds_private_data_keeps_a_feed_from_sharing_it() {
    serve_accounting
    run --refresh
    scheduler_stand_in sacctmgr <<<"printf '%s\n' 'PrivateData = none' 'SlurmDBD configuration:' 'PrivateData = jobs'"
    forget_commands
    pass 600
    run --refresh
    assert_status 0
    assert_not_shared
    assert_asked 0 '^sacct '
}

test_it_is_not_shared_unless_slurmdbds_settings_can_be_read() {
    serve_accounting
    scheduler_stand_in sacctmgr <<<'echo Permission denied >&2; exit 1'
    run --refresh
    assert_not_shared
}

test_it_leaves_the_shared_cache_with_the_job_list() {
    serve_accounting
    run --refresh
    assert_shared
    sed -i 's/^PrivateData .*/PrivateData             = jobs/' lab/slurm.config.out
    pass 60
    run --refresh
    assert_not_shared
}

test_a_feed_outlasts_an_accounting_that_is_down() {
    serve_accounting
    run --refresh
    scheduler_stand_in sacct <<<'echo Connection refused >&2; exit 1'
    pass 600
    run --refresh
    assert_status 0
    assert_shared
}

count_waits() {
    run --show-waits --json "$@"
    assert_status 0
    json '[.waits[].samples] | add'
}

test_viewers_of_a_fed_record_ask_nothing() {
    require_users
    serve_accounting
    run --refresh
    local samples
    samples=$(count_waits)
    forget_commands
    as daemon --show-waits --json
    assert_json '[.waits[].samples] | add' "$samples"
    assert_asked 0
}

test_without_a_cache_one_window_is_read_and_a_capture_replays_it() {
    serve_accounting
    local samples
    samples=$(count_waits --no-cache)
    assert_asked 1 '^sacct '
    refute has_file 'shared/*'
    assert_equal "$samples" "$(count_waits --capture with)"
    assert_equal "$samples" "$(count_waits --from with)"
    run --capture without
    assert_equal $((samples - 1)) "$(count_waits --from without)"
}

test_an_accounting_that_hangs_is_left_for_a_period() {
    serve_accounting
    touch hang-sacct
    run --show-waits --timeout 600
    assert_status 0
    assert_stderr_has 'timed out'
    run --show-waits --timeout 600
    assert_stderr_has 'timed out'
    assert_asked 1 '^sacct '
}

test_grid_engines_is_shared_only_if_everybody_may_read_the_file() {
    serve_sge
    only_on_path namei
    make_shared 755
    export SGE_ROOT=$SCRATCH
    mkdir -p default/common
    sed -E "s/:alice:/:zelda:/; s/:179[0-9]{7}/:$EPOCHSECONDS/g" "$SRCDIR/samples/sge/sge.accounting.out" >default/common/accounting
    run --backend sge --refresh
    assert_shared
    chmod o-r default/common/accounting
    pass 600
    run --backend sge --refresh
    assert_status 0
    assert_not_shared
}

run_tests
