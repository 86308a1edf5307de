#!/usr/bin/env bash
# The dashboard's map of nodes and its view of GPUs.
source "$(dirname "$0")/../support/check.sh"
source "$(dirname "$0")/../support/screen.sh"

test_the_map_has_a_mark_for_each_node_of_the_report() {
    local sample nodes
    for sample in sge slurm pbs lsf; do
        run --from "$SRCDIR/samples/$sample" --show-default --json
        nodes=$(json '[.environments[].nodes.empty] | add')
        SCRATCH=$SCRATCH/$sample
        mkdir "$SCRATCH"
        screen_sample 80x24 "$sample" --ascii
        screen_keys 3 m
        await ". $nodes empty"
        # Marks stand alone between blanks and brackets; one more is the legend's.
        assert_equal $((nodes + 1)) "$(screen_text | tr '[] ' '\n' | grep -cx '\.')" "$sample"
        screen_close
    done
}

test_the_map_leads_to_a_node_and_back() {
    screen_sample 80x24 sge
    screen_keys 3 m
    await 'node001 in @standard'
    await 'm table'
    screen_keys Right Right
    await 'node003 in @standard'
    await 'full (clears when jobs end)'
    await '[■]'
    screen_keys Down
    await 'node033 in @standard'
    screen_keys Enter
    await_gone 'node033 in @standard'
    await node033
    screen_keys Escape
    await 'node033 in @standard'
    screen_resize 40x12
    await_match '^▸.*■@■'
    screen_resize 1x1
    screen_resize 160x50
    await '[■]'
    await 'node033 in @standard'
    screen_keys m
    await STATUS
}

test_each_card_has_a_mark() {
    screen_sample 80x24 slurm
    screen_keys 4
    await_match '^ a100 +5 free, more by Sat 19:34 +5 used +4 blocked +14 in all'
    await_match 'a100-03 +■ □ □ □ +3 / 4 +60 +50G +partial'
    await_match 'a100-02 +f f f f +0 / 4 '
    await_match 'h100-03 +E E E E E E E +0 / 7 '
    await 'f node full'
    screen_keys G
    await_match '^ MIG slices: 1g.10gb +3 free, more by Sat 19:34 +4 used +7 in all'
}

test_gpus_are_searched_sorted_and_filtered() {
    screen_sample 160x50 sge --ascii
    screen_keys 4
    await_match '^> gpu01 +# # # # '
    screen_keys /
    screen_type PARTIAL
    screen_keys n
    await_match '^> gpu04 '
    screen_keys N
    await_match '^> gpu01 '
    screen_keys '>'
    await 'most free first'
    await_match '^> gpu03 +\. \. \. \. '
    screen_keys "\\"
    screen_type admin
    await_match '^> gpu05 +A A A A A A A A '
    await_gone gpu03
    screen_keys Escape
    await gpu03
    await_match '^> gpu05 '
    screen_resize 1x1
    screen_keys G
    screen_resize 30x5
    await_match '^> gpu05 '
    screen_resize 80x24
    await gpu03
    screen_keys Enter
    await_gone gpu03
    await gpu05
}

run_tests
