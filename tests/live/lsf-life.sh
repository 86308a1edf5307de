#!/usr/bin/env bash
# How jobs end on a live volclava. tests/lab/lsf_life.py has the jobs, and what must be said of them.
source "$(dirname "$0")/../support/live.sh"

test_each_job_gets_its_true_outcome() {
    [[ -n ${CLUSTERSTAT_VOLCLAVA-} ]] || skip "set CLUSTERSTAT_VOLCLAVA to the prefix of an installation of volclava"
    # A test's own TMPDIR is closed to the lab's users.
    run_command env TMPDIR=/tmp python3 -B "$SRCDIR/tests/lab/lsf-life-lab" "$CLUSTERSTAT"
    assert_status 0
}

run_tests
