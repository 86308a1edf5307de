# shellcheck shell=bash
# The Slurm lab's configuration files.
# shellcheck disable=SC2154 # dir and the options of `up` are set by slurm-lab

write_identities() {
    local i
    grep -E '^(root|nobody|munge|slurm|mysql):' /etc/passwd >"$dir/etc/passwd"
    grep -E '^(root|nogroup|munge|slurm|mysql):' /etc/group >"$dir/etc/group"
    for i in "${!USERS[@]}"; do
        echo "${USERS[i]}:x:$((FIRST_UID + i)):$((FIRST_UID + i))::/tmp:/bin/sh" >>"$dir/etc/passwd"
        echo "${USERS[i]}:x:$((FIRST_UID + i)):" >>"$dir/etc/group"
    done
    echo "physics:x:$((FIRST_UID + 100)):bob" >>"$dir/etc/group"
    echo '127.0.0.1 localhost head' >"$dir/etc/hosts"
}

# node_line HOSTLIST COUNT SETTINGS...: a group of nodes, one port each.
node_line() {
    local ports=$next_port
    (($2 == 1)) || ports="[$next_port-$((next_port + $2 - 1))]"
    echo "NodeName=$1 NodeAddr=127.0.0.1 Port=$ports ${*:3}"
    next_port=$((next_port + $2))
}

# Of the added nodes a tenth have GPUs and a twentieth stay empty.
split_added_nodes() {
    local added=$((nodes - NAMED_NODES))
    gpu_nodes=$((added / 10)) spare_nodes=$((added / 20))
    cpu_nodes=$((added - gpu_nodes - spare_nodes))
}

write_slurm_conf() {
    local next_port=17001 backfill_interval=2 ml=ALL physics=ALL
    # Without slurmdbd, 22.05 starts no job in a partition that names accounts.
    ((accounting == 0)) || ml=ml physics=physics
    ((nodes == 0)) || backfill_interval=30
    cat <<END
ClusterName=lab
SlurmctldHost=head(127.0.0.1)
SlurmUser=root
StateSaveLocation=$STATE/ctld
SlurmdSpoolDir=$STATE/spool/%n
SlurmctldPidFile=$STATE/slurmctld.pid
SlurmdPidFile=$STATE/slurmd-%n.pid
SlurmctldLogFile=$dir/log/slurmctld.log
SlurmdLogFile=$dir/log/slurmd-%n.log
MailProg=/bin/true
RebootProgram=/bin/true
Epilog=/etc/slurm/epilog
ProctrackType=proctrack/pgid
MpiDefault=none
SlurmdParameters=config_overrides
SlurmdTimeout=0
ReturnToService=0
MaxJobCount=$((jobs + 10000))
MinJobAge=3600
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
DefMemPerCPU=2000
GresTypes=gpu,shard,scratch
Licenses=matlab:2
SchedulerParameters=bf_interval=$backfill_interval,bf_window=20160,bf_resolution=600,sched_interval=$backfill_interval
PriorityType=priority/multifactor
PriorityCalcPeriod=1
PriorityWeightAge=1000
PriorityWeightFairshare=10000
PriorityWeightJobSize=1000
PriorityWeightPartition=1000
PriorityWeightQOS=2000
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
SuspendProgram=/bin/true
ResumeProgram=/bin/true
SuspendTimeout=1
ResumeTimeout=65000
END
    ((accounting == 0)) || cat <<END
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=localhost
AccountingStorageEnforce=associations,limits,qos
AccountingStorageTRES=gres/gpu,gres/gpu:a100,gres/gpu:h100
END

    local std='Sockets=2 CoresPerSocket=16 ThreadsPerCore=1 RealMemory=192000'
    local smt='Sockets=2 CoresPerSocket=24 ThreadsPerCore=2 RealMemory=1536000'
    local big='Sockets=2 CoresPerSocket=32 ThreadsPerCore=1 RealMemory=512000'
    node_line 'c[001-024]' 24 "$std" Features=cascade,ib
    node_line 'hm[01-03]' 3 "$smt" Features=icelake,bigmem
    node_line hm04 1 "$smt" Features=icelake,bigmem CoreSpecCount=2 MemSpecLimit=16000
    node_line 'a100-[01-03]' 3 "$big" Features=milan Gres=gpu:a100:4
    node_line a100-04 1 "$big" Features=milan,mig Gres=gpu:a100:2,gpu:1g.10gb:7,gpu:3g.40gb:2
    node_line 'h100-[01-03]' 3 "$big" Features=genoa Gres=gpu:h100:8
    node_line viz01 1 "$std" Gres=gpu:2,shard:16,scratch:ssd:no_consume:4G
    node_line 'lab[01-04]' 4 "$std" Features=cascade
    node_line 'old[01-02]' 2 "$std" Features=broadwell
    node_line adm01 1 "$std"
    node_line eco01 1 "$std"
    node_line 'cloud[01-03]' 3 "$std" State=CLOUD
    cat <<END
PartitionName=DEFAULT PriorityTier=5 PreemptMode=OFF DefaultTime=1-0 MaxTime=3-0
PartitionName=batch Nodes=c[001-022] Default=YES
PartitionName=long Nodes=c[001-010] MaxTime=14-0 MaxNodes=2
PartitionName=oversub Nodes=c[023-024] OverSubscribe=FORCE:2 PreemptMode=REQUEUE
PartitionName=highmem Nodes=hm[01-04]
PartitionName=gpu Nodes=a100-[01-04],h100-[01-03]
PartitionName=gpu-h100-large-models-only Nodes=h100-[01-03] AllowAccounts=$ml
PartitionName=viz Nodes=viz01
PartitionName=condo Nodes=lab[01-04] PriorityTier=10 AllowGroups=physics AllowAccounts=$physics
PartitionName=scavenge Nodes=lab[01-04],hm[03-04] PriorityTier=1 PreemptMode=REQUEUE
PartitionName=legacy Nodes=old[01-02] State=DOWN
PartitionName=admin Nodes=adm01 Hidden=YES
PartitionName=cloud Nodes=eco01,cloud[01-03] SuspendTime=86400
END

    ((nodes > 0)) || return 0
    local shared="NodeAddr=127.0.0.1 Port=$next_port State=IDLE $big" cpu_list gpu_list spare_list
    split_added_nodes
    printf -v cpu_list 'n[00001-%05d]' "$cpu_nodes"
    printf -v gpu_list 'g[00001-%05d]' "$gpu_nodes"
    printf -v spare_list 's[00001-%05d]' "$spare_nodes"
    cat <<END
NodeName=$cpu_list $shared Features=milan,busy
NodeName=$gpu_list $shared Features=milan,busy Gres=gpu:a100:8
NodeName=$spare_list $shared Features=milan,spare
PartitionName=bulk Nodes=$cpu_list,$spare_list
PartitionName=bulk-long Nodes=$cpu_list MaxTime=14-0
PartitionName=bulk-gpu Nodes=$gpu_list
END
}

