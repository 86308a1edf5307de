#!/usr/bin/env bash
# --show-history, advice from past jobs, and both in the dashboard.
source "$(dirname "$0")/../support/check.sh"
source "$(dirname "$0")/../support/lives.sh"
source "$(dirname "$0")/../support/screen.sh"

serve_accounting() {
    serve_slurm
    scheduler_stand_in sacct <<<'exit 0'
    printf '#!/bin/sh\n#SBATCH --mem=1G\n' >job.sh
}

test_the_table_is_newest_first_and_an_array_is_one_row() {
    run --demo=pbs --show-history --json
    assert_json '[.jobs[].ended] | . == (sort | reverse)'
    assert_json '[.jobs[] | select(.name == "sweep") | .tasks]' '[{"completed":3,"failed":2,"timeout":1}]'
    run --demo=pbs --show-history --status timeout --sort -name --columns name --no-header
    assert_stdout $'sweep\nanneal'
    run --demo=pbs --show-history --status out_of_memory --json --columns id,requested.memory
    assert_json .jobs '[{"id":"107","requested":{"memory":52428800}}]'
}

test_bad_options_are_refused() {
    run --demo --show-history --since 7
    assert_status 2
    assert_stderr_has 'with its unit'
    run --demo --show-history --user bob
    assert_status 2
    assert_stderr_has '--as bob'
}

test_only_the_history_asks_accounting_and_keeps_a_store() {
    serve_accounting
    run --backend slurm
    refute grep -q '^sacct ' commands
    run --backend slurm --show-history --no-cache
    refute compgen -G "$XDG_CACHE_HOME/clusterstat/*.history-*"
    run --backend slurm --show-history
    compgen -G "$XDG_CACHE_HOME/clusterstat/*.history-*" >/dev/null
    run --backend slurm --show-history
    assert_status 0
    assert_equal 2 "$(grep -c '^sacct .*--starttime' commands)"
}

test_check_advises_by_the_name_or_else_the_file() {
    printf '#!/bin/sh\n#SBATCH -c 8 --mem=16G -t 4:00:00\n' >align
    run --demo=slurm --check align --json
    assert_json '.history_advice[0].command' '["--mem=512M"]'
    assert_json '[.advice[] | select(.submit == null)]' '[]'
    sed '1a#SBATCH -J align' align >job.sh
    run --demo=slurm --check job.sh
    assert_stdout_has '--mem=512M; your 6 align jobs that completed peaked at 209.2M to 334.1M'
    sed -i 's/-J align/-J other/' job.sh
    run --demo=slurm --check job.sh
    assert_stdout_lacks 'that completed'
}

# advised SAMPLE DIRECTIVE...: asks about a script with these lines.
advised() {
    printf '%s\n' '#!/bin/sh' "${@:2}" >job.sh
    run --demo="$1" --check job.sh
}

test_check_changes_only_the_amount_in_the_scripts_own_request() {
    advised pbs '#PBS -N align -l select=1:ncpus=8:mpiprocs=1:mem=8gb -l place=pack'
    assert_stdout_has '-l select=1:ncpus=8:mpiprocs=1:mem=256mb;'
    assert_stdout_has '-l select=1:ncpus=1:mpiprocs=1:mem=256mb;'
    advised pbs '#PBS -N align -l ncpus=8,mem=8gb'
    assert_stdout_has '-l mem=256mb;'
    advised lsf '#BSUB -J align -n 8 -R "rusage[mem=32768]" -R "span[hosts=1]"'
    assert_stdout_has "-R 'rusage[mem=6144] span[hosts=1]';" # the past jobs also had -M
    advised sge '#$ -N align -pe smp.pe 4 -l h_vmem=4G'
    assert_stdout_has '-l h_vmem=32M; that is for each slot, so 128M in all'
    advised sge '#$ -N align -pe smp.pe 4 -l mem_free=4G'
    assert_stdout_lacks 'h_vmem=32M'
    assert_stdout_lacks 'mem_free=32M'
    advised slurm '#SBATCH -J align -N 1 -n 8 --mem=16G -t 4:00:00'
    assert_stdout_has 'kept under 0.1 CPUs busy'
    assert_stdout_lacks '--cpus-per-task'
    advised slurm '#SBATCH -J align --mincpus=8 --mem=16G -t 4:00:00'
    assert_stdout_has 'kept under 0.1 CPUs busy'
    assert_stdout_lacks '--cpus-per-task'
    advised slurm '#SBATCH -J align -N 1 -n 2 -c 4 --mem-per-cpu=2G -t 4:00:00'
    assert_stdout_matches ' --cpus-per-task=1 --mem-per-cpu=256M;'
    assert_stdout_lacks '--ntasks'
}

