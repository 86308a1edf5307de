#!/usr/bin/env bash
# Grid Engine's rules for new jobs, each on a changed copy of the sample, which was taken on a Friday
# at 20:03 UTC. The verdicts are what qmaster did in the lab, or for -scope what its manual says.
source "$(dirname "$0")/../support/check.sh"

# edit QUERY SED_SCRIPT
edit() {
    copy
    sed -E -i "$2" "site/sge.$1.out"
}

copy() {
    [[ -d site ]] && return
    cp -r "$SRCDIR/samples/sge" site
    sed -i '/^ *size /d' site/index.txt
}

# answer QUERY LINE...
answer() {
    copy
    printf '%s\n' "${@:2}" >"site/sge.$1.out"
    grep -qx "query sge.$1" site/index.txt ||
        sed -i "\$i query sge.$1\n  command qconf\n  outcome exited\n  status 0\n  stdout sge.$1.out" \
            site/index.txt
}

# expect VERDICT OPTIONS [WORDS [USER]]
expect() {
    copy
    printf '%s\n' '#!/bin/sh' "#\$ $2" >job.sh
    run --from site --as "${4:-alice}" --json --check job.sh
    assert_equal "$1" "$(json .verdict)" "the verdict on '$2'"
    [[ -z ${3:-} ]] || assert_stdout_has "$3"
}

set_in_serial_queue() { edit queue-config "/^qname +serial.q/,/^h_vmem/s/^$1 .*/$1 $2/"; }

# Gives serial.q's hosts these values, as TYPE NAME VALUE.
list_on_hosts() {
    edit queues "/<name>serial.q@/a <resource name=\"$2\" type=\"$1\">$3</resource>"
}

test_what_qmaster_refuses() {
    expect never '-N 2nd_step' 'starts with a digit'
    expect never '-N a:b' "':'"
    expect never '-N All' keyword
    expect now '-N a,b'
    expect never '-t 1-75001' max_aj_tasks
    expect now '-t 100000-100001'
    expect now '-t 5-2'
    expect never '-t 0-3'
    expect never '-t 1-3,7'
    expect never '-tc 2'
    expect never '-p 5' operator
    expect now '-p -5'
    expect never '-c sx'
    expect never '-a tomorrow'
    expect never '-hold_jid 3.1'
    expect never '-w v' 'submits nothing'
    expect never '-q serial.q,nosuch.q' 'no queue nosuch.q'
    expect never '-q serial.q,serial.q@gpu01' 'no queue serial.q@gpu01'
}

test_holds_and_start_times() {
    expect later '-h' 'on hold'
    expect later '-hold_jid gauss*' 'waits for job'
    expect now '-hold_jid ended_long_ago,999999'
    expect now '-hold_jid model' # bob's
    expect later '-a 203001010000' 'not to begin'
    expect now '-a 200001010000'
}

test_expressions_and_letter_case() {
    expect now '-l arch=!sol*'
    expect never '-l arch=!lx*'
    expect never '-l arch=LX-AMD64'
    expect never '-l h=!node0*'
    expect now '-l h=!gpu01&!(ib*|old*)'
    expect now '-l short,h=GEN06'
    expect never '-l short,h=gen06 -q short.q@gen01'
    expect later '-l short -q short.q@gen02,long.q@gen06'
}

test_a_serial_job_needs_a_capacity_where_the_scheduler_reserves() {
    expect never '-l h_vmem=2G' 'is a consumable'
    expect now '-pe smp.pe 2 -l h_vmem=2G'
    edit scheduler-config 's/^max_reservation.*/max_reservation 0/'
    expect now '-l h_vmem=2G'
}

test_memory_that_is_not_asked_for_is_not_needed() {
    edit queues 's/(name="h_vmem" type="hc">)12.000G/\10.000/'
    expect now '-l highmem -q highmem.q@himem01'
    edit complexes '/^h_vmem /s/ 0 / 1G /'
    expect later '-l highmem -q highmem.q@himem01'
    assert_json '.queues[0].submit | join(" ") | test("h_vmem")' false
}

test_fractions_are_counted() {
    edit complexes '/^slots /i share sh DOUBLE <= YES YES 0 0'
    list_on_hosts hc share 0.250000
    expect now '-l share=.25'
    expect later '-l share=0.5' '0.25 of share'
}

test_a_run_time_limit_of_a_host() {
    list_on_hosts hf h_rt 02:00:00
    expect now '-q serial.q -l h_rt=2:00:00'
    expect never '-q serial.q -l h_rt=2:00:01'
}

test_queue_types() {
    expect never '-q serial.q -now y' 'no interactive jobs'
    expect never '-q serial.q -ckpt blcr' 'ckpt blcr'
    set_in_serial_queue ckpt_list blcr
    expect now '-q serial.q -ckpt blcr'
    edit queues '/<name>serial.q@/,/qtype/s/<qtype>B/<qtype>I/'
    expect never '-q serial.q' 'no serial batch jobs'
    expect now '-q serial.q -now y'
}

# calendar YEAR WEEK
calendar() {
    answer calendar-names days
    answer calendars 'calendar_name days' "year $1" "week $2"
}

