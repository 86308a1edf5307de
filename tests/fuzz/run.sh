#!/usr/bin/env bash
# Usage: run.sh FUZZER DIR [TARGET...]
#
# Runs the targets (default: all), and fails if one finds anything. DIR gets the seeds, the logs
# and the finds, and keeps the inputs that long runs have found worth keeping.
#
#   FUZZ_SECONDS  run each this long, with a random seed (default: a fixed count, a fixed seed)
#   TEST_JOBS     targets at a time (default: the number of CPUs)
set -euo pipefail

fuzzer=$(realpath "$1")
work=$(realpath -m "$2")
shift 2
declare -A runs=([slurm]=900 [sge]=700 [lsf]=800 [pbs]=1000 [cache]=3000 [script]=3000 [spec]=3000
    [yaml]=3000 [allocation]=1000 [index]=10000 [hostlist]=10000 [notes]=1000 [escape]=10000
    [ranges]=10000 [qsub]=3000 [loans]=1000 [log]=10000 [swf]=10000 [line]=3000 [anonymise]=300)
(($#)) || set -- sge slurm lsf pbs cache script spec yaml allocation index hostlist notes escape ranges \
    qsub loans log swf line anonymise
export FUZZ_SITES=$work/seeds/sites FUZZ_SCRATCH=$work/scratch UBSAN_OPTIONS=print_stacktrace=1
# Recording who allocated what takes much of the time; repeating a find shows it.
export ASAN_OPTIONS=malloc_context_size=0:quarantine_size_mb=16

# The command that repeats a find follows its report.
explain() {
    echo "FAIL $1"
    grep -aE -m 1 -A 25 'ERROR|runtime error' "$work/$1.log" || tail "$work/$1.log"
    local settings="FUZZ_TARGET=$1 FUZZ_SITES=$FUZZ_SITES FUZZ_SCRATCH=$FUZZ_SCRATCH"
    sed -n "s|.*Test unit written to |$settings $fuzzer |p" "$work/$1.log"
    return 1
}

fuzz() {
    local corpus=$work/corpus/$1 log=$work/$1.log TIMEFORMAT='%0R s; CPU %0U s user, %0S s system'
    local options=(-artifact_prefix="$work/finds/$1-" -print_final_stats=1 -reload=0 -entropic=0)
    [[ ! -e $work/seeds/$1.dict ]] || options+=(-dict="$work/seeds/$1.dict")
    [[ $1 != hostlist && $1 != spec && $1 != escape && $1 != ranges ]] || options+=(-max_len=128)
    if [[ -n ${FUZZ_SECONDS-} ]]; then
        options+=(-max_total_time="$FUZZ_SECONDS")
    else
        options+=(-seed=1 -runs="${runs[$1]}")
        corpus=$work/seeds/$1.new
    fi
    mkdir -p "$corpus"
    { time FUZZ_TARGET=$1 "$fuzzer" "${options[@]}" "$corpus" "$work/seeds/$1"; } >"$log" 2>&1 ||
        explain "$1" || return
    echo "PASS $1 ($(sed -n 's/^stat::number_of_executed_units: //p' "$log") runs in $(tail -n 1 "$log"))"
}

rm -rf "$work/seeds"
mkdir -p "$work/finds" "$FUZZ_SCRATCH"
chmod 700 "$FUZZ_SCRATCH"
bash "$(dirname "$0")/seeds.sh" "$work/seeds"
if [[ " $* " == *' cache '* ]]; then
    for backend in slurm sge lsf pbs; do
        FUZZ_TARGET=$backend FUZZ_IMAGES=$work/seeds/cache "$fuzzer" -detect_leaks=0 \
            "$work/seeds/$backend"/*-[0-3] >"$work/cache.log" 2>&1 || explain cache
    done
fi

# A pass leaves a file: in an hour process ids come round again, and bash forgets their statuses.
for target; do
    rm -f "$work/$target.passed"
    while (($(jobs -rp | wc -l) >= ${TEST_JOBS:-$(nproc)})); do
        sleep 0.2
    done
    fuzz "$target" && touch "$work/$target.passed" &
done
wait
for target; do
    [[ -e $work/$target.passed ]] || exit 1
done
