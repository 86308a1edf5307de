#!/usr/bin/env bash
# Torque. The figures are worked out from the records in tests/fixtures/pbs/torque.
source "$(dirname "$0")/../support/check.sh"
source "$(dirname "$0")/../support/stand-ins.sh"
source "$(dirname "$0")/../support/pbs.sh"

setup() {
    serve_torque
}

test_only_torques_own_options_are_used() {
    run --json
    assert_json '[.scheduler, .warnings]' '["pbs", []]'
    assert_equal $'pbsnodes -a\nqstat --version\nqstat -Bf\nqstat -Qf\nqstat -f -1' \
        "$(grep -v -e -xml commands | sort -u)"
}

test_cores_are_np_and_slots_come_before_the_job() {
    run --show-nodes --json
    assert_host t01 empty 0 16 '{}'
    assert_host t02 partial 9 7 '{}'
    assert_host t03 full 4 0 '{}'
    assert_host t04 full 4 0 '{}'
}

test_every_state_has_its_cause() {
    run --show-nodes --json
    assert_host t05 load 2 0 '{"load": 14}'
    assert_host t06 admin 4 0 '{"admin": 12}'
    assert_host t07 down 0 0 '{"down": 16}'
    assert_host t08 asleep 0 0 '{"asleep": 16}'
    assert_host t09 reserved 0 0 '{"reserved": 16}'
    assert_host t10 transition 0 0 '{"transition": 16}'
    assert_json '.nodes[] | select(.name == "t06") | .detail | contains("fan = broken")'
}

test_measured_memory_does_not_close_a_node() {
    sed -i 's/availmem=1024kb/availmem=0kb/' pbs/nodes
    run --show-nodes --json
    assert_host t02 partial 9 7 '{}'
}

test_gpus_are_counted_by_state_and_a_down_node_has_none_free() {
    run --json
    assert_json '.totals.gpus | del(.by_type)' \
        '{"total": 8, "used": 2, "available": 2, "blocked": {"down": 4}}'
}

test_gpus_without_a_status_are_not_all_called_free() {
    edit_stanza pbs/nodes tg1 /gpu_status/d
    run --json
    assert_json '.totals.gpus | .total == 8 and .available <= 2'
}

test_queues_find_their_nodes_by_property() {
    run --show-queues --json
    assert_json '.queues | map({(.name): [.nodes.total, .cores.available]}) | add' \
        '{"batch": [10, 23], "gpu": [2, 12], "route": [10, 23]}'
}

test_a_completed_job_holds_nothing() {
    run --show-users --json
    assert_json '.users | map({(.name): [.cores, .gpus]}) | add' \
        '{"alice": [8, 0], "bob": [15, 0], "carol": [4, 2]}'
}

test_requests_by_nodes_by_procs_and_as_an_array() {
    sed -i 's/job_state = H/job_state = Q/; /Hold_Types/d' pbs/jobs
    run --show-queues --json
    assert_json '.queues | map({(.name): .pending_slots}) | add | [.gpu, .batch]' \
        "[$((2 * 9)), $((6 * 2 + 5))]"
}

test_an_old_qstat_is_asked_again_without_the_option() {
    touch old
    run --show-jobs --json
    assert_json '[.jobs[] | select(.state == "running")] | length' 7
}

test_jobs_are_hidden_unless_the_server_says_otherwise() {
    sed -i /query_other_jobs/d pbs/server
    awk -v RS= -v ORS='\n\n' '/Job_Owner = alice@/' pbs/jobs-plain >pbs/jobs
    run --show-queues --json
    assert_json '.warnings | any(test("own jobs|partial|hid"))'
    assert_json '.queues[] | select(.name == "gpu") | [.pending_jobs, .cores.used]' '[1, 4]'
}

run_tests
