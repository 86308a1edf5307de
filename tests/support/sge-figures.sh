# shellcheck shell=bash
# What the Grid Engine lab must show from any host, live or replayed.

# assert_sge_figures COMMAND...: COMMAND runs the program, given more options.
assert_sge_figures() {
    "$@" --show-default --json
    assert_status 0
    assert_json '.totals | [.nodes.total, .cores.total, .cores.used, .cores.available]' \
        '[109, 1360, 1016, 189]'
    assert_json '.totals.gpus | del(.by_type)' \
        '{"total": 28, "used": 11, "available": 6, "blocked": {"full": 3, "admin": 8}}'
    assert_json '[.environments[].queues[] | select(.name | test("^(interactive|serial|parallel)"))
        | {(.name): [.cores.total, .cores.used, .cores.available, .empty_nodes]}] | add' \
        '{"interactive.q": [660, 0, 0, 0], "serial.q": [660, 110, 10, 0],
          "parallel.q": [660, 536, 4, 0], "parallel-infiniband.q": [252, 252, 0, 0]}'

    # The scheduler leaves parallel.q's four idle slots on one node or on several, from node011 on.
    "$@" --show-nodes --json
    assert_json '.nodes | group_by(.status) | map({(.[0].status): (map(.name) | sort)}) | add
        | .busy = (.full + .partial | length) | del(.full)
        | .partial |= map(select(. < "node011" or . > "node999"))' '{
        "empty": ["gen06", "gen08", "gpu03", "himem03"], "busy": 88,
        "partial": ["gen04", "gen05", "gpu01", "gpu04", "himem01", "himem04", "node001", "node002",
                    "pre02"],
        "exclusive": ["gen03"], "reserved": ["gen07"],
        "admin": ["gpu05", "old01", "old02", "old09", "old11", "old14"],
        "window": ["old03", "old10"], "load": ["old04", "old05"],
        "down": ["old06", "old08", "old13"], "error": ["old07", "old12"]}'
}
