#!/usr/bin/env bash
# Forecasts and --show-waits. The Slurm sample was taken on Friday 2026-12-25 at 19:59:35. alice's
# job 1 may run until Saturday 07:34:35, and no node has four a100 free. The reservation "tonight"
# has hm02, which is idle, from Saturday 05:34 to Sunday 05:34.
# shellcheck disable=SC2016 # the variables in filters are jq's
source "$(dirname "$0")/../support/check.sh"
source "$(dirname "$0")/../support/stand-ins.sh"
source "$(dirname "$0")/../support/screen.sh"

NOW=$(date -ud '2026-12-25 19:59:35' +%s)
FOUR_A100=cores=16,mem=200G,gpus=a100:4,time=24h

# ended ID USER QUEUE WAIT RUN LIMIT TRES: a job in accounting, with its times in minutes. The higher
# its id, from 1 to 99, the later it came.
ended() {
    local eligible=$((NOW - 50000 + $1 * 200)) started
    started=$((eligible + $4 * 60))
    echo "$((7000 + $1))|$2|$3|COMPLETED|$eligible|$started|$((started + $5 * 60))|$6|$7|$7"
}

# Accounting has just the jobs on standard input.
lab_with_record() {
    copy_slurm_lab
    cat >lab/slurm.submissions.out
}

# assert_likely PATH FROM TO: the forecast there is within these times, and its bound no earlier.
assert_likely() {
    assert_json "$1.forecast | .likely >= \"$2\" and .likely <= \"$3\" and .by >= .likely"
}

check() {
    printf '%s\n' '#!/bin/sh' "${@:2}" true >job.sh
    run --demo="$1" --check job.sh --json
}

test_only_jobs_that_start_by_themselves_have_one() {
    local sample ids
    for sample in slurm sge lsf-volclava pbs; do
        run --demo=$sample --show-jobs --status pending --columns id --no-header
        mapfile -t ids <"$OUT"
        run --demo=$sample --json --why "${ids[@]}"
        assert_json 'any(.jobs[]; .forecast) and any(.jobs[]; .verdict != "wait")'
        assert_json 'all(.jobs[]; has("forecast") and (.verdict == "wait" or .forecast == null))'
        assert_json '.taken_at as $now | all(.jobs[].forecast | values; $now <= .likely and .likely <= .by)'
        assert_json '[.jobs[].forecast | values | keys] | unique' '[["basis", "by", "likely", "samples"]]'
    done
}

test_a_fit_has_one_unless_it_can_never_run() {
    run --demo --json --fit $FOUR_A100
    assert_status 1
    assert_json '[.queues[] | [.verdict, .forecast != null]] | unique' '[["later", true], ["never", false]]'
    run --demo --fit $FOUR_A100
    assert_stdout_matches '^It would wait in gpu: likely until (Sat )?[0-9]{2}:[0-9][05] \([0-9hmin ]+\), and nine times in ten no later than '
    run --demo --json --fit cores=1,time=10m
    assert_json '.queues[0].forecast.likely == .taken_at'
}

test_it_counts_from_a_begin_time() {
    run --demo --json --why 53
    assert_likely '.jobs[0]' 2026-12-27T19:34 2026-12-27T21
    check slurm '#SBATCH -t 10 --begin=now+5hours'
    assert_likely '.queues[0]' 2026-12-26T00:59:35 2026-12-26T02
    check slurm '#SBATCH -t 10 --begin=2026-12-28T09:30'
    assert_likely '.queues[0]' 2026-12-28T09:30 2026-12-28T11
    check sge '#$ -l h_rt=600 -a 202612280930'
    assert_likely '.queues[0]' 2026-12-28T09:30 2026-12-28T11
}

test_a_held_script_has_none_whatever_else_it_waits_for() {
    check slurm '#SBATCH -t 10 --begin=now+5hours --hold'
    assert_json '[.verdict, [.queues[].forecast | values]]' '["later", []]'
    check sge '#$ -l h_rt=600 -h -a 202612280930'
    assert_json '[.verdict, [.queues[].forecast | values]]' '["later", []]'
    check slurm '#SBATCH -t 10 --dependency=afterok:51' # which is held
    assert_json '[.verdict, [.queues[].forecast | values]]' '["later", []]'
}

test_it_counts_from_the_end_of_a_dependency() {
    run --demo --json --why 49
    assert_likely '.jobs[0]' 2026-12-26T07:34:35 2026-12-26T09
    check slurm '#SBATCH -t 10 --dependency=afterok:1'
    assert_likely '.queues[0]' 2026-12-26T07:34:35 2026-12-26T09
    # Job 53 may begin on Sunday at 19:34, and run for a day.
    check slurm '#SBATCH -t 10 --dependency=after:53+120'
    assert_likely '.queues[0]' 2026-12-27T21:34 2026-12-28T00
    check slurm '#SBATCH -t 10 --dependency=afterok:53'
    assert_likely '.queues[0]' 2026-12-28T19:34 2026-12-28T22
    check slurm '#SBATCH -t 10 --dependency=afternotok:53'
    assert_json '.queues[0] | [.verdict, .forecast]' '["later", null]'
}

test_a_dependency_likely_ends_as_its_like_did() {
    run --demo --json --show-jobs
    local cores id
    cores=$(json '.jobs[] | select(.id == "1").cores')
    lab_with_record < <(for id in 1 2 3; do ended $id alice batch 0 180 720 "cpu=$cores,node=1"; done)
    run --from lab --json --why 49
    assert_likely '.jobs[0]' 2026-12-25T22:34:35 2026-12-26T00
    assert_json '.jobs[0].forecast.by >= "2026-12-26T07:34:35"'
}

