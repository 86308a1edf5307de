#!/usr/bin/env bash
# The last figures outlive a PBS server.
source "$(dirname "$0")/../support/check.sh"
source "$(dirname "$0")/../support/cache.sh"
source "$(dirname "$0")/../support/pbs.sh"

export SERVE=serve_pro

assert_figures_outlive() {
    run --json
    assert_fresh
    pass 600
    touch "$1"
    run --timeout 1 --json
    rm "$1"
    assert_stale "$2"
    assert_json .totals.cores.available 204
}

test_a_stopped_server() {
    assert_figures_outlive stopped 'Connection refused'
}

test_a_frozen_server() {
    assert_figures_outlive frozen 'timed out'
}

run_tests