test_a_job_must_end_before_a_calendar_closes_its_queue() {
    set_in_serial_queue calendar days
    expect unknown '-q serial.q -l h_rt=1:00:00' calendar
    calendar NONE mon-fri=6-20
    expect now '-q serial.q -l h_rt=57:00:00'
    expect later '-q serial.q -l h_rt=58:00:00' 'a calendar closes serial.q'
    expect later '-q serial.q' 'taken to run for'
    expect now '-q serial.q -l s_rt=1:00:00'
    calendar 28.dec.2026=on mon-fri=6-20
    expect now '-q serial.q -l h_rt=81:00:00'
    calendar 1.1.2027-2.1.2027=suspended NONE
    expect now '-q serial.q -l h_rt=147:00:00'
    expect later '-q serial.q -l h_rt=148:00:00'
}

test_caps_on_the_number_of_jobs() {
    edit scheduler-config 's/^maxujobs.*/maxujobs 2/'
    expect later -cwd maxujobs
    expect now -cwd '' nobody
    edit cluster-config 's/^max_u_jobs.*/max_u_jobs 1/'
    expect never -cwd max_u_jobs
    expect now '-t 1-10' '' nobody
}

test_a_quota_that_follows_the_size_of_each_host() {
    # shellcheck disable=SC2016
    answer quotas '{' 'name by_size' 'enabled TRUE' 'limit hosts {@shared} to slots=$num_proc*0.5' \
        'limit hosts {*} to slots=$num_proc' '}'
    expect now '-pe smp.pe 2'
    expect now '-l short -pe smp.pe 8 -q short.q@gen06'
    expect never '-l short -pe smp.pe 9' 'by_size'
    expect later '-l short -q short.q@gen04' 'by_size'
}

test_a_quota_for_jobs_without_a_pe() {
    answer quotas '{' 'name serial' 'enabled TRUE' 'limit pes !* to slots=0' '}'
    expect never -cwd 'quota serial'
    expect now '-pe smp.pe 2'
}

test_projects() {
    answer project-names quarks
    answer projects 'name quarks' 'acl physics' 'xacl NONE'
    answer user-names dmitri
    answer users 'name dmitri' 'default_project quarks'
    expect never '-P quarks' 'may not use the project quarks'
    expect never '-P leptons' 'no project leptons'
    set_in_serial_queue projects quarks
    expect now '-q serial.q -P quarks' '' carol
    expect never '-q serial.q' 'under project quarks' carol
    expect now '-q serial.q' '' dmitri
    edit cluster-config 's/^enforce_project.*/enforce_project true/'
    expect never '-l short' 'names no project' carol
    expect now '-l short' '' dmitri
}

test_the_cells_default_requests() {
    answer cell-requests '# for all' '-q short.q -l short # -l gpu=1' '-l h_rt=24:00:00'
    expect never -cwd "sge_request gives it"
    expect now '-l h_rt=1:00:00'
    expect never '-q serial.q -l h_rt=1:00:00' short
    expect now '-clear -q serial.q'
    echo '-l gpu=99' >.sge_request
    expect now '-l h_rt=1:00:00'
    run --from site --as alice --json --fit cores=1,queue=short.q,time=1h
    assert_json .verdict '"now"'
}

test_a_server_jsv_gives_a_caveat_and_no_certain_advice() {
    edit cluster-config 's|^jsv_url.*|jsv_url /site/jsv|'
    expect now -cwd "leaves out the site's JSV"
    expect never '-q long.q' "unless the site's JSV"
}

test_a_jsv_in_the_cells_defaults_gives_a_caveat_and_a_scripts_own_casts_doubt() {
    answer cell-requests '-jsv /site/jsv'
    expect now -cwd 'leaves out the JSV in an sge_request file'
    expect now '-clear -cwd' 'leaves out the JSV in an sge_request file'
    expect unknown '-jsv ./mine'
}

test_a_setting_that_is_not_known_casts_doubt_only_on_now() {
    edit cluster-config '/^max_jobs/a new_switch false'
    expect now -cwd
    edit cluster-config 's/^new_switch.*/new_switch 3/'
    expect unknown -cwd new_switch=3
    expect never '-q long.q'
}

# gpu01 has 12 free slots and no free GPU.
test_a_used_up_consumable_per_job_may_strand_a_parallel_job() {
    expect now '-pe smp.pe 2 -l gpu=1,mem_free=1G'
    edit complexes '/^gpu /s/YES/JOB/'
    expect unknown '-pe smp.pe 2 -l mem_free=1G,gpu=1' 'trying gpu01'
    expect now '-pe smp.pe 2 -l gpu=1,mem_free=1G -q gpu.q@gpu03'
    expect now '-pe smp.pe 14 -l gpu=1,mem_free=1G'
    expect now '-pe smp.pe 2 -l gpu=1'
    expect now '-l gpu=1,mem_free=1G'
    edit scheduler-config 's/^max_reservation.*/max_reservation 0/'
    expect now '-pe smp.pe 2 -l gpu=1,mem_free=1G'
}

test_scoped_requests() {
    expect unknown '-pe smp.pe 2 -scope master -l mem_free=1G' 'scope master -l mem_free=1G'
    expect never '-pe smp.pe 64 -scope slave -l mem_free=1G'
    expect never '-scope master -l mem_free=1G' 'no -pe'
    expect now '-pe smp.pe 2 -scope global -l h_rt=60 -bamount 1 -bstrategy packed'
    expect unknown '-pe smp.pe 2 -par 1'
}

run_tests
