#!/usr/bin/env bash
# The reports and their options, on the samples. The labs' definitions give the expected values.
# shellcheck disable=SC2016 # jq has variables of its own
source "$(dirname "$0")/../support/check.sh"

MODES=(--show-default --show-nodes --show-queues --show-gpus --show-jobs --show-users
    --show-reservations)

test_every_report_of_every_sample_has_the_envelope() {
    local sample mode
    for sample in $("$CLUSTERSTAT" --demo=help); do
        for mode in "${MODES[@]}"; do
            run --demo="$sample" "$mode" --json
            assert_status 0
            assert_json '[.schema, .stale, (.warnings | type), has("cluster", "scheduler")]' \
                '[1, false, "array", true, true]'
            assert_json '.taken_at | test("^[0-9-]{10}T[0-9:]{8}Z$")'
            run --demo="$sample" "$mode"
            assert_status 0
            refute grep -qP '[\x00-\x09\x0b-\x1f\x7f]| $' "$OUT"
        done
    done
}

# Tables are written a row at a time, apart from the JSON library's layout.
test_json_tables_of_no_one_and_many_rows_are_laid_out_alike() {
    local users
    for users in no-such-user root alice,bob; do
        run --demo=slurm --show-jobs --user "$users" --columns id,name,hosts --json
        assert_status 0
        jq --ascii-output . "$OUT" | cmp - "$OUT"
    done
}

test_tallies_add_up_in_every_sample() {
    local sample
    for sample in $("$CLUSTERSTAT" --demo=help); do
        run --demo="$sample" --json
        assert_json '[.. | objects | select(has("blocked") and .total != null and .used != null)
            | .total == .used + .available + ([.blocked[]] | add // 0)] | length > 3 and all'
        assert_json '[.environments[].cores.total] as $parts | ($parts | add) == .totals.cores.total'
        assert_json '([.environments[].nodes.total] | add) == .totals.nodes.total'
    done
}

test_a_pipe_gets_the_default_report() {
    run --demo=sge
    assert_stdout_has 'Job Type: @standard'
    assert_stdout_has '    Details:              PE           Resource Flags       Slots Used'
    assert_stdout_has '                    [serial]                       --              110'
    assert_stdout_has '    Cores total: 660, used: 110, available: 10    (Num empty nodes: 0)'
    assert_stdout_has '    Cores total: 660, used: 536, available: 4     (Num empty nodes: 0)'
}

test_filters_combine() {
    run --demo=slurm --show-nodes --status empty --queue highmem --columns name --no-header
    assert_stdout $'hm02\nhm03'
    run --demo=slurm --show-nodes --status down,error --env 64c-500G-h100 --columns node --no-header
    assert_stdout h100-03
    run --demo=slurm --show-jobs --user root --json
    assert_json '[.jobs[].name]' '["hidden"]'
    run --demo=sge --show-default --env @intel-ib --json
    assert_json '[.environments[].name]' '["@intel-ib"]'
}

test_sorting_by_several_columns() {
    run --demo=slurm --show-gpus --sort -available,host --columns host,type --json
    assert_json '.gpus[:3]' '[{"host": "h100-02", "type": "h100"},
        {"host": "a100-03", "type": "a100"}, {"host": "a100-04", "type": "1g.10gb"}]'
}

test_as_changes_access_and_no_tally() {
    run --demo=sge --as erin --json
    assert_json '[.viewer, .for_you.gpus, .totals.gpus.available]' '["erin", 0, 6]'
    run --demo=sge --as carol --show-queues --queue long.q --json
    assert_json '.queues[0].access' true
    run --demo=sge --show-queues --queue long.q --json
    assert_json '.queues[0].access' false
}

test_job_filters_agree_with_the_backlog() {
    local waiting
    run --demo=sge --show-queues --queue parallel.q --json
    waiting=$(json '.queues[0].pending_jobs')
    assert test "$waiting" -gt 0
    run --demo=sge --show-jobs --queue parallel.q --status pending --json
    assert_json '[.jobs[].count] | add' "$waiting"
}

test_what_a_submit_host_cannot_tell_is_unknown() {
    run --demo=sge-submit-host --show-queues --json
    assert_json '[.queues[].pending_jobs] | unique' '[null]'
    run --demo=sge-submit-host --as erin
    assert_stdout_has 'cores unknown'
    assert_stdout_lacks '0 cores for you'
}

test_nodes_by_user_warns_of_jobs_that_span_hosts() {
    run --demo=sge --show-nodes --user carol
    assert_stderr_has 'nodes may be missing'
}

test_one_node() {
    run --demo=slurm --node c011
    assert_stdout_has 'c011 is closed: admin'
    assert_stdout_has 'kernel update'
    assert_stdout_has on-draining
    run --demo=slurm --node c011 --json
    assert_json '.node | [.closed_by, .cores.used, .cores.blocked, .jobs[0].user]' \
        '["root", 8, {"admin": 24}, "alice"]'
    run --demo=slurm --node viz1
    assert_status 1
    assert_stderr_has 'did you mean viz01'
}

test_bad_usage_is_named() {
    local words expected
    while IFS='|' read -r words expected; do
        read -ra words <<<"$words"
        run "${words[@]}"
        assert_status 2
        assert_stderr_has "$expected"
        assert_stdout ''
    done <<'END'
--show-node|did you mean --show-nodes
--show-nodes --show-jobs|cannot be combined
--node|needs a value
--json=1|takes no value
--demo sge|--demo=NAME
--demo=nothing|the samples are
--timeout 0|above 0
--timeout nan|above 0
--color=sometimes|always, never or auto
--backend nothing|the backends are
--demo=sge --backend slurm|is a capture of sge
--from /nonexistent|/nonexistent
--demo --show-nodes --columns colour|columns are name
--demo --show-nodes --sort size|columns are name
--demo --show-nodes --status nonsense|the statuses are empty
--demo --show-nodes --queue nothing|no partition 'nothing'
--demo --show-users --status running|does not apply
END
}

test_colour_only_on_request_in_a_pipe() {
    run --demo --show-nodes --color=always
    assert_stdout_has $'\e[32mempty'
    run --demo --show-nodes
    assert_stdout_lacks $'\e'
}

test_a_closed_pipe_is_quiet_and_a_full_disk_is_an_error() {
    mkfifo pipe
    exec 3<>pipe
    exec 4>pipe 3<&-
    "$CLUSTERSTAT" --demo --show-jobs >&4 2>said
    assert_equal '' "$(<said)"
    refute "$CLUSTERSTAT" --demo --show-jobs >/dev/full 2>said
    assert grep -q 'cannot write the output: No space left' said
}

test_without_a_scheduler() {
    only_on_path
    run
    assert_status 3
    assert_stderr_has 'clusterstat --demo'
    assert_stdout ''
}

test_help_and_version() {
    run --show-nodes --help
    assert_status 0
    assert_stdout_has 'Examples:'
    run --version
    assert_stdout_matches '^clusterstat [0-9]+\.[0-9]+\.[0-9]+$'
    run --show-jobs --columns help
    assert_stdout_matches '^id +JOB '
}

run_tests
