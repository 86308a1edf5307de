#!/usr/bin/env bash
# The Slurm samples, and stand-ins that answer from them.
source "$(dirname "$0")/../support/check.sh"
source "$(dirname "$0")/../support/stand-ins.sh"
source "$(dirname "$0")/slurm-figures.sh"

LAB=$SRCDIR/samples/slurm
NEWER_LAB=$SRCDIR/samples/slurm-26.05

test_the_totals_of_the_lab() {
    run --from "$LAB" --json
    assert_slurm_totals
}

test_the_status_of_every_node() {
    run --from "$LAB" --show-nodes --json
    assert_slurm_statuses eco01
    assert_json '.nodes[] | select(.name == "c006").memory.available' 0
    assert_json '.nodes[] | select(.name == "hm04").memory.total' $(((1536000 - 16000) << 20))
}

# The job that c017 is planned for waits for c001, whose job has a limit of 12 hours.
test_a_planned_node_says_until_when() {
    run --from "$LAB" --node c017
    assert_stdout_matches 'until Sat 07:34 .*planned job'
}

# That lab has no accounting, so it lacks the jobs on hm01 and a100-04 that use up limits, and
# its release shows the cloud nodes that are off.
test_26_05_gives_the_same_answers_where_the_cluster_is_the_same() {
    local same='[.nodes[] | select(.name | test("^(hm01|a100-04|cloud0[23])$") | not)
        | {name, environment, status, cores, gpus, memory}]'
    local expected
    run --from "$LAB" --show-nodes --json
    expected=$(json "$same")
    run --from "$NEWER_LAB" --show-nodes --json
    assert_slurm_statuses cloud02 cloud03 eco01
    assert_json "$same" "$expected"
    run --from "$NEWER_LAB" --json
    assert_json .warnings '[]'
    assert_json '.totals.cores | [.total, .used, .available]' \
        "[$((1916 + 64)), $((554 - 17)), $((853 + 17))]"
    assert_json '.totals.gpus | [.total, .used, .available]' '[39, 17, 11]'
}

test_overlapping_partitions_each_reach_their_nodes() {
    run --from "$LAB" --show-queues --json
    assert_json '[.queues[] | select(.name == "batch" or .name == "long").cores.total] | sort' \
        '[320, 704]'
    assert_json '.queues[] | select(.name == "legacy") | [.accepting, .dispatching, .cores.available]' \
        '[true, false, 0]'
}

test_access_follows_the_viewers_accounts() {
    local closed='[.queues[] | select(.access == false).name] | sort'
    run --from "$LAB" --show-queues --json
    assert_json "$closed" '["condo", "gpu-h100-large-models-only"]'
    run --from "$LAB" --show-queues --json --as carol
    assert_json "$closed" '["condo"]'
}

test_users_gpus_are_right_with_and_without_accounting() {
    local sample
    for sample in "$LAB" "$NEWER_LAB"; do
        run --from "$sample" --show-users --json
        assert_json '[.users[] | select(.gpus != 0) | {(.name): .gpus}] | add' '{"carol": 15, "erin": 1}'
    done
}

test_hostile_job_names_forge_nothing_and_reach_no_terminal() {
    run --from "$LAB" --show-jobs --json
    assert_json '[.jobs[] | select(.id == "7").name]' '["one\n999|second line"]'
    assert_json '[.jobs[] | select(.id == "999")]' '[]'
    assert iconv -f UTF-8 -t UTF-8 -o /dev/null "$OUT"
    run --from "$LAB" --show-jobs
    assert_stdout_has 'a|b|c'
    assert_stdout_lacks $'\e'
    refute grep -aq '^ *999' "$OUT"
}

test_a_hostile_drain_reason_reaches_no_terminal() {
    copy_slurm_lab
    sed -i $'s/Reason=kernel update/Reason=\e[2Jkernel\xff CPUEfctv=1/' lab/slurm.nodes.out
    run --from lab --node c011
    assert_stdout_has 'CPUEfctv=1'
    assert_stdout_lacks $'\e'
    run --from lab --json
    assert_slurm_totals
}

test_an_unreadable_node_is_reported_and_not_free() {
    copy_slurm_lab
    sed -i '/^NodeName=hm03 /s/CPUAlloc=0/CPUAlloc=none/' lab/slurm.nodes.out
    run --from lab --json
    assert_status 0
    assert_json '.totals | [.nodes.total, .nodes.closed.unknown, .cores.available]' \
        "[45, 1, $((853 - 96))]"
    assert_json '.warnings | join("") | contains("show node, line '"$(
        sed -n '/^NodeName=hm03 /=' lab/slurm.nodes.out
    )"': cannot read CPUAlloc=none")'
}

