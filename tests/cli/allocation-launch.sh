#!/usr/bin/env bash
# --allocation: what a job script needs to launch its program. GPUs, --ranks and --export.
source "$(dirname "$0")/../support/check.sh"
source "$(dirname "$0")/../support/in-job.sh"

# assert_gpus COUNT SOURCE DEVICES, each device as index/token/physical
assert_gpus() {
    assert_equal "$*" \
        "$(json '[.gpus, .gpus_source, (.devices[]? | "\(.index)/\(.token)/\(.physical)")] | join(" ")')"
}

# assert_threads N WARNING NAME=VALUE...
assert_threads() {
    run_command env "${@:3}" "$CLUSTERSTAT" --allocation --export
    assert_status 0
    assert_stdout_matches "^export OMP_NUM_THREADS=$1\$"
    refute grep -vxE "export [A-Z_]+_THREADS=$1" "$OUT"
    if [[ $2 ]]; then assert_stderr_has "$2"; else assert_stderr ''; fi
}

test_slurm_keeps_the_two_numberings_apart() {
    export SLURM_JOB_ID=1
    given SLURM_JOB_GPUS=1,3 CUDA_VISIBLE_DEVICES=0,1
    assert_gpus 2 SLURM_JOB_GPUS 0/0/1 1/1/3
    given SLURM_JOB_GPUS=1,3 SLURM_STEP_GPUS=3 CUDA_VISIBLE_DEVICES=3
    assert_gpus 1 SLURM_STEP_GPUS 0/3/3
    given SLURM_GPUS_ON_NODE=2
    assert_gpus 2 SLURM_GPUS_ON_NODE
    SLURM_JOB_GPUS=1 CUDA_VISIBLE_DEVICES=0 run --allocation
    assert_stdout_has "the job's device 0 (listed as 0) is physical card 1"
    assert_stdout_lacks CUDA_VISIBLE_DEVICES
}

test_only_a_job_that_hides_its_gpus_is_told_to_drop_them() {
    export SLURM_JOB_ID=1
    given SLURM_JOB_GPUS=1 CUDA_VISIBLE_DEVICES=
    assert_note 'CPU-only work should drop'
    given SLURM_JOB_GPUS=1 CUDA_VISIBLE_DEVICES=0
    assert_stdout_lacks 'should drop'
    given CUDA_VISIBLE_DEVICES=
    assert_stdout_lacks 'should drop'
}

test_lists_that_disagree_are_both_shown_and_not_paired() {
    export SLURM_JOB_ID=1 SLURM_JOB_GPUS=2,3
    given CUDA_VISIBLE_DEVICES=0
    assert_gpus 2 SLURM_JOB_GPUS 0/0/null
    assert_json .physical_ids '["2", "3"]'
    assert_note 'gives 2 GPUs, but CUDA_VISIBLE_DEVICES lists 1'
    given CUDA_VISIBLE_DEVICES=1,0
    assert_gpus 2 SLURM_JOB_GPUS 0/1/null 1/0/null
    CUDA_VISIBLE_DEVICES=0 run --allocation
    assert_stdout_has "the scheduler's ids: 2, 3"
}

test_a_list_rewritten_to_other_cards_is_not_paired() {
    given SLURM_JOB_ID=1 SLURM_JOB_GPUS=1 CUDA_VISIBLE_DEVICES=3
    assert_gpus 1 SLURM_JOB_GPUS 0/3/null
    assert_note 'neither repeats SLURM_JOB_GPUS nor counts up from 0'
    given LSB_JOBID=1 CUDA_VISIBLE_DEVICES_ORIG=3,2 CUDA_VISIBLE_DEVICES=2,3
    assert_gpus 2 CUDA_VISIBLE_DEVICES_ORIG 0/2/null 1/3/null
    given JOB_ID=1 SGE_ROOT=/sge 'SGE_HGR_gpu=gpu1 gpu3' CUDA_VISIBLE_DEVICES=1,3
    assert_gpus 2 SGE_HGR_gpu 0/1/gpu1 1/3/gpu3
}

