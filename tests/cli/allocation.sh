#!/usr/bin/env bash
# --allocation: the sources of CPUs and memory.
source "$(dirname "$0")/../support/check.sh"
source "$(dirname "$0")/../support/in-job.sh"

test_a_pbs_job_to_the_digit() {
    serve_qstat 'mem = 16gb' 'ncpus = 8' 'select = 1:ncpus=8:mem=16gb'
    given NCPUS=8 PBS_JOBID=123456.pbsserver SECRET=x
    assert_cpus 8 NCPUS
    assert_stdout_has '"memory_gb": 17.18,'
    assert_json '[.memory_source, .memory_bytes, .scheduler, .job_id, .gpus, .tasks, .notes]' \
        '["qstat Resource_List.mem", 17179869184, "pbs", "123456.pbsserver", null, null, []]'
    assert_json .env '{"NCPUS": "8", "PBS_JOBID": "123456.pbsserver"}'
    NCPUS=8 PBS_JOBID=123456.pbsserver run --allocation
    assert_stdout 'PBS job 123456.pbsserver, on node1.example.org
  CPUs    8           NCPUS
  Memory  17.18 GB    qstat Resource_List.mem
  GPUs    -           unknown
  Tasks   -           unknown'
}

test_each_source_of_cpus_yields_to_those_before_it() {
    local row name value count
    printf '%s\n' 'node1 5 q@node1 UNDEFINED' 'node10 9 q UNDEFINED' 'node1.lan 7 r UNDEFINED' >hosts
    given
    assert_cpus 64 'machine (no limit found)'
    kernel_file /proc/self/status $'Cpus_allowed_list:\t0-11,20,22,62-127'
    given
    assert_cpus 16 'CPU affinity'
    serve_qstat 'ncpus = 15'
    export PBS_JOBID=1 CLUSTERSTAT_CPU_VARS='FIRST, SECOND'
    given
    assert_cpus 15 'qstat Resource_List.ncpus'
    kernel_file /proc/self/cgroup 0::/
    kernel_file /sys/fs/cgroup/cpu.max '1400000 100000'
    given
    assert_cpus 14 'cgroup cpu.max'
    for row in NSLOTS:13 PE_HOSTFILE:12:hosts LSB_DJOB_NUMPROC:11 \
        'LSB_MCPU_HOSTS:10:node1 4 node11 8 node1.lan 6 ' SLURM_CPUS_ON_NODE:9 \
        SLURM_CPUS_PER_TASK:8 PBS_NP:7 PBS_NUM_PPN:6 PBS_NCPUS:5 NCPUS:4 SECOND:3 FIRST:2 \
        CLUSTERSTAT_MAX_THREADS:500; do
        IFS=: read -r name count value <<<"$row"
        export "$name=${value:-$count}"
        given
        assert_json "[.cpus, .cpus_source, .notes, .env.$name]" \
            "[$count, \"$name\", [], \"${!name}\"]"
    done
}

test_each_source_of_memory_yields_to_those_before_it() {
    given
    assert_memory 274.88 'physical memory'
    export SGE_HGR_m_mem_free=2.000G
    given
    assert_memory 2.15 SGE_HGR_m_mem_free
    assert_note 'for each slot'
    export SLURM_MEM_PER_CPU=1000 SLURM_CPUS_ON_NODE=4
    given
    assert_memory 4.19 SLURM_MEM_PER_CPU
    export SLURM_MEM_PER_NODE=8192
    given
    assert_memory 8.59 SLURM_MEM_PER_NODE
    serve_qstat 'vmem = 1gw'
    export PBS_JOBID=1
    given
    assert_memory 8.59 'qstat Resource_List.vmem'
    kernel_file /proc/self/cgroup 0::/
    kernel_file /sys/fs/cgroup/memory.max 3000000000
    given
    assert_memory 3 'cgroup memory.max'
    export CLUSTERSTAT_MEMORY_VARS=UNSET,SITE SITE=100GB
    given
    assert_memory 107.37 SITE
    given CLUSTERSTAT_MEMORY_GB=1.5
    assert_memory 1.5 CLUSTERSTAT_MEMORY_GB
}

