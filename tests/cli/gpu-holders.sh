#!/usr/bin/env bash
# Who holds GPUs, in the reports. The figures are those of the samples' jobs and nodes.
source "$(dirname "$0")/../support/check.sh"

HOLDERS='[.gpus[] | select(.used > 0) | {key: "\(.host) \(.type)",
    value: [.holders[] | "\(.job) \(.user) \(.count)"]}] | from_entries'

# Job 26 has 11 cards over two nodes, 34 names no type and got a slice, and 27 has shards.
test_slurm_jobs_are_put_down_to_nodes_and_types() {
    run --from "$SRCDIR/samples/slurm" --show-gpus --json
    assert_json "$HOLDERS" '{"a100-01 a100": ["22 carol 4"], "a100-03 a100": ["24 erin 1"],
        "a100-04 1g.10gb": ["25 alice 3", "34 carol 1"], "h100-01 h100": ["26 carol 8"],
        "h100-02 h100": ["26 carol 3"], "viz01 gpu": ["27 dave null"]}'
    assert_json '.gpus[] | select(.host == "viz01").holders[0].shards'
    assert_json '.gpus[] | select(.host == "h100-03") | [.holders, .next_free]' '[[], null]'
    run --from "$SRCDIR/samples/slurm" --show-users --json
    assert_json '[.users[] | {(.name): .gpus_by_type}] | add' '{"alice": {"1g.10gb": 3}, "bob": {},
        "carol": {"a100": 4, "1g.10gb": 1, "h100": 11}, "dave": {}, "erin": {"a100": 1}, "root": {}}'
    run --from "$SRCDIR/samples/slurm" --show-users --env 64c-500G-h100 --json
    assert_json '[.users[] | select(.gpus > 0).gpus_by_type]' '[{"h100": 11}]'
}

test_a_card_comes_free_when_its_jobs_time_runs_out() {
    local end
    run --from "$SRCDIR/samples/slurm" --show-jobs --json
    end=$(json '.jobs[] | select(.id == "24").end')
    run --from "$SRCDIR/samples/slurm" --node a100-03 --json
    assert_json '.node.gpu_types[0] | [.next_free, .holders[0].until]' "[\"$end\", \"$end\"]"
}

# Slurm plans job 47 on all four cards, for a day from the end of job 22.
test_a_card_that_a_planned_job_takes_does_not_come_free() {
    run --from "$SRCDIR/samples/slurm" --node a100-01
    assert_stdout_has '4 held by carol, job 22, until Sat 19:34'
    assert_stdout_has 'the next comes free by Sun 19:34, after a planned job'
}

test_none_is_said_to_be_free_only_if_no_node_has_one() {
    run --from "$SRCDIR/samples/slurm" --show-gpus --status full
    assert_stderr ''
    cp -r "$SRCDIR/samples/slurm" drained
    chmod -R u+w drained
    LC_ALL=C sed -i '/^NodeName=a100-0[34] /s/State=MIXED/&+DRAIN/' drained/slurm.nodes.out
    sed -i '/^  size /d' drained/index.txt
    run --from drained --show-gpus
    assert_stderr 'No a100 is free for you; the next comes free by Sun 19:34, on a100-01.'
}

# LSF's job list has no GPUs, and this one lacks some jobs.
test_what_is_not_told_is_null() {
    run --from "$SRCDIR/samples/lsf" --show-gpus --json
    assert_json '[.gpus[] | .next_free, .holders[].count] | unique' '[null]'
    assert_json '[.gpus[] | select(.host | test("h200-0[12]")) | [.unlisted, [.holders[].user]]]' \
        '[[8, []], [null, ["carol"]]]'
    run --from "$SRCDIR/samples/lsf" --show-users --json
    assert_json '[.users[].gpus_by_type] | unique' '[null]'
}

run_tests
