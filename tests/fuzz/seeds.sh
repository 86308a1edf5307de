#!/usr/bin/env bash
# Usage: seeds.sh DIR
#
# Makes DIR/TARGET/, the seeds of each target, from the samples and the other tests' data, with
# DIR/TARGET.dict from the parser's own words, and a small cluster of each kind in DIR/sites.
set -euo pipefail
export LC_ALL=C

mkdir -p "$1"/{slurm,sge,lsf,pbs,cache,script,spec,hostlist,index,yaml,allocation,notes,escape} \
    "$1"/{ranges,line,qsub,loans,log,swf,anonymise,sites}
out=$(realpath "$1")
cd "$(dirname "$0")/../.."

# bundle SAMPLE: the whole capture in the form that fuzz.h describes, with its user as alice.
bundle() {
    awk -v dir="samples/$1" '
        function flush(line) {
            if (name) printf "@@%d %s\n", (status > 0), name
            while (file && (getline line <file) > 0) {
                gsub(token, "XXXXXX", line)
                gsub(user, "alice", line)
                print line
            }
            if (file) close(file) # two queries may share one
            if (name && !file && err) print err
            name = file = err = status = ""
        }
        $1 == "token" { token = $2 }
        $1 == "user" { user = $2 }
        $1 == "query" { flush(); name = $2; sub(/\.[0-9a-f]+$/, ".", name) }
        $1 == "outcome" && $2 != "exited" { name = "" }
        $1 == "status" { status = $2 + 0 }
        $1 == "stdout" { file = dir "/" $2 }
        $1 == "stderr" { err = substr($0, 10); gsub(/\\n/, "\n", err) }
        END { flush() }' "samples/$1/index.txt"
}

# slices PREFIX COUNT: deals the hosts and jobs of the bundle on stdin out to COUNT small bundles,
# by the first number in each record, so that the answers of one still agree with each other.
# Lines that only take time are left out. Every other slice asks --why for ids.
slices() {
    awk -v prefix="$1" -v count="$2" '
        function emit(text, only, i) {
            for (i = 0; i < count; i++)
                if (only < 0 || only == i) printf "%s", text >(prefix i)
        }
        function flush(head) {
            head = record
            sub(/\n *<(JB_job_number|name)>/, "", head)
            sub(/\n.*/, "", head)
            emit(record, match(head, /[0-9]+/) ? substr(head, RSTART, RLENGTH) % count : -1)
            record = ""
        }
        /^@@/ {
            flush()
            query = $2
            dealt = query ~ /\.(nodes|jobs|details|job-rec|owners-|host-config|host-names)/ ||
                query ~ /^(sge\.(hosts|queues)|slurm\.(records|finished|submissions))$/
        }
        query ~ /^sge/ && /"(s_[a-z]+|h_(core|cpu|data|fsize|rss|stack)|tmpdir|rerun)"/ { next }
        query ~ /^sge/ && /<(CE_(pj|dom|tag|req|rel)|PN_|JB_(ver|check|mail|[gu]id))/ { next }
        query == "slurm.node-names" && !/^@@/ { next }
        query ~ /^sge.(verdicts|grants)/ && !/^(@@|verification)/ && ++said[query] > 20 { next }
        query == "slurm.config" && /= (\(null\)|[0-9]+ sec|[0-9]+|No|\/.*)$/ && !/^(Def|Max)/ { next }
        query ~ /^slurm.(assoc|config)/ { gsub(/,[^ ,]*=N\(0\)| (Grp|Max)TRES(Run)?Mins=[^ ]*/, "") }
        query ~ /^sge|^slurm.config/ && !/</ { gsub(/  +/, " ") }
        dealt && /^ *<\/(queue_info|job_info|djob_info|qhost)>/ { flush() }
        dealt && /^(NodeName=|[0-9]+[~ |]|Job Id:|Job <|hostname | <host |    <(Queue-L|job_l|element))/ ||
            query ~ /pbs.nodes|host-names/ && /^[a-z]/ { flush(); record = $0 "\n"; next }
        record { record = record $0 "\n"; next }
        { emit($0 "\n", -1) }
        END {
            flush()
            for (i = 1; i < count; i += 2) emit("@@0 why\n900 9_[1-3] 25[2] 25.2\n", i)
        }'
}

