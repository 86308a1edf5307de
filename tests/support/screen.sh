# shellcheck shell=bash
# Drives the real program in tmux, from an interactive shell, as a user would. Source it after
# check.sh. Each case has a tmux server of its own, on a socket in its directory, which ends with
# the case.
#
#     screen_open COLUMNSxROWS ARG...   start the program with these arguments
#     screen_keys KEY...                press keys, by tmux's names: j, Down, F5, C-z
#     screen_type LINE                  type a line, for the shell
#     screen_resize COLUMNSxROWS
#     screen_text [-e]                  print the screen; with -e, with its attributes
#     screen_pid                        print the program's process id
#     screen_close                      take the terminal away
#
# These wait, and fail the case if it does not happen. TEXT is literal; REGEX is extended.
#     await TEXT                        it is on the screen
#     await_match REGEX                 a line of the screen matches
#     await_gone TEXT                   it is not on the screen; await the next screen's text first
#     await_exit STATUS                 the shell is back, with the terminal as it was before
#     await_that COMMAND ARG...         the command succeeds
#     process_is_gone PID               for await_that

screen_patience=30 # seconds

screen_tmux() {
    tmux -u -f /dev/null -S "$SCRATCH/tmux" "$@"
}

screen_close() {
    screen_tmux kill-server 2>/dev/null || true
}

screen_open() {
    require tmux
    trap screen_close EXIT
    local size=$1
    shift
    {
        # shellcheck disable=SC2016 # for the inner shell
        echo 'stty -g >modes; echo $$ >pid'
        printf 'PATH=%q\nexec' "${check_run_path:-$PATH}"
        printf ' %q' "$CLUSTERSTAT" "$@"
    } >"$SCRATCH/launch"
    screen_tmux new-session -d -x "${size%x*}" -y "${size#*x}" -c "$SCRATCH" \
        env TERM="${SCREEN_TERM:-screen}" PS1='$ ' "$BASH" --norc --noprofile -i \; \
        set-option -g status off \; set-option -s escape-time 0
    screen_resize "$size"
    screen_type 'bash launch'
}

screen_keys() {
    screen_tmux send-keys "$@"
}

screen_type() {
    screen_tmux send-keys -l "$1" \; send-keys Enter
}

screen_has_size() {
    [[ $(stty -F "$(screen_tmux display-message -p '#{pane_tty}')" size) == "${1#*x} ${1%x*}" ]]
}

screen_resize() {
    screen_tmux resize-window -x "${1%x*}" -y "${1#*x}"
    await_that screen_has_size "$1"
}

# shellcheck disable=SC2120 # the option is optional
screen_text() {
    screen_tmux capture-pane -p "$@"
}

screen_pid() {
    cat "$SCRATCH/pid"
}

await_that() {
    local deadline=$((SECONDS + screen_patience))
    until "$@"; do
        ((SECONDS < deadline)) || fail "waited in vain for: $*" "$(screen_text 2>&1)"
        sleep 0.02
    done
}

screen_has() { [[ $(screen_text) == *"$1"* ]]; }
screen_lacks() { ! screen_has "$1"; }
screen_matches() { grep -Eq -e "$1" <<<"$(screen_text)"; }

await() { await_that screen_has "$1"; }
await_gone() { await_that screen_lacks "$1"; }
await_match() { await_that screen_matches "$1"; }

# A zombie counts: nothing may be there to reap an orphan.
process_is_gone() {
    ! grep -qs '^State:[[:space:]]*[^Z[:space:]]' "/proc/$1/status"
}

screen_is_normal() {
    [[ $(screen_tmux display-message -p '#{alternate_on}#{cursor_flag}#{keypad_cursor_flag}') == 010 ]]
}

await_exit() {
    await_that process_is_gone "$(screen_pid)"
    await_that screen_is_normal
    # shellcheck disable=SC2016 # for the inner shell
    screen_type 'echo "$? $(stty -g)" >ended'
    await_that test -s "$SCRATCH/ended"
    assert_equal "$1 $(<"$SCRATCH/modes")" "$(<"$SCRATCH/ended")" "the status and terminal modes"
}

# screen_sample SIZE NAME [OPTION...]
screen_sample() {
    local size=$1 name=$2
    shift 2
    screen_open "$size" --from "$SRCDIR/samples/$name" "$@"
    await ENVIRONMENT
}
