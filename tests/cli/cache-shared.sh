#!/usr/bin/env bash
# Shared cache directories: who fills them, and what they must not hold.
source "$(dirname "$0")/../support/check.sh"
source "$(dirname "$0")/../support/cache.sh"

# Without root, the viewers are the owner, so the directory is open only while it is fed.
feed() {
    chmod 755 shared
    run --refresh
    $HAS_USERS || chmod 555 shared
}

assert_jobs_are_shared() {
    assert grep -rqF 'second line' shared
}

# Renames a job, as though the scheduler gave the next viewer other jobs, and looks for it.
assert_jobs_are_private() {
    refute grep -rqF 'second line' shared
    sed -i 's/second line/bins own job/' lab/slurm.jobs.out
    forget_commands
    as bin --show-jobs --json
    assert_json '[.stale, (.jobs[] | select(.id == "7").name)]' '[false, "one\n999|bins own job"]'
    as bin --show-jobs
    assert_asked 1 ^squeue
    refute grep -rqF 'bins own job' shared
}

test_a_fed_directory_serves_viewers_who_ask_nothing() {
    make_shared 755
    umask 077
    feed
    assert_status 0
    assert_jobs_are_shared
    drain_a_node
    forget_commands
    pass 60 # the timer is a little late
    as daemon --json
    assert_fresh
    assert_before
    assert_asked 0
    feed
    as daemon --json
    assert_after
}

test_when_the_feed_stops_viewers_say_so_and_use_their_own_cache() {
    make_shared 755
    feed
    drain_a_node
    pass 300
    as daemon --json
    assert_after
    assert_json .stale false
    assert_stderr_matches 'shared: its feed stopped 5 ?m.* ago'
    forget_commands
    as daemon --json
    assert_after
    assert_asked 0
    feed
    as daemon --json
    assert_fresh
}

test_viewers_take_a_live_feeds_word_for_an_outage() {
    make_shared 755
    feed
    touch fail
    pass 120
    feed
    assert_status 3
    forget_commands
    as daemon --json
    assert_before
    assert_stale 'the controller is away'
    assert_asked 0
}

test_any_member_refreshes_a_cooperative_directory_whatever_their_umask() {
    require_users
    make_shared 770
    umask 077
    as daemon --json
    as bin --json
    assert_fresh
    assert_asked "$ALL_COMMANDS"
    drain_a_node
    pass 60
    as bin --json
    assert_fresh
    as daemon --json
    assert_fresh
    assert_after
    assert_asked 2 'show node'
}

test_a_member_who_cannot_replace_files_in_a_sticky_directory_is_told() {
    require_users
    make_shared 3770
    as daemon --json
    drain_a_node
    pass 60
    as bin --json
    assert_after
    assert_json .stale false
    assert_stderr_has 'using the private cache'
}

test_cache_dir_overrides_the_file() {
    make_shared 770
    mkdir -m 770 other
    run --json --cache-dir other
    assert_fresh
    assert has_file 'other/*.hosts'
    assert_equal '' "$(ls -A shared)"
}

test_one_members_failure_spares_the_others_the_wait() {
    make_shared 770
    as daemon --json
    touch fail
    pass 60
    as daemon --json
    forget_commands
    as bin --json
    assert_before
    assert_stale 'the controller is away'
    assert_asked 0
}

test_a_world_writable_directory_is_neither_read_nor_written() {
    make_shared 770
    run --json
    chmod 1777 shared
    cp -r shared before
    drain_a_node
    run --json
    assert_after
    assert_stderr_has 'world-writable'
    assert has_file "$OWN/*.hosts"
    assert diff -r before shared
}

test_a_user_cannot_shorten_a_cooperative_period() {
    make_shared 770
    as daemon --json
    drain_a_node
    forget_commands
    configure "cache: {dir: '$SCRATCH/shared', ttl: 1s}"
    pass 30
    as bin --json
    assert_fresh
    assert_before
    assert_asked 0
    pass 30
    as bin --json
    pass 30
    as bin --json
    assert_after
    assert_asked 1 'show node'
}

