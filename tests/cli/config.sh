#!/usr/bin/env bash
# The YAML file, through the program.
source "$(dirname "$0")/../support/check.sh"

with() {
    printf '%s\n' "$1" >site.yaml
    run --demo=slurm --config site.yaml "${@:2}"
}

test_the_example_is_read_without_complaint() {
    run --demo=slurm --config "$SRCDIR/samples/clusterstat.yaml"
    assert_status 0
    assert_stderr_lacks clusterstat.yaml
    assert_stdout_matches '^csf, '
}

test_each_place_wins_over_the_one_before() {
    local file
    mkdir -p "$XDG_CONFIG_HOME/clusterstat"
    for file in clusterstat/config.yaml clusterstat/clusterstat.yaml clusterstat.yaml; do
        echo "cluster: $file" >"$XDG_CONFIG_HOME/$file"
        run --from "$SRCDIR/samples/slurm"
        assert_stdout_matches "^$file, "
    done
    echo 'cluster: variable' >variable.yaml
    export CLUSTERSTAT_CONFIG=variable.yaml
    run --from "$SRCDIR/samples/slurm"
    assert_stdout_matches '^variable, '
    run --from "$SRCDIR/samples/slurm" --config <(echo 'cluster: pipe')
    assert_stdout_matches '^pipe, '
}

test_a_mistake_exits_2() {
    with $'cluster: a\ncache: {ttl: soon}'
    assert_status 2
    assert_stdout ''
    assert_stderr_has 'site.yaml:2: cache.ttl: expected a duration'
    run --demo --config absent.yaml
    assert_status 2
    assert_stderr_has 'cannot read absent.yaml'
    run --demo --config /dev/zero
    assert_status 2
    assert_stderr_has 'limit of 1M'
}

test_an_unknown_key_is_a_warning() {
    with 'clustre: a'
    assert_status 0
    assert_stderr_has "site.yaml:1: unknown key 'clustre' is ignored; did you mean 'cluster'?"
}

test_the_first_environment_that_matches_wins() {
    with 'environments: [{name: A, hosts: "c[001-002]"}, {name: B, hosts: [c002, c003]}]' --json
    assert_json '[.environments[:2][] | [.name, .nodes.total]]' '[["A", 2], ["B", 1]]'
}

test_a_hidden_queue_is_listed_only_by_name() {
    with 'hidden_queues: viz' --show-queues --json
    assert_json '[.queues[].name] | (index("viz") == null) and (index("batch") != null)'
    with 'hidden_queues: viz' --show-queues --json --queue viz
    assert_json '[.queues[].name]' '["viz"]'
    with 'hidden_queues: viz' --json
    assert_json '[.environments[].queues[].name] | index("viz")' null
    with 'hidden_queues: viz'
    refute grep -qx '  viz' "$OUT"
    with 'hidden_queues: viz' --queue viz
    assert_stdout_matches '^  viz$'
}

# viz01 is in no other partition, and has 31 cores and a GPU free.
test_a_hidden_queue_is_not_free_for_you_yet_changes_no_tally() {
    local tallies='[.totals, (.environments[] | del(.queues))]' before cores gpus
    with '' --json
    before=$(json "$tallies") cores=$(json .for_you.cores) gpus=$(json .for_you.gpus)
    with 'hidden_queues: viz' --json
    assert_json "$tallies" "$before"
    assert_json '[.for_you.cores, .for_you.gpus]' "[$((cores - 31)), $((gpus - 1))]"
    with 'hidden_queues: viz' --json --queue viz
    assert_json .for_you.cores "$cores"
}

test_the_message_of_the_day_is_printable() {
    with 'motd: "one \e[2J\ntwo %s"'
    assert_stdout_matches '^Notice +one \?\[2J$'
    assert_stdout_matches '^Notice +two %s$'
    with 'motd: [one, two]' --json
    assert_json .motd '["one", "two"]'
}

run_tests