# section NAME FILE
section() {
    echo "@@0 $1"
    cat "$2"
}

# A bundle less PBS's and LSF's finished jobs, which get small seeds of their own.
without_lives() {
    awk '/^@@/ { is_kept = $2 !~ /^(pbs.lives|lsf.life|(pbs|lsf).finished|pbs.submission)/ } is_kept'
}

# What only --why reads, and no sample has.
slurm_details() {
    echo '@@0 slurm.details'
    sed "s/LCZAiz/XXXXXX/g; s|^|$(printf '%s~XXXXXX~' 0 2 0:00 1 1 1 1 1 N/A 0 0 0 N/A)|" \
        samples/slurm/slurm.jobs.out | awk -F'~XXXXXX~' -v OFS='~XXXXXX~' '{ $1 = $14 } /PENDING/'
    printf '%s\n' '@@0 slurm.job-' 'JobId=47 SubmitTime=1~XXXXXX NumNodes=1-2 NumCPUs=8' \
        '@@0 slurm.history' '900|900|alice|FAILED|1:0|1798227000' '@@0 slurm.cloud-nodes' 'c[1-2]'
    echo '@@0 slurm.excluded'
    seq -f '%g|c[001-002]' 30 70
    echo '@@0 slurm.priorities'
    seq -f '%g|12|5|4|3|0|0|0|0|0|' 30 70
}

# What a job's page reads of the controller and the nodes.
slurm_lives() {
    local query first
    first=$(printf '%s~XXXXXX~' 1/768 /w/a.sh 9:05 1 c001 /w '%x-%4j-%N.%a' '/w/slurm-1.out')
    for query in lives recent; do
        echo "@@0 slurm.$query"
        sed -n "s/LCZAiz/XXXXXX/g; /~alice~/s|^|$first|p" samples/slurm/slurm.jobs.out | sed -n 1,3p
    done
    printf '%s\n' '@@0 slurm.use' '1.batch|cpu=00:00:01,mem=917|mem=9K' '1.0|cpu=1-00:00:00|' \
        '@@0 slurm.database-config' 'SlurmDBD configuration:' 'PrivateData = jobs' \
        '@@0 slurm.host-names' 'c001 a.b' '@@0 slurm.default-logs' /run/home/slurm-8808.out
}

# The sample's configuration as qconf gives it in one command.
sge_joint() {
    local part
    echo '@@0 sge.config'
    printf '%s\n' 'algorithm default' 'algorithm default'
    for part in complexes queue-config cluster-config host-names - quotas {hostgroup,pe,userset}-names; do
        [[ $part == - ]] || tr -s ' ' <"samples/sge/sge.$part.out"
        echo 'algorithm default'
    done
}

# The lists of hosts that a capture of release 1df2535 has for a large cluster.
sge_host_lists() {
    printf '%s\n' '@@0 sge.host-names' h{1..100} '@@1 sge.project-names' '@@0 sge.host-sample'
    printf 'hostname %s\ncomplex_values gpu=1\nxprojects NONE\n' h1 h7
    printf '%s\n' '@@0 sge.host-twins' 'a b' 'a b'{,,}$'\n'"$(printf 'h%s\n' {1..100})" 'a b'
}

