#!/usr/bin/env bash
# --rank-queues. In the Slurm sample gpu has 10 GPUs free, viz 1 and batch none; legacy is down,
# and only the account ml may use gpu-h100-large-models-only, which has 5.
source "$(dirname "$0")/../support/check.sh"

rank() {
    run --demo=slurm "$@" --columns name --no-header
    assert_status 0
}

test_accepting_then_unknown_then_closed() {
    rank --rank-queues='legacy,zeta batch, alpha viz,gpu,viz'
    assert_stdout $'gpu\nviz\nbatch\nzeta\nalpha\nlegacy'
    run --demo=slurm --rank-queues=legacy,zeta,viz --json
    assert_json '[.queues[] | [.name, .state, .free_gpus, .pending]]' \
        '[["viz", "accepting", 1, 1], ["zeta", "unknown", null, null], ["legacy", "closed", 0, 1]]'
}

test_the_shorter_backlog_breaks_a_tie() {
    rank --rank-queues=batch,long,scavenge
    assert_stdout $'scavenge\nlong\nbatch'
}

test_without_a_list_every_gpu_queue_of_the_viewer() {
    rank --rank-queues
    assert_stdout $'gpu\nviz'
    rank --rank-queues --as carol
    assert_stdout $'gpu\ngpu-h100-large-models-only\nviz'
    run --demo=sge --rank-queues --json
    assert_json '[.queues[] | [.name, .free_gpus]]' '[["gpu.q", 6]]'
}

test_a_queue_that_would_refuse_the_viewer_comes_last() {
    rank --rank-queues gpu-h100-large-models-only batch
    assert_stdout $'batch\ngpu-h100-large-models-only'
}

test_the_default_list_comes_from_the_settings() {
    echo 'default_queues: [batch, viz]' >site.yaml
    rank --config site.yaml --rank-queues
    assert_stdout $'viz\nbatch'
    rank --config site.yaml --rank-queues= --no-cycle
    assert_stdout batch
}

test_no_cycle_keeps_the_first_however_busy() {
    rank --rank-queues=legacy,gpu --no-cycle
    assert_stdout legacy
    run --demo --show-nodes --no-cycle
    assert_status 2
}

test_without_a_scheduler_the_list_stands_as_given() {
    only_on_path
    run --rank-queues=b,a,b --json
    assert_status 0
    assert_json '[.queues[] | [.name, .state]]' '[["b", "unknown"], ["a", "unknown"]]'
    assert_json '[.age_seconds, .taken_at, (.warnings | length)]' '[null, null, 1]'
    assert_stderr_has unranked
    run --rank-queues
    assert_status 3
}

run_tests
