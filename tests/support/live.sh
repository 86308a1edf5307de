# shellcheck shell=bash
# The harness of the live tests: all of check.sh, and labs to run things in. It needs root.
#
#     #!/usr/bin/env bash
#     source "$(dirname "$0")/../support/live.sh"
#     shared_lab sge
#
#     test_a_submit_host_sees_every_host() {
#         run_as alice@login --json
#         assert_json .totals.nodes.total 109
#     }
#
#     run_tests
#
# Choosing a lab, for the whole script or inside one case. KIND is slurm (always with
# --accounting) or sge. Whatever a script starts is taken down when it ends.
#     shared_lab KIND            a lab that must not be changed: the one that CLUSTERSTAT_SLURM_LAB
#                                or CLUSTERSTAT_SGE_LAB names, as under make check-live, else a new one
#     own_lab KIND [OPTION...]   a new lab to change at will, with these options of `up` (20 s)
#
# Running in it. WHO is a lab user or root; in the Grid Engine lab also USER@login or USER@desktop.
#     run_as WHO ARG...              like `run`: the program, for the assertions
#     run_command_as WHO COMMAND...  like `run_command`, such as: env SQUEUE_USERS=bob "$CLUSTERSTAT"
#     in_lab WHO COMMAND...          a plain command, for $(...), pipes and changing the cluster
#     home_of USER                   print the user's HOME, which is new and empty in each case
#     eventually SECONDS COMMAND...  poll until the command succeeds, or fail the case
#
# LAB is the lab's directory (jobs.tsv, pending.tsv). CLUSTERSTAT is a copy of the program that lab
# users can run. They can also write in SCRATCH, where their commands start, and run the stand-ins.

if ((EUID != 0)); then
    echo "the live tests start schedulers in private namespaces, which needs root" >&2
    exit 1
fi

# The caller's TMPDIR may be closed to lab users.
export TMPDIR=/tmp
umask 022
# shellcheck source=../support/check.sh
source "$(dirname "${BASH_SOURCE[0]}")/check.sh"
# shellcheck source=../support/labs.sh
source "$SRCDIR/tests/support/labs.sh"

chmod 755 "$check_root"
install -D -m 755 "$CLUSTERSTAT" "$check_root/program/clusterstat" || exit
CLUSTERSTAT=$check_root/program/clusterstat

live_stop_labs() {
    labs_down "$check_root"
}
at_exit live_stop_labs

own_lab() {
    live_kind=$1
    LAB=$(mktemp -d "$check_root/$1.XXXXXX")
    chmod 755 "$LAB"
    lab_up "$LAB" "${@:2}" || exit
}

shared_lab() {
    local variable=CLUSTERSTAT_${1^^}_LAB
    if [[ -n ${!variable-} ]]; then
        live_kind=$1 LAB=${!variable}
    else
        own_lab "$1"
        export "$variable=$LAB"
    fi
}

# live_enter WHO COMMAND...
live_enter() {
    local user=${1%@*} host=master
    [[ $1 != *@* ]] || host=${1#*@}
    case $live_kind in
    sge) "$labs_scripts/sge-lab" run --user "$user" --host "$host" "$LAB" "${@:2}" ;;
    slurm)
        [[ $1 != *@* ]] || fail "the Slurm lab has no other host to run on: $1"
        "$labs_scripts/slurm-lab" run "$LAB" --user "$user" "${@:2}"
        ;;
    esac
}

home_of() {
    local home=${check_case:-$check_root}/homes/$live_kind-$1
    if [[ ! -d $home ]]; then
        mkdir -p "$home"/{run,tmp}
        chmod 700 "$home/run"
        live_enter root chown -R "$1:" "$home"
    fi
    echo "$home"
}

in_lab() {
    local home
    home=$(home_of "${1%@*}")
    [[ -z ${SCRATCH-} ]] || chmod 1777 "$SCRATCH"
    live_enter "$1" env HOME="$home" TMPDIR="$home/tmp" XDG_RUNTIME_DIR="$home/run" \
        XDG_CONFIG_HOME="$home/.config" XDG_CACHE_HOME="$home/.cache" \
        XDG_STATE_HOME="$home/.local/state" "${@:2}"
}

run_command_as() {
    run_command in_lab "$@"
}

run_as() {
    run_command_as "$1" "$CLUSTERSTAT" "${@:2}"
}

eventually() {
    local deadline=$((SECONDS + $1))
    until "${@:2}"; do
        ((SECONDS < deadline)) || fail "still failing after $1 s: ${*:2}"
        sleep 0.3
    done
}
