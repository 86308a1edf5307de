#!/usr/bin/env bash
# The whole program on LSF, through stand-in commands. The figures are summed by hand: for volclava
# from its bhosts and bqueues tables, and for 10.1 from the jobs in support/lsf-construct.sh.
source "$(dirname "$0")/../support/check.sh"
source "$(dirname "$0")/../support/lsf.sh"
source "$(dirname "$0")/../support/screen.sh"

ask() {
    run --no-cache --json "$@"
    assert_status 0
}

# of TABLE NAME: a filter for that row.
of() {
    echo ".$1[] | select(.name == \"$2\")"
}

test_volclava_is_detected_and_adds_up() {
    serve_lsf lsf-volclava
    ask
    assert_json '[.scheduler, .cluster]' '["lsf", "demo"]'
    # Of 13 hosts, head01 has no slots and is in no tally.
    assert_json .totals.nodes '{"total": 12, "empty": 1, "partial": 2, "closed":
        {"full": 2, "exclusive": 1, "admin": 1, "window": 1, "load": 1, "down": 3}}'
    # MAX sums to 84, of which 12 are free. The host without a MAX has 2 CPUs and one job.
    assert_json .totals.cores '{"total": 86, "used": 20, "available": 13, "blocked":
        {"exclusive": 7, "admin": 6, "window": 8, "load": 8, "down": 24}}'
    ask --show-nodes --status empty
    assert_json '[.nodes[].name]' '["node06"]'
}

test_volclavas_queues() {
    serve_lsf lsf-volclava
    ask --show-queues
    assert_json '.queues | map({(.name): [.accepting, .dispatching, .nodes.total, .pending_slots]})
        | add' '{"short": [true, true, 12, 3], "large_memory_long_running": [true, true, 1, 1],
        "normal": [true, true, 11, 19], "wide": [true, true, 2, 10], "night": [true, false, 12, 1],
        "paused": [true, false, 5, 1], "retired": [false, true, 12, 0]}'
}

test_volclavas_jobs() {
    serve_lsf lsf-volclava
    ask --show-jobs
    assert_json '.jobs | group_by(.state) | map({(.[0].state): length}) | add' \
        '{"running": 10, "suspended": 1, "pending": 15}'
    assert_json '.jobs[] | select(.id == "7") | [.user, .name]' \
        '["averylongusername4", "name with | pipe, \"quotes\" and <angle>; end"]'
    assert_json '[.jobs[] | select(.id == "5[3]") | .state]' '["pending"]'
}

test_options_that_volclava_lacks_cost_only_the_gpus() {
    serve_lsf lsf-volclava
    assert grep -q 'invalid option' 'lsf/bhosts -w -X.err'
    ask
    assert_json .totals.cores.available 13
    assert_json '[.totals.gpus.total, .totals.gpus.available, .for_you.gpus]' '[null, null, null]'
}

test_the_constructed_sample_is_what_its_script_writes() {
    local file
    serve_lsf lsf
    mkdir fresh
    bash "$SRCDIR/tests/support/lsf-construct.sh" fresh
    for file in fresh/*; do
        assert cmp "$file" "lsf/${file#*/}"
    done
    run --demo=lsf --show-default
    assert_stdout_has constructed
}

test_every_closure_is_counted_apart() {
    serve_lsf lsf
    ask
    assert_json .totals.nodes '{"total": 24, "empty": 2, "partial": 7, "closed": {"full": 3,
        "exclusive": 2, "load": 1, "window": 1, "admin": 4, "down": 3, "asleep": 1}}'
    # Used are 381 slots of started jobs, and 24 that waiting jobs have reserved.
    assert_json .totals.cores '{"total": 1568, "used": 405, "available": 348, "blocked": {"full": 32,
        "exclusive": 127, "load": 56, "window": 64, "admin": 280, "down": 192, "asleep": 64}}'
    assert_json '.for_you | [.cores, .gpus, .empty_nodes]' '[348, 7, 2]'
    assert_json '.environments | map({(.name | ltrimstr("@")): .nodes.total}) | add' \
        '{"rack1": 7, "rack2": 7, "a100_nodes": 1, "h100_nodes": 4, "h200_nodes": 3, "l4_nodes": 2}'
}

