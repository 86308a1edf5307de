# shellcheck shell=bash
# What became of the jobs of tests/lab/sge/lives.sh, for the live test and for its replay.

# job_is NAME FILTER JSON: asserts on that job in the last run's JSON.
job_is() { assert_json "[.jobs[] | select(.name == \"$1\")][0] | $2" "$3"; }

assert_recorded_endings() {
    local ending='[.outcome, .exit_code, .signal]'
    job_is align "$ending" '["completed", 0, null]'
    job_is exit3 "$ending" '["failed", 3, null]'
    job_is exit127 "$ending" '["failed", 127, null]'
    job_is segfault '[.outcome, .signal]' '["failed", 11]'
    job_is out_of_memory '[.outcome, .requested.memory]' '["out_of_memory", 157286400]'
    job_is timeout '[.outcome, .requested.seconds]' '["timeout", 4]'
    job_is queue_timeout '[.outcome, .requested.seconds]' '["timeout", 4]'
    job_is soft_timeout '[.outcome, .requested.seconds]' '["timeout", 3]'
    job_is cancelled '[.outcome, .signal]' '["failed", 9]' # qdel leaves no other mark
    job_is crashed '[.outcome, .exit_code, .used.cpu_seconds]' '["node_failure", null, null]'
    job_is requeued '[.outcome, .requeues]' '["completed", 1]'
    job_is sweep .tasks '{"completed": 5, "failed": 3}'
    job_is align '.requested | [.cores, .memory, .seconds]' '[4, 17179869184, 28800]'
}

assert_listed_jobs() {
    job_is running '[.state, .hosts, .requested.memory]' '["running", "old07", 2147483648]'
    job_is running '[.used.cpu_seconds > 0.3, .used.memory > 60e6]' '[true, true]'
    job_is running '.stdout == .stderr and (.stdout | endswith("/alice/logs/running-4.log"))' true
    job_is preempted '[.state, .outcome]' '["suspended", null]'
    job_is held '[.state, .why.verdict]' '["pending", "action"]'
    job_is no_directory '[.state, .outcome]' '["pending", null]'
}
