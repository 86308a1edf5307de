#!/usr/bin/env bash
# The cache on labs that stay as they are: crowds of viewers, killed refreshers and damaged files.
source "$(dirname "$0")/../support/live.sh"
source "$(dirname "$0")/../cli/slurm-figures.sh"
source "$(dirname "$0")/cache-viewers.sh"

sanitized=$(realpath -ms "${CLUSTERSTAT_ASAN:-$SRCDIR/build/tests/clusterstat-asan}")

shared_lab sge
shared_lab slurm

setup() {
    eventually 60 slurm_lab_has_settled
    log_commands scontrol squeue sinfo sacctmgr sshare sprio qstat qhost qconf qquota qrstat qselect
}

# assert_crowd_costs_one_viewer USER...
assert_crowd_costs_one_viewer() {
    local user one_set
    make_cooperative_directory
    view "$1" --show-jobs --json
    one_set=$(take_commands)
    assert test -n "$one_set"
    rm -rf shared/* "$(home_of "$1")/.cache"

    crowd 100 "$@"
    assert_equal "$one_set" "$(take_commands)" "the commands of 100 viewers on a cold cache"
    assert_crowd 'del(.viewer, .age_seconds, .jobs[].elapsed)' \
        "$(jq 'del(.viewer, .age_seconds, .jobs[].elapsed) | .stale = false' "crowd/$1.0.out")"
    crowd 100 "$@"
    assert_equal "" "$(take_commands)" "the commands within the period"
    for user; do
        run_as "$user" --no-cache --show-jobs --json
        assert_json '.jobs | length > 20'
        assert_crowd "$FIGURES" "$(json "$FIGURES")" "$user"
    done
    figure "100 viewers: $(wc -l <<<"$one_set") commands on a cold cache, none within the period"
}

test_a_hundred_viewers_of_slurm_cost_what_one_does() {
    assert_crowd_costs_one_viewer alice bob carol dave erin
}

test_a_hundred_viewers_of_grid_engine_cost_what_one_does() {
    shared_lab sge
    assert_crowd_costs_one_viewer alice bob carol dmitri erin
}

# kill_refreshers COUNT: feeds `shared` until that many refreshers have died in mid-run, while bob
# reads. He cannot reach the scheduler, so only a whole snapshot gives him an answer.
kill_refreshers() {
    local kills=0 tries=0 id feed began span=0 delay parents
    read_shared() {
        as_member bob env PATH=/nonexistent /usr/bin/timeout 20 "$CLUSTERSTAT" --config long.yaml \
            --cache-dir "$PWD/shared" --show-users --json >>"$1.out" 2>>"$1.err"
        echo $? >>"$1.status"
    }
    touch reading
    while [[ -e reading ]]; do read_shared beside; done &
    exec {parents}<>parents
    RANDOM=3
    while ((kills < $1 && tries++ < 5 * $1)); do
        while read -r -t 0 -u "$parents"; do read -r -u "$parents"; done
        as_member alice timeout 20 "$CLUSTERSTAT" --config long.yaml --cache-dir "$PWD/shared" \
            --refresh 2>>feed.err &
        feed=$!
        read -r -t 20 -u "$parents" id || break
        began=${EPOCHREALTIME/./}
        # Every twentieth is left alone, to learn how long a refresh takes.
        if ((tries % 20 != 1)); then
            delay=$((span * RANDOM / 32768))
            sleep "$((delay / 1000000)).$(printf %06d $((delay % 1000000)))"
            kill -KILL "$id" 2>/dev/null && ((kills += 1))
        fi
        wait "$feed"
        echo $? >>feed.status
        ((tries % 20 != 1)) || span=$((${EPOCHREALTIME/./} - began))
        read_shared after
    done
    rm reading
    wait
    echo "$kills"
}

test_a_killed_refresher_tears_nothing() {
    local expected reads
    echo 'cache: {ttl: 30m}' >long.yaml
    install -d -m 755 shared
    in_lab root chown alice shared
    run_as bob --no-cache --show-users --json
    expected=$(jq -cS "$FIGURES" "$OUT")
    view alice --config long.yaml --refresh
    assert_status 0

    mkfifo -m 666 parents
    stand_in squeue <<<"echo \$PPID 1<>'$SCRATCH/parents'; exec squeue \"\$@\""
    assert_equal 200 "$(call_in_lab kill_refreshers 200)" "the number of kills"
    assert_equal "" "$(sort -u after.err beside.err)" "what the readers complained of"
    assert_equal 0 "$(sort -u after.status beside.status)" "the readers' statuses"
    reads=$(cat after.status beside.status | wc -l)
    assert_equal "$reads $expected" \
        "$(jq -cS "$FIGURES" after.out beside.out | sort | uniq -c | sed 's/^ *//')" "the answers"
    refute grep -qx 124 feed.status

    take_commands >/dev/null
    view alice --config long.yaml --refresh
    assert_status 0
    assert grep -q '^scontrol' commands
    figure "200 kills in $(wc -l <feed.status) runs; $reads reads, all right"
}

# flip_bit FILE OFFSET BIT
flip_bit() {
    local byte
    byte=$(od -An -tu1 -j "$2" -N1 "$1")
    printf %b "\\x$(printf %02x $((byte ^ 1 << $3)))" | dd of="$1" bs=1 seek="$2" conv=notrunc status=none
}

# assert_survives WHAT: the directory has just been damaged. The summary reads every part.
assert_survives() {
    view alice --show-default --json
    assert_equal "0 $expected" "$STATUS $(jq -cS "$FIGURES" "$OUT")" "the answer with $1"
    assert_stderr ""
    assert_equal "" "$(cat reports/* 2>/dev/null)" "the sanitizers' report with $1"
    ((runs += 1))
    cp -p whole/* shared
}

test_damaged_files_give_the_right_answer_under_asan() {
    local expected file size offset runs=0
    [[ -x $sanitized ]] || fail "no $sanitized; run: make tests/clusterstat-asan"
    run_as alice --no-cache --show-default --json
    assert_slurm_totals
    expected=$(jq -cS "$FIGURES" "$OUT")
    install -m 755 "$sanitized" clusterstat
    CLUSTERSTAT=$SCRATCH/clusterstat
    ASAN_OPTIONS=help=1 run --version
    assert_stderr_has AddressSanitizer
    # A refresher has no stderr, so reports go to files.
    mkdir -m 1777 reports
    export ASAN_OPTIONS=log_path=$SCRATCH/reports/asan UBSAN_OPTIONS=log_path=$SCRATCH/reports/ubsan

    make_cooperative_directory
    view alice --refresh
    assert_status 0
    cp -a shared whole
    RANDOM=3
    for file in shared/*; do
        size=$(stat -c %s "$file")
        ((size > 0)) || continue
        for offset in 0 $((RANDOM % size)) $((size - 1)); do
            truncate -s "$offset" "$file"
            assert_survives "$file cut to $offset bytes"
        done
        # Most of a file is its body, so its first bytes get a draw of their own.
        for offset in 0 $((RANDOM % 128 % size)) $((size * RANDOM / 32768)) $((size - 1)); do
            flip_bit "$file" "$offset" $((RANDOM % 8))
            assert_survives "a bit of byte $offset of $file flipped"
        done
    done
    assert test "$runs" -ge 28
    figure "$runs damaged files, all answers right"
}

run_tests
