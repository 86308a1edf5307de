#!/usr/bin/env bash
# Text is in each scheduler's own words, and what scripts read is not.
source "$(dirname "$0")/../support/check.sh"
source "$(dirname "$0")/../support/screen.sh"

TABLES=(--show-nodes --show-queues --show-gpus --show-jobs --show-users --show-reservations
    --show-limits --show-policy --show-history --show-waits --rank-queues)

# foreign_words SCHEDULER: a pattern for the words that its users do not say.
foreign_words() {
    case $1 in
    slurm) echo 'queues?|cores?|slots?|PEs?' ;;
    pbs) echo 'cores?|slots?|PEs?' ;;
    lsf) echo 'partitions?|PEs?' ;;
    sge) echo 'partitions?' ;;
    esac
}

# every_text SAMPLE: all that the reports say of it, errors and warnings too.
every_text() {
    local demo=("$CLUSTERSTAT" --demo="$1") mode spec node
    "${demo[@]}" --show-default
    "${demo[@]}" --doctor
    "${demo[@]}" --show-nodes --queue nothing
    for mode in "${TABLES[@]}"; do
        "${demo[@]}" "$mode"
        "${demo[@]}" "$mode" --columns help | cut -c 20- # without the keys
    done
    for spec in cores=1 cores=4000 cores=30,nodes=3,mem=100G,time=20d gpus=4,mem=1T \
        cores=2,queue=nothing cores=4,exclusive; do
        "${demo[@]}" --fit "$spec"
    done
    "${demo[@]}" --check - <<<$'#!/bin/sh\ntrue'
    "${demo[@]}" --why
    "${demo[@]}" --show-jobs --columns id --no-header | head -n 200 | xargs "${demo[@]}" --job
    "${demo[@]}" --show-history --columns id --no-header | xargs -r "${demo[@]}" --job
    for node in $("${demo[@]}" --json --show-nodes | jq -r '.nodes | unique_by(.status)[].name'); do
        "${demo[@]}" --node "$node"
    done
}

test_no_report_has_another_schedulers_words() {
    local sample foreign
    for sample in $("$CLUSTERSTAT" --demo=help); do
        foreign=$(foreign_words "${sample%%-*}")
        every_text "$sample" >said 2>&1 || true
        assert test "$(wc -l <said)" -gt 300
        # The totals lines, flags and the keys of a spec are the same everywhere. The PE column is
        # only shown on request. The rest are names that the samples' users chose.
        sed -E -e 's/^    Cores total:|--[a-z-]+|[a-z]+-cores|[a-z]+=|^PE +parallel environment$//g' \
            -e 's/^([0-9]+ .*)  (own_)?cores  /\1/' said >text
        assert_equal '' "$(grep -iE "(^|[^a-z])($foreign)([^a-z]|$)|\{[a-z]+\}" text || true)" \
            "the list of $sample's lines with a foreign word"
    done
}

test_a_column_is_found_by_its_key_and_by_its_title_in_any_words() {
    local columns
    for columns in name,cores.total,pending_slots partition,cpus,wait_cpus queue,cores,wait_slots; do
        run --demo=slurm --show-queues --columns "$columns"
        assert_stdout_matches '^PARTITION +CPUS +WAIT_CPUS$'
        run --demo=lsf --show-queues --columns "$columns"
        assert_stdout_matches '^QUEUE +CORES +WAIT_SLOTS$'
    done
}

test_what_scripts_read_stays_on_slurm() {
    run --demo=slurm --show-default --env 96c-1500G
    assert_stdout_matches '^    Cores total: [0-9]+, used: [0-9]+, available: [0-9]+ '
    run --demo=slurm --show-limits --json
    assert_json 'any(.limits[]; .resource == "cores")'
    run --demo=slurm --rank-queues --json
    assert_json 'all(.queues[]; .pending_unit | IN("jobs", "slots"))'
}

test_a_nodes_memory_reads_as_in_the_name_of_its_environment() {
    run --demo=slurm --show-nodes --env 96c-1500G --columns environment,memory.total
    assert_stdout_matches '^96c-1500G +1500G$'
}

test_a_name_that_holds_one_of_the_words_is_left_alone() {
    run --demo=slurm --fit 'cores=1,queue=queue-{core}s'
    assert_stdout_has 'there is no partition queue-{core}s'
}

test_a_terminal_gets_sentences_wrapped_and_commands_whole() {
    local command='--partition=batch --nodes=1 --ntasks=1 --cpus-per-task=8 --time=04:00:00'
    screen_open 60x40 --demo --fit queue=batch,cores=8,time=4h
    await 'submit with'
    await_exit 0
    assert grep -qxE -e " {20}$command *" <(screen_text -J)
}

test_a_wrapped_answer_has_the_words_of_a_piped_one() {
    run --demo --why 57
    assert grep -qE '.{100}' "$OUT"
    screen_open 60x40 --demo --why 57
    await ReqNodeNotAvail
    await_exit 0
    screen_text -J | sed 's/ *$//; /^\$/d' >shown
    assert_equal "$(tr -s ' \n' '\n' <"$OUT")" "$(tr -s ' \n' '\n' <shown)"
    refute grep -qE '.{61}' shown
    assert grep -qxE ' {11}\(Slurm.s estimate\)' shown
}

run_tests