test_memory_for_each_cpu_or_gpu_counts_for_all_on_the_node() {
    local mib=$((1 << 20))
    given SLURM_MEM_PER_CPU=1000 SLURM_NTASKS=4 SLURM_CPUS_PER_TASK=2 SLURM_CPUS_ON_NODE=8
    assert_json '[.cpus, .memory_bytes]' "[2, $((8000 * mib))]"
    given SLURM_MEM_PER_CPU=1000 SLURM_CPUS_ON_NODE=8 CLUSTERSTAT_MAX_THREADS=100
    assert_json .memory_bytes $((8000 * mib))
    given SLURM_MEM_PER_CPU=1000 SLURM_CPUS_PER_TASK=2
    assert_json .memory_bytes $((2000 * mib))
    given SLURM_MEM_PER_GPU=1000 SLURM_GPUS_ON_NODE=3 SLURM_STEP_GPUS=1
    assert_json '[.memory_bytes, .memory_source]' "[$((3000 * mib)), \"SLURM_MEM_PER_GPU\"]"
    given SLURM_MEM_PER_GPU=1000 SLURM_JOB_GPUS=1,3
    assert_json .memory_bytes $((2000 * mib))
    given SLURM_MEM_PER_CPU=1000 SLURM_MEM_PER_GPU=1000
    assert_memory 274.88 'physical memory'
    serve_qstat 'nodes = 2:ppn=4' 'pmem = 1000mb'
    given PBS_JOBID=1
    assert_json '[.memory_bytes, .notes]' "[$((4000 * mib)), []]"
    serve_qstat 'select = 1:ncpus=4' 'pmem = 1000mb'
    given PBS_JOBID=1
    assert_memory 274.88 'physical memory'
}

test_only_the_override_gives_more_memory_than_the_machine_has() {
    local setting
    serve_qstat 'mem = 1tb'
    export CLUSTERSTAT_MEMORY_VARS=SITE
    for setting in SITE=1tb PBS_JOBID=1 SLURM_MEM_PER_NODE=300000 SGE_HGR_m_mem_free=300G; do
        given "$setting"
        assert_json .memory_gb 274.88
        assert_note "exceeds this machine's memory"
    done
    kernel_file /proc/self/cgroup 0::/
    kernel_file /sys/fs/cgroup/memory.max 300000000000
    given
    assert_memory 274.88 'cgroup memory.max'
    given CLUSTERSTAT_MEMORY_GB=300
    assert_memory 300 CLUSTERSTAT_MEMORY_GB
}

test_sizes_are_binary_bytes_or_words() {
    local row
    kernel_file /proc/meminfo "MemTotal: $((1 << 40)) kB"
    for row in 77:77 3b:3 2Kb:2048 1mb:1048576 1pb:$((1 << 50)) 3w:24 2KW:16384 1tw:$((8 << 40)); do
        given CLUSTERSTAT_MEMORY_VARS=SITE "SITE=${row%:*}"
        assert_json .memory_bytes "${row#*:}"
    done
}

test_useless_values_are_passed_over_with_a_note() {
    local value
    for value in '' 0 -4 8x 99999999999999999999; do
        given "NCPUS=$value" "CLUSTERSTAT_MEMORY_GB=$value" "SLURM_MEM_PER_NODE=$value" \
            "SGE_HGR_m_mem_free=$value" "LSB_MCPU_HOSTS=node1 $value" NSLOTS=3
        assert_json '[.cpus, .memory_source, (.notes | length)]' '[3, "physical memory", 5]'
    done
    given 'LSB_MCPU_HOSTS=other 4' PE_HOSTFILE=missing NSLOTS=96
    assert_cpus 96 NSLOTS
    assert_note 'LSB_MCPU_HOSTS is passed over'
    assert_note 'PE_HOSTFILE is passed over'
    assert_note 'job-wide total'
    given SLURM_CPUS_ON_NODE=2000000000 SLURM_MEM_PER_CPU=2000000000
    assert_memory 274.88 'physical memory'
}

test_the_node_file_is_shown_and_never_counted() {
    echo node1 >nodes
    given PBS_NODEFILE=nodes
    assert_json '[.cpus, .env]' '[64, {"PBS_NODEFILE": "nodes"}]'
}

