#!/usr/bin/env bash
# LSF's rules. tests/fixtures/lsf has what volclava really did. For what only IBM's LSF has, the
# verdicts are reasoned from its manual and the constructed sample, where cpu03 is empty and cpu02
# and cpu04 have 24 slots free each.
source "$(dirname "$0")/../support/check.sh"
source "$(dirname "$0")/../support/lsf.sh"

setup() {
    export LSF_ENVDIR=$SCRATCH TZ=UTC
    echo 'LSF_UNIT_FOR_LIMITS=MB' >lsf.conf
    serve_lsf lsf
}

live() {
    run --no-cache --json --as alice "$@"
}

# verdicts: each line of stdin is a verdict and a directive.
verdicts() {
    local verdict directive
    while read -r verdict directive; do
        echo "#BSUB $directive" >job.sh
        live --check job.sh
        assert_json .verdict "\"$verdict\""
    done
}

# set_in QUEUE TEXT: more lines of bqueues -l.
set_in() {
    lsf_edit 'bqueues -l' "/^QUEUE: $1\$/,/^HOSTS/s|^HOSTS.*|&\\n$2|"
}

test_what_volclava_did_at_each_site() {
    local file user verb argument script fitting said count=0
    for file in "$SRCDIR"/tests/fixtures/lsf/*/outcomes.tsv; do
        while IFS=$'\t' read -r user verb argument script fitting _; do
            printf %b "$script" >job.sh
            run --from "${file%/*}" --json --as "$user" "--$verb" "${argument/#-/job.sh}"
            said=$(json '.verdict // (.jobs // .queues)[0].verdict' | tr -d \")
            # volclava does not print the setting that decides this one.
            [[ $said != unknown || $script != *'-n 4'*'ngpus=1'* ]] || continue
            assert grep -qw "$said" <<<"${fitting% *}"
            [[ $verb != why ]] || assert_json ".jobs[0].blockers[0].kind | inside(\"${fitting#* }\")"
            count=$((count + 1))
        done <"$file"
    done
    assert test "$count" -ge 100
}

test_memory_is_what_jobs_have_not_reserved() {
    lsf_answer 'bhosts -l' 0 <<'EOF'
HOST  cpu02
 CURRENT LOAD USED FOR SCHEDULING:
            r1m    ut   tmp   mem
 Total      8.0   60%   90G  100G
 Reserved   0.0    0%    0M  140G
 ADMIN ACTION COMMENT: "SECRET"
EOF
    awk '$1 != "cpu02" && $6 ~ /[GT]/ { print "HOST  " $1 "\n ut tmp mem\n Total 0% 1G 120G" }' \
        'lsf/lshosts -w.out' >>'lsf/bhosts -l.out'
    verdicts <<'EOF'
now -m cpu02 -R "rusage[mem=99GB]"
unknown -m cpu02 -R "rusage[mem=100GB]"
later -m cpu02 -R "rusage[mem=101GB]"
later -m cpu02 -n 4 -R "rusage[mem=30GB/task]"
now -m "cpu02 cpu03" -n 2 -R "span[ptile=1] rusage[mem=180GB/job]"
now -m cpu02 -R "select[ut<0.7 && tmp>1000]"
later -m cpu02 -R "select[ut<0.5]"
never -m cpu02 -R "select[ncpus>64 || model!=Intel_EM64T]"
unknown -m cpu02 -R "select[defined(bigmem)]"
unknown -q gpu_h100 -R "rusage[mem=960GB]"
never -q gpu_h100 -R "rusage[mem=1100GB]"
EOF
    echo 'mem PER_TASK N' | lsf_answer 'bresources -s' 0
    verdicts <<<'later -m cpu02 -n 4 -R "rusage[mem=30GB]"'
    run --capture capture
    refute grep -r SECRET capture
}

test_configured_limits_bind_only_those_they_name() {
    printf 'Begin Limit\n%b\nEnd Limit\n' 'NAME = team\nUSERS = vision\nSLOTS = 1' \
        'NAME = brief\nQUEUES = short\nPER_USER = all ~bob\nSLOTS = 8' \
        'NAME = cards\nQUEUES = gpu_h100\nRESOURCE = [ngpus_physical,4]' | lsf_answer 'blimits -c' 0
    printf '%s\n' 'NAME USERS QUEUES ngpus_physical' 'cards - gpu_h100 3/4' | lsf_answer blimits 0
    verdicts <<'EOF'
now -n 16
now -q short -n 8
never -q short -n 9
now -q gpu_h100 -gpu num=1:j_exclusive=yes
later -q gpu_h100 -gpu num=2:j_exclusive=yes
EOF
}

test_reserved_slots_are_not_free() {
    local header='RSVID TYPE USER NCPUS RSV_HOSTS TIME_WINDOW' soon
    printf '%s\n' "$header" 'alice#0* user alice 0/72 cpu03:0/64 0:0-24:0 *' '    cpu02:0/8' |
        lsf_answer 'brsvs -w' 0
    live
    assert_json '.totals.cores | [.available, .blocked.reserved]' '[276, 72]'
    verdicts <<'EOF'
later -n 32 -R span[hosts=1]
now -n 32 -R span[hosts=1] -U alice#0
never -U bob#1
EOF
    soon=$(date -d '3 hours' +%-m/%-d/%-H/0)-$(date -d '6 hours' +%-m/%-d/%-H/0)
    printf '%s\n' "$header" "system#0 sys system 64 cpu03:0/64 $soon" | lsf_answer 'brsvs -w' 0
    verdicts <<<$'now -m cpu03 -W 1:00\nlater -m cpu03 -W 4:00'
    lsf_answer 'brsvs -w' 255 'Communication time out' </dev/null
    verdicts <<<'unknown -n 1'
}

test_queues_with_rules_of_their_own() {
    set_in short 'RES_REQ:  rusage[mem=100]\nRESRSV_LIMIT:  [mem=50,200]\n\n TASKLIMIT\n 2 4 8'
    set_in gpu_h200 'RC_HOSTS:  all'
    set_in normal 'SLOT_POOL:  shared'
    verdicts <<'EOF'
now -q short -R rusage[mem=200]
never -q short -R rusage[mem=201]
never -q short -R rusage[mem=49]
never -q short -n 1
now -q short -n 1,2
never -q short -n 9
unknown -q gpu_h200 -n 1000
never -q gpu_h200 -W 100:00
unknown -q normal
EOF
}

test_gpus_are_shared_and_per_task_as_the_site_has_it() {
    verdicts <<<$'unknown -q gpu_shared -gpu num=2\nlater -q gpu_shared -gpu num=2:j_exclusive=yes'
    echo 'LSB_GPU_REQ="num=1:mode=exclusive_process"' >>lsf.conf
    verdicts <<<'later -q gpu_shared -gpu num=2'
    printf '\tRESOURCE_RESERVE_PER_TASK = Y\n' >>'lsf/bparams -a.out'
    verdicts <<<'never -q gpu_h100 -n 8 -R span[hosts=1] -gpu num=1'
    live --fit cores=8,gpus=1,queue=gpu_h100
    assert_json '.queues[0] | [.verdict, .submit[-1]]' '["now", "num=1/host:j_exclusive=yes"]'
}

test_options_that_only_ibm_has() {
    verdicts <<'EOF'
now -n 8 -R "span[hosts=1] affinity[core(8)]"
never -n 9 -R "span[hosts=1] affinity[thread*8]"
unknown -R "affinity[core(2,same=socket)]"
now -nnodes 1 -alloc_flags smt4
later -nnodes 2
unknown -extsched SITE[]
never -q nosuch -extsched SITE[]
EOF
}

# With GB as the unit, short reserves 64G, and takes jobs that reserve up to that.
test_sizes_without_a_known_unit_prove_nothing() {
    local conf
    set_in short 'RES_REQ:  rusage[mem=64]'
    set_in normal '\n MEMLIMIT\n 16 G'
    echo "LSF_UNIT_FOR_LIMITS='GB'" >lsf.conf
    verdicts <<<$'now -q short -R rusage[mem=8GB]\nnever -q normal -M 32'
    for conf in '' '\n' 'LSF_CONFDIR=/etc\nLSF_UNIT_FOR_LI' missing; do
        if [[ $conf == missing ]]; then rm lsf.conf; else printf %b "$conf" >lsf.conf; fi
        verdicts <<<$'unknown -q short -R rusage[mem=8GB]\nunknown -q normal -M 32\nnow -q normal -M 8GB'
    done
    echo LSF_CONFDIR=/etc >lsf.conf
    verdicts <<<'never -q short -R rusage[mem=8GB]'
}

test_an_array_past_the_clusters_size_is_refused() {
    printf '\tMAX_JOB_ARRAY_SIZE = 1000\n' >>'lsf/bparams -a.out'
    verdicts <<'EOF'
now -J a[1-1000]%5
now -J a[2-2000:2]
never -J a[1-1000,1500]
EOF
    echo '#BSUB -J a[1-1001]' >job.sh
    run --from "$SRCDIR/tests/fixtures/lsf/genome-farm" --check job.sh
    assert_status 0
    assert_stdout_has 'only once'
}

# 7 tasks on 2 nodes are 4 and 3, and the second node is to have its 12G too.
test_a_specs_memory_is_on_the_last_host_too() {
    printf '\tRESOURCE_RESERVE_PER_TASK = Y\n' >>'lsf/bparams -a.out'
    live --fit tasks=7,nodes=2,mem=12G,queue=normal
    assert_json '.queues[0].submit[-1]' '"rusage[mem=12288/host] span[ptile=4]"'
    run --from "$SRCDIR/tests/fixtures/lsf/university" --json --fit tasks=7,nodes=2,mem=12G,queue=hpc
    assert_json '.queues[0].submit[-1]' '"rusage[mem=4096] span[ptile=4]"'
}

test_the_reason_of_most_hosts_leads() {
    local reasons expected
    while IFS='|' read -r reasons expected; do
        printf '%s\n' 'Job <7>, User <alice>, Status <PEND>, Queue <normal>, Command <a>' \
            'Fri Dec 25 08:00:00: Submitted from host <login01>;' ' PENDING REASONS:' " $reasons;" |
            lsf_answer 'bjobs -UF 7' 0
        live --why 7
        assert_json ".jobs[0].summary | contains(\"$expected\")"
    done <<'EOF'
Job requirements for reserving resource (mem) not satisfied: 1 host; Job slot limit reached: 9 hosts|free slots
Job requirements for reserving resource (mem) not satisfied: 9 hosts; Job slot limit reached: 1 host|memory
The specified job group has reached its job limit|job group
Something new|LSF says: Something new
EOF
}

run_tests