{ bundle slurm && slurm_details && slurm_lives; } | slices "$out/slurm/lab-" 12
bundle slurm-26.05 | slices "$out/slurm/new-" 8
bundle sge | slices "$out/sge/master-" 40
{ sge_joint && cat "$out/sge/master-2"; } >"$out/sge/joint"
{ sge_host_lists && cat "$out/sge/master-2"; } >"$out/sge/host-lists"
{
    printf '%s\n' '@@0 sge.project-names' p '@@0 sge.projects' 'name p' 'acl physics' 'xacl NONE' \
        '@@0 sge.user-names' alice '@@0 sge.users' 'name alice' 'default_project p' \
        '@@0 sge.calendar-names' closed '@@0 sge.calendars' 'calendar_name closed' \
        'year 1.1.2027-2.jan.2027=6:30-20=on' 'week mon-fri=20-6=suspended sat,sun' \
        '@@0 sge.cell-requests' "-l 'h_rt=60,h=!(a|b*)&@gpu' # c" '@@0 sge.quotas' '{' \
        "limit hosts {*} pes !* to slots=\$num_proc*0.5+1" '}'
    sed 's/^calendar .*/calendar closed/' "$out/sge/master-2"
} >"$out/sge/rules"
{
    printf '%s\n' '@@0 sge.accounting-modes' 'f: /a' ' drwxr-xr-x /' ' -rw-r----- a'
    echo '@@0 sge.user-accounting' # with Univa's times and further fields
    sed -E 's/:(179[0-9]{7})/:\1000/g; s|$|:NONE:bob@login:9000:0:login:/work:qsub a|' \
        samples/sge/sge.accounting.out
    echo '@@0 sge.user-accounting.jsonl'
    printf '%s' '{"job_number":9,"task_number":2,"start_time":1798228000000000,"owner":"alice",' \
        '"end_time":1798228100000000,"slots":2,"category":"-l h_rt=99","failed":37,"exit_status":137,' \
        '"usage":{"rusage":{"ru_wallclock":100},"eusage":{"cpu":4.5,"maxrss":5000.0}}}' $'\n'
    cat "$out/sge/master-2"
} >"$out/sge/accounting"
bundle sge-submit-host | slices "$out/sge/submit-" 20
bundle lsf | without_lives | slices "$out/lsf/ibm-" 2
bundle lsf-volclava | slices "$out/lsf/volclava-" 6
for site in chip-design routed university; do bundle "../tests/fixtures/lsf/$site" >"$out/lsf/$site"; done
{
    printf '%s\n' '@@0 lsf.reservations' 'RSVID TYPE USER NCPUS RSV_HOSTS TIME_WINDOW' \
        'a#0* user alice 0/9 cpu03:0/8 5:8:0-5:24:0 *' '   cpu01:0/1' \
        'b#1 sys system 4 cpu03:0/4 2026/12/26/6/0-12/27/8/0' '@@0 lsf.usages' 'mem PER_JOB Y' \
        '@@0 lsf.limit-sections' 'Begin Limit' 'NAME = cap' 'PER_USER = all ~bob' 'HOSTS = rack1' \
        'QUEUES = all ~short' 'SLOTS = 8' 'MEM = 100' 'RESOURCE = [ngpus_physical,4] [x,1]' \
        'End Limit' '@@0 lsf.limits' 'cap alice - 3/8 1/100'
    sed 's/^@@0 lsf.limits$/@@0 lsf.unused/' "$out/lsf/ibm-1"
} >"$out/lsf/rules"
# lsf_lives IDS: the jobs with these ids, of those that bjobs or bhist describes on stdin.
lsf_lives() {
    awk -F '[][<>]' -v ids=" $1 " '/^Job </ { is_kept = index(ids, " " $2 " ") } is_kept'
}
for ids in '476233 478380' '478912 479140' '1 2 4' '5 6 7' '10 12 13' '14 15'; do
    {
        printf '%s\n' '@@0 why' "$ids"
        for part in life finished submissions life-events finished-events; do
            echo "@@0 lsf.$part"
            part=${part/submissions/life}
            if [[ $ids != 47* ]]; then
                tar -xJOf tests/fixtures/lsf-life.tar.xz "remembered/lsf.${part/finished/life}.out" | lsf_lives "$ids"
            elif [[ $part == *-events ]]; then
                lsf_lives "$ids" <samples/lsf/lsf.events.out
            else
                echo 'No job found'
            fi
        done
        if [[ $ids == 47* ]]; then cat "$out/lsf/ibm-1"; else cat "$out/lsf/university"; fi
    } >"$out/lsf/lives-${ids%% *}"
