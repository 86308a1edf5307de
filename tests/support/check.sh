# shellcheck shell=bash
# The harness of the shell tests. A test script looks like this:
#
#     #!/usr/bin/env bash
#     source "$(dirname "$0")/../support/check.sh"
#
#     test_json_has_a_schema() {
#         run --demo --json
#         assert_status 0
#         assert_json .schema 1
#     }
#
#     run_tests
#
# Every function named test_* is a case. Cases run in the order written, each in a subshell under
# `set -e`, in an empty directory of its own, with an empty HOME, XDG_* inside it, LC_ALL=C.UTF-8
# and TZ=UTC. A case ends at its first failed assertion or command. A function named `setup`, if
# there is one, runs at the start of each case. `bash tests/cli/x.sh [WORD...]` runs one script, or
# those of its cases whose names contain a WORD. The output is TAP.
#
# Variables
#     CLUSTERSTAT          the program (default: build/clusterstat, then ./clusterstat, in SRCDIR)
#     CLUSTERSTAT_CORPUS   other sites' output (default: SRCDIR/../shared/corpus); may be absent
#     SRCDIR               the top of the source tree
#     SCRATCH              the case's directory
#     STATUS, OUT, ERR     the last run's exit status, and the files with its stdout and stderr
#
# Running
#     run ARG...                    run the program; a status other than 0 does not end the case
#     run_command COMMAND ARG...    the same for any command or function
#     stand_in NAME <<'EOF'         put a bash script, read from stdin, first on PATH as NAME
#     only_on_path [COMMAND...]     leave nothing on the PATH of what is run but the stand-ins and
#                                   these commands; the case and the stand-ins keep the full PATH
#     skip REASON                   end the case as skipped
#     require COMMAND...            skip unless these are installed
#     fail MESSAGE...               end the case as failed
#
# Assertions on the last run. TEXT is literal, REGEX is extended and matches within a line.
#     assert_status N
#     assert_stdout TEXT            the whole of it, less final newlines; also assert_stderr
#     assert_stdout_has TEXT        also assert_stderr_has
#     assert_stdout_lacks TEXT      also assert_stderr_lacks
#     assert_stdout_matches REGEX   also assert_stderr_matches
#     assert_json FILTER [JSON]     `jq FILTER` of stdout equals JSON (default: true), whatever
#                                   the spacing and the order of keys
#     json FILTER                   print `jq -rc FILTER` of stdout
#
# Other assertions
#     assert_equal EXPECTED ACTUAL [WHAT]
#     assert COMMAND ARG...         the command succeeds
#     refute COMMAND ARG...         the command fails (`! COMMAND` never fails under `set -e`)

set -uo pipefail

SRCDIR=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
if [[ -z ${CLUSTERSTAT-} ]]; then
    CLUSTERSTAT=$SRCDIR/build/clusterstat
    [[ -x $CLUSTERSTAT ]] || CLUSTERSTAT=$SRCDIR/clusterstat
fi
CLUSTERSTAT=$(realpath -ms "$CLUSTERSTAT")
export CLUSTERSTAT_CORPUS=${CLUSTERSTAT_CORPUS:-$SRCDIR/../shared/corpus}

unset CLUSTERSTAT_CONFIG

check_words=("$@")
check_exit_hooks=()
check_root=$(mktemp -d)
trap check_clean_up EXIT
trap 'exit 130' INT TERM HUP

# at_exit FUNCTION: calls FUNCTION when the script ends, however it ends. Not for use in a case.
at_exit() {
    check_exit_hooks+=("$1")
}

check_clean_up() {
    local hook
    trap '' INT TERM HUP
    for hook in "${check_exit_hooks[@]}"; do
        "$hook"
    done
    chmod -R u+rwX "$check_root"
    rm -rf "$check_root"
}

run_command() {
    check_last_run=$*
    STATUS=0
    PATH=${check_run_path:-$PATH} "$@" >"$OUT" 2>"$ERR" || STATUS=$?
}

run() {
    run_command "$CLUSTERSTAT" "$@"
}

stand_in() {
    rm -f "$check_case/bin/$1"
    printf '#!%s\nPATH=%q\n%s\n' "$BASH" "$check_full_path" "$(cat)" >"$check_case/bin/$1"
    chmod +x "$check_case/bin/$1"
}

only_on_path() {
    local name
    for name; do
        [[ -e $check_case/bin/$name ]] || ln -s "$(type -P "$name")" "$check_case/bin/$name"
    done
    check_run_path=$check_case/bin
}

skip() {
    echo "$*" >"$check_case/skipped"
    exit 0
}

require() {
    local name
    for name; do
        type -P "$name" >/dev/null || skip "$name is not installed"
    done
}

