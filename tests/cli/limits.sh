#!/usr/bin/env bash
# The limits of doc/admins/limits.md, met as a user meets them, with little memory and time.
source "$(dirname "$0")/../support/check.sh"
source "$SRCDIR/tests/support/stand-ins.sh"

readonly endless='n[1-999999999]'
readonly too_often='name hosts more than the 10000000 times that clusterstat takes'
timeout=$(type -P timeout)

# ASan reserves terabytes of address space. Trying it under the limit would leave a report.
has_asan() {
    grep -q __asan_init "$CLUSTERSTAT"
}

# within KIB ARG...: the program, in that much address space. The time-out only ends a hang.
within() (
    [[ $asan ]] || ulimit -v "$1"
    exec "$timeout" 120 "$CLUSTERSTAT" "${@:2}"
)

run_small() { run_command within 300000 "$@"; }
run_large() { run_command within 1000000 "$@"; }

assert_refused() {
    assert_status "$1"
    assert_stdout ''
    assert_stderr_has "$2"
}

copy_sample() {
    rm -rf lab
    cp -r "$SRCDIR/samples/$1" lab
    chmod -R u+w lab
    sed -i '/^  size /d' lab/index.txt
}

# copies COUNT TEXT: TEXT that many times, with each {} as the copy's number.
copies() {
    TEXT=$2 awk -v count="$1" 'BEGIN {
        pieces = split(ENVIRON["TEXT"], piece, /[{][}]/)
        for (i = 1; i <= count; i++)
            for (j = 1; j <= pieces; j++)
                printf "%s%s", piece[j], j < pieces ? i : "\n"
    }'
}

# slurm_job NODES: a running job's record, for copies.
slurm_job() {
    sed -n "1{s/^1~/900{}~/; s/c\[001-004\]/$1/; p}" "$SRCDIR/samples/slurm/slurm.jobs.out"
}

# check SAMPLE DIRECTIVE...
check() {
    printf '%s\n' '#!/bin/sh' "${@:2}" true >job.sh
    run_small --from "$SRCDIR/samples/$1" --check job.sh
}

configure() {
    cat >site.yaml
    run_small --from "$SRCDIR/samples/slurm" --config site.yaml
}

asan=$(has_asan && echo yes)

test_an_endless_host_list_in_the_configuration() {
    configure <<<"environments: [{name: a, hosts: '$endless'}]"
    assert_refused 2 "host list '$endless' names more than 1000000 hosts"
    configure <<<"environments: [{name: a, hosts: 'r[1-1001]n[1-1000]'}]"
    assert_refused 2 'names more than 1000000 hosts'
}

test_host_lists_add_up_in_the_configuration() {
    configure < <(echo environments: && copies 1000 "- {name: a{}, hosts: 'n[1-2000]'}")
    assert_refused 2 'site.yaml:502: environments.hosts: the file names more than 1000000 hosts'
}

test_a_configuration_that_is_large_deep_or_full_of_aliases() {
    run_small --from "$SRCDIR/samples/slurm" --config /dev/zero
    assert_refused 2 'larger than the limit of 1M'
    configure < <(copies 100000 '[')
    assert_refused 2 'nested more than 32 deep'
    configure < <(
        echo 'a0: &a0 [q]'
        for i in {1..30}; do echo "a$i: &a$i [*a$((i - 1)), *a$((i - 1))]"; done
    )
    assert_refused 2 'too many values, counting each alias'
}

test_too_many_contributors() {
    local entry='  - {group: g{}, node_equivalents: 1, in_production: 2025-01-01}'
    configure < <(printf 'policy:\n  contributors:\n' && copies 2000 "$entry")
    assert_status 0
    configure < <(printf 'policy:\n  contributors:\n' && copies 2001 "$entry")
    assert_refused 2 'policy.contributors: more than 2000 entries'
}

test_an_endless_host_list_in_a_script() {
    local option
    for option in nodelist exclude; do
        check slurm "#SBATCH --$option=$endless"
        assert_refused 2 "line 2: --$option needs a list of up to 100000 nodes"
    done
    # To the others it is a pattern or a name, which no host has.
    check sge "#\$ -l h=$endless"
    assert_status 1
    check lsf "#BSUB -m $endless"
    assert_status 1
    check pbs "#PBS -l select=1:host=$endless"
    assert_status 1
}

test_host_lists_add_up_in_a_script() {
    check slurm "$(copies 1000 '#SBATCH -x n[1-2000]')"
    assert_refused 2 'line 52: the script names more than 100000 nodes'
}