write_config() {
    local etc=$dir/etc/slurm cgroup=disabled release
    write_identities
    write_slurm_conf >"$etc/slurm.conf"

    # h100-03 reports one GPU too few, as a node with a failed card would.
    cat >"$etc/gres.conf" <<END
NodeName=a100-[01-03] Name=gpu Type=a100 File=$STATE/dev/gpu[0-1] Cores=0-31
NodeName=a100-[01-03] Name=gpu Type=a100 File=$STATE/dev/gpu[2-3] Cores=32-63
NodeName=a100-04 Name=gpu Type=a100 File=$STATE/dev/gpu[0-1] Cores=0-31
NodeName=a100-04 Name=gpu Type=1g.10gb File=$STATE/dev/gpu[2-8] Cores=32-63
NodeName=a100-04 Name=gpu Type=3g.40gb File=$STATE/dev/gpu[9-10] Cores=32-63
NodeName=h100-[01-02] Name=gpu Type=h100 File=$STATE/dev/gpu[0-7] Cores=0-63
NodeName=h100-03 Name=gpu Type=h100 File=$STATE/dev/gpu[0-6] Cores=0-63
NodeName=viz01 Name=gpu File=$STATE/dev/gpu[0-1]
NodeName=viz01 Name=shard Count=16
NodeName=viz01 Name=scratch Type=ssd Count=4G Flags=CountOnly
END

    # Older releases insist on a cgroup plugin; v1 touches nothing while unused.
    release=$(slurmctld -V)
    release=${release##* }
    ((${release%%.*} >= 24)) || cgroup=cgroup/v1
    echo "CgroupPlugin=$cgroup" >"$etc/cgroup.conf"

    # An epilog that never ends keeps c018 in COMPLETING.
    cat >"$etc/epilog" <<'END'
#!/bin/sh
[ "$SLURMD_NODENAME" != c018 ] || exec /bin/sleep infinity
END
    printf '#!/bin/sh\nexec /bin/sleep infinity\n' >"$etc/job"
    chmod 755 "$etc/epilog" "$etc/job"

    cat >"$etc/slurmdbd.conf" <<END
DbdHost=localhost
SlurmUser=root
PidFile=$STATE/slurmdbd.pid
LogFile=$dir/log/slurmdbd.log
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StorageUser=root
END
    chmod 600 "$etc/slurmdbd.conf"
}
