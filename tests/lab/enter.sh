# shellcheck shell=bash
# Finds, enters and stops a lab whose process 1 has left its number and start time in DIR/pid.

# Print the outside PID of the lab's process 1; fail if the lab is not up.
# The start time tells it from a later process with the same number.
lab_pid() {
    local pid born
    read -r pid born 2>/dev/null <"$1/pid" || return 1
    [[ $(start_time "$pid") == "$born" ]] && echo "$pid"
}

start_time() { awk '$3 != "Z" { print $22 }' "/proc/$1/stat" 2>/dev/null; }

lab_gone() { ! lab_pid "$1"; }

enter() {
    local pid
    pid=$(lab_pid "$1") || die "no lab is up in $1"
    shift
    nsenter -t "$pid" -m -n -u -p -- "$BASH" "$SELF" "$@"
}

cmd_down() {
    local pid
    (($# == 1)) || die 'down needs a directory'
    pid=$(lab_pid "$1") || return 0
    kill -KILL "$pid" # takes the whole PID namespace with it
    await 'the lab to stop' lab_gone "$1"
    rm -f "$1/pid"
}
