# shellcheck shell=bash
# The jobs, node states and reservations that the Slurm lab stages.
# shellcheck disable=SC2154 # dir and the options of `up` are set by slurm-lab

# job CASE USER SBATCH-OPTIONS...: submit a job and leave its id in $id.
job() {
    id=$(as "$2" sbatch --parsable -J "$1" -D /tmp -o /dev/null "${@:3}" /etc/slurm/job \
        2>>"$dir/log/sbatch.log") || die "case $1 was refused; see $dir/log/sbatch.log"
    printf '%s\t%s\n' "$1" "$id" >>"$dir/jobs.tsv"
}

all_started() { ! squeue -ah -t PD -o %r | grep -qv JobArrayTaskLimit; }
has_state() { [[ $(squeue -h -t all -j "$1" -o %T) == "$2" ]]; }
has_estimate() { [[ $(squeue -h -j "$1" -o %S) != N/A ]]; }
node_is() { [[ $(sinfo -h -n "$1" -O StateComplete:80) == *"$2"* ]]; }
has_reasons() { ! squeue -ah -t PD -o %r | grep -qx None; }

stage_running() {
    job mpi alice -w 'c[001-004]' -N4 --ntasks-per-node=32 -t 12:00:00
    first=$id
    job exclusive bob -w c005 -n1 --exclusive
    job all-memory carol -w c006 -n2 --mem=0
    job name-spaces dave -w c007 -J 'two  words JobId=7 '
    job name-pipes dave -w c007 -J 'a|b|c' --comment 'x|y Reason=z'
    job name-utf8 dave -w c007 -J 'résumé-分子-🧬'
    job name-newline dave -w c007 -J $'one\n999|second line'
    job name-escape dave -w c007 -J $'\e[31mred\e[0m\ttab\x1fus\xff'
    job array erin -w c008 -c2 --array=1-20%3
    job het alice -w c009 -n4 : -w c010 -n2 --mem=50G
    job uneven bob -p long -w 'c[009-010]' -N2 -n21 -t 10-0
    job license carol -w c008 -L matlab:2
    job on-draining alice -w c011 -n8
    job completing bob -w c018
    completing=$id
    job suspended carol -w c019 -n16 --mem=100G
    suspended=$id
    job on-rebooting dave -w c020 -n4
    job oversub-1 alice -p oversub -w c023 -n32 --mem=10G
    job oversub-2 bob -p oversub -w c023 -n32 --mem=10G
    job one-thread alice -p highmem -w hm01 -n1 --mem=800G
    job corespec bob -p highmem -w hm04 -n92 --mem=100G
    job gpu-full carol -p gpu -w a100-01 --gres=gpu:a100:4 -n16 --mem=200G
    job gpu-no-cores dave -p gpu -w a100-02 -n64 --mem=100G
    job gpu-no-memory erin -p gpu -w a100-03 --gres=gpu:1 -c4 --mem=450G
    job gpu-mig alice -p gpu -w a100-04 --gres=gpu:1g.10gb:3 -c4
    job gpu-per-job carol -p gpu-h100-large-models-only -A ml -w 'h100-[01-02]' -N2 --gpus=11 -n8
    job gpu-shard dave -p viz --gres=shard:3,scratch:ssd:1G
    job owner bob -p condo -A physics -w lab01 -n32
    job preemptible erin -p scavenge -w 'lab[02-03]' -N2 -n64
    job hidden root -p admin -n4
    job failed alice -w c008
    failed=$id
    ((accounting)) || return 0
    job uses-onejob alice -p highmem -w hm01 -q onejob
    job uses-fewcpus bob -p highmem -w hm01 -q fewcpus -n4
    job uses-fewgpus carol -p gpu -w a100-04 -q fewgpus --gres=gpu:1g.10gb:1
    job uses-pool dave -p highmem -w hm01 -q pool -n4
    job uses-course dave -p highmem -w hm01 -A section -n4
    job uses-trial erin -p highmem -w hm01 -A trial
}

