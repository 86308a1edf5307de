#!/usr/bin/env bash
# The mouse in the dashboard, by the bytes that a terminal sends.
source "$(dirname "$0")/../support/check.sh"
source "$(dirname "$0")/../support/screen.sh"

# Whether the program has asked the terminal for reports of buttons, and for their newer form.
reports_are() {
    [[ $(screen_tmux display-message -p '#{mouse_standard_flag}#{mouse_sgr_flag}') == "$1" ]]
}

# press BUTTON COLUMN ROW, both from 1. The wheel is 64 and 65.
press() {
    screen_keys -l $'\e'"[<$1;$2;$3M"$'\e'"[<$1;$2;$3m"
}

# Clicks on the first place that has this text.
click() {
    local line row=0
    await "$1"
    while IFS= read -r line; do
        ((++row))
        [[ $line == *"$1"* ]] && break
    done <<<"$(screen_text)"
    line=${line%%"$1"*}
    press 0 $((${#line} + 1)) "$row"
}

test_it_is_off_until_its_key_is_pressed() {
    screen_sample 80x24 slurm
    click '3 Nodes'
    screen_keys j
    await '▸64c-500G-a100'
    assert reports_are 00
    screen_keys M
    await_that reports_are 11
    await '· mouse'
    click '3 Nodes'
    await '[3 Nodes]'
    screen_keys M
    await_that reports_are 00
}

test_the_yaml_file_turns_it_on() {
    echo 'mouse: true' >mouse.yaml
    screen_sample 80x24 slurm --config mouse.yaml
    await_that reports_are 11
}

test_a_click_selects_a_tab_a_row_or_a_place_in_the_trail() {
    screen_sample 80x24 slurm --mouse
    click 96c-1500G
    await '▸96c-1500G'
    click '7 History'
    await '[7 History]'
    click '4 GPUs'
    click h100-02
    await '3 held by carol, job 26'
    click '3 Nodes'
    click c003
    await '▸c003'
    screen_keys Enter
    await 'Nodes > Node c003'
    click 'Nodes >'
    await '▸c003'
    screen_keys m
    click 'm ◧'
    await 'c006 in 32c-188G'
}

# bob holds the most CPUs and root the fewest.
test_a_click_on_a_title_sorts_and_a_second_reverses() {
    screen_sample 80x24 slurm --mouse
    screen_keys 6
    click USER
    await 'USER^'
    await '▸alice'
    click CPUS
    await CPUSv
    await '▸bob'
    click CPUSv
    await 'CPUS^'
    await '▸root'
    screen_keys 4
    click FREE
    await 'most free first'
    click FREE
    await 'fewest free first'
}

test_the_wheel_scrolls_what_it_is_over() {
    screen_sample 80x24 slurm --mouse
    await '─ 1-'
    press 65 10 20
    await '─ 2-'
    press 65 10 9
    await '▸64c-500G-h100'
    press 64 10 9
    await '▸32c-188G '
    screen_keys '?'
    await '─ Help'
    screen_keys -l $'\e[Maq*' # the old form, whose column is also the key that goes back
    await_match '─ Help ─+ 4-'
}

# Column 95 is sent as DEL, and one beyond 223 as NUL. Row 21 is the key of the fifth view.
test_no_byte_of_an_old_report_is_taken_for_a_key() {
    SCREEN_TERM=xterm screen_sample 240x24 slurm --mouse
    screen_keys '?'
    await '─ Help'
    screen_keys -H 1b 5b 4d 61 7f 35 1b 5b 4d 61 00 35
    await_match '─ Help ─+ 7-'
    screen_keys M
    await_that reports_are 00
    screen_keys -H 1b 5b 4d 61 7f 35 1b 5b 4d 61 00 35 6a
    await_match '─ Help ─+ 8-'
}

test_a_burst_of_the_wheel_leaves_an_open_prompt_alone() {
    screen_sample 80x24 slurm --mouse
    screen_keys 3 "\\" c 0
    await 'Filter: c0_'
    screen_keys -l "$(printf '\e[<65;10;9M%.0s' {1..100})"
    await '▸c024'
    click '5 Jobs'
    click c020
    await '▸c020'
    await 'Filter: c0_'
}

test_the_shell_never_gets_the_mouse() {
    screen_sample 80x24 slurm --mouse
    await_that reports_are 11
    screen_keys C-z
    await_that screen_is_normal
    assert reports_are 00
    screen_type fg
    await_that reports_are 11
    kill -TERM "$(screen_pid)"
    await_exit 143
    assert reports_are 00
    screen_type 'bash launch'
    await_that reports_are 11
    screen_keys q
    await_that screen_is_normal
    assert reports_are 00
}

run_tests
