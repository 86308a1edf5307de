#!/usr/bin/env bash
# Each view of the dashboard has the figures of the reports, on every scheduler's sample.
# shellcheck disable=SC2016 # jq has variables too
source "$(dirname "$0")/../support/check.sh"
source "$(dirname "$0")/../support/screen.sh"
source "$(dirname "$0")/../support/screen-rows.sh"

# Writes a file for each view, with the rows that it must have.
read_reports() {
    report default '.for_you |
        "Free for you \(.cores) @(cores|CPUs)* \(.gpus) GPUs \(.empty_nodes) empty nodes"' >free
    json '.environments[] | "\(.name) \(.cores.available)* \(.cores.total)"' >environments.rows
    report queues '.queues[] | "\(.name) \(.status) " +
        "\({true: "yes", false: "no"}[.access | tostring] // "*") " +
        "\(.cores.available) \(.gpus.available // "-") \(.pending_jobs)"' >queues.rows
    report nodes '.nodes[] |
        "\(.name) \(.status) \(.cores.available) * \(.cores.total)"' >nodes.rows
    json '.nodes | group_by(.status)[] | "\(length) \(.[0].status)"' >legend
    json '.nodes[] | "\(.name) in \(.environment)"' >marks
    # Whole cards come first, by type; a number in a type's name counts as a number.
    report gpus '.gpus | map(select(.slice == false)) |
        group_by(.type | [scan("[0-9]+|[^0-9]+") | tonumber? // .])[] |
        "\(.[0].type) \(map(.available) | add) free* \(map(.used) | add) used*" +
            " \(map(.total) | add) in all",
        (.[] | "\(.host)* \(.available) / \(.total) \(.cores_available) * \(.status)*")' >gpus.rows
    # Not the tasks of arrays, which share a row.
    report jobs '.viewer as $you | .jobs[] | select(.user == $you and (.id | test("^[0-9+]+$"))) |
        "\(.id) \(.name[:4])* \(if .state == "pending" then "@(waiting|held|stuck)" else .state end)"' >jobs.rows
    report users '.users[] |
        "\(.name) \(.cores) \(.gpus // "-") \(.running) \(.pending)"' >users.rows
}

# await_table KEY FILE COUNT: so many of the first rows, then of the last.
await_table() {
    screen_keys "$1" g
    await_rows "$(head -n "$3" "$2")"
    screen_keys G
    await_rows "$(tail -n "$3" "$2")"
}

# The legend counts each status, and the first and the last mark are the right nodes.
await_map() {
    local count names
    mapfile -t names < <(cut -d' ' -f1 environments.rows)
    screen_keys m g
    await "$(grep -m 1 " in ${names[0]}$" marks)"
    screen_keys G
    await "$(grep " in ${names[-1]}$" marks | tail -n 1)"
    while read -r count; do
        await_match " $count\\b"
    done <legend
}

# COUNT is the rows of a table that must fit on the screen.
check_views() {
    local count=$1
    await_table 1 environments.rows $((count / 2))
    await_rows "$(<free)"
    await_table 2 queues.rows "$count"
    await_match "(Queues|Partitions): $(wc -l <queues.rows) "
    await_table 3 nodes.rows "$count"
    await "Nodes: $(wc -l <nodes.rows)"
    await_map
    screen_keys 4 g
    await_rows "$(head -n $((count - 2)) gpus.rows)" # the holders take some rows
    await_table 5 jobs.rows $((count / 2))
    await 'Your jobs'
    await_table 6 users.rows "$count"
    await "Users: $(wc -l <users.rows)"
}

has_key_bar_on_row() {
    [[ $(screen_text | sed -n "$1p") == *quit* ]]
}

check_both_sizes() {
    read_reports
    open_sample 80x24
    check_views 14
    screen_resize 160x50
    await_that has_key_bar_on_row 50
    check_views 40
    screen_keys q
    await_exit 0
}

test_every_view_has_the_reports_figures_at_both_sizes() {
    on_each_scheduler check_both_sizes
}

run_tests
