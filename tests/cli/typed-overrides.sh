#!/usr/bin/env bash
# --check SCRIPT -- OPTION...: the options override the script as on the submit command.
source "$(dirname "$0")/../support/check.sh"
source "$(dirname "$0")/../support/stand-ins.sh"

ANSWER='[.verdict, (.queues[] | select(.as_written) | [.name, .verdict, .hosts, .blockers])]'

# assert_overrides SAMPLE PREFIX, with lines of VERDICT|DIRECTIVES|OPTIONS|SAME on standard input.
# SAME are the directives of the job that the submit command makes of the two.
assert_overrides() {
    local verdict directives options same answer
    while IFS='|' read -r verdict directives options same; do
        printf '#!/bin/sh\n%s %s\n' "$2" "$same" >same.sh
        run "--demo=$1" --json --check same.sh
        assert_json .verdict "\"$verdict\""
        answer=$(json "$ANSWER")
        printf '#!/bin/sh\n%s %s\n' "$2" "$directives" >job.sh
        read -ra options <<<"$options"
        run "--demo=$1" --json --check job.sh -- "${options[@]}"
        assert_json "$ANSWER" "$answer"
    done
}

# assert_advice_holds SAMPLE OPTION...: job.sh does not start with them, and does with the advice.
assert_advice_holds() {
    local advice
    run "--demo=$1" --json --check job.sh -- "${@:2}"
    assert_status 1
    mapfile -t advice < <(json '.advice[0].submit[]')
    ADVICE=${advice[*]}
    run "--demo=$1" --check job.sh -- "${advice[@]}"
    assert_status 0
}

# A Slurm with a submit filter, whose sbatch only records its arguments.
serve_filter() {
    serve_slurm
    sed -i 's/^JobSubmitPlugins .*/JobSubmitPlugins = lua/
        s/^AccountingStorageEnforce .*/AccountingStorageEnforce = none/' lab/slurm.config.out
    touch asked
    scheduler_stand_in sbatch <<<'printf "%s\n" "$*" >>asked'
}

test_slurm_takes_the_last_of_each_option() {
    assert_overrides slurm '#SBATCH' <<'END'
now|-p batch --gres=gpu:1 --mem=4G -t 10|-p viz|-p viz --gres=gpu:1 --mem=4G -t 10
later|-p gpu --gres=gpu:a100:1 --mem=4G -t 10|--gres gpu:a100:4|-p gpu --gres=gpu:a100:4 --mem=4G -t 10
never|-p batch -t 10|--time=4-0|-p batch -t 4-0
END
    run --demo --check job.sh -- --job-name='my job'
    assert_status 0
    printf '%s\n' '#!/bin/sh' '#SBATCH --mem-per-cpu=1G' >job.sh
    run --demo --check job.sh -- --mem=4G
    assert_status 2
    assert_stderr_has 'job.sh with these options: line 2: --mem and --mem-per-cpu exclude each other'
}

test_grid_engine_replaces_queues_and_merges_resources() {
    assert_overrides sge '#$' <<'END'
never|-q serial.q -l h_rt=13:00:00|-q short.q|-q short.q -l h_rt=13:00:00
later|-q gpu.q -l gpu=1,h_rt=600|-l gpu=6|-q gpu.q -l gpu=6,h_rt=600
later|-q gpu.q -l gpu=6|-l h_rt=600|-q gpu.q -l gpu=6,h_rt=600
now|-q parallel.q -pe smp.pe 999 -l h_rt=600|-pe smp.pe 2|-q parallel.q -pe smp.pe 2 -l h_rt=600
now|-q gpu.q -l gpu=9|-clear -q serial.q -l h_rt=600|-q serial.q -l h_rt=600
END
}

test_lsf_keeps_the_command_lines_option_whole() {
    assert_overrides lsf '#BSUB' <<'END'
now|-q gpu_short -n 999 -W 10|-q normal -n 2|-q normal -n 2 -W 10
never|-q gpu_short -gpu num=1 -W 10|-W 2:00|-q gpu_short -gpu num=1 -W 2:00
now|-q normal -n 2 -W 10 -R rusage[mem=99999999]|-R span[hosts=1]|-q normal -n 2 -W 10 -R span[hosts=1]
now|-q normal -n 999 -W 10|-n 2 -n 999|-q normal -n 2 -W 10
never|-q gpu_short -gpu num=1|-W 2:00 -W 10|-q gpu_short -gpu num=1 -W 2:00
now|-q nosuch -n bad -W 10|-q gpu_short -q normal -n 2|-q normal -n 2 -W 10
END
}

