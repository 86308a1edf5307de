#!/usr/bin/env bash
# PBS Pro: job lists, whole, wrapped and private.
source "$(dirname "$0")/../support/check.sh"
source "$(dirname "$0")/../support/stand-ins.sh"
source "$(dirname "$0")/../support/pbs.sh"

setup() {
    serve_pro
}

# What the server shows alice when query_other_jobs is off.
make_private() {
    sed -i 's/query_other_jobs = True/query_other_jobs = False/' pbs/server
    awk -v RS= -v ORS='\n\n' '/Job_Owner = alice@/' pbs/jobs >own
    mv own pbs/jobs
}

list_jobs() {
    run --no-cache --show-jobs --json
    assert_status 0
}

test_every_job_has_its_state() {
    list_jobs
    assert_json '.jobs | map(.id | split("[")[0]) | unique | length' 47
    assert_json '[.jobs[] | select(.name == "sweep" and .state == "running") | .id] | sort' \
        '["9[1]", "9[2]", "9[3]"]'
    assert_json '[.jobs[] | select(.state == "pending")] | length' 32
    assert_json '[.jobs[] | select(.state == "suspended") | .name]' '["suspended"]'
    assert_json '.jobs[] | select(.name == "in_route_queue") | [.user, .queue, .state]' \
        '["alice", "parked", "pending"]'
}

test_users_hold_what_the_nodes_have_in_use() {
    run --show-users --json
    # Carol has 3 subjobs of 2 cores and jobs of 4 and 8. Her suspended job holds nothing.
    assert_json '.users | map({(.name): [.cores, .gpus]}) | add' \
        '{"alice": [104, 0], "bob": [64, 1], "carol": [18, 2]}'
}

test_a_backlog_weighs_an_array_by_its_waiting_subjobs() {
    run --show-queues --json
    assert_json '.queues[] | select(.name == "bigmem") | [.pending_jobs, .pending_slots]' \
        "[$((2 + 5)), $((24 + 1 + 5 * 20))]"
    # Besides the array that has begun, 16 jobs wait in batch.
    edit_stanza pbs/jobs 'Job Id: 9\[\].head' 's/Queued:7/Queued:9224/'
    run --no-cache --rank-queues=batch --json
    assert_json .queues[0].pending $((16 + 9224))
}

test_no_jobs_and_no_reservations_is_an_answer() {
    : >pbs/jobs
    : >pbs/reservations
    list_jobs
    assert_json .jobs '[]'
}

test_an_old_qstat_is_asked_again_without_the_option() {
    touch old
    list_jobs
    assert_equal $'qstat -f -w\nqstat -f' "$(grep '^qstat -f' commands)"
    assert_json '.jobs[] | select(.name | startswith("a+b")) | .name' \
        '"a+b.c-d_e_a_long_name_with_every_sort_of_character_that_PBS_allows_in_a_name_0123456789"'
}

test_a_variable_cannot_fake_a_job() {
    touch old
    assert grep -qx 'Job Id: 999.head' pbs/jobs-plain
    sed -i 's/^Job Id: 999.head/\n&/; s/^last\\,/    queue = gpu\n    job_state = H\n\n&/' \
        pbs/jobs-plain
    list_jobs
    assert_json '[.jobs[] | [(.id | split(".")[0]), .state, .queue]] | sort' \
        '[["23", "running", "batch"], ["24", "pending", "batch"], ["7", "running", "batch"]]'
}

test_a_lone_tab_continues_a_record() {
    edit_stanza pbs/jobs 'Job Id: 7.head' 's/Job_Name = mpi_run/Job_Name = mpi\n\t_run\n\t/'
    list_jobs
    assert_json '.jobs[] | select(.name == "mpi_run") | [.user, .state]' '["alice", "running"]'
}

test_environments_are_kept_out_of_the_cache() {
    edit_stanza pbs/jobs 'Job Id: 7.head' 's/^    substate.*/&\n    Variable_List = KEY=hunter2/'
    run --show-jobs
    assert_stdout_has mpi_run
    assert grep -rqa mpi_run "$HOME" "$XDG_RUNTIME_DIR" "$TMPDIR"
    refute grep -rqa hunter2 "$HOME" "$XDG_RUNTIME_DIR" "$TMPDIR"
}

test_hidden_jobs_make_the_list_partial_and_say_so() {
    make_private
    list_jobs
    assert_json '[(.jobs | length), ([.jobs[].user] | unique)]' '[16, ["alice"]]'
    assert_json '.warnings | any(test("own jobs|partial|hid"))'
    run --show-jobs
    assert_stderr_matches 'own jobs|partial|hid'
}

test_hidden_jobs_still_occupy_nodes_and_wait_in_queues() {
    make_private
    run --json
    assert_json '.totals | [.cores.used, .cores.available, .gpus.used]' '[186, 204, 3]'
    run --show-queues --json
    # Alice sees 2 of the 4 jobs in gpu, and none of those in physics. Nothing gives their sizes.
    assert_json '[.queues[] | select(.name == "gpu" or .name == "physics")
        | [.pending_jobs, .pending_slots]]' '[[4, null], [4, null]]'
}

test_a_stopped_scheduler_is_mentioned() {
    sed -i 's/scheduling = True/scheduling = False/' pbs/server
    run --json
    assert_json '.warnings | any(test("schedul"; "i"))'
}

run_tests
