#!/usr/bin/env bash
# --why and --show-limits. In the Slurm sample alice's job 1 runs, 49 waits for it, 50 depends on a
# job that failed, and 59 is in a partition that is down.
source "$(dirname "$0")/../support/check.sh"

test_the_verdicts_are_told_apart() {
    run --demo=slurm --why 49,50 59 1 49 --json
    assert_status 0
    assert_json '[.jobs[] | [.id, .verdict, .blockers[0].kind]] | sort' \
        '[["1", "not_pending", null], ["49", "wait", "dependency"], ["50", "never", "dependency"],
          ["59", "action", "queue_closed"]]'
}

test_text_has_the_command_and_the_schedulers_reason() {
    run --demo=slurm --why 59
    assert_stdout_matches '^Job 59 '
    assert_stdout_has 'scontrol update JobId=59 Partition=batch'
    assert_stdout_matches '^  Slurm +PartitionDown$'
}

test_the_priority_follows_its_label_as_a_number() {
    run --demo=sge --why
    assert_stdout_matches '^  Priority 0\.[0-9]{5}$'
}

test_dropping_a_failed_dependency_comes_with_a_warning() {
    run --demo=slurm --why 50 --json
    assert_json '.jobs[0].advice | length > 0 and all(.text | contains("input from the other job may be missing"))'
}

test_an_unknown_id_does_not_hide_the_others() {
    run --demo=slurm --why 999999 59 --json
    assert_status 1
    assert_json '[[.jobs[].id], .unknown_ids]' '[["59"], ["999999"]]'
    assert_stderr_has 'no job 999999'
}

test_without_an_id_it_opens_with_a_count_by_cause() {
    run --demo=slurm --why
    assert_equal '7 jobs wait: 1 for other jobs, 1 for a quota, 1 for a reservation, 1 for room;
1 needs somebody to act; 2 can never run.' "$(head -n 2 "$OUT")"
    run --demo=slurm --why 41
    assert_stdout_lacks 'job waits'
    run --demo=slurm --job 41
    assert_stdout_lacks 'job waits'
}

test_the_count_agrees_with_the_summary_and_with_its_parts() {
    local sample user waiting opening
    for sample in slurm:alice slurm:erin sge:alice pbs:alice pbs:bob lsf:alice; do
        user=${sample#*:}
        run --demo="${sample%:*}" --as "$user" --json
        waiting=$(json .for_you.pending)
        run --demo="${sample%:*}" --as "$user" --why
        opening=$(sed '/\.$/q' "$OUT" | tr '\n' ' ')
        assert_equal "$waiting" "${opening%% *}" "the count of $sample"
        assert_equal "$waiting" $(($(grep -oE '[0-9]+' <<<"${opening#*:}" | paste -sd+)))
    done
}

test_waiting_for_gpus_is_no_sign_that_a_job_needs_none() {
    run --demo=slurm --why 47 --as erin
    assert_stdout_has 'is waiting for GPUs'
    assert_stdout_lacks 'GPU request'
}

# The sample's history has six align jobs of alice's that completed without a GPU.
test_past_jobs_of_its_name_that_had_no_gpu_are_such_a_sign() {
    cp -r "$SRCDIR/samples/slurm" lab
    sed -i '/^47~/ { s/~erin~/~alice~/; s/~Resources-gpu~/~align~/ }' lab/slurm.jobs.out
    sed -i '/^ *size /d' lab/index.txt
    run --from lab --why 47
    assert_stdout_matches '^  Hint +Your 6 past jobs of the name align .* drop its GPU request'
}

test_bad_ids_are_refused() {
    local id
    for id in abc -a '' ','; do
        run --demo=slurm --why -- "$id"
        assert_status 2
        assert_stdout ''
    done
    run --demo=slurm --why "$(seq 1001)"
    assert_stderr_has 'at most 1000'
}

test_without_an_id_every_sample_answers_for_the_viewers_waiting_jobs() {
    local sample waiting
    for sample in slurm slurm-26.05 sge sge-submit-host lsf lsf-volclava pbs; do
        run --demo="$sample" --show-jobs --json
        # shellcheck disable=SC2016 # $viewer is jq's
        waiting=$(json '.viewer as $viewer | any(.jobs[]; .user == $viewer and .state == "pending")')
        run --demo="$sample" --why --json
        assert_status 0
        assert_json '.jobs != []' "$waiting"
        assert_json '[.jobs[] | select(.verdict == "not_pending")]' '[]'
    done
}

test_without_details_the_job_list_stands_in() {
    cp -r "$SRCDIR/samples/lsf" capture
    chmod -R u+w capture
    sed -i 's/^query lsf.details$/query lsf.other/' capture/index.txt
    run --from capture --why --json
    assert_status 0
    assert_stderr_has 'rests on the job list'
    assert_json '.jobs != []' true
    assert_json '[.jobs[].advice[].command | values]' '[]'
}

# Job 44's eight tasks may spread, so c004 has to take only one.
test_a_named_node_lacks_what_the_job_needs_there() {
    run --demo --why 44
    assert_stdout_has 'it needs at least 1 CPU on c004, which has none free'
    assert_stdout_has 'c004  at least 1 CPU short'
}

test_an_explanation_does_not_depend_on_the_other_jobs_asked_about() {
    local sample id all facts='{verdict, summary, blockers, funnel}'
    for sample in slurm slurm-26.05; do
        run "--demo=$sample" --why --json
        all=$(json .jobs)
        for id in $(jq -r '.[].id | scan("^[0-9]+$")' <<<"$all"); do
            run "--demo=$sample" --why "$id" --json
            assert_json ".jobs[0] | $facts" "$(jq -c ".[] | select(.id == \"$id\") | $facts" <<<"$all")"
        done
    done
    # Of the three with room, hm01 is kept for job 48 and hm02 for a reservation.
    run --demo --why 65
    assert_stdout_has '3 with room > 1 free for long enough'
}

test_limits_have_their_room() {
    run --demo=slurm --show-limits --json
    assert_json '[.limits[] | select(.qos == ["onejob"]) | [.limit, .used, .left]]' '[[1, 1, 0]]'
    assert_json '[.limits[] | select(.resource == "time") | [.limit, .unit]]' '[[3600, "seconds"]]'
    assert_json '[.limits_hidden, .fair_share[].account]' '[false, "general"]'
    run --demo=sge --show-limits --queue gpu.q --no-header --columns resource
    assert_stdout GPUs
}

run_tests
