#!/usr/bin/env bash
# --fit with the scheduler's own options and with pasted lines.
# shellcheck disable=SC2016,SC1111 # the lines are as people paste them, and nothing in them may expand
source "$(dirname "$0")/../support/check.sh"

ANSWER='[.verdict, .blockers, (.queues[] | [.name, .verdict, .hosts, .blockers])]'
GPU='-p gpu --gres=gpu:a100:2 -c 16 --mem=100G -t 4:00:00' # only a100-04 has room for it

# assert_alike SAMPLE PREFIX, with lines of VERDICT|OPTIONS|SPEC on standard input.
assert_alike() {
    local verdict options spec answer
    while IFS='|' read -r verdict options spec; do
        run "--demo=$1" --json --fit "$spec"
        assert_json .verdict "\"$verdict\""
        assert_status "$([[ $verdict == now ]] && echo 0 || echo 1)"
        answer=$(json "$ANSWER")
        run "--demo=$1" --json --fit "$options"
        assert_json "$ANSWER" "$answer"
        printf '#!/bin/sh\n%s %s\n' "$2" "$options" >job.sh
        run "--demo=$1" --json --check job.sh
        assert_json "$ANSWER" "$answer"
    done
}

# assert_refused SAMPLE LINE TEXT
assert_refused() {
    run "--demo=$1" --fit "$2"
    assert_status 2
    assert_stdout ''
    assert_stderr_has "$3"
}

test_options_script_and_spec_agree_on_slurm() {
    assert_alike slurm '#SBATCH' <<END
now|$GPU|queue=gpu,gpus=a100:2,cores=16,mem=100G,time=4h
now|-p highmem -c 8 --mem=500G -t 2-00|queue=highmem,cores=8,mem=500G,time=2-00
later|-p gpu --gres=gpu:a100:4 --mem=8G -t 60|queue=gpu,gpus=gpu:a100:4,mem=8G,time=1h
later|-p batch -N 8 -c 32 -t 1-12:30|queue=batch,nodes=8,cores=32,time=1-12:30
never|-p gpu --gres=gpu:99 -t 60|queue=gpu,gpus=gpu:99,time=1h
never|-p batch -t 4-0|queue=batch,time=4d
END
}

test_options_script_and_spec_agree_on_grid_engine() {
    assert_alike sge '#$' <<'END'
now|-q gpu.q -l gpu=2,h_rt=1:00:00|queue=gpu.q,gpus=2,time=1h
now|-q parallel.q -pe smp.pe 2 -l h_rt=0:10:00|queue=parallel.q,pe=smp.pe,cores=2,time=10m
later|-q gpu.q -l gpu=6 -l h_rt=3600|queue=gpu.q,gpus=6,time=1h
later|-q parallel.q -pe smp.pe 12 -l h_rt=1:00:00|queue=parallel.q,pe=smp.pe,cores=12,time=1h
never|-q gpu.q -l gpu=9,h_rt=1:00:00|queue=gpu.q,gpus=9,time=1h
never|-q short.q -l h_rt=13:00:00|queue=short.q,time=13h
END
}

test_options_script_and_spec_agree_on_lsf() {
    assert_alike lsf '#BSUB' <<'END'
now|-q gpu_h100 -n 4 -R span[hosts=1] -gpu num=1:j_exclusive=yes -W 1:00|queue=gpu_h100,cores=4,gpus=1,time=1h
now|-q normal -n 2 -R "span[hosts=1]" -W 30|queue=normal,cores=2,time=30m
later|-q gpu_h200 -gpu num=1:j_exclusive=yes -W 60|queue=gpu_h200,gpus=1,time=1h
never|-q gpu_short -gpu num=1:j_exclusive=yes -W 2:00|queue=gpu_short,gpus=1,time=2h
never|-q normal -n 999 -R span[hosts=1] -W 60|queue=normal,cores=999,time=1h
END
}