test_a_user_cannot_shorten_a_cooperative_period_with_refresh() {
    require_users
    make_shared 770
    as daemon --json
    as bin --refresh
    assert_status 0
    assert_asked $((ALL_COMMANDS + 1)) # and who may read accounting, for the record of submissions
}

test_a_user_cannot_shorten_a_fed_period() {
    make_shared 755 'ttl: 5m'
    feed
    forget_commands
    configure "cache: {dir: '$SCRATCH/shared', ttl: 1s}"
    pass 240
    as daemon --json
    assert_fresh
    assert_asked 0
}

test_share_jobs_false_keeps_jobs_out_and_shares_the_rest() {
    make_shared 770 'share_jobs: false'
    as daemon --json
    assert_jobs_are_private
    assert_asked 0 'show node'
}

test_a_feeds_share_jobs_false_binds_viewers_who_do_not_set_it() {
    make_shared 755 'share_jobs: false'
    feed
    configure "cache: {dir: '$SCRATCH/shared'}"
    assert_jobs_are_private
    assert_stderr ''
}

test_share_jobs_false_removes_the_jobs_that_were_shared() {
    make_shared 755
    feed
    assert_jobs_are_shared
    configure "cache: {dir: '$SCRATCH/shared', share_jobs: false}"
    feed
    assert_jobs_are_private
}

test_private_data_keeps_jobs_out() {
    sed -i '/^PrivateData /s/none/jobs/' lab/slurm.config.out
    make_shared 755
    feed
    assert_status 0
    assert_jobs_are_private
}

test_private_data_holds_from_the_refresh_that_follows_it() {
    make_shared 770
    as daemon --json
    assert_jobs_are_shared
    sed -i '/^PrivateData /s/none/jobs/' lab/slurm.config.out # slurm.conf here stays as it is
    pass 60
    as daemon --show-jobs
    assert_jobs_are_private
}

test_a_directory_that_is_shared_by_an_acl_is_cooperative() {
    require_users
    require setfacl
    make_shared 700
    chgrp 0 shared
    run --json # its owner comes first, and makes a lock file for themselves
    setfacl -m u:daemon:rwx,u:bin:rwx shared || skip "this file system has no ACLs"
    drain_a_node
    pass 60
    as daemon --json
    assert_fresh
    pass 60
    as bin --json
    assert_fresh
    as daemon --json
    assert_fresh
    assert_after
    assert_asked 3 'show node'
}

test_a_viewer_without_the_schedulers_commands_reads_a_fed_directory() {
    make_shared 755
    feed
    check_run_path=$SCRATCH/homes as daemon --json
    assert_fresh
    assert_before
}

test_a_job_list_that_sge_qstat_filtered_is_never_shared() {
    serve_sge 's/<JB_name>llm/<JB_name>filtered/'
    make_shared 770
    mkdir -m 777 homes/daemon
    echo '-l gpu=1' >homes/daemon/.sge_qstat
    as daemon --backend sge --show-jobs
    assert_stdout_has filtered
    assert_stderr_has .sge_qstat
    refute grep -rqE 'filtered|sge_qstat' shared
    : >edit.sed
    as bin --backend sge --show-jobs
    assert_stdout_has llm
    assert_stdout_lacks filtered
    assert_stderr_lacks .sge_qstat
}

test_queues_that_sge_qstat_filtered_are_never_shared() {
    local expected
    serve_sge
    make_shared 770
    as bin --backend sge --show-nodes --json --no-cache
    expected=$(json '[.nodes, .warnings]')
    mkdir -m 777 homes/daemon
    echo '-l gpu=1' >homes/daemon/.sge_qstat
    echo '/<Queue-List>/{N;/<name>short.q@/{:a;N;/<\/Queue-List>/!ba;d}}' >edit.sed
    as daemon --backend sge --show-nodes
    assert_stderr_has 'qstat left out'
    : >edit.sed
    as bin --backend sge --show-nodes --json
    assert_json '[.nodes, .warnings]' "$expected"
}

run_tests
