# shellcheck shell=bash
# The jobs that load the nodes added by --nodes.
# shellcheck disable=SC2154 # dir and the options of `up` are set by slurm-lab

# running_options INDEX, pending_options INDEX: one line of options for a job.
running_options() {
    local slot=$(($1 % (cpu_nodes + gpu_nodes)))
    if ((slot < cpu_nodes)); then
        printf -- '-J sim_%d -p bulk -w n%05d -c %d -t %d:00:00\n' \
            "$1" $((slot + 1)) $(($1 % 3 * 2 + 4)) $(($1 % 48 + 24))
    else
        printf -- '-J train_%d -p bulk-gpu -w g%05d -c 8 --gres=gpu:1 --mem=60G\n' \
            "$1" $((slot - cpu_nodes + 1))
    fi
}

# These need a whole node from a set in which every node has a job, so none starts.
pending_options() {
    if (($1 % 11)); then
        echo "-J sweep_$1 -p bulk -C busy --exclusive -t $(($1 % 48 + 1)):00:00"
    else
        echo "-J tune_$1 -p bulk-gpu --gres=gpu:8 -c 32 --mem=400G -t 24:00:00"
    fi
}

# stage_bulk running|pending COUNT COMMAND...: submit as all users side by side.
stage_bulk() {
    local user i pid pids=()
    for user in "${!USERS[@]}"; do
        for ((i = user; i < $2; i += ${#USERS[@]})); do
            "$1_options" "$i"
        done | as "${USERS[user]}" xargs -rL1 "${@:3}" >/dev/null 2>>"$dir/log/bulk.log" &
        pids+=($!)
    done
    for pid in "${pids[@]}"; do
        wait "$pid" || die "some $1 jobs were refused; see $dir/log/bulk.log"
    done
    say "$2 $1 jobs added"
}

set_bulk_time_limit() {
    scontrol update PartitionName=bulk "MaxTime=$1"
    scontrol update PartitionName=bulk-gpu "MaxTime=$1"
}