test_jobs_are_recognised_in_order() {
    local row
    export CLUSTERSTAT_QSTAT=0 JOB_ID=4
    given
    assert_json '[.scheduler, .job_id]' '[null, null]'
    for row in sge:SGE_ROOT=4 pbs:PBS_JOBID=3 lsf:LSB_JOBID=2 slurm:SLURM_JOB_ID=1; do
        export "${row#*:}"
        given
        assert_json '[.scheduler, .job_id]' "[\"${row%:*}\", \"${row#*=}\"]"
    done
}

test_cgroup_2_keeps_the_lowest_of_all_levels() {
    local top=/sys/fs/cgroup
    kernel_file /proc/self/cgroup 0::/jobs/job:1/step/task
    kernel_file $top/jobs/cpu.max '800000 100000'
    kernel_file $top/jobs/job:1/cpu.max '250000 100000'
    kernel_file $top/jobs/job:1/step/task/cpu.max 'max 100000'
    kernel_file $top/jobs/other/cpu.max '100000 100000'
    kernel_file $top/jobs/memory.max 4000000000
    kernel_file $top/jobs/job:1/memory.max 9000000000
    kernel_file $top/jobs/job:1/step/memory.max max
    given
    assert_cpus 3 'cgroup cpu.max'
    assert_memory 4 'cgroup memory.max'
    assert_json .notes '[]'
    kernel_file $top/jobs/job:1/cpu.max '250000 0'
    given
    assert_cpus 8 'cgroup cpu.max'
    assert_note 'cpu.max is passed over'
}

test_cgroup_1_and_a_mix_of_both() {
    local top=/sys/fs/cgroup
    kernel_file /proc/self/cgroup 5:cpuset:/other 4:cpuacct,cpu:/job/step 3:memory:/job 0::/job
    kernel_file /proc/self/mountinfo "1 0 0:1 / $top/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct" \
        '2 0 0:2 / /cgroup/my\040memory rw shared:9 - cgroup cgroup rw,memory' \
        "3 0 0:3 / $top/unified rw - cgroup2 cgroup2 rw"
    kernel_file $top/cpu,cpuacct/job/step/cpu.cfs_quota_us -1
    kernel_file '/cgroup/my memory/memory.limit_in_bytes' 9223372036854771712
    given
    assert_json '[.cpus, .memory_source, .notes]' '[64, "physical memory", []]'
    kernel_file $top/cpu,cpuacct/job/cpu.cfs_quota_us 200000
    kernel_file $top/cpu,cpuacct/job/cpu.cfs_period_us 50000
    kernel_file '/cgroup/my memory/job/memory.limit_in_bytes' 2147483648
    given
    assert_cpus 4 'cgroup cpu.cfs_quota_us'
    assert_memory 2.15 'cgroup memory.limit_in_bytes'
    kernel_file $top/unified/job/memory.max 1000000000
    given
    assert_memory 1 'cgroup memory.max'
}

test_a_container_mounts_only_the_tail_of_the_path() {
    kernel_file /proc/self/cgroup 3:memory:/docker/abc/inner
    kernel_file /sys/fs/cgroup/memory/memory.limit_in_bytes 5000000000
    kernel_file /sys/fs/cgroup/memory/inner/memory.limit_in_bytes 2000000000
    given
    assert_memory 5 'cgroup memory.limit_in_bytes'
    kernel_file /proc/self/mountinfo \
        '1 0 0:1 /docker/abc /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory'
    given
    assert_memory 2 'cgroup memory.limit_in_bytes'
}

test_qstat_runs_once_and_only_when_needed() {
    local id
    serve_qstat 'mem = 1gb' 'vmem = 2gb' 'ncpus = 2'
    given
    given PBS_JOBID=1 CLUSTERSTAT_QSTAT=0
    given PBS_JOBID=1 NCPUS=1 CLUSTERSTAT_MEMORY_GB=1
    for id in '' -x '1 2' '1;2' "$(printf '1%.0s' {1..256})"; do
        given "PBS_JOBID=$id"
        assert_note 'not a job id'
    done
    given 'PBS_JOBID=7[3].head-1@a_b'
    assert_cpus 2 'qstat Resource_List.ncpus'
    assert_memory 1.07 'qstat Resource_List.mem'
    assert_equal '-f 7[3].head-1@a_b' "$(<commands)"
}