test_a_script_that_is_too_large() {
    run_small --from "$SRCDIR/samples/slurm" --check /dev/zero
    assert_refused 2 'larger than the 4M '
    check slurm "$(copies 10001 '#SBATCH -H')"
    assert_refused 2 'more than 10000 words'
    check sge "#\$ -q $(seq -s, -f q%g 1001)"
    assert_refused 2 'more than 1000 resources and queues'
    check pbs "#PBS -l $(seq -s, -f r%g=1 1001)"
    assert_refused 2 'more than 1000 resources'
    check pbs "#PBS -l nodes=$(seq -s+ -f n%g 1001)"
    assert_refused 2 '-l nodes: more than 1000 chunks'
    check pbs "#PBS -l select=1:$(seq -s: -f r%g=1 101)"
    assert_refused 2 '100 resources in one'
}

test_one_directive_with_a_long_list() {
    local list
    list=$(seq -s, -f q%g 20000)
    check slurm "#SBATCH -p $list"
    assert_refused 2 'more than 64K'
    check sge "#\$ -l h=$(tr , \| <<<"$list")"
    assert_refused 2 'more than 64K'
    check lsf "#BSUB -q '$(tr , ' ' <<<"$list")'"
    assert_refused 2 'more than 64K'
    check pbs "#PBS -l nodes=1:$(tr , : <<<"$list")"
    assert_refused 2 'more than 64K'
}

test_the_tasks_of_an_array_are_only_counted() {
    check slurm '#SBATCH --array=1-999999999'
    assert_status 1
    assert_stdout_has MaxArraySize
    check sge '#$ -t 1-999999999'
    assert_status 1
    assert_stdout_has 75000
    check lsf '#BSUB -J a[1-999999999]'
    assert_status 0
    check pbs '#PBS -J 1-999999999'
    assert_status 1
    assert_stdout_has 'at most 10000'
}

test_arguments_that_are_too_large() {
    run_small --from "$SRCDIR/samples/slurm" --fit nodes=1000000,cores=1000000
    assert_status 1
    run_small --from "$SRCDIR/samples/slurm" --fit nodes=1000001
    assert_refused 2 1000000
    run_small --from "$SRCDIR/samples/slurm" --fit "queue=$(seq -s, -f q%g 1000)"
    assert_refused 2 4096
    run_small --from "$SRCDIR/samples/slurm" --why "$(seq 1001)"
    assert_refused 2 'at most 1000 job ids'
}

test_an_endless_host_list_from_slurm_costs_only_its_record() {
    copy_sample slurm
    sed -i "1s/ Nodes=[^ ]*/ Nodes=$endless/" lab/slurm.{partitions,reservations}.out
    copies 1 "$(slurm_job "$endless")" >>lab/slurm.jobs.out
    run_small --from lab
    assert_status 0
    assert_stderr_matches 'show partition.*n\[1-999999999\]'
    assert_stderr_matches 'show reservation.*n\[1-999999999\]'
    assert_stderr_matches 'squeue.*n\[1-999999999\]'
}

test_a_name_that_is_too_long_costs_only_its_record() {
    local name
    for name in "$(printf 'n%.0s' {1..241})[1]" "n$(printf '[1]%.0s' {1..9})"; do
        copy_sample slurm
        sed -i "1s/ Nodes=[^ ]*/ Nodes=$name/" lab/slurm.partitions.out
        run_small --from lab
        assert_status 0
        assert_stderr_matches 'show partition.*Nodes=n'
    done
}

# c017 is idle in the sample.
test_a_node_with_too_many_kinds_of_gres_is_closed() {
    local kinds status=([256]=empty [257]=unknown)
    for kinds in "${!status[@]}"; do
        copy_sample slurm
        sed -i "/^NodeName=c017 /s/ Gres=[^ ]*/ Gres=$(seq -s, -f r%g:1 "$kinds")/" lab/slurm.nodes.out
        run_small --from lab --node c017 --json
        assert_json .node.status "\"${status[kinds]}\""
    done
    assert_stderr_has 'cannot read Gres='
}

test_host_lists_add_up_in_slurms_partitions() {
    copy_sample slurm
    copies 10000 'PartitionName=p{} Nodes=n[1-2000] MaxTime=UNLIMITED State=UP' \
        >>lab/slurm.partitions.out
    run_small --from lab
    assert_refused 3 "the partitions, groups and reservations together $too_often"
}

test_host_lists_add_up_in_slurms_jobs() {
    [[ ! $asan ]] || skip 'too slow under ASan'
    copy_sample slurm
    copies 10000 "$(slurm_job 'n[1-2000]')" >>lab/slurm.jobs.out
    run_large --from lab --show-jobs
    assert_refused 3 "the jobs together $too_often"
}

