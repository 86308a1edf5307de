#!/usr/bin/env bash
# Cache files and directories that are not what they should be.
source "$(dirname "$0")/../support/check.sh"
source "$(dirname "$0")/../support/cache.sh"

# Fills the cache, calls the command on each of its files, and changes the scheduler's answer.
spoil_every_file() {
    local file
    run --json
    for file in "$OWN"/*; do
        "$@" "$file"
    done
    drain_a_node
}

assert_rebuilt() {
    run --json
    assert_fresh
    assert_after
    forget_commands
    run --json
    assert_fresh
    assert_asked 0
}

make_link() {
    mv "$1" targets
    ln -s "$SCRATCH/targets/${1##*/}" "$1"
}

make_fifo() { rm "$1" && mkfifo "$1"; }
make_directory() { rm "$1" && mkdir "$1"; }
halve() { truncate -s $(($(stat -c %s "$1") / 2)) "$1"; }

# overwrite OFFSET FILE, where -1 is the middle
overwrite() {
    local offset=$(($1 < 0 ? $(stat -c %s "$2") / 2 : $1))
    printf 'damaged!' | dd of="$2" bs=1 seek="$offset" conv=notrunc status=none
}

test_truncated_files_are_rebuilt() {
    spoil_every_file halve
    assert_rebuilt
}

test_damaged_files_are_rebuilt() {
    spoil_every_file overwrite -1
    assert_rebuilt
}

# An image's second word is its version.
test_files_with_another_version_inside_are_rebuilt() {
    spoil_every_file overwrite 8
    assert_rebuilt
}

