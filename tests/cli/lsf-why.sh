#!/usr/bin/env bash
# --why, --fit and --check on LSF. The verdicts are reasoned from each sample's tables and pending
# reasons.
source "$(dirname "$0")/../support/check.sh"
source "$(dirname "$0")/../support/lsf.sh"

volclava() {
    run --demo=lsf-volclava --json "$@"
}

live() {
    run --no-cache --json "$@"
}

assert_verdict() {
    assert_json '.jobs | map("\(.verdict) \(.blockers[0].kind)") | unique' "[\"$1\"]"
}

assert_advice() {
    assert_json "[.jobs[0].advice[].command // [] | join(\" \")] | any(. == \"$1\")"
}

# describe ID STATUS QUEUE FIELDS [LINE...]: a job as bjobs -UF prints it.
describe() {
    echo "Job <$1>, User <alice>, Project <default>, Status <$2>, Queue <$3>, Command <work>"
    echo "Fri Dec 25 08:00:00: Submitted from host <login01>, CWD <\$HOME>${4:+, $4};"
    printf '%s\n' "${@:5}" ''
}

# waiting QUEUE FIELDS REASON: asks why job 77 waits.
waiting() {
    describe 77 PEND "$1" "$2" ' PENDING REASONS:' " $3;" | lsf_answer 'bjobs -UF 77' 0
    live --why 77
    assert_status 0
}

# check LINE...: each is a directive.
check() {
    printf '#BSUB %s\n' "$@" >job.sh
    live --check job.sh
}

corpus() {
    CORPUS=$CLUSTERSTAT_CORPUS/lsf
    [[ -d $CORPUS ]] || skip "other sites' output is not here"
    serve_lsf lsf
}

setup() {
    export LSF_ENVDIR=$SCRATCH
    echo 'LSF_UNIT_FOR_LIMITS=MB' >lsf.conf
}

test_every_pending_job_of_volclava() {
    local id verdict kind
    while read -r id verdict kind _; do
        volclava --why "$id"
        assert_status 0
        assert_json '[.jobs[].id]' "[\"$id\"]"
        assert_verdict "$verdict $kind"
    done <<'EOF'
5[3] wait limit          user2 has the 2 slots that short allows one user
5[4] wait limit
5[5] wait limit
6[3] wait limit          user3 has the 2 slots of their row in busers
9 wait limit             its queue's one slot is taken
13 never impossible      900000 MB on hosts of 24102 MB
14 wait dependency       job 1 runs
15 wait begin_time
16 action hold
17 wait queue_closed     until its window opens
18 action queue_closed   by an administrator
19 never limit           10 slots, where node03 has 4 and node02 allows a user 4
21 action hosts_closed   node05 alone
22 never impossible      mem>900000
29 never limit           6 slots on node02, which allows a user 4
EOF
}

test_without_an_id_it_takes_the_viewers_pending_jobs() {
    volclava --why
    assert_json '[.jobs[].id | tonumber] | sort' '[9, 13, 16, 17, 19, 21, 22, 29]'
    run --demo=lsf --json --why
    assert_json '.jobs | map([.id, .verdict, .blockers[0].kind])' \
        '[["482627", "wait", "resources"], ["482738", "wait", "queue_closed"]]'
}

test_advice_is_bmod_or_bresume() {
    volclava --why 16
    assert_advice 'bresume 16'
    volclava --as user2 --why 15
    assert_json '.jobs[0].advice[0] | [.command, .submit[0]]' '[null, "-q"]' # its bmod -bn is broken
    volclava --why 21
    assert_advice 'bmod -mn 21'
    run --demo=lsf --json --why 482738
    assert_advice 'bmod -q normal 482738'
}

test_ids() {
    local id
    volclava --why 6
    assert_json '[.jobs[] | select(.verdict == "wait") | .id]' '["6[3]"]'
    run --demo=lsf-volclava --why 7
    assert_stdout_has node02
    volclava --why 99999
    assert_status 1
    for id in 0 '5[' '5[0]' '5[1-3]' 5.1 all; do
        volclava --why "$id"
        assert_status 2
    done
}

test_an_unknown_job_is_told_from_a_failure() {
    serve_lsf lsf
    lsf_answer 'bjobs -UF 77' 255 'Job <77> is not found' </dev/null
    live --why 77
    assert_status 1
    lsf_answer 'bjobs -UF 77' 255 'Connection refused by server' </dev/null
    live --why 77
    assert_status 3
    assert_stderr_has 'Connection refused'
}

test_how_jobs_ended() {
    serve_lsf lsf
    local at='Fri Dec 25 09:00:00:'
    {
        describe 1 DONE normal '' "$at Done successfully. The CPU time used is 1.0 seconds."
        describe 2 EXIT normal '' "$at Exited with exit code 3. The CPU time used is 1.0 seconds."
        describe 3 EXIT normal '' "$at Exited with exit code 130." \
            "$at Completed <exit>; TERM_MEMLIMIT: job killed after reaching LSF memory usage limit."
    } | lsf_answer 'bjobs -UF 1 2 3' 0
    live --why 1 2 3
    assert_json '[.jobs[].verdict] | unique' '["not_pending"]'
    assert_json '[.jobs[].summary | match("exit status .|out of memory").string]' \
        '["exit status 0", "exit status 3", "out of memory"]'
}

