# shellcheck shell=bash
# A PBS whose jobs a case makes up, for what is the same on every scheduler. Source it after check.sh.
#
#     serve_lives                   its Nth answer about jobs' lives is polls/N, or else the last one
#     poll                          makes the next of those from standard input; "down" is an outage
#     job ID STATE [KEY=VALUE...]   prints a job of the caller's, whose log is ./log
#     ended ID STATUS [KEY=VALUE...]
#     hurried ARG...                like run, with hurry.c preloaded
source "$SRCDIR/tests/support/stand-ins.sh"
source "$SRCDIR/tests/support/pbs.sh"

cc -shared -fPIC -o "${check_root:?}/hurry.so" "$SRCDIR/tests/support/hurry.c" || exit

serve_lives() {
    serve_pro
    grep -q job_history_enable pbs/server || sed -i '1a\    job_history_enable = True' pbs/server
    mkdir polls
    touch polled pauses
    cp "$(type -P qstat)" pbs-qstat
    stand_in qstat <<EOF
cd '$SCRATCH'
[[ " \$* " == *' -t '* ]] || exec ./pbs-qstat "\$@"
echo "\$*" >>polled
answer=polls/\$(wc -l <polled)
[[ -e \$answer ]] || answer=polls/last
[[ \$(<\$answer) == down ]] && echo 'qstat: cannot connect to server head (errno=15010)' >&2 && exit 255
exec cat \$answer
EOF
}

poll() {
    local next=1
    while [[ -e polls/$next ]]; do ((next += 1)); done
    tee polls/last >"polls/$next"
}

job() {
    local pair
    local -A keys=([Job_Name]=align [Job_Owner]="$(id -un)@head" [job_state]=$2 [queue]=batch
        [ctime]='Fri Dec 25 19:00:00 2026' [Output_Path]=head:$SCRATCH/log [Join_Path]=oe
        [Keep_Files]=oed [jobdir]=/home/a [Resource_List.ncpus]=8 [Resource_List.mem]=16gb
        [Resource_List.walltime]=04:00:00)
    [[ $2 == Q ]] || keys+=([exec_host]='c01/0*8' [stime]='Fri Dec 25 19:12:00 2026' [run_count]=1
        [resources_used.walltime]=01:00:00 [resources_used.cput]=02:00:00 [resources_used.mem]=12gb)
    [[ $1 =~ \[([0-9]+)\] ]] && keys[array_index]=${BASH_REMATCH[1]}
    for pair in "${@:3}"; do
        keys[${pair%%=*}]=${pair#*=}
    done
    echo "Job Id: $1.head"
    for pair in "${!keys[@]}"; do
        echo "    $pair = ${keys[$pair]}"
    done
    echo
}

ended() {
    job "$1" F "Exit_status=$2" "obittime=$(date '+%a %b %e %T %Y')" "${@:3}"
}

hurried() {
    run_command "$(type -P env)" LD_PRELOAD="$check_root/hurry.so" \
        ASAN_OPTIONS="${ASAN_OPTIONS-}:verify_asan_link_order=0" "$CLUSTERSTAT" "$@"
}
