#!/usr/bin/env bash
# Runs test programs side by side, shows what failed or was skipped, and adds up their cases.
#
# Usage: run-tests.sh [--unit BINARY] SCRIPT...
#
# A SCRIPT is named from the top of the source tree. An empty BINARY means that the unit tests
# were not built. Every program reports in TAP; one that fails without saying which case did, or
# that reports nothing, counts as one failure.
#
#   TEST_JOBS     programs at a time (default: the number of CPUs)
#   TEST_TIMEOUT  seconds that one program may take (default: 600)
set -uo pipefail

srcdir=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
logs=$(mktemp -d)
trap 'rm -rf "$logs"' EXIT
trap 'stop_programs; exit 130' INT TERM HUP

names=()
passed=0 failed=0 skipped=0

stop_programs() {
    local pid
    for pid in $(jobs -rp); do
        kill "$pid" 2>/dev/null
    done
    wait
}

# start NAME COMMAND...: runs COMMAND in the background as soon as there is room.
start() {
    local log=$logs/${#names[@]}
    names+=("$1")
    shift
    while (($(jobs -rp | wc -l) >= ${TEST_JOBS:-$(nproc)})); do
        sleep 0.1
    done
    (
        timeout --kill-after=30 "${TEST_TIMEOUT:-600}" "$@" >"$log" 2>&1 </dev/null &
        trap 'kill $!; wait' TERM
        wait $!
        echo $? >"$log.status"
    ) &
}

# report NAME LOG: prints one program's result and adds it to the totals.
report() {
    local name=$1 log=$2 status good bad skips
    status=$(<"$log.status")
    skips=$(grep -ac '^ok .*# SKIP' "$log")
    good=$(($(grep -ac '^ok ' "$log") - skips))
    bad=$(grep -ac '^not ok ' "$log")
    if ((bad == 0 && (status != 0 || good + skips == 0))); then
        echo "not ok - exit status $status after $((good + skips)) cases" >>"$log"
        bad=1
    fi
    if ((bad > 0)); then
        echo "FAIL $name ($bad of $((good + bad + skips)))"
        grep -av '^ok ' "$log" | sed 's/^/    /'
    else
        echo "$( ((good > 0)) && echo PASS || echo SKIP) $name ($good)"
        grep -a '^ok .*# SKIP' "$log" | sed 's/^ok [-0-9 ]*/    /'
    fi
    ((passed += good, failed += bad, skipped += skips))
}

if [[ ${1-} == --unit ]]; then
    if [[ -n $2 ]]; then
        start "$2" "$2" --tap=- --color=never
    else
        start "unit tests" echo "ok - unit tests # SKIP built without Criterion"
    fi
    shift 2
fi
for script; do
    start "$script" bash "$srcdir/$script"
done
wait

for i in "${!names[@]}"; do
    report "${names[i]}" "$logs/$i"
done
echo "$passed passed, $failed failed, $skipped skipped"
((failed == 0))