test_lsf() {
    given LSB_JOBID=1 CUDA_VISIBLE_DEVICES_ORIG=3,2 CUDA_VISIBLE_DEVICES=0,1 SLURM_JOB_GPUS=7
    assert_gpus 2 CUDA_VISIBLE_DEVICES_ORIG 0/0/3 1/1/2
    given LSB_JOBID=1 CUDA_VISIBLE_DEVICES_ORIG=3
    assert_gpus 1 CUDA_VISIBLE_DEVICES_ORIG null/null/3
}

test_grid_engine() {
    export JOB_ID=1 SGE_ROOT=/sge SGE_HGR_gpu_memory=40.000000
    given 'SGE_HGR_gpu=gpu1 gpu1 gpu3'
    assert_gpus 2 SGE_HGR_gpu null/null/gpu1 null/null/gpu3
    given SGE_HGR_gpu_card=2.000000
    assert_gpus 2 SGE_HGR_gpu_card
    given CLUSTERSTAT_GPU_RESOURCE=cuda SGE_HGR_cuda=2 CUDA_VISIBLE_DEVICES=2
    assert_gpus 1 SGE_HGR_cuda 0/2/2
    assert_json .env.SGE_HGR_cuda '"2"'
}

test_pbs_and_torque() {
    export PBS_JOBID=1
    given CUDA_VISIBLE_DEVICES=GPU-8932f937,GPU-aa PBS_NGPUS=8
    assert_gpus 2 CUDA_VISIBLE_DEVICES 0/GPU-8932f937/GPU-8932f937 1/GPU-aa/GPU-aa
    given PBS_NGPUS=8
    assert_gpus 8 PBS_NGPUS
    assert_note 'of the whole job'
    printf '%s\n' node1-gpu2 node1-gpu-gpu0 node2-gpu1 node1.lan-gpu3 >cards
    given PBS_GPUFILE=cards CUDA_VISIBLE_DEVICES=2,3
    assert_gpus 2 PBS_GPUFILE 0/2/2 1/3/3
}

test_tokens() {
    local none
    given CUDA_VISIBLE_DEVICES=0,2,-1,1
    assert_gpus 2 CUDA_VISIBLE_DEVICES 0/0/null 1/2/null
    assert_note "ends at '-1'"
    given CUDA_VISIBLE_DEVICES=MIG-ab,MIG-GPU-cd/1/0 SLURM_JOB_GPUS=4,5
    assert_gpus 2 SLURM_JOB_GPUS 0/MIG-ab/null 1/MIG-GPU-cd/1/0/GPU-cd
    assert_json '[.devices[].slice]' '[true, true]'
    for none in '' NoDevFiles; do
        given "CUDA_VISIBLE_DEVICES=$none" SLURM_JOB_ID=1
        assert_json '[.gpus, .devices, .notes]' '[0, [], []]'
    done
    given
    assert_json '[.gpus, .devices]' '[null, null]'
}

test_amd_and_intel_cards() {
    local name
    for name in ROCR_VISIBLE_DEVICES ZE_AFFINITY_MASK; do
        given SLURM_JOB_ID=1 SLURM_JOB_GPUS=1,3 "$name=0,1"
        assert_gpus 2 SLURM_JOB_GPUS 0/0/1 1/1/3
        assert_json ".env.$name" '"0,1"'
        given PBS_JOBID=1 CUDA_VISIBLE_DEVICES= "$name=2,3"
        assert_gpus 2 "$name" 0/2/null 1/3/null
        given SLURM_JOB_ID=1 SLURM_JOB_GPUS=1,3 "$name=0"
        assert_note "but $name lists 1"
    done
    given CUDA_VISIBLE_DEVICES=2 ROCR_VISIBLE_DEVICES=2 ZE_AFFINITY_MASK=2
    assert_gpus 1 CUDA_VISIBLE_DEVICES 0/2/null
    given ZE_AFFINITY_MASK=1.0,1.1,2,10.1
    assert_gpus 3 ZE_AFFINITY_MASK 0/1.0,1.1/null 1/2/null 2/10.1/null
    assert_json '[.devices[].slice]' '[true, false, true]'
    given ROCR_VISIBLE_DEVICES=
    assert_json .gpus 0
    given ZE_AFFINITY_MASK=
    assert_json .gpus null
}

