#!/usr/bin/env bash
# --fit and --check. In the Slurm sample only a100-04 has two a100 free, and no node has 9999 cores.
source "$(dirname "$0")/../support/check.sh"

script() {
    printf '%s\n' '#!/bin/bash' '#SBATCH -p gpu --gres=gpu:a100:2' '#SBATCH -c 16 --mem=100G' "$@"
}

test_a_request_that_fits() {
    run --demo=slurm --fit cores=16,mem=100G gpus=a100:2 time=4h --json
    assert_status 0
    assert_json '.queues[0] | [.name, .verdict, .hosts]' '["gpu", "now", ["a100-04"]]'
    assert_json '.queues[0].submit | contains(["--partition=gpu", "--gres=gpu:a100:2"])' true
    assert_json '[.queues[1:][].verdict] | unique' '["never"]'
}

test_a_request_that_does_not() {
    run --demo=slurm --fit cores=9999
    assert_status 1
    assert_stdout_matches '^It can never run'
    run --demo=slurm --fit queue=bacth
    assert_status 1
    assert_stdout_has 'did you mean batch?'
}

test_the_best_two_are_shown_and_the_rest_folded_by_verdict() {
    run --demo=slurm --fit cores=4,time=1h
    assert_equal 2 "$(grep -c 'submit with' "$OUT")"
    assert_stdout_matches '^  batch +now +room on'
    assert_stdout_matches '^  Now .*scavenge \(as a guest\)'
    assert_stdout_matches '^  Later +cloud, legacy$'
    assert_stdout_has partition=NAME
    run --demo=slurm --fit gpus=4,time=1h
    assert_stdout_lacks ' never '
    assert_stdout_matches '^  Never +viz, batch,'
    assert_equal '' "$(grep -v 'submit with' "$OUT" | grep '.\{81\}' || true)" 'the long lines'
}

# highmem and scavenge have the largest nodes.
test_where_it_can_never_run_the_nearest_miss_gives_the_reason() {
    run --demo=slurm --fit cores=100
    assert_equal 1 "$(grep -c ' never  ' "$OUT")"
    assert_stdout_matches '^  highmem +never +.* is 96 CPUs$'
    run --demo=sge --fit cores=1,mem=400G
    assert_stdout_matches '^  highmem.q +never +.*ask for the resource highmem$'
}

test_queues_that_are_named_are_not_folded() {
    run --demo=slurm --fit gpus=4,partition=gpu,batch,long,viz
    assert_equal 3 "$(grep -c ' never  ' "$OUT")"
    assert_stdout_lacks '=NAME'
}

test_a_bad_spec_is_named_without_a_scheduler() {
    run --fit corse=4,mem=200
    assert_status 2
    assert_stderr_has 'did you mean cores?'
    assert_stderr_has 'write 200M or 200G'
}

test_a_script_gives_one_answer_however_it_is_saved() {
    script '#SBATCH -t 4:00:00' run >unix.sh
    run --demo=slurm --check unix.sh --json
    assert_status 0
    assert_json '[.queues[] | [.name, .hosts]]' '[["gpu", ["a100-04"]]]'
    local answer
    answer=$(json .queues)
    sed 's/$/\r/' unix.sh >dos.sh
    run --demo=slurm --check - --json <dos.sh
    assert_json .queues "$answer"
    assert_stdout_has 'DOS line ends'
}

test_a_script_is_judged_in_the_default_queue_and_others_are_advice() {
    printf '%s\n' '#!/bin/sh' '#SBATCH -t 10 --gres=gpu:1 --mem=4G' >job.sh
    run --demo=slurm --check job.sh --json
    assert_status 1
    assert_json '[.verdict, (.queues[] | select(.as_written).name)]' '["never", "batch"]'
    assert_json '[.queues[0].verdict, .advice[0].submit]' '["now", ["--partition=gpu"]]'
    assert_json 'keys_unsorted | index("verdict") < index("queues")'
    run --demo=slurm --check job.sh
    assert_stdout_matches '^It can never run in batch: '
    assert_stdout_matches '^  Try +in gpu, it would start now: submit with --partition=gpu$'
}

test_a_script_is_judged_under_the_default_qos_and_others_are_advice() {
    cp -r "$SRCDIR/samples/slurm" lab
    chmod -R u+w lab
    sed -i '/^  size /d' lab/index.txt
    # alice has used up the QOS onejob.
    sed -i -E '/\|alice\|/s/[^|]*$/onejob/' lab/slurm.members.out
    printf '%s\n' '#!/bin/sh' '#SBATCH -t 10 -p highmem' >job.sh
    run --from lab --check job.sh --json
    assert_status 1
    assert_json '[.verdict, .blockers[0].kind]' '["later", "limit"]'
    assert_json 'any(.advice[].text; test("^with QOS [a-z]+, it would start now"))'
    run --from lab --fit queue=highmem,time=10m --json
    assert_json '[.verdict, any(.queues[0].submit[]; startswith("--qos="))]' '["now", true]'
}

test_each_scheduler_has_its_own_place_for_a_script_that_names_no_queue() {
    echo true >job.sh
    local sample defaults
    for sample in lsf pbs; do
        run --demo=$sample --show-queues --columns name,default --json
        assert_json 'any(.queues[]; .default)'
        defaults=$(json '[.queues[] | select(.default).name]')
        run --demo=$sample --check job.sh --json
        assert_json '[.queues[] | select(.as_written).name]' "$defaults"
    done
    run --demo=sge --check job.sh --json
    assert_json 'all(.queues[]; .as_written) and .verdict == .queues[0].verdict'
}

test_ignored_directives_are_noted() {
    script run '#SBATCH -t 4:00:00' >late.sh
    run --demo=slurm --check late.sh
    assert_stdout_has 'Line 5: ignored, since directives end at the first command, on line 4.'
    assert_stdout_has backfill
}

refused() {
    run --demo=slurm --check "$1"
    assert_status 2
    assert_stderr_has "$2"
}

test_bad_files_are_named() {
    script '#SBATCH --time=soon' >bad.sh
    refused bad.sh 'bad.sh: line 4: '
    refused missing.sh 'missing.sh: No such file'
    printf '#\0!\0' >wide.sh
    refused wide.sh 'not a text file'
    head -c 5000000 /dev/zero | tr '\0' x >large.sh
    refused large.sh 'the 4M '
    : >empty.sh
    refused empty.sh 'it is empty'
}

run_tests
