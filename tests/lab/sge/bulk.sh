# shellcheck shell=bash
# The queues and jobs on the nodes added by --hosts.

# add_bulk JOBS: two queues over the @bulk nodes, and the jobs to overfill them.
add_bulk() {
    local members batches batch i user request
    members=$(awk '/^bulk/ { printf "%s ", $1 }' "$ROOT/etc/nodes")
    [[ $members ]] || return 0
    hostgroup @bulk "$members"
    qconf -aattr hostgroup hostlist @bulk @allhosts
    queue bulk-short.q @bulk seq_no=100 slots=32 'pe_list=smp.pe orte.pe' \
        complex_values=bulk=true load_thresholds=NONE h_rt=12:00:00 initial_state=disabled
    queue bulk-long.q @bulk seq_no=100 slots=32 'pe_list=smp.pe orte.pe' \
        complex_values=bulk=true load_thresholds=NONE initial_state=disabled

    # Batches of twenty jobs. One qresub copies a batch, where a qsub for each job
    # would take minutes. Only one in twenty is parallel: those are slow to place.
    batches=$((($1 - JOB + 20 * ${#USERS[@]} - 1) / (20 * ${#USERS[@]})))
    ((batches > 0)) || { qmod -e 'bulk-*' >/dev/null; return; }
    sched_conf schedule_interval=1:0:0 flush_submit_sec=0
    for i in "${!USERS[@]}"; do
        user=${USERS[i]} request=(-pe smp.pe 32)
        ((i % 2)) || request=(-pe orte.pe 72)
        job "$user" bulk_wide -l bulk,h_vmem=2G,h_rt=200:00:00 "${request[@]}"
        batch=("$JOB")
        while ((${#batch[@]} < 20)); do
            job "$user" "bulk_${#batch[@]}" -l "bulk,h_vmem=2G,h_rt=$((JOB % 2 ? 8 : 200)):00:00"
            batch+=("$JOB")
        done
        repeat $((batches - 1)) as "$user" qresub "${batch[@]}" >/dev/null
    done
    echo "== bulk jobs submitted at $SECONDS s"
    qmod -e 'bulk-*' >/dev/null
    sched_conf schedule_interval=0:0:15 flush_submit_sec=1
    await 'the bulk nodes to fill' steady
}

# True once bulk jobs run and the number of pending jobs has stopped changing.
steady() {
    local before
    before=$(pending_ids | wc -l)
    sleep 10
    [[ $(pending_ids | wc -l) == "$before" ]] &&
        qstat -g c | awk '/^bulk/ { used += $3 } END { exit !used }'
}
