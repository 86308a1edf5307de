# shellcheck shell=bash
# What became of the jobs of tests/lab/pbs-endings, for the live test and for its replay. The caller
# sets JOBS to their jobs.tsv, and defines `ask ARG...` to run the program as alice.

id_of() { awk -v name="$1" '$1 == name { print $2 }' "$JOBS"; }

# assert_job NAME FILTER [JSON]
assert_job() { assert_json ".jobs[] | select(.name == \"$1\") | $2" "${@:3}"; }

assert_endings() {
    local name expected
    while read -r name expected; do
        assert_job "$name" '[.state, .outcome, .exit_code, .signal]' "[\"finished\", $expected]"
    done <<'END'
success   "completed", 0, null
requeued  "completed", 0, null
exit3     "failed", 3, null
exit127   "failed", 127, null
segfault  "failed", 139, null
killed    "failed", null, 9
memory    "out_of_memory", null, null
timeout   "timeout", null, null
lost      "node_failure", null, null
withdrawn "cancelled", null, null
orphan    "cancelled", null, null
END
    assert_job preempted .outcome '"preempted"'
    assert_job cancelled '[.outcome, (.summary | test("alice"))]' '["cancelled", true]'
    assert_job requeued '.summary | test("requeued")'
    assert_job withdrawn .started null
    assert_job sweep '.tasks | map_values(select(. > 0))' '{"completed": 3, "failed": 2, "timeout": 1}'
    assert_job dropped '.tasks | map_values(select(. > 0))' '{"cancelled": 5}'
    assert_job exit3 '[.used.memory, .efficiency.cpu, .efficiency.memory]' '[null, null, null]'
}

assert_pages() {
    # shellcheck disable=SC2046
    ask --json --job $(cut -f2 "$JOBS")
    assert_status 0
    assert_endings
    assert_job partial '.tasks | map_values(select(. > 0))' '{"completed": 1, "running": 1, "pending": 3}'
    assert_job waiting '[.state, .why.verdict]' '["pending", "action"]'
    assert_job running '[.state, .stdout, .used.memory > 60 * 1048576]' \
        '["running", "/run/lab/home/alice/running.log", true]'
    assert_job success .requested '{"cores": 2, "memory": 419430400, "gpus": 0, "seconds": 3600}'
}

# assert_efficiency FILE, which holds what qstat says of the job `success`.
assert_efficiency() {
    local figures
    figures=$(awk -F' = ' '
        function seconds(text, part) { split(text, part, ":"); return part[1] * 3600 + part[2] * 60 + part[3] }
        /used.cput/ { cpu = seconds($2) } /used.walltime/ { wall = seconds($2) } /used.mem/ { kib = $2 + 0 }
        END { printf "[%f, %f, %f]", cpu / wall / 2, kib / 1024 / 400, wall / 3600 }' "$1")
    ask --json --job "$(id_of success)"
    assert_job success "[[.efficiency | .cpu, .memory, .time], $figures] | transpose
        | all(.[0] > 0 and (.[0] - .[1] | fabs) < 0.001)"
}
