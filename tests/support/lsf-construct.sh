#!/usr/bin/env bash
# Usage: lsf-construct.sh DIR
#
# Writes what the commands of an invented LSF 10.1 cluster would print, one file per command line:
# the source of samples/lsf. Every count is summed from the jobs below, so the tables agree.
# The viewer, alice, sees the jobs of her own group only, as under SECURE_JOB_INFO_LEVEL.
set -euo pipefail
cd "$1"

describe() {
    cat <<'EOF'
#    name     status         slots memory GPUs model
host a100-01  ok             64    503.4G 4    NVIDIAA100_SXM4_80GB
host cpu01    closed_Full    64    251.3G
host cpu02    ok             64    251.3G
host cpu03    ok             64    251.3G
host cpu04    ok             64    251.3G
host cpu05    closed_Excl    64    251.3G
host cpu06    closed_cu_excl 64    251.3G
host cpu07    closed_Busy    64    251.3G
host cpu08    closed_Wind    64    251.3G
host cpu09    closed_Lock    64    251.3G
host cpu10    closed_LIM     64    -
host cpu11    unreach        64    251.3G
host cpu12    unavail        64    -
host cpu13    closed_Full    64    251.3G
host cpu14    closed_Power   64    251.3G
host h100-01  ok             64    0.9T   4    NVIDIAH10080GBHBM3
host h100-02  ok             64    0.9T   4    NVIDIAH10080GBHBM3
host h100-03  closed_Full    64    0.9T   4    NVIDIAH10080GBHBM3
host h100-04  closed_Adm     64    0.9T   4    NVIDIAH10080GBHBM3
host h200-01  ok             96    1.9T   8    NVIDIAH200
host h200-02  ok             96    1.9T   8    NVIDIAH200
host h200-03  closed_Adm     96    1.9T   8    NVIDIAH200
host l4-01    ok             32    125.5G 2    NVIDIAL4
host l4-02    ok             32    125.5G 2    NVIDIAL4
host master01 closed_Full    0     62.5G

group rack1      cpu01 cpu02 cpu03 cpu04 cpu05 cpu06 cpu07
group rack2      cpu08 cpu09 cpu10 cpu11 cpu12 cpu13 cpu14
group cpu_nodes  rack1 rack2
group a100_nodes a100-01
group h100_nodes h100-01 h100-02 h100-03 h100-04
group h200_nodes h200-01 h200-02 h200-03
group l4_nodes   l4-01 l4-02
group gpu_nodes  h100_nodes h200_nodes l4_nodes

#     name         priority status  minutes users   hosts
queue gpu_priority 60 Open:Active    2880   vision/ h100_nodes/ h200_nodes/
queue gpu_short    50 Open:Active    60     all     gpu_nodes/
queue gpu_h100     40 Open:Active    2880   all     h100_nodes/
queue gpu_h200     40 Open:Active    2880   all     h200_nodes/
queue gpu_shared   40 Open:Active    480    all     l4_nodes/
queue gpu_a100     40 Open:Inact_Adm 2880   all     a100_nodes/
queue short        35 Open:Active    60     all     rack1+2 rack2/
queue normal       30 Open:Active    10080  all     cpu_nodes/
queue night        20 Open:Inact_Win 600    all     cpu_nodes/
queue gpu_old      10 Closed:Active  2880   all     l4-02

# "-" as the user is a hidden job. A waiting job's host is where it has reserved slots and GPUs.
#   copies user state queue      slots host    GPUs          name
job 1    bob   RUN   normal      64    cpu01   -             ocean model
job 1    alice RUN   normal      32    cpu02   -             assemble
job 8    carol RUN   short       1     cpu02   -             align
job 1    -     RUN   normal      16    cpu04   -
job 1    carol SSUSP normal      8     cpu04   -             variants
job 1    bob   RUN   normal      1     cpu05   -             benchmark
job 1    -     RUN   normal      8     cpu07   -
job 1    -     RUN   normal      32    cpu13   -
job 1    alice RUN   gpu_h100    8     h100-01 0             finetune
job 1    -     RUN   gpu_priority 8    h100-01 1
job 1    bob   RUN   gpu_h100    64    h100-03 0             preprocess
job 1    -     RUN   gpu_h100    8     h100-04 0
job 8    -     RUN   gpu_h200    8     h200-01 each
job 1    carol RUN   gpu_h200    48    h200-02 0,1,2,3,4,5,6 pretrain
job 7    -     RUN   gpu_shared  1     l4-01   0
job 3    bob   RUN   gpu_shared  1     l4-01   1             segment
job 2    alice RUN   gpu_shared  1     l4-02   0             notebook
job 1    -     PEND  normal      64    cpu04:16 -
job 1    -     PEND  gpu_h200    16    h200-02:8 7
job 9222 -     PEND  gpu_h200    8     -       -
job 1    alice PEND  gpu_h200    8     -       -             train
job 3    bob   PSUSP gpu_short   4     -       -             evaluate
job 2    carol PEND  gpu_a100    8     -       -             fold
job 1    alice PEND  night       4     -       -             archive
EOF
}

