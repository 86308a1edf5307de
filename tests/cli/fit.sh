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
    refused large.sh '4 MiB'
    : >empty.sh
    refused empty.sh 'it is empty'
}

run_tests