# Each group has all those after it, so 10,000 of them have 50,000,000 members.
test_grid_engines_nested_hostgroups_add_up() {
    [[ ! $asan ]] || skip 'too slow under ASan'
    copy_sample sge
    copies 10000 '@g{}' >>lab/sge.hostgroup-names.out
    seq 10000 | awk '{ print "group_name @g" $1 "\nhostlist n" $1 " @g" $1 + 1 }' \
        >>lab/sge.hostgroups.out
    run_small --from lab
    assert_refused 3 "$too_often"
}

test_hosts_times_queues_add_up() {
    [[ ! $asan ]] || skip 'too slow under ASan'
    copy_sample lsf
    copies 20000 'n{} ok - 64 0 0 0 0 0' >>lab/lsf.hosts.out
    copies 5000 'q{} 50 Open:Active - - - - 0 0 0 0 0 0' >>lab/lsf.queues.out
    copies 5000 $'\nQUEUE: q{}\nPARAMETERS/STATISTICS\nHOSTS: all' >>lab/lsf.queue-details.out
    run_small --from lab
    assert_refused 3 "$too_often"
    copy_sample pbs
    copies 20000 $'\nn{}\n     state = free\n     resources_available.ncpus = 1' >>lab/pbs.nodes.out
    copies 5000 $'\nQueue: q{}\n    queue_type = Execution\n    enabled = True\n    started = True' >>lab/pbs.queues.out
    echo | tee -a lab/pbs.nodes.out >>lab/pbs.queues.out
    run_large --from lab
    assert_refused 3 "$too_often"
}

test_too_many_queues() {
    copy_sample slurm
    copies 20000 'PartitionName=p{} MaxTime=UNLIMITED State=UP' >>lab/slurm.partitions.out
    run_small --from lab
    assert_refused 3 'partitions are more than the 20000 that clusterstat takes'
}

test_xml_that_is_deep_or_has_entities() {
    copy_sample sge
    { echo '<job_info>' && copies 100000 '<a>'; } >lab/sge.queues.out
    run_small --from lab
    assert_refused 3 'line 65: elements are nested too deeply'
    echo '<!DOCTYPE job_info [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><job_info>&b;</job_info>' \
        >lab/sge.queues.out
    run_small --from lab
    assert_refused 3 'it has a document type declaration'
}

test_a_capture_with_a_huge_file_or_a_pipe() {
    copy_sample slurm
    truncate -s 4097M lab/slurm.jobs.out
    run_small --from lab
    assert_refused 2 'lab/slurm.jobs.out: larger than the limit of 4096M'
    rm lab/slurm.jobs.out
    mkfifo lab/slurm.jobs.out
    run_small --from lab
    assert_refused 2 'lab/slurm.jobs.out: not a regular file'
    truncate -s 17M lab/index.txt
    run_small --from lab
    assert_refused 2 'lab/index.txt: larger than the limit of 16M'
    rm lab/index.txt
    mkfifo lab/index.txt
    run_small --from lab
    assert_refused 2 'lab/index.txt: not a regular file'
}

test_a_command_that_complains_for_ever() {
    serve_slurm
    scheduler_stand_in scontrol <<<'exec yes trouble >&2'
    run_small --backend slurm --no-cache --timeout 0.5
    assert_refused 3 'timed out after'
}

test_a_command_that_prints_until_the_memory_is_gone() {
    [[ ! $asan ]] || skip 'ASan cannot run under ulimit -v'
    serve_slurm
    scheduler_stand_in squeue <<<'exec yes'
    run_small --backend slurm --timeout 100 --no-cache
    assert_refused 3 'clusterstat: out of memory'
    : >commands
    run_small --backend slurm --timeout 100
    assert_status 0
    assert_stderr_has 'the job list is not known: out of memory'
    assert_equal 1 "$(grep -c ^squeue commands)" 'the calls of squeue'
}

# From a limit that barely lets the program start, up to one that is enough.
test_too_little_memory_never_changes_an_answer() {
    [[ ! $asan ]] || skip 'ASan cannot run under ulimit -v'
    local kib=4000 refusals=0
    copy_sample slurm
    copies 3000 "$(slurm_job c001)" >>lab/slurm.jobs.out
    "$CLUSTERSTAT" --from lab --show-jobs --json >expected
    until within "$kib" --version >/dev/null 2>&1 || ((kib > 300000)); do ((kib += 1000)); done
    for (( ; kib < 300000; kib += 500, refusals += 1)); do
        run_command within "$kib" --from lab --show-jobs --json
        ((STATUS)) || break
        assert_status 3
        assert_stderr 'clusterstat: out of memory'
    done
    assert cmp expected "$OUT"
    assert test "$refusals" -gt 3
}

run_tests
