#!/usr/bin/env bash
# Every view at 80x24 on every sample, against the screens in tests/screens. To renew those, run
#
#     RENEW_SCREENS=1 bash tests/cli/tui-screens.sh
#
# and read `git diff tests/screens` as a user would.
source "$(dirname "$0")/../support/check.sh"
source "$(dirname "$0")/../support/screen.sh"

# How the header words a recording's time depends on today's date.
timeless_screen() {
    screen_text | sed -E '1s/ +([^ ]+ · recorded) .*/  \1/'
}

screen_is() { [[ $(timeless_screen) == "$1" ]]; }

has_no_child() {
    ! grep -qs "^PPid:[[:space:]]*$(screen_pid)$" /proc/[0-9]*/status
}

# look TITLE KEY...: presses the keys, and then the screen is the one of that title.
look() {
    local title="=== $1" expected deadline=$((SECONDS + screen_patience))
    shift
    (($# == 0)) || screen_keys "$@"
    if [[ -n ${RENEW_SCREENS-} ]]; then
        sleep 0.2
        await_that has_no_child
        sleep 0.1
        printf '%s\n' "$title" "$(timeless_screen)" >>"$SCREENS"
        return
    fi
    expected=$(grep -Fx -A 24 "$title" "$SCREENS" | tail -n +2)
    until screen_is "$expected"; do
        ((SECONDS < deadline)) || fail "$title" "$(diff <(echo "$expected") <(timeless_screen))"
        sleep 0.02
    done
}

# tour SAMPLE NODE RUNNING WAITING: a node, and words that find two of the viewer's jobs.
tour() {
    SCREENS=$SRCDIR/tests/screens/$1.txt
    [[ -z ${RENEW_SCREENS-} ]] || : >"$SCREENS"
    screen_sample 80x24 "$1"
    look overview
    look "an environment's nodes" Enter
    look queues Escape 2
    look "a queue's nodes" Enter
    look nodes Escape 3
    look map m
    look "a node" m / "$2" Enter Enter
    look "a node's jobs" Enter
    look GPUs q q 4
    look "your jobs" 5
    look "the last of your jobs" G
    look "a running job" g / "$3" Enter Enter
    look "why a job waits" q / "$4" Enter w
    look "a waiting job" q Enter
    look "the last of everyone's jobs" q a G
    look users 6
    look "a user's jobs" j Enter
    look history q 7
    look "fit, before typing" f
    look fit cores=4,time=1h Enter
    look warnings q '!'
    look help q '?'
    look "the end of the help" G
}

test_lsf() { tour lsf h100-01 finetune train; }
test_lsf_volclava() { tour lsf-volclava node02 fill_node03 big2; }
test_pbs() { tour pbs g02 mpi_run gpus; }
test_sge() { tour sge gpu04 resume licence; }
test_sge_submit_host() { tour sge-submit-host gpu04 resume licence; }
test_slurm() { tour slurm a100-04 mpi Resources; }
test_slurm_26_05() { tour slurm-26.05 h100-02 mpi Resources; }

test_no_sample_is_left_out() {
    local sample
    for sample in "$SRCDIR"/samples/*/; do
        assert test -s "$SRCDIR/tests/screens/$(basename "$sample").txt"
    done
}

run_tests
