#!/usr/bin/env bash
# --why on a Slurm lab: first the staged jobs, then new ones whose advice is carried out.
source "$(dirname "$0")/../support/live.sh"
own_lab slurm

# CASE OWNER VERDICT FIRST-BLOCKER, from the design's definitions and tests/lab/slurm/cases.sh.
# The job that Slurm puts down to Priority has no room either. Maintenance ends by itself.
TRUTH='Resources alice wait resources
Priority bob wait resources
multi-partition carol wait resources
pending-array erin wait resources
pending-het dave wait resources
Resources-gpu erin wait resources
Resources-memory dave wait resources
Dependency alice wait dependency
DependencyNeverSatisfied alice never dependency
JobHeldUser bob action hold
JobHeldAdmin bob action hold
BeginTime carol wait begin_time
ReqNodeNotAvail dave action hosts_closed
ReqNodeNotAvail-down dave action hosts_closed
ReqNodeNotAvail-maint dave wait reservation
overlaps-reservation alice wait reservation
Reservation erin wait reservation
PartitionDown alice action queue_closed
PartitionTimeLimit bob never impossible
PartitionNodeLimit carol never impossible
PartitionConfig carol never impossible
Licenses dave wait licence
QOSMaxJobsPerUserLimit alice wait limit
QOSMaxCpuPerUserLimit bob wait limit
QOSMaxGRESPerUser carol wait limit
QOSGrpCpuLimit erin wait limit
QOSMaxWallDurationPerJobLimit alice never limit
AssocGrpCpuLimit erin wait limit
AssocMaxJobsLimit erin wait limit
AssocGrpCPUMinutesLimit dave action limit
array erin wait array_limit'
ANSWERS='[.jobs[] | select(.verdict != "not_pending") | "\(.verdict) \(.blockers[0].kind)"] | unique[]'

id_of() {
    awk -v name="$1" '$1 == name { print $2 }' "$LAB/jobs.tsv"
}

submit() {
    in_lab alice sbatch --parsable -D /tmp -o /dev/null -t 30 "$@" /etc/slurm/job
}

has_state() {
    [[ $(in_lab root squeue -h -t all -j "$1" -o %T | sort -u) == "$2" ]]
}

test_every_staged_job_gets_its_true_verdict_and_first_blocker() {
    local name owner truth wrong=''
    assert_equal "$(in_lab root squeue -ah -t PD -o %j | sort -u)" "$(cut -d ' ' -f 1 <<<"$TRUTH" | sort)"
    while read -r name owner truth; do
        run_as "$owner" --json --why "$(id_of "$name")" </dev/null
        assert_status 0
        [[ $(json "$ANSWERS") == "$truth" ]] || wrong+="$name is $(json "$ANSWERS"), not $truth"$'\n'
    done <<<"$TRUTH"
    [[ -z $wrong ]] || fail "$wrong"
}

test_a_full_node_that_a_job_must_have_is_the_one_counted() {
    run_as carol --json --why "$(id_of multi-partition)"
    assert_json '.jobs[0] | [.blockers[0].have, (.closest | length)]' '[0, 1]'
}

test_one_component_is_not_promised_a_start() {
    run_as dave --json --why "$(id_of pending-het)"
    assert_json '[.jobs[].advice[]]' '[]'
}

test_without_an_id_all_of_the_viewers_waiting_jobs() {
    run_as dave --json --why
    assert_equal "$(in_lab root squeue -ah -t PD -u dave -o %i | sort)" "$(json '.jobs[].id' | sort)"
}

test_tasks_and_components() {
    local array
    array=$(id_of array)
    run_as erin --json --why "${array}_1" "${array}_4" "${array}_[4-20%3]" "$(id_of pending-het)+1"
    assert_status 0
    assert_json '[.jobs[].verdict]' '["not_pending", "wait", "wait", "wait"]'
    run_as erin --why "${array}_21"
    assert_status 1
}

test_running_finished_and_unknown_jobs() {
    local id
    run_as alice --why "$(id_of exclusive)"
    assert_stdout_has c005
    id=$(in_lab alice sbatch --parsable -D /tmp -o /dev/null -p viz --wrap 'exit 3')
    eventually 30 has_state "$id" FAILED
    run_as alice --json --why "$id"
    assert_status 0
    assert_json '.jobs[0] | [.verdict, (.summary | contains("exit status 3"))]' '["not_pending", true]'
    run_as alice --why 999999
    assert_status 1
}

test_a_chain_that_the_cache_has_not_seen_leads_to_the_held_job() {
    local held id
    held=$(id_of JobHeldAdmin)
    run_as alice --json
    id=$(submit -d "afterok:$(submit -d "afterany:$held")" -J $'x\n1~a~' --comment $'\nJobId=1')
    run_as alice --json --why "$id"
    assert_json '.jobs | length' 1
    assert_equal 'action dependency' "$(json "$ANSWERS")"
    assert_json ".jobs[0].blockers[0].text | test(\"\\\\b$held\\\\b\")"
}

test_excluded_nodes_and_a_single_node_count() {
    run_as alice --json --why "$(submit -p highmem -x 'hm[02-04]' --mem=1000G)"
    assert_equal 'wait resources' "$(json "$ANSWERS")"
    run_as alice --json --why "$(submit -p highmem -x 'hm[02-03]' -N1 -n90 --mem=1G)"
    assert_json '.jobs[0].blockers[0] | [.kind, .inferred // false]' '["resources", false]'
}

# advice_works WORD OPTION...: such a job gets a command with WORD, and each of its commands, on
# a job of its own, starts it.
advice_works() {
    local word=$1 id commands line command
    id=$(submit "${@:2}")
    run_as alice --no-cache --json --why "$id"
    commands=$(json '.jobs[0].advice[].command | values | join(" ")')
    [[ $commands == *"$word"* ]] || fail "no command with $word for ${*:2}"
    in_lab alice scancel "$id"
    while read -r line; do
        local twin
        twin=$(submit "${@:2}" </dev/null)
        read -ra command <<<"$(sed -E "s/(JobId=|release )$id/\1$twin/" <<<"$line")"
        has_state "$twin" PENDING </dev/null || fail "it does not wait: ${*:2}"
        in_lab alice "${command[@]}" </dev/null
        eventually 20 has_started "$twin" "$line" </dev/null
        in_lab alice scancel "$twin" </dev/null
        eventually 20 has_state "$twin" CANCELLED </dev/null
    done <<<"$commands"
}

has_started() {
    has_state "$1" RUNNING
}

test_advice_for_a_hold() { advice_works release --hold; }
test_advice_for_a_held_array() { advice_works release --hold --array=1-3; }
test_advice_for_a_begin_time() { advice_works StartTime= --begin=now+2days; }
test_advice_for_a_failed_dependency() { advice_works Dependency= -d "afterok:$(id_of failed)"; }
test_advice_for_a_time_over_the_limit() { advice_works TimeLimit= -t 5-0; }
test_advice_for_a_closed_partition() { advice_works Partition= -p legacy; }
test_advice_for_a_closed_host() { advice_works ReqNodeList= -w c014; }
test_advice_for_too_many_gpus() { advice_works Gres= -p gpu --gres=gpu:a100:4; }
test_advice_for_too_much_memory() { advice_works MinMemoryNode= -p highmem -w hm01 --mem=1000G; }
test_advice_for_too_many_cores() { advice_works NumTasks= -p viz -N1 -n64; }
test_advice_for_too_many_nodes() { advice_works NumNodes= -p long -N3; }

run_tests