test_what_cannot_be_read_of_a_node_is_not_taken_for_zero() {
    copy_slurm_lab
    sed -i -e '/^NodeName=hm0/s/CPUAlloc=[0-9]*/CPUAlloc=x/' \
        -e '/^NodeName=a100-01 /s/ Gres=[^ ]*/ Gres=gpu:a100:x(/' lab/slurm.nodes.out
    run --from lab --json
    assert_json '.totals.gpus | [.total, .used]' '[null, null]'
    assert_json '.warnings | any(contains("leave out the used CPUs of hm[01-04]"))'
    local cores='clusterstat_cores{cluster="lab",environment="96c-1500G",state='
    run --from lab --prometheus
    assert grep -qF "$cores\"available\"} 0" "$OUT"
    refute grep -qF "$cores\"used\"}" "$OUT"
}

test_an_unknown_state_is_shown_as_written() {
    copy_slurm_lab
    sed -i '/^NodeName=hm03 /s/State=IDLE/Mood=calm State=IDLE+NAPPING/' lab/slurm.nodes.out
    run --from lab --show-nodes --json
    assert_json '.nodes[] | select(.name == "hm03")
        | [.status, .cores.available, (.detail | contains("IDLE+NAPPING"))]' '["unknown", 0, true]'
}

test_output_cut_at_a_line_is_an_error() {
    local query
    for query in nodes partitions; do
        copy_slurm_lab
        sed -i '$d' lab/slurm.$query.out
        run --from lab
        assert_status 3
        assert_stdout ''
        assert_stderr_has 'cut off'
        rm -r lab
    done
}

test_jobs_cut_off_are_an_error() {
    copy_slurm_lab
    truncate -s -20 lab/slurm.jobs.out
    run --from lab --show-jobs
    assert_status 3
    assert_stderr_has 'cut off'
}

test_it_is_detected_and_the_users_settings_are_not_passed_on() {
    serve_slurm
    export SQUEUE_USERS=bob SINFO_PARTITION=gpu SCONTROL_FUTURE=1 SLURM_CLUSTERS='' \
        SLURM_TIME_FORMAT=relative SLURM_CONF=/my/slurm.conf
    run --json
    assert_slurm_totals
    refute grep -E '^(SQUEUE_USERS|SINFO_PARTITION|SCONTROL_FUTURE|SLURM_CLUSTERS)=|=relative' environment
    assert_equal 11 "$(wc -l <commands)" "the number of commands"
    assert_equal 11 "$(grep -cx SLURM_CONF=/my/slurm.conf environment)"
    assert_equal 11 "$(grep -cx SLURM_BITSTR_LEN=0 environment)"
}

test_the_exclusive_column_is_asked_only_of_a_release_that_has_it() {
    serve_slurm
    run --show-jobs
    refute grep -q Exclusive: commands
    sed -i 's/22\.05\.8/26.05.3/' lab/slurm.config.out
    run --show-jobs --no-cache
    assert grep -q Exclusive: commands
}

test_a_dead_controller_is_quoted() {
    stand_in scontrol <<'EOF'
echo 'slurm_load_ctl_conf error: Unable to contact slurm controller (connect failure)' >&2
exit 1
EOF
    only_on_path
    run
    assert_status 3
    assert_stderr_has 'Unable to contact slurm controller'
}

test_a_client_that_retries_without_end_meets_the_deadline() {
    stand_in scontrol <<'EOF'
echo 'scontrol: error: s_p_parse_file: cannot stat file, retrying in 1sec up to 60sec' >&2
exec sleep 600
EOF
    only_on_path
    run --timeout 1
    assert_status 3
    assert_stderr_has 'retrying in 1sec'
}

test_a_cloud_node_that_wakes_between_two_commands_is_no_cut() {
    serve_slurm
    sed -i '/^NodeName=cloud01 /d' lab/slurm.nodes.out
    run --no-cache --json
    assert_json .totals.nodes.total 44
    assert_stderr_has 'no record of cloud01'
    sed -i '/^NodeName=viz01 /d' lab/slurm.nodes.out
    run --no-cache
    assert_status 3
    assert_stderr_has 'cut off'
    assert_stderr_lacks --demo
}

run_tests