test_qstat_gives_cpus_in_four_ways() {
    export PBS_JOBID=1
    serve_qstat $'select = 1:mem=16gb:nc\n\tpus=8+1:ncpus=2' 'procs = 3'
    given
    assert_cpus 8 'qstat Resource_List.select'
    serve_qstat 'nodes = 2:ppn=4' 'procs = 3'
    given
    assert_cpus 4 'qstat Resource_List.nodes'
    serve_qstat 'procs = 3'
    given
    assert_cpus 3 'qstat Resource_List.procs'
    serve_qstat 'ncpus = 96' 'mem = 200gb' 'select = 2:ncpus=48:mem=100gb'
    given
    assert_cpus 64 'qstat Resource_List.ncpus'
    assert_memory 214.75 'qstat Resource_List.mem'
    assert_json .threads 48
    assert_note 'sum of 2 chunks; set CLUSTERSTAT_MEMORY_GB'
    given NCPUS=1
    assert_note 'chunk has 48 CPUs'
}

test_the_memory_of_several_procs_is_the_whole_jobs() {
    serve_qstat 'procs = 128' 'mem = 128gb'
    given PBS_JOBID=1
    assert_memory 137.44 'qstat Resource_List.mem'
    assert_note 'several hosts; set CLUSTERSTAT_MEMORY_GB'
    serve_qstat 'procs = 1' 'mem = 4gb'
    given PBS_JOBID=1
    assert_json .notes '[]'
}

test_a_missing_failing_or_hung_qstat_is_no_error() {
    local script
    export PBS_JOBID=1 SLURM_MEM_PER_NODE=1024
    given
    assert_memory 1.07 SLURM_MEM_PER_NODE
    for script in 'exit 153' 'echo nonsense' true 'exec sleep 60'; do
        stand_in qstat <<<"$script"
        run --allocation --json --timeout 0.3
        assert_status 0
        assert_stderr ''
        assert_json '[.cpus, .memory_gb]' '[64, 1.07]'
    done
}

test_it_needs_no_configuration_and_writes_no_cache() {
    echo '{[' >broken.yaml
    CLUSTERSTAT_CONFIG=broken.yaml run --allocation
    assert_status 0
    assert_stdout_has 'Not in a job'
    assert_stdout_matches 'CLUSTERSTAT_MAX_THREADS.*CLUSTERSTAT_CPU_VARS'
    assert_stdout_matches 'CLUSTERSTAT_MEMORY_GB.*CLUSTERSTAT_MEMORY_VARS'
    assert_equal '' "$(find "$HOME" "$XDG_RUNTIME_DIR" "$TMPDIR" -mindepth 1)"
}

test_the_real_machine_is_read_and_an_unreadable_one_is_unknown() {
    given CLUSTERSTAT_SYSROOT= "NCPUS=$(getconf _NPROCESSORS_ONLN)"
    assert_json '[.host, .notes, .memory_bytes > 0]' "[\"$(uname -n)\", [], true]"
    given CLUSTERSTAT_SYSROOT= NCPUS=$(($(getconf _NPROCESSORS_ONLN) + 1))
    assert_note "exceeds this machine's"
    given CLUSTERSTAT_SYSROOT=nowhere
    assert_json '[.cpus, .cpus_source, .memory_gb, .threads]' '[null, null, null, 1]'
}

test_the_environment_cannot_control_the_terminal() {
    export SLURM_JOB_ID=$'1\e[2J' NCPUS=$'\e]0;x\a' CUDA_VISIBLE_DEVICES=$'GPU-\e[1m\xff' \
        CLUSTERSTAT_CPU_VARS=$'A\e\xff'
    run_command env $'A\e\xff=2' "$CLUSTERSTAT" --allocation
    assert_stdout_has 'job 1?[2J'
    assert_stdout_lacks $'\e'
    given $'A\e\xff=2'
    assert_json '.env["A\u001b\ufffd"]' '"2"'
}

run_tests