test_pbs_replaces_each_resource() {
    assert_overrides pbs '#PBS' <<'END'
now|-q batch -l select=1:ngpus=2,walltime=1:00:00|-q gpu|-q gpu -l select=1:ngpus=2,walltime=1:00:00
later|-q gpu -l select=1:ncpus=999,walltime=1:00:00|-l select=1:ngpus=4|-q gpu -l select=1:ngpus=4,walltime=1:00:00
END
    # OpenPBS takes these: it drops a directive unread, even for a resource that is given no value.
    assert_overrides pbs '#PBS' <<'END'
now|-q batch -l walltime=bad|-l walltime=1:00:00|-q batch -l walltime=1:00:00
now|-q batch -l select=1:ncpus=bad|-l select=1:ncpus=1|-q batch -l select=1:ncpus=1
now|-q batch -l select=1:nosuch=1|-l select=1:ncpus=1|-q batch -l select=1:ncpus=1
now|-q batch -N a/b -J 3-1|-N good -J 1-2|-q batch -J 1-2
now|-q batch -l walltime=9999:00:00|-l walltime=|-q batch
now|-q batch -l walltime=9999:00:00|-l walltime|-q batch
never|-q batch -l walltime=9999:00:00|-l select=1|-q batch -l select=1,walltime=9999:00:00
never|-q batch|-l walltime=1:00:00 -l walltime=9999:00:00|-q batch -l walltime=9999:00:00
END
    printf '%s\n' '#!/bin/sh' '#PBS -l select=1:ncpus=1' >job.sh
    run --demo=pbs --check job.sh -- -l select=
    assert_status 2
    assert_stderr_has 'qsub does not take an empty select'
    run --demo=pbs --check job.sh -- -l ncpus=4
    assert_status 2
    assert_stderr_has '-l select cannot be used with -l ncpus'
}

test_advice_stands_in_for_the_options() {
    printf '%s\n' '#!/bin/sh' '#SBATCH -t 9-0 --gres=gpu:a100:1 --mem=4G' >job.sh
    assert_advice_holds slurm -p long -t 10
    assert_equal '--partition=gpu --time=10' "$ADVICE"
    printf '%s\n' '#!/bin/sh' '#$ -l gpu=9' >job.sh
    assert_advice_holds sge -clear -q short.q -l gpu=1,h_rt=600 -N a -soft -l arch=x
    assert_equal '-clear -q gpu.q -l h_rt=00:10:00,gpu=1 -N a -soft -l arch=x' "$ADVICE"
    printf '%s\n' '#!/bin/sh' '#BSUB -W 999:00 -gpu num=1:j_exclusive=yes' >job.sh
    assert_advice_holds lsf -q normal -W 10
    assert grep -qxE -e '-q gpu_[a-z0-9]+ -W 10' <<<"$ADVICE"
    printf '%s\n' '#!/bin/sh' '#PBS -l select=1:ngpus=9,walltime=1:00:00' >job.sh
    assert_advice_holds pbs -q batch -l select=1:ngpus=1
    assert grep -qxE -e '-q (gpu|submit) -l select=1:ngpus=1' <<<"$ADVICE"
}

test_the_options_beat_variables_and_each_command_has_its_own() {
    local line queue
    serve_filter
    printf '%s\n' '#!/bin/sh' '#SBATCH -p batch -t 10' >job.sh
    export SBATCH_PARTITION=long SALLOC_PARTITION=viz SLURM_PARTITION=highmem
    while IFS='|' read -r line queue; do
        run --backend=slurm --no-cache --json --fit "$line"
        assert_json '[.queues[] | select(.as_written).name]' "$queue"
    done <<'END'
sbatch job.sh|["long"]
sbatch -p oversub job.sh|["oversub"]
salloc -t 10|["viz"]
srun -t 10 a.out|["highmem"]
-t 10|[]
END
}

test_a_dry_run_gets_rebuilt_options_only() {
    serve_filter
    printf '%s\n' '#!/bin/sh' '#SBATCH -p batch -t 10' 'echo body' >job.sh
    run --backend=slurm --no-cache --fit 'sbatch -Wp viz --export=A=b -J -x job.sh --one two'
    assert_equal '--partition=batch --time=10 --partition=viz --job-name=-x --wrap=true --test-only' \
        "$(<asked)"
    : >asked
    run --backend=slurm --no-cache --fit "-t 10 -W --wrap 'touch ran'"
    assert_equal '' "$(grep -vxE -e '--time=10 --partition=[a-z]+ --wrap=true --test-only' asked)"
    assert test -s asked
    : >asked
    run --backend=slurm --no-cache --fit 'srun -p batch -t 10 --pty bash'
    assert_stdout_has 'a dry run would be of a batch job'
    refute test -s asked
}

test_only_options_follow_the_script() {
    printf '%s\n' '#!/bin/sh' '#SBATCH -t 10' '#$ -l h_rt=10' >job.sh
    local words text
    while IFS='|' read -r words text; do
        read -ra words <<<"$words"
        run "${words[@]}"
        assert_status 2
        assert_stderr_has "$text"
    done <<'END'
--demo --check job.sh -p viz|options go after --
--demo --check job.sh viz|unexpected argument 'viz'
--demo --check job.sh -- -p viz other.sh|'other.sh' is no option
--demo --check job.sh -- sbatch -p viz|goes with --fit
--demo --check job.sh -- -p viz --json|goes before --
--demo=sge --check job.sh -- -b y|would not read the script's directives
--demo=sge --check job.sh -- -C %|only #$ lines are read
END
}

run_tests