test_slurms_memory_is_advised_in_the_form_that_the_script_has() {
    local advice options
    advised slurm '#SBATCH -J align -c 8 --mem-per-cpu=2G -t 4:00:00'
    assert_stdout_has '--mem-per-cpu=64M; that is for each CPU, so 512M in all'
    run --demo --check job.sh --json
    mapfile -t advice < <(json '.history_advice[].command | select(length > 0) | join(" ")')
    assert_equal 2 "${#advice[@]}"
    for options in "${advice[@]}"; do # a second form of memory would be refused
        run --demo --check job.sh -- "$options"
        assert_status 0
    done
}

test_the_store_outlives_other_files_and_knows_a_forgotten_job() {
    serve_lives
    ended 0 3 | poll
    stand_in qselect <<<'echo 0.head'
    run --backend pbs 0
    assert_stdout_has 'Job 0 (align) failed'
    run --backend pbs --show-history
    assert_stdout_has align
    poll </dev/null
    stand_in qselect <<<'exit 0'
    local cache=$XDG_CACHE_HOME/clusterstat
    touch "$cache/cs-old"
    touch -d '40 days ago' "$cache"/cs-*
    rm "$cache"/*.config
    run --backend pbs 0
    refute test -e "$cache/cs-old"
    assert_status 0
    assert_stdout_has 'Job 0 (align) failed'
    run --backend pbs 0.elsewhere
    assert_status 1
    run --backend pbs 0 --no-cache
    assert_status 1
}

test_check_does_without_an_accounting_that_hangs() {
    serve_accounting
    touch hang-sacct
    run --backend slurm --as alice --check job.sh --timeout 600
    assert_status 0
    run --backend slurm --as alice --check job.sh --timeout 600
    assert_stdout_has 'It would start now'
    assert_equal 1 "$(grep -c '^sacct .*--user=' commands)"
    assert_equal 1 "$(grep -c '^sacct --allusers' commands)"
}

test_the_view_lists_jobs_and_opens_their_pages() {
    screen_sample 80x24 pbs
    screen_keys 7
    await '[7 History]'
    await_match '▸139 +align +completed'
    screen_text >>"${SHOTS:-/dev/null}"
    screen_keys / assemble Enter Enter
    await 'Job 107 (assemble) ran out of memory'
    screen_text >>"${SHOTS:-/dev/null}"
    screen_keys Escape
    await_match '▸107 '
}

test_keys_answer_while_accounting_hangs() {
    serve_accounting
    touch hang-sacct
    screen_open 80x24 --backend slurm --timeout 600
    await updated
    refute grep -q '^sacct ' commands
    screen_keys 7
    await 'Asking for the jobs that have ended'
    await_that test -s hung
    screen_keys 2
    await '[2 Partitions]'
    rm hang-sacct
    screen_keys 7
    await 'Your jobs that ended in the last 7 d: 0'
}

test_a_log_scrolls_and_follows() {
    serve_lives
    ended 7 0 | poll
    stand_in qselect <<<'echo 7.head'
    seq -f 'line %g.' 100 >log
    screen_open 80x24 --backend pbs
    await updated
    screen_keys 7
    await_match '▸7 '
    screen_keys Enter
    await 'line 100.'
    printf 'line \e[31m101.\n' >>log
    await 'line 101.'
    screen_text >>"${SHOTS:-/dev/null}"
    screen_keys g
    await 'line 1.'
    await 'F follows'
    echo 'line 102.' >>log
    screen_keys F
    await 'line 102.'
}

run_tests
