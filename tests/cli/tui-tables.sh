#!/usr/bin/env bash
# Finding one's way through the dashboard's tables, on every scheduler's sample.
# shellcheck disable=SC2016 # jq has variables too
source "$(dirname "$0")/../support/check.sh"
source "$(dirname "$0")/../support/screen.sh"
source "$(dirname "$0")/../support/screen-rows.sh"

search() {
    screen_keys /
    screen_type "$1"
}

filter() {
    screen_keys "\\" C-u
    screen_type "$1"
}

# A text report's line of that number is on the screen, though perhaps folded.
await_line_of() {
    run --from "$SRCDIR/samples/$SAMPLE" "${@:2}"
    await_that screen_says "$(sed -n "$1p" "$OUT" | LC_ALL=C tr -cs '!-~' ' ')"
}

screen_says() {
    [[ $1 == *[a-z]* && $(screen_words | tr -s '\n ' ' ') == *"$1"* ]]
}

drill_down() {
    local environment node jobs job
    environment=$(report default '.environments[0].name')
    jobs=$(report jobs '[.jobs[].hosts[]]')
    node=$(report nodes "last(.nodes[].name | select(IN(${jobs}[])))" --env "$environment")
    open_sample 80x24
    screen_keys Enter
    await "Nodes of $environment: $(json '.nodes | length')"
    await_rows "$(json '.nodes[:12][] | "\(.name) \(.status)"')"
    search "$node"
    await_cursor "$node"
    screen_keys Enter
    await_rows "$(json ".nodes[] | select(.name == \"$node\").cores |
        \"@(Cores|CPUs) \(.total): \(.used) used\"")"
    jobs=$(report jobs ".jobs[] | select(.hosts | index(\"$node\")) | .id")
    job=$(tail -n 1 <<<"$jobs")
    screen_keys Enter G
    await "Jobs on $node: $(wc -l <<<"$jobs") "
    await_rows "$jobs"
    await_cursor "$job"
    screen_keys Enter
    await_line_of 1 --job "$job"

    screen_keys Escape
    await_cursor "$job"
    screen_keys Escape
    await_line_of 1 --node "$node"
    screen_keys Escape
    await_cursor "$node"
    screen_keys Escape
    await_cursor "$environment"
}

test_enter_leads_from_an_environment_to_a_jobs_page_and_esc_back() {
    on_each_scheduler drill_down
}

# Grid Engine lists a parallel job under its first node only: job 54 has ib19 to ib21.
test_a_busy_node_is_not_said_to_have_no_jobs() {
    SAMPLE=sge
    open_sample 80x24
    screen_keys 3
    search ib21
    screen_keys Enter Enter
    await 'Jobs on ib21 (some are hidden, or listed under another node)'
}

search_filter_and_sort() {
    local empty total
    mapfile -t empty < <(report nodes '.nodes[] | select(.status == "empty").name')
    total=$(json '.nodes | length')
    open_sample 80x24
    screen_keys 3
    search EMPTY
    await_cursor "${empty[0]}"
    screen_keys n
    await_cursor "${empty[1]}"
    screen_keys N N
    await_cursor "${empty[-1]}"
    search emptyx
    await 'not found: emptyx'
    screen_keys Escape
    search EMPTY

    filter partial
    await "$(json '[.nodes[] | select(.status == "partial")] | length') of $total"
    await_rows "$(json '.nodes[] | select(.status == "partial") | "\(.name) partial"')"
    filter no-such-node
    await " 0 of $total"
    screen_keys Enter Escape
    await "Nodes: $total"

    screen_keys '>' '>' '>'
    await_rows "$(json '.nodes | sort_by(-.cores.available)[:12][] |
        "\(.name) \(.status) \(.cores.available)"')"
    screen_keys I G
    await_cursor "$(json '.nodes | sort_by(.cores.available)[-1].name')"
    screen_keys '<'
    await_rows "$(json '.nodes | sort_by(.status)[:12][] | "\(.name) \(.status)"')"
}

test_nodes_are_searched_filtered_and_sorted() {
    on_each_scheduler search_filter_and_sort
}

scroll_and_resize() {
    local node queue title=QUEUES
    node=$(report nodes '.nodes[-1].name')
    queue=$(json '.nodes[-1].queues[0]')
    [[ $(json .scheduler) == slurm ]] && title=PARTITIONS
    open_sample 80x24
    screen_keys 3 G
    await_cursor "$node"
    refute screen_has "$title"
    screen_keys -N 9 Right
    await_rows "NODE* $title"$'\n'"$node* $queue*"
    await_gone STATUS
    screen_keys -N 9 Left
    await_rows "NODE STATUS"

    screen_resize 1x1
    screen_resize 250x50
    await_rows "NODE STATUS * $title"$'\n'"$node * $queue*"
    await_cursor "$node"
    screen_resize 40x10
    await_gone "$title"
    await_cursor "$node"
    screen_keys '?'
    await '─ Help ─'
    screen_keys Escape
    await_cursor "$node"
}

test_the_cursor_stays_through_sideways_scrolling_resizing_and_help() {
    on_each_scheduler scroll_and_resize
}

open_queue_and_user() {
    local queue user job
    queue=$(report queues '.queues[1].name')
    open_sample 160x50
    screen_keys 2 j Enter
    await "Nodes in $queue: $(json '.queues[1].nodes.total')"
    user=$(report users '.users[1].name')
    job=$(report jobs 'first(.jobs[] | select(.id | test("^[0-9]+$"))) |
        "\(.id) * \(.state)"' --user "$user")
    screen_keys 6 j Enter
    await "Users > Jobs of $user"
    await_rows "$job"
}

test_a_queue_opens_to_its_nodes_and_a_user_to_their_jobs() {
    on_each_scheduler open_queue_and_user
}

ask_where_it_fits() {
    open_sample 80x24
    screen_keys f
    screen_type cores=4
    await 'Where cores=4 fits'
    await_line_of 1 --fit cores=4
    screen_keys f 000 Enter
    await 'Where cores=4000 fits'
    await_line_of 1 --fit cores=4000
    screen_keys Escape
    await 'Free for you'
}

test_the_prompt_answers_as_fit_does() {
    on_each_scheduler ask_where_it_fits
}

# A tab or newline shows as a blank; another control, or a byte that is not UTF-8, as a '?'.
test_hostile_job_names_stay_text() {
    SAMPLE=slurm
    open_sample 160x50
    screen_keys 5 u
    screen_type dave
    await 'Jobs of dave'
    await_match ' *4 +two  words JobId=7 '
    await_match ' *5 +a\|b\|c '
    await_match ' *6 +résumé-分子-🧬 '
    await_match ' *7 +one 999\|second line '
    await_match ' *8 +\?\[31mred\?\[0m tab\?us\? '
    refute screen_matches '^ *999'
    search 分子
    await_cursor 6
    filter '[31m'
    await_cursor 8
    await_gone 'a|b|c'
    screen_keys Enter
    await_line_of 1 --job 8
}

test_names_that_xml_escapes_are_shown_as_submitted() {
    SAMPLE=sge
    open_sample 160x50
    screen_keys 5 a
    filter '&'
    await_rows '89 alice held"&<> held
17.* erin R&D<1> running * 8x*'
}

run_tests
