#!/usr/bin/env bash
# --anonymise on the labs, against a plain capture's names and the live verdicts.
source "$(dirname "$0")/../support/live.sh"
source "$(dirname "$0")/../support/anonymity.sh"

# try WHO ARG...
try() {
    local verdicts='[.verdict, .jobs[]?.verdict]' live
    rm -rf raw copy
    run_as "$1" --capture raw "${@:2}"
    run_as "$1" --capture copy --anonymise --json "${@:2}"
    assert_stderr_has 'It gives the same answers'
    live=$(json "$verdicts")
    assert_anonymous raw copy alice bob carol erin
    renamed_question copy
    run_command env -C copy "$CLUSTERSTAT" --from . --config clusterstat.yaml --json "${QUESTION[@]}"
    assert_json "$verdicts" "$live"
}

test_slurm() {
    shared_lab slurm
    try alice --why
}

# qmaster's verdict comes from a dry run there.
test_a_grid_engine_submit_host() {
    shared_lab sge
    printf '%s\n' '#$ -N test -q serial.q@node0* -l h_rt=1:0:0' true >job.sh
    try alice@login --check job.sh
    assert_json .verdict '"now"'
    try alice --why
}

run_tests