cat >lsid.out <<'EOF'
IBM Spectrum LSF Standard 10.1.0.15, May 13 2025

My cluster name is constructed-example
My master name is master01
EOF

cat >'bugroup -w -r.out' <<'EOF'
GROUP_NAME    USERS                     GROUP_ADMIN
biology      alice bob carol  ( - )
vision       dave erin  ( - )
EOF

printf '\t%s\n' 'DEFAULT_QUEUE = normal' 'SECURE_JOB_INFO_LEVEL = 3' >'bparams -a.out'

cat >'busers all.out' <<'EOF'
USER/GROUP          JL/P    MAX  NJOBS   PEND    RUN  SSUSP  USUSP    RSV
default                -      -      -      -      -      -      -      -
EOF

echo 'No resource usage found.' >blimits.out

# alice's finished jobs, which bjobs has forgotten. The status is an exit status, or "-" for a job
# that never started.
#   id day minutes limit slots MB-reserved MB-used CPU-seconds status reason name
awk '
function date(minute) {
    return sprintf("%s Dec %d %02d:%02d:00", substr("SunMonTueWedThuFri", 3 * ($2 - 20) + 1, 3), $2,
        2 + int(minute / 60), minute % 60)
}
function wrap(text) {
    print substr(text, 1, 79)
    for (text = substr(text, 80); text != ""; text = substr(text, 59))
        printf "%21s%s\n", "", substr(text, 1, 58)
}
{
    stem = $11
    sub(/\[.*/, "", stem)
    request = "span[hosts=1] rusage[mem=" $6 "]"
    hosts = "<" ($5 > 1 ? $5 "*" : "") "cpu0" (2 + NR % 3) ">"
    if (NR > 1) print "------------------------------------------------------------------------------"
    print ""
    wrap("Job <" $1 ">, Job Name <" $11 ">, User <alice>, Project <default>, Command <./" stem ".sh>")
    wrap(date(0) ": Submitted from host <login01>, to Queue <normal>, CWD <$HOME/work>, Output File <" \
        stem (stem == $11 ? ".%J" : ".%J.%I") ".out>" ($5 > 1 ? ", " $5 " Task(s)" : "") \
        ", Requested Resources <" request ">;")
    print "\n RUNLIMIT\n " $4 ".0 min\n\n MEMLIMIT\n " $6 " M"
    if ($9 != "-") {
        wrap(date(4) ": Dispatched " $5 " Task(s) on Host(s) " hosts ", Allocated " $5 \
            " Slot(s) on Host(s) " hosts ", Effective RES_REQ <select[type == local] order[r15s:pg] " \
            request " >;")
        wrap(date(4) ": Running with execution home </home/alice>, Execution CWD </home/alice/work>, " \
            "Execution Pid <" (4000 + NR) ">;")
    }
    end = date(4 + $3)
    if ($10 == "OWNER") wrap(end ": Signal <KILL> requested by user or administrator <alice>;")
    wrap(end ": " ($9 == "-" ? "Exited" : ($9 ? "Exited with exit code " $9 : "Done successfully") \
        ". The CPU time used is " ($8 ? $8 ".0 seconds" : "unknown")) ";")
    if ($10 != "-") wrap(end ": Completed <exit>; TERM_" $10 ";")
    if ($7) print "\nMEMORY USAGE:\nMAX MEM: " $7 " Mbytes;  AVG MEM: " int($7 * 0.8) " Mbytes"
}' >'bhist -l -n 0 -a -u alice.out' <<'EOF'
471010    20 41  1440 8  32768 2900  2410  0   -        align
471544    20 47  1440 8  32768 3150  2790  0   -        align
472302    21 38  1440 8  32768 2710  2230  0   -        align
473118    21 52  1440 8  32768 3420  3080  0   -        align
474007    22 44  1440 8  32768 3010  2600  0   -        align
474861    22 49  1440 8  32768 3280  2900  0   -        align
475590    23 45  1440 8  32768 3090  2660  0   -        align
476233    23 73  480  16 16384 16384 61200 130 MEMLIMIT scaffold
476901    23 120 120  32 8192  6100  221000 140 RUNLIMIT relax
477415    24 1   60   1  2048  12    1     127 -        plot
477630    24 18  240  4  4096  1900  4100  139 -        solve
478052    24 95  480  8  8192  5200  44800 130 PREEMPT  anneal
478377    24 12  480  4  4096  800   2700  130 OWNER    tune
478380    24 3   480  4  4096  0     0     -   OWNER    tune
478912    24 210 480  16 8192  0     0     143 ZOMBIE   fold
479140[1] 24 22  60   1  4096  2400  1290  0   -        sweep[1]
479140[2] 24 3   60   1  4096  900   170   1   -        sweep[2]
479140[3] 24 25  60   1  4096  2600  1470  0   -        sweep[3]
479140[4] 24 9   60   1  4096  4096  530   130 MEMLIMIT sweep[4]
479140[5] 24 21  60   1  4096  2300  1240  0   -        sweep[5]
EOF

describe | awk '
function rest(from,    text) {
    for (; from <= NF; from++) text = text $from " "
    return text
}
function hold(kind, host, slots, cards,    n, id, i) {
    on_host[host, kind] += slots
    in_queue[$5, kind] += slots
    n = cards == "-" ? 0 : split(cards, id, ",")
    for (i = 1; i <= n; i++) on_card[host, id[i], kind]++
}
function all(table, key) {
    return table[key, "PEND"] + table[key, "RUN"] + table[key, "SSUSP"] + table[key, "RSV"]
}
function list_job(copy, waits,    name) {
    name = rest(9)
    sub(/ $/, "", name)
    printf "%-7d %-7s %-5s %-10s %-11s %-11s %-10s Dec 25 %02d:%02d\n", 480000 + 37 * NR, $3, $4, $5,
        "login01", (waits ? "   -" : $6 > 1 ? $6 "*" $7 : $7), name ($2 > 1 ? "[" copy "]" : ""),
        NR / 8, NR % 8 * 7 > jobs
}
function detail_job(copy, waits,    name, suffix, date, gpus, card) {
    name = $9
    suffix = $2 > 1 ? "[" copy "]" : ""
    date = sprintf("Fri Dec 25 %02d:%02d:00", NR / 8, NR % 8 * 7)
    if ($5 == "gpu_shared") gpus = "num=1:mode=shared"
    else if ($5 ~ /^gpu/) gpus = "num=" (waits ? 2 : split($8, card, ",")) ":j_exclusive=yes"
    if (detailed++) print rule > details
    printf "\nJob <%d%s>, Job Name <%s%s>, User <%s>, Project <default>, Status <%s>, ",
        480000 + 37 * NR, suffix, name, suffix, $3, $4 > details
    print "Queue <" $5 ">, Command <./" name ".sh>" > details
    print date ": Submitted from host <login01>, CWD <$HOME>" ($6 > 1 ? ", " $6 " Task(s)" : "") \
        ", Requested Resources <span[hosts=1]>" (gpus ? ", Requested GPU <" gpus ">" : "") ";" > details
    if (!waits)
        print date ": Started " $6 " Task(s) on Host(s) <" ($6 > 1 ? $6 "*" : "") $7 ">;" > details
    else if ($5 == "night")
        print " PENDING REASONS:\n The queue is inactivated by its time windows;" > details
    else
        print " PENDING REASONS:\n Job requirements for reserving resource (ngpus_physical) not " \
            "satisfied: 2 hosts;\n Closed by LSF administrator: 1 host;" > details
    print "\n RUNLIMIT\n 480.0 min\n\n RESOURCE REQUIREMENT DETAILS:" > details
    print " Combined: select[" (gpus ? "(ngpus>0) && " : "") "(type == local)] order[r15s:pg] " \
        "span[hosts=1]" > details
}
function print_host(name, f,    card, key) {
    printf "%-18s %-15s %6s %6d %6d %6d %6d %6d %6d\n", name, f[3], "-", f[4], all(on_host, name),
        on_host[name, "RUN"], on_host[name, "SSUSP"], 0, on_host[name, "RSV"] > hosts
    printf "%-25s %10s %11s %5s %5s %6s %6s %6s %s\n", name, "X86_64", "Intel_EM64T", "60.0",
        (f[5] == "-" ? "-" : f[4] ? f[4] : 16), f[5], "-", "Yes", (f[4] ? "()" : "(mg)") > sizes
    for (card = 0; card < f[6]; card++) {
        key = name SUBSEP card
        printf "%-20s %6d %20s %9s %9s %6d %6d %6d %6d\n", (card ? "" : name), card, f[7],
            (on_card[key, "RUN"] ? "17.2G" : "412M"), "0M", all(on_card, key), on_card[key, "RUN"],
            0, on_card[key, "RSV"] > cards
    }
}
function print_queue(name, f, first,    status, counts, row) {
    status = f[4]
    sub(/_.*/, "", status)
    counts = sprintf("    -    -    -    - %5d %5d %5d", all(in_queue, name), in_queue[name, "PEND"],
        in_queue[name, "RUN"])
    row = sprintf("%-15s %3d  %-14s%s %5d %4d %5d", name, f[3], status, counts,
        in_queue[name, "SSUSP"], in_queue[name, "RSV"], waiting[name])
    print row > queues
    if (!first) print "\n" rule > long
    print "\nQUEUE: " name "\n  -- Constructed for the sample." \
        (name == "normal" ? "  This is the default queue." : "") "\n\nPARAMETERS/STATISTICS" > long
    print "PRIO NICE STATUS          MAX JL/U JL/P JL/H NJOBS  PEND   RUN SSUSP USUSP  RSV PJOBS " > long
    printf "%3d    0  %-14s%s %5d %5d %4d %5d\n", f[3], f[4], counts, in_queue[name, "SSUSP"], 0,
        in_queue[name, "RSV"], waiting[name] > long
    print "Interval for a host to accept two jobs is 0 seconds\n" > long
    print " RUNLIMIT                \n " f[5] ".0 min\n\nSCHEDULING PARAMETERS" > long
    print "           r15s   r1m  r15m   ut      pg    io   ls    it    tmp    swp    mem" > long
    print " loadSched " loads "\n loadStop  " loads "\n" > long
    if (f[4] ~ /Win/) print "DISPATCH_WINDOW: 20:00-6:00\n" > long
    print "USERS: " f[6] " \nHOSTS:  " reach[name] > long
}
BEGIN {
    hosts = "bhosts -w -X.out"; cards = "bhosts -gpu -w.out"; sizes = "lshosts -w.out"
    queues = "bqueues -w.out"; long = "bqueues -l.out"
    groups = "bmgroup -w -r.out"; jobs = "bjobs -u all -w.out"
    details = "bjobs -UF -u alice.out"
    loads = "  -     -     -     -       -     -    -     -     -      -      -  "
    while (length(rule) < 79) rule = rule "-"
    print "HOST_NAME          STATUS            JL/U    MAX  NJOBS    RUN  SSUSP  USUSP    RSV " > hosts
    print "HOST_NAME            GPU_ID                MODEL     MUSED      MRSV  NJOBS    RUN   SUSP    RSV " > cards
    print "HOST_NAME                       type       model  cpuf ncpus maxmem maxswp server RESOURCES" > sizes
    print "QUEUE_NAME      PRIO STATUS          MAX JL/U JL/P JL/H NJOBS  PEND   RUN  SUSP  RSV PJOBS" > queues
    print "GROUP_NAME    HOSTS                     GROUP_ADMIN" > groups
    print "JOBID   USER    STAT  QUEUE      FROM_HOST   EXEC_HOST   JOB_NAME   SUBMIT_TIME" > jobs
}
$1 == "host" { host[++host_count] = $0 }
$1 == "queue" { queue[++queue_count] = $0; reach[$2] = rest(7) }
$1 == "group" {
    for (i = 3; i <= NF; i++) members[$2] = members[$2] ($i in members ? members[$i] : $i " ")
    printf "%-12s %s ( - )\n", $2, members[$2] > groups
}
$1 == "job" {
    waits = $4 ~ /^P/
    split($7, place, ":")
    for (copy = 1; copy <= $2; copy++) {
        if (waits) {
            waiting[$5]++
            in_queue[$5, "PEND"] += $6 - (2 in place ? place[2] : 0)
            if (2 in place) hold("RSV", place[1], place[2], $8)
        } else {
            hold($4, $7, $6, $8 == "each" ? copy - 1 : $8)
        }
        if ($3 != "-") list_job(copy, waits)
        if ($3 == "alice") detail_job(copy, waits)
    }
}
END {
    for (i = 1; i <= host_count; i++) { split(host[i], f); print_host(f[2], f) }
    print "login01                       X86_64 Intel_EM64T  60.0     -      -      -     No ()" > sizes
    for (i = 1; i <= queue_count; i++) { split(queue[i], f); print_queue(f[2], f, i == 1) }
}'
