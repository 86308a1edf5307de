#!/usr/bin/env bash
# A job's page and its log. Each backend's own tests cover what it makes of its records.
source "$(dirname "$0")/../support/check.sh"
source "$SRCDIR/tests/support/lives.sh"

setup() {
    serve_lives
}

test_an_id_alone_asks_for_its_page() {
    ended 900 3 | poll
    run 900 --json
    assert_status 0
    assert_json '.jobs[] | [.id, .state, .outcome, .exit_code, .signal, .tasks, .why, .efficiency]' \
        '["900", "finished", "failed", 3, null, null, null, {"cpu": 0.25, "memory": 0.75, "time": 0.25}]'
    run --job --ascii 900.head
    assert_stdout_matches '^Job 900 \(align\) failed with exit status 3 after 1 h\.$'
    assert_stdout_has '  Memory   ###############.....  12G of 16G at the highest sample'
    assert_stdout_has '  CPUs     #####...............  2.0 of 8 busy'
    assert_stdout_has 'on c01, after waiting 12 min'
    assert_stdout_lacks Cancel
}

test_a_word_that_is_no_id_is_bad_usage() {
    local words
    for words in nodes '900 nodes' '--show-nodes 900' '--demo sge'; do
        # shellcheck disable=SC2086 # several words
        run $words
        assert_status 2
        assert_stderr_has 'unexpected argument'
    done
    run 9_1
    assert_status 2
    assert_stderr_has 'is not a job id of PBS'
    run --job --json
    assert_status 2
    assert_stderr_has '--job needs a value'
}

test_a_run_of_a_few_seconds_has_no_ratio_of_cores_in_either_form() {
    run --demo=sge 209 --json
    assert_json '.jobs[0] | [.used.cpu_seconds > 0, .used.seconds, .efficiency.cpu]' '[true, 1, null]'
    run --demo=sge 209
    assert_stdout_has 'cores is not known for so short a run'
}

test_shortness_is_not_blamed_for_use_that_was_lost() {
    run --demo=slurm 8805
    assert_stdout_matches 'of memory and CPUs is not known$'
}

test_only_a_waiting_job_is_warned_of_a_partial_job_list() {
    run --demo=lsf --json 471010 481924
    assert_json .warnings '[]'
    run --demo=lsf --json --show-jobs
    run --demo=lsf "$(json '[.jobs[] | select(.state == "pending")][0].id')"
    assert_stderr_has 'the job list is partial'
}

test_a_running_job_tells_how_to_cancel_it_only_to_its_owner() {
    { job 900 R && job 901 R Job_Owner=someone@head; } | poll
    run 900
    assert_stdout_matches '^Job 900 \(align\) is running on c01: 1 h used'
    assert_stdout_matches '^  Cancel +qdel 900'
    run 901
    assert_stdout_matches '^  User +someone$'
    assert_stdout_lacks qdel
}

test_a_waiting_job_is_explained() {
    run --demo=slurm --why 59 --json
    local why
    why=$(json '.jobs[0]')
    run --demo=slurm 59 --json
    assert_json '.jobs[0] | [.state, .outcome, .why]' "[\"pending\", null, $why]"
    run --demo=slurm 59
    assert_stdout_has 'scontrol update JobId=59 Partition=batch'
}

test_an_array_is_one_entry_with_the_tasks_to_rerun() {
    {
        job '900[]' B array_indices_remaining=-
        ended '900[1]' 0 && ended '900[2]' 1 Output_Path="head:$SCRATCH/two"
        ended '900[3]' -29 && job '900[4]' R
    } | poll
    echo 'task two broke' >two
    run 900 --json
    assert_json '[.jobs[] | [.state, .outcome, .tasks]]' \
        '[["running", null, {"completed": 1, "failed": 1, "timeout": 1, "running": 1}]]'
    run 900
    assert_stdout_matches '^  Tasks +failed: 2$'
    assert_stdout_matches '^  Rerun .* -J 2-3$'
    assert_stdout_has '| task two broke'
    run '900[3]' --json
    assert_json '[.jobs[] | [.id, .outcome, .tasks]]' '[["900[3]", "timeout", null]]'
}