test_it_is_never_earlier_than_a_reservation_or_a_window_allows() {
    run --demo --json --why 57 58 # a job of two days on hm02, and the only one in the reservation
    assert_likely '.jobs[0]' 2026-12-27T05:34 2026-12-27T08
    assert_likely '.jobs[1]' 2026-12-26T05:34 2026-12-26T05:35
    run --demo=lsf-volclava --json --why 17
    assert_json '.jobs[0] | [.verdict, .blockers[0].kind, .forecast]' '["wait", "queue_closed", null]'
}

test_a_shorter_limit_is_offered_apart_from_the_advice() {
    check slurm '#SBATCH -p highmem -w hm02 -t 24:00:00' # 12 h would run into the reservation
    assert_json '[.verdict, .advice]' '["later", []]'
    assert_json '.sooner | map([.text, .submit])' '[["with a limit of 6 h", ["--time=06:00:00"]]]'
    run --demo --check job.sh
    assert_stdout_matches '^  Sooner +with a limit of 6 h, now: submit with --time=06:00:00$'
}

test_queues_in_which_it_waits_come_in_the_order_of_their_forecasts() {
    run --demo --json --fit nodes=2,cores=32,exclusive,time=1h
    assert_json '[.queues[] | select(.verdict == "later").forecast.likely | values] |
        (unique | length > 1) and . == sort'
}

test_the_schedulers_estimate_stays_as_its_own() {
    run --demo --why 47
    assert_stdout_matches '^  Start +likely '
    assert_stdout_has "Sat 19:34, if running jobs use all their time (Slurm's estimate)"
    run --demo --json 47
    assert_json '.jobs[0].why | [.start, .start_source, .forecast != null]' '["2026-12-26T19:34:35Z", "scheduler", true]'
}

test_a_plan_alone_says_so() {
    run --demo=pbs --json --why 24 # no job of the sample has had to wait
    assert_json '.jobs[0].forecast | [.basis, .samples]' '["plan", 0]'
    run --demo=pbs --json --why 26 # so its bound allows for all the time of the job in its way
    assert_json '.jobs[0] | .forecast.by >= .start'
    run --demo=pbs --why 24
    assert_stdout_has 'The forecast is a plan alone'
}

test_recent_waits_have_their_median_and_histogram() {
    local id
    lab_with_record < <(for id in {1..9}; do ended "$id" bob legacy $((id * 20)) 5 60 cpu=1,node=1; done)
    run --from lab --show-waits --queue legacy --json
    assert_json '.waits | map([.queue, .kind, .samples, .median_seconds])' '[["legacy", "small", 9, 6000]]'
    assert_json '.waits[0].p90_seconds | . >= 9600 and . <= 10800'
    run --from lab --show-waits --queue legacy --ascii # two are under 1 h, and seven under 4 h
    assert_stdout_matches '^PARTITION +KIND +JOBS +MEDIAN +P90 +<1m <10m <1h <4h <12h <2d more$'
    assert_stdout_matches '^legacy +small +9 +1 h 40 min .* \. +\. +--- ### +\. +\. +\.$'
    run --from lab --show-waits --queue legacy --no-header --columns samples
    assert_stdout 9
}

test_without_waits_there_is_no_track_record() {
    run --demo=lsf --show-waits --json
    assert_status 0
    assert_json '[.waits, .track_record]' '[[], null]'
    assert_stderr_has 'only jobs that were seen in the job list count'
    assert_stderr_has "other users' jobs are hidden"
}

# Nothing can foretell waits that go from minutes to hours and back, for jobs that are all alike.
test_a_poor_track_record_is_told_beside_the_forecast() {
    local id
    lab_with_record < <(for id in {1..90}; do
        ended "$id" "user$id" batch $((6 * 4 ** (id * 7 % 11 % 4))) 1 60 cpu=1,node=1
    done)
    run --from lab --show-waits --json
    assert_json '.track_record | .forecasts >= 20 and .within_twice < 0.4'
    run --from lab --why 47
    assert_stdout_matches '^  Caveat +Forecasts have lately been poor here'
    run --from lab --json --fit $FOUR_A100
    assert_json 'any(.queues[0].caveats[]; startswith("Forecasts have lately been poor"))'
}

test_accounting_is_asked_only_for_a_forecast() {
    serve_slurm
    scheduler_stand_in sacct <<<true
    touch fail-details # so that the job list stands in
    local mode
    for mode in --show-default --show-jobs '--fit queue=batch,time=10m' '--fit cores=9999' '--why 59'; do
        # shellcheck disable=SC2086 # several words
        run --backend slurm --as alice --no-cache $mode
    done
    refute grep -q '^sacct ' commands
    run --backend slurm --as alice --capture taken --fit $FOUR_A100
    assert grep -q '^sacct ' commands
    assert grep -q '^query slurm.submissions' taken/index.txt
}

test_the_jobs_view_shows_likely_starts() {
    local likely
    likely=$("$CLUSTERSTAT" --demo --why 41 | grep -Eo 'likely (Sat )?[0-9:]+')
    screen_sample 80x24 slurm
    screen_keys 5
    await_match " 41 .* waiting +$likely "
    await_match ' 50 .* stuck +never '
}

test_keys_answer_while_accounting_hangs() {
    serve_slurm
    scheduler_stand_in sacct <<<true
    touch hang-sacct fail-details
    screen_open 80x24 --backend slurm --as alice --no-cache
    await updated
    screen_keys 5
    await_that test -s hung
    screen_keys a
    await "Everyone's jobs"
    rm hang-sacct
    await_match ' 41 .* likely '
    await_match ' 49 .* after 1 '
}

run_tests