done
{
    bundle pbs | without_lives
    section pbs.details samples/pbs/pbs.jobs.out
    printf '%s\n' '@@0 pbs.user-jobs' 34.head 35.head
    printf '%s\n' '@@0 pbs.resources' 'Resource Qlist' '    type = string_array' '    flag = h' '' \
        'Resource ngpus' '    type = long' '    flag = hn' '' 'Resource matlab' '    type = long' ''
} | slices "$out/pbs/pro-" 12
for part in server queues nodes jobs; do
    section "pbs.$part" "tests/fixtures/pbs/torque/$part.txt"
done >"$out/pbs/torque"
printf '%s\n' '@@0 pbs.version' 'Version: 6.1.2' '@@0 why' 1 >>"$out/pbs/torque"
{
    for part in nodes jobs reservations; do
        section "pbs.$part" "tests/fixtures/pbs/later/$part.txt"
    done
    for part in server queues version; do
        section "pbs.$part" "samples/pbs/pbs.$part.out"
    done
} >"$out/pbs/later"
{
    printf '%s\n' '@@2 pbs.jobs' 'usage: ' 'qstat [-f]'
    section pbs.jobs-plain tests/fixtures/pbs/wrapped-jobs.txt
    cat "$out/pbs/pro-1"
} >"$out/pbs/wrapped"
{
    printf '%s\n' '@@0 pbs.submission-ids' 100.head '@@0 pbs.submissions'
    sed '/^Job Id: 103/,$d' samples/pbs/pbs.finished.out
    cat "$out/pbs/pro-1"
} >"$out/pbs/submissions"
{
    printf '%s\n' '@@0 pbs.users' 'alice:x:1:100:A:/h:/bin/sh' 'bob:x:2:101::/:' 'carol:x:3:100::/:' \
        '@@0 pbs.groups' 'physics:x:100:alice,bob' 'chemistry:x:101:'
    sed 's/^Server: .*/&\n    max_run = [g:physics=2]/' "$out/pbs/pro-2"
} >"$out/pbs/groups"
for ids in '1 2 3' '7 8 10' '11 13' '14 19' '15 16'; do
    {
        printf '%s\n' '@@0 why' "$ids" '@@0 pbs.finished-ids' "$ids"
        for part in lives finished; do
            echo "@@0 pbs.$part"
            awk -v RS= -v ORS='\n\n' -v ids=" $ids " 'index(ids, " " ($3 + 0) " ")' \
                tests/fixtures/pbs/endings/pbs.lives.out
        done
        bundle ../tests/fixtures/pbs/endings | without_lives
    } >"$out/pbs/lives-${ids%% *}"
done
cp "$out/slurm/lab-1" "$out/sites/slurm"
cp "$out/sge/master-1" "$out/sites/sge"
cp "$out/lsf/ibm-1" "$out/sites/lsf"
cp "$out/pbs/pro-1" "$out/sites/pbs"

# quoted FILE...: each text between quotes, once.
quoted() {
    grep -ohE "\"([^\"\\\\]|\\\\.)+\"|'[^']+'" "$@" | sed 's/^.//; s/.$//' | sort -u
}

# each_line PATH: a seed from each line of stdin, with \n as a line's end.
each_line() {
    awk -v path="$1" '{ gsub(/\\n/, "\n"); printf "%s", $0 >(path "-" NR); close(path "-" NR) }'
}

# scripts BACKEND PREFIX FILE...
scripts() {
    quoted "${@:3}" | sed -n "s/^#[A-Z$]* //; s/;/\\\\n$2 /g; s|^-.*|#!/bin/sh\\\\n$2 &\\\\ntrue|p" |
        each_line "$out/script/$1"
}