test_dependencies_are_followed() {
    serve_lsf lsf
    describe 76 PSUSP normal '' | lsf_answer 'bjobs -UF 76' 0
    waiting normal 'Dependency Condition <done(76)>' 'Job dependency condition not satisfied'
    assert_verdict 'action dependency'
    describe 76 EXIT normal '' | lsf_answer 'bjobs -UF 76' 0
    waiting normal 'Dependency Condition <done(76)>' 'Job dependency condition not satisfied'
    assert_verdict 'never dependency'
    waiting normal 'Dependency Condition <done("prep")>' \
        'Dependency condition invalid or never satisfied'
    assert_verdict 'never dependency'
}

test_reasons_show_what_the_figures_cannot() {
    serve_lsf lsf
    waiting normal '' 'Resource (slot) limit defined on user or user group has been reached'
    assert_verdict 'wait limit'
    waiting normal '' 'The job array has reached its running element limit'
    assert_verdict 'wait array_limit'
    waiting normal 'Requested Resources <select[ut<0.1]>' \
        "Job's resource requirements not satisfied: 3 hosts"
    assert_verdict 'unknown unknown'
}

test_a_spec_becomes_bsubs_options() {
    serve_lsf lsf
    live --fit cores=8,nodes=2,mem=4G,time=90m,queue=normal
    assert_json '.queues[0].submit | join(" ")' \
        '"-q normal -n 16 -W 1:30 -R rusage[mem=4096] span[ptile=8]"'
    live --fit gpus=h100:4,queue=gpu_h100
    assert_json '.queues[0] | [.verdict, .hosts, .submit[-1]]' \
        '["now", ["h100-02"], "num=4:j_exclusive=yes:gmodel=NVIDIAH10080GBHBM3"]'
    echo 'LSF_UNIT_FOR_LIMITS="GB"' >lsf.conf
    printf '\tRESOURCE_RESERVE_PER_TASK = Y\n' >>'lsf/bparams -a.out'
    live --fit cores=8,mem=16G,queue=normal
    assert_json '.queues[0].submit[-1]' '"rusage[mem=2] span[hosts=1]"'
}

test_quotas_that_cannot_be_read_leave_it_unknown() {
    serve_lsf lsf
    live --as alice --fit cores=8,queue=normal
    assert_json '.queues[0].verdict' '"now"'
    echo 'alice - 4 0 0 0 0 0 0' >>'lsf/busers all.out'
    live --as alice --fit cores=8,queue=normal
    assert_json '.queues[0] | [.verdict, .blockers[0].kind]' '["never", "limit"]'
    serve_lsf lsf
    echo 'INTERNAL RESOURCE LIMITS:' >lsf/blimits.out
    live --as alice --fit cores=8,queue=normal
    assert_json '.queues[0].verdict' '"unknown"'
}

test_directives() {
    local verdict directive
    serve_lsf lsf
    while read -r verdict directive; do
        check '-q short -J x' "$directive"
        assert_json '.queues | map(.verdict)' "[\"$verdict\"]"
    done <<'EOF'
now -n64 -R "span[hosts=1]" -W 60 # all of cpu03
never -n 65 -R "span[hosts=1]"
now -n 65
later -n 128 -R "span[ptile=64]"
never -W 1:01
later -m cpu01
now -m "cpu01 rack1+1"
unknown -R "select[ut < 0.1]"
unknown -R "rusage[matlab=1]"
unknown -app fluent
now -o out job01
unknown -o out job01 -n 2
now -R "rusage[mem=200GB]"
never -m cpu03 -R "rusage[mem=3TB]"
unknown -R "rusage[mem=3TB]" # two hosts that are down tell no size
unknown -m cpu02 -R "rusage[mem=1000]"
never -x
EOF
    for directive in '-n many' '-W 1:00:00' '-R span[hosts=1' '-zz' '-q' '-gpu num=x'; do
        check '-J x' "$directive"
        assert_status 2
        assert_stderr_has 'line 2'
    done
}

test_wrapped_details_of_other_sites() {
    corpus
    lsf_answer 'bjobs -l 24520' 0 <"$CORPUS/samu-2022-formats/bjobs_l.txt"
    live --why 24520
    assert_json '.jobs[0] | [.verdict, (.summary | contains("kilenc"))]' '["not_pending", true]'
    # 36 slots on one host, which only cpu03 and cpu04 have free; its queue is renamed to ours.
    sed 's/Gsx_normal/normal/' "$CORPUS/nscc-shenzhen/bjobs_l_pending.txt" |
        lsf_answer 'bjobs -l 9352294' 0
    live --why 9352294
    assert_json .jobs[0].scheduler_reason '"Job slot limit reached: 455 hosts"'
    assert_verdict 'wait resources'
    run --no-cache --why 9352294
    assert_stdout_has '36 cores'
}

test_reasons_of_other_sites() {
    corpus
    waiting normal '' "$(<"$CORPUS/bosch/bjobs_p_reasons.txt")"
    assert_verdict 'wait resources'
    waiting normal '' "$(<"$CORPUS/ibm-api-pr60/pend_reasons_grouped.txt")"
    assert_json '.jobs[0].scheduler_reason | split("; ") | length' 4
    assert_verdict 'unknown unknown'
}

run_tests
