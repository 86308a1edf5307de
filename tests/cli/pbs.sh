#!/usr/bin/env bash
# PBS Pro: hosts and queues. The figures are worked out from the records in samples/pbs.
source "$(dirname "$0")/../support/check.sh"
source "$(dirname "$0")/../support/stand-ins.sh"
source "$(dirname "$0")/../support/pbs.sh"
source "$(dirname "$0")/../support/screen.sh"

sample=$SRCDIR/samples/pbs

setup() {
    serve_pro
}

nodes() {
    run --no-cache --show-nodes --json
    assert_status 0
}

queues() {
    run --no-cache --show-queues --json
    assert_status 0
}

assert_queue() {
    assert_json ".queues[] | select(.name == \"$1\") | $2" "$3"
}

assert_lab_figures() {
    run "$@" --json
    assert_status 0
    assert_json .scheduler '"pbs"'
    # The sample does not record its user's groups.
    assert_json '.warnings | all(contains("groups of user"))'
    assert_json .totals.cores '{"total": 664, "used": 186, "available": 204, "blocked":
        {"down": 92, "admin": 80, "reserved": 44, "memory": 30, "exclusive": 28}}'
    assert_json '.totals.gpus | del(.by_type)' \
        '{"total": 12, "used": 3, "available": 2, "blocked": {"admin": 4, "full": 3}}'
    assert_json '[.environments[].cores.total] | add' 664
    run "$@" --show-nodes --json
    assert_json '.nodes | group_by(.status) | map({(.[0].status): map(.name) | sort}) | add' '{
        "empty": ["c04", "c13", "c14"], "partial": ["big01", "c03", "c12", "g01", "lab01"],
        "full": ["c01", "c02", "g02"], "memory": ["c05"], "exclusive": ["c06"],
        "reserved": ["c11"], "admin": ["c07", "g03", "old01"], "down": ["c08", "c09", "c10"]}'
}

test_the_figures_of_the_sample() {
    assert_lab_figures --demo=pbs
}

test_the_figures_through_the_commands_and_then_the_cache() {
    assert_lab_figures
    assert_equal 1 "$(grep -c '^pbsnodes' commands)"
}

test_a_capture_replays() {
    run --capture copy
    assert_status 0
    touch stopped
    assert_lab_figures --from copy
}

test_the_sample_has_its_own_clock_and_no_job_environments() {
    run --from "$sample" --json
    assert_json .taken_at '"2026-12-25T19:14:31Z"'
    refute grep -rq Variable_List "$sample"
}

test_the_dashboard_opens_on_the_sample() {
    screen_open 120x30 --demo=pbs
    await_match '^ clusterstat .*PBS.* alice · recorded '
    await ENVIRONMENT
    await_match 'Free for you.* 192 '
    screen_keys q
    await_exit 0
}

test_vnodes_add_up_to_their_host_wherever_they_are_listed() {
    nodes
    assert_host big01 partial 30 18 '{}'
    assert_json '.nodes[] | select(.name == "big01") | .memory | map_values(. / 1073741824)' \
        '{"total": 1536, "available": 636}'
    sed -n '/^big01\[1\]$/,/^$/p' pbs/nodes | sed 's/Mom = big01/&.example.org/' >moved
    sed '/^big01\[1\]$/,/^$/d' pbs/nodes >>moved
    mv moved pbs/nodes
    assert_lab_figures --no-cache
}

test_state_is_judged_by_vnode() {
    edit_stanza pbs/nodes 'big01\[1\]' 's/state = free/state = offline/'
    nodes
    assert_host big01 admin 30 0 '{"admin": 18}'
    edit_stanza pbs/nodes 'big01\[0\]' \
        's/job-busy/free/; /jobs =/d; s/\(assigned.[a-z]*\) = .*/\1 = 0/'
    nodes
    assert_host big01 partial 6 24 '{"admin": 18}'
}

test_a_vnode_without_memory_offers_no_more_than_its_host_has() {
    edit_stanza pbs/nodes 'big01\[1\]' 's/assigned.mem = .*/assigned.mem = 768gb/'
    nodes
    assert_host big01 memory 30 0 '{"memory": 18}'
}

test_free_is_no_promise() {
    nodes
    assert_host c03 partial 10 22 '{}'
    assert_host c05 memory 2 0 '{"memory": 30}'
    assert_host old01 admin 0 0 '{"admin": 8}'
    assert_host c06 exclusive 4 0 '{"exclusive": 28}'
}