scripts slurm '#SBATCH' tests/cli/slurm-check.sh tests/unit/slurm/submit.c
scripts sge '#$' tests/cli/sge-check.sh tests/cli/sge-rules.sh
scripts lsf '#BSUB' tests/cli/lsf-why.sh
sed -nE 's/^(now|later|never|unknown) (-.*)/#BSUB \2/p' tests/cli/lsf-rules.sh | each_line "$out/script/lsf-rules"
scripts pbs '#PBS' tests/cli/pbs-why.sh tests/unit/pbs/directives.c
quoted tests/unit/source/script.c | grep '#' | each_line "$out/script/scanner"
quoted tests/unit/model/spec_test.c | grep '=' | each_line "$out/spec/unit"
grep -ohE -e '--fit [a-z]+=[^ ]+' tests/cli/*.sh | cut -c 7- | sort -u | each_line "$out/spec/cli"
grep -ohE -e '(sbatch|srun|salloc|qsub|qrsh|bsub|\|) ?-[^|]+' tests/cli/typed-*.sh | tr -d '|' | sort -u |
    each_line "$out/line/cli"
quoted tests/unit/base/hostlist_test.c | grep -v '[0-9]\{4\}' | each_line "$out/hostlist/unit"
printf '%s\n' '8-20 7-100:3' '1,5-30:5%2 2,4-40:7' '0-8,18-26/7' | each_line "$out/ranges/unit"
quoted tests/unit/config/parse_test.c | grep ':' | each_line "$out/yaml/unit"
quoted tests/cli/policy.sh | sed -n 's/^group:.*/policy:\\n  contributors:\\n  - {&}/p' |
    each_line "$out/yaml/policy"
sed -E 's/^( *)#([a-z]|  )/\1\2/; /^ *#/d' samples/clusterstat.yaml >"$out/yaml/sample"
for index in samples/*/index.txt tests/unit/source/capture-v1/index.txt; do
    { head -n 30 "$index" && echo end; } >"$out/index/$(basename "${index%/*}")"
done
awk '/^clusterstat-capture/, /^end/' doc/developers/captures.md | head -n 20 >"$out/index/manual"
printf '%s\n' '1798229003\n60\n' '1798229003\n20\nsqueue: timed out after 20.0 s' \
    '# the site\n ClusterName=a\nSlurmctldHost=head' 'PBS_SERVER=head\nPBS_EXEC=/opt/pbs\n' |
    each_line "$out/notes/file"
{
    quoted src/tui/escape.c | grep '^[[O]'
    printf '%s\n' '[200~' '[23$' '[<0;120;40M' '[1\n'
} | sed 's/.*/\x1b&q/' | each_line "$out/escape/key"

for lines in 3 8; do
    {
        awk -v most=$lines '/^verification/ || !seen[$3 $4 $5 $NF]++ && n++ < most' \
            samples/sge-submit-host/sge.verdicts.*.out | sed '1s/^/Unable to run job: /'
        printf '%s\n' "<qquota_rule name='a/1'>" '<queues>short.q</queues>' \
            "<limit resource='slots' limit='4' value='4'/>"
    } >"$out/qsub/lab-$lines"
done
printf '%s\0' q 1 out err >"$out/loans/one"
printf '\e[1;31ma\e(B\tb\b\n\e]0;t\a 1%%\r2%%\r\n\0\1\2\xc3\xa9' >"$out/log/one"
printf '%s\n' '; MaxProcs: 128' '1 0 5 60 8 59.5 -1 8 3600 -1 1 3 1 -1 2 -1 -1 -1' '' \
    '2 9 -1 0 1 -1 -1 1 600 -1 5 -1 1 -1 2 -1 -1 -1' >"$out/swf/one"