# Another version's files have another key in their names.
test_another_versions_files_are_left_alone() {
    local file
    run --json
    for file in "$OWN"/*; do
        mv "$file" "$OWN/cs-slurm-0123456789abcdef.${file##*.}"
    done
    md5sum "$OWN"/* >sums
    drain_a_node
    assert_rebuilt
    assert md5sum --quiet -c sums
}

test_links_are_not_followed() {
    mkdir targets
    spoil_every_file make_link
    cp -r targets before
    run --json
    assert_after
    assert diff -r before targets
}

test_fifos_block_nothing() {
    spoil_every_file make_fifo
    run --json
    assert_after
}

test_a_fifo_or_link_in_place_of_a_part_is_replaced() {
    mkdir targets
    run --json
    make_link "$OWN"/*.hosts
    make_fifo "$OWN"/*.jobs
    cp -r targets before
    drain_a_node
    assert_rebuilt
    assert diff -r before targets
}

test_directories_in_place_of_files_cost_a_warning() {
    run --json
    make_directory "$OWN"/*.hosts
    drain_a_node
    run --json
    assert_after
    assert_stderr_has "cache directory $OWN"
    make_directory "$OWN"/cs-slurm-*.lock
    run --json
    assert_after
    assert_stderr_has "cache directory $OWN"
}

test_a_minute_of_clock_skew_is_allowed() {
    run --json
    drain_a_node
    pass -55
    run --json
    assert_fresh
    assert_before
    assert_json .age_seconds 0
}

test_a_file_dated_further_ahead_is_stale() {
    run --json
    drain_a_node
    pass -100
    touch fail
    run --json
    assert_stale 'the controller is away'
    rm fail
    pass -100 # which dates the failure ahead too
    assert_rebuilt
}

# The shared directory costs a warning with these words, and the private cache stands in.
assert_private_cache_stands_in() {
    as daemon --json
    assert_before
    assert_json .stale false
    assert_stderr_matches "cache directory $SCRATCH/shared: .*$1"
    forget_commands
    as daemon --json
    assert_before
    assert_asked 0
}

test_a_missing_shared_directory_is_not_made() {
    make_shared 770
    rmdir shared
    assert_private_cache_stands_in 'No such file'
    refute test -e shared
}

test_a_read_only_shared_directory() {
    make_shared 555
    assert_private_cache_stands_in read-only
}

test_a_full_shared_directory() {
    make_shared 770
    break_directory shared space
    assert_private_cache_stands_in 'No space left'
    assert_equal '' "$(find shared -type f ! -name '*.lock')" "what is left behind"
}

test_an_outage_is_remembered_though_the_shared_directory_is_full() {
    make_shared 770
    run --json
    break_directory shared space
    touch fail
    pass 60
    run --json
    forget_commands
    run --json
    assert_before
    assert_stale 'the controller is away'
    assert_asked 0
}

test_a_shared_directory_without_locks() {
    make_shared 770
    break_directory shared locks
    assert_private_cache_stands_in 'No locks'
}

test_doctor_tries_a_lock() {
    make_shared 770
    run --doctor --json
    assert_json .doctor.problems '[]'
    break_directory shared locks
    run --doctor --json
    assert_json '[.doctor.problems[].problem | test("shared: cannot lock.*No locks")]' '[true]'
    assert_equal '' "$(ls -A shared)"
}

# As on Lustre with localflock: every writer gets the lock.
test_writers_whose_locks_do_not_meet_never_leave_a_torn_file() {
    local i round
    make_shared 770
    multiply_waiting_jobs
    run --refresh
    break_directory shared exclusion
    for i in 1 2 3 4; do
        for round in 1 2 3; do
            OUT=out$i ERR=err$i run --refresh
            echo "$STATUS$(<"err$i")" >>"statuses$round"
        done &
    done
    wait
    assert_equal 0 "$(sort -u statuses*)"
    assert_equal 12 "$(sort -u temporaries | grep -c '\.jobs\.')" "the number of temporary names"
    forget_commands
    run --show-jobs --json
    assert_fresh
    assert_asked 0
}

test_a_shared_directory_without_renames() {
    make_shared 770
    break_directory shared renames
    assert_private_cache_stands_in 'not permitted'
}

test_a_full_private_cache_costs_a_warning() {
    break_directory "$OWN" space
    run --json
    assert_before
    assert_stderr_has 'No space left'
    assert_asked "$ALL_COMMANDS"
}

test_a_read_only_private_cache_costs_a_warning() {
    as daemon --json
    chmod 500 homes/daemon/.cache/clusterstat
    drain_a_node
    pass 60
    as daemon --json
    assert_after
    assert_stderr_has 'Permission denied'
}

test_a_private_cache_that_cannot_be_made_costs_a_warning() {
    XDG_CACHE_HOME=$SCRATCH/slurm.conf/cache run --json
    assert_before
    assert_stderr_has 'Not a directory'
}

# Each waiting job comes 51 times.
multiply_waiting_jobs() {
    local copy
    grep -a '^[0-9].*~PENDING~.*\.$' lab/slurm.jobs.out >waiting
    for copy in {10..59}; do
        sed -E "s/^([0-9]+)(~[^~]*~)/${copy}0\\1\\2${copy}0/" waiting
    done >>lab/slurm.jobs.out
}

# A forecast counts from the present, which may tick between the two runs.
assert_as_without_cache() {
    # shellcheck disable=SC2016  # jq's variable
    local facts='((.taken_at | fromdate) + .age_seconds) as $now |
        (.queues[]?.forecast | values | (.likely, .by)) |= fromdate - $now |
        del(.age_seconds, .taken_at, .jobs[]?.elapsed)'
    run "$@" --json --no-cache
    jq "$facts" "$OUT" >direct
    forget_commands
    run "$@" --json
    assert_equal '' "$(grep -v -e --user= commands)" "what was asked besides the viewer's own jobs"
    assert_json "$facts" "$(<direct)"
}

test_reports_that_count_a_long_job_list_give_the_same_from_the_cache() {
    local pending
    run --show-users --json --no-cache
    pending=$(jq '[.users[].pending] | add' "$OUT")
    multiply_waiting_jobs
    run --show-users --json
    assert_json '[.users[].pending] | add' $((51 * pending))
    assert_as_without_cache --show-default
    assert_as_without_cache --show-queues
    assert_as_without_cache --show-users
    assert_as_without_cache --fit cores=4,time=1h
    assert_as_without_cache --show-jobs
}

test_why_gives_the_same_from_a_cached_job_list() {
    # Inferred times move with the clock.
    local viewer facts='.jobs | sort_by(.id)[] | del(select(.start_source == "inferred").start) |
        .forecast |= .basis'
    multiply_waiting_jobs
    touch fail-details # so that the answer rests on the list
    for viewer in alice bob dave; do
        run --why --as $viewer --json --no-cache
        assert_json '[.jobs[].jobs_ahead] | max > 50'
        jq "$facts" "$OUT" >direct
        run --why --as $viewer --json
        assert diff direct <(jq "$facts" "$OUT")
    done
}

run_tests
