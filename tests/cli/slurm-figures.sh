# shellcheck shell=bash
# What the Slurm lab must show, whether live or captured. Each checks the last run.

# For a live lab, where eco01 is still switching off when `up` returns.
slurm_lab_has_settled() {
    [[ $(in_lab root scontrol -o show node eco01) == *POWERED_DOWN* ]]
}

# After --json.
assert_slurm_totals() {
    assert_status 0
    assert_json .warnings '[]'
    assert_json .totals.nodes.total 45
    assert_json '.totals.cores | [.total, .used, .available]' '[1916, 554, 853]'
    assert_json '.totals.gpus | [.total, .used, .available]' '[39, 17, 11]'
    assert_json '[.environments[].cores.total] | add' 1916
}

# After --show-nodes --json. The arguments are the nodes that are asleep, which depend on the release.
assert_slurm_statuses() {
    local status names
    assert_status 0
    while read -r status names; do
        assert_equal "$names" \
            "$(json "[.nodes[] | select(.status == \"$status\").name] | sort | join(\" \")")" "$status"
    done <<EOF
full a100-02 c001 c002 c003 c004 c005 c023 hm04 lab01 lab02 lab03
memory c006
admin c011 c012 c015 old01 old02
down c013 c014 c021
error c022 h100-03
reserved c016
transition c018 cloud01
asleep $*
empty c017 hm02 hm03 lab04
partial a100-01 a100-03 a100-04 adm01 c007 c008 c009 c010 c019 c020 c024 h100-01 h100-02 hm01 viz01
EOF
    assert_json '[.nodes[] | select(.status == "empty" and (.detail // "" | test("until"))).name]
        | sort' '["c017", "hm02"]'
    assert_json '.nodes[] | select(.name == "c024").cores' \
        '{"total": 32, "used": 0, "available": 24, "blocked": {"reserved": 8}}'
    assert_json '[.nodes[] | select(.gpus.available > 0) | {(.name): .gpus.available}] | add' \
        '{"a100-03": 3, "a100-04": 2, "h100-02": 5, "viz01": 1}'
}
