#!/usr/bin/env bash
# Users, states and other names as people type them.
source "$(dirname "$0")/../support/check.sh"

# assert_same_json "ARG..." "ARG...": on the Slurm sample, whose viewer is alice.
assert_same_json() {
    local words answer
    read -ra words <<<"$1"
    run --demo --json "${words[@]}"
    assert_status 0
    assert_json '(.jobs // .nodes // .queues) | length > 0'
    answer=$(json .)
    read -ra words <<<"$2"
    run --demo --json "${words[@]}"
    assert_json . "$answer"
}

test_me_and_u_stand_for_user() {
    assert_same_json '--show-jobs --user alice' '--show-jobs --me'
    assert_same_json '--show-jobs --user alice' '--me'
    assert_same_json '--show-jobs --user bob,erin' '-u bob -uerin'
    assert_same_json '--show-nodes --as bob --user bob' '--show-nodes --as bob --me'
    assert_same_json '--show-jobs' '-u *'
    assert_same_json '--show-jobs' '-u all'
    assert_same_json '--show-jobs --queue gpu,viz' '--show-jobs -p gpu --partition=viz'
    run --demo --why -u all
    assert_status 2
    run --demo --show-queues --me
    assert_status 2
    assert_stderr_has '--me does not apply'
}

test_gres_is_a_key_of_a_spec() {
    run --demo --fit gres=gpu:a100:2,time=1h
    assert_status 0
    assert_stdout_has 'It would start now in gpu.'
    assert_stdout_has '--gres=gpu:a100:2'
}

test_why_explains_another_users_jobs() {
    assert_same_json '--why --as erin' '--why --user erin'
    assert_json '[.jobs[].id] | index("47") != null'
    assert_same_json '--why' '--why --me'
    run --demo --why -u erin,bob
    assert_status 2
    run --demo --why 47 -u erin
    assert_status 2
}