test_options_script_and_spec_agree_on_pbs() {
    assert_alike pbs '#PBS' <<'END'
now|-q gpu -l select=1:ncpus=4:mem=8gb:ngpus=2 -l walltime=1:00:00|queue=gpu,cores=4,mem=8G,gpus=2,time=1h
now|-q submit -l select=1:ncpus=2:mem=1gb,walltime=0:30:00|queue=submit,cores=2,mem=1G,time=30m
later|-q gpu -l select=1:ncpus=1:mem=1gb:ngpus=4,walltime=1:00:00|queue=gpu,mem=1G,gpus=4,time=1h
never|-q gpu -l select=1:ncpus=1:mem=1gb:ngpus=5,walltime=1:00:00|queue=gpu,mem=1G,gpus=5,time=1h
never|-q batch -l select=1:ncpus=999:mem=1gb,walltime=1:00:00|queue=batch,cores=999,mem=1G,time=1h
END
}

test_a_line_gives_one_answer_however_it_is_pasted() {
    local line lines=(
        "sbatch $GPU"
        "\$ /usr/bin/sbatch $GPU --wrap \"python a.py -p viz; echo \$HOME\""
        "(base) [alice@login1 ~]\$ srun $GPU --x11 --mpi=pmix -lu --pty bash -i -p viz"
        "salloc $GPU --no-shell -I5 # and then -p viz"
        "id=\$(sbatch --parsable $GPU --wrap=true)"
        "srun $GPU -W 5 -- ./a.out -t 9-0 >log 2>&1 &"
        "\$ time nohup srun $GPU ./a.out &"
        "$GPU --pty \$SHELL"
        "sbatch ${GPU// -/$' \\\n    -'}"
        "sbatch ${GPU// -/$' \\ \r\n\t-'}"$'\r\n'
        "sbatch ${GPU// -/ \\ -} && squeue -p viz"
        $'\xef\xbb\xbf'"sbatch ${GPU// /$'\xc2\xa0'}"
        "sbatch -J “my job” --comment=‘a b’ $GPU; squeue"
        "#SBATCH ${GPU// -/$'\n#SBATCH -'}"
        "--job-name='a b' $GPU"
    )
    for line in "${lines[@]}"; do
        run --demo --json --fit "$line"
        assert_json '[.notes, (.queues[] | [.name, .verdict, .hosts, .caveats])]' \
            '[[], ["gpu", "now", ["a100-04"], []]]'
    done
}

# shellcheck disable=SC2086 # the point is that the shell splits them
test_options_need_no_quotes() {
    local form
    for form in "--json --fit -- $GPU" "--fit $GPU --json" "--fit srun $GPU -u --json ./a.out" \
        "--json --fit sbatch --export=ALL --wait $GPU" \
        "--fit --gres=gpu:a100:2 ${GPU/--gres=gpu:a100:2/} --json"; do
        run --demo $form
        assert_json '[.queues[] | [.name, .hosts]]' '[["gpu", ["a100-04"]]]'
    done
    run --demo --fit srun $GPU ./train --as bob
    assert_status 2
    assert_stderr_has 'put the srun line in quotes'
    run --demo --fit --exclusive
    assert_stderr_has "options go after --"
    run --demo --fit cores=2 --jsno
    assert_stderr_has 'did you mean --json?'
    run --demo --fit -- $GPU --json
    assert_status 2
    assert_stderr_has 'goes before --'
}