test_the_gpus_of_an_exclusive_node_are_not_free() {
    edit_stanza pbs/nodes g01 's/state = free/state = job-exclusive/'
    nodes
    assert_json '.nodes[] | select(.name == "g01") | .gpus | [.available, .blocked]' \
        '[0, {"exclusive": 2}]'
}

test_only_a_running_reservation_takes_cores() {
    # The commands run on today's clock, by which the sample's third reservation is long past.
    sed -i -E '/^reserve_(start|end) = Sat Dec 26 /s/2026$/2099/' pbs/reservations
    nodes
    assert_host c11 reserved 0 0 '{"reserved": 32}'
    assert_host c12 partial 4 16 '{"reserved": 12}'
    assert_host c13 empty 0 32 '{}'
    assert_json '.nodes[] | select(.name == "c13") | .detail | contains("until")'
}

test_reserved_cores_are_not_free_without_pbs_rstat() {
    rm "$(type -P pbs_rstat)"
    run --json
    assert_status 0
    assert_json '.totals.cores | [.used, .available, .blocked.reserved]' '[186, 204, 44]'
}

test_a_suspended_job_leaves_its_node_and_a_down_node_keeps_its_job() {
    nodes
    assert_host c04 empty 0 32 '{}'
    assert_host c14 empty 0 32 '{}'
    assert_host c09 down 4 0 '{"down": 28}'
}

test_more_slots_than_assigned_cores_count_as_used() {
    edit_stanza pbs/nodes c03 's/assigned.ncpus = 10/assigned.ncpus = 1/'
    edit_stanza pbs/nodes c14 '/resources_assigned/d'
    nodes
    assert_host c03 partial 10 22 '{}'
    assert_host c14 empty 0 32 '{}'
}

test_the_later_state() {
    sed -i '/^\(c04\|c13\|big01.*\)$/,/^$/d' pbs/nodes
    cat "$SRCDIR/tests/fixtures/pbs/later/nodes.txt" >>pbs/nodes
    cat "$SRCDIR/tests/fixtures/pbs/later/reservations.txt" >pbs/reservations
    edit_stanza pbs/jobs 'Job Id: 16.head' d
    cat "$SRCDIR/tests/fixtures/pbs/later/jobs.txt" >>pbs/jobs
    nodes
    assert_host c04 reserved 0 0 '{"reserved": 32}'
    assert_host c13 admin 0 0 '{"admin": 32}'
    assert_host big01 exclusive 4 0 '{"exclusive": 44}'
    run --no-cache --show-users --json
    assert_json '[.users[].cores] | add' $((186 - 30 + 4))
}

test_every_state_word_has_its_cause() {
    local pair
    for pair in Stale=down unresolvable=down state-unknown=down offline,down=down \
        offline,job-exclusive=admin maintenance=admin sleep=asleep provisioning=transition \
        wait-provisioning=transition initializing=transition resv-exclusive=reserved busy=load \
        levitating=unknown free,levitating=unknown '<various>=unknown'; do
        edit_stanza pbs/nodes c14 "s/ state = .*/ state = ${pair%=*}/"
        nodes
        assert_host c14 "${pair#*=}" 0 0 "{\"${pair#*=}\": 32}"
    done
}

test_the_detail_has_the_state_and_the_whole_comment() {
    edit_stanza pbs/nodes c14 's/state = free/state = levitating/'
    nodes
    assert_json '.nodes | map({(.name): .detail}) | add | [
        (.c07 | contains("NHC: \"check_fs\" failed, /scratch = 98% full")),
        (.c08 | contains("offline") and contains("DIMM B2")),
        (.c14 | contains("levitating"))]' '[true, true, true]'
}

test_sizes_in_every_spelling() {
    local size
    for size in 128GB 131072mb 137438953472 137438953472b 16gw 17179869184w; do
        edit_stanza pbs/nodes c14 "s/available.mem = .*/available.mem = $size/"
        nodes
        assert_json '.nodes[] | select(.name == "c14") | .memory.total' $((128 << 30))
    done
}

test_an_unreadable_count_is_reported_and_not_free() {
    edit_stanza pbs/nodes c14 's/assigned.ncpus = 0/assigned.ncpus = many/'
    nodes
    assert_json '.nodes[] | select(.name == "c14") | [.status, .cores.available, .cores.used]' \
        '["unknown", 0, null]'
    assert_json '.warnings | any(contains("c14"))'
}