test_no_such_job_needs_both_answers() {
    ended 900 0 | poll
    run 901 900 --json
    assert_status 1
    assert_json '[[.jobs[].id], .unknown_ids]' '[["900"], ["901"]]'
    sed -i /job_history_enable/d pbs/server
    run --no-cache 901
    assert_status 3
    assert_stderr_has 'no job history'
}

test_a_job_that_was_listed_a_moment_ago_is_not_denied() {
    poll </dev/null
    run 7
    assert_status 3
    assert_stderr_has 'no record yet'
}

test_the_job_list_stands_in_for_a_failed_query() {
    echo down | poll
    run 7 901 --json
    assert_status 3
    assert_json '[.jobs[] | [.id, .state, .efficiency.cpu]]' '[["7", "running", null]]'
    assert_stderr_has 'cannot tell what became of job 901'
}

test_a_page_from_an_old_job_list_says_so() {
    echo 'cache: {ttl: 1s}' >site.yaml
    export CLUSTERSTAT_CONFIG=$SCRATCH/site.yaml
    echo down | poll
    run 7
    stand_in qstat <<<'echo "qstat: cannot connect to server head (errno=15010)" >&2; exit 255'
    sleep 2
    run 7
    assert_stdout_has 'is running'
    assert_stderr_has 'warning: stale'
}

test_a_log_is_neither_captured_nor_cached_nor_replayed() {
    ended 900 127 | poll
    echo 'a private line' >log
    run 900
    assert_stdout_has '| a private line'
    run --capture capture 900
    assert_stdout_has '| a private line'
    refute grep -rq 'a private line' capture "$HOME"
    run --from capture 900
    assert_stdout_has 'exit status 127 after 1 h: a command was not found.'
    assert_stdout_has "$SCRATCH/log"
    assert_stdout_lacks 'a private line'
}

test_a_log_is_read_only_for_the_callers_own_job_that_has_started() {
    { job 900 R && job 901 R Job_Owner=daemon@head && job 902 Q; } | poll
    echo 'a private line' >log
    local words
    for words in 901 902 '--as daemon 901' '--as daemon 900' "--as $(id -un) 900"; do
        # shellcheck disable=SC2086 # several words
        run $words
        assert_status 0
        assert_stdout_lacks 'a private line'
    done
}

test_errors_are_shown_where_they_have_a_file_of_their_own() {
    ended 900 1 Join_Path=n Error_Path="head:$SCRATCH/errors" | poll
    seq 100 >log
    echo oops >errors
    run 900
    assert_equal "$(seq 91 100 && echo oops)" "$(sed -n 's/^ *| //p' "$OUT")" "what is quoted"
}

test_only_the_end_of_a_huge_log_is_read() {
    job 900 R | poll
    truncate -s 10G log
    echo 'the last line' >>log
    run 900
    assert_equal 'the last line' "$(sed -n 's/^ *| //p' "$OUT")" "what is quoted"
}

test_a_log_cannot_control_the_terminal() {
    job 900 R | poll
    {
        printf '\177ELF\2\1\1\0\0\3\377\376'
        printf '\n\e[31mred\e[0m\e]0;title\a \xc2\x9b2J\n 10%%\r 50%%\r100%%\r\n'
    } >log
    run 900
    assert_stdout_has '| (binary data)'
    assert_stdout_matches '\| red \?2J$'
    assert_stdout_matches '\| 100%$'
    assert_equal "" "$(LC_ALL=C tr -d '\n -~\200-\377' <"$OUT")" "the controls"
}

test_what_is_no_regular_file_is_not_read() {
    job 900 R | poll
    run 900
    assert_stdout_has 'log (there is no such file on this host)'
    mkfifo log
    run 900
    assert_stdout_has 'log (it is not a regular file)'
    ln -sf /dev/zero log
    run 900
    assert_stdout_has 'log (it is not a regular file)'
    rm log && mkdir log
    run 900
    assert_status 0
    assert_stdout_has 'log (it is a directory)'
}

test_a_file_system_that_hangs_is_given_up_once() {
    local path=Output_Path=head:$SCRATCH/hung
    echo line >hung
    { job 900 R "$path" && job 901 R "$path"; } | poll
    hurried 900 901
    assert_status 0
    assert_equal 1 "$(grep -c 'its file system does not answer' "$OUT")" "the number of tries"
    assert_stdout_has 'qdel 901'
}

run_tests
