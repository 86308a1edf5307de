#!/usr/bin/env bash
# The harness and the runner can fail, and count rightly.
source "$(dirname "$0")/../support/check.sh"

# run_cases <<<CASES: runs a script of these cases, and one that passes, through the runner.
run_cases() {
    mkdir -p tests
    cp -R "$SRCDIR/tests/support" tests/
    {
        echo "source '$SCRATCH/tests/support/check.sh'"
        echo "test_passes() { run_command echo '{\"a\": 1}'; assert_json . '{ \"a\":1 }'; }"
        cat
        echo run_tests
    } >cases.sh
    run_command bash tests/support/run-tests.sh cases.sh
}

assert_totals() {
    assert_equal "$1" "$(tail -n 1 "$OUT")" "the totals line"
}

test_every_assertion_can_fail() {
    run_cases <<'EOF'
setup() { run_command sh -c 'echo "[1]"; echo oops >&2; exit 3'; }
test_a() { assert_status 0; }
test_b() { assert_stdout '[*]'; }
test_c() { assert_stderr oop; }
test_d() { assert_stdout_has oops; }
test_e() { assert_stderr_has 'o*s'; }
test_f() { assert_stdout_lacks 1; }
test_g() { assert_stderr_lacks oo; }
test_h() { assert_stdout_matches '^1'; }
test_i() { assert_stderr_matches 'x$'; }
test_j() { assert_json '.[0]' '"1"'; }
test_k() { assert_json '.[0] == 2'; }
test_l() { assert_json 'empty'; }
test_m() { assert false; }
test_n() { refute true; }
test_o() { false; true; }
test_p() { echo "$(fail inside)"; }
EOF
    assert_status 1
    assert_stdout_has 'expected: "1"'
    assert_totals "1 passed, 16 failed, 0 skipped"
}

test_a_skip_is_counted_and_is_no_failure() {
    run_cases <<<'test_skips() { require no-such-tool; false; }'
    assert_status 0
    assert_stdout_has "no-such-tool is not installed"
    assert_totals "1 passed, 0 failed, 1 skipped"
}

test_a_script_that_runs_no_case_fails() {
    run_cases <<<'exit 0'
    assert_status 1
    assert_totals "0 passed, 1 failed, 0 skipped"
}

run_tests