test_server_totals_are_not_used() {
    edit_stanza pbs/server 'Server: head' 's/ncpus = 230/ncpus = -230256/; s/jobs = 59/jobs = 11247/'
    assert_lab_figures
}

assert_queue_hosts() {
    queues
    assert_json '.queues | map({(.name): [.nodes.total, .cores.total]}) | add
        | {batch, short, bigmem, gpu, physics, legacy}' '{"batch": [14, 448], "short": [2, 64],
        "bigmem": [1, 48], "gpu": [3, 144], "physics": [1, 16], "legacy": [1, 8]}'
}

test_queues_find_their_nodes_by_the_resource_that_the_site_chose() {
    assert_queue_hosts
    sed -i 's/Qlist/at_queue/; s/= cpu,short/= cpu, short/' pbs/{nodes,queues}
    assert_queue_hosts
}

test_a_queue_without_a_mapping_shares_the_unbound_nodes() {
    edit_stanza pbs/queues 'Queue: short' /Qlist/d
    queues
    assert_queue short '[.nodes.total, .cores.total]' '[19, 648]'
}

test_the_servers_default_chunk_maps_a_queue_that_has_none() {
    edit_stanza pbs/queues 'Queue: short' /Qlist/d
    edit_stanza pbs/server 'Server: head' 's/default_chunk.mem = 2gb/default_chunk.Qlist = gpu/'
    queues
    assert_queue short .nodes.total 3
    assert_queue batch .nodes.total 14
}

test_routing_queues_are_followed_even_in_a_circle() {
    queues
    assert_queue submit '[.nodes.total, .cores.available]' '[14, 134]'
    assert_queue submit .access true
    assert_queue parked '[.accepting, .dispatching, .cores.available]' '[true, false, 0]'
    edit_stanza pbs/queues 'Queue: parked' 's/= batch/= submit,gpu/; s/= False/= True/'
    edit_stanza pbs/queues 'Queue: submit' 's/= short,batch/= parked/'
    queues
    assert_queue submit '[.nodes.total, .gpus.available]' '[3, 2]'
    assert_lab_figures --no-cache
}

test_the_queue_of_a_reservation_has_only_its_nodes() {
    queues
    assert_json '[.queues[] | select(.name | test("^R[012]$")) | .nodes.total] | max' 1
    assert_queue R2 '[.dispatching, .cores.available]' '[false, 0]'
}

test_enabled_admits_jobs_and_started_runs_them() {
    edit_stanza pbs/queues 'Queue: bigmem' 's/enabled = True/enabled = False/'
    queues
    assert_queue legacy '[.accepting, .dispatching]' '[true, false]'
    assert_queue bigmem '[.accepting, .dispatching]' '[false, true]'
}

test_free_for_you_follows_the_access_lists() {
    run --from "$sample" --json
    assert_json '.for_you | {cores, gpus, empty_nodes}' '{"cores": 192, "gpus": 2, "empty_nodes": 3}'
    run --from "$sample" --show-queues --json
    assert_json '[.queues[] | select(.access == false) | .name] | sort' \
        '["R0", "R1", "R2", "physics"]'
}

test_a_user_must_pass_each_list_that_is_enabled() {
    edit_stanza pbs/queues 'Queue: physics' "s/bob,carol/$(id -un)@*/"
    queues
    assert_queue physics .access false
    edit_stanza pbs/queues 'Queue: physics' "s/acl_groups = .*/&,$(id -gn)/"
    queues
    assert_queue physics .access true
    edit_stanza pbs/queues 'Queue: physics' 's/acl_users = .*/acl_users = carol/'
    queues
    assert_queue physics .access false
    edit_stanza pbs/queues 'Queue: physics' 's/user_enable = True/user_enable = False/'
    queues
    assert_queue physics .access true
}

test_queues_are_ranked() {
    run --from "$sample" --rank-queues=legacy,nosuch,bigmem,gpu --json
    assert_json '[.queues[] | [.name, .state]]' \
        '[["gpu", "accepting"], ["bigmem", "accepting"], ["nosuch", "unknown"], ["legacy", "closed"]]'
    assert_json '.queues[0] | [.free_gpus, .pending]' '[2, 4]'
}

run_tests
