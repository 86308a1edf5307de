#!/usr/bin/env bash
# Jobs that really run and end in every way. tests/lab/slurm-life-lab has them, and their outcomes.
source "$(dirname "$0")/../support/live.sh"

test_each_job_gets_its_true_outcome_and_use() {
    python3 -B "$SRCDIR/tests/lab/slurm-life-lab" "$CLUSTERSTAT"
}

run_tests