# Leaves a file, so that a failure inside a pipeline or a $(...) fails the case too.
fail() {
    local frame=1
    while [[ ${BASH_SOURCE[frame]} == "${BASH_SOURCE[0]}" && ${FUNCNAME[frame + 1]-} ]]; do
        ((frame += 1))
    done
    {
        echo "${BASH_SOURCE[frame]##*/}:${BASH_LINENO[frame - 1]}:"
        printf '%s\n' "$@"
        if [[ -n ${check_last_run-} ]]; then
            echo "last run (status $STATUS): $check_last_run"
            head -n 20 "$OUT" | cut -c 1-200 | sed 's/^/stdout| /'
            head -n 40 "$ERR" | cut -c 1-200 | sed 's/^/stderr| /'
        fi
    } >>"$check_case/failed"
    exit 1
}

assert() {
    "$@" || fail "expected to succeed: $*"
}

refute() {
    if "$@"; then
        fail "expected to fail: $*"
    fi
}

assert_equal() {
    [[ $1 == "$2" ]] || fail "${3:-a value} differs" "expected: $1" "actual:   $2"
}

check_has() {
    [[ $(<"$2") == *"$3"* ]] || fail "expected in $1: $3"
}

check_lacks() {
    [[ $(<"$2") != *"$3"* ]] || fail "not expected in $1: $3"
}

check_matches() {
    grep -aEq -e "$3" "$2" || fail "expected a line of $1 to match: $3"
}

assert_status() { assert_equal "$1" "$STATUS" "the exit status"; }
assert_stdout() { assert_equal "$1" "$(<"$OUT")" stdout; }
assert_stderr() { assert_equal "$1" "$(<"$ERR")" stderr; }
assert_stdout_has() { check_has stdout "$OUT" "$1"; }
assert_stderr_has() { check_has stderr "$ERR" "$1"; }
assert_stdout_lacks() { check_lacks stdout "$OUT" "$1"; }
assert_stderr_lacks() { check_lacks stderr "$ERR" "$1"; }
assert_stdout_matches() { check_matches stdout "$OUT" "$1"; }
assert_stderr_matches() { check_matches stderr "$ERR" "$1"; }

json() {
    jq -rc "$1" "$OUT" || fail "jq could not apply: $1"
}

assert_json() {
    local expected actual
    expected=$(jq -cS . <<<"${2:-true}") || fail "the expected value is not JSON: $2"
    actual=$(jq -cS "$1" "$OUT") || fail "jq could not apply: $1"
    assert_equal "$expected" "$actual" "$1"
}

# Keeps the caller's settings, and any scheduler that the caller has set up, out of a case.
check_isolate() {
    unset "${!XDG_@}" "${!LC_@}" "${!SLURM@}" "${!SQUEUE_@}" "${!SINFO_@}" "${!SGE_@}" \
        "${!LSF_@}" "${!LSB_@}" "${!PBS_@}" LANG LANGUAGE NO_COLOR COLUMNS LINES TMUX
    export HOME=$check_case/home TMPDIR=$check_case/tmp LC_ALL=C.UTF-8 TZ=UTC
    export XDG_CONFIG_HOME=$HOME/.config XDG_CACHE_HOME=$HOME/.cache
    export XDG_STATE_HOME=$HOME/.local/state XDG_RUNTIME_DIR=$check_case/run
    check_full_path=$PATH
    PATH=$check_case/bin:$PATH
    SCRATCH=$check_case/scratch OUT=$check_case/stdout ERR=$check_case/stderr
    mkdir "$HOME" "$TMPDIR" "$SCRATCH" "$check_case/bin"
    mkdir -m 700 "$XDG_RUNTIME_DIR"
    cd "$SCRATCH" || exit
}

# Prints the chosen cases in the order of their lines.
check_list_cases() (
    shopt -s extdebug
    for name in $(compgen -A function test_); do
        for word in "${check_words[@]:-}"; do
            if [[ $name == *"$word"* ]]; then
                declare -F "$name"
                break
            fi
        done
    done | sort -k2,2n | cut -d' ' -f1
)

# Must not be called as a condition: bash would then ignore `set -e` in the case.
check_run_case() (
    set -eE
    trap '[[ -e $check_case/failed ]] || echo "line $LINENO: status $? from: $BASH_COMMAND" >&2' ERR
    check_isolate
    if declare -F setup >/dev/null; then
        setup
    fi
    "$1"
)

run_tests() {
    local name title status count=0 failures=0
    for name in $(check_list_cases); do
        ((count += 1))
        title=${name#test_}
        title="$count - ${title//_/ }"
        check_case=$check_root/$count
        mkdir "$check_case"
        check_run_case "$name" >"$check_case/log" 2>&1 </dev/null
        status=$?
        if [[ $status != 0 || -e $check_case/failed ]]; then
            ((failures += 1))
            echo "not ok $title"
            cat -v "$check_case/log" "$check_case/failed" 2>/dev/null | sed 's/^/#   /'
        elif [[ -e $check_case/skipped ]]; then
            echo "ok $title # SKIP $(<"$check_case/skipped")"
        else
            echo "ok $title"
        fi
    done
    echo "1..$count"
    ((count > 0 && failures == 0))
}
