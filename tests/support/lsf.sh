# shellcheck shell=bash
# LSF commands that answer by their command line. Source it after check.sh.
#
#     serve_lsf SAMPLE          answer as that sample recorded, from files in ./lsf
#     lsf_edit LINE SCRIPT      pass the output of that command line through sed
#     lsf_answer LINE STATUS [STDERR]   replace its answer; the output is read from stdin
#
# `bjobs -u USER -w` gives that user's rows of `-u all`.
# Any other command line with no answer is a usage error. Beside those of stand-ins.sh, these files in the
# case's directory steer the commands:
#     batch-down   the batch daemon is away: they fail at once under LSB_NTRIES, and else retry
#     lim-down     so is the load daemon, which lsid and lshosts ask
#     retry        they retry in spite of LSB_NTRIES, as behind a wrapper that clears it, and add
#                  their process id to ./hung
#     banner       its text comes first on standard output

source "$(dirname "${BASH_SOURCE[0]}")/stand-ins.sh"

lsf_stand_in() {
    local name=$1 answer owner=
    shift
    answer="lsf/$name${*:+ $*}"
    if [[ $answer == 'lsf/bjobs -u '*' -w' && ! -e $answer.out ]]; then
        answer='lsf/bjobs -u all -w'
        owner=$2
    fi
    [[ ! -e banner ]] || cat banner
    if [[ -e lim-down && $name == lsid ]]; then
        head -n 1 lsf/lsid.out
        lsf_outage 'ls_getclustername(): LIM is down; try later' 'LSF is down. Please wait ...'
    elif [[ -e lim-down ]]; then
        lsf_outage 'Failed in an LSF library call: LIM is down; try later' \
            'LSF is down. Please wait ...'
    elif [[ ! -e $answer.out ]]; then
        printf '%s: invalid option\nUsage:\n%s [-h] [-V] [-w | -l]\n' "$name" "$name" >&2
        exit 255
    elif [[ -e batch-down && $name == b* ]] && ! grep -qs Usage "$answer.err"; then
        lsf_outage 'Connection refused by server' \
            'batch system daemon not responding ... still trying'
    fi
    if [[ -n $owner ]]; then
        awk -v owner="$owner" 'NR == 1 || $2 == owner' "$answer.out"
    else
        cat "$answer.out"
    fi
    [[ ! -e $answer.err ]] || cat "$answer.err" >&2
    [[ ! -e $answer.status ]] || exit "$(<"$answer.status")"
}

# lsf_outage LAST_WORDS RETRY_MESSAGE. The loop ends with the case's directory.
lsf_outage() {
    if [[ -e retry || -z ${LSB_NTRIES-} ]]; then
        echo $$ >>hung
        while [[ -e hung ]]; do
            echo "$2" >&2
            sleep 0.2
        done
    fi
    echo "$1" >&2
    exit 255
}

lsf_commands() {
    local name
    mkdir -p lsf
    for name in lsid lshosts bhosts bqueues bmgroup bugroup bparams bjobs busers brsvs bresources "$@"; do
        scheduler_stand_in "$name" <<<"$(declare -f lsf_outage lsf_stand_in)
lsf_stand_in $name \"\$@\""
    done
}

serve_lsf() {
    local sample=$SRCDIR/samples/$1 key value answer
    rm -rf lsf
    if grep -q 'command blimits' "$sample/index.txt"; then lsf_commands blimits; else lsf_commands; fi
    while read -r key value; do
        case $key in
        query) answer= ;;
        command) [[ $value == ls* || $value == b* ]] && answer=lsf/$value && : >"$answer.out" ;;
        stdout) [[ -z $answer ]] || cat "$sample/$value" >"$answer.out" ;;
        stderr) [[ -z $answer ]] || printf %b "$value" >"$answer.err" ;;
        status) [[ -z $answer ]] || echo "$value" >"$answer.status" ;;
        esac
    done <"$sample/index.txt"
    # No sample has a condensed group, so -X changes nothing where it is taken.
    [[ -e 'lsf/bhosts -w.out' ]] || ln -s 'bhosts -w -X.out' 'lsf/bhosts -w.out'
}

lsf_edit() {
    sed -E "$2" "lsf/$1.out" >lsf/edited
    refute cmp -s lsf/edited "lsf/$1.out"
    mv lsf/edited "lsf/$1.out"
}

lsf_answer() {
    cat >"lsf/$1.out"
    echo "$2" >"lsf/$1.status"
    printf %s "${3:+$3$'\n'}" >"lsf/$1.err"
}