test_too_few_tasks_for_the_ranks() {
    export SLURM_JOB_ID=1 SLURM_NTASKS=1 SLURM_CPUS_PER_TASK=8
    run --ranks 2
    assert_status 1
    assert_stderr 'clusterstat: The job has 1 task, too few for 2 ranks: submit it with --ntasks=2'
    run --allocation --ranks=2 --json
    assert_status 1
    assert_json '[.tasks, .tasks_source, .ranks.needed, .ranks.fit]' '[1, "SLURM_NTASKS", 2, false]'
    run --ranks 2 --export
    assert_status 1
    run --ranks 1
    assert_status 0
    assert_stdout_has 'enough for 1 rank.'
}

test_an_unknown_task_count_refuses_nothing() {
    SLURM_JOB_ID=1 run --ranks 2
    assert_status 0
    assert_stdout_has 'number of tasks is unknown'
    run --ranks 2 --json
    assert_json '[.tasks, .ranks.fit]' '[null, null]'
}

test_bad_usage() {
    local words
    for words in '--ranks 0' '--ranks two' --export '--show-nodes --ranks 2' \
        '--allocation --export --json' '--allocation --demo'; do
        # shellcheck disable=SC2086 # several words
        run $words
        assert_status 2
        assert_stdout ''
    done
}

test_export_can_be_evaluated() {
    eval "$(NCPUS=8 SLURM_JOB_ID='; false' "$CLUSTERSTAT" --allocation --export)"
    assert_equal '8 8 8' "$(printenv OMP_NUM_THREADS OPENBLAS_NUM_THREADS MKL_NUM_THREADS | xargs)"
}

test_export_takes_no_more_than_is_surely_the_jobs() {
    assert_threads 4 '' SLURM_NTASKS=2 SLURM_CPUS_PER_TASK=4
    assert_threads 8 'all of the tasks' SLURM_NTASKS=2 SLURM_CPUS_ON_NODE=8
    assert_threads 500 '' CLUSTERSTAT_MAX_THREADS=500
    assert_threads 64 'no CPU limit'
    assert_threads 1 'no CPU limit' SLURM_JOB_ID=1
    assert_threads 8 '' NSLOTS=8
    assert_threads 1 "whole job's total" NSLOTS=96
    kernel_file /proc/self/status $'Cpus_allowed_list:\t0-47'
    assert_threads 48 "whole job's total" PBS_NCPUS=96
    serve_qstat 'procs = 96'
    assert_threads 48 "whole job's total" PBS_JOBID=1
    kernel_file /proc/self/cgroup 0::/
    kernel_file /sys/fs/cgroup/cpu.max '1200000 100000'
    assert_threads 12 "whole job's total" PBS_NCPUS=96
}

test_export_stays_within_the_affinity_mask() {
    local setting
    assert_threads 64 "exceeds this machine's CPUs" NCPUS=100
    kernel_file /proc/self/status $'Cpus_allowed_list:\t4-6'
    for setting in SLURM_CPUS_PER_TASK=8 NCPUS=8 'LSB_MCPU_HOSTS=node1 8' NSLOTS=8; do
        assert_threads 3 'exceeds the CPU affinity' "$setting"
        given "$setting"
        assert_json '[.cpus, .threads]' '[8, 3]'
        assert_note 'sets 3 threads'
    done
    assert_threads 3 '' NCPUS=3
    assert_threads 8 '' CLUSTERSTAT_MAX_THREADS=8
}

run_tests
