#!/usr/bin/env bash
# Other sites' PBS output, against counts that were made without this program.
source "$(dirname "$0")/../support/check.sh"
source "$(dirname "$0")/../support/stand-ins.sh"
source "$(dirname "$0")/../support/pbs.sh"

corpus=$CLUSTERSTAT_CORPUS/pbs

setup() {
    [[ -d $corpus ]] || skip "the corpus is absent"
    require xz
}

# serve_site FAMILY ANSWER FILE: a server with one open queue, no jobs, and this file as an answer.
serve_site() {
    "serve_$1"
    printf '%s\n' 'Queue: all' '    queue_type = Execution' '    enabled = True' \
        '    started = True' >pbs/queues
    : >pbs/jobs
    : >pbs/reservations
    xz -dcf "$corpus/$3" >"pbs/$2"
}

# assert_site FAMILY FILE NODES CORES USED EMPTY
assert_site() {
    serve_site "$1" nodes "$2"
    run --no-cache --json
    assert_status 0
    assert_json '.warnings | all(contains("listed no job"))'
    assert_json '.totals | [.nodes.total, .cores.total, .cores.used, .nodes.empty]' \
        "[$3, $4, $5, $6]"
}

# assert_job_states FAMILY FILE RUNNING PENDING
assert_job_states() {
    serve_site "$1" jobs-plain "$2"
    touch old
    run --no-cache --show-jobs --json
    assert_status 0
    assert_json '[.jobs[] | select(.state == "running")] | length' "$3"
    assert_json '[.jobs[] | select(.state == "pending")] | length' "$4"
}

test_leuven_genius() {
    assert_site torque torque-leuven/pbsnodes-genius.txt.xz 243 8936 8157 11
    assert_json '.totals.gpus | [.total, .total - .used]' '[96, 31]'
}

test_leuven_thinking() {
    assert_site torque torque-leuven/pbsnodes-thinking.txt.xz 149 3556 2248 31
    assert_json .totals.nodes.closed.load 59
}

test_ral() {
    assert_site torque torque-ral/pbsnodes-a.txt.xz 829 7872 7629 6
}

test_single_torque_nodes() {
    assert_site torque torque-leuven/pbsnodes-down.txt 2 72 0 0
    assert_json '.totals.gpus | [.total, .available]' '[8, 0]'
    assert_site torque torque-leuven/pbsnodes-gpu.txt 1 36 27 0
    assert_site torque torque-leuven/pbsnodes-message.txt 1 20 0 1
    assert_site torque torque-leuven/pbsnodes-superdome.txt 1 112 112 0
}

test_single_pro_nodes() {
    assert_site pro pro-polaris/pbsnodes-one.txt 1 64 0 1
    assert_json .totals.gpus.available 4
    assert_site pro pro-palmetto/pbsnodes-one.txt 1 8 5 0
    assert_site pro pro-issues/pbsnodes-vnode.txt 1 8 0 1
    serve_site pro nodes pro-issues/pbsnodes-a-various.txt
    run --no-cache --json
    assert_json '.totals.cores | [.total, .available]' '[8, 0]'
}

test_job_lists() {
    assert_job_states torque torque-leuven/qstat-f.txt.xz 179 319
    assert_job_states pro pro-aiida/qstat-f.txt 2 4
    assert_job_states pro pro-gadi/qstat-f.txt 1 2
}

test_a_queue_of_metacentrum() {
    serve_site pro queues pro-metacentrum/qstat-Qf.txt
    sed -i 's/Qlist = gpu/queue_list = q_gpu,q_gpu_long/' pbs/nodes
    run --show-queues --json
    assert_json '.queues[] | select(.name == "gpu_long") | [.accepting, .nodes.total]' '[true, 3]'
}

test_the_reservations_of_aurora_leave_other_hosts_alone() {
    serve_pro
    cat "$corpus/pro-aurora/pbs_rstat-f.txt" >>pbs/reservations
    run --json
    assert_status 0
    assert_json '.totals.cores | [.total, .available]' '[664, 204]'
}

test_the_wrapped_and_the_wide_listing_of_our_lab_agree() {
    serve_pro
    run --no-cache --show-jobs --json
    local expected
    expected=$(json '.jobs | map(del(.elapsed))')
    cat "$corpus/openpbs-lab/qstat-f-w.txt" >pbs/jobs
    run --no-cache --show-jobs --json
    assert_json '.jobs | map(del(.elapsed))' "$expected"
    cat "$corpus/openpbs-lab/qstat-f.txt" >pbs/jobs-plain
    touch old
    run --no-cache --show-jobs --json
    assert_json '.jobs | map(del(.elapsed))' "$expected"
}

run_tests
