# shellcheck shell=bash
# Jobs that really run, and end in every way that Grid Engine can show. For `sge-lab admin`, in a lab
# started with --idle --nodes 'node%02g 1 1 8 16'. DIR/root/lives.tsv then has their names and numbers.

# script_job USER NAME SCRIPT [QSUB_OPTION...]: submit from the user's home, leaving the number in JOB.
script_job() {
    local home=$ROOT/home/$1
    printf '#!/bin/sh\n%s\n' "$3" >"$home/$2.sh"
    JOB=$(cd "$home" && HOME=$home as "$1" qsub -terse -w n -S /bin/sh -N "$2" "${@:4}" "$2.sh")
    JOB=${JOB%%.*}
    printf '%s\t%s\n' "$2" "$JOB" >>"$ROOT/lives.tsv"
}

has_started() { [[ -e $ROOT/home/alice/$1.started ]]; }

configure_for_lives() {
    simulate false
    global_conf load_report_time=00:00:02 \
        'reporting_params=accounting=true reporting=false flush_time=00:00:01'
    pe smp.pe "\$pe_slots"
    queue serial.q old07 slots=64 pe_list=smp.pe load_thresholds=NONE
    queue short.q old07 slots=4 load_thresholds=NONE h_rt=00:00:04 seq_no=1
    queue low.q old07 slots=1 load_thresholds=NONE seq_no=2
    queue high.q old07 slots=1 load_thresholds=NONE seq_no=3 subordinate_list=low.q=1
}

# As in a power cut, the execd, the shepherd and the job die at once. Then the node comes back.
crash_node() {
    local spool=$ROOT/spool/execd/old07
    kill -KILL "$(<"$spool/execd.pid")" "$(<"$spool/active_jobs/$1.1/pid")" \
        "-$(<"$spool/active_jobs/$1.1/job_pid")"
    await 'the execd to die' execd_gone
    "$BASH" "$SELF" _exec / root old07 sge_execd
}

# shellcheck disable=SC2016 # the jobs expand these
stage_lives() {
    local cancelled i queue=(-q serial.q)
    local hold='perl -e '\''vec($x, 60e6, 8) = 1; sleep $ARGV[0]'\'
    local spin='perl -e '\''1 while (times)[0] < 0.4'\'
    configure_for_lives
    install -d -o alice "$ROOT/home/alice/logs"

    script_job alice crashed 'touch crashed.started; sleep 600' "${queue[@]}" -r n
    await 'a job to start' has_started crashed
    crash_node "$JOB"

    script_job alice cancelled 'touch cancelled.started; sleep 600' "${queue[@]}"
    cancelled=$JOB
    script_job alice preempted 'touch preempted.started; sleep 600' -q low.q
    script_job alice running "echo step 1; $spin; $hold 600" "${queue[@]}" -cwd -j y \
        -o 'logs/$JOB_NAME-$JOB_ID.log' -l h_rt=1:00:00,h_vmem=1G -pe smp.pe 2
    script_job alice in_directory 'echo here; sleep 600' "${queue[@]}" -o logs -t 4
    script_job alice exit3 'echo bad input >&2; exit 3' "${queue[@]}"
    script_job alice exit127 no-such-command "${queue[@]}"
    script_job alice segfault 'kill -SEGV $$' "${queue[@]}"
    script_job alice out_of_memory "for i in 1 2 3 4; do $hold 60 & done; wait" "${queue[@]}" \
        -l h_vmem=150M,h_rt=600
    script_job alice timeout 'sleep 600' "${queue[@]}" -l h_rt=4
    script_job alice queue_timeout 'sleep 600' -q short.q
    script_job alice soft_timeout 'sleep 600' "${queue[@]}" -l s_rt=3
    script_job alice requeued '[ "$RESTARTED" = 1 ] || exit 99' "${queue[@]}"
    script_job alice sweep 'case $SGE_TASK_ID in 2 | 3 | 7) exit 1 ;; esac' "${queue[@]}" -t 1-8
    script_job alice no_directory true "${queue[@]}" -wd /no/such/directory
    script_job alice withdrawn true "${queue[@]}" -h
    qdel "$JOB"
    script_job alice held true "${queue[@]}" -h
    for i in 0 1 2 3 4 5; do
        script_job alice align "$spin; $hold $((5 + i))" "${queue[@]}" \
            -l h_rt=8:00:00,h_vmem=4G -pe smp.pe 4
    done
    script_job bob others true "${queue[@]}"

    await 'a job to start' has_started cancelled
    qdel "$cancelled"
    await 'a job to start' has_started preempted
    script_job bob urgent 'sleep 600' -q high.q
}