test_no_status_but_ok_leaves_anything_free() {
    local pair
    serve_lsf lsf
    for pair in closed_Adm:admin closed_LockM:admin closed_Full:full CLOSED_CU_EXCL:exclusive \
        unlicensed:down closed_EGO:asleep closed_RC:asleep closed:unknown closed_New:unknown; do
        lsf_edit 'bhosts -w -X' "s/^(h100-02 +)[^ ]+/\1${pair%:*}/"
        ask --show-nodes
        assert_json "$(of nodes h100-02) | [.status, .cores.available, .gpus.blocked]" \
            "[\"${pair#*:}\", 0, {\"${pair#*:}\": 4}]"
    done
    assert_json "$(of nodes h100-02) | .detail | contains(\"closed_New\")"
}

test_a_gpu_is_free_only_without_a_job_on_an_open_host() {
    serve_lsf lsf
    ask
    assert_json '.totals.gpus | del(.by_type)' \
        '{"total": 48, "used": 23, "available": 7, "blocked": {"full": 3, "admin": 15}}'
    ask --show-gpus
    # l4-01 has ten jobs on its two cards. A waiting job has reserved the last of h200-02.
    assert_json '.gpus | map({(.host): [.used, .available, .blocked]}) | add' '{
        "a100-01": [0, 0, {"admin": 4}], "h100-01": [2, 2, {}], "h100-02": [0, 4, {}],
        "h100-03": [1, 0, {"full": 3}], "h100-04": [1, 0, {"admin": 3}], "h200-01": [8, 0, {}],
        "h200-02": [8, 0, {}], "h200-03": [0, 0, {"admin": 8}],
        "l4-01": [2, 0, {}], "l4-02": [1, 1, {}]}'
}

test_without_gpu_data_the_count_is_unknown() {
    local waiting='bhosts: Waiting for mbatchd to update host GPU information'
    serve_lsf lsf
    assert_unknown() {
        ask
        assert_json '[.totals.gpus.available, .totals.cores.available]' '[null, 348]'
    }
    lsf_answer 'bhosts -gpu -w' 0 <<<"$waiting"
    assert_unknown
    lsf_answer 'bhosts -gpu -w' 0 "$waiting" </dev/null
    assert_unknown
    lsf_answer 'bhosts -gpu -w' 255 "$waiting" </dev/null
    assert_unknown
    rm 'lsf/bhosts -gpu -w.out'
    assert_unknown
}

test_a_queue_stays_active_while_its_hosts_are_closed() {
    serve_lsf lsf
    lsf_edit 'bhosts -w -X' 's/^(h100-0[12] +)ok/\1closed_Adm/'
    ask --show-queues
    assert_json "$(of queues gpu_h100) | [.accepting, .dispatching, .gpus.available, .nodes.closed]" \
        '[true, true, 0, {"admin": 3, "full": 1}]'
}

test_queues_overlap_and_reach_nested_groups() {
    serve_lsf lsf
    ask --show-queues
    assert_json '.queues | map({(.name): [.nodes.total, .gpus.total]}) | add' '{
        "gpu_priority": [7, 40], "gpu_short": [9, 44], "gpu_h100": [4, 16], "gpu_h200": [3, 24],
        "gpu_shared": [2, 4], "gpu_a100": [1, 4], "gpu_old": [1, 2],
        "short": [14, 0], "normal": [14, 0], "night": [14, 0]}'
}

test_hosts_of_a_group_that_cannot_be_read_are_not_called_shut() {
    serve_lsf lsf
    lsf_answer 'bmgroup -w -r' 255 'Connection refused by server' </dev/null
    # A group loses its slash before a preference.
    lsf_edit 'bqueues -l' '/^HOSTS:/s,/,+1,g'
    ask --show-nodes
    assert_json "$(of nodes h100-02) | .status" '"unknown"'
    assert_stderr_has h100_nodes
}

test_a_backlog_says_whether_it_is_jobs_or_slots() {
    serve_lsf lsf
    ask --show-queues
    assert_json "$(of queues gpu_h200) | [.pending_jobs, .pending_slots]" '[9224, 73792]'
    run --no-cache --rank-queues=gpu_h200
    assert_stdout_matches '9,?224 +jobs'
    # Before 10.1 there is no PJOBS, and the one job that alice sees is not the backlog.
    lsf_edit 'bqueues -w' 's/( +[^ ]+){2}$//'
    ask --show-queues
    assert_json "$(of queues gpu_h200) | [.pending_jobs, .pending_slots]" '[null, 73792]'
    run --no-cache --rank-queues=gpu_h200
    assert_stdout_matches '73,?792 +slots'
}

test_hidden_jobs_are_owned_up_to() {
    serve_lsf lsf
    ask --show-jobs
    assert_json '[.jobs[].user] | unique' '["alice", "bob", "carol"]'
    assert_stderr_has 'the job list is partial'
}

