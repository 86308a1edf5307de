#!/usr/bin/env bash
# A long job list is parsed while its command still writes.
source "$(dirname "$0")/../support/check.sh"
source "$SRCDIR/tests/support/stand-ins.sh"

readonly MANY=6000 # jobs: some megabytes

# The stand-in stops in the middle of the job list, long enough for the first half to be taken.
pause_in() {
    local path
    path=$(PATH=$check_run_path type -P "$1")
    mv "$path" "$path.whole"
    stand_in "$1" <<EOF
'$path.whole' "\$@" >'$SCRATCH'/\$\$.out
half=\$((\$(wc -c <'$SCRATCH'/\$\$.out) / 2))
head -c \$half '$SCRATCH'/\$\$.out
if grep -q 900001 '$SCRATCH'/\$\$.out; then
    sleep 0.5
    [[ ! -e '$SCRATCH/break' ]] || { echo 'connection lost' >&2 && exit 1; }
fi
tail -c +\$((half + 1)) '$SCRATCH'/\$\$.out
EOF
}

# repeated TEXT: TEXT for each of the jobs, with its number for each {}.
repeated() {
    TEXT=$1 awk -v count=$MANY 'BEGIN {
        for (i = 1; i <= count; i++) {
            text = ENVIRON["TEXT"]
            gsub(/[{][}]/, 900000 + i, text)
            print text
        }
    }'
}

serve_long_slurm() {
    serve_slurm
    local row
    row=$(sed -n '1{s/^1~/{}~/; p}' lab/slurm.jobs.out)
    repeated "$row" >lab/slurm.jobs.out
    pause_in squeue
}

serve_long_sge() {
    serve_sge ''
    {
        printf '%s\n' "<?xml version='1.0'?>" '<job_info>' '<job_info>'
        repeated '<job_list state="pending"><JB_job_number>{}</JB_job_number>
            <JB_name>día{}</JB_name><JB_owner>bob</JB_owner><state>qw</state>
            <slots>3</slots></job_list>'
        printf '%s\n' '</job_info>' '</job_info>'
    } >submit-host/sge.jobs.out
    pause_in qstat
}

assert_every_job_once() {
    run --backend "$1" --show-jobs --json
    assert_status 0
    assert_json "[.jobs[].id | tonumber] | sort == [range(900001; 900001 + $MANY)]"
    assert_json '[.jobs[] | del(.id, .name)] | unique | length' 1
}

assert_half_a_list_is_no_list() {
    touch break
    run --backend "$1" --show-jobs
    assert_status 3
    assert_stdout ''
    assert_stderr_has 'connection lost'
}

test_slurm_has_every_job_once() {
    serve_long_slurm
    assert_every_job_once slurm
}

test_a_long_table_has_every_row_once() {
    serve_long_slurm
    run --backend slurm --show-jobs
    assert_equal "JOB $(seq -s ' ' 900001 $((900000 + MANY)))" "$(cut -d ' ' -f 1 "$OUT" | xargs)"
    run --backend slurm --show-jobs --no-header
    assert_equal $MANY "$(wc -l <"$OUT")"
}

test_grid_engine_has_every_job_once() {
    serve_long_sge
    assert_every_job_once sge
    assert_json 'all(.jobs[]; .name == "día" + .id)'
}

test_slurm_fails_half_way() {
    serve_long_slurm
    assert_half_a_list_is_no_list slurm
}

test_grid_engine_fails_half_way() {
    serve_long_sge
    assert_half_a_list_is_no_list sge
}

test_a_commands_own_complaint_comes_before_a_parsers() {
    serve_long_sge
    sed -i '9s/<slots>/<<slots>/' submit-host/sge.jobs.out
    assert_half_a_list_is_no_list sge
    rm break
    run --backend sge --show-jobs --no-cache
    assert_status 3
    assert_stderr_has 'line 9: not well-formed'
}

test_a_warning_names_the_line_in_the_whole_output() {
    serve_long_slurm
    echo 'a banner' >>lab/slurm.jobs.out
    run --backend slurm --show-users
    assert_stderr_has "line $((MANY + 1)): not a job's record"
}

test_the_doctor_counts_every_byte() {
    serve_long_slurm
    run --backend slurm --doctor --json
    assert_json '[.. | objects | select(.command? // "" | startswith("squeue")) | .bytes]' \
        "[$(wc -c <lab/slurm.jobs.out)]"
}

run_tests
