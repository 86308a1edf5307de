#!/usr/bin/env bash
# A Slurm lab that is changed, case by case, until its controller is gone.
source "$(dirname "$0")/../support/live.sh"
source "$(dirname "$0")/../cli/slurm-figures.sh"
own_lab slurm

# look ARG...: what alice sees now, whatever an earlier run in the case may have stored.
look() {
    local home
    home=$(home_of alice)
    rm -rf "$home/.cache" "${home:?}"/run/*
    run_as alice --json "$@"
}

assert_node() {
    assert_json ".nodes[] | select(.name == \"$1\") | $2" "$3"
}

is_running() {
    [[ $(in_lab root squeue -h -n "$1" -o %T) == RUNNING ]]
}

# start_job NAME OPTION...: as alice.
start_job() {
    in_lab alice sbatch -Q -D /tmp -o /dev/null -J "$@" /etc/slurm/job
    eventually 60 is_running "$1"
}

controller_id() {
    in_lab root cat /run/slurm-lab/slurmctld.pid
}

has_setting() {
    [[ $(in_lab root scontrol show config) =~ $1\ +=\ $2 ]]
}

set_private_data() {
    in_lab root sed -i -e "1i PrivateData=$1" -e '/^PrivateData=/d' /etc/slurm/slurm.conf
    in_lab root scontrol reconfigure
    eventually 30 has_setting PrivateData "$1"
}

test_reasons_and_comments_forge_nothing() {
    local body='CPUAlloc=0 CPUTot=99 RealMemory=9 AllocMem=0 State=IDLE Partitions=batch BootTime=1'
    eventually 60 slurm_lab_has_settled
    in_lab root scontrol update NodeName=c014 \
        Reason=$'x [eve@1] Comment=y\nNodeName=fake '"$body" \
        Comment=$'a\nNodeName=fake '"$body"$'\nNodeName=c022 '"$body"
    in_lab root scontrol update NodeName=c007 Comment='MemSpecLimit=192000 CoreSpecCount=9'
    look
    assert_json '.totals | [.nodes.total, .cores.total, .cores.available]' '[45, 1916, 853]'
    look --show-nodes
    assert_slurm_statuses eco01
    assert_node c014 '.detail | contains("x [eve@1] Comment=y")' true
    in_lab root scontrol update NodeName=c007,c014 Comment=
}

test_a_new_reservation_counts_at_once() {
    in_lab root scontrol create reservation Reservation='two words' Nodes=hm03 CoreCnt=4 \
        PartitionName=highmem Users=dave StartTime=now Duration=60
    look --show-nodes
    assert_node hm03 '[.status, .cores.available, .cores.blocked]' '["partial", 88, {"reserved": 8}]'
    in_lab root scontrol delete Reservation='two words'
}

test_a_node_kept_for_one_user_is_not_free() {
    start_job owner-only -p scavenge -w lab04 --exclusive=user
    look --show-nodes
    assert_node lab04 '[.status, .cores.available]' '["exclusive", 0]'
}

# Another job holds card 0 of a100-03, and leaves little memory.
test_a_job_reports_cards_that_do_not_start_at_0() {
    local id cards
    id=$(in_lab alice sbatch --parsable -p gpu -w a100-03 --gres=gpu:2 -n1 -c3 --mem=1G -t1 \
        -o "$SCRATCH/report" -e "$SCRATCH/errors" \
        --wrap "$CLUSTERSTAT --ranks 2 --json; echo \$? >$SCRATCH/status; exec sleep 60")
    eventually 60 test -s status
    cards=$(in_lab root scontrol -d show job "$id" | grep -oP 'IDX:\K[-,0-9]+')
    in_lab root scancel "$id"
    cards=$(in_lab root scontrol show hostnames "[$cards]" | jq -Rsc 'split("\n")[:-1]')
    run_command cat report
    assert_json '[.devices[].physical]' "$cards"
    assert_json '.physical_ids | length == 2 and all(. != "0")'
    assert_json '[.devices[].index]' '[0, 1]'
    assert_json '[.scheduler, .job_id, .gpus, .gpus_source, .cpus, .tasks]' \
        "[\"slurm\", \"$id\", 2, \"SLURM_JOB_GPUS\", 3, 1]"
    assert_equal 1 "$(<status)" "the exit status of --ranks 2"
    assert grep -q -e --ntasks=2 errors
}

test_an_exclusive_job_holds_the_gpus_that_it_did_not_ask_for() {
    local name
    for name in pending-het Priority Resources-gpu gpu-no-cores; do
        in_lab root scancel "$(awk -v name=$name '$1 == name { print $2 }' "$LAB/jobs.tsv")"
    done
    start_job whole-node -p gpu -w a100-02 --exclusive
    look --show-nodes
    assert_node a100-02 .gpus.used 4
    look --show-users
    assert_json '.users[] | select(.name == "alice").gpus' 4
}

test_private_jobs_and_reservations_make_nothing_free() {
    set_private_data jobs,reservations,usage
    look --show-jobs
    assert_json '[.jobs[].user] | unique' '["alice"]'
    assert_json '.warnings | any(contains("jobs are hidden"))'
    look --show-nodes
    assert_node c005 .status '"full"'
    assert_node c016 .status '"reserved"'
    assert_node c024 .cores.available 0
}

test_private_nodes_are_an_error_that_names_the_cause() {
    set_private_data nodes
    look
    assert_status 3
    assert_stderr_has PrivateData=nodes
    assert_stderr_has 'permission denied'
}

test_a_hung_controller_is_quoted() {
    local id
    id=$(controller_id)
    in_lab root kill -STOP "$id"
    look
    in_lab root kill -CONT "$id"
    assert_status 3
    assert_stderr_has 'Socket timed out'
}

test_a_dead_controller_is_quoted() {
    in_lab root kill -KILL "$(controller_id)"
    look
    assert_status 3
    assert_stderr_has 'Unable to contact slurm controller'
}

run_tests
