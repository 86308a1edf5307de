#!/usr/bin/env bash
# Replays tests/lab/slurm-life-lab, whose CASES say what each job did. Its --record renews the captures.
source "$(dirname "$0")/../support/check.sh"

# NAME OUTCOME EXIT-CODE SIGNAL
TRUTH='assemble out_of_memory null null
cancelled cancelled null null
crash failed null 11
exit127 failed 127 null
exit3 failed 3 null
guest preempted null null
lost node_failure null null
patient-guest completed 0 null
requeued completed 0 null
step-killed completed 0 null
success completed 0 null
sweep failed null null
throttled cancelled null null
timeout timeout null null
withdrawn cancelled null null'

setup() {
    require xz
    tar -xJf "$SRCDIR/tests/fixtures/slurm/life.tar.xz"
}

# The first job of each of these names, in accounting's own words.
ids_of() {
    local name separator
    separator="~$(awk '$1 == "token" { print $2 }' history/index.txt)~"
    for name; do
        awk -F "$separator" -v name="$name" '$21 == name { print $2 + 0; exit }' history/slurm.finished.out
    done
}

assert_true_outcomes() {
    local name rest
    assert_status 0
    assert_json '.jobs[] | select(.name == "throttled") | .tasks.cancelled' 4
    while read -r name rest; do
        assert_equal "$name $rest" \
            "$(json ".jobs[] | select(.id == \"$(ids_of "$name")\") | \"\(.name) \(.outcome) \(.exit_code) \(.signal)\"")"
    done <<<"$TRUTH"
}

pages_from() {
    local names ids
    mapfile -t names < <(cut -d ' ' -f 1 <<<"$TRUTH")
    mapfile -t ids < <(ids_of "${names[@]}")
    run --from "$1" --json --job "${ids[@]}"
}

test_outcomes_while_the_controller_has_the_jobs() {
    pages_from remembered
    assert_true_outcomes
}

test_outcomes_after_it_has_forgotten_them() {
    pages_from forgotten
    assert_true_outcomes
    assert_stdout_has 'requeued once: its previous run was preempted'
    assert_stdout_has 'cancelled by alice'
    assert_stdout_has 'cancelled by root before it started'
    assert_stdout_has 'Step 0 was killed for want of memory'
    assert_json '.jobs[] | select(.name == "sweep") | .resubmit' '[["--array=2-3,5"]]'
}

# Slurm at times records the kill in the name of the job's user.
test_a_step_over_its_limit_was_killed_whoever_is_said_to_have_cancelled_it() {
    local id
    id=$(ids_of step-killed)
    sed -i "/^$id\.0~/s/CANCELLED by 0/CANCELLED by 7/" forgotten/*.out
    assert grep -rq 'CANCELLED by 7' forgotten
    pages_from forgotten
    assert_stdout_has 'Step 0 was killed for want of memory'
}

test_outcomes_in_the_history() {
    run --from history --json --show-history
    assert_true_outcomes
}

# Four ranks held 50M each on two nodes, two steps 60M each at once, and one thread had a core of two.
test_use_of_ranks_steps_and_threads() {
    local ids
    mapfile -t ids < <(ids_of ranks together threads)
    run --from forgotten --json --job "${ids[@]}"
    assert_json '[.jobs[].requested | [.cores, .memory / 1048576]]' '[[4, 2048], [2, 1024], [2, 4000]]'
    assert_json '[.jobs[].used.memory / 1048576] | .[0] > 200 and .[0] < 260 and .[1] > 120 and .[1] < 150'
    assert_json '.jobs[0].used.cpu_seconds | . >= 1.2 and . < 2'
}

test_a_running_jobs_use_and_log() {
    local id
    id=$(cut -d . -f 1 running/slurm.use.out)
    run --from running --json --job "$id"
    assert_json '.jobs[0] | [.state, .stdout]' "[\"running\", \"/run/home/train-00$id-head-100%.log\"]"
    assert_json '.jobs[0].used | .memory / 1048576 > 80 and .cpu_seconds >= 1'
}

test_the_sample_has_finished_jobs() {
    run --demo=slurm --json --show-history
    assert_json '[.jobs[].outcome] | unique' \
        '["cancelled", "completed", "failed", "node_failure", "out_of_memory", "preempted", "timeout"]'
    assert_json '[.jobs[] | select(.name == "align")] | length' 6
}

test_a_capture_without_these_queries_answers_from_its_job_list() {
    cp -r "$SRCDIR/samples/slurm" old
    sed -i '/^query slurm.records/,/^end/{/^end/!d}' old/index.txt
    run --from old --json --job 1
    assert_json '.jobs[0] | [.state, .requested.cores, .used.memory]' '["running", 128, null]'
    run --from old --job 8801
    assert_status 3
}

run_tests
