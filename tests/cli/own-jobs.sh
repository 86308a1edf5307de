#!/usr/bin/env bash
# What a user has just done shows through a warm cache, and answers tell their age.
source "$(dirname "$0")/../support/check.sh"
source "$(dirname "$0")/../support/cache.sh"

# Only the idle hm03 has 96 CPUs and 1500G free.
BIG=cores=96,mem=1400G,queue=highmem,time=1h

# Alice's jobs become her job 10 alone, and a job 900 that has just taken all of hm03.
fill_a_node() {
    grep -a '^10~' lab/slurm.jobs.out >job
    {
        cat job
        sed -E 's/^10(~[^~]*~)10~/900\1900~/; s/~10(~[^~]*~)0~/~N\/A\1N\/A~/; s/~batch~/~highmem~/
            s/c009/hm03/g; s/~4~/~96~/g; s/cpu=4,mem=50G/cpu=96,mem=50G/' job
    } >lab/jobs-of-alice
}

fit() {
    run --as alice --fit "$BIG" --json
}

# hm02 is idle too, and no job ahead needs it within the hour.
assert_only_hm02() {
    assert_json '.queues[0] | [.verdict, .hosts]' '["now", ["hm02"]]'
}

test_fit_no_longer_offers_the_room_that_my_job_took() {
    fit
    assert_json '.queues[0] | [.verdict, .hosts[-1]]' '["now", "hm03"]'
    assert_asked "$ALL_COMMANDS"
    fill_a_node
    fit
    assert_only_hm02
    assert_asked $((ALL_COMMANDS + 1))
    assert_asked 1 '^squeue .*--user=alice$'
}

test_my_list_has_my_new_job_and_not_those_that_ended() {
    run --json
    fill_a_node
    run --as alice --show-jobs --user alice --json
    assert_json '[.jobs[].id] | sort' '["10+0", "900"]'
}

test_the_summary_and_other_users_lists_stay_on_the_cache() {
    run --as alice --json
    fill_a_node
    forget_commands
    run --as alice --json
    assert_before
    run --as alice --show-jobs --user bob
    assert_asked 0
}

test_one_users_jobs_are_asked_for_once_in_five_seconds() {
    local i
    fit
    for i in {1..4}; do
        OUT=out$i ERR=err$i fit &
    done
    wait
    assert_asked 1 --user=alice
    pass 5
    fit
    assert_asked 2 --user=alice
}

test_my_jobs_never_enter_a_shared_directory() {
    make_shared 770
    fit
    cp -r shared before
    fill_a_node
    fit
    assert_only_hm02
    assert diff -r before shared
}

test_a_failure_to_list_my_jobs_is_told_and_remembered() {
    fit
    touch fail-own
    fit
    assert_status 0
    assert_stderr_has 'your latest jobs may be missing: squeue'
    pass 10
    fit
    assert_stderr_has 'your latest jobs may be missing'
    assert_asked 1 --user=alice
}

# The Jobs view's forecasts ask for her jobs' details, which have more fields than her list.
count_own_lists() {
    awk '/--user=alice/ && !/NTPerNode/ { count++ } END { print count + 0 }' commands
}

test_the_dashboards_key_for_a_refresh_shows_my_new_job() {
    run --as alice --json
    fill_a_node
    screen_open 120x40 --as alice
    screen_keys 5
    await 'mpi'
    assert_equal 0 "$(count_own_lists)"
    screen_keys R
    await_match '900 .*highmem'
    assert_equal 1 "$(count_own_lists)"
}

test_text_tells_its_age_past_ten_seconds() {
    local age="figures are from [0-9]+ s ago" mode
    run --as alice --node hm03
    assert_stdout_lacks 'figures are from'
    pass 20
    for mode in "--fit $BIG" --why '--node hm03' --show-limits --show-policy; do
        # shellcheck disable=SC2086 # several words
        run --as alice $mode
        assert_stdout_matches "$age"
    done
    # Scripts count a table's lines.
    for mode in --show-nodes --show-jobs --rank-queues '--show-limits --no-header'; do
        # shellcheck disable=SC2086 # several words
        run --as alice $mode
        assert_stdout_lacks 'figures are from'
        assert_stderr_matches "$age"
    done
}

run_tests