test_options_without_a_queue_are_tried_in_each() {
    local sample options spec answer
    while IFS='|' read -r sample options spec; do
        run "--demo=$sample" --json --fit "$spec"
        assert_json '.queues | length > 3'
        answer=$(json '[.queues[] | [.name, .verdict, .hosts]]')
        run "--demo=$sample" --json --fit "$options"
        assert_json '[.queues[] | [.name, .verdict, .hosts]]' "$answer"
    done <<'END'
slurm|--gres=gpu:2 --mem=4G -t 4:00:00|gpus=2,mem=4G,time=4h
sge|-pe smp.pe 8 -l h_rt=4:00:00|pe=smp.pe,cores=8,time=4h
lsf|-gpu num=1:j_exclusive=yes -W 30|gpus=1,time=30m
pbs|-l select=1:ncpus=4:mem=8gb:ngpus=1 -l walltime=1:00:00|cores=4,mem=8G,gpus=1,time=1h
END
    run --demo --json --fit '--gres=gpu:2 --mem=4G -t 60'
    assert_json '.queues[0].submit' '["--partition=gpu", "--gres=gpu:2", "--mem=4G", "--time=60"]'
}

test_a_line_without_a_queue_is_the_job_as_written() {
    run --demo --json --fit 'srun --gres=gpu:2 --mem=4G -t 60 --pty bash'
    assert_status 1
    assert_json '[.verdict, (.queues[] | select(.as_written).name)]' '["never", "batch"]'
    assert_json '.advice[0].submit' \
        '["--partition=gpu", "--gres=gpu:2", "--mem=4G", "--time=60", "--pty"]'
}

test_the_script_of_a_line_is_read() {
    printf '%s\n' '#!/bin/sh' '#SBATCH -p batch --gres=gpu:a100:4 --mem=4G' \
        '#$ -q short.q -l gpu=6' '#BSUB -q normal -n 999 -R span[hosts=1]' \
        '#PBS -q batch -l select=1:ncpus=1:ngpus=4' >all.sh
    local sample prefix line verdict
    while IFS='|' read -r sample prefix line verdict; do
        grep -F -e '#!' -e "$prefix" all.sh >"$HOME/job.sh"
        run "--demo=$sample" --json --fit "$line"
        assert_json '[.verdict, (.queues[] | select(.as_written).name)]' "$verdict"
    done <<'END'
slurm|#SBATCH|sbatch -p gpu ~/job.sh -p viz|["later", "gpu"]
slurm|#SBATCH|sbatch -p gpu <~/job.sh|["later", "gpu"]
slurm|#SBATCH|srun -p gpu -t 10 ~/job.sh|["now", "gpu"]
sge|#$|qsub -q gpu.q ~/job.sh|["later", "gpu.q"]
sge|#$|qsub -q gpu.q -l gpu=1 -b y ~/job.sh|["now", "gpu.q"]
lsf|#BSUB|bsub -W 10 < ~/job.sh|["never", "normal"]
lsf|#BSUB|bsub -q normal -W 10 ~/job.sh|["now", "normal"]
pbs|#PBS|qsub -q gpu -l walltime=1:00:00 ~/job.sh|["later", "gpu"]
END
}

test_a_script_that_does_not_count_is_named() {
    printf '%s\n' '#!/bin/sh' '#BSUB -n 999' >job.sh
    run --demo=lsf --fit 'bsub -q normal job.sh'
    assert_stdout_has 'job.sh is run as a command, so its #BSUB lines do not count unless it follows a <'
    run --demo --fit 'sbatch job.sh -p gpu'
    assert_stdout_has "-p comes after job.sh, so it is the script's argument"
    mkfifo pipe
    run --demo --fit "sbatch $GPU pipe"
    assert_stdout_has 'There is no script pipe here, so this answer is for the options alone.'
    run --demo --fit "sbatch $GPU -J \$NAME"
    assert_stdout_has 'No variable is expanded: $NAME'
}

test_interactive_jobs_need_a_queue_that_takes_them() {
    run --demo=sge --json --fit 'qrsh -q serial.q -l h_rt=600 -verbose bash -i'
    assert_json .verdict '"never"'
    run --demo=sge --json --fit 'qlogin -q serial.q -l h_rt=600 -now n'
    assert_json .verdict '"now"'
    run --demo=lsf --json --fit 'bsub -Is -q normal -W 10 bash -i'
    assert_json '[.queues[].name]' '["normal"]'
    run --demo=pbs --json --fit 'qsub -IX -q gpu -l select=1:ngpus=2,walltime=1:00:00'
    assert_json '.queues[0].hosts' '["g01"]'
}