stage_nodes() {
    scancel "$completing" "$failed"
    scontrol suspend "$suspended"
    scontrol update NodeName=c011 State=DRAIN Reason='kernel update'
    scontrol update NodeName=c012 State=DRAIN Reason='NHC: disk | State=bad [sdb]'
    # Set by hand, because SlurmdTimeout=0 stops the controller from doing it.
    scontrol update NodeName=c013 State=DOWN Reason='Not responding'
    scontrol update NodeName=c014 State=DOWN Reason='DIMM B2 replacement'
    scontrol update NodeName=c022 State=FAIL Reason='fan failing'
    scontrol update NodeName=eco01 State=POWER_DOWN
    scontrol reboot c020
    {
        scontrol create reservation Reservation=firmware Nodes=c015 Users=root \
            Flags=MAINT StartTime=now Duration=7-0
        scontrol create reservation Reservation=workshop Nodes=c016 Users=dave \
            StartTime=now Duration=7-0
        scontrol create reservation Reservation=some-cores Nodes=c024 CoreCnt=8 Users=dave \
            PartitionName=oversub StartTime=now Duration=7-0
        scontrol create reservation Reservation=tonight Nodes=hm02 Users=erin \
            StartTime=now+10hours Duration=1-0
    } >/dev/null
    await 'a cancelled job' has_state "$failed" CANCELLED
}

stage_pending() {
    job Resources alice -w c001,c017 -N2 --exclusive
    blocked=$id
    job Priority bob -p gpu --gres=gpu:a100:4 --nice=20000
    job multi-partition carol -p batch,long -w c003 -n32 --nice=20000
    job pending-array erin -w c004 -n8 --nice=20000 --array=1-9:2,100,200-230
    job pending-het dave -w c004 -n8 --nice=20000 : -p gpu --gres=gpu:a100:4 -w a100-01
    job Resources-gpu erin -p gpu --gres=gpu:a100:4 -c16 --mem=200G
    job Resources-memory dave -p highmem -w hm01 --mem=1000G
    job Dependency alice -d "afterok:$first"
    job DependencyNeverSatisfied alice -d "afterok:$failed"
    job JobHeldUser bob --hold
    job JobHeldAdmin bob --hold
    scontrol hold "$id"
    job BeginTime carol --begin=now+2days
    job ReqNodeNotAvail dave -p gpu -w h100-03
    job ReqNodeNotAvail-down dave -w c014
    job ReqNodeNotAvail-maint dave -w c015
    job overlaps-reservation alice -p highmem -w hm02 -t 2-0
    job Reservation erin -p highmem --reservation=tonight -t 1:00:00
    job PartitionDown alice -p legacy
    job PartitionTimeLimit bob -t 5-0
    job PartitionNodeLimit carol -p long -N3
    job PartitionConfig carol -p viz -N1 -n64
    job Licenses dave -p oversub -L matlab:1
    job powering-up erin -p cloud -w cloud01
    ((accounting)) || return 0
    job QOSMaxJobsPerUserLimit alice -p highmem -q onejob
    job QOSMaxCpuPerUserLimit bob -p highmem -q fewcpus -n2
    job QOSMaxGRESPerUser carol -p gpu -q fewgpus --gres=gpu:1
    job QOSGrpCpuLimit erin -p highmem -q pool -n2
    job QOSMaxWallDurationPerJobLimit alice -p highmem -q brief -t 2:00:00
    job AssocGrpCpuLimit erin -p highmem -A section -n2
    job AssocMaxJobsLimit erin -p highmem -A trial
    job AssocGrpCPUMinutesLimit dave -p highmem -A spent
}

populate() {
    local id first completing suspended failed blocked
    [[ -d $STATE ]] || die '_populate is internal'
    start_daemons
    say 'daemons up'
    stage_running
    PATIENCE=$((nodes ? 180 : 60)) await 'jobs to start' all_started
    stage_nodes
    if ((nodes > 0)); then
        split_added_nodes
        PATIENCE=300 await 'added nodes' responding
        stage_bulk running "$running" salloc -Q -D /tmp --no-shell --immediate=120
    fi
    stage_pending
    PATIENCE=180 await 'a backfill pass' has_estimate "$blocked"
    PATIENCE=180 await 'pending reasons' has_reasons
    await 'the reservations' node_is c015 maint
    await 'a node to switch off' node_is eco01 powered_down
    if ((jobs > running)); then
        # The controller skips its costly trial placement for a job that is over the
        # partition's time limit, and its scan of rival jobs for one not yet eligible.
        set_bulk_time_limit 1
        stage_bulk pending $((jobs - running)) sbatch -Q -D /tmp -o /dev/null \
            --begin=now+3 --export=NONE --wrap 'sleep infinity'
        set_bulk_time_limit 3-0
    fi
    say "ready: $(sinfo -ahN -o %N | sort -u | wc -l) visible nodes," \
        "$(squeue -ah -t R -o %i | wc -l) running and $(squeue -ah -t PD -o %i | wc -l) pending jobs"
}