# A compute node with both kinds of cgroup, and a job that has the variables on the line.
node='@@0 file /proc/sys/kernel/hostname\nnode1\n@@0 file /sys/devices/system/cpu/online\n0-63
@@0 file /proc/meminfo\nMemTotal: 4096 kB\n@@0 file /proc/self/status\nCpus_allowed_list: 0-3,8
@@0 file /proc/self/cgroup\n4:cpu,memory:/j\n0::/j/s\n@@0 file /proc/self/mountinfo
1 2 0:3 / /c\\\\040g rw - cgroup2 cgroup2 rw\n1 2 0:4 /j /v1 rw - cgroup cgroup rw,cpu,memory
@@0 file /c g/j/cpu.max\n150000 100000\n@@0 file /c g/j/s/memory.max\n1048576
@@0 file /v1/cpu.cfs_quota_us\n200000\n@@0 file /v1/cpu.cfs_period_us\n100000
@@0 file /v1/memory.limit_in_bytes\n2097152\n@@0 file hosts\nnode1 4 all.q\nnode2 2 all.q
@@0 file gpus\nnode1-gpu0\n@@0 pbs.own-job\nJob Id: 1.head\n    Job_Owner = alice@login
    Resource_List.ncpus = 8\n    Resource_List.mem = 4gb\n    Resource_List.select = 2:ncpus=4\n'
{
    grep -ohE 'given [A-Z].*' tests/cli/allocation.sh | tr -d "'\"\\\\" | cut -c 7- | sort -u
    echo PBS_JOBID=1.head PBS_GPUFILE=gpus CUDA_VISIBLE_DEVICES=GPU-a,MIG-GPU-b/1/0
    echo JOB_ID=1 SGE_ROOT=/sge PE_HOSTFILE=hosts SGE_HGR_gpu=1.0 SGE_HGR_m_mem_free=2.5G
    echo LSB_JOBID=1 LSB_MCPU_HOSTS=node1 4 node2 8 CUDA_VISIBLE_DEVICES_ORIG=2,3
    echo SLURM_JOB_ID=1 SLURM_MEM_PER_CPU=9 SLURM_JOB_GPUS=2,3 CUDA_VISIBLE_DEVICES=0,1
} | sed -E 's/ ([A-Z][A-Za-z_]*=)/\\n\1/g' | while IFS= read -r variables; do
    # Also without cgroups, which go before most variables.
    for files in "$node" "${node//self\/cgroup/self/none}"; do
        printf '%s\n' "${files//$'\n'/\\n}@@0 environment\\n$variables"
    done
done | sed 's/\\\\040/\\040/' | each_line "$out/allocation/job"

for seed in slurm/lab-1 sge/submit-1 sge/accounting lsf/ibm-1; do
    cp "$out/$seed" "$out/anonymise/${seed/\//-}"
done
bundle pbs | without_lives | sed -n 1,400p >"$out/anonymise/pbs"
printf '%s\n' '#!/bin/sh' "#SBATCH -pa -J 'b c' -w n[1-2] # d" '#$ -q a*@10.0.0.1 -o /e/%j' \
    '@@1 slurm.dry-run-1' 'sbatch --comment=2001:db8::1' >"$out/anonymise/script"

# dictionary TARGET FILE...
dictionary() {
    grep -hv '^#include' "${@:2}" | grep -oE '"([^"\\]|\\.)*"' | grep -E '^"[^%\\]{2,32}"$' |
        sort -u >"$out/$1.dict"
}

for backend in slurm sge lsf pbs; do
    dictionary "$backend" src/backend/"$backend"/*.c
done
dictionary script src/backend/script.c src/backend/*/directives.c src/backend/*/request*.c \
    src/backend/slurm/directives_options.c src/backend/sge/directives_start.c
dictionary anonymise src/backend/*/privacy.c
dictionary qsub src/backend/sge/dry_run_lines.c
dictionary spec src/model/spec.c src/base/units_parse.c
dictionary line src/backend/command_line.c src/backend/*/directives_options.c
dictionary index src/source/index*.c
dictionary escape src/tui/escape.c
dictionary yaml src/config/*.c
dictionary allocation src/allocation/*.c src/backend/*/in_job.c