test_what_cannot_be_read_is_refused_with_its_cause() {
    assert_refused slurm 'sbatch –p gpu' 'typographic dash'
    assert_refused slurm '—mem=4G' 'typographic dash'
    assert_refused slurm '--cpus‑per‑task=4' 'typographic dash'
    assert_refused slurm "sbatch -J 'a" 'is not closed'
    assert_refused slurm 'sbatch -p <partition>' 'stands for a value'
    assert_refused slurm 'sbatch -p gpu <<EOF' 'is not read'
    assert_refused slurm 'sbatch -d afterok:$(touch ran)' 'for a shell to run'
    assert_refused slurm 'sbatch -J `touch ran`' 'for a shell to run'
    assert_refused slurm 'SBATCH_QOS=brief sbatch -p gpu' 'start the line there'
    assert_refused slurm 'qsub -q gpu' 'qsub is for Grid Engine or PBS, and this cluster runs Slurm'
    assert_refused slurm '-p gpu cores=4' "'cores=4' is no option"
    assert_refused slurm 'queue=gpu -t 10' 'and not both'
    assert_refused slurm 'sbatch -d afterok:$id' 'depends on a variable'
    assert_refused slurm 'sbatch -p batch -A $PROJECT' 'depends on a variable'
    assert_refused sge '-q $QUEUE' 'depends on a variable'
    touch saved.sh
    assert_refused slurm saved.sh 'goes with --check'
    assert_refused slurm 'sbatch --mem 4 G -p gpu' "'G' is no option"
    assert_refused slurm 'sbatch job.sh' 'no script that is here'
    assert_refused slurm 'sbatch --wrap sleep 10' 'must be quoted'
    assert_refused slurm 'srun --array=1-4 a.out' 'is for sbatch'
    assert_refused slurm 'srun --nvidia bash -p gpu' 'unknown option --nvidia'
    assert_refused slurm '--partiton=gpu' 'did you mean --partition?'
    assert_refused slurm '-t 4h' "--fit: --time needs a time"
    assert_refused slurm "-J $(printf '%16400s' '' | tr ' ' x)" 'at most 16384 bytes'
    assert_refused sge '-pe smp.pe' '-pe takes 2 arguments'
    assert_refused sge '-l h_rtt=10' 'did you mean h_rt?'
    assert_refused lsf '-n 4 5' "'5' is no option"
    assert_refused pbs 'qsub job.sh -q gpu' 'come last'
    refute test -e ran
}

test_a_spec_takes_times_and_gpus_as_the_scheduler_writes_them() {
    local spec option
    while read -r spec option; do
        run --demo --json --fit "queue=gpu,$spec"
        assert_json '.queues[0].submit[-1]' "\"$option\""
    done <<'END'
time=2-00 --time=2-00:00:00
time=2-03:04 --time=2-03:04:00
gpus=gpu:a100:3 --gres=gpu:a100:3
gpus=gpu:a100 --gres=gpu:a100:1
gpus=gpu:1g.10gb --gres=gpu:1g.10gb:1
gpus=gpu:2 --gres=gpu:2
END
    assert_refused slurm time=0-0 'above 0'
}

test_lsf_drops_no_part_of_a_spec_that_it_cannot_judge() {
    run --demo=lsf-volclava --json --fit queue=normal,licence=zork:2,resource=site:east
    assert_json '[.verdict, .queues[0].submit[-1]]' '["unknown","select[site==east] rusage[zork=2]"]'
    run --demo=lsf-volclava --json --fit queue=normal,qos=high
    assert_json .verdict '"unknown"'
}

run_tests
