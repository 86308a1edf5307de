#!/usr/bin/env bash
# PBS: why jobs wait, where requests fit, and #PBS lines.
source "$(dirname "$0")/../support/check.sh"
source "$(dirname "$0")/../support/stand-ins.sh"
source "$(dirname "$0")/../support/pbs.sh"

replay() {
    run --from "$SRCDIR/samples/pbs" --json "$@"
}

ask() {
    run --no-cache --json "$@"
}

# assert_cause VERDICT KIND ID..., from the way each job of the sample was set up.
assert_cause() {
    local id
    for id in "${@:3}"; do
        replay --why "$id"
        assert_status 0
        assert_json '.jobs | map([.id, .verdict, .blockers[0].kind])' "[[\"$id\", \"$1\", \"$2\"]]"
    done
}

assert_advice() {
    assert_json "[.jobs[0].advice[].command // [] | join(\" \")] | index(\"$1\") != null"
}

# assert_queue NAME VERDICT [OPTIONS]
assert_queue() {
    local queue=".queues[] | select(.name == \"$1\")"
    assert_json "$queue | .verdict" "\"$2\""
    [[ $# == 2 ]] || assert_equal "$3" "$(json "$queue | .submit | join(\" \")")"
}

script() {
    printf '%s\n' '#!/bin/sh' "${@/#/#PBS }" 'true' >job.sh
}

# finished ID ATTRIBUTE
finished() {
    printf '%s\n' "Job Id: $1.head" '    Job_Name = old' '    Job_Owner = alice@head' \
        '    job_state = F' '    queue = batch' "    $2" '' >>pbs/history
}

test_jobs_that_wait() {
    assert_cause wait resources 24 25 26 27 31 '46[]' 57 58
    assert_cause wait reservation 41 45 56
    assert_cause wait priority 55 59
    assert_cause wait limit 38 39
    assert_cause wait licence 40
    assert_cause wait dependency 34
    assert_cause wait begin_time 35
    assert_cause wait array_limit '9[]' '9[4]'
}

test_jobs_that_need_somebody() {
    assert_cause action hold 32 33
    assert_cause action queue_closed 36 37
    assert_cause action hosts_closed 43 44
}

test_jobs_that_can_never_run() {
    assert_cause never impossible 28 29 30 52 53 54 60
}

test_ids_as_users_write_them() {
    replay --why 24.head 9 '9[2].head.example.org'
    assert_json '.jobs | map([.id, .verdict])' \
        '[["24", "wait"], ["9[]", "wait"], ["9[2]", "not_pending"]]'
    assert_json '.jobs[0].scheduler_reason' '"Not Running: Insufficient amount of resource: ncpus"'
    assert_json '.jobs[0].start' '"2026-12-26T07:11:28Z"'
    local id
    for id in 99999 '9[11]' '24[]' 24.elsewhere; do
        replay --why "$id"
        assert_status 1
    done
    for id in '9[' 24. '24;ls' R2; do
        replay --why "$id"
        assert_status 2
    done
}

test_without_an_id_it_covers_the_viewers_jobs() {
    replay --why
    assert_json '.jobs | map(.id | tonumber) | sort' '[24, 26, 27, 30, 32, 34, 37, 41, 52, 53, 56]'
}

test_commands_do_not_grow_with_the_jobs() {
    serve_pro
    scheduler_stand_in qselect <<<"printf '%s.head\n' 7 24 32 34"
    ask --as alice --why
    assert_json '.jobs | map(.id) | sort' '["24", "32", "34"]'
    assert_equal 'qstat -x -f -w 7 24 32 34' "$(grep -e '-w .' commands)"
    sed -i '/job_history_enable/d' pbs/server
    : >commands
    ask --why 34.head 25
    assert_equal $'qstat -f -w 34 34[] 25 25[]\nqstat -f -w 7' "$(grep -e '-w .' commands)"
}

test_an_old_qstat_is_asked_for_all_jobs() {
    serve_torque
    touch old
    ask --why 110
    assert_json '.jobs[0] | [.verdict, .blockers[0].kind]' '["action", "hold"]'
}

test_a_chain_is_followed_to_the_held_job() {
    serve_pro
    edit_stanza pbs/jobs 'Job Id: 34.head' 's/afterok:7/afterok:33/'
    edit_stanza pbs/jobs 'Job Id: 33.head' 's/comment = .*/depend = afterany:32.head@head/'
    ask --why 34
    assert_json '.jobs[0] | [.verdict, .blockers[0].kind]' '["action", "dependency"]'
    assert_json '.jobs[0].blockers[0].text | test("32")'
}

test_finished_jobs_tell_how_they_ended() {
    serve_pro
    finished 1 'Exit_status = 3'
    finished 2 'Exit_status = -29'
    finished 3 'Exit_status = 271'
    finished 4 'depend = afternotok:3.head@head'
    ask --why 1 2 3 4
    assert_status 0
    assert_json '.jobs | map(.verdict) | unique' '["not_pending"]'
    assert_json '.jobs | map(.summary | match("status 3|time limit|signal 15|dependency").string)' \
        '["status 3", "time limit", "signal 15", "dependency"]'
}

test_a_capture_has_no_environment() {
    serve_pro
    edit_stanza pbs/jobs 'Job Id: 24.head' '/job_state/a\    Variable_List = TOKEN=sesame'
    run --capture kept --why 24
    assert grep -q 'Job Id: 24' kept/pbs.details.out
    refute grep -rq sesame kept
    run --from kept --why 25 --json
    assert_json '.jobs[0].verdict' '"wait"'
}

test_what_cannot_be_evaluated_is_unknown() {
    local change
    for change in 's/select = .*/select = 2:ncpus=1/; s/place = .*/place = vscatter/' \
        's/select = .*/select = 1:ncpus=1:Qlist=gpu/'; do
        serve_pro
        edit_stanza pbs/jobs 'Job Id: 52.head' "s/ncpus=64/ncpus=1/; $change"
        ask --why 52
        assert_json '.jobs[0].verdict' '"unknown"'
    done
}

test_advice_is_a_command() {
    replay --why 32
    assert_advice 'qrls 32'
    replay --as carol --why 35
    assert_advice 'qalter -a 202612251914 35'
    replay --why 27
    assert_advice 'qalter -l select=1:ncpus=4:mem=2gb:ngpus=2 27'
    replay --as carol --why 43
    assert_advice 'qalter -l select=1:ncpus=1:mem=2gb 43'
    replay --as carol --why 36
    assert_json '[.jobs[0].advice[].command[0]] | index("qmove") != null'
}

test_a_spec_becomes_chunks() {
    replay --fit cores=4,mem=16G,gpus=a100:2,time=2h
    assert_queue gpu now \
        '-q gpu -l select=1:ncpus=4:mem=16gb:ngpus=2:gpu_model=a100 -l walltime=02:00:00'
    replay --fit queue=batch,nodes=2,cores=32,time=1h,exclusive
    assert_queue batch now \
        '-q batch -l select=2:ncpus=32 -l place=scatter:exclhost -l walltime=01:00:00'
    # Its destinations' nodes have 32 cores, though others have more.
    replay --fit queue=submit,tasks=40,mem=8G,time=1h
    assert_queue submit now \
        '-q submit -l select=2:ncpus=20:mpiprocs=20:mem=8gb -l place=scatter -l walltime=01:00:00'
    replay --fit queue=batch,cores=33
    assert_queue batch never
    replay --fit queue=batch,licence=matlab
    assert_queue batch later
}

test_a_queues_defaults_fill_a_chunk() {
    serve_pro
    script '-q batch -l select=2'
    ask --check job.sh
    assert_queue batch now
    edit_stanza pbs/queues 'Queue: batch' '/queue_type/a\    default_chunk.ncpus = 64'
    ask --check job.sh
    assert_queue batch never
}

test_a_queue_may_have_a_default_gpu_type() {
    serve_pro
    edit_stanza pbs/queues 'Queue: gpu' '/queue_type/a\    default_chunk.gpu_model = a100'
    ask --fit queue=gpu,gpus=1,time=1h
    assert_queue gpu now
    # The resource before the type is not taken for it.
    script '-q gpu -l select=1:ngpus=1:arch=linux:gpu_model=a100'
    run --no-cache --check job.sh
    assert_stdout_has '1 a100, arch=linux'
    edit_stanza pbs/jobs 'Job Id: 27.head' 's/ngpus=3/&:gpu_model=a100/'
    ask --as alice --why 27
    assert_json '.jobs[0] | [.verdict, .blockers[0].kind]' '["wait", "resources"]'
}

test_a_job_may_override_the_default_gpu_type() {
    serve_pro
    edit_stanza pbs/queues 'Queue: gpu' '/queue_type/a\    default_chunk.gpu_model = a100'
    edit_stanza pbs/nodes g01 's/gpu_model = a100/gpu_model = h100/'
    # g01 has room, but is not among the nodes that the queue's default chooses.
    ask --fit queue=gpu,gpus=h100:1,time=1h
    assert_queue gpu unknown
}

test_a_default_gpu_type_may_be_one_of_several_on_a_node() {
    serve_pro
    edit_stanza pbs/queues 'Queue: gpu' '/queue_type/a\    default_chunk.gpu_model = a100'
    sed -i 's/gpu_model = a100/gpu_model = ampere,a100/' pbs/nodes
    ask --fit queue=gpu,gpus=1,time=1h
    assert_queue gpu now
}

test_a_gpu_type_may_be_a_number() {
    replay --fit queue=gpu,gpus=0:4
    assert_queue gpu never
}

test_a_queue_behind_a_route_takes_no_job_directly() {
    serve_pro
    edit_stanza pbs/queues 'Queue: batch' '/queue_type/a\    from_route_only = True'
    ask --fit cores=1,time=5h
    assert_queue submit now
    assert_json 'any(.queues[]; .name == "batch" and .verdict == "now")' false
}

test_pro_takes_the_first_of_a_repeated_resource() {
    script '-qbatch' '-l select=1:ncpus=64,walltime=1:00:00' '-l select=1:ncpus=1'
    replay --check job.sh
    assert_queue batch never
    assert_stdout_has 'select is given twice'
}

test_pro_converts_nodes_and_shares_out_memory() {
    script '-q batch -l nodes=2:ppn=32,mem=200gb,walltime=1:00:00'
    replay --check job.sh
    assert_queue batch now
    script '-q batch -l ncpus=32,mem=200gb'
    replay --check job.sh
    assert_queue batch never
}

test_a_request_past_any_maximum_is_refused() {
    serve_pro
    edit_stanza pbs/queues 'Queue: batch' 's/^    queue_type.*/&\n    resources_max.cput = 10:00:00/'
    sed -i 's/^    server_state.*/&\n    resources_max.vmem = 1gb/' pbs/server
    local case
    for case in cput=10:00:00,now cput=10:00:01,never vmem=1gb,now vmem=2gb,never; do
        script "-q batch -l ${case%,*}"
        ask --check job.sh
        assert_queue batch "${case#*,}"
    done
    assert_stdout_has 'the server has resources_max.vmem=1gb'
}

test_a_maximum_gives_its_figures() {
    serve_pro
    edit_stanza pbs/queues 'Queue: batch' '/resources_max/d; /queue_type/a\    resources_max.ncpus = 2\n    resources_max.walltime = 01:00:00'
    script '-q batch -l select=3:ncpus=1,walltime=30:00'
    ask --check job.sh
    assert_json '.queues[] | select(.name == "batch").blockers[0] | [.kind, .need, .have]' '["limit", 3, 2]'
    script '-q batch -l select=1:ncpus=1,walltime=2:00:00'
    ask --check job.sh
    assert_json '.queues[] | select(.name == "batch").blockers[0] | [.kind, .need, .have]' '["impossible", 7200, 3600]'
}

test_only_a_job_that_lacks_room_is_in_doubt_for_preemption() {
    serve_pro
    printf '%s\n' 'Queue: urgent' '    '{'queue_type = Execution','Priority = 150','enabled = True','started = True'} '' >>pbs/queues
    script '-q urgent -l select=1:ncpus=1,walltime=10:00'
    ask --check job.sh
    assert_queue urgent now
    script "-q urgent -l select=1:ncpus=1:host=c01,place=excl,walltime=10:00"
    ask --check job.sh
    assert_queue urgent unknown
    assert_stdout_has 'may let it preempt'
    edit_stanza pbs/queues 'Queue: urgent' 's/Priority = 150/Priority = 149/'
    ask --check job.sh
    assert_queue urgent later
}

test_owners_groups_are_looked_up_only_for_a_limit_and_without_their_details() {
    serve_pro
    stand_in getent <<'EOF'
touch asked
[[ $2 == passwd ]] && echo 'bob:x:7:70:Private Person:/private:/bin/sh' || echo 'physics:x:70:private'
EOF
    ask --show-jobs
    refute test -e asked
    edit_stanza pbs/queues 'Queue: batch' '/queue_type/a\    max_run = [g:PBS_GENERIC=9]'
    ask --show-jobs --capture kept
    assert_equal 'bob:70 physics:70' "$(cat kept/pbs.{users,groups}.out | xargs)"
}

test_a_bad_directive_is_named() {
    local line
    for line in '-l mem=lots' '-l walltime=4h' '-y' '-q' 'batch' '-l select=two' \
        '-l select=1 -l ncpus=2' '-l place=anywhere' '-l ncpus=1 # one core'; do
        script '-N fine' "$line"
        replay --check job.sh
        assert_status 2
        assert_stderr_has 'line 3'
    done
}

test_resources_are_checked_by_name_only_against_a_whole_list() {
    serve_pro
    printf '%s\n' 'Resource wd' '    type = boolean' '' 'Resource Qlist' '    type = string_array' '    flag = h' '' >listed
    stand_in qmgr <<<"cat '$PWD/listed'"
    script '-q batch -l wd,waltime=60'
    ask --check job.sh
    assert_status 2
    assert_stderr_has 'did you mean walltime?'
    sed -i '$d' listed
    ask --check job.sh
    assert_queue batch now
}

test_a_queues_unknown_setting_and_a_stopped_scheduler_weaken_now() {
    serve_pro
    script '-q batch -l select=1'
    edit_stanza pbs/queues 'Queue: batch' '/queue_type/a\    acl_host_enable = True'
    ask --check job.sh
    assert_queue batch unknown
    sed -i 's/scheduling = True/scheduling = False/' pbs/server
    ask --check job.sh
    assert_queue batch later
}

test_routes_may_be_nested_circular_or_lead_elsewhere() {
    serve_pro
    edit_stanza pbs/queues 'Queue: submit' 's/= short,batch/= parked/'
    edit_stanza pbs/queues 'Queue: parked' 's/= batch/= submit,short,far@away/; s/= False/= True/'
    script '-l walltime=1:00:00'
    ask --check job.sh
    assert_queue submit now
    assert_stdout_has 'It is routed to short.'
    script '-l walltime=9:00:00'
    ask --check job.sh
    assert_queue submit unknown
}

test_torque_has_its_own_words() {
    serve_torque
    ask --why 110.master
    assert_json '.jobs[0] | [.verdict, .blockers[0].kind]' '["action", "hold"]'
    ask --fit queue=gpu,cores=2,gpus=1,time=1h
    assert_equal '-q gpu -l nodes=1:ppn=2:gpus=1 -l walltime=01:00:00' \
        "$(json '.queues[0].submit | join(" ")')"
    edit_stanza pbs/queues 'Queue: batch' '/queue_type/a\    resources_max.mem = 64gb'
    script '-q batch -l nodes=1,mem=7.5gb'
    ask --check job.sh
    assert_stdout_lacks resources_max
    script '-q batch -t 1-4 -l nodes=1:ppn=1' '-l nodes=1:ppn=999 stray # a comment'
    ask --check job.sh
    assert_queue batch never
}

run_tests