test_users_are_counted_by_the_jobs_that_pass_the_filter() {
    local filter sums environment
    run --demo --show-nodes --json
    environment=$(json '.nodes[] | select(.name == "a100-01").environment')
    for filter in --queue=gpu "--env=$environment"; do
        run --demo --show-jobs --json "$filter"
        sums=$(json '.jobs | group_by(.user) | map([.[0].user,
            (map(select(.state == "running").count) | add // 0),
            (map(select(.state == "pending").count) | add // 0)])')
        run --demo --show-users --json "$filter"
        assert_json '.users | length > 1'
        assert_json '[.users[] | [.name, .running, .pending]] | sort' "$sums"
    done
}

test_a_schedulers_state_selects_the_jobs_in_it() {
    local sample names states ids
    while read -r sample names states; do
        run "--demo=$sample" --show-jobs --json
        ids=$(json "[.jobs[] | select(.scheduler_state | test(\"^($states)\$\")).id]")
        assert test "$ids" != '[]'
        run "--demo=$sample" --show-jobs --json --status "$names"
        assert_json '[.jobs[].id]' "$ids"
    done <<'END'
slurm PENDING PENDING
slurm pd PENDING
slurm R RUNNING|CONFIGURING
slurm CG,Suspended COMPLETING|SUSPENDED
sge qw qw
sge EQW Eqw
sge hqw,R hqw|r
sge s s
sge S S
lsf PEND PEND
lsf psusp,RUN PSUSP|RUN
pbs q Q
pbs H,running H|R
END
}

test_other_states_are_mapped_only_where_they_mean_the_same() {
    assert_same_json '--show-nodes --status empty' '--show-nodes --status IDLE'
    assert_same_json '--show-queues --status paused' '--show-queues --status down'
    run --demo --show-history --status OOM,TIMEOUT,F
    assert_stderr_lacks 'no status'
    local words text
    while IFS='|' read -r words text; do
        read -ra words <<<"$words"
        run --demo "${words[@]}"
        assert_status 2
        assert_stderr_has "$text"
    done <<'END'
--show-nodes --status drain|try --status admin
--show-nodes --status mixed|try --status partial,memory
--show-jobs --status FAILED|--show-history
--show-jobs --status qw|statuses are running, pending
--show-jobs --status pendng|did you mean pending?
END
}

test_an_unknown_name_gets_the_nearest_or_the_valid_ones() {
    local status words text
    while IFS='|' read -r status words text; do
        read -ra words <<<"$words"
        run "${words[@]}"
        assert_status "$status"
        assert grep -qFe "$text" "$OUT" "$ERR"
    done <<'END'
2|--demo --show-jobs --queue hihgmem|did you mean highmem?
2|--demo --show-jobs --queue zzzzzzzz|the partitions are batch, long
2|--demo=sge --show-nodes --env @standrad|did you mean @standard?
2|--demo --show-jobs --sort -priorty|did you mean priority?
2|--demo --show-jobs --columns zzzzzzzz|the columns are id, user
1|--demo --node viz1|did you mean viz01?
1|--demo --node zzzzzzzz|the nodes are
0|--demo=lsf --rank-queues gpu_h100,gpu_shrot|did you mean gpu_short?
1|--demo --fit queue=zzzzzzzz|the partitions are batch, long
1|--demo --fit gpus=a1000:1|did you mean a100?
1|--demo --fit -p gpu --gres=gpu:zzzzzzzz:1|the GPU types are a100
1|--demo --fit -L matlb|did you mean matlab?
1|--demo --fit licence=zzzzzzzz|the licences are
1|--demo --fit --gres=gpus:1|did you mean gpu?
1|--demo --fit --gres=zzzzzzzz:1|the resources are
1|--demo=sge --fit licence=matlb|did you mean matlab?
2|--demo --fit pe=x|Slurm has no parallel environments
2|--demo=lsf --fit pe=x|LSF has no parallel environments
2|--demo=pbs --fit pe=x|has no parallel environments
1|--demo --fit -C icelak|did you mean icelake?
1|--demo --fit -A genral|did you mean general?
1|--demo --fit qos=norml|did you mean normal?
1|--demo --fit --reservation=tonigt|did you mean tonight?
1|--demo --fit -w viz1|did you mean viz01?
1|--demo=sge --fit -q shrot.q|did you mean short.q?
1|--demo=sge --fit -l h=gpu3|did you mean gpu03?
1|--demo=sge --fit -q gpu.q@@standrad|did you mean @standard?
1|--demo=sge --fit gpus=a100:1|no known GPU type 'a100'
0|--demo --why -u erni|did you mean erin?
1|--demo=sge --fit -pe smp 4|did you mean smp.pe?
1|--demo=lsf --fit -q gpu_h100 -gpu num=1:gmodel=zzzzzzzz|the models are
1|--demo=pbs --fit -q gpu -l select=1:host=g001|did you mean g01?
END
    run --demo --fit gpus=a100:9
    assert_stdout_lacks 'There is no'
    run --demo --fit licence=matlab:9999
    assert_stdout_lacks 'There is no licence'
    run --demo=lsf --fit gpus=h100:99
    assert_stdout_lacks 'There is no'
}

test_a_resource_with_an_option_of_its_own_is_neither_misspelt_nor_suggested() {
    run --demo --fit '--tmp=10G -t 10'
    assert_stdout_has 'can never run'
    assert_stdout_lacks 'There is no'
    cp -r "$SRCDIR/samples/slurm" disks
    chmod -R u+w disks
    sed -i 's/TmpDisk=0/TmpDisk=9/' disks/slurm.nodes.out
    run --from disks --fit '--tmp=9M -t 10'
    assert_status 0
    run --from disks --fit --gres=zzzzzzzz:1
    assert_stdout_has 'the resources are'
    assert_stdout_lacks TmpDisk
}

run_tests