test_a_user_group_decides_who_may_use_a_queue() {
    run --demo=lsf --show-queues --json --as erin
    assert_json "$(of queues gpu_priority) | .access"
    run --demo=lsf --show-queues --json
    assert_json "$(of queues gpu_priority) | .access" false
}

test_a_down_host_of_unknown_size_leaves_the_free_cores_known() {
    serve_lsf lsf
    lsf_edit 'bhosts -w -X' '/^cpu12 /s/ 64 / - /'
    ask
    assert_json '[.totals.cores.available, .for_you.cores, .totals.nodes.closed.down]' '[348, 348, 3]'
}

test_the_queue_with_free_gpus_comes_before_the_backlog() {
    serve_lsf lsf
    ask --rank-queues='gpu_old,gpu_h200 nosuch,gpu_a100,gpu_h100,gpu_h200'
    assert_json '[.queues[] | [.name, .state, .free_gpus, .pending]]' '[
        ["gpu_h100", "accepting", 6, 0], ["gpu_h200", "accepting", 0, 9224],
        ["nosuch", "unknown", null, null], ["gpu_old", "closed", 0, 0], ["gpu_a100", "closed", 0, 2]]'
    # One unknown name would fail the whole call.
    refute grep nosuch commands
    run --no-cache --rank-queues=gpu_h200,gpu_h100 --no-cycle --columns name --no-header
    assert_stdout gpu_h200
}

test_without_a_list_the_gpu_queues_are_ranked() {
    run --demo=lsf --rank-queues --json
    assert_json '[.queues[] | select(.state == "accepting") | [.name, .free_gpus]]' \
        '[["gpu_short", 7], ["gpu_h100", 6], ["gpu_shared", 1], ["gpu_h200", 0]]'
    assert_json '[.queues[] | select(.state == "closed") | .name] | sort' '["gpu_a100", "gpu_old"]'
}

test_without_gpu_data_the_shorter_backlog_comes_first() {
    serve_lsf lsf
    rm 'lsf/bhosts -gpu -w.out'
    ask --rank-queues=gpu_h200,gpu_h100
    assert_json '[.queues[] | [.name, .free_gpus]]' '[["gpu_h100", null], ["gpu_h200", null]]'
}

test_messages_before_the_header_change_nothing() {
    local mode expected
    serve_lsf lsf
    for mode in default queues jobs; do
        rm -f banner
        ask --show-$mode
        expected=$(json 'del(.taken_at, .age_seconds, .jobs[]?.elapsed)')
        printf '%s\n' 'Cannot connect to LSF. Please wait ...' 'LSF is down. Please wait ...' >banner
        ask --show-$mode
        assert_json 'del(.taken_at, .age_seconds, .jobs[]?.elapsed)' "$expected"
    done
}

test_no_jobs_is_an_answer_whatever_the_exit_status() {
    local status
    serve_lsf lsf-volclava
    for status in 0 254 255; do
        lsf_answer 'bjobs -u all -w' $status 'No unfinished job found' </dev/null
        ask --show-jobs
        assert_json .jobs '[]'
    done
    lsf_answer 'bjobs -u all -w' 255 'Request from non-LSF host rejected' </dev/null
    run --no-cache --show-jobs
    assert_status 3
    assert_stderr_has 'Request from non-LSF host rejected'
}

test_a_users_output_formats_do_not_reach_the_commands() {
    serve_lsf lsf
    LSB_BJOBS_FORMAT=jobid LSB_BHOSTS_FORMAT=host_name LSB_BQUEUES_FORMAT=queue_name \
        LSF_ENVDIR=$SCRATCH ask
    refute grep '^LSB_.*FORMAT=' environment
    assert grep -qx "LSF_ENVDIR=$SCRATCH" environment
}

test_a_table_in_the_sites_own_format_is_refused() {
    serve_lsf lsf
    lsf_edit 'bhosts -w -X' 's/^([^ ]+ +[^ ]+).*/\1/'
    run --no-cache
    assert_status 3
    assert_stderr_has bhosts
}

test_the_dashboard_opens_on_the_constructed_sample() {
    screen_open 120x40 --demo=lsf
    await_match '^ clusterstat +constructed-example .*LSF +alice '
    await_match 'h100_nodes +[^ ]+ +112 .* 256 .* 6 / 16'
    screen_keys q
    await_exit 0
}

test_the_dashboard_opens_on_volclava() {
    serve_lsf lsf-volclava
    screen_open 80x24
    await_match '^ clusterstat +demo '
    await_match 'rack1 +[^ ]+ +4 .* 28 '
    screen_keys q
    await_exit 0
}

run_tests
